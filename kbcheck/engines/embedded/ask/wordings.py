"""The ways to ask for one fact, the best first: an FAQ's own question, the model's sound ones, and a plain one."""

import re
from collections.abc import Iterator, Sequence

from kbcheck.domain.facts import Fact
from kbcheck.domain.text import count_words, terms
from kbcheck.engines.embedded.ask import plain
from kbcheck.engines.embedded.ask.article import Article
from kbcheck.engines.embedded.ask.expected import expected_answer, figure_of
from kbcheck.engines.embedded.ask.layout import cell_labels, faq_entry, names_its_column
from kbcheck.engines.embedded.ask.prompt import prompt
from kbcheck.text.lexicon import NEGATOR
from kbcheck.text.rules import EITHER_WAY, YES_OR_NO, is_closed
from kbcheck.text.words import FUNCTION_WORDS, lemmas

_LONGEST_QUESTION = 36
_LONGEST_PLAIN = 600
"""In characters. A plain question repeats its sentence, which can run on for pages."""
_LONGEST_CELL = 45
_LONGEST_TOPIC = 4
_ENOUGH_SHARED = 6
_POINTS_AT_TEXT = re.compile(r"\b(?:th[ei]se?|here|below|the (?:following|above))\b|[\[\]|]|\bN\b|https?:", re.I)
_NAMED_POINTER = re.compile(rf"(?<= )th[ei]se?(?=(?: (?!(?:{'|'.join(FUNCTION_WORDS)})\b)[\w-]+){{2}})")
"""'This parking permit' says enough once it is 'the parking permit'."""
_MAIN_CLAUSE = re.compile(r"(?<= whether ).*?(?= (?:if|when|that|which|who|unless|because) |$)")
_ASKS_FOR_A_NAME = re.compile(r"(?:^W|, w)h(?:o|ere)\b")
_ROUND_BRACKETS = str.maketrans("[]", "()")


def prompt_for(fact: Fact, article: Article) -> str:
    """Empty where the model is not needed, or can't help because it knows only English."""
    if faq_entry(fact) or not article.is_english(fact.passage) or not _can_be_asked(fact):
        return ""
    text, heading = fact.passage.text.translate(_ROUND_BRACKETS), "".join(fact.passage.block.headings[-1:])
    if fact.column:
        row, kind, column = cell_labels(fact)
        labels = f"{kind}: {row} | {column}".removeprefix(": ").removesuffix(" | ")
        return prompt(article.title, heading, "Row", labels, f"[{text[fact.start : fact.end]}]")
    if fact.has_value:
        text = f"{text[: fact.start]}[{text[fact.start : fact.end]}]{text[fact.end :]}"
    if fact.kind == "step":
        return prompt(article.title, heading, "Last step", fact.before, text)
    return prompt(article.title, heading, "List" if fact.is_item else "Before", fact.before, text)


def sound_ones(proposed: Sequence[str], fact: Fact, source: str) -> list[str]:
    """Those of the model's replies to the prompt `source` that can be asked, the best first."""
    sound = [one for own in proposed if _is_sound(one := _NAMED_POINTER.sub("the", own), fact, source)]
    return sorted(sound, key=lambda one: _place(one, fact))


def wordings(fact: Fact, article: Article, asked: str) -> Iterator[tuple[str, str]]:
    """Ways to put the model's question, if it has `asked` one, with their expected answers.

    A cell's plain question follows the model's, which may leave out its row and so pass on a neighbour's value.
    """
    topic = _topic(fact, article)
    if entry := faq_entry(fact):
        yield from ((article.scoped(entry[0], fact.passage, own), entry[1]) for own in ("", topic))
        return
    if not _can_be_asked(fact):
        return
    plain_ones = list(filter(_fits, _plain(fact, article))) if fact.column or not asked else []
    for questions in ([asked] * bool(asked), plain_ones):
        # A heading that the model left out reads stiffly, which is worth it only to tell one value from another.
        for own in dict.fromkeys(("", topic if fact.has_value or not asked else "")):
            for question in questions:
                if not own or not set(terms(own)) <= set(terms(question)):
                    yield article.scoped(question, fact.passage, own), expected_answer(fact, question)


def _can_be_asked(fact: Fact) -> bool:
    if fact.column:
        row = cell_labels(fact)[0]
        is_a_bare_answer = row.endswith("?") and YES_OR_NO.fullmatch(fact.value)
        return bool(row) and not is_a_bare_answer and count_words(fact.value) <= _LONGEST_CELL
    stands_alone = fact.has_value and not terms(fact.passage.text.replace(fact.value, "")) and not fact.is_item
    return not YES_OR_NO.fullmatch(fact.passage.text) and not (stands_alone and fact.kind == "figure")


def _is_sound(question: str, fact: Fact, source: str) -> bool:
    """Whether a question stands alone, gives nothing away, fails a bare yes or no, and adds no name or figure."""
    words = re.findall(r"\w+", question)
    if question.count("?") != 1 or not question.endswith("?") or not 3 <= len(words) <= _LONGEST_QUESTION:
        return False
    if _POINTS_AT_TEXT.search(question) or is_closed(question) or (fact.has_value and EITHER_WAY.search(question)):
        return False
    if fact.kind in ("figure", "contact") and not fact.column and _asks_for_another_sort(question, fact.value):
        return False
    if _is_on_the_sentence_before(question, fact):
        return False
    if _answers_itself(question, fact) or (fact.column and not names_its_column(question, fact)):
        return False
    known = set(terms(source))
    added = [word for word in words[1:] if word.lower() not in FUNCTION_WORDS and not known.issuperset(terms(word))]
    triples = list(zip(words, words[1:], words[2:], strict=False))
    return len(set(triples)) == len(triples) and all(word.islower() and lemmas(word) for word in added)


def _answers_itself(question: str, fact: Fact) -> bool:
    """'How can I pick an account?' gets nothing from 'You can pick an account here', and nor does a list's opening."""
    if EITHER_WAY.search(question):
        return False
    expected = expected_answer(fact, question)
    told = set(terms(expected)) - set(terms(question))
    # A single new word is the answer where it ends the sentence. Elsewhere it is mostly such as 'certain'.
    one_word_will_do = fact.has_value or told.intersection(terms(expected)[-1:]) or _ASKS_FOR_A_NAME.search(question)
    return len(told) < (1 if one_word_will_do else 2) or expected.endswith(":")


def _is_on_the_sentence_before(question: str, fact: Fact) -> bool:
    """The model is shown that sentence too. Its answer to a question of whether would leave this one unchecked."""
    asked, own, before = (set(terms(NEGATOR.sub(" ", text))) for text in (question, fact.passage.text, fact.before))
    is_all_borrowed = bool(own - before) and asked.isdisjoint(own - before)
    return bool(EITHER_WAY.search(question)) and is_all_borrowed and len(asked & (before - own)) >= 2


def _asks_for_another_sort(question: str, value: str) -> bool:
    other_contact = "phone number" if "@" in value else "email address"
    return other_contact in question or bool(
        re.search(r"(?:^W|, w)hat (?:happens|should|can|do I (?:need to )?do)", question)
    )


def _place(question: str, fact: Fact) -> tuple[bool, int]:
    """A question that shows which way the rule goes comes last, and one with more of its sentence's words first."""
    assumes = question.startswith("Why") and fact.kind == "rule"
    shared = set(terms(question)).intersection(terms(fact.passage.text)) if fact.kind != "step" else ()
    return assumes or any(map(NEGATOR.search, _MAIN_CLAUSE.findall(question))), -min(len(shared), _ENOUGH_SHARED)


def _fits(question: str) -> bool:
    return 0 < len(question) <= _LONGEST_PLAIN


def _plain(fact: Fact, article: Article) -> Iterator[str]:
    sample, figure = article.language_sample(fact.passage), figure_of(fact)
    if fact.column:
        yield plain.for_cell(*cell_labels(fact), sample)
    elif figure and _fits(asked := plain.for_figure(fact.passage.text, figure, sample)):
        yield asked
    else:
        yield from () if fact.has_value else plain.in_its_words(fact, sample)
        yield plain.about_its_opening(fact, sample)


def _topic(fact: Fact, article: Article) -> str:
    """The nearest heading, or else the title, that is short and no question."""
    labels = (*reversed(fact.passage.block.headings), re.split(r" [|–—-] ", article.title)[0])
    names = (
        re.sub(r"^[\W\d]+|\s*\(.*\)|[\s:.]+$", "", label)
        for label in labels
        if not re.search(r"[?_\\]|\.\w{3,4}$", label)
    )
    return next((name for name in names if terms(name) and len(name.split()) <= _LONGEST_TOPIC), "")
