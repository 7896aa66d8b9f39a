"""Whether a figure in a reply is worked out from the user's own numbers."""

from collections.abc import Sequence
from fractions import Fraction

from kbcheck.text.figures.figure import Figure

_MOST_FIGURES = 12
"""Among more numbers than these, some sum fits by chance."""


def worked_out(own: Sequence[Figure], given: Sequence[Figure], said: Sequence[Figure]) -> set[Figure]:
    """Those of `said` that one step of arithmetic leads to, from the user's `own` figures and the `given` ones.

    A result may be the start of the next step, as in a worked example, which may give its last result first.
    """
    reached = _values(own[:_MOST_FIGURES])
    others = _values(given[:_MOST_FIGURES])
    found: set[Figure] = set()
    for figure in [*said[: 2 * _MOST_FIGURES]] * 2 if reached else ():
        pairs = [(one, two) for one in reached for two in reached | others]
        if _values([figure]) & {result for pair in pairs for result in _results(figure, *pair)}:
            found.add(figure)
            reached |= _values([figure])
    return found


_Value = tuple[str, Fraction]


def _values(figures: Sequence[Figure]) -> set[_Value]:
    return {
        (figure.kind, round(Fraction(amount), 2))
        for figure in figures
        if figure.kind in ("money", "percent", "duration", "measure", "number")
        for amount in figure.amounts
    }


def _results(figure: Figure, one: _Value, two: _Value) -> list[_Value]:
    (first_kind, a), (second_kind, b) = one, two
    results = [a * b, *([a / b] if b else []), *([b / a] if a else [])]
    if "percent" in (first_kind, second_kind):
        whole = b if first_kind == "percent" else a
        results = [a * b / 100, whole - a * b / 100, whole + a * b / 100]
    if first_kind == second_kind or "number" in (first_kind, second_kind):
        results += [a + b, abs(a - b)]
    fits = figure.kind in (first_kind, second_kind, "number") or "number" in (first_kind, second_kind)
    return [(figure.kind, round(result, 2)) for result in results] if fits else []
