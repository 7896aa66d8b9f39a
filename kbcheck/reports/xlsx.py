"""report.xlsx: a summary, the results, what to fix and the articles, each on a sheet that is ready to filter."""

import io
from collections.abc import Iterator, Sequence

import xlsxwriter

from kbcheck.domain.results import Report
from kbcheck.reports import wording
from kbcheck.reports.columns import Cell, table
from kbcheck.reports.gates import verdict
from kbcheck.reports.summary import ArticleSummary, by_article, group_failures, open_failures, summarise
from kbcheck.sheets import add_sheet

_FIX_COLUMNS = ("Where", "Diagnosis", "Failures", "Open", "Next Step", "Example")
_ARTICLE_COLUMNS = (
    "Article Id", "Article Name", "Importance", "Accuracy", "Pass Rate", "Passed", "Wrong", "Unanswered", "Errors",
    "Coverage", "No Question On", "Not Read", "Error",
)  # fmt: skip


def render(report: Report) -> bytes:
    out = io.BytesIO()
    with xlsxwriter.Workbook(out, {"in_memory": True}) as workbook:
        add_sheet(workbook, "Summary", ("Item", "Value", "Note"), _summary(report))

        columns, rows = table(report)
        results = add_sheet(workbook, "Results", columns, rows)
        failed = workbook.add_format({"bg_color": "#FCE8E4", "font_color": "#AC3122"})
        rule = {"type": "cell", "criteria": "==", "value": '"error"', "format": failed}
        results.conditional_format(1, columns.index("Status"), len(rows) + 1, columns.index("Status"), rule)
        at = columns.index("Passed")
        first = xlsxwriter.utility.xl_rowcol_to_cell(1, at)
        rule = {"type": "formula", "criteria": f"=AND(ISLOGICAL({first}),NOT({first}))", "format": failed}
        results.conditional_format(1, at, len(rows) + 1, at, rule)

        fixes = [
            (g.article_id or g.subject, g.label, len(g.results), g.open, g.next_step, g.results[0].question)
            for g in group_failures(report)
        ]
        if fixes:
            add_sheet(workbook, "Fix first", _FIX_COLUMNS, fixes)
        if articles := by_article(report):
            add_sheet(workbook, "Articles", _ARTICLE_COLUMNS, map(_article, articles))
    return out.getvalue()


def _summary(report: Report) -> Iterator[Sequence[Cell]]:
    summary = summarise(report.results)
    yield "Run", report.run, wording.title(report)
    yield "Status", report.status, wording.unfinished(report)
    yield from (("Gate", gate.outcome, gate.reason) for gate in verdict(report).gates)
    yield "Pass rate (%)", _rounded(summary.pass_rate), wording.interval(summary.pass_rate_interval)
    if report.coverage:
        yield "Facts checked", report.coverage.checked, wording.coverage(report.coverage)
    if report.kind != "facts":
        yield "Accuracy (%)", _rounded(summary.accuracy), wording.interval(summary.accuracy_interval)
    left = wording.outside(summary)
    yield "Judged", summary.judged, left and f"Not counted: {left}"
    for name, count in (("Passed", summary.passed), ("Wrong", summary.wrong), ("Unanswered", summary.unanswered)):
        yield name, count, wording.percent(summary.share(count))
    for kind, rate in summary.by_kind.items() if summary.is_mixed else ():
        yield f"Pass rate, {wording.kind_name(kind).lower()} (%)", _rounded(rate.pass_rate), f"Of {rate.judged:,}"
    if summary.explored:
        yield "Sweep", summary.explored, wording.sweep(summary)
    yield "Errors", summary.errors, "Neither passed nor failed"
    if report.kind != "facts":
        for name, share in summary.criteria.items():
            yield f"{wording.CRITERIA[name]} (%)", _rounded(share)
    if summary.cited:
        yield "Right source (%)", _rounded(summary.right_source), f"Of {summary.cited:,} with sources"
    if paired := summary.against_last:
        yield "Since last time", wording.DIRECTIONS[paired.direction], wording.changed(paired)
    if count := open_failures(report):
        yield "Open", count, "Failures that have neither passed since nor been accepted"
    if report.bot:
        yield "Bot", report.bot
    yield "Started", wording.when(report.started_at), report.started_by
    yield "Engine", wording.engine(report), wording.spent(report)
    yield from ((heading, None, line) for heading, lines in wording.lists(report).items() for line in lines)


def _article(article: ArticleSummary) -> Sequence[Cell]:
    note, summary = article.note, article.summary
    return (
        *(note.article_id, note.name, note.importance, _rounded(summary.accuracy), _rounded(summary.pass_rate)),
        *(summary.passed, summary.wrong, summary.unanswered, summary.errors),
        *(wording.places_covered(note), "; ".join(note.uncovered), " ".join(note.warnings + note.remarks), note.error),
    )


def _rounded(rate: float | None) -> float | None:
    return None if rate is None else round(rate, 2)
