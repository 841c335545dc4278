"""The cards that ask a customer before anything is done."""

from typing import Any

from bot.cards import wording
from bot.slack.blocks import Card, actions, card, context, section, table
from bot.slack.text import escape
from shop.bookings import Booking
from shop.errors import Refusal
from shop.setup import Setup

LONGEST_BUTTON_VALUE = 2000


def question(
    customer: str,
    title: str,
    facts: dict[str, str],
    needs_staff: bool,
    aside: str,
    button: dict[str, Any],
    *,
    changed: bool,
) -> Card:
    confirm = wording.tool_button("Confirm", customer, "confirm", "primary", **button)
    if len(confirm["value"]) > LONGEST_BUTTON_VALUE:
        raise Refusal("That is too long to confirm on a card. Please say it more briefly.")
    opening = "That has changed since you saw it. " if changed else ""
    staff = " Our staff will then need to approve it." if needs_staff else ""
    blocks = [
        section(f"{opening}*{escape(title)}: is this right?*"),
        *table(facts),
        section(escape(aside)) if aside else None,
        context(f"Nothing happens until you press Confirm.{staff} If it is wrong, tell me what to change."),
        actions(confirm),
    ]
    summary = ", ".join(fact for fact in facts.values() if fact)
    return Card(escape(f"{opening}{title}: is this right? {summary}"), list(filter(None, blocks)))


def move_or_book(setup: Setup, booking: Booking, service_ids: list[str], search: dict[str, Any]) -> Card:
    customer = booking.customer
    return card(
        f"You have this booking already. Shall I move it, or book another?\n{wording.booking_line(setup, booking)}",
        actions(
            wording.tool_button("Move it", customer, "check_availability", booking_id=booking.id, **search),
            wording.tool_button("Book another", customer, "check_availability", service_ids=service_ids, **search),
        ),
    )
