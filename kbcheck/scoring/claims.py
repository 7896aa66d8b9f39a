"""Sets each claim of a reply beside the passages that bear on it, and decides which findings count against the bot."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import zip_longest

from kbcheck.articles.index import PassageIndex
from kbcheck.domain.articles import ILLEGIBLE, Evidence
from kbcheck.domain.judging import Case, Criterion, Finding, Judgment
from kbcheck.domain.text import quoted
from kbcheck.text.claims import split_claims
from kbcheck.text.figures.find import find_figures

_PASSAGES = 8
_SMALL_INDEX = 30
"""With so few passages a judge can read them all, also those that share no word with the claim."""


def with_claims(case: Case, index: PassageIndex) -> Case:
    """A claim such as 'They never expire' names no subject, so the question's own article is searched apart."""
    if not index.passages:
        return case
    rest = index.passages if len(index.passages) <= _SMALL_INDEX else []

    def evidence(text: str, article: str, about: str) -> tuple[Evidence, ...]:
        query = _with_numerals(text)
        found = (index.search(query, _PASSAGES, about=about, within=within) for within in (article, None))
        return tuple(dict.fromkeys([*(one for rank in zip_longest(*found) for one in rank if one), *rest]))

    answer = case.quote or f"{case.expected} {case.passage}"
    sources = evidence(f"{case.question} {answer}", case.article, case.question)
    sources = tuple(sorted(sources, key=lambda one: one.text not in (case.quote or case.passage)))
    home = sources[0] if sources else Evidence("", case.article)
    about = f"{case.question} {home.scope.rpartition(' > ')[2]}"
    claims = []
    for claim in split_claims(case.response):
        # A list's opening line is the same for all its items, so its words count for less.
        opener = claim.text.removesuffix(claim.verbatim) if claim.text.endswith(claim.verbatim) else ""
        claims.append(replace(claim, evidence=evidence(claim.text[len(opener) :], home.article, f"{about} {opener}")))
    return replace(case, claims=tuple(claims), sources=sources)


def _with_numerals(text: str) -> str:
    """'A thousand dollars' has to find '$1000', '$1,000' and '$1,000.00'."""
    amounts = (float(amount) for figure in find_figures(text) for amount in figure.amounts if 1 < amount < 10**9)
    return " ".join([text, *(f"{amount:g} {amount:,g} {amount:,.2f}" for amount in amounts)])


def held_to_claims(judgment: Judgment, case: Case, *, complete: bool, other_sources: bool) -> Judgment:
    """Fail accuracy for a false or invented claim. Only a `complete` index shows that one is invented."""
    findings = tuple(
        finding
        for finding in judgment.findings
        if (complete or finding.verdict == "contradicted") and not _may_be_misread(finding, case)
    )
    faults = [finding for finding in findings if finding.verdict == "contradicted"]
    faults += [finding for finding in findings if finding.verdict == "unsupported" and not other_sources]
    accuracy = judgment.accuracy
    if accuracy.met and faults:
        accuracy = Criterion(False, _reason(faults))
    elif accuracy.met and findings:
        accuracy = Criterion(True, f"{accuracy.reason} Note: {_reason(findings)}")
    return replace(judgment, accuracy=accuracy, findings=findings)


def _may_be_misread(finding: Finding, case: Case) -> bool:
    """Whether OCR lost words of the passage that the finding rests on, or of one that might have borne it out."""
    near = (one.text for claim in case.claims if claim.verbatim == finding.claim for one in claim.evidence[:3])
    return any(ILLEGIBLE in text for text in (finding.quote or "", *near))


def _reason(findings: Sequence[Finding]) -> str:
    first = findings[0]
    more = f" It has {len(findings)} such claims." if len(findings) > 1 else ""
    if first.quote is None:
        return f"No article supports {quoted(first.claim)}.{more}"
    return f"It says {quoted(first.claim)}, but {first.article or 'the source'} says {quoted(first.quote)}.{more}"
