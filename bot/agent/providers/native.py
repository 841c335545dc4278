"""Native tool calls. `done` and the triage ride on each call as two more arguments."""

from dataclasses import replace
from typing import Any, get_args

from pydantic_core import from_json, to_json

from bot.agent.model import Reply, ToolCall
from bot.conversation.tickets import CATEGORIES, Category, Triage
from bot.tools._base import ToolSpec

RIDERS: dict[str, Any] = {"done": {"type": "boolean"}, "triage": {"type": "string", "enum": get_args(Category)}}
EXPLANATION = (
    "Give every call `done`: true if the calls are all that the message asks for and their cards say it all. "
    f"Give it `triage` too, for the newest message. {CATEGORIES}"
)


def with_riders(spec: ToolSpec) -> ToolSpec:
    parameters = spec["function"]["parameters"]
    parameters = parameters | {"properties": RIDERS | parameters["properties"]}
    parameters["required"] = list(dict.fromkeys([*parameters.get("required", ()), *RIDERS]))
    return spec | {"function": spec["function"] | {"parameters": parameters}}


def without_riders(reply: Reply) -> Reply:
    """The stored message keeps them, so that the model sees what it wrote."""
    calls, done, triage = [], False, None
    for call in reply.calls:
        arguments = from_json(call.arguments)
        if arguments.keys() & RIDERS:
            category = arguments.pop("triage", None)
            triage = triage or (Triage.of(category) if category in get_args(Category) else None)
        done = arguments.pop("done", False) is True
        calls.append(ToolCall(call.id, call.name, to_json(arguments).decode()))
    return replace(reply, calls=tuple(calls), done=done, triage=triage)
