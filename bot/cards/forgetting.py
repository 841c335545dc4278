"""What the cards keep on a customer, which goes when the customer is forgotten."""

from contextlib import suppress

from bot.cards import receipts
from bot.cards.order_list import ListedOrders
from bot.slack import live
from bot.slack.blocks import Card
from bot.slack.desk import Desk
from bot.slack.live import Posted
from bot.slack.outbox import Edit, Redraw
from bot.tasks import PermanentFailure
from shop import events
from shop.storage.lanes import Lease
from shop.storage.tx import Tx


class ClearOrderCard(Edit):
    channel: str
    ts: str

    async def run(self, desk: Desk, lease: Lease) -> None:
        # Were it set aside, the entry would keep the link that is being erased.
        with suppress(PermanentFailure):
            await self.show(desk, lease, self.channel, self.ts, Card("This order is no longer linked to you."))


async def unlink_orders(tx: Tx, event: events.CustomerForgotten) -> None:
    """The orders are nobody's now, and nothing may say whose they were. Where their cards are posted would."""
    if listed := await tx.get(ListedOrders, event.id):
        tx.delete(listed)
    refs = [receipts.order_card.ref(receipts.order_card_id(id, owner)) for id, owner in event.orders.items()]
    for posted in await tx.many(Posted, refs):
        live.stop_following(tx, posted, Redraw(about=posted.id))
        ClearOrderCard(about=posted.id, channel=posted.channel, ts=posted.ts).queue(tx)
