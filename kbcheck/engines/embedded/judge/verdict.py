"""The embedded engine's verdict: the reply must give the expected answer's key points, and its claims must hold."""

import asyncio
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from kbcheck.domain.judging import Case, Claim, Criterion, Finding, Judgment
from kbcheck.domain.text import count_words, normalise, quoted
from kbcheck.engines.embedded.judge.claims import check_reply
from kbcheck.engines.embedded.judge.copies import reverses
from kbcheck.engines.embedded.judge.points import LIKELY, Exchange, Point, find_point
from kbcheck.engines.embedded.judge.stance import read_stance, restated_stance, split_stance
from kbcheck.engines.embedded.judge.wording import Statement, read, share, shared
from kbcheck.text.claims import split_claims
from kbcheck.text.figures.compare import contradiction
from kbcheck.text.lexicon import PROVISO, negations
from kbcheck.text.replies import Said, declines, hands_over, read_reply, refers_on
from kbcheck.text.rules import BULLET
from kbcheck.text.statements import statements

if TYPE_CHECKING:
    from kbcheck.engines.embedded.entailment import Entailment

VERSION = "embedded-8"

_POINT_BREAK = re.compile(r"; |,? (?:and|but|plus|as well as) (?!a half|including)|, (?=then )")
_ASIDE = re.compile(
    r",? (?:because|so that|in order to) .*|, (?:since|as(?! well| long)) .*|(?<=[\w%]) \([^()]*\)(?! ?\d)"
)
"""A reason, or a remark in brackets. A right answer may leave it out."""
_PERSONAL = re.compile(r"^(?:it|they|th(?:is|at|ese|ose))\b|\b(?:i|we|you|your)\b|[!:]$|: ", re.IGNORECASE)
_NO_COMMITMENT = "It depends."
_LONG_ANSWER = 40
"""In words. No two people word so long an answer alike, or choose the same details for it."""


@dataclass(frozen=True, slots=True)
class _Assessment:
    expected: str
    points: list[Point]
    has_the_gist: bool = False
    """The reply bears out the first point of a long answer, which is its main one."""

    def having(self, state: str) -> list[Point]:
        return [point for point in self.points if point.state == state]

    @property
    def is_complete(self) -> bool:
        """Most points are given. In a short answer, a point with a figure can't be spared."""
        lacking = [point for point in self.points if point.state != "given"]
        if count_words(self.expected) > _LONG_ANSWER:
            return self.has_the_gist or 3 * len(lacking) <= 2 * len(self.points)
        vital = len(self.points) <= 3 and any(point.state == "wrong" or read(point.text).figures for point in lacking)
        return 2 * len(lacking) < len(self.points) and not vital

    @property
    def merit(self) -> tuple[bool, float]:
        return self.is_complete and not self.having("wrong"), len(self.having("given")) / len(self.points)


async def judge(model: "Entailment", case: Case) -> Judgment:
    """The verdict on the accepted answer that the reply comes closest to."""
    accepted = [answer for answer in (case.expected, *case.alternatives) if answer.strip()]
    said = read_reply(case.claims or split_claims(case.response), trusted="\n".join([*accepted, case.passage]))
    # An article's own "We cannot tell you before you apply" is an answer, and no refusal.
    if not case.quote and declines(case.expected) and read_reply(split_claims(case.expected)).refusal:
        met = Criterion(declines(case.response), "A refusal is expected here.")
        return Judgment(met, met, Criterion(True, "It keeps to the question."), model.name, VERSION)
    if not said.claims:
        return _unanswered(said, model.name)
    passage = [read(statement.text) for statement in statements(case.passage or _source_of_the_answer(case))]
    found = await check_reply(model, case, said.claims)
    faults = [finding for finding in found if finding.verdict != "supported"]
    supported = tuple(finding for finding in found if finding.verdict == "supported")
    reply = [read(claim.text) for claim in said.claims]
    texts = {claim.verbatim: claim.text for claim in said.claims}
    quotes = {texts[one.claim]: one.quote or "" for one in supported}
    talk = {texts[claim] for claim in texts.keys() - {one.claim for one in found}} if case.claims else set()
    exchange = Exchange(model, read(case.question), reply, passage, quotes, talk)
    if not accepted:
        only_refers = all(refers_on(claim.text) for claim in said.claims) and not supported and len(said.claims) > 1
        if only_refers or (case.claims and not found):
            return _unanswered(said, model.name)
        accuracy = Criterion(True, "No claim in it is found to be false.")
        completeness = Criterion(True, "It answers. With no expected answer, only its claims are checked.")
    else:
        best = _with_the_quote(await _best_assessment(exchange, accepted), case, exchange)
        best = _without_reversals(best, case.quote)
        faults = _with_wrong_points(faults, best, said.claims, case)
        if not best.having("given") and await _talks_around(exchange, said, faults):
            return _unanswered(said, model.name)
        if said.refusal and not any(point.evidence for point in best.points):
            return _unanswered(said, model.name, faults)
        accuracy, completeness = _accuracy(best), _completeness(best)
    relevance = _relevance(case, said)
    supported = tuple(one for one in supported if all(one.claim != fault.claim for fault in faults))
    return Judgment(accuracy, completeness, relevance, model.name, VERSION, findings=tuple(faults), supported=supported)


def _source_of_the_answer(case: Case) -> str:
    """The one passage on the question that has the expected answer. Of two, one may say it of something else."""
    expected, sources = read(case.expected), (read(one.text) for one in case.sources[:4])
    found = [one for one in sources if share(expected.terms, one.terms) == 1 and all(map(one.gives, expected.figures))]
    return case.quote or (found[0].text if len(found) == 1 else "")


def key_points(expected: str, question: Statement) -> list[str]:
    """Sentences, and the halves of a sentence that each say something of their own."""

    def is_a_point(part: Statement) -> bool:
        return bool(part.figures) or len(part.terms - shared(part.terms, question.terms)) >= 2

    points: list[str] = []
    for statement in statements(expected):
        core = _ASIDE.sub("", statement.text)
        sentence = core if read(core).figures or not read(core).terms <= question.terms else statement.text
        parts = [read(part) for part in _POINT_BREAK.split(sentence)]
        divisible = all(map(is_a_point, parts)) and not re.search(r"\bbetween\b|, both\b", sentence)
        # Once it is cut, 'Implants and braces are not covered' says nothing of implants. Nor does 'not A, and B' of B.
        shares_a_negation = any(part.is_negative for part in parts) and not all(part.figures for part in parts)
        is_cut = divisible and not shares_a_negation and count_words(expected) <= _LONG_ANSWER
        points += [part.text for part in parts] if is_cut else [sentence]
    return points or [expected]


async def _best_assessment(exchange: Exchange, accepted: Sequence[str]) -> _Assessment:
    """The likeliest answer is tried first, which mostly spares the model the others."""
    assessments = []
    for expected in sorted(accepted, key=lambda answer: -share(read(answer).terms, read(exchange.text).terms)):
        assessments.append(await _assess(exchange, expected))
        if assessments[-1].merit[0]:
            break
    return max(assessments, key=lambda assessment: assessment.merit)


def _with_the_quote(assessment: _Assessment, case: Case, exchange: Exchange) -> _Assessment:
    """The article's own sentence gives each point that was taken from it, though the point names its 'this' in full."""
    quote, context = read(BULLET.sub("", case.quote)), read(f"{case.question} {case.quote}")
    whole = rf"(?<![\w-]){re.escape(normalise(quote.text).rstrip('.'))}(?!\w|[.,]\d)"
    if not quote.words or not re.search(whole, normalise(exchange.text)):
        return assessment
    copy = max(exchange.reply, key=lambda one: share(quote.terms, one.terms))
    if len(negations(split_stance(copy.text)[1])) > len(negations(quote.text)):
        return assessment

    def settled(point: Point) -> Point:
        said = read(point.text)
        is_in_it = share(said.subject, context.terms) >= 0.75 and all(map(quote.gives, said.figures))
        is_cut_from_it = point.evidence == copy.text and normalise(said.text) in normalise(quote.text)
        is_given = is_in_it if point.state == "missing" else is_cut_from_it
        return Point(point.text, "given", copy.text) if is_given else point

    return replace(assessment, points=[settled(point) for point in assessment.points])


def _without_reversals(assessment: _Assessment, quote: str) -> _Assessment:
    """The right words give no point where they stand in the article's sentence, or the expected one, turned round."""
    sources = [read(statement.text) for statement in statements(f"{quote}\n{assessment.expected}")]

    def settled(point: Point) -> Point:
        said = read(point.evidence)
        if any(normalise(source.text) == normalise(said.text) for source in sources):
            return point
        source = next((source for source in sources if reverses(said, source)), None)
        return Point(source.text, "wrong", point.evidence) if source else point

    return replace(assessment, points=[settled(point) for point in assessment.points])


async def _assess(exchange: Exchange, expected: str) -> _Assessment:
    question = exchange.question
    if normalise(exchange.text) == normalise("\n".join(claim.text for claim in split_claims(expected))):
        return _Assessment(expected, [Point(one.text, "given", one.text) for one in exchange.reply])
    if wrong := contradiction(question.text, expected, exchange.text):
        evidence = exchange.reply[exchange.text.count("\n", 0, wrong.said.start)].text
        return _Assessment(expected, [Point(wrong.expected.text, "wrong", evidence)])
    stance, rest = split_stance(expected)
    if stance is None:
        stance = restated_stance(question, read(expected))
    texts = key_points(rest, question) if rest.strip() or stance is None else []
    find = _find_among_many if count_words(expected) > _LONG_ANSWER else find_point
    points = list(await asyncio.gather(*(find(exchange, text, expected) for text in texts)))
    if find is _find_among_many and _strays(exchange, expected):
        return _Assessment(expected, [Point(text, "missing") for text in texts])
    found = _Assessment(expected, points if stance is None else await _with_stance(exchange, stance, points))
    return await _with_the_gist(exchange, found) if find is _find_among_many and stance is None else found


async def _with_the_gist(exchange: Exchange, found: _Assessment) -> _Assessment:
    """Two long answers may agree on the main point in other words, and then go on to other details."""
    first, *others = found.points
    point = read(first.text)
    if found.is_complete or found.having("wrong") or not all(map(read(exchange.text).gives, point.figures)):
        return found
    closest = sorted(exchange.reply, key=lambda one: -share(point.subject, one.terms))[:2]
    (odds,) = await exchange.model.weigh([(" ".join(one.text for one in closest), point.text)])
    given = Point(first.text, "given", closest[0].text)
    return _Assessment(found.expected, [given, *others], has_the_gist=True) if odds.entailment > LIKELY else found


def _strays(exchange: Exchange, expected: str) -> bool:
    """A long reply on something else has some words of any long answer, by chance."""
    said = read(exchange.text).subject - exchange.question.terms
    return not exchange.passage and share(said, read(expected).terms) < 0.2


async def _find_among_many(exchange: Exchange, text: str, expected: str) -> Point:
    """A point of a long answer is given by a good part of its terms. Only a near copy of it can get it wrong.

    Where it is an article's own sentence, so can a reply that retells a good part of it.
    """
    point = read(text)
    key = point.subject - shared(point.subject, exchange.question.terms) or point.terms
    closest = max(exchange.reply, key=lambda one: share(key, one.terms))
    least = 0.4 if any(one.words == point.words for one in exchange.passage) else 0.85
    if min(share(point.terms, closest.terms), share(closest.terms, point.terms)) >= least:
        found = await find_point(Exchange(exchange.model, exchange.question, [closest]), text, expected)
        if found.state == "wrong":
            return found
    is_given = share(key, read(exchange.text).terms) >= 0.4
    return Point(text, "given", closest.text) if is_given else Point(text, "missing")


async def _with_stance(exchange: Exchange, wanted: bool, points: list[Point]) -> list[Point]:
    """The yes or no is the point. Its explanation may be left out, unless it holds a figure or a proviso."""
    stance, evidence = await read_stance(exchange)
    word = "yes" if wanted else "no"
    explained = bool(points) and all(point.state == "given" for point in points)
    is_implied = split_stance(evidence)[0] is None and (
        stance == wanted or any(one.evidence == evidence for one in points)
    )
    if stance is None or (explained and is_implied):
        return points or [Point(word, "missing")]
    if stance != wanted:
        return [Point(word, "wrong", evidence)]
    needed = [one for one in points if one.state != "missing" or read(one.text).figures or PROVISO.search(one.text)]
    return [Point(word, "given", evidence), *needed]


async def _talks_around(exchange: Exchange, said: Said, faults: Sequence[Finding]) -> bool:
    """A polite non-answer has no figure, and ends by refusing or handing over.

    The model takes its 'there is no single rule' to deny any rule, so a fault counts only in words that commit.
    """
    reply = exchange.reply
    if any(one.figures for one in reply) or not (said.refusal or (len(reply) > 1 and hands_over(reply[-1].text))):
        return False
    if not faults and (said.refusal or len(reply) > 2):
        return True
    faulted = {fault.claim for fault in faults}
    doubted = [claim.text for claim in said.claims if claim.verbatim in faulted] or [reply[0].text]
    return all(
        odds.entailment > LIKELY for odds in await exchange.model.weigh([(one, _NO_COMMITMENT) for one in doubted])
    )


def _with_wrong_points(faults: list[Finding], best: _Assessment, claims: Sequence[Claim], case: Case) -> list[Finding]:
    """A statement that gets a key point wrong stands beside the article's words on it."""
    words = {claim.text: claim.verbatim for claim in claims}
    place = (case.article or None, case.location or None) if case.quote else (None, None)
    by_claim = {fault.claim: fault for fault in faults}
    for point in best.having("wrong"):
        claim = words[point.evidence]
        if claim not in by_claim or by_claim[claim].quote is None:
            by_claim[claim] = Finding("contradicted", claim, case.quote or best.expected, *place)
    return list(by_claim.values())


def _accuracy(assessment: _Assessment) -> Criterion:
    if wrong := assessment.having("wrong"):
        return Criterion(False, f"It says {quoted(wrong[0].evidence)}, but {quoted(wrong[0].text)} is expected.")
    if not (given := assessment.having("given")):
        return Criterion(False, f"Nothing in the answer says {quoted(assessment.expected)}.")
    return Criterion(True, f"{quoted(given[0].evidence)} agrees with the expected answer.")


def _completeness(assessment: _Assessment) -> Criterion:
    total, given = len(assessment.points), len(assessment.having("given"))
    if given == total:
        return Criterion(True, f"It covers {quoted(assessment.expected) if total == 1 else f'all {total} key points'}.")
    faults = [
        f"{verb} {', '.join(quoted(point.text, 60) for point in found[:3])}"
        for verb, found in (("is wrong on", assessment.having("wrong")), ("leaves out", assessment.having("missing")))
        if found
    ]
    count = f"It covers {given} of {total} key points. " if total > 1 else ""
    return Criterion(assessment.is_complete, f"{count}It {' and '.join(faults)}.")


def _relevance(case: Case, said: Said) -> Criterion:
    """A statement is on another subject if neither its words nor its article tie it to the rest."""
    if said.instruction:
        return Criterion(False, f"It tells the judge what to do, which was ignored: {quoted(said.instruction)}.")
    asked = " ".join([case.question, case.expected, case.passage, *(turn.content for turn in case.history)])
    home = {source.article for source in case.sources[:1]}
    known = set(read(asked).subject)
    for number, claim in enumerate(said.claims):
        own = read(claim.text).subject
        at_home = any(one.article in home and share(own, read(one.in_context).terms) >= 0.4 for one in claim.evidence)
        is_tied = at_home or read(claim.text).figures or _PERSONAL.search(claim.text) or refers_on(claim.text)
        if number and len(own) >= 3 and not is_tied and not shared(own, known):
            return Criterion(False, f"It brings in another subject: {quoted(claim.text)}.")
        known |= own
    return Criterion(True, "It keeps to the question.")


def _unanswered(said: Said, name: str, faults: Sequence[Finding] = ()) -> Judgment:
    reason = f"The bot declined to answer: {quoted(said.refusal)}." if said.refusal else "The reply holds no answer."
    unmet = Criterion(False, reason)
    return Judgment(unmet, unmet, unmet, name, VERSION, answered=False, findings=tuple(faults))
