"""Brings data that an earlier version stored up to today's format.

A step spells out the keys and fields of its own day, since the code around it moves on. It may be interrupted, or
run by two processes at once, so running it again must do no harm.
"""

import json
from collections.abc import AsyncIterator, Awaitable, Callable
from typing import Any

from redis.asyncio import Redis

from shop.errors import Refusal
from shop.storage import keys

KEYS_PER_STEP = 1000
RAISE_FORMAT = "if 0 + redis.call('GET', KEYS[1]) < 0 + ARGV[1] then redis.call('SET', KEYS[1], ARGV[1]) end"
SET_IF_UNCHANGED = """for index, key in ipairs(KEYS) do
  if redis.call('GET', key) ~= ARGV[index] then return 0 end
end
for index, key in ipairs(KEYS) do redis.call('SET', key, ARGV[#KEYS + index]) end
return 1"""


async def _watch_posted_cards(redis: Redis) -> None:
    """In format 1 a card was redrawn by whoever changed its record. Now it watches the record."""
    kinds = {"receipt": "booking", "request": "request", "payout": "refund", "case": "case", "import": "import"}
    waiting = {f"request:{id.decode()}" for id in await redis.sunion(["fd:waiting"])}  # type: ignore[union-attr]
    mornings = []
    async for batch in _ids(redis, "fd:posted:"):
        pipeline = redis.pipeline(transaction=False)
        for card in batch:
            name, _, id = card.partition(":")
            if name == "day":
                mornings.append(card)
            elif name in kinds:
                watchers = f"fd:watchers:{kinds[name]}:{id.partition('|')[0]}"
                pipeline.hset(watchers, _redraw(card), "[]")
                pipeline.expire(watchers, 400 * 24 * 3600)
        await pipeline.execute()
    # These show more than one record, and find out which by being drawn.
    unpaid = {f"payout:{id.decode()}" for id in await redis.sunion(["fd:unpaid"])}  # type: ignore[union-attr]
    open_jobs = [*await redis.zrange("fd:expected", 0, -1), *await redis.sunion(["fd:in-shop", "fd:displaced"])]
    receipts = {f"receipt:{id.decode()}" for id in open_jobs}  # type: ignore[union-attr]
    if stale := {*waiting, *unpaid, *receipts, *sorted(mornings)[-1:]}:
        await redis.zadd("fd:timers", dict.fromkeys(map(_redraw, stale), 0))


async def _mark_walk_ins(redis: Redis) -> None:
    """In format 1 only the id told a walk-in from a Slack user, and one who was forgotten had no contact."""
    mark = """for index, key in ipairs(KEYS) do
      local contact = cjson.decode(redis.call('GET', key) or '{"v":1}')
      contact.id, contact.walk_in = ARGV[index], true
      redis.call('SET', key, cjson.encode(contact))
    end"""
    async for batch in _ids(redis, "fd:customer:P-"):
        ids = [f"P-{id}" for id in batch]
        await redis.eval(mark, len(ids), *(f"fd:contact:{id}" for id in ids), *ids)


async def _reshape_bookings(redis: Redis) -> None:
    """In format 1 an approval had no amount, and an estimate was a pending change that held bench time."""
    async for batch in _ids(redis, "fd:booking:"):
        names = [f"fd:booking:{id}" for id in batch]
        for name, stored in zip(names, await redis.mget(names), strict=True):
            while not await _reshape_booking(redis, name, stored):
                stored = await redis.get(name)


async def _reshape_booking(redis: Redis, name: str, stored: Any) -> bool:
    """Returns False if another process got in between."""
    booking, read = json.loads(stored), {name: stored}
    changed: dict[str, Any] = {}
    if "estimates" in booking or not ("approved_by" in booking or "change" in booking):
        return True

    async def edit(key: str) -> Any:
        read[key] = await redis.get(key)
        return changed.setdefault(key, json.loads(read[key]))

    changed[name], quote, booking["estimates"] = booking, booking["plan"]["quote"], []
    if "approved_by" in booking:
        labour = sum(line.get("price_to") or line["price"] for line in quote["lines"])
        booking["approved_amount"] = (labour * (100 - quote["discount_percent"]) + 50) // 100 + quote["parts"]
    accepted = None
    if "change" in booking:
        customer = json.loads(await redis.get(f"fd:customer:{booking['customer']}") or "{}")
        for id in customer["open_requests"]:
            request = await edit(f"fd:request:{id}")
            if request["proposal"]["subject"] == booking["id"] and "quote" in request["proposal"]:
                proposal = request["proposal"]
                proposal |= {"amends": True, "summary": f"changing {booking['id']} to {proposal['summary']}"}
                accepted = request["call"]["arguments"].get("estimate")
    if estimate := booking.pop("estimate", accepted):
        change = booking.pop("change")
        lines = [line | {"by_mechanic": True} for line in change["quote"]["lines"][len(quote["lines"]) :]]
        parts = change["quote"]["parts"] - quote["parts"]
        booking["estimates"] = [{"id": estimate, "lines": lines, "parts": parts, "accepted": bool(accepted)}]
        for blocks in (await edit(f"fd:day:{change['start'][:10]}"))["blocks"].values():
            blocks[:] = [block for block in blocks if block[2:4] != [booking["id"], None]]
    written = (json.dumps(changed[key], separators=(",", ":")) for key in read)
    return bool(await redis.eval(SET_IF_UNCHANGED, len(read), *read, *read.values(), *written))


# The steps that lead to each format from the one before.
STEPS: dict[int, tuple[Callable[[Redis], Awaitable[None]], ...]] = {
    2: (_watch_posted_cards, _mark_walk_ins, _reshape_bookings)
}
FORMAT = max(STEPS)


def check_format(found: int) -> None:
    if found > FORMAT:
        raise Refusal(
            f"This data is in format {found}, from a newer Front Desk; this one reads up to {FORMAT}. "
            "Nothing was changed. Upgrade Front Desk."
        )


async def format_of(redis: Redis) -> int:
    check_format(found := int(await redis.get(keys.FORMAT) or FORMAT))
    return found


async def migrate(redis: Redis) -> None:
    """Writes nothing to data that is up to date, so a Redis that is full or read-only can still be opened."""
    if not await redis.exists(keys.FORMAT):
        await redis.set(keys.FORMAT, FORMAT, nx=True)
    found = await format_of(redis)
    for number, steps in STEPS.items():
        if number > found:
            for step in steps:
                await step(redis)
            await redis.eval(RAISE_FORMAT, 1, keys.FORMAT, number)


def _redraw(card: str) -> str:
    return f'Redraw {{"about":"{card}"}}'


async def _ids(redis: Redis, prefix: str) -> AsyncIterator[list[str]]:
    cursor = None
    while cursor != 0:
        cursor, found = await redis.scan(cursor or 0, f"{prefix}*", KEYS_PER_STEP)
        if found:
            yield [key.decode().removeprefix(prefix) for key in found]  # type: ignore[union-attr]
