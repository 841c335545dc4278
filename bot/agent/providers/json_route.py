"""The JSON route: the tools as one object under a response schema, which a small model fills in far more reliably.

Replies are stored in the same shape as native calls, so a thread can change route.
"""

import re
import secrets
from collections.abc import Sequence
from dataclasses import replace
from importlib.resources import files
from typing import Any, get_args

from pydantic_core import from_json, to_json

from bot.agent.model import Reply, ToolCall
from bot.agent.providers.replies import json_in
from bot.conversation.memory import Message
from bot.conversation.tickets import CATEGORIES, Category, Triage
from bot.tools._base import ToolSpec

Schema = dict[str, Any]

# The key in a stored message for the object that it was made from.
ORIGINAL = "json_reply"
# A small model that starts repeating itself would otherwise go on until the timeout.
MOST_ACTIONS, MOST_IN_A_LIST = 4, 5
LONGEST_TRANSLATION, LONGEST_ARGUMENT, LONGEST_REPLY = 240, 120, 1500
# This route names a time by its day and hour, so these would only cost reading time.
_SLOT_ID = re.compile(r'"slot_id":"[^"]*",')
SPEAKING = '- "reply": your own words to the customer, in their language, or null. With a reply, "actions" may be [].'


def schema_for(tools: Sequence[ToolSpec], *, may_speak: bool) -> Schema:
    actions: list[Schema] = []
    definitions: Schema = {}
    for function in (spec["function"] for spec in tools):
        parameters = function["parameters"]
        arguments = {
            name: _bounded(schema) if name in parameters.get("required", ()) else _nullable(_bounded(schema))
            for name, schema in parameters["properties"].items()
        }
        actions.append(_object({"action": {"type": "string", "enum": [function["name"]]}, **arguments}))
        definitions |= parameters.get("$defs", {})
    # Order matters: a model that has first put the message into English chooses better.
    properties: Schema = {
        "english": {"type": "string", "maxLength": LONGEST_TRANSLATION},
        "category": {"type": "string", "enum": get_args(Category)},
        "actions": {
            "type": "array",
            "items": {"anyOf": actions},
            "minItems": 0 if may_speak else 1,
            "maxItems": MOST_ACTIONS,
        },
        **({"reply": _nullable({"type": "string", "maxLength": LONGEST_REPLY})} if may_speak else {}),
        "done": {"type": "boolean"},
    }
    schema = _object(properties) | ({"$defs": definitions} if definitions else {})
    return {"name": "actions", "strict": True, "schema": schema}


def explanation(tools: Sequence[ToolSpec], *, may_speak: bool) -> str:
    """A server uses the schema only to constrain the answer. The model must be told."""
    lines = []
    for function in (spec["function"] for spec in tools):
        arguments = function["parameters"]["properties"]
        notes = "".join(f" {name}: {each['description']}." for name, each in arguments.items() if "description" in each)
        lines.append(f"- {function['name']}({', '.join(arguments)}): {function.get('description', '')}{notes}")
    text = (files(__package__) / "json_route.md").read_text(encoding="utf-8")
    for name, value in {"ACTIONS": "\n".join(lines), "CATEGORIES": CATEGORIES}.items():
        text = text.replace(name, value)
    return text.replace("SPEAKING\n", f"{SPEAKING}\n" if may_speak else "").strip()


def history(messages: Sequence[Message]) -> list[Message]:
    """Calls as the objects that the model would have written, and their results as notes."""
    names: dict[str, str] = {}
    converted: list[Message] = []
    for message in messages:
        if message["role"] == "tool":
            note = f"{names.get(message['tool_call_id'], 'Result')}: {message['content']}"
            converted.append({"role": "system", "content": _SLOT_ID.sub("", note)})
        elif message["role"] == "system":
            converted.append(message | {"content": _SLOT_ID.sub("", message["content"])})
        elif message["role"] == "assistant":
            names |= {call["id"]: call["function"]["name"] for call in message.get("tool_calls", ())}
            converted.append({"role": "assistant", "content": message.get(ORIGINAL) or _as_object(message)})
        else:
            converted.append(message)
    return converted


def read(reply: Reply, *, may_speak: bool) -> Reply:
    """The reply that the object stands for. Plain text, from a server that ignored the schema, stays a reply."""
    answer = json_in(reply.text)
    if answer is None:
        half_written = reply.text.lstrip().startswith(("{", "```"))
        return Reply({"role": "assistant", "content": ""}, tokens=reply.tokens, garbled=True) if half_written else reply
    actions = [action for action in answer.get("actions") or () if "action" in action]
    for action in actions:
        # An unproven model that names a service twice has nearly always just stuttered.
        if not may_speak and action.get("service_ids"):
            action["service_ids"] = list(dict.fromkeys(action["service_ids"]))
        # A list that fills its bound was on its way through the whole catalog.
        if action["action"] == "lookup_service" and len(action.get("service_ids") or ()) >= MOST_IN_A_LIST:
            action["service_ids"] = None
    calls = tuple(map(_call, actions))
    text = str(answer.get("reply") or "")
    message: Message = {"role": "assistant", "content": (text or None) if calls else text}
    message[ORIGINAL] = to_json(answer).decode()
    if calls:
        message["tool_calls"] = [
            {"id": call.id, "type": "function", "function": {"name": call.name, "arguments": call.arguments}}
            for call in calls
        ]
    category = answer.get("category", "")
    triage = Triage.of(category, str(answer.get("english") or "")) if category in get_args(Category) else None
    return replace(reply, message=message, text=text, calls=calls, done=answer.get("done") is True, triage=triage)


def _call(action: dict[str, Any]) -> ToolCall:
    arguments = {name: value for name, value in action.items() if name != "action" and value is not None}
    return ToolCall(f"call_{secrets.token_hex(8)}", str(action["action"]), to_json(arguments).decode())


def _as_object(message: Message) -> str:
    functions = [call["function"] for call in message.get("tool_calls", ())]
    actions = [{"action": each["name"], **from_json(each["arguments"])} for each in functions]
    return to_json({"actions": actions} | ({"reply": message["content"]} if message["content"] else {})).decode()


def _bounded(schema: Schema) -> Schema:
    if "items" in schema:
        return {"maxItems": MOST_IN_A_LIST} | schema | {"items": _bounded(schema["items"])}
    is_free_text = schema.get("type") == "string" and not schema.keys() & {"enum", "pattern", "format"}
    return {"maxLength": LONGEST_ARGUMENT} | schema if is_free_text else schema


def _nullable(schema: Schema) -> Schema:
    return {"anyOf": [schema, {"type": "null"}]}


def _object(properties: Schema) -> Schema:
    return {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}
