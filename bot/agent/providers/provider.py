"""One model on one server, reached by whichever route it accepts."""

import hashlib
import hmac
import re
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, TypeVar

import openai
from pydantic import BaseModel, ValidationError
from pydantic_core import PydanticSerializationError, to_json

from bot.agent.model import Outage, Prompt, PromptRefused, Reply
from bot.agent.providers.chat import Chat
from bot.agent.providers.failures import WrongRoute
from bot.agent.providers.responses import Responses
from bot.agent.providers.routes import ApiChoice, Route, routes_for
from bot.agent.providers.server import Server
from bot.tools._base import ToolSpec

Api = Chat | Responses
T = TypeVar("T", bound=BaseModel)

OPENAI_URL = "https://api.openai.com/v1"
OPENAI_MODEL = re.compile(r"(gpt-|o)\d")
FENCED = re.compile(r"```(?:json)?(.*)```", re.DOTALL | re.IGNORECASE)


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
        self._model = model
        self._key = api_key or ""
        self._at_openai = url == OPENAI_URL
        self._server = Server(url, api_key, timeout)
        apis: dict[Route, Api] = {
            Route.CHAT: Chat(),
            Route.CHAT_WITHOUT_REASONING: Chat(reasoning_effort="none"),
            Route.RESPONSES: Responses(origin=self._digest(f"{model} {url}")),
        }
        self._apis = [apis[route] for route in routes_for(model, api, at_openai=self._at_openai)]
        self._encoded_tools: dict[Api, tuple[Sequence[ToolSpec], bytes]] = {}

    async def respond(self, prompt: Prompt) -> Reply:
        def body(api: Api) -> bytes:
            request = api.request(prompt.messages)
            if self._at_openai:  # Other servers may refuse a field that they do not know.
                request["safety_identifier"] = self._digest(prompt.user)
            if not prompt.tools:
                return self._encode(request)
            return b'{"tools":%b,%b' % (self._tools(api, prompt.tools), self._encode(request)[1:])

        return await self._ask(body)

    async def extract(self, instructions: str, text: str, schema: type[T]) -> tuple[T | None, int]:
        """What the model finds in `text`, or None if its answer does not fit `schema`; and tokens used."""
        strict = _strict_schema(schema)
        if not OPENAI_MODEL.match(self._model):  # Other models' servers may ignore the format asked for.
            instructions += f"\nAnswer only with JSON that fits this schema: {to_json(strict['schema']).decode()}"
        messages = [{"role": "system", "content": instructions}, {"role": "user", "content": text}]
        reply = await self._ask(lambda api: self._encode(api.request(messages) | api.output_format(strict)))
        answer = reply.text.strip()
        if not answer.startswith("{") and (fenced := FENCED.search(answer)):
            answer = fenced[1]
        try:
            return schema.model_validate_json(answer), reply.tokens
        except ValidationError:
            return None, reply.tokens

    async def close(self) -> None:
        await self._server.close()

    async def _ask(self, body: Callable[[Api], bytes]) -> Reply:
        apis = self._apis
        for api in apis:
            try:
                reply = await self._ask_by(api, body(api))
            except WrongRoute:
                if api is apis[-1]:
                    raise
            else:
                break
        # Only a success teaches, so that one odd error cannot strand every conversation on a bad route.
        if api in self._apis:
            self._apis = self._apis[self._apis.index(api) :]
        return reply

    async def _ask_by(self, api: Api, body: bytes) -> Reply:
        answer = await self._server.post(api.path, body)
        try:
            return api.reply(answer)
        except (LookupError, TypeError, AttributeError, ValueError):
            raise Outage("The model's server answered with JSON that holds no reply") from None

    def _encode(self, request: dict[str, Any]) -> bytes:
        try:
            return to_json({"model": self._model, **request})
        except PydanticSerializationError:
            raise PromptRefused("The conversation holds something that cannot be written as JSON") from None

    def _tools(self, api: Api, tools: Sequence[ToolSpec]) -> bytes:
        known, encoded = self._encoded_tools.get(api, (None, b""))
        if known is not tools:
            encoded = to_json([api.tool(spec) for spec in tools])
            self._encoded_tools[api] = tools, encoded
        return encoded

    def _digest(self, text: str) -> str:
        # Keyed, because Slack ids are few enough to guess from a plain hash.
        return hmac.digest(self._key.encode(), text.encode(), hashlib.sha256).hex()[:32]


@cache
def _strict_schema(schema: type[BaseModel]) -> dict[str, Any]:
    # This is the SDK's only public way to a strict schema.
    function = openai.pydantic_function_tool(schema, name="answer")["function"]
    return {"name": "answer", "strict": True, "schema": function["parameters"]}
