from decimal import Decimal

from pydantic import Field

from bot.agent import intents
from bot.conversation.memory import remember
from bot.tools._base import GuardedTool, Label, Outcome, Remark, Visit
from bot.tools._orders import AboutAnOrder
from shop import refunds
from shop.errors import Refusal
from shop.language import money
from shop.refunds import Refund
from shop.requests import Proposal


class RefundOrder(AboutAnOrder, GuardedTool):
    """Refund part or all of an order, when the customer asks for that."""

    rule = (
        "Needs staff when the amount, plus the customer's unapproved refunds of the last 30 days, is above the "
        "refund limit, or when the order is unpaid, cancelled or outside the refund window."
    )
    answers = ("refund",)

    amount: Decimal = Field(description="Whole currency units, as 29.5")
    reason: Remark | None = None
    currency: Label | None = Field(default=None, description="ISO code, if the customer names one")

    async def propose(self, visit: Visit) -> Proposal:
        tx, order = visit.tx, await self.order(visit)
        # The customer's own words count too: a model may drop the "euros" from "30 euros".
        spoken = [unit for amount, unit in intents.amounts_in(visit.said) if amount == self.amount]
        for unit in filter(None, (self.currency, *spoken)):
            if (money.currency_named(unit, order.currency) or money.currency_code(unit)) != order.currency:
                raise Refusal(f"{order.number} was paid in {order.currency}, and can be refunded only in that.")
        amount = money.to_minor(self.amount, order.currency)
        refund = await refunds.draft(tx, order, visit.customer, amount, self.reason or "", visit.place.origin)
        if not visit.place.shared:
            remember(visit.thread.refunds, refund.id)
        return Proposal(
            title="Refund",
            summary=f"a refund of {refund.shown} on {order.number}",
            facts={
                "Refund": refund.shown,
                "Order": f"{order.number}, {money.show(order.total, order.currency)}\n{order.items}".strip(),
                "Reason": refund.reason or "None given",
            },
            why=await refunds.why_staff(tx, refund),
            subject=refund.id,
            amount=amount,
        )

    async def carry_out(self, visit: Visit, subject: str, approved_by: str | None) -> Outcome:
        refund = await visit.tx.need(Refund, subject)
        await refunds.confirm(visit.tx, refund, approved_by)
        result = {"refund_id": refund.id, "status": "approved, not yet paid", "amount": refund.shown}
        return Outcome(result, told=True)

    def fingerprint(self) -> str:
        return f"{self.card_topic()} {float(self.amount)}"
