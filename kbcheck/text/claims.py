"""Splits a reply into claims that can each be read, and checked, without the rest."""

import re
from itertools import pairwise

from kbcheck.domain.articles import row_in_words
from kbcheck.domain.judging import Claim
from kbcheck.domain.text import terms
from kbcheck.text.lexicon import RULE
from kbcheck.text.rules import YES_OR_NO
from kbcheck.text.statements import Line, Statement, lines
from kbcheck.text.words import AUXILIARIES, FUNCTION_WORDS

_FRAGMENT = 12
"""A list item of up to so many words, with no full stop, goes on from the line that opens its list."""
_ANNOUNCES = re.compile(r"\b(?:i|whether|here|following|these|below|follows|includ\w+)\b", re.IGNORECASE)
"""Marks a line that speaks of the reply or of its list."""
_UNFINISHED = re.compile(
    rf"(?:\b(?:{'|'.join(FUNCTION_WORDS)})|(?:\b(?:{'|'.join(AUXILIARIES)}|not|to)|n['’]t) \w+):$", re.IGNORECASE
)
"""Ends a sentence that its list has to finish: 'The plan doesn't cover:'."""
_SHORTEST_OPENER = 5
"""In terms. A shorter one that states no rule is a label, such as 'Key points:'."""


def split_claims(reply: str) -> list[Claim]:
    """Its sentences, list items and table rows. A question, a header row and most lists' openers claim nothing."""
    claims: list[Claim] = []
    opener = ""
    header: tuple[str, ...] = ()
    found = lines(reply)
    for line, following in zip(found, [*found[1:], None], strict=False):
        if line.is_header:
            header = tuple(" ".join(one.text for one in line.statements).split(" | "))
            continue
        for before, statement in pairwise((Statement("", ""), *line.statements)):
            if statement.text.endswith(":") and following and statement is line.statements[-1]:
                opener = statement.text
                if re.search(r"\d", opener) or _may_answer(opener, following):
                    claims.append(Claim(opener, statement.verbatim))
            elif before.text.endswith("?") and re.match(r"\S+$|(?:Yes|No)\.", statement.text):
                claims.append(Claim(f"{before.text} {statement.text}", statement.verbatim))  # An FAQ's bare yes or no.
            elif not statement.text.endswith(("?", "？")):
                text = _whole(statement, opener if line.is_item else "", header)
                claims.append(Claim(text, statement.verbatim))
        if not line.is_item and not line.statements[-1].text.endswith(":"):
            opener = ""
    return claims


def is_lead_in(claim: Claim) -> bool:
    """A list's opener without a figure may give an answer or deny an article. Too often it is talk to need support."""
    return claim.text.endswith(":") and not re.search(r"\d", claim.text)


def _may_answer(opener: str, following: Line) -> bool:
    """Most lines that end in a colon only announce their list. Some give the answer, and the list only explains it."""
    says_enough = RULE.search(opener) or len(terms(opener)) >= _SHORTEST_OPENER
    stands_alone = says_enough and following.statements[-1].text.endswith(".") and not _UNFINISHED.search(opener)
    return bool(YES_OR_NO.match(opener) or stands_alone) and not _ANNOUNCES.search(opener)


def _whole(statement: Statement, opener: str, header: tuple[str, ...]) -> str:
    text = statement.text
    if " | " in text:
        return row_in_words(text, header)
    is_fragment = len(text.split()) <= _FRAGMENT and not text.endswith((".", "!"))
    return f"{opener} {text}" if opener and is_fragment else text
