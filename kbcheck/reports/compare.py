"""Two runs, or two bots, side by side. Questions are paired by id, never by position."""

from dataclasses import asdict, dataclass

from rich.console import Console

from kbcheck.domain.results import Report, Result
from kbcheck.domain.text import normalise, plural
from kbcheck.reports import wording
from kbcheck.reports.stats import Paired, paired_test
from kbcheck.reports.summary import Summary, summarise
from kbcheck.reports.terminal import print_fields, print_heading, print_list, print_more, print_table

_EXAMPLES = 10


@dataclass(frozen=True, slots=True)
class Comparison:
    a: Report
    b: Report
    summary_a: Summary
    """A's figures on the shared questions alone: those that both sides scored."""
    summary_b: Summary
    paired: Paired
    """Its direction is that of B against A."""
    regressed: list[tuple[Result, Result]]
    """Passed in A and failed in B."""
    fixed: list[tuple[Result, Result]]
    unpaired: list[tuple[Result, Result]]
    """In both, but without a score in at least one."""
    only_a: list[Result]
    only_b: list[Result]
    notes: list[str]


def compare(a: Report, b: Report) -> Comparison:
    in_a, in_b = ({result.question_id: result for result in report.results} for report in (a, b))
    both = [(result, in_b[key]) for key, result in in_a.items() if key in in_b]
    shared = [(old, new) for old, new in both if old.scored and new.scored]
    return Comparison(
        a=a,
        b=b,
        summary_a=summarise([old for old, _ in shared]),
        summary_b=summarise([new for _, new in shared]),
        paired=paired_test((_passed(old), _passed(new)) for old, new in shared),
        regressed=[(old, new) for old, new in shared if _passed(old) and not _passed(new)],
        fixed=[(old, new) for old, new in shared if _passed(new) and not _passed(old)],
        unpaired=[(old, new) for old, new in both if not (old.scored and new.scored)],
        only_a=[result for key, result in in_a.items() if key not in in_b],
        only_b=[result for key, result in in_b.items() if key not in in_a],
        notes=_notes(a, b, shared),
    )


def _passed(result: Result) -> bool:
    return result.judgment is not None and result.judgment.passed


def _other_judge(old: Result, new: Result) -> str:
    """How the judges of two verdicts differ, if they do."""
    if not (old.judgment and new.judgment):
        return ""
    if old.judgment.judge != new.judgment.judge:
        return f"{old.judgment.judge} in A, {new.judgment.judge} in B"
    return "its instructions" if old.judgment.prompt_version != new.judgment.prompt_version else ""


def _notes(a: Report, b: Report, shared: list[tuple[Result, Result]]) -> list[str]:
    notes = [f"{side}: {wording.unfinished(run)}" for side, run in (("A", a), ("B", b)) if run.status != "completed"]
    if others := sorted({_other_judge(old, new) for old, new in shared} - {""}):
        notes.append(f"The judge differs: {'; '.join(others)}. A change may be the judge's and not the bot's.")
    revised = [normalise(old.expected) != normalise(new.expected) for old, new in shared]
    if any(revised):
        notes.append(f"The expected answer changed for {plural(sum(revised), 'shared question')}.")
    noise = sum(
        _passed(old) != _passed(new) and normalise(old.response) == normalise(new.response)
        for changed, (old, new) in zip(revised, shared, strict=True)
        if not changed and not _other_judge(old, new)
    )
    if noise:
        notes.append(f"In {plural(noise, 'question')} the same answer got a different verdict: the judge's noise.")
    return notes


def comparison_dict(comparison: Comparison) -> dict[str, object]:
    """For `--json`. Questions are listed by id."""

    def side(report: Report, summary: Summary) -> dict[str, object]:
        names = ("accuracy", "pass_rate", "passed", "wrong", "unanswered")
        figures = {name: getattr(summary, name) for name in names}
        return {
            "run": report.run,
            "bot": report.bot,
            **figures,
            "coverage": report.coverage and asdict(report.coverage),
        }

    return {
        "a": side(comparison.a, comparison.summary_a),
        "b": side(comparison.b, comparison.summary_b),
        "direction": comparison.paired.direction,
        **asdict(comparison.paired),
        "questions": {
            "regressed": [new.question_id for _, new in comparison.regressed],
            "fixed": [new.question_id for _, new in comparison.fixed],
            "unpaired": [new.question_id for _, new in comparison.unpaired],
            "only_a": [result.question_id for result in comparison.only_a],
            "only_b": [result.question_id for result in comparison.only_b],
        },
        "notes": comparison.notes,
    }


def print_comparison(comparison: Comparison, console: Console | None = None) -> None:
    console = console or Console()
    for heading, style, pairs in (
        ("Regressed: passed in A, failed in B", "red", comparison.regressed),
        ("Fixed: failed in A, passed in B", "green", comparison.fixed),
    ):
        if pairs:
            print_heading(console, f"{heading} ({len(pairs):,})", style)
        for old, new in pairs[:_EXAMPLES]:
            expected = new.expected if old.expected == new.expected else f"{new.expected} (in A: {old.expected})"
            answers = [("A", old.response.strip() or "(nothing)"), ("B", new.response.strip() or "(nothing)")]
            print_fields(console, [("Question", _named(new)), ("Expected", expected), *answers])
            console.print()
        print_more(console, len(pairs) - _EXAMPLES)
    unpaired = [f"{_named(new)}: {_state(old)} in A, {_state(new)} in B" for old, new in comparison.unpaired]
    print_list(console, f"Not scored on both sides ({len(unpaired):,})", unpaired, "yellow")
    for side, results in (("A", comparison.only_a), ("B", comparison.only_b)):
        # Failures come first: one that only one side has is in no figure, and so is easily overlooked.
        lines = [f"{_named(result)}: {_state(result)}" for result in sorted(results, key=_passed)]
        print_list(console, f"Only in {side} ({len(lines):,})", lines)
    print_list(console, "Notes", comparison.notes, "yellow")

    console.print()
    print_fields(console, [("A", _described(comparison.a)), ("B", _described(comparison.b))], indent=0)
    paired = comparison.paired
    if not paired.shared:
        print_heading(console, "Nothing to compare: no question was scored on both sides.", "yellow")
        return
    figures = zip(_figures(comparison.summary_a), _figures(comparison.summary_b), strict=True)
    rows = [(label, in_a, in_b) for (label, in_a), (_, in_b) in figures]
    print_table(console, [f"On {plural(paired.shared, 'shared question')}", "A", "B"], rows)
    print_heading(console, f"From A to B: {wording.changed(paired)}")


def _figures(summary: Summary) -> list[tuple[str, str]]:
    rates = [("Pass rate", summary.pass_rate), ("Accuracy", summary.accuracy)]
    counts = [("Passed", summary.passed), ("Wrong", summary.wrong), ("Unanswered", summary.unanswered)]
    return [(label, wording.percent(rate)) for label, rate in rates] + [(label, f"{n:,}") for label, n in counts]


def _described(report: Report) -> str:
    coverage = wording.coverage(report.coverage) if report.coverage else ""
    parts = [report.run, report.bot and f"bot {report.bot}", wording.when(report.started_at), coverage]
    return ", ".join(filter(None, parts))


def _named(result: Result) -> str:
    return f"{result.question} ({result.article_id})" if result.article_id else result.question


def _state(result: Result) -> str:
    if result.judgment is None:
        return result.status
    return result.judgment.outcome if result.scored else "explored" if result.explored else "ambiguous"
