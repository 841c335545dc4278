"""A customer's orders, to choose from."""

from collections.abc import Sequence

from bot.cards import choices
from bot.cards.wording import tool_button
from bot.slack.blocks import Card, actions, context, section
from bot.slack.text import clip, escape
from shop import hours
from shop.language import money
from shop.orders import Order


def listing(customer: str, orders: Sequence[tuple[Order, int]], older: int) -> Card:
    """Each order comes with what is left to refund on it."""
    if not orders:
        return choices.menu(customer, "I can’t find any orders on your account. If you have one, a person can link it.")
    lines, blocks = [], [section("Your orders:")]
    for order, left in orders:
        state = "cancelled" if order.cancelled else order.fulfilment or order.status
        total = money.show(order.total, order.currency)
        lines.append(f"*{escape(order.number)}* · {hours.say_day(order.placed)} · {total} · {escape(state)}")
        details = tool_button("Details", customer, "lookup_order", order_id=order.number)
        refund = tool_button("Refund…", customer, "refund_order", order_id=order.number)
        buttons = actions(details, refund if left else None)
        blocks += filter(None, [section(f"{lines[-1]}\n{escape(clip(order.items, 200))}".strip()), buttons])
    if older:
        blocks.append(context(f"And {older} older ones. Write an order’s number to see it."))
    return Card("\n".join(lines), blocks)
