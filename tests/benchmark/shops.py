"""Makes the sample shop larger, by storing what years of business would have stored."""

import asyncio
import itertools
from datetime import timedelta
from functools import partial

from shop import bookings, catalog, customers, hours, orders
from shop.bookings import Booking
from shop.customers import Contact, Customer
from shop.language.words import order_key
from shop.plans import Plan
from shop.setup import Mechanic, Service
from shop.storage import keys

PER_COMMIT = 500
JOBS_PER_CUSTOMER = 5
JOB = "tune-up-basic"
PARTS = ("Brake", "Chain", "Wheel", "Fork", "Hub", "Headset", "Cable", "Tire", "Shifter", "Crank", "Motor")
WORK = ("Adjustment", "Replacement", "Cleaning", "Inspection", "Fitting", "Rebuild", "Upgrade")


def service_name(number):
    return f"{PARTS[number % len(PARTS)]} {WORK[number % len(WORK)]} {number}"


async def widen(stage, services, mechanics):
    async def work(tx):
        setup = tx.edit_setup()
        for number in range(len(setup.services), services):
            id, name = f"s{number}", service_name(number)
            setup.services[id] = Service(id=id, name=name, price=2500, minutes=30, description=f"{name}, as needed")
        for number in range(len(setup.mechanics), mechanics):
            setup.mechanics[f"mechanic {number}"] = Mechanic(name=f"Mechanic {number}")

    await stage.store.transact(work)


async def add_orders(stage, count):
    async def work(numbers, tx):
        for number in numbers:
            facts = {"total": 12900, "currency": "USD", "status": "paid", "placed": tx.local.date(), "items": "Helmet"}
            order = orders.Order(id=order_key(f"S-{number}"), number=f"S-{number}", owner="", **facts)
            orders.set_owner(tx, order, f"buyer{number // 3}@example.com")

    await _in_batches(stage, work, range(count))


async def fill_calendar(stage, days):
    """Books every mechanic solid from today. Returns the number of bookings."""
    tx = await stage.store.begin()
    slots = list(_slots(tx.setup, (tx.local.date() + timedelta(days=offset) for offset in range(days))))
    await _in_batches(stage, partial(_store_jobs, "booked"), enumerate(slots))
    return len(slots)


async def add_past_jobs(stage, count):
    tx = await stage.store.begin()
    slots = _slots(tx.setup, (tx.local.date() - timedelta(days=offset) for offset in itertools.count(1)))
    await _in_batches(stage, partial(_store_jobs, "collected"), enumerate(itertools.islice(slots, count), 10**7))


def _slots(setup, days):
    minutes = setup.services[JOB].minutes
    for day in days:
        for (opens, closes), mechanic in itertools.product(hours.open_spans(setup, day), setup.mechanics):
            for minute in range(opens, closes - minutes + 1, minutes + setup.buffer_minutes):
                yield hours.at(day, minute), mechanic


async def _store_jobs(status, slots, tx):
    quote = catalog.quote(tx.setup, [JOB], "standard")
    owners = {number: f"{customers.WALK_IN}-{number // JOBS_PER_CUSTOMER:05X}" for number, _ in slots}
    await tx.load(kind.key(owner) for owner in set(owners.values()) for kind in (Customer, Contact))
    for number, (start, mechanic) in slots:
        customer, id = await customers.get(tx, owners[number]), f"{bookings.LETTER}-{number:05X}"
        if number % JOBS_PER_CUSTOMER == 0:
            await customers.save_contact(
                tx, Contact(id=customer.id, name=f"Rider {number}", phone=f"555{number:08}", walk_in=True)
            )
        plan = Plan(quote=quote, start=start, mechanic=mechanic)
        await bookings.save(tx, booking := Booking(id=id, customer=customer.id, origin="", status=status, plan=plan))
        customer.open_bookings += [id] * booking.is_open
        tx.put(customer)
        tx.do("RPUSH", keys.BOOKINGS, id)
        tx.do("RPUSH", keys.history(customer.id), id)
        tx.audit(customer.id, "booking.booked", id)


async def _in_batches(stage, work, items):
    items = iter(items)
    while batch := list(itertools.islice(items, PER_COMMIT)):
        await stage.store.transact(partial(work, batch))
    # So much writing sets off a rewrite of the append-only file, which is no part of what is timed next.
    while (await stage.redis.info("persistence"))["aof_rewrite_in_progress"]:  # noqa: ASYNC110
        await asyncio.sleep(0.1)
