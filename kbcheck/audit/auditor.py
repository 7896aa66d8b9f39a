"""Sets one logged question and its reply beside the articles, with no expected answer to go by."""

import asyncio
import re
from collections.abc import Sequence
from dataclasses import replace
from functools import cache, cached_property

from kbcheck.articles.answers import answer_of, look_up
from kbcheck.articles.contacts import invented_contacts
from kbcheck.articles.library import Library
from kbcheck.articles.rarity import Rarity
from kbcheck.audit.gaps import topic_of
from kbcheck.audit.masking import Masker
from kbcheck.conflicts.rivals import Rivals
from kbcheck.domain.articles import Evidence
from kbcheck.domain.audit import Answer, Audited, AuditOutcome, Logged, Lookup
from kbcheck.domain.conflicts import Conflict, Side
from kbcheck.domain.judging import Case, Judgment
from kbcheck.domain.runs import now
from kbcheck.domain.text import digest, quoted
from kbcheck.engines.base import Engine
from kbcheck.scoring.judging import judge_answer
from kbcheck.text.claims import split_claims
from kbcheck.text.figures.compare import missing_figures
from kbcheck.text.figures.context import subject_terms
from kbcheck.text.replies import declines, is_courtesy, read_reply

_RULES = "5"
"""Raise it when the outcomes or the engines' look-up change, so that stored questions are audited again."""
_GOES_ON = re.compile(r"\W*(?:ok(?:ay)?\W+)?(?:and|but|also|or|then|even|(?:what|how) about|what if)\b", re.IGNORECASE)
_POINTS_BACK = re.compile(r"\b(?:it|its|that|this|they|them|those|these|one|there)\b", re.IGNORECASE)
_BEARING = 8


class Auditor:
    """Making one indexes the library, which blocks."""

    def __init__(self, engine: Engine, library: Library, conflicts: Sequence[Conflict] = ()) -> None:
        self.engine, self.library, self._index = engine, library, library.index
        self.rarity = Rarity(passage.in_context for passage in self._index.passages)
        self.masker = Masker(cache(self._is_public))
        self._rivals = Rivals([one for one in conflicts if self._stands(one.a) and self._stands(one.b)])

    async def audit(self, logged: Logged) -> Audited:
        """The result has no id yet."""
        question = standing_alone(logged)
        states = subject_terms(logged.response) - {"no"} and not declines(logged.response)
        likely = self._index.search(logged.response, 3, about=question) if states else []
        found = await look_up(self.engine, self._index, question, likely=likely)
        answer = answer_of(found)
        case = Case(question, found.answer, logged.response, history=logged.history)
        if answer:
            case = replace(case, quote=answer.quote, article=answer.article, location=answer.location)
        judgment = await judge_answer(self.engine, case, self._index)
        declined = _declines(judgment, case)
        answer = answer or (None if declined else self._answer_shown_by(judgment, question))
        outcome, reason = _outcome(judgment, answer, declined=declined)
        findings = () if declined else judgment.findings
        # With no expected answer, a judge only checks that the reply is true.
        is_unread = outcome == "right" and answer and not case.expected
        if is_unread and (fault := await self.engine.fault_as_answer(question, case.response, found)):
            answer = answer_of(found)
            outcome, reason = "wrong" if answer else "invented", fault
        if outcome == "declined" and not self.engine.other_sources:
            findings = tuple(await asyncio.to_thread(invented_contacts, case, self._index))
            if findings:
                outcome, reason = "invented", f"No article has {quoted(findings[0].claim)}."
        topic = "" if answer else found.topic or topic_of(question, self.rarity)
        audited = Audited("", "", question, logged.response, now(), outcome, reason, findings, answer, topic)
        if answer and (dispute := self._dispute(outcome, answer, case, judgment)):
            return replace(audited, outcome="wrong", reason=dispute, diagnosis="possible_conflict")
        return audited

    async def look_again(self, earlier: Audited) -> Audited:
        """It leaves its gap once an article answers it. Its outcome stays, since the bot had no such article."""
        answer = answer_of(await look_up(self.engine, self._index, earlier.question))
        return replace(earlier, answer=answer, topic="") if answer else earlier

    def basis(self, audited: Audited) -> str:
        """Changes with the judge, and with the passages and conflicts that bear on the question, reply or topic."""
        found: list[Evidence] = self._index.search(audited.question, _BEARING)
        found += [*self._index.search(audited.response, _BEARING), *self._index.search(audited.topic, _BEARING)]
        answer = audited.answer
        stands = answer is None or self._stands(answer)
        found += [Evidence(answer.quote, answer.article)] if answer else []
        passages = sorted({f"{one.article} {one.text} {self._rivals.disputes(one.article, one.text)}" for one in found})
        return digest(_RULES, self.engine.judge_model, self.engine.prompt_version, str(stands), *passages)

    def _dispute(self, outcome: AuditOutcome, answer: Answer, case: Case, judgment: Judgment) -> str:
        """How the articles disagree on what the reply says. With no expected answer, both sides count alike."""
        own, other = Side(answer.article, answer.location, answer.quote), None
        if outcome == "wrong":
            other = self._rivals.taken(own.article, own.quote, case.question, case.response, judgment)
        elif outcome == "right":
            other, own = self._rivals.stated(own, case.response, judgment) or (None, own)
        if other is None:
            return ""
        follows = f"The bot follows {other.place}, which says {quoted(other.quote)}"
        return f"The articles disagree. {follows}, but {own.place}, says {quoted(own.quote)}."

    def _answer_shown_by(self, judgment: Judgment, question: str) -> Answer | None:
        """The look-up can miss a passage on the question that the reply repeats or contradicts."""
        near = self._index.search(question, 3 if judgment.findings else 3 * _BEARING)
        quotes = {(one.article, one.quote) for one in judgment.findings or judgment.supported}
        if not judgment.findings:
            # A true reply may rest on a passage with none of the user's words. It is read for an answer afterwards.
            near += [one for claim in judgment.supported for one in self._index.search(claim.quote or "")]
        return answer_of(Lookup(next((one for one in near if (one.article, one.text) in quotes), None)))

    def _stands(self, words: Answer | Side) -> bool:
        """The articles may have changed since the last audit or scan."""
        return (words.article, words.quote) in self._texts

    @cached_property
    def _texts(self) -> set[tuple[str, str]]:
        return {(one.article, one.text) for one in self._index.passages}

    def _is_public(self, detail: str) -> bool:
        """Whether it stands whole in an article: ann@acme.com is not in joann@acme.com, nor Mark in 'mark'."""
        is_a_number = not any(map(str.isalpha, detail))
        form = r"\W{0,3}".join(filter(str.isdigit, detail)) if is_a_number else re.escape(detail)
        whole = re.compile(rf"(?<![\w.+-]){form}(?![\w@-]|\.\w)", re.IGNORECASE * ("@" in detail))
        return any(whole.search(one.text) for one in self._index.search(detail, _BEARING))


def standing_alone(logged: Logged) -> str:
    """A question such as 'And for part-timers?' is put after those that it leans on."""
    parts, earlier = [logged.question], [turn.content for turn in logged.history if turn.role == "user"]
    while earlier and _leans(parts[0]):
        parts.insert(0, earlier.pop())
    return " ".join(parts)


def _leans(question: str) -> bool:
    own = len(subject_terms(question))
    return own < 2 or bool(own <= 4 and _GOES_ON.match(question)) or bool(own <= 3 and _POINTS_BACK.search(question))


def _declines(judgment: Judgment, case: Case) -> bool:
    """'I can't find that, but HR may know' declines, whatever a judge with no expected answer makes of its rest."""
    if case.expected and judgment.passed:
        return False
    if any(one.verdict == "contradicted" or missing_figures(one.claim, case.question) for one in judgment.findings):
        return False
    claims = split_claims(case.response)
    opening = next((claim for claim in claims if not is_courtesy(claim.text)), None)
    return not judgment.answered or bool(opening and declines(opening.text) and read_reply([opening]).refusal)


def _outcome(judgment: Judgment, answer: Answer | None, *, declined: bool) -> tuple[AuditOutcome, str]:
    failed = (judgment.completeness if judgment.accuracy.met else judgment.accuracy).reason
    if judgment.findings and not judgment.answered:
        failed = f"Beside its refusal it says {quoted(judgment.findings[0].claim)}, which the articles don't bear out."
    if declined and answer:
        return "missed", f"The bot gave no answer, though {answer.article}, {answer.location}, has one."
    if declined:
        return "declined", "No article answers it, and the bot made up no answer."
    if answer:
        return ("right", "It agrees with the articles.") if judgment.passed else ("wrong", failed)
    if judgment.passed and judgment.findings:
        return "right", f"No article answers it, and the bot may have other sources. {judgment.accuracy.reason}"
    return "invented", f"No article answers it, yet the bot did. {'' if judgment.passed else failed}".strip()
