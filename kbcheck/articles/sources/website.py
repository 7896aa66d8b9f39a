"""A website, from its sitemap or by the links from a start page."""

import asyncio
import json
from collections import defaultdict
from contextlib import suppress
from datetime import UTC, datetime, time, timedelta

from httpx2 import URL
from protego import Protego

from kbcheck.articles.sources.addresses import (
    ASSET,
    SIGN_OUT,
    Scope,
    is_document,
    link_to,
    links_in,
    page_at,
    sitemap_entries,
    tidy,
)
from kbcheck.articles.sources.base import NOT_AN_ARTICLE, Page, is_other_document
from kbcheck.articles.sources.client import (
    GONE,
    MOST_REDIRECTS,
    USER_AGENT,
    Reply,
    conditions_of,
    validator_of,
    without_query,
)
from kbcheck.articles.sources.mirror import Copy
from kbcheck.articles.sources.stand_ins import StandIns
from kbcheck.articles.sources.style_sheets import StyleSheets
from kbcheck.articles.sources.sync import MAY_BE_HIDDEN, NoText, Sync, is_markup, refuse_page_for_file
from kbcheck.articles.sources.vetting import Doubted, Vetting, last_name
from kbcheck.domain.errors import CallError
from kbcheck.domain.runs import now
from kbcheck.domain.text import digest
from kbcheck.extractors.filetype import format_by_name, looks_like_article
from kbcheck.network import same_site

_END_OF_A_DAY = timedelta(hours=36)
"""From a date's start in UTC until it has ended in every time zone."""
_SITEMAP_TRUSTED = timedelta(days=7)
"""Some sitemaps never change their dates, so a page is downloaded after this long in any case."""


async def sync_website(sync: Sync) -> None:
    await _Crawl(sync).run()


async def sync_page(url: str, sync: Sync) -> None:
    """One page of the site, without those that it links to."""
    crawl = _Crawl(sync, follows_links=False)
    await crawl.read_robots()
    await crawl.enter(URL(url))


class _Crawl:
    def __init__(self, sync: Sync, *, follows_links: bool = True) -> None:
        self._follows_links = follows_links
        self._sync, self._scope = sync, Scope(sync.source)
        self._web = sync.client(str(self._scope.start))
        self._robots = Protego.parse("")
        self._tasks = asyncio.TaskGroup()
        self._modified: dict[str, str] = {}
        """The sitemaps' pages, each with its `lastmod`."""
        self._sitemaps: set[URL] = set()
        self._followed: set[str] = set()
        self._redirects: dict[str, Reply] = {}
        self._not_found: dict[str, str] = {}
        """The addresses that answered 404, each with any reason to doubt that it was deleted."""
        self._sheets = StyleSheets(sync, self._web, self._may_fetch)
        self._stand_ins = StandIns(sync, self._web, self._may_fetch)
        self._vetting = Vetting(sync, self._stand_ins)

    async def run(self) -> None:
        scope, sync = self._scope, self._sync
        await self.read_robots()
        if scope.is_sitemap:
            await self._read_sitemap(scope.start)
        else:
            for address in self._robots.sitemaps:
                await self._read_further_sitemap(scope.start, address)
            for usual in (scope.start.join("/sitemap.xml"), scope.start.join(f"{scope.folder}sitemap.xml")):
                if not self._modified and usual not in self._sitemaps:
                    with suppress(CallError):
                        await self._read_sitemap(usual)
        async with self._tasks:
            if not scope.is_sitemap:
                await self.enter(scope.start)
            # Each known article is asked for by its own address, so a broken menu or sitemap deletes nothing.
            for address in [*self._modified, *sync.known]:
                self._add(URL(address))
        sync.gone |= {key for key in sync.known if not scope.holds(key)}
        self._vetting.check_together()
        self._settle_duplicates()
        self._settle_redirects()
        sync.settle_missing()

    async def read_robots(self) -> None:
        reply = await self._web.follow(self._scope.start.join("/robots.txt"))
        if reply.status == 200:
            self._robots = Protego.parse(reply.body.decode("utf-8-sig", "replace"))
        if delay := self._robots.crawl_delay(USER_AGENT):
            self._web.slow_to(60 / delay)

    def _may_fetch(self, address: str) -> bool:
        return self._robots.can_fetch(address, USER_AGENT)

    async def _read_sitemap(self, url: URL) -> None:
        self._sitemaps.add(url)
        pages, sitemaps = sitemap_entries((await self._web.follow(url)).content())
        for address, modified in pages.items():
            if (page := link_to(str(url), address)) and self._scope.holds(page):
                self._modified[page] = modified
        for address in sitemaps:
            await self._read_further_sitemap(url, address)

    async def _read_further_sitemap(self, named_in: URL, address: str) -> None:
        if (link := link_to(str(named_in), address)) and (url := URL(link)) not in self._sitemaps:
            try:
                if not same_site(self._scope.start, url):
                    raise CallError("it is on another site")
                await self._read_sitemap(url)
            except CallError as error:
                reason = f"this sitemap was not read, so pages may be missing: {error}"
                # From a start page, the links lead to its pages too.
                self._sync.skip(page_at(url).path, reason, harmless=not self._scope.is_sitemap)

    async def enter(self, url: URL) -> None:
        """Fetch the start page, whose failure is that of the whole source, unless an article there lost its text."""
        for _ in range(MOST_REDIRECTS):
            self._sync.wants(page := page_at(url))
            self._stand_ins.homes.add(page.key)
            try:
                await self._fetch(page)
            except (NoText, Doubted) as error:
                if page.key in self._sync.known:
                    self._sync.fail(page, error)
                elif isinstance(error, Doubted):
                    raise
            if not (reply := self._redirects.get(page.key)) or not reply.redirect:
                return
            if not self._scope.holds(url := tidy(reply.redirect)):
                raise CallError(
                    f"it redirects to {without_query(url)}. If the articles are there, give that address. If that is "
                    "a sign-in page, give the site a [[sources]] table with credentials"
                )
        raise CallError("it redirects in a circle")

    def _add(self, url: URL) -> None:
        page = page_at(url)
        if not self._scope.holds(url):
            if is_document(url) and same_site(self._scope.start, url):
                reason = "a linked file outside the source's path. Add its folder to `also`"
                self._sync.skip(page.path, reason, harmless=True)
        elif not (ASSET.search(url.path) or SIGN_OUT.search(page.url)) and self._sync.wants(page):
            self._tasks.create_task(self._visit(page))

    async def _visit(self, page: Page) -> None:
        try:
            await self._fetch(page)
        except _NotFound as error:
            self._note_not_found(page, error.status)
        except _NoArticle as error:
            self._sync.fail(page, error)
            self._sync.harmless.add(page.path)
        except CallError as error:
            self._sync.fail(page, error)
        if (reply := self._redirects.get(page.key)) and reply.redirect:
            self._add(tidy(reply.redirect))

    def _note_not_found(self, page: Page, status: int) -> None:
        sync, is_listed = self._sync, page.key in self._modified
        if status == 410:
            sync.gone.add(page.key)
        else:
            doubt = MAY_BE_HIDDEN if sync.source.signs_in else "the sitemap still lists it" if is_listed else ""
            self._not_found[page.key] = doubt
            sync.not_found(page.key, doubt)
        if is_listed and page.key in sync.gone:
            sync.skip(page.path, "it is in the sitemap, but was not found", harmless=True)

    async def _fetch(self, page: Page) -> None:
        if not self._may_fetch(page.url):
            raise _NoArticle(f"robots.txt disallows it. Allow the user agent {USER_AGENT} there")
        earlier = self._sync.earlier.get(page.key)
        if earlier and earlier.struck != _mark_of(await self._sheets.rules(earlier.sheets)):
            earlier = None
        version: dict[str, str] = json.loads(earlier.version) if earlier else {}
        if version.get("lastmod", "") == self._modified.get(page.key) and version.get("until", "") > now().isoformat():
            self._follow(self._sync.reuse(page).links)
            return
        reply = await self._web.get(page.url, conditions_of(version))
        if reply.status == 304 and earlier:
            self._follow(self._sync.reuse(page).links)
        elif reply.redirect:
            self._redirects[page.key] = reply
        elif reply.status in GONE:
            raise _NotFound(reply.status)
        else:
            await self._store(page, reply)

    async def _store(self, page: Page, reply: Reply) -> None:
        refuse_page_for_file(page, data := reply.content())
        links: list[str] = []
        sheets: list[str] = []
        rules = ""
        if is_markup(data):
            data = reply.markup()
            links, sheets = links_in(page.url, data)
            if rules := await self._sheets.rules(sheets):
                data += f"<style>{rules.replace('</', '')}</style>".encode()
        elif data.strip() and not (looks_like_article(data[:4096]) or format_by_name(reply.url.path)):
            raise (CallError if is_other_document(page.path) else _NoArticle)(NOT_AN_ARTICLE)
        version = self._version(page, reply)
        try:
            copy = await self._sync.store(page, version, data, self._vetting.check)
            copy.links, copy.sheets, copy.struck = links, sheets, _mark_of(rules)
        except Doubted:
            if page.key in self._sync.known:  # It may be a rewrite, which leads to new articles.
                self._follow(links)
            raise
        except NoText:
            self._follow(links)
            if page.key in self._sync.known or not links:
                raise
            self._sync.copies[page.key] = Copy(page=page, version=version, links=links)
            self._sync.skip(page.path, "it has only links, which were followed", harmless=True)
        self._follow(links)

    def _version(self, page: Page, reply: Reply) -> str:
        """The surest mark of a change that the site gives."""
        if not (version := validator_of(reply)) and _shows_any_edit(modified := self._modified.get(page.key, "")):
            version = {"lastmod": modified, "until": (now() + _SITEMAP_TRUSTED).isoformat()}
        return json.dumps(version)

    def _follow(self, links: list[str]) -> None:
        for url in map(URL, set(links) - self._followed):
            if self._follows_links and (not self._scope.is_sitemap or is_document(url)):
                self._add(url)
        self._followed.update(links)

    def _settle_redirects(self) -> None:
        """An article has moved if its address leads for good to another article. Any other redirect may be a login."""
        for key, first in self._redirects.items():
            target, hops = key, 0
            while (reply := self._redirects.get(target)) and reply.redirect and hops < MOST_REDIRECTS:
                if reply.status not in (301, 308):
                    break
                target, hops = str(tidy(reply.redirect)), hops + 1
            if target in self._not_found:
                self._sync.not_found(key, self._not_found[target])
            elif first.redirect and target not in self._sync.copies and target not in self._sync.gone:
                if key in self._sync.known or not self._scope.holds(first.redirect):
                    self._sync.fail(page_at(key), f"it redirects to {without_query(first.redirect)}")
                    if key not in self._modified:  # Menus link to sign-in pages and to other sites.
                        self._sync.harmless.add(page_at(key).path)
            else:
                self._sync.gone.add(key)

    def _settle_duplicates(self) -> None:
        """One page under several addresses is one article."""
        sync, start = self._sync, str(self._scope.start)
        by_text = defaultdict(list)
        for key, copy in sync.copies.items():
            if copy.file and key not in sync.gone:
                by_text[copy.text_hash].append(copy.page)
        for alike in by_text.values():
            alike.sort(key=lambda page: (page.key not in sync.known, page.key != start, len(page.key), page.key))
            for page in alike[1:]:
                sync.gone.add(page.key)
                if last_name(page) != last_name(alike[0]):
                    sync.skip(page.path, "it has the same text as another page, which is tested", harmless=True)


def _shows_any_edit(lastmod: str) -> bool:
    """Whether an edit from now on would change this `lastmod`. A date alone stays the same until its day has ended."""
    try:
        moment = datetime.fromisoformat(lastmod)
    except ValueError:
        return False
    return moment.time() != time() or moment.replace(tzinfo=UTC) + _END_OF_A_DAY < now()


def _mark_of(rules: str) -> str:
    return digest(rules) if rules else ""


class _NoArticle(CallError):
    """The address is not meant to be read as an article."""


class _NotFound(CallError):
    """The site says that the page is not there."""

    def __init__(self, status: int) -> None:
        super().__init__(f"it answered HTTP {status}. Check the address")
        self.status = status
