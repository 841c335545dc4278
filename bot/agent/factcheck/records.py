"""Finds the booking or refund that a claim is about, and says whether it bears the claim out."""

import re
from collections.abc import Callable, Iterable
from typing import TypeVar

from bot.agent.factcheck.facts import BookingFact, Facts, RefundFact
from bot.agent.factcheck.moments import Moment
from bot.agent.factcheck.reading import Clause
from bot.agent.factcheck.services import Mention
from bot.agent.factcheck.text import any_of
from bot.agent.factcheck.times import is_approximate, is_former
from bot.agent.factcheck.wording import Claim
from shop.money import show

_Record = TypeVar("_Record", BookingFact, RefundFact)
_Detail = TypeVar("_Detail")

_OF_ANY_REQUEST = {Claim.WAITING, Claim.REJECTED, Claim.EXPIRED, Claim.CANCELLED}
_TIMED = {Claim.BOOKED, Claim.REQUESTED, Claim.MOVED, Claim.CANCELLED, Claim.SETTLED}

_ABOUT_A_CHANGE = any_of("move|change|reschedule|new time")
_BOTH = re.compile(r"\b(?:both|two) (?:\w+ ){0,2}(?:bookings|appointments|refunds|orders)|\bboth(?: are| have|\W*$)")
_NO_DETAIL = any_of(r"open\w*|clos\w+|also|have|availab\w+|free|other|next|or")  # an offer, or the opening hours
_OWN_ID = re.compile(r"(?<!like )\b[br]-(?=[a-z]*\d)[a-z0-9]{5}\b")
_BOOKING_ID = re.compile(r"\bb-[a-z0-9]{4,8}\b")
_REFUND_OR_ORDER_ID = re.compile(r"\b(?:r-[a-z0-9]{4,8}|[ac-z]-\d{3,10})\b")
_PASSED_OVER = any_of("instead of|rather than|from|not|replac\\w+", after=r" (?:(?:the|an?|your) )?$")
_NOT_THE_REFUND = any_of(r"of the|of your|over|under|above|within|leav\w+|remaining|total\w*", after=r"(?: \w+){0,2} $")
_NOT_THE_REFUND_AFTER = re.compile(r" (?:is |still )*(?:left|remain\w*|order|limit|total|purchase|refundable)")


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


def start_told(clause: Clause, facts: Facts) -> str | None:
    """The words for the clause's one clock time, if that is a start which was offered or asked for."""
    known = [*facts.offered, *(booking.start for booking in facts.bookings)]
    told = [moment for moment in _starts(clause) if moment.minutes]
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
    if re.search("released|freed", clause.text) and any(booking.moved for booking in facts.bookings):
        return True
    waiting = any(booking.change_waiting for booking in facts.bookings)
    ended = bool(facts.bookings and _ABOUT_A_CHANGE.search(clause.text)) and not waiting  # which leaves no trace
    return waiting if claim is Claim.WAITING else ended


def _booking_supports(claim: Claim, clause: Clause, around: list[Clause], facts: Facts) -> bool:
    statuses = claim.statuses
    if claim is Claim.BOOKED and re.search(r"\b(?:was|were|last)\b", clause.text):
        statuses = statuses | {"collected", "no_show"}
    if claim is Claim.CANCELLED and "cancel" not in clause.text:
        statuses = statuses | {"expired", "rejected"}
    if claim is Claim.SETTLED and not any(moment.minutes for moment in clause.moments):
        statuses = statuses | {"cancelled"}  # an unknown verb may mean either
    fitting = [b for b in facts.bookings if b.status in statuses and (b.moved or claim is not Claim.MOVED)]
    if claim is Claim.BOOKED and _ABOUT_A_CHANGE.search(clause.text) and "approved" in clause.text:
        fitting = [booking for booking in fitting if not booking.change_waiting]
    if len(fitting) == 1 and _BOTH.search(clause.text):
        return False

    def known(mention: Mention) -> bool:
        return any(_covers(mention, booking) for booking in facts.bookings)

    ids = _BOOKING_ID.findall(clause.text)
    services = [m for m in _services(clause) if m.certain or (known(m) and len(clause.mentions) == 1)]
    moments = _starts(clause) if claim in _TIMED else []
    if not ids:
        ids = [found for other in around for found in _BOOKING_ID.findall(other.text)][:1]
    if not services and not ids:
        services = [m for other in around for m in _services(other) if m.certain and known(m)][:1]
    if not moments and claim in _TIMED - {Claim.CANCELLED}:
        moments = [m for other in around if not _NO_DETAIL.search(other.text) for m in _starts(other) if m.minutes][:1]

    def starts_at(moment: Moment, booking: BookingFact) -> bool:
        waiting = booking.change_waiting if claim is Claim.REQUESTED else None
        return moment.matches(booking.start) or bool(waiting and moment.matches(waiting))

    narrowed = _narrow(fitting, ids, lambda name, booking: booking.id.lower() == name)
    narrowed = _narrow(narrowed, services, _covers)
    return bool(_narrow(narrowed, moments, starts_at))


def _refund_supports(claim: Claim, clause: Clause, around: list[Clause], facts: Facts) -> bool:
    fitting = [refund for refund in facts.refunds if refund.status in claim.statuses]
    ids = _REFUND_OR_ORDER_ID.findall(clause.text)
    amounts = _refunded(clause)
    if not ids and not amounts:
        recorded = {refund.amount for refund in facts.refunds}
        amounts = [amount for other in around for amount in _refunded(other) if amount in recorded][:1]
    fitting = _narrow(fitting, ids, lambda name, refund: name in (refund.id.lower(), refund.order_id.lower()))
    if len(fitting) == 1 and _BOTH.search(clause.text):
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
    return [mention for mention in clause.mentions if not _PASSED_OVER.search(clause.leading_to(mention))]


def _starts(clause: Clause) -> list[Moment]:
    return [m for m in clause.moments if not is_former(m, clause) and not is_approximate(m, clause)]


def _refunded(clause: Clause) -> list[int]:
    return [
        figure.amount
        for figure in clause.figures
        if not _NOT_THE_REFUND.search(clause.leading_to(figure))
        and not _NOT_THE_REFUND_AFTER.match(clause.following(figure))
    ]
