"""Holds back a website's pages that are notices. A vendor's API names its errors, but a website may send any page."""

from collections import defaultdict
from itertools import islice
from pathlib import PurePosixPath

from kbcheck.articles.sources import notices
from kbcheck.articles.sources.addresses import SIGN_OUT, links_in
from kbcheck.articles.sources.base import Page
from kbcheck.articles.sources.stand_ins import StandIns
from kbcheck.articles.sources.sync import SIGN_IN_FIELD, Sync, parse_markup
from kbcheck.domain.articles import Document
from kbcheck.domain.errors import CallError
from kbcheck.domain.text import digest, terms

_MOST_ALIASES = 2
"""A page may go by two names, such as /node/12 and /leave. One text under more names stands in for other pages."""
_SAMPLE = 20
"""So many other articles show which words and paragraphs are common on the site."""


class Doubted(CallError):
    """A page that looks like a notice."""


class Vetting:
    def __init__(self, sync: Sync, stand_ins: StandIns) -> None:
        self._sync, self._stand_ins = sync, stand_ins
        self._rewritten: set[str] = set()
        self._notices: set[str] = set()
        """The digests of the texts that were held back in a known article's place."""

    async def check(self, page: Page, document: Document, data: bytes) -> None:
        """Raises `Doubted` for a page that is a notice by itself."""
        if not self._sync.trusts_text(page) and (sign := await self._sign_of_notice(page, document, data)):
            if page.key in self._sync.known:
                self._notices.add(digest(notices.body_of(document)))
            raise Doubted(_doubt(document.title, sign))

    def check_together(self) -> None:
        """Pages that should differ, and agree below their headings, are a notice."""
        sync, by_body = self._sync, defaultdict(list)
        for key, copy in sync.copies.items():
            if copy.file and key not in sync.gone:
                by_body[copy.body_hash or copy.text_hash].append(copy)
        for body, alike in by_body.items():
            is_notice = body in self._notices and not any(copy.page.key in sync.known for copy in alike)
            if (len(alike) == 1 and not is_notice) or any(sync.trusts_text(copy.page) for copy in alike):
                continue
            are_many = len({last_name(copy.page) for copy in alike}) > _MOST_ALIASES
            for copy in alike:
                is_new = copy.page.key not in sync.known and copy.page.key not in self._stand_ins.homes
                if is_notice or copy.page.key in self._rewritten or (are_many and is_new):
                    sync.fail(copy.page, _doubt(copy.title, "other pages show the same text"))

    async def _sign_of_notice(self, page: Page, now: Document, data: bytes) -> str:
        before = self._sync.last_read(page.key)
        if notices.announces_trouble(now) and not (before and notices.announces_trouble(before)):
            return "it says so"
        if before and not notices.loses_words(now, before):
            return ""
        fields = SIGN_IN_FIELD(parse_markup(data))
        if any(field.xpath("ancestor::*[self::main or self::article or @role='main']") for field in fields):
            return "it asks to sign in"
        others = self._others(page) if before else []
        if before and notices.keeps_text(now, before, others):
            return await self._sign_of_teaser(page, now, data, before, others)
        if await self._stand_ins.has(page, now):
            return "the site shows the same to a stranger, or for a made-up address"
        if before:
            self._rewritten.add(page.key)
            # What was last read may itself have been a notice, under a title that didn't fit the address.
            was_misnamed = _fits_address(page, now) and not _fits_address(page, before)
            if not (was_misnamed or notices.keeps_subject(now, before, others)):
                return "its text is gone, and nothing on the same subject has replaced it"
            if notices.keeps_opening(now, before):
                return await self._sign_of_teaser(page, now, data, before, others)
        return ""

    async def _sign_of_teaser(
        self, page: Page, now: Document, data: bytes, before: Document, others: list[Document]
    ) -> str:
        """A site may show part of an article to a reader who isn't allowed to see it all."""
        ending, earlier = notices.cut_off(now, before), self._sync.earlier.get(page.key)
        if ending and notices.ends_a_teaser(ending, before, others):
            return "its end is cut off"
        was_signed_in = earlier and any(map(SIGN_OUT.search, earlier.links))
        is_signed_out = was_signed_in and not any(map(SIGN_OUT.search, links_in(page.url, data)[0]))
        if (ending is not None or is_signed_out) and await self._stand_ins.is_strangers_view(page, now):
            return "part of it is gone, and the account sees no more than a stranger. Check the source's credentials"
        return ""

    def _others(self, page: Page) -> list[Document]:
        others = islice((key for key in self._sync.known if key != page.key), _SAMPLE)
        return [*filter(None, map(self._sync.last_read, others))]


def last_name(page: Page) -> str:
    """What a page's variants share, such as its print view and its copies in other folders."""
    return PurePosixPath(page.path.partition("?")[0]).stem.casefold()


def _fits_address(page: Page, document: Document) -> bool:
    title = set(terms(document.title))
    return bool(title) and title == set(terms(last_name(page)))


def _doubt(title: str, sign: str) -> str:
    return (
        f"the reply looks like a notice ('{title}') in place of the article: {sign}. "
        "If that is its real text, add it to articles.trust_rewrites"
    )
