"""The Chat Completions API, which nearly every server speaks."""

from collections.abc import Sequence
from typing import Any

from bot.agent.model import PromptRefused, Reply
from bot.agent.providers.failures import failure
from bot.agent.providers.json_route import ORIGINAL
from bot.agent.providers.replies import MOST_OUTPUT_TOKENS, reply_from, tokens_in
from bot.agent.providers.responses import REPLAY
from bot.agent.providers.routes import FOREIGN_FIELDS, Route
from bot.conversation.memory import Message
from bot.tools._base import ToolSpec

OUTPUT_LIMITS = ("max_completion_tokens", "max_tokens")
MESSAGE_FIELDS = {"role", "content", "tool_calls", "tool_call_id"}
CALL_FIELDS = {"id", "type", "function"}
OUR_FIELDS = {REPLAY, ORIGINAL}


class Chat:
    path = "/chat/completions"

    def __init__(self, route: Route) -> None:
        self._route = route
        self._limit = next((name for name in OUTPUT_LIMITS if name not in route.without), None)
        self.optional = {self._limit} if self._limit else set()

    def request(self, messages: Sequence[Message]) -> dict[str, Any]:
        plain = FOREIGN_FIELDS in self._route.without
        request: dict[str, Any] = {"messages": [_plain(each) if plain else _without_ours(each) for each in messages]}
        if self._limit:
            request[self._limit] = MOST_OUTPUT_TOKENS
        if self._route.reasoning_off:
            request["reasoning_effort"] = "none"
        return request

    def tool(self, spec: ToolSpec) -> ToolSpec:
        return spec

    def output_format(self, schema: dict[str, Any]) -> dict[str, Any]:
        return {"response_format": {"type": "json_schema", "json_schema": schema}}

    def reply(self, answer: dict[str, Any]) -> Reply:
        if answer.get("error"):
            raise failure(200, answer)
        choice = answer["choices"][0]
        ending = choice.get("finish_reason")
        if ending == "error" or choice.get("error"):
            raise failure(200, choice.get("error"))
        if ending == "content_filter":
            raise PromptRefused("A content filter stopped the model's reply")
        tokens = tokens_in(answer, "prompt_tokens", "completion_tokens")
        return reply_from(choice["message"], cut_off=ending == "length", tokens=tokens)


def foreign_fields(messages: Sequence[Message]) -> set[str]:
    """What providers have added to their replies. Some need those sent back, and others refuse them."""
    fields: set[str] = set()
    for message in messages:
        fields |= message.keys() - MESSAGE_FIELDS - OUR_FIELDS
        for call in message.get("tool_calls", ()):
            fields |= call.keys() - CALL_FIELDS
    return fields


def _without_ours(message: Message) -> Message:
    return {key: value for key, value in message.items() if key not in OUR_FIELDS}


def _plain(message: Message) -> Message:
    plain = {key: value for key, value in message.items() if key in MESSAGE_FIELDS}
    if calls := plain.get("tool_calls"):
        plain["tool_calls"] = [{key: value for key, value in call.items() if key in CALL_FIELDS} for call in calls]
    return plain
