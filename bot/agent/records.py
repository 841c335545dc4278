"""Holds a model's prose against the shop's records, and says what they show when the prose will not do."""

from functools import lru_cache

from bot.agent.factcheck import BookingFact, Facts, PriceList, RefundFact, unsupported
from bot.cards import choices, wording
from bot.conversation import cases
from bot.slack.blocks import Card
from bot.slack.text import escape
from bot.tools._base import Visit
from shop import catalog, customers, requests
from shop.bookings import Booking
from shop.refunds import Refund
from shop.setup import Setup

MOST_SHOWN = 3


async def objection(visit: Visit, text: str) -> str | None:
    """What the records do not support, if anything. They are read under guard, so a late decision counts."""
    tx, setup = visit.tx, visit.tx.setup
    customer = await customers.get(tx, visit.customer)
    bookings, refunds = await _records(visit)
    prices, notes = _catalog(setup)
    offers = await requests.offers_for(tx, customer.id)
    facts = Facts(
        currency=setup.currency,
        now=tx.local,
        prices=prices,
        discount_percent=setup.tier(customer.tier).discount_percent,
        tier_discounts=[tier.discount_percent for tier in setup.tiers.values()],
        hours=setup.hours,
        offered=[*visit.thread.offered, *(request.offer for request in offers if request.offer)],
        bookings=[_fact(booking) for booking in bookings],
        refunds=[RefundFact(each.id, each.status, each.order_number, each.amount) for each in refunds],
        amounts=[
            *visit.thread.amounts,
            *(booking.change.quote.total for booking in bookings if booking.change),
        ],
        limits=(setup.booking_limit, setup.refund_limit),
        with_staff=bool(customer.open_requests or await cases.current(tx, visit.place)),
        knows_cancelled_order=visit.thread.knows_cancelled_order,
        estimate_open=any(booking.estimate for booking in bookings),
        notes=f"{notes}\n{setup.tier(customer.tier).playbook}",
    )
    return unsupported(text, facts)


async def instead(visit: Visit) -> Card:
    setup, customer = visit.tx.setup, await customers.get(visit.tx, visit.customer)
    bookings, refunds = await _records(visit)
    if visit.place.shared:
        bookings, refunds = [booking for booking in bookings if booking.id in visit.thread.bookings], []
    lines = [wording.booking_line(setup, booking) for booking in bookings[-MOST_SHOWN:]]
    lines += [
        f"Refund of {each.shown} on {escape(each.order_number)}: {wording.REFUND_STATUS[each.status]}"
        for each in refunds[-MOST_SHOWN:]
    ]
    for service in catalog.named_in(setup, visit.said)[:MOST_SHOWN]:
        quote = catalog.quote(setup, [service], customer.tier)
        lines.append(f"*{escape(quote.work)}* costs {wording.price(setup, quote)}.")
    if not lines:
        return choices.menu(customer.id, "I’m not sure about that, and I’ve changed nothing. These always work:")
    return choices.menu(customer.id, "\n".join(["Here is what our records say.", *lines]))


async def _records(visit: Visit) -> tuple[list[Booking], list[Refund]]:
    tx, thread = visit.tx, visit.thread
    customer = await customers.get(tx, visit.customer)
    bookings = await tx.many(Booking, dict.fromkeys([*customer.open_bookings, *thread.bookings]))
    refunds = await tx.many(Refund, dict.fromkeys([*customer.recent_refunds, *thread.refunds]))
    return (
        [booking for booking in bookings if booking.customer == customer.id],
        [refund for refund in refunds if refund.customer == customer.id],
    )


def _fact(booking: Booking) -> BookingFact:
    plan = booking.plan
    return BookingFact(
        id=booking.id,
        # Its old time no longer stands, so it must not support "see you on Tuesday".
        status="pending" if booking.needs_a_time else booking.status,
        start=plan.start,
        minutes=plan.quote.minutes,
        services=tuple(line.name for line in plan.quote.lines),
        total=plan.quote.total,
        moved=booking.revision > 0,
        change_waiting=booking.change.start if booking.change else None,
    )


@lru_cache(maxsize=2)
def _catalog(setup: Setup) -> tuple[PriceList, str]:
    services = setup.services.values()
    descriptions = [each.description for each in services if any(map(str.isdigit, each.description))]
    return PriceList({each.name: each.price for each in services}), "\n".join([*setup.facts.values(), *descriptions])
