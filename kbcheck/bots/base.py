"""The one interface of every bot."""

from collections.abc import Sequence
from typing import Protocol

from kbcheck.domain.judging import Reply, Turn

TRIAL_QUESTION = "What can you help me with?"


class Conversation(Protocol):
    async def say(self, text: str) -> Reply:
        """The bot's reply, storable and without secrets.

        Raises `CallError` when this message fails for good, and `EndpointDown` when none can succeed any more.
        """
        ...


class Bot(Protocol):
    def conversation(self, scope: str = "") -> Conversation:
        """A conversation that shares nothing with any other. Several may go on at once."""
        ...

    async def check(self, question: str = TRIAL_QUESTION) -> None:
        """Prove that the bot answers and that its answer can be read. Raises `InputError` or `EndpointDown`."""
        ...

    async def aclose(self) -> None: ...


def restated(history: Sequence[Turn], text: str) -> str:
    """A message for a bot that remembers nothing: all that the user has said so far."""
    return "\n".join([*(turn.content for turn in history if turn.role == "user"), text])
