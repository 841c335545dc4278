"""Who hears of each change in the shop. Runs inside the change's own transaction."""

import asyncio

from bot.cards import choices, receipts
from bot.cards.wording import booking_line, price, who
from bot.slack.blocks import Card, actions, card
from bot.slack.outbox import Post, Redraw
from bot.slack.place import Place
from bot.slack.text import escape, mention
from shop import availability, hours, requests
from shop.audit import Event
from shop.bookings import Booking
from shop.orders import Order
from shop.refunds import Refund
from shop.requests import Request
from shop.storage.tx import Tx

UNMADE = ("rejected", "expired", "failed", "withdrawn", "replaced")
PROGRESS = {
    "checked_in": "🚲 Your bike is checked in for {work}.",
    "waiting_for_parts": "📦 We’re waiting for parts for your {work}. I’ll tell you when the bike is ready.",
    "ready": "🎉 Your bike is ready to collect. {work} comes to {total}.",
    "no_show": "We missed you for {work} on {when}. Write here if you’d like a new time.",
    "reopened": "Your booking for {work} is open again ({id}).",
    "cancelled": "Cancelled: {work} on {when} ({id}).",
}


async def announce(tx: Tx) -> None:
    events, tx.events[:] = list(tx.events), []
    # A cancellation or a new request speaks for the request that it ends.
    explained = {event.subject for event in events if event.action == "booking.cancelled"}
    opened = await tx.many(Request, [event.subject for event in events if event.action == "request.opened"])
    explained |= {request.proposal.subject for request in opened if request.is_open}
    for event in events:
        kind, _, what = event.action.partition(".")
        if kind == "request":
            request = await tx.need(Request, event.subject)
            _request_for_staff(tx, request, what)
            if what == "opened" and request.is_open:
                Post(to=shown_in(request), card=receipts.paused(request)).queue(tx)
            elif what in UNMADE and request.proposal.subject not in explained:
                Post(to=shown_in(request), card=receipts.closed(request)).queue(tx)
        elif kind == "booking":
            await _booking(tx, await tx.need(Booking, event.subject), what, event)
        elif kind == "refund":
            await _refund(tx, await tx.need(Refund, event.subject), what)


def _request_for_staff(tx: Tx, request: Request, what: str) -> None:
    about = f"request:{request.id}"
    if what == "opened":
        Post(about=about).queue(tx)
    elif what == "nudged":
        expires = hours.say_when(request.expires.astimezone(tx.setup.zone))
        text = f"⏰ Still waiting for a decision: {escape(request.proposal.summary)}. It expires {expires}."
        Post(about=about, card=Card(text), broadcast=True).queue(tx)
    elif what != "done":
        Redraw(about=about).queue(tx)
    if what in ("expired", "failed"):
        text = f"{mention(request.customer)}’s request has {what}: {escape(request.proposal.summary)}."
        Post(about=about, card=Card(f"{text} {escape(request.note)}".strip()), broadcast=True).queue(tx)


def shown_in(request: Request) -> Place:
    place = Place.of(request.origin)
    return place.private_for(request.customer) if request.call.private else place


async def _booking(tx: Tx, booking: Booking, what: str, event: Event) -> None:
    plan, about, customer = booking.plan, f"receipt:{booking.id}", Place.of(booking.origin)
    # The morning list shows today's jobs, and a change may have moved one away from today.
    if plan.start.date() == tx.local.date() or what == "changed":
        Redraw(about=f"day:{tx.local.date()}").queue(tx)
    if what in ("estimate_accepted", "estimate_declined"):
        text = f"{await who(tx, booking.customer)} {what.removeprefix('estimate_')} the new estimate for {booking.id}."
        Post(card=Card(text)).queue(tx)
    if not booking.origin or what in ("noted", "reassigned", "estimate_accepted", "estimate_declined"):
        return
    if what in ("booked", "changed"):
        Post(to=customer, about=about).queue(tx)
        return
    if what == "estimated" and booking.change:
        Post(to=customer, card=receipts.estimate(tx.setup, booking, booking.change)).queue(tx)
        return
    if what == "displaced":
        text = f"Sorry, we can no longer keep this appointment:\n{booking_line(tx.setup, booking)}"
        offer = await _new_times(tx, booking)
        Post(to=customer, card=offer.after(card(text, actions(*receipts.booking_buttons(booking)[1:])))).queue(tx)
    elif what in PROGRESS:
        text = PROGRESS[what].format(
            work=escape(plan.quote.work),
            total=price(tx.setup, plan.quote),
            when=hours.say_when(plan.start),
            id=booking.id,
        )
        if what == "cancelled" and event.actor != booking.customer:
            text += " The workshop cancelled it; write here if you’d like a new time."
        Post(to=customer, card=Card(text)).queue(tx)
    Redraw(to=customer, about=about).queue(tx)


async def _refund(tx: Tx, refund: Refund, what: str) -> None:
    if what != "seen":
        Post(to=Place.of(refund.origin).private_for(refund.customer), card=receipts.refund(refund)).queue(tx)
    (Post if what == "approved" else Redraw)(about=f"payout:{refund.id}").queue(tx)
    # Other requests on the same order show what has been refunded before.
    on_order = (await tx.need(Order, refund.order)).refunds
    for request in await requests.open_for(tx, refund.customer) if what == "approved" else ():
        if request.proposal.subject in on_order:
            Redraw(about=f"request:{request.id}").queue(tx)


async def _new_times(tx: Tx, booking: Booking) -> Card:
    # Closing a full day searches the calendar once for each job, and acks must get through meanwhile.
    await asyncio.sleep(0)
    offer = await availability.offer(tx, booking.plan.quote.minutes, booking.plan.start.date(), ignoring=booking.id)
    return choices.times(
        tx.setup, booking.customer, offer.starts, booking.plan.quote, booking_id=booking.id, later=offer.later
    )
