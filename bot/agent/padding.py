"""A small model pads its answer with calls that nobody asked for. Each would be one more card to puzzle over."""

from collections.abc import Sequence
from typing import Any

from pydantic_core import from_json

from bot.agent.model import ToolCall


def is_padding(call: ToolCall, calls: Sequence[ToolCall]) -> bool:
    """Whether the reply's other calls leave this one nothing to add."""
    others, earlier = [each for each in calls if each is not call], calls[: calls.index(call)]
    arguments: dict[str, Any] = from_json(call.arguments)
    if call.name == "show_menu":
        return bool(earlier) or any(each.name != call.name for each in others)
    if call.name == "remember_bike":
        return not arguments.get("make") and any(each.name != call.name for each in others)
    if call.name in ("move_booking", "cancel_booking"):
        return any(_same(each, arguments, "move_booking", "booking_id") for each in earlier)
    if call.name == "book_repair":
        return any(_same(each, arguments, "move_booking", "day", "time", "slot_id") for each in others)
    if call.name == "check_availability":
        return any(_same(each, arguments, "book_repair", "service_ids", "day") for each in others)
    return False


def _same(call: ToolCall, arguments: dict[str, Any], name: str, *fields: str) -> bool:
    its = from_json(call.arguments)
    return call.name == name and all(its.get(field) == arguments.get(field) for field in fields)
