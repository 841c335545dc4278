"""Deciding a request: who may, once, and what is let go when the answer is no."""

from datetime import datetime

from shop import bookings, calendar, customers, events, hours, refunds, requests
from shop.audit import DESK
from shop.catalog import Quote
from shop.errors import NoRoom, Refusal
from shop.requests import Request, Status
from shop.storage.tx import Tx


async def decide(
    tx: Tx, id: str, by: str, *, approve: bool, note: str = "", offer: datetime | None = None
) -> tuple[Request, bool]:
    """Returns the request, and whether this was the decision that counted."""
    request = await for_staff(tx, id, by)
    if request.status == "waiting" and tx.now >= request.expires:
        await close(tx, request, "expired")
    if request.status != "waiting":
        return request, False
    if approve and request.obstacle:
        raise Refusal(f"{request.obstacle} Nothing was approved: offer another time, or reject it.")
    request.decided_by, request.note = by, note
    if offer:
        await requests.make_offer(tx, request, offer)
    tx.count("decision_seconds", int((tx.now - request.opened).total_seconds()))
    if approve:
        await requests.set_status(tx, request, "approved", by)
    else:
        await close(tx, request, "rejected", by)
    return request, True


async def offered_by(tx: Tx, booking: bookings.Booking) -> str | None:
    """Who offered just what is proposed, if anyone did."""
    plan = booking.proposed
    for request, asked in await _offers_about(tx, booking):
        shown = request.proposal.quote
        if plan.start == request.offer and shown and _prices(tx, plan.quote) == _prices(tx, shown):
            booking.bike = booking.bike or asked.bike
            return request.decided_by
    return None


async def confirm(tx: Tx, booking: bookings.Booking, approved_by: str | None) -> None:
    """Confirms the booking, which ends the offers made for that one job, whether or not it took their time."""
    offers = await _offers_about(tx, booking)
    await bookings.confirm(tx, booking, approved_by, by=approved_by or booking.customer)
    if offers:
        _, job = min(offers, key=lambda offer: offer[0].offer != booking.plan.start)
        customer = await customers.get(tx, booking.customer)
        for request, asked in offers:
            if asked.id == job.id:
                customer.offers.remove(request.id)
                if request.proposal.starts:
                    booking.declined.append(request.proposal.starts)
                request.booked_instead = booking.plan.start
                tx.put(request)
        tx.put(customer)
    # Staff have come round to it, or it no longer needs them.
    booking.declined = [start for start in booking.declined if start != booking.plan.start]


async def for_staff(tx: Tx, id: str, by: str) -> Request:
    if not tx.is_staff(by):
        raise Refusal("Only staff can decide a request. It is still pending.")
    request = await tx.get(Request, id)
    if not request:
        raise Refusal("There is no such request.")
    if request.customer == by and not tx.is_admin(by):
        raise Refusal("You cannot decide your own request. Please ask a colleague.")
    return request


async def close(tx: Tx, request: Request, status: Status, by: str = DESK) -> None:
    """Ends a request without effect, freeing the slot or the money that it held."""
    await requests.set_status(tx, request, status, by)
    tx.emit(events.HoldFreed(request.id))
    # Callers go on to read what was held.
    await tx.publish()


def unmade(request: Request) -> refunds.Unmade:
    """The state in which a request that came to nothing leaves its booking or refund."""
    return request.status if request.status in ("rejected", "expired") else "cancelled"


async def review_held_times(tx: Tx) -> list[bookings.Booking]:
    """After a change to the hours or the mechanics. Returns the bookings whose requested time has just been lost."""
    stranded = []
    for request in await requests.waiting(tx):
        if not request.proposal.holds_bench_time:
            continue
        booking = await tx.need(bookings.Booking, request.proposal.subject)
        plan, obstacle = booking.proposed, ""
        try:
            await calendar.find_mechanic(tx, plan.start, plan.quote.minutes, booking.id)
        except NoRoom:
            closed = not hours.open_spans(tx.setup, plan.start.date())
            obstacle = "The shop is now closed that day." if closed else "No mechanic is free at that time any more."
        if obstacle and not request.obstacle:
            stranded.append(booking)
            tx.emit(events.RequestStranded(request.id))
        if obstacle != request.obstacle:
            request.obstacle = obstacle
            tx.put(request)
    return stranded


async def fall_due(tx: Tx, id: str) -> Request | None:
    """The request's timer has fired: nudges staff the first time, and expires and returns it the second."""
    request = await tx.get(Request, id)
    if not request or request.status != "waiting":
        return None
    if tx.now >= request.expires:
        await close(tx, request, "expired")
        return request
    tx.wake(request.timer, request.expires)
    if not request.nudged:
        request.nudged = True
        tx.put(request)
        tx.audit(DESK, "request.nudged", id)
        tx.emit(events.RequestNudged(id))
    return None


def _prices(tx: Tx, quote: Quote) -> tuple[int, list[str]]:
    """The total alone would miss a range's upper end, or a price that has become "from"."""
    return quote.total, sorted(line.say(tx.setup.currency) for line in quote.lines)


async def _offers_about(tx: Tx, booking: bookings.Booking) -> list[tuple[Request, bookings.Booking]]:
    """Open offers for the same work on the same bike, each with the booking that was asked for."""
    found, work = [], sorted(booking.proposed.quote.service_ids)
    for request in await requests.offers_for(tx, booking.customer):
        asked, shown = await tx.need(bookings.Booking, request.proposal.subject), request.proposal.quote
        same_bike = "" in (asked.bike, booking.bike) or asked.bike == booking.bike
        # Only a new booking stands in for a declined one. Another that moves there would gain its approval.
        anew = booking.status == "pending" and not asked.is_open and same_bike
        if (anew or asked.id == booking.id) and shown and sorted(shown.service_ids) == work:
            found.append((request, asked))
    return found
