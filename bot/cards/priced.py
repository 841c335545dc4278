"""Cards of prices and free times. Each follows the price list and the hours for a week, and is then retired."""

from collections.abc import Sequence
from datetime import date, datetime, timedelta
from hashlib import sha256
from typing import Annotated, Literal, cast

from pydantic import BaseModel, Field

from bot.cards import choices
from bot.cards.service_menu import service_menu
from bot.slack.blocks import Card
from bot.slack.desk import Desk
from bot.slack.live import live_card
from shop import catalog, events, hours
from shop.bookings import Booking
from shop.catalog import Quote
from shop.customers import Customer
from shop.errors import Refusal
from shop.setup import Setup
from shop.storage import keys
from shop.storage.lanes import unique_id
from shop.storage.record import Record
from shop.storage.tx import Tx

# Were they followed for ever, a new price would cost an edit for everyone who ever asked for it.
FOLLOWED_FOR = timedelta(days=7)
KEPT_FOR = FOLLOWED_FOR + timedelta(days=1)
UPDATED = Card("⚠️ This has changed since I sent it.")
RETIRED = Card("_What was here is out of date. Ask me again for today’s prices and times._")


class Prices(BaseModel):
    """Some services, with their prices."""

    of: Literal["prices"] = "prices"
    service_ids: list[str]

    async def draw(self, tx: Tx, customer: Customer) -> Card:
        services = [tx.setup.services[id] for id in self.service_ids if id in tx.setup.services]
        return choices.matches(tx.setup, customer, services) if services else RETIRED


class PriceList(BaseModel):
    """One page of all the services."""

    of: Literal["price list"] = "price list"
    category: str = ""
    page: int = 0
    chosen: list[str] = []
    slot_id: str = ""
    bike_label: str = ""

    async def draw(self, tx: Tx, customer: Customer) -> Card:
        return service_menu(tx.setup, customer, **self.model_dump(exclude={"of"}))


class Times(BaseModel):
    """The calendar is not watched, or each booking would redraw everyone's times. A press checks that one is free."""

    of: Literal["times"] = "times"
    starts: Sequence[datetime]
    later: date | None = None
    service_ids: list[str] = []
    bike_label: str = ""
    # The booking to move, and whether its work changes too.
    booking_id: str = ""
    changing_work: bool = False

    async def draw(self, tx: Tx, customer: Customer) -> Card:
        setup, ids = tx.setup, self.service_ids
        starts = [start for start in self.starts if _is_open_at(setup, start)]
        if self.starts and not starts:
            return RETIRED
        quote: Quote | None = None
        if self.booking_id:
            booking = await tx.need(Booking, self.booking_id)
            if booking.status not in ("pending", "booked"):
                return RETIRED
            earlier = booking.plan.quote
            quote = catalog.quote(setup, ids, "", earlier) if self.changing_work else earlier
        elif ids:
            quote = catalog.quote(setup, ids, customer.tier)
        return choices.times(
            setup, customer.id, starts, quote, **self.model_dump(exclude={"of", "starts", "service_ids"})
        )


class PricedCard(Record):
    """What one such card is drawn from."""

    kind = "priced"
    lifetime = KEPT_FOR

    customer: str
    # A copy, since the customer's own record changes with every booking.
    tier: str
    shows: Annotated[Prices | PriceList | Times, Field(discriminator="of")]
    first_said: str
    until: datetime


# Writing these changes nothing in the shop.
KEYS = (PricedCard.key(""), keys.mark("priced", ""))


async def show(tx: Tx, customer: Customer, shows: Prices | PriceList | Times) -> Card:
    said, until = _digest(await shows.draw(tx, customer)), tx.now + FOLLOWED_FOR
    id, index = unique_id(), _shown_to(customer.id)
    tx.put(PricedCard(id=id, customer=customer.id, tier=customer.tier, shows=shows, first_said=said, until=until))
    tx.do("ZREMRANGEBYSCORE", index, 0, (tx.now - KEPT_FOR).timestamp())
    tx.do("ZADD", index, tx.now.timestamp(), id)
    tx.do("EXPIRE", index, int(KEPT_FOR.total_seconds()))
    return priced_card.of(id)


@live_card("priced", PricedCard)
async def priced_card(desk: Desk, tx: Tx, id: str) -> Card:
    kept = await tx.get(PricedCard, id)
    if not kept or not tx.is_before(kept.until):
        return RETIRED
    tx.depend_on(keys.SETUP_REVISION)
    try:
        card = await kept.shows.draw(tx, Customer(id=kept.customer, tier=kept.tier))
    except Refusal:
        # One of its services has been removed.
        return RETIRED
    return card if card is RETIRED or _digest(card) == kept.first_said else card.after(UPDATED)


async def follow_tier(tx: Tx, event: events.TierChanged) -> None:
    tier = (await tx.need(Customer, event.id)).tier
    for kept in await _all_of(tx, event.id):
        kept.tier = tier
        tx.put(kept)


async def erase(tx: Tx, event: events.CustomerForgotten) -> None:
    for kept in await _all_of(tx, event.id):
        tx.delete(kept)
    tx.do("DEL", _shown_to(event.id))


async def _all_of(tx: Tx, customer: str) -> list[PricedCard]:
    ids = await tx.redis.zrange(_shown_to(customer), 0, -1)
    return await tx.many(PricedCard, [id.decode() for id in cast(list[bytes], ids)])


def _is_open_at(setup: Setup, start: datetime) -> bool:
    return any(opens <= hours.minute_of(start) < closes for opens, closes in hours.open_spans(setup, start.date()))


def _digest(card: Card) -> str:
    return sha256(card.text.encode()).hexdigest()[:12]


def _shown_to(customer: str) -> str:
    return keys.mark("priced", customer)
