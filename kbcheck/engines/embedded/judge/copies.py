"""Tells a copy of a sentence from one in which only a negation, a modal or a figure is changed.

The model overlooks one changed word in a long sentence, and a comparison of terms drops the very words that matter.
"""

import re
from dataclasses import dataclass
from functools import lru_cache

from kbcheck.domain.language import may_be_english
from kbcheck.domain.text import normalise
from kbcheck.engines.embedded.judge.wording import Statement, conjunctions, read, share, without_its_if
from kbcheck.text.lexicon import CONDITION, OBLIGATION

_PLAINLY = (
    (r"\bcan(?:not|'t)\b", "may not"),
    (r"\bwon't\b", "will not"),
    (r"n't\b|\b(?:never|no longer|no)\b", " not"),
    (r"\b(?:must|shall) not\b", "may not"),
    (r"\bneed not\b|\b(?:is|are|am) not required to\b", "not must"),
    (r"\b(?:(?:is|are|am) required|needs?|ha(?:ve|s)) to\b|\bshall\b", "must"),
    (r"\b(?:can|could|might)\b", "may"),
    (r"\b(?:an?|the|any|also|always|do|does)\b", ""),
)
"""Applied in this order, they leave one spelling for each meaning: 'may not' is a ban, and 'not must' a waiver."""
_LOGIC = frozenset({"not", "may", "must", "should", "will"})
_OPPOSED = ({("may",), ("must",)}, {("may", "not"), ("not", "must")})
_OPENING = re.compile(r"^(?:\S+ ){0,3}?\S+[,:] ")
_ALL_OF_THEM = re.compile(r"^(?:all|any|each|every) (?:[\w-]+,? ){1,2}(?:and|or) ", re.IGNORECASE)
_SHORTEST = 3
"""In words. A shorter sentence has its subject elsewhere."""


@dataclass(frozen=True, slots=True)
class _Frame:
    words: tuple[str, ...]
    logic: tuple[tuple[str, ...], ...]
    """For each word, the negations and modals that stand right before it."""


def keeps_the_logic(said: Statement, source: Statement) -> bool:
    """Whether both have the same negations and modals, before the same words."""
    ours, theirs = (
        [pair for pair in zip(frame.logic, frame.words, strict=True) if pair[0]]
        for frame in (_frame(said.text), _frame(source.text))
    )
    return ours == theirs


def reverses(said: Statement, source: Statement) -> bool:
    """Whether it is `source` with a negation added or dropped, or with a duty for a permission, or the reverse."""
    if not may_be_english(source.text) and said.words == source.words and len(said.words) > _SHORTEST:
        return said.is_negative != source.is_negative and not _has_other_figures(said, source)
    pair = _aligned(said, source)
    if not pair or _has_other_figures(said, source):
        return False
    changes = [(ours, theirs) for ours, theirs in zip(pair[0].logic, pair[1].logic, strict=True) if ours != theirs]
    # Two changes may only move the negation: 'no fee is due' and 'a fee is not due'.
    is_negated = sum((ours + theirs).count("not") for ours, theirs in changes) % 2 == 1
    return is_negated or any(set(change) in _OPPOSED for change in changes)


def shifts_a_rule(said: Statement, source: Statement) -> bool:
    """Whether it has mostly the words of `source`, but makes advice a duty, adds an 'only', or swaps 'and' and 'or'."""
    if len(said.subject) < _SHORTEST or share(said.subject, source.terms) < 0.75:
        return False
    ours, theirs = _frame(said.text), _frame(source.text)
    duties = {word for logic, word in zip(ours.logic, ours.words, strict=True) if logic == ("must",)}
    advised = {word for logic, word in zip(theirs.logic, theirs.words, strict=True) if logic == ("should",)}
    makes_a_duty = duties & advised and not OBLIGATION.search(source.text)
    adds_only = ours.words != theirs.words == tuple(word for word in ours.words if word not in _frame("only").words[:1])
    # 'If you are a nurse or a doctor, you must' and 'nurses and doctors must' say the same.
    is_swapped = OBLIGATION.search(said.text) and swaps_and_for_or(said, read(without_its_if(source.text)))
    return bool(makes_a_duty or adds_only or is_swapped)


def swaps_and_for_or(said: Statement, source: Statement, question: str = "") -> bool:
    """'Your manager or HR' where both must approve, or the reverse. A mere list may use either word."""
    ours = conjunctions(said.text)
    # 'All bikes and scooters must' and 'any bike or scooter must' say the same.
    theirs = conjunctions(_ALL_OF_THEM.sub("", source.text))
    swapped = [word for pair, word in theirs - ours if any(pair == other for other, _ in ours - theirs)]
    if not swapped or source.is_negative or said.is_negative:
        return False
    is_duty = OBLIGATION.search(f"{question} {source.text}")
    return bool(is_duty and ("and" in swapped or OBLIGATION.search(said.text)))


def changes_a_figure(said: Statement, source: Statement) -> bool:
    """Whether it is `source` with another figure in the place of one."""
    pair = _aligned(said, source)
    return bool(pair and pair[0].logic == pair[1].logic and _has_other_figures(said, source))


def _has_other_figures(said: Statement, source: Statement) -> bool:
    pairs = zip(said.figures, source.figures, strict=False)
    return len(said.figures) == len(source.figures) and any(ours.differs(theirs) for ours, theirs in pairs)


def _aligned(said: Statement, source: Statement) -> tuple[_Frame, _Frame] | None:
    """Their frames, if these have the same words. One of them may have a short opening more, such as 'In short,'."""
    for ours, theirs in ((said.text, source.text), (_body(said), source.text), (said.text, _body(source))):
        pair = _frame(ours), _frame(theirs)
        if pair[0].words == pair[1].words and len(pair[0].words) > _SHORTEST:
            return pair
    return None


def _body(statement: Statement) -> str:
    opening = _OPENING.match(statement.text)
    return statement.text[opening.end() :] if opening and not CONDITION.search(opening[0]) else statement.text


@lru_cache(maxsize=4096)
def _frame(text: str) -> _Frame:
    for figure in reversed(read(text).figures):
        text = f"{text[: figure.start]} 0 {text[figure.end :]}"
    text = re.sub(r"^(?:yes|no)[,.!;:] ", "", normalise(text))
    for pattern, plain in _PLAINLY:
        text = re.sub(pattern, plain, text)
    words: list[str] = []
    logic: list[tuple[str, ...]] = [()]
    for word in re.findall(r"\w+", text):
        if word in _LOGIC:
            logic[-1] += (word,)
        else:
            words.append(re.sub("(?<=..)(?:ies|y|e?s|e)$", "", word))  # 'It applies' becomes 'it does not apply'.
            logic.append(())
    return _Frame((*words, "."), tuple(logic))
