from decimal import Decimal

from bot.cards.wording import tool_button
from bot.slack.blocks import actions, card
from bot.slack.text import escape
from bot.tools._base import Label, Outcome, Remark, Visit
from bot.tools._orders import AboutAnOrder
from shop import refunds
from shop.language import money


class ConfirmRefund(AboutAnOrder):
    """Ask whether a refund is really wanted, when the stand-in is not sure."""

    button_only = True

    amount: Decimal | None = None
    reason: Remark = ""
    currency: Label | None = None

    async def run(self, visit: Visit) -> Outcome:
        order = await self.order(visit)
        left = await refunds.left(visit.tx, order)
        currency = money.currency_named(self.currency or order.currency, order.currency) or order.currency
        amount = money.to_minor(self.amount, currency) if self.amount else left
        ask = tool_button(
            f"Refund {money.show(amount, currency)}",
            visit.customer,
            "refund_order",
            order_id=order.number,
            amount=money.plain(amount, currency),
            reason=self.reason[:300],
            currency=currency,
        )
        text = f"{money.show(left, order.currency)} is left to refund on {escape(order.number)}."
        hint = f" Press below, or write “refund 20 on {escape(order.number)}” for another amount." if left else ""
        return Outcome({"asked": "whether to refund"}, card(text + hint, actions(ask) if left else None))
