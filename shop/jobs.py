"""The job after booking: walk-ins, and its progress through the workshop."""

from contextlib import suppress
from datetime import datetime, timedelta
from typing import cast

from shop import bookings, calendar, catalog, customers, events, hours, plans, requests
from shop.bookings import IN_THE_SHOP, Booking, StaffNote, Status
from shop.errors import NeedsApproval, NoRoom, Refusal
from shop.storage import keys, lanes
from shop.storage.tx import Tx

UNCOLLECTED_AFTER = timedelta(days=3)
MOST_NOTES = 50

ON_THE_STAND: tuple[Status, ...] = ("checked_in", "in_progress", "waiting_for_parts")
NEXT_STATES: dict[Status, tuple[Status, ...]] = {
    "booked": ("checked_in", "in_progress", "ready", "no_show"),
    "checked_in": ("in_progress", "waiting_for_parts", "ready"),
    "in_progress": ("ready", "waiting_for_parts"),
    "waiting_for_parts": ("in_progress", "ready"),
    "ready": ("collected", "in_progress"),
}


async def for_staff(tx: Tx, id: str, by: str) -> Booking:
    if not tx.is_staff(by):
        raise Refusal("Only staff can do that.")
    if booking := await tx.get(Booking, id):
        return booking
    raise Refusal(f"There is no booking {id[:20]}.")


def next_states(tx: Tx, booking: Booking) -> tuple[Status, ...]:
    states = NEXT_STATES.get(booking.status, ())
    # The bike may have come and gone, and going by way of "ready" would call its owner in again.
    unmarked = booking.status == "booked" and booking.plan.start.date() < tx.local.date()
    return (*states, "collected") if unmarked else states


async def in_the_shop(tx: Tx) -> list[Booking]:
    held = await tx.many(Booking, await tx.members(keys.BIKES_IN_THE_SHOP), guard=False)
    return sorted(held, key=lambda booking: booking.plan.start)


async def count_unmarked(tx: Tx) -> int:
    tx.depend_on(keys.PAST_JOBS)
    return await tx.redis.zcount(keys.EXPECTED_BOOKINGS, 0, tx.local.toordinal() - 1)


async def unmarked(tx: Tx, most: int) -> list[Booking]:
    """Jobs of past days that are still only booked, oldest first. They count towards their customers' limits."""
    tx.depend_on(keys.PAST_JOBS)
    ids = await tx.redis.zrangebyscore(keys.EXPECTED_BOOKINGS, 0, tx.local.toordinal() - 1, 0, most)
    return await tx.many(Booking, (id.decode() for id in cast(list[bytes], ids)), guard=False)


async def book_walk_in(
    tx: Tx, name: str, phone: str, service_ids: list[str], start: datetime, bike: str, by: str
) -> Booking:
    """Staff are looking at the customer, so this needs neither notice nor anyone else's approval."""
    _check_staff_time(tx, start)
    customer = await customers.get(tx, await customers.walk_in(tx, name, phone))
    quote = catalog.quote(tx.setup, service_ids, customer.tier)
    booking = await bookings.draft(tx, customer.id, quote, start, bike, origin="")
    await bookings.confirm(tx, booking, approved_by=by, by=by)
    return booking


async def move(tx: Tx, booking: Booking, start: datetime, by: str) -> None:
    """Staff move a job for its customer. The work, the price and any approval stay as they are."""
    if booking.status != "booked":
        raise Refusal("Only a booked job that has not been checked in can be moved.")
    _check_staff_time(tx, start)
    if by != booking.customer or tx.is_admin(by):
        allowed = booking.declined_during(plans.Plan(quote=booking.plan.quote, start=start, mechanic=""))
        booking.declined = [each for each in booking.declined if each not in allowed]
    await bookings.draft_change(tx, booking, by, start)
    await bookings.confirm(tx, booking, approved_by=None, by=by)


def can_reassign(booking: Booking) -> bool:
    return booking.status in ON_THE_STAND or (booking.status == "booked" and not booking.displaced)


async def reassign(tx: Tx, booking: Booking, mechanic: str, by: str) -> None:
    """Gives a job to that mechanic: at its own time or, if the bike is in the shop, at their first free one."""
    if not can_reassign(booking):
        raise Refusal(f"{booking.id} cannot go to another mechanic now: it is finished, or has no agreed time.")
    if booking.change:
        raise Refusal(f"A change to {booking.id} is waiting for staff. Decide that first.")
    if mechanic not in tx.setup.mechanics:
        raise Refusal("That mechanic no longer works here.")
    start, minutes, free = booking.plan.start, booking.plan.quote.minutes, ""
    if booking.plan.end > tx.local:
        with suppress(NoRoom):
            free = await calendar.find_mechanic(tx, start, minutes, booking.id, mechanic)
    if free != mechanic:
        if booking.status not in IN_THE_SHOP:
            raise NoRoom(f"{tx.setup.mechanic_name(mechanic)} is not free on {hours.say_when(start)}.")
        start = await plans.first_free(tx, minutes, None, booking.id, mechanic)
        booking.revision += 1
        tx.audit(by, "booking.changed", booking.id, calendar.slot_id(start))
        tx.emit(events.BookingConfirmed(booking.id))
    booking.plan = plans.Plan(quote=booking.plan.quote, start=start, mechanic=mechanic)
    bookings.set_displaced(tx, booking, False)
    await bookings.save(tx, booking)
    tx.audit(by, "booking.reassigned", booking.id, mechanic)


async def advance(tx: Tx, booking: Booking, status: Status, by: str) -> None:
    if status not in next_states(tx, booking):
        raise Refusal(f"{booking.id} is already marked {booking.status.replace('_', ' ')}.")
    if status == "no_show" and tx.local < booking.plan.start:
        raise Refusal(f"{booking.id} is not due until {hours.say_when(booking.plan.start)}.")
    finishing = status in ("ready", "collected")
    if finishing:
        check_no_new_total_waits(tx, booking)
        if booking.unanswered:
            raise Refusal(
                f"The customer has not answered the estimate for {booking.id}, so its total is not settled. "
                "Wait for them, or withdraw it with Take off."
            )
    moving = booking.change and booking.change.start != booking.plan.start
    if moving or status not in IN_THE_SHOP:
        await requests.void(tx, booking.customer, booking.id, "withdrawn", by)
        booking.change = None
    if booking.status == "booked":
        await requests.end_offers(tx, booking.customer, booking.id)
    if finishing:
        booking.plan.bench = booking.bench
        booking.plan.stop_at(tx.local)
        bookings.set_displaced(tx, booking, False)
    elif booking.status == "ready":
        await bookings.add_bench_time(tx, booking, booking.plan.quote.minutes - booking.plan.bench_minutes)
    await set_state(tx, booking, status)
    tx.audit(by, f"booking.{status}", booking.id)
    tx.emit(events.JobAdvanced(booking.id, status))


def check_no_new_total_waits(tx: Tx, booking: Booking) -> None:
    if booking.asked != booking.plan.quote:
        total = catalog.say_price(tx.setup, booking.asked)
        raise Refusal(f"A new total of {total} for {booking.id} is waiting for staff. Approve or reject that first.")


async def reopen(tx: Tx, booking: Booking, by: str, *, approve: bool = False) -> None:
    """Undoes Collected or No-show. A missed job whose time has gone to another needs a new one.

    The customer may have booked more since. If this would take them over the limit, staff must `approve` it.
    """
    if not booking.closed_from:
        raise Refusal(f"{booking.id} is marked {booking.status.replace('_', ' ')}, so there is nothing to undo.")
    plan, missed = booking.plan, booking.status == "no_show"
    if not booking.is_approved and (why := await bookings.why_over_limit(tx, booking, plan.quote)):
        if booking.customer == by and not tx.is_admin(by):
            raise Refusal(f"{why} Ask a colleague, since the job is your own.")
        if not approve:
            raise NeedsApproval(why)
        booking.set_approval(by)
        tx.audit(by, "booking.approved", booking.id, catalog.say_price(tx.setup, plan.quote))
    if missed:
        booking.status = booking.closed_from
        await _take_time_back(tx, booking)
    customer = await customers.get(tx, booking.customer)
    customer.open_bookings.append(booking.id)
    tx.put(customer)
    await set_state(tx, booking, booking.closed_from)
    tx.audit(by, "booking.reopened" if missed else "booking.uncollected", booking.id)
    if missed:
        tx.emit(events.MissedJobReopened(booking.id))


async def _take_time_back(tx: Tx, booking: Booking) -> None:
    """The appointment must still be free. Work that did not fit in it is given time afresh."""
    plan = booking.plan
    minutes = next((stint.minutes for stint in plan.stints if stint.start == plan.start), plan.quote.minutes)
    plan.bench = None
    try:
        plan.mechanic = await calendar.find_mechanic(tx, plan.start, minutes, booking.id, plan.mechanic)
    except NoRoom:
        bookings.set_displaced(tx, booking, True)
    else:
        plan.keep(minutes)
        await bookings.add_bench_time(tx, booking, plan.quote.minutes - minutes)


def add_note(tx: Tx, booking: Booking, text: str, by: str) -> None:
    if len(booking.staff_notes) >= MOST_NOTES:
        raise Refusal(f"A job takes up to {MOST_NOTES} notes.")
    booking.staff_notes.append(StaffNote(by=by, text=text))
    tx.put(booking)
    tx.audit(by, "booking.noted", booking.id)


def _check_staff_time(tx: Tx, start: datetime) -> None:
    if start.date() < tx.local.date():
        raise NoRoom(f"{hours.say_day(start)} has passed.")
    if start.date() > (last := calendar.bookable(tx)[1]):
        raise NoRoom(f"The calendar is open until {hours.say_day(last)}.")


async def set_state(tx: Tx, booking: Booking, status: Status) -> None:
    if status in IN_THE_SHOP:
        tx.do("SADD", keys.BIKES_IN_THE_SHOP, booking.id)
        tx.do("SREM", keys.DISPLACED_BOOKINGS, booking.id)
    if status in bookings.OPEN:
        booking.status, booking.closed_from = status, None
        await bookings.save(tx, booking)
    else:
        booking.closed_from = booking.status
        await bookings.end(tx, booking, status)
    uncollected = lanes.timer("CollectionDue", booking.id)
    if status == "ready":
        tx.wake(uncollected, tx.local + UNCOLLECTED_AFTER)
    else:
        tx.unwake(uncollected)
