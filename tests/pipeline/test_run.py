import json
from pathlib import Path

import pytest

import kbcheck as library
from kbcheck.domain.errors import InputError
from kbcheck.domain.questions import GivenQuestion
from tests.support.cli import kbcheck
from tests.support.http import Response
from tests.support.world import about


def kinds(w):
    return [call.kind for call in w.model.calls]


def test_the_command_reports_right_wrong_and_unanswered(w):
    w.replies = {"mri": "The copay for an MRI scan is $30.", "vacation": "I don't know."}
    done = kbcheck("run", "kb", "--out", "out")

    assert done.returncode == 0
    assert "Engine: openai (stand-in)" in done.stderr
    assert "Not tracked in Prefect" in done.stderr
    names = {path.name for path in Path("out").iterdir()}
    assert names == {"report.html", "report.xlsx", "report.csv", "report.json", "junit.xml"}
    report = json.loads(Path("out/report.json").read_text())
    assert (report["status"], report["pass_rate"], report["errors"]) == ("completed", 60, 0)
    assert report["accuracy"] == pytest.approx(100 * (3 + 3 + 3 + 1 + 0) / 15)
    wrong = next(row for row in report["results"] if "mri" in row["question"])
    assert wrong["article_id"] == "benefits.md"
    assert (wrong["answer"], wrong["accuracy"], wrong["passed"]) == ("$300", 33, False)
    assert wrong["content_accuracy_reason"] == "expected $300, the bot said $30"
    assert wrong["evidence"] == "The copay for an MRI scan is $300."
    assert {row["diagnosis"] for row in report["results"] if not row["passed"]} == {"wrong_fact", "no_answer"}


def test_a_second_run_only_asks_and_judges(w):
    first = w.run()
    asked = sorted(w.asked)
    second = w.run()

    assert kinds(w) == ["judge"] * 5
    assert sorted(w.asked) == asked
    assert [result.question_id for result in second.results] == [result.question_id for result in first.results]
    assert {result.change for result in second.results} == {"unchanged"}


def test_the_stored_report_equals_the_one_the_run_returned(w):
    w.replies = {"mri": "It is $30."}
    assert w.run() == library.report()


def test_the_judge_sees_the_passage_around_the_quote(w):
    w.run()
    call = next(call for call in w.model.calls_of("judge") if "mri" in call.field("question"))
    assert "emergency room costs $150" in call.field("sources")
    assert "90 days" not in call.field("passage")


def test_rules_set_importance_budget_and_scope(w):
    w.configure(
        'articles.rules = [{match = "benefits.md", importance = "low"}, {match = "hr", budget = 1, scope = "Spain"}]'
    )
    report = w.run()

    assert "rank" not in kinds(w)
    assert [result.article_id for result in report.results] == ["benefits.md", "benefits.md", "hr/leave.md"]
    assert "Spain" in report.results[-1].question
    assert report.articles[0].uncovered == ("Health plan > Claims",)


def test_an_invented_quote_or_figure_is_dropped_and_replaced(w):
    honest = w.model.handlers["generate"]
    lies = [
        {"quote": "Dental care is free.", "question": "What does dental care cost?", "answer": "Nothing"},
        {"quote": "The copay for an MRI scan is $300.", "question": "What is the MRI copay?", "answer": "$400"},
    ]
    w.model.handlers["generate"] = lambda call: honest(call) if call.field("avoid") else {"questions": lies}
    report = w.run(articles=("benefits.md",))

    assert sorted(result.expected for result in report.results) == ["$150", "$300", "90 days"]


def test_questions_from_another_model_are_pointed_out(w):
    w.run()
    w.configure('model.name = "other"')
    assert any("--regenerate" in note for note in w.run().notes)
    assert not any("--regenerate" in note for note in w.run(regenerate=True).notes)


def test_an_unreadable_article_is_named_and_stops_no_other(w):
    (w.folder / "broken.pdf").write_bytes(b"%PDF-1.7 and no more")
    (w.folder / "logo.png").write_bytes(b"\x89PNG")
    report = w.run()

    assert (report.status, len(report.results)) == ("completed", 5)
    assert "broken.pdf" in next(note.error for note in report.articles if note.article_id == "broken.pdf")
    assert report.skipped[0].startswith("logo.png")


def test_a_run_that_finds_no_question_is_not_green(w):
    w.model.handlers["generate"] = lambda call: {"questions": []}
    report = w.run()

    assert report.status == "incomplete"
    assert "no good question" in report.articles[0].remarks[0]


def test_a_malformed_verdict_is_retried_and_then_an_error_of_the_judge(w):
    honest = w.model.handlers["judge"]
    w.model.handlers["judge"] = lambda call: "{not json" if "mri" in call.field("question") else honest(call)
    report = w.run()

    result = about(report, "mri")
    assert (result.status, result.judgment, result.change) == ("error", None, "errored")
    assert result.error.startswith("The judge failed")
    assert result.response == "The copay for an MRI scan is $300."
    assert kinds(w).count("judge") > 5
    assert report.status == "incomplete"
    w.model.handlers["judge"] = honest
    assert about(w.run(), "mri").judgment.passed


def test_errors_within_the_setting_leave_a_run_completed(w):
    w.configure("limits.error_percent = 20")
    w.replies = {"mri": Response("oops", 500)}
    report = w.run()

    summary = library.summarise(report.results)
    assert (report.status, summary.errors, summary.judged, summary.accuracy) == ("completed", 1, 4, 100)


@pytest.mark.parametrize(
    ("spoil", "said"),
    [
        (lambda w: w.configure('articles.path = "nowhere"'), "There is no folder"),
        (lambda w: (Path("empty").mkdir(), w.configure('articles.path = "empty"')), "There are no articles"),
        (lambda w: setattr(w.model, "key", "the-right-key"), "OPENAI_API_KEY"),
        (lambda w: w.configure('bot.answer_path = "reply.text"'), "answer_path"),
        (lambda w: (w.bot.shutdown(), w.bot.server_close()), "Can't reach the bot"),
        (lambda w: w.configure("model.concurency = 3"), "Did you mean 'model.concurrency'?"),
    ],
)
def test_bad_input_gets_one_message_before_anything_is_paid(w, spoil, said):
    spoil(w)
    done = kbcheck("run")

    assert done.returncode == 2
    assert said in done.stderr
    assert not w.model.calls_of("rank") + w.model.calls_of("generate")


def test_a_folder_that_cannot_take_the_reports_is_found_first(w):
    with pytest.raises(InputError, match="--out"):
        w.run(out="kbcheck.toml")
    assert not w.model.calls


@pytest.mark.parametrize("name", ["../kbcheck.toml", "/etc/hostname", "hr/../../kbcheck.toml", "missing.md"])
def test_named_articles_stay_inside_the_folder(w, name):
    with pytest.raises(InputError, match="is not an article"):
        w.run(articles=(name,))


@pytest.mark.parametrize(
    ("flags", "code"),
    [
        (["--min-accuracy", "86"], 0),
        (["--min-pass-rate", "81"], 1),
        (["--max-wrong", "0"], 1),
        (["--fail-on-regression"], 2),
    ],
)
def test_gates_set_the_exit_code(w, flags, code):
    w.replies = {"mri": "It is $30."}
    assert kbcheck("run", *flags).returncode == code


def test_own_questions_run_alone_or_beside_articles(w):
    Path("mine.csv").write_text("question,expected,article\nHow long does parental leave last?,16 weeks,leave.md\n")
    alone = library.run(questions="mine.csv")
    assert kinds(w) == ["judge"]
    both = library.run("kb", questions="mine.csv")

    assert len(both.results) == 6
    own = about(both, "How long")
    assert (own.question_id, own.change) == (alone.results[0].question_id, "unchanged")
    assert (own.article_id, own.right_source) == ("hr/leave.md", True)


def test_a_python_function_can_be_the_bot(w):
    report = library.run("kb/hr", bot=lambda question: "You get 25 days.")
    assert [result.judgment.passed for result in report.results] == [True, False]
    assert not w.bot.requests


def test_a_plain_run_does_not_import_prefect(w):
    done = kbcheck("run", env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert "kbcheck.tasks.judge" in done.stderr
    assert " prefect" not in done.stderr.replace("--prefect", "")


def test_runs_report_and_compare(w):
    first = w.run()
    w.replies = {"mri": "It is $30."}
    second = w.run()

    listed = json.loads(kbcheck("runs", "--json").stdout)
    assert [(row["run"], row["wrong"]) for row in listed] == [(second.run, 1), (first.run, 0)]
    assert kbcheck("report", first.run, "--out", "again").returncode == 0
    assert json.loads(Path("again/report.json").read_text())["pass_rate"] == 100
    assert "mri" in kbcheck("compare", first.run, "latest").stdout
    assert "kbcheck runs" in kbcheck("report", "nothing").stderr


def test_a_dry_run_spends_nothing_and_tells_what_is_known(w):
    w.run(articles=("benefits.md",))
    w.model.server.requests.clear()
    w.bot.requests.clear()
    lines = [" ".join(line.split()) for line in kbcheck("run", "--dry-run").stdout.splitlines()]

    assert not w.model.server.requests + w.bot.requests
    assert "benefits.md high 20 3 0" in lines
    assert "hr/leave.md not ranked not known 0 20" in lines
    assert "Quota left 997 today" in lines
    assert "127.0.0.1 the articles, the questions and the bot's answers" in lines
    assert any(line.startswith("Cost unknown") for line in lines)
    assert len(json.loads(kbcheck("runs", "--json").stdout)) == 1
    w.configure("model.input_price = 1\nmodel.output_price = 4")
    assert "about 0.0" in kbcheck("run", "--dry-run").stdout


def test_a_failing_fact_check_is_not_stale_on_its_first_run_and_fails_a_rerun_too(w):
    check = GivenQuestion("What is the copay?", "b", "suite.json", query="MRI", options={"a": "$30", "b": "$300"})
    w.replies = {"mri": "Plan B has a copay of $30."}
    (result,) = w.run(kind="facts", checks=(check,)).results

    assert (result.diagnosis.cause, result.open) == ("wrong_fact", False)
    assert kbcheck("rerun", "latest").returncode == 1
