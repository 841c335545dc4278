"""What the shop's records say about the customer just now, as far as the model may know it."""

from pydantic_core import to_json

from bot.cards import wording
from bot.cards.announce import shown_in
from bot.conversation import cases
from bot.slack.place import Place
from bot.tools._base import Visit
from bot.tools._booking import describe, describe_offer
from shop import bookings, customers, requests, rota
from shop.bookings import Booking
from shop.language import foreign_days
from shop.refunds import Refund
from shop.requests import Request

MOST_LISTED = 5


async def of(visit: Visit, *, with_glosses: bool = False) -> str:
    known = {"now": now(visit), **await records(visit)}
    if with_glosses and (glosses := foreign_days.glosses(visit.said)):
        known["day_words_in_the_message"] = glosses
    return to_json(known).decode()


def now(visit: Visit) -> str:
    return f"{visit.tx.local:%A %Y-%m-%d %H:%M}"


async def records(visit: Visit) -> dict[str, object]:
    tx, place, thread = visit.tx, visit.place, visit.thread
    customer = await customers.get(tx, visit.customer)
    refund_ids = [] if place.shared else list(dict.fromkeys([*thread.refunds, *customer.recent_refunds]))[-MOST_LISTED:]
    closed_ids = [id for id in thread.bookings if id not in customer.open_bookings][-MOST_LISTED:]
    await tx.load(
        [
            *map(Booking.key, customer.open_bookings + closed_ids),
            *map(Request.key, customer.open_requests + customer.offers),
            *map(Refund.key, refund_ids),
        ]
    )
    own, waiting = await bookings.open_for(tx, customer.id), await requests.open_for(tx, customer.id)
    offers = await requests.offers_for(tx, customer.id)
    closed = [booking for booking in await tx.many(Booking, closed_ids) if booking.customer == customer.id]
    if place.shared:
        # Others read this thread, so the model is given nothing that it should not repeat in it.
        own = [booking for booking in own if not visit.is_secret(booking)]
        waiting = [request for request in waiting if is_here(request, place) and not request.call.private]
        offers = [request for request in offers if is_here(request, place)]
    tier, case = tx.setup.tier(customer.tier), await cases.current(tx, place)
    known: dict[str, object] = {
        "closed": rota.coming_closures(tx.setup, tx.local),
        "writing": place.shared and f"{customer.id}, in a thread that others can read",
        "tier": customer.tier,
        "discount_percent": tier.discount_percent,
        "playbook": tier.playbook,
        "bikes": [str(bike) for bike in customer.bikes],
        "bookings": [describe(tx.setup, booking) for booking in own[:MOST_LISTED]],
        "more_bookings": len(own[MOST_LISTED:]),
        "closed_bookings": {booking.id: booking.status for booking in closed},
        "refunds": [
            f"{refund.shown} on {refund.order_number}: {wording.REFUND_STATUS[refund.status]}"
            for refund in await tx.many(Refund, refund_ids)
            if refund.customer == customer.id
        ],
        "waiting_for_staff": {request.id: request.proposal.summary for request in waiting},
        "offered_by_staff": [describe_offer(request) for request in offers],
        "staff_have_this_conversation": bool(case),
    }
    return {name: value for name, value in known.items() if value}


def is_here(request: Request, place: Place) -> bool:
    """Whether it was asked for in this conversation, or its card went there."""
    return place.conversation in (Place.of(request.origin).conversation, shown_in(request).conversation)
