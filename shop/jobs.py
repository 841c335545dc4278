"""The job after booking: walk-ins, its progress through the workshop, and revised estimates."""

from datetime import date, datetime, timedelta

from shop import bookings, calendar, catalog, customers, hours, requests
from shop.bookings import IN_THE_SHOP, Booking, Plan, StaffNote, Status
from shop.catalog import Line
from shop.errors import NoRoom, Refusal
from shop.storage import keys, lanes
from shop.storage.record import new_id
from shop.storage.tx import Tx

UNCOLLECTED_AFTER = timedelta(days=3)
MOST_NOTES = 50
START_EVERY_MINUTES = 5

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


async def first_free(tx: Tx, minutes: int, on: date | None, ignoring: str = "") -> datetime:
    """The earliest start for a job that staff enter, which needs no notice: on that day, or else on any."""
    now = tx.local
    for day in [on] if on else hours.days_from(now.date(), calendar.bookable(tx)[1]):
        earliest = (now - hours.at(day, 0)) // hours.MINUTE
        starts = [
            start
            for spans in calendar.gaps(tx.setup, await calendar.day(tx, day), ignoring).values()
            for begin, end in spans
            if (start := max(begin, earliest + -earliest % START_EVERY_MINUTES)) + minutes <= end
        ]
        if starts:
            return hours.at(day, min(starts))
    when = f"on {hours.say_day(on)}" if on else "on any day of the calendar"
    raise NoRoom(f"Nobody is free for {hours.say_minutes(minutes)} {when}.")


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
    """Staff move a job for its customer. The work and the price stay as they are."""
    if booking.status != "booked":
        raise Refusal("Only a booked job that has not been checked in can be moved.")
    _check_staff_time(tx, start)
    await bookings.draft_change(tx, booking, by, start)
    own_job = booking.customer == by and not tx.is_admin(by)
    # A move that needs no approval gives none, so the job still counts towards its customer's limit.
    approves = not own_job and await bookings.why_staff(tx, booking)
    await bookings.confirm(tx, booking, approved_by=by if approves else None, by=by)


async def advance(tx: Tx, booking: Booking, status: Status, by: str) -> None:
    if status not in NEXT_STATES.get(booking.status, ()):
        raise Refusal(f"{booking.id} is already marked {booking.status.replace('_', ' ')}.")
    if status == "no_show" and tx.local < booking.plan.start:
        raise Refusal(f"{booking.id} is not due until {hours.say_when(booking.plan.start)}.")
    moving = booking.change and booking.change.start != booking.plan.start
    if moving or status not in IN_THE_SHOP:
        await requests.void(tx, booking.customer, booking.id, "withdrawn", by)
        booking.change = booking.estimate = None
    if status in IN_THE_SHOP:
        booking.status = status
        tx.do("SADD", keys.BIKES_IN_THE_SHOP, booking.id)
        tx.do("SREM", keys.DISPLACED_BOOKINGS, booking.id)
        await bookings.save(tx, booking)
    else:
        await bookings.end(tx, booking, status)
    uncollected = lanes.timer("CollectionDue", booking.id)
    if status == "ready":
        tx.wake(uncollected, tx.local + UNCOLLECTED_AFTER)
    else:
        tx.unwake(uncollected)
    tx.audit(by, f"booking.{status}", booking.id)


async def revise_estimate(tx: Tx, booking: Booking, extra: list[Line], parts: int, by: str) -> None:
    """Adds work or parts, for the customer to accept. A walk-in's yes is taken by the staff who enter it."""
    if booking.status not in NEXT_STATES:
        raise Refusal("Work can be added only to a job that is booked or in the workshop.")
    if not extra and not parts:
        raise Refusal("Add a service, other work or parts.")
    if booking.displaced and booking.status == "booked":
        raise Refusal("This job needs a new time first.")
    plan = booking.plan
    quote = plan.quote.model_copy(update={"lines": plan.quote.lines + extra, "parts": plan.quote.parts + parts})
    if len(quote.lines) > catalog.MOST_LINES:
        raise Refusal(f"A job takes up to {catalog.MOST_LINES} lines of work.")
    mechanic = plan.mechanic
    if quote.minutes > plan.quote.minutes:
        try:
            mechanic = await calendar.find_mechanic(tx, plan.start, quote.minutes, booking.id, mechanic)
        except NoRoom:
            raise NoRoom(
                f"The job would take {hours.say_minutes(quote.minutes)}, and nobody is free for that long. "
                "Give fewer extra minutes (0 leaves the calendar alone), or move the job after it."
            ) from None
    await requests.void(tx, booking.customer, booking.id, "replaced", by)
    booking.change, booking.estimate = Plan(quote=quote, start=plan.start, mechanic=mechanic), new_id("E")
    if customers.is_walk_in(booking.customer):
        await bookings.confirm(tx, booking, approved_by=by, by=by)
    else:
        await bookings.save(tx, booking)
        tx.audit(by, "booking.estimated", booking.id, tx.setup.show(quote.total))


async def answer_estimate(tx: Tx, booking: Booking, estimate: str, *, accept: bool) -> None:
    """An accepted estimate becomes the customer's own proposed change, under the usual approval rule."""
    if booking.estimate != estimate:
        raise Refusal("That estimate has been answered or replaced.")
    booking.estimate = None
    if not accept:
        booking.change = None
    await bookings.save(tx, booking)
    tx.audit(booking.customer, f"booking.estimate_{'accepted' if accept else 'declined'}", booking.id)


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
