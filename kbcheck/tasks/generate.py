"""Step 4: bring an article's questions up to date, and add them to the run."""

from dataclasses import asdict, dataclass

from kbcheck.articles.selection import budget_of, importance_of
from kbcheck.domain.errors import CallError
from kbcheck.domain.results import ArticleNote
from kbcheck.domain.runs import RunRequest
from kbcheck.engines.base import RULES
from kbcheck.orchestration.tracking import step
from kbcheck.questions.budget import QuestionSet
from kbcheck.questions.kinds.base import Material
from kbcheck.runs.clients import Clients
from kbcheck.runs.kinds import material_of, of_every_kind
from kbcheck.runs.values import Batch, ChosenArticle, Plan, PlannedArticle
from kbcheck.store.questions import StoredQuestion
from kbcheck.store.runs import RunQuestion
from kbcheck.store.tables import RunArticle
from kbcheck.tasks.plan import new_share, reserve


@dataclass(frozen=True)
class _Written:
    material: Material
    questions: list[StoredQuestion]
    """Those of all the run's kinds, in the order in which they get quota."""


@step
async def generate(clients: Clients, request: RunRequest, article: PlannedArticle, plan: Plan) -> Batch:
    """Have questions written for an article's vacancies and changed passages, and choose those to ask."""
    share = article.share
    if (written := await _bring_up_to_date(clients, request, article)) is None:
        clients.lease.save(share)
        return Batch(article.label, [])
    chosen = [stored for stored in written.questions if stored.question.id not in plan.question_ids]
    if (over := len(chosen) - share.allowance) > 0 and not share.cut:
        # People may have added questions since the plan was made.
        share.allowance += reserve(clients, request, over)
        if len(chosen) > share.allowance:
            share.cut = True
            clients.log.leave_out(f"{share.path}: the quota allows {share.allowance} of {len(chosen)} questions.")
    chosen = chosen[: share.allowance]
    questions = [RunQuestion.new(clients.run.id, stored, article.record) for stored in chosen]
    for question in questions:
        question.item.batch = article.label
    _point_out_other_engine(clients, chosen)
    _describe(clients, request, share, written, chosen if share.cut else written.questions)
    clients.lease.save(share, *(question.item for question in questions), **clients.log.columns())
    return Batch(article.label, questions)


@step
async def generate_for_review(clients: Clients, request: RunRequest, article: ChosenArticle) -> RunArticle:
    """Have an article's questions written, with no plan to ask them."""
    share = new_share(clients.run.id, article)
    if article.record:
        clients.log.count("generate", more=1)
        if written := await _bring_up_to_date(clients, request, PlannedArticle(article.record, share)):
            _describe(clients, request, share, written, written.questions)
    clients.lease.save(share)
    return share


async def _bring_up_to_date(clients: Clients, request: RunRequest, article: PlannedArticle) -> _Written | None:
    """None when the model failed on this article, which its note then says."""
    record, share, settings = article.record, article.share, clients.settings.articles
    if (budget := budget_of(record, settings)) is None:
        return None
    scope = settings.rule_for(record.path).scope or ""
    question_set = QuestionSet(clients.database, clients.engine, record, scope, budget, clients.lease.save)
    room = min(share.allowance, budget) if share.cut else budget
    try:
        if request.regenerate and room:
            question_set.clear(clients.run.id)
        await question_set.bring_up_to_date(room, clients.run.id)
        material = material_of(clients, record, budget, question_set.questions)
        material.warnings.extend(question_set.warnings)
        questions = await of_every_kind(clients, request, material, share.allowance if share.cut else None)
    except CallError as error:
        share.note = asdict(ArticleNote(share.path, record.name, error=f"Its questions could not be written: {error}"))
        return None
    clients.log.count("generate", done=1)
    return _Written(material, questions)


def _describe(
    clients: Clients, request: RunRequest, share: RunArticle, written: _Written, asked: list[StoredQuestion]
) -> None:
    """Put what the report says about the article into its share of the plan."""
    material, settings = written.material, clients.settings.articles
    article, covered = material.article, {stored.question.location for stored in asked}
    remarks = material.warnings.copy()
    if material.budget and not share.cut and not material.direct:
        remarks.append(f"{clients.engine.generator} found no good question in it, so it is not tested.")
    # Such an article is not one that has been emptied, so the gates must not count it as untested.
    is_unsuited = material.direct and not share.cut and all(own.revision.kind == "removed" for own in asked)
    # An article from which nothing was deleted is not expected to give a `removed` question.
    if is_unsuited and not asked and set(request.kinds or clients.settings.kinds) != {"removed"}:
        remarks.append("It gave no question of the chosen kinds.")
    by_rule = settings.rule_for(article.path).importance is not None
    note = ArticleNote(
        share.path,
        article.name,
        importance_of(article, settings),
        "Set in the settings." if by_rule else article.importance_reason,
        0 if is_unsuited else material.budget,
        len(article.places),
        tuple(place for place in article.places if place not in covered),
        tuple(article.warnings),
        " ".join(material.gaps) if clients.bot else "",
        remarks=tuple(remarks),
    )
    share.note, share.ready, share.version_id = asdict(note), True, article.version_id


def _point_out_other_engine(clients: Clients, questions: list[StoredQuestion]) -> None:
    if clients.engine.generator == RULES:
        return  # Writing them afresh would only make them plainer.
    generators = {stored.revision.generator for stored in questions if not stored.curated}
    for other in sorted(generators - {clients.engine.generator, ""}):
        clients.log.note(
            f"Some stored questions were written by {other}, not by {clients.engine.generator}. "
            "Run with --regenerate to write them afresh."
        )
