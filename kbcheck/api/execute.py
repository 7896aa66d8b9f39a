"""Everything around the steps: check the input, get admitted, run as a flow, report and notify."""

import asyncio
import getpass
import secrets
import threading
from collections.abc import Callable
from contextlib import AsyncExitStack, suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from kbcheck.articles.fetching import fetch_sources
from kbcheck.articles.naming import resolve
from kbcheck.articles.selection import ArticleSelection, find_articles
from kbcheck.bots.base import Bot
from kbcheck.bots.factory import open_bot
from kbcheck.config.bot import BotSettings
from kbcheck.config.runs import Gates
from kbcheck.config.secrets import hide_in_url
from kbcheck.config.settings import DEFAULT_BOT, Settings
from kbcheck.domain.errors import InputError, Refused
from kbcheck.domain.results import Report
from kbcheck.domain.runs import Progress, RunRequest, Silent, now
from kbcheck.engines.base import Engine
from kbcheck.engines.factory import open_engine
from kbcheck.extractors.isolated import Reader
from kbcheck.flows.check_bot import check_bot, write_questions
from kbcheck.orchestration.tracking import as_flow, flow_run_id, follow_run
from kbcheck.questions.kinds import obstacles
from kbcheck.reports.write import check_folder
from kbcheck.runs.clients import Clients
from kbcheck.runs.log import RunLog
from kbcheck.runs.passages import Passages
from kbcheck.runs.supervise import supervise
from kbcheck.store.admission import admit, quota_left, request_cancel, require_idle
from kbcheck.store.database import Database
from kbcheck.store.runs import find_run, questions_done, recent_runs
from kbcheck.store.tables import Run
from kbcheck.tasks.aggregate import aggregate_so_far
from kbcheck.tasks.notify import publish

REQUEST = TypeAdapter(RunRequest)
_FLOW_NAMES = {"questions": "kbcheck-test", "facts": "kbcheck-facts"}


@dataclass(frozen=True)
class Hooks:
    """What a caller in the same process can add to a run."""

    progress: Progress = field(default_factory=Silent)
    bot_function: Callable[..., Any] | None = None
    cancel: threading.Event | None = None
    """Setting it stops the run, with its results so far."""


async def execute(
    settings: Settings, request: RunRequest, hooks: Hooks, *, resume: str | None = None, write_only: bool = False
) -> Report:
    """Do a new run, or finish the one whose id is `resume`."""
    async with AsyncExitStack() as stack:
        bot_name, bot_settings = ("", settings.bot)
        if not write_only:
            function = hooks.bot_function
            bot_name, bot_settings = _function_bot(settings, function) if function else settings.choose_bot(request.bot)
        unwritable = []
        if not resume:
            named = resolve(settings, request)  # A mistyped path is refused before a database is created.
            unwritable = obstacles(settings, request.kinds) if named else []
            if unwritable and not write_only and settings.gates != Gates():
                raise InputError(f"{' '.join(unwritable)} No gate can hold without them, unless you drop that kind.")
        database = stack.enter_context(Database(settings.database_url))
        require_idle(database, settings.account)
        if resume:
            run = find_run(database, settings.account, resume)
        else:
            run = _new_run(settings, request, bot_name, hide_in_url(bot_settings.url or ""))
            if not write_only:
                _require_quota(database, settings, request)

        if request.out:
            check_folder(Path(request.out))
        selection = None if run.planned else await _fetch_articles(settings, request, hooks)

        reader = Reader(settings.articles.limits)
        stack.push_async_callback(reader.aclose)

        bot: Bot | None = None
        if not write_only:
            bot = open_bot(settings, bot_settings, hooks.bot_function)
            stack.push_async_callback(bot.aclose)
            await bot.check()
        engine = open_engine(settings)
        stack.push_async_callback(engine.aclose)
        await engine.prepare()
        hooks.progress.note(_engine_line(engine))

        async def body() -> Report:
            notes = [*unwritable, *engine.notes, *_other_address(database, run)]
            if request.removed:
                notes.append(f"Not tested again, because no longer there: {', '.join(request.removed)}.")
            lease = admit(database, run, settings.limits)
            lease.save(
                flow_run_id=flow_run_id(),
                engine=engine.name,
                generator=engine.generator,
                judge=engine.judge_model,
                skipped=selection.listing.skipped if selection else run.skipped,
            )
            follow_run(lambda: request_cancel(database, run.id), lambda: questions_done(database, run.id))
            passages = Passages(settings, request)
            clients = Clients(settings, lease, reader, RunLog(hooks.progress, run), bot_settings, engine, bot, passages)
            for note in notes:
                clients.log.note(note)
            flow = partial(write_questions if write_only else check_bot, clients, request, selection)
            report = await supervise(clients, flow, partial(aggregate_so_far, clients, request), hooks.cancel)
            if not write_only:
                await publish(clients, request, report, reports_folder(settings, run.id, request.out))
            return report

        return await as_flow(settings, _FLOW_NAMES[request.kind], f"{run.name} {run.id}", body)


def reports_folder(settings: Settings, run_id: str, out: Path | str | None = None) -> Path:
    return Path(out) if out else settings.state_dir / "reports" / run_id


async def _fetch_articles(settings: Settings, request: RunRequest, hooks: Hooks) -> ArticleSelection | None:
    """A large site takes minutes, so it can be cancelled although there is no run yet."""
    fetching = asyncio.create_task(fetch_sources(settings, request, hooks.progress))
    try:
        while not (await asyncio.wait([fetching], timeout=0.1))[0]:
            if hooks.cancel and hooks.cancel.is_set():
                raise Refused("The run was cancelled before it began. The pages fetched so far are kept.")
        await fetching
    finally:
        fetching.cancel()
        await asyncio.gather(fetching, return_exceptions=True)
    return find_articles(settings, request)


def _function_bot(settings: Settings, function: Callable[..., Any]) -> tuple[str, BotSettings]:
    named = function if hasattr(function, "__qualname__") else type(function)
    name = f"{named.__module__}:{named.__qualname__}"
    return DEFAULT_BOT if name == settings.bot.function else settings.history_of(name), settings.bot


def _new_run(settings: Settings, request: RunRequest, bot: str, address: str) -> Run:
    stored = REQUEST.dump_python(request)
    stored["paths"] = [hide_in_url(path) if "://" in path else _absolute(path) for path in request.paths]
    stored["bot"], stored["out"] = (
        request.bot and hide_in_url(request.bot),
        request.out and str(Path(request.out).resolve()),
    )
    return Run(
        id=f"{now():%Y%m%d-%H%M%S}-{secrets.token_hex(4)}",
        account=settings.account,
        kind=request.kind,
        name=request.name or _name(request),
        bot=bot,
        started_by=request.started_by or current_user(),
        settings=settings.without_secrets() | {"bot_address": address},
        request=stored,
    )


def _absolute(path: str) -> str:
    """So that a resume finds it from any folder. A name that isn't here is one inside articles.path."""
    return str(Path(path).resolve()) if Path(path).exists() else path


def _name(request: RunRequest) -> str:
    if request.kind == "facts":
        return "fact suites"
    names = [Path(name).name or "articles" for name in (*request.paths, *request.articles)]
    names += [request.source or "given questions"] if request.checks else []
    if len(names) > 3:
        return f"{names[0]} and {len(names) - 1} more"
    return (
        ", ".join(names)
        or {"all": "all articles", "changed": "changed articles", "nightly": "nightly"}[request.selection]
    )


def current_user() -> str:
    with suppress(KeyError, OSError):
        return getpass.getuser()
    return ""


def _require_quota(database: Database, settings: Settings, request: RunRequest) -> None:
    limits = settings.limits
    held = limits.held_back(request.selection)
    if quota_left(database, settings.account, limits) <= held:
        kept = f", but for the {held:,} kept for the day" if held else ""
        raise Refused(
            f"Account '{settings.account}' has used today's {limits.questions_per_day:,} questions{kept}. The quota "
            f"starts again at midnight, {limits.time_zone}; or raise limits.questions_per_day."
        )


def _engine_line(engine: Engine) -> str:
    judge = f", judged by {engine.judge_model}" if engine.judge_model != engine.generator else ""
    return f"Engine: {engine.name} ({engine.generator}{judge})"


def _other_address(database: Database, run: Run) -> list[str]:
    earlier = [last for last in recent_runs(database, run.account) if last.bot == run.bot and last.standing]
    was, address = (own.settings.get("bot_address") for own in (earlier[0] if earlier else run, run))
    if was == address or run.planned:
        return []
    return [
        f"The bot's address differs from last time ({was or 'a function'}), and the results are compared all the same. "
        "Give each bot a name under [bots] to keep their histories apart."
    ]
