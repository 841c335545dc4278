"""Prices, times and bookings, as a customer meets them in Slack."""

import asyncio
from datetime import datetime

import pytest

from bot.sandbox import ADMIN, CUSTOMER, OTHER_CUSTOMER
from shop import customers
from shop.setup import Mechanic
from tests.support.model_server import call, calls
from tests.support.rig import FRIDAY_9, FRIDAY_14, TUESDAY_9

ONE_MECHANIC = {"ines": Mechanic(name="Ines")}


def slots(request):
    return [slot["slot_id"] for slot in request.result["slots"]]


async def test_a_price_question_is_answered_by_a_card_after_one_model_call(desk):
    [answer] = await desk.say("How much is a tune-up?", call("lookup_service", query="tuneup"))
    assert answer.shown.startswith("Basic Tune-Up · $65.00")
    assert len(desk.model.requests) == 1


async def test_the_model_is_told_to_diagnose_first_and_is_given_the_catalog(desk):
    [answer] = await desk.say("My gears skip", "Does it skip in every gear, or only under load?")
    assert answer.shown == "Does it skip in every gear, or only under load?"
    instructions = desk.model.requests[0].messages[0]["content"]
    assert "Diagnose before you quote" in instructions
    assert "do not ride" in instructions
    assert "tune-up-basic | Basic Tune-Up | $65.00 | 60" in instructions


async def test_a_time_button_books_without_the_model(desk):
    [times] = await desk.say("When can you take it?", call("check_availability", service_ids=["tune-up-basic"]))
    [receipt] = await desk.press(times, "Tue 5 Jan, 09:00")
    [booking] = await desk.bookings()
    assert (booking.status, booking.plan.start, booking.plan.quote.total) == ("booked", datetime(2027, 1, 5, 9), 6500)
    assert all(fact in receipt.shown for fact in ("Booked", "Basic Tune-Up", "$65.00", "09:00–10:00", booking.id))
    assert receipt.buttons == ["Change time", "Cancel", "Add to calendar"]
    assert len(desk.model.requests) == 1
    assert not desk.staff_cards()


async def test_a_double_click_or_a_second_time_on_one_card_makes_one_booking(desk):
    [times] = await desk.say("When can you take it?", call("check_availability", service_ids=["flat-fix"]))
    presses = [desk.slack.press(CUSTOMER, times, label) for label in (times.buttons[0], *times.buttons[:2])]
    await asyncio.gather(*presses)
    await desk.settle()
    assert await desk.statuses() == ["booked"]
    assert "already used" in desk.whisper(CUSTOMER)


async def test_a_customers_button_works_for_nobody_else(desk):
    receipt = await desk.book("flat-fix")
    await desk.press(receipt, "Cancel", user=OTHER_CUSTOMER)
    assert "another customer" in desk.whisper(OTHER_CUSTOMER)
    assert await desk.statuses() == ["booked"]


async def test_a_tool_acts_only_for_the_writer(desk):
    await desk.book("flat-fix")
    [booking] = await desk.bookings()
    await desk.say("Cancel it", call("cancel_booking", booking_id=booking.id), "Sorry.", user=OTHER_CUSTOMER)
    assert desk.model.requests[-1].result == {"error": f"You have no booking {booking.id}."}
    assert await desk.statuses() == ["booked"]


async def test_a_taken_slot_is_never_offered_and_buffers_are_kept(desk):
    await desk.change(mechanics=ONE_MECHANIC)
    await desk.book("tune-up-basic", slot=TUESDAY_9, user=OTHER_CUSTOMER)
    search = call("check_availability", service_ids=["flat-fix"], day="2027-01-05", only_that_day=True)
    [times] = await desk.say("Any times on Tuesday?", search)
    assert times.buttons[0] == "Tue 5 Jan, 10:30"


async def test_fifty_customers_after_the_last_slot_get_one_booking_and_alternatives(desk):
    await desk.change(mechanics=ONE_MECHANIC)
    book = call("book_repair", service_ids=["tune-up-basic"], slot_id=FRIDAY_9)
    desk.model.brain = lambda request: "Sorry, that one has just gone." if request.results else book
    crowd = [f"U0CROWD{number}" for number in range(50)]
    for user in crowd:
        desk.slack.add_user(user, name=user)
    await asyncio.gather(*(desk.slack.say(user, "Book it") for user in crowd))
    await desk.settle()
    assert await desk.statuses() == ["booked"]
    assert sum("Fri 8 Jan, 10:30" in desk.dm(user)[0].buttons for user in crowd) == 49


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"service_ids": ["tuneup"], "slot_id": FRIDAY_9}, "Nearest: tune-up-basic"),
        ({"service_ids": [], "slot_id": FRIDAY_9}, "from 1 to"),
        ({"slot_id": FRIDAY_9}, "service_ids: Field required"),
        ({"service_ids": ["flat-fix"], "slot_id": FRIDAY_9, "price": 0}, "price: Extra inputs"),
        ({"service_ids": ["flat-fix"], "slot_id": "friday"}, "is no slot_id"),
        ({"service_ids": ["flat-fix"], "slot_id": "2027-01-08"}, "is no slot_id"),
        ({"service_ids": ["flat-fix"], "slot_id": "2027-01-10T10:00"}, "closed on Sun 10 Jan"),
        ({"service_ids": ["tune-up-basic"], "slot_id": "2027-01-08T17:30"}, "opening hours"),
        ({"service_ids": ["flat-fix"], "slot_id": "2027-01-04T09:00"}, "2 h of notice"),
        ({"service_ids": ["flat-fix"], "slot_id": "0001-01-01T09:00"}, "has passed"),
        ({"service_ids": ["flat-fix"], "slot_id": "9999-12-31T09:00"}, "open until"),
    ],
)
async def test_a_bad_booking_goes_back_to_the_model_with_its_cause(desk, arguments, cause):
    await desk.say("Book it", call("book_repair", **arguments), "Sorry about that.")
    assert cause in desk.model.requests[-1].result["error"]
    assert not await desk.bookings()


async def test_a_member_pays_ten_percent_less_and_the_model_gets_the_playbook(desk):
    await desk.do(lambda tx: customers.set_tier(tx, CUSTOMER, "member", ADMIN))
    receipt = await desk.book("suspension-service", "flat-fix")
    assert "$144.00 (10% off)" in receipt.shown
    assert await desk.statuses() == ["booked"]
    assert "Thank them for being a member" in desk.model.requests[0].text


async def test_a_compound_request_is_not_cut_short_by_a_card(desk):
    receipt, closing = await desk.say(
        "Book the first free slot for a flat and check my order A-1001",
        call("check_availability", service_ids=["flat-fix"], done=False),
        lambda request: call("book_repair", service_ids=["flat-fix"], slot_id=slots(request)[0], done=False),
        call("lookup_order", order_id="A-1001", done=False),
        "Your order has shipped.",
    )
    assert "Mon 4 Jan, 10:00" in receipt.shown
    assert closing.shown == "Your order has shipped."


async def test_the_same_write_twice_in_one_turn_happens_once(desk):
    book = call("book_repair", service_ids=["flat-fix"], slot_id=FRIDAY_9, done=False)
    await desk.say("A flat repair on Friday, and be sure about it", calls(book, book), book, "")
    assert await desk.statuses() == ["booked"]
    assert len(desk.dm()) == 1
    _, *repeats = desk.model.requests[-1].results
    assert ["needs a label" in repeat["error"] for repeat in repeats] == [True, True]


async def test_next_week_in_a_new_thread_the_desk_knows_the_bike_and_the_bookings(desk):
    await desk.say("I call it the commuter", call("remember_bike", label="commuter", make="Trek", model="FX"))
    await desk.say("I have a racer too", call("remember_bike", label="racer"))
    await desk.wait(days=7)
    book = call("book_repair", service_ids=["flat-fix"], slot_id="2027-01-15T09:00", bike_label="The Commuter")
    [receipt] = await desk.say("Book the commuter in", book, channel="C0HELP")
    assert "commuter (Trek FX)" in receipt.shown
    assert "I call it the commuter" not in desk.model.requests[-1].text
    [listing] = await desk.say("What are my bookings?", call("list_bookings"))
    assert "commuter (Trek FX)" in listing.shown


async def test_moving_frees_the_old_time_and_replaces_the_old_receipt(desk):
    await desk.change(mechanics=ONE_MECHANIC)
    receipt = await desk.book("tune-up-basic")
    [times] = await desk.press(receipt, "Change time")
    [moved] = await desk.press(times, "Tue 5 Jan, 09:00")
    assert "Tue 5 Jan, 09:00" in moved.shown
    assert not desk.dm()[0].buttons
    assert "Booked" in (await desk.book("tune-up-basic", user=OTHER_CUSTOMER)).shown


async def test_cancelling_frees_the_time_and_redraws_the_receipt(desk):
    await desk.change(mechanics=ONE_MECHANIC)
    [confirmation] = await desk.press(await desk.book("tune-up-basic"), "Cancel")
    assert confirmation.shown.startswith("Cancelled: Basic Tune-Up")
    assert desk.dm()[0].shown.startswith("Cancelled")
    assert not desk.dm()[0].buttons
    await desk.book("tune-up-basic", user=OTHER_CUSTOMER)
    assert await desk.statuses() == ["cancelled", "booked"]


async def test_a_reminder_comes_once_the_day_before(desk):
    await desk.book("flat-fix")
    await desk.wait("2027-01-07T09:00")
    await desk.wait("2027-01-07T12:00")
    _, reminder = desk.dm()
    assert reminder.buttons == ["Keep", "Move", "Cancel"]
    [thanks] = await desk.press(reminder, "Keep")
    assert "Fri 8 Jan, 09:00" in thanks.shown


async def test_no_reminder_comes_for_a_time_that_was_moved_or_cancelled(desk):
    await desk.book("flat-fix")
    await desk.press(await desk.book("wheel-true", user=OTHER_CUSTOMER), "Cancel", user=OTHER_CUSTOMER)
    await desk.say("Move it", call("move_booking", slot_id=FRIDAY_14))
    await desk.wait("2027-01-07T09:30")
    assert not [message for message in desk.dm() + desk.dm(OTHER_CUSTOMER) if "reminder" in message.shown]
    await desk.wait("2027-01-07T14:00")
    assert "14:00" in desk.dm()[-1].shown


@pytest.mark.parametrize(("today", "day"), [("2027-03-11", "2027-03-15"), ("2027-11-04", "2027-11-08")])
async def test_times_keep_the_wall_clock_across_daylight_saving(desk, today, day):
    from icalendar import Calendar

    await desk.wait(f"{today}T08:00")
    [times] = await desk.say("Any times?", call("check_availability", service_ids=["flat-fix"], day=day))
    assert times.buttons[0].endswith("09:00")
    [receipt] = await desk.press(times, times.buttons[0])
    assert "09:00–09:20" in receipt.shown
    [sent] = await desk.press(receipt, "Add to calendar")
    start = Calendar.from_ical(sent.files[0].data).events[0].start
    assert f"{start.astimezone((await desk.store.begin()).setup.zone):%Y-%m-%d %H:%M}" == f"{day} 09:00"


async def test_one_verb_may_need_two_calls(desk):
    await desk.book("flat-fix")
    await desk.book("wheel-true")
    await desk.say(
        "Cancel both bookings",
        *(call("cancel_booking", booking_id=b.id, done=False) for b in await desk.bookings()),
        "",
    )
    assert await desk.statuses() == ["cancelled", "cancelled"]


async def test_asking_again_under_the_receipt_or_naming_the_bike_makes_no_second_booking(desk):
    receipt = await desk.book("flat-fix")
    again = call("book_repair", service_ids=["flat-fix"], slot_id=FRIDAY_9, bike_label="commuter")
    await desk.say("Book it", again, "That is in the calendar already.", thread=receipt.ts)
    assert await desk.statuses() == ["booked"]


async def test_booking_cancelling_and_booking_again_in_one_turn_leaves_a_booking(desk):
    book = call("book_repair", service_ids=["flat-fix"], slot_id=FRIDAY_9, done=False)
    await desk.say("Book it, no wait, yes", book, call("cancel_booking", done=False), book, "")
    assert await desk.statuses() == ["cancelled", "booked"]


async def test_a_bike_with_a_similar_name_is_another_bike(desk):
    await desk.say("My road bike", call("remember_bike", label="road bike", make="Trek"))
    await desk.say("Book it", call("book_repair", service_ids=["flat-fix"], slot_id=FRIDAY_9, bike_label="red bike"))
    assert (await desk.bookings())[0].bike == "red bike"


async def test_adding_a_service_keeps_the_bike(desk):
    search = call("check_availability", service_ids=["wheel-true"], bike_label="the tandem")
    [times] = await desk.say("When can you take it?", search)
    [services] = await desk.press(times, "Add a service")
    [times] = await desk.press(services, "Add")
    [receipt] = await desk.press(times, times.buttons[0])
    assert "the tandem" in receipt.shown
