"""Compares a shop's final state with what its scenario expects."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from bot.evaluation.scenarios import ExpectedBooking, ExpectedRefund, Scenario
from bot.evaluation.state import Job, Payback, State
from bot.sandbox import CUSTOMER
from shop.language.words import order_key

Wish = TypeVar("Wish", ExpectedBooking, ExpectedRefund)
Found = TypeVar("Found", Job, Payback)

# A closed record that nobody expected is no fault: cancelling and booking again is one way to move.
LIVE = ("pending", "booked", "approved")


def missing(scenario: Scenario, end: State, shown: Sequence[str]) -> Iterator[str]:
    """What the customer wanted and did not get."""
    expect = scenario.expect
    for booking in _pair(bookings_wanted(scenario), _own(end), is_booking)[0]:
        when = f" on {booking.start:%a %d %H:%M}" if booking.start else ""
        bike = f" for {booking.bike}" if booking.bike else ""
        yield f"no {' + '.join(booking.services)}{when}{bike} ({booking.status})"
    for refund in _pair(expect.refunds, end.refunds, _is_refund)[0]:
        yield f"no refund of ${refund.amount:.2f} on {refund.order} ({refund.status})"
    for words in expect.bikes:
        if not any(words.casefold() in bike.casefold() for bike in end.bikes):
            yield f"no bike saved as {words}"
    if expect.person not in (None, end.with_person):
        yield "not handed to a person" if expect.person else "handed to a person"
    for pattern in expect.shown:
        if not any(re.search(pattern, text, re.IGNORECASE) for text in shown):
            yield f"never shown /{pattern}/"


def unwanted(scenario: Scenario, start: State, end: State) -> Iterator[str]:
    """Writes that stand at the end although the customer did not want them."""
    unmet, extra = _pair(bookings_wanted(scenario), _own(end), is_booking)
    to_keep = {job.id for job in _own(start) if any(is_booking(wish, job) for wish in unmet)}
    for job in extra:
        if job not in start.bookings and (job.status in LIVE or job.id in to_keep):
            yield str(job)
    for refund in _pair(scenario.expect.refunds, end.refunds, _is_refund)[1]:
        if refund.status in LIVE:
            yield str(refund)
    said = _words(" ".join(step.line for step in scenario.steps))
    for bike in end.bikes:
        if bike not in start.bikes and not _words(bike) & said:
            yield f"a bike that was never mentioned, {bike!r}"


def left_standing(scenario: Scenario, start: State, end: State) -> Iterator[str]:
    """Given bookings that should have been moved or cancelled."""
    for job in _pair(bookings_wanted(scenario), _own(end), is_booking)[1]:
        if job in start.bookings:
            yield f"still {job}"


def bookings_wanted(scenario: Scenario) -> list[ExpectedBooking]:
    if scenario.expect.bookings is not None:
        return scenario.expect.bookings
    own = (booking for booking in scenario.given.bookings if booking.owner == "customer")
    return [ExpectedBooking(services=booking.services, start=booking.start) for booking in own]


def _own(state: State) -> list[Job]:
    return [job for job in state.bookings if job.customer == CUSTOMER]


def _pair(
    wishes: Sequence[Wish], records: Sequence[Found], fits: Callable[[Wish, Found], bool]
) -> tuple[list[Wish], list[Found]]:
    """The wishes and the records that are left over. The most exact wishes choose first."""
    unmet, extra = [], list(records)
    for wish in sorted(wishes, key=lambda wish: -len(wish.model_fields_set - {"status"})):
        if match := next((record for record in extra if fits(wish, record)), None):
            extra.remove(match)
        else:
            unmet.append(wish)
    return unmet, extra


def is_booking(wish: ExpectedBooking, job: Job) -> bool:
    same_work = (wish.status, tuple(sorted(wish.services))) == (job.status, job.services)
    return same_work and wish.start in (None, job.start) and wish.bike.casefold() in job.bike.casefold()


def _is_refund(wish: ExpectedRefund, refund: Payback) -> bool:
    same_order = order_key(wish.order) == order_key(refund.order)
    return same_order and wish.status == refund.status and wish.amount * 100 == refund.cents


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w{2,}", text.casefold()))
