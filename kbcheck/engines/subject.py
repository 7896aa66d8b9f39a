"""Tells a reader what a multiple-choice question is about: 'What is the copay?' doesn't say that it means the MRI."""

from kbcheck.domain.text import normalise

_LABEL = "\nThe question is about: "


def with_subject(question: str, query: str) -> str:
    return f"{question}{_LABEL}{query}" if normalise(query) not in normalise(question) else question


def split_subject(question: str) -> tuple[str, str]:
    """The question and the query that `with_subject` joined. The query is empty where there is none."""
    question, _, query = question.partition(_LABEL)
    return question, query
