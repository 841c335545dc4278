"""What the loop needs from a model, whoever provides it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Protocol

# History is kept in Chat Completions' shape, with any fields that a provider added.
Message = dict[str, Any]
ToolSpec = dict[str, Any]


@dataclass(frozen=True)
class Call:
    id: str
    name: str
    arguments: str


@dataclass(frozen=True)
class Prompt:
    messages: Sequence[Message]
    tools: Sequence[ToolSpec]
    user: str


@dataclass(frozen=True)
class Reply:
    message: Message
    text: str = ""
    calls: tuple[Call, ...] = ()
    tokens: int = 0
    # Part of the reply was cut off or unreadable, and has been left out of the fields above.
    garbled: bool = False


class Outage(Exception):
    """The provider gave no usable answer. The message names the cause and holds no secret."""


class PromptRefused(Exception):
    """The provider is up but will not take this one conversation."""


class PromptTooLong(PromptRefused):
    """The conversation does not fit the model's context."""


class Model(Protocol):
    async def respond(self, prompt: Prompt) -> Reply: ...
