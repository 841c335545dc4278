"""The desk with no model: a menu with good manners."""

from datetime import datetime

import pytest

from shop.setup import Absence


async def test_buttons_alone_price_book_move_cancel_and_reach_a_person(menu_desk):
    desk = menu_desk
    [menu] = await desk.say("hi")
    [prices] = await desk.press(menu, "Prices")
    assert "Full Overhaul · $180.00" in prices.shown
    [services] = await desk.press(menu, "Book a repair")
    [times] = await desk.press(services, "See times")
    [more] = await desk.press(times, "Add a service")
    [times] = await desk.press(more, "Add", nth=1)
    [times] = await desk.press(times, "Later days")
    [times] = await desk.press(times, "More on Fri 8 Jan")
    [receipt] = await desk.press(times, "Fri 8 Jan, 11:30")
    assert "Flat Repair + Wheel Truing" in receipt.shown
    [listing] = await desk.press(menu, "My bookings")
    [times] = await desk.press(listing, "Change time")
    [receipt] = await desk.press(times, "Tue 5 Jan, 09:00")
    await desk.press(receipt, "Cancel")
    assert await desk.statuses() == ["cancelled"]
    await desk.press(menu, "Ask for a person")
    assert "Take over" in desk.staff_cards()[0].buttons


async def test_a_time_picked_before_the_work_leads_to_the_work(menu_desk):
    [times] = await menu_desk.say("When can you take it?")
    [services] = await menu_desk.press(times, "Tue 5 Jan, 09:00")
    [receipt] = await menu_desk.press(services, "Book", nth=4)
    assert "Basic Tune-Up" in receipt.shown


async def test_the_second_line_is_understood_from_the_first(menu_desk):
    await menu_desk.say("book a tune-up")
    [times] = await menu_desk.say("Friday please")
    assert "Basic Tune-Up" in times.shown
    assert times.buttons[0] == "Fri 8 Jan, 09:00"


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("how much is a tuneup?", "Basic Tune-Up · $65.00"),
        ("full overhual", "Full Overhaul · $180.00"),
        ("What does a brake bleed cost?", "Hydraulic Brake Bleed · $55.00"),
        ("book a flat repair and wheel truing tomorrow afternoon", "[Tue 5 Jan, 12:00]"),
        ("can you do an overhaul on sunday?", "Nothing is free on Sun 10 Jan"),
        ("Don't book anything yet. How much is wheel truing?", "Wheel Truing · $30.00"),
        ("I have a puncture, book me in", "Flat Repair · $20.00"),
        ("cancel B-ZZZZZ", "no open booking B-ZZZZZ"),
        ("How much is a brake bleed for my MT200?", "Hydraulic Brake Bleed · $55.00"),
        ("where is order 42", "can’t find an order 42"),
        ("This isn't helping. Can I talk to a real person?", "passed this to our staff"),
        ("I don't want to talk to a person", "changed nothing"),
        ("my brakes don't work", "don’t ride it"),
        ("the battery is swollen", "Don’t charge"),
        ("when are you open?", "Mon–Fri 09:00–18:00; Sat 10:00–16:00"),
        ("is my bike ready?", "no open bookings"),
        ("Has my refund of $30 on A-1001 been paid yet?", "Order A-1001 is"),
        ("I'd like a refund on A-1001, it arrived 2 days ago damaged", "Refund: is this right?\nRefund\n$129.00"),
        ("Can I get a staff discount?", "[Book a repair]"),
        ("my fork broke", "Suspension Lower Service"),
        ("a tune-up on Jan 15?", "[Fri 15 Jan, 09:00]"),
        ("what is the meaning of life", "[Book a repair]"),
    ],
)
async def test_it_recognises_the_common_questions(menu_desk, text, shown):
    [answer] = await menu_desk.say(text)
    assert shown in answer.shown


@pytest.mark.parametrize(
    ("text", "start"),
    [
        ("Book a tune-up tomorrow at 10am", "2027-01-05 10:00"),
        ("please book the basic tuneup on Friday at 3", "2027-01-08 15:00"),
        ("book a tune-up Friday, January 15th at 10am. Thanks a lot!", "2027-01-15 10:00"),
        ("book a tune-up on the 15th of February at 10", "2027-02-15 10:00"),
        ("I'd like to book a tune-up for Tue 5 Jan, 09:30, thanks", "2027-01-05 09:30"),
    ],
)
async def test_a_plain_command_books(menu_desk, text, start):
    await menu_desk.say(text)
    [booking] = await menu_desk.bookings()
    assert (f"{booking.plan.start:%Y-%m-%d %H:%M}", booking.plan.quote.work) == (start, "Basic Tune-Up")


async def test_it_never_writes_on_a_question_a_negation_a_condition_or_a_mention(menu_desk):
    await menu_desk.say("Book the overhaul on Friday at 9am")
    for text in (
        "don't book the overhaul tomorrow at 10am",
        "can I book a tune-up tomorrow at 10am?",
        "book a tune-up tomorrow at 10am?",
        "book a tune-up tomorrow at 10am if it is cheap",
        "book a tune-up tomorrow at 10am, not really",
        "book a tune-up next Friday at 10am",
        "book a tune-up or an overhaul tomorrow at 10am",
        "book a tune-up tomorrow at 10am or 11am",
        "my friend told me to book a tune-up tomorrow at 10am",
        "book a brake repair tomorrow at 10am",
        "book a wheel repair tomorrow at 10am",
        "Refund 30 on A-1001, please?",
        "book a table tomorrow at 10am",
        "can you cancel that request",
        "i have to cancel my reservation",
        "don't cancel that",
        "actually cancel that?",
        "can you refund 30 dollars on A-1001?",
        "refund 30 on A-1001?",
        "do not refund 30 dollars on A-1001",
        "refund 30 or 40 on A-1001",
        "refund -30 on A-1001",
        "refund 30 on A-1001 if it is late",
        "you gave me a refund of 30 on A-1001",
    ):
        assert await menu_desk.say(text), text
        assert await menu_desk.statuses() == ["pending"], text


async def test_an_unsure_refund_is_offered_as_a_button(menu_desk):
    [question] = await menu_desk.say("could I get a refund of $25 for A-1001?")
    await menu_desk.press(question, "Confirm")
    await menu_desk.press(question, "Confirm")
    assert [(refund.status, refund.amount) for refund in await menu_desk.refunds()] == [("approved", 2500)]


async def test_it_goes_through_the_same_approvals(menu_desk):
    await menu_desk.say("Book the overhaul on Friday at 9am")
    [news] = await menu_desk.say("any news?")
    assert "Waiting for staff" in news.shown
    await menu_desk.say("actually cancel that", thread=news.ts)
    assert await menu_desk.statuses() == ["cancelled"]


async def test_cancel_that_never_reaches_past_the_last_thing_done(menu_desk):
    for text in ("Refund 90 dollars on A-1002", "book a flat repair tomorrow at 10am"):
        await menu_desk.say(text)
    [listing] = await menu_desk.say("actually cancel that")
    assert {"Cancel", "Withdraw request"} <= set(listing.buttons)
    assert await menu_desk.statuses() == ["booked", "pending"]


async def test_the_hours_come_with_the_closures_ahead(menu_desk):
    await menu_desk.change(closures=[Absence(start=datetime(2027, 1, 6), end=datetime(2027, 1, 7))])
    [answer] = await menu_desk.say("are you open on Wednesday?")
    assert "Closed: Wed 6 Jan 2027" in answer.shown


@pytest.mark.parametrize("between", ["I'd like a refund on A-1001", "book a flat repair sunday at 9am"])
async def test_cancel_that_does_not_reach_past_a_change_of_subject(menu_desk, between):
    for text in ("book a full overhaul friday at 9am", between, "actually cancel that"):
        await menu_desk.say(text)
    assert await menu_desk.statuses() == ["pending"]


@pytest.mark.parametrize(
    ("text", "shown", "hidden"),
    [
        ("where is your shop", ["14 Canal Street"], "Truing"),
        ("my tire has a deep cut", ["not sure", "Flat Repair", "tire checked"], "Free times"),
        ("my back brake is squealing", ["Brake Bleed", "Basic Tune-Up"], "Free times"),
        ("my back brake is squealing, can I come tomorrow at 10?", ["not sure"], "Free times"),
        ("book my wheel in on friday", ["not sure", "Wheel Truing"], "Free times"),
        ("book a tune-up next monday", ["[Mon 11 Jan, 09:00]"], "4 Jan"),
        ("a tune-up on friday after 3", ["[Fri 8 Jan, 15:00]"], "14:30"),
        ("a flat repair friday before 11", ["[Fri 8 Jan, 09:00]"], "11:30"),
        ("Can someone check my gears tomorrow?", ["Basic Tune-Up"], "passed this"),
        ("person please :pray:", ["passed this to our staff"], "Prices"),
        ("thanks!", ["welcome"], "Prices"),
        ("Please book the Bianchi in for wheel truing, Thursday at 15:00.", ["[Thu 7 Jan, 15:00]"], "not sure"),
        ("The light from order A-1001 is dead. Could I have $29.50 back?", ["$29.50", "[Confirm]"], "A-1002"),
        ("tune-up not before 3 on friday", ["[Fri 8 Jan, 15:00]"], "09:00"),
        ("tune-up after friday", ["[Sat 9 Jan, 10:00]"], "Fri"),
        ("tune-up before friday", ["[Tue 5 Jan, 09:00]"], "Fri"),
        ("can I come by on friday for a tune-up?", ["[Fri 8 Jan, 09:00]"], "Tue"),
        ("thanks for nothing, it is worse", ["didn’t understand"], "welcome"),
        ("are there slots tomorrow?", ["[Tue 5 Jan, 09:00]"], "understand"),
        ("my Shimano M8100 derailleur is skipping", ["didn’t understand"], "an order"),
        ("is there a cancellation policy?", ["Hours"], "no open bookings"),
        ("Book a tune-up Friday at 3pm - is there parking?", ["[Fri 8 Jan, 15:00]", "Canal"], "Booked"),
        ("brakes are fine, my rear light is dead", [], "ride it"),
        ("I don't think the frame is cracked", [], "ride it"),
        ("I have no complaints", [], "passed this"),
        ("do you sell kayaks", ["didn’t understand “do you sell kayaks”"], "Truing"),
        ("where is my order?", ["A-1001", "A-1002", "[Details]"], "Write its number"),
        ("refund 30 pesos on A-1001", ["only in that"], "approved"),
    ],
)
async def test_it_does_not_guess(menu_desk, text, shown, hidden):
    [answer] = await menu_desk.say(text)
    assert all(words in answer.shown for words in shown), answer.shown
    assert hidden not in answer.shown


async def test_a_refund_needs_no_order_number(menu_desk):
    [orders] = await menu_desk.say("I want a refund")
    [question] = await menu_desk.press(orders, "Refund…")
    await menu_desk.press(question, "Confirm")
    assert [(refund.order_number, refund.status) for refund in await menu_desk.refunds()] == [("A-1001", "pending")]


async def test_a_move_picks_the_booking_by_its_day_and_looks_on_the_other(menu_desk):
    for text in ("book a flat repair on wednesday at 10", "book wheel truing on friday at 10"):
        await menu_desk.say(text)
    [times] = await menu_desk.say("move my friday booking to saturday")
    assert ("Wheel Truing" in times.shown, times.buttons[0]) == (True, "Sat 9 Jan, 10:00")
    [times] = await menu_desk.say("after 3")
    await menu_desk.press(times, times.buttons[0])
    assert [f"{each.plan.start:%a %H:%M}" for each in await menu_desk.bookings()] == ["Wed 10:00", "Sat 15:00"]


@pytest.mark.parametrize(("choice", "bookings"), [("Move it", 1), ("Book another", 2)])
async def test_another_day_for_booked_work_asks_whether_to_move_it(menu_desk, choice, bookings):
    await menu_desk.say("book a tune-up on wednesday at 10")
    [question] = await menu_desk.say("actually can we do the tune up on friday instead?")
    [times] = await menu_desk.press(question, choice)
    await menu_desk.press(times, "Fri 8 Jan, 09:00")
    assert len(await menu_desk.bookings()) == bookings


async def test_a_change_of_mind_in_other_words_asks_too(menu_desk):
    await menu_desk.say("book a tune-up on wednesday at 10")
    [question] = await menu_desk.say("Sorry, make that Thursday at 14:00.")
    assert question.buttons == ["Move it", "Book another"]


async def test_a_photo_alone_and_words_after_asking_for_a_person_get_a_fitting_answer(menu_desk):
    [answer] = await menu_desk.say("", files=[("crack.png", b"a crack", "image/png")])
    assert "pictures" in answer.shown
    await menu_desk.press(answer, "Ask for a person")
    [answer] = await menu_desk.say("it is the rear wheel, ring me on 555-0142")
    assert (answer.buttons, "added that" in answer.shown) == ([], True)
    assert "555-0142" in menu_desk.under(menu_desk.staff_cards()[0])[-1].shown
