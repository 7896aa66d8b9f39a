"""Answers a question with the sentence or table row of the articles that fits it best, found by BM25."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from kbcheck.domain.articles import Block, Document, Passage, passages
from kbcheck.domain.judging import Reply
from kbcheck.domain.text import count_words, terms
from kbcheck.text.bm25 import Bm25

DONT_KNOW = "I don't know. I couldn't find that in the articles."

_CONTEXT_WEIGHT = 0.5
_FIGURE_BONUS = 1.4
_LEAST_COVERAGE = 0.4
"""The share of a question's information that a passage and its context must hold to be given as the answer."""
_LONGEST_ANSWER = 70
_WANTS_FIGURE = re.compile(
    r"\b(?:how (?:much|many|long|often|soon|far|old)|what (?:percent|age)|by when|cost|copay)", re.I
)
_FIGURE = re.compile(r"(?!\A\d{1,2}[.)] )\d|\b(?:one|two|three|four|five|six|ten|twelve|annually|monthly)\b", re.I)
_REFERS_BACK = re.compile(r"(?:it|this|that|these|they|however|otherwise|but)\b", re.I)
_JAPANESE_GRAMMAR = re.compile("[ぁ-ゖ何]")
"""Pairs of characters with hiragana or 'what' in them are the stop words of a Japanese question."""
_OPENS = ("?", "？", ":", "：")


@dataclass(frozen=True, slots=True)
class _Entry:
    article: str
    passage: Passage
    answer: str
    words: list[str]
    context: list[str]
    """The terms of its title, headings and neighbours."""


class Retriever:
    def __init__(self, documents: Mapping[str, Document]) -> None:
        self._entries = [entry for article, document in documents.items() for entry in _entries(article, document)]
        self._by_words = Bm25([entry.words for entry in self._entries], b=0.4)
        self._by_context = Bm25([entry.context for entry in self._entries], b=0.4)
        self._counts = Counter(term for entry in self._entries for term in {*entry.words, *entry.context})
        self._has_figure = np.array([bool(_FIGURE.search(entry.answer)) for entry in self._entries])

    def answer(self, question: str) -> Reply:
        asked = [term for term in dict.fromkeys(terms(question)) if not _JAPANESE_GRAMMAR.search(term)]
        if not asked or not self._entries:
            return Reply(DONT_KNOW)
        scores = self._by_words.scores(asked) + _CONTEXT_WEIGHT * self._by_context.scores(asked)
        if _WANTS_FIGURE.search(question):
            scores = np.where(self._has_figure, scores * _FIGURE_BONUS, scores)
        best = self._entries[int(scores.argmax())]
        found = set(asked) & {*best.words, *best.context}
        if sum(map(self._information, found)) < _LEAST_COVERAGE * sum(map(self._information, asked)):
            return Reply(DONT_KNOW)
        block = best.passage.block
        return Reply(_row_in_words(block, set(asked)) if block.header else best.answer, (best.article,))

    def _information(self, term: str) -> float:
        return math.log(1 + len(self._entries) / (1 + self._counts[term]))


def _entries(article: str, document: Document) -> Iterator[_Entry]:
    found = passages(document.blocks)
    title = terms(document.title)
    for at, passage in enumerate(found):
        block = passage.block
        following = found[at + 1 : at + 9]
        is_header_row = bool(following and block.cells and block.cells == following[0].block.header)
        if is_header_row or (block.kind == "heading" and not passage.text.endswith(_OPENS)):
            continue
        neighbours = [other.text for other in found[max(0, at - 1) : at + 2] if other.block is block]
        words = terms(" ".join([passage.text, *block.header]))
        if words and (answer := _answer(passage, following)):
            yield _Entry(article, passage, answer, words, title + terms(" ".join([*block.headings, *neighbours])))


def _answer(passage: Passage, following: list[Passage]) -> str:
    """The passage with what completes it: the answer to an FAQ's question, the list after a colon, a 'However'."""
    said = [] if passage.text.endswith(("?", "？")) else [passage.text]
    is_open = passage.text.endswith(_OPENS)
    for other in following:
        too_long = said and count_words(" ".join([*said, other.text])) > _LONGEST_ANSWER
        if too_long or other.block.kind == "heading" or other.text.endswith(("?", "？")):
            break
        if not (is_open or (other.block is passage.block and _REFERS_BACK.match(other.text))):
            break
        if said and said[-1][-1].isalnum():
            said[-1] += ";"
        said.append(other.text)
        is_open = is_open or other.text.endswith(_OPENS)
    return " ".join(said)


def _row_in_words(row: Block, asked: set[str]) -> str:
    """The row's name with the columns that the question names most, or with all of them."""
    subject, *others = row.cells
    columns = [(name.rstrip(":"), cell) for name, cell in zip(row.header[1:], others, strict=False) if cell]
    if not columns:
        return row.text
    asked = asked - set(terms(subject))
    overlaps = [len(asked & set(terms(name))) for name, _ in columns]
    chosen = [column for column, overlap in zip(columns, overlaps, strict=True) if overlap == max(overlaps)]
    facts = "; ".join(f"{name}: {cell}" if name else cell for name, cell in chosen)
    return f"{subject}, {facts}" if subject and not subject.endswith(_OPENS) else facts
