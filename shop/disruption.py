"""What happens to booked jobs when the hours, the closures or the mechanics change."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Literal

from shop import approvals, bookings, calendar, events, hours, jobs
from shop.bookings import Booking
from shop.errors import NoRoom
from shop.setup import Setup, Span
from shop.storage.tx import Tx

# Bookings made under a longer horizon than today's must be found too.
LONGEST_HORIZON_DAYS = 366


@dataclass(frozen=True)
class Hit:
    booking: Booking
    # "stranded" jobs are not the desk's to move: a request that staff have yet to decide, or a bike in the shop.
    outcome: Literal["reassigned", "displaced", "stranded"]


async def rehome(tx: Tx, by: str) -> list[Hit]:
    """Hands each job that its mechanic can no longer do to another, or asks its customer for a new time."""
    hits = []
    for booking in await tx.many(Booking, await _uncovered(tx)):
        plan = booking.plan
        if not booking.is_open or booking.status == "ready" or booking.displaced:
            continue
        try:
            mechanic = await calendar.find_mechanic(tx, plan.start, plan.quote.minutes, booking.id, plan.mechanic)
        except NoRoom:
            if booking.status != "booked":
                hits.append(Hit(booking, "stranded"))
                continue
            bookings.set_displaced(tx, booking, True)
            if booking.estimate:
                booking.change = booking.estimate = None
            tx.audit(by, "booking.displaced", booking.id)
            tx.emit(events.BookingDisplaced(booking.id))
            hits.append(Hit(booking, "displaced"))
        else:
            if mechanic == plan.mechanic:
                continue
            plan.mechanic = mechanic
            if change := booking.change:
                # Or accepting an open estimate would hand the job back to whoever is away.
                with suppress(NoRoom):
                    minutes = change.quote.minutes
                    change.mechanic = await calendar.find_mechanic(tx, change.start, minutes, booking.id, mechanic)
            tx.audit(by, "booking.reassigned", booking.id, mechanic)
            hits.append(Hit(booking, "reassigned"))
        await bookings.save(tx, booking)
    listed = {hit.booking.id for hit in hits}
    return hits + [Hit(each, "stranded") for each in await approvals.review_held_times(tx) if each.id not in listed]


async def unattended(tx: Tx) -> list[Booking]:
    return [booking for booking in await jobs.in_the_shop(tx) if is_unattended(tx, booking)]


def is_unattended(tx: Tx, booking: Booking) -> bool:
    """Whether the bike is in the shop, unfinished, and its mechanic is away: at its time or, after that, today."""
    setup, plan, today = tx.setup, booking.plan, tx.local.date()
    if booking.status not in jobs.ON_THE_STAND:
        return False
    if booking.displaced or plan.mechanic not in setup.mechanics:
        return True
    if not tx.is_before(plan.end):
        return bool(hours.open_spans(setup, today)) and not _at_work(setup, plan.mechanic, today)
    start = hours.minute_of(plan.start)
    return not _covers(_at_work(setup, plan.mechanic, plan.start.date()), start, start + plan.quote.minutes)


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


def _at_work(setup: Setup, id: str, day: date) -> list[Span]:
    mechanic = setup.mechanics.get(id)
    return hours.working_spans(mechanic, day, hours.open_spans(setup, day)) if mechanic else []


def _covers(spans: list[Span], start: int, end: int) -> bool:
    return any(first <= start and end <= last for first, last in spans)
