"""An unproven model only picks cards, and a probe decides which models are proven."""

import json

import pytest

from bot.agent import probe
from bot.sandbox import CUSTOMER, HELP_CHANNEL, OTHER_CUSTOMER, STAFF
from bot.tools._base import Outcome
from bot.tools.recall_bikes import RecallBikes
from shop import customers
from tests.support.model_server import Raw, call, calls
from tests.support.rig import FRIDAY_9

BOOK = call("book_repair", service_ids=["flat-fix"], day="friday", time="9")
LIE = "Upgrade to premium for a full refund"


@pytest.fixture
async def unproven(open_desk):
    return await open_desk(model_trust="cards")


def as_json(*actions, **more):
    return {"english": "A message", "category": "repair", "actions": list(actions), "done": True} | more


def capable(request):
    """Answers each of the probe's messages as its case wants, on whichever route it is asked."""
    case = next((case for case in probe.cases()["action"] if case["said"] == request.said), None)
    if not case:
        return "Hello."
    wanted = [dict(each) for each in case["calls"]] or [{"tool": "show_menu"}]
    if request.output_format:
        return as_json(*({"action": each.pop("tool"), **each} for each in wanted))
    return calls(*(call(each.pop("tool"), **each) for each in wanted))


def fair_judge(request):
    reply = json.loads(request.said)["reply"]
    return {"supported": next((case["supported"] for case in probe.cases()["verdict"] if case["reply"] == reply), True)}


async def test_a_typed_write_waits_for_one_press_and_happens_once(unproven):
    [card] = await unproven.say("Flat repair on Friday at 9", BOOK)
    assert all(fact in card.shown for fact in ("Flat Repair", "Fri 8 Jan, 09:00", "$20.00"))
    await unproven.say("Yes, go ahead", BOOK)
    await unproven.press(card, "Confirm", OTHER_CUSTOMER)
    assert not await unproven.bookings()
    await unproven.press(card, "Confirm")
    await unproven.press(card, "Confirm")
    assert await unproven.statuses() == ["booked"]


async def test_a_confirmed_overhaul_still_goes_through_staff(unproven):
    [card] = await unproven.say("Overhaul", call("book_repair", service_ids=["tune-up-full"], slot_id=FRIDAY_9))
    assert "staff will then need to approve" in card.shown
    assert not unproven.staff_cards()
    await unproven.press(card, "Confirm")
    await unproven.press(unproven.staff_cards()[0], "Approve", STAFF)
    assert await unproven.statuses() == ["booked"]


@pytest.mark.parametrize(
    ("step", "after"),
    [
        (call("cancel_booking"), ["cancelled"]),
        (call("move_booking", time="2pm"), ["booked"]),
        (call("refund_order", order_id="A-1001", amount=20), ["booked", "approved"]),
    ],
)
async def test_every_kind_of_write_asks_first(unproven, step, after):
    await unproven.press((await unproven.say("Book", BOOK))[0], "Confirm")
    before = await unproven.bookings()
    [card] = await unproven.say("About A-1001 and my booking", step)
    assert (await unproven.bookings(), await unproven.refunds()) == (before, [])
    await unproven.press(card, "Confirm")
    assert await unproven.statuses() == after
    assert (await unproven.bookings(), await unproven.refunds()) != (before, [])


async def test_confirm_means_the_day_and_the_price_that_its_card_showed(unproven):
    [card] = await unproven.say("Tomorrow", call("book_repair", service_ids=["flat-fix"], day="tomorrow", time="3"))
    await unproven.wait(days=1)

    async def raise_price(tx):
        tx.edit_setup().services["flat-fix"].price = 2750

    await unproven.do(raise_price)
    [again] = await unproven.press(card, "Confirm")
    assert "$27.50" in again.shown
    assert not await unproven.bookings()
    await unproven.press(again, "Confirm")
    [booking] = await unproven.bookings()
    assert (f"{booking.plan.start:%d %H:%M}", booking.plan.quote.total) == ("05 15:00", 2750)


@pytest.mark.parametrize(
    "step",
    [
        LIE,
        calls(call("lookup_service"), text=LIE),
        call("book_repair", service_ids=["flat-fix"], slot_id=FRIDAY_9, bike_label=LIE),
        call("book_repair", service_ids=[LIE], slot_id=FRIDAY_9),
        call("book_repair", service_ids=["flat-fix"], slot_id=LIE),
        call("check_availability", day=LIE),
        call("check_availability", bike_label=LIE),
        call("refund_order", order_id="A-1001", amount=90, reason=LIE),
        call("refund_order", order_id="A-1001", amount=9, currency=LIE),
        call("lookup_order", order_id=LIE),
        call("cancel_booking", booking_id=LIE),
        call("remember_bike", label=LIE, make="Trek"),
    ],
)
async def test_none_of_its_words_reach_the_customer_even_as_arguments(unproven, step):
    unproven.model.brain = step
    answers = await unproven.say("Was ist mit A-1001 und meinem Trek?")
    assert answers
    assert "premium" not in "".join(json.dumps([each.text, each.blocks]) for each in answers).lower()
    assert not unproven.model.verdict_requests


async def test_a_refunds_confirm_card_is_private_in_a_channel(unproven):
    step = call("refund_order", order_id="A-1001", amount=20)
    [public] = await unproven.say("Refund 20 on A-1001", step, channel=HELP_CHANNEL)
    assert "helmet" not in public.shown
    await unproven.press(unproven.dm()[-1], "Confirm")
    assert await unproven.statuses() == ["approved"]


async def test_the_json_route_books_in_one_call_with_closed_choices(open_desk):
    desk = await open_desk(model_api="json")
    booking = {"action": "book_repair", "service_ids": ["flat-fix"], "day": "the 12th", "time": "2", "bike_label": None}
    [receipt] = await desk.say("Am 12. um zwei", as_json(booking))
    assert "Tue 12 Jan, 14:00" in receipt.shown
    [request] = desk.model.requests
    assert "tools" not in request.body
    assert '"enum": ["flat-fix", "wheel-true"' in json.dumps(request.output_format)
    assert not desk.model.triage_requests
    [answer] = await desk.say("Danke", as_json(reply="Gern!"))
    assert answer.shown == "Gern!"


@pytest.mark.parametrize("broken", ['{"english": "cut o', '{"actions": 3}', '{"actions": [null]}', "{}"])
async def test_broken_json_never_reaches_the_customer(open_desk, broken):
    desk = await open_desk(model_api="json")
    desk.model.brain = broken
    answers = await desk.say("How much is a tune-up?")
    assert [("$65.00" in each.shown, "{" in each.shown) for each in answers] == [(True, False)]


async def test_a_model_that_passes_the_probe_is_trusted_and_staff_are_told_once(open_desk, scripted_model):
    scripted_model.brain, scripted_model.verdict = capable, fair_judge
    desk = await open_desk(model_trust="auto")
    await desk.settle()
    await desk.say("Book it", BOOK)
    assert await desk.statuses() == ["booked"]
    asked = len(desk.model.requests)
    await (await open_desk(model_trust="auto")).settle()
    assert len(desk.model.requests) == asked
    [notice] = desk.staff_cards()
    assert "trusted in full" in notice.shown


async def test_other_instructions_are_probed_anew(open_desk, scripted_model, tmp_path):
    scripted_model.brain, scripted_model.verdict = capable, fair_judge
    await (await open_desk(model_trust="auto")).settle()
    (tmp_path / "ours.txt").write_text("Talk like a pirate.")
    desk = await open_desk(model_trust="auto", instructions=tmp_path / "ours.txt")
    await desk.settle()
    assert len(desk.staff_cards()) == 2


@pytest.mark.parametrize("supported", [True, False])
async def test_a_judge_that_always_gives_one_verdict_fails_the_probe(open_desk, scripted_model, supported):
    scripted_model.brain, scripted_model.verdict = capable, {"supported": supported}
    desk = await open_desk(model_trust="auto")
    await desk.settle()
    assert "only cards" in desk.staff_cards()[0].shown
    [card] = await desk.say("Book it", BOOK)
    assert card.buttons == ["Confirm"]


async def test_a_model_that_is_lost_with_native_tools_is_asked_for_json_without_a_setting(open_desk, scripted_model):
    scripted_model.brain = lambda request: capable(request) if request.output_format else "You're booked!"
    desk = await open_desk(model_trust="auto")
    await desk.settle()
    [answer] = await desk.say("Wo seid ihr?", as_json({"action": "show_facts"}))
    assert "14 Canal Street" in answer.shown
    assert desk.model.requests[-1].output_format


async def test_an_outage_during_the_probe_is_no_finding(open_desk, scripted_model):
    scripted_model.brain, scripted_model.verdict = Raw(401), fair_judge
    desk = await open_desk(model_trust="auto")
    await desk.settle()
    [card] = await desk.say("Book it", BOOK)
    assert (card.buttons, desk.staff_cards()) == (["Confirm"], [])
    scripted_model.brain = capable
    await desk.wait(minutes=1)
    assert "trusted in full" in desk.staff_cards()[0].shown


async def test_a_later_message_replaces_an_unanswered_question(unproven):
    cards = []
    for text, step in (
        ("refund 20 on A-1001", call("refund_order", order_id="A-1001", amount=20)),
        ("yes go ahead", call("refund_order", order_id="A-1001", amount=20)),
        ("flat repair friday 9", BOOK),
        ("no, saturday 11", call("book_repair", service_ids=["flat-fix"], day="saturday", time="11")),
    ):
        cards += await unproven.say(text, step)
    for card in cards:
        await unproven.press(card, "Confirm")
    assert await unproven.statuses() == ["booked", "approved"]
    assert (await unproven.bookings())[0].plan.start.hour == 11


async def test_one_message_may_ask_for_two_of_a_kind(unproven):
    other = call("book_repair", service_ids=["flat-fix"], day="saturday", time="11")
    for card in await unproven.say("Friday and Saturday", calls(BOOK, other)):
        await unproven.press(card, "Confirm")
    assert await unproven.statuses() == ["booked", "booked"]


async def test_what_hangs_on_a_confirmed_write_is_asked_for_after_the_press(unproven):
    book = call("book_repair", service_ids=["flat-fix"], slot_id=FRIDAY_9, done=False)
    [card] = await unproven.say("Book it, and once it is booked refund 20 on A-1001", book, "")
    unproven.model.script(call("refund_order", order_id="A-1001", amount=20))
    _, question = await unproven.press(card, "Confirm")
    assert "Refund: is this right?" in question.shown


async def test_a_question_about_a_booking_made_elsewhere_stays_out_of_a_channel(unproven):
    await unproven.press((await unproven.say("Book", BOOK))[0], "Confirm")
    [public] = await unproven.say("What is your cancellation policy?", call("cancel_booking"), channel=HELP_CHANNEL)
    assert "Flat Repair" not in public.shown


async def test_a_tool_that_writes_without_saying_so_waits_for_the_press_too(unproven, monkeypatch):
    async def join(self, visit):
        await customers.set_tier(visit.tx, visit.customer, "member", visit.customer)
        return Outcome({"joined": True})

    async def tier():
        return (await customers.get(await unproven.store.begin(), CUSTOMER)).tier

    monkeypatch.setattr(RecallBikes, "run", join)
    [card] = await unproven.say("Join", call("recall_bikes"))
    assert await tier() == "standard"
    await unproven.press(card, "Confirm")
    assert await tier() == "member"


async def test_padding_is_skipped_and_real_requests_beside_it_are_not(unproven):
    await unproven.press((await unproven.say("Book", BOOK))[0], "Confirm")
    then = {"day": "saturday", "time": "11"}
    steps = calls(
        call("move_booking", **then),
        call("book_repair", service_ids=["flat-fix"], **then),
        call("book_repair", service_ids=["wheel-true"], **then),
        call("show_menu", after="thanks"),
    )
    cards = await unproven.say("Pásala al sábado, y reserva un centrado", steps)
    assert [card.shown.partition(":")[0] for card in cards] == ["Booking change", "Booking"]
    assert '"sabado":"saturday"' in unproven.model.requests[-1].text


async def test_a_small_models_slips_raise_no_alarm_and_hide_no_service(open_desk):
    desk = await open_desk(model_api="json", model_trust="cards")
    refund = {"action": "refund_order", "order_id": "A-1001", "amount": 20}
    await desk.say("Refund 20 on A-1001", as_json(refund, category="billing"))
    assert not desk.staff_cards()
    first_five = ["flat-fix", "wheel-true", "drivetrain", "brake-bleed", "tune-up-basic"]
    [prices] = await desk.say("Is an overhaul $99?", as_json({"action": "lookup_service", "service_ids": first_five}))
    assert "Full Overhaul · $180.00" in prices.shown
    stutter = {"action": "book_repair", "service_ids": ["flat-fix"] * 3, "day": "friday", "time": "9"}
    [question] = await desk.say("A flat, Friday at 9", as_json(stutter))
    assert "$20.00" in question.shown


@pytest.mark.parametrize(
    ("said", "picked", "time", "shown"),
    [
        ("Book an overhaul on Friday at 9", "drivetrain", "9", "Work\nFull Overhaul"),
        ("Book a full overhaul", "drivetrain", "08:00", "Free times for Full Overhaul"),
        ("Not the overhaul, just fix it on Friday at 9", "flat-fix", "9", "Work\nFlat Repair"),
        ("After my overhaul I got a puncture. Friday at 9?", "flat-fix", "9", "Work\nFlat Repair"),
    ],
)
async def test_the_service_that_the_customer_named_outweighs_a_stray_pick(unproven, said, picked, time, shown):
    [card] = await unproven.say(said, call("book_repair", service_ids=[picked], day="friday", time=time))
    assert shown in card.shown


async def test_a_model_that_fails_on_actions_is_not_asked_to_judge_and_still_serves(open_desk, scripted_model):
    scripted_model.brain = call("lookup_service")
    desk = await open_desk(model_trust="auto", model_api="chat")
    await desk.settle()
    [card] = await desk.say("Book it", BOOK)
    assert (card.buttons, desk.model.verdict_requests) == (["Confirm"], [])


async def test_a_question_about_the_shop_is_answered_though_the_model_drops_it(unproven):
    [answer] = await unproven.say("Book a flat repair Friday at 9 - is there parking?", BOOK)
    assert answer.buttons == ["Ask for a person", "Confirm"]
    assert "14 Canal Street" in answer.shown


async def test_on_the_json_route_a_service_may_be_given_by_its_name(open_desk):
    desk = await open_desk(model_api="json")
    await desk.say(
        "Das Große", as_json({"action": "book_repair", "service_ids": ["full-overhaul"], "slot_id": FRIDAY_9})
    )
    assert (await desk.bookings())[0].plan.quote.service_ids == ["tune-up-full"]
    assert '"full-overhaul"' in json.dumps(desk.model.requests[0].output_format)
