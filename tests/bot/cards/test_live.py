"""Cards follow their records, as a customer and a mechanic meet them."""

from dataclasses import replace
from datetime import datetime

import pytest
from icalendar import Calendar

from bot.cards import receipts
from bot.conversation.cases import Case
from bot.listeners.overview import morning
from bot.sandbox import CUSTOMER, OTHER_CUSTOMER, OTHER_STAFF, STAFF
from bot.slack.blocks import Card
from bot.slack.outbox import Post
from bot.slack.place import Place
from shop import bookings, jobs, orders
from shop.storage import backup, keys
from tests.bot.cards.kit import MONDAY_13, book, command, open_home
from tests.support.rig import FRIDAY_9, FRIDAY_14


async def offer(desk, day="2027-01-11", time="14:00"):
    await desk.press(desk.staff_cards()[-1], "Note or other time…", STAFF)
    await desk.submit({"day": day, "time": time})


def buttons(desk):
    return [label for message in desk.dm() for label in message.buttons]


def count_calls(desk):
    api, calls = desk.worker.desk.slack, []
    send = api.call

    async def counted(method, **arguments):
        calls.append(method)
        return await send(method, **arguments)

    api.call = counted
    return calls


@pytest.mark.parametrize("label", ["Approve", "Reject"])
async def test_a_decision_takes_withdraw_off_the_customers_card(desk, label):
    await book(desk, "tune-up-full")
    await desk.press(desk.staff_cards()[0], label, STAFF)
    assert "needs approval" not in desk.dm()[0].shown
    assert "Withdraw request" not in buttons(desk)


async def test_a_paid_refund_is_nowhere_still_to_come(desk):
    await desk.call("lookup_order", order_id="A-1002")
    await desk.call("refund_order", order_id="A-1002", amount=90)
    await desk.press(desk.staff_cards()[0], "Approve", STAFF)
    await desk.press(desk.staff_cards()[1], "Mark paid", STAFF)
    told = "\n".join(message.shown for message in desk.dm())
    assert "$90.00, paid" in desk.dm()[0].shown
    assert not buttons(desk) and "needs approval" not in told and "will send" not in told


async def test_an_orders_card_stops_following_an_order_that_becomes_anothers(desk):
    await desk.call("lookup_order", order_id="A-1002")
    await desk.do(lambda tx: orders.link(tx, "A-1002", OTHER_CUSTOMER, STAFF))
    await desk.call("refund_order", OTHER_CUSTOMER, order_id="A-1002", amount=7)
    assert "$" not in desk.dm()[0].shown


async def test_an_offer_that_is_taken_shows_as_taken_on_both_sides(desk):
    await book(desk, "tune-up-full")
    await offer(desk)
    await desk.press(desk.dm()[-1], "Take Mon 11 Jan, 14:00")
    assert not [label for label in buttons(desk) if label.startswith("Take")]
    assert "Booked for Mon 11 Jan, 14:00" in desk.staff_cards()[0].shown
    assert "Rejected" not in desk.staff_cards()[0].shown + desk.staff_cards()[0].text


async def test_a_list_and_a_reminder_follow_a_move(desk):
    await book(desk)
    await desk.call("list_bookings")
    await desk.wait("2027-01-07T10:00")
    await desk.call("move_booking", slot_id=FRIDAY_14)
    _, listed, reminder, _ = desk.dm()
    assert "14:00" in listed.shown and "14:00" in reminder.shown
    await desk.press(reminder, "Cancel")
    assert await desk.statuses() == ["cancelled"]
    assert "Cancel" not in buttons(desk)


async def test_cancel_on_a_copy_from_before_a_move_shows_the_booking_and_asks_again(desk):
    before = await book(desk)
    await desk.call("move_booking", slot_id=FRIDAY_14)
    [asked] = await desk.press(before, "Cancel")
    assert await desk.statuses() == ["booked"]
    assert "has changed" in asked.shown and "14:00" in asked.shown
    await desk.press(asked, "Cancel")
    assert await desk.statuses() == ["cancelled"]


async def test_staff_are_asked_again_before_cancelling_a_job_that_has_moved(desk):
    await book(desk)
    job = await command(desk, f"find {(await desk.bookings())[0].id}", STAFF)
    await desk.call("move_booking", slot_id=FRIDAY_14)
    await desk.press(job, "Cancel job", STAFF)
    assert await desk.statuses() == ["booked"] and "14:00" in desk.whisper(STAFF)
    await desk.press(desk.slack.ephemerals(STAFF)[-1], "Cancel job", STAFF)
    assert await desk.statuses() == ["cancelled"]


async def test_a_home_that_is_left_open_follows_requests_offers_refunds_and_moves(desk):
    await open_home(desk, CUSTOMER)
    await open_home(desk, OTHER_STAFF)
    await book(desk, "tune-up-full")
    assert "Waiting for staff" in desk.slack.home(CUSTOMER).shown
    assert "Approve" in desk.slack.home(OTHER_STAFF).buttons
    await offer(desk)
    assert "Waiting for staff" not in desk.slack.home(CUSTOMER).shown
    assert "Approve" not in desk.slack.home(OTHER_STAFF).buttons
    await desk.press(desk.slack.home(CUSTOMER), "Take Mon 11 Jan, 14:00")
    await desk.call("move_booking", slot_id=FRIDAY_9, service_ids=["tune-up-full", "flat-fix"])
    await desk.call("refund_order", order_id="A-1002", amount=90)
    home = desk.slack.home(CUSTOMER)
    assert "Booked" in home.shown and "Fri 8 Jan" in home.shown and "refund of $90.00" in home.shown
    assert home.buttons.count("Withdraw request") == 2


async def test_staffs_home_turns_over_at_midnight_and_closes_to_someone_who_leaves(desk):
    await command(desk, f"staff add @{OTHER_CUSTOMER}")
    assert "Mon 4 Jan" in (await open_home(desk, OTHER_CUSTOMER)).shown
    await desk.wait("2027-01-05T00:01")
    assert "Tue 5 Jan" in desk.slack.home(OTHER_CUSTOMER).shown
    await command(desk, f"staff remove @{OTHER_CUSTOMER}")
    assert "Your bookings" in desk.slack.home(OTHER_CUSTOMER).shown


async def test_the_morning_list_drops_a_rejected_job_and_counts_only_what_waits(desk):
    await book(desk, "tune-up-full", MONDAY_13)
    await desk.call("ask_for_person", OTHER_CUSTOMER)
    await desk.do(morning.post_list)
    request, _, listed = desk.staff_cards()
    assert "1 job" in listed.shown and "Waiting (2)" in listed.buttons
    await desk.store.redis.delete(Case.key(Place(user=OTHER_CUSTOMER).key))
    await desk.press(request, "Reject", STAFF)
    listed = desk.staff_cards()[2]
    assert "0 jobs" in listed.shown and "Overhaul" not in listed.shown and "Waiting (0)" in listed.buttons


@pytest.mark.parametrize("is_a_move", [False, True])
async def test_closing_a_day_on_which_a_request_waits_tells_both_sides(desk, is_a_move):
    if is_a_move:
        await book(desk, slot="2027-01-06T09:00")
        await desk.call("move_booking", slot_id=FRIDAY_9, service_ids=["tune-up-full"])
    else:
        await book(desk, "tune-up-full")
    [before] = desk.staff_cards()
    await command(desk, "close 8 Jan")
    assert "closed" in desk.staff_cards()[0].shown and "Approve" not in desk.staff_cards()[0].buttons
    assert "can no longer keep" in desk.dm()[-1].shown and "Free times" in desk.dm()[-1].shown

    await desk.press(before, "Approve", STAFF)
    assert "Nothing was approved" in desk.whisper(STAFF)
    await command(desk, "reopen 8 Jan")
    assert "possible again" in desk.dm()[-1].shown
    await desk.press(desk.staff_cards()[0], "Approve", STAFF)
    assert (await desk.bookings())[0].plan.start == datetime.fromisoformat(FRIDAY_9)
    assert await desk.statuses() == ["booked"]


@pytest.mark.parametrize(
    "steps", [["In progress"], ["Ready"], ["Check in", "In progress"], ["Check in", "Waiting for parts"], ["Check in"]]
)
async def test_the_second_tap_of_a_double_tap_lands_on_the_step_just_taken(desk, steps):
    await book(desk, slot=MONDAY_13)
    await desk.do(morning.post_list)
    for label in steps:
        place = desk.staff_cards()[0].buttons.index(label)
        await desk.press(desk.staff_cards()[0], label, STAFF)
    after = await desk.statuses()
    assert desk.staff_cards()[0].buttons[place] == f"✓ {label}"
    await desk.press(desk.staff_cards()[0], f"✓ {label}", STAFF)
    assert await desk.statuses() == after


async def test_an_old_copy_cannot_take_a_ready_bike_back_to_the_stand(desk):
    await book(desk, slot=MONDAY_13)
    old = await command(desk, "today", STAFF)
    await desk.press(await command(desk, "today", OTHER_STAFF), "Ready", OTHER_STAFF)
    await desk.press(old, "In progress", STAFF)
    assert await desk.statuses() == ["ready"] and "already marked ready" in desk.whisper(STAFF)


async def test_a_calendar_file_is_followed_by_another_for_a_move_a_new_zone_and_a_cancellation(desk):
    def entries():
        return [Calendar.from_ical(file.data).events[0] for message in desk.dm() for file in message.files]

    await desk.press(await book(desk), "Add to calendar")
    await command(desk, "buffer 5")
    assert len(entries()) == 1
    await desk.call("move_booking", slot_id=FRIDAY_14)
    await command(desk, "timezone Europe/Lisbon")
    await desk.call("cancel_booking")
    assert [each["sequence"] for each in entries()] == [0, 1, 2, 3]
    assert [each.start.hour for each in entries()] == [15, 20, 14, 14]
    assert [each.get("status") for each in entries()] == [None, None, None, "CANCELLED"]
    assert len({each["uid"] for each in entries()}) == 1
    assert not await desk.store.redis.exists(keys.watchers(keys.SETUP_REVISION))


async def test_words_above_a_live_card_stay_through_a_redraw_until_their_customer_is_forgotten(desk):
    async def post(tx):
        both = receipts.bookings_card.of(CUSTOMER).after(Card("For your Trek:"))
        Post(to=Place(user=CUSTOMER), card=Card("Anything else?").after(both)).queue(tx)

    await desk.do(post)
    await book(desk)
    assert desk.dm()[0].shown.startswith("For your Trek:\nFlat Repair")
    assert desk.dm()[1].shown == "Anything else?"
    await command(desk, f"forget @{CUSTOMER}")
    assert not await desk.store.redis.keys("fd:preface:*")


async def test_a_change_costs_the_same_however_many_cards_a_customer_has_had(desk):
    async def calls_for_a_visit():
        calls = count_calls(desk)
        await book(desk)
        await desk.call("list_bookings")
        await desk.call("cancel_booking")
        watchers = [keys.watchers(key) for key in (keys.SETUP_REVISION, f"fd:customer:{CUSTOMER}")]
        return sorted(calls), [await desk.store.redis.hlen(key) for key in watchers]

    costs = [await calls_for_a_visit() for _ in range(6)]
    assert costs[1] == costs[-1]


async def test_a_change_that_no_card_shows_calls_slack_for_nothing(desk):
    await book(desk)
    await open_home(desk, CUSTOMER)
    calls = count_calls(desk)

    async def note(tx):
        jobs.add_note(tx, await bookings.own(tx, CUSTOMER, None), "Rim tape is worn", STAFF)

    await desk.do(note)
    assert calls == []


async def test_a_button_of_the_first_release_cancels_unless_its_booking_has_changed(desk):
    def as_released(message):
        *above, row = message.blocks
        elements = [each | {"value": each["value"].rpartition(",{")[0] + "]"} for each in row["elements"]]
        return replace(message, blocks=[*above, row | {"elements": elements}])

    await desk.press(as_released(await book(desk)), "Cancel")
    old = as_released(await book(desk))
    await desk.call("move_booking", slot_id=FRIDAY_14)
    await desk.press(old, "Cancel")
    assert await desk.statuses() == ["cancelled", "booked"]


async def test_a_confirm_card_is_retired_by_its_press_and_by_a_change_to_its_booking(desk):
    arguments = {"service_ids": ["flat-fix"], "slot_id": FRIDAY_9}
    [asked] = await desk.call("confirm", calling="book_repair", arguments=arguments)
    await desk.press(asked, "Confirm")
    assert "You confirmed" in desk.dm()[0].shown and await desk.statuses() == ["booked"]
    await desk.call("confirm", calling="cancel_booking")
    await desk.call("move_or_book", booking_id=(await desk.bookings())[0].id)
    assert {"Confirm", "Move it"} <= set(buttons(desk))
    await desk.call("move_booking", slot_id=FRIDAY_14)
    assert not {"Confirm", "Move it"} & set(buttons(desk))
    await command(desk, f"forget @{CUSTOMER}")
    assert not await desk.store.redis.keys("fd:question:*")


async def test_a_list_of_orders_follows_them(desk):
    [listed] = await desk.call("list_orders")
    assert "A-1001" in listed.shown
    await desk.do(lambda tx: orders.link(tx, "A-1001", OTHER_CUSTOMER, STAFF))
    assert "A-1001" not in desk.dm()[0].shown and "A-1002" in desk.dm()[0].shown


async def test_a_plain_card_cannot_carry_a_button_that_would_go_out_of_date(desk):
    async def post(tx):
        drawn = await receipts.bookings_card.draw(desk.worker.desk, tx, CUSTOMER)
        Post(to=Place(user=CUSTOMER), card=drawn).queue(tx)

    await book(desk)
    with pytest.raises(TypeError, match="live_card"):
        await desk.do(post)


async def test_a_step_on_home_moves_no_row(desk):
    await book(desk, slot=MONDAY_13)
    before = await open_home(desk, STAFF)
    await desk.press(before, "Ready", STAFF)
    assert [block["type"] for block in desk.slack.home(STAFF).blocks] == [block["type"] for block in before.blocks]


async def test_a_time_pressed_after_its_price_changed_asks_again(desk):
    [times] = await desk.call("check_availability", service_ids=["flat-fix"])
    await command(desk, "price flat-fix 27.50")
    [asked] = await desk.press(times, times.buttons[1])
    assert "$27.50" in asked.shown and not await desk.bookings()
    await desk.press(asked, "Confirm")
    assert await desk.statuses() == ["booked"]


async def test_news_of_a_job_says_what_has_happened_since_it_stopped_being_true(desk):
    await book(desk, slot=MONDAY_13)
    await desk.do(morning.post_list)
    for label in ("Check in", "Waiting for parts", "Ready", "In progress"):
        await desk.press(desk.staff_cards()[0], label, STAFF)
    _, checked_in, parts, ready = desk.dm()
    assert "Since then" not in checked_in.shown
    assert all(each.shown.endswith("Since then: 🔧 In progress") for each in (parts, ready))


async def test_a_no_show_that_is_undone_is_taken_back(desk):
    await book(desk, slot=MONDAY_13)
    await desk.wait("2027-01-04T13:30")
    await desk.press(await command(desk, "today", STAFF), "No-show", STAFF)
    assert "We missed you" in desk.dm()[1].shown
    await desk.press(desk.slack.ephemerals(STAFF)[-1], "Undo", STAFF)
    assert "taken that back" in desk.dm()[1].shown


async def test_the_lists_of_past_days_do_not_watch_a_regular(desk):
    await desk.say("hello")
    for day in (4, 5, 6):
        await book(desk, slot=f"2027-01-0{day}T13:00")
        await desk.do(morning.post_list)
        for label in ("Ready", "Collected"):
            await desk.press(desk.staff_cards()[-1], label, STAFF)
        await desk.wait(f"2027-01-0{day + 1}T08:00")
    for key in (f"fd:contact:{CUSTOMER}", f"fd:customer:{CUSTOMER}", keys.WAITING_REQUESTS):
        assert not await desk.store.redis.exists(keys.watchers(key)), key


async def test_nothing_says_whose_an_order_was_once_its_customer_is_forgotten(desk):
    await desk.call("lookup_order", order_id="A-1002")
    await desk.call("list_orders")
    await command(desk, f"forget @{CUSTOMER}")
    assert not any("A-1002" in message.shown for message in desk.dm())
    for entry in (await backup.take(desk.store.redis)).entries:
        if entry.key not in ("fd:order:A1002", keys.orders_of("")):
            assert "A1002" not in f"{entry.key} {entry.values}", entry
