"""Chooses an article's facts, and words a question for each, with the question model where that can help."""

import asyncio
import re
from collections import Counter
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace
from functools import cache, cached_property, partial
from types import MappingProxyType

from kbcheck.domain.articles import passages
from kbcheck.domain.facts import Fact
from kbcheck.domain.questions import Brief, Draft, Target
from kbcheck.domain.text import normalise, terms
from kbcheck.engines.embedded.ask.article import article_of
from kbcheck.engines.embedded.ask.critic import Rate, Shortlist
from kbcheck.engines.embedded.ask.expected import figure_of
from kbcheck.engines.embedded.ask.layout import in_its_sentence
from kbcheck.engines.embedded.ask.wordings import prompt_for, sound_ones, wordings
from kbcheck.text.facts import find_facts
from kbcheck.text.figures.stated import whole_figures

Propose = Callable[[Sequence[str], str], Awaitable[list[list[str]]]]
"""For each prompt, the model's questions that start with the given words, the likeliest first."""
Read = Callable[[str, str], Awaitable[str]]
"""The answer that a text, the second argument, gives to a question."""

_WEIGHTS = MappingProxyType({"figure": 3.0, "answer": 2.8, "contact": 2.0, "rule": 2.0, "step": 1.2, "statement": 1.0})
"""How much each kind of fact deserves a place in an article's budget."""
_WHETHER = "Can you tell me whether"


async def write_questions(brief: Brief, propose: Propose, read: Read, rate: Rate) -> list[Draft]:
    """One draft for each target, or else the best `brief.count`. The same brief always gives the same drafts."""
    writer = await asyncio.to_thread(_Writer, brief, propose, read, rate)
    return await (writer.for_targets(brief.targets) if brief.targets else writer.best(brief.count))


class _Writer:
    def __init__(self, brief: Brief, propose: Propose, read: Read, rate: Rate) -> None:
        self._brief, self._article = brief, article_of(brief.title, brief.scope, brief.chunks)
        self._propose, self._read, self._rate = propose, read, rate
        self._taken = {normalise(draft.question) for draft in brief.avoid}

    @cached_property
    def _facts(self) -> list[Fact]:
        return find_facts(passages(block for chunk in self._brief.chunks for block in chunk.blocks))

    async def best(self, count: int) -> list[Draft]:
        waiting = await asyncio.to_thread(self._by_worth, 3 * count)
        drafts: list[Draft] = []
        while waiting and (lacking := count - len(drafts)):
            chosen, waiting = waiting[:lacking], waiting[lacking:]
            drafts += filter(None, map(self._take, await self._drafts(chosen)))
        return drafts

    def _by_worth(self, most: int) -> list[Fact]:
        """The weightiest facts first, each choice making others of its section, sentence and value weigh less."""
        waiting = [fact for fact in self._facts if not any(_is_asked(fact, other) for other in self._brief.avoid)]
        used: Counter[object] = Counter()

        def value(fact: Fact) -> str:
            return fact.value if fact.has_value else fact.passage.text

        def worth(fact: Fact) -> float:
            crowding = 0.2 * used[fact.passage.block.headings] + 0.6 * used[fact.index] + 0.4 * used[value(fact)]
            return (
                _WEIGHTS[fact.kind] - crowding - 0.03 * len((fact.value if fact.column else fact.passage.text).split())
            )

        chosen: list[Fact] = []
        while waiting and len(chosen) < most:
            waiting.remove(fact := max(waiting, key=worth))
            used.update([fact.passage.block.headings, fact.index, value(fact)])
            chosen.append(fact)
        return chosen

    async def for_targets(self, targets: Sequence[Target]) -> list[Draft]:
        facts = await asyncio.to_thread(
            lambda: [[own.fact] if own.fact else self._edited_facts(own) for own in targets]
        )
        offers = iter(await self._drafts([fact for own in facts for fact in own]))
        found = (
            self._for_target(target, [next(offers) for _ in own]) for target, own in zip(targets, facts, strict=True)
        )
        return list(filter(None, found))

    def _for_target(self, target: Target, offers: list[list[Draft]]) -> Draft | None:
        """An edited passage is asked about what changed, and in its old words where those ask for that."""
        old = normalise(target.question)
        for draft in (draft for own in offers for draft in own) if old and old not in self._taken else ():
            is_only_figure = len(offers) == 1 and draft.fact and _asks_for_its_only_figure(old, draft.fact)
            if is_only_figure or normalise(draft.question) == old:
                return replace(draft, question=target.question)
        return next(filter(None, map(self._take, offers)), None)

    def _edited_facts(self, target: Target) -> list[Fact]:
        """The passage's facts whose value is new. Where only its words are, a question on all of it comes first."""
        passage, old_cells = target.passage, target.before.split(" | ")
        facts = [fact for fact in self._facts if fact.passage == passage] or find_facts([passage])
        new = [passage.text[slice(*figure.extent)] for figure in whole_figures(passage.text)]
        old = [target.before[slice(*figure.extent)] for figure in whole_figures(target.before)]
        starts = {
            figure.start
            for at, figure in enumerate(whole_figures(passage.text))
            if new[at] not in (old[at : at + 1] if len(old) == len(new) else old)
        }

        def is_new(fact: Fact) -> bool:
            if fact.column:
                return old_cells[fact.column : fact.column + 1] != [fact.value]
            return fact.has_value and (fact.start in starts or fact.value not in target.before)

        if changed := list(filter(is_new, facts)):
            return changed
        is_reworded = target.before and not passage.block.cells and all(fact.has_value for fact in facts)
        return [Fact("rule", passage, 0), *facts] if is_reworded and facts else facts

    async def _drafts(self, facts: Sequence[Fact]) -> list[list[Draft]]:
        """For each fact, its possible drafts, the best first.

        Where none of the model's questions will do, it is made to ask whether the sentence holds, which takes more of
        its words.
        """
        alone = {fact: in_its_sentence(fact) for fact in facts}
        lists = {
            fact: Shortlist(prompt, self._rate, cache(partial(self._is_exact, fact=fact)))
            for fact in facts
            if (prompt := prompt_for(alone[fact], self._article))
        }

        async def offer(fact: Fact, proposed: list[str]) -> None:
            sound = sound_ones(proposed, alone[fact], lists[fact].prompt)
            await lists[fact].offer(await self._on_target(alone[fact], sound))

        async def propose(some: list[Fact], opening: str) -> None:
            needed = list(dict.fromkeys(lists[fact].prompt for fact in some))
            proposed = dict(zip(needed, await self._propose(needed, opening) if needed else [], strict=True))
            await asyncio.gather(*(offer(fact, proposed[lists[fact].prompt]) for fact in some))

        await propose(list(lists), "")
        await propose([fact for fact, own in lists.items() if not (fact.has_value or own.is_settled)], _WHETHER)
        return [self._worded(fact, alone[fact], lists[fact].best_first() if fact in lists else []) for fact in facts]

    async def _on_target(self, fact: Fact, questions: list[str]) -> list[str]:
        """Where a sentence has several figures, a question that asks for another of them would fail a right bot."""
        if not figure_of(fact) or len(whole_figures(fact.passage.text)) < 2:
            return questions
        answers = await asyncio.gather(*(self._read(question, fact.passage.text) for question in questions))
        return [own for own, answer in zip(questions, answers, strict=True) if _is_the_figure(answer, fact)]

    def _worded(self, fact: Fact, alone: Fact, questions: Sequence[str]) -> list[Draft]:
        """Of the ways to put one question, those come first that no other sentence answers as well."""
        ways = (
            way
            for question in (*questions, "")
            for way in sorted(
                wordings(alone, self._article, question), key=lambda own: not self._is_exact(own[0], fact)
            )
        )
        # An FAQ's 'No.' needs the sentence after it.
        return [
            Draft(question, answer, answer if _runs_on(fact, answer) else fact.passage.text, fact)
            for question, answer in dict.fromkeys(ways)
        ]

    def _take(self, drafts: Sequence[Draft]) -> Draft | None:
        """The first whose wording is free."""
        taken = next((draft for draft in drafts if normalise(draft.question) not in self._taken), None)
        if taken:
            self._taken.add(normalise(taken.question))
        return taken

    def _is_exact(self, question: str, fact: Fact) -> bool:
        """An FAQ's question and a step's are made of other sentences' words, and can't single their own out."""
        return fact.kind in ("answer", "step") or self._article.singles_out(question, fact.passage)


def _is_the_figure(answer: str, fact: Fact) -> bool:
    """The reader may leave out the unit, so the digits decide where there are any."""
    digits = re.findall(r"\d+", fact.value)
    return set(digits) <= set(re.findall(r"\d+", answer)) if digits else fact.value.lower().split()[0] in answer.lower()


def _runs_on(fact: Fact, answer: str) -> bool:
    return fact.kind == "answer" and fact.passage.text in answer


def _asks_for_its_only_figure(asked: str, fact: Fact) -> bool:
    is_only = fact.kind == "figure" and len(whole_figures(fact.passage.text)) == 1 and not whole_figures(asked)
    return is_only and any(opening in asked for opening in ("how much", "how many", "how long"))


def _is_asked(fact: Fact, other: Draft) -> bool:
    """Two cells of a row with one value count as one fact."""
    if fact.passage.text not in other.quote:
        return False
    return not fact.has_value or set(terms(fact.value)) <= set(terms(other.expected))
