"""Copies the whole shop out of Redis as it stood at one instant, and puts such a copy back in one step."""

import math
from collections.abc import AsyncIterator, Callable, Iterator, Sequence
from contextlib import suppress
from importlib.resources import files
from itertools import islice
from typing import Any

from pydantic_core import to_json
from redis import RedisError, ResponseError
from redis.asyncio import Redis

from shop.errors import Refusal
from shop.storage import keys
from shop.storage.backup_file import GROW_ONLY, NOT_DATA, Snapshot, StoredKey
from shop.storage.lanes import unique_id
from shop.storage.migrations import format_of, migrate

KEYS_PER_STEP = 500
# Even, so that a hash's or a sorted set's pairs are never split.
ITEMS_PER_STEP = 2000
# How long the journal outlives a backup that was killed.
JOURNAL_SECONDS = 30
WRITE = {"string": "SET", "list": "RPUSH", "set": "SADD", "hash": "HSET", "zset": "ZADD"}
CLEAR = "for _, key in ipairs(redis.call('KEYS', ARGV[1])) do redis.call('UNLINK', key) end"

# Told how many more keys are done.
Advance = Callable[[int], object]


class Busy(Refusal):
    """Another backup is running, or has only just been killed."""


async def take(redis: Redis, advance: Advance = lambda count: None) -> Snapshot:
    """The data as it is stored, in its own format. Nothing in the shop is changed."""
    format = await format_of(redis)
    try:
        reader = await _read_in_steps(redis, advance)
    except ResponseError:
        # A full or read-only Redis can keep no journal. Nor can the desk write, so one long step holds up nobody.
        reader = _Reader(redis)
        await reader.step(everything=f"{keys.PREFIX}*")
    return Snapshot(format, [entry for _, entry in sorted(reader.entries.items())])


async def restore(redis: Redis, snapshot: Snapshot, *, overwrite: bool, advance: Advance = lambda count: None) -> None:
    """One Redis transaction, so an interruption changes nothing. A running desk loses its leases and carries on."""
    # A pipeline could show no progress, and would time out on a large shop's EXEC.
    connection = await redis.connection_pool.get_connection()  # type: ignore[no-untyped-call]

    async def send(*commands: Sequence[str | int]) -> Any:
        await connection.send_packed_command(b"".join(connection.pack_commands(commands)))
        return [await connection.read_response(timeout=math.inf) for _ in commands][-1]

    occupied = Refusal("There is a shop here already, and nothing was changed. To replace it, add --overwrite.")
    try:
        if not overwrite:
            await send(("WATCH", keys.SETUP_REVISION, keys.AUDIT))
            if await anext(_data_keys(redis), None):
                raise occupied
        await send(("MULTI",), ("EVAL", CLEAR, 0, f"{keys.PREFIX}*"), ("SET", keys.FORMAT, snapshot.format))
        entries = iter(snapshot.entries)
        while batch := list(islice(entries, KEYS_PER_STEP)):
            await send(*(command for entry in batch for command in _commands(entry)))
            advance(len(batch))
        if (replies := await send(("EXEC",))) is None:
            raise occupied
        if error := next((reply for reply in replies if isinstance(reply, RedisError)), None):
            raise error
    finally:
        await connection.disconnect()
        await redis.connection_pool.release(connection)
    await migrate(redis)


class _Reader:
    def __init__(self, redis: Redis) -> None:
        self.entries: dict[str, StoredKey] = {}
        self._id = unique_id()
        self._script = redis.register_script((files(__package__) / "backup.lua").read_text())

    async def send(self, **step: object) -> Any:
        step |= {"reader": self._id, "seconds": JOURNAL_SECONDS, "most_items": ITEMS_PER_STEP}
        return await self._script([keys.JOURNAL, keys.JOURNAL_READER], [to_json(step)])

    async def step(self, **step: object) -> int:
        """Returns how many changed keys are still unread."""
        lengths = {key: len(self.entries[key].values) if key in self.entries else 0 for key in GROW_ONLY}
        if not (answer := await self.send(lengths=lengths, **step)):
            if "first" in step:
                raise Busy("Another backup is running. Try again shortly.")
            raise Refusal("The backup was held up for too long, or the shop was restored meanwhile. Try again.")
        found, unread = answer
        for name, kind, ttl, values in found:
            key = name.decode()
            if kind == b"none" or key in NOT_DATA:
                self.entries.pop(key, None)
            elif lengths.get(key):
                self.entries[key].values.extend(value.decode() for value in values)
            else:
                self.entries[key] = StoredKey(
                    key=key, type=kind.decode(), values=values, ttl_ms=ttl if ttl >= 0 else None
                )
        return int(unread)


async def _read_in_steps(redis: Redis, advance: Advance) -> _Reader:
    """Reads every key, then reads again whatever changed, until one step leaves nothing changed unread."""
    reader = _Reader(redis)
    try:
        await reader.step(first=True, keys=[])
        async for batch in _data_keys(redis):
            await reader.step(keys=batch)
            advance(len(batch))
        most = KEYS_PER_STEP
        while await reader.step(most=most):
            # Growing steps overtake even a desk that never pauses.
            most += 1
    finally:
        with suppress(RedisError):
            await reader.send(last=True)
    return reader


async def _data_keys(redis: Redis) -> AsyncIterator[list[str]]:
    cursor = None
    while cursor != 0:
        cursor, found = await redis.scan(cursor or 0, f"{keys.PREFIX}*", KEYS_PER_STEP)
        # SCAN may repeat a key.
        if batch := list({key.decode() for key in found} - NOT_DATA):  # type: ignore[union-attr]
            yield batch


def _commands(entry: StoredKey) -> Iterator[Sequence[str | int]]:
    # Redis gives a sorted set as member then score, but takes score then member.
    values = entry.values[::-1] if entry.type == "zset" else entry.values
    for start in range(0, len(values), ITEMS_PER_STEP):
        yield WRITE[entry.type], entry.key, *values[start : start + ITEMS_PER_STEP]
    if entry.ttl_ms is not None:
        yield "PEXPIRE", entry.key, entry.ttl_ms
    if entry.key.startswith(keys.lane("")):
        yield "ZADD", keys.LEASES, 0, entry.key.removeprefix(keys.lane(""))
