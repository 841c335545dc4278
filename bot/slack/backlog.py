"""Whether messages are getting out. It is read from Redis, so every process and `doctor` see the same."""

import time
from typing import cast

from shop.storage import keys
from shop.storage.lanes import created_at
from shop.storage.store import Store

HELD_UP_AFTER_SECONDS = 20


async def fault(store: Store) -> str | None:
    now, _ = await store.redis.time()
    # A lane that nobody holds waits for a desk, not for Slack.
    held = cast(list[bytes], await store.redis.zrangebyscore(keys.LEASES, now * 1000, "+inf"))
    async with store.redis.pipeline(transaction=False) as pipeline:
        for lane in held:
            if lane.startswith(b"out:"):
                pipeline.lindex(keys.lane(lane.decode()), 0)
        oldest = [entry.decode() for entry in await pipeline.execute() if entry]
    late = sum(time.time() - created_at(entry) > HELD_UP_AFTER_SECONDS for entry in oldest)
    return f"Slack is not taking messages; conversations held up: {late:,}" if late else None
