"""A card that shows a price follows it, and stops costing anything after a week."""

import pytest

from bot.sandbox import CUSTOMER
from shop.storage import backup, keys
from tests.bot.cards.kit import book, command
from tests.support.rig import FRIDAY_9

FLAT = {"service_ids": ["flat-fix"]}


async def show_all(desk):
    for tool, arguments in [
        ("lookup_service", FLAT),
        ("lookup_service", {}),
        ("choose_service", {"slot_id": FRIDAY_9, "bike_label": "Old Smokey"}),
        ("check_availability", FLAT),
        ("confirm", {"calling": "book_repair", "arguments": FLAT | {"slot_id": FRIDAY_9}}),
    ]:
        [shown] = await desk.call(tool, **arguments)
        assert "$20.00" in shown.shown


@pytest.mark.parametrize(
    ("line", "price"), [("price flat-fix 27.50", "$27.50"), (f"tier give @{CUSTOMER} member", "$18.00")]
)
async def test_a_new_price_or_discount_reaches_every_card_and_is_pointed_out(desk, line, price):
    await show_all(desk)
    await command(desk, line)
    assert all("changed since" in each.shown and "$20.00" not in each.shown for each in desk.dm())
    *lists, question = desk.dm()
    assert all(price in each.shown for each in lists)
    await desk.press(question, "Confirm")
    assert price in desk.dm()[-1].shown and not await desk.bookings()
    await desk.press(desk.dm()[-1], "Confirm")
    assert await desk.statuses() == ["booked"]


async def test_a_service_that_is_removed_is_no_longer_offered(desk):
    await show_all(desk)
    await command(desk, "service remove flat-fix")
    assert not any("Flat Repair" in each.shown for each in desk.dm())


async def test_times_go_from_a_card_when_the_shop_closes_on_their_day(desk):
    [times] = await desk.call("check_availability", **FLAT)
    assert "Tue 5 Jan" in times.shown
    await command(desk, "close 5 Jan")
    assert "Tue 5 Jan" not in desk.dm()[0].shown and "Mon 4 Jan" in desk.dm()[0].shown


async def test_times_for_a_move_are_retired_with_their_booking(desk):
    await book(desk)
    await desk.call("check_availability", booking_id=(await desk.bookings())[0].id)
    await desk.call("cancel_booking")
    assert not desk.dm()[1].buttons


async def test_a_question_about_a_request_closes_with_it(desk):
    await book(desk, "tune-up-full")
    await desk.call("confirm", calling="withdraw_request")
    assert desk.dm()[1].buttons == ["Confirm"]
    await desk.call("cancel_booking")
    assert not desk.dm()[1].buttons


async def test_after_a_week_they_are_retired_and_watch_the_shop_no_more(desk):
    await show_all(desk)
    await desk.wait(days=7)
    assert not any("$" in each.shown or each.buttons for each in desk.dm())
    watching = await desk.store.redis.hkeys(keys.watchers(keys.SETUP_REVISION))
    assert not [each for each in watching if b"priced" in each or b"question" in each]


async def test_they_keep_nothing_of_a_customer_who_is_forgotten(desk):
    await show_all(desk)
    await command(desk, f"forget @{CUSTOMER}")
    assert "Smokey" not in str((await backup.take(desk.store.redis)).entries)
