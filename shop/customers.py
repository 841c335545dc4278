"""Customers, their bikes, and how to find them."""

import re
from typing import cast

from pydantic import BaseModel

from shop import events
from shop.errors import Refusal
from shop.language.words import folded
from shop.setup import STANDARD_TIER
from shop.storage import keys
from shop.storage.record import ID_LETTERS, Record, new_id
from shop.storage.tx import Tx

MOST_BIKES = 20
WALK_IN = "P"
# The end of a phone number, which is the same with any country or area code before it.
LOCAL_DIGITS = 7

_EMAIL = re.compile(r"(?:[^<>@]*<)?(?:mailto:)?([^\s@<>,;:]+@[^\s@<>,;]+\.[^\s@<>,;]+)>?")
# Without the digit, Ursula and WALTER would be Slack users.
_ID = re.compile(rf"<?@?(U[A-Z0-9]{{1,20}}|(?=.*\d)[UWuw][A-Za-z0-9]{{2,20}}|{WALK_IN}-[{ID_LETTERS}]{{5}})>?")
_SLACK_USER = re.compile(r"[UW][A-Z0-9]+")
_SURELY_AN_ID = re.compile(r"<?@|[UW](?=.*\d)\w{8}", re.IGNORECASE)


class Bike(BaseModel):
    label: str
    make: str = ""
    model: str = ""
    notes: str = ""

    def __str__(self) -> str:
        kind = f"{self.make} {self.model}".strip()
        return f"{self.label} ({kind})" if kind else self.label


class Customer(Record):
    """Every booking and refund rewrites this, so two of them cannot both slip under a limit."""

    kind = "customer"

    tier: str = STANDARD_TIER
    bikes: list[Bike] = []
    open_bookings: list[str] = []
    open_requests: list[str] = []
    # Requests for which staff offered another time. Some may have lapsed.
    offers: list[str] = []
    recent_refunds: list[str] = []

    def bike(self, label: str) -> Bike | None:
        return next((bike for bike in self.bikes if _plain(bike.label) == _plain(label)), None)

    def keep(self, bike: Bike) -> Bike:
        """Adds the bike, or adds to what is known of it."""
        if known := self.bike(bike.label):
            self.bikes[self.bikes.index(known)] = bike = known.model_copy(update=bike.model_dump(exclude_defaults=True))
        elif len(self.bikes) < MOST_BIKES:
            self.bikes.append(bike)
        else:
            raise Refusal(f"The desk keeps up to {MOST_BIKES} bikes for each customer.")
        return bike

    def describe_bike(self, label: str | None) -> str:
        if not label:
            return str(self.bikes[0]) if len(self.bikes) == 1 else ""
        return str(self.bike(label) or label)


class Contact(Record):
    kind = "contact"

    name: str = ""
    phone: str = ""
    email: str = ""
    # They have no Slack account, so the desk cannot write to them.
    walk_in: bool = False

    @property
    def search_words(self) -> set[str]:
        # O’Brien is found by "obrien" and by "brien".
        names = re.findall(r"\w+", folded(self.name + " " + re.sub("['’]", " ", self.name)))
        return {*names, _digits(self.phone), _local(self.phone), self.email} - {""}


async def get(tx: Tx, id: str) -> Customer:
    return await tx.get(Customer, id) or Customer(id=id)


async def is_walk_in(tx: Tx, id: str) -> bool:
    contact = await tx.get(Contact, id, guard=False)
    return bool(contact and contact.walk_in)


def is_slack_user(id: str) -> bool:
    """For an id that was typed or imported, of which there may be no record yet."""
    return bool(_SLACK_USER.fullmatch(id))


def email_in(text: str) -> str:
    """The address in `Zoe <Zoe@example.com>`, in lower case, or nothing."""
    match = _EMAIL.fullmatch(text.lower()) if len(text) < 300 else None
    return match[1] if match else ""


def id_in(text: str, *, beyond_doubt: bool = False) -> str:
    """The customer id that the text is, or nothing. A short one might also be a name or a till's number."""
    match = _ID.fullmatch(text)
    return match[1].upper() if match and (not beyond_doubt or _SURELY_AN_ID.match(text)) else ""


async def remember_bike(tx: Tx, id: str, bike: Bike) -> Bike:
    customer = await get(tx, id)
    bike = customer.keep(bike)
    tx.put(customer)
    return bike


async def set_tier(tx: Tx, id: str, tier: str, by: str) -> None:
    if tier not in tx.setup.tiers:
        raise Refusal(f"There is no tier “{tier}”. There are: {', '.join(tx.setup.tiers)}.")
    customer = await get(tx, id)
    customer.tier = tier
    tx.put(customer)
    tx.audit(by, "customer.tier", id, tier)
    tx.emit(events.TierChanged(id))


async def save_contact(tx: Tx, contact: Contact) -> None:
    if contact.email and not contact.walk_in and not await tx.get(Contact, contact.id):
        await _take_over_import(tx, contact)
    await drop_contact(tx, contact.id)
    tx.put(contact)
    for word in contact.search_words:
        tx.do("ZADD", keys.NAMES, 0, f"{word} {contact.id}")


async def _take_over_import(tx: Tx, contact: Contact) -> None:
    """Someone who was imported by e-mail address has come to Slack, and their bikes come with them."""
    [imported] = await recognise(tx, [Contact(id="", email=contact.email)])
    if not imported or not imported.walk_in:
        return
    earlier, customer = await get(tx, imported.id), await get(tx, contact.id)
    customer.bikes = [*customer.bikes, *(bike for bike in earlier.bikes if not customer.bike(bike.label))][:MOST_BIKES]
    if customer.tier == STANDARD_TIER:
        customer.tier = earlier.tier
    contact.phone = contact.phone or imported.phone
    tx.put(customer)
    # Jobs booked at the counter still point at the walk-in's record.
    if not await tx.items(keys.history(imported.id), 0, 0):
        tx.delete(earlier)
        await drop_contact(tx, imported.id)


async def recognise(tx: Tx, people: list[Contact]) -> list[Contact | None]:
    """Who each one is already: by id, else by e-mail address, else by name and phone number together."""
    async with tx.redis.pipeline(transaction=False) as pipeline:
        for each in people:
            for word in (each.email, _local(each.phone) or max(sorted(each.search_words), key=len, default="")):
                pipeline.zrangebylex(keys.NAMES, f"[{word} ", f"({word}!")
        found = [[member.decode().rpartition(" ")[2] for member in members] for members in await pipeline.execute()]
    await tx.load(Contact.key(id) for ids in (*found, [each.id for each in people]) for id in ids)
    recognised = []
    for each, by_email, by_name in zip(people, found[::2], found[1::2], strict=True):
        candidates = await tx.many(Contact, [each.id] if each.id else by_email + by_name, guard=False)
        same = [known for known in candidates if each.id or _same_person(each, known)]
        recognised.append(min(same, key=lambda known: known.walk_in, default=None))
    return recognised


def _same_person(one: Contact, other: Contact) -> bool:
    if one.email and other.email:
        return one.email == other.email
    same_phone = _same_line(_digits(one.phone), _digits(other.phone)) and bool(one.phone) == bool(other.phone)
    # A name alone is too little to tell someone's Slack account by.
    return folded(one.name) == folded(other.name) and same_phone and bool(one.phone or other.walk_in)


async def drop_contact(tx: Tx, id: str) -> None:
    if contact := await tx.get(Contact, id):
        tx.delete(contact)
        for word in contact.search_words:
            tx.do("ZREM", keys.NAMES, f"{word} {id}")


async def walk_in(tx: Tx, name: str, phone: str) -> str:
    """The id of a customer with no Slack account. The same name and number are the same person."""
    for known in await find(tx, _digits(phone)) if _digits(phone) else ():
        if (known.name.casefold(), _digits(known.phone)) == (name.casefold(), _digits(phone)):
            return known.id
    contact = Contact(id=new_id(WALK_IN), name=name, phone=phone, walk_in=True)
    await save_contact(tx, contact)
    return contact.id


async def find(tx: Tx, query: str, most: int = 10) -> list[Contact]:
    """Customers whose name, phone number or e-mail address has words that start as the query's do."""
    if "@" in query:
        return await _starting_with(tx, [query.strip().casefold()], most)
    if re.search(r"[^\W\d]", query):
        return await _starting_with(tx, re.findall(r"\w+", folded(query)), most)
    number = _digits(query)
    return await _starting_with(tx, [number], most) or [
        each for each in await _starting_with(tx, [_local(number)], most) if _same_line(number, _digits(each.phone))
    ]


async def _starting_with(tx: Tx, wanted: list[str], most: int) -> list[Contact]:
    if not any(wanted):
        return []
    prefix = b"[" + max(wanted, key=len).encode()
    members = cast(list[bytes], await tx.redis.zrangebylex(keys.NAMES, prefix, prefix + b"\xff", 0, 200))
    ids = dict.fromkeys(member.decode().rpartition(" ")[2] for member in members)
    return [
        contact
        for contact in await tx.many(Contact, ids, guard=False)
        if all(any(word.startswith(part) for word in contact.search_words) for part in wanted)
    ][:most]


def _plain(label: str) -> str:
    return re.sub(r"^(the|my) |(?<=.) bike$", "", " ".join(label.casefold().split()))


def _digits(phone: str) -> str:
    return re.sub(r"\D", "", phone)


def _local(phone: str) -> str:
    return f"…{digits[-LOCAL_DIGITS:]}" if len(digits := _digits(phone)) >= LOCAL_DIGITS else ""


def _same_line(one: str, other: str) -> bool:
    """Either may leave out a code, or have a 0 in its place, but they may not disagree."""
    return one.endswith(other.lstrip("0")) or other.endswith(one.lstrip("0"))
