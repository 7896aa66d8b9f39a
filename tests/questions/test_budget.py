"""Budgets, changed passages ahead of the rest, --regenerate, failing calls and `explore`."""

import asyncio

import pytest

from kbcheck.api import review, runs
from kbcheck.api.execute import Hooks, execute
from kbcheck.domain.runs import RunRequest
from kbcheck.store.database import Database
from kbcheck.store.questions import of_account
from tests.questions.steps import begin, budget, calls, cause, ids, reviewed
from tests.support.endpoint import api_error
from tests.support.world import BENEFITS, about

THINGS = "anchor bicycle camera drill easel flute globe hammer inkwell jigsaw kettle ladder".split()  # noqa: SIM905
FILLER = "Ask at the desk if anything about this is unclear to you. "


def handbook(things=THINGS, filler=0):
    """One fact in each section."""
    return "# Loans\n\n" + "".join(
        f"## The {thing}\n\nBorrowing the {thing} costs ${10 + number}. {FILLER * filler}\n\n"
        for number, thing in enumerate(things)
    )


def unasked(report):
    return [thing for thing in THINGS if not any(thing in result.question for result in report.results)]


def questions_of(w):
    with Database(w.settings.database_url) as database:
        return of_account(database, w.settings.account)


def price(thing):
    return f"${10 + THINGS.index(thing)}"


def test_changes_where_no_question_was_are_tested_first_and_within_the_budget(w):
    budget(w, 3)
    first = begin(w, handbook())
    thing = unasked(first)[0]
    w.edit("plan.md", price(thing), "$99")
    w.edit("plan.md", "# Loans\n", "# Loans\n\nA deposit is returned after 14 days.\n")
    report = w.run()

    assert [result.expected for result in report.results][:2] == ["$99", "14 days"]
    assert (len(report.results), cause(about(report, thing)), report.retired, calls(w)) == (3, "stale", [], 1)
    assert (ids(w.run()), calls(w)) == (ids(report), 0)


def test_more_changes_than_the_budget_holds_are_counted(w):
    budget(w, 2)
    begin(w, handbook())
    w.edit("plan.md", "$1", "$5")
    report = w.run()
    assert [cause(result) for result in report.results] == ["stale", "stale"]
    assert report.articles[0].remarks == ("8 changed passages got no question within the budget.",)
    w.run()
    assert calls(w) == 0


def test_a_smaller_budget_puts_questions_to_sleep_but_never_an_open_failure(w):
    first = begin(w, handbook(THINGS[:5]))
    w.replies = {"easel": "It is $1.", "drill": "It is $1."}
    w.run()
    budget(w, 1)
    report = w.run()
    assert (ids(report), report.retired) == ({about(first, thing).question_id for thing in ("easel", "drill")}, [])

    w.configure()
    assert (ids(w.run()), calls(w)) == (ids(first), 0)


def test_a_dormant_question_follows_edits(w):
    first = begin(w, handbook(THINGS[:3]))
    budget(w, 1)
    thing = unasked(w.run())[0]
    w.edit("plan.md", f"{thing} costs {price(thing)}", f"{thing} now costs $99")
    (result,) = w.run().results
    assert (result.question_id, result.expected) == (about(first, thing).question_id, "$99")


def test_the_only_question_is_replaced_when_its_sentence_goes(w):
    budget(w, 1)
    (first,) = begin(w, handbook()).results
    w.edit("plan.md", first.evidence, "")
    assert len(w.run().results) == 1


def test_regenerating_keeps_what_people_reviewed_and_still_tests_an_edit(w):
    budget(w, 3)
    first = begin(w, handbook())
    kept, thing = first.results[0], unasked(first)[-1]
    reviewed(w, id=kept.question_id, question=kept.question, expected=kept.expected, review="approved")
    w.edit("plan.md", price(thing), "$99")
    report = w.run(regenerate=True)

    assert (ids(report) & ids(first), len(report.results), len(report.retired)) == ({kept.question_id}, 3, 2)
    assert cause(about(report, thing)) == "stale"


@pytest.mark.parametrize("status", [400, 401], ids=["one call fails", "the endpoint is lost"])
def test_finished_calls_are_saved_when_another_fails(w, status):
    budget(w, 4)
    w.write("plan.md", handbook(THINGS[:8], filler=50))
    w.model.delay = 0.05

    def fault(call):
        if call.kind == "generate" and call.field("article") == w.model.calls_of("generate")[0].field("article"):
            return api_error(status, "No.")
        return None

    w.model.fault = fault

    async def run_and_look():
        report = await execute(w.settings, RunRequest(), Hooks())
        return report, asyncio.all_tasks() - {asyncio.current_task()}

    report, left_running = asyncio.run(run_and_look())
    saved = {check.id for check in review.stored_checks(w.settings, approved_only=False)}
    assert (report.status, left_running, 0 < len(saved) < 4) == ("incomplete", set(), True)

    w.model.fault = None
    run_id, request = runs.to_resume(w.settings, None)
    report = runs.start(w.settings, request, resume=run_id)
    assert (report.status, len(report.results), saved < ids(report)) == ("completed", 4, True)


def test_explore_covers_a_long_article_in_time_and_then_stops(w):
    budget(w, 2, "explore = 4")
    w.write("plan.md", handbook(filler=40))
    w.publish()
    reports = [w.run() for _ in range(4)]

    explored = [result.expected for report in reports for result in report.results if result.explored]
    regular = {result.expected for report in reports for result in report.results if result.scored}
    assert (len(regular), sorted([*explored, *regular])) == (2, sorted(map(price, THINGS)))
    assert max(len(report.results) for report in reports) == 6
    assert reports[-1].articles[0].uncovered == ()
    assert (len(w.run().results), calls(w)) == (2, 0)


def test_explore_finds_every_fact_of_one_long_paragraph_and_follows_their_edits(w):
    budget(w, 1, "explore = 3")
    w.write("plan.md", "# Loans\n\n" + "".join(f"The {t} costs {price(t)}. {FILLER * 8}" for t in THINGS[:7]))
    w.publish()
    explored = [result for _ in range(2) for result in w.run().results if result.explored]
    assert len({result.expected for result in explored}) == 6

    w.edit("plan.md", explored[0].expected, "$99")
    (result,) = (own for own in w.run().results if own.scored)
    assert (result.question_id, cause(result)) == (explored[0].question_id, "stale")


def test_a_larger_budget_takes_over_the_questions_that_a_sweep_has_written(w):
    budget(w, 1)
    begin(w, handbook())
    w.run(sweep=True)
    budget(w, 5)
    assert (sum(result.scored for result in w.run().results), calls(w)) == (5, 0)


def test_a_failure_while_exploring_costs_no_regular_question(w):
    budget(w, 1)
    begin(w, BENEFITS)
    budget(w, 1, "explore = 1")
    w.model.fault = lambda call: api_error(400, "No.") if call.kind == "generate" else None
    report = w.run()
    assert (len(report.results), "could be written" in report.notes[0]) == (1, True)


def test_a_question_that_a_person_reworded_is_not_written_again(w):
    mri = about(begin(w, BENEFITS), "mri")
    reviewed(w, id=mri.question_id, question="What does an MRI scan cost?", expected="$300")
    assert [result.question_id for result in w.run(regenerate=True).results if result.expected == "$300"] == [
        mri.question_id
    ]
