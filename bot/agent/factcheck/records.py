"""Finds the booking or refund that a claim is about, and says whether it bears the claim out."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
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

_IN_THE_SHOP = {"checked_in", "in_progress", "waiting_for_parts", "ready"}
_CONFIRMED = {"booked", *_IN_THE_SHOP}
_BOOKING_STATUSES = {
    Claim.BOOKED: _CONFIRMED,
    Claim.REQUESTED: {"pending", *_CONFIRMED},
    Claim.MOVED: {"pending", *_CONFIRMED},
    Claim.CANCELLED: {"cancelled"},
    Claim.CHECKED_IN: _IN_THE_SHOP,
    Claim.STARTED: {"in_progress", "waiting_for_parts"},
    Claim.NEEDS_PARTS: {"waiting_for_parts"},
    Claim.READY: {"ready", "collected"},
    Claim.COLLECTED: {"collected"},
}
_REFUND_STATUSES = {
    Claim.REFUND_REQUESTED: {"pending", "approved", "paid"},
    Claim.REFUND_APPROVED: {"approved", "paid"},
    Claim.REFUND_PAID: {"paid"},
    Claim.REFUND_CANCELLED: {"cancelled"},
}
_EITHER_STATUS = {Claim.WAITING: "pending", Claim.REJECTED: "rejected", Claim.EXPIRED: "expired"}
_TIMED = {Claim.BOOKED, Claim.REQUESTED, Claim.MOVED, Claim.CANCELLED}

_ABOUT_A_CHANGE = any_of("move|change|reschedule|new time")
_OWN_ID = re.compile(r"(?<!like )\b[br]-(?=[a-z]*\d)[a-z0-9]{5}\b")
_BOOKING_ID = re.compile(r"\bb-[a-z0-9]{4,8}\b")
_REFUND_OR_ORDER_ID = re.compile(r"\b(?:r-[a-z0-9]{4,8}|[ac-z]-\d{3,10})\b")
_PASSED_OVER = any_of("instead of|rather than|from|not|replac\\w+", after=r" (?:(?:the|an?|your) )?$")
_NOT_THE_REFUND = re.compile(
    r"\b(?:of (?:the|your)|over|under|above|below|within|leav\w+|remaining|total\w*)(?: \w+){0,2} $"
)
_NOT_THE_REFUND_AFTER = re.compile(r" (?:is |still )*(?:left|remain\w*|order|limit|total|purchase|refundable)")


@dataclass(slots=True)
class Subject:
    clause: Clause
    around: list[Clause]


def contradiction(claim: Claim, subject: Subject, facts: Facts) -> str | None:
    """None if a record bears the claim out; otherwise the end of a sentence on what the records do show."""
    if claim in _REFUND_STATUSES:
        if _refund_supports(_REFUND_STATUSES[claim], subject, facts):
            return None
        return _listed(f"{r.id} ({show(r.amount, facts.currency)}, {r.order_id}) is {r.status}" for r in facts.refunds)
    if claim in _EITHER_STATUS:
        statuses = [b.status for b in facts.bookings] + [r.status for r in facts.refunds]
        supported = _EITHER_STATUS[claim] in statuses
        supported = supported or _about_a_change(claim, subject, facts)
    else:
        supported = _booking_supports(claim, subject, facts)
    if supported:
        return None
    return _listed(f"{b.id} ({', '.join(b.services)}, {b.start:%a %d %b %H:%M}) is {b.status}" for b in facts.bookings)


def unknown_ids(clause: Clause, facts: Facts) -> list[str]:
    known = {b.id.lower() for b in facts.bookings} | {r.id.lower() for r in facts.refunds}
    return [name for name in _OWN_ID.findall(clause.text) if name not in known]


def _listed(records: Iterable[str]) -> str:
    latest = "; ".join(list(records)[-3:])
    return f" like that: {latest}" if latest else ""


def _about_a_change(claim: Claim, subject: Subject, facts: Facts) -> bool:
    if claim is Claim.WAITING:
        return any(booking.change_waiting for booking in facts.bookings)
    # A change that was turned down leaves no trace on its booking.
    return bool(facts.bookings and _ABOUT_A_CHANGE.search(subject.clause.text))


def _booking_supports(claim: Claim, subject: Subject, facts: Facts) -> bool:
    clause, statuses = subject.clause, _BOOKING_STATUSES[claim]
    if claim is Claim.BOOKED and re.search(r"\b(?:was|were|last)\b", clause.text):
        statuses = statuses | {"collected", "no_show"}
    fitting = [b for b in facts.bookings if b.status in statuses and (b.moved or claim is not Claim.MOVED)]
    if claim is Claim.BOOKED and _ABOUT_A_CHANGE.search(clause.text) and "approved" in clause.text:
        fitting = [booking for booking in fitting if not booking.change_waiting]

    if len(fitting) == 1 and re.search(r"\bboth (?:\w+ ){0,2}(?:bookings|appointments)", clause.text):
        return False

    def known(mention: Mention) -> bool:
        return any(_covers(mention, booking) for booking in facts.bookings)

    ids = _BOOKING_ID.findall(clause.text)
    services = [m for m in _services(clause) if m.certain or (known(m) and len(clause.mentions) == 1)]
    moments = _starts(clause) if claim in _TIMED else []
    if not ids:
        ids = [found for other in subject.around for found in _BOOKING_ID.findall(other.text)][:1]
    if not services and not ids:
        services = [m for other in subject.around for m in _services(other) if m.certain and known(m)][:1]
    if not moments and claim in _TIMED - {Claim.CANCELLED}:
        moments = [m for other in subject.around if _only_details(other) for m in _starts(other) if m.minutes][:1]

    def starts_at(moment: Moment, booking: BookingFact) -> bool:
        waiting = booking.change_waiting if claim is Claim.REQUESTED else None
        return moment.matches(booking.start) or bool(waiting and moment.matches(waiting))

    narrowed = _narrow(fitting, ids, lambda name, booking: booking.id.lower() == name)
    narrowed = _narrow(narrowed, services, _covers)
    return bool(_narrow(narrowed, moments, starts_at))


def _refund_supports(statuses: set[str], subject: Subject, facts: Facts) -> bool:
    clause = subject.clause
    fitting = [refund for refund in facts.refunds if refund.status in statuses]
    ids = _REFUND_OR_ORDER_ID.findall(clause.text)
    amounts = _refunded(clause)[:1]
    if not ids and not amounts:
        recorded = {refund.amount for refund in facts.refunds}
        amounts = [amount for other in subject.around for amount in _refunded(other) if amount in recorded][:1]
    fitting = _narrow(fitting, ids, lambda name, refund: name in (refund.id.lower(), refund.order_id.lower()))
    total = sum(refund.amount for refund in fitting)
    return bool(_narrow(fitting, amounts, lambda amount, refund: amount in (refund.amount, total)))


_Detail = TypeVar("_Detail")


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


def _only_details(clause: Clause) -> bool:
    """A line such as "Basic Tune-Up, Tuesday at 9:00", as opposed to an offer or the opening hours."""
    return not re.search(r"\b(?:open\w*|clos\w+|also|have|availab\w+|free|other|next|or)\b", clause.text)


def _refunded(clause: Clause) -> list[int]:
    return [
        figure.amount
        for figure in clause.figures
        if not _NOT_THE_REFUND.search(clause.leading_to(figure))
        and not _NOT_THE_REFUND_AFTER.match(clause.following(figure))
    ]
