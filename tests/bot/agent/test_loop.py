"""The loop under a model that errs, lies or is away."""

import asyncio
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.agent.loop import MAX_STEPS
from bot.conversation import memory
from bot.sandbox import CUSTOMER, OTHER_CUSTOMER
from bot.tools.recall_bikes import RecallBikes
from tests.support.model_server import Raw, call, calls
from tests.support.rig import FRIDAY_9

BOOK = {"service_ids": ["flat-fix"], "slot_id": FRIDAY_9}
DOWN = Raw(401, {"error": {"message": "no", "code": "invalid_api_key"}})


def completion(arguments, finish_reason, **extra):
    tool_call = {"id": "call_1", "type": "function", "function": {"name": "book_repair", "arguments": arguments}}
    message = {"role": "assistant", "content": None, "tool_calls": [tool_call | extra]}
    return Raw(200, {"choices": [{"index": 0, "message": message, "finish_reason": finish_reason}]})


async def test_several_calls_in_one_reply_each_get_a_result_and_a_bad_one_spoils_nothing(desk):
    steps = calls(
        call("remember_bike", label="racer", done=False),
        call("fly", done=False),
        call("book_repair", **BOOK, done=False),
        call("recall_bikes", done=False),
    )
    await desk.say("Save my racer and book a flat repair", steps, "")
    saved, unknown, booked, bikes = desk.model.requests[-1].results
    assert (saved, bikes) == ({"saved": "racer"}, {"bikes": [{"label": "racer"}]})
    assert "no such tool" in unknown["error"]
    assert booked["status"] == "booked"


async def test_the_model_cannot_call_a_tool_that_is_for_buttons(desk):
    await desk.say("hello", call("accept_estimate", booking_id="B-22222", estimate="E-22222"), "Sorry.")
    assert "no such tool" in desk.model.requests[-1].result["error"]


async def test_a_model_that_never_stops_is_stopped_and_a_person_is_called(desk):
    desk.model.brain = lambda request: call("recall_bikes", done=False)
    answers = await desk.say("hello")
    assert len(desk.model.requests) == MAX_STEPS
    assert "passed this to our staff" in answers[-1].shown
    assert "Take over" in desk.staff_cards()[0].buttons


async def test_half_a_call_is_neither_run_nor_stored(desk):
    await desk.say("Book it", completion(json.dumps(BOOK)[:20], "length"), "Which day?")
    assert not await desk.bookings()
    assert not any(message.get("tool_calls") for message in desk.model.requests[-1].messages)


async def test_calls_run_whatever_the_finish_reason_and_go_back_with_their_unknown_fields(desk):
    await desk.say("Book it", completion(json.dumps(BOOK | {"done": True}), "stop", extra_content={"signature": "abc"}))
    assert await desk.statuses() == ["booked"]
    await desk.say("Thanks", "You're welcome!")
    [stored] = [message for message in desk.model.requests[-1].messages if message.get("tool_calls")]
    assert stored["tool_calls"][0]["extra_content"] == {"signature": "abc"}


@given(st.lists(st.integers(0, 3), max_size=12), st.integers(0, 40), st.integers(0, 2000))
def test_trimming_never_parts_a_call_from_its_result(calls_per_turn, most, characters):
    history = []
    for turn, count in enumerate(calls_per_turn):
        ids = [f"{turn}.{number}" for number in range(count)]
        history.append({"role": "user", "content": "hello"})
        history.append({"role": "assistant", "content": "hi", "tool_calls": [{"id": id} for id in ids]})
        history += [{"role": "tool", "tool_call_id": id, "content": "{}"} for id in ids]
    kept = memory.trimmed(history, most, characters)
    assert len(kept) <= most
    asked = [each["id"] for message in kept for each in message.get("tool_calls", ())]
    assert asked == [message["tool_call_id"] for message in kept if message["role"] == "tool"]


async def test_memory_is_bounded_and_expires_and_the_prefix_stays_the_same(desk):
    desk.model.brain = lambda request: "Noted." if request.results else call("recall_bikes", done=False)
    for _ in range(30):
        await desk.say("hello")
    requests = desk.model.requests
    assert max(len(request.messages) for request in requests) <= memory.MOST_MESSAGES + 6
    assert len({json.dumps([request.body["tools"], request.messages[0]]) for request in requests}) == 1
    assert 0 < await desk.store.redis.ttl(memory.Thread.key(f"{CUSTOMER}/")) <= memory.LIFETIME.total_seconds()


async def test_an_owner_can_replace_the_instructions(open_desk, tmp_path):
    (tmp_path / "ours.txt").write_text("Talk like a pirate.")
    desk = await open_desk(instructions=tmp_path / "ours.txt")
    await desk.say("hello", "Arr.")
    assert desk.model.requests[0].messages[0]["content"].startswith("Talk like a pirate.")


async def test_a_warning_written_beside_a_call_is_not_lost(desk):
    step = calls(call("check_availability", service_ids=["brake-bleed"]), text="Please do not ride it meanwhile.")
    [answer] = await desk.say("When can you take it?", step)
    assert answer.shown.startswith("Please do not ride it meanwhile.\nFree times")


async def test_words_written_before_a_result_do_not_go_out_beside_it(desk):
    book = call("book_repair", service_ids=["tune-up-full"], slot_id=FRIDAY_9)
    [told] = await desk.say("Book it", calls(book, text="Consider it sorted."), "")
    assert "needs approval" in told.shown
    assert "were not sent" in desk.model.requests[-1].text


async def test_a_message_that_always_fails_is_set_aside_and_its_thread_goes_on(desk, monkeypatch):
    async def broken(self, visit):
        raise RuntimeError("the secret cause")

    monkeypatch.setattr(RecallBikes, "run", broken)
    [apology] = await desk.say("Which bikes do I have?", *[call("recall_bikes")] * 3)
    reference = apology.shown.split("reference ")[1][:8]
    assert reference in desk.staff_cards()[0].shown
    assert "Which bikes do I have?" in desk.staff_cards()[0].shown
    assert "secret" not in apology.shown
    assert await desk.say("hello", "Hello!")


@pytest.mark.parametrize("outage", [DOWN, Raw(200, {"choices": []})])
async def test_in_an_outage_the_stand_in_serves_and_staff_hear_of_its_start_and_end_once(desk, outage):
    desk.model.brain = lambda request: outage
    await asyncio.gather(*(desk.slack.say(user, "How much is a tune-up?") for user in (CUSTOMER, OTHER_CUSTOMER)))
    await desk.settle()
    assert "$65.00" in desk.dm()[0].shown
    tried = len(desk.model.requests)
    await desk.say("Book a flat repair on Friday at 9am")
    assert await desk.statuses() == ["booked"]
    assert len(desk.model.requests) == tried
    await desk.wait(minutes=1)
    desk.model.brain = lambda request: "Hello!"
    await desk.wait(minutes=1)
    assert [card.shown[:1] for card in desk.staff_cards()] == ["⚠", "✅"]
    [answer] = await desk.say("hello")
    assert answer.shown == "Hello!"
    assert "book_repair" in desk.model.requests[-1].text
    assert not any("tool_calls" in message or message["role"] == "tool" for message in desk.model.requests[-1].messages)


async def test_taking_over_mid_turn_the_stand_in_shows_what_was_done_and_writes_nothing(desk):
    [answer] = await desk.say(
        "Book a flat repair on Friday at 9am", call("remember_bike", label="racer", done=False), DOWN
    )
    assert "saved your bike: racer" in answer.shown
    assert "Ask for a person" in answer.buttons
    assert not await desk.bookings()


async def test_when_the_days_tokens_are_spent_the_stand_in_serves_until_tomorrow(open_desk):
    desk = await open_desk(tokens_per_day=100)
    desk.model.brain = lambda request: "Hello!"
    await desk.say("hello")
    [menu] = await desk.say("hello")
    assert menu.buttons
    assert "token budget" in desk.staff_cards()[0].shown
    await desk.wait(hours=1)
    assert len(desk.model.requests) == 1
    await desk.wait(days=1)
    assert "is back" in desk.staff_cards()[-1].shown


async def test_a_conversation_too_long_for_the_model_is_tried_again_without_its_history(desk):
    await desk.say("my life story", "Go on.")
    too_long = Raw(400, {"error": {"message": "too long", "code": "context_length_exceeded"}})
    [answer] = await desk.say("hello", too_long, "Hello!")
    assert answer.shown == "Hello!"
    assert "life story" not in desk.model.requests[-1].text


async def test_when_the_model_adds_nothing_every_card_is_shown(desk):
    first, second = await desk.say(
        "Where are my orders?", *(call("lookup_order", order_id=n, done=False) for n in ("A-1001", "A-1002")), ""
    )
    assert "Order A-1001" in first.shown
    assert "Order A-1002" in second.shown


async def test_a_safety_fault_gets_its_warning_even_if_a_card_ends_the_turn(desk):
    [answer] = await desk.say("How much to fix my failed brakes?", call("lookup_service", query="brake"))
    assert answer.shown.startswith("⚠️ Please don’t ride it")


async def test_a_message_that_breaks_the_model_costs_other_customers_nothing_twice(desk):
    desk.model.brain = lambda request: DOWN if "poison" in request.said else "Hello!"
    await desk.say("poison")
    await desk.wait(seconds=5)
    for _ in range(3):
        await desk.say("poison")
        [answer] = await desk.say("hello", user=OTHER_CUSTOMER)
        assert answer.shown == "Hello!"
    assert len(desk.staff_cards()) == 2


async def test_one_customer_cannot_spend_the_shops_tokens(desk, monkeypatch):
    monkeypatch.setattr("bot.agent.outages.TOKENS_PER_CUSTOMER", 100)
    await desk.say("hello", "Hello!")
    [menu] = await desk.say("hello")
    [answer] = await desk.say("hello", "Hello!", user=OTHER_CUSTOMER)
    assert menu.buttons
    assert not answer.buttons
