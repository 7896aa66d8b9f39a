"""Step 3: take quota for what the planner wants to ask, and store the plan so that a resumed run follows it."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace

from kbcheck.articles.selection import ArticleSelection, budget_of, importance_of, is_pending, lost_restriction
from kbcheck.config.settings import Settings
from kbcheck.domain.errors import Refused
from kbcheck.domain.facts import Coverage
from kbcheck.domain.results import ArticleNote
from kbcheck.domain.runs import RunRequest
from kbcheck.domain.text import plural
from kbcheck.extractors.read import EXTRACTOR_VERSION
from kbcheck.orchestration.tracking import step
from kbcheck.questions.budget import most_to_ask
from kbcheck.questions.given import Given, register
from kbcheck.questions.kinds import chosen_kinds
from kbcheck.questions.kinds.base import Material
from kbcheck.questions.versions import file_name
from kbcheck.runs.clients import LocalClients
from kbcheck.runs.due import due_in, reach_of
from kbcheck.runs.kinds import material_of, of_deleted_articles
from kbcheck.runs.planner import ArticleDemand, Demand, Due, allocate, sweep_size
from kbcheck.runs.values import ChosenArticle, Plan, PlannedArticle, in_batches
from kbcheck.store.articles import all_articles, last_tested
from kbcheck.store.fact_tables import StoredFact
from kbcheck.store.facts import FactState, checks_of, facts_of
from kbcheck.store.questions import (
    StoredQuestion,
    by_id,
    of_article,
    records,
    without_article,
)
from kbcheck.store.runs import RunQuestion, entries_of_run, planned_articles
from kbcheck.store.tables import Article, RunArticle
from kbcheck.tasks.ask import by_ask, unasked
from kbcheck.tasks.sweep import no_longer_ambiguous

GIVEN_IN_A_BATCH = 20


@step
async def make_plan(
    clients: LocalClients, request: RunRequest, selection: ArticleSelection | None, articles: Sequence[ChosenArticle]
) -> Plan:
    """Decide how many questions each article gets, and which of the given questions are asked."""
    run, database = clients.run, clients.database
    tested = last_tested(database, run.account, run.bot)
    if request.selection == "changed":
        # Changed bytes may have turned out to hold the same text.
        articles = [article for article in articles if is_pending(article.record, tested)]
    readable = {article.path: article.record for article in articles if article.record}
    known = all_articles(database, run.account) | readable

    given = _given_questions(clients, request, selection, known, {record.id for record in readable.values()})
    articles_by_id = {record.id: record for record in known.values()}
    asks = by_ask(
        [_as_given(run.id, own, articles_by_id.get(own.question.article_id or "")) for own in given.questions]
    )
    given_ids = {stored.question.id for stored in given.questions}
    demands = [
        _demand_of(clients, request, article, article.record, given_ids, pending=is_pending(article.record, tested))
        for article in articles
        if article.record
    ]
    due = [own for article in articles for own in due_in_plan(clients, request, article) if own.id not in given_ids]
    # A question that is asked again by its id is outside its budget too, and `Plan.sweep` counts all of those.
    named = sum(question.item.explored for ask in asks for question in ask)
    demand = Demand(request.selection, [*map(len, asks)], demands, sweep_size(due, reach_of(clients.settings, request)))
    allocation = allocate(demand, reserve(clients, request, demand.total))

    for line in allocation.left_out:
        clients.log.leave_out(line)
    missed = _missed(clients.settings, selection, known) if selection and not request.recheck else []
    shares = {article.path: new_share(run.id, article) for article in (*missed, *articles)}
    for path, allowed in allocation.shares.items():
        shares[path].allowance, shares[path].cut = allowed.questions, allowed.cut
    questions = []
    for number, ask in enumerate(asks[: allocation.asks]):
        for question in ask:
            question.item.batch = f"given {number // GIVEN_IN_A_BATCH + 1:04}"
            questions.append(question)
    planned = [*records([*given.questions, *given.dropped]), *shares.values(), *(own.item for own in questions)]
    coverage = asdict(_unread(selection, known))
    clients.lease.save(*planned, planned=True, sweep=named + demand.sweep, coverage=coverage, **clients.log.columns())
    clients.log.count("generate", more=len(readable))
    waiting = [PlannedArticle(record, shares[path]) for path, record in readable.items()]
    return Plan(in_batches(questions), waiting, named + demand.sweep, allocation.sweep)


@step
async def resume_plan(clients: LocalClients, request: RunRequest, ranked: Sequence[ChosenArticle]) -> Plan:
    """Load a stopped run's plan and results, and take quota for all that it has yet to ask."""
    run, database = clients.run, clients.database
    batches = in_batches(entries_of_run(database, run.id))
    # By id, since an article may have been renamed while the run was stopped.
    known = {article.id: article for article in all_articles(database, run.account).values()}
    errors = {article.record.id: article for article in ranked if article.record and article.error}
    waiting = []
    for share in planned_articles(database, run.id):
        if share.article_id in errors:
            share.note = new_share(run.id, errors[share.article_id]).note
        if share.article_id and not share.ready:
            waiting.append(PlannedArticle(known[share.article_id], share))
    demand = Demand(
        asks=[len(ask) for batch in batches for ask in unasked(batch.questions)],
        articles=[ArticleDemand(own.label, own.share.allowance) for own in waiting],
        sweep=max(0, run.sweep - sum(own.item.explored for batch in batches for own in batch.questions)),
    )
    allocation = allocate(demand, granted := reserve(clients, request, demand.total))
    if allocation.left_out:
        owed = demand.total - demand.sweep
        raise Refused(
            f"The run has up to {owed:,} questions to go, and today's quota has {granted:,} left. "
            "Resume it tomorrow, or raise limits.questions_per_day."
        )
    clients.log.count("generate", more=len(waiting))
    return Plan(batches, waiting, run.sweep, allocation.sweep)


def reserve(clients: LocalClients, request: RunRequest, wanted: int) -> int:
    """Take up to `wanted` questions from today's quota. Returns how many were taken."""
    limits = clients.settings.limits
    return clients.lease.reserve(wanted, limits, leave=limits.held_back(request.selection))


def new_share(run_id: str, article: ChosenArticle) -> RunArticle:
    """An article's place in a plan, with no questions yet. Nothing more is to be done for an unreadable one."""
    record = article.record
    share = RunArticle(run_id=run_id, path=article.path, ready=record is None)
    if record:
        share.article_id, share.version_id = record.id, record.version_id
    if article.error:
        name = record.name if record else file_name(article.path)
        share.note = asdict(ArticleNote(article.path, name, error=article.error))
    return share


def stored_questions(clients: LocalClients, article: ChosenArticle, record: Article) -> list[StoredQuestion]:
    return of_article(clients.database, record.id) if article.questions is None else article.questions


def stored_facts(clients: LocalClients, article: ChosenArticle, record: Article) -> list[StoredFact]:
    """A dry run saves nothing, so what this run has listed is taken from memory."""
    if article.facts is None:
        return facts_of(clients.database, [record.id])
    return [fact for fact in article.facts if fact.listed]


def _missed(settings: Settings, selection: ArticleSelection, known: Mapping[str, Article]) -> list[ChosenArticle]:
    """What could not even be listed is as untested as what could not be read. So is what a restriction has lost."""
    missed = selection.missed.copy()
    if problem := lost_restriction(settings, selection, known):
        missed["articles.rules"] = problem
    return [ChosenArticle(path, "", None, error) for path, error in missed.items()]


def _unread(selection: ArticleSelection | None, known: Mapping[str, Article]) -> Coverage:
    """A run's coverage starts with the count of the articles whose facts nobody has listed."""
    paths = (selection.named or selection.listing.ids) if selection else []
    return Coverage(unread=sum(path not in known or known[path].extractor != EXTRACTOR_VERSION for path in paths))


def planned_material(clients: LocalClients, request: RunRequest, article: ChosenArticle, record: Article) -> Material:
    """An article's questions before the run writes any. One that isn't ranked counts at the highest budget."""
    if (budget := budget_of(record, clients.settings.articles)) is None:
        budget = clients.settings.articles.budgets.high
    questions = stored_questions(clients, article, record)
    material = material_of(clients, record, budget, questions, article.facts)
    direct = most_to_ask(record, questions, material.failing, budget, regenerate=request.regenerate)
    ready = [] if request.regenerate else material.direct[:direct]
    return replace(material, direct=ready, unwritten=direct - len(ready))


def _demand_of(
    clients: LocalClients,
    request: RunRequest,
    article: ChosenArticle,
    record: Article,
    given_ids: set[str],
    *,
    pending: bool,
) -> ArticleDemand:
    material = planned_material(clients, request, article, record)
    kinds = chosen_kinds(clients.settings, request.kinds)
    most, names = sum(kind.most(material) for kind in kinds), {kind.name for kind in kinds}
    asked_as_given = sum(
        own.question.id in given_ids and own.question.life == "active" and own.revision.kind in names
        for own in (*material.direct, *material.derived)
    )
    return ArticleDemand(
        article.path,
        max(0, most - asked_as_given),
        importance_of(record, clients.settings.articles),
        pending,
    )


def due_in_plan(clients: LocalClients, request: RunRequest, article: ChosenArticle) -> list[Due]:
    if (record := article.record) is None:
        return []
    states = []
    if request.sweep or request.regenerate or request.selection == "changed" or clients.settings.explore:
        checks = checks_of(clients.database, clients.run.bot, [record.id])
        facts = stored_facts(clients, article, record)
        given_up = [fact for fact in facts if fact.unaskable]
        if given_up and not request.regenerate:
            given_up = no_longer_ambiguous(clients, record, given_up, stored_questions(clients, article, record))
        for fact in given_up:
            fact.unaskable = False
        clients.lease.save(*given_up)
        states = [FactState(fact, checks.get(fact.id)) for fact in facts]
    return due_in(clients, record, states)


def _as_given(run_id: str, stored: StoredQuestion, article: Article | None) -> RunQuestion:
    question = RunQuestion.new(run_id, stored, article)
    question.item.explored = stored.question.origin == "explored" and stored.question.life == "dormant"
    return question


def _given_questions(
    clients: LocalClients,
    request: RunRequest,
    selection: ArticleSelection | None,
    known: Mapping[str, Article],
    read_ids: set[str],
) -> Given:
    """Those of the user's file and, in a run of the whole base, those that name no article or a deleted one."""
    run, given = clients.run, Given()
    if request.checks:
        given = register(clients.database, run.account, run.kind, request.checks, request.source, known, run.id)
        _point_out_differences(clients, request.source or "The questions file", given, read_ids)
    for question_id in request.recheck:
        stored = by_id(clients.database, run.account, question_id)
        # An outdated one is revised and asked with the rest of its article, which has changed.
        if stored and stored.question.life != "retired" and not stored.question.outdated:
            given.questions.append(stored)
    unowned = of_deleted_articles(clients, request, selection)
    if selection and request.selection != "changed" and selection.is_whole:
        unowned = [*without_article(clients.database, run.account), *unowned]
    ids = {stored.question.id for stored in given.questions}
    given.questions += [own for own in unowned if own.question.id not in ids]
    return given


def _point_out_differences(clients: LocalClients, file: str, given: Given, read_ids: set[str]) -> None:
    """Say where the run doesn't ask what the file holds."""
    log = clients.log
    if given.rejected:
        log.note(f"{file} has {plural(given.rejected, 'question')} that someone rejected, which no run asks.")
    if given.newer or given.outdated:
        changed = plural(given.newer + len(given.outdated), "question")
        log.note(f"{file} is older than the database for {changed}, whose newer form counts. Export it again.")
    if waiting := sum(stored.question.article_id not in read_ids for stored in given.outdated):
        count = plural(waiting, "given question")
        log.leave_out(f"{count} whose source has changed. Run `kbcheck questions generate` first.")
