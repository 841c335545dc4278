"""The shop's records as CSV, read a batch at a time so that a long history holds nothing up."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from datetime import datetime
from itertools import islice

from shop import customers
from shop.audit import AuditEntry
from shop.bookings import Booking
from shop.customers import Contact, Customer
from shop.files.reading import batched
from shop.files.spreadsheet import csv_lines
from shop.language import money
from shop.refunds import Refund
from shop.setup import STANDARD_TIER, Service, Setup
from shop.storage import keys
from shop.storage.store import Store
from shop.storage.tx import Tx

BATCH = 100

Rows = list[tuple[object, ...]]


async def csv_text(store: Store, what: str) -> AsyncIterator[str]:
    """The file in pieces, header first. Records come oldest first."""
    columns, batches = _EXPORTS[what]
    header = columns.split()
    yield "".join(csv_lines(header, []))
    async for rows in batches(store):
        yield "".join(islice(csv_lines(header, rows), 1, None))


async def _services(store: Store) -> AsyncIterator[Rows]:
    setup = (await store.begin()).setup
    for batch in batched(setup.services.values(), BATCH):
        yield [_service(each, setup.currency) for each in batch]
        await asyncio.sleep(0)


def _service(service: Service, currency: str) -> tuple[object, ...]:
    price = "POA" if service.price_kind == "unknown" else money.plain(service.price, currency)
    upper = money.plain(service.price_to, currency) if service.price_to else None
    return (
        *(service.id, service.name, price, service.minutes, service.plus_parts, service.description, currency),
        *(service.category, service.price_kind == "from", upper, service.price_note),
    )


async def _customers(store: Store) -> AsyncIterator[Rows]:
    """One row for each bike, and one for a customer who has none."""
    ids: set[str] = set()
    for kind in (Contact, Customer):
        prefix = kind.key("")
        ids |= {key.decode().removeprefix(prefix) async for key in store.redis.scan_iter(f"{prefix}*", 1000)}
    for batch in batched(sorted(ids), BATCH):
        tx, rows = store.assume(), Rows()
        await tx.load(kind.key(id) for id in batch for kind in (Contact, Customer))
        for id in batch:
            contact, customer = await tx.get(Contact, id) or Contact(id=id), await customers.get(tx, id)
            person = (id, contact.name, contact.email, contact.phone, customer.tier)
            bikes = [(bike.label, bike.make, bike.model, bike.notes) for bike in customer.bikes]
            # All that is left of a forgotten customer is their id.
            if bikes or contact.search_words or customer.tier != STANDARD_TIER:
                rows += [(*person, *bike) for bike in bikes or [("", "", "", "")]]
        yield rows


async def _bookings(tx: Tx, ids: list[str]) -> Rows:
    bookings, setup = await tx.many(Booking, ids), tx.setup
    names = await _names(tx, {booking.customer for booking in bookings})
    return [
        (
            booking.id,
            booking.status,
            booking.customer,
            _iso(setup, booking.plan.start),
            " ".join(booking.plan.quote.service_ids),
            None if booking.plan.quote.unpriced else money.plain(booking.plan.quote.total, setup.currency),
            setup.currency,
            names.get(booking.customer),
            booking.bike,
            booking.plan.quote.work,
            booking.plan.quote.minutes,
            setup.mechanic_name(booking.plan.mechanic),
            booking.approved_by,
            booking.displaced,
        )
        for booking in bookings
    ]


async def _refunds(tx: Tx, ids: list[str]) -> Rows:
    refunds = await tx.many(Refund, ids)
    names = await _names(tx, {refund.customer for refund in refunds})
    return [
        (
            refund.id,
            refund.status,
            refund.order_number,
            money.plain(refund.amount, refund.currency),
            refund.currency,
            refund.customer,
            names.get(refund.customer),
            _iso(tx.setup, refund.asked),
            refund.reason,
            refund.approved_by,
            refund.paid_by,
        )
        for refund in refunds
    ]


async def _audit(tx: Tx, entries: list[str]) -> Rows:
    events = map(AuditEntry.model_validate_json, entries)
    return [(_iso(tx.setup, event.at), event.actor, event.action, event.subject, event.detail) for event in events]


def _listed(key: str, rows: Callable[[Tx, list[str]], Awaitable[Rows]]) -> Callable[[Store], AsyncIterator[Rows]]:
    async def batches(store: Store) -> AsyncIterator[Rows]:
        for first in range(0, await store.redis.llen(key), BATCH):
            # A transaction keeps all that it reads, so each batch gets its own.
            tx = store.assume() if first else await store.begin()
            yield await rows(tx, await tx.items(key, first, first + BATCH - 1))

    return batches


async def _names(tx: Tx, ids: set[str]) -> dict[str, str]:
    return {contact.id: contact.name for contact in await tx.many(Contact, ids)}


def _iso(setup: Setup, moment: datetime) -> str:
    """A naive time is on the shop's wall clock."""
    return moment.replace(tzinfo=moment.tzinfo or setup.zone).astimezone(setup.zone).isoformat(timespec="seconds")


_EXPORTS: dict[str, tuple[str, Callable[[Store], AsyncIterator[Rows]]]] = {
    "services": (
        "id name price minutes plus_parts description currency category from_price price_to price_note",
        _services,
    ),
    "customers": ("id name email phone tier bike make model bike_notes", _customers),
    "bookings": (
        "id status customer start services total currency name bike work minutes mechanic approved_by needs_new_time",
        _listed(keys.BOOKINGS, _bookings),
    ),
    "refunds": (
        "id status order_id amount currency customer name asked reason approved_by paid_by",
        _listed(keys.REFUNDS, _refunds),
    ),
    "audit": ("at actor action subject detail", _listed(keys.AUDIT, _audit)),
}
KINDS = tuple(_EXPORTS)
