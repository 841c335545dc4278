"""The clients and settings that one running desk shares. Built once, at start-up."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from shop.storage.store import Store

if TYPE_CHECKING:
    from bot.agent.providers import Provider
    from bot.settings import Settings
    from bot.slack.api import SlackApi

# Told of each tool call, result and pause once it is stored: kind, tool name, detail as JSON.
Trace = Callable[[str, str, str], None]


@dataclass(frozen=True)
class Desk:
    settings: "Settings"
    store: Store
    slack: "SlackApi"
    provider: "Provider | None"
    instructions: str
    trace: Trace | None = None
