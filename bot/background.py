"""Work that nobody awaits. Whatever goes wrong in it is logged, and what should run for ever carries on."""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine, Iterable
from typing import Any, Self

from redis import exceptions

from bot import logs, metrics

SECONDS_AFTER_A_FAILURE = 0.5


def spawn(name: str, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
    def report(task: asyncio.Task[None]) -> None:
        if not task.cancelled() and (error := task.exception()):
            _report(name, error)

    task = asyncio.create_task(work)
    task.add_done_callback(report)
    return task


async def cancel(tasks: Iterable[asyncio.Task[None]]) -> None:
    # On Python 3.11 the Redis client can swallow a cancellation, so one is not always enough.
    while tasks := [task for task in tasks if task.cancel()]:
        await asyncio.wait(tasks, timeout=0.1)


class Routine:
    """Repeats a step until the block ends. The step returns how many seconds to wait before the next."""

    def __init__(self, name: str, step: Callable[[], Awaitable[float]]) -> None:
        self.name = name
        self._step = step
        self._failing = False

    async def __aenter__(self) -> Self:
        self._task = spawn(self.name, self._repeat())
        return self

    async def __aexit__(self, *_: object) -> None:
        await cancel([self._task])

    async def fault(self) -> str | None:
        return f"The {self.name} is failing" if self._failing or self._task.done() else None

    async def _repeat(self) -> None:
        while True:
            wait = SECONDS_AFTER_A_FAILURE
            try:
                wait, self._failing = await self._step(), False
            except (exceptions.ConnectionError, exceptions.TimeoutError) as error:
                # Redis has a condition of its own.
                logs.log.warning("redis is unreachable", task=self.name, error=type(error).__name__)
            except Exception as error:
                self._failing = True
                _report(self.name, error)
            await asyncio.sleep(wait)


def _report(name: str, error: BaseException) -> None:
    metrics.FAILURES.labels("background").inc()
    logs.failure("background task failed", error, task=name)
