"""The summary that a run ends with. Every string goes through `Text`, so that none is read as markup."""

from collections import Counter
from collections.abc import Iterable, Sequence

from rich.console import Console
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from kbcheck.domain.results import Report
from kbcheck.domain.text import plural
from kbcheck.reports import wording
from kbcheck.reports.causes import explain
from kbcheck.reports.summary import group_failures, summarise
from kbcheck.reports.wording import one_line

_LONGEST_WORD = 24
_ARTICLES = 20
_GROUPS = 5
_EXAMPLES = 2
_LINES = 8


def print_summary(report: Report, console: Console | None = None) -> None:
    """Details first and the headline last, where it stays on the screen."""
    console = console or Console()
    header, rows = wording.article_table(report)
    if rows:
        print_table(console, header, rows[:_ARTICLES])
        print_more(console, len(rows) - _ARTICLES)
    _failures(console, report)
    errors = Counter(one_line(result.error, 300) for result in report.results if result.status == "error")
    print_list(console, "Errors", [f"{count} × {error}" for error, count in errors.most_common()], "yellow")
    for heading, items in wording.lists(report).items():
        print_list(console, heading, items, "yellow")

    print_heading(console, wording.title(report))
    lines = wording.headline(report, summarise(report.results))
    print_fields(console, [*lines, ("Engine", wording.engine(report)), ("Used", wording.spent(report))])
    if report.status != "completed":
        console.print(_text(wording.unfinished(report), "bold yellow", 1000), soft_wrap=True)


def print_heading(console: Console, heading: str, style: str = "") -> None:
    console.print()
    console.print(_text(heading, f"bold {style}"))


def print_fields(console: Console, fields: Iterable[tuple[str, str]], indent: int = 2) -> None:
    grid = Table.grid(padding=(0, 2))
    grid.add_column(no_wrap=True)
    grid.add_column(overflow="fold")
    for label, value in fields:
        if value:
            grid.add_row(_text(label, "dim"), _text(value, limit=500))
    console.print(Padding(grid, (0, 0, 0, indent), expand=False))


def print_list(console: Console, heading: str, lines: Sequence[str], style: str = "", most: int = _LINES) -> None:
    if lines:
        print_heading(console, heading, style)
        for line in lines[:most]:
            console.print(Text("  ") + _text(line, limit=500), soft_wrap=True)
        print_more(console, len(lines) - most)


def print_table(console: Console, header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """A table with names in its first column and figures in the others."""
    rows = list(rows)
    names, *figures = (max(_text(cell).cell_len for cell in cells) + 2 for cells in zip(header, *rows, strict=True))
    console.print()
    if sum(figures) <= console.width < names + sum(figures) - 2:
        # The names get lines of their own, so that they can be read and copied whole.
        for (name, *values), style in zip([header, *rows], ["bold", *[""] * len(rows)], strict=True):
            line = [_text(value) for value in values]
            for cell, width in zip(line, figures, strict=True):
                cell.align("right", width)
            console.print(_text(name), Text().join(line), sep="\n", style=style, soft_wrap=True)
        return
    table = Table(box=None, header_style="bold", pad_edge=False)
    for place, cells in enumerate(zip(header, *rows, strict=True)):
        # A run's id or a figure must not break over two lines, even if the table gets wider than the terminal.
        word = min(max(map(len, " ".join(cells).split()), default=0), _LONGEST_WORD)
        table.add_column(_text(cells[0]), justify="right" if place else "left", overflow="fold", min_width=word)
    for row in rows:
        table.add_row(*map(_text, row))
    console.print(table, crop=False)


def _failures(console: Console, report: Report) -> None:
    groups = group_failures(report)
    shown = 0
    for group in groups[:_GROUPS]:
        where = group.article_id or group.subject
        heading = f"{group.label}{f' · {where}' if where else ''} ({plural(len(group.results), 'failure')})"
        print_heading(console, heading, "red")
        for result in group.results[:_EXAMPLES]:
            shown += 1
            console.print(Padding(_text(result.question, limit=300), (0, 0, 0, 2), expand=False))
            notes = [result.location, *wording.flags(result), f"id {result.question_id}"]
            fields = [("Expected", result.expected), ("Bot", result.response.strip() or "(nothing)")]
            fields += [("Why", explain(result)), *(("Finding", line) for line in wording.findings(result))]
            print_fields(console, [*fields, ("", " · ".join(filter(None, notes)))], indent=4)
        print_fields(console, [("Next step", group.next_step)])
    print_more(console, sum(len(group.results) for group in groups) - shown)


def print_more(console: Console, count: int) -> None:
    if count > 0:
        console.print(Text(f"  … and {count:,} more", "dim"))


def _text(text: str, style: str = "", limit: int = 200) -> Text:
    return Text(one_line(text, limit), style)
