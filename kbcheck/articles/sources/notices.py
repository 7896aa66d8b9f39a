"""Tells an article from a notice, such as 'Access denied', that a website sends with HTTP 200 in its place."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from difflib import SequenceMatcher
from itertools import chain, pairwise, takewhile

from kbcheck.domain.articles import Document
from kbcheck.domain.text import count_words, sentences, terms

_LEAST_KEPT = 1 / 3
"""An edit keeps this share of the earlier text's pairs of words. With less, it is a rewrite or a notice."""
_LEAST_CUT = 1 / 4
"""A teaser lacks this share of its article, at the end."""
_LEAST_ON_SUBJECT = 0.2
"""A rewrite shares this much of its telling words with the earlier text."""
_LEAST_ON_SUBJECT_AT_END = 1 / 3
"""Of a teaser's few closing words, one may be in the article by chance."""
_OPENING = 80
"""So many characters show that two texts begin alike."""
_COMMON = 0.25
"""A word or paragraph that this share of a site's articles have tells nothing about a subject."""
_LEAST_TELLING = 0.25
"""Articles that follow one template have fewer words of their own, and their subject is in the common ones."""
_LEAST_ALIKE = 0.6
"""Two copies of a notice may differ in the address or the title that they quote."""
_LONGEST_STATUS_PAGE = 500
_HIRAGANA = re.compile("[ぁ-ゖ]")
_STATUS = re.compile(
    r"(?:(?:error|http|40[134]|50[023])\W*)*(?:40[134]|50[023]|(?:access|permission) denied|forbidden|unauthori[sz]ed"
    r"|(?:\w+ )?not found|\w+ (?:temporarily )?unavailable|(?:\w+ )?(?:under|down for) maintenance)\W*",
    re.IGNORECASE,
)
_ABOUT_ITSELF = re.compile(
    r"\bto (?:view|see|read|access) this (?:page|article|content|resource)\b"
    r"|\b(?:this|the|our) (?:page|(?:web)?site) is (?:\w+ )?(?:down|under maintenance|unavailable|not available)\b",
    re.IGNORECASE,
)
_READ_ON = re.compile(r"\b(?:(?:continue|keep) reading|read on|(?:rest of th\w+|full) article)\b", re.IGNORECASE)
_DIGIT = re.compile(r"\d")
_DOTS = re.compile(r"\[?(?:…|\.\.\.)")
_TITLE_BREAK = re.compile(r"\s[-|–—·]\s")


def body_of(document: Document) -> str:
    """Without its title and headings, which a site may keep above a notice."""
    return " ".join(block.text for block in document.blocks if block.kind != "heading")


def loses_words(now: Document, before: Document) -> bool:
    return not _word_pairs(before) <= _word_pairs(now)


def keeps_text(now: Document, before: Document, others: list[Document]) -> bool:
    """Paragraphs that the other articles have too, such as 'Was this helpful?', may stay around a notice."""
    frame = _common([{block.text for block in other.blocks} for other in others])
    own = replace(before, blocks=tuple(block for block in before.blocks if block.text not in frame))
    old = (_word_pairs(own) & _word_pairs(before)) or _word_pairs(before)
    return len(_word_pairs(now) & old) >= _LEAST_KEPT * len(old)


def keeps_subject(now: Document, before: Document, others: list[Document]) -> bool:
    """Whether the text that a page has gained is about what it had."""
    gained = chain.from_iterable(_word_pairs(now) - _word_pairs(before))
    return _is_on_subject(gained, before, others, _LEAST_ON_SUBJECT)


def keeps_opening(now: Document, before: Document) -> bool:
    return body_of(now).startswith(body_of(before)[:_OPENING])


def ends_a_teaser(ending: str, before: Document, others: list[Document]) -> bool:
    """Many an article has each word of 'Sign in to continue reading', so its subject alone doesn't tell."""
    return bool(_READ_ON.search(ending)) or not _is_on_subject(terms(ending), before, others, _LEAST_ON_SUBJECT_AT_END)


def _is_on_subject(words: Iterable[str], before: Document, others: list[Document], least: float) -> bool:
    """The title is left out, since a notice may quote it."""
    title, common = set(terms(before.title)), _common([set(_words(other)) for other in others])
    old, gained = set(_words(before)) - title, set(words) - title
    if _weight(old - common) >= _LEAST_TELLING * _weight(old):
        old, gained = old - common, gained - common
    return bool(gained) and _weight(old & gained) >= least * min(_weight(old), _weight(gained))


def cut_off(now: Document, before: Document) -> str | None:
    """If a page has lost its end, the few words that stand there now. A footer may have stayed below them."""
    old, new = _sentences(before), _sentences(now)
    while old and new and _is_same_line(old[-1], new[-1]):
        del old[-1], new[-1]
    lost, added = _ending(old, set(new)), _ending(new, set(old))
    if len(lost) - len(added) < _LEAST_CUT * len(body_of(before)):
        return None
    begun = _DOTS.split(added)[0].rstrip()  # The cut may fall inside a sentence.
    return added.removeprefix(begun) if lost.startswith(begun) else added


def is_alike(one: Document, other: Document) -> bool:
    ours, theirs = _word_pairs(one), _word_pairs(other)
    return len(ours & theirs) > _LEAST_ALIKE * max(len(ours), len(theirs))


def announces_trouble(page: Document) -> bool:
    """Whether its title is no more than an HTTP status, or it opens by saying in English that it can't be shown."""
    opening = next(iter(_sentences(page)), "")
    says_so = any(map(_STATUS.fullmatch, _TITLE_BREAK.split(page.title))) or _ABOUT_ITSELF.search(opening)
    return bool(says_so) and count_words(page.text) <= _LONGEST_STATUS_PAGE


def _sentences(document: Document) -> list[str]:
    return [own for block in document.blocks if block.kind != "heading" for own in sentences(block.text)]


def _is_same_line(old: str, new: str) -> bool:
    """A footer's date or count of votes may have changed."""
    if old == new or not (_DIGIT.search(old) and _DIGIT.search(new)):
        return old == new
    return SequenceMatcher(None, old[:_OPENING], new[:_OPENING]).ratio() > _LEAST_ALIKE


def _ending(own: list[str], shared: set[str]) -> str:
    """What follows the last sentence that both texts have."""
    return " ".join(reversed([*takewhile(lambda sentence: sentence not in shared, reversed(own))]))


def _common(articles: list[set[str]]) -> set[str]:
    """Of words, these are a site's own stop words, in whichever language it has."""
    counts = Counter(chain.from_iterable(articles))
    return {part for part, count in counts.items() if count >= _COMMON * len(articles)}


def _weight(words: Iterable[str]) -> int:
    """In any language the shortest words are mostly grammar. So is hiragana in Japanese."""
    return sum(max(1, len(word) - 2) for word in words if not _HIRAGANA.search(word))


def _words(document: Document) -> list[str]:
    return [term for term in terms(body_of(document)) if not term[0].isdigit()]


def _word_pairs(document: Document) -> set[tuple[str, str]]:
    """The first word makes a pair with the start, so that a text of one word has one too."""
    return set(pairwise(["", *_words(document)]))
