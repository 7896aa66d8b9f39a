"""Binds a claim's figure to a table's cell, since the model overlooks a figure from the next row or column."""

import re
from collections.abc import Collection, Sequence

from kbcheck.engines.embedded.judge.passages import Passage
from kbcheck.engines.embedded.judge.wording import Statement, read, shared
from kbcheck.text.figures.compare import agree
from kbcheck.text.figures.context import Mention, mentions, subject_terms
from kbcheck.text.figures.figure import Figure

_LOOKS_AROUND = re.compile(r"\b(?:(?:an)?others?|otherwise|some|most|\w{3,}est)\b", re.IGNORECASE)
"""With one of these, a claim that names no row may be about any."""


def misquoted_row(
    said: Statement, figures: Collection[Figure], passages: Sequence[Passage], earlier: Sequence[str]
) -> Passage | None:
    """The row that a claim is about, if the claim gives it one of `figures` that belongs elsewhere in its table.

    `earlier` holds the question and the reply's statements before the claim, one of which may have named the row.
    """
    rows = [one for one in passages if one.nearness and " | " in one.evidence.text and not one.only_illustrates]
    named = _named_in(said, rows)
    implied = [] if named else next(filter(None, (_named_in(read(text), rows) for text in reversed(earlier))), [])
    if len(named or implied) != 1:
        return None
    (row,) = named or implied
    table = [one for one in rows if one.evidence.columns == row.evidence.columns]
    if implied and (_LOOKS_AROUND.search(said.text) or len(said.subject - shared(said.subject, row.whole.terms)) > 1):
        return None
    for mention in mentions(said.text):
        figure, cell = mention.figure, _cell_for(mention, row)
        if figure not in figures or mention.withdrawn or (implied and not cell):
            continue
        own = (cell or row.whole).figures
        is_misplaced = any(map(figure.differs, own)) and not any(agree(figure, one) for one in own)
        # Where the claim also has the cell's own figure, this one may be said of the next column.
        is_misplaced = is_misplaced and not (row.has(figure) and any(map(said.gives, own)))
        stands_elsewhere = any(one.has(figure) and one.overlap >= row.overlap for one in passages if one not in table)
        if is_misplaced and any(one.has(figure) for one in table) and not stands_elsewhere:
            return row
    return None


def _named_in(said: Statement, rows: Sequence[Passage]) -> list[Passage]:
    """The rows whose first cell it has. 'Premium Plus' doesn't name 'Premium' too."""
    names = {one: read(one.evidence.text.partition(" | ")[0]) for one in rows}
    named = [
        one
        for one, name in names.items()
        if name.terms and name.terms <= said.terms and all(map(said.gives, name.figures))
    ]
    return [one for one in named if not any(names[one].terms < names[other].terms for other in named)]


def _cell_for(mention: Mention, row: Passage) -> Statement | None:
    """The cell of the one column that the figure's clause names, among those with figures."""
    cells = [*zip(row.evidence.columns, map(read, row.evidence.text.split(" | ")), strict=False)][1:]
    fits = [(len(subject_terms(column) & mention.label), cell) for column, cell in cells if cell.figures]
    named = [cell for fit, cell in fits if fit == max(1, *(other for other, _ in fits))]
    return named[0] if len(named) == 1 else None
