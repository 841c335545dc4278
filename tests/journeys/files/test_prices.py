"""What a price list says reaches the customer's card."""

import pytest

from bot.sandbox import STAFF
from tests.support.model_server import call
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
    await desk.press(desk.staff_cards()[0], "Approve", STAFF)
    assert sorted(await desk.statuses()) == ["booked", "pending"]
    await desk.wait("2027-01-08T08:30")
    await desk.slack.open_home(STAFF)
    await desk.settle()
    assert "Weld" in desk.slack.home(STAFF).shown
    shown += [message.shown for message in (*desk.dm(), *desk.staff_cards(), desk.slack.home(STAFF))]
    exported = [(await frontdesk("export", what)).stdout for what in ("bookings", "audit")]
    assert not [each for each in shown + exported if "$0.00" in each or ",0.00" in each]


async def test_a_long_menu_opens_with_its_categories_and_each_leads_to_its_services(desk, load):
    forks = "".join(f"Fork job {number},20,30\n" for number in range(12))
    await load("services", f"Job,Price,Minutes\nForks,,\n{forks}Wheels,,\nRespoke,38,30\n")
    [kinds] = await desk.say("Prices?", call("lookup_service", done=True))
    assert kinds.buttons == ["Forks", "Wheels", "Other"]
    [first] = await desk.press(kinds, "Forks")
    [rest] = await desk.press(first, "More services")
    assert [card.shown.count("Fork job") for card in (first, rest)] == [10, 2]
    [kinds] = await desk.press(rest, "All kinds of work")
    [other] = await desk.press(kinds, "Other")
    assert ("Flat Repair" in other.shown, "Respoke" in other.shown) == (True, False)
