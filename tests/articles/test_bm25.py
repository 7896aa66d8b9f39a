"""The ranker against the formula, worked out term by term."""

import math

import pytest

from kbcheck.text.bm25 import Bm25


def test_scores_are_lucene_s():
    texts = [["leave", "day", "day"], ["park", "day"], ["leave", "form", "hr", "desk"], ["gym"]]

    def score(term, text):
        holders, times = sum(term in other for other in texts), text.count(term)
        return math.log(1 + (4.5 - holders) / (holders + 0.5)) * times / (times + 1.5 * (0.6 + 0.4 * len(text) / 2.5))

    query = ["day", "leave", "unknown"]
    expected = [sum(score(term, text) for term in query) for text in texts]
    assert Bm25(texts, b=0.4).scores(query).tolist() == pytest.approx(expected)


@pytest.mark.parametrize("texts", [[], [[]]])
def test_texts_without_terms(texts):
    assert Bm25(texts, b=0.5).scores(["day"]).tolist() == [0] * len(texts)
