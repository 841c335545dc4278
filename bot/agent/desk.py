"""The desk as the agent knows it: with a model."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from bot.slack.desk import Desk

if TYPE_CHECKING:
    from bot.agent.providers import Provider

# Told of each tool call, result and pause once it is stored: kind, tool name, detail as JSON.
Trace = Callable[[str, str, str], None]


@dataclass(frozen=True)
class AgentDesk(Desk):
    provider: "Provider | None"
    instructions: str
    trace: Trace | None = None
