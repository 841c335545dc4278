"""The subcommands that staff use on the shop floor."""

import re

from bot.cards.screens import Screen
from bot.listeners.commands import arguments, dates
from bot.listeners.commands.invocation import Invocation
from bot.listeners.handlers.workshop import walk_in_form
from bot.slack.blocks import Card, Modal
from bot.slack.text import escape, mention
from shop import bookings, customers, orders
from shop.errors import Refusal
from shop.language.words import order_key
from shop.storage.tx import Tx


async def day(tx: Tx, call: Invocation) -> Screen:
    first, _ = dates.nearby_days(call.text or "today", tx.local.date(), ahead=max(tx.setup.horizon_days, 6))
    return Screen(name="day", about=str(first))


async def find(tx: Tx, call: Invocation) -> Screen:
    query = arguments.unquoted(call.text).removeprefix("@")[: arguments.LONGEST_QUERY]
    if match := re.fullmatch(rf"#?(?:{bookings.LETTER}([-–]| ?))?(\w{{5}})", query.upper()):
        id = f"{bookings.LETTER}-{match[2]}"
        if match[1] == "-" or await tx.get(bookings.Booking, id, guard=False):
            return Screen(name="job", about=id)
    if customer := arguments.customer_id(call.text):
        return Screen(name="customer", about=customer)
    if order := await tx.get(orders.Order, order_key(query), guard=False):
        return await _owner_of(tx, order)
    found = await customers.find(tx, query)
    return Screen(name="customer", about=found[0].id) if len(found) == 1 else Screen(name="find", about=query)


async def _owner_of(tx: Tx, order: orders.Order) -> Screen:
    if order.owner and "@" not in order.owner:
        return Screen(name="customer", about=order.owner)
    if known := [each for each in await customers.find(tx, order.owner) if each.email == order.owner]:
        return Screen(name="customer", about=known[0].id)
    owner = f"belongs to {order.owner}, whom I have not met in Slack" if order.owner else "has no owner"
    raise Refusal(f"Order {order.number} {owner}. /desk link says whose it is.")


async def walk_in(tx: Tx, call: Invocation) -> Modal:
    return walk_in_form(tx.setup, arguments.unquoted(call.text))


async def link(tx: Tx, call: Invocation) -> Card:
    words = call.text.split()
    # An order number can look like a bare id, so a mention goes first, and else the last word.
    person = next((word for word in words if word.startswith("@")), words[-1])
    words.remove(person)
    if not words:
        raise Refusal("Name both the order and the customer: /desk link A-1001 @maya")
    customer = arguments.users(person)[0]
    order = await orders.link(tx, " ".join(word for word in words if word.lower() != "to"), customer, call.user)
    return Card(f"Order {escape(order.number)} now belongs to {mention(customer)}.")
