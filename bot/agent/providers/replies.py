"""Makes an assistant message safe to act on, to store and to send back."""

import re
import secrets
from typing import Any

from pydantic_core import from_json, to_json

from bot.agent.model import Reply, ToolCall
from bot.conversation.memory import Message

TOOL_NAME = re.compile(r"[A-Za-z0-9_-]{1,64}")
FENCED = re.compile(r"```(?:json)?(.*)```", re.DOTALL | re.IGNORECASE)

# Bounds what a runaway reply costs. Reasoning counts too, so it is far more than any answer needs.
MOST_OUTPUT_TOKENS = 4096


def reply_from(received: Message, *, cut_off: bool, tokens: int) -> Reply:
    """Fields that are not ours to read stay as they came: some providers refuse a history without them."""
    message = {key: value for key, value in received.items() if value is not None}
    text = text_of(message.get("content")) or message.get("refusal", "")
    message.pop("refusal", None)
    attempts = message.pop("tool_calls", [])
    # Whatever came last is what was cut, even if it happens to parse.
    if cut_off and attempts:
        attempts = attempts[:-1]
    elif cut_off:
        text = ""

    calls: list[ToolCall] = []
    for attempt in attempts:
        if call := _usable(attempt, calls):
            calls.append(call)
            function = attempt["function"] | {"arguments": call.arguments}
            stored = attempt | {"id": call.id, "type": "function", "function": function}
            message.setdefault("tool_calls", []).append(stored)

    # Servers take null content only beside calls, and some take no empty text there.
    message |= {"role": "assistant", "content": (text or None) if calls else text}
    return Reply(message, text, tuple(calls), tokens, garbled=cut_off or len(calls) < len(attempts))


def text_of(content: str | list[dict[str, Any]] | None) -> str:
    if isinstance(content, str):
        return content
    return "".join(part.get("text") or part.get("refusal") or "" for part in content or ())


def json_in(text: str) -> dict[str, Any] | None:
    """The object that the text holds, even if a server that ignores response formats has let it be fenced."""
    text = text.strip()
    if not text.startswith("{") and (fenced := FENCED.search(text)):
        text = fenced[1]
    try:
        found = from_json(text, allow_inf_nan=False)
    except ValueError:
        return None
    return found if isinstance(found, dict) else None


def tokens_in(answer: dict[str, Any], *counts: str) -> int:
    usage = answer.get("usage") or {}
    return int(usage.get("total_tokens") or sum(usage.get(count) or 0 for count in counts))


def _usable(attempt: dict[str, Any], earlier: list[ToolCall]) -> ToolCall | None:
    function = attempt.get("function") or {}
    name = function.get("name") or ""
    arguments = _json_object(function.get("arguments"))
    if arguments is None or not TOOL_NAME.fullmatch(name):
        return None
    call_id = attempt.get("id")
    if not call_id or not isinstance(call_id, str) or any(call.id == call_id for call in earlier):
        call_id = f"call_{secrets.token_hex(8)}"
    return ToolCall(call_id, name, arguments)


def _json_object(arguments: object) -> str | None:
    if arguments is None:
        return "{}"
    text = (arguments.strip() or "{}") if isinstance(arguments, str) else to_json(arguments).decode()
    try:
        return text if isinstance(from_json(text, allow_inf_nan=False), dict) else None
    except ValueError:
        return None
