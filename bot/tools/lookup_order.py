from bot.cards import receipts, wording
from bot.conversation.memory import remember
from bot.tools._base import Outcome, Tool, Visit
from bot.tools._orders import AboutAnOrder
from bot.tools.list_orders import ListOrders
from shop import refunds
from shop.language import money


class LookupOrder(AboutAnOrder):
    """Show an order: where it is, its items, total and refunds. With no id, list their orders."""

    async def resolve(self, visit: Visit) -> Tool:
        return self if self.order_id else ListOrders()

    async def run(self, visit: Visit) -> Outcome:
        order = await self.order(visit)
        made, left = await refunds.of_order(visit.tx, order), await refunds.left(visit.tx, order)
        if not visit.place.shared:
            remember(visit.thread.refunds, *order.refunds)
        result = {
            "order_id": order.number,
            "status": "cancelled" if order.cancelled else order.status,
            "fulfilment": order.fulfilment,
            "placed": str(order.placed),
            "items": order.items,
            "total": money.show(order.total, order.currency),
            "refunds": [f"{refund.shown}, {wording.REFUND_STATUS[refund.status]}" for refund in made],
            "left_to_refund": money.show(left, order.currency),
        }
        return Outcome({name: value for name, value in result.items() if value}, receipts.order_card_for(order))
