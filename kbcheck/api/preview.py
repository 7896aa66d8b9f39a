"""What a run would do and cost. It calls neither the model nor the bot, and takes no quota."""

import asyncio
import os
from contextlib import aclosing
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from kbcheck.api.runs import opened
from kbcheck.articles.fetching import fetch_sources
from kbcheck.articles.selection import (
    ArticleSelection,
    budget_of,
    find_articles,
    importance_of,
    lost_restriction,
)
from kbcheck.articles.text import ArticleText
from kbcheck.config.secrets import REFERENCE
from kbcheck.config.settings import Settings
from kbcheck.domain.articles import Importance
from kbcheck.domain.judging import Case, Usage
from kbcheck.domain.questions import Brief
from kbcheck.domain.runs import RunRequest, Silent
from kbcheck.engines.endpoint import estimate
from kbcheck.engines.endpoint.address import address_of
from kbcheck.extractors.chunks import chunk, sample
from kbcheck.extractors.isolated import Reader
from kbcheck.questions.kinds import chosen_kinds, obstacles
from kbcheck.questions.kinds.base import Material
from kbcheck.questions.sweeping import questions_for
from kbcheck.questions.writing import briefs_for
from kbcheck.runs.clients import LocalClients
from kbcheck.runs.kinds import deleted_articles
from kbcheck.runs.log import RunLog
from kbcheck.runs.values import ChosenArticle, Plan
from kbcheck.store.admission import DryLease, quota_left
from kbcheck.store.articles import all_articles
from kbcheck.store.questions import of_article
from kbcheck.store.tables import Article, Run, RunArticle
from kbcheck.tasks.choose import choose
from kbcheck.tasks.ingest import ingest, needs_reading
from kbcheck.tasks.plan import due_in_plan, make_plan, planned_material, stored_facts, stored_questions
from kbcheck.tasks.rank import needs_rank

_TYPICAL = Case("q" * 80, "e" * 40, "r" * 400, passage="p" * 900)
"""The lengths that are assumed for an answer that isn't there yet."""


@dataclass
class ArticlePreview:
    article_id: str
    importance: Importance | None
    budget: int | None
    """None until it is ranked."""
    cached: int
    new: int
    """At most this many questions would be written."""
    is_settled: bool
    """Its questions are written and up to date, so that their number is known."""


@dataclass
class Preview:
    engine: str
    given: int
    quota_left: int
    hosts: list[tuple[str, str]]
    """Each host that would receive text, and what it would receive."""
    articles: list[ArticlePreview] = field(default_factory=list)
    unreadable: list[str] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)
    unchecked: list[str] = field(default_factory=list)
    """Faults in the settings that would leave a gate undecided."""
    questions: int = 0
    sweep: int = 0
    """The part of `questions` that is outside the budgets."""
    usage: Usage = field(default_factory=Usage)
    cost: float | None = None
    doubts: list[str] = field(default_factory=list)
    """Why a run may ask fewer than `questions`. Empty where that number is exact."""


def preview(settings: Settings, request: RunRequest) -> Preview:
    """Read and plan as a run does, with a lease that saves nothing."""
    bot, bot_settings = settings.choose_bot(request.bot)
    asyncio.run(fetch_sources(settings, request, Silent()))
    selection = find_articles(settings, request)
    unwritable = obstacles(settings, request.kinds) if selection else []
    run = Run(id="", account=settings.account, kind=request.kind, bot=bot)
    with opened(settings) as database:
        reader = Reader(settings.articles.limits)
        clients = LocalClients(settings, DryLease(database, run), reader, RunLog(Silent(), run), bot_settings)
        articles, plan = asyncio.run(_read_and_plan(clients, request, selection))
        found = Preview(
            settings.model.chosen_engine,
            len(plan.question_ids),
            quota_left(database, settings.account, settings.limits),
            _hosts(settings, request),
            unreadable=[article.error for article in articles if article.error],
            skipped=selection.listing.skipped if selection else [],
            left_out=[*unwritable, *clients.log.left_out],
        )
        if selection:
            # By the paths that the plan has, since a dry run has not saved those of renamed articles.
            paths = {own.id: path for path, own in all_articles(database, settings.account).items()}
            paths |= {own.record.id: own.path for own in articles if own.record}
            found.unchecked = [*filter(None, [lost_restriction(settings, selection, paths.values())])]
        removed = _about_to_be_removed(clients, request, selection, plan)
        shares = {planned.label: planned.share for planned in plan.articles}
        found.sweep = unwritten = plan.sweep_quota
        if request.sweep:
            beyond = sum(_due_beyond_budget(clients, request, own, shares.get(own.path)) for own in articles)
            found.sweep = unwritten = min(found.sweep, beyond)
        for article in sorted(articles, key=lambda own: own.path):
            if article.record:
                swept = (
                    min(unwritten, _facts_without_question(clients, request, article, article.record))
                    if unwritten
                    else 0
                )
                unwritten -= swept
                line, usage = _forecast(clients, request, article, article.record, shares[article.path], swept)
                found.articles.append(line)
                found.usage += usage
    found.questions = found.given + sum(share.allowance for share in shares.values()) + found.sweep
    found.questions += max(0, min(removed, found.quota_left - found.questions))
    doubts = {
        "An article that is not ranked yet counts at the highest budget.": any(
            own.budget is None for own in found.articles
        ),
        "An article may give fewer questions than its budget.": not all(own.is_settled for own in found.articles),
        "A fact needs no question of its own once another reply has settled it.": found.sweep,
        "A deleted article's fact is not asked about if another article has it.": removed,
    }
    found.doubts = [doubt for doubt, applies in doubts.items() if applies]
    one = estimate.judge_usage(_TYPICAL, settings)
    found.usage += Usage(found.questions, found.questions * one.input_tokens, found.questions * one.output_tokens)
    found.cost = settings.model.cost(found.usage)
    return found


async def _read_and_plan(
    clients: LocalClients, request: RunRequest, selection: ArticleSelection | None
) -> tuple[list[ChosenArticle], Plan]:
    articles = []
    async with aclosing(clients.reader):
        if selection:
            for chosen in await choose(clients, request, selection):
                articles.append(await ingest(clients, chosen, selection) if needs_reading(chosen) else chosen)
    for article in articles:
        if article.record and needs_rank(clients.settings, request, article):
            article.record.importance = None  # The planner then counts it at the highest budget.
    return articles, await make_plan(clients, request, selection, articles)


def _about_to_be_removed(
    clients: LocalClients, request: RunRequest, selection: ArticleSelection | None, plan: Plan
) -> int:
    """How many `removed` questions a run would get from the deletions that it is the first to see."""
    if not selection or not selection.is_whole or "removed" not in (request.kinds or clients.settings.kinds):
        return 0
    renamed = {own.record.id for own in plan.articles}  # A dry run has not saved their new paths.
    articles = (own for own in deleted_articles(clients, selection) if not own.removed_at and own.id not in renamed)
    return sum(own.question.life == "active" for one in articles for own in of_article(clients.database, one.id))


def _due_beyond_budget(
    clients: LocalClients, request: RunRequest, article: ChosenArticle, share: RunArticle | None
) -> int:
    """What a sweep could ask of an article, without the facts that its budgeted questions are sure to ask."""
    found = due_in_plan(clients, request, article)
    due = {own.id for own in found if not own.audience}
    asks_direct = "direct" in (request.kinds or clients.settings.kinds)
    if (record := article.record) and share and not share.cut and asks_direct:
        material = planned_material(clients, request, article, record)
        if _is_settled(material):
            due -= questions_for(stored_facts(clients, article, record), material.direct).keys()
    return len(due) + sum(bool(own.audience) for own in found)


def _is_settled(material: Material) -> bool:
    is_outdated = any(own.question.outdated for own in material.direct)
    return not (material.unwritten or material.article.edited or is_outdated)


def _facts_without_question(clients: LocalClients, request: RunRequest, article: ChosenArticle, record: Article) -> int:
    facts = [fact for fact in stored_facts(clients, article, record) if not fact.unaskable]
    return len(facts) - len(
        questions_for(facts, [] if request.regenerate else stored_questions(clients, article, record))
    )


def _forecast(
    clients: LocalClients, request: RunRequest, article: ChosenArticle, record: Article, share: RunArticle, swept: int
) -> tuple[ArticlePreview, Usage]:
    """An article's line in the preview, and the calls that rank it and write its questions."""
    settings, material = clients.settings, planned_material(clients, request, article, record)
    kinds = chosen_kinds(settings, request.kinds)
    usage = sum((kind.forecast(material) for kind in kinds), Usage()) if share.allowance else Usage()
    cached = min(share.allowance, sum(len(kind.stored(material)) for kind in kinds))
    budget = budget_of(record, settings.articles)
    new, importance = share.allowance - cached, importance_of(record, settings.articles)
    line = ArticlePreview(article.path, importance, budget, cached, new, not new and _is_settled(material))
    count = min(material.unwritten, share.allowance) + swept
    if count or budget is None:
        document = article.document or ArticleText.load(clients.database, record).document
        if budget is None:
            usage += estimate.rank_usage(document)
        for brief in briefs_for(Brief(document.title, "", tuple(sample(document, chunk(document), count)), count)):
            usage += estimate.generate_usage(brief, settings)
    return line, usage


def _hosts(settings: Settings, request: RunRequest) -> list[tuple[str, str]]:
    bot, notify = settings.choose_bot(request.bot)[1], settings.notify
    receivers = [(bot.url, "the questions"), (bot.proxy, "the questions, as the bot's proxy")]
    if settings.model.chosen_engine == "openai":
        receivers.append((address_of(settings.model).base_url, "the articles, the questions and the bot's answers"))
    if not settings.database_url.startswith("sqlite"):
        receivers.append((settings.database.url, "everything, as the database"))
    tracked = "the failures, notes and errors" if settings.serve.failure_artifact else "counts and ids, and no text"
    receivers.append((os.environ.get("PREFECT_API_URL"), f"{tracked}, as the Prefect server"))
    if not notify.link_only:
        receivers += [(url, "the summary") for url in notify.urls]
        receivers.append((notify.smtp_host if notify.to or notify.starters else None, "the report, by email"))
    return [(_host(address), what) for address, what in receivers if address]


def _host(address: str) -> str:
    """The host alone, since the rest of an address can be a secret."""
    address = REFERENCE.sub(lambda name: os.environ.get(name[1], "unset"), address)
    try:
        parts = urlsplit(address if "://" in address else f"https://{address}")
    except ValueError:
        return "an address that is not valid"
    names_a_host = parts.scheme.startswith(("http", "json", "form", "xml", "postgres", "socks"))
    return (parts.hostname if names_a_host else None) or f"the {parts.scheme} service"
