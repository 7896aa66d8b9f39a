"""What the judge's model reads. Training builds its pairs here too, so a change here needs a new training."""

from collections.abc import Iterable
from itertools import groupby

_QUESTION_WORDS = 40


def claim_pair(question: str, passages: Iterable[tuple[str, str]], claim: str) -> tuple[str, str]:
    """`passages` are sentences or rows in reading order, each after the headings that it stands under."""
    sections = (
        f"{heading and heading.rstrip('.:') + ': '}{' '.join(map(_ended, (text for _, text in own)))}"
        for heading, own in groupby(passages, key=lambda one: one[0])
    )
    return f"{_asked(question)}Article: {' '.join(sections)}", claim


def answer_pair(question: str, reply: str, expected: str) -> tuple[str, str]:
    return f"{_asked(question)}Reply: {reply}", f"Answer: {expected}"


def _asked(question: str) -> str:
    return question and f"{' '.join(question.split()[-_QUESTION_WORDS:]).rstrip('?')}? "


def _ended(text: str) -> str:
    """A list's item or a row must not run into the next."""
    return f"{text};" if text[-1:].isalnum() else text
