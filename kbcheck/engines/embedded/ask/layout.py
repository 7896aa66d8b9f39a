"""What an article's layout says about a fact: its cell's labels, its FAQ's question, or its list's opening line."""

import re
from dataclasses import replace

from kbcheck.domain.articles import Block, Passage
from kbcheck.domain.facts import Fact
from kbcheck.domain.language import may_be_english
from kbcheck.domain.text import count_words, sentences, terms
from kbcheck.text.figures.stated import stated_figures
from kbcheck.text.lexicon import NEGATOR
from kbcheck.text.rules import ASKS_FOR_THE_RULE, BULLET, YES_OR_NO, is_closed
from kbcheck.text.words import lemmas

_LONGEST_LABEL = 16
_ANNOUNCES = re.compile(
    r"(?:(\b(?:covers?|for|includes?|to) )(?:(?!\b(?:covers?|for|to)\b)[^,])*?,? (?:such as|including(?: but.*)?)"
    r"|,? but (?:are|is) not limited to|(?:(?:any|all|one) of )?the following(?: \w+)?|(?: are| is)? as follows)$"
)


def cell_labels(fact: Fact) -> tuple[str, str, str]:
    """What a cell's row is called, the name of the column that says so, and the name of the cell's own column."""
    cells, column = fact.passage.block.cells, fact.column
    header = fact.passage.block.header if len(fact.passage.block.header) == len(cells) else ("",) * len(cells)
    # The cell just before the values names the row; one further left names its group.
    first_value = next((at for at in range(1, column) if _is_value(cells[at])), column)
    at = next((at for at in reversed(range(first_value)) if 0 < count_words(cells[at]) <= _LONGEST_LABEL), 0)
    group = cells[0] if cells[0] != cells[at] and count_words(cells[0]) <= _LONGEST_LABEL // 2 else ""
    return f"{group}, {cells[at]}".removeprefix(", ").rstrip(":"), header[at], header[column].rstrip(":")


def names_its_column(question: str, fact: Fact) -> bool:
    """Whether a question on a cell can't be answered as well by another value of its row."""
    block, asked = fact.passage.block, set(terms(question))
    if len(block.header) != len(block.cells):
        return True
    own = set(terms(block.header[fact.column]))
    others = (
        name
        for name, cell in zip(block.header[1:], block.cells[1:], strict=True)
        if _is_value(cell) and cell != fact.value
    )
    # 'Participating provider' has no word that 'Non-participating provider' lacks.
    return all(
        asked & (own - other) or (own <= other and 2 * len(asked & own) > len(own) and not asked & (other - own))
        for other in (set(terms(name)) for name in others)
    )


def _is_value(cell: str) -> bool:
    return bool(NEGATOR.match(cell) or stated_figures(cell) or re.fullmatch(r"(?i)[\d.,]+|yes|free|covered", cell))


def faq_entry(fact: Fact) -> tuple[str, str] | None:
    """An FAQ's own question and its answer. A closed one also asks for the rule, so that a bare yes or no fails."""
    cells = fact.passage.block.cells
    if fact.kind != "answer" and not (fact.column == 1 and cells[0].endswith("?")):
        return None
    asked = re.sub(r"^(?:Q\d*[:.]|\d+[.)]) ?", "", cells[0] if fact.column else fact.before)
    if re.match(r"(?:[A-Z]\w* ){4}", asked):
        asked = asked[0] + re.sub(r"\b[A-Z][a-z]+\b", lambda word: word[0].lower(), asked[1:])
    parts = [fact.value] if fact.column else sentences(fact.passage.block.text)
    answer = re.sub(r"^A\d*[:.] ?", "", " ".join(parts[: 2 if count_words(parts[0]) < 4 else 1]))
    if not YES_OR_NO.match(answer) and not is_closed(asked):
        return asked, answer
    if count_words(answer) < 2:
        return None
    return f"{asked} {ASKS_FOR_THE_RULE}" if may_be_english(f"{asked} {answer}") else asked, answer


def item_statement(fact: Fact) -> str:
    """'The plan does not cover:' and one of its items make a statement."""
    lead = _ANNOUNCES.sub(r"\1", BULLET.sub("", fact.before).rstrip(":： ")).rstrip()
    item = re.sub(r"[;,]? (?:and|or)$|[;,.]$", "", BULLET.sub("", fact.passage.text))
    first, _, rest = item.partition(" ")
    is_name = not first.istitle() or rest[:1].isupper() or not (lemmas(first.lower()) or len(first) < 4)
    item = item if is_name else item[:1].lower() + item[1:]
    return f"{lead}: {item}" if "the following" in lead.lower() else f"{lead} {item}"


def in_its_sentence(fact: Fact) -> Fact:
    """A fact in a cell's prose, as if the cell were a paragraph under the row's name."""
    block, end = fact.passage.block, 0
    for cell in block.cells if not fact.column else ():
        for sentence in sentences(cell):
            start = fact.passage.text.find(sentence, end)
            if (end := start + len(sentence)) > fact.start:
                passage = Passage(sentence, Block(cell, headings=(*block.headings, block.cells[0])))
                return replace(fact, passage=passage, start=fact.start - start, end=fact.end - start)
    return fact
