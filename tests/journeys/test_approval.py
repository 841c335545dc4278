"""Nothing big without staff."""

import asyncio
from datetime import datetime

import pytest

from bot.sandbox import ADMIN, CUSTOMER, HELP_CHANNEL, OTHER_CUSTOMER, OTHER_STAFF, STAFF
from shop.setup import Absence, Mechanic
from tests.support.model_server import Hold, call, calls
from tests.support.rig import FRIDAY_9, FRIDAY_14, TUESDAY_9


@pytest.fixture
async def card(desk):
    """The staff card of a Full Overhaul on Friday, in a shop with one mechanic."""
    await desk.change(mechanics={"ines": Mechanic(name="Ines")})
    await desk.book("tune-up-full")
    return desk.staff_cards()[0]


async def friday_is_free(desk):
    desk.model.brain = lambda request: "Sorry."
    await desk.book("flat-fix", user=OTHER_CUSTOMER)
    return (await desk.bookings())[-1].customer == OTHER_CUSTOMER


async def test_an_expensive_booking_pauses_and_staff_see_all_they_need(desk):
    book = call("book_repair", service_ids=["tune-up-full"], slot_id=FRIDAY_9, bike_label="the commuter")
    [told] = await desk.say("Book the overhaul", book, channel=HELP_CHANNEL)
    [card] = desk.staff_cards()
    assert "needs approval" in told.shown
    for fact in ("the commuter", "Full Overhaul", "$180.00", "Fri 8 Jan, 09:00–12:00", "above the booking limit"):
        assert fact in card.shown
    assert f"<@{CUSTOMER}>" in str(card.blocks)
    assert f"/archives/{HELP_CHANNEL}/p{told.thread.replace('.', '')}" in str(card.blocks)
    assert card.buttons == ["Approve", "Reject", "Note or other time…"]
    assert await desk.statuses() == ["pending"]


async def test_a_waiting_request_holds_its_slot(desk, card):
    assert not await friday_is_free(desk)


async def test_approve_books_with_no_model_call_and_names_who_decided(desk, card):
    await desk.wait(hours=20)
    await desk.press(card, "Approve", STAFF)
    [booking] = await desk.bookings()
    assert (booking.status, booking.approved_by) == ("booked", STAFF)
    assert "Booked" in desk.dm()[-1].shown
    assert f"Approved by <@{STAFF}>" in str(desk.staff_cards()[0].blocks)
    assert not desk.staff_cards()[0].buttons
    assert len(desk.model.requests) == 1
    await desk.say("Thanks", "You're welcome!")
    assert "was approved by staff and carried out" in desk.model.requests[-1].text


async def test_reject_frees_the_slot_and_tells_the_customer(desk, card):
    await desk.press(card, "Reject", STAFF)
    assert "declined" in desk.dm()[-1].shown
    assert await desk.statuses() == ["rejected"]
    assert await friday_is_free(desk)


async def test_exactly_the_limit_needs_no_approval(desk):
    await desk.book("wheel-true", "brake-bleed", "tune-up-basic")
    assert await desk.statuses() == ["booked"]


async def test_a_limit_of_zero_sends_everything_to_staff(desk):
    await desk.change(booking_limit=0)
    await desk.book("flat-fix")
    assert await desk.statuses() == ["pending"]


async def test_splitting_a_job_over_two_threads_does_not_get_round_the_limit(desk):
    holds = [Hold(call("book_repair", service_ids=["suspension-service"], slot_id=at)) for at in (FRIDAY_9, FRIDAY_14)]
    desk.model.script(*holds)
    await asyncio.gather(*(desk.slack.say(CUSTOMER, "Book it", HELP_CHANNEL) for _ in holds))
    await asyncio.gather(*(hold.reached.wait() for hold in holds))
    for hold in holds:
        hold.release()
    await desk.settle()
    assert await desk.statuses() == ["booked", "pending"]
    assert "With $140.00 in other open bookings" in desk.staff_cards()[0].shown


async def test_an_approved_booking_does_not_count_against_the_next(desk, card):
    await desk.press(card, "Approve", STAFF)
    await desk.book("flat-fix", slot=TUESDAY_9)
    assert await desk.statuses() == ["booked", "booked"]


async def test_someone_who_is_not_staff_is_told_so_privately(desk, card):
    await desk.press(card, "Approve", OTHER_CUSTOMER)
    assert "Only staff" in desk.whisper(OTHER_CUSTOMER)
    assert await desk.statuses() == ["pending"]


async def test_with_no_approvers_nobody_can_approve(open_desk):
    desk = await open_desk(admins=[], staff=[])
    await desk.book("tune-up-full")
    await desk.press(desk.staff_cards()[0], "Approve", STAFF)
    assert await desk.statuses() == ["pending"]


@pytest.mark.parametrize(("who", "status"), [(STAFF, "pending"), (ADMIN, "booked")])
async def test_only_an_admin_may_approve_their_own_request(desk, who, status):
    await desk.book("tune-up-full", user=who)
    await desk.press(desk.staff_cards()[0], "Approve", who)
    assert await desk.statuses() == [status]


async def test_two_staff_on_two_desks_make_one_booking(desk, card, open_desk):
    second = await open_desk()
    await asyncio.gather(desk.slack.press(STAFF, card, "Approve"), desk.slack.press(OTHER_STAFF, card, "Approve"))
    await asyncio.gather(desk.settle(), second.settle())
    await desk.settle()
    [booking] = await desk.bookings()
    [loser] = {STAFF, OTHER_STAFF} - {booking.approved_by}
    assert f"Approved by <@{booking.approved_by}>" in desk.slack.ephemerals(loser)[0].text
    assert sum("Booked" in message.shown for message in desk.dm()) == 1


async def test_unanswered_it_nudges_once_then_expires_and_tells_both_sides(desk, card):
    await desk.wait("2027-01-04T17:00")
    await desk.wait("2027-01-05T15:59")
    assert [reply.shown[:15] for reply in desk.under(card)] == ["⏰ Still waiting"]
    await desk.wait("2027-01-05T16:00")
    assert "expired" in desk.dm()[-1].shown
    assert "expired" in desk.under(card)[-1].shown
    assert await desk.statuses() == ["expired"]
    await desk.press(card, "Approve", STAFF)
    assert "Expired" in desk.whisper(STAFF)
    assert not desk.staff_cards()[0].buttons
    assert await friday_is_free(desk)


async def test_a_request_expires_when_its_slot_starts_even_if_no_timer_has_fired(desk):
    await desk.book("tune-up-full", slot="2027-01-04T11:00")
    desk.clock.set(datetime(2027, 1, 4, 11))
    await desk.press(desk.staff_cards()[0], "Approve", STAFF)
    assert await desk.statuses() == ["expired"]


async def test_the_customer_can_go_on_talking_and_asking_again_makes_no_second_card(desk, card):
    again = call("book_repair", service_ids=["tune-up-full"], slot_id=FRIDAY_9)
    [answer] = await desk.say("any news?", again, "Not yet: it is still waiting for staff.")
    assert "Not yet" in answer.shown
    assert len(desk.staff_cards()) == 1
    assert await desk.statuses() == ["pending"]


@pytest.mark.parametrize("tool", ["cancel_booking", "withdraw_request"])
async def test_a_withdrawal_that_came_before_the_press_wins_even_if_it_is_slower(desk, card, tool):
    desk.model.script(slow := Hold(call(tool)))
    await desk.slack.say(CUSTOMER, "actually cancel that")
    await slow.reached.wait()
    await desk.slack.press(STAFF, card, "Approve")
    slow.release()
    await desk.settle()
    assert await desk.statuses() == ["cancelled"]
    assert "Withdrawn" in desk.staff_cards()[0].shown
    assert not any("Booked" in message.shown for message in desk.dm())


async def test_moving_a_waiting_booking_voids_its_card(desk, card):
    await desk.say("Move it to the afternoon", call("move_booking", slot_id=FRIDAY_14))
    old, new = desk.staff_cards()
    assert "Void" in old.shown
    await desk.press(card, "Approve", STAFF)
    assert await desk.statuses() == ["pending"]
    await desk.press(new, "Approve", STAFF)
    assert (await desk.bookings())[0].plan.start.hour == 14


@pytest.mark.parametrize(("button", "total"), [("Approve", 20000), ("Reject", 2000)])
async def test_a_cheap_booking_that_gains_an_overhaul_stands_until_staff_decide(desk, button, total):
    await desk.book("flat-fix")
    await desk.say("Add an overhaul", call("move_booking", service_ids=["flat-fix", "tune-up-full"]))
    assert (await desk.bookings())[0].plan.quote.total == 2000
    await desk.press(desk.staff_cards()[0], button, STAFF)
    [booking] = await desk.bookings()
    assert (booking.status, booking.plan.quote.total, booking.change) == ("booked", total, None)


async def test_an_approved_booking_moves_freely_but_gains_no_work_unapproved(desk, card):
    await desk.press(card, "Approve", STAFF)
    await desk.say("Move it", call("move_booking", slot_id=FRIDAY_14))
    assert len(desk.staff_cards()) == 1
    await desk.say("Move it", call("move_booking", service_ids=["tune-up-full", "flat-fix"]))
    assert len(desk.staff_cards()) == 2
    [booking] = await desk.bookings()
    assert (booking.plan.start.hour, booking.plan.quote.total) == (14, 18000)


async def test_a_price_change_does_not_touch_what_the_card_showed(desk, card):
    async def raise_price(tx):
        tx.edit_setup().services["tune-up-full"].price = 99900

    await desk.do(raise_price)
    await desk.press(card, "Approve", STAFF)
    assert "$180.00" in desk.dm()[-1].shown


async def test_when_the_approved_call_fails_both_sides_hear_and_other_times_are_offered(desk, card):
    await desk.change(closures=[Absence(start=datetime(2027, 1, 8), end=datetime(2027, 1, 9))])
    await desk.press(card, "Approve", STAFF)
    _, apology, times = desk.dm()
    assert "closed on Fri 8 Jan" in apology.shown
    assert times.buttons[0] == "Sat 9 Jan, 10:00"
    assert "could not be done" in desk.staff_cards()[0].shown
    assert await desk.statuses() == ["cancelled"]


async def test_staff_can_offer_another_time_which_books_as_approved_by_them(desk, card):
    await desk.press(card, "Note or other time…", STAFF)
    assert "closed" in (await desk.submit({"day": "2027-01-10"}))["day"]
    assert not await desk.submit({"note": "Short-handed on <Friday>", "day": "2027-01-11", "time": "10:00"})
    declined = desk.dm()[-1]
    assert "Short-handed on <Friday>" in declined.shown
    await desk.press(declined, "Take Mon 11 Jan, 10:00")
    await desk.press(declined, "Take Mon 11 Jan, 10:00")
    assert [(each.status, each.approved_by) for each in await desk.bookings()] == [
        ("rejected", None),
        ("booked", STAFF),
    ]


async def test_after_a_decision_the_loop_carries_on_with_what_else_was_asked(desk):
    book = call("book_repair", service_ids=["tune-up-full"], slot_id=FRIDAY_9, done=False)
    await desk.say("Book the overhaul and once it is approved save my bike as the racer", book, "")
    desk.model.script(call("remember_bike", label="racer", done=False), "I've saved the racer.")
    await desk.press(desk.staff_cards()[0], "Approve", STAFF)
    assert [message.shown[:8] for message in desk.dm()[1:]] == ["✅ Booked", "I've sav"]


async def test_after_a_rejection_the_customer_never_reads_that_they_are_booked(desk):
    book = call("book_repair", service_ids=["tune-up-full"], slot_id=FRIDAY_9, done=False)
    await desk.say("Book the overhaul and tell me when it is done", book, "")
    desk.model.verdict = {"supported": False}
    desk.model.script(book, "You're booked!", "You're booked!")
    await desk.press(desk.staff_cards()[0], "Reject", STAFF)
    assert "declined" in desk.dm()[-1].shown
    assert len(desk.dm()) == 2
    assert len(desk.staff_cards()) == 1


async def test_a_card_full_of_ampersands_posts_and_still_updates(desk):
    await desk.say("Refund it", call("refund_order", order_id="A-1002", amount=90, reason="&<" * 1500))
    await desk.press(desk.staff_cards()[0], "Approve", STAFF)
    assert "&<&<" in desk.staff_cards()[0].shown
    assert "Approved by" in desk.staff_cards()[0].shown


async def test_carrying_on_after_a_decision_repeats_no_earlier_write(desk):
    both = calls(
        call("refund_order", order_id="A-1001", amount=20, done=False),
        call("book_repair", service_ids=["tune-up-full"], slot_id=FRIDAY_9, done=False),
    )
    await desk.say("Refund 20 on A-1001 and book the overhaul", both, "")
    desk.model.script(both, "")
    await desk.press(next(card for card in desk.staff_cards() if "Approve" in card.buttons), "Approve", STAFF)
    assert await desk.statuses() == ["booked", "approved"]


async def test_an_offer_for_a_moved_request_books_that_work_and_touches_nothing_else(desk, card):
    await desk.say("Move it", call("move_booking", slot_id=FRIDAY_14))
    await desk.press(desk.staff_cards()[-1], "Note or other time…", STAFF)
    await desk.submit({"day": "2027-01-11"})
    offer = desk.dm()[-1]
    await desk.book("flat-fix", slot=TUESDAY_9)
    await desk.press(offer, "Take Mon 11 Jan, 14:00")
    booked = [(each.plan.quote.work, each.plan.start.day) for each in await desk.bookings() if each.status == "booked"]
    assert booked == [("Flat Repair", 5), ("Full Overhaul", 11)]


async def test_an_offer_lapses_as_a_request_does(desk, card):
    await desk.press(card, "Note or other time…", STAFF)
    await desk.submit({"day": "2027-02-01"})
    offer = desk.dm()[-1]
    await desk.wait(days=3)
    assert not desk.dm()[-1].buttons
    [answer] = await desk.press(offer, "Take Mon 1 Feb, 09:00")
    assert "no longer open" in answer.shown


async def test_the_customer_hears_when_a_change_drops_their_waiting_request(desk):
    await desk.book("flat-fix")
    await desk.say("Move it", call("move_booking", service_ids=["flat-fix", "tune-up-full"]))
    dropped, receipt = await desk.say("Move it", call("move_booking", slot_id=FRIDAY_14))
    assert "replaces your earlier request" in dropped.shown
    assert "Overhaul" not in receipt.shown


async def test_a_withdrawal_from_another_thread_is_answered_there(desk):
    await desk.book("tune-up-full", channel=HELP_CHANNEL)
    [answer] = await desk.say("Withdraw my request", call("withdraw_request"))
    assert "withdrawn" in answer.shown


async def test_a_card_of_times_works_again_after_a_rejection(desk):
    [times] = await desk.say("When can you take it?", call("check_availability", service_ids=["tune-up-full"]))
    await desk.press(times, times.buttons[2])
    await desk.press(desk.staff_cards()[0], "Reject", STAFF)
    for label in times.buttons[3:5]:
        await desk.press(times, label)
    assert await desk.statuses() == ["rejected", "pending"]


@pytest.mark.parametrize(
    ("work", "slot", "status"),
    [
        (["tune-up-full"], "2027-01-11T10:00", "booked"),
        (["tune-up-full"], "2027-01-11T11:00", "pending"),
        (["tune-up-full", "flat-fix"], "2027-01-11T10:00", "pending"),
    ],
)
async def test_an_offer_can_be_taken_in_words_but_only_as_it_was_made(desk, card, work, slot, status):
    await desk.press(card, "Note or other time…", STAFF)
    await desk.submit({"day": "2027-01-11", "time": "10:00"})
    [listing] = await desk.say("Any news?", call("list_bookings"))
    assert "Take Mon 11 Jan, 10:00" in listing.buttons
    await desk.book(*work, slot=slot)
    assert "offered_by_staff" in desk.model.requests[-1].text
    assert await desk.statuses() == ["rejected", status]


async def offer_monday(desk):
    await desk.press(desk.staff_cards()[-1], "Note or other time…", STAFF)
    await desk.submit({"day": "2027-01-11", "time": "10:00"})
    return desk.dm()[-1]


async def test_an_offer_still_books_after_the_customer_has_named_the_bike(desk, card):
    await desk.say("It is my commuter", call("remember_bike", label="commuter", done=False), "Saved.")
    await desk.press(await offer_monday(desk), "Take Mon 11 Jan, 10:00")
    assert await desk.statuses() == ["rejected", "booked"]


async def test_an_offer_ends_when_the_job_is_booked_at_another_time(desk, card):
    offer = await offer_monday(desk)
    await desk.book("tune-up-full", slot=TUESDAY_9)
    await desk.press(desk.staff_cards()[-1], "Approve", STAFF)
    [answer] = await desk.press(offer, "Take Mon 11 Jan, 10:00")
    assert "no longer open" in answer.shown


async def test_an_offer_does_not_approve_another_booking_that_moves_to_its_time(desk):
    await desk.book("suspension-service")
    await desk.book("suspension-service", slot=FRIDAY_14)
    await offer_monday(desk)
    await desk.say("Move it", call("move_booking", slot_id="2027-01-11T10:00"))
    await desk.book("suspension-service", slot=FRIDAY_14)
    assert sorted(await desk.statuses()) == ["booked", "pending", "rejected"]


async def test_moving_another_booking_leaves_an_offer_open(desk):
    await desk.book("suspension-service")
    await desk.book("suspension-service", slot=FRIDAY_14)
    offer = await offer_monday(desk)
    await desk.say("Move it", call("move_booking", slot_id=TUESDAY_9))
    await desk.press(offer, "Take Mon 11 Jan, 10:00")
    assert sorted(await desk.statuses()) == ["booked", "booked", "rejected"]


async def test_taking_one_offer_leaves_another_for_the_same_work_open(desk, card):
    await desk.book("tune-up-full", slot=FRIDAY_14)
    monday = await offer_monday(desk)
    await desk.press(card, "Note or other time…", STAFF)
    await desk.submit({"day": "2027-01-12", "time": "10:00"})
    await desk.press(desk.dm()[-1], "Take Tue 12 Jan, 10:00")
    await desk.press(monday, "Take Mon 11 Jan, 10:00")
    assert sorted(await desk.statuses()) == ["booked", "booked", "rejected", "rejected"]


async def test_the_model_is_not_asked_to_answer_an_offer_for_the_customer(desk):
    book = call("book_repair", service_ids=["tune-up-full"], slot_id=FRIDAY_9, done=False)
    await desk.say("It needs an overhaul. Book Friday at 9", book, "")
    await offer_monday(desk)
    assert len(desk.model.requests) == 2


async def test_a_request_that_the_same_reply_voids_is_not_said_to_be_waiting(desk):
    await desk.book("tune-up-basic")
    more = call("move_booking", service_ids=["tune-up-basic", "suspension-service"], done=False)
    answers = await desk.say(
        "Add the suspension and move it", calls(more, call("move_booking", slot_id=FRIDAY_14, done=False)), ""
    )
    said = "".join(answer.shown for answer in answers)
    assert ("replaces your earlier request" in said, "needs approval" in said) == (True, False)
