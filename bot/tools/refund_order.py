from decimal import Decimal

from pydantic import Field

from bot.conversation.memory import remember
from bot.slack.text import clip
from bot.tools._base import GuardedTool, Outcome, Remark, Tool, Visit
from bot.tools._orders import AboutAnOrder
from bot.tools.confirm import Confirm
from bot.tools.list_orders import ListOrders
from shop import approvals, refunds
from shop.errors import Refusal
from shop.language import money
from shop.language.figures import Amount, amounts_in, numbers_in
from shop.refunds import Refund
from shop.requests import Proposal, Request
from shop.storage.tx import Tx

EARLIER_MESSAGES = 3


class RefundOrder(AboutAnOrder, GuardedTool):
    """Refund an order, when they ask for money back."""

    rule = (
        "Needs staff when the amount, plus the customer's unapproved refunds of the last 30 days, is above the "
        "refund limit, or when the order is unpaid, cancelled or outside the refund window."
    )
    extra_arguments = ("reason",)

    amount: Decimal | None = Field(default=None, description="As 29.5. Leave it out for all that is left")
    reason: Remark | None = None
    currency: str | None = Field(default=None, description="ISO code, if the customer names one")

    async def resolve(self, visit: Visit) -> Tool:
        if not self.order_id:
            return ListOrders()
        order = await self.order(visit)
        # The customer's own words count too: a model may drop the "pesos" from "30 pesos".
        spoken = amounts_in(visit.said, order.currency) or self._said_before(visit, order.currency)
        named = [each.currencies for each in spoken if self.amount in (None, *each.readings)]
        if self.currency:
            named.append(frozenset({money.currency_named(self.currency, order.currency) or ""}))
        if any(order.currency not in currencies for currencies in named):
            raise Refusal(f"{order.number} was paid in {order.currency}, and can be refunded only in that.")
        exact = RefundOrder(order_id=order.number, amount=self.amount, reason=clip(self.reason or visit.said, 300))
        if self.amount is None:
            if not (left := await refunds.left(visit.tx, order)):
                raise Refusal(f"Nothing is left to refund on {order.number}.")
            exact.amount = Decimal(money.plain(left, order.currency))
        # The customer named no sum, or one in another currency that the model may have converted.
        if self.amount is None or any(order.currency not in each.currencies for each in spoken):
            return Confirm.of(exact)
        return exact

    async def propose(self, visit: Visit) -> Proposal:
        tx, order = visit.tx, await self.order(visit)
        amount = money.to_minor(self.amount or Decimal(0), order.currency)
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

    @classmethod
    async def release(cls, tx: Tx, request: Request) -> None:
        await refunds.release(tx, await tx.need(Refund, request.proposal.subject), approvals.unmade(request))

    def fingerprint(self) -> str:
        return f"{self.card_topic()} {float(self.amount or 0)}"

    def _said_before(self, visit: Visit, usual: str) -> list[Amount]:
        """The sums in the latest message that had any, for a "yes, please" that has none."""
        if not visit.said or self.amount in numbers_in(visit.said):
            return []
        earlier = (amounts_in(text, usual) for text in reversed(visit.thread.customer_messages()[-EARLIER_MESSAGES:]))
        return next(filter(None, earlier), [])
