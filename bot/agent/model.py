"""What the loop needs from a model, whoever provides it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from bot.conversation.memory import Message
from bot.conversation.tickets import Triage
from bot.tools._base import ToolSpec

# Their servers enforce schemas, and their native tool calls are dependable. Of other models we assume neither.
OPENAI_MODEL = re.compile(r"(gpt-|o)\d")


@dataclass(frozen=True)
class ToolCall:
    id: str
    name: str
    # JSON, as the model wrote it.
    arguments: str


@dataclass(frozen=True)
class Prompt:
    # The first is the instructions. Any later message with the role "system" is a note from the desk.
    messages: Sequence[Message]
    tools: Sequence[ToolSpec]
    user: str
    # Ask for one JSON object, in place of native tool calls.
    as_json: bool = False
    # Whether the customer may read the model's own words.
    may_speak: bool = True


@dataclass(frozen=True)
class Reply:
    message: Message
    text: str = ""
    calls: tuple[ToolCall, ...] = ()
    tokens: int = 0
    # Part of the reply was cut off or unreadable, and has been left out of the fields above.
    garbled: bool = False
    # The model says that its calls are all that was asked for.
    done: bool = False
    triage: Triage | None = None
    # Written by the desk's own code, for a button or by the stand-in: it is the whole answer, and needs no check.
    scripted: bool = False


class ModelFailure(Exception):
    """Its message names the cause and holds no secret."""

    # The server's own words, in lower case. They may quote the key or the customer, so they are never shown.
    server_said = ""


class Outage(ModelFailure):
    """The provider gave no usable answer."""


class PromptRefused(ModelFailure):
    """The provider is up but will not take this one conversation."""


class PromptTooLong(PromptRefused):
    """The conversation does not fit the model's context."""
