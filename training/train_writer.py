"""Teaches flan-t5-base to write questions, and saves what it learns as the adapter that kbcheck ships.

python training/train_writer.py [--add FILE ...] [--out FILE]
"""

import argparse
import random
from collections.abc import Iterator
from pathlib import Path

import torch
from adapters import Batch, Example, attach_adapter, batches, fit, padded
from safetensors.torch import load_file
from transformers import AutoTokenizer, T5ForConditionalGeneration

from kbcheck.engines.embedded.ask.prompt import Lead, prompt
from kbcheck.engines.embedded.download import ADAPTER, MODEL_NAME, MODEL_REVISION

EXAMPLES = Path(__file__).resolve().parent / "questions"
LEADS: dict[str, Lead] = {"<": "Before", ":": "List", "^": "Last step", "|": "Row"}
RANK, BATCH, RATE, HELD_OUT = 4, 8, 3e-3, 64


def read_examples(path: Path) -> Iterator[tuple[str, str]]:
    """Prompts with their questions. README.md in this folder has the format."""
    title = heading = lead = text = ""
    kind: Lead = "Before"
    for line in filter(None, path.read_text(encoding="utf-8").splitlines()):
        mark, _, rest = line.partition(" ")
        if mark == "#":
            title, heading = rest, ""
        elif mark == "##":
            heading = rest
        elif mark == ">":
            text = rest
        elif mark == "?":
            yield prompt(title, heading, kind, lead, text), rest
            lead = ""
        else:
            kind, lead = LEADS[mark], rest


def train(added: list[Path], out: Path) -> None:
    """With `added`, it goes on from the shipped adapter, on those files and as many of the other examples."""
    torch.manual_seed(1)
    chance = random.Random(1)
    tokenizer = AutoTokenizer.from_pretrained(MODEL_NAME, revision=MODEL_REVISION)
    model = T5ForConditionalGeneration.from_pretrained(MODEL_NAME, revision=MODEL_REVISION).eval()
    adapter = attach_adapter(model, lambda name: ".block." in name, RANK)
    for name, weight in load_file(ADAPTER).items() if added else ():
        adapter[name].data.copy_(weight)

    def examples_in(paths: list[Path]) -> list[Example]:
        pairs = [pair for path in sorted(paths) for pair in read_examples(path)]
        return [(tokenizer.encode(given), tokenizer.encode(asked)) for given, asked in chance.sample(pairs, len(pairs))]

    def loss_of(batch: Batch) -> torch.Tensor:
        prompts, questions = padded((one[0] for one in batch), 0), padded((one[1] for one in batch), -100)
        return model(input_ids=prompts, attention_mask=prompts != 0, labels=questions, use_cache=False).loss

    new, others = examples_in(added), examples_in([path for path in EXAMPLES.glob("*.txt") if path not in added])
    examples = new + others[: len(new) or None]
    steps, held_out = batches(examples[HELD_OUT:], BATCH, chance), batches(examples[:HELD_OUT], BATCH, chance)
    fit(adapter, loss_of, steps, held_out, RATE * (2 / 3 if added else 1), out)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--add", nargs="+", type=Path, default=[], help="new files of examples")
    parser.add_argument("--out", type=Path, default=ADAPTER)
    arguments = parser.parse_args()
    train([path.resolve() for path in arguments.add], arguments.out)
