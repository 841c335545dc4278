"""The shop floor: walk-ins, the job card, the lists and Home."""

import re
from datetime import datetime

import pytest

from bot.listeners import interactions
from bot.sandbox import ADMIN, CUSTOMER, OTHER_CUSTOMER, STAFF
from bot.slack.blocks import Modal, field, text_input
from shop import bookings, jobs
from shop.setup import Mechanic, Service
from tests.support.model_server import call

MONDAY_11 = "2027-01-04T11:00"


@pytest.fixture
async def job(desk):
    await desk.book("tune-up-basic", slot=MONDAY_11)
    return (await desk.bookings())[0]


async def test_a_walk_in_takes_the_first_free_time_with_no_notice_and_no_approval(counter, desk):
    await desk.change(mechanics={"ines": Mechanic(name="Ines")})
    await desk.wait("2027-01-04T10:02")
    booked = [await counter.walk_in(services="tune-up-full") for _ in range(3)]
    assert [f"{each.plan.start:%a %H:%M}" for each in booked] == ["Mon 10:05", "Mon 13:15", "Tue 09:00"]
    assert {(each.status, each.approved_by, each.customer) for each in booked} == {
        ("booked", STAFF, booked[0].customer)
    }


async def test_a_walk_in_cannot_take_a_customers_slot(counter, desk):
    await desk.change(mechanics={"ines": Mechanic(name="Ines")})
    await desk.book("tune-up-basic", slot=MONDAY_11)
    await counter.run("walk-in Wanda", STAFF)
    assert await desk.submit({"services": "flat-fix", "time": "11:30"}) == {"time": "Mon 4 Jan, 11:30 is taken."}
    assert "Nobody is free" in (await desk.submit({"services": "flat-fix", "day": "2027-01-10"}))["day"]
    assert "Nobody" in await counter.says("find Wanda")


async def test_a_form_sent_twice_books_once(counter, desk):
    await counter.run("walk-in Wanda", STAFF)
    form = desk.slack.modal(STAFF)
    for _ in range(2):
        desk.slack.modals[STAFF] = [form]
        await desk.submit({"services": "flat-fix"})
    assert len(await desk.bookings()) == 1


async def test_the_walk_in_form_works_with_2000_services(counter, desk):
    many = {f"s{n}": Service(id=f"s{n}", name=f"Spoke job {n}", price=100, minutes=10) for n in range(2000)}
    await desk.change(services=many)
    await counter.run("walk-in Wanda", STAFF)
    assert "Nearest" in (await desk.submit({"services": "spoke"}))["services"]
    booking = await counter.walk_in(services="spoke job 1999, S7")
    assert booking.plan.quote.service_ids == ["s1999", "s7"]
    assert "Next page" in (await counter.run("services")).buttons


async def test_each_state_is_one_press_and_the_list_is_redrawn_in_place(counter, desk, job):
    today = await counter.run("today", STAFF)
    for label in ("Check in", "In progress", "Waiting for parts", "Ready", "Collected"):
        today = await counter.press(today, label, STAFF)
        assert label not in today.buttons
    assert len(desk.slack.ephemerals(STAFF)) == 1
    assert await desk.statuses() == ["collected"]
    assert "ready to collect" in desk.dm()[-1].shown


async def test_a_stale_or_early_press_is_explained(counter, desk, job):
    mine, theirs = await counter.run("today", STAFF), await counter.run("today")
    assert "not due until" in (await counter.press(mine, "No-show", STAFF)).shown
    await counter.press(mine, "Check in", STAFF)
    assert "already marked checked in" in (await counter.press(theirs, "Check in")).shown


async def test_staff_notes_reach_neither_customer_nor_model_nor_audit_trail(counter, desk, job):
    card = await counter.fill(await counter.run(f"find {job.id.lower()}"), "Add a note…", note="Haggles <!channel>")
    assert "Haggles <!channel>" in card.shown
    await desk.say("Is my bike ready?", call("list_bookings"))
    seen = [desk.model.requests[-1].text, (await counter.home(CUSTOMER)).shown, await counter.says("audit")]
    assert "Haggles" not in "".join([*seen, *(message.shown for message in desk.dm())])


async def test_an_estimate_waits_for_the_customer_and_then_for_the_approval_rule(counter, desk, job):
    card = await counter.run(f"job {job.id}")
    await counter.press(card, "Add work or parts…")
    assert list(await desk.submit({"work": "Straighten hanger"}, ADMIN)) == ["labour"]
    assert list(await desk.submit({"parts": "lots"}, ADMIN)) == ["parts"]
    await desk.submit({"services": "brake-bleed", "work": "Hanger", "labour": "10", "parts": "$30"}, ADMIN)
    assert "estimate of $160.00" in desk.whisper(ADMIN)
    await desk.press(desk.dm()[-1], "Accept")
    assert (await desk.bookings())[0].plan.quote.total == 6500
    await counter.press(await counter.run("waiting"), "Approve")
    quote = (await desk.bookings())[0].plan.quote
    assert (quote.total, quote.minutes) == (16000, 100)


async def test_staff_move_and_cancel_for_a_walk_in_and_are_told_to_phone(counter, desk):
    booking = await counter.walk_in()
    card = await counter.press(await counter.run("find 555-01"), "Open")
    card = await counter.fill(card, "Move…", day="2027-01-06", time="14:00")
    assert (await desk.bookings())[0].plan.start == datetime(2027, 1, 6, 14)
    card = await counter.press(card, "Cancel job")
    assert f"{booking.id} is cancelled. 📞 Please tell Wanda Walker, 555 0100." in card.shown
    assert "Latest closed jobs" in (await counter.press(card, "← Back")).shown


async def test_a_move_by_staff_does_not_approve_the_job(counter, desk, job):
    await counter.fill(await counter.run(f"find {job.id}"), "Move…", time="15:00")
    await desk.book("suspension-service")
    assert await desk.statuses() == ["booked", "pending"]


async def test_a_customer_is_found_by_mention_or_name(counter, desk, job):
    await counter.walk_in("Maya Walker")
    for query in (f"<@{CUSTOMER}>", "@Maya Chen", "chen", CUSTOMER):
        assert job.id in await counter.says(f"find {query}", STAFF)
    assert (await counter.run("find may", STAFF)).buttons == ["Open", "Open"]


async def test_any_day_can_be_listed_and_a_date_just_past_is_not_next_years(counter, desk, job):
    await desk.wait(days=2)
    assert job.id in await counter.says("day 4 Jan")
    assert (await counter.says("day mon")).startswith("Mon 11 Jan")


async def test_all_that_waits_is_listed_with_its_buttons_until_it_is_dealt_with(counter, desk):
    await desk.book("tune-up-full")
    await desk.say("Refund 30", call("refund_order", order_id="A-1001", amount=30))
    await desk.say("A person please", user=OTHER_CUSTOMER)
    assert "$30.00" in await counter.says("unpaid", STAFF)
    waiting = await counter.run("waiting", STAFF)
    for label in ("Approve", "Mark paid", "Take over", "Hand back"):
        waiting = await counter.press(waiting, label, STAFF)
    assert "Nothing is waiting" in waiting.shown
    assert await desk.statuses() == ["booked", "paid"]


async def test_home_is_republished_with_the_answer_as_a_banner(counter, desk):
    await desk.book("tune-up-full", slot=MONDAY_11)
    home = await counter.press(await counter.home(), "Approve", STAFF)
    assert home.shown.startswith("✅ Approved by @Ana Ruiz")
    await counter.press(home, "Check in", STAFF)
    await desk.wait(days=1)
    home = await counter.home()
    assert "Also in the shop · 1" in home.shown
    await counter.press(home, "Book a walk-in…", STAFF)
    await desk.submit({"name": "Wanda", "services": "flat-fix"})
    assert desk.slack.home(STAFF).shown.startswith("✅ Booked")
    assert not desk.slack.modal(STAFF)
    assert not desk.slack.ephemerals(STAFF)


async def test_a_customers_home_shows_only_their_own_and_answers_in_their_dm(counter, desk, job):
    await desk.say("I ride a Trek", call("remember_bike", label="commuter", make="Trek", model="FX"))
    assert job.id not in (await counter.home(OTHER_CUSTOMER)).shown
    home = await counter.home(CUSTOMER)
    assert all(fact in home.shown for fact in (job.id, "commuter (Trek FX)", "Messages"))
    assert (await counter.press(home, "Book a repair", CUSTOMER)).shown.startswith("💬 My answer is in the Messages")
    assert "What does your bike need?" in desk.dm()[-1].shown
    assert "no open bookings" in (await counter.press(home, "Cancel", CUSTOMER)).shown


async def test_every_job_of_a_day_with_20_mechanics_and_200_jobs_can_be_reached(counter, desk):
    await desk.change(mechanics={f"m{n}": Mechanic(name=f"Mechanic {n}") for n in range(20)})

    async def fill(tx):
        for n in range(200):
            start = datetime(2027, 1, 4, 9 + n // 40, n // 20 % 2 * 30)
            await jobs.book_walk_in(tx, f"Rider {n}", "", ["flat-fix"], start, "", STAFF)

    await desk.do(fill)
    everything = {booking.id for booking in await desk.bookings()}

    async def reached(first):
        return set(re.findall(r"B-\w{5}", "".join(page.shown for page in await counter.pages(first))))

    assert len(everything) == 200
    assert await reached(await counter.run("today")) == await reached(await counter.home(ADMIN)) == everything
    await counter.press(await counter.run("close today"), "Confirm")
    assert await reached(await counter.run("waiting")) == everything


async def test_the_lists_read_no_more_as_history_grows(counter, desk, job):
    async def cost():
        await desk.store.redis.config_resetstat()
        for line in ("today", "waiting", "bikes"):
            await counter.run(line)
        return (await desk.store.redis.info("stats"))["keyspace_hits"]

    async def finish_jobs(tx):
        for n in range(50):
            booking = await jobs.book_walk_in(tx, f"Rider {n}", "", ["flat-fix"], datetime(2027, 1, 4, 9), "", STAFF)
            await bookings.cancel(tx, booking, STAFF)

    before = await cost()
    await desk.do(finish_jobs)
    # The worker's polling may add a few reads of its own.
    assert await cost() < before + 10


OPEN_TO_ANYONE = {"tool", "show", "open"}
FOR_ADMINS = {"service", "new_service", "tier", "confirm_command", "drop_command"}


async def test_every_button_and_form_checks_its_role(counter, desk, job):
    """Someone who has been taken off the team still has the old cards and forms on their screen."""
    card, before = await counter.run("today"), await counter.stored()
    for action in interactions.BUTTONS.keys() - OPEN_TO_ANYONE:
        for user in [CUSTOMER, *[STAFF] * (action in FOR_ADMINS or interactions.BUTTONS[action].role == "admin")]:
            element = {"type": "button", "action_id": action, "value": job.id}
            await desk.slack.use(user, card, {"block_id": "old"}, element)
            await desk.settle()
            assert desk.slack.ephemerals(user)[-1].shown.startswith("Only "), action
    for form in interactions.FORMS:
        for user in [CUSTOMER, *[STAFF] * (form in FOR_ADMINS)]:
            view = Modal(form, "Old", "Save", [field("a", "A", text_input())], job.id).view()
            desk.slack.modals[user] = [desk.slack.new_view(user, view)]
            assert (await desk.submit({"a": "x"}, user))["a"].startswith("Only "), form
    assert await counter.stored() == before


async def test_someone_taken_off_the_staff_can_no_longer_page_through_the_board(counter, desk, job):
    await counter.run(f"staff add {OTHER_CUSTOMER}")
    today, home = await counter.run("today", OTHER_CUSTOMER), await counter.home(OTHER_CUSTOMER)
    await counter.run(f"staff remove {OTHER_CUSTOMER}")
    for surface in (today, home):
        shown = (await counter.press(surface, "Open", OTHER_CUSTOMER)).shown
        assert shown.startswith("Only staff")
        assert job.id not in shown


async def test_a_past_job_that_nobody_marked_waits_for_staff_and_closes_without_a_word(counter, desk):
    await desk.book("suspension-service", slot="2027-01-04T14:00")
    await desk.book("flat-fix", slot="2027-01-04T14:00", user=OTHER_CUSTOMER)
    await desk.press(desk.dm(OTHER_CUSTOMER)[-1], "Cancel", OTHER_CUSTOMER)
    await desk.wait("2027-01-04T17:00")
    assert "Nothing is waiting" in await counter.says("waiting")
    await desk.wait("2027-03-01T08:00")
    home = await counter.home()
    assert "Past jobs that nobody marked · 1" in home.shown
    assert "nobody marked" not in (await counter.press(home, "Collected", STAFF)).shown
    assert len(desk.dm()) == 1
    assert "Booked" in (await desk.book("suspension-service", slot="2027-03-02T09:00")).shown


async def test_a_backlog_of_unmarked_jobs_leaves_room_for_today(counter, desk):
    for number in range(12):
        await counter.walk_in(f"Rider {number}", "", "flat-fix")
    await desk.wait(days=1)
    await counter.walk_in()
    home = await counter.home()
    assert all(fact in home.shown for fact in ("nobody marked · 12, of which the oldest 10", "Wanda Walker"))


async def test_a_slip_on_collected_is_undone_without_calling_the_customer_again(counter, desk, job):
    today = await counter.run("today", STAFF)
    for label in ("Ready", "Collected", "Undo"):
        today = await counter.press(today, label, STAFF)
    assert await desk.statuses() == ["ready"]
    assert sum("Your bike is ready" in message.shown for message in desk.dm()) == 1
    assert job.id in (await counter.home(CUSTOMER)).shown


async def test_a_customer_who_comes_late_gets_the_job_back(counter, desk, job):
    await desk.wait("2027-01-04T11:20")
    home = await counter.press(await counter.home(), "No-show", STAFF)
    home = await counter.press(home, "Undo", STAFF)
    assert "open again" in desk.dm()[-1].shown
    await counter.press(home, "Check in", STAFF)
    assert await desk.statuses() == ["checked_in"]


async def test_undoing_a_no_show_never_takes_a_time_that_has_gone_to_another(counter, desk):
    await desk.change(mechanics={"ines": Mechanic(name="Ines")})
    await desk.book("tune-up-basic", slot=MONDAY_11)
    await desk.wait("2027-01-04T11:20")
    marked = await counter.press(await counter.run("today"), "No-show")
    await counter.walk_in()
    assert "no longer free" in (await counter.press(marked, "Undo")).shown
    assert "Jobs that need a new time · 1" in await counter.says("waiting")


async def test_a_no_show_and_its_undoing_do_not_get_staff_round_their_own_limit(counter, desk):
    await desk.book("suspension-service", slot=MONDAY_11, user=STAFF)
    await desk.wait("2027-01-04T11:20")
    marked = await counter.press(await counter.run("today", STAFF), "No-show", STAFF)
    await desk.book("suspension-service", user=STAFF)
    assert "Ask a colleague" in (await counter.press(marked, "Undo", STAFF)).shown
    assert await desk.statuses() == ["no_show", "booked"]


async def test_accepted_parts_cannot_be_lost_by_closing_the_job_before_staff_decide(counter, desk, job):
    card = await counter.fill(await counter.run(f"find {job.id}"), "Add work or parts…", parts="120")
    await desk.press(desk.dm()[-1], "Accept")
    card = await counter.press(card, "Ready")
    assert "Approve or reject that first" in card.shown
    await desk.press(desk.staff_cards()[-1], "Approve", STAFF)
    await counter.press(card, "Ready")
    assert any("comes to $185.00" in message.shown for message in desk.dm())


async def test_a_mistyped_estimate_can_be_lowered_but_not_raised(counter, desk):
    booking = await counter.walk_in()
    card = await counter.run(f"find {booking.id}")
    card = await counter.fill(card, "Add work or parts…", services="flat-fix", parts="420")
    await counter.press(card, "Take off…")
    assert "only lower" in (await desk.submit({"parts": "500"}, ADMIN))["parts"]
    assert not await desk.submit({"parts": "42", "dropped": "1"}, ADMIN)
    [booking] = await desk.bookings()
    assert (booking.plan.quote.work, booking.plan.quote.total) == ("Basic Tune-Up", 107_00)


async def test_staff_cannot_lower_the_price_of_their_own_job(counter, desk):
    await desk.book("flat-fix", "wheel-true", user=STAFF)
    [booking] = await desk.bookings()
    await counter.press(await counter.run(f"find {booking.id}", STAFF), "Take off…", STAFF)
    assert "your own job" in (await desk.submit({"dropped": "1"}))["parts"]


async def test_a_walk_in_is_found_as_people_would_type_them(counter):
    await counter.walk_in("José O’Brien-Müller", "+1 (312) 555-0142")
    for query in ("Jose", "muller", "obrien", "O'Brien", "brien", "312 555 0142", "555-0142", "+1 312"):
        assert "José" in await counter.says(f"find {query}"), query


async def test_an_open_estimate_survives_a_move_and_a_yes_in_words(counter, desk, job):
    await counter.fill(await counter.run(f"find {job.id}"), "Add work or parts…", parts="40")
    move = call("move_booking", slot_id="2027-01-08T09:00")
    await desk.say("Move it", move)
    lie = "Great, I've accepted the estimate."
    desk.model.verdict = {"supported": False}
    [listing] = await desk.say("ok go ahead", lie, call("list_bookings"))
    await desk.press(listing, "Accept")
    [booking] = await desk.bookings()
    assert (booking.plan.quote.total, booking.plan.start) == (105_00, datetime(2027, 1, 8, 9))


async def test_another_area_code_is_another_customer(counter):
    await counter.walk_in(phone="312 555 0142")
    assert "No customer matches" in await counter.says("tier give 773-555-0142 member")


async def test_taking_off_one_line_leaves_the_others_their_time(counter, desk):
    card = await counter.run(f"find {(await counter.walk_in()).id}")
    extra = {"services": "suspension-service", "work": "Bell", "labour": "5", "minutes": "100"}
    await counter.fill(await counter.fill(card, "Add work or parts…", **extra), "Take off…", dropped="2")
    assert (await desk.bookings())[0].plan.quote.minutes == 60 + 90


async def test_a_correction_begun_before_an_estimate_does_not_drop_it(counter, desk):
    await desk.book("flat-fix", "wheel-true")
    [job] = await desk.bookings()
    await counter.press(await counter.run(f"find {job.id}"), "Take off…")
    await counter.fill(await counter.run(f"find {job.id}", STAFF), "Add work or parts…", STAFF, parts="120")
    assert "has changed" in (await desk.submit({"dropped": "1"}, ADMIN))["dropped"]


async def test_two_estimates_can_be_accepted_from_one_list(counter, desk):
    await desk.book("flat-fix")
    await desk.book("wheel-true", slot="2027-01-08T14:00")
    for booking in await desk.bookings():
        await counter.fill(await counter.run(f"find {booking.id}"), "Add work or parts…", parts="10")
    [listing] = await desk.say("My bookings", call("list_bookings"))
    for nth in (0, 1, 1):
        await desk.press(listing, "Accept", nth=nth)
    assert sorted(booking.plan.quote.total for booking in await desk.bookings()) == [30_00, 40_00]
