"""The tool bodies that all peers share. They call the same `shop` functions as ours, and nothing more."""

from contextvars import ContextVar
from dataclasses import dataclass
from datetime import date

from pydantic_core import to_json

from shop import availability, bookings, calendar, catalog, customers, hours
from shop.storage.store import Store

# The standard conversation calls no others. Theirs are only schemas here.
ANSWERING = ("lookup_service", "check_availability", "book_repair")


@dataclass
class Visit:
    store: Store
    customer: str
    approved_by: str | None = None
    # The last tool's, from which the shell draws its card.
    result: dict | None = None


visit = ContextVar("visit")


async def run(name, arguments):
    here = visit.get()
    here.result = await globals()[name](here, **arguments)
    return to_json(here.result).decode()


def needs_staff(name, arguments):
    if name != "book_repair":
        return False
    setup = visit.get().store.assume().setup
    return catalog.quote(setup, arguments["service_ids"], "standard").total > setup.booking_limit


async def lookup_service(here, query=""):
    tx, tier = await _begin(here)
    found = [(each, catalog.quote(tx.setup, [each.id], tier)) for each in catalog.search(tx.setup, query)]
    return {
        "services": [
            {"id": each.id, "name": each.name, "price": tx.setup.show(quote.total), "minutes": each.minutes}
            for each, quote in found
        ]
    }


async def check_availability(here, service_ids, day):
    tx, tier = await _begin(here)
    quote = catalog.quote(tx.setup, service_ids, tier)
    offer = await availability.offer(tx, quote.minutes, date.fromisoformat(day))
    slots = [{"slot_id": calendar.slot_id(start), "when": hours.say_when(start)} for start in offer.starts]
    return {"slots": slots, "service_ids": service_ids, "total": tx.setup.show(quote.total)}


async def book_repair(here, service_ids, slot_id):
    async def work(tx):
        quote = catalog.quote(tx.setup, service_ids, (await customers.get(tx, here.customer)).tier)
        start = calendar.slot_start(tx.setup, slot_id)
        calendar.check_notice(tx, start)
        booking = await bookings.draft(tx, here.customer, quote, start, bike="", origin="")
        await bookings.confirm(tx, booking, here.approved_by, by=here.customer)
        facts = {"work": quote.work, "when": hours.say_when(start), "total": tx.setup.show(quote.total)}
        return {"booking_id": booking.id, "status": booking.status, **facts}

    return await here.store.transact(work, [customers.Customer.key(here.customer)])


async def _begin(here):
    tx = await here.store.begin([customers.Customer.key(here.customer)])
    return tx, (await customers.get(tx, here.customer)).tier
