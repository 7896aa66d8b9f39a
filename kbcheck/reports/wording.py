"""Phrases that read the same in the terminal, the reports and the notifications."""

from datetime import UTC, datetime

from kbcheck.domain.facts import Coverage
from kbcheck.domain.judging import Finding
from kbcheck.domain.kinds import Kind
from kbcheck.domain.results import ArticleNote, Change, Report, Result, Retired
from kbcheck.domain.text import plural, printable, quoted
from kbcheck.reports.stats import Interval, Paired
from kbcheck.reports.summary import Summary, by_article, open_failures
from kbcheck.reports.unchecked import untested_articles, why_untested

TITLES = {"questions": "Chatbot test", "facts": "Fact suite", "grade": "Graded answers"}
CRITERIA = {"content_accuracy": "Content accuracy", "completeness": "Completeness", "relevance": "Relevance"}
CHANGES: dict[Change, str] = {
    "regressed": "Regressed",
    "still_failing": "Still failing",
    "fixed": "Fixed",
    "new": "New",
    "unchanged": "Unchanged",
    "errored": "Errored",
}
DIRECTIONS = {
    "better": "Better",
    "worse": "Worse",
    "same": "No change",
    "unclear": "No clear change",
    "too_few": "Too few to tell",
}
_ENDINGS = {
    "running": "is still running",
    "incomplete": "is incomplete",
    "cancelled": "was cancelled",
    "failed": "failed",
}


def percent(value: float | None) -> str:
    """'87.5%'. Rounding never turns a near miss into 100% or 0%."""
    if value is None:
        return "–"
    return f"{min(max(value, 0.1), 99.9):.1f}%" if 0 < value < 100 else f"{value:.0f}%"


def short_of(value: float, limit: float) -> str:
    """A rate below a limit, with as many decimals as it takes to look below it."""
    places = next((places for places in range(1, 8) if round(value, places) < limit), 8)
    return f"{value:.{places}f}%"


def interval(bounds: Interval | None) -> str:
    if bounds is None:
        return "too little data for an interval"
    return f"95% interval {percent(bounds.low).removesuffix('%')}–{percent(bounds.high)}"


def day(moment: datetime) -> str:
    return f"{moment.day} {moment:%b %Y}"


def when(moment: datetime) -> str:
    moment = moment.astimezone(UTC)
    return f"{day(moment)}, {moment:%H:%M} UTC"


def one_line(text: str, limit: int = 200) -> str:
    line = " ".join(printable(text).split())
    return line if len(line) <= limit else line[: limit - 1].rstrip() + "…"


def title(report: Report) -> str:
    return f"{TITLES[report.kind]}: {report.name or report.run}"


def unfinished(report: Report) -> str:
    """Why the figures are not those of a whole run. Empty for a completed one."""
    if report.status == "completed":
        return ""
    ending = _ENDINGS[report.status]
    return f"This run {ending}. {report.stop_reason.removeprefix(f'The run {ending}.').strip()}".strip()


def outcomes(summary: Summary) -> str:
    """'40 judged: 30 passed (75.0%), 6 wrong (15.0%), 4 unanswered (10.0%)'."""
    counts = {"passed": summary.passed, "wrong": summary.wrong, "unanswered": summary.unanswered}
    shares = ", ".join(f"{count:,} {name} ({percent(summary.share(count))})" for name, count in counts.items())
    return f"{summary.judged:,} judged: {shares}"


def kind_name(kind: Kind) -> str:
    return kind.replace("_", " ").capitalize()


def outside(summary: Summary) -> str:
    """What has no verdict that counts, such as '2 errors, 5 pending'."""
    counts = {"pending": summary.pending, "ambiguous": summary.ambiguous}
    parts = [plural(summary.errors, "error")] if summary.errors else []
    return ", ".join(parts + [f"{count:,} {name}" for name, count in counts.items() if count])


def changed(paired: Paired) -> str:
    """'Worse. Of 80 questions asked both times, 9 stopped passing and 2 started. That is unlikely to be chance.'"""
    moved = f"{paired.regressed:,} stopped passing and {paired.fixed:,} started"
    what = moved if paired.fixed or paired.regressed else "none changed"
    shared = plural(paired.shared, "question")
    return f"{DIRECTIONS[paired.direction]}. Of {shared} asked both times, {what}. {chance(paired)}".strip()


def chance(paired: Paired) -> str:
    if paired.direction in ("better", "worse"):
        return "That is unlikely to be chance."
    return "That could be chance." if paired.direction != "too_few" and (paired.fixed or paired.regressed) else ""


def source_of(finding: Finding) -> str:
    return ", ".join(filter(None, [finding.article, finding.location])) or "the expected answer"


def findings(result: Result) -> list[str]:
    """Each claim that the articles contradict or don't support, in a sentence."""
    return [
        f"The bot says “{finding.claim}”, but {source_of(finding)} says “{finding.quote}”"
        if finding.quote
        else f"The bot says “{finding.claim}”, which no article supports."
        for finding in result.findings
    ]


def still_open(count: int) -> str:
    return f"{count:,} open {'regression or other failure' if count == 1 else 'regressions or other failures'}"


def headline(report: Report, summary: Summary) -> list[tuple[str, str]]:
    """The run in a few labelled lines, with figures only: no text from articles or the bot."""
    lines = []
    if not summary.judged:
        lines.append(("Answers", "none was judged, so there is no pass rate"))
    else:
        lines.append(("Pass rate", f"{percent(summary.pass_rate)} ({interval(summary.pass_rate_interval)})"))
        if report.coverage:
            lines.append(("Coverage", ". ".join(filter(None, [coverage(report.coverage), the_rest(report)]))))
        if report.kind != "facts" and summary.direct:
            basis = " of direct questions" if summary.is_mixed else ""
            lines.append(("Accuracy", f"{percent(summary.accuracy)}{basis} ({interval(summary.accuracy_interval)})"))
        lines.append(("Checks" if report.kind == "facts" else "Answers", outcomes(summary)))
    if summary.is_mixed:
        rates = summary.by_kind.items()
        lines.append(
            (
                "By kind",
                ", ".join(
                    f"{kind_name(kind).lower()} {percent(own.pass_rate)} of {own.judged:,}" for kind, own in rates
                ),
            )
        )
    if left := outside(summary):
        lines.append(("Not counted", left))
    if summary.criteria and report.kind != "facts":
        met = (f"{CRITERIA[name].lower()} {percent(share)}" for name, share in summary.criteria.items())
        lines.append(("Criteria", ", ".join(met)))
    if summary.cited:
        share = percent(summary.right_source)
        lines.append(("Sources", f"the right article in {share} of {plural(summary.cited, 'answer')} with sources"))
    if paired := summary.against_last:
        lines.append(("Since last time", changed(paired)))
    if overruled := sum(result.overruled for result in report.results):
        lines.append(("Overruled", f"{plural(overruled, 'verdict')}, where a person disagreed with the judge"))
    if count := open_failures(report):
        lines.append(("Open", still_open(count)))
    if report.trend and (base := report.trend[-1]).judged > summary.judged:
        whole = f"pass rate {percent(base.pass_rate)}, accuracy {percent(base.accuracy)}"
        lines.append(("Whole base", f"{whole}, over the latest results of {plural(base.judged, 'question')}"))
    if summary.explored:
        lines.append(("Sweep", sweep(summary)))
    if untested := len(untested_articles(report)):
        lines.append(("Not tested", plural(untested, "article")))
    return lines


def lists(report: Report) -> dict[str, list[str]]:
    """What a reader must know beside the figures, by heading. Empty lists are left out."""
    passed = [result for result in report.results if result.judgment and result.judgment.passed]
    found = {
        "Articles not tested": [f"{note.article_id}: {why_untested(note)}" for note in untested_articles(report)],
        "Left for later nights" if report.nightly else "Left out": report.left_out,
        "Not scored": [f"{result.question} {result.ambiguous}" for result in report.results if result.ambiguous],
        "Unsupported claims in passed answers": [line for result in passed for line in findings(result)],
        "Articles that contradict each other": [
            f"{one.a.place}: {quoted(one.a.quote, 200)} against {one.b.place}: {quoted(one.b.quote, 200)} ({one.id})"
            for one in report.conflicts
        ],
        "Not read": [f"{note.article_id}: {warning}" for note in report.articles for warning in note.warnings],
        "Fewer questions": [f"{note.article_id}: {remark}" for note in report.articles for remark in note.remarks],
        "Skipped files": report.skipped,
        "Retired questions": [retired(question) for question in report.retired],
        "Notes": report.notes,
    }
    return {heading: lines for heading, lines in found.items() if lines}


def sweep(summary: Summary) -> str:
    """How the questions outside the budgets went."""
    return f"{plural(summary.explored, 'more question')}, outside the pass rate; {summary.explored_failed:,} failed"


def article_table(report: Report) -> tuple[list[str], list[list[str]]]:
    """The header, and a row for each article that has results, worst first."""
    has_facts = any(note.sections for note in report.articles)
    rows = [
        [article.note.article_id or "No article", percent(own.pass_rate), percent(own.accuracy)]
        + [str(count) for count in (own.passed, own.wrong, own.unanswered, own.errors)]
        + [facts_checked(article.note.coverage)] * has_facts
        for article in by_article(report)
        if (own := article.summary).total
    ]
    return ["Article", "Pass rate", "Accuracy", "Passed", "Wrong", "Unanswered", "Errors", *["Facts"] * has_facts], rows


def coverage(ledger: Coverage) -> str:
    """'checked 33 of 1,240 facts; 2 wrong'."""
    rest = {"unanswered": ledger.unanswered, "can't be asked": ledger.unaskable}
    counts = [f"{ledger.wrong:,} wrong", *(f"{count:,} {name}" for name, count in rest.items() if count)]
    unread = f"; {plural(ledger.unread, 'article')} not read" if ledger.unread else ""
    return f"checked {ledger.checked:,} of {plural(ledger.facts, 'fact')}; {', '.join(counts)}{unread}"


def the_rest(report: Report) -> str:
    """How to check the facts that are left. Empty when there are none."""
    has_rest = report.sweep_command and report.coverage and report.coverage.left
    return f"`{report.sweep_command}` checks the rest" if has_rest else ""


def facts_checked(ledger: Coverage) -> str:
    """For a table: '12/40', or '12/40 (2 failed)'."""
    failed = ledger.wrong + ledger.unanswered
    return f"{ledger.checked:,}/{ledger.facts:,}{f' ({failed:,} failed)' if failed else ''}" if ledger.facts else ""


def places_covered(note: ArticleNote) -> str:
    """'7 of 12': the pages, slides or sections that have a question."""
    return f"{max(0, note.places - len(note.uncovered))} of {note.places}" if note.places else ""


def flags(result: Result) -> list[str]:
    """What to know about a result beside its verdict."""
    change = CHANGES[result.change] if result.change in ("regressed", "still_failing", "fixed") else ""
    if result.change == "still_failing" and result.failing_since:
        change = f"Failing since {day(result.failing_since)}"
    marks = {"Open": result.open, "Flaky": result.flaky, "Judge's noise": result.judge_noise}
    marks["Found by the new judge"] = result.found_by_new_judge
    apart = {"Accepted": result.accepted, "Sweep": result.explored, "Not scored": result.ambiguous}
    kind = (
        ""
        if result.kind == "direct"
        else kind_name(result.kind) + (result.audience and f", asked as {result.audience}")
    )
    if result.kind == "follow_up" and result.transcript:
        kind += f", after {quoted(result.transcript[0].content, 80)}"
    return [name for name, on in {kind: kind, change: change, **marks, **apart}.items() if on]


def retired(question: Retired) -> str:
    return f"{question.question} ({': '.join(filter(None, [question.article_id, question.reason]))})"


def engine(report: Report) -> str:
    """'openai (questions by gpt-5-mini, judged by gpt-5)'."""
    roles = [f"questions by {report.generator}"] if report.generator not in ("", report.judge) else []
    if report.judge:
        roles.append(f"judged by {report.judge}" if roles else report.judge)
    return f"{report.engine} ({', '.join(roles)})".strip() if roles else report.engine


def spent(report: Report) -> str:
    usage = report.usage
    tokens = f"{usage.input_tokens:,} tokens in and {usage.output_tokens:,} out"
    if report.cost is None:
        cost = "cost unknown"
    else:
        cost = f"cost ${report.cost:.4f}" if 0 < report.cost < 0.1 else f"cost ${report.cost:,.2f}"
    return f"{plural(usage.calls, 'model call')}, {tokens}, {cost}"
