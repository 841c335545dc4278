"""The cards with which a customer finds their way: the menu, prices and free times."""

from collections.abc import Sequence
from datetime import date, datetime
from typing import Any

from bot.cards.wording import price, tool_button
from bot.slack.blocks import Block, Card, actions, card, context, prose, section
from bot.slack.text import clip, escape
from shop import calendar, catalog, hours
from shop.catalog import Quote
from shop.customers import Customer
from shop.setup import Service, Setup

SERVICES_PER_CARD = 10
SMALL_TALK = {
    "greeting": "Hello! What can I do for you?",
    "nothing asked": "Understood. I’ve changed nothing.",
    "not understood": "Sorry, I didn’t understand that, and I’ve changed nothing. These always work:",
}


def menu_buttons(customer: str) -> Block | None:
    return actions(
        tool_button("Prices", customer, "lookup_service"),
        tool_button("Book a repair", customer, "choose_service", "primary"),
        tool_button("My bookings", customer, "list_bookings"),
        tool_button("My orders", customer, "list_orders"),
        person_button(customer),
    )


def person_button(customer: str) -> Block:
    return tool_button("Ask for a person", customer, "ask_for_person")


def menu(customer: str, text: str = "What can I do for you?") -> Card:
    return card(text, menu_buttons(customer))


def anything_else(customer: str) -> Card:
    text = "If you asked for anything more, a person can help."
    return Card(text, [section(text, person_button(customer))])


def bare_menu(customer: str) -> Card:
    return Card("", list(filter(None, [menu_buttons(customer)])))


def small_talk(customer: str, after: str) -> Card:
    if after == "thanks":
        return Card("You’re welcome!")
    return menu(customer, SMALL_TALK[after])


def facts(customer: str, facts: dict[str, str]) -> Card:
    known = prose("\n".join(f"{name}: {fact}" for name, fact in facts.items() if fact))
    more = section("For anything that is not here, a person can help.", person_button(customer))
    return Card(known.text, [*known.as_blocks(), more])


def matches(setup: Setup, customer: Customer, services: Sequence[Service]) -> Card:
    """Whoever picked these may have been wrong, so there is a way on."""
    picked = prices(setup, customer, services)
    others = actions(tool_button("All services", customer.id, "lookup_service"), person_button(customer.id))
    return Card(picked.text, list(filter(None, [*picked.as_blocks(), others])))


def prices(
    setup: Setup,
    customer: Customer,
    services: Sequence[Service],
    *,
    chosen: Sequence[str] = (),
    slot_id: str = "",
    bike_label: str = "",
) -> Card:
    """Each service has a button that leads on: to its free times, or straight to a `slot_id` already picked."""
    lines, rows = [], []
    so_far: dict[str, Any] = {"slot_id": slot_id, "bike_label": bike_label}
    for service in services:
        quote = catalog.quote(setup, [service.id], customer.tier)
        line = f"*{escape(service.name)}* · {price(setup, quote)} · {hours.say_minutes(service.minutes)}"
        onward = tool_button(
            "Book" if slot_id else "Add" if chosen else "See times",
            customer.id,
            "book_repair" if slot_id else "check_availability",
            service_ids=[*chosen, service.id],
            price_shown=slot_id and not chosen and price(setup, quote),
            **so_far,
        )
        lines.append(line)
        rows.append(section(f"{line}\n{escape(clip(service.description, 200))}".strip(), onward))
    if not rows:
        return menu(customer.id, "There are no services to list.")
    return Card("\n".join(lines), rows)


def times(
    setup: Setup,
    customer: str,
    starts: Sequence[datetime],
    quote: Quote | None,
    *,
    bike_label: str = "",
    booking_id: str = "",
    changing_work: bool = False,
    later: date | None = None,
) -> Card:
    ids = quote.service_ids if quote and (changing_work or not booking_id) else []

    def pick(start: datetime) -> Block:
        tool = "move_booking" if booking_id else "book_repair" if quote else "choose_service"
        return tool_button(
            hours.say_when(start),
            customer,
            tool,
            slot_id=calendar.slot_id(start),
            service_ids=ids,
            booking_id=booking_id,
            bike_label="" if booking_id else bike_label,
            price_shown=quote and price(setup, quote),
        )

    def browse(label: str, day: date, whole_day: bool = False) -> Block:
        return tool_button(
            label,
            customer,
            "check_availability",
            service_ids=ids,
            booking_id=booking_id,
            bike_label=bike_label,
            day=str(day),
            only_that_day=whole_day,
        )

    job = f" for *{escape(quote.work)}* · {price(setup, quote)} · {hours.say_minutes(quote.minutes)}" if quote else ""
    if not starts:
        return menu(customer, f"I found no free time{job}.")
    days = list(dict.fromkeys(start.date() for start in starts))
    ways = [browse(f"More on {hours.say_day(day)}", day, whole_day=True) for day in days if len(days) > 1]
    if later:
        ways.append(browse("Later days", later))
    if ids and not booking_id and len(ids) < catalog.MOST_LINES:
        ways.append(tool_button("Add a service", customer, "choose_service", chosen=ids, bike_label=bike_label))
    verb = "move your booking" if booking_id else "book it" if quote else "choose it"
    return card(
        f"Free times{job}",
        actions(*map(pick, starts)),
        context(f"Press a time to {verb}. Times are the shop’s ({setup.time_zone})."),
        actions(*ways),
    )
