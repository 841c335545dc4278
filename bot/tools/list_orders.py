from bot.cards import order_list
from bot.tools._base import Outcome, Tool, Visit
from shop.language import money
from shop.orders import Order
from shop.storage import keys

MOST_LISTED = 10


class ListOrders(Tool):
    """The customer's latest orders, to choose from. The order tools come here when they are given no order."""

    button_only = True
    private = True

    async def run(self, visit: Visit) -> Outcome:
        tx = visit.tx
        owners = filter(None, (visit.customer, visit.email))
        own = await tx.many(Order, [id for owner in owners for id in await tx.members(keys.orders_of(owner))])
        latest = sorted(own, key=lambda order: order.placed, reverse=True)[:MOST_LISTED]
        listed = [
            {"order_id": order.number, "items": order.items, "total": money.show(order.total, order.currency)}
            for order in latest
        ]
        card = await order_list.listing(tx, visit.customer, latest, older=len(own) - len(latest))
        return Outcome({"orders": listed}, card, essential=bool(latest))
