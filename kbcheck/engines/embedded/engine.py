"""The embedded engine: no key, and no text leaves the machine."""

import asyncio
from collections.abc import Mapping, Sequence
from pathlib import Path

from kbcheck.config.settings import Settings
from kbcheck.domain.articles import Document, Evidence, Ranking
from kbcheck.domain.audit import Lookup
from kbcheck.domain.conflicts import Pair
from kbcheck.domain.judging import Case, Choice, Claim, Finding, Judgment, Usage
from kbcheck.domain.questions import Brief, Draft
from kbcheck.engines.base import RULES, Chat
from kbcheck.engines.embedded import reader
from kbcheck.engines.embedded.answering import fault_as_answer
from kbcheck.engines.embedded.ask.critic import Rating
from kbcheck.engines.embedded.compare import compare
from kbcheck.engines.embedded.download import ADAPTER, ENTAILMENT_NAME, MODEL_NAME, takes_adapter
from kbcheck.engines.embedded.entailment import Entailment, load_entailment
from kbcheck.engines.embedded.judge import verdict as judge
from kbcheck.engines.embedded.judge.claims import check_claim
from kbcheck.engines.embedded.look_up import look_up
from kbcheck.engines.embedded.model import Model, load_model
from kbcheck.engines.embedded.rank import rank
from kbcheck.engines.embedded.writer import write_questions


class EmbeddedEngine:
    def __init__(self, settings: Settings) -> None:
        self.name = "embedded"
        self.generator, self.judge_model = MODEL_NAME, ENTAILMENT_NAME
        self.prompt_version = judge.VERSION
        self.other_sources = settings.judge.unsupported == "note"
        self.chat: Chat | None = None
        self.writer: Chat | None = None
        self.notes: list[str] = []
        if settings.judge.guidance or settings.judge.examples:
            self.notes.append(
                "The embedded engine can't follow judge.guidance or judge.examples. They need the openai engine."
            )
        self._folder = settings.model.folder
        self._models: dict[Path | None, Model] = {}
        """By their adapter: the one that reads has none."""
        if not takes_adapter(self._folder):
            self.generator = RULES
            self.notes.append(
                "model.folder holds a converted model, which can't write questions, so they are worded plainly. "
                f"Put the files of https://huggingface.co/{MODEL_NAME} there instead."
            )
        self._entailment_folder = settings.model.entailment_folder
        self._entailment: Entailment | None = None
        self._loading = asyncio.Lock()

    @property
    def usage(self) -> Usage:
        return sum((model.usage for model in (*self._models.values(), self._entailment) if model), Usage())

    async def prepare(self) -> None:
        """flan-t5 is large, and not every job needs it, so it is downloaded when one first does."""
        if self._folder:
            await self._loaded()
        await self.entailment()

    async def rank(self, document: Document) -> Ranking:
        return await asyncio.to_thread(rank, document)

    async def generate(self, brief: Brief) -> list[Draft]:
        return await write_questions(brief, self._propose, self._read, self._rate)

    async def judge(self, case: Case) -> Judgment:
        return await judge.judge(await self.entailment(), case)

    async def check(self, claims: Sequence[Claim]) -> list[Finding]:
        model = await self.entailment()
        return list(await asyncio.gather(*(check_claim(model, claim) for claim in claims)))

    async def choose(self, question: str, options: Mapping[str, str], text: str) -> Choice:
        return await reader.choose(await self._loaded(), await self.entailment(), question, options, text)

    async def look_up(self, question: str, passages: Sequence[Evidence], *, strict: bool = False) -> Lookup:
        return await look_up(await self._loaded(), question, passages, strict=strict)

    async def fault_as_answer(self, question: str, reply: str, found: Lookup) -> str:
        return await fault_as_answer(await self._loaded(), await self.entailment(), question, reply, found)

    async def compare(self, pairs: Sequence[Pair]) -> list[str]:
        model = await self.entailment()
        return list(await asyncio.gather(*(compare(model, pair) for pair in pairs)))

    async def aclose(self) -> None:
        """Nothing is open: the model's threads and memory go with the engine."""

    async def entailment(self) -> Entailment:
        async with self._loading:
            if self._entailment is None:
                self._entailment = await asyncio.to_thread(load_entailment, self._entailment_folder)
        return self._entailment

    async def _propose(self, prompts: Sequence[str], opening: str) -> list[list[str]]:
        if not takes_adapter(self._folder):
            return [[] for _ in prompts]
        return await (await self._loaded(ADAPTER)).alternatives(prompts, opening)

    async def _read(self, question: str, text: str) -> str:
        (answer,) = await (await self._loaded()).generate([f"{text}\n\nQuestion: {question}\nAnswer:"], 16)
        return answer

    async def _rate(self, prompt: str, question: str) -> Rating:
        return await (await self.entailment()).rate(prompt, question)

    async def _loaded(self, adapter: Path | None = None) -> Model:
        async with self._loading:
            if adapter not in self._models:
                self._models[adapter] = await asyncio.to_thread(load_model, self._folder, adapter)
        return self._models[adapter]
