"""How closely a passage bears on a claim, and what the model is shown of it."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from kbcheck.domain import articles
from kbcheck.domain.articles import Evidence, row_in_words
from kbcheck.domain.examples import example_part
from kbcheck.engines.embedded.judge.wording import Statement, read, share, shared
from kbcheck.text.figures.compare import agree
from kbcheck.text.figures.figure import Figure

_GOES_ON = re.compile(r"(?:this|these|that|those|it|they|however|but|otherwise)\b", re.IGNORECASE)
"""Opens a sentence that can't be read without what stands before it."""
_REMARK = re.compile(r" \([^()]{40,}\)")
_LONG_CELL = 8
"""In words."""
_MOST_PIECES = 3
"""The passages that one claim may draw on."""


@dataclass(frozen=True, eq=False)
class Passage:
    evidence: Evidence
    said: Statement
    """The claim that it is held against."""
    weights: Mapping[str, float]
    """For each of the claim's terms, how well it tells this claim's passages apart."""
    nearness: int
    """2 in the section that answers the question, 1 in the rest of its article, 0 in another article."""

    @cached_property
    def own(self) -> Statement:
        return read(row_in_words(self.evidence.text, self.evidence.columns))

    @cached_property
    def whole(self) -> Statement:
        """With its headings and the words before it."""
        return read(self.evidence.in_context)

    @cached_property
    def only_illustrates(self) -> bool:
        """It is a worked example, whose figures hold for no other case."""
        text, headings = " ".join(self.lines), tuple(self.evidence.scope.split(" > "))
        block = articles.Block(text, headings=headings, header=self.evidence.columns)
        return bool(read(text).figures) and 2 * len(example_part(articles.Passage(text, block))) > len(text)

    @cached_property
    def overlap(self) -> float:
        return share(self.said.subject, self.whole.terms)

    @cached_property
    def wording(self) -> float:
        """The part of the claim's terms that it has. Rare terms count most, and so do those of its own sentence."""
        found = (*shared(self.weights, self.whole.terms), *shared(self.weights, self.own.terms))
        return (
            sum(self.weights[term] for term in sorted(found)) / (2 * sum(self.weights.values())) if self.weights else 1
        )

    @cached_property
    def likeness(self) -> float:
        figures = [self.has(one) or any(map(one.differs, self.own.figures)) / 2 for one in self.said.figures]
        return self.wording + 0.4 * sum(figures) / max(1, len(figures))

    @cached_property
    def fit(self) -> float:
        return self.likeness + 0.2 * self.nearness

    def weight_of(self, wanted: Iterable[str]) -> float:
        """What its own sentence has of these terms of the claim."""
        return sum(self.weights[term] for term in sorted(shared(wanted, self.own.terms)))

    def has(self, figure: Figure) -> bool:
        """Far from the question, '15 days' is no sign that '120 hours' was meant. Nor is a list's '10.' one of $10."""
        return any(
            agree(figure, one) and (self.nearness == 2 or figure.unit == one.unit or figure.same_value(one))
            for one in self.whole.figures
            if one.kind != "number" or figure.kind != "money" or self.evidence.columns
        )

    @cached_property
    def lines(self) -> tuple[str, ...]:
        """Its text, after the words before it if it can't be read without them."""
        before = self.evidence.before
        opens_a_list = before.endswith((":", "?")) and before != self.evidence.heading
        has_the_figure = any(map(read(before).gives, self.said.figures))
        is_needed = before and (opens_a_list or has_the_figure or _GOES_ON.match(self.evidence.text))
        text = self._own_words()
        for joined in re.findall(r"\w+(?:-\w+)+", self.said.text):  # To the model, '22 - 86' denies '22-86'.
            text = text.replace(joined.replace("-", " - "), joined)
        return (before, text) if is_needed else (text,)

    @cached_property
    def heading(self) -> str:
        """The nearest, after one further up that the claim names. Another article's title may name another plan."""
        *above, heading = _REMARK.sub("", self.evidence.scope).split(" > ")
        lacking = self.said.subject - shared(self.said.subject, read(heading).terms)
        lacking -= shared(lacking, self.own.terms)
        names = read(" ".join(word for word in self.said.text.split() if not word.islower())).terms
        named = [one for one in above if len(found := shared(lacking, read(one).terms)) > 1 or found & names]
        return ", ".join([*(named[-1:] if self.nearness else above), heading])

    def _own_words(self) -> str:
        """A table row goes without its long remarks on other things."""

        def is_needed(cell: Statement) -> bool:
            is_on_it = len(shared(self.said.subject, cell.terms)) > 1 or any(map(cell.gives, self.said.figures))
            return is_on_it or len(cell.text.split()) <= _LONG_CELL

        cells = self.evidence.text.split(" | ")
        kept = [cell if is_needed(read(cell)) else "" for cell in cells]
        is_cut = len(cells) == len(self.evidence.columns) and sum(map(bool, kept)) > 2
        return row_in_words(" | ".join(kept), self.evidence.columns) if is_cut else self.own.text


Excerpt = tuple[Passage, ...]


def ranked(said: Statement, evidence: Sequence[Evidence], home: Evidence | None) -> list[Passage]:
    """Best first, and among equals as given. `home` is the passage that answers the question, if there is one."""

    def nearness(one: Evidence) -> int:
        return (one.article == home.article) * (1 + (one.scope == home.scope != "")) if home else 1

    counts = Counter(term for one in evidence for term in shared(said.subject, read(one.in_context).terms))
    weights = {term: max(2, counts[term]) ** -0.5 for term in sorted(said.subject)}
    return sorted((Passage(one, said, weights, nearness(one)) for one in evidence), key=lambda one: -one.fit)


def excerpts(passages: Sequence[Passage], room: int) -> Iterator[Excerpt]:
    """Passages to read together, in about `room` characters, the best first.

    Each starts with the best one that is left. It takes in those that have what that lacks of the claim, and then
    more of its section. The closest in wording and the question's own section always have an early turn.
    """
    left = list(passages)
    by_wording, at_home = sorted(left, key=lambda one: -one.likeness), [one for one in left if one.nearness == 2]
    leads = [*left[:1], *by_wording[:1], *at_home[:1]]
    while left:
        chosen = [next(one for one in (*leads, *left) if one in left)]
        lacking = set(chosen[0].weights) - shared(chosen[0].weights, chosen[0].whole.terms)
        scope, article = chosen[0].evidence.scope, chosen[0].evidence.article
        others = [one for one in passages if one.evidence.article == article and one not in chosen]
        while others:
            others.remove(
                more := max(others, key=lambda one: one.weight_of(lacking) + 0.6 * (one.evidence.scope == scope))
            )
            is_of_use = more.evidence.scope == scope or more.weight_of(lacking) > 1
            if is_of_use and sum(len(line) for _, line in shown((*chosen, more))) <= room:
                chosen.append(more)
                lacking -= shared(lacking, more.own.terms)
        left = [one for one in left if one not in chosen]
        yield tuple(chosen)


def pieced_together(passages: Sequence[Passage]) -> Excerpt:
    """A few passages, each of which has the most of the claim's terms that those before it lack."""
    chosen: list[Passage] = []
    lacking = {term for one in passages for term in one.weights}
    while passages and len(chosen) < _MOST_PIECES:
        best = max(passages, key=lambda one: one.weight_of(lacking))
        if len(shared(lacking, best.own.terms)) < 2:
            break
        chosen.append(best)
        lacking -= shared(lacking, best.whole.terms)
    return tuple(chosen)


def shown(excerpt: Excerpt) -> list[tuple[str, str]]:
    """Its lines in reading order, each after its heading."""
    in_order = sorted(excerpt, key=lambda one: (one.evidence.article, one.evidence.place))
    headings = {one.evidence.scope: one.heading for one in sorted(excerpt, key=lambda one: len(one.heading))}
    return list(dict.fromkeys((headings[one.evidence.scope], line) for one in in_order for line in one.lines))
