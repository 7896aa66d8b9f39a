"""What all the questions on one article need to know of it: its language, its plan, and what its sentences share."""

import math
import re
from collections import Counter, defaultdict
from functools import lru_cache

from kbcheck.domain.articles import Chunk, Passage, passages
from kbcheck.domain.language import languages, may_be_english, scripts
from kbcheck.domain.text import terms
from kbcheck.text.words import FUNCTION_WORDS

_NAME = r"\b[A-Z][a-z]+(?: [A-Z][a-z]+){1,2}\b|\b[A-Z][a-z]+[A-Z][a-z]+\b"
_PLAN = re.compile(
    rf"({_NAME})(?= (?:plan|program|covers|does not (?:cover|offer)|is a \w+ plan)\b)|[Uu]nder (?:the )?({_NAME})"
)


class Article:
    def __init__(self, title: str, scope: str, chunks: tuple[Chunk, ...]) -> None:
        self.title, self.scope = title, scope
        self._sample = "\n".join(chunk.text[:1000] for chunk in chunks[:6])
        self._english = may_be_english(self._sample)
        self._plan = "" if scope else _main_plan(title, chunks)
        self._terms: dict[str, dict[str, float]] = {}
        self._holders: defaultdict[str, set[str]] = defaultdict(set)
        for passage in passages(block for chunk in chunks for block in chunk.blocks if block.kind != "heading"):
            own = terms(" ".join([passage.text, *passage.block.header]))
            # A word tells less of a long sentence, and half as much where it only stands in a heading.
            weights = dict.fromkeys(terms(" ".join(passage.block.headings)), 0.5)
            self._terms[passage.text] = weights | dict.fromkeys(own, 1 / (0.85 + len(own) / 100))
            for term in self._terms[passage.text]:
                self._holders[term].add(passage.text)

    def language_sample(self, passage: Passage) -> str:
        """What tells a passage's language: its own text where that is enough, since articles mix languages."""
        found, letters = languages(text := passage.text), scripts(text)
        stands_out = found == {"en"} or (found and "en" not in found and self._english)
        return text if stands_out or letters["LATIN"] < len(text) / 4 < letters.total() else self._sample

    def is_english(self, passage: Passage) -> bool:
        sample = self.language_sample(passage)
        return self._english if sample is self._sample else may_be_english(sample)

    def singles_out(self, question: str, passage: Passage) -> bool:
        """Whether no other sentence or row has as much of a question's rare words as this one."""
        known = {term: len(self._holders[term]) for term in terms(question) if term in self._holders}
        rarity = {term: math.log(1 + len(self._terms) / count) for term, count in known.items()}

        def fit(other: str) -> float:
            weights = self._terms.get(other, {})
            return sum(worth * weights.get(term, 0) for term, worth in rarity.items())

        others = {other for term in sorted(known, key=known.__getitem__)[:3] for other in self._holders[term]}
        least = 0.95 * fit(passage.text)
        return all(fit(other) < least for other in others - {passage.text})

    def scoped(self, question: str, passage: Passage, topic: str = "") -> str:
        """With `topic`, and the scope or plan that the article is about, since its siblings answer differently."""
        # By its exact letters, since the scopes 'US' and 'IT' are also common words.
        scope = "" if re.search(rf"(?<!\w){re.escape(self.scope)}(?!\w)", question) else self.scope
        if not self.is_english(passage):
            labels = ", ".join(filter(None, [topic, scope]))
            return f"{question[:-1].rstrip()} ({labels}){question[-1]}" if labels else question
        if self._plan and self._plan not in question:
            maker = re.escape(self._plan.split()[0])
            the_plan = rf"\b(?:the|this|my) (?:{maker} (?:[A-Z]\w+ )?)?plan\b(?! year| document|')"
            question = re.sub(the_plan, self._plan, question, count=1)
        plan = "" if all(word in question for word in self._plan.split()) else self._plan
        phrase = " ".join(f"{word} {name}" for word, name in (("for", topic), ("under", plan), ("for", scope)) if name)
        if not phrase:
            return question
        first, _, rest = question.partition(" ")
        first = first.lower() if first.lower() in FUNCTION_WORDS - {"i"} else first
        return f"{phrase[0].upper()}{phrase[1:]}, {first} {rest}"


article_of = lru_cache(maxsize=4)(Article)
"""A sweep orders a long article's questions in many briefs."""


def _main_plan(title: str, chunks: tuple[Chunk, ...]) -> str:
    """The one plan that an article keeps naming."""
    names = (named or under for chunk in chunks for named, under in _PLAN.findall(chunk.text))
    counts: Counter[str] = Counter(name.removeprefix("The ") for name in names)
    for plan, count in counts.most_common(1):
        rivals = [times for other, times in counts.items() if not set(plan.split()) & set(other.split())]
        if count >= 2 * max([1, *rivals]) and plan.split()[0] in title:
            return plan
    return ""
