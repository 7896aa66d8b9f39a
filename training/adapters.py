"""Trains a low-rank adapter: for some of a frozen model's matrices, two thin ones whose product is added."""

import random
import time
from collections.abc import Callable, Iterable
from pathlib import Path

import torch
from safetensors.torch import save_file

Adapter = dict[str, torch.Tensor]
Example = tuple[list[int], list[int]]
"""The token ids that the model reads, and what it should make of them."""
Batch = list[Example]


def attach_adapter(model: torch.nn.Module, is_adapted: Callable[[str], bool], rank: int) -> Adapter:
    """Freeze the model, and add `up @ down` to each matrix whose name is chosen."""
    model.requires_grad_(False)
    adapter = {}
    for name, layer in model.named_modules():
        if isinstance(layer, torch.nn.Linear) and is_adapted(name):
            down = (torch.randn(rank, layer.in_features) / layer.in_features**0.5).requires_grad_()
            up = torch.zeros(layer.out_features, rank, requires_grad=True)
            adapter |= {f"{name}.down": down, f"{name}.up": up}
            layer.register_forward_hook(lambda _, given, out, down=down, up=up: out + given[0] @ down.T @ up.T)
    return adapter


def batches(examples: Iterable[Example], size: int, chance: random.Random) -> list[Batch]:
    """Of about one length each, since padding costs as much as text."""
    ordered = sorted(examples, key=lambda one: (round(len(one[0]) / 8 + chance.random()), len(one[1]), chance.random()))
    found = [ordered[at : at + size] for at in range(0, len(ordered), size)]
    return chance.sample(found, len(found))


def padded(rows: Iterable[list[int]], filler: int) -> torch.Tensor:
    return torch.nn.utils.rnn.pad_sequence([torch.tensor(row) for row in rows], batch_first=True, padding_value=filler)


def fit(
    adapter: Adapter,
    loss_of: Callable[[Batch], torch.Tensor],
    steps: list[Batch],
    held_out: list[Batch],
    rate: float,
    out: Path,
) -> None:
    """One step for each batch. The adapter is saved along the way."""
    optimizer = torch.optim.AdamW(adapter.values(), rate, weight_decay=0)
    schedule = torch.optim.lr_scheduler.LambdaLR(optimizer, lambda step: min((step + 1) / 15, 1 - step / len(steps)))
    start = time.monotonic()
    for number, batch in enumerate(steps, 1):
        loss_of(batch).backward()
        torch.nn.utils.clip_grad_norm_(adapter.values(), 1.0)
        optimizer.step()
        schedule.step()
        optimizer.zero_grad()
        if number % 100 == 0 or number == len(steps):
            with torch.no_grad():
                loss = sum(loss_of(own).item() for own in held_out) / len(held_out)
            print(f"Step {number} of {len(steps)}, {time.monotonic() - start:.0f} s: held-out loss {loss:.3f}")
            save_file({name: weight.detach().half() for name, weight in adapter.items()}, out)
