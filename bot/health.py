"""What `/healthz` answers. Any part of the desk can add a condition."""

from collections.abc import Awaitable, Callable

from aiohttp import web

# Says what is wrong, in words fit for a public port, or returns None.
Condition = Callable[[], Awaitable[str | None]]


class Health:
    def __init__(self) -> None:
        self._conditions: list[Condition] = []

    def add(self, *conditions: Condition) -> None:
        self._conditions += conditions

    async def answer(self, _: web.Request) -> web.Response:
        """Names the first fault, so a condition may rely on those that were added before it."""
        for condition in self._conditions:
            if fault := await condition():
                return web.Response(status=503, text=f"{fault}\n")
        return web.Response(text="ok\n")
