"""What was approved, what was agreed and whose time it takes, as a job is moved, missed, grown and finished."""

from datetime import date, datetime

import pytest

from bot.sandbox import ADMIN, HELP_CHANNEL, OTHER_CUSTOMER, STAFF
from shop import report
from shop.setup import Mechanic
from tests.support.rig import FRIDAY_9, FRIDAY_14, TUESDAY_9

MONDAY_11 = "2027-01-04T11:00"
ONLY_INES = {"ines": Mechanic(name="Ines")}


async def first_job(desk):
    return (await desk.bookings())[0]


async def job_card(counter):
    return await counter.run(f"find {(await first_job(counter.desk)).id}")


async def step(counter, label):
    return await counter.press(await job_card(counter), label)


async def add(counter, **work):
    await counter.fill(await job_card(counter), "Add work or parts…", **work)


async def customer_presses(desk, label, nth=0):
    return await desk.press([each for each in desk.dm() if label in each.buttons][-1], label, nth=nth)


async def staff_press(desk, label):
    [card] = [each for each in desk.staff_cards() if label in each.buttons]
    await desk.press(card, label, STAFF)


async def bench(desk):
    return [f"{each.mechanic} {each.start:%a %H:%M}-{each.end:%H:%M}" for each in (await first_job(desk)).bench]


async def test_a_move_by_staff_approves_nothing_while_another_request_waits(counter, desk):
    await desk.book("suspension-service")
    await desk.book("flat-fix", slot=FRIDAY_14)
    await counter.fill(await job_card(counter), "Move…", time="11:00")
    await staff_press(desk, "Reject")
    await desk.book("suspension-service", slot=TUESDAY_9)
    assert await desk.statuses() == ["booked", "rejected", "pending"]


async def test_an_undo_that_passes_the_limit_asks_for_approve(counter, desk):
    await desk.book("suspension-service", slot=MONDAY_11)
    await desk.wait("2027-01-04T11:20")
    await step(counter, "No-show")
    await desk.book("suspension-service")
    asked = await step(counter, "Undo")
    assert "above the booking limit" in asked.shown
    assert await desk.statuses() == ["no_show", "booked"]
    await counter.press(asked, "Approve")
    job = await first_job(desk)
    assert (job.status, job.approved_by, job.approved_amount) == ("booked", ADMIN, 140_00)


async def test_a_confirmed_job_moves_freely_while_another_request_waits(desk):
    await desk.book("flat-fix")
    await desk.book("tune-up-full", slot=FRIDAY_14)
    await desk.call("move_booking", booking_id=(await first_job(desk)).id, slot_id=TUESDAY_9)
    job = await first_job(desk)
    assert (job.plan.start, job.approved_by) == (datetime(2027, 1, 5, 9), None)


@pytest.mark.parametrize("accepted", [True, False])
@pytest.mark.parametrize("upset", ["customer moves", "staff move", "closure", "no-show"])
async def test_an_estimate_outlasts_whatever_happens_to_the_time(counter, desk, upset, accepted):
    await desk.book("tune-up-basic", slot=MONDAY_11)
    await add(counter, parts="120")
    if accepted:
        await customer_presses(desk, "Accept")
    if upset == "staff move":
        await counter.fill(await job_card(counter), "Move…", time="15:00")
    elif upset == "no-show":
        await desk.wait("2027-01-04T11:20")
        await step(counter, "No-show")
        await step(counter, "Undo")
    else:
        if upset == "closure":
            await counter.press(await counter.run("close today"), "Confirm")
        await desk.call("move_booking", slot_id=FRIDAY_9)
    start = (await first_job(desk)).plan.start
    assert upset == "no-show" or start != datetime(2027, 1, 4, 11)
    if not accepted:
        await customer_presses(desk, "Accept")
    await staff_press(desk, "Approve")
    job = await first_job(desk)
    assert (job.plan.quote.total, job.plan.start, job.estimates) == (185_00, start, [])


async def test_a_second_estimate_stands_beside_the_first_and_staff_decide_one_total(counter, desk):
    await desk.book("tune-up-basic")
    for parts in ("120", "7", "10"):
        await add(counter, parts=parts)
    for label in ("Accept", "Decline", "Accept"):
        await customer_presses(desk, label)
    await staff_press(desk, "Approve")
    job = await first_job(desk)
    assert (job.plan.quote.total, job.approved_amount) == (195_00, 195_00)


async def test_an_accepted_estimate_that_staff_leave_undecided_can_be_accepted_again(counter, desk):
    await desk.book("tune-up-basic")
    await add(counter, parts="120")
    await customer_presses(desk, "Accept")
    await desk.wait("2027-01-06T12:00")
    await customer_presses(desk, "Accept")
    await staff_press(desk, "Approve")
    assert (await first_job(desk)).plan.quote.total == 185_00


async def test_a_customers_new_list_of_services_keeps_what_a_mechanic_added(counter, desk):
    await desk.book("wheel-true")
    await add(counter, services="drivetrain", work="Hanger", labour="40")
    await customer_presses(desk, "Accept")
    await desk.call("move_booking", service_ids=["wheel-true", "flat-fix"])
    assert (await first_job(desk)).plan.quote.total == 135_00
    await desk.call("move_booking", service_ids=["flat-fix"])
    assert (await first_job(desk)).plan.quote.total == 105_00
    assert "took Wheel Truing off" in desk.staff_cards()[-1].shown


async def test_a_job_is_not_ready_until_its_total_is_settled(counter, desk):
    await desk.book("tune-up-basic", slot=MONDAY_11)
    await add(counter, parts="40")
    estimate = desk.dm()[-1]
    assert "has not answered" in (await step(counter, "Ready")).shown
    await counter.fill(await job_card(counter), "Take off…")
    assert "withdrawn its estimate" in desk.dm()[-1].shown
    await step(counter, "Ready")
    await desk.press(estimate, "Accept")
    job = await first_job(desk)
    assert (job.status, job.plan.quote.total) == ("ready", 65_00)


async def test_taking_off_a_line_leaves_an_estimate_open(counter, desk):
    await desk.book("flat-fix", "wheel-true")
    await add(counter, parts="40")
    await counter.fill(await job_card(counter), "Take off…", dropped="1")
    await customer_presses(desk, "Accept")
    assert (await first_job(desk)).plan.quote.total == 60_00


@pytest.mark.parametrize("asked", ["adding parts to", "changing"])
async def test_a_no_to_a_change_does_not_read_as_a_no_to_the_job(counter, desk, asked):
    await desk.book("tune-up-basic")
    if asked == "changing":
        await desk.call("move_booking", service_ids=["tune-up-full"])
    else:
        await add(counter, parts="120")
        await customer_presses(desk, "Accept")
    await staff_press(desk, "Reject")
    job = await first_job(desk)
    assert all(words in desk.dm()[-1].shown for words in (f"{asked} {job.id}", "does not cancel your booking"))
    assert (job.status, job.asked.total) == ("booked", 65_00)


async def test_a_job_that_lost_its_time_takes_none_until_it_is_given_some(counter, desk):
    await desk.change(mechanics=ONLY_INES)
    await desk.book("tune-up-basic", slot=MONDAY_11)
    await desk.wait("2027-01-04T11:20")
    stale = await counter.run("today", STAFF)
    await step(counter, "No-show")
    await counter.walk_in()
    await step(counter, "Undo")
    await counter.press(stale, "Check in", STAFF)
    await add(counter, services="flat-fix")
    await customer_presses(desk, "Accept")
    assert await bench(desk) == []
    await counter.fill(await counter.run("waiting"), "Give to…", mechanic="ines")
    assert await bench(desk) == ["ines Mon 12:30-13:50"]


async def test_a_job_finished_early_frees_its_time_and_keeps_its_takings(counter, desk):
    await desk.change(mechanics=ONLY_INES)
    await desk.book("tune-up-basic")
    await step(counter, "Ready")
    assert "Booked" in (await desk.book("tune-up-basic", user=OTHER_CUSTOMER)).shown
    assert "2 jobs" in await counter.says("day fri")
    await step(counter, "In progress")
    assert await bench(desk) == ["ines Mon 09:00-10:00"]
    week = await report.compile_report(desk.store, date(2027, 1, 4), date(2027, 1, 8))
    assert (week.bookings, week.value, week.workshop.booked_minutes) == (2, 130_00, 120)


async def test_more_work_on_yesterdays_bike_is_booked_today(counter, desk):
    await desk.change(mechanics=ONLY_INES)
    await desk.book("tune-up-basic", slot=MONDAY_11)
    await step(counter, "In progress")
    await desk.wait("2027-01-05T10:02")
    await add(counter, services="flat-fix")
    await customer_presses(desk, "Accept")
    assert await bench(desk) == ["ines Mon 11:00-12:00", "ines Tue 10:05-10:25"]
    assert "10:05–10:25" in await counter.says("today")
    assert "Tue 5 Jan, 10:05" in desk.dm()[-1].shown
    await counter.press(await counter.run("close today"), "Confirm")
    assert await bench(desk) == ["ines Mon 11:00-12:00", "ines Wed 09:00-09:20"]


async def test_more_work_stays_with_the_mechanic_who_has_the_bike(counter, desk):
    await desk.change(mechanics=ONLY_INES)
    await desk.book("tune-up-basic", slot=MONDAY_11)
    await counter.walk_in(time="12:10")
    await desk.change(mechanics=ONLY_INES | {"marek": Mechanic(name="Marek")})
    await desk.wait("2027-01-04T11:20")
    await step(counter, "In progress")
    await add(counter, services="flat-fix")
    await customer_presses(desk, "Accept")
    assert await bench(desk) == ["ines Mon 11:00-12:00", "ines Mon 13:20-13:40"]
    assert "13:20–13:40 with Ines" in desk.staff_cards()[-1].shown


async def test_a_move_needs_a_day_or_a_time(counter, desk):
    await desk.book("tune-up-basic")
    await step(counter, "Move…")
    assert list(await desk.submit({}, ADMIN)) == ["day"]


async def test_a_time_that_staff_declined_needs_them_again(counter, desk):
    await desk.book("tune-up-full")
    await staff_press(desk, "Note or other time…")
    await desk.submit({"day": "2027-01-11", "time": "10:00"})
    await customer_presses(desk, "Take Mon 11 Jan, 10:00")
    for slot in (FRIDAY_9, "2027-01-08T09:30"):
        await desk.call("move_booking", slot_id=slot)
        assert (await desk.bookings())[1].plan.start == datetime(2027, 1, 11, 10)
        assert "Staff declined that time" in desk.staff_cards()[-1].shown
    await counter.fill(
        await counter.run(f"find {(await desk.bookings())[1].id}"), "Move…", day="2027-01-08", time="09:00"
    )
    assert (await desk.bookings())[1].plan.start == datetime(2027, 1, 8, 9)


async def offer_monday(desk):
    await staff_press(desk, "Note or other time…")
    await desk.submit({"day": "2027-01-11", "time": "10:00"})


@pytest.mark.parametrize("repriced", [{"price_to": 900_00}, {"price_kind": "from"}, {"plus_parts": True}])
async def test_an_offer_approves_no_price_that_may_come_to_more_than_staff_saw(counter, desk, repriced):
    await desk.book("tune-up-full")
    await offer_monday(desk)
    services = (await counter.setup()).services
    await desk.change(services=services | {"tune-up-full": services["tune-up-full"].model_copy(update=repriced)})
    await customer_presses(desk, "Take Mon 11 Jan, 10:00")
    assert await desk.statuses() == ["rejected", "pending"]


@pytest.mark.parametrize("press", ["Check in", "Cancel job"])
async def test_an_offer_to_move_a_job_ends_once_the_job_cannot_move(counter, desk, press):
    await desk.book("tune-up-basic")
    await desk.call("move_booking", service_ids=["tune-up-full"])
    await offer_monday(desk)
    assert "Take Mon 11 Jan, 10:00" in desk.dm()[-1].buttons
    await step(counter, press)
    assert not [each for each in desk.dm() if "Take Mon 11 Jan, 10:00" in each.buttons]


async def test_a_declined_time_that_staff_then_approve_is_declined_no_more(desk):
    await desk.book("tune-up-full")
    await offer_monday(desk)
    await desk.book("tune-up-full")
    await staff_press(desk, "Approve")
    await desk.call("move_booking", slot_id="2027-01-08T09:30")
    assert (await desk.bookings())[1].plan.start == datetime(2027, 1, 8, 9, 30)


async def test_undo_gives_a_job_in_two_stints_its_appointment_back(counter, desk):
    await desk.change(mechanics=ONLY_INES)
    await desk.book("tune-up-basic", slot=MONDAY_11)
    await counter.walk_in(time="12:10")
    await add(counter, services="flat-fix")
    await customer_presses(desk, "Accept")
    await desk.wait("2027-01-04T11:20")
    await step(counter, "No-show")
    await step(counter, "Undo")
    assert await bench(desk) == ["ines Mon 11:00-12:00", "ines Mon 13:20-13:40"]


async def test_a_customer_cannot_cut_a_job_down_to_work_that_has_no_time(counter, desk):
    await desk.book("tune-up-basic")
    await add(counter, services="flat-fix", minutes="0")
    await customer_presses(desk, "Accept")
    [answer] = await desk.call("move_booking", service_ids=["flat-fix"])
    assert "ask for a person" in answer.shown
    assert await bench(desk) == ["ines Fri 09:00-10:00"]


async def test_a_mechanics_other_work_comes_along_to_an_offered_time(counter, desk):
    await desk.book("tune-up-basic")
    await add(counter, work="Hanger", labour="40")
    await customer_presses(desk, "Accept")
    await desk.call("change_work", service_id="brake-bleed", how="add")
    await offer_monday(desk)
    await customer_presses(desk, "Take Mon 11 Jan, 10:00")
    job = await first_job(desk)
    assert (job.plan.start, job.plan.quote.total, job.approved_by) == (datetime(2027, 1, 11, 10), 160_00, STAFF)


async def test_an_offer_whose_price_has_changed_is_not_booked_unseen(counter, desk):
    await desk.change(booking_limit=10_00)
    await desk.book("flat-fix")
    await offer_monday(desk)
    services = (await counter.setup()).services
    dearer = services["flat-fix"].model_copy(update={"price": 27_50})
    await desk.change(booking_limit=150_00, services=services | {"flat-fix": dearer})
    [question] = await customer_presses(desk, "Take Mon 11 Jan, 10:00")
    assert "$27.50" in question.shown
    assert await desk.statuses() == ["rejected"]
    await desk.press(question, "Confirm")
    assert await desk.statuses() == ["rejected", "booked"]


async def test_a_note_that_arrives_by_dm_is_not_reported_lost_with_the_channel(desk):
    await desk.book("tune-up-full", channel=HELP_CHANNEL)
    desk.slack.remove_app(HELP_CHANNEL)
    await staff_press(desk, "Note or other time…")
    await desk.submit({"note": "Not this week"})
    desk.slack.refused.clear()
    assert "Not this week" in desk.dm()[-1].shown
    assert len(desk.staff_cards()) == 1
