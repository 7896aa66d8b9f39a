"""The figures that a sentence states as facts, each whole: a range is one figure, and a section number is none."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from kbcheck.text.figures.find import Figure, find_figures

_THROUGH = re.compile(r" ?[-–] ?| (?:to|through|until) ")
_REFERENCE = re.compile(
    r"(?:\b(?i:sections?|pages?|chapters?|steps?|parts?|tables?|figures?|forms?|version|tier|option|level|title"
    r"|articles?|rule|slide|questions?|no\.|appendix|cfr|u\.s\.c\.|fy|act of)|(?<=\w )[A-Z]\w+|§|#|第) ?$"
)
_COUNTS_ITS_OWN_POINTS = re.compile(r" (?:[a-z-]+ )?(?:ways|types|kinds|parts|options|steps|things)\b")
_DAY_OF_MONTH = re.compile(r"(?: day)? of (?:each|every|the)(?: following| next)? month")


def whole_figures(text: str) -> list[Figure]:
    figures = find_figures(text)
    return list(dict.fromkeys(_whole(text, figure, figures) for figure in figures))


def stated_figures(text: str) -> list[Figure]:
    """Without a value that only repeats the one before it in other units, as in '13 days (104 hours)'."""
    figures = whole_figures(text)
    restated = {
        figure
        for first, figure in pairwise(figures)
        if text[first.extent[1] : figure.extent[0]] == " (" and re.match(r"[a-z ]*\)", text[figure.extent[1] :])
    }
    return [figure for figure in figures if figure not in restated and _is_a_fact(text, figure)]


def _whole(text: str, figure: Figure, figures: Sequence[Figure]) -> Figure:
    """A figure with what belongs to it: the other end of its range, or the 'of each month' of 'the 25th'."""
    for first, last in pairwise(figures):
        if figure in (first, last) and first.kind == last.kind:
            if _THROUGH.fullmatch(text, first.end, last.start):
                opening = "from "
            elif text[first.end : last.start] == " and " and text[: first.start].lower().endswith("between "):
                opening = "between "
            else:
                continue
            start = first.start - len(opening) * text[: first.start].lower().endswith(opening)
            return replace(last, start=first.start, extent=(start, last.extent[1]), bound="")
    if figure.kind == "number" and text.startswith(" times ", figure.end):
        return replace(figure, extent=(figure.extent[0], figure.end))
    monthly = _DAY_OF_MONTH.match(text, figure.end) if figure.kind == "ordinal" else None
    if monthly and text.endswith("the ", 0, figure.start):
        start, end = figure.start - len("the "), monthly.end()
        return replace(figure, kind="date", start=start, end=end, extent=(start, end))
    return figure


def _is_a_fact(text: str, figure: Figure) -> bool:
    before, after = text[: figure.start], text[figure.end :]
    is_loose = re.match(r"(?:an?|half|every|one)\b", figure.text, re.IGNORECASE) and figure.kind != "duration"
    is_name = re.fullmatch(r"\dG", figure.text) or (figure.kind == "number" and re.search(r"[A-Z]\.$", before))
    if figure.kind == "ordinal" or is_loose or is_name:  # '5G' and 'H.264' are names.
        return False
    if figure.kind == "duration" and figure.text.lower().startswith(("a ", "an ")):
        return before.endswith("within ")
    if figure.kind == "number":
        counts_something = re.match(
            r"\+? (?!(?:and|or|of the|do|does|is|are)\b)[^\W\dA-Z]{2,}|\+? or (?:more|less|fewer|older)", after
        )
        is_count = counts_something and not figure.calendar and not _REFERENCE.search(before[-30:])
        is_count = is_count and not _COUNTS_ITS_OWN_POINTS.match(after)
        return bool(is_count or re.search(r"\bage $", before[-5:]))
    return not re.search(r"\bAct of $", before)
