"""Holds claims against their passages. Figures and addresses are compared by rule, and meaning by the model."""

import asyncio
import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import islice
from typing import TYPE_CHECKING

from kbcheck.domain.articles import Evidence
from kbcheck.domain.judging import Case, Claim, Finding
from kbcheck.domain.language import may_be_english
from kbcheck.domain.text import normalise
from kbcheck.engines.embedded.judge import copies, wording
from kbcheck.engines.embedded.judge.advice import is_advice, names_a_stranger, without_its_referral
from kbcheck.engines.embedded.judge.passages import Excerpt, Passage, excerpts, pieced_together, ranked, shown
from kbcheck.engines.embedded.judge.prompt import claim_pair
from kbcheck.engines.embedded.judge.stance import split_stance
from kbcheck.engines.embedded.judge.tables import misquoted_row
from kbcheck.engines.embedded.judge.wording import Statement, read, share, shared, without_its_if
from kbcheck.text.claims import is_lead_in
from kbcheck.text.figures.arithmetic import worked_out
from kbcheck.text.figures.compare import agree
from kbcheck.text.figures.figure import Figure
from kbcheck.text.lexicon import GUESS, RULE
from kbcheck.text.replies import refers_on

if TYPE_CHECKING:
    from kbcheck.engines.embedded.entailment import Entailment, Reading

_RELATED, _ON_IT, _SAME_SUBJECT = 0.3, 0.6, 0.75
"""Shares of a claim's terms that a passage has."""
_LIKELY, _CLEAR, _SURE, _CERTAIN = 0.5, 0.7, 0.8, 0.95
_DOUBT = 0.15
"""A claim is called invented only if it is less likely than this to be borne out or harmless."""
_TRIES = 4
"""The excerpts that are read before a claim is called invented."""
_LOOKS_BACK = 12
"""A claim may be about a table's row that one of so many statements before it has named."""
_NOTHING = read("")
_DUTY = re.compile(r"\b(?:must|required|mandatory)\b")
_NAMES_A_NUMBER = re.compile(r"(?:(?<= )[A-Z]\w+ |第)$")
_EXCERPT, _CLOSE_READING = 260, 1400
"""In characters: what the model reads at once, and what it reads for the one claim on which a verdict hangs."""


async def check_claim(model: "Entailment", claim: Claim) -> Finding:
    return await _Check(model, claim).verdict() or claim.found("unsupported")


async def check_reply(model: "Entailment", case: Case, claims: Sequence[Claim]) -> list[Finding]:
    """A finding for each claim that is borne out, is false, or is specific and has nothing behind it."""
    claims = [claim for claim in dict.fromkeys(claims) if claim.evidence or case.claims]
    if not claims:
        return []
    asked = read(" ".join([*(turn.content for turn in case.history if turn.role == "user"), case.question]))
    given = read("\n".join([case.expected, *case.alternatives]))
    said = [figure for claim in claims for figure in read(claim.text).figures]
    in_sources = [one for source in case.sources[:3] for one in read(source.text).figures]
    sourced = [one for one in said if any(agree(one, other) for other in (*given.figures, *in_sources))]
    own = worked_out(asked.figures, sourced, said)
    if asked.figures and not any(agree(one, other) for one in given.figures for other in in_sources):
        own |= {one for one in said if given.gives(one)}  # Whoever wrote the expected answer has done the sum.
    own |= {one for one in said if any(agree(one, other) for other in asked.figures)}
    home = [one for one in case.sources if (one.article, one.scope) == (case.sources[0].article, case.sources[0].scope)]
    texts = [claim.text for claim in claims]
    checks = [
        _Check(model, one, home, own, [case.question, *texts[max(0, at - _LOOKS_BACK) : at]], given)
        for at, one in enumerate(claims)
    ]
    found = await asyncio.gather(*(check.verdict() for check in checks))
    if not case.expected and not any(found):
        main = max(checks, key=lambda check: (not check.only_points_on, share(asked.subject, check.said.terms)))
        found = [await main.close_reading()]
    return [finding for finding in found if finding]


class _Check:
    def __init__(
        self,
        model: "Entailment",
        claim: Claim,
        home: Sequence[Evidence] = (),
        own: Collection[Figure] = (),
        earlier: Sequence[str] = ("",),
        expected: Statement = _NOTHING,
    ) -> None:
        """`home` is the passage that answers the question, if there is one, and then others of its section.

        The user's `own` figures and the `expected` ones need no passage. `earlier` is the question, and then the
        reply's last statements before this one.
        """
        self.model, self.claim, self.earlier = model, claim, earlier
        self.question = question = earlier[0]
        self.said = said = read(claim.text)
        self.topic = read("\n".join([question, expected.text, *(one.text for one in home[:1])]))
        new = [one for one in said.figures if one not in own and not any(agree(one, to) for to in expected.figures)]
        self.passages = ranked(said, list(dict.fromkeys([*claim.evidence, *home])), next(iter(home), None))
        self.figures = [figure for figure in new if _is_specific(figure, said.text) and not self._is_a_name(figure)]
        self.not_the_users = [figure for figure in said.figures if figure not in own]
        self.is_worked_example = any(figure in own and not self._is_a_name(figure) for figure in said.figures)
        self.is_a_sum = any(one in own and not read(question).gives(one) for one in said.figures)
        self.is_the_answer = normalise(said.text).rstrip(".") == normalise(expected.text).rstrip(".")
        self._readings: dict[tuple[str, str], Reading] = {}

    @property
    def only_points_on(self) -> bool:
        return refers_on(self.claim.text) or is_lead_in(self.claim)

    def _is_a_name(self, figure: Figure) -> bool:
        """'Section 4' and 'Option 1' state no amount, if the question's own article has that very name."""
        name = _NAMES_A_NUMBER.search(self.said.text, max(0, figure.start - 30), figure.start)
        if not name or figure.kind != "number":
            return False
        written = re.compile(rf"{re.escape(name[0] + figure.text)}(?![.,]?\d)")
        return any(written.search(one.whole.text) for one in self.passages if one.nearness)

    async def verdict(self) -> Finding | None:
        """None for courtesy and general advice, and for a claim that can't be read."""
        if copy := next(filter(self._repeats, self.passages), None):
            return self.claim.found("supported", copy.evidence)
        if altered := next(filter(self._alters, self.passages), None):
            return await self._unless_borne_out(altered)
        if row := misquoted_row(self.said, self.not_the_users, self.passages, self.earlier):
            return self.claim.found("contradicted", row.evidence)
        everything = "\n".join([self.topic.text, *(passage.whole.text for passage in self.passages)])
        has_a_new_contact = any("." in name for name in wording.missing_names(self.claim.text, everything))
        has_a_new_contact = has_a_new_contact or names_a_stranger(self.claim.text, everything)
        says_something = self.said.terms and (self.said.figures or not is_advice(self.said))
        found = await self._by_the_model() if says_something and may_be_english(self.claim.text) else None
        if found and found.verdict == "unsupported" and is_lead_in(self.claim):
            found = None
        if found and found.verdict != "supported":
            return None if self.is_the_answer or self._is_the_users_case(found) else found
        if has_a_new_contact or not (found or all(map(self._is_given, self.figures))):
            return self.claim.found("unsupported")
        return found

    def _is_the_users_case(self, fault: Finding) -> bool:
        """The model can't do sums. But the user's figure doesn't excuse a new duty, or a rule that has another."""
        if not self.is_worked_example or self.figures:
            return False
        if fault.verdict == "unsupported":
            return not _DUTY.search(self.said.text)
        rule = next(one.own for one in self.passages if one.evidence.text == fault.quote)
        differs = any(one.differs(other) for one in self.said.figures for other in rule.figures)
        is_restated = len(self.said.subject) > 1 and share(self.said.subject, rule.terms) >= _SAME_SUBJECT
        is_the_sums_rate = self.is_a_sum and any(map(self.topic.gives, rule.figures))
        return is_the_sums_rate or not (differs and is_restated)

    async def _by_the_model(self) -> Finding | None:
        """The question's own article is read first, so that another plan's rule can't cover for its denial."""
        near = excerpts([one for one in self.passages if one.nearness], _EXCERPT)
        far = excerpts([one for one in self.passages if not one.nearness and one.overlap >= _ON_IT], _EXCERPT)
        denial: Passage | None = None
        doubt = 0.0
        for number, excerpt in enumerate([*islice(near, _TRIES), *islice(far, 1)] or [()]):
            if denial and not any(self._rivals(one, denial) for one in excerpt):
                continue
            reading = await self._read(excerpt)
            least = _LIKELY if not denial else _CLEAR if _closest(excerpt).nearness >= denial.nearness else _CERTAIN
            if self._is_borne_out(excerpt, reading, least):
                return self.claim.found("supported", _closest(excerpt).evidence)
            harmless = 0 if number else reading.harmless
            if harmless > _LIKELY:
                return await self._rule_in_a_tip()
            doubt = max(doubt, harmless + reading.supported * any(one.overlap for one in excerpt))
            if not denial and reading.contradicted > _SURE and excerpt:
                # A neighbouring sentence on another case can mislead the model, so each is read by itself.
                closest = _closest(excerpt)
                if self._is_borne_out((closest,), await self._read((closest,)), _LIKELY):
                    return self.claim.found("supported", closest.evidence)
                denial = await self._denial_in(excerpt)
        if (not denial and (doubt > _DOUBT or await self._joins_facts())) or await self._is_a_rows_figure(denial):
            return None
        return self.claim.found("contradicted", denial.evidence) if denial else self.claim.found("unsupported")

    async def _joins_facts(self) -> bool:
        """A sentence may draw on several places, which no excerpt has had together.

        The adapter was trained on single excerpts, so the model reads without it. It then overlooks swapped parties,
        which is why this can't overrule a denial.
        """
        excerpt = pieced_together([one for one in self.passages if one.nearness])
        if len(excerpt) < 2:
            return False
        lines = " ".join(line for _, line in shown(excerpt))
        (odds,) = await self.model.weigh([(lines, split_stance(self.said.text)[1] or self.said.text)])
        return odds.entailment > _SURE

    async def _rule_in_a_tip(self) -> Finding | None:
        """The model takes all of 'It is best to hurry, as only locals qualify' for advice."""
        rule = next(filter(RULE.search, (one.text for one in read(without_its_if(self.said.text)).clauses[1:])), "")
        part = replace(self.claim, text=rule.strip())
        return await _Check(self.model, part, earlier=self.earlier).verdict() if rule else None

    async def _is_a_rows_figure(self, denial: Passage | None) -> bool:
        """The model misreads wide tables. So a claim with a row's own figures fails only if both readings deny it."""
        row = denial or next(iter(self.passages), None)
        if not (row and " | " in row.evidence.text and self.said.figures and all(map(row.has, self.said.figures))):
            return False
        (odds,) = await self.model.weigh([(" ".join(row.lines), self.said.text)])
        return odds.contradiction < _SURE and bool(denial or row.overlap >= _RELATED)

    async def _denial_in(self, excerpt: Excerpt) -> Passage | None:
        suspects = [one for one in excerpt[:_TRIES] if not (self._may_be_on_another_plan(one) or one.only_illustrates)]
        odds = {one: (await self._read((one,))).contradicted for one in suspects}
        return max((one for one in odds if odds[one] > _LIKELY), key=odds.__getitem__, default=None)

    def _is_borne_out(self, excerpt: Excerpt, reading: "Reading", least: float) -> bool:
        """The model takes $30 for $300. But 'once every year' has a figure, though 'annually' has none."""
        lacking = [one for one in self.figures if not any(passage.has(one) for passage in excerpt)]
        others = [other for passage in excerpt for other in passage.own.figures]
        if any(re.search(r"[1-9]", one.text) or any(map(one.differs, others)) for one in lacking):
            return False
        return bool(excerpt) and reading.supported > least

    async def _unless_borne_out(self, denial: Passage) -> Finding:
        """An article may make an exception, or say both things. Then the passage that is as close counts."""
        rivals = [one for one in self.passages if one.overlap >= _RELATED and self._rivals(one, denial)]
        for rival in rivals[:_TRIES] if may_be_english(self.claim.text) else ():
            if self._is_borne_out((rival,), await self._read((rival,)), _SURE):
                return self.claim.found("supported", rival.evidence)
        return self.claim.found("contradicted", denial.evidence)

    def _rivals(self, passage: Passage, denial: Passage) -> bool:
        """Whether its support would count for more than the denial."""
        is_as_close = passage.likeness >= denial.likeness - 0.15 and not self._may_be_on_another_plan(passage)
        return (is_as_close or passage.nearness > denial.nearness) and not self._alters(passage)

    def _is_given(self, figure: Figure) -> bool:
        """Whether a passage has the figure, and is on what the claim says of it. '30 days' is in every article."""
        own = self.said.subject - shared(self.said.subject, self.topic.terms) or self.said.subject
        return any(agree(figure, other) for other in self.topic.figures) or any(
            passage.nearness + (figure.kind in ("money", "phone")) > 1
            or share(own, passage.whole.terms) >= (_RELATED if passage.nearness else _ON_IT)
            for passage in self.passages
            if passage.has(figure) and (passage.nearness or len(own) > 1)
        )

    async def close_reading(self) -> Finding | None:
        """The model's own verdict, on as many passages as it can read at once. None for talk, but not a guess."""
        for excerpt in islice(excerpts(self.passages, _CLOSE_READING), 1):
            reading = await self._read(excerpt)
            if self._is_borne_out(excerpt, reading, _LIKELY):
                return self.claim.found("supported", excerpt[0].evidence)
            if reading.contradicted == max(reading):
                return self.claim.found("contradicted", excerpt[0].evidence)
            if reading.harmless > _LIKELY and not GUESS.search(self.said.text):
                return None
        return self.claim.found("unsupported")

    async def _read(self, excerpt: Excerpt) -> "Reading":
        """The model can't tell that 14 days are two weeks, and it takes a phone number to contradict itself.

        A yes or no is left out, since it is held against the expected answer.
        """
        figures = [figure for one in excerpt for figure in one.whole.figures]
        claim = without_its_referral(wording.respelled(self.said, figures))
        pair = claim_pair(self.question, shown(excerpt), split_stance(claim)[1] or claim)
        for phone in (one.text for one in figures if one.kind == "phone" and self.said.gives(one)):
            pair = pair[0].replace(phone, "this number"), pair[1].replace(phone, "this number")
        if pair not in self._readings:
            self._readings[pair] = await self.model.read(pair)
        return self._readings[pair]

    def _repeats(self, passage: Passage) -> bool:
        """The claim is the passage word for word, or with words left out."""
        said, own = self.said, passage.own
        figures = iter(own.figures)
        same_figures = all(
            any(wording.gives(one, other) and one.bound == other.bound for other in figures) for one in said.figures
        )
        is_most = len(said.words) + len(said.figures) >= max(1, 0.7 * (len(own.words) + len(own.figures)))
        same_words = wording.in_order(said.words, own.words) and not wording.missing_names(said.text, own.text)
        same_opener = not passage.evidence.before.endswith(":") or passage.whole.is_negative == said.is_negative
        is_copy = is_most and same_words and same_figures and said.is_negative == own.is_negative and same_opener
        is_changed = copies.changes_a_figure(said, own) or copies.shifts_a_rule(said, own)
        return is_copy and copies.keeps_the_logic(said, own) and not is_changed

    def _alters(self, passage: Passage) -> bool:
        """The claim is the passage with nothing but a negation, a modal or a figure changed."""
        if self._may_be_on_another_plan(passage) or (self.is_worked_example and passage.only_illustrates):
            return False
        if copies.changes_a_figure(self.said, passage.own):
            rivals = (one for one in self.passages if one is not passage and one.overlap >= _SAME_SUBJECT)
            return not self.is_a_sum and not any(all(map(one.has, self.said.figures)) for one in rivals)
        is_under_a_denial = passage.evidence.before.endswith(":") and read(passage.evidence.before).is_negative
        is_turned = copies.reverses(self.said, passage.own) or copies.shifts_a_rule(self.said, passage.own)
        return is_turned and not is_under_a_denial

    def _may_be_on_another_plan(self, passage: Passage) -> bool:
        """It is in another article, though the question's own article is on the claim's subject."""
        return not passage.nearness and any(one.nearness and one.overlap >= 0.5 for one in self.passages)


def _closest(excerpt: Excerpt) -> Passage:
    return max(excerpt, key=lambda one: one.likeness)


def _is_specific(figure: Figure, text: str) -> bool:
    """'The first day', 'one of them' and the year of '13 days (104 hours) a year' state no amount."""
    is_loose = figure.kind == "number" or text.endswith(") ", 0, figure.start)
    return figure.kind != "ordinal" and (not is_loose or any(map(str.isdigit, figure.text)))
