"""A customer's button is an inbox entry like a typed message, less the model."""

from typing import NamedTuple

from pydantic import TypeAdapter, ValidationError
from pydantic.types import JsonValue

from bot.agent.inbox import Pressed
from bot.listeners.interactions import Press, on_press
from bot.listeners.messages import rate_counter, within_rate
from shop.errors import Refusal
from shop.storage.tx import Tx


class ButtonValue(NamedTuple):
    """What `tool_button` puts in a button."""

    owner: str
    tool: str
    arguments: dict[str, JsonValue]
    # The terms of each booking as the card showed it. Version 0.1.0's buttons have none.
    showed: dict[str, str] | None = None


_VALUE = TypeAdapter(ButtonValue)


@on_press("tool", "anyone", reads=lambda press: rate_counter(press.desk, press.user))
async def call_tool(tx: Tx, press: Press) -> None:
    try:
        owner, tool, arguments, showed = _VALUE.validate_json(press.value)
    except ValidationError:
        raise Refusal("That button no longer works.") from None
    if owner != press.user:
        raise Refusal("That button is for another customer. Write to me, and I’ll help with your own bike.")
    if showed is None:
        showed = {str(arguments.get("booking_id")): ""} if tool == "cancel_booking" else {}
    if await within_rate(press.desk, tx, press.user, press.place):
        Pressed(
            place=press.place,
            user=press.user,
            label=press.label,
            tool=tool,
            arguments=arguments,
            showed=showed,
            ts=press.ts,
            response_url=press.response_url,
        ).queue(tx)
