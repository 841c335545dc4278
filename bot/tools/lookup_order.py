from bot.cards import receipts, wording
from bot.conversation.memory import remember
from bot.tools._base import Outcome, Visit
from bot.tools._orders import AboutAnOrder
from shop import refunds
from shop.language import money


class LookupOrder(AboutAnOrder):
    """One of the customer's orders: its progress, total and refunds."""

    answers = ("order",)

    async def run(self, visit: Visit) -> Outcome:
        order = await self.order(visit)
        made, left = await refunds.of_order(visit.tx, order), await refunds.left(visit.tx, order)
        if not visit.place.shared:
            remember(visit.thread.amounts, order.total, left, order.total - left)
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
        return Outcome({name: value for name, value in result.items() if value}, receipts.order(order, made, left))
