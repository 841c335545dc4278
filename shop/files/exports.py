"""The shop's records as CSV, read a batch at a time so that a long history holds nothing up."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from datetime import datetime
from itertools import islice

from shop.audit import Event
from shop.bookings import Booking
from shop.customers import Contact
from shop.files.reading import batched
from shop.files.spreadsheet import csv_lines
from shop.language import money
from shop.refunds import Refund
from shop.setup import Setup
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
    currency = setup.currency
    for batch in batched(setup.services.values(), BATCH):
        yield [
            (s.id, s.name, money.plain(s.price, currency), s.minutes, s.plus_parts, s.description, currency)
            for s in batch
        ]
        await asyncio.sleep(0)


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
            money.plain(booking.plan.quote.total, setup.currency),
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
    events = map(Event.model_validate_json, entries)
    return [(_iso(tx.setup, event.at), event.actor, event.action, event.subject, event.detail) for event in events]


def _listed(key: str, rows: Callable[[Tx, list[str]], Awaitable[Rows]]) -> Callable[[Store], AsyncIterator[Rows]]:
    async def batches(store: Store) -> AsyncIterator[Rows]:
        for first in range(0, await store.redis.llen(key), BATCH):
            # A transaction keeps all that it reads, so each batch gets its own.
            tx = store.assume() if first else await store.begin()
            yield await rows(tx, await tx.items(key, first, first + BATCH - 1))

    return batches


async def _names(tx: Tx, customers: set[str]) -> dict[str, str]:
    return {contact.id: contact.name for contact in await tx.many(Contact, customers)}


def _iso(setup: Setup, moment: datetime) -> str:
    """A naive time is on the shop's wall clock."""
    return moment.replace(tzinfo=moment.tzinfo or setup.zone).astimezone(setup.zone).isoformat(timespec="seconds")


_EXPORTS: dict[str, tuple[str, Callable[[Store], AsyncIterator[Rows]]]] = {
    "services": ("id name price minutes plus_parts description currency", _services),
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
