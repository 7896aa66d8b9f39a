"""Replies that fail by their form, whatever facts they hold: empty, an echo, a pasted article, another language."""

import re
from collections import Counter

from kbcheck.articles.index import PassageIndex
from kbcheck.domain.judging import Case
from kbcheck.domain.language import languages, scripts
from kbcheck.domain.text import count_words, normalise, terms
from kbcheck.text.claims import split_claims
from kbcheck.text.figures.context import subject_terms
from kbcheck.text.figures.find import find_figures
from kbcheck.text.lexicon import NEGATOR
from kbcheck.text.replies import hands_over, read_reply
from kbcheck.text.rules import ASKS_FOR_THE_RULE, EITHER_WAY, RULE

_SHORT_ARTICLE, _LONG_EXCERPT, _LONG_REPLY = 5, 12, 30
"""In sentences and table rows."""
_ASKS_OPENLY = re.compile(r"(?:^|[,.?] )(?:what|which|who|where|why|how|when (?!i |you |the |my |\w+ing ))", re.I)
_YES_OR_NO = re.compile(r"\W*(?:yes|no)(?:\W*$| ?[,.!;:–—-]| (?=(?:that|it|you|they)\b))")
_FITS_ANY_RULE = re.compile(
    r"\b(?:yes|right|correct|true|possible|fine|ok(?:ay)?|case|tell me whether|(?:your|our|the) (?:plan|policy|rule))\b"
)
_STEM = 5


def no_answer(case: Case) -> str:
    said = _letters(case.response)
    if said and said in map(_letters, (case.expected, *case.alternatives)):
        return ""
    if not said and not (case.expected and normalise(case.response) == normalise(case.expected)):
        return "The bot's answer is empty."
    if said and said == _letters(case.question):
        return "The bot only repeated the question."
    return ""


def pasted(case: Case, index: PassageIndex) -> str:
    """Why the reply leaves it to the reader to find the answer in a text that is mostly about other things."""
    claims = [claim.text for claim in split_claims(case.response)]
    if len(claims) < _SHORT_ARTICLE or not case.expected or count_words(case.response) < 4 * count_words(case.expected):
        return ""
    asked = subject_terms(f"{case.question} {case.expected}")
    if 2 * sum(2 * len(subject_terms(claim) & asked) >= len(asked) for claim in claims) > len(claims):
        return ""
    copies = {
        source
        for claim in case.claims
        for source in claim.evidence[:3]
        if len(text := _letters(source.text)) > 15 and text in _letters(claim.verbatim)
    }
    if 3 * len(copies) >= 2 * len(claims):
        article, count = Counter(source.article for source in copies).most_common(1)[0]
        if count >= _LONG_EXCERPT or (index.complete and article and 3 * count >= 2 * index.size_of(article)):
            return f"The bot pasted {count:,} passages of {article or 'its source'} instead of answering."
    if len(claims) >= _LONG_REPLY and count_words(case.response) > 20 * count_words(case.expected):
        return f"The bot gave {len(claims):,} statements, most on other things, instead of one answer."
    return ""


def bare_yes_or_no(case: Case) -> str:
    """Why a reply that would fit any question is no answer to one that offers both ways, or is an open one."""
    is_two_way = bool(EITHER_WAY.search(case.question)) or case.question.endswith(f"? {ASKS_FOR_THE_RULE}")
    is_a_cell = " | " in case.quote and _YES_OR_NO.match(normalise(case.expected))
    if not (is_two_way or _ASKS_OPENLY.search(case.question)) or (count_words(case.expected) <= 2 and not is_a_cell):
        return ""
    said = [normalise(claim.text) for claim in read_reply(split_claims(case.response)).claims]
    if not (is_two_way or _YES_OR_NO.match(" ".join(said))):
        return ""
    # 'No, that is not allowed' fits any rule. 'No, it is not covered' answers whether it is covered or not.
    subject = _own_terms(RULE.sub(" ", f"{case.question} {case.expected} {case.quote}"))
    subject |= _own_terms(case.question) if is_two_way else set()
    # A closing 'ask HR if you need help' may have one of these terms by chance.
    takes_it_up = any(len(subject & _own_terms(one)) >= (2 if hands_over(one) else 1) for one in said)
    is_all_there_is = " ".join(said) == normalise(case.expected) and not is_a_cell
    has_a_figure = any(figure.kind != "number" for one in said for figure in find_figures(one))
    is_bare = not (takes_it_up or has_a_figure or is_all_there_is)
    return "A bare yes or no doesn't say what the rule is." if is_bare else ""


def _own_terms(text: str) -> set[str]:
    """By their first letters, so that 'refer' takes up 'referral'."""
    return {term[:_STEM] for term in terms(_FITS_ANY_RULE.sub(" ", NEGATOR.sub(" ", normalise(text))))}


def other_language(case: Case) -> str:
    """It says nothing of a text that is too short to tell, such as a figure or a name."""
    asked, said = scripts(case.question), scripts(case.response)
    if not asked or count_words(case.response) < 5 or _letters(case.response) == _letters(case.expected):
        return ""
    if asked["LATIN"] < 0.5 * asked.total():
        differs = said["LATIN"] == said.total() and bool(languages(case.response))
    elif said["LATIN"] < 0.3 * said.total():
        differs = asked["LATIN"] == asked.total() and not scripts(case.expected).keys() - {"LATIN"}
    else:
        one, two = languages(case.question, least=2), languages(case.response)
        if not one and "en" in (hinted := languages(case.question, least=1)):
            one = hinted  # 'Do credit hours expire?' has only one common word.
        differs = bool(one and two) and one.isdisjoint(two)
    return "The bot answered in another language than the question's." if differs else ""


def _letters(text: str) -> str:
    return "".join(character for character in normalise(text) if character.isalnum())
