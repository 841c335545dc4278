"""What the order tools share."""

from bot.tools._base import Label, Tool, Visit
from shop import orders
from shop.language.words import order_key
from shop.orders import Order


class AboutAnOrder(Tool):
    private = True

    order_id: Label | None = None

    def card_topic(self) -> str:
        return order_key(self.order_id or "")

    async def order(self, visit: Visit) -> Order:
        async def email() -> str:
            return visit.email

        return await orders.own(visit.tx, visit.customer, self.order_id or "", email)
