"""Customers and their bikes, into the shop."""

from shop import customers, events
from shop.customers import Contact, Customer
from shop.errors import Refusal
from shop.files.imports.summary import Summary
from shop.files.rows import CustomerRow
from shop.language.words import quoted, slug
from shop.setup import STANDARD_TIER
from shop.storage.record import new_id
from shop.storage.tx import Tx

Person = tuple[Contact, Customer]


async def import_customers(tx: Tx, rows: list[CustomerRow], by: str, *, listing: bool) -> Summary:
    summary = Summary()
    listed = [Contact(id=row.id, name=row.name, email=row.email, phone=row.phone) for row in rows]
    known = await customers.recognise(tx, listed)
    unused = await _unused_ids(tx, len(rows))
    ids = [(contact or each).id or unused.pop() for each, contact in zip(listed, known, strict=True)]
    await tx.load(kind.key(id) for id in ids for kind in (Customer, Contact))
    for id, row in zip(ids, rows, strict=True):
        contact, customer = await tx.get(Contact, id), await tx.get(Customer, id)
        before = contact or Contact(id=id, walk_in=not customers.is_slack_user(id)), customer or Customer(id=id)
        after = _updated(tx, before, row)
        if summary.tally(before if contact or customer else None, after, _describe if listing else None):
            tx.put(after[1])
            if after[0] != before[0]:
                await customers.save_contact(tx, after[0])
            if after[1].tier != before[1].tier:
                tx.audit(by, "customer.tier", id, after[1].tier)
                # A walk-in has no cards, and a long file may have thousands of them.
                if customer and not after[0].walk_in:
                    tx.emit(events.TierChanged(id))
    return summary


async def _unused_ids(tx: Tx, count: int) -> set[str]:
    """Among thousands of new ids one is likely to be taken, and its owner must not be written over."""
    ids: set[str] = set()
    while len(ids) < count:
        ids |= {new_id(customers.WALK_IN) for _ in range(count - len(ids))}
        for kind in (Contact, Customer):
            ids -= {taken.id for taken in await tx.many(kind, ids, guard=False)}
    return ids


def _updated(tx: Tx, before: Person, row: CustomerRow) -> Person:
    """An empty cell leaves what is known."""
    stated = {"name": row.name, "email": row.email, "phone": row.phone}
    contact = before[0].model_copy(update={field: value for field, value in stated.items() if value})
    customer = before[1].model_copy(deep=True)
    if row.tier and slug(row.tier) not in (customer.tier, *tx.setup.tiers):
        tiers = ", ".join(tx.setup.tiers)
        raise Refusal(f"{quoted(row.name)} has the tier {quoted(row.tier)}, and the shop’s tiers are: {tiers}.")
    customer.tier = slug(row.tier) or customer.tier
    for bike in row.bikes:
        customer.keep(bike)
    return contact, customer


def _describe(person: Person) -> dict[str, str]:
    contact, customer = person
    return {
        "name": contact.name or ("" if contact.walk_in else contact.id),
        "e-mail": contact.email,
        "phone": contact.phone,
        "tier": "" if customer.tier == STANDARD_TIER else customer.tier,
        "bikes": ", ".join(f"{bike}: {bike.notes}" if bike.notes else str(bike) for bike in customer.bikes),
    }
