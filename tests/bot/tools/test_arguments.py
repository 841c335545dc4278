"""The model passes on what the customer said, and the shop works out the rest."""

import pytest

from bot.sandbox import STAFF
from tests.support.model_server import call, calls
from tests.support.rig import FRIDAY_9


@pytest.mark.parametrize(
    ("day", "time", "start"),
    [("friday", "3", "08 15:00"), ("next monday", "9:30", "11 09:30"), ("the 12th", "2pm", "12 14:00")],
)
async def test_days_and_times_are_words_that_the_shop_resolves(desk, day, time, start):
    await desk.say("Book it", call("book_repair", service_ids=["flat-fix"], day=day, time=time))
    assert f"{(await desk.bookings())[0].plan.start:%d %H:%M}" == start


async def test_a_day_that_could_be_two_is_asked_about(desk):
    [times] = await desk.say("Book it", call("book_repair", service_ids=["flat-fix"], day="next friday", time="10"))
    assert times.buttons[:2] == ["Fri 8 Jan, 10:00", "Fri 15 Jan, 10:00"]
    assert not await desk.bookings()


@pytest.mark.parametrize(
    ("arguments", "first", "last"),
    [
        ({"day": "thursday", "earliest": "3pm"}, "Thu 7 Jan, 15:00", "Thu 7 Jan, 17:30"),
        ({"day": "thursday", "latest": "10:00"}, "Thu 7 Jan, 09:00", "Thu 7 Jan, 10:00"),
        ({"day": "next week"}, "Mon 11 Jan, 09:00", "Wed 13 Jan, 15:00"),
        ({"day": "2027-01-07", "part_of_day": "morning"}, "Thu 7 Jan, 09:00", "Sat 9 Jan, 11:00"),
    ],
)
async def test_times_keep_to_what_was_asked(desk, arguments, first, last):
    [card] = await desk.say("When?", call("check_availability", service_ids=["flat-fix"], **arguments))
    times = [label for label in card.buttons if ":" in label]
    assert (times[0], times[-1]) == (first, last)


async def test_a_time_pressed_after_a_price_change_asks_again(desk):
    [times] = await desk.say("When?", call("check_availability", service_ids=["flat-fix"], day="friday"))

    async def raise_price(tx):
        tx.edit_setup().services["flat-fix"].price = 2750

    await desk.do(raise_price)
    [question] = await desk.press(times, "Fri 8 Jan, 09:00")
    assert ("$27.50" in question.shown, await desk.bookings()) == (True, [])
    await desk.press(question, "Confirm")
    assert await desk.statuses() == ["booked"]


async def test_two_bikes_with_no_labels_get_an_error_and_then_two_jobs(desk):
    book = {"service_ids": ["tune-up-basic"], "slot_id": FRIDAY_9}
    twice = calls(call("book_repair", **book), call("book_repair", **book))
    await desk.say("Tune-ups for both bikes", twice, call("book_repair", **book, bike_label="the other"))
    assert "label" in desk.model.requests[-1].results[1]["error"]
    assert await desk.statuses() == ["booked", "booked"]


async def test_what_is_not_done_is_carried_on_with_in_any_language_and_after_an_approval(desk):
    book = call("book_repair", service_ids=["tune-up-full"], slot_id=FRIDAY_9, done=False)
    await desk.say("Resérvalo, y cuando lo aprueben, devuélveme 30 del A-1001", book, "")
    desk.model.script(call("refund_order", order_id="A-1001", amount=30))
    await desk.press(desk.staff_cards()[0], "Approve", STAFF)
    assert await desk.statuses() == ["booked", "approved"]


@pytest.mark.parametrize(
    "said",
    [
        "refund 30 pesos on A-1001",
        "Erstatte 30 Franken",
        "A-1001を30ユーロ返金して",
        "€30 back",
        "30 libras",
        "MXN 30",
        "30 Canadian dollars",
        "30 dólares canadienses",
    ],
)
async def test_a_refund_in_another_currency_is_refused_though_the_model_omits_it(desk, said):
    refund = call("refund_order", order_id="A-1001", amount=30)
    await desk.say(said, refund, "Sorry.")
    assert "only in that" in desk.model.requests[-1].result["error"]
    [question] = await desk.say("yes the 30", refund)
    assert (question.buttons, await desk.refunds()) == (["Confirm"], [])
    await desk.say("Then 30 dólares", refund)
    assert await desk.statuses() == ["approved"]


@pytest.mark.parametrize("said", ["Refund $30, the Euro plug was missing", "30 dólares, el peso es mayor", "Refund 30"])
async def test_an_honest_refund_is_not_held_up_by_a_stray_word(desk, said):
    await desk.say(said, call("refund_order", order_id="A-1001", amount=30))
    assert await desk.statuses() == ["approved"]


@pytest.mark.parametrize(
    ("said", "arguments"),
    [("Refund A-1001", {}), ("30 pesos back", {"amount": 1.75}), ("treinta pesos", {"amount": 30})],
)
async def test_a_sum_that_is_in_doubt_waits_for_the_customers_press(desk, said, arguments):
    [question] = await desk.say(said, call("refund_order", order_id="A-1001", **arguments))
    assert (question.buttons, await desk.refunds()) == (["Confirm"], [])


@pytest.mark.parametrize(("how", "work"), [("add", "Flat Repair + Wheel Truing"), ("instead", "Wheel Truing")])
async def test_work_is_added_or_swapped_without_naming_the_rest(desk, how, work):
    await desk.book("flat-fix")
    await desk.say("And truing", call("change_work", service_id="wheel-true", how=how))
    assert [each.plan.quote.work for each in await desk.bookings()] == [work]
