"""What the order tools share."""

from bot.tasks import Hopeless
from bot.tools._base import Visit
from shop import orders
from shop.orders import Order


async def own_order(visit: Visit, number: str) -> Order:
    async def email() -> str:
        # Asked afresh each time, so an address that someone has given up opens nothing.
        try:
            return (await visit.desk.slack.contact(visit.customer)).email
        except Hopeless:
            return ""

    return await orders.own(visit.tx, visit.customer, number, email)
