"""Step 3: bring an article's questions up to date, and add them to the run's plan."""

import asyncio
from dataclasses import asdict

from kbcheck.domain.errors import CallError
from kbcheck.domain.results import ArticleNote
from kbcheck.questions.budget import Stock
from kbcheck.questions.selection import budget_of, importance_of
from kbcheck.store.questions import Stored
from kbcheck.store.tables import RunArticle
from kbcheck.tasks.context import RunContext, current
from kbcheck.tasks.plan import entry_for
from kbcheck.tasks.tracked import step


@step
async def generate(path: str) -> int:
    """Returns how many questions the article is to be asked."""
    context = current()
    planned = context.plans[path]
    if (stock := await _restock(context, planned)) is None:
        context.lease.save(planned)
        return 0
    given = (
        {entry.item.question_id for own in context.batches.values() for entry in own} if context.request.checks else ()
    )
    chosen = [stored for stored in stock.askable if stored.question.id not in given]
    if (over := len(chosen) - planned.allowance) > 0 and not planned.cut:
        # Open failures and people's own questions stay, even past the budget.
        planned.allowance += context.reserve(over)
        if len(chosen) > planned.allowance:
            planned.cut = True
            cut = f"{path}: the quota allows {planned.allowance} of {len(chosen)} questions."
            context.run.left_out = [*context.run.left_out, cut]
    chosen = chosen[: planned.allowance]
    entries = [entry_for(context, stored, path, stock.article) for stored in [*chosen, *stock.explored]]
    for entry in entries[len(chosen) :]:
        entry.item.explored = True
    _point_out_other_engine(context, chosen)
    _describe(context, planned, stock, chosen if planned.cut else stock.askable)
    context.lease.save(planned, *(entry.item for entry in entries), left_out=context.run.left_out)
    context.batches[path] = entries
    return len(entries)


@step
async def write_only(path: str) -> int:
    """Returns how many questions the article has."""
    context = current()
    if (stock := await _restock(context, context.plans[path])) is None:
        return 0
    _describe(context, context.plans[path], stock, stock.askable)
    return len(stock.askable)


async def _restock(context: RunContext, planned: RunArticle) -> Stock | None:
    """None when the model failed on this article, which its note then says."""
    article, settings = context.article_of(planned), context.settings.articles
    if (budget := budget_of(article, settings)) is None:
        return None
    scope = settings.rule_for(article.path).scope or ""
    stock = Stock(context.database, context.engine, article, scope, budget, context.lease.save, context.lull.wait)
    room = planned.allowance if planned.cut else budget
    context.check_cost()
    try:
        if context.request.regenerate and room:
            stock.clear(context.run.id)
        await stock.bring_up_to_date(room, context.run.id)
        if planned.explore:
            await stock.explore(planned.explore)
    except CallError as error:
        note = ArticleNote(planned.path, article.name, error=f"Its questions could not be written: {error}")
        planned.note = asdict(note)
        return None
    await asyncio.sleep(0)  # A cancellation that the writer put off ends the step here.
    context.count("generate", done=1)
    return stock


def _describe(context: RunContext, planned: RunArticle, stock: Stock, asked: list[Stored]) -> None:
    article, settings = stock.article, context.settings.articles
    explored = [s for s in stock.questions if s.question.origin == "explored" and s.question.life != "retired"]
    covered = {stored.question.location for stored in [*asked, *explored]}
    warnings = [*article.warnings, *stock.warnings]
    if stock.budget and not planned.cut and not asked:
        warnings.append(f"{context.engine.generator} found no good question in it, so it is not tested.")
    by_rule = settings.rule_for(article.path).importance is not None
    note = ArticleNote(
        planned.path,
        article.name,
        importance_of(article, settings),
        "Set in the settings." if by_rule else article.importance_reason,
        stock.budget,
        len(article.places),
        tuple(place for place in article.places if place not in covered),
        tuple(warnings),
    )
    planned.note, planned.ready, planned.version_id = asdict(note), True, article.version_id


def _point_out_other_engine(context: RunContext, questions: list[Stored]) -> None:
    generators = {stored.revision.generator for stored in questions if not stored.curated}
    for other in sorted(generators - {context.engine.generator, ""}):
        context.note(
            f"Some stored questions were written by {other}, not by {context.engine.generator}. "
            "Run with --regenerate to write them afresh."
        )
