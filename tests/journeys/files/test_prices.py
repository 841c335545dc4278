"""What a price list says reaches the customer's card."""

import pytest

from tests.support.rig import FRIDAY_14


@pytest.mark.parametrize(
    ("written", "shown"),
    [("from 38", "from $38.00"), ("30-45", "$30.00–$45.00"), ("12 each ex VAT", "$12.00 each ex VAT")],
)
async def test_a_booking_shows_the_price_as_the_shop_wrote_it(desk, load, written, shown):
    await load("services", f"Job,Price,Minutes\nRespoke,{written},30")
    assert shown in (await desk.book("respoke")).shown
    assert await desk.statuses() == ["booked"]


async def test_an_unknown_price_goes_to_staff_and_is_never_shown_as_nothing(desk, load, frontdesk):
    await load("services", "Job,Price,Minutes\nWeld,POA,30")
    await desk.book("weld")
    await desk.book("weld", "flat-fix", slot=FRIDAY_14)
    assert await desk.statuses() == ["pending", "pending"]
    shown = [message.shown for message in (*desk.dm(), *desk.staff_cards())]
    assert all("price on request" in each for each in shown)
    exported = [(await frontdesk("export", what)).stdout for what in ("bookings", "audit")]
    assert not [each for each in shown + exported if "$0.00" in each or ",0.00" in each]
