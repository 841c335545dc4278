"""All that a running desk draws or answers. A card, screen, button or form works once its module is listed here."""

import sys
from types import ModuleType
from typing import TypeVar

from bot import tools
from bot.app import timers
from bot.cards import (
    confirmations,
    guide,
    imports,
    jobs,
    order_list,
    owner_lists,
    people,
    priced,
    progress,
    receipts,
    request_cards,
    screens,
    staff,
)
from bot.conversation import case_cards
from bot.listeners import dropped_files, interactions
from bot.listeners.commands import dispatch, guide_forms, prices
from bot.listeners.handlers import conversations, customers, decisions, navigation, pricing, workshop
from bot.listeners.overview import board, home, morning, waiting
from bot.slack import live

T = TypeVar("T")

MODULES = (
    # Live cards
    case_cards,
    confirmations,
    imports,
    morning,
    order_list,
    priced,
    progress,
    receipts,
    request_cards,
    screens,
    staff,
    # Screens
    board,
    guide,
    home,
    jobs,
    owner_lists,
    people,
    waiting,
    # Buttons and forms
    conversations,
    customers,
    decisions,
    dispatch,
    dropped_files,
    guide_forms,
    navigation,
    prices,
    pricing,
    workshop,
    # Tasks that only a timer names
    timers,
)


def register() -> None:
    # A tool may bring a card or a button of its own, in its one file.
    for module in (*MODULES, *(sys.modules[tool.__module__] for tool in tools.registry().values())):
        _register(module)


def _register(module: ModuleType) -> None:
    for each in vars(module).values():
        match each:
            case live.LiveCard():
                _add(live.KINDS, each.name, each)
            case screens.ScreenKind():
                _add(screens.KINDS, each.name, each)
            case interactions.OnPress():
                _add(interactions.BUTTONS, each.action, each)
            case interactions.OnSubmit():
                _add(interactions.FORMS, each.form, each)


def _add(table: dict[str, T], name: str, item: T) -> None:
    if table.setdefault(name, item) is not item:
        raise TypeError(f"Two of {type(item).__name__} are named {name}")
