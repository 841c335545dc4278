"""Phrases and buttons that several cards share."""

from typing import Any, Literal

from pydantic_core import to_json

from bot.slack import blocks
from bot.slack.blocks import Block
from bot.slack.live import on_live_cards_only
from bot.slack.text import escape, mention
from shop import catalog, customers, hours
from shop.bookings import Booking, Estimate
from shop.catalog import Quote
from shop.plans import Plan, Stint
from shop.setup import Setup
from shop.storage.tx import Tx

STATUS = {
    "pending": "⏳ Waiting for staff",
    "booked": "✅ Booked",
    "checked_in": "🚲 Checked in",
    "in_progress": "🔧 In progress",
    "waiting_for_parts": "📦 Waiting for parts",
    "ready": "🎉 Ready to collect",
    "collected": "Collected",
    "no_show": "Missed",
    "cancelled": "Cancelled",
    "rejected": "Declined",
    "expired": "Expired",
}
REFUND_STATUS = {
    "pending": "waiting for staff",
    "approved": "approved, not yet paid",
    "paid": "paid",
    "rejected": "declined",
    "expired": "expired",
    "cancelled": "withdrawn",
}


def tool_button(
    label: str,
    customer: str,
    tool: str,
    style: Literal["primary", "danger"] | None = None,
    confirm: str | None = None,
    *,
    showing: Booking | None = None,
    **arguments: Any,
) -> Block:
    """A button that calls a tool with no model. It works only for `customer`, and acts only as the presser.

    If the booking that its card is `showing` has other terms by the time of the press, the customer is asked again.
    """
    given = {name: value for name, value in arguments.items() if value}
    value = to_json([customer, tool, given, {showing.id: showing.terms} if showing else {}]).decode()
    button = blocks.button(label, "tool", value, style, confirm)
    return on_live_cards_only(button) if showing else button


def price(setup: Setup, quote: Quote) -> str:
    return catalog.say_price(setup, quote)


def when(plan: Plan | Stint) -> str:
    return f"{hours.say_when(plan.start)}–{plan.end:%H:%M}"


def further_times(booking: Booking, plan: Plan) -> str:
    to_do = booking.is_open and booking.status != "ready" and not booking.displaced
    return ", ".join(map(when, plan.further)) if to_do else ""


def additions(setup: Setup, *estimates: Estimate) -> str:
    added = [f"{line.name}, {line.say(setup.currency)}" for each in estimates for line in each.lines]
    if parts := sum(each.parts for each in estimates):
        added.append(f"Parts, {setup.show(parts)}")
    return "\n".join(added)


def status(booking: Booking) -> str:
    return "⚠️ Needs a new time" if booking.needs_a_time else STATUS[booking.status]


def booking_facts(setup: Setup, booking: Booking, plan: Plan) -> dict[str, str]:
    further = further_times(booking, plan)
    return {
        "Bike": booking.bike,
        "Work": plan.quote.work,
        "When": when(plan) + (f", and {further}" if further else ""),
        "Total": price(setup, plan.quote),
    }


def booking_line(setup: Setup, booking: Booking) -> str:
    plan = booking.plan
    bike = f" · {escape(booking.bike)}" if booking.bike else ""
    return (
        f"*{escape(plan.quote.work)}*{bike}\n"
        f"{when(plan)} · {price(setup, plan.quote)} · {status(booking)} · {booking.id}"
    )


async def who(tx: Tx, customer: str) -> str:
    contact = await tx.get(customers.Contact, customer, guard=False)
    if not contact or not contact.walk_in:
        return mention(customer)
    return escape(", ".join(filter(None, (contact.name, contact.phone)))) or "a walk-in"
