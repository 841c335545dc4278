"""The entries that still wait in their lanes: finding them, and erasing them."""

from typing import cast

from shop.storage import keys
from shop.storage.set_aside import Entry
from shop.storage.tx import Tx


async def entries(tx: Tx, *lane_prefixes: str) -> list[Entry]:
    """Every lane that holds anything has a lease, so this reads the backlog and no history."""
    lanes = [lane.decode() for lane in cast(list[bytes], await tx.redis.zrange(keys.LEASES, 0, -1))]
    wanted = [lane for lane in lanes if lane.startswith(lane_prefixes)]
    return [Entry(stored, lane) for lane in wanted for stored in await tx.items(keys.lane(lane))]


def erase(tx: Tx, entry: Entry) -> None:
    tx.do("LREM", keys.lane(entry.lane), 1, entry.stored)
    # A process may have it in hand. It lets go once it cannot renew its lease.
    tx.do("HDEL", keys.LEASE_OWNERS, entry.lane)
