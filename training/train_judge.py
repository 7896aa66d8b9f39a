"""Teaches the entailment model to judge a chatbot's sentences, and saves that as the adapter that kbcheck ships.

python training/train_judge.py [--add FILE ...] [--out FILE]
"""

import argparse
import random
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from classifier import Labelled, marked_lines, pairs_in, train

from kbcheck.engines.embedded.download import JUDGE_ADAPTER
from kbcheck.engines.embedded.judge.prompt import answer_pair, claim_pair

HERE = Path(__file__).resolve().parent
RANK, RATE = 8, 1.5e-3


@dataclass
class Section:
    title: str
    heading: str
    lines: list[str] = field(default_factory=list)
    question: str = ""
    claims: list[tuple[str, str]] = field(default_factory=list)


def read_sections(path: Path) -> list[Section]:
    title, sections = "", []
    for mark, text in marked_lines(path):
        if mark == "#":
            title = text
        elif mark == "##":
            sections.append(Section(title, text))
        elif mark == ">":
            sections[-1].lines.append(text)
        elif mark == "?":
            sections[-1].question = text
        else:
            sections[-1].claims.append((text, mark))
    return sections


def claims_in(path: Path, chance: random.Random) -> Iterator[Labelled]:
    """A search also finds passages that are beside the point, so some claims get one from another section."""
    sections = read_sections(path)
    for section in sections:
        others = [one for one in sections if one.title == section.title and one is not section]
        for claim, mark in section.claims:
            heading = f"{section.title}, {section.heading}" if chance.random() < 0.4 else section.heading
            passages = [(heading, line) for line in section.lines]
            if others and chance.random() < 0.25:
                other = chance.choice(others)
                passages.insert(chance.choice((0, len(passages))), (other.heading, chance.choice(other.lines)))
            yield claim_pair(section.question if chance.random() < 0.85 else "", passages, claim), mark


def answers_in(path: Path) -> Iterator[Labelled]:
    question = expected = ""
    for mark, text in marked_lines(path):
        if mark == "?":
            question = text
        elif mark == "=":
            expected = text
        else:
            yield answer_pair(question, text, expected), mark


def train_judge(added: list[Path], out: Path) -> None:
    """With `added`, it goes on from the shipped adapter, on those files and a quarter as many other examples."""
    chance = random.Random(1)
    readers = {"claims": partial(claims_in, chance=chance), "answers": answers_in, "readings": pairs_in}

    def examples_in(paths: list[Path]) -> list[Labelled]:
        found = [one for path in sorted(paths) for one in readers[path.parent.name](path)]
        return chance.sample(found, len(found))

    files = [path for kind in readers for path in HERE.glob(f"{kind}/*.txt")]
    new, others = examples_in(added), examples_in([path for path in files if path not in added])
    labelled = new + others[: len(new) // 4 or None]
    train(labelled, RANK, RATE * (2 / 3 if added else 1), out, JUDGE_ADAPTER if added else None)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--add", nargs="+", type=Path, default=[], help="new files of examples")
    parser.add_argument("--out", type=Path, default=JUDGE_ADAPTER)
    arguments = parser.parse_args()
    train_judge([path.resolve() for path in arguments.add], arguments.out)
