"""Trains an adapter with which the entailment model sorts pairs of texts into classes of its own."""

import random
from collections.abc import Iterator, Sequence
from pathlib import Path

import torch
from adapters import Batch, attach_adapter, batches, fit, padded
from safetensors.torch import load_file
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from kbcheck.engines.embedded.download import ENTAILMENT_NAME, ENTAILMENT_REVISION

MARKS = "+!-~"
"""In the order of the classifier's rows: the published model's three, and one that starts as a second 'neutral'."""
BATCH, HELD_OUT = 12, 48
FIRST_LAYER = 3
"""Training is quicker when the layers below stay as they are."""

Labelled = tuple[tuple[str, str], str]


def marked_lines(path: Path) -> Iterator[tuple[str, str]]:
    """README.md in this folder has the format."""
    return (line.partition(" ")[::2] for line in path.read_text(encoding="utf-8").splitlines() if line)


def pairs_in(path: Path) -> Iterator[Labelled]:
    """From a file that holds the texts just as the model reads them."""
    text = ""
    for mark, rest in marked_lines(path):
        if mark == ">":
            text = rest
        else:
            yield (text, rest), mark


def is_adapted(name: str) -> bool:
    """Not the queries and keys, since kbcheck works out their part in the table of distances only once."""
    parts = name.split(".")
    return "layer" in parts and int(parts[2]) >= FIRST_LAYER and parts[-1] in ("value_proj", "dense")


def train(labelled: Sequence[Labelled], rank: int, rate: float, out: Path, start: Path | None = None) -> None:
    """One pass over the examples, of which the first few are held out. It goes on from the adapter in `start`."""
    torch.manual_seed(1)
    chance = random.Random(1)
    source = {"pretrained_model_name_or_path": ENTAILMENT_NAME, "revision": ENTAILMENT_REVISION}
    tokenizer = AutoTokenizer.from_pretrained(**source)
    model = AutoModelForSequenceClassification.from_pretrained(**source, dtype=torch.float32).eval()
    adapter = attach_adapter(model.requires_grad_(False).deberta, is_adapted, rank)
    rows = [0, 1, 2, 1][: len({mark for _, mark in labelled})]
    weight, bias = (own[rows].requires_grad_() for own in (model.classifier.weight, model.classifier.bias))
    adapter |= {"classifier.weight": weight, "classifier.bias": bias}
    for name, earlier in load_file(start).items() if start else ():
        adapter[name].data.copy_(earlier)

    def loss_of(batch: Batch) -> torch.Tensor:
        tokens = padded((one[0] for one in batch), 0)
        states = model.deberta(input_ids=tokens, attention_mask=tokens != 0).last_hidden_state
        labels = torch.tensor([one[1][0] for one in batch])
        return torch.nn.functional.cross_entropy(model.pooler(states) @ weight.T + bias, labels, label_smoothing=0.02)

    examples = [(tokenizer.encode(*pair), [MARKS.index(mark)]) for pair, mark in labelled]
    steps, held_out = batches(examples[HELD_OUT:], BATCH, chance), batches(examples[:HELD_OUT], BATCH, chance)
    fit(adapter, loss_of, steps, held_out, rate, out)
