"""The conversation judge's tables. Users' BI tools read `conversation_grades`, so its columns are a promise."""

from datetime import date, datetime
from typing import Any

from sqlalchemy import Index, String
from sqlmodel import Field

from kbcheck.domain.conversations import PassOrFail
from kbcheck.store.tables import Record, json_field


class GradeRow(Record, table=True):
    """One judge version's grade for one state of a conversation."""

    __tablename__ = "conversation_grades"
    __table_args__ = (
        Index("grades_of_conversation", "account", "conversation_id"),
        Index("grades_by_day", "account", "day"),
    )

    id: str = Field(primary_key=True)
    account: str
    conversation_id: str
    content_hash: str
    judge: str
    judge_version: str
    model: str
    is_latest: bool = True
    """True for one row of each account, judge and conversation."""
    day: date
    started_at: datetime | None = None
    judged_at: datetime
    grade: PassOrFail | None = Field(default=None, sa_type=String)
    failure_modes: str = ""
    grade_justification: str = ""
    findings: list[dict[str, Any]] = json_field(list)
    turns: int = 0
    parts: int = 1
    error: str = ""


class ConversationRow(Record, table=True):
    """The text of one state of a conversation, kept apart so that a BI tool needs no access to it."""

    __tablename__ = "conversation_texts"

    account: str = Field(primary_key=True)
    conversation_id: str = Field(primary_key=True)
    content_hash: str = Field(primary_key=True)
    stored_at: datetime
    turns: list[list[str]] = json_field(list)
    erased: bool = False
    forgotten: bool = False
    """Erased on request: the conversation is never read again, although its source may still hold it."""


class MarkRow(Record, table=True):
    """The grade that an expert would give. It holds for every version of the judge."""

    __tablename__ = "conversation_marks"

    account: str = Field(primary_key=True)
    judge: str = Field(primary_key=True)
    conversation_id: str = Field(primary_key=True)
    content_hash: str = Field(primary_key=True)
    expert_grade: PassOrFail = Field(sa_type=String)
    note: str = ""
    marked_at: datetime
