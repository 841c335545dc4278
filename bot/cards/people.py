"""Customers as staff look them up."""

from bot.cards import jobs
from bot.cards.screens import Listing, Row, Viewer, open_button, screen
from bot.cards.wording import who
from bot.slack.blocks import section, table
from bot.slack.text import escape
from shop import bookings, customers
from shop.bookings import Booking
from shop.language.words import quoted
from shop.storage import keys
from shop.storage.tx import Tx

MOST_FOUND = 50
HISTORY_SHOWN = 30


@screen("find", "staff")
async def matches(tx: Tx, _: Viewer, query: str) -> Listing:
    found = await customers.find(tx, query, MOST_FOUND)
    rows: list[Row] = [[section(await who(tx, each.id), open_button("Open", "customer", each.id))] for each in found]
    more = f" · the first {MOST_FOUND}; type more to narrow it" if len(found) == MOST_FOUND else ""
    return Listing(
        f"*Customers matching {escape(quoted(query))}*{more}",
        {"": rows},
        if_empty="Nobody. Try the start of a name or phone number, a mention, or a booking id.",
    )


@screen("customer", "staff")
async def customer_card(tx: Tx, _: Viewer, id: str) -> Listing:
    customer = await customers.get(tx, id)
    latest = reversed(await tx.items(keys.history(id), -HISTORY_SHOWN))
    earlier = await tx.many(Booking, latest, guard=False)
    tier = customer.tier if customer.tier in tx.setup.tiers else f"{customer.tier} (removed, so no discount)"
    facts = {"Tier": tier, "Bikes": "\n".join(map(str, customer.bikes)), "Id": id}
    return Listing(
        f"*Customer* · {await who(tx, id)}",
        {
            "": [table(facts)],
            "*Open jobs*": await jobs.rows(tx, await bookings.open_for(tx, id)),
            "*Latest closed jobs*": await jobs.rows(tx, [booking for booking in earlier if not booking.is_open]),
        },
    )
