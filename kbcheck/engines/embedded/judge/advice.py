"""The sentences of a reply that plainly claim nothing, and so need no model."""

import re

from kbcheck.engines.embedded.judge.wording import Statement, read, without_its_if
from kbcheck.text.replies import is_about_its_sources, refers_on
from kbcheck.text.words import FUNCTION_WORDS, lemmas

_DUTY = re.compile(r"(?<!\bI )\bmust(?: \w+){3}")
_OTHER_RULES = re.compile(r"\b(other|remaining|usual|all)\b.{0,40}?\b(requirements|conditions|criteria|rules)\b")
_REFERRED_TO = re.compile(
    r"\b(?i:contact|call|ask|e-?mail|(?:reach out|talk|speak|write) to) ((?:[A-Z][a-z]+\b ?){2,})"
)
_BARE_REFERRAL = 4
"""In terms, before any 'if'. A longer one may hold a claim of its own: 'contact HR to pay the late fee'."""


def is_advice(said: Statement) -> bool:
    """It says next to nothing, speaks of the bot's sources, or is there to send the user on.

    'You must pass a course before you call us' lays down a duty, and 'The plan covers contact lenses' sends nobody.
    """
    words = without_its_if(said.text).split()
    openings = (" ".join(words[:length]) for length in range(1, min(len(words), 20) + 1))
    sends_on = any(refers_on(one.text) for one in map(read, openings) if len(one.subject) + one.is_negative <= 2)
    goes_on = not all(refers_on(one.text) for one in read(" ".join(words)).clauses[1:])
    pointer = _OTHER_RULES.search(said.text)  # 'You must meet the other requirements' lays down none of its own.
    only_points = pointer and len(said.subject - read(" ".join(pointer.groups())).terms) <= 1
    is_light = len(said.terms) < 2 or is_about_its_sources(said.text) or (sends_on and not goes_on) or bool(only_points)
    return is_light and all(map(refers_on, _DUTY.findall(said.text)))


def without_its_referral(text: str) -> str:
    """'..., or ask HR if you have questions' adds nothing that an article could bear out."""
    claim, _, tail = text.rpartition(", or ")
    said = read(tail)
    is_bare = len(read(tail.partition(" if ")[0]).terms) <= _BARE_REFERRAL and not said.figures
    return f"{claim}." if claim and is_bare and refers_on(tail) and is_advice(said) else text


def names_a_stranger(text: str, known: str) -> bool:
    """Whether it sends the user to someone whose name is neither in `known` nor a common word, as 'Payroll' is."""
    names = (word for name in _REFERRED_TO.findall(text) for word in name.lower().split())
    return any(not lemmas(word) and word not in FUNCTION_WORDS and word not in known.lower() for word in names)
