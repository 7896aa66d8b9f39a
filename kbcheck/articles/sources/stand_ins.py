"""What a website shows in place of a page: for a made-up address, and to a stranger."""

import asyncio
from collections.abc import Callable
from contextlib import suppress

from httpx2 import URL

from kbcheck.articles.sources.addresses import SIGN_OUT, Scope, page_at
from kbcheck.articles.sources.base import Page
from kbcheck.articles.sources.client import MOST_REDIRECTS, WebClient
from kbcheck.articles.sources.notices import body_of, is_alike, loses_words
from kbcheck.articles.sources.sync import NoText, Sync, is_markup
from kbcheck.domain.articles import Document
from kbcheck.domain.text import digest
from kbcheck.network import same_site

_MADE_UP = "kbcheck-no-such-page"


class StandIns:
    """They are asked for only when a page is new or has lost text, and the made-up address once in a sync."""

    def __init__(self, sync: Sync, web: WebClient, may_fetch: Callable[[str], bool]) -> None:
        self._sync, self._web, self._may_fetch = sync, web, may_fetch
        self._scope = Scope(sync.source)
        self._folder = self._scope.start.join(self._scope.folder)
        self.homes = {page_at(self._folder).key, page_at(self._folder.join("/")).key}
        """The keys of the start pages. Many a site shows one of those for any address."""
        self._found: dict[str, list[Document]] | None = None
        self._asking = asyncio.Lock()

    async def has(self, page: Page, document: Document) -> bool:
        """A start page is none, and neither is its copy under another address."""
        at_home = {self._sync.copies[key].body_hash for key in self.homes if key in self._sync.copies}
        if page.key in self.homes or (page.key not in self._sync.known and digest(body_of(document)) in at_home):
            return False
        async with self._asking:
            if self._found is None:
                self._found = {}
                for signed in (True, False) if self._sync.source.signs_in else (True,):
                    await self._ask(self._folder.join(_MADE_UP), self._found, signed=signed)
        # A redirect may have ended at a real article, which is no stand-in for itself.
        return page.key not in self._found and any(
            is_alike(document, shown) for each in self._found.values() for shown in each
        )

    async def is_strangers_view(self, page: Page, document: Document) -> bool:
        """Whether the source's credentials make no difference to the text of this page."""
        found: dict[str, list[Document]] = {}
        if self._sync.source.signs_in:
            await self._ask(URL(page.url), found, signed=False)
        return any(not loses_words(shown, document) for shown in found.get(page.key, ()))

    async def _ask(self, url: URL, found: dict[str, list[Document]], *, signed: bool) -> None:
        for _ in range(MOST_REDIRECTS):
            # A stranger is sent to a sign-in page, which is seldom under the source's path.
            is_near = self._scope.holds(url) if signed else same_site(self._folder, url)
            may_ask = is_near and self._may_fetch(str(url)) and not SIGN_OUT.search(str(url))
            if not may_ask or not (reply := await self._web.glance(url, signed=signed)):
                return
            if not reply.redirect:
                with suppress(NoText):
                    if is_markup(reply.body):
                        found.setdefault(page_at(url).key, []).append(await self._sync.read(reply.markup()))
                return
            url = reply.redirect
