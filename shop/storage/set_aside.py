"""The entries that were given up on: finding them, putting them back in their lanes, and erasing them."""

from datetime import UTC, datetime
from functools import partial
from typing import NamedTuple

from pydantic_core import from_json

from shop.storage import keys
from shop.storage.lanes import created_at
from shop.storage.store import Store
from shop.storage.tx import Tx


class Entry(NamedTuple):
    # As it stood in its lane: an id, the task's name and its fields.
    stored: str
    lane: str

    @property
    def id(self) -> str:
        return self.stored.partition(" ")[0]

    @property
    def queued(self) -> datetime:
        return datetime.fromtimestamp(created_at(self.id), UTC)

    @property
    def task(self) -> str:
        return self.stored.split(" ")[1]

    @property
    def words(self) -> str:
        fields = from_json(self.stored.split(" ", 2)[2])
        return str(fields.get("text") or fields.get("card", [""])[0] or fields.get("label") or fields.get("about", ""))


async def entries(store: Store) -> list[Entry]:
    """Oldest first within each lane. This reads the name of every key, so it is for rare commands only."""
    names = {key.decode() async for key in store.redis.scan_iter(keys.set_aside("*"), count=5000)}
    tx = await store.begin()
    return [
        Entry(stored, name.removeprefix(keys.set_aside("")))
        for name in sorted(names)
        for stored in await tx.items(name)
    ]


async def replay(store: Store, entry: Entry) -> bool:
    """Returns whether it was still there."""
    return await store.transact(partial(_put_back, entry))


def erase(tx: Tx, entry: Entry) -> None:
    tx.do("LREM", keys.set_aside(entry.lane), 1, entry.stored)


async def _put_back(entry: Entry, tx: Tx) -> bool:
    # A list has no guard of its own against two replays at once.
    replays = keys.mark("replays", entry.lane)
    await tx.text(replays)
    if entry.stored not in await tx.items(keys.set_aside(entry.lane)):
        return False
    tx.do("INCR", replays)
    tx.do("EXPIRE", replays, 60)
    erase(tx, entry)
    # It keeps its id, by which a post that did land is found, and a turn carries on where it stopped.
    tx.pushes.append((entry.lane, entry.stored, []))
    return True
