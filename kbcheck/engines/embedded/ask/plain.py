"""Plain wordings that need no grammar: for other languages, and for English that the model could not word."""

import re
from collections.abc import Iterator
from types import MappingProxyType
from typing import NamedTuple

from kbcheck.domain.facts import Fact
from kbcheck.domain.language import likeliest_language, may_be_english, scripts
from kbcheck.domain.text import count_words, terms
from kbcheck.text.figures.find import Figure
from kbcheck.text.words import FUNCTION_WORDS


class _Phrases(NamedTuple):
    about: str
    """Asks what holds for a topic."""
    how_many: str = ""
    amount_is: str = "(?!)"
    """Matches the words before an amount, with the thing that has it as the group."""
    how_much_is: str = ""
    either_way: str = ""
    negation: str = "(?!)"


_LANGUAGES = MappingProxyType(
    {
        "en": _Phrases("What should I know about “{}”?", "how many", "(The [^,]{3,70}) is", "What is {}?"),
        "de": _Phrases("Was gilt für „{}“?", "wie viele", "(D(?:er|ie|as) [^,]{3,70}) beträgt", "Wie viel beträgt {}?"),
        "fr": _Phrases(
            "Quelle est la règle pour « {} » ?",
            "combien de",
            "(L(?:e |a |['’])[^,]{3,70}) (?:est de|s['’]élève à)",
            "À combien s'élève {} ?",
            "Est-ce que {}, ou non ?",
            r"\bne |\bn['’]| pas\b| jamais\b",
        ),
        "es": _Phrases(
            "¿Qué se indica sobre «{}»?",
            "cuántos",
            "((?:El|La) [^,]{3,70}) (?:es de|asciende a)",
            "¿De cuánto es {}?",
            "¿{} o no?",
            r"\b(?:[Nn]o|[Nn]unca) ",
        ),
        "pt": _Phrases(
            "Qual é a regra para «{}»?",
            "quantos",
            "([OA] [^,]{3,70}) é de",
            "De quanto é {}?",
            "{} ou não?",
            r"\b[Nn]ão ",
        ),
        "it": _Phrases(
            "Qual è la regola per «{}»?",
            "quanti",
            "((?:Il |La |L['’])[^,]{3,70}) (?:è di|ammonta a)",
            "A quanto ammonta {}?",
            "{} o no?",
            r"\b[Nn]on ",
        ),
        "nl": _Phrases("Wat geldt voor “{}”?", "hoeveel", "((?:De|Het) [^,]{3,70}) bedraagt", "Hoeveel bedraagt {}?"),
        "ja": _Phrases("{}について、どのように定められていますか？", "何"),
    }
)
_HOW_MUCH = MappingProxyType(
    {"how many": "how much", "wie viele": "wie viel", "combien de": "combien", "cuántos": "cuánto", "quantos": "quanto"}
    | {"quanti": "quanto", "hoeveel": "hoeveel"}
)
_ANY_LANGUAGE = _Phrases("{} …?")
_NUMBER = re.compile(r"\d+(?:[.,，]\d+)*")
_NUMBERING = re.compile(r"^(?:第\s*\d+\s*条\s+|[（(]?\d+[)）.．]\s+|[•▪◦●*-]\s*)+")
_JAPANESE_ENDINGS = (
    ("(?:である|です)", "ですか"),
    ("なければならない", "なければなりませんか"),
    ("できる", "できますか"),
    ("(?:する|します)", "しますか"),
    ("(?:与える|与えます)", "与えられますか"),
    ("支払う", "支払われますか"),
)
_JAPANESE_RULES = (
    ("なければならない", "なければなりませんか、それとも任意ですか？"),
    ("ては(?:ならない|いけない)", "てもよいですか、それとも禁止ですか？"),
    ("[がは]?でき(?:る|ない|ます|ません)(?:ものとする)?", "はできますか、それともできませんか？"),
    ("(?<![とに])(?:する|しない)(?:ものとする)?", "しますか、それともしませんか？"),
    ("ことがある", "ことはありますか、それともありませんか？"),
)
_LONGEST_CLAUSE = 25
_SHORTEST_TOPIC = 5
"""In characters, for a script without spaces."""


def in_its_words(fact: Fact, context: str) -> Iterator[str]:
    """A rule as a question that offers both ways, in a language that asks without changing the order of words."""
    text, phrases = _NUMBERING.sub("", fact.passage.text).rstrip(".。"), _phrases(context)
    if phrases is _LANGUAGES["ja"]:
        yield from (
            re.sub(f"{ending}$", asking, text) for ending, asking in _JAPANESE_RULES if re.search(f"{ending}$", text)
        )
    elif phrases.either_way and len(fact.value) > 1:
        front = condition[0] if (condition := re.match(r"(?:Si|Se|[CQ]uando|Quand|Lorsque) [^,]+, ", text)) else ""
        cue = max(len(front), _cue_place(fact, text))
        clause = re.sub(phrases.negation, "", text[len(front) : cue] + re.split(r"[;:(]|, ", text[cue:])[0].rstrip())
        if 2 < len(clause.split()) <= _LONGEST_CLAUSE:
            asked = phrases.either_way.format(clause[0].lower() + clause[1:] if clause[1].islower() else clause)
            yield front + re.sub(r"\w", lambda first: first[0].lower() if front else first[0].upper(), asked, count=1)


def about_its_opening(fact: Fact, context: str) -> str:
    """In any language: the sentence's words before its rule or value, or else around it, as the topic. Can be empty."""
    text = _NUMBERING.sub("", fact.passage.text).rstrip(".。")
    cue = _cue_place(fact, text) if len(fact.value) > 1 else -1
    if count_words(text) > 2 * len(text.split()):  # A script without spaces.
        ends = [
            found.start()
            for found in re.finditer(
                r"(?<!又)(?<!しく)(?:について|において|に)?は、?|(?<=とき|場合)、|を", text[: cue if cue > 0 else None]
            )
        ]
        topic = text[: next((end for end in ends if end >= _SHORTEST_TOPIC), max(ends, default=len(text) // 2))]
        return _phrases(context).about.format(topic)
    before, after = (text[:cue].split(), text[cue + len(fact.value) :].split()) if cue >= 0 else ([], text.split())
    parts = [before[:_LONGEST_CLAUSE], [] if len(before) > 3 else after[: max(3, min(12, 2 * len(after) // 3))]]
    is_english = _phrases(context) is _LANGUAGES["en"]
    for words in parts:
        # An article, a preposition or a 'no' at the end says nothing, or gives the rule away.
        while words and (words[-1] in FUNCTION_WORDS if is_english else len(words) > 1 and len(words[-1]) < 4):
            words.pop()
    topic = " … ".join(filter(terms, (" ".join(words).strip(" ,") for words in parts)))
    return topic and _phrases(context).about.format(topic)


def for_figure(text: str, figure: Figure, context: str) -> str:
    """The sentence itself as a question, with the language's 'how many' for its figure. Empty if that can't be."""
    phrases = _phrases(context)
    if thing := re.fullmatch(phrases.amount_is, text[: figure.extent[0]].strip()):
        return phrases.how_much_is.format(thing[1][0].lower() + thing[1][1:] + text[figure.extent[1] :].rstrip("."))
    if figure.kind in ("money", "percent") and phrases.how_many in _HOW_MUCH:
        asked = _HOW_MUCH[phrases.how_many]
    elif phrases.how_many == "何" or (phrases.how_many and figure.kind in ("duration", "measure", "number")):
        word = re.sub("os$", "as", phrases.how_many) if figure.text.endswith("as") else phrases.how_many
        unit = figure.text.split()[1:][-1:] if figure.kind != "number" else []
        asked = _NUMBER.sub(word, figure.text) if _NUMBER.search(figure.text) else " ".join([word, *unit])
    else:
        return ""
    statement = _NUMBERING.sub("", f"{text[: figure.start]}{asked}{text[figure.end :]}").rstrip(".。 ")
    statement = re.sub(rf"(?<![\d.,]){re.escape(figure.text)}(?![.,]?\d)", "…", statement)
    for ending, asking in _JAPANESE_ENDINGS:
        if match := re.search(f"{ending}$", statement):
            return f"{statement[: match.start()]}{asking}？"
    if phrases is _LANGUAGES["ja"]:
        asking = "のですか" if scripts(statement[-1])["HIRAGANA"] and not statement.endswith("とき") else "ですか"
        return f"{statement.replace('・・・', 'の場合、')}{asking}？"
    return f"{'¿' * (phrases is _LANGUAGES['es'])}{statement}?"


def for_cell(row: str, row_kind: str, column: str, context: str) -> str:
    """A table's own words with a question mark."""
    if _phrases(context) is _LANGUAGES["ja"]:
        return (
            f"{row_kind}が{row}の場合、{column}は？" if row_kind and column else f"{row}{column and 'の'}{column}は？"
        )
    if _phrases(context) is _LANGUAGES["en"]:
        case, name = found.groups() if (found := re.fullmatch(r"((?:If|When) .*), (.*)", row)) else ("", row)
        column = re.sub(r"\b[A-Z][a-z]+\b", lambda word: word[0].lower(), column)
        column = column if not column or column.split()[0] in ("the", "your", "our") else f"the {column}"
        opening = f"{case}, what" if case else "What"
        return f"{opening} is {column} for {name}?" if column else f"{opening} applies to {name}?"
    return f"{column}, {row_kind} {row}?".replace(",  ", ", ").lstrip(", ")


def _cue_place(fact: Fact, text: str) -> int:
    """Where the fact's value stands in its sentence, once that has lost its number."""
    return fact.start - fact.passage.text.find(text)


def _phrases(context: str) -> _Phrases:
    language = (
        "ja" if scripts(context)["HIRAGANA"] else "en" if may_be_english(context) else likeliest_language(context)
    )
    return _LANGUAGES.get(language, _ANY_LANGUAGE)
