"""The tables of the audit, and of conflicts between articles."""

from datetime import datetime
from typing import Any

from sqlalchemy import Index, String
from sqlmodel import Field

from kbcheck.domain.audit import AuditDiagnosis, AuditOutcome
from kbcheck.domain.conflicts import Dismissal
from kbcheck.domain.runs import now
from kbcheck.store.tables import Record, json_field


class Dismissable(Record):
    id: str = Field(primary_key=True)
    account: str = Field(index=True)
    dismissed_by: str = ""
    dismissed_at: datetime | None = None
    note: str = ""

    @property
    def dismissal(self) -> Dismissal | None:
        return Dismissal(self.dismissed_by, self.dismissed_at, self.note) if self.dismissed_at else None

    def decide(self, dismissal: Dismissal | None) -> None:
        """Dismiss it, or restore it with None. A second dismissal leaves the first one's name and time."""
        if dismissal is None:
            self.dismissed_by, self.dismissed_at, self.note = "", None, ""
        elif self.dismissed_at is None:
            self.dismissed_by, self.dismissed_at, self.note = dismissal.by, dismissal.at, dismissal.note


class ConflictRow(Dismissable, table=True):
    __tablename__ = "conflict"

    a_article: str
    a_location: str
    a_quote: str
    b_article: str
    b_location: str
    b_quote: str
    explanation: str
    found_at: datetime = Field(default_factory=now)
    closed_at: datetime | None = None
    """When a scan no longer found it. The row stays, so that its dismissal holds if the article comes back."""


class ScanRow(Record, table=True):
    """Which of an article's facts have been compared with the other articles."""

    __tablename__ = "conflict_scan"

    account: str = Field(primary_key=True)
    article: str = Field(primary_key=True)
    facts: list[str] = json_field(list)
    """A digest of each fact and of the model that compared it."""


class GapRow(Dismissable, table=True):
    __tablename__ = "gap"

    topic: str


class AuditRow(Record, table=True):
    """The latest audit of one logged question. `domain.audit.Audited` explains the fields."""

    __tablename__ = "audited"
    __table_args__ = (Index("audited_by_time", "account", "asked_at"),)

    id: str = Field(primary_key=True)
    account: str
    conversation_id: str
    question: str
    response: str
    asked_at: datetime
    outcome: AuditOutcome = Field(sa_type=String)
    diagnosis: AuditDiagnosis | None = Field(default=None, sa_type=String)
    reason: str = ""
    findings: list[dict[str, Any]] = json_field(list)
    answer: dict[str, str] = json_field(dict)
    topic: str = ""
    gap_id: str = Field(default="", index=True)
    test_id: str = ""
    basis: str = ""
    """A digest of the judge and of the passages that bear on it. It is audited again when that changes."""
    stored_at: datetime = Field(default_factory=now)
    forgotten: bool = False
    """Erased on request: it is never audited again, although its export may still hold it."""
