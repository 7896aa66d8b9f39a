"""Whether a reply gives one key point of the expected answer.

Rules compare figures, codes and addresses, since the model takes $30 for $300. The model compares meaning.
"""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Literal

from kbcheck.domain.text import normalise
from kbcheck.engines.embedded.judge import wording
from kbcheck.engines.embedded.judge.copies import swaps_and_for_or
from kbcheck.engines.embedded.judge.prompt import answer_pair
from kbcheck.engines.embedded.judge.wording import Statement, read, share, shared
from kbcheck.text.figures.compare import agree, is_repeated, other_bound
from kbcheck.text.figures.context import FILLER
from kbcheck.text.lexicon import GUESS, NEGATOR
from kbcheck.text.rules import EITHER_WAY

if TYPE_CHECKING:
    from kbcheck.engines.embedded.entailment import Entailment, Odds

_TITLE = re.compile(r"^[^:?]{1,120}: (?=\w+ \w+ .*\?$)")
"""'Health Benefits: what is the copay?' says where to look, which no reply has to repeat."""
_ABOUT_THE_PAST = re.compile(r"\b(?:when|what year) (?:did|was|were)\b", re.IGNORECASE)
_REFERS_BACK = re.compile(r"(?:yes|no|it|they|that|this|those|he|she)\b(?! \w+ (?:is|are)\b)", re.IGNORECASE)
_CHOICE = re.compile(r"\bor\b|: ")
LIKELY, SURE = 0.6, 0.9
_OPENING = 3
"""A reply gives its answer within so many statements."""
_GIVEN, _BESIDE_THE_POINT = 0.35, 0.7
_RETOLD = 0.8
"""A share of terms. With less, a reply may have dropped a condition."""
_SHORT_POINT = 5
"""In terms. A longer point doesn't hang on a name that the question has given, such as 'Part B'."""

State = Literal["given", "missing", "wrong"]


@dataclass(frozen=True, slots=True)
class Point:
    text: str
    state: State
    evidence: str = ""
    """The reply's statement that bears on it."""


@dataclass(frozen=True, slots=True)
class Exchange:
    model: "Entailment"
    question: Statement
    reply: Sequence[Statement]
    passage: Sequence[Statement] = ()
    quotes: Mapping[str, str] = field(default_factory=dict)
    """For each statement that a passage supports, that passage."""
    talk: Collection[str] = ()
    """The statements that were held against passages, and found to claim nothing."""

    @property
    def text(self) -> str:
        return "\n".join(statement.text for statement in self.reply)

    @property
    def topic(self) -> Statement:
        return read(_TITLE.sub("", self.question.text))

    @property
    def subject(self) -> frozenset[str]:
        return self.topic.subject

    @property
    def lead(self) -> Statement:
        """Where a chatty reply gives its answer: the first statement that is no exclamation or mere talk."""
        return min(self.reply[:_OPENING], key=lambda one: (one.text in self.talk, one.text.endswith("!")))

    async def weigh(self, said: str, answer: str, *, as_a_reply: bool = True) -> "Odds":
        """Whether `said` gives `answer`. As a reply, it is taken to be about the question, as a fragment must be."""
        question = self.question.text.strip()
        question += "" if question.endswith(("?", ".", "？")) else "?"
        (odds,) = await self.model.weigh([(f"{question} {said}" if as_a_reply else said, f"{question} {answer}")])
        return odds


async def find_point(exchange: Exchange, text: str, expected: str = "") -> Point:
    """What the reply makes of `text`, which is one key point of `expected`."""
    search = _Search(exchange, read(text), read(expected or text))
    state = await search.state()
    return Point(text, state, "" if state == "missing" else search.carrier.text)


class _Search:
    def __init__(self, exchange: Exchange, point: Statement, expected: Statement) -> None:
        self.exchange, self.point, question = exchange, point, exchange.question
        # 'Is it $20 or $30?' is answered by one of its own figures.
        self.figures = [one for one in point.figures if not point.words or not is_repeated(one, question.figures)]
        new = point.terms - shared(point.terms, question.terms)
        restates = (question.is_closed or EITHER_WAY.search(question.text)) and len(point.terms - new) > 1
        self.key = new - FILLER if self.figures else point.terms if restates else new - FILLER or new or point.terms
        """The terms that the point adds to the question. One that asks whether is answered by its own words."""
        self.known = question.terms | expected.terms
        self.carrier = max(exchange.reply, key=self._fit)
        """The statement that comes closest to giving the point."""
        if self._fit(self.carrier)[:2] == (0, 0):
            self.carrier = exchange.lead

    def _fit(self, statement: Statement) -> tuple[int, float, float]:
        figures = sum(map(statement.gives, self.figures))
        return figures, share(self.key, statement.terms), share(self.known, statement.terms)

    async def state(self) -> State:
        point, carrier = self.point, self.carrier
        if not (point.words or point.figures):  # Such as 'it' or 'A', which only those very words give.
            return "given" if normalise(point.text).strip(".") == normalise(carrier.text).strip(".") else "missing"
        if self._lacks_an_exact_fact():
            return "missing"
        if (
            self._is_hedged()
            or self._has_another_bound()
            or swaps_and_for_or(carrier, point, self.exchange.question.text)
        ):
            return "wrong"
        if self._is_the_sources_figure():
            return "given"
        has_the_words = share(self.key, carrier.terms) == 1 and all(map(carrier.gives, self.figures))
        clause = max(carrier.clauses, key=self._fit)
        same_sign = clause.is_negative == max(point.clauses, key=self._fit).is_negative
        is_copy = has_the_words and wording.in_order((w for w in carrier.words if w in point.terms), point.words)
        # By its sign alone, 'you cannot take unpaid leave' is as positive as 'you can take leave'.
        is_copy = is_copy and len(NEGATOR.findall(carrier.text)) == len(NEGATOR.findall(point.text))
        if is_copy and carrier.is_negative == point.is_negative and carrier.subject <= self.known:
            return "given"
        foreign, lost = self._other_subject(clause)
        may_be_shared = (has_the_words or self.figures) and all(one.kind != "phone" for one in self.figures)
        may_be_shared = may_be_shared and not self._rests_on_the_source
        if may_be_shared and foreign and lost and await self._is_elsewhere(clause, foreign, lost):
            return "missing"
        said = self._reading()
        reading = await self.exchange.model.read(answer_pair(self.exchange.question.text, said, point.text))
        retells = same_sign and self._retells_the_source()
        if reading.contradicted > (0.8 if has_the_words or retells else 0.5):
            return "wrong"
        if retells:
            return "given"
        if self._has_the_words_by_chance():
            return "given" if reading.supported > _GIVEN else "missing"
        # The model may miss the very words in a long reply. But 'it starts on 1 May' doesn't say when it ends.
        if has_the_words and same_sign:
            if reading.supported > LIKELY or not (self.figures and foreign and lost):
                return "given"
            odds = await self.exchange.weigh(said, point.text)
            return "given" if odds.contradiction < 0.3 and reading.unsupported < _BESIDE_THE_POINT else "missing"
        # A name may be shortened, and a figure may lose a word beside it.
        lacking = self.key - shared(self.key, carrier.terms)
        is_shortened = len(lacking) == 1 and (bool(self.figures) or len(self.key) > 1) and same_sign
        return "given" if reading.supported > (_GIVEN / 3 if is_shortened else _GIVEN) else "missing"

    def _reading(self) -> str:
        """The carrier, with the reply's lead and the statements that have what it lacks of the point."""
        chosen, lacking = {self.carrier, self.exchange.lead}, self.key - shared(self.key, self.carrier.terms)
        for figure in self.figures:
            chosen.update([one for one in self.exchange.reply if one.gives(figure)][:1])
        for _ in range(2):
            best = max(self.exchange.reply, key=lambda one: len(shared(lacking, one.terms)))
            if found := shared(lacking, best.terms):
                chosen, lacking = chosen | {best}, lacking - found
        if lacking:  # It may be given in other words.
            chosen.update(self.exchange.reply[:_OPENING])
        in_order = dict.fromkeys(one for one in self.exchange.reply if one in chosen)
        return " ".join(wording.respelled(one, self.figures) for one in in_order)

    def _lacks_an_exact_fact(self) -> bool:
        said = [figure for statement in self.exchange.reply for figure in statement.figures]
        # A year dates a past event well enough, but no deadline.
        is_dated = _ABOUT_THE_PAST.search(self.exchange.question.text) and all(one.calendar for one in said)
        matches = agree if is_dated else wording.gives
        absent = [wanted for wanted in self.figures if not any(matches(figure, wanted) for figure in said)]
        # '$0' may be put in words.
        is_lost = any(0 not in figure.amounts or any(map(figure.differs, self.carrier.figures)) for figure in absent)
        asked = self.exchange.question.text if len(self.point.terms) > _SHORT_POINT else ""
        return is_lost or bool(wording.missing_names(self.point.text, f"{asked}\n{self.exchange.text}"))

    def _is_the_sources_figure(self) -> bool:
        """A fragment such as 'Age 19' says too little for the model. The sentence that it was cut from says it all."""
        is_a_fragment = self.figures and len(self.key) <= 1 and not self.point.is_negative
        if not (is_a_fragment and self._rests_on_the_source):
            return False
        source = read(self.exchange.quotes[self.carrier.text])
        return all(
            self.carrier.gives(wanted) and sum(agree(one, wanted) for one in source.figures) == 1
            for wanted in self.figures
        )

    @cached_property
    def _rests_on_the_source(self) -> bool:
        """Whether the carrier was borne out by the very sentence or row that the point comes from."""
        best = max(map(self._fit, self.exchange.passage), default=None)
        sources = [one.text for one in self.exchange.passage if self._fit(one) == best]
        return sources == [self.exchange.quotes.get(self.carrier.text)]

    def _retells_the_source(self) -> bool:
        """The point's own sentence has borne the carrier out, which has most of what the question leaves open."""
        news = self.point.subject - shared(self.point.subject, self.exchange.question.terms)
        return not self.figures and share(news, self.carrier.terms) >= _RETOLD and self._rests_on_the_source

    def _has_the_words_by_chance(self) -> bool:
        """The carrier is mere talk, or it retells another passage than the point's."""
        exchange, text = self.exchange, self.carrier.text
        is_a_side_fact = bool(exchange.passage) and text in exchange.quotes and not self._rests_on_the_source
        return not self.figures and (text in exchange.talk or is_a_side_fact)

    def _is_hedged(self) -> bool:
        """'Either HR or maybe your manager', and an item under 'It might be one of these:'."""
        text, guess = self.carrier.text, GUESS.search(self.carrier.text)
        has_a_choice = guess and (" or " in text or ": " in text[guess.end() :])
        if guess and guess[0] == "either":
            # A figure is settled if it is given before the choice, or by itself. The choice is then on something else.
            plain = (one for one in self.exchange.reply if one.subject <= self.known and not GUESS.search(one.text))
            if any(one.gives(figure) for one in (read(text[: guess.start()]), *plain) for figure in self.figures):
                return False
        return bool(has_a_choice) and not _CHOICE.search(self.point.text)

    def _has_another_bound(self) -> bool:
        """The model takes 'at most' for 'at least'. Only a negation can turn a bound round."""
        return self.carrier.is_negative == self.point.is_negative and any(
            (same := [said for said in self.carrier.figures if agree(said, wanted)])
            and all(other_bound(said, wanted) for said in same)
            for wanted in self.figures
        )

    def _other_subject(self, clause: Statement) -> tuple[frozenset[str], frozenset[str]]:
        """The terms that only the reply names beside the point, and those of the question that it leaves out."""
        exchange, carrier = self.exchange, self.carrier
        named = (read(carrier.text.partition(" | ")[0]) if " | " in carrier.text else clause).subject
        source = max(exchange.passage, key=self._fit, default=self.point)
        return named - shared(named, self.known | source.terms), exchange.subject - shared(
            exchange.subject, carrier.terms
        )

    async def _is_elsewhere(self, clause: Statement, foreign: frozenset[str], lost: frozenset[str]) -> bool:
        """The right words may be said of another thing: 'the ambulance copay is $250', when an MRI was asked about."""
        exchange, carrier = self.exchange, self.carrier
        place = exchange.reply.index(carrier)
        near = carrier.terms.union(*(one.terms for one in exchange.reply[max(0, place - 1) : place]))
        is_tied = _REFERS_BACK.match(carrier.text) or shared(exchange.topic.terms - self.point.terms, near)
        is_swapped = wording.swaps_a_word(exchange.question.text, clause.text, lost, foreign)
        is_the_answer = carrier == exchange.lead and not self.figures and len(foreign) < 3
        is_suspect = is_swapped or " | " in carrier.text or (len(foreign) > 1 and not (is_tied or is_the_answer))
        if not is_suspect and len(lost) < len(exchange.subject) / 2:
            return False
        odds = await exchange.weigh(wording.respelled(carrier, self.figures), self.point.text, as_a_reply=False)
        if is_suspect:
            return odds.entailment < (SURE if is_swapped else 0.4)
        return odds.contradiction > SURE and bool(self.figures)
