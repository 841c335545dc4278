"""Runs transactions against Redis."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Iterable
from datetime import UTC, datetime
from functools import cache
from hashlib import sha1
from importlib.resources import files
from typing import Any, Protocol, TypeVar, cast

from pydantic_core import to_json
from redis.asyncio import Redis
from redis.exceptions import NoScriptError

from shop.setup import SETUP_ID, Setup, Team
from shop.storage import keys, migrations
from shop.storage.lanes import LEASE_SECONDS, Lease, LeaseLost, unique_id
from shop.storage.pipe import Pipe
from shop.storage.tx import Subscribers, Tx

T = TypeVar("T")
Clock = Callable[[], datetime]
Work = Callable[[Tx], Awaitable[T]]


def system_clock() -> datetime:
    return datetime.now(UTC)


class Runner(Protocol):
    """Whoever works the lanes that this process leases."""

    def has_room(self) -> bool: ...
    def start(self, lease: Lease) -> None: ...


class Store:
    def __init__(
        self,
        redis: Redis,
        clock: Clock = system_clock,
        configured_team: Team | None = None,
        subscribers: Subscribers | None = None,
    ) -> None:
        self.redis = redis
        self.clock = clock
        self.configured_team = configured_team or Team()
        self.runner: Runner | None = None
        self._subscribers = subscribers or {}
        self._setup = Setup()
        self._revision: bytes | None = None
        self._retrying = asyncio.Lock()
        self._pipe = Pipe(redis)

    async def open(self) -> None:
        await migrations.migrate(self.redis)

    async def close(self) -> None:
        await self._pipe.close()

    async def probe(self) -> None:
        """Raises as a commit would. A Redis that is full, or has become a replica, still answers a ping."""
        await self._pipe.call("SET", keys.PROBE, 1, "EX", 1)

    async def begin(self, load: Iterable[str] = (), lease: Lease | None = None) -> Tx:
        """Starts a transaction, with any reads that came with the `lease`. One that only reads needs no commit."""
        read = lease.take_reads() if lease else {}
        if missing := [key for key in (keys.SETUP_REVISION, *load) if key not in read]:
            read.update(zip(missing, await self._pipe.call("MGET", *missing), strict=True))
        if read[keys.SETUP_REVISION] != self._revision:
            revision, stored = await self._pipe.call("MGET", keys.SETUP_REVISION, Setup.key(SETUP_ID))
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
        tx = begun or await self.begin(load, lease)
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
        leased, renewed = await self._run("poll", request)
        for index in renewed:
            renew[index].renewed = started
        return [Lease(lane.decode(), owner, entry.decode(), started, retried=True) for lane, entry in leased]

    def _assuming(self, read: dict[str, bytes | None]) -> Tx:
        read[keys.SETUP_REVISION] = self._revision
        return Tx(self.redis, self._pipe, self._setup, self.configured_team, self.clock(), read, self._subscribers)

    async def _try(self, work: Work[T], tx: Tx, lease: Lease | None) -> tuple[T] | None:
        try:
            result = await work(tx)
            await tx.publish()
        except (LookupError, ValueError):
            # Records read on either side of another's commit need not fit together.
            unchanged = {"guards": tx.guards(), "commands": [], "pushes": [], "lease": {}}
            if await self._run("commit", unchanged) == b"conflict":
                return None
            raise
        if not await self._commit(tx, lease):
            return None
        for callback in tx.on_commit:
            callback()
        return (result,)

    async def _commit(self, tx: Tx, lease: Lease | None) -> bool:
        commands = tx.commands()
        if not (commands or tx.pushes or tx.finishes):
            return True
        runner = self.runner if self.runner and self.runner.has_room() else None
        owner, started = unique_id(), time.monotonic()
        held = (
            {"lane": lease.lane, "owner": lease.owner, "entry": lease.entry_id, "finish": tx.finishes} if lease else {}
        )
        request = {
            "guards": tx.guards(),
            "commands": commands,
            "pushes": tx.pushes,
            "owner": owner,
            "lease_ms": LEASE_SECONDS * 1000 if runner else 0,
            "lease": held,
        }
        answer = await self._run("commit", request)
        if answer == b"lost":
            raise LeaseLost
        if answer == b"conflict":
            return False
        leased, following = answer
        if lease and tx.finishes:
            lease.advance(following.decode() if following else None)
        for lane, entry, wanted, values in leased:
            reads = {key.decode(): value for key, value in zip(wanted, values, strict=True)}
            cast(Runner, runner).start(Lease(lane.decode(), owner, entry.decode(), started, reads=reads))
        return True

    async def _run(self, name: str, request: dict[str, Any]) -> Any:
        (source, digest), argument = _script(name), to_json(request)
        try:
            return await self._pipe.call("EVALSHA", digest, 0, argument)
        except NoScriptError:
            return await self._pipe.call("EVAL", source, 0, argument)


@cache
def _script(name: str) -> tuple[str, str]:
    source = "".join((files(__package__) / f"{part}.lua").read_text() for part in ("common", name))
    return source, sha1(source.encode()).hexdigest()
