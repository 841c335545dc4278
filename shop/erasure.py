"""Forgetting a customer: their words and details go, and the amounts stay."""

from dataclasses import dataclass

from shop import approvals, bookings, customers, events, orders, requests
from shop.bookings import IN_THE_SHOP, Booking
from shop.customers import Contact, Customer
from shop.errors import Refusal
from shop.orders import Order
from shop.refunds import Refund
from shop.requests import Proposal, Request
from shop.storage import keys
from shop.storage.tx import Tx


@dataclass(frozen=True)
class Erased:
    cancelled: list[Booking]
    requests: list[Request]
    refunds: list[Refund]
    orders: list[Order]


async def erase(tx: Tx, id: str, email: str, by: str) -> Erased:
    """`email` is the address that their Slack profile has now, which the desk may never have stored."""
    cancelled = await _end_open_business(tx, id, by)
    history = await tx.items(keys.history(id))
    for booking in await tx.many(Booking, history):
        booking.bike, booking.staff_notes, booking.closed_from = "", [], None
        booking.estimates = []
        for line in booking.plan.quote.lines:
            line.name = line.name if line.service else "Other work"
        tx.put(booking)
    asked = await tx.many(Request, history)
    for request in asked:
        request.call.arguments, request.note = {}, ""
        request.offer = request.booked_instead = None
        kept = request.proposal.model_dump(include={"title", "why", "subject", "amount", "starts"})
        request.proposal = Proposal(summary=request.proposal.title, facts={}, **kept)
        tx.put(request)
    refunded = await tx.many(Refund, history)
    for refund in refunded:
        refund.reason = ""
        tx.put(refund)
    contact = await tx.get(Contact, id) or Contact(id=id)
    owned = await _orders_of(tx, {id, email, contact.email} - {""})
    tx.emit(events.CustomerForgotten(id, {order.id: order.owner for order in owned}))
    for order in owned:
        order.linked = True
        orders.set_owner(tx, order, "")
    await customers.drop_contact(tx, id)
    if contact.walk_in:
        tx.put(Contact(id=id, walk_in=True))
    # Recent refunds go on counting towards the limit.
    tx.put(Customer(id=id, recent_refunds=(await customers.get(tx, id)).recent_refunds))
    tx.audit(by, "customer.forgotten", id)
    return Erased(cancelled, asked, refunded, owned)


async def _end_open_business(tx: Tx, id: str, by: str) -> list[Booking]:
    open_bookings = await bookings.open_for(tx, id)
    if held := [booking.id for booking in open_bookings if booking.status in IN_THE_SHOP]:
        raise Refusal(f"Their bike is still in the workshop ({', '.join(held)}). Hand it back first.")
    for booking in open_bookings:
        await bookings.cancel(tx, booking, by)
    for request in await requests.open_for(tx, id):
        await approvals.close(tx, request, "withdrawn", by)
    return open_bookings


async def _orders_of(tx: Tx, owners: set[str]) -> list[Order]:
    return await tx.many(Order, [id for owner in sorted(owners) for id in await tx.members(keys.orders_of(owner))])
