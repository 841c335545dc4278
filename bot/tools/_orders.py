"""What the order tools share."""

from bot.tasks import PermanentFailure, TryLater
from bot.tools._base import Label, Tool, Visit
from shop import orders
from shop.errors import Refusal
from shop.language.words import order_key
from shop.orders import Order


class AboutAnOrder(Tool):
    private = True

    order_id: Label

    def card_topic(self) -> str:
        return order_key(self.order_id)

    async def order(self, visit: Visit) -> Order:
        async def email() -> str:
            # Asked afresh each time, so an address that someone has given up opens nothing.
            try:
                return (await visit.desk.slack.contact(visit.customer)).email
            except PermanentFailure:
                return ""
            except TryLater:
                raise Refusal("I can’t check orders just now. Please try again in a minute.") from None

        order = await orders.own(visit.tx, visit.customer, self.order_id, email)
        visit.thread.knows_cancelled_order |= order.cancelled and not visit.place.shared
        return order
