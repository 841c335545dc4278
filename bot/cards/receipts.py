"""The cards that tell a customer where their bookings, requests and orders stand."""

from collections.abc import Sequence
from datetime import datetime

from bot.cards import choices
from bot.cards.wording import REFUND_STATUS, booking_facts, booking_line, price, status, tool_button, when
from bot.slack.blocks import Block, Card, actions, card, context, section, table, verbatim
from bot.slack.desk import Desk
from bot.slack.outbox import live_card
from bot.slack.text import escape
from shop import hours
from shop.bookings import Booking, Plan
from shop.language import money
from shop.orders import Order
from shop.refunds import Refund
from shop.requests import Request
from shop.setup import Setup
from shop.storage.tx import Tx

MOST_LISTED = 15


def booking_buttons(booking: Booking, change: str = "Change time") -> list[Block]:
    if booking.status not in ("pending", "booked"):
        return []
    question = f"Cancel {booking.plan.quote.work} on {hours.say_when(booking.plan.start)}?"
    return [
        tool_button(change, booking.customer, "check_availability", booking_id=booking.id),
        tool_button("Cancel", booking.customer, "cancel_booking", "danger", question, booking_id=booking.id),
    ]


@live_card("receipt", Booking)
async def receipt(desk: Desk, tx: Tx, id: str) -> Card:
    booking, setup = await tx.need(Booking, id), tx.setup
    plan = booking.plan
    title = status(booking) + (" (changed)" if booking.revision and booking.status == "booked" else "")
    buttons = booking_buttons(booking)
    if buttons and not booking.displaced:
        buttons.append(tool_button("Add to calendar", booking.customer, "send_calendar_file", booking_id=id))
    blocks = [
        section(f"*{title}*"),
        *table(booking_facts(setup, booking, plan)),
        context(" · ".join(filter(None, (id, escape(setup.name), escape(setup.facts.get("address", "")))))),
        actions(*buttons),
    ]
    text = f"{title}: {escape(plan.quote.work)}, {when(plan)}, {price(setup, plan.quote)} ({id})"
    return Card(text, list(filter(None, blocks)))


def listing(setup: Setup, customer: str, bookings: Sequence[Booking], waiting: Sequence[Request]) -> Card:
    if not bookings and not waiting:
        return choices.menu(customer, "You have no open bookings.")
    lines, blocks = [], []
    for booking in bookings[:MOST_LISTED]:
        lines.append(booking_line(setup, booking))
        if booking.estimate and booking.change:
            lines[-1] += f"\n🔧 A new estimate waits for your answer: {price(setup, booking.change.quote)}"
        blocks += [section(lines[-1]), actions(*_answers(booking), *booking_buttons(booking))]
    drafts = {booking.id for booking in bookings if booking.status == "pending"}
    for request in waiting:
        if request.offer:
            lines.append(f"Staff offer {hours.say_when(request.offer)} in place of {_subject(request)}")
            blocks.append(section(lines[-1], _take(request, request.offer)))
        elif request.proposal.subject not in drafts:
            lines.append(f"⏳ Waiting for staff: {_subject(request)}")
            blocks.append(section(lines[-1], _withdraw(request)))
    if len(bookings) > MOST_LISTED:
        blocks.append(context(f"And {len(bookings) - MOST_LISTED} later ones."))
    return Card("\n".join(lines), list(filter(None, blocks)))


def reminder(setup: Setup, booking: Booking) -> Card:
    keep = tool_button("Keep", booking.customer, "keep_booking", "primary", booking_id=booking.id)
    return card(f"⏰ A reminder:\n{booking_line(setup, booking)}", actions(keep, *booking_buttons(booking, "Move")))


def estimate(setup: Setup, booking: Booking, change: Plan) -> Card:
    before, after = booking.plan.quote, change.quote
    added = [f"{line.name}, {setup.show(line.price)}" for line in after.lines[len(before.lines) :]]
    if after.parts > before.parts:
        added.append(f"Parts, {setup.show(after.parts - before.parts)}")
    return card(
        f"🔧 *A new estimate for {booking.id}: {price(setup, after)}*",
        *table({"Bike": booking.bike, "Added": "\n".join(added), "Total before": setup.show(before.total)}),
        actions(*_answers(booking)),
    )


def paused(request: Request) -> Card:
    held = " and held the time" if request.proposal.starts else ""
    return card(
        f"⏳ *This needs approval*, so I’ve asked our staff{held}. Their answer will come here.",
        *table(request.proposal.facts),
        actions(_withdraw(request)),
    )


def closed(request: Request) -> Card:
    """Why a request came to nothing."""
    subject = _subject(request)
    text = {
        "rejected": f"Sorry, our staff declined your request ({subject}).",
        "expired": f"Sorry, nobody answered your request in time, so it has expired ({subject}).",
        "replaced": f"That change replaces your earlier request, which staff will no longer decide ({subject}).",
        "failed": f"Sorry, staff agreed to your request, but it is no longer possible ({subject}).",
    }.get(request.status, f"Your request is withdrawn ({subject}).")
    offer = None
    if request.offer:
        text += f" They offer {hours.say_when(request.offer)} instead."
        offer = actions(_take(request, request.offer))
    return card(
        text,
        verbatim(f"Their note: {request.note}" if request.status == "rejected" else request.note)
        if request.note
        else None,
        offer,
    )


def order(order: Order, refunds: Sequence[Refund], left: int) -> Card:
    def show(amount: int) -> str:
        return money.show(amount, order.currency)

    state = "cancelled" if order.cancelled else order.fulfilment or order.status
    refunded = [f"{refund.shown}, {REFUND_STATUS[refund.status]}" for refund in refunds]
    if order.refunded_elsewhere:
        refunded.append(f"{show(order.refunded_elsewhere)}, paid")
    facts = {
        "Items": order.items,
        "Placed": f"{hours.say_day(order.placed)} {order.placed.year}",
        "Total": f"{show(order.total)}, {order.status.replace('_', ' ')}",
        "Refunds": "\n".join(refunded),
        "Left to refund": show(left) if refunded else "",
    }
    return card(f"*Order {escape(order.number)}* is {escape(state.replace('_', ' '))}.", *table(facts))


def refund(refund: Refund) -> Card:
    what = f"Your refund of {refund.shown} on {escape(refund.order_number)}"
    if refund.status == "paid":
        return Card(f"💸 {what} has been paid.")
    return Card(f"✅ {what} is approved. Staff will send the money, and I’ll tell you when they have.")


def _subject(request: Request) -> str:
    return escape(request.proposal.summary)


def _answers(booking: Booking) -> list[Block]:
    if not booking.estimate:
        return []
    answer = {"booking_id": booking.id, "estimate": booking.estimate}
    return [
        tool_button("Accept", booking.customer, "accept_estimate", "primary", None, **answer),
        tool_button("Decline", booking.customer, "decline_estimate", None, None, **answer),
    ]


def _take(request: Request, offer: datetime) -> Block:
    label = f"Take {hours.say_when(offer)}"
    return tool_button(label, request.customer, "accept_offer", "primary", request_id=request.id)


def _withdraw(request: Request) -> Block:
    return tool_button("Withdraw request", request.customer, "withdraw_request", request_id=request.id)
