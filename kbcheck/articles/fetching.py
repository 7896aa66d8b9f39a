"""Fetches what has changed in the websites and wikis that a run needs."""

import asyncio
from functools import lru_cache
from itertools import count

from kbcheck.articles.naming import Named, has_database, resolve
from kbcheck.articles.sources.base import Page, source_name
from kbcheck.config.settings import Settings
from kbcheck.config.sources import SourceSettings
from kbcheck.domain.articles import Document
from kbcheck.domain.runs import Progress, RunRequest
from kbcheck.store.articles import all_articles, current_documents
from kbcheck.store.database import Database

_REPORT_EVERY = 100
_TEXTS_IN_MEMORY = 50


def sources_to_fetch(named: Named | None) -> list[SourceSettings]:
    """A run of named articles leaves the other sources alone."""
    if named is None:
        return []
    needed = set(map(source_name, named.ids))
    return [source for source in named.sources if source.url and (not needed or source.prefix in needed)]


async def fetch_sources(settings: Settings, request: RunRequest, progress: Progress) -> None:
    """Raises where a source as a whole can't be read, as a run without it would pass for a test of everything."""
    for source in sources_to_fetch(await asyncio.to_thread(resolve, settings, request)):
        await _fetch(settings, source, progress)


async def _fetch(settings: Settings, source: SourceSettings, progress: Progress) -> None:
    from kbcheck.articles.sources.remote import sync_source  # Slow to import, and a folder needs none of it.

    downloads = count(1)

    def report() -> None:
        if (done := next(downloads)) % _REPORT_EVERY == 0:
            progress.note(f"{source.prefix}: {done:,} pages so far")

    progress.note(f"Fetching what is new in {source.prefix}")
    if not has_database(settings):
        await sync_source(settings, source, {}, on_article=report)
        return
    with await asyncio.to_thread(Database, settings.database_url) as database:
        known = await asyncio.to_thread(_known, database, settings, source)

        @lru_cache(maxsize=_TEXTS_IN_MEMORY)
        def last_read(key: str) -> Document | None:
            if key not in known:
                return None
            path = f"{source.prefix}/{known[key].path}"
            return current_documents(database, settings.account, [path]).get(path)

        await sync_source(settings, source, known, last_read, report)


def _known(database: Database, settings: Settings, source: SourceSettings) -> dict[str, Page]:
    """They come from the database, so that a machine with an empty cache retires nothing by mistake."""
    from kbcheck.articles.sources.addresses import Scope

    articles = all_articles(database, settings.account).values()
    own = [one for one in articles if one.source_key and not one.removed_at and source_name(one.path) == source.prefix]
    if source not in settings.article_sources:
        # A typed address may be a part of the site that earlier runs tested, and says nothing about the rest.
        own = [one for one in own if Scope(source).holds(one.source_key)]
    return {one.source_key: Page(one.source_key, one.path.partition("/")[2], one.url, one.owner) for one in own}
