"""A small model pads its answer with calls that nobody asked for. Each would be one more card to puzzle over."""

from collections.abc import Sequence
from typing import Any

from pydantic_core import from_json

from bot.agent.model import ToolCall


def is_padding(call: ToolCall, calls: Sequence[ToolCall], booked_work: Sequence[list[str]]) -> bool:
    """Whether the reply's other calls leave this one nothing to add."""
    earlier, others = calls[: calls.index(call)], [each for each in calls if each.name != call.name]
    if call.name == "show_menu":
        return bool(earlier or others)
    if call.name == "remember_bike":
        return bool(others) and not _arguments(call).get("make")
    if call.name == "book_repair":
        # Booked work, at the time to which another call moves it. Twice as a booking, it may be for two bikes.
        is_booked = _arguments(call).get("service_ids") in booked_work and not _arguments(call).get("bike_label")
        return is_booked and any(each.name == "move_booking" and _agree(each, call, "day", "time") for each in others)
    if call.name == "check_availability":
        same = ("service_ids", "day") if _arguments(call).get("day") else ("service_ids",)
        return any(
            (each.name == "book_repair" and _agree(each, call, *same))
            or (each.name == "move_booking" and _agree(each, call, "day"))
            for each in others
        )
    if call.name == "move_booking" and not _arguments(call).get("service_ids"):
        times = [each for each in earlier if each.name == call.name and not _arguments(each).get("service_ids")]
        return any(_agree(each, call, "booking_id") for each in times)
    return any((each.name, each.arguments) == (call.name, call.arguments) for each in earlier)


def _agree(one: ToolCall, other: ToolCall, *names: str) -> bool:
    return all(_arguments(one).get(name) and _arguments(one)[name] == _arguments(other).get(name) for name in names)


def _arguments(call: ToolCall) -> dict[str, Any]:
    arguments: dict[str, Any] = from_json(call.arguments)
    return arguments
