"""A request that is not a booking's own, though it names one or has a start."""

from datetime import datetime

from shop import approvals, bookings, catalog, events, requests
from shop.requests import PausedCall, Proposal

START = datetime(2027, 1, 8, 9)


async def loan_for_a_booking(tx):
    booking = await bookings.draft(tx, "U1", catalog.quote(tx.setup, ["flat-fix"], ""), START, "", "D1//U1")
    await bookings.confirm(tx, booking, None, "U1")
    proposal = Proposal(title="Loan", summary="a loan", facts={}, why="Always.", subject=booking.id, starts=START)
    return booking, await requests.open_request(tx, "U1", "D1//U1", PausedCall(id="", tool="", arguments={}), proposal)


async def test_its_hold_is_freed_when_the_booking_that_it_names_is_cancelled(store):
    booking, loan = await loan_for_a_booking(tx := await store.begin())
    await bookings.cancel(tx, booking, "U1")
    assert events.HoldFreed(loan.id) in tx.events


async def test_it_is_not_offered_bench_time_when_the_shop_closes(store):
    await store.transact(loan_for_a_booking)
    tx = await store.begin()
    tx.edit_setup().hours = {}
    assert await approvals.review_held_times(tx) == []
