"""Stands between the desk and its provider, to tell the model's work from what the desk did in its place."""

import asyncio
from collections.abc import Awaitable
from typing import Any, Self, TypeVar

from pydantic import BaseModel

from bot.agent.desk import Model
from bot.agent.model import ModelFailure, Prompt, PromptTooLong, Reply
from bot.conversation.tickets import Category

T = TypeVar("T")
Answer = TypeVar("Answer", bound=BaseModel)


class Witness:
    def __init__(self, model: Model) -> None:
        self.tokens = 0
        # Why the stand-in first had to answer, if it did.
        self.failure: str | None = None
        # What the model itself first made of the conversation, before the rule table had its say.
        self.category: Category | None = None
        # All that it wrote for the customer, whether or not they got it.
        self.words: list[str] = []
        self._model = model
        self._shortened = False
        self._calls: list[asyncio.Future[Any]] = []

    def patient(self) -> Self:
        return self

    async def respond(self, prompt: Prompt) -> Reply:
        retrying, self._shortened = self._shortened, False
        try:
            reply = await self._tracked(self._model.respond(prompt))
        except ModelFailure as error:
            # The desk gives a prompt that was too long one more try, without its history.
            self._shortened = isinstance(error, PromptTooLong) and not retrying
            if not self._shortened:
                self.failure = self.failure or str(error)
            raise
        self.tokens += reply.tokens
        self.category = self.category or (reply.triage.category if reply.triage else None)
        self.words += [reply.text] if reply.text.strip() else []
        return reply

    async def extract(self, instructions: str, text: str, schema: type[Answer]) -> tuple[Answer | None, int]:
        answer, tokens = await self._tracked(self._model.extract(instructions, text, schema))
        self.tokens += tokens
        self.category = self.category or getattr(answer, "category", None)
        return answer, tokens

    def hang_up(self) -> None:
        """A desk that is stopping waits for the model, which one that is being thrown away need not."""
        for call in self._calls:
            call.cancel()

    def _tracked(self, call: Awaitable[T]) -> Awaitable[T]:
        self._calls.append(future := asyncio.ensure_future(call))
        return future
