"""Stands between the desk and its provider, to tell the model's work from what the desk did in its place."""

import asyncio
from collections.abc import Awaitable
from typing import TYPE_CHECKING, Any, TypeVar

from bot.agent.model import Outage, Prompt, PromptRefused, PromptTooLong, Reply
from bot.conversation.tickets import Category, Triage

if TYPE_CHECKING:
    from bot.agent.providers import Provider

T = TypeVar("T")


class Witness:
    def __init__(self, provider: "Provider") -> None:
        self.tokens = 0
        # Why the stand-in first had to answer, if it did.
        self.failure: str | None = None
        # What the model itself made of the last message that it triaged, before the rule table had its say.
        self.category: Category | None = None
        self._provider = provider
        self._shortened = False
        self._calls: list[asyncio.Future[Any]] = []

    async def respond(self, prompt: Prompt) -> Reply:
        retrying, self._shortened = self._shortened, False
        try:
            reply = await self._tracked(self._provider.respond(prompt))
        except (Outage, PromptRefused) as error:
            # The desk gives a prompt that was too long one more try, without its history.
            self._shortened = isinstance(error, PromptTooLong) and not retrying
            if not self._shortened:
                self.failure = self.failure or str(error)
            raise
        self.tokens += reply.tokens
        return reply

    async def extract(self, instructions: str, text: str, schema: type[Triage]) -> tuple[Triage | None, int]:
        triage, tokens = await self._tracked(self._provider.extract(instructions, text, schema))
        self.tokens += tokens
        self.category = triage.category if triage else None
        return triage, tokens

    def hang_up(self) -> None:
        """A desk that is stopping waits for the model, which one that is being thrown away need not."""
        for call in self._calls:
            call.cancel()

    def _tracked(self, call: Awaitable[T]) -> Awaitable[T]:
        self._calls.append(future := asyncio.ensure_future(call))
        return future
