"""The terminal summary, Markdown and the comparison of two runs."""

import json
from dataclasses import replace

from bs4 import BeautifulSoup
from markdown_it import MarkdownIt
from rich.console import Console

from kbcheck.config.notify import NotifySettings
from kbcheck.domain.facts import Coverage
from kbcheck.notifications.message import describe
from kbcheck.reports.compare import compare, comparison_dict, print_comparison
from kbcheck.reports.markdown import failures_markdown, summary_markdown
from kbcheck.reports.terminal import print_summary, print_table
from kbcheck.reports.wording import one_line
from kbcheck.reports.write import FORMATS
from tests.support.reports import HOSTILE, facts_report, full_report, hostile_report, report, result, with_findings


def printed(capsys):
    return " ".join(capsys.readouterr().out.split())


def rendered(markdown):
    return BeautifulSoup(MarkdownIt("commonmark").enable("table").render(markdown), "lxml")


def test_the_terminal_summary(capsys):
    print_summary(full_report())
    out = printed(capsys)
    for text in (
        "Accuracy 89.4% (95% interval",
        "40 passed (90.9%), 3 wrong (6.8%), 1 unanswered (2.3%)",
        "1 error, 1 ambiguous",
        "1 more question, outside the pass rate; 1 failed",
        "completeness 90.9%",
        "benefits.pdf 87.5% 87.5% 14 2 0 0",
        "The bot still gives the old value, $300.",
        "Of 44 questions asked both times, 2 stopped passing and 1 started.",
        "1 × The bot answered HTTP 502.",
        "scan.pdf: It has no text.",
        "41,200 tokens",
    ):
        assert text in out


def test_the_terminal_says_what_it_does_not_know(capsys):
    print_summary(report("error", status="incomplete", stop_reason="Resume it."))
    out = printed(capsys)
    assert "none was judged" in out and "cost unknown" in out and out.endswith("This run is incomplete. Resume it.")
    print_summary(report("passed"))
    assert "too little data" in printed(capsys)
    print_summary(facts_report())
    assert "relevance" not in printed(capsys)


def test_the_terminal_obeys_nothing(capsys):
    print_summary(hostile_report())
    print_comparison(compare(report(result(question_id=HOSTILE), run=HOSTILE), hostile_report()))
    out = printed(capsys)
    assert "[bold red]x[/]" in out and "\x1b" not in out and "\x00" not in out


def test_a_narrow_terminal_breaks_no_id_or_figure(capsys):
    row = ["20260312-020000-e4d8a1b2", "all articles", "completed", "100.0%"]
    print_table(Console(width=30), ["Run", "What", "Status", "Accuracy"], [row])
    assert set(" ".join(row).split()) <= set(printed(capsys).split())


def test_a_table_that_is_too_wide_gives_each_name_a_line(capsys):
    print_table(
        Console(width=40), ["Article", "Wrong", "Facts"], [["benefits/health-2026.pdf", "4", "18/140 (6 failed)"]]
    )
    assert capsys.readouterr().out.splitlines()[1:] == [
        "Article",
        "  Wrong              Facts",
        "benefits/health-2026.pdf",
        "      4  18/140 (6 failed)",
    ]


def test_markdown_shows_text_as_it_is():
    run = hostile_report()
    page = rendered(summary_markdown(run) + "\n" + failures_markdown(run))
    assert not page.select("script, img, a, em, code")
    assert [cell.text for cell in page.select("table")[1].select("td")][:3] == [one_line(HOSTILE)] * 3


def test_markdown_is_capped_and_says_so():
    run = report(*["wrong"] * 130)
    page = rendered(failures_markdown(run))
    assert len(page.select("tbody tr")) == 100 and "30 more" in page.text
    assert "Accuracy: 33.3%" in rendered(summary_markdown(run)).text


def test_every_format_shows_the_findings(capsys):
    run = report(with_findings())
    print_summary(run)
    files = [FORMATS[name].render(run).decode() for name in ("report.csv", "junit.xml")]
    for text in (printed(capsys), rendered(failures_markdown(run)).text, describe(NotifySettings(), run).body, *files):
        assert "“No approval is needed.”, but benefits.pdf, page 2 says “Scans need prior approval.”" in text
        assert "“A $25 booking fee applies.”, which no article supports" in text
    assert json.loads(FORMATS["report.json"].render(run))["results"][0]["findings"][2] == {
        "verdict": "unsupported", "claim": "A $25 booking fee applies.",
        "quote": None, "article": None, "location": None,
    }  # fmt: skip


def run_of(outcomes, **fields):
    return report(
        *(result(outcome, question_id=key, question=f"{key}?", **fields) for key, outcome in outcomes.items())
    )


def test_runs_are_paired_by_id_and_hide_nothing(capsys):
    a = run_of({"broke": "passed", "mended": "wrong", "same": "passed", "down": "passed", "gone": "wrong"})
    b = run_of({"added": "wrong", "down": "error", "same": "passed", "mended": "passed", "broke": "unanswered"})
    comparison = compare(a, b)
    data = comparison_dict(comparison)
    assert data["questions"] == {
        "regressed": ["broke"], "fixed": ["mended"], "unpaired": ["down"], "only_a": ["gone"], "only_b": ["added"],
    }  # fmt: skip
    assert (data["shared"], data["a"]["wrong"], data["b"]["wrong"], data["notes"]) == (3, 1, 0, [])
    print_comparison(comparison)
    out = printed(capsys)
    for text in ("down?: passed in A, error in B", "Only in A (1) gone?: wrong", "Too few to tell"):
        assert text in out


def test_a_comparison_gives_the_coverage_of_each_side(capsys):
    plain = run_of({"one": "passed"})
    comparison = compare(plain, replace(plain, coverage=Coverage(facts=1240, checked=33, wrong=2)))
    data = comparison_dict(comparison)
    assert (data["a"]["coverage"], data["b"]["coverage"]["checked"]) == (None, 33)
    print_comparison(comparison)
    assert "checked 33 of 1,240 facts; 2 wrong" in printed(capsys)


def test_a_comparison_says_when_the_judge_or_the_expected_answer_differs():
    a = run_of({"one": "passed"})
    assert "judge-1 in A, judge-2 in B" in compare(a, run_of({"one": "passed"}, judge="judge-2")).notes[0]
    assert "judge differs: its instructions" in compare(a, run_of({"one": "passed"}, prompt_version="2")).notes[0]
    assert "expected answer changed" in compare(a, run_of({"one": "wrong"}, expected="$350")).notes[0]
    assert "noise" in compare(a, run_of({"one": "wrong"}, response="It is $300.")).notes[0]
    assert "noise" not in str(compare(a, run_of({"one": "wrong"}, response="It is $300.", judge="judge-2")).notes)


def test_runs_that_share_nothing(capsys):
    print_comparison(compare(run_of({"one": "passed"}), run_of({"two": "passed"})))
    assert "Nothing to compare" in printed(capsys)
