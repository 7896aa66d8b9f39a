"""Chooses among the model's questions on a fact, by how likely the critic finds it that each is a good one."""

from collections.abc import Awaitable, Callable, Iterable
from dataclasses import dataclass, field
from typing import NamedTuple


class Rating(NamedTuple):
    good: float
    stilted: float
    off_target: float
    """It misreads its sentence, asks for another value, or is too vague to have one answer."""


Rate = Callable[[str, str], Awaitable[Rating]]
"""Of a question, the second argument, on the fact that the question model's prompt shows."""

_GOOD_ENOUGH = 0.5
_OFF_TARGET = 0.8
_EXACTNESS = 0.5
"""What it is worth, beside the rating, that no other sentence fits a question as well."""


@dataclass
class Shortlist:
    prompt: str
    rate: Rate
    is_exact: Callable[[str], bool]
    _ratings: dict[str, Rating] = field(default_factory=dict)
    _unrated: list[str] = field(default_factory=list)

    @property
    def is_settled(self) -> bool:
        return any(rating.good >= _GOOD_ENOUGH and self.is_exact(one) for one, rating in self._ratings.items())

    async def offer(self, questions: Iterable[str]) -> None:
        """A rating takes as long as half a proposal, so it ends with the first question that will do."""
        for question in sorted(questions, key=lambda one: not self.is_exact(one)):
            if self.is_settled:
                self._unrated.append(question)
            elif question not in self._ratings:
                self._ratings[question] = await self.rate(self.prompt, question)

    def best_first(self) -> list[str]:
        """Without those that would fail a right bot."""
        usable = (question for question, rating in self._ratings.items() if rating.off_target < _OFF_TARGET)
        return [*sorted(usable, key=self._worth, reverse=True), *self._unrated]

    def _worth(self, question: str) -> float:
        return self._ratings[question].good + _EXACTNESS * self.is_exact(question)
