"""Keeps a note of when the desk was last listening, so that it knows what it may have missed."""

import asyncio
import time
from collections.abc import Callable
from datetime import datetime, timedelta

from bot.conversation import memory
from bot.listeners import catch_up
from bot.listeners.catch_up import ONLY
from bot.slack.api import SlackApi
from shop.storage import keys
from shop.storage.lanes import unique_id
from shop.storage.record import Record
from shop.storage.store import Store
from shop.storage.tx import Tx

SECONDS_BETWEEN_LOOKS = 0.25
SECONDS_BETWEEN_REPORTS = 10
SECONDS_WHILE_SHUT_OUT = 2
# A process that has not reported for this long is dead, frozen or asleep.
SILENT_SECONDS = 30
LONG_OUTAGE = timedelta(minutes=5)


class Listening(Record):
    kind = "listening"

    # When each process last reported, in Slack's kind of time.
    processes: dict[str, float]
    latest: datetime


class Lookout:
    def __init__(self, store: Store, slack: SlackApi) -> None:
        self.store = store
        self.slack = slack
        self.is_reachable: Callable[[], bool] = lambda: True
        self._id = unique_id()
        self._reported = 0.0
        self._lapsed = True
        self._reporting = asyncio.Lock()

    def lapse(self) -> None:
        """An event may have gone by."""
        self._lapsed = True

    async def look(self) -> float:
        if not self.is_reachable():
            self.lapse()
        elif self._lapsed or time.time() - self._reported >= SECONDS_BETWEEN_REPORTS:
            # An app whose token is revoked gets no events, though its socket may stay open.
            if await self.slack.fault():
                self.lapse()
                return SECONDS_WHILE_SHUT_OUT
            await self.report(unless_within=SECONDS_BETWEEN_REPORTS)
        return SECONDS_BETWEEN_LOOKS

    async def report(self, unless_within: float = SILENT_SECONDS) -> None:
        """After a lapse this begins a catch-up, which must be on record before any new message is taken."""
        async with self._reporting:
            silence = time.time() - self._reported
            if not self._lapsed and silence < unless_within:
                return
            lapsed, self._lapsed = self._lapsed or silence >= SILENT_SECONDS, False
            try:
                await self.store.transact(lambda tx: self._report(tx, lapsed), [Listening.key(ONLY)])
            except Exception:
                self.lapse()
                raise
            self._reported = time.time()

    async def _report(self, tx: Tx, lapsed: bool) -> None:
        # A shop with no record is new, upgraded or restored, and has no claim on what was written before.
        before, now = await tx.get(Listening, ONLY), time.time()
        if not before:
            tx.do("SET", keys.FIRST_LISTENED, now)
        elif lapsed:
            await catch_up.begin(tx, max(before.processes.values()), is_long=tx.now - before.latest > LONG_OUTAGE)
        tx.put(Listening(id=ONLY, processes=_alive(before) | {self._id: now}, latest=tx.now))
        tx.do("ZREMRANGEBYSCORE", keys.CONVERSATIONS, 0, now - memory.LIFETIME.total_seconds())


async def processes(store: Store) -> int:
    return len(_alive(await (await store.begin()).get(Listening, ONLY)))


def _alive(listening: Listening | None) -> dict[str, float]:
    reports = listening.processes if listening else {}
    return {id: at for id, at in reports.items() if time.time() - at < SILENT_SECONDS}
