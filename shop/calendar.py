"""The calendar: which mechanic has which job, and where another would fit.

Each day is one record, so a search or a booking costs the same however many bookings the shop has stored.
"""

from collections.abc import AsyncIterator, Iterable
from datetime import date, datetime, timedelta
from typing import NamedTuple

from shop import hours
from shop.errors import NoRoom, Refusal
from shop.setup import Setup, Span
from shop.storage.record import Record
from shop.storage.tx import Tx

OFFER_EVERY_MINUTES = 30


class Block(NamedTuple):
    start: int
    end: int
    booking: str
    # None while the time is only held for a request.
    value: int | None
    # More time for a job that another block counts.
    further: bool = False


class Day(Record):
    kind = "day"

    blocks: dict[str, list[Block]] = {}

    @property
    def date(self) -> date:
        return date.fromisoformat(self.id)


def slot_id(start: datetime) -> str:
    return start.isoformat(timespec="minutes")


def slot_start(setup: Setup, slot: str) -> datetime:
    try:
        if len(slot.strip()) < len("2027-01-05T09"):
            raise ValueError
        start = datetime.fromisoformat(slot.strip())
        if start.tzinfo:
            start = start.astimezone(setup.zone)
    except (ValueError, OverflowError):
        raise Refusal(f"“{slot[:40]}” is no slot_id: that is a start time, as YYYY-MM-DDTHH:MM.") from None
    return start.replace(tzinfo=None, second=0, microsecond=0)


async def day(tx: Tx, on: date, *, guard: bool = True) -> Day:
    return await tx.get(Day, str(on), guard=guard) or Day(id=str(on))


async def days(tx: Tx, dates: Iterable[date], *, guard: bool = True) -> list[Day]:
    """Those of the days that have anything on them."""
    return await tx.many(Day, map(str, dates), guard=guard)


def gaps(setup: Setup, day: Day, ignoring: str = "") -> dict[str, list[Span]]:
    """Each mechanic's free stretches, with the buffer kept clear on both sides of every other job."""
    on, buffer = day.date, setup.buffer_minutes
    opening = hours.open_spans(setup, on)
    return {
        id: hours.without(
            hours.working_spans(mechanic, on, opening),
            [
                (b.start - buffer, b.end + buffer)
                for b in day.blocks.get(id, ())
                if b.booking != ignoring and b.end > b.start
            ],
        )
        for id, mechanic in setup.mechanics.items()
    }


def bookable(tx: Tx) -> tuple[datetime, date]:
    """The earliest start and the last day that a customer may book."""
    now = tx.local
    return now + timedelta(hours=tx.setup.notice_hours), now.date() + timedelta(days=tx.setup.horizon_days)


async def free_starts(
    tx: Tx, minutes: int, since: date | None = None, ignoring: str = ""
) -> AsyncIterator[list[datetime]]:
    """The starts at which a job would fit, a day's worth at a time, skipping days with none."""
    earliest, last = bookable(tx)
    first, stride = max(since or date.min, earliest.date()), 7
    while first <= last:
        batch = hours.days_from(first, min(first + timedelta(days=stride - 1), last))
        await tx.load(Day.key(str(on)) for on in batch)
        for on in batch:
            fitting = {
                minute
                for spans in gaps(tx.setup, await day(tx, on, guard=False), ignoring).values()
                for start, end in spans
                for minute in range(start + -start % OFFER_EVERY_MINUTES, end - minutes + 1, OFFER_EVERY_MINUTES)
            }
            if starts := [start for minute in sorted(fitting) if (start := hours.at(on, minute)) >= earliest]:
                yield starts
        first, stride = first + timedelta(days=stride), stride * 3


def check_notice(tx: Tx, start: datetime) -> None:
    earliest, last = bookable(tx)
    if start < tx.local:
        raise NoRoom(f"{hours.say_when(start)} has passed.")
    if start < earliest:
        raise NoRoom(f"The workshop needs {hours.say_minutes(tx.setup.notice_hours * 60)} of notice.")
    if start.date() > last:
        raise NoRoom(f"The calendar is open until {hours.say_day(last)}.")


async def find_mechanic(tx: Tx, start: datetime, minutes: int, booking: str, prefer: str = "") -> str:
    """Who can take the job: the preferred mechanic if free, else whoever has least to do that day."""
    today = await day(tx, start.date())
    first = hours.minute_of(start)

    def fits(spans: list[Span]) -> bool:
        return any(begin <= first and first + minutes <= end for begin, end in spans)

    free = [id for id, spans in gaps(tx.setup, today, ignoring=booking).items() if fits(spans)]
    if free:
        return min(free, key=lambda id: (id != prefer, sum(b.end - b.start for b in today.blocks.get(id, ()))))
    opening = hours.open_spans(tx.setup, start.date())
    if not opening:
        raise NoRoom(f"The shop is closed on {hours.say_day(start)}.")
    if not fits(opening):
        job = hours.say_minutes(minutes)
        raise NoRoom(f"A job of {job} from {hours.say_when(start)} does not fit the opening hours.")
    raise NoRoom(f"{hours.say_when(start)} is taken.")


async def occupy(
    tx: Tx, booking: str, mechanic: str, start: datetime, minutes: int, value: int | None, further: bool = False
) -> None:
    today, first = await day(tx, start.date()), hours.minute_of(start)
    today.blocks.setdefault(mechanic, []).append(Block(first, first + minutes, booking, value, further))
    tx.put(today)


async def vacate(tx: Tx, booking: str, on: date) -> None:
    today = await day(tx, on)
    today.blocks = {
        mechanic: kept
        for mechanic, blocks in today.blocks.items()
        if (kept := [block for block in blocks if block.booking != booking])
    }
    tx.put(today)
