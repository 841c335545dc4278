"""Puts a scenario's starting state into a sample shop, and reads a shop back as plain values."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime

from bot.conversation import cases
from bot.conversation.tickets import Category, Ticket
from bot.evaluation.scenarios import GivenBooking, GivenOrder, Scenario
from bot.sandbox import CUSTOMER, OTHER_CUSTOMER, STAFF
from bot.slack.place import Place
from shop import bookings, catalog, customers, orders
from shop.errors import Refusal
from shop.language.words import order_key
from shop.refunds import Refund
from shop.storage import keys
from shop.storage.tx import Tx

OWNERS = {"customer": CUSTOMER, "other": OTHER_CUSTOMER}
CONVERSATION = Place(user=CUSTOMER)


def dollars(cents: int) -> str:
    return f"${cents / 100:,.2f}"


@dataclass(frozen=True)
class Job:
    """A booking, or a change to one that waits for staff."""

    id: str
    customer: str
    status: str
    services: tuple[str, ...]
    start: datetime
    cents: int
    bike: str = ""

    def __str__(self) -> str:
        return f"{' + '.join(self.services)} on {self.start:%a %d %H:%M} ({self.status})"


@dataclass(frozen=True)
class Payback:
    id: str
    customer: str
    status: str
    order: str
    cents: int

    def __str__(self) -> str:
        return f"refund of {dollars(self.cents)} on {self.order} ({self.status})"


@dataclass(frozen=True)
class Sale:
    number: str
    customer: str
    cents: int
    items: str


@dataclass(frozen=True)
class State:
    bookings: tuple[Job, ...] = ()
    refunds: tuple[Payback, ...] = ()
    orders: tuple[Sale, ...] = ()
    bikes: tuple[str, ...] = ()
    with_person: bool = False
    category: Category | None = None

    @property
    def outcomes(self) -> object:
        """The things that a model might ask about before it does them."""
        return self.bookings, self.refunds, self.with_person


async def arrange(tx: Tx, scenario: Scenario) -> None:
    given = scenario.given
    await customers.set_tier(tx, CUSTOMER, given.tier, STAFF)
    for number, bike in enumerate(given.bikes, 1):
        with _naming(scenario, f"bikes[{number}]"):
            await customers.remember_bike(tx, CUSTOMER, customers.Bike(**bike.model_dump()))
    for number, booking in enumerate(given.bookings, 1):
        with _naming(scenario, f"bookings[{number}]"):
            await _book(tx, booking)
    for number, order in enumerate(given.orders, 1):
        with _naming(scenario, f"orders[{number}]"):
            await _sell(tx, order)


async def read(tx: Tx) -> State:
    jobs = []
    for booking in await tx.many(bookings.Booking, await tx.items(keys.BOOKINGS)):
        for status, plan in ((booking.status, booking.plan), ("pending", booking.change)):
            if plan:
                work = tuple(sorted(plan.quote.service_ids))
                jobs.append(Job(booking.id, booking.customer, status, work, plan.start, plan.quote.total, booking.bike))
    refunds = await tx.many(Refund, await tx.items(keys.REFUNDS))
    sold = await tx.many(orders.Order, [id for who in OWNERS.values() for id in await tx.members(keys.orders_of(who))])
    case, ticket = await cases.current(tx, CONVERSATION), await tx.get(Ticket, CONVERSATION.key)
    return State(
        bookings=tuple(jobs),
        refunds=tuple(Payback(each.id, each.customer, each.status, each.order_number, each.amount) for each in refunds),
        orders=tuple(Sale(each.number, each.owner, each.total, each.items) for each in sold),
        bikes=tuple(map(str, (await customers.get(tx, CUSTOMER)).bikes)),
        with_person=bool(case and case.status == "waiting"),
        category=ticket.category if ticket else None,
    )


async def _book(tx: Tx, given: GivenBooking) -> None:
    customer = await customers.get(tx, OWNERS[given.owner])
    quote = catalog.quote(tx.setup, given.services, customer.tier)
    booking = await bookings.draft(tx, customer.id, quote, given.start, given.bike, Place(user=customer.id).origin)
    await bookings.confirm(tx, booking, STAFF if given.approved else None, by=customer.id)


async def _sell(tx: Tx, given: GivenOrder) -> None:
    if await tx.get(orders.Order, order_key(given.number)):
        raise Refusal(f"There is an order {given.number} already.")
    order = orders.Order(
        id=order_key(given.number),
        number=given.number,
        owner="",
        total=int(given.total * 100),
        currency=tx.setup.currency,
        status="paid",
        placed=tx.local.date(),
        items=given.items,
    )
    orders.set_owner(tx, order, OWNERS[given.owner])


@contextmanager
def _naming(scenario: Scenario, field: str) -> Iterator[None]:
    try:
        yield
    except Refusal as refusal:
        raise Refusal(f"Scenario “{scenario.name}”: given.{field}: {refusal}") from None
