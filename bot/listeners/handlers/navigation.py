"""Buttons that lead from one screen to another. Each screen checks its own role as it is drawn."""

from bot.cards.screens import Screen
from bot.listeners.interactions import Press, on_press
from shop.storage.tx import Tx


@on_press("show", "anyone")
async def show(tx: Tx, press: Press) -> Screen:
    return Screen.model_validate_json(press.value)


@on_press("open", "anyone")
async def open_screen(tx: Tx, press: Press) -> Screen:
    target = Screen.model_validate_json(press.value)
    # One step back is all that fits in a block id.
    target.back = press.screen and press.screen.model_copy(update={"back": None})
    return target
