"""No change to the hours, closures or mechanics orphans a booking."""

import pytest

from bot.sandbox import CUSTOMER, OTHER_CUSTOMER
from shop.setup import Mechanic
from tests.support.rig import FRIDAY_9, FRIDAY_14

ONLY_INES = {"ines": Mechanic(name="Ines")}


@pytest.mark.parametrize(
    "line",
    [
        "close Friday",
        "close fri 9am-9:30am training",
        "hours Fri 10-6",
        "sick ines friday",
        "away Ines 7-9 Jan holiday",
        "days off Ines Fri",
        "mechanic remove Ines",
    ],
)
async def test_a_change_that_hits_a_job_is_shown_first_and_made_on_confirm(counter, desk, line):
    await desk.change(mechanics=ONLY_INES)
    await desk.book("flat-fix")
    before, preview = await counter.stored(), await counter.run(line)
    assert "Will be offered new times · 1" in preview.shown
    assert await counter.stored() == before
    result = await counter.press(preview, "Confirm")
    assert "Have been offered new times · 1" in result.shown
    assert not result.buttons
    assert "can no longer keep" in desk.dm()[-1].shown
    assert "Jobs that need a new time · 1" in await counter.says("waiting")


async def test_a_sick_day_moves_what_fits_and_the_rest_waits_until_it_has_a_new_time(counter, desk):
    await desk.change(mechanics=ONLY_INES)
    await desk.book("flat-fix", slot=FRIDAY_14)
    await desk.book("flat-fix", user=OTHER_CUSTOMER)
    await counter.walk_in(day="2027-01-08", time="10:00")
    await counter.run("mechanic add Marek")
    await counter.run("away Marek Friday 9am-1pm")
    result = await counter.press(await counter.run("sick Ines Friday"), "Confirm")
    assert "→ Marek" in result.shown
    assert "Please phone these walk-ins for a new time · 1" in result.shown
    assert "Wanda Walker, 555 0100" in result.shown
    assert len(desk.dm(CUSTOMER)) == 1

    offer = desk.dm(OTHER_CUSTOMER)[-1]
    await desk.press(offer, offer.buttons[1], OTHER_CUSTOMER)
    waiting = await counter.fill(await counter.run("waiting"), "Move…", day="2027-01-07")
    assert "Nothing is waiting" in waiting.shown
    assert not any(booking.displaced for booking in await desk.bookings())


async def test_a_preview_that_has_gone_stale_is_shown_again(counter, desk):
    await desk.book("flat-fix")
    preview = await counter.run("close Friday")
    await desk.book("flat-fix", user=OTHER_CUSTOMER)
    again = await counter.press(preview, "Confirm")
    assert "would hit 2 jobs" in again.shown
    assert (await counter.press(again, "Leave it")).shown == "Nothing was changed."
    assert not (await counter.setup()).closures


async def test_time_off_can_be_undone(counter, desk):
    await desk.change(mechanics=ONLY_INES)
    await counter.run("away Ines Thu-Sat")
    await counter.run("back Ines Friday")
    assert "Booked" in (await desk.book("flat-fix", slot=FRIDAY_9)).shown


async def test_an_open_estimate_follows_its_job_to_the_other_mechanic(counter, desk):
    await desk.book("flat-fix", slot="2027-01-04T11:00")
    [job] = await desk.bookings()
    card = await counter.press(await counter.run(f"find {job.id}"), "Check in")
    await counter.fill(card, "Add work or parts…", parts="5")
    await counter.press(await counter.run(f"sick {job.plan.mechanic}"), "Confirm")
    await desk.press(desk.dm()[-1], "Accept")
    [after] = await desk.bookings()
    assert after.plan.quote.total == 2500
    assert after.plan.mechanic != job.plan.mechanic


async def test_a_reminder_survives_a_change_of_time_zone(counter, desk):
    await desk.book("flat-fix")
    await counter.run("time zone America/Los_Angeles")
    await desk.wait("2027-01-07T09:00")
    assert len(desk.dm()) == 1
    await desk.wait(hours=2)
    assert "reminder" in desk.dm()[-1].shown
