"""What the desk can do. Each file here is one tool, named after the file."""

import importlib
import pkgutil
from functools import cache
from typing import cast

from bot.tools._base import GuardedTool, Tool
from shop.events import HoldFreed
from shop.requests import Request
from shop.storage.tx import Tx


@cache
def registry() -> dict[str, type[Tool]]:
    for module in pkgutil.iter_modules(__path__):
        importlib.import_module(f"{__name__}.{module.name}")
    # A fixed order keeps every request's prefix identical, for the provider's cache.
    return dict(sorted(Tool.defined.items()))


def offered(*, cards_only: bool) -> list[type[Tool]]:
    """Those that a model may call."""
    return [tool for tool in registry().values() if not tool.button_only and (cards_only or not tool.cards_only)]


def paused(request: Request) -> GuardedTool:
    """The very call that a request holds."""
    return cast(GuardedTool, registry()[request.call.tool].model_validate(request.call.arguments))


async def release_hold(tx: Tx, event: HoldFreed) -> None:
    request = await tx.need(Request, event.id)
    # A tool's file may have been deleted while its request waited.
    if (tool := registry().get(request.call.tool)) and issubclass(tool, GuardedTool):
        await tool.release(tx, request)
