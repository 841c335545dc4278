"""Runs transactions against Redis."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Iterable
from datetime import UTC, datetime
from importlib.resources import files
from typing import Any, Protocol, TypeVar, cast

from pydantic_core import to_json
from redis.asyncio import Redis

from shop.errors import Refusal
from shop.setup import SETUP_ID, Setup, Team
from shop.storage import keys
from shop.storage.lanes import LEASE_SECONDS, Lease, LeaseLost, unique_id
from shop.storage.tx import Tx

T = TypeVar("T")
Clock = Callable[[], datetime]
Work = Callable[[Tx], Awaitable[T]]

FORMAT = 1


def system_clock() -> datetime:
    return datetime.now(UTC)


def check_format(found: int) -> None:
    if found > FORMAT:
        raise Refusal(
            f"This data is in format {found}, from a newer Front Desk; this one reads up to {FORMAT}. "
            "Nothing was changed. Upgrade Front Desk."
        )


class Runner(Protocol):
    """Whoever works the lanes that this process leases."""

    def has_room(self) -> bool: ...
    def start(self, lease: Lease) -> None: ...


class Store:
    def __init__(self, redis: Redis, clock: Clock = system_clock, founders: Team | None = None) -> None:
        self.redis = redis
        self.clock = clock
        self.founders = founders or Team()
        self.runner: Runner | None = None
        # Adds the messages that a change causes, so that both commit together.
        self.announce: Work[None] | None = None
        self._setup = Setup()
        self._revision: bytes | None = None
        self._retrying = asyncio.Lock()
        self._commit, self._poll = (redis.register_script(_script(name)) for name in ("commit", "poll"))

    async def open(self) -> None:
        await self.redis.set(keys.FORMAT, FORMAT, nx=True)
        check_format(int(await self.redis.get(keys.FORMAT) or 0))

    async def begin(self, load: Iterable[str] = ()) -> Tx:
        """Starts a transaction. One that only reads needs no commit."""
        wanted = [keys.SETUP_REVISION, *load]
        read = dict(zip(wanted, cast(list[bytes | None], await self.redis.mget(wanted)), strict=True))
        if read[keys.SETUP_REVISION] != self._revision:
            revision, stored = cast(list[Any], await self.redis.mget(wanted[0], Setup.key(SETUP_ID)))
            if revision != self._revision:
                self._revision, self._setup = revision, Setup.model_validate_json(stored or "{}")
        return self._assuming(read)

    def assume(self) -> Tx:
        """Starts a transaction on the setup as last seen, with no trip to Redis; its commit checks that."""
        return self._assuming({})

    async def transact(
        self, work: Work[T], load: Iterable[str] = (), *, lease: Lease | None = None, begun: Tx | None = None
    ) -> T:
        """Runs `work` and commits what it did, as often as it takes. It must have no other effects."""
        load = list(load)
        tx = begun or await self.begin(load)
        tx.now = self.clock()
        outcome = await self._try(work, tx, lease)
        while not outcome:
            # Fifty customers after one slot would otherwise keep spoiling each other's retries.
            async with self._retrying:
                outcome = await self._try(work, await self.begin(load), lease)
        return outcome[0]

    async def finish(self, lease: Lease) -> None:
        """Takes the leased entry off its lane, with nothing else to store."""

        async def work(tx: Tx) -> None:
            tx.finish()

        await self.transact(work, lease=lease, begun=self.assume())

    async def poll(self, renew: Iterable[Lease], most: int, seconds: float = LEASE_SECONDS) -> list[Lease]:
        """Extends leases by `seconds`, fires due timers, and leases up to `most` lanes that nobody holds."""
        renew, owner, started = list(renew), unique_id(), time.monotonic()
        request = {
            "renew": [(lease.lane, lease.owner) for lease in renew],
            "lease_ms": int(seconds * 1000),
            "shop_time": str(self.clock().timestamp()),
            "most": most,
            "owner": owner,
        }
        leased, renewed = await self._poll(args=[to_json(request)])
        for index in renewed:
            renew[index].renewed = started
        return [Lease(lane.decode(), owner, entry.decode(), started, retried=True) for lane, entry in leased]

    def _assuming(self, read: dict[str, bytes | None]) -> Tx:
        read[keys.SETUP_REVISION] = self._revision
        return Tx(self.redis, self._setup, self.founders, self.clock(), read)

    async def _try(self, work: Work[T], tx: Tx, lease: Lease | None) -> tuple[T] | None:
        try:
            result = await work(tx)
            if tx.events and self.announce:
                await self.announce(tx)
        except (LookupError, ValueError):
            # Records read on either side of another's commit need not fit together.
            unchanged = {"guards": tx.guards(), "commands": [], "pushes": [], "lease": {}}
            if await self._commit(args=[to_json(unchanged)]) == b"conflict":
                return None
            raise
        commands = tx.commands()
        if commands or tx.pushes or tx.finishes:
            runner = self.runner if self.runner and self.runner.has_room() else None
            owner, started = unique_id(), time.monotonic()
            request = {
                "guards": tx.guards(),
                "commands": commands,
                "pushes": tx.pushes,
                "owner": owner,
                "lease_ms": LEASE_SECONDS * 1000 if runner else 0,
                "lease": {
                    "lane": lease.lane,
                    "owner": lease.owner,
                    "entry": lease.entry,
                    "finish": tx.finishes,
                }
                if lease
                else {},
            }
            answer = await self._commit(args=[to_json(request)])
            if answer == b"lost":
                raise LeaseLost
            if answer == b"conflict":
                return None
            leased, following = answer
            if lease and tx.finishes:
                lease.advance(following.decode() if following else None)
            for lane, entry in leased:
                cast(Runner, runner).start(Lease(lane.decode(), owner, entry.decode(), started))
        for callback in tx.on_commit:
            callback()
        return (result,)


def _script(name: str) -> str:
    return "".join((files(__package__) / f"{part}.lua").read_text() for part in ("common", name))
