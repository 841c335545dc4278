"""Choosing a few free times to offer, out of the many there may be."""

import math
from dataclasses import dataclass
from datetime import date, datetime, timedelta

from shop import calendar, hours
from shop.setup import Span
from shop.storage.tx import Tx

DAYS_OFFERED = 3
MOST_IN_A_DAY = 18
# The earliest and the latest start, in minutes after midnight.
WHOLE_DAY: Span = (0, 24 * 60)


@dataclass(frozen=True)
class Offer:
    starts: list[datetime]
    # Where to look next.
    later: date | None


async def offer(
    tx: Tx,
    minutes: int,
    since: date | None = None,
    *,
    only_that_day: bool = False,
    between: Span = WHOLE_DAY,
    ignoring: str = "",
) -> Offer:
    """Two times on each of the next days that have room, or all of one day's if that day has any."""
    starts: list[datetime] = []
    days = 0
    async for free in calendar.free_starts(tx, minutes, since, ignoring):
        free = [start for start in free if between[0] <= hours.minute_of(start) <= between[1]]
        if not free:
            continue
        if only_that_day and free[0].date() == since:
            return Offer(spread(free), free[0].date() + timedelta(days=1))
        starts += dict.fromkeys((free[0], free[len(free) * 2 // 3]))
        days += 1
        if days == DAYS_OFFERED:
            return Offer(starts, free[0].date() + timedelta(days=1))
    return Offer(starts, None)


def spread(starts: list[datetime]) -> list[datetime]:
    """As many as fit on a card, evenly spaced."""
    return starts[:: math.ceil(len(starts) / MOST_IN_A_DAY)]
