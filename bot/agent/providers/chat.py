"""The Chat Completions API, which nearly every server speaks."""

from collections.abc import Sequence
from typing import Any

from bot.agent.model import PromptRefused, Reply
from bot.agent.providers.failures import failure
from bot.agent.providers.replies import MOST_OUTPUT_TOKENS, reply_from, tokens_in
from bot.agent.providers.responses import REPLAY
from bot.conversation.memory import Message
from bot.tools._base import ToolSpec


class Chat:
    path = "/chat/completions"

    def __init__(self, **settings: object) -> None:
        self._settings = {"max_completion_tokens": MOST_OUTPUT_TOKENS, **settings}

    def request(self, messages: Sequence[Message]) -> dict[str, Any]:
        return {**self._settings, "messages": [_without_replay(message) for message in messages]}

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


def _without_replay(message: Message) -> Message:
    return {key: value for key, value in message.items() if key != REPLAY} if REPLAY in message else message
