"""The tables. A change here needs a migration. JSON values are replaced, never edited in place."""

import secrets
from datetime import datetime
from typing import Any

from sqlalchemy import JSON, Index, MetaData, String, UniqueConstraint, false, text
from sqlmodel import Field, SQLModel

from kbcheck.domain.articles import Importance, Layout
from kbcheck.domain.judging import Outcome, Turn
from kbcheck.domain.kinds import Kind
from kbcheck.domain.questions import Life, Origin, Review, fact_digest
from kbcheck.domain.results import Change, RunKind, RunStatus
from kbcheck.domain.runs import now


def new_id() -> str:
    """A random id. It starts with a letter, so that no spreadsheet reads it as a number."""
    return "q" + secrets.token_hex(6)


def json_field(empty: type | None = None, **column: str) -> Any:
    if empty is None:
        return Field(default=None, sa_type=JSON(none_as_null=True))
    # Pydantic reads a factory's signature for each new row. For `list` itself that calls `ast.parse`, which can raise
    # SystemError in Python 3.11 when two threads are in it.
    return Field(default_factory=lambda: empty(), sa_type=JSON, sa_column_kwargs=column)


def _added_text() -> Any:
    """A column that a migration added, which needs a default in the database for the rows from before."""
    return Field(default="", sa_column_kwargs={"server_default": ""})


def _word(default: str | None) -> Any:
    return Field(default=default, sa_type=String)


class Record(SQLModel):
    """Keeps our tables apart from those of a program that imports us and uses SQLModel itself."""

    metadata = MetaData()


class Article(Record, table=True):
    __table_args__ = (UniqueConstraint("account", "path", name="one_article_a_path"),)

    id: str = Field(default_factory=new_id, primary_key=True)
    account: str
    path: str
    name: str = ""
    source_key: str = _added_text()
    """What its website or wiki knows it by, which outlasts a new title or path. A file in a folder has none."""
    url: str = _added_text()
    """Its live page."""
    owner: str = _added_text()
    version_id: str = ""
    """The current version. The quote of every question that is not retired has been located in it."""
    bytes_hash: str = ""
    extractor: str = ""
    """With `bytes_hash`, the key under which the current version's extraction is cached."""
    places: list[str] = json_field(list)
    """Its pages, slides or sections."""
    size: int = 0
    """Characters of text."""
    warnings: list[str] = json_field(list)
    importance: Importance | None = _word(None)
    importance_reason: str = ""
    filled: int = 0
    """The budget when questions were last generated. The model is not asked for more until the budget grows."""
    edited: list[int] = json_field(list)
    """Passages of the current version, by index, that changed and still wait for a question."""
    removed_at: datetime | None = None


class ArticleVersion(Record, table=True):
    __tablename__ = "article_version"

    id: str = Field(default_factory=new_id, primary_key=True)
    article_id: str = Field(foreign_key="article.id", index=True)
    bytes_hash: str
    text_hash: str
    extractor: str
    first_seen: datetime = Field(default_factory=now)
    layout: Layout = _word("sections")
    blocks: list[dict[str, Any]] = json_field(list)
    history: dict[str, list[dict[str, str]]] = json_field(dict)
    """For each edited passage, by index: its earlier texts, newest first, as {'text', 'until'}."""


class Question(Record, table=True):
    __table_args__ = (Index("questions_of_account", "account", "kind", "life"),)

    id: str = Field(default_factory=new_id, primary_key=True)
    account: str
    article_id: str | None = Field(default=None, foreign_key="article.id", index=True)
    kind: RunKind = _word("questions")
    origin: Origin = _word("generated")
    review: Review = _word("unreviewed")
    life: Life = _word("active")
    revision_id: str = ""
    fact: str = ""
    """A digest of the current wording and expected answer."""
    source: str = ""
    """The file that a given question came from. Empty for one that lives in the database."""
    key: str = ""
    """Identifies a row of a questions file from one run to the next, or a question among those made from its parent."""
    position: int = 0
    """Its priority in the article's budget: the lowest are tested first, and the highest set aside first."""
    span: list[int] = json_field(list)
    """The range of passages, by index in the article's current version, that its quote covers."""
    location: str = ""
    outdated: bool = False
    """Its source changed in a way that needs a model to revise it. It is not asked until then."""
    retired_reason: str = ""
    retired_in: str | None = Field(default=None, index=True)
    """The run that retired it."""
    parent_id: str = _added_text()
    """The direct question, or the deleted fact, that it was made from."""
    basis: str = _added_text()
    """A digest of that parent as it then read."""
    tried: dict[str, str] = json_field(dict, server_default="{}")
    """Digests of what a model has been asked about it already, by purpose, so that no run pays for that again."""


class QuestionRevision(Record, table=True):
    """One wording of a question. An edit adds a revision, so past runs still show what they asked."""

    __tablename__ = "question_revision"

    id: str = Field(default_factory=new_id, primary_key=True)
    question_id: str = Field(foreign_key="question.id", index=True)
    wording: str
    expected: str
    alternatives: list[str] = json_field(list)
    quote: str = ""
    passage: str = ""
    """The text around the quote."""
    headings: list[str] = json_field(list)
    earlier: list[dict[str, str]] = json_field(list)
    """What the source said before, newest first, as {'text', 'until'}."""
    query: str = ""
    options: dict[str, str] = json_field(dict)
    article: str = ""
    """The article that a given question names."""
    version_id: str = ""
    generator: str = ""
    created_at: datetime = Field(default_factory=now)
    kind: Kind = Field(default="direct", sa_type=String, sa_column_kwargs={"server_default": "direct"})
    """`GivenQuestion` explains this and the fields below."""
    history: list[dict[str, str]] = json_field(list, server_default="[]")
    scope: str = _added_text()
    audience: str = _added_text()
    stands_for: str = _added_text()

    @property
    def turns(self) -> tuple[Turn, ...]:
        return tuple(Turn(**turn) for turn in self.history)

    @property
    def answer(self) -> str:
        """The expected answer; for a multiple-choice check, its option's text."""
        return self.options.get(self.expected, self.expected)

    @property
    def shown_answer(self) -> str:
        return f"{self.expected}. {self.answer}" if self.options else self.expected

    @property
    def fact(self) -> str:
        """A digest of the wording and the expected answer, which `Question.fact` copies from the current revision."""
        return fact_digest(self.wording, self.shown_answer)


_RUNNING = text("status = 'running'")


class Run(Record, table=True):
    __table_args__ = (
        Index("one_run_an_account", "account", unique=True, sqlite_where=_RUNNING, postgresql_where=_RUNNING),
        Index("runs_by_time", "account", "started_at"),
    )

    id: str = Field(primary_key=True)
    account: str
    kind: RunKind = _word("questions")
    name: str = ""
    bot: str = ""
    status: RunStatus = _word("running")
    stop_reason: str = ""
    started_by: str = ""
    started_at: datetime = Field(default_factory=now)
    finished_at: datetime | None = None
    flow_run_id: str = ""
    settings: dict[str, Any] = json_field(dict)
    request: dict[str, Any] = json_field(dict)
    owner: str = ""
    """A token that only the process which holds the run knows. Every write checks it."""
    process: dict[str, Any] = json_field(dict)
    heartbeat: datetime = Field(default_factory=now)
    deadline: datetime = Field(default_factory=now)
    cancel_requested: bool = False
    quota_day: str = ""
    reserved: int = 0
    """Quota taken and not yet spent. What is left goes back when the run ends."""
    planned: bool = False
    sweep: int = Field(default=0, sa_column_kwargs={"server_default": "0"})
    """The most questions that it may ask outside the budgets."""
    engine: str = ""
    generator: str = ""
    judge: str = ""
    usage: dict[str, int] = json_field(dict)
    cost: float | None = None
    notes: list[str] = json_field(list)
    skipped: list[str] = json_field(list)
    left_out: list[str] = json_field(list)
    undelivered: list[str] | None = json_field()
    """What went wrong in sending its notifications."""
    totals: dict[str, Any] = json_field(dict)
    """Its headline figures, so that a list of runs reads no results."""
    coverage: dict[str, Any] | None = json_field()
    """The fields of its `Coverage`."""
    standing: dict[str, Any] | None = json_field()
    """The figures of the whole knowledge base when the run ended, which make up the trend."""


class RunArticle(Record, table=True):
    """An article's share of a run's plan."""

    __tablename__ = "run_article"

    run_id: str = Field(foreign_key="run.id", primary_key=True)
    path: str = Field(primary_key=True)
    article_id: str | None = Field(default=None, foreign_key="article.id", index=True)
    version_id: str = ""
    allowance: int = 0
    """How many questions it may be asked."""
    cut: bool = False
    """The quota gave it fewer than it wanted."""
    ready: bool = False
    """Whether its questions have been chosen, or it is known to be unreadable, so that a resume can skip that work."""
    note: dict[str, Any] = json_field(dict)


class RunItem(Record, table=True):
    __tablename__ = "run_item"

    id: int = Field(default=None, primary_key=True)
    run_id: str = Field(foreign_key="run.id", index=True)
    question_id: str = Field(foreign_key="question.id", index=True)
    revision_id: str = Field(foreign_key="question_revision.id")
    batch: str
    """Names the group that moves through the steps together: an article's questions, or a few given ones."""
    article_path: str = ""
    article_name: str = ""
    location: str = ""
    explored: bool = False
    """It is asked outside the budgets."""
    stays_open: bool = Field(default=False, sa_column_kwargs={"server_default": false()})
    """It checks a fact in a sweep, so a failure is open even if it never passed."""
    ambiguous: str = ""
    change: Change | None = _word(None)
    """This and the fields below are set when the run is aggregated."""
    passed_before: bool | None = None
    failing_since: datetime | None = None
    flaky: bool = False
    judge_noise: bool = False
    open: bool = False
    accepted: str = ""
    right_source: bool | None = None
    diagnosis: dict[str, str] | None = json_field()
    beyond_noise: bool | None = None
    """Passing on a re-ask doesn't excuse it, given the run's other results."""


class Attempt(Record, table=True):
    id: int = Field(default=None, primary_key=True)
    item_id: int = Field(foreign_key="run_item.id", index=True)
    number: int = 0
    """0 for the answer that is scored; from 1 for the re-asks. A later row of a number replaces a failed one."""
    at: datetime = Field(default_factory=now)
    response: str = ""
    sources: list[str] = json_field(list)
    latency: float | None = None
    transcript: list[dict[str, str]] = json_field(list)
    error: str = ""


class Verdict(Record, table=True):
    id: int = Field(default=None, primary_key=True)
    attempt_id: int = Field(foreign_key="attempt.id", index=True)
    accurate: bool = False
    accuracy_reason: str = ""
    complete: bool = False
    completeness_reason: str = ""
    relevant: bool = False
    relevance_reason: str = ""
    answered: bool = True
    contradicted: bool = False
    judge: str = ""
    prompt_version: str = ""
    input_tokens: int = 0
    output_tokens: int = 0
    error: str = ""
    findings: list[dict[str, Any]] | None = json_field()
    """The fields of each `Finding`, the supported ones too."""
    ruling: dict[str, Any] | None = json_field()
    """The fields of the `Ruling` on this reply. It is kept here too, so that it outlasts the reply's text."""


class Latest(Record, table=True):
    """The last judged result for a question and a bot. `domain.runs.Previous` explains the fields."""

    question_id: str = Field(foreign_key="question.id", primary_key=True)
    bot: str = Field(primary_key=True)
    item_id: int = Field(default=0, foreign_key="run_item.id")
    at: datetime = Field(default_factory=now)
    thirds: int = 0
    outcome: Outcome = _word("wrong")
    steady: bool = False
    answer: str = ""
    fact: str = ""
    judge: str = ""
    failing_since: datetime | None = None
    open: bool = False
    accepted: str = ""


class Tested(Record, table=True):
    """When a bot was last tested on an article. The article is pending while its version is not `version_id`."""

    article_id: str = Field(foreign_key="article.id", primary_key=True)
    bot: str = Field(primary_key=True)
    version_id: str = ""
    """The last version that was tested in full."""
    at: datetime = Field(default_factory=now)


_IN_FORCE = text("undone_at IS NULL")


class Decision(Record, table=True):
    __table_args__ = (
        Index(
            "decided_once",
            *("account", "subject", "action", "seen"),
            unique=True,
            sqlite_where=_IN_FORCE,
            postgresql_where=_IN_FORCE,
        ),
    )

    id: int = Field(default=None, primary_key=True)
    account: str
    action: str
    """Such as accept, reject, agree, disagree or dismiss."""
    subject: str
    """The id of the question, or of whatever else it is about. Never text."""
    seen: str = ""
    """Identifies what the person had before them, as a digest or an id."""
    item_id: int | None = Field(default=None, foreign_key="run_item.id")
    passed: bool | None = None
    """The person's own verdict, where they agreed or disagreed."""
    was: str = ""
    """A rejected question's state before, which an undo gives back."""
    note: str = ""
    by: str = ""
    at: datetime = Field(default_factory=now)
    undone_by: str = ""
    undone_at: datetime | None = None


class Digest(Record, table=True):
    """An owner's last digest, against which the next one tells what is new."""

    account: str = Field(primary_key=True)
    owner: str = Field(primary_key=True)
    bot: str = Field(primary_key=True)
    keys: list[str] = json_field(list)
    """The ids of the questions and conflicts in it."""


class Quota(Record, table=True):
    account: str = Field(primary_key=True)
    day: str = Field(primary_key=True)
    used: int = 0
