"""One sync of a source. Its connector reports the pages, and this decides what is an article, an edit or a deletion.

An article that a run has read is deleted only when its connector says so, and edited only by a reply that reads like an
article. Whatever else happens to it leaves it as it was.
"""

import asyncio
import posixpath
from collections import Counter
from collections.abc import Awaitable, Callable, Coroutine, Iterable, Mapping
from dataclasses import replace
from html import escape
from typing import Any, Literal

import lxml.etree

from kbcheck.articles.sources.base import NOT_AN_ARTICLE, Page, is_other_document
from kbcheck.articles.sources.client import WebClient
from kbcheck.articles.sources.mirror import Copy, Index, Mirror
from kbcheck.articles.sources.notices import body_of
from kbcheck.config.articles import matches
from kbcheck.config.settings import Settings
from kbcheck.config.sources import SourceSettings
from kbcheck.domain.articles import Document
from kbcheck.domain.errors import CallError, InputError, UnreadableArticle
from kbcheck.domain.text import count_words, digest, printable
from kbcheck.extractors.filetype import format_by_name, looks_like_article
from kbcheck.extractors.isolated import Reader

Fetch = Callable[[], Awaitable[bytes]]
Vet = Callable[[Page, Document, bytes], Awaitable[None]]
"""Raises `CallError` for a web page that is not the article."""
LastRead = Callable[[str], Document | None]
"""Loads an article's text, by its key, as a run last read it."""
Fate = Literal["gone", "missing", "missing or hidden", "there"]
"""What a source says of an article that it doesn't list. 'missing' is a 404 that can't be a refusal in disguise."""
MAY_BE_HIDDEN = "it may have been deleted, or the account may no longer be allowed to see it"
_SIGN_IN_WORDS = 150
"""A page with more words may be an article beside a box for signing in."""
_LONGEST_PLAIN_NOTICE = 2000
"""In bytes. A gateway or an application may send its error as plain text or JSON."""
_FEWEST_AT_ONCE, _SHARE_AT_ONCE = 3, 1 / 3
"""When so many articles go missing together, a lost permission or a broken site is likelier than their deletion."""
SIGN_IN_FIELD = lxml.etree.XPath(
    "//input[@type='password' or @name='username' or contains(@autocomplete, 'username')]"
    "[not(ancestor::*[self::header or self::nav or self::footer or self::aside or self::dialog or @role='dialog'"
    " or @hidden or @aria-hidden='true'])]"
)


class NoText(CallError):
    """A page that has nothing to ask about, such as a list of links."""


class Sync:
    def __init__(
        self,
        settings: Settings,
        source: SourceSettings,
        mirror: Mirror,
        reader: Reader,
        known: Mapping[str, Page],
        last_read: LastRead,
        on_article: Callable[[], None],
    ) -> None:
        self.settings, self.source = settings, source
        self.known = known
        """The source's articles that runs have read, by key."""
        self.last_read = last_read
        self.earlier = {key: copy for key, copy in mirror.index.copies.items() if mirror.has(copy)}
        self.copies: dict[str, Copy] = {}
        self.gone: set[str] = set()
        self.skipped: dict[str, str] = {}
        self.harmless: set[str] = set()
        self.clients: list[WebClient] = []
        self._mirror, self._reader, self._on_article = mirror, reader, on_article
        self._seen: set[str] = set()
        self._missing: dict[str, str] = {}
        """By key, with the reason to doubt its deletion, if there is one."""
        self._failed: dict[str, tuple[Page, str]] = {}

    def client(self, home: str) -> WebClient:
        self.clients.append(WebClient(self.settings, self.source, home))
        return self.clients[-1]

    def wants(self, page: Page) -> bool:
        """False for a page that is excluded, or that this sync has met before."""
        if page.key in self._seen:
            return False
        self._seen.add(page.key)
        if self._fits(page, self.settings.articles.exclude):
            self.gone.add(page.key)
            return False
        if len(self._seen) - len(self.gone) > self.source.max_pages:
            raise InputError(
                f"it has more than {self.source.max_pages:,} pages. Choose a part of it, add patterns to "
                "articles.exclude, or raise the source's max_pages"
            )
        return True

    async def take(self, page: Page, version: str, fetch: Fetch) -> None:
        """Add a published page, and fetch it unless the mirror has this version."""
        if not self.wants(page):
            return
        try:
            if version and page.key in self.earlier and self.earlier[page.key].version == version:
                self.reuse(page)
            else:
                await self.store(page, version, await fetch())
        except CallError as error:
            self.fail(page, error)

    async def take_file(self, page: Page, version: str, fetch: Fetch) -> None:
        async def fetch_file() -> bytes:
            refuse_page_for_file(page, data := await fetch())
            return data

        if format_by_name(page.path):
            await self.take(page, version, fetch_file)
        elif self.wants(page):
            self.gone.add(page.key)
            self.skip(page.path, NOT_AN_ARTICLE, harmless=not is_other_document(page.path))

    def skip(self, path: str, reason: str, *, harmless: bool) -> None:
        """A harmless path holds no article, so no gate waits for it."""
        self.skipped[path] = reason
        if harmless:
            self.harmless.add(path)

    def reuse(self, page: Page) -> Copy:
        self.copies[page.key] = self.earlier[page.key].model_copy(update={"page": page})
        return self.copies[page.key]

    async def store(self, page: Page, version: str, data: bytes, vet: Vet | None = None) -> Copy:
        """Keep what was downloaded. Raises `CallError` for a reply that can't be the article."""
        if not data.strip():
            raise CallError("the reply was empty")
        copy, earlier = Copy(page=page, version=version, text_hash=digest(data)), self.earlier.get(page.key)
        if is_markup(data):
            document = await self._describe(copy, data, earlier)
            if vet:
                await vet(page, document, data)
        elif vet and page.key in self.known and len(data) <= _LONGEST_PLAIN_NOTICE and not looks_like_article(data):
            await vet(page, await self.read(data, posixpath.basename(page.path)), data)
        # Pages carry tokens and dates that differ with each request, and new bytes would count as a change.
        copy.file = earlier.file if earlier and earlier.text_hash == copy.text_hash else self._mirror.add(data)
        self.copies[page.key] = copy
        self._on_article()
        return copy

    def fail(self, page: Page, reason: object) -> None:
        self.copies.pop(page.key, None)
        self._failed[page.key] = page, printable(self.settings.redact(str(reason))).rstrip(".")

    def not_found(self, key: str, doubt: str = "") -> None:
        """Note a 404, with any reason why it may not mean deleted. `settle_missing` decides."""
        if key in self.known:
            self._missing[key] = doubt
        else:
            self.gone.add(key)

    def settle_missing(self) -> None:
        trusted = {key for key in self._missing if self._fits(self.known[key], self.settings.articles.trust_deletions)}
        for key in self._moved() | trusted:
            self.gone.add(key)
            del self._missing[key]
        count, of = len(self._missing), len(self.known)
        is_wholesale = count >= _FEWEST_AT_ONCE and count > _SHARE_AT_ONCE * of
        for key, doubt in self._missing.items():
            if doubt := f"{count:,} of {of:,} articles went missing together" if is_wholesale else doubt:
                self._hold(key, f"it could not be read (HTTP 404): {doubt}", "articles.trust_deletions")
            else:
                self.gone.add(key)

    async def check_missing(self, fate_of: Callable[[str], Awaitable[Fate]]) -> None:
        """Ask after each known article that was not listed, since lists also leave out what the account may not see."""

        async def check(page: Page) -> None:
            try:
                match await fate_of(page.key):
                    case "gone":
                        self.gone.add(page.key)
                    case "there":
                        self._hold(page.key, "its source still has it, but no longer lists it", "articles.exclude")
                    case fate:
                        self.not_found(page.key, "" if fate == "missing" else MAY_BE_HIDDEN)
            except CallError as error:
                self.fail(page, error)

        await together(check(page) for key, page in self.known.items() if key not in self._seen and self.wants(page))
        self.settle_missing()

    def result(self) -> Index:
        index = Index(copies=self.copies.copy(), skipped=self.skipped.copy(), harmless=self.harmless)
        paths = {key: page.path for key, page in self.known.items()}
        # Of pages that share a path, the one that had it keeps it.
        for key in sorted(self.copies, key=lambda key: (paths.get(key) != self.copies[key].page.path, key)):
            if (copy := self.copies[key]).file and key not in self.gone:
                if copy.page.path in index.pages or (key in paths and paths[key] == _set_apart(copy.page).path):
                    index.copies[key] = copy = copy.model_copy(update={"page": _set_apart(copy.page)})
                index.pages[copy.page.path] = copy.page
        for key, (page, reason) in self._failed.items():
            if key in self.earlier:
                index.copies.setdefault(key, self.earlier[key])
            if key not in self.known:
                index.skipped[page.path] = reason
            elif (known := self.known[key]).path not in index.pages:
                index.pages[known.path], index.unavailable[known.path] = known, reason
        # A page under a new path is a renamed one, so its old path is gone.
        settled = self.gone | {page.key for page in index.pages.values()}
        index.gone = {page.path for key, page in self.known.items() if key in settled} - index.pages.keys()
        index.skipped = {path: reason for path, reason in index.skipped.items() if path not in index.pages}
        return index

    def trusts_text(self, page: Page) -> bool:
        return self._fits(page, self.settings.articles.trust_rewrites)

    def _fits(self, page: Page, patterns: Iterable[str]) -> bool:
        return any(matches(f"{self.source.prefix}/{page.path}", pattern) for pattern in patterns)

    def _hold(self, key: str, reason: str, setting: str) -> None:
        fix = f"Its questions are kept. If it was deleted, add it to {setting}"
        self.skipped[self.known[key].path] = f"{reason}. {fix}"

    def _moved(self) -> set[str]:
        """The missing web pages whose title or text one new page has. A vendor's id doesn't change with a move."""
        marks = Counter(mark for copy in self.copies.values() for mark in (copy.title, copy.text_hash) if mark)
        new = [copy for key, copy in self.copies.items() if key not in self.known and self.source.kind == "website"]
        taken = {mark for copy in new for mark in (copy.title, copy.text_hash) if marks[mark] == 1}
        titled = {key for key in self._missing if taken and (last := self.last_read(key)) and last.title in taken}
        return titled | {key for key in self._missing if key in self.earlier and self.earlier[key].text_hash in taken}

    async def read(self, data: bytes, name: str = "page.html") -> Document:
        try:
            return await self._reader.read(data, name)
        except UnreadableArticle as error:
            raise NoText(str(error).partition(": ")[2]) from None

    async def _describe(self, copy: Copy, data: bytes, earlier: Copy | None) -> Document:
        document = await self.read(data)
        copy.title, copy.text_hash = document.title, digest(document.title, document.text)
        copy.body_hash = digest(body_of(document))
        if count_words(document.text) < _SIGN_IN_WORDS and SIGN_IN_FIELD(parse_markup(data)):
            raise CallError("the reply was a sign-in page. Check the source's credentials")
        if all(block.kind == "heading" for block in document.blocks):
            raise NoText("it has no text but its headings")
        if earlier and earlier.file and not earlier.title:
            raise CallError(f"the reply was a web page ('{copy.title}') in place of the file")
        return document


def _set_apart(page: Page) -> Page:
    """The page under a path that no other has, with the same ending."""
    stem, ending = posixpath.splitext(page.path) if format_by_name(page.path) else (page.path, "")
    return replace(page, path=f"{stem} ({digest(page.key)[:6]}){ending}")


def refuse_page_for_file(page: Page, data: bytes) -> None:
    if (claimed := format_by_name(page.path)) and claimed.binary and is_markup(data):
        raise CallError("the reply was a web page in place of the file. Check the source's credentials")


def is_markup(data: bytes) -> bool:
    return data[:4096].lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"<")


def parse_markup(data: bytes) -> Any:
    parser = lxml.etree.HTMLParser(encoding="utf-8" if data.startswith(b"\xef\xbb\xbf") else None)
    root = lxml.etree.fromstring(data, parser)
    return lxml.etree.Element("html") if root is None else root


def as_web_page(title: str, body: str | None) -> bytes:
    """An API gives an article's title and its HTML apart."""
    heading = escape(title)
    page = f"<!doctype html><title>{heading}</title><main><h1>{heading}</h1>{body or ''}</main>"
    return page.encode("utf-8-sig", "replace")


def path_of(*names: object) -> str:
    """A path from names that may hold slashes and line breaks of their own."""
    return "/".join(printable(" ".join(str(name).replace("/", " ").replace("\\", " ").split())) for name in names)


async def together(work: Iterable[Coroutine[Any, Any, None]]) -> None:
    """Run all at once. The first failure cancels the others."""
    async with asyncio.TaskGroup() as tasks:
        for each in work:
            tasks.create_task(each)
