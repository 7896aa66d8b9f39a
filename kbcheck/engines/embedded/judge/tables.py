"""Binds a claim's figure to a table's cell, since the model overlooks a figure from the next row or column."""

import re
from collections.abc import Collection, Sequence

from kbcheck.engines.embedded.judge.passages import Passage
from kbcheck.engines.embedded.judge.wording import Statement, read, shared
from kbcheck.text.figures.compare import agree
from kbcheck.text.figures.context import Mention, mentions, subject_terms
from kbcheck.text.figures.figure import Figure

_LOOKS_AROUND = re.compile(r"\b(?:(?:an)?others?|otherwise|some|(?<!\bat )most|\w{3,}est)\b", re.IGNORECASE)
"""With one of these, a claim that names no row may be about any."""
_IT = re.compile(r"\bits?\b", re.IGNORECASE)
_CHANGE = re.compile(r"\bfrom \S*\d\S* to\b")
_DIFFERENCE = re.compile(r" (?:more|less|\w+er than)\b")
"""After a figure, it makes that the gap between two cells."""


def misquoted_row(
    said: Statement, figures: Collection[Figure], passages: Sequence[Passage], earlier: Sequence[str]
) -> Passage | None:
    """The row that a claim is about, if the claim gives it one of `figures` that belongs elsewhere in its table.

    `earlier` holds the question and the reply's statements before the claim, one of which may have named the row.
    """
    rows = [one for one in passages if _is_a_row(one)] if figures else []
    if not rows:
        return None
    named = _named_in(said, rows)
    meant = named or _implied(said, rows, earlier)
    if not meant or len(named) > 1:
        return None
    for mention in mentions(said.text):
        if mention.figure not in figures or mention.withdrawn:
            continue
        if all((named or _cell_for(mention, row)) and _is_misplaced(mention, row, passages) for row in meant):
            return meant[0]
    return None


def _implied(said: Statement, rows: Sequence[Passage], earlier: Sequence[str]) -> list[Passage]:
    """The rows that a claim without a name may be about: those last named, and but for an 'it' the question's."""
    meant = next(filter(None, (_named_in(read(text), rows) for text in reversed(earlier))), [])
    if not _IT.search(said.text):
        meant = [*meant, *_named_in(read(earlier[0]), rows)]
    is_on_more = any(len(said.subject - shared(said.subject, row.whole.terms)) > 1 for row in meant)
    return [] if is_on_more or any(map(_looks_around, meant)) else meant


def _is_misplaced(mention: Mention, row: Passage, passages: Sequence[Passage]) -> bool:
    """The figure is not the row's, or not its cell's, but stands elsewhere in the table."""
    figure, cell = mention.figure, _cell_for(mention, row)
    own = (cell or row.whole).figures
    if not any(map(figure.differs, own)) or any(agree(figure, one) for one in own):
        return False
    # Where the claim also has the cell's own figure, this one may be said of the next column, or be a comparison.
    if (row.has(figure) or _looks_around(row) or _CHANGE.search(row.said.text)) and any(map(row.said.gives, own)):
        return False
    table = [one for one in passages if _is_a_row(one) and one.evidence.columns == row.evidence.columns]
    if _DIFFERENCE.match(row.said.text, figure.extent[1]):
        theirs = [other for one in table for other in (_cell_for(mention, one) or one.whole).figures]
        gaps = {abs(a - b) for one in own for other in theirs for a in one.amounts for b in other.amounts}
        if gaps & set(figure.amounts):
            return False
    stands_elsewhere = any(one.has(figure) and one.overlap >= row.overlap for one in passages if one not in table)
    return any(one.has(figure) for one in table) and not stands_elsewhere


def _looks_around(row: Passage) -> bool:
    """Whether the claim may speak of other rows too. The table's own 'interest' or 'guest' is no superlative."""
    return any(word.lower() not in row.whole.text.lower() for word in _LOOKS_AROUND.findall(row.said.text))


def _is_a_row(passage: Passage) -> bool:
    return bool(passage.nearness) and " | " in passage.evidence.text and not passage.only_illustrates


def _named_in(said: Statement, rows: Sequence[Passage]) -> list[Passage]:
    """The rows whose first cell it has, in its order. 'Premium Plus' doesn't name 'Premium' too."""
    names = {one: read(one.evidence.text.partition(" | ")[0]) for one in rows}
    named = [
        one
        for one, name in names.items()
        if name.terms and name.terms <= said.terms and all(map(said.gives, name.figures))
    ]
    named.sort(key=lambda one: max(map(said.words.index, names[one].terms)))
    return [one for one in named if not any(names[one].terms < names[other].terms for other in named)]


def _cell_for(mention: Mention, row: Passage) -> Statement | None:
    """The cell of the one column that the figure's clause names, among those with figures."""
    cells = [*zip(row.evidence.columns, map(read, row.evidence.text.split(" | ")), strict=False)][1:]
    fits = [(len(subject_terms(column) & mention.label), cell) for column, cell in cells if cell.figures]
    named = [cell for fit, cell in fits if fit == max(1, *(other for other, _ in fits))]
    return named[0] if len(named) == 1 else None
