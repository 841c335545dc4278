"""The desk as the agent knows it: with a model."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol, TypeVar

from pydantic import BaseModel

from bot.agent.model import Prompt, Reply
from bot.slack.desk import Desk
from bot.tools._base import Visit

T = TypeVar("T", bound=BaseModel)

# Told of each tool call, result and pause once it is stored: kind, tool name, detail as JSON.
Trace = Callable[[str, str, str], None]


class Model(Protocol):
    async def respond(self, prompt: Prompt) -> Reply: ...

    async def extract(self, instructions: str, text: str, schema: type[T]) -> tuple[T | None, int]:
        """What the model finds in `text`, or None if its answer does not fit `schema`; and the tokens used."""

    def patient(self) -> "Model":
        """The same model, for work that no customer waits for."""


@dataclass(frozen=True)
class AgentDesk(Desk):
    model: Model | None
    instructions: str
    trace: Trace | None = None


@dataclass
class AgentVisit(Visit):
    desk: AgentDesk
