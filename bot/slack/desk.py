"""The clients and settings that one running desk shares. Built once, at start-up."""

from dataclasses import dataclass

from bot.settings import Settings
from bot.slack.api import SlackApi
from shop.storage.store import Store


@dataclass(frozen=True)
class Desk:
    settings: Settings
    store: Store
    slack: SlackApi
