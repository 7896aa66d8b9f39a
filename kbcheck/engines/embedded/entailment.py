"""The embedded entailment model: whether one text bears another out, denies it, or leaves it open."""

import asyncio
import os
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load_file
from threadpoolctl import ThreadpoolController
from tokenizers import Tokenizer

from kbcheck.domain.errors import InputError
from kbcheck.domain.judging import Usage
from kbcheck.domain.text import storable
from kbcheck.engines.embedded.ask.critic import Rating
from kbcheck.engines.embedded.deberta import Deberta, Matrix
from kbcheck.engines.embedded.download import (
    CRITIC_ADAPTER,
    ENTAILMENT_NAME,
    JUDGE_ADAPTER,
    ModelUnavailable,
    entailment_files,
)

_PAIRS_AT_ONCE = 8
"""Bounds a pass's memory, and how long a cancelled run has to wait for it."""


class Odds(NamedTuple):
    entailment: float
    neutral: float
    contradiction: float


class Reading(NamedTuple):
    """What the model, with the judge's adapter, makes of a pair from `judge.prompt`."""

    supported: float
    unsupported: float
    contradicted: float
    harmless: float
    """Courtesy or general advice, which needs no support."""


def load_entailment(folder: Path | None) -> "Entailment":
    """The model in `folder`, else the cached or downloaded one. It blocks, so async code calls it in a thread."""
    files = entailment_files(folder)
    try:
        return Entailment(files)
    except (SafetensorError, ValueError, LookupError, OSError, MemoryError) as error:
        problem = f"The entailment model in {files} can't be loaded ({error}). Delete that folder and get it again."
        raise (InputError(f"model.entailment_folder: {problem}") if folder else ModelUnavailable(problem)) from None


class Entailment:
    """Safe to share among tasks."""

    def __init__(self, files: Path) -> None:
        self.name = ENTAILMENT_NAME
        self.usage = Usage()
        self._tokenizer = Tokenizer.from_file(files / "tokenizer.json").compile()
        self._start, self._end = self._tokenizer.encode("").ids
        # Each pass keeps to one core. On a busy machine, the threads of BLAS spend their time waiting for each other.
        ThreadpoolController().limit(limits=1, user_api="blas")
        self._network = Deberta(files)
        self._judge, self._critic = (
            {name: one.astype(np.float32) for name, one in load_file(adapter).items()}
            for adapter in (JUDGE_ADAPTER, CRITIC_ADAPTER)
        )
        self._pool = ThreadPoolExecutor(min(8, os.cpu_count() or 1), thread_name_prefix="kbcheck-entailment")

    async def weigh(self, pairs: Sequence[tuple[str, str]]) -> list[Odds]:
        """For each premise and hypothesis, how likely it is that the first entails or contradicts the second."""
        return [Odds(*row) for row in await self._classify(pairs, {})]

    async def read(self, pair: tuple[str, str]) -> Reading:
        (row,) = await self._classify([pair], self._judge)
        return Reading(*row)

    async def rate(self, prompt: str, question: str) -> Rating:
        (row,) = await self._classify([(prompt, question)], self._critic)
        return Rating(*row)

    async def _classify(self, pairs: Sequence[tuple[str, str]], adapter: Mapping[str, Matrix]) -> list[list[float]]:
        texts = [self._tokens(*pair) for pair in pairs]
        self.usage += Usage(len(texts), sum(map(len, texts)), len(texts))
        loop = asyncio.get_running_loop()
        parts = (texts[start : start + _PAIRS_AT_ONCE] for start in range(0, len(texts), _PAIRS_AT_ONCE))
        passes = (loop.run_in_executor(self._pool, self._network.classify, part, adapter) for part in parts)
        return [row.tolist() for rows in await asyncio.gather(*passes) for row in rows]

    def _tokens(self, premise: str, hypothesis: str) -> list[int]:
        room = self._network.longest - 3
        first, second = (
            self._tokenizer.encode(
                storable(text[: 10 * room]), add_special_tokens=False, encode_special_tokens=True
            ).ids
            for text in (premise, hypothesis)
        )
        second = second[: room // 2]
        return [self._start, *first[: room - len(second)], self._end, *second, self._end]
