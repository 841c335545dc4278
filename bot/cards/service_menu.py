"""The whole price list, a card at a time. A long one opens with its categories."""

from collections.abc import Sequence
from typing import Any

from bot.cards.choices import SERVICES_PER_CARD, prices
from bot.cards.wording import tool_button
from bot.slack.blocks import Block, Card, actions, section
from bot.slack.text import escape
from shop import catalog
from shop.customers import Customer
from shop.setup import Setup

CATEGORIES_PER_CARD = 20
# What the services without a category are listed under.
OTHER = "Other"


def service_menu(
    setup: Setup,
    customer: Customer,
    category: str = "",
    page: int = 0,
    *,
    chosen: Sequence[str] = (),
    slot_id: str = "",
    bike_label: str = "",
) -> Card:
    def turn(label: str, **to: Any) -> Block:
        so_far: dict[str, Any] = {"chosen": list(chosen), "slot_id": slot_id, "bike_label": bike_label}
        return tool_button(label, customer.id, "choose_service", **so_far, **to)

    groups = catalog.by_category(setup)
    if "" in groups:
        groups.setdefault(OTHER, []).extend(groups.pop(""))
    is_grouped = len(groups) > 1 and len(setup.services) > SERVICES_PER_CARD
    if is_grouped and category not in groups:
        rest = list(groups)[page * CATEGORIES_PER_CARD :] or list(groups)
        buttons = [turn(name, category=name) for name in rest[:CATEGORIES_PER_CARD]]
        more = turn("More…", page=page + 1) if rest[CATEGORIES_PER_CARD:] else None
        return _with_buttons(Card("Choose a kind of work:"), *buttons, more)
    services = groups[category] if is_grouped else list(setup.services.values())
    left = services[page * SERVICES_PER_CARD :]
    listed = prices(setup, customer, left[:SERVICES_PER_CARD], chosen=chosen, slot_id=slot_id, bike_label=bike_label)
    more = turn("More services", category=category, page=page + 1) if left[SERVICES_PER_CARD:] else None
    if not is_grouped:
        return _with_buttons(listed, more)
    titled = Card(listed.text, [section(f"*{escape(category)}*"), *listed.as_blocks()])
    return _with_buttons(titled, more, turn("All kinds of work"))


def _with_buttons(card: Card, *buttons: Block | None) -> Card:
    return Card(card.text, [*card.as_blocks(), *filter(None, [actions(*buttons)])])
