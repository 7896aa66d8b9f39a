"""BM25 as Lucene computes it, with each term's scores at hand, so that a search need not visit every text."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import chain, count

import numpy as np
from numpy.typing import NDArray

_K1 = 1.5


class Bm25:
    def __init__(self, texts: Sequence[Sequence[str]], b: float) -> None:
        """`texts` are lists of terms. `b` says how far a text's length counts against it, from 0 to 1."""
        numbers: defaultdict[str, int] = defaultdict(count().__next__)
        said = np.fromiter(map(numbers.__getitem__, chain.from_iterable(texts)), np.int64)
        self._numbers, self._size = dict(numbers), len(texts)
        lengths = np.fromiter(map(len, texts), np.int64)
        pairs, times = np.unique(said * self._size + np.repeat(np.arange(self._size), lengths), return_counts=True)
        term, place = np.divmod(pairs, self._size)
        holders = np.bincount(term)
        rarity = np.log1p((self._size - holders + 0.5) / (holders + 0.5)).astype(np.float32)
        lengths = np.maximum(lengths, 1)
        damping = _K1 * (1 - b + b * lengths[place] * self._size / lengths.sum())
        self._starts = [0, *np.cumsum(holders).tolist()]
        self._places = place.astype(np.int32)
        self._scores = (rarity[term] * (times / (times + damping))).astype(np.float32)

    def matches(self, term: str) -> tuple[NDArray[np.int32], NDArray[np.float32]]:
        """The places of the texts that have a term, and its score in each."""
        number = self._numbers.get(term)
        rows = slice(0) if number is None else slice(*self._starts[number : number + 2])
        return self._places[rows], self._scores[rows]

    def scores(self, terms: Sequence[str]) -> NDArray[np.float32]:
        """Every text's score for a query."""
        totals = np.zeros(self._size, np.float32)
        for places, scores in map(self.matches, terms):
            totals[places] += scores
        return totals
