"""Brings the mirror of a source up to date. A new kind of source is a connector's file and a line in `CONNECTORS`."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping
from contextlib import aclosing, suppress
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from filelock import AsyncFileLock

from kbcheck.articles.sources import confluence, sharepoint, website, zendesk
from kbcheck.articles.sources.addresses import Scope
from kbcheck.articles.sources.base import Page
from kbcheck.articles.sources.mirror import Mirror
from kbcheck.articles.sources.sync import LastRead, Sync
from kbcheck.config.load import validate
from kbcheck.config.secrets import hide_in_url
from kbcheck.config.settings import Settings
from kbcheck.config.sources import SourceSettings
from kbcheck.domain.articles import Document
from kbcheck.domain.errors import CallError, InputError, KbcheckError, UnreadableArticle
from kbcheck.extractors.isolated import Reader

Connector = Callable[[Sync], Awaitable[None]]
CONNECTORS: dict[str, Connector] = {
    "website": website.sync_website,
    "confluence": confluence.sync_cloud,
    "confluence-datacenter": confluence.sync_data_center,
    "sharepoint": sharepoint.sync_sharepoint,
    "zendesk": zendesk.sync_zendesk,
}


class Trial(NamedTuple):
    documents: dict[str, Document]
    """By Article Id."""
    skipped: list[str]


class _SeenEnough(Exception):
    """Ends a trial of a source."""


async def sync_source(
    settings: Settings,
    source: SourceSettings,
    known: Mapping[str, Page],
    last_read: LastRead = lambda key: None,
    on_article: Callable[[], None] = lambda: None,
) -> None:
    """`known` has the source's articles that runs have read, by key. A failure changes none of them.

    `last_read` loads a website's texts as they were then, to tell an edit from a notice.
    """
    async with (
        AsyncFileLock(Mirror.of(settings, source).lock_file),
        aclosing(Reader(settings.articles.limits)) as reader,
    ):
        mirror = Mirror.of(settings, source)
        sync = Sync(settings, source, mirror, reader, known, last_read, on_article)
        try:
            await _collect(sync)
        except BaseException:
            # The next sync need not download the new pages again. Changed ones wait, as they were not all checked.
            mirror.save(mirror.index.model_copy(update={"copies": sync.copies | sync.earlier}))
            raise
        mirror.save(sync.result())


async def try_source(
    settings: Settings, source: SourceSettings, most: int, connector: Connector | None = None
) -> Trial:
    """Fetch and read the first few articles, and keep nothing."""

    def stop_when_enough() -> None:
        if len(sync.result().pages) >= most:
            raise _SeenEnough

    with TemporaryDirectory() as folder:
        async with aclosing(Reader(settings.articles.limits)) as reader:
            mirror = Mirror(Path(folder), source.prefix)
            sync = Sync(settings, source, mirror, reader, {}, lambda key: None, stop_when_enough)
            with suppress(_SeenEnough):
                await _collect(sync, connector)
            mirror.save(sync.result())
            trial = Trial({}, mirror.list().skipped)
            for path in mirror.index.pages:
                try:
                    trial.documents[f"{source.prefix}/{path}"] = await reader.read(mirror.read(path), path)
                except UnreadableArticle as problem:
                    trial.skipped.append(str(problem))
    return trial


async def read_page(settings: Settings, url: str) -> Document:
    """The article at a web address, fetched with the settings of the website that it belongs to, if any."""
    typed = validate(SourceSettings, {"url": url, "also": ["/"]}, source=hide_in_url(url), home=settings.home)
    sites = (source for source in settings.article_sources if source.kind == "website")
    source = next((source for source in sites if Scope(source).holds(url)), typed)
    documents, skipped = await try_source(settings, source, 1, partial(website.sync_page, url))
    if not documents:
        raise UnreadableArticle(skipped[0])
    return next(iter(documents.values()))


async def _collect(sync: Sync, connector: Connector | None = None) -> None:
    source = sync.source
    failed = f"Can't read the source {hide_in_url(source.url or '')}"
    try:
        try:
            await (connector or CONNECTORS[source.kind])(sync)
        except ExceptionGroup as group:
            raise _first_of(group) from None
        finally:
            await asyncio.gather(*(client.aclose() for client in sync.clients))
        if not (found := sync.result()).pages:
            skipped = "".join(f"\n  Skipped {path}: {reason}" for path, reason in [*found.skipped.items()][:10])
            raise InputError(f"it shows no articles. Check its settings and what its account may see.{skipped}")
    except KbcheckError as error:
        said = str(error) if str(error).endswith((".", ".)")) else f"{error}."
        raise type(error)(sync.settings.redact(f"{failed}: {said}")) from None
    except (KeyError, TypeError) as error:
        raise CallError(
            f"{failed}: a reply lacks what {source.kind} sends ({error}). Check the source's kind and url."
        ) from error


def _first_of(error: Exception) -> Exception:
    return _first_of(error.exceptions[0]) if isinstance(error, ExceptionGroup) else error
