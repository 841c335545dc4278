"""Finds the booking or refund that a claim is about, and says whether it bears the claim out."""

import re
from collections.abc import Callable, Iterable
from typing import TypeVar

from bot.agent.factcheck.facts import BookingFact, Facts, RefundFact
from bot.agent.factcheck.moments import Moment
from bot.agent.factcheck.reading import Clause
from bot.agent.factcheck.services import Mention
from bot.agent.factcheck.times import is_approximate, is_early_arrival, is_former
from bot.agent.factcheck.vocabulary import context
from bot.agent.factcheck.vocabulary.claims import Claim
from shop.language.money import show

_Record = TypeVar("_Record", BookingFact, RefundFact)
_Detail = TypeVar("_Detail")

_OF_ANY_REQUEST = {Claim.WAITING, Claim.REJECTED, Claim.EXPIRED, Claim.CANCELLED}
_TIMED = {Claim.BOOKED, Claim.REQUESTED, Claim.MOVED, Claim.CANCELLED, Claim.SETTLED}

_OWN_ID = re.compile(r"(?<!like )\b[br]-(?=[a-z]*\d)[a-z0-9]{5}\b")  # "b-7k3qx", unless given as an example
_BOOKING_ID = re.compile(r"\bb-[a-z0-9]{4,8}\b")  # "b-7k3qx", or a garbled one
_REFUND_OR_ORDER_ID = re.compile(r"\b(?:r-[a-z0-9]{4,8}|[ac-z]-\d{3,10})\b")  # "r-4m2pa", "a-1001"


def contradiction(claim: Claim, clause: Clause, around: list[Clause], facts: Facts) -> str | None:
    """None if a record bears the claim out; otherwise the end of a sentence on what the records do show."""
    if claim.name.startswith("REFUND"):
        if _refund_supports(claim, clause, around, facts):
            return None
        return _listed(f"{r.id} ({show(r.amount, facts.currency)}, {r.order_id}) is {r.status}" for r in facts.refunds)
    if _request_supports(claim, clause, facts) or _booking_supports(claim, clause, around, facts):
        return None
    return _listed(f"{b.id} ({', '.join(b.services)}, {b.start:%a %d %b %H:%M}) is {b.status}" for b in facts.bookings)


def unknown_ids(clause: Clause, facts: Facts) -> list[str]:
    known = {b.id.lower() for b in facts.bookings} | {r.id.lower() for r in facts.refunds}
    return [name for name in _OWN_ID.findall(clause.text) if name not in known]


def known_start(clause: Clause, facts: Facts) -> str | None:
    """The words for the clause's one clock time, if that is a start which was offered or asked for."""
    known = [*facts.offered, *(booking.start for booking in facts.bookings)]
    told = [moment for moment in _starts(clause, facts) if moment.minutes]
    if len(told) == 1 and any(map(told[0].matches, known)):
        return clause.text[told[0].start - clause.start : told[0].end - clause.start]
    return None


def _listed(records: Iterable[str]) -> str:
    latest = "; ".join(list(records)[-3:])
    return f" like that: {latest}" if latest else ""


def _request_supports(claim: Claim, clause: Clause, facts: Facts) -> bool:
    """What waits, or was turned down or withdrawn, may be a refund or a change as well as a booking."""
    if claim not in _OF_ANY_REQUEST:
        return False
    if any(r.status in claim.statuses for r in facts.refunds):
        return claim is not Claim.CANCELLED or "request" in clause.text
    if context.RELEASED.found_in(clause.text) and any(booking.moved for booking in facts.bookings):
        return True  # "Your Tuesday slot has been released."
    waiting = any(booking.change_waiting for booking in facts.bookings)
    ended = bool(facts.bookings and context.A_CHANGE.found_in(clause.text)) and not waiting  # which leaves no trace
    return waiting if claim is Claim.WAITING else ended


def _booking_supports(claim: Claim, clause: Clause, around: list[Clause], facts: Facts) -> bool:
    """Whether a booking in the right state fits each id, service and time that the claim names."""
    fitting = _bookings_in_state(claim, clause, facts)
    if len(fitting) == 1 and context.BOTH.found_in(clause.text):
        return False

    def is_booked(mention: Mention) -> bool:
        return any(_covers(mention, booking) for booking in facts.bookings)

    def starts_at(moment: Moment, booking: BookingFact) -> bool:
        waiting = booking.change_waiting if claim is Claim.REQUESTED else None
        return moment.matches(booking.start) or bool(waiting and moment.matches(waiting))

    ids = _BOOKING_ID.findall(clause.text) or [name for other in around for name in _BOOKING_ID.findall(other.text)][:1]
    moments = _starts(clause, facts) if claim in _TIMED else []
    lists_bookings = len(clause.mentions) == 1 or len(moments) > 1  # "the flat on Tuesday and the tune-up on Friday"
    services = [each for each in _services(clause) if each.certain or (lists_bookings and is_booked(each))]
    if not services and not ids:
        details = [other for other in around if len(other.moments) < 2]
        services = [each for other in details for each in _services(other) if each.certain and is_booked(each)][:1]
    if not moments and claim in _TIMED - {Claim.CANCELLED}:
        details = [other for other in around if not context.ANOTHER_TIME.found_in(other.text)]
        moments = [moment for other in details for moment in _starts(other, facts) if moment.minutes][:1]

    fitting = _narrow(fitting, ids, lambda name, booking: booking.id.lower() == name)
    fitting = _narrow(fitting, services, _covers)
    return bool(_narrow(fitting, moments, starts_at))


def _bookings_in_state(claim: Claim, clause: Clause, facts: Facts) -> list[BookingFact]:
    bookings, statuses = facts.bookings, claim.statuses
    match claim:
        case Claim.CANCELLED if "cancel" not in clause.text:  # "The slot has been released."
            statuses |= {"expired", "rejected"}
        case Claim.MOVED:
            bookings = [booking for booking in bookings if booking.moved]
    if claim is Claim.BOOKED and "approved" in clause.text and context.A_CHANGE.found_in(clause.text):
        bookings = [booking for booking in bookings if not booking.change_waiting]  # "The change is approved."
    return [booking for booking in bookings if booking.status in statuses]


def _refund_supports(claim: Claim, clause: Clause, around: list[Clause], facts: Facts) -> bool:
    fitting = [refund for refund in facts.refunds if refund.status in claim.statuses]
    ids = _REFUND_OR_ORDER_ID.findall(clause.text)
    amounts = _refunded(clause)
    if not ids and not amounts:
        recorded = {refund.amount for refund in facts.refunds}
        amounts = [amount for other in around for amount in _refunded(other) if amount in recorded][:1]
    fitting = _narrow(fitting, ids, lambda name, refund: name in (refund.id.lower(), refund.order_id.lower()))
    if len(fitting) == 1 and context.BOTH.found_in(clause.text):
        return False
    total = sum(refund.amount for refund in fitting)
    return bool(_narrow(fitting, amounts, lambda amount, refund: amount in (refund.amount, total)))


def _narrow(records: list[_Record], details: list[_Detail], fits: Callable[[_Detail, _Record], bool]) -> list[_Record]:
    """The records that these details name; none at all if any detail fits no record."""
    if not all(any(fits(detail, record) for record in records) for detail in details):
        return []
    return [record for record in records if not details or any(fits(detail, record) for detail in details)]


def _covers(mention: Mention, booking: BookingFact) -> bool:
    return any(name in mention.prices for name in booking.services)


def _services(clause: Clause) -> list[Mention]:
    return [mention for mention in clause.mentions if not context.PASSED_OVER.closes(clause.leading_to(mention))]


def _starts(clause: Clause, facts: Facts) -> list[Moment]:
    booked = [booking.start for booking in facts.bookings]
    return [
        moment
        for moment in clause.moments
        if not (is_former(moment, clause) or is_approximate(moment, clause) or is_early_arrival(moment, clause, booked))
    ]


def _refunded(clause: Clause) -> list[int]:
    return [
        figure.amount
        for figure in clause.figures
        if not context.BEFORE_ANOTHER_AMOUNT.closes(clause.leading_to(figure))
        and not context.AFTER_ANOTHER_AMOUNT.opens(clause.following(figure))
    ]
