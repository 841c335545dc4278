"""A job's price after booking: more needs the customer's yes and perhaps staff's, and less needs neither."""

from collections.abc import Collection

from shop import bookings, calendar, catalog, events, hours, requests
from shop.bookings import Booking, Plan
from shop.catalog import Line
from shop.errors import NoRoom, Refusal
from shop.jobs import NEXT_STATES
from shop.storage.record import new_id
from shop.storage.tx import Tx


async def revise(tx: Tx, booking: Booking, extra: list[Line], parts: int, by: str) -> None:
    """Adds work or parts, for the customer to accept. A walk-in's yes is taken by the staff who enter it."""
    if booking.status not in NEXT_STATES:
        raise Refusal("Work can be added only to a job that is booked or in the workshop.")
    if not extra and not parts:
        raise Refusal("Add a service, other work or parts.")
    if booking.needs_a_time:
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
    if booking.is_walk_in:
        await bookings.confirm(tx, booking, approved_by=by, by=by)
    else:
        await bookings.save(tx, booking)
        tx.audit(by, "booking.estimated", booking.id, catalog.say_price(tx.setup, quote))
        tx.emit(events.EstimateSent(booking.id))


async def answer(tx: Tx, booking: Booking, estimate: str, *, accept: bool) -> None:
    """An accepted estimate becomes the customer's own proposed change, under the usual approval rule."""
    if booking.estimate != estimate:
        raise Refusal("That estimate has been answered or replaced.")
    booking.estimate = None
    if not accept:
        booking.change = None
    await bookings.save(tx, booking)
    tx.audit(booking.customer, f"booking.estimate_{'accepted' if accept else 'declined'}", booking.id)
    tx.emit(events.EstimateAnswered(booking.id, accept))


async def reduce(tx: Tx, booking: Booking, dropped: Collection[int], parts: int, by: str) -> None:
    """Takes off the lines at those places, and lowers the parts to that price. Any approval stands."""
    before = booking.plan.quote
    if booking.status not in NEXT_STATES:
        raise Refusal("Only a job that is booked or in the workshop can be corrected.")
    if booking.customer == by and not tx.is_admin(by):
        raise Refusal("You cannot lower the price of your own job. Please ask a colleague.")
    if parts > before.parts:
        raise Refusal("This can only lower the price. For more, use Add work or parts.")
    lines = [line for place, line in enumerate(before.lines) if place not in dropped]
    if not lines:
        raise Refusal("A job needs at least one line of work. To drop it all, cancel the job.")
    if not any(line.minutes for line in lines):
        # What is left was added to be done in the other work's time, so it takes that over.
        lines[0] = lines[0].model_copy(update={"minutes": before.minutes})
    quote = before.model_copy(update={"lines": lines, "parts": parts})
    if quote == before and not booking.change:
        raise Refusal("That changes nothing.")
    await requests.void(tx, booking.customer, booking.id, "replaced", by)
    booking.plan.quote, booking.change, booking.estimate = quote, None, None
    booking.revision += 1
    await bookings.save(tx, booking)
    tx.audit(
        by, "booking.changed", booking.id, " to ".join(catalog.say_price(tx.setup, each) for each in (before, quote))
    )
    tx.emit(events.BookingConfirmed(booking.id))
