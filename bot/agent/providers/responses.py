"""The Responses API, used without storage, to and from history in Chat's shape."""

from collections.abc import Sequence
from typing import Any

from bot.agent.model import PromptRefused, Reply
from bot.agent.providers.failures import failure
from bot.agent.providers.replies import MOST_OUTPUT_TOKENS, reply_from, text_of, tokens_in
from bot.agent.providers.routes import Route
from bot.conversation.memory import Message
from bot.tools._base import ToolSpec

Item = dict[str, Any]

# The key in a stored message for the output items that it was made from.
REPLAY = "responses_replay"


class Responses:
    path = "/responses"

    def __init__(self, route: Route, origin: str) -> None:
        self.optional = {"encrypted_reasoning"} - route.without
        # Encrypted reasoning opens only for the model and account that wrote it.
        self._origin = origin

    def request(self, messages: Sequence[Message]) -> dict[str, Any]:
        items = [item for message in messages for item in self._replayed(message) or _items(message)]
        request = {"store": False, "max_output_tokens": MOST_OUTPUT_TOKENS, "input": items}
        return request | ({"include": ["reasoning.encrypted_content"]} if self.optional else {})

    def tool(self, spec: ToolSpec) -> ToolSpec:
        # Unlike Chat, this API is strict unless told otherwise, which makes optional arguments required.
        return {"type": "function", "strict": False, **spec["function"]}

    def output_format(self, schema: dict[str, Any]) -> dict[str, Any]:
        return {"text": {"format": {"type": "json_schema", **schema}}}

    def reply(self, answer: dict[str, Any]) -> Reply:
        if answer.get("error") or answer.get("status") in ("failed", "cancelled"):
            raise failure(200, answer.get("error"))
        if (answer.get("incomplete_details") or {}).get("reason") == "content_filter":
            raise PromptRefused("A content filter stopped the model's reply")
        items = answer["output"]
        tokens = tokens_in(answer, "input_tokens", "output_tokens")
        reply = reply_from(_message(items), cut_off=answer.get("status") == "incomplete", tokens=tokens)
        if not reply.garbled and _worth_replaying(items):
            reply.message[REPLAY] = {"origin": self._origin, "items": items}
        return reply

    def _replayed(self, message: Message) -> list[Item]:
        """The original items, unless they are another model's or the message has been changed since."""
        replay = message.get(REPLAY)
        if not replay or replay["origin"] != self._origin:
            return []
        items: list[Item] = replay["items"]
        return items if _items(_message(items)) == _items(message) else []


def _worth_replaying(items: list[Item]) -> bool:
    reasoning = [item for item in items if item["type"] == "reasoning"]
    if reasoning:
        # Without its content, reasoning is an id of something that the server was told not to store.
        # It is also refused when nothing follows it.
        return all(item.get("encrypted_content") for item in reasoning) and items[-1] is not reasoning[-1]
    return any(item.get("phase") for item in items)


def _message(items: list[Item]) -> Message:
    texts = (text_of(item["content"]) for item in items if item["type"] == "message")
    calls = [
        {
            "id": item.get("call_id"),
            "function": {"name": item.get("name"), "arguments": item.get("arguments")},
        }
        for item in items
        if item["type"] == "function_call"
    ]
    return {"role": "assistant", "content": "\n\n".join(filter(None, texts)), "tool_calls": calls}


def _items(message: Message) -> list[Item]:
    role, content = message["role"], message.get("content") or ""
    if role == "tool":
        return [{"type": "function_call_output", "call_id": message["tool_call_id"], "output": content}]
    if role != "assistant":
        return [{"role": role, "content": content if isinstance(content, str) else list(map(_part, content))}]
    # llama.cpp refuses the short form of an assistant message.
    text = {"type": "message", "role": role, "content": [{"type": "output_text", "text": text_of(content)}]}
    calls = [
        {
            "type": "function_call",
            "call_id": call["id"],
            "name": call["function"]["name"],
            "arguments": call["function"]["arguments"],
        }
        for call in message.get("tool_calls") or ()
    ]
    return [text, *calls] if content else calls


def _part(part: dict[str, Any]) -> Item:
    if image := part.get("image_url"):
        return {"type": "input_image", "image_url": image["url"], "detail": image.get("detail", "auto")}
    return {"type": "input_text", "text": part["text"]}
