"""The words that carry a text's logic: negations, guesses, conditions and opposites."""

import re

from kbcheck.domain.text import normalise

_NEGATORS = (
    r"\b(?:no|not|never|neither|none|nobody|cannot|without|nicht|kein\w*|ohne|pas|jamais|sans|nunca|sin|não)\b"
    r"|n['’]t\b|ません|ない"
)
_EXCLUSIONS = r"\b(?:non|except\w*|exclu[ds]\w*|ineligible|prohibited|forbidden|unpaid|discontinued)\b"
_LOSSES = r"\b(?:unless|reject\w*|denied|forfeit\w*|expire\w*|lapse\w*|los[et])\b"

NEGATOR = re.compile(_NEGATORS, re.IGNORECASE)
"""A word whose only job is to negate."""
_NEGATION = re.compile(f"{_NEGATORS}|{_EXCLUSIONS}", re.IGNORECASE)
DENIAL = re.compile(f"{_NEGATORS}|{_EXCLUSIONS}|{_LOSSES}", re.IGNORECASE)
"""Any word that can turn a limit round: 'days over five are forfeited' agrees with 'up to five days'."""
GUESS = re.compile(
    r"\b(?:maybe|perhaps|possibly|probably|might|either|i guess|could be(?=[ \w]{0,20}:))\b", re.IGNORECASE
)
OBLIGATION = re.compile(r"\b(?:must|shall|needs?|requires?|required|mandatory|both|ha(?:ve|s) to)\b", re.IGNORECASE)
RULE = re.compile(
    r"\b(?:must|shall|requires?|required|mandatory|(?:need|have|has) to|(?:in)?eligible|qualif(?:y|ies)|only"
    r"|prohibited|not (?:allowed|permitted))\b",
    re.IGNORECASE,
)
"""A duty, a ban, or a limit on who qualifies."""
PROVISO = re.compile(r"\b(?:but|(?:al)?though|only|if|unless|provided|except|as long as)\b", re.IGNORECASE)
CONDITION = re.compile(
    r"\b(?:than|exceed\w*|until|unless|without|if|who|that|which|when|before|after|except|beyond)\b", re.IGNORECASE
)
"""Beside one of these, a negation may only set a limit: 'you can't carry over more than five days'."""


def negations(text: str) -> list[str]:
    """The words of a text that negate or exclude, sorted so that two texts' lists can be compared."""
    return sorted(_NEGATION.findall(normalise(text)))
