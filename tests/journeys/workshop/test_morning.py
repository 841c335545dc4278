"""The morning list comes once each open day."""

from datetime import datetime

from bot.listeners.overview import morning
from bot.sandbox import STAFF


def days(desk):
    return [card.shown.split(" · ")[0] for card in desk.staff_cards()]


async def test_it_comes_at_opening_time_once_whatever_restarts_and_not_on_closed_days(open_desk):
    desk, other = await open_desk(), await open_desk()
    await desk.wait("2027-01-09T08:00")
    await desk.do(morning.schedule)
    for moment in ("09T09:59", "09T10:00", "09T10:00", "09T12:00", "10T10:00", "11T09:00"):
        await desk.wait(f"2027-01-{moment}")
        await other.do(morning.schedule)
        await desk.settle()
        assert bool(days(desk)) == (moment != "09T09:59")
    assert days(desk) == ["Sat 9 Jan", "Mon 11 Jan"]


async def test_a_first_start_in_the_middle_of_the_day_posts_nothing(desk):
    await desk.wait(hours=3)
    await desk.do(morning.schedule)
    assert not days(desk)
    await desk.wait(days=1)
    assert days(desk) == ["Tue 5 Jan"]


async def test_a_list_that_fell_due_while_the_desk_was_down_comes_late_but_not_after_closing(desk):
    await desk.do(morning.schedule)
    for moment in (datetime(2027, 1, 4, 9, 30), datetime(2027, 1, 5, 19)):
        desk.clock.set(moment)
        await desk.do(morning.schedule)
    assert days(desk) == ["Mon 4 Jan"]


async def test_it_follows_the_hours_and_the_zone(counter, desk):
    await counter.run("hours Mon 11-6")
    await desk.wait("2027-01-04T10:00")
    assert not days(desk)
    await counter.run("time zone America/New_York")
    assert days(desk) == ["Mon 4 Jan"]
    await counter.run("hours Mon 12-6")
    await desk.wait(hours=2)
    assert days(desk) == ["Mon 4 Jan"]


async def test_a_press_on_it_redraws_it_for_everyone_and_opening_a_job_is_private(counter, desk):
    await counter.walk_in()
    await desk.do(morning.schedule)
    await desk.wait(hours=1)
    await counter.press(desk.staff_cards()[0], "Check in", STAFF)
    assert "Add a note…" in (await counter.press(desk.staff_cards()[0], "Open", STAFF)).buttons
    [card] = desk.staff_cards()
    assert "Checked in" in card.shown
    assert "Add a note…" not in card.buttons


async def test_starting_on_an_empty_redis_stores_no_list(open_desk):
    desk = await open_desk(stock=None)
    await desk.do(morning.schedule)
    assert not await desk.store.redis.keys("*morning*")


async def test_it_follows_what_is_done_elsewhere(counter, desk):
    await desk.do(morning.schedule)
    await desk.wait("2027-01-04T09:00")
    await counter.walk_in()
    await counter.press(await counter.home(), "Check in", STAFF)
    assert "Checked in · Wanda Walker" in desk.staff_cards()[0].shown
