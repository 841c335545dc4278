"""A job's price after booking: more needs the customer's yes and perhaps staff's, and less needs neither.

An estimate holds no time and outlasts whatever happens to the appointment. It joins the job once it is agreed.
"""

from collections.abc import Collection

from shop import bookings, catalog, events, jobs, plans, requests
from shop.bookings import Booking, Estimate
from shop.catalog import Line
from shop.errors import NoRoom, Refusal
from shop.storage.record import new_id
from shop.storage.tx import Tx

MOST_OPEN = 5


async def revise(tx: Tx, booking: Booking, extra: list[Line], parts: int, by: str) -> Estimate:
    """Adds work or parts, for the customer to accept. A walk-in's yes is taken by the staff who enter it."""
    if booking.status not in jobs.NEXT_STATES:
        raise Refusal("Work can be added only to a job that is booked or in the workshop.")
    if not extra and not parts:
        raise Refusal("Add a service, other work or parts.")
    if booking.needs_a_time:
        raise Refusal("This job needs a new time first.")
    if len(booking.estimates) >= MOST_OPEN:
        raise Refusal(f"This job has {MOST_OPEN} open estimates. Withdraw one with Take off, or wait for an answer.")
    lines = [line.model_copy(update={"by_mechanic": True}) for line in extra]
    estimate = Estimate(id=new_id("E"), lines=lines, parts=parts, accepted=booking.is_walk_in)
    if len(booking.quote_with(*booking.estimates, estimate).lines) > catalog.MOST_LINES:
        raise Refusal(f"A job takes up to {catalog.MOST_LINES} lines of work.")
    if minutes := sum(line.minutes for line in extra):
        try:
            await plans.next_stint(tx, booking.plan, minutes, booking.id)
        except NoRoom as refusal:
            advice = "Give fewer extra minutes (0 leaves the calendar alone), or give the job to another."
            raise NoRoom(f"{refusal} {advice}") from None
    booking.estimates.append(estimate)
    if booking.is_walk_in:
        await agree(tx, booking, approved_by=by)
    else:
        tx.put(booking)
        tx.audit(by, "booking.estimated", booking.id, catalog.say_price(tx.setup, booking.total_with(estimate)))
        tx.emit(events.EstimateSent(booking.id))
    return estimate


async def answer(tx: Tx, booking: Booking, id: str, *, accept: bool) -> None:
    """All that the customer has accepted is then agreed, or put to staff, as one new total."""
    estimate = next((each for each in booking.unanswered if each.id == id), None)
    if not estimate:
        raise Refusal("That estimate has been answered or withdrawn.")
    if accept:
        if booking.change:
            raise Refusal(f"A change to {booking.id} is waiting for staff. Wait for their answer, or withdraw it.")
        if len(booking.total_with(estimate).lines) > catalog.MOST_LINES:
            raise Refusal(f"A job takes up to {catalog.MOST_LINES} lines of work.")
        await requests.void(tx, booking.customer, booking.id, "replaced", booking.customer, estimates_too=True)
        estimate.accepted = True
    else:
        booking.estimates.remove(estimate)
    tx.put(booking)
    tx.audit(booking.customer, f"booking.estimate_{'accepted' if accept else 'declined'}", booking.id)
    tx.emit(events.EstimateAnswered(booking.id, accept))


async def agree(tx: Tx, booking: Booking, approved_by: str | None) -> None:
    """Makes what the customer has accepted a part of the job."""
    if not approved_by and (why := await bookings.why_staff(tx, booking)):
        raise Refusal(why)
    quote, before = booking.quote_with(*booking.accepted), booking.plan.quote
    booking.estimates = [each for each in booking.estimates if not each.accepted]
    if booking.status == "ready" and quote.minutes > before.minutes:
        await jobs.set_state(tx, booking, "in_progress")
    await bookings.set_work(tx, booking, quote)
    booking.set_approval(approved_by)
    await _record_change(tx, booking, approved_by or booking.customer, before)


def release(tx: Tx, booking: Booking, outcome: requests.Status) -> None:
    """Staff have not approved what was accepted. It goes only if they said no, or the customer took it back."""
    if outcome in ("rejected", "withdrawn"):
        booking.estimates = [each for each in booking.estimates if not each.accepted]
    else:
        for estimate in booking.accepted:
            estimate.accepted = False
        if booking.unanswered:
            tx.emit(events.EstimateSent(booking.id))
    tx.put(booking)


async def reduce(
    tx: Tx, booking: Booking, dropped: Collection[int], parts: int, by: str, withdrawn: Collection[str] = ()
) -> None:
    """Takes off the lines at those places, lowers the parts to that price, and withdraws those estimates."""
    before = booking.plan.quote
    if booking.status not in jobs.NEXT_STATES:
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
    gone = [each for each in booking.unanswered if each.id in withdrawn]
    if quote == before and not gone:
        raise Refusal("That changes nothing.")
    if quote != before:
        jobs.check_no_new_total_waits(tx, booking)
        await requests.void(tx, booking.customer, booking.id, "replaced", by)
        booking.change = None
        await bookings.set_work(tx, booking, quote)
        await _record_change(tx, booking, by, before)
    if gone:
        booking.estimates = [each for each in booking.estimates if each not in gone]
        tx.put(booking)
        tx.audit(by, "booking.estimate_withdrawn", booking.id)
        tx.emit(events.EstimateWithdrawn(booking.id, ", ".join(each.work for each in gone)))


async def _record_change(tx: Tx, booking: Booking, by: str, before: catalog.Quote) -> None:
    booking.revision += 1
    await bookings.save(tx, booking)
    prices = (catalog.say_price(tx.setup, each) for each in (before, booking.plan.quote))
    tx.audit(by, "booking.changed", booking.id, " to ".join(prices))
    tx.emit(events.BookingConfirmed(booking.id))
