"""The whole knowledge base at its latest results."""

from collections import Counter

from fastapi import APIRouter, Response

from kbcheck.api import articles, runs, watch
from kbcheck.api.status import status
from kbcheck.reports.cards import card
from kbcheck.reports.causes import CAUSES, urgency
from kbcheck.reports.html import trend_chart
from kbcheck.web.visit import Visiting

router = APIRouter()
_MOST_FAILURES = 300


@router.get("/")
def home(visit: Visiting, bot: str = "") -> Response:
    settings, bot = visit.settings, visit.choose_bot(bot)
    base = status(settings, bot)
    states = articles.states(settings, articles.shelf(settings), bot) if settings.articles_root else {}
    failures = sorted(base.failures, key=lambda failure: urgency(failure[1]))[:_MOST_FAILURES]
    cards = [(run_id, card(result)) for run_id, result in failures]
    by_article, by_cause = Counter(own.result.article_id for _, own in cards), Counter(own.cause for _, own in cards)
    weakest = [article for article in base.articles if article.standing.wrong or article.standing.unanswered]
    values = {
        "bot": bot,
        "base": base,
        "states": Counter(states.values()),
        "without_questions": sum(states.get(own.article_id) == "tested" and not own.questions for own in base.articles),
        "chart": trend_chart(base.trend),
        "failures": cards,
        "by_article": [(path, path, count) for path, count in sorted(by_article.items()) if path],
        "by_cause": [(cause, advice.label, by_cause[cause]) for cause, advice in CAUSES.items()],
        "weakest": sorted(weakest, key=lambda own: (own.standing.pass_rate, -own.standing.judged))[:5],
        "decisions": watch.decisions(settings, bot),
        "running": watch.running_now(settings),
        "false_start": watch.false_start(settings),
        "last": next((run for run in runs.recent(settings) if run.bot == bot), None),
    }
    return visit.page("home.html", values)
