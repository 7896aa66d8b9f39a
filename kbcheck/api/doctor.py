"""Tries everything that a run needs, once each, and goes on past a failure."""

from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import aclosing, closing
from dataclasses import dataclass, field
from functools import partial
from typing import Literal

from kbcheck.api.knowledge_probe import unknown_to
from kbcheck.articles.knowledge_base import open_folder
from kbcheck.articles.naming import has_database
from kbcheck.articles.selection import find_articles, lost_restriction
from kbcheck.articles.sources.mirror import Mirror
from kbcheck.articles.sources.remote import try_source
from kbcheck.bots.base import TRIAL_QUESTION, Bot
from kbcheck.bots.factory import open_bot
from kbcheck.config.bot import BotSettings
from kbcheck.config.secrets import hide_in_url
from kbcheck.config.settings import Settings
from kbcheck.config.sources import SourceSettings
from kbcheck.domain.articles import Document
from kbcheck.domain.errors import InputError, KbcheckError
from kbcheck.domain.judging import Case
from kbcheck.domain.runs import RunRequest
from kbcheck.domain.text import count_words, plural
from kbcheck.engines.factory import open_engine
from kbcheck.store.articles import all_articles
from kbcheck.store.database import Database

_SHOWN_CHARACTERS = 1500
_SHOWN_FILES = 10
_TRIED_PAGES = 3
_PLAINLY_WRONG = Case("Who approves travel?", "Your manager.", "The finance team approves travel.")


@dataclass(slots=True)
class Checkup:
    subject: str
    state: Literal["ok", "skipped", "failed"] = "ok"
    summary: str = ""
    details: list[str] = field(default_factory=list)
    """What was seen on the way, also when the check then failed."""


async def examine(settings: Settings, bot: str | None = None, question: str | None = None) -> AsyncIterator[Checkup]:
    """A finding for the articles, each source, each bot (or the chosen one), the model and the database."""
    has_default = settings.bot.url or settings.bot.function or not settings.bots
    choices = [bot] if bot else [*([None] if has_default else []), *settings.bots]
    checks: list[tuple[str, Callable[[Settings, Checkup], Awaitable[None]]]] = []
    fetched: dict[str, Document] = {}
    if settings.articles_root or not settings.article_sources:
        checks.append(("articles", _articles))
    checks += [(f"source {source.prefix}", partial(_source, source, fetched)) for source in settings.article_sources]
    if settings.has_articles and any(rule.restricted for rule in settings.articles.rules):
        checks.append(("restricted rules", _restrictions))
    for choice in choices:
        subject = f"bot {choice}" if choice in settings.bots else "bot"
        checks.append((subject, partial(_bot, choice, question or TRIAL_QUESTION, fetched)))
    for subject, check in [*checks, ("model", _model), ("database", _database)]:
        finding = Checkup(subject)
        try:
            await check(settings, finding)
        except KbcheckError as error:
            finding.state, finding.summary = "failed", str(error)
        finding.summary = settings.redact(finding.summary)
        finding.details = [settings.redact(detail) for detail in finding.details]
        yield finding


async def _articles(settings: Settings, finding: Checkup) -> None:
    if root := settings.articles_root:
        _count_files(root, settings, finding)
    else:
        finding.state, finding.summary = "skipped", "articles.path is not set, so `kbcheck run` needs a folder."


async def _source(source: SourceSettings, fetched: dict[str, Document], settings: Settings, finding: Checkup) -> None:
    if source.path:
        _count_files(settings.folder_at(source.path), settings, finding)
        return
    documents, skipped = await try_source(settings, source.model_copy(update={"retries": 0}), _TRIED_PAGES)
    fetched |= documents
    finding.summary = f"tried {plural(len(documents), 'article')} from {hide_in_url(source.url or '')}"
    finding.details += [f"Read {path} ({plural(count_words(own.text), 'word')})" for path, own in documents.items()]
    finding.details += [f"Passed over {line}" for line in skipped[:_SHOWN_FILES]]


def _count_files(root: str, settings: Settings, finding: Checkup) -> None:
    listing, shown = open_folder(settings, root).list(), hide_in_url(root)
    finding.details += [f"Passed over {file}" for file in listing.skipped[:_SHOWN_FILES]]
    if more := listing.skipped[_SHOWN_FILES:]:
        finding.details.append(f"…and {len(more):,} more")
    if not listing.ids:
        raise InputError(f"{shown} holds no articles. Put them there, or check its path and articles.exclude.")
    finding.summary = f"{plural(len(listing.ids), 'article')} in {shown}"


async def _restrictions(settings: Settings, finding: Checkup) -> None:
    """A source on a server is taken as its last sync found it."""
    sources = (source for source in settings.article_sources if source.url)
    if unfetched := [source.prefix for source in sources if not Mirror.of(settings, source).index.pages]:
        finding.state = "skipped"
        finding.summary = f"{unfetched[0]} has not been fetched yet. `kbcheck run --dry-run` does so, and checks them."
        return
    selection = find_articles(settings, RunRequest())
    assert selection, "Only a run of given questions has none."
    deleted = []
    if has_database(settings):
        with Database(settings.database_url) as database:
            deleted = [path for path, own in all_articles(database, settings.account).items() if own.removed_at]
    if problem := lost_restriction(settings, selection, deleted):
        raise InputError(problem)
    finding.summary = "each fits an article"


async def _bot(
    choice: str | None, question: str, fetched: dict[str, Document], settings: Settings, finding: Checkup
) -> None:
    _, chosen = settings.choose_bot(choice)
    async with aclosing(open_bot(settings, chosen)) as bot:
        for audience in chosen.by_audience():
            finding.details.append(f"Asked as {audience}: {question}" if audience else f"Asked: {question}")
            reply = await bot.try_once(
                question, audience, lambda raw: finding.details.append(f"Raw reply: {_shortened(raw)}")
            )
            finding.details.append(f"Answer: {_shortened(reply.text) or '(empty)'}")
            finding.details.append(f"Sources: {', '.join(reply.sources) or '(none)'}")
        if not reply.sources and settings.has_articles:
            await _require_knowledge(bot, chosen, fetched, settings, finding)
    finding.summary = f"{hide_in_url(chosen.url or '') or chosen.function} answered in {reply.latency:.1f} s"


async def _require_knowledge(
    bot: Bot, chosen: BotSettings, fetched: dict[str, Document], settings: Settings, finding: Checkup
) -> None:
    try:
        missed = await unknown_to(bot, _without_retries(settings), fetched, chosen.max_turns)
    except KbcheckError as error:
        finding.details.append(f"Could not tell whether it knows the articles: {error}")
        return
    if missed:
        finding.details += [f"Did not know: {question}" for question in missed]
        raise InputError(
            f"The bot answers, but it knew none of {plural(len(missed), 'fact')} from the articles and cited nothing. "
            "Check that this address, key and model reach its knowledge base, and not only its language model."
        )


def _without_retries(settings: Settings) -> Settings:
    return settings.model_copy(update={"model": settings.model.model_copy(update={"retries": 0})})


async def _model(settings: Settings, finding: Checkup) -> None:
    async with aclosing(open_engine(_without_retries(settings))) as engine:
        await engine.prepare()
        # Some servers list their models to anyone, so only a real call proves the key.
        judgment = await engine.judge(_PLAINLY_WRONG)
    if judgment.passed:
        raise InputError(
            f"{engine.judge_model} passed a plainly wrong answer. Set model.judge_name to a stronger model."
        )
    models = dict.fromkeys([engine.generator, engine.judge_model])
    finding.summary = f"the {engine.name} engine, with {' and '.join(models)}"
    finding.details += engine.notes


async def _database(settings: Settings, finding: Checkup) -> None:
    with closing(Database(settings.database_url)) as database:
        database.check()
        finding.summary = database.description


def _shortened(text: str) -> str:
    """Both ends of a long text, since a stream's sources and errors come last."""
    if (extra := len(text := text.strip()) - _SHOWN_CHARACTERS) <= 0:
        return text
    half = _SHOWN_CHARACTERS // 2
    return f"{text[:half]} …({extra:,} more characters)… {text[-half:]}"
