"""Lists an article's checkable facts in one pass, with no model."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from kbcheck.domain.articles import ILLEGIBLE, Passage
from kbcheck.domain.examples import example_part
from kbcheck.domain.facts import Fact, FactKind
from kbcheck.domain.language import may_be_english
from kbcheck.domain.text import count_words, normalise, sentences, terms
from kbcheck.text.figures.stated import stated_figures
from kbcheck.text.rules import BULLET, RULE, STATEMENT, TELLS_THE_READER, YES_OR_NO, is_duty, rule_or_statement
from kbcheck.text.words import AUXILIARIES, FUNCTION_WORDS, opens_with_command

_FEWEST_FACTS = 8
"""An article with fewer is topped up with its longest sentences, so that it is tested whatever its language."""
_FEWEST_IN_ENGLISH = 3
"""In English, what is left over seldom holds a fact."""
_SHORTEST_SENTENCE = 3
_LONGEST_ITEM = 12
_LEADERS = ". . . . "
_ASKS = ("?", "？", "؟", "?)")
_ENDS = (".", "!", "。", '."', ".”", ".)")
_EMAIL = re.compile(r"(?<![\w.+-])[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+")
_NUMBERED = re.compile(r"\d{1,2}[.)] ")
_UNORDERED = re.compile(
    r"\b(?:tips?|advice|ways|things|options|ideas|suggestions|in mind|remember|any of)\b", re.IGNORECASE
)
"""It introduces a list whose numbers say nothing of an order."""
_REQUIREMENTS = re.compile(r"\b(?:requirements|procedures?|rules|duties|obligations)\b", re.IGNORECASE)
"""Under such a heading a command is a rule, and not just advice."""
_NO_PROSE = re.compile(r"(?:\. ?){4,}|…{2,}|_{4,}|\b[a-z]+_\w+ ?[(\[=]|[=!]= |^# |\[insert|\bXXX [A-Z]")
"""A line of a contents page, of a form, of a template or of a program."""
_ABOUT_THE_PAGE = re.compile(
    r"^\W*(?:(?:see|read|learn|find out|return to|for (?:more|additional|further) (?:information|details))\b"
    r"(?!.*(?:@|[$€£%]|\d{3}))|copyright"
    r"|last (?:updated|modified|reviewed)"
    r"|more (?:information|details)|below (?:is|are)"
    r"|this (?:section|chapter|page|guide|article) (?:will|provides|describes|explains)|examples include"
    r"|(?:revised|released|updated|published)(?: on)?:? (?=(?:\w+ )?\d))\b|©"
    r"|\b(?:see|(?:cover|discuss|describ|explain)ed (?:in \w+ detail )?in) (?:section|chapter) [\d.]+, “",
    re.IGNORECASE,
)
_POINTS_AHEAD = re.compile(
    r"\b(?:(?:ed|see|the|shown) below|below[.,]|the following|as follows|of these must|here)"
    r"(?![\w ]? (?:day|month|year))"
)
_HEADING_ONLY = re.compile(
    rf"(?:(?:{'|'.join(AUXILIARIES)}) you|need|want|have|looking|wondering|\w+ (?:else|now|next))\b", re.IGNORECASE
)
"""Such as 'Need help?' or 'Do you have an account?', which the article puts to its reader."""
_EMPTY_CELL = re.compile(r"(?:none|n/?a|tbd|date|signature)?\W*", re.IGNORECASE)


def find_facts(passages: Sequence[Passage]) -> list[Fact]:
    """In reading order. A rule that a section repeats word for word is one fact."""
    facts: list[Fact] = []
    others: list[Fact] = []
    said: set[tuple[str, ...]] = set()
    opener = step = ""
    for index, passage in enumerate(passages):
        text, previous = passage.text, passages[index - 1] if index else None
        if passage.block.kind != "paragraph":
            opener = step = ""
            if (
                passage.block.kind == "row"
                and ILLEGIBLE not in text
                and not _is_no_data(passage, passages[index + 1 : index + 2])
            ):
                facts += _in_row(passage, index)
            continue
        is_item = bool(opener) and text == passage.block.text and _is_fragment(text)
        before = previous.text if previous and previous.block is passage.block else ""
        base = Fact("statement", passage, index, before=opener if is_item else before, is_item=is_item)
        for lead in (opener, *passage.block.headings[-1:]):
            base = replace(base, before=lead, is_item=True) if not before and is_duty(lead, text) else base
        opener = text if text.endswith((":", "：")) else opener if base.is_item else ""
        key = (normalise(text), opener, *passage.block.headings[-1:])
        if (
            text.endswith(_ASKS)
            or key in said
            or _NO_PROSE.search(text)
            or _LEADERS in passage.block.text
            or (_ABOUT_THE_PAGE.search(text) and not TELLS_THE_READER.search(text))
        ):
            continue
        if example_part(passage) == text or ILLEGIBLE in text:
            continue
        found = list(_in_sentence(base, text))
        if not any(fact.has_value for fact in found):
            said.add(key)
        if previous and previous.block is not passage.block and _answers(previous.text, passage):
            found = [fact for fact in found if fact.kind != "statement"]
            found.append(replace(base, kind="answer", before=previous.text))
        if (number := _NUMBERED.match(text)) and opens_with_command(text[number.end() :]):
            if text.startswith(("1.", "1)")):
                lead = " ".join([previous.text if previous else "", *passage.block.headings[-1:]])
                step = "" if _UNORDERED.search(lead) else text
            elif step:
                if all(fact.kind == "statement" for fact in found):
                    found = [replace(base, kind="step", before=step)]
                step = text
        facts += found
        others += [base] if not found and _is_a_sentence(text) else []
    is_english = len(facts) < _FEWEST_FACTS and may_be_english(" ".join(one.text for one in passages[:40]))
    fewest = _FEWEST_IN_ENGLISH if is_english else _FEWEST_FACTS
    others.sort(key=lambda fact: -min(30, count_words(fact.passage.text)))
    return sorted([*facts, *others[: max(0, fewest - len(facts))]], key=lambda fact: fact.index)


def _in_sentence(base: Fact, text: str, offset: int = 0) -> Iterator[Fact]:
    """Its figures and contacts, but for those of a worked example; or else the rule or statement that it makes."""
    spans: list[tuple[FactKind, int, int]] = [("contact", *found.span()) for found in _EMAIL.finditer(text)]
    for one in stated_figures(text):
        # 'Two fingers' and 'the three parts' count things in passing.
        if one.kind != "number" or one.bound or one.text[0].isdigit() or (RULE.search(text) and 1 not in one.amounts):
            spans.append(("contact" if one.kind == "phone" else "figure", one.start, one.end))
    example = example_part(base.passage) if spans else ""
    spans = [(kind, start, end) for kind, start, end in spans if text[start:end] not in example]
    if not spans and base.is_item:
        spans = [("rule", 0, 0)] if RULE.search(base.before) or is_duty(base.before, text) else []
    elif not spans and _is_a_sentence(text) and (cue := rule_or_statement(text, is_whole=text.endswith(_ENDS))):
        spans = [cue]
    elif not spans and opens_with_command(text) and _REQUIREMENTS.search("".join(base.passage.block.headings[-1:])):
        spans = [("rule", 0, 0)] * text.endswith(_ENDS)
    return (replace(base, kind=kind, start=offset + start, end=offset + end) for kind, start, end in spans)


def _is_a_sentence(text: str) -> bool:
    words = text.split()
    is_title = (
        (not text.endswith(_ENDS) or len(words) < 7)
        and AUXILIARIES.isdisjoint(words)
        and 2 * sum(word[0].isupper() for word in words) > len(words)
    )
    announces = text.endswith((":", "：")) or (_POINTS_AHEAD.search(text) and ":" not in text)
    is_cut = words[-1] in FUNCTION_WORDS or text.endswith(",")
    says_enough = len(words) > _LONGEST_ITEM and (RULE.search(text) or re.search(r"\b[Yy]ou (?:can|may)\b", text))
    return count_words(text) >= _SHORTEST_SENTENCE and not is_title and bool(says_enough or not (announces or is_cut))


def _answers(asked: str, passage: Passage) -> bool:
    """Whether a line is an FAQ's question, and the start of the paragraph under it surely answers it."""
    if not asked.endswith(_ASKS) or _HEADING_ONLY.match(asked) or len(terms(asked)) < 2:
        return False
    if YES_OR_NO.match(passage.text):
        return True
    is_about_it = len(set(terms(asked)) & set(terms(passage.text))) >= 2 or len(sentences(passage.block.text)) <= 2
    return is_about_it and passage.text.endswith(_ENDS) and not _POINTS_AHEAD.search(passage.text.lower())


def _in_row(passage: Passage, index: int) -> Iterator[Fact]:
    cells, header, end = passage.block.cells, passage.block.header, 0
    for column, cell in enumerate(cells if example_part(passage) != passage.text else ()):
        start = passage.text.find(cell, end)
        if start < 0 or _EMPTY_CELL.fullmatch(cell) or (column and cell == cells[column - 1] == cells[0]):
            continue
        end = start + len(cell)
        kind: FactKind = "statement"
        if column == 1 and cells[0].endswith(_ASKS):
            kind = "figure" if stated_figures(cell) else "answer"
        elif cell.endswith(_ENDS) and (not column or count_words(cell) > _LONGEST_ITEM):
            for before, sentence in zip(["", *(own := sentences(cell))], own, strict=False):
                base = Fact(kind, passage, index, before=before)
                yield from _in_sentence(base, sentence, start + cell.find(sentence))
            continue
        elif not column:
            continue
        elif stated_figures(cell) or re.fullmatch(r"[\d.,+ –-]+", cell):
            kind = "figure"
        elif _EMAIL.search(cell):
            kind = "contact"
        elif RULE.search(cell) or re.match(r"(?:yes|no)\b|[✓✔✗✘]", cell, re.IGNORECASE):
            kind = "rule"
        elif not (header or len(cells) == 2) or (column == 1 < len(cells) - 1 and _has_values(cells[2:])):
            continue  # It helps to name the row.
        yield Fact(kind, passage, index, start, end, column)


def _has_values(cells: Sequence[str]) -> bool:
    return any(stated_figures(cell) or RULE.search(cell) for cell in cells)


def _is_no_data(row: Passage, following: Sequence[Passage]) -> bool:
    """It names a table's columns, or links to the pages before and after."""
    is_navigation = re.search(r"(?i)\bprev\w*\b.* \| .*\bnext\b", " | ".join(row.block.header))
    return bool(is_navigation) or any(row.block.cells == other.block.header for other in following)


def _is_fragment(text: str) -> bool:
    """A list's item that is no sentence of its own."""
    words = text.split()
    is_short = count_words(text) <= (_LONGEST_ITEM // 2 if text.endswith(_ENDS) else _LONGEST_ITEM)
    own = BULLET.sub("", text)
    if own != text and (own[:1].islower() or own.startswith(("To ", "Not to "))) and not STATEMENT.search(own):
        return not text.endswith(":")
    return is_short and not text.endswith(":") and not (text[0].isupper() and AUXILIARIES.intersection(words[1:4]))
