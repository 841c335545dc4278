"""A customer's orders, to choose from."""

from collections.abc import Sequence

from bot.cards import choices
from bot.cards.receipts import owner_mark
from bot.cards.wording import tool_button
from bot.slack.blocks import Card, actions, context, section
from bot.slack.desk import Desk
from bot.slack.live import LIVE_FOR, live_card
from bot.slack.text import clip, escape
from shop import hours, refunds
from shop.language import money
from shop.orders import Order
from shop.storage.record import Record
from shop.storage.tx import Tx


class ListedOrders(Record):
    """The orders on a customer's latest list. Finding them takes their address from Slack, so a redraw does not."""

    kind = "order-list"
    lifetime = LIVE_FOR

    # Each order's id, with the mark of its owner when it was listed.
    owners: dict[str, str]
    older: int


async def listing(tx: Tx, customer: str, orders: Sequence[Order], older: int) -> Card:
    await tx.get(ListedOrders, customer)
    tx.put(ListedOrders(id=customer, owners={order.id: owner_mark(order.owner) for order in orders}, older=older))
    return orders_card.of(customer)


@live_card("orders", ListedOrders)
async def orders_card(desk: Desk, tx: Tx, customer: str) -> Card:
    listed = await tx.get(ListedOrders, customer) or ListedOrders(id=customer, owners={}, older=0)
    orders = [each for each in await tx.many(Order, listed.owners) if owner_mark(each.owner) == listed.owners[each.id]]
    if not orders:
        return choices.menu(customer, "I can’t find any orders on your account. If you have one, a person can link it.")
    lines, blocks = [], [section("Your orders:")]
    for order in orders:
        state = "cancelled" if order.cancelled else order.fulfilment or order.status
        total = money.show(order.total, order.currency)
        lines.append(f"*{escape(order.number)}* · {hours.say_day(order.placed)} · {total} · {escape(state)}")
        details = tool_button("Details", customer, "lookup_order", order_id=order.number)
        refund = tool_button("Refund…", customer, "refund_order", order_id=order.number)
        buttons = actions(details, refund if await refunds.left(tx, order) else None)
        blocks += filter(None, [section(f"{lines[-1]}\n{escape(clip(order.items, 200))}".strip()), buttons])
    if listed.older:
        blocks.append(context(f"And {listed.older} older ones. Write an order’s number to see it."))
    return Card("\n".join(lines), blocks)
