"""A request as its customer sees it: while it waits for staff, and when it has come to nothing."""

from datetime import datetime

from bot.cards import choices
from bot.cards.wording import tool_button
from bot.slack.blocks import Block, Card, actions, card, table, verbatim
from bot.slack.desk import Desk
from bot.slack.live import live_card, on_live_cards_only
from bot.slack.text import escape
from shop import availability, hours, requests
from shop.bookings import Booking
from shop.requests import Request
from shop.storage import keys
from shop.storage.tx import Tx

OUTCOMES = {
    "approved": "✅ Staff said yes",
    "done": "✅ Staff said yes",
    "failed": "⚠️ Could not be done",
    "rejected": "❌ Staff said no",
    "expired": "⌛ Not answered in time",
    "withdrawn": "↩️ No longer asked for",
    "replaced": "↩️ Replaced by a change",
}
WHY_NOT = {
    "rejected": "Sorry, our staff declined your request ({}).",
    "expired": "Sorry, nobody answered your request in time, so it has expired ({}).",
    "replaced": "That change replaces your earlier request, which staff will no longer decide ({}).",
    "failed": "Sorry, staff agreed to your request, but it is no longer possible ({}).",
    "withdrawn": "Your request is withdrawn ({}).",
}


@live_card("paused", Request)
async def paused(desk: Desk, tx: Tx, id: str) -> Card:
    request = await tx.need(Request, id)
    if request.status != "waiting":
        return Card(f"{OUTCOMES[request.status]}: your request for {summary(request)}.")
    held = " and held the time" if request.proposal.starts and not request.obstacle else ""
    return card(
        f"⏳ *This needs approval*, so I’ve asked our staff{held}. Their answer will come here.",
        *table(request.proposal.facts),
        verbatim(f"⚠️ {request.obstacle}") if request.obstacle else None,
        actions(withdraw_button(request)),
    )


@live_card("stranded", Request)
async def stranded(desk: Desk, tx: Tx, id: str) -> Card:
    request = await tx.need(Request, id)
    if request.status != "waiting":
        return Card(f"We could not keep the time that you asked for ({summary(request)}). That request is closed.")
    if not request.obstacle:
        return Card(f"The time that you asked for is possible again, and waits for staff ({summary(request)}).")
    text = f"Sorry, we can no longer keep the time that you asked for ({summary(request)}). {request.obstacle}"
    times = await other_times(tx, await tx.need(Booking, request.proposal.subject))
    return times.after(card(text, actions(withdraw_button(request))))


@live_card("closed", Request)
async def closed(desk: Desk, tx: Tx, id: str) -> Card:
    """Why a request came to nothing."""
    request = await tx.need(Request, id)
    text, take = WHY_NOT[request.status].format(summary(request)), None
    if request.booked_instead:
        text = f"You booked {hours.say_when(request.booked_instead)} in place of {summary(request)}."
    elif request.offer and await requests.offer_stands(tx, request):
        text += f" They offer {hours.say_when(request.offer)} instead."
        take = actions(take_button(request, request.offer))
    elif request.offer:
        text += f" Their offer of {hours.say_when(request.offer)} is no longer open."
    if request.proposal.amends and request.status != "replaced" and not request.booked_instead:
        text += " That is only about the change: it does not cancel your booking."
    note = f"Their note: {request.note}" if request.status == "rejected" else request.note
    return card(text, verbatim(note) if request.note else None, take)


async def other_times(tx: Tx, booking: Booking) -> Card:
    """Free times for a job that has lost its own."""
    plan = booking.proposed
    tx.depend_on(keys.SETUP_REVISION)
    # The calendar is not watched, or each customer who picked one would redraw all the others' cards.
    with tx.tracking():
        offer = await availability.offer(tx, plan.quote.minutes, plan.start.date(), ignoring=booking.id)
    return choices.times(
        tx.setup,
        booking.customer,
        offer.starts,
        plan.quote,
        booking_id=booking.id,
        changing_work=plan.quote != booking.plan.quote,
        later=offer.later,
    )


def summary(request: Request) -> str:
    return escape(request.proposal.summary)


def take_button(request: Request, offer: datetime) -> Block:
    label = f"Take {hours.say_when(offer)}"
    return on_live_cards_only(tool_button(label, request.customer, "accept_offer", "primary", request_id=request.id))


def withdraw_button(request: Request) -> Block:
    button = tool_button("Withdraw request", request.customer, "withdraw_request", request_id=request.id)
    return on_live_cards_only(button)
