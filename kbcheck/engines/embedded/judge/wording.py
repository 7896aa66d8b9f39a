"""What can be told from wording alone: a statement's terms, figures, exact names and negations."""

import re
import unicodedata
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

from kbcheck.domain.text import normalise, terms
from kbcheck.text.figures.compare import agree, other_period
from kbcheck.text.figures.context import FILLER
from kbcheck.text.figures.find import Figure, find_figures
from kbcheck.text.lexicon import NEGATOR, negations
from kbcheck.text.rules import EITHER_WAY
from kbcheck.text.words import PREPOSITIONS

_NAME = re.compile(
    r"(?<![\w.+-])[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+|(?<![\w.-])(?:[\w-]{1,63}\.){1,5}(?:com|org|gov|net|edu"
    r"|io)\b(?:/[\w/-]*\w)?"
    r"|\b[A-Z]{1,5}-?\d+[A-Z]?\b|\b(?:[Pp]lan|[Pp]art|[Oo]ption|[Bb]uilding|[Cc]lass|[Tt]ype|[Ff]orm"
    r"|[Ss]chedule) [A-Z]\b(?!-)"
)
_LETTERED = re.compile(r"\b([A-Za-z]{1,12}?)(?:(?<=ss)e)?s? ((?:[A-Z], ){0,9}[A-Z],? and [A-Z])\b")
"""'Parts A and B' names Part A and Part B."""
_CLAUSE_BREAK = re.compile(r";|, | [-–—] |\b(?:but|however|although|because|so|while)\b")
_CLOSED = re.compile(
    r"(?:^|[,:.] )\W*(?:is|are|am|was|were|do|does|did|can|could|may|must|should|will|would|has|have)\b", re.IGNORECASE
)
_OPEN = re.compile(r"(?:^|[,:.] )\W*(?:what|which|who|when|where|why|how)\b.*\?$|\b(?:tell me|explain)\b", re.I)
_STEM = 5
"""Words that start with so many letters alike are taken for forms of one: 'refer' and 'referral'."""


@dataclass(frozen=True, slots=True)
class Statement:
    text: str
    words: tuple[str, ...]
    """Its terms in their order, without figures and negations."""
    figures: tuple[Figure, ...]
    is_negative: bool
    """Two negations cancel out: 'you can't book without a referral'."""

    @property
    def terms(self) -> frozenset[str]:
        return frozenset(self.words)

    @property
    def subject(self) -> frozenset[str]:
        """The terms that tell one subject from another."""
        return self.terms - FILLER

    @property
    def clauses(self) -> list["Statement"]:
        return [read(clause) for clause in _CLAUSE_BREAK.split(self.text) if clause.strip()] or [self]

    @property
    def is_closed(self) -> bool:
        """Whether it is a question that asks for yes or no."""
        return bool(_CLOSED.search(self.text)) and not _OPEN.search(self.text) and not EITHER_WAY.search(self.text)

    def gives(self, wanted: Figure) -> bool:
        return any(gives(said, wanted) for said in self.figures)


@lru_cache(maxsize=4096)
def read(text: str) -> Statement:
    rest = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", _without_figures(text)))
    words = terms(NEGATOR.sub(" ", unicodedata.normalize("NFC", rest)))
    return Statement(text, tuple(words), tuple(find_figures(text)), len(negations(rest)) % 2 == 1)


def gives(said: Figure, wanted: Figure) -> bool:
    """A date may leave out its year, but not its day, and days may not become business days."""
    if said.same_rate(wanted):
        return True
    if not agree(said, wanted) or other_period(said, wanted) or (said.unit, wanted.unit) == ("business day", "day"):
        return False
    return said.gives(wanted) or not wanted.calendar or said.calendar[0][2] is not None


def respelled(statement: Statement, wanted: Collection[Figure]) -> str:
    """Its text with agreeing figures spelled as `wanted`: the model can't tell that 14 days are two weeks."""
    text = statement.text
    for said in reversed(statement.figures):
        equal = [figure for figure in wanted if gives(said, figure) and (figure.kind != "number" or not said.unit)]
        if same := min(equal, key=lambda figure: figure.unit != said.unit, default=None):
            if said.same_rate(same):
                text = f"{text[: said.start]}{same.text} per {same.period}{text[said.extent[1] :]}"
            elif not (said.adjectives or same.adjectives):
                text = text[: said.start] + same.text + text[said.end :]
    return text


def shared(wanted: Iterable[str], given: Iterable[str]) -> frozenset[str]:
    """Those of `wanted` that are among `given`, in any form."""
    stems = {term[:length] for term in given for length in (_STEM, _STEM - 1) if length == _STEM or len(term) <= _STEM}
    return frozenset(term for term in wanted if term[:_STEM] in stems or (len(term) <= _STEM and term[:4] in stems))


def share(wanted: Iterable[str], given: Iterable[str]) -> float:
    """The part of `wanted` that is among `given`."""
    wanted = set(wanted)
    return len(shared(wanted, given)) / len(wanted) if wanted else 1.0


def in_order(part: Iterable[str], whole: Iterable[str]) -> bool:
    """Whether `whole` has all the words of `part`, in the same order."""
    rest = iter(whole)
    return all(word in rest for word in part)


def missing_names(text: str, source: str) -> list[str]:
    """The addresses and codes of `text`, such as 'W-4', that `source` lacks. Only their exact spelling gives them."""
    spelled_out = _LETTERED.sub(lambda found: re.sub(r"\b(?=[A-Z]\b)", f"{found[1]} ", found[2]), source)
    given = re.sub(r"[ -]", "", normalise(spelled_out))
    return [
        name
        for name in _NAME.findall(_without_figures(text))
        if not re.search(re.escape(re.sub(r"[ -]|^www\.", "", normalise(name))) + r"(?!\d)", given)
    ]


def swaps_a_word(wanted: str, said: str, lost: Collection[str], foreign: Collection[str]) -> bool:
    """Whether a foreign term stands where a lost one belongs, as in 'notice period' for 'probation period'."""
    after_lost = {second for first, second in _compounds(wanted) if first in lost}
    return any(first in foreign and second in after_lost for first, second in _compounds(said))


def without_its_if(text: str) -> str:
    return re.sub(r"^If (?:[^.]*?,(?= (?:you|we|they|then) )|[^,]*,)", "", text)


def conjunctions(text: str) -> set[tuple[frozenset[str], str]]:
    """The terms on either side of each 'and' or 'or', with that word."""
    parts = re.split(r" (and|or) ", normalise(text))
    return {
        (frozenset([*terms(before)[-1:], *terms(after)[:1]]), word)
        for before, word, after in zip(parts[::2], parts[1::2], parts[2::2], strict=False)
    }


def _compounds(text: str) -> list[tuple[str, str]]:
    """Pairs of adjacent terms. 'Roll over' is none, as it names no other thing than 'carry over'."""
    each = [[] if word in PREPOSITIONS else terms(word) for word in re.findall(r"\w+|[^\w\s-]", text)]
    return [(first[-1], second[0]) for first, second in pairwise(each) if first and second]


def _without_figures(text: str) -> str:
    for figure in reversed(find_figures(text)):
        start, end = figure.extent
        between = text[figure.end : end].split()[:-2]
        text = f"{text[:start]} {figure.adjectives} {' '.join(between)} {text[end:]}"
    return text
