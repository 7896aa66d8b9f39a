"""What a notification says, and whether a run calls for one."""

from dataclasses import dataclass

from kbcheck.config.notify import NotifySettings
from kbcheck.config.runs import Gates
from kbcheck.domain.results import Report
from kbcheck.domain.text import plural
from kbcheck.reports import wording
from kbcheck.reports.causes import explain
from kbcheck.reports.gates import FAILED, verdict
from kbcheck.reports.summary import group_failures, open_failures, summarise
from kbcheck.reports.wording import one_line

_GROUPS = 3
_LINES = 5


@dataclass(frozen=True, slots=True)
class Message:
    title: str
    body: str
    """Plain text."""
    alarming: bool


def alarms(options: NotifySettings, report: Report) -> dict[str, str]:
    """What is wrong with a run, by the name that `notify.when` has for it; 'failed' needs no asking."""
    found: dict[str, str] = {}
    if report.status != "completed":
        found["failed"] = report.status
    if count := open_failures(report):
        found["regression"] = wording.still_open(count)
    # The whole base where it is known, so that an alert doesn't depend on the mix of one night's articles.
    accuracy = report.trend[-1].accuracy if report.trend else summarise(report.results).accuracy
    if options.threshold is not None and accuracy is None:
        found["below"] = "nothing judged"
    elif options.threshold is not None and accuracy is not None and accuracy < options.threshold:
        found["below"] = f"accuracy below {options.threshold:g}%"
    return found


def is_due(options: NotifySettings, report: Report) -> bool:
    return "always" in options.when or bool(alarms(options, report).keys() & {"failed", *options.when})


def describe(options: NotifySettings, report: Report, gates: Gates) -> Message:
    summary = summarise(report.results)
    found = verdict(report, gates)
    news = [*alarms(options, report).values(), *(["gate failed"] if found.exit_code == FAILED else [])]
    alarming = bool(news)
    if options.link:
        where = f"The report: {options.link.replace('{run}', report.run)}"
    else:
        where = f"For the full report, run: kbcheck report {report.run}"
    if options.link_only:
        # A run's name can hold an article's.
        title = f"{wording.TITLES[report.kind]} {report.run}: {', '.join(news) or report.status}"
        return Message(title, where, alarming)

    if summary.judged:
        counts = f"{summary.passed:,} passed, {summary.wrong:,} wrong, {summary.unanswered:,} unanswered"
        news.append(f"{wording.percent(summary.accuracy)} accurate ({counts})")
    asked = {result.article_id for result in report.results} | {a.article_id for a in report.articles if a.error}
    parts = [
        "\n".join(found.messages),
        "\n".join(f"{label}: {value}" for label, value in wording.headline(report, summary)),
        _listed("Fix first", _fixes(report)),
        _listed("Not tested", [one_line(f"{a.article_id}: {a.error}") for a in report.articles if a.error]),
        _listed(
            "No question", [one_line(a.article_id) for a in report.articles if a.budget and a.article_id not in asked]
        ),
        _listed("Left out", [one_line(line) for line in report.left_out]),
        _listed("Notes", [one_line(line, 400) for line in report.notes]),
        where,
    ]
    title = f"{wording.title(report)} – {', '.join(news) or 'nothing judged'}"
    return Message(title, "\n\n".join(filter(None, parts)), alarming)


def _fixes(report: Report) -> list[str]:
    fixes = []
    for group in group_failures(report)[:_GROUPS]:
        first = group.results[0]
        heading = ": ".join(filter(None, [one_line(group.article_id or group.subject), group.label.lower()]))
        example = f"{one_line(first.question)} {one_line(explain(first), 300)}"
        fixes.append(f"{heading} ({plural(len(group.results), 'failure')})\n  {example}\n  {group.next_step}")
    return fixes


def _listed(heading: str, lines: list[str]) -> str:
    rest = [f"and {len(lines) - _LINES:,} more"] if lines[_LINES:] else []
    return "\n- ".join([heading, *lines[:_LINES], *rest]) if lines else ""
