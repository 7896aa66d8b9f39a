import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor

from kbcheck.api import conversations, review
from kbcheck.api.status import status
from tests.support.conversations import ADVICE, chat, fails_advice, write_chats
from tests.support.dashboard import logged_in, soup, texts
from tests.support.prefect import until
from tests.support.world import about


def decide(admin, run, question, decision, **fields):
    return admin.submit(f"/runs/{run}/decisions", question=question, decision=decision, **fields)


def regress(w):
    w.run()
    w.replies["MRI"] = "It is <b>$999</b>."
    report = w.run()
    return report, about(report, "MRI").question_id


def test_empty_pages_say_what_to_do(admin):
    assert texts(admin.open("/"), ".empty a") == ["Choose articles to test"]
    assert "No tests yet" in admin.open("/runs").text
    assert "No conversations graded yet" in admin.open("/conversations").text
    for path in ("/runs?page=0", "/runs?page=" + "9" * 30, "/conversations?days=x", "/waiting/x", "/articles/text"):
        assert admin.get(path).status_code == 400


def test_home_keeps_a_failure_that_the_last_run_did_not_ask(admin, w):
    report, question = regress(w)
    w.run(articles=("hr/leave.md",))
    page, total = admin.open("/"), len(report.results)
    assert texts(page, ".counts .muted") == [f"({total - 1})", "(1)", "(0)"]
    assert [result["id"] for result in page.select(".result")] == [f"result-{question}"]
    assert page.select_one(".decide")["action"] == f"/runs/{report.run}/decisions"
    assert texts(page, ".result .said .text") == ["It is <b>$999</b>."] and not page.select(".said b")
    assert len(page.select(".chart circle")) == 6 and "1 open regression" in page.text
    assert len(admin.open("/runs").select("tbody tr")) == 3


def test_home_says_when_a_tested_article_has_no_questions(admin, w):
    w.write("welcome.md", "# Welcome\n\nHello.")
    w.run()
    assert "Not covered: 1 article with no questions." in texts(admin.open("/"), "main")[0]


def test_accepting_closes_a_failure_and_rejecting_retires_its_question(admin, w):
    report, question = regress(w)
    page = soup(decide(admin, report.run, question, "accept", note=" Known. "))
    assert "Accepted: Known." in texts(page, ".result p") and not page.select("[value=accept]")
    assert status(w.settings).standing.open == 0
    assert decide(admin, report.run, about(report, "vacation").question_id, "accept").status_code == 400
    assert decide(admin, report.run, "nothing", "reject").status_code == 404
    page = soup(decide(admin, report.run, question, "reject", back=f"/runs/{report.run}"))
    assert texts(page, f"#result-{question} .decide .pill") == ["Rejected"]
    assert question not in [result.question_id for result in w.run().results]


def test_marks_feed_calibration(admin, w):
    report, question = regress(w)
    decide(admin, report.run, question, "agree")
    assert [(case.response, right) for case, right in review.marked_cases(w.settings)] == [
        ("It is <b>$999</b>.", False)
    ]
    page = soup(decide(admin, report.run, question, "disagree"))
    assert [right for _, right in review.marked_cases(w.settings)] == [True]
    assert texts(page, "[aria-pressed=true]") == ["Disagree"]


def test_each_bot_has_its_own_results(w):
    w.configure(f'bots.staging.url = "{w.bot.url}"')
    admin = logged_in(w.settings)
    staging = w.run(bot="staging").run
    assert "No results yet" in admin.open("/").text
    w.run()
    page = admin.open("/?bot=staging")
    assert texts(page, ".big") == ["100%"] and page.find("a", string="The latest report")["href"] == f"/runs/{staging}"
    page = admin.open("/articles")
    assert page.select_one("[name=bot]")["value"] == "staging" and set(texts(page, "tr .pill")) == {"Up to date"}


def test_another_account_sees_nothing(admin, w):
    report, question = regress(w)
    other = logged_in(w.settings.model_copy(update={"account": "other"}))
    assert other.get(f"/runs/{report.run}/report.csv").status_code == 404
    assert decide(other, report.run, question, "agree").status_code == 404


def test_a_running_test_shows_progress_and_can_be_cancelled(admin, w):
    asked, release = threading.Event(), threading.Event()

    def slow(request):
        if "mri" in request.json["question"]:
            asked.set()
            release.wait(120)
        return w.answer(request)

    w.bot.respond = slow
    with ThreadPoolExecutor() as threads:
        running = threads.submit(w.run)
        try:
            until(lambda: asked.is_set() or running.done())
            assert asked.is_set(), running.result()
            assert "answers judged" in texts(admin.open("/runs/latest"), "#stage[data-live]")[0]
            assert "will wait its turn" in admin.open("/articles").text
            assert texts(admin.open("/runs"), "[data-live] .pill") == ["Running"]
            assert admin.submit("/runs/latest/again", how="rerun").status_code == 409
            admin.submit("/runs/latest/cancel")
            assert running.result(120).status == "cancelled"
        finally:
            release.set()
    page = admin.open("/runs/latest")
    assert texts(page, ".toolbar button") == ["Resume", "Run again"]
    assert "was cancelled" in page.main.text and "--resume" not in page.main.text


def test_conversations_show_the_pass_rate_and_why_each_failed(admin, w):
    w.model.handlers["ConversationGrade"] = fails_advice
    chats = write_chats(chat("a"), chat("b", ADVICE), chat("c", day="2026-03-02"), chat("d", day="2026-03-02"))
    asyncio.run(conversations.judge_conversations(w.settings, [chats]))
    page = admin.open("/conversations")
    assert texts(page, ".big") == ["75.0%"]
    assert texts(page, ".chart title") == ["1 Mar 2026: 50.0%", "2 Mar 2026: 100%"]
    assert texts(page, ".result .body > .text") == ["It tells Dana to sue."]
    assert "None in this period" in admin.open("/conversations?days=7").text
