"""Files sent to the desk's DM."""

import asyncio

import pytest

from bot.sandbox import ADMIN, CUSTOMER, HELP_CHANNEL, STAFF
from shop.files import limits
from shop.setup import Team
from tests.journeys.files.kit import CLOSED_ON_FRIDAY, PRICES, audited, many_orders, order, order_file, setup


async def price(desk):
    return (await setup(desk.store)).services["flat-fix"].price


async def test_a_file_is_previewed_and_two_presses_import_it_once(menu_desk, drop):
    preview = await drop("Prices.CSV", PRICES)
    assert "Import services from Prices.CSV?" in preview.shown
    assert "1 new, 1 changed, 1 unchanged" in preview.shown
    assert "Flat Repair · price $20.00 → $25.00" in preview.shown
    assert (await price(menu_desk), await audited(menu_desk.store)) == (2000, [])
    await asyncio.gather(*(menu_desk.slack.press(ADMIN, preview, "Confirm") for _ in range(2)))
    await menu_desk.settle()
    [done] = menu_desk.dm(ADMIN)
    assert ("Imported services" in done.shown, done.buttons, await price(menu_desk)) == (True, [], 2500)
    assert await audited(menu_desk.store) == [(ADMIN, "import.services", "1 new, 1 changed, 1 unchanged")]


async def test_orders_are_known_by_their_header_and_arrive_whole(menu_desk, drop):
    rows = [f"{row},2026-12-24" for row in many_orders(250)]
    preview = await drop("prices.tsv", order_file(*rows, extra=",date").replace(",", "\t"))
    assert not await order(menu_desk.store, "N-0")
    await menu_desk.press(preview, "Confirm", ADMIN)
    assert "Imported orders from prices.tsv: 250 new" in menu_desk.dm(ADMIN)[0].shown
    last = await order(menu_desk.store, "N-249")
    assert (last.owner, last.total, str(last.placed)) == ("u249@example.com", 1000, "2026-12-24")


async def test_a_closure_shows_its_jobs_before_any_customer_hears(desk):
    await desk.book("flat-fix")
    [preview] = await desk.say("", user=ADMIN, files=[("days.ics", CLOSED_ON_FRIDAY.encode(), "text/calendar")])
    [booking] = await desk.bookings()
    assert booking.id in preview.shown
    assert (booking.displaced, len(desk.dm()), (await setup(desk.store)).closures) == (False, 1, [])
    await desk.press(preview, "Confirm", ADMIN)
    assert "can no longer keep" in desk.dm()[-1].shown


async def test_only_someone_who_is_still_an_admin_decides_and_cancel_is_final(menu_desk, drop):
    await menu_desk.change(team=Team(admins=[STAFF]))
    preview = await drop("prices.csv", PRICES, STAFF)
    await menu_desk.change(team=Team())
    await menu_desk.press(preview, "Confirm", STAFF)
    assert "Only admins" in menu_desk.whisper(STAFF)
    await menu_desk.change(team=Team(admins=[STAFF]))
    await menu_desk.press(preview, "Cancel", STAFF)
    await menu_desk.press(preview, "Confirm", STAFF)
    assert "already cancelled" in menu_desk.whisper(STAFF)
    assert await price(menu_desk) == 2000


async def test_only_what_was_previewed_is_imported(menu_desk, drop):
    preview = await drop("prices.csv", PRICES)
    await menu_desk.change(currency="EUR")
    await menu_desk.press(preview, "Confirm", ADMIN)
    assert "currency or time zone has changed" in menu_desk.whisper(ADMIN)
    await menu_desk.change(currency="USD")
    [file] = menu_desk.slack.messages(preview.channel)[0].files
    file.data = PRICES.replace("25", "1").encode()
    await menu_desk.press(preview, "Confirm", ADMIN)
    assert "edited after its preview" in menu_desk.dm(ADMIN)[-1].shown
    assert await price(menu_desk) == 2000


async def test_a_bad_file_is_refused_with_its_row_and_its_text_stays_text(drop):
    answer = await drop("<!channel>.csv", PRICES + "oil,Oil,<!here>,5")
    assert all(part in answer.shown for part in ("<!channel>.csv", "Row 5", "<!here>", "Nothing was changed"))
    assert "Confirm" not in answer.buttons


async def test_reading_has_a_time_limit(drop, monkeypatch):
    monkeypatch.setattr(limits, "READING_SECONDS", 0.001)
    assert "longer than the limit" in (await drop("prices.csv", PRICES)).shown


async def test_a_file_that_slack_will_not_hand_over_is_reported(menu_desk, drop):
    menu_desk.slack.fail("files.info", "file_not_found")
    assert "file_not_found" in (await drop("prices.csv", PRICES)).shown


@pytest.mark.parametrize(
    ("user", "name", "channel"),
    [(CUSTOMER, "a.csv", None), (ADMIN, "a.jpg", None), (ADMIN, "a.csv", HELP_CHANNEL)],
)
async def test_any_other_file_is_an_ordinary_message(desk, user, name, channel):
    files = [(name, PRICES.encode(), "text/plain")]
    [answer] = await desk.say("Look at this", "What is it?", user=user, channel=channel, files=files)
    assert answer.shown == "What is it?"


async def test_staff_are_told_that_only_an_admin_imports(menu_desk):
    refusal, _ = await menu_desk.say("", user=STAFF, files=[("a.csv", PRICES.encode(), "text/plain")])
    assert ("Only an admin" in refusal.shown, await price(menu_desk)) == (True, 2000)
