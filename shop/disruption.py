"""What happens to booked jobs when the hours, the closures or the mechanics change."""

from dataclasses import dataclass
from datetime import date, timedelta
from typing import Literal

from shop import approvals, bookings, calendar, events, hours, jobs, plans
from shop.bookings import Booking
from shop.errors import NoRoom
from shop.setup import Setup, Span
from shop.storage.tx import Tx

# Bookings made under a longer horizon than today's must be found too.
LONGEST_HORIZON_DAYS = 366


# "stranded" jobs are not the desk's to move: a request that staff have yet to decide, or a bike in the shop.
Outcome = Literal["reassigned", "displaced", "stranded"]


@dataclass(frozen=True)
class Hit:
    booking: Booking
    outcome: Outcome


async def rehome(tx: Tx, by: str) -> list[Hit]:
    """Hands each job that its mechanic can no longer do to another, or asks its customer for a new time."""
    hits = []
    for booking in await tx.many(Booking, await _uncovered(tx)):
        if not booking.is_open or booking.status == "ready":
            continue
        if outcome := await _rehome(tx, booking, by):
            await bookings.save(tx, booking)
            hits.append(Hit(booking, outcome))
    listed = {hit.booking.id for hit in hits}
    return hits + [Hit(each, "stranded") for each in await approvals.review_held_times(tx) if each.id not in listed]


async def _rehome(tx: Tx, booking: Booking, by: str) -> Outcome | None:
    plan, homeless = booking.plan, 0
    lost = [stint for stint in booking.bench if stint.end > tx.local and not _is_covered(tx.setup, stint)]
    for stint in lost:
        try:
            stint.mechanic = await calendar.find_mechanic(tx, stint.start, stint.minutes, booking.id)
        except NoRoom:
            if stint.start != plan.start:
                plan.bench = [each for each in plan.stints if each != stint]
                homeless += stint.minutes
                continue
            if booking.status != "booked":
                return "stranded"
            bookings.set_displaced(tx, booking, True)
            tx.audit(by, "booking.displaced", booking.id)
            tx.emit(events.BookingDisplaced(booking.id))
            return "displaced"
        if stint.start == plan.start or plan.end <= tx.local:
            plan.mechanic = stint.mechanic
        tx.audit(by, "booking.reassigned", booking.id, stint.mechanic)
    await bookings.add_bench_time(tx, booking, homeless)
    return "reassigned" if lost else None


async def unattended(tx: Tx) -> list[Booking]:
    return [booking for booking in await jobs.in_the_shop(tx) if is_unattended(tx, booking)]


def is_unattended(tx: Tx, booking: Booking) -> bool:
    """Whether the bike is in the shop, unfinished, and its mechanic is away: at its time or, after that, today."""
    setup, plan, today = tx.setup, booking.plan, tx.local.date()
    if booking.status not in jobs.ON_THE_STAND:
        return False
    if booking.displaced or plan.mechanic not in setup.mechanics:
        return True
    if coming := [stint for stint in plan.stints if tx.is_before(stint.end)]:
        return not all(_is_covered(setup, stint) for stint in coming)
    return bool(hours.open_spans(setup, today)) and not _at_work(setup, plan.mechanic, today)


async def days_ahead(tx: Tx) -> list[calendar.Day]:
    today = tx.local.date()
    return await calendar.days(tx, hours.days_from(today, today + timedelta(days=LONGEST_HORIZON_DAYS)))


async def _uncovered(tx: Tx) -> list[str]:
    now, found = tx.local, []
    for day in await days_ahead(tx):
        over = (now - hours.at(day.date, 0)) // hours.MINUTE
        for id, blocks in day.blocks.items():
            spans = _at_work(tx.setup, id, day.date)
            found += [
                block.booking
                for block in sorted(blocks, key=lambda block: block.start)
                if block.end > over and not _covers(spans, block.start, block.end)
            ]
    return list(dict.fromkeys(found))


def _is_covered(setup: Setup, stint: plans.Stint) -> bool:
    start = hours.minute_of(stint.start)
    return _covers(_at_work(setup, stint.mechanic, stint.start.date()), start, start + stint.minutes)


def _at_work(setup: Setup, id: str, day: date) -> list[Span]:
    mechanic = setup.mechanics.get(id)
    return hours.working_spans(mechanic, day, hours.open_spans(setup, day)) if mechanic else []


def _covers(spans: list[Span], start: int, end: int) -> bool:
    return any(first <= start and end <= last for first, last in spans)
