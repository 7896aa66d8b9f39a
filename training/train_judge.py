"""Teaches the entailment model to judge a chatbot's sentences, and saves that as the adapter that kbcheck ships.

python training/train_judge.py [--out FILE]
"""

import argparse
import random
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import torch
from adapters import Batch, attach_adapter, batches, fit, padded
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from kbcheck.engines.embedded.download import ENTAILMENT_NAME, ENTAILMENT_REVISION, JUDGE_ADAPTER
from kbcheck.engines.embedded.judge.prompt import answer_pair, claim_pair

HERE = Path(__file__).parent
MARKS = "+!-~"
"""In the order of the classifier's rows: the published model's three, and then harmless talk."""
RANK, BATCH, RATE, HELD_OUT = 8, 12, 1.5e-3, 48
FIRST_LAYER = 3
"""Training is quicker when the layers below stay as they are."""

Labelled = tuple[tuple[str, str], str]


@dataclass
class Section:
    title: str
    heading: str
    lines: list[str] = field(default_factory=list)
    question: str = ""
    claims: list[tuple[str, str]] = field(default_factory=list)


def marked_lines(path: Path) -> Iterator[tuple[str, str]]:
    """README.md in this folder has the format."""
    return (line.partition(" ")[::2] for line in path.read_text(encoding="utf-8").splitlines() if line)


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


def is_adapted(name: str) -> bool:
    """Not the queries and keys, since kbcheck works out their part in the table of distances only once."""
    parts = name.split(".")
    return "layer" in parts and int(parts[2]) >= FIRST_LAYER and parts[-1] in ("value_proj", "dense")


def train(out: Path) -> None:
    torch.manual_seed(1)
    chance = random.Random(1)
    source = {"pretrained_model_name_or_path": ENTAILMENT_NAME, "revision": ENTAILMENT_REVISION}
    tokenizer = AutoTokenizer.from_pretrained(**source)
    model = AutoModelForSequenceClassification.from_pretrained(**source, dtype=torch.float32).eval()
    adapter = attach_adapter(model.requires_grad_(False).deberta, is_adapted, RANK)
    # Harmless talk starts out as a second 'neutral'.
    weight, bias = (own[[0, 1, 2, 1]].requires_grad_() for own in (model.classifier.weight, model.classifier.bias))
    adapter |= {"classifier.weight": weight, "classifier.bias": bias}

    def loss_of(batch: Batch) -> torch.Tensor:
        tokens = padded((one[0] for one in batch), 0)
        states = model.deberta(input_ids=tokens, attention_mask=tokens != 0).last_hidden_state
        labels = torch.tensor([one[1][0] for one in batch])
        return torch.nn.functional.cross_entropy(model.pooler(states) @ weight.T + bias, labels, label_smoothing=0.02)

    labelled = [one for path in sorted(HERE.glob("claims/*.txt")) for one in claims_in(path, chance)]
    labelled += [one for path in sorted(HERE.glob("answers/*.txt")) for one in answers_in(path)]
    examples = [(tokenizer.encode(*pair), [MARKS.index(mark)]) for pair, mark in labelled]
    chance.shuffle(examples)
    steps, held_out = batches(examples[HELD_OUT:], BATCH, chance), batches(examples[:HELD_OUT], BATCH, chance)
    fit(adapter, loss_of, steps, held_out, RATE, out)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--out", type=Path, default=JUDGE_ADAPTER)
    train(parser.parse_args().out)
