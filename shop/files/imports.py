"""Taking a file's rows into the shop. An import adds and updates; it never removes, and can be repeated."""

from collections import defaultdict
from collections.abc import Awaitable, Callable, Iterable
from datetime import date, datetime
from functools import partial
from typing import Any, TypeVar

from pydantic import BaseModel

from shop import admin, disruption, hours, orders, refunds, rota
from shop.audit import DESK
from shop.errors import Refusal
from shop.files import limits
from shop.files.reading import Contents, Reading, batched
from shop.files.rows import ClosureRow, OrderRow, ServiceRow
from shop.language import money
from shop.language.words import order_key, slug
from shop.orders import Order
from shop.setup import Absence, Service, Setup
from shop.storage.store import Store, Work
from shop.storage.tx import Tx

T = TypeVar("T")
# Told how many more orders are done.
Advance = Callable[[int], object]
Times = tuple[datetime, datetime]

ORDERS_PER_BATCH = 100
MOST_EXAMPLES = 3

REPEAT = "Part of the file may have been imported. It is safe to import it again."
OUTCOMES = {
    "reassigned": "goes to another mechanic",
    "displaced": "its customer is offered new times",
    "stranded": "staff must settle it with the customer",
}


class Interrupted(Refusal):
    """The shop changed after the preview, and an order was refused when others had been written."""


class Summary(BaseModel):
    """What an import did, or would do."""

    new: int = 0
    changed: int = 0
    unchanged: int = 0
    new_examples: list[str] = []
    changed_examples: list[str] = []
    # The jobs that closures fall on, a line each.
    hits: list[str] = []
    note: str = ""

    @property
    def counts(self) -> str:
        return f"{self.new:,} new, {self.changed:,} changed, {self.unchanged:,} unchanged"

    @property
    def examples(self) -> list[str]:
        return [f"New: {each}" for each in self.new_examples] + [f"Changed: {each}" for each in self.changed_examples]

    def tally(self, before: T | None, after: T, describe: Callable[[T], dict[str, str]]) -> bool:
        """Counts one row, and returns whether it has to be written. `describe` gives its name first."""
        if before is None:
            self.new += 1
            if len(self.new_examples) < MOST_EXAMPLES:
                self.new_examples.append(" · ".join(filter(None, describe(after).values())))
        elif before != after:
            self.changed += 1
            if len(self.changed_examples) < MOST_EXAMPLES:
                self.changed_examples.append(_difference(describe(before), describe(after)))
        else:
            self.unchanged += 1
            return False
        return True


def reading_for(tx: Tx, name: str) -> Reading:
    name = limits.shortened(name, limits.NAME_LENGTH)
    return Reading(name=name, currency=tx.setup.currency, time_zone=tx.setup.time_zone, today=tx.local.date())


def check_still_true(tx: Tx, reading: Reading) -> None:
    if (reading.currency, reading.time_zone) != (tx.setup.currency, tx.setup.time_zone):
        raise Refusal("The shop’s currency or time zone has changed since the file was read. Import it again.")


async def preview(store: Store, contents: Contents, advance: Advance = lambda rows: None) -> Summary:
    """The import itself, left uncommitted, so it finds and refuses just what the import would."""

    async def rehearse(work: Work[Summary]) -> Summary:
        return await work(await store.begin())

    if contents.kind == "orders":
        return await _in_batches(rehearse, contents, advance)
    return await rehearse(partial(_setup, contents=contents, by=DESK))


async def apply(store: Store, contents: Contents, by: str, advance: Advance = lambda rows: None) -> Summary:
    """Orders take many transactions, so `preview` them first, while a refusal can still leave nothing written."""
    if contents.kind != "orders":
        return await store.transact(partial(_setup, contents=contents, by=by))

    async def audit(tx: Tx, action: str, detail: str) -> None:
        tx.audit(by, action, contents.reading.name, detail)

    await store.transact(partial(audit, action="import.started", detail=f"{contents.count:,} orders"))
    try:
        summary = await _in_batches(store.transact, contents, advance)
    except Refusal as refusal:
        raise Interrupted(f"{refusal}\n{REPEAT}") from None
    await store.transact(partial(audit, action="import.orders", detail=summary.counts))
    return summary


async def _in_batches(
    run: Callable[[Work[Summary]], Awaitable[Summary]], contents: Contents, advance: Advance
) -> Summary:
    summary = Summary()
    for batch in batched(contents.rows, ORDERS_PER_BATCH):
        summary = await run(partial(_orders, rows=batch, so_far=summary))
        advance(len(batch))
    return summary


async def _setup(tx: Tx, contents: Contents, by: str) -> Summary:
    check_still_true(tx, contents.reading)
    summary = _services(tx, contents, by) if contents.kind == "services" else await _closures(tx, contents, by)
    tx.audit(by, f"import.{contents.kind}", contents.reading.name, summary.counts)
    return summary


def _services(tx: Tx, contents: Contents, by: str) -> Summary:
    _check_limit(contents.count, admin.MOST_SERVICES, "services")
    rows: list[ServiceRow] = list(contents.rows)
    known, summary, describe = tx.setup.services, Summary(), partial(_describe_service, tx.setup)
    listed = {row.id for row in rows}
    unlisted = {slug(service.name): service for service in known.values() if service.id not in listed}
    for row in rows:
        # A list that has gained or lost its ids since the last import must not double each service.
        before = known.get(row.id) or unlisted.pop(slug(row.name), None)
        stated = {field: value for field, value in row._asdict().items() if value is not None}
        after = before.model_copy(update=stated | {"id": before.id}) if before else Service(**stated)
        if summary.tally(before, after, describe):
            admin.save_service(tx, after, by)
    if kept := len(known) - summary.changed - summary.unchanged:
        summary.note = f"Services that are not in the file stay as they are ({kept:,})."
    return summary


def _check_limit(count: int, most: int, what: str) -> None:
    if count > most:
        raise Refusal(f"That makes {count:,} {what}, and the limit is {most:,}.")


async def _closures(tx: Tx, contents: Contents, by: str) -> Summary:
    last_day = contents.reading.last_day
    summary = Summary(note=f"The calendar is read from today until {hours.say_day(last_day)} {last_day.year}.")
    rows: Iterable[ClosureRow] = contents.rows
    listed = {(row.start, row.end): Absence(**row._asdict()) for row in rows}
    closures = {(each.start, each.end): each for each in tx.setup.closures}
    unlisted = [each for span, each in closures.items() if span not in listed and each.end > tx.local]
    moved = _moved(unlisted, [each for span, each in listed.items() if span not in closures])
    for span, closure in listed.items():
        before = closures.pop(moved.get(span, span), None)
        if before and before.event != closure.event:
            # The day is closed for two reasons now, so moving either must not open it.
            closure.event = None
        closures[span] = closure
        summary.tally(_describe_closure(before) if before else None, _describe_closure(closure), dict)
    if kept := len(unlisted) - len(moved):
        summary.note += f" Closures that are not in the file stay ({kept:,}); /desk reopen lifts one."
    if summary.new or summary.changed:
        _check_limit(len(closures), limits.CLOSURES, "closures")
        tx.edit_setup().closures = [closures[span] for span in sorted(closures)]
        for hit in await disruption.rehome(tx, by):
            booking, plan = hit.booking, hit.booking.plan
            outcome = OUTCOMES[hit.outcome if booking.origin or hit.outcome == "reassigned" else "stranded"]
            summary.hits.append(f"{booking.id} · {hours.say_when(plan.start)} · {plan.quote.work}: {outcome}")
    return summary


def _moved(unlisted: list[Absence], new: list[Absence]) -> dict[Times, Times]:
    """Where each new closure was before. Only a later revision of the same event may open the shop again."""
    left: defaultdict[str | None, list[Absence]] = defaultdict(list)
    for closure in unlisted:
        left[closure.event].append(closure)
    moved = {}
    for closure in new:
        earlier = [each for each in left[closure.event] if (each.sequence or 0) < (closure.sequence or 0)]
        if earlier:
            old = min((abs(each.start - closure.start), each.start, each.end) for each in earlier)[1:]
            left[closure.event] = [each for each in left[closure.event] if (each.start, each.end) != old]
            moved[closure.start, closure.end] = old
    return moved


async def _orders(tx: Tx, rows: list[OrderRow], so_far: Summary) -> Summary:
    summary, today, ids = so_far.model_copy(deep=True), tx.local.date(), [order_key(row.id) for row in rows]
    known = {order.id: order for order in await tx.many(Order, ids)}
    for id, row in zip(ids, rows, strict=True):
        before = known.get(id)
        if before and before.currency != row.currency and (before.refunds or before.reported_refunded):
            raise Refusal(
                f"The order {before.number} has refunds in {before.currency}, so it cannot change to {row.currency}."
            )
        order = _updated(before, id, row, today)
        await refunds.reconcile(tx, order, row.refunded)
        if summary.tally(before, order, _describe_order):
            tx.put(order)
            if not before or before.owner != order.owner:
                owner, order.owner = order.owner, before.owner if before else ""
                orders.set_owner(tx, order, owner)
    return summary


def _updated(before: Order | None, id: str, row: OrderRow, today: date) -> Order:
    stated: dict[str, Any] = {
        "number": row.id,
        "owner": before.owner if before and before.linked else row.customer,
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


def _describe_service(setup: Setup, service: Service) -> dict[str, str]:
    return {
        "name": service.name,
        "price": setup.show(service.price) + (" plus parts" if service.plus_parts else ""),
        "time": hours.say_minutes(service.minutes),
        "description": limits.shortened(service.description, limits.NAME_LENGTH),
    }


def _describe_closure(closure: Absence) -> dict[str, str]:
    return {"closure": closure.reason, "time": rota.say_absence(closure)}


def _describe_order(order: Order) -> dict[str, str]:
    refunded = order.reported_refunded
    return {
        "number": order.number,
        "customer": order.owner,
        "total": money.show(order.total, order.currency),
        "status": "cancelled" if order.cancelled else order.status.replace("_", " "),
        "date": str(order.placed),
        "fulfilment": order.fulfilment.replace("_", " "),
        "refunds": f"{money.show(refunded, order.currency)} refunded" if refunded else "",
        "items": limits.shortened(order.items, limits.NAME_LENGTH),
    }


def _difference(before: dict[str, str], after: dict[str, str]) -> str:
    changes = [
        f"{field} {old or 'none'} → {after[field] or 'none'}" for field, old in before.items() if old != after[field]
    ]
    return " · ".join([next(iter(before.values())), *changes])
