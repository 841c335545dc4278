"""Orders, into the shop."""

from datetime import date
from typing import Any

from shop import orders, refunds
from shop.errors import Refusal
from shop.files.imports import earlier
from shop.files.imports.summary import Summary
from shop.files.rows import OrderRow
from shop.language import money
from shop.language.words import order_key, quoted
from shop.orders import Order
from shop.storage.tx import Tx

KEPT_IDS = "Orders that were first imported under another of the file’s ids keep that id."


async def import_orders(tx: Tx, rows: list[OrderRow], by: str, *, listing: bool, answers: dict[str, str]) -> Summary:
    summary, today = Summary(), tx.local.date()
    ids = {order_key(id) for row in rows for id in (row.id, *dict(row.ids).values())}
    known = {order.id: order for order in await tx.many(Order, ids)}
    taken_by: dict[str, str] = {}
    for row in rows:
        column, id = earlier.order_id(row, known, answers)
        if (other := taken_by.setdefault(order_key(id), row.id)) != row.id:
            raise Refusal(
                f"The orders {quoted(other)} and {quoted(row.id)} could both be the shop’s order {quoted(id)}. "
                "In the row of the one that is not, empty the cell with that id."
            )
        if id != row.id:
            row, summary.note = row._replace(id=id), KEPT_IDS
        before = known.get(order_key(id))
        if before and before.currency != row.currency and (before.refunds or before.reported_refunded):
            raise Refusal(
                f"The order {before.number} has refunds in {before.currency}, so it cannot change to {row.currency}."
            )
        known[order_key(id)] = order = _updated(before, order_key(id), row, today)
        await refunds.reconcile(tx, order, row.refunded)
        is_changed = summary.tally(before, order, _describe if listing else None, lambda order: order.total)
        if is_changed or (column and column != order.id_column):
            order.id_column = column or order.id_column
            tx.put(order)
            if not before or before.owner != order.owner:
                owner, order.owner = order.owner, before.owner if before else ""
                orders.set_owner(tx, order, owner)
    return summary


def _updated(before: Order | None, id: str, row: OrderRow, today: date) -> Order:
    stated: dict[str, Any] = {
        "number": row.id,
        "owner": before.owner if before and (before.linked or not row.customer) else row.customer,
        "total": row.total,
        "currency": row.currency,
        "status": row.status,
        "cancelled": row.cancelled or (row.cancelled is None and bool(before and _cancelled_by_column(before))),
    }
    if not before:
        return Order(id=id, placed=row.placed or today, fulfilment=row.fulfilment, items=row.items, **stated)
    # A file may lack these columns, and then what an earlier one said stands.
    optional = {"placed": row.placed, "fulfilment": row.fulfilment, "items": row.items}
    return before.model_copy(update=stated | {field: value for field, value in optional.items() if value})


def _cancelled_by_column(order: Order) -> bool:
    """Which a later file without that column cannot take back."""
    return order.cancelled and order.status != "cancelled"


def _describe(order: Order) -> dict[str, str]:
    refunded = order.reported_refunded
    return {
        "number": order.number,
        "customer": order.owner,
        "total": money.show(order.total, order.currency),
        "status": "cancelled" if order.cancelled else order.status.replace("_", " "),
        "date": str(order.placed),
        "fulfilment": order.fulfilment.replace("_", " "),
        "refunds": f"{money.show(refunded, order.currency)} refunded" if refunded else "",
        "items": order.items,
    }
