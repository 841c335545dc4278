"""Posts JSON to the model's server, within a deadline and with at most one retry."""

import asyncio
from typing import Any

import aiohttp
import httpx2
import openai
from pydantic_core import from_json

from bot.agent.model import Outage
from bot.agent.providers.failures import Hiccup, failure

# A customer is waiting: past the longest pause, an answer without the model serves them better.
SHORTEST_PAUSE = 0.2
LONGEST_PAUSE = 1.0
# Idle connections outlast a customer's typing, which saves a TLS handshake on the next turn.
POOL = httpx2.Limits(max_connections=1000, keepalive_expiry=60)


class ModelServer:
    def __init__(self, url: str, api_key: str | None) -> None:
        self._url = url
        self._client = openai.AsyncOpenAI(
            base_url=url,
            # The SDK insists on a key, and would take the environment's in place of a missing one.
            api_key=api_key or "none",
            default_headers={"OpenAI-Organization": openai.omit, "OpenAI-Project": openai.omit},  # type: ignore[dict-item]
            http_client=openai.DefaultAioHttpClient(limits=POOL, follow_redirects=False),
            max_retries=0,
            timeout=None,
        )

    async def post(self, path: str, body: bytes, seconds: float) -> Any:
        try:
            async with asyncio.timeout(seconds):
                try:
                    return await self._attempt(path, body)
                except Hiccup as hiccup:
                    if hiccup.retry_after > LONGEST_PAUSE:
                        raise
                    await asyncio.sleep(max(SHORTEST_PAUSE, hiccup.retry_after))
                return await self._attempt(path, body)
        except TimeoutError:
            raise Outage(f"The model did not answer within {seconds:g} s") from None

    async def close(self) -> None:
        await self._client.close()

    async def _attempt(self, path: str, body: bytes) -> Any:
        try:
            # Bytes in and a bare response out skip the SDK's walk over parameters and its response models.
            response = await self._client.post(self._url + path, content=body, cast_to=httpx2.Response)
        except openai.APIStatusError as error:
            raise failure(error.status_code, error.body, _retry_after(error.response)) from None
        except (openai.APIConnectionError, aiohttp.ClientError):
            raise Hiccup("The connection to the model's server failed") from None
        try:
            return from_json(response.content)
        except ValueError:
            raise Outage("The model's server answered with something other than JSON") from None


def _retry_after(response: httpx2.Response) -> float:
    try:
        return float(response.headers.get("retry-after", 0))
    except ValueError:  # A date, which servers use for long waits.
        return float("inf")
