"""The cards that tell a customer where their bookings, orders and refunds stand."""

import zlib
from collections.abc import Mapping
from typing import NamedTuple

from bot.cards import choices
from bot.cards.request_cards import other_times, summary, take_button, withdraw_button
from bot.cards.wording import REFUND_STATUS, additions, booking_facts, booking_line, price, status, tool_button, when
from bot.slack.blocks import Block, Card, actions, card, context, section, table
from bot.slack.desk import Desk
from bot.slack.live import live_card, on_live_cards_only
from bot.slack.text import escape
from shop import bookings, hours, refunds, requests, rota
from shop.bookings import Booking, Estimate
from shop.customers import Customer
from shop.language import money
from shop.orders import Order
from shop.refunds import Refund
from shop.setup import Setup
from shop.storage import keys
from shop.storage.tx import Tx

# With the words above it, a list must fit the 50 blocks of a message.
ROOM_IN_A_LIST = 44
CHANGED_SINCE = "That booking has changed since the card that you pressed, so I did nothing. Please look again:"


class Item(NamedTuple):
    """One booking, request or offer in a list."""

    text: str
    blocks: list[Block]


@live_card("receipt", Booking)
async def receipt(desk: Desk, tx: Tx, id: str) -> Card:
    booking, setup = await tx.need(Booking, id), tx.setup
    plan = booking.plan
    title = status(booking) + (" (changed)" if booking.revision and booking.status == "booked" else "")
    buttons = _change_buttons(booking)
    if buttons and not booking.displaced:
        buttons.append(tool_button("Add to calendar", booking.customer, "send_calendar_file", booking_id=id))
    footnotes = [id]
    if booking.is_open:
        tx.depend_on(keys.SETUP_REVISION)
        footnotes += [escape(setup.name), escape(setup.facts.get("address", ""))]
    blocks = [
        section(f"*{title}*"),
        *table(booking_facts(setup, booking, plan)),
        context(" · ".join(filter(None, footnotes))),
        actions(*buttons),
    ]
    text = f"{title}: {escape(plan.quote.work)}, {when(plan)}, {price(setup, plan.quote)} ({id})"
    return Card(text, list(filter(None, blocks)))


async def if_changed(tx: Tx, customer: str, showed: Mapping[str, str]) -> Card | None:
    """What to answer in place of acting, if a booking is no longer as the pressed button's card showed it."""
    for booking in await tx.many(Booking, showed):
        if booking.customer == customer and booking.is_open and not booking.is_as_shown(showed[booking.id]):
            return receipt.of(booking.id).after(Card(CHANGED_SINCE))
    return None


@live_card("booking", Booking)
async def booking_card(desk: Desk, tx: Tx, id: str) -> Card:
    """A booking in two lines, with no buttons."""
    return Card(booking_line(tx.setup, await tx.need(Booking, id)))


@live_card("bookings", Customer)
async def bookings_card(desk: Desk, tx: Tx, customer: str) -> Card:
    items = await open_business(tx, customer)
    if not items:
        return choices.menu(customer, "You have no open bookings.")
    lines: list[str] = []
    blocks: list[Block] = []
    for item in items:
        if len(blocks) + len(item.blocks) > ROOM_IN_A_LIST:
            blocks.append(context(f"And {len(items) - len(lines)} more, which my *Home* tab lists."))
            break
        lines.append(item.text)
        blocks += item.blocks
    return Card("\n".join(lines), blocks)


async def open_business(tx: Tx, customer: str) -> list[Item]:
    """A customer's open bookings, what else of theirs waits for staff, and the times that staff offer them."""
    own = await bookings.open_for(tx, customer)
    items = [_booking_item(tx.setup, booking) for booking in own]
    drafts = {booking.id for booking in own if booking.status == "pending"}
    for request in await requests.open_for(tx, customer):
        if request.proposal.subject not in drafts:
            text = f"⏳ Waiting for staff: {summary(request)}"
            items.append(Item(text, [section(text, withdraw_button(request))]))
    for request in await requests.offers_for(tx, customer):
        assert request.offer
        text = f"Staff offer {hours.say_when(request.offer)} in place of {summary(request)}"
        items.append(Item(text, [section(text, take_button(request, request.offer))]))
    return items


@live_card("reminder", Booking)
async def reminder(desk: Desk, tx: Tx, id: str) -> Card:
    booking = await tx.need(Booking, id)
    line = booking_line(tx.setup, booking)
    if booking.status != "booked" or booking.displaced:
        return card(line, actions(*_change_buttons(booking, "Move")))
    keep = tool_button("Keep", booking.customer, "keep_booking", "primary", showing=booking, booking_id=id)
    return card(f"⏰ A reminder:\n{line}", actions(keep, *_change_buttons(booking, "Move")))


@live_card("displaced", Booking)
async def displaced(desk: Desk, tx: Tx, id: str) -> Card:
    booking = await tx.need(Booking, id)
    line = booking_line(tx.setup, booking)
    if not booking.needs_a_time:
        return card(f"This booking no longer needs a new time. It now stands as:\n{line}")
    if not booking.change and (offer := await _time_back(tx, booking)):
        return offer
    apology = card(f"Sorry, we can no longer keep this appointment:\n{line}", actions(_cancel_button(booking)))
    if booking.change:
        return Card(f"⏳ {when(booking.change)} waits for staff.").after(apology)
    return (await other_times(tx, booking)).after(apology)


async def _time_back(tx: Tx, booking: Booking) -> Card | None:
    plan = booking.plan
    # A day is watched only while it is on offer, or each customer who left it would redraw the cards of the rest.
    with tx.tracking():
        if not await rota.time_is_free(tx, booking):
            return None
    tx.depend_on(keys.SETUP_REVISION)
    if not (rota.can_be_booked(tx, plan.start) and await rota.time_is_free(tx, booking)):
        return None
    news = f"Good news: we can do {hours.say_when(plan.start)} after all. Press it to have your time back."
    times = choices.times(tx.setup, booking.customer, [plan.start], plan.quote, booking_id=booking.id)
    return Card(news, [section(news), *times.as_blocks(), *filter(None, [actions(*_change_buttons(booking, "Move"))])])


@live_card("estimate", Booking)
async def estimate(desk: Desk, tx: Tx, id: str) -> Card:
    booking, setup = await tx.need(Booking, id), tx.setup
    agreed = price(setup, booking.plan.quote)
    if not booking.unanswered:
        waiting = f" {price(setup, booking.asked)} waits for staff." if booking.accepted else ""
        return Card(f"🔧 The estimate for {id} is closed. The agreed total is {agreed}.{waiting}")
    titles, blocks = [], []
    before = price(setup, booking.quote_with(*booking.accepted))
    for each in booking.unanswered:
        titles.append(f"🔧 *A new estimate for {id}: {price(setup, booking.total_with(each))}*")
        facts = {"Bike": booking.bike, "Added": additions(setup, each), "Total before": before}
        blocks += [section(titles[-1]), *table(facts), actions(*_estimate_buttons(booking, each))]
    if len(titles) > 1:
        blocks.append(context("Answer each by itself. Each total leaves out the others that you have not accepted."))
    return Card("\n".join(titles), list(filter(None, blocks)))


def order_card_for(order: Order) -> Card:
    return order_card.of(order_card_id(order.id, order.owner))


def order_card_id(order: str, owner: str) -> str:
    return f"{owner_mark(owner)}/{order}"


@live_card("order")
async def order_card(desk: Desk, tx: Tx, owner_and_id: str) -> Card:
    owner, _, id = owner_and_id.partition("/")
    order = await tx.get(Order, id)
    if not order or owner_mark(order.owner) != owner:
        return Card("This order has changed hands or been linked anew. Ask for it again to see it.")

    def show(amount: int) -> str:
        return money.show(amount, order.currency)

    state = "cancelled" if order.cancelled else order.fulfilment or order.status
    refunded = [f"{each.shown}, {REFUND_STATUS[each.status]}" for each in await refunds.of_order(tx, order)]
    if order.refunded_elsewhere:
        refunded.append(f"{show(order.refunded_elsewhere)}, paid")
    facts = {
        "Items": order.items,
        "Placed": f"{hours.say_day(order.placed)} {order.placed.year}",
        "Total": f"{show(order.total)}, {order.status.replace('_', ' ')}",
        "Refunds": "\n".join(refunded),
        "Left to refund": show(await refunds.left(tx, order)) if refunded else "",
    }
    return card(f"*Order {escape(order.number)}* is {escape(state.replace('_', ' '))}.", *table(facts))


@live_card("refund", Refund)
async def refund(desk: Desk, tx: Tx, id: str) -> Card:
    return Card(refund_news(await tx.need(Refund, id)))


def refund_news(refund: Refund) -> str:
    what = f"Your refund of {refund.shown} on {escape(refund.order_number)}"
    if refund.status == "paid":
        return f"💸 {what} has been paid."
    return f"✅ {what} is approved. Staff will send the money, and I’ll tell you when they have."


def owner_mark(owner: str) -> str:
    """A card must stop following an order that becomes someone else's. This tells, without keeping their address."""
    return f"{zlib.crc32(owner.encode()):x}"


def _booking_item(setup: Setup, booking: Booking) -> Item:
    text = booking_line(setup, booking)
    blocks = [section(text), actions(*_change_buttons(booking))]
    for each in booking.unanswered:
        total = price(setup, booking.total_with(each))
        news = f"🔧 A new estimate waits for your answer: {total}, with {escape(each.work)} added"
        text += f"\n{news}"
        blocks += [section(news), actions(*_estimate_buttons(booking, each))]
    return Item(text, list(filter(None, blocks)))


def _change_buttons(booking: Booking, change: str = "Change time") -> list[Block]:
    if booking.status not in ("pending", "booked"):
        return []
    return [tool_button(change, booking.customer, "check_availability", booking_id=booking.id), _cancel_button(booking)]


def _cancel_button(booking: Booking) -> Block:
    question = f"Cancel {booking.plan.quote.work} on {hours.say_when(booking.plan.start)}?"
    return tool_button(
        "Cancel", booking.customer, "cancel_booking", "danger", question, showing=booking, booking_id=booking.id
    )


def _estimate_buttons(booking: Booking, offered: Estimate) -> list[Block]:
    id, customer, estimate = booking.id, booking.customer, offered.id
    accept = tool_button("Accept", customer, "accept_estimate", "primary", booking_id=id, estimate=estimate)
    decline = tool_button("Decline", customer, "decline_estimate", booking_id=id, estimate=estimate)
    return [on_live_cards_only(accept), on_live_cards_only(decline)]
