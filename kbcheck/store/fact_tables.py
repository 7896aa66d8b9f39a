"""The ledger's tables: each article's facts, and each fact's last check for each bot."""

from datetime import datetime

from sqlalchemy import String
from sqlmodel import Field

from kbcheck.domain.facts import FactKind
from kbcheck.domain.judging import Outcome
from kbcheck.domain.runs import now
from kbcheck.store.tables import Record, json_field, new_id


class StoredFact(Record, table=True):
    """A `Fact` with an id that lasts across the edits of its article."""

    __tablename__ = "fact"

    id: str = Field(default_factory=new_id, primary_key=True)
    article_id: str = Field(foreign_key="article.id", index=True)
    kind: FactKind = Field(default="statement", sa_type=String)
    passage: int = 0
    """The index of its sentence or row in the article's current version."""
    start: int = 0
    """Where its value, or the word that makes it a rule, starts in `quote`."""
    quote: str = ""
    value: str = ""
    """The figure, contact or cell that a check must ask for. Empty where the sentence as a whole is the fact."""
    headings: list[str] = json_field(list)
    location: str = ""
    slot: str = ""
    """A digest of what tells it from the other facts of its passage, whatever its value: its kind or its column."""
    meaning: str = ""
    """A digest of all that it says. The fact has changed when this has."""
    since: datetime = Field(default_factory=now)
    """When it came to read as it does. An earlier check no longer counts."""
    changed: bool = False
    """An edit changed or added it, or it came with an article that is new to the knowledge base."""
    unaskable: bool = False
    """The engine could write no question for it as it now reads."""
    listed: bool = True
    """False once it is no fact of the current version."""
    removed_at: datetime | None = None
    """When an edit deleted its sentence or row."""


class FactCheck(Record, table=True):
    __tablename__ = "fact_check"

    fact_id: str = Field(foreign_key="fact.id", primary_key=True)
    bot: str = Field(primary_key=True)
    at: datetime = Field(default_factory=now)
    outcome: Outcome = Field(default="wrong", sa_type=String)
    run_id: str = ""
    question_id: str = ""
    """With `run_id`, the result that checked it."""
    on_the_way: bool = False
    """The question was about something else, and the reply stated or contradicted this fact too."""
