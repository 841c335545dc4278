"""No change to the hours, closures or mechanics orphans a booking."""

import pytest

from bot.sandbox import ADMIN, CUSTOMER, OTHER_CUSTOMER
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
    ],
)
async def test_a_change_that_hits_a_job_is_shown_first_and_made_on_confirm(counter, desk, line):
    await desk.change(mechanics=ONLY_INES)
    await desk.book("flat-fix")
    before, preview = await counter.stored(), await counter.run(line)
    assert "Will be offered new times · 1" in preview.shown
    assert await counter.stored() == before
    result = await counter.press(preview, "Confirm")
    assert "Are being offered new times · 1" in result.shown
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


async def test_with_the_last_mechanic_gone_nobody_is_said_to_have_been_offered_times(counter, desk):
    await desk.change(mechanics=ONLY_INES)
    await desk.book("flat-fix")
    preview = await counter.run("mechanic remove Ines")
    for shown in (preview.shown, (await counter.press(preview, "Confirm")).shown):
        assert "no free time to offer them · 1" in shown
        assert "offered new times" not in shown


@pytest.mark.parametrize(
    ("change", "undoing"),
    [
        ("close Friday", "reopen Friday"),
        ("sick Ines Friday", "back Ines Friday"),
        ("hours Fri closed", "hours Fri 9-6"),
        ("mechanic remove Ines", "mechanic add Ada"),
    ],
)
async def test_undoing_a_change_offers_customers_their_time_back_once(counter, desk, change, undoing):
    await desk.change(mechanics=ONLY_INES)
    await desk.book("flat-fix")
    await counter.walk_in(day="2027-01-08", time="11:00")
    await counter.press(await counter.run(change), "Confirm")
    shown = await counter.says(undoing)
    assert "Are being offered their time back · 1" in shown
    assert "Please tell them" in shown and "Wanda Walker" in shown
    assert "time back" not in await counter.says("mechanic add Bo")
    assert not any("Sorry" in each.shown for each in desk.dm())
    offer = desk.dm()[-1]
    assert {"Move", "Cancel"} <= set(offer.buttons)
    await desk.press(offer, "Fri 8 Jan, 09:00")
    assert [each.buttons for each in desk.dm() if each.ts == offer.ts] == [[]]
    booking = (await desk.bookings())[0]
    assert (booking.displaced, f"{booking.plan.start:%FT%R}") == (False, FRIDAY_9)


async def test_a_time_offered_back_is_withdrawn_once_another_has_taken_it(counter, desk):
    await desk.change(mechanics=ONLY_INES)
    await desk.book("flat-fix")
    await counter.press(await counter.run("close Friday"), "Confirm")
    await counter.run("reopen Friday")
    await desk.book("flat-fix", user=OTHER_CUSTOMER)
    assert "Sorry" in desk.dm()[-1].shown
    assert "Fri 8 Jan, 09:00" not in desk.dm()[-1].buttons


async def test_a_time_offered_back_is_withdrawn_when_the_notice_runs_out(counter, desk):
    await desk.book("flat-fix")
    await counter.press(await counter.run("close Friday"), "Confirm")
    await counter.run("reopen Friday")
    assert "Good news" in desk.dm()[-1].shown
    await desk.wait("2027-01-08T07:30")
    assert not any("Good news" in each.shown for each in desk.dm())


@pytest.mark.parametrize("second", ["Confirm", "Leave it"])
@pytest.mark.parametrize(("line", "result"), [("close Friday", "This hit 1 job"), (f"forget {CUSTOMER}", "Forgotten")])
async def test_a_second_press_on_a_preview_leaves_the_result_standing(counter, desk, line, result, second):
    await desk.book("flat-fix")
    preview = await counter.run(line)
    await counter.press(preview, "Confirm")
    assert result in (await counter.press(preview, second)).shown


async def test_forget_asks_slack_between_transactions(counter, desk, monkeypatch):
    running, during = [], []
    transact = desk.store.transact

    async def watched(*arguments, **options):
        running.append(True)
        try:
            return await transact(*arguments, **options)
        finally:
            running.pop()

    monkeypatch.setattr(desk.store, "transact", watched)
    desk.slack.faults = lambda method: during.append(bool(running)) if method == "users.info" else None
    assert "Forgotten" in (await counter.press(await counter.run(f"forget {CUSTOMER}"), "Confirm")).shown
    assert during == [False]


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


async def test_a_bike_whose_mechanic_is_away_waits_until_it_is_given_to_another(counter, desk):
    await desk.change(mechanics=ONLY_INES | {"marek": Mechanic(name="Marek")})
    await desk.book("flat-fix", slot="2027-01-04T11:00")
    await counter.walk_in(day="2027-01-04", time="11:00")
    job, other = await desk.bookings()
    card = await counter.press(await counter.run(f"find {job.id}"), "Check in")
    await counter.fill(card, "Add work or parts…", parts="5")
    estimate = desk.dm()[-1]
    await desk.wait("2027-01-04T11:05")
    await counter.press(await counter.run("sick Ines"), "Confirm")
    assert "Bikes whose mechanic is away · 1" in (await counter.home()).shown

    waiting = await counter.fill(await counter.run("waiting"), "Give to…", mechanic="marek")
    assert "Nothing is waiting" in waiting.shown
    await desk.press(estimate, "Accept")
    job, _ = await desk.bookings()
    assert (job.status, job.plan.mechanic, job.plan.quote.total) == ("checked_in", "marek", 2500)
    assert job.plan.start >= other.plan.end
    assert f"{job.plan.start:%H:%M}" in desk.dm()[-1].shown


async def test_a_sick_day_mentions_the_bikes_left_on_the_stand_from_earlier_days(counter, desk):
    job = await counter.walk_in()
    await counter.press(await counter.run(f"find {job.id}"), "In progress")
    await desk.wait(days=1)
    assert "whose mechanic is away: 1" in await counter.says(f"sick {job.plan.mechanic}")
    assert "Waiting (1)" in (await counter.run("today")).buttons


async def test_a_booked_job_changes_hands_only_at_its_own_time(counter, desk):
    await desk.book("flat-fix")
    await desk.book("flat-fix", user=OTHER_CUSTOMER)
    job, other = await desk.bookings()
    await counter.press(await counter.run(f"find {job.id}"), "Give to…")
    assert "is not free" in (await desk.submit({"mechanic": other.plan.mechanic}, ADMIN))["mechanic"]
    assert await desk.submit({"mechanic": "tomo"}, ADMIN) == {}
    after, _ = await desk.bookings()
    assert (after.plan.mechanic, after.plan.start, len(desk.dm())) == ("tomo", job.plan.start, 1)


async def test_a_mechanic_who_is_back_early_is_back_for_good_but_keeps_their_holiday(counter, desk):
    await counter.run("sick Ines until Friday")
    await counter.run("away Ines next week holiday")
    await desk.wait(days=2)
    assert "Wed 6 Jan to Fri 8 Jan" in await counter.says("back Ines")
    away = (await counter.setup()).mechanics["ines"].away
    assert [(each.start.day, each.end.day) for each in away] == [(4, 6), (11, 18)]


@pytest.mark.parametrize(
    ("line", "answer"),
    [
        ("sick Marek 4-8 Jan", "Tue 5 Jan to Fri 8 Jan 2027"),
        ("close 4 Jan 1pm-5pm", "Tue 4 Jan 2028, 13:00–17:00"),
        ("close Friday noon-5pm", "Fri 8 Jan 2027, 12:00–17:00"),
        ("close 1 May May Day", "Sat 1 May 2027 (reason: May Day)"),
        ("away Ines Friday for a wedding", "Fri 8 Jan 2027 (reason: for a wedding)"),
        ("close 9am-1pm on 15 Jan", "Fri 15 Jan 2027, 09:00–13:00"),
        ("close 1pm-5pm training", "Tue 5 Jan 2027, 13:00–17:00 (reason: training)"),
        ("close 15-19 Feb half term", "Mon 15 Feb to Fri 19 Feb 2027 (reason: half term)"),
        ("close Friday to 15 Jan", "Fri 8 Jan to Fri 15 Jan 2027"),
        ("close Mon 4 Jan to 15 Jan", "Tue 5 Jan to Fri 15 Jan 2027"),
        ("close Jan 27-28", "Wed 27 Jan to Thu 28 Jan 2027"),
        ("away Ines 1-14 Aug “two weeks in Spain”", "Sat 14 Aug 2027 (reason: two weeks in Spain)"),
        ("hours Mon-Sat 9-1, Mon-Fri 2-6", "Mon–Fri 09:00–13:00, 14:00–18:00; Sat 09:00–13:00"),
        ("hours Mon-Sat 9-5, Sat 10-2", "Mon–Fri 09:00–17:00; Sat 10:00–14:00"),
        ("away Ines Wed-Fri", "Wed 6 Jan to Fri 8 Jan 2027"),
        ("hours Mon-Fri 9-12, Mon-Fri 1-5", "Mon–Fri 09:00–12:00, 13:00–17:00"),
    ],
)
async def test_days_are_read_as_they_were_meant(counter, desk, line, answer):
    await desk.wait("2027-01-05T08:00")
    assert answer in await counter.says(line)


async def test_days_that_are_in_any_doubt_change_nothing(counter, desk):
    await desk.wait("2027-01-05T08:00")
    before = await counter.setup()
    assert "5 Jan to 6 Jan or 11 Jan to 13 Jan" in await counter.says("sick Ines Mon-Wed")
    for line in (
        "close 24 Dec, 31 Dec",
        "close 24 Dec closing at 1pm",
        "close Mondays",
        "close Jan 27, 28",
        "close Jan 27 & 28",
        "close Jan 27/28",
        "close 27 Jan 28 Jan",
        "close Friday open 9am-1pm",
        "away Ines Friday the 14th",
        "away Ines 11 Jan back 18 Jan",
        "away Ines 11 Jan for two weeks",
        "away Ines Monday for a week",
        "away Ines 1 Feb holiday until 14 Feb",
        "away Ines Friday pm",
        "away Ines Monday until 20 Jan",
        "away Ines 11 Jan for the week",
        "close 1pm-5pm Christmas Eve",
        "close Tue Weds",
        "away Ines Friday half day",
    ):
        await counter.run(line)
        assert await counter.setup() == before, line
