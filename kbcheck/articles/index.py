"""The one index of a knowledge base's passages. It finds those that bear on a claim, a question or another passage."""

import math
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cached_property
from itertools import accumulate

import numpy as np

from kbcheck.articles.citations import Catalogue
from kbcheck.domain.articles import Block, Document, Evidence, passages
from kbcheck.domain.text import count_words, terms
from kbcheck.store.articles import current_documents
from kbcheck.store.database import Database
from kbcheck.text.bm25 import Bm25

_LONGEST_LIST = 15
"""The blocks after a line such as 'These are not covered:' that may be its items."""
_LONGEST_FRAGMENT = 12
"""In words. After items with no full stop, a longer sentence ends the list."""
_PREFERENCE = 1.3
_CONTEXT_WEIGHT = 1.0
_IMPLIED_WEIGHT = 0.5


class PassageIndex:
    """Its size and the time to build it grow in step with the text. Threads may share it."""

    def __init__(
        self, documents: Mapping[str, Document], *, complete: bool = True, urls: Mapping[str, str] | None = None
    ) -> None:
        """`documents` and the `urls` of their live pages are by Article Id."""
        self.complete = complete
        """Whether it holds all that the bot may draw on. Otherwise a claim's absence from it proves nothing."""
        self.passages: list[Evidence] = []
        """Every sentence and table row, in reading order."""
        self._titles, self._urls = {article: document.title for article, document in documents.items()}, urls
        self._spans: dict[str, slice] = {}
        for article, document in documents.items():
            start = len(self.passages)
            self.passages += evidence_of(article, document)
            self._spans[article] = slice(start, len(self.passages))

    @classmethod
    def load(cls, database: Database, account: str, *, complete: bool = True) -> "PassageIndex":
        """Of every article that has been read and is not removed."""
        return cls(current_documents(database, account), complete=complete)

    @classmethod
    def of_texts(
        cls, texts: Iterable[str], *, article: str = "", location: str = "", complete: bool = True
    ) -> "PassageIndex":
        """Of loose texts, such as the passages that a bot retrieved."""
        blocks = tuple(block for text in texts for block in _blocks(text))
        index = cls({article: Document("", "sections", blocks)}, complete=complete)
        index.passages = [replace(passage, location=location) for passage in index.passages]
        return index

    @cached_property
    def catalogue(self) -> Catalogue:
        return Catalogue(self._titles, self._urls)

    def size_of(self, article: str) -> int:
        """How many passages it has."""
        return len(self.passages[self._spans[article]])

    def search(
        self,
        text: str,
        limit: int = 5,
        *,
        prefer: str = "",
        about: str = "",
        within: str | None = None,
        effort: float = math.inf,
    ) -> list[Evidence]:
        """The passages that share the most telling words with `text`, best first.

        `prefer` and `within` name an article. The words of `about`, such as the question that `text` answers,
        count for less. `effort` bounds the matches that are added up, by leaving out the commonest words, so that a
        search costs no more in a large base than in a small one.
        """
        asked = list(dict.fromkeys(terms(text)))
        implied = [term for term in dict.fromkeys(terms(about)) if term not in asked]
        if not (asked or implied) or not self.passages:
            return []
        own, around = self._rankers
        matches = [(*own.matches(term), 1.0) for term in asked]
        matches += [(*around.matches(term), _CONTEXT_WEIGHT) for term in asked]
        matches += [(*around.matches(term), _IMPLIED_WEIGHT) for term in implied]
        matches = sorted((match for match in matches if len(match[0])), key=lambda match: len(match[0]))
        if not matches:
            return []
        kept = matches[: max(1, bisect_right([*accumulate(len(match[0]) for match in matches)], effort))]
        places = np.concatenate([match[0] for match in kept])
        weights = np.concatenate([weight * scores for _, scores, weight in kept])
        totals = np.asarray(np.bincount(places, weights), float)
        if within is not None:
            span = self._spans.get(within, slice(0, 0))
            places = places[(span.start <= places) & (places < span.stop)]
        totals[self._spans.get(prefer, slice(0))] *= _PREFERENCE
        # A passage stands among the places once for each match that it has.
        if len(places) > (enough := limit * len(kept)):
            scores = totals[places]
            places = places[scores >= np.partition(scores, -enough)[-enough]]
        best = np.unique(places)
        return [self.passages[place] for place in best[np.argsort(-totals[best], kind="stable")][:limit]]

    @cached_property
    def _rankers(self) -> tuple[Bm25, Bm25]:
        """One ranks by a passage's own words, and one adds the words that say what it is about."""
        own = [terms(passage.text) for passage in self.passages]
        around = [f"{passage.scope} {passage.before} {' '.join(passage.columns)}" for passage in self.passages]
        known = {text: terms(text) for text in set(around)}
        wider = [words + known[text] for words, text in zip(own, around, strict=True)]
        return Bm25(own, b=0.5), Bm25(wider, b=0.5)


def evidence_of(article: str, document: Document) -> Iterator[Evidence]:
    """Each sentence and table row of a document, with what a reader needs to understand it."""
    opener, items = "", 0
    for place, block in enumerate(document.blocks):
        following = document.blocks[place + 1 : place + 2]
        if block.kind == "heading":
            opener = ""
        if block.cells and following and block.cells == following[0].header:
            continue
        scope = " > ".join(dict.fromkeys(filter(None, (document.title, *block.headings[-2:]))))
        location = document.location(block)
        texts = [passage.text for passage in passages([block])]
        if (
            items
            and block.text.endswith(".")
            and not document.blocks[place - 1].text.endswith((".", ";", ",", " and", " or"))
        ):
            opener = "" if count_words(block.text) > _LONGEST_FRAGMENT else opener
        for number, text in enumerate(texts):
            before = texts[number - 1] if number else opener
            # A heading that is only a name states nothing, and its words count for the passages below it.
            if block.kind != "heading" or text.endswith((".", "!")) or not following or following[0].kind == "heading":
                yield Evidence(text, article, location, scope, before, block.header, (place, number))
        items += 1
        if texts and texts[-1].endswith((":", "?")) and block.kind != "row":
            opener, items = texts[-1], 0
        elif items >= (1 if opener.endswith("?") else _LONGEST_LIST) or len(texts) > 2:
            opener = ""


def _blocks(text: str) -> Iterator[Block]:
    header: tuple[str, ...] = ()
    for line in (" ".join(line.split()) for line in text.splitlines()):
        cells = tuple(cell.strip() for cell in line.strip("| ").split(" | "))
        if line and not line.strip("|-: "):
            continue
        if len(cells) > 1:
            yield Block(" | ".join(cells), "row", cells=cells, header=header if len(header) == len(cells) else ())
            # A first row with a digit in it is taken for data.
            header = header or (("",) if any(map(str.isdigit, line)) else cells)
        elif line:
            header = ()
            yield Block(line)
