"""What the loop needs from a model, whoever provides it."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Protocol

from bot.conversation.memory import Message
from bot.tools._base import ToolSpec
from shop.setup import Setup


@dataclass(frozen=True)
class Call:
    id: str
    name: str
    arguments: str


@dataclass(frozen=True)
class Scene:
    """The turn as data, for a model that cannot read the messages."""

    setup: Setup
    now: datetime
    said: str
    # What the conversation has been about.
    service_ids: Sequence[str] = ()
    booking_ids: Sequence[str] = ()
    waiting_requests: Sequence[str] = ()
    # The one among them that is the last thing done here, if any is.
    last_request: str | None = None
    mid_turn: bool = False


@dataclass(frozen=True)
class Prompt:
    messages: Sequence[Message]
    tools: Sequence[ToolSpec]
    user: str
    scene: Scene | None = None


@dataclass(frozen=True)
class Reply:
    message: Message
    text: str = ""
    calls: tuple[Call, ...] = ()
    tokens: int = 0
    # Part of the reply was cut off or unreadable, and has been left out of the fields above.
    garbled: bool = False
    # Written by the desk's own code, for a button or by the stand-in: its cards are the whole answer.
    scripted: bool = False


class Outage(Exception):
    """The provider gave no usable answer. The message names the cause and holds no secret."""


class PromptRefused(Exception):
    """The provider is up but will not take this one conversation."""


class PromptTooLong(PromptRefused):
    """The conversation does not fit the model's context."""


class Model(Protocol):
    async def respond(self, prompt: Prompt) -> Reply: ...
