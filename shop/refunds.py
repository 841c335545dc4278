"""Refunds: how much is left of an order, and when staff must agree. The desk itself moves no money."""

from datetime import datetime, timedelta
from typing import Literal

from shop import customers, events, orders
from shop.errors import Refusal
from shop.language import money
from shop.orders import Order
from shop.storage import keys
from shop.storage.record import Record, new_id
from shop.storage.tx import Tx

MOST_PER_ORDER = 30
RUNNING_TOTAL_PERIOD = timedelta(days=30)

Unmade = Literal["rejected", "expired", "cancelled"]


class Refund(Record):
    kind = "refund"

    order: str
    order_number: str
    customer: str
    origin: str
    amount: int
    currency: str
    reason: str = ""
    status: Literal["pending", "approved", "paid"] | Unmade = "pending"
    asked: datetime
    approved_by: str | None = None
    paid_by: str | None = None
    # An import has reported a refund that we take to be this one.
    seen_in_import: bool = False

    @property
    def shown(self) -> str:
        return money.show(self.amount, self.currency)


async def of_order(tx: Tx, order: Order) -> list[Refund]:
    """The refunds that count against an order: waiting, approved and paid."""
    return await tx.many(Refund, order.refunds)


async def taken(tx: Tx, order: Order, but: str = "") -> int:
    return order.refunded_elsewhere + sum(each.amount for each in await of_order(tx, order) if each.id != but)


async def left(tx: Tx, order: Order, but: str = "") -> int:
    return max(0, order.total - await taken(tx, order, but))


async def draft(tx: Tx, order: Order, customer_id: str, amount: int, reason: str, origin: str) -> Refund:
    if amount <= 0:
        raise Refusal("A refund must be more than zero.")
    if len(order.refunds) >= MOST_PER_ORDER:
        raise Refusal(f"{order.number} has had {MOST_PER_ORDER} refunds. Please ask for a person.")
    refund = Refund(
        id=new_id("R"),
        order=order.id,
        order_number=order.number,
        customer=customer_id,
        origin=origin,
        amount=amount,
        currency=order.currency,
        reason=reason,
        asked=tx.now,
    )
    await _check_left(tx, order, refund)
    customer = await customers.get(tx, customer_id)
    customer.recent_refunds = [each.id for each in await recent(tx, customer_id)] + [refund.id]
    order.refunds.append(refund.id)
    for record in (refund, order, customer):
        tx.put(record)
    tx.do("RPUSH", keys.REFUNDS, refund.id)
    tx.do("RPUSH", keys.history(customer_id), refund.id)
    return refund


async def recent(tx: Tx, customer_id: str) -> list[Refund]:
    found = await tx.many(Refund, (await customers.get(tx, customer_id)).recent_refunds)
    return [
        each
        for each in found
        if each.status == "pending"
        or (each.status in ("approved", "paid") and tx.now - each.asked <= RUNNING_TOTAL_PERIOD)
    ]


async def why_staff(tx: Tx, refund: Refund) -> str | None:
    """Why the refund needs staff, or None. The customer's other unapproved refunds count too."""
    setup, order = tx.setup, await tx.need(Order, refund.order)
    limit = setup.show(setup.refund_limit)
    if order.cancelled:
        return "The order was cancelled."
    if order.status not in orders.PAID:
        return f"The order is marked {order.status.replace('_', ' ')}, not paid."
    if order.status == "partially_refunded" and not order.reported_refunded:
        return "The order is marked partially refunded, and its import did not say by how much."
    if (tx.local.date() - order.placed).days > setup.refund_window_days:
        return f"The order is older than the refund window of {setup.refund_window_days} days."
    if order.currency != setup.currency:
        return f"The order is in {order.currency}, and the refund limit in {setup.currency}."
    if refund.amount > setup.refund_limit:
        return f"{refund.shown} is above the refund limit of {limit}."
    others = sum(
        each.amount
        for each in await recent(tx, refund.customer)
        # One in another currency always goes to staff, and its figure means nothing beside the limit.
        if each.id != refund.id and not each.approved_by and each.currency == setup.currency
    )
    if refund.amount + others > setup.refund_limit:
        return f"With {setup.show(others)} in other recent refunds, this is above the refund limit of {limit}."
    in_doubt = sum(each.amount for each in await of_order(tx, order) if is_in_doubt(each))
    if refund.amount > await left(tx, order, but=refund.id) - in_doubt:
        return "An import reported a refund that may or may not be one of ours, so less may be left."
    return None


def is_in_doubt(refund: Refund) -> bool:
    """The till says that it was paid and staff have not, so it may have been a different refund."""
    return refund.seen_in_import and refund.status == "approved"


async def confirm(tx: Tx, refund: Refund, approved_by: str | None) -> None:
    if not approved_by and (why := await why_staff(tx, refund)):
        raise Refusal(why)
    await _check_left(tx, await tx.need(Order, refund.order), refund)
    refund.status, refund.approved_by = "approved", approved_by
    tx.put(refund)
    tx.do("SADD", keys.UNPAID_REFUNDS, refund.id)
    tx.count("refunds")
    if refund.currency == tx.setup.currency:
        tx.count("refunded", refund.amount)
    tx.audit(approved_by or refund.customer, "refund.approved", refund.id, f"{refund.order_number} {refund.shown}")
    tx.emit(events.RefundApproved(refund.id))


async def release(tx: Tx, refund: Refund, outcome: Unmade) -> None:
    order = await tx.need(Order, refund.order)
    order.refunds.remove(refund.id)
    refund.status = outcome
    tx.put(order)
    tx.put(refund)


async def mark_paid(tx: Tx, id: str, by: str) -> Refund:
    if not tx.is_staff(by):
        raise Refusal("Only staff can mark a refund paid.")
    refund = await tx.get(Refund, id)
    if not refund:
        raise Refusal("There is no such refund.")
    if refund.status != "approved":
        raise Refusal(f"{id} is already {refund.status}." if refund.paid_by else f"{id} is {refund.status}.")
    refund.status, refund.paid_by = "paid", by
    tx.put(refund)
    tx.do("SREM", keys.UNPAID_REFUNDS, id)
    tx.audit(by, "refund.paid", id, f"{refund.order_number} {refund.shown}")
    tx.emit(events.RefundPaid(id))
    return refund


async def reconcile(tx: Tx, order: Order, reported: int) -> None:
    """Takes in the refunded total from an import. Whatever part of a rise our own refunds explain is ours."""
    rise = reported - order.reported_refunded
    if rise <= 0:
        return
    ours = [each for each in await of_order(tx, order) if each.status != "pending" and not each.seen_in_import]
    for refund in sorted(ours, key=lambda each: (each.amount != rise, each.status != "paid", each.asked)):
        if refund.amount <= rise:
            rise -= refund.amount
            refund.seen_in_import = True
            tx.put(refund)
            if is_in_doubt(refund):
                tx.audit("import", "refund.seen", refund.id)
    order.reported_refunded = reported
    order.refunded_elsewhere += rise


async def _check_left(tx: Tx, order: Order, refund: Refund) -> None:
    if refund.amount > (remaining := await left(tx, order, but=refund.id)):
        shown = money.show(remaining, order.currency)
        raise Refusal(f"{refund.shown} is more than the {shown} that is left to refund on {order.number}.")
