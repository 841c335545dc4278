"""One model on one server, reached by whichever route it accepts."""

import copy
import hashlib
import hmac
from collections.abc import Awaitable, Callable, Sequence
from functools import cache
from typing import Any, Self, TypeVar

import openai
from pydantic import BaseModel, ValidationError
from pydantic_core import PydanticSerializationError, to_json

from bot.agent.model import OPENAI_MODEL, ModelFailure, Outage, Prompt, PromptRefused, Reply
from bot.agent.providers import json_route, native, notes
from bot.agent.providers.chat import Chat, foreign_fields
from bot.agent.providers.replies import json_in
from bot.agent.providers.responses import Responses
from bot.agent.providers.routes import ApiChoice, Route, adapted, routes_for
from bot.agent.providers.server import ModelServer
from bot.conversation.memory import Message
from bot.tools._base import ToolSpec

T = TypeVar("T", bound=BaseModel)

OPENAI_URL = "https://api.openai.com/v1"
# A local model's first request reads the whole prompt, which later ones find in its cache.
PATIENCE = 4


class Provider:
    def __init__(
        self,
        model: str = "gpt-6-luna",
        api_key: str | None = None,
        base_url: str | None = None,
        api: ApiChoice = "auto",
        timeout: float = 30.0,
    ) -> None:
        if api_key and not (api_key.isascii() and api_key.isprintable()):
            raise ValueError("The model's API key holds a line break or another character that no key has")
        url = (base_url or OPENAI_URL).rstrip("/")
        self._model, self._key, self._timeout = model, api_key or "", timeout
        self._at_openai = url == OPENAI_URL
        self._origin = self._digest(f"{model} {url}")
        self._server = ModelServer(url, api_key)
        self._routes = routes_for(model, api, at_openai=self._at_openai)
        self._tools_are_optional = api == "auto"

    def patient(self) -> Self:
        twin = copy.copy(self)
        twin._timeout *= PATIENCE
        return twin

    async def respond(self, prompt: Prompt) -> Reply:
        async def ask(route: Route) -> Reply:
            if prompt.as_json or "tools" in route.without:
                return await self._by_json(route, prompt)
            return await self._natively(route, prompt)

        optional = {"response_format"} if prompt.as_json else {"tools"} if self._tools_are_optional else set()
        return await self._adapting(ask, optional, foreign_fields(prompt.messages))

    async def extract(self, instructions: str, text: str, schema: type[T]) -> tuple[T | None, int]:
        strict = _strict_schema(schema)
        if not OPENAI_MODEL.match(self._model):  # Other models' servers may ignore the format asked for.
            instructions += f"\nAnswer only with JSON that fits this schema: {to_json(strict['schema']).decode()}"
        messages = [{"role": "system", "content": instructions}, {"role": "user", "content": text}]
        reply = await self._adapting(lambda route: self._send(route, messages, schema=strict), {"response_format"})
        try:
            return schema.model_validate(json_in(reply.text)), reply.tokens
        except ValidationError:
            return None, reply.tokens

    async def close(self) -> None:
        await self._server.close()

    async def _natively(self, route: Route, prompt: Prompt) -> Reply:
        messages = notes.in_turns(_explained(prompt.messages, native.EXPLANATION), filler=True)
        tools = [native.with_riders(spec) for spec in prompt.tools]
        return native.without_riders(await self._send(route, messages, tools=tools, user=prompt.user))

    async def _by_json(self, route: Route, prompt: Prompt) -> Reply:
        explanation = json_route.explanation(prompt.tools, may_speak=prompt.may_speak)
        messages = notes.in_turns(json_route.history(_explained(prompt.messages, explanation)), filler=False)
        schema = json_route.schema_for(prompt.tools, may_speak=prompt.may_speak)
        reply = await self._send(route, messages, schema=schema, user=prompt.user)
        try:
            return native.without_riders(reply) if reply.calls else json_route.read(reply, may_speak=prompt.may_speak)
        except (TypeError, AttributeError):
            return Reply({}, tokens=reply.tokens, garbled=True)

    async def _adapting(
        self, ask: Callable[[Route], Awaitable[Reply]], optional: set[str], foreign: set[str] | None = None
    ) -> Reply:
        known = routes = list(self._routes)
        while True:
            try:
                reply = await ask(routes[0])
                break
            except ModelFailure as failure:
                sent = (optional | self._api(routes[0]).optional) - routes[0].without
                if not (routes := adapted(routes, failure, sent, foreign or set())):
                    raise
        # Only a success teaches, so that one odd error cannot strand every conversation on a bad route.
        if routes is not known:
            self._routes[:] = routes
        return reply

    async def _send(
        self,
        route: Route,
        messages: Sequence[Message],
        *,
        tools: Sequence[ToolSpec] = (),
        schema: dict[str, Any] | None = None,
        user: str = "",
    ) -> Reply:
        api = self._api(route)
        request = {"model": self._model, **api.request(messages)}
        if tools:
            request["tools"] = [api.tool(spec) for spec in tools]
        if schema and "response_format" not in route.without:
            request |= api.output_format(schema)
        if user and self._at_openai:  # Other servers may refuse a field that they do not know.
            request["safety_identifier"] = self._digest(user)
        try:
            body = to_json(request)
        except PydanticSerializationError:
            raise PromptRefused("The conversation holds something that cannot be written as JSON") from None
        answer = await self._server.post(api.path, body, self._timeout)
        try:
            return api.reply(answer)
        except (LookupError, TypeError, AttributeError, ValueError):
            raise Outage("The model's server answered with JSON that holds no reply") from None

    def _api(self, route: Route) -> Chat | Responses:
        return Chat(route) if route.api == "chat" else Responses(route, self._origin)

    def _digest(self, text: str) -> str:
        # Keyed, because Slack ids are few enough to guess from a plain hash.
        return hmac.digest(self._key.encode(), text.encode(), hashlib.sha256).hex()[:32]


def _explained(messages: Sequence[Message], explanation: str) -> list[Message]:
    first, *rest = messages
    return [first | {"content": f"{first['content']}\n\n{explanation}"}, *rest]


@cache
def _strict_schema(schema: type[BaseModel]) -> dict[str, Any]:
    # This is the SDK's only public way to a strict schema.
    function = openai.pydantic_function_tool(schema)["function"]
    return {"name": schema.__name__.lower(), "strict": True, "schema": function["parameters"]}
