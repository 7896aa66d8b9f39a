"""A run's results, as every report format and front receives them."""

from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any, Literal

from kbcheck.domain.articles import Importance
from kbcheck.domain.conflicts import Conflict
from kbcheck.domain.facts import Coverage, SectionCoverage
from kbcheck.domain.judging import Criterion, Finding, Judgment, Turn, Usage
from kbcheck.domain.kinds import Kind

RunKind = Literal["questions", "facts", "grade"]
RunStatus = Literal["running", "completed", "incomplete", "cancelled", "failed"]
Status = Literal["pending", "answered", "judged", "error"]
Cause = Literal[
    "leak",
    "invented",
    "false_premise",
    "stale",
    "possible_conflict",
    "wrong_fact",
    "no_answer",
    "wrong_source",
    "incomplete",
]
Change = Literal["regressed", "fixed", "still_failing", "new", "unchanged", "errored"]


@dataclass(frozen=True, slots=True)
class Diagnosis:
    cause: Cause
    explanation: str
    """Such as 'The bot still gives the old value, $300. benefits.pdf, page 2, now says $350.'"""
    other_quote: str = ""
    """The earlier version's text (stale), or the passage that gives the bot's figure (possible conflict)."""
    other_location: str = ""


@dataclass(frozen=True, slots=True)
class Ruling:
    """A person's verdict on a reply, which wins over the judge's."""

    passed: bool
    by: str
    at: str
    """In ISO form."""
    decision: int

    def over(self, judged: Judgment) -> Judgment:
        if judged.passed == self.passed:
            return judged
        said = f"{self.by or 'Someone'} overruled the judge on {self.at[:10]}"
        if not self.passed:
            return replace(judged, accuracy=Criterion(False, f"{said}: this answer is wrong."), supported=())
        right = Criterion(True, f"{said}: this answer is right.")
        met = {"accuracy": right, "completeness": right, "relevance": judged.relevance if judged.answered else right}
        return replace(judged, **met, answered=True, contradicted=False, findings=())  # type: ignore[arg-type]


@dataclass(slots=True)
class Result:
    """One question in one run."""

    question_id: str
    question: str
    expected: str
    article_id: str = ""
    article_name: str = ""
    article_url: str = ""
    """The article's live page, where it comes from a website or a wiki."""
    article_owner: str = ""
    evidence: str = ""
    location: str = ""
    query: str = ""
    """In a fact suite, what the bot was asked."""
    kind: Kind = "direct"
    audience: str = ""
    """Who asked, where the question names an audience."""
    status: Status = "pending"
    response: str = ""
    sources: tuple[str, ...] = ()
    latency: float | None = None
    transcript: tuple[Turn, ...] = ()
    judgment: Judgment | None = None
    """The verdict that counts: the judge's, unless a person has overruled it."""
    ruling: Ruling | None = None
    overruled: bool = False
    error: str = ""
    diagnosis: Diagnosis | None = None
    right_source: bool | None = None
    """Whether the bot cited the question's article. None when it cited nothing, or the question has no article."""
    change: Change | None = None
    passed_before: bool | None = None
    """The last judged result for the same bot, if there is one."""
    failing_since: datetime | None = None
    flaky: bool = False
    """It failed, and passed when asked again."""
    judge_noise: bool = False
    """The same answer as last time got a different verdict."""
    open: bool = False
    """A regression or stale answer that has neither passed since nor been accepted."""
    accepted: str = ""
    """The note with which someone accepted the failure."""
    explored: bool = False
    """Asked outside the budgets, by a sweep or `explore`, and so in neither the pass rate nor the accuracy."""
    ambiguous: str = ""
    """Why it is flagged and not scored: the same question has another expected answer."""

    @property
    def findings(self) -> tuple[Finding, ...]:
        """The reply's claims that an article contradicts, or that none supports."""
        return self.judgment.findings if self.judgment else ()

    @property
    def found_by_new_judge(self) -> bool:
        """It starts to fail and yet is no regression, since the last judge may have passed the same fault."""
        starts = self.change == "unchanged" and self.failing_since is not None
        return starts and not (self.flaky or self.judge_noise or self.overruled)

    @property
    def scored(self) -> bool:
        """Whether it counts in the headline figures."""
        return self.judgment is not None and not self.explored and not self.ambiguous


@dataclass(frozen=True, slots=True)
class ArticleNote:
    """What a run found out about one article, beside its results."""

    article_id: str
    name: str
    importance: Importance | None = None
    importance_reason: str = ""
    budget: int = 0
    places: int = 0
    """How many pages, slides or sections it has."""
    uncovered: tuple[str, ...] = ()
    """Those that have no question."""
    warnings: tuple[str, ...] = ()
    """What of it was not read."""
    error: str = ""
    """Why it could not be read, ranked or given questions."""
    unasked: int = 0
    """Where it was to be tested and got no question, how many questions the gates count against it."""
    sections: tuple[SectionCoverage, ...] = ()
    """Its pages, slides or sections that have facts, in reading order."""
    remarks: tuple[str, ...] = ()
    """Why it has fewer questions than it might."""

    @property
    def coverage(self) -> Coverage:
        return sum((section.coverage for section in self.sections), Coverage())


@dataclass(frozen=True, slots=True)
class Retired:
    question_id: str
    article_id: str
    question: str
    reason: str


@dataclass(frozen=True, slots=True)
class Standing:
    """The whole knowledge base at one time: the latest result of every active question, for one bot."""

    run: str
    at: datetime
    judged: int
    accuracy: float | None
    pass_rate: float | None
    wrong: int
    unanswered: int
    open: int
    """Open regressions and stale answers."""
    to_withhold: int = 0
    """How many of the judged questions a refusal would pass."""
    withheld: int = 0
    """How many of those passed."""

    @property
    def passed(self) -> int:
        return self.judged - self.wrong - self.unanswered


@dataclass(slots=True)
class Report:
    run: str
    kind: RunKind
    status: RunStatus
    started_at: datetime
    results: list[Result]
    name: str = ""
    nightly: bool = False
    """The run took its share of the rotation through the knowledge base."""
    update: bool = False
    """The run took the articles that had changed."""
    gates: dict[str, Any] = field(default_factory=dict)
    """The `[gates]` settings that it is held to."""
    account: str = ""
    bot: str = ""
    started_by: str = ""
    finished_at: datetime | None = None
    engine: str = ""
    generator: str = ""
    judge: str = ""
    usage: Usage = field(default_factory=Usage)
    cost: float | None = None
    """None when the price is unknown."""
    stop_reason: str = ""
    """Why the run is not `completed`, and what to do."""
    articles: list[ArticleNote] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)
    """Files that were passed over, each with the reason."""
    left_out: list[str] = field(default_factory=list)
    """What the quota or another limit cut from the plan."""
    conflicts: list[Conflict] = field(default_factory=list)
    """The conflicts between articles that are open now."""
    retired: list[Retired] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    """Things a reader should know, such as a judge that differs from last time's."""
    undelivered: list[str] = field(default_factory=list)
    """What went wrong in sending its notifications."""
    trend: list[Standing] = field(default_factory=list)
    """The whole base after each recent run, oldest first, ending with this run."""
    sweep: bool = False
    """It was asked to sweep the facts."""
    coverage: Coverage | None = None
    """When the run ended: of the articles that it named, or else of the whole base. None where there are no facts."""
    sweep_command: str = ""
    """What checks the rest of those facts."""
