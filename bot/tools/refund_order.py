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
from shop.language import figures, money
from shop.orders import Order
from shop.refunds import Refund
from shop.requests import Proposal, Request
from shop.storage.tx import Tx

MESSAGES_LOOKED_AT = 4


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
        in_doubt = self._check_currency(visit, order)
        exact = RefundOrder(order_id=order.number, amount=self.amount, reason=clip(self.reason or visit.said, 300))
        if self.amount is None:
            if not (left := await refunds.left(visit.tx, order)):
                raise Refusal(f"Nothing is left to refund on {order.number}.")
            exact.amount = Decimal(money.plain(left, order.currency))
        return Confirm.of(exact) if self.amount is None or in_doubt else exact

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

    def question_topic(self) -> str:
        return f"{self.name} {self.card_topic()}"

    def _check_currency(self, visit: Visit, order: Order) -> bool:
        """Refuses another currency than the order's. The customer's own words count, since a model may drop "pesos".

        Returns whether there is doubt: they named another currency, but not plainly for this sum.
        """
        usual = order.currency
        refusal = Refusal(f"{order.number} was paid in {usual}, and can be refunded only in that.")
        if self.currency and money.currency_named(self.currency, usual) != usual:
            raise refusal
        recent = [] if visit.by_button else visit.thread.customer_messages()[-MESSAGES_LOOKED_AT:]
        for words in reversed(recent):
            sums = figures.amounts_in(words, usual)
            for_this_sum = [each.currencies for each in sums if self.amount in (None, *each.readings)]
            plainly = [*for_this_sum, *figures.currencies_in_full(words)]
            if any(usual not in each for each in plainly):
                if words is recent[-1]:
                    raise refusal
                return True
            if plainly:
                return False
            if any(usual not in each for each in figures.currencies_in(words, usual)):
                return True
        return False
