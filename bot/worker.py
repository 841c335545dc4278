"""Works the lanes that this process leases, and takes over those of processes that died."""

import asyncio
import time
from contextlib import suppress
from datetime import timedelta
from typing import Generic, Self, TypeVar

from redis import RedisError

from bot import background, logs, metrics
from bot.tasks import HasStore, PermanentFailure, Task, TryLater
from shop.storage import keys
from shop.storage.lanes import LEASE_SECONDS, Lease, LeaseLost
from shop.storage.tx import Tx

POLL_SECONDS = 0.5
MOST_LANES = 2000
MOST_PER_POLL = 200
ATTEMPTS = 3
LONGEST_BACKOFF_SECONDS = 30
SET_ASIDE_FOR = timedelta(days=30)


D = TypeVar("D", bound=HasStore)


class Worker(Generic[D]):
    def __init__(self, desk: D) -> None:
        self.desk = desk
        self._working: dict[Lease, asyncio.Task[None]] = {}
        self._stopping = False
        self.poller = background.Routine("poller", self._poll_once)

    def has_room(self) -> bool:
        return len(self._working) < MOST_LANES

    def start(self, lease: Lease) -> None:
        self._working[lease] = background.spawn("lane", self._drain(lease))

    async def __aenter__(self) -> Self:
        self.desk.store.runner = self
        await self.poller.__aenter__()
        return self

    async def __aexit__(self, *_: object) -> None:
        """Gives work in hand a few seconds, then leaves the rest to another process or the next start."""
        self._stopping = True
        await self.settle(within=8)
        self.desk.store.runner = None
        await self.poller.__aexit__()
        unfinished = list(self._working)
        await background.cancel(self._working.values())
        with suppress(RedisError):
            await self.desk.store.poll(unfinished, most=0, seconds=0)

    async def settle(self, within: float | None = None) -> None:
        """Waits until this process has nothing in hand."""
        with suppress(TimeoutError):
            async with asyncio.timeout(within):
                while self._working:
                    await asyncio.wait(self._working.values())

    async def poll(self) -> int:
        ageing = [lease for lease in self._working if time.monotonic() - lease.renewed > LEASE_SECONDS / 4]
        leases = await self.desk.store.poll(ageing, MOST_PER_POLL if self.has_room() and not self._stopping else 0)
        for lease in leases:
            self.start(lease)
        return len(leases)

    async def _poll_once(self) -> float:
        return 0 if await self.poll() == MOST_PER_POLL else POLL_SECONDS

    async def _drain(self, lease: Lease) -> None:
        try:
            while lease.entry:
                await self._work(lease, lease.entry)
        except (LeaseLost, RedisError) as error:
            # The lease runs out, and whoever takes it next starts from what is stored.
            logs.log.warning("lane dropped", error=type(error).__name__)
        finally:
            del self._working[lease]

    async def _work(self, lease: Lease, entry: str) -> None:
        failures, backoff = 0, 0.25
        while lease.entry == entry:
            try:
                await Task.read(entry).run(self.desk, lease)
                if lease.entry == entry:
                    await self.desk.store.finish(lease)
                return
            except (LeaseLost, RedisError):
                raise
            except TryLater as later:
                lease.retried |= later.may_have_happened
                wait = later.seconds or backoff
            except Exception as error:
                failures, wait, lease.retried = failures + 1, backoff, True
                if failures == ATTEMPTS or isinstance(error, PermanentFailure):
                    await self._set_aside(lease, entry, error)
                    return
            lease.take_reads()
            await asyncio.sleep(wait)
            backoff = min(backoff * 2, LONGEST_BACKOFF_SECONDS)

    async def _set_aside(self, lease: Lease, entry: str, error: Exception) -> None:
        code = str(error) if isinstance(error, PermanentFailure) else None
        reference = logs.failure("task set aside", error, task=entry.split(" ")[1], lane=lease.lane[:80], code=code)
        metrics.FAILURES.labels("set_aside").inc()

        async def work(tx: Tx) -> None:
            tx.do("RPUSH", keys.set_aside(lease.lane), entry)
            tx.do("EXPIRE", keys.set_aside(lease.lane), int(SET_ASIDE_FOR.total_seconds()))
            tx.finish()
            try:
                with tx.attempt():
                    await Task.read(entry).set_aside(tx, f"{code + ', ' if code else ''}reference {reference}")
            except RedisError:
                raise
            except Exception as second:
                logs.failure("could not report a task that was set aside", second, first=reference)

        await self.desk.store.transact(work, lease=lease)
