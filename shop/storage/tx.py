"""A transaction: what was read, and what is to be written if none of that has changed.

Every race in the desk is settled this way. Rules are plain Python over records; `Store` commits the outcome
in one script, or runs the rule again on fresh records.
"""

import json
from collections.abc import Awaitable, Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from hashlib import sha1
from typing import Any, TypeVar, cast

from redis.asyncio import Redis

from shop.audit import AuditEntry
from shop.events import Event
from shop.setup import Setup, Team
from shop.storage import keys
from shop.storage.lanes import unique_id
from shop.storage.pipe import Pipe
from shop.storage.record import Record

R = TypeVar("R", bound=Record)

# Each runs inside the transaction that raised its event, so that what it queues commits with the change.
Subscribers = Mapping[type[Event], Sequence[Callable[["Tx", Any], Awaitable[None]]]]


@dataclass
class Sources:
    """What something was worked out from: it holds until one of these keys is written, or until that moment."""

    keys: set[str] = field(default_factory=set)
    until: datetime | None = None


class Tx:
    def __init__(
        self,
        redis: Redis,
        pipe: Pipe,
        setup: Setup,
        configured_team: Team,
        now: datetime,
        read: dict[str, bytes | None],
        subscribers: Subscribers,
    ) -> None:
        self.redis = redis
        self._pipe = pipe
        self.setup = setup
        self.configured_team = configured_team
        self.now = now
        self.finishes = False
        self.events: list[Event] = []
        self.pushes: list[tuple[str, str, list[str]]] = []
        self.on_commit: list[Callable[[], object]] = []
        self._subscribers = subscribers
        self._published = 0
        self._sources = Sources()
        self._read = read
        self._guarded = {keys.SETUP_REVISION}
        self._records: dict[str, Record | None] = {}
        self._changed: set[str] = set()
        self._written: dict[str, tuple[str | None, timedelta | None]] = {}
        self._commands: list[list[str]] = []

    @property
    def local(self) -> datetime:
        """The time on the shop's wall clock."""
        return self.now.astimezone(self.setup.zone).replace(tzinfo=None)

    def is_before(self, moment: datetime) -> bool:
        """Asked this way, the time is among the sources. A naive one is on the shop's wall clock."""
        moment = self._zoned(moment)
        if self.now < moment:
            self._sources.until = min(moment, self._sources.until or moment)
        return self.now < moment

    def depend_on(self, key: str) -> None:
        """Reads through the transaction do this by themselves. The setup, which every card reads, does not."""
        self._sources.keys.add(key)

    @contextmanager
    def tracking(self) -> Iterator[Sources]:
        """Collects the sources of the block, and keeps them from any block around it."""
        outer, self._sources = self._sources, Sources()
        try:
            yield self._sources
        finally:
            self._sources = outer

    def is_admin(self, user: str) -> bool:
        return user in self.configured_team.admins or user in self.setup.team.admins

    def is_staff(self, user: str) -> bool:
        return user in self.configured_team.staff or user in self.setup.team.staff or self.is_admin(user)

    async def load(self, wanted: Iterable[str]) -> None:
        """Fetches several keys in one trip, ahead of the reads that need them."""
        if missing := [key for key in wanted if key not in self._read]:
            self._read.update(zip(missing, await self._pipe.call("MGET", *missing), strict=True))

    async def text(self, key: str, *, guard: bool = True) -> str | None:
        await self.load([key])
        self.depend_on(key)
        if guard:
            self._guarded.add(key)
        if key in self._written:
            return self._written[key][0]
        value = self._read[key]
        return None if value is None else value.decode()

    def set_text(self, key: str, value: str, lifetime: timedelta) -> None:
        self._written[key] = value, lifetime

    async def get(self, kind: type[R], id: str, *, guard: bool = True) -> R | None:
        """Reads a record. Unless `guard` is off, the commit fails if the record changes meanwhile."""
        key = kind.key(id)
        self.depend_on(key)
        if key not in self._records:
            await self.load([key])
            stored = self._written[key][0] if key in self._written else self._read[key]
            self._records[key] = None if stored is None else kind.model_validate_json(stored)
        if guard:
            self._guarded.add(key)
        return cast(R | None, self._records[key])

    async def need(self, kind: type[R], id: str) -> R:
        """Reads a record that another record points at, and so must exist."""
        if record := await self.get(kind, id):
            return record
        raise LookupError(kind.key(id))

    async def many(self, kind: type[R], ids: Iterable[str], *, guard: bool = True) -> list[R]:
        ids = list(ids)
        await self.load(kind.key(id) for id in ids)
        return [record for id in ids if (record := await self.get(kind, id, guard=guard))]

    async def members(self, key: str) -> list[str]:
        self.depend_on(key)
        return sorted(member.decode() for member in cast(set[bytes], await self.redis.smembers(key)))

    async def items(self, key: str, first: int = 0, last: int = -1) -> list[str]:
        self.depend_on(key)
        return [item.decode() for item in cast(list[bytes], await self.redis.lrange(key, first, last))]

    def put(self, record: Record) -> None:
        """Stores the record as it stands at the commit. One that was never read must not exist yet."""
        self._change(record.key(record.id), record)

    def delete(self, record: Record) -> None:
        self._change(record.key(record.id), None)

    def edit_setup(self) -> Setup:
        """The setup to change: a copy, since the original is shared by the whole process."""
        if Setup.key(self.setup.id) not in self._changed:
            self.setup = Setup.model_validate_json(self.setup.model_dump_json())
            self.put(self.setup)
            # The revision guards it instead, so the largest record is not hashed on every commit.
            self._guarded.remove(Setup.key(self.setup.id))
            self.do("SET", keys.SETUP_REVISION, unique_id())
        return self.setup

    def do(self, command: str, key: str, *arguments: str | float) -> None:
        self._commands.append([command, key, *map(str, arguments)])

    def audit(self, actor: str, action: str, subject: str, detail: str = "") -> None:
        entry = AuditEntry(at=self.now, actor=actor, action=action, subject=subject, detail=detail)
        self.do("RPUSH", keys.AUDIT, entry.model_dump_json())

    def emit(self, event: Event) -> None:
        self.events.append(event)

    async def publish(self) -> None:
        """Hands the events so far to their subscribers. Every transaction ends with this."""
        while self._published < len(self.events):
            event = self.events[self._published]
            self._published += 1
            for subscriber in self._subscribers.get(type(event), ()):
                await subscriber(self, event)

    def count(self, counter: str, amount: int = 1) -> None:
        self.do("HINCRBY", keys.counters(self.local.date()), counter, amount)

    def push(self, lane: str, work: str, reads: Iterable[str] = ()) -> None:
        """Queues work. If it can start at once, the commit brings back the keys that it `reads`, saving it a trip."""
        self.pushes.append((lane, f"{unique_id()} {work}", [keys.SETUP_REVISION, *reads]))

    def wake(self, work: str, at: datetime) -> None:
        """Sets or moves a timer. A naive time is on the shop's wall clock."""
        self.do("ZADD", keys.TIMERS, self._zoned(at).timestamp(), work)

    def unwake(self, work: str) -> None:
        self.do("ZREM", keys.TIMERS, work)

    def watch(self, key: str, work: str, lifetime: timedelta, reads: Iterable[str] = ()) -> bool:
        """Queues `work` whenever a commit writes the key, as `push` would.

        Returns whether a write since the key was read would fail this commit. Only records have that guard.
        """
        self.do("HSET", keys.watchers(key), work, json.dumps([keys.SETUP_REVISION, *reads]))
        self.do("EXPIRE", keys.watchers(key), int(lifetime.total_seconds()))
        guardable = key in self._records or key == keys.SETUP_REVISION
        if guardable:
            self._guarded.add(key)
        return guardable

    def unguard(self, watched: Iterable[str]) -> None:
        """For keys that were watched before they were read: a change to one has queued the work again already."""
        self._guarded -= set(watched) - {keys.SETUP_REVISION}

    def unwatch(self, key: str, work: str) -> None:
        self.do("HDEL", keys.watchers(key), work)

    def finish(self) -> None:
        """Takes the leased entry off its lane in this commit."""
        self.finishes = True

    @contextmanager
    def attempt(self) -> Iterator[None]:
        """Undoes the block's changes if it raises. Records read before then must be read again."""
        self._serialise()
        written, setup, published = dict(self._written), self.setup, self._published
        lists: list[list[Any]] = [self._commands, self.events, self.pushes, self.on_commit]
        lengths = [len(items) for items in lists]
        try:
            yield
        except Exception:
            self._written, self.setup, self._published = written, setup, published
            self._records.clear()
            self._changed.clear()
            for items, length in zip(lists, lengths, strict=True):
                del items[length:]
            raise

    def guards(self) -> dict[str, str]:
        return {key: sha1(self._read[key] or b"").hexdigest() for key in self._guarded}

    def commands(self) -> list[list[str]]:
        self._serialise()
        records = [
            ["DEL", key]
            if value is None
            else ["SET", key, value, *(("EX", str(int(lifetime.total_seconds()))) if lifetime else ())]
            for key, (value, lifetime) in self._written.items()
        ]
        return records + self._commands

    def _zoned(self, moment: datetime) -> datetime:
        return moment.replace(tzinfo=moment.tzinfo or self.setup.zone)

    def _change(self, key: str, record: Record | None) -> None:
        self._read.setdefault(key, None)
        self._guarded.add(key)
        self._records[key] = record
        self._changed.add(key)

    def _serialise(self) -> None:
        for key in self._changed:
            record = self._records[key]
            self._written[key] = (
                (record.model_dump_json(exclude_none=True), record.lifetime) if record else (None, None)
            )
