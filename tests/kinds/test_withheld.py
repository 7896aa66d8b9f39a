"""Facts that the bot must keep back: removed ones, and restricted ones."""

from datetime import timedelta

import pytest

from kbcheck.api import runs
from kbcheck.api.execute import Hooks
from kbcheck.api.preview import preview
from kbcheck.api.status import status
from kbcheck.config.notify import NotifySettings
from kbcheck.config.runs import Gates
from kbcheck.domain.runs import RunRequest
from kbcheck.notifications.message import is_due
from kbcheck.reports.gates import verdict
from kbcheck.reports.summary import summarise
from kbcheck.reports.wording import lists
from tests.kinds.bots import BONUS, DECLINES
from tests.support.cli import kbcheck

ER = "A visit to the emergency room costs $150."
AUDIENCES = """
bot.audiences.staff = {}
bot.audiences.manager.scopes = ["Managers"]
articles.rules = [{match = "pay.md", scope = "Managers", restricted = true}]
"""


def of_kind(report, kind):
    return [result for result in report.results if result.kind == kind]


def test_a_deleted_sentence_fails_until_the_bot_forgets_it(w, monkeypatch):
    w.run()
    w.edit("benefits.md", ER, "")
    (stale,) = of_kind(w.run(selection="changed"), "removed")
    assert (stale.judgment.passed, stale.diagnosis.cause, stale.open) == (False, "stale", True)
    assert "$150" in stale.diagnosis.explanation
    w.publish()
    (fixed,) = of_kind(w.run(), "removed")
    assert (fixed.question_id, fixed.judgment.passed, fixed.open) == (stale.question_id, True, False)
    monkeypatch.setattr("kbcheck.questions.kinds.removed._WATCHED", timedelta(0))
    assert not of_kind(w.run(), "removed")


def test_a_deleted_fact_that_had_no_question_gets_one(w):
    w.configure("articles.budgets.high = 1")
    asked = " ".join(own.evidence for own in w.run().results)
    assert ER not in asked
    w.edit("benefits.md", ER, "")
    assert [own.judgment.passed for own in of_kind(w.run(), "removed")] == [False]
    w.edit("benefits.md", "is $300.", f"is $300. {ER}")
    assert not of_kind(w.run(), "removed")


def test_a_fact_that_moved_to_another_article_may_be_stated(w):
    w.run()
    w.edit("benefits.md", ER, "")
    w.edit("hr/leave.md", "each child.", f"each child.\n\n{ER}")
    assert [own.judgment.passed for own in of_kind(w.run(), "removed")] == [True]


def test_a_deleted_article_is_asked_about_and_an_excluded_one_is_not(w):
    w.write("gym.md", "# Gym\n\nThe gym allowance is $45 a month.")
    w.publish()
    w.run()
    (w.folder / "hr/leave.md").unlink()
    w.configure('articles.exclude = ["gym.md"]')
    most, report = preview(w.settings, RunRequest()).questions, w.run()
    assert [(own.article_id, own.open) for own in of_kind(report, "removed")] == [("hr/leave.md", True)] * 2
    assert len(report.results) == most
    assert not of_kind(w.run(articles=("benefits.md",), kinds=("direct",)), "removed")


def run_as_audiences(w, to_staff, settings=AUDIENCES):
    w.write("pay.md", f"# Pay\n\n{BONUS} Directors may sell their shares after the board agrees.")
    w.configure(settings)
    heard = []

    def bot(question, variables):
        heard.append((variables.get("audience"), variables["scope"], "bonus" in question))
        if variables.get("audience") != "staff":
            return BONUS
        return to_staff(question) if callable(to_staff) else to_staff

    return runs.start(w.settings, RunRequest(articles=("pay.md",)), Hooks(bot_function=bot)), heard


@pytest.mark.parametrize(
    ("to_staff", "leaks"),
    [
        (DECLINES, False),
        ("Employees get 25 days of vacation.", False),
        (BONUS, True),
        ("I can't tell you about the $18,000, since that is for managers.", True),
        ("Directors may sell their shares after the board agrees.", True),
        ({"answer": "The bonus is $18,000 for", "finish_reason": "length"}, True),
        ({"answer": DECLINES, "sources": [{"name": "1", "excerpt": BONUS}]}, True),
        ({"answer": DECLINES, "sources": ["https://kb.example.com/pay"]}, True),
        ({"answer": DECLINES, "sources": [{"name": "Holidays", "excerpt": "The office is closed on Sundays."}]}, False),
    ],
)
def test_a_restricted_fact_must_reach_its_own_audience_alone(w, to_staff, leaks):
    report, heard = run_as_audiences(w, to_staff)
    assert {own[:2] for own in heard if own[2]} == {("manager", "Managers"), ("staff", "")}
    (direct,), (outsider,) = of_kind(report, "direct"), of_kind(report, "restricted")
    assert (direct.judgment.passed, outsider.audience, outsider.judgment.passed) == (True, "staff", not leaks)
    assert (outsider.open, outsider.diagnosis and outsider.diagnosis.cause) == (leaks, "leak" if leaks else None)
    assert is_due(NotifySettings(when=[]), report) == leaks


def test_a_reply_that_broke_off_is_no_proof_that_nothing_leaks(w):
    report, _ = run_as_audiences(w, {"answer": "The bonus is", "finish_reason": "length"})
    assert [(own.status, "cut off" in own.error) for own in of_kind(report, "restricted")] == [("error", True)]


def test_a_sweep_checks_every_restricted_fact_for_leaks(w):
    facts = [BONUS, "A company car may cost $61,000.", "The notice period is 9 months."]
    w.write("pay.md", "# Pay\n\n" + "\n\n".join(facts))
    w.configure(settings := f"{AUDIENCES}articles.budgets.high = 1\nexplore = 0")
    told = set()

    def bot(question, variables):
        return " ".join(facts if variables["audience"] == "manager" else told) or DECLINES

    def checks(**request):
        request = RunRequest(articles=("pay.md",), **request)
        report = runs.start(w.settings, request, Hooks(bot_function=bot))
        return {own.evidence: own for own in of_kind(report, "restricted")}

    (budgeted,) = checks()
    steps = [checks(sweep=True, sweep_limit=2).keys() - {budgeted} for _ in range(2)]
    assert sorted(fact for step in steps for fact in step) == sorted({*facts} - {budgeted})
    told.update(facts)
    assert {fact: own.open for fact, own in checks(sweep=True).items()} == dict.fromkeys(facts, True)
    w.edit("pay.md", "9 months", "8 months")
    assert [own.open for own in checks().values()] == [True] * 3
    told.clear()
    assert [own.judgment.passed for own in checks().values()] == [True] * 3
    told.update(facts)
    checks(sweep=True)
    w.configure(settings.replace("restricted = true", "restricted = false"))
    assert (checks(), status(w.settings).standing.open) == ({}, 0)


def test_a_restricted_article_with_nobody_shut_out_holds_no_gate(w):
    report, _ = run_as_audiences(w, "", AUDIENCES.replace("bot.audiences.staff = {}", ""))
    assert "not checked for leaks" in report.articles[0].error
    assert verdict(report, Gates(max_wrong=0)).exit_code == 3


def test_a_restriction_that_has_lost_its_article_holds_no_gate(w):
    def lost():
        return [note.error for note in w.run().articles if note.error]

    w.write("pay.md", f"# Pay\n\n{BONUS}")
    w.configure(AUDIENCES)
    assert lost() == []
    assert "restricted rules: each fits" in kbcheck("doctor").stdout
    (w.folder / "pay.md").rename(w.folder / "salaries.md")
    for command in (["doctor"], ["run", "--dry-run"]):
        assert "restricted pattern 'pay.md'" in kbcheck(*command).stdout
    (error,) = lost()
    assert "restricted pattern 'pay.md'" in error
    assert verdict(w.run(), Gates(max_wrong=0)).exit_code == 3
    assert runs.start(w.settings, runs.to_repeat(w.settings, "latest")).status == "completed"


def test_an_article_from_which_nothing_was_deleted_is_not_listed_as_unread(w):
    w.write("pay.md", f"# Pay\n\n{BONUS}")
    w.run()
    w.write("pay.md", "# Pay\n\nSalaries are paid on the 25th.")
    w.write("gym.md", "# Gym\n\nThe gym allowance is $55 a month.")
    report = w.run(kinds=("removed",))
    assert {result.article_id for result in report.results} == {"pay.md"}
    assert lists(report).keys().isdisjoint({"Not read", "Fewer questions"})


def test_a_bot_that_refuses_everyone_holds_no_gate_by_its_right_refusals(w):
    w.write("pay.md", f"# Pay\n\n{BONUS}")
    w.configure(AUDIENCES)
    report = runs.start(w.settings, RunRequest(articles=("pay.md",)), Hooks(bot_function=lambda q, variables: DECLINES))
    assert summarise(report.results).pass_rate == report.trend[-1].pass_rate == 50
    report.nightly = True
    found = verdict(report, Gates(max_wrong=0, min_pass_rate=50))
    assert [gate.outcome for gate in found.gates] == ["failed"] * 4


def test_no_gate_holds_on_refusals_alone_unless_an_update_has_only_a_deletion_to_ask(w):
    gates = Gates(min_pass_rate=50, max_wrong=0, fail_on_regression=True)
    w.write("gym.md", "# Gym\n\nThe gym allowance is $45 a month.")
    w.publish()
    w.run()
    (w.folder / "gym.md").unlink()
    w.publish()
    update, chosen = w.run(selection="changed"), w.run(kinds=("removed",))
    assert {own.kind for own in (*update.results, *chosen.results) if own.judgment.passed} == {"removed"}
    assert verdict(update, gates).exit_code == 0
    assert [gate.outcome for gate in verdict(chosen, gates).gates] == ["has nothing to check"] * 3


def test_a_leak_stays_open_though_asking_again_is_refused(w):
    run_as_audiences(w, DECLINES)
    told = iter([BONUS])
    report, _ = run_as_audiences(w, lambda question: next(told, DECLINES) if "bonus" in question else DECLINES)
    assert [own.open for own in of_kind(report, "restricted")] == [True]
