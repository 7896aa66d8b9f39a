"""Checks that a judge's quote is in the transcript. Models invent them."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate

from kbcheck.domain.judging import Turn
from kbcheck.domain.text import normalise, storable
from kbcheck.engines.fence import unfenced

_GAP = re.compile(r" ?\[?\.{3,}\]? ?")
_SHORTEST = 8
"""Fewer characters prove nothing, unless they are a whole turn."""


def verify(quote: str, turns: Sequence[Turn]) -> tuple[str, int | None]:
    """The quote and the turn it begins in, or ("", None). Case, spacing and markup may differ; words may not."""
    quote = storable(unfenced(quote)).strip().strip('"“”…').removeprefix("...").removesuffix("...").strip()
    lines = [_plain(f"{turn.role}: {unfenced(turn.content)}") for turn in turns]
    transcript = " ".join(lines)
    for form in (quote, re.sub(r"\[\d+\] ", "", quote)):
        wanted = _plain(form)
        whole = [number for number, turn in enumerate(turns, 1) if wanted and _plain(turn.content) == wanted]
        if whole:
            return form, whole[0]
        if (found := _find(wanted, transcript)) and len(wanted) >= _SHORTEST:
            return form, bisect_right(list(accumulate(len(line) + 1 for line in lines)), found.start()) + 1
    pieces = _GAP.split(_plain(quote))
    if min(map(len, pieces)) >= _SHORTEST:
        for number, line in enumerate(lines, 1):
            if _holds_in_order(line, pieces):
                return quote, number
    return "", None


def _plain(text: str) -> str:
    """Models leave Markdown's emphasis out of what they quote."""
    return normalise(re.sub(r"[*`]|(?<!\w)_+|_+(?!\w)", "", text))


def _find(words: str, text: str, start: int = 0) -> re.Match[str] | None:
    """Not in the middle of a word or figure: 'costs $30' is no quote from 'costs $300'."""
    return re.compile(rf"(?<![a-z0-9]){re.escape(words.rstrip('.'))}(?![a-z0-9]|[.,]\d|'t)").search(text, start)


def _holds_in_order(line: str, pieces: Sequence[str]) -> bool:
    end = 0
    for piece in pieces:
        if not (found := _find(piece, line, end)):
            return False
        end = found.end()
    return True
