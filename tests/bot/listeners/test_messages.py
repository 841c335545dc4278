"""Which messages the desk answers, how often, in what order, and what happens to their text."""

import asyncio

import pytest

from bot.sandbox import CUSTOMER, GENERAL_CHANNEL, HELP_CHANNEL, OTHER_CUSTOMER
from shop.storage import keys
from tests.support.model_server import Hold, call
from tests.support.rig import FRIDAY_9


@pytest.fixture
def echo(desk):
    desk.model.brain = lambda request: f"Heard: {request.said}"
    return desk


def typed(desk, text, channel=GENERAL_CHANNEL):
    """A message that is in the channel, but of which the desk has not been told."""
    message = desk.slack.post(channel, CUSTOMER, None, text=text)
    return message.wire() | {"channel": channel, "channel_type": "channel"}


@pytest.mark.parametrize("kinds", [("message", "app_mention"), ("app_mention", "message")])
async def test_a_mention_that_arrives_as_two_events_is_answered_once(echo, kinds):
    event = typed(echo, f"<@{echo.slack.bot_user_id}> hello")
    await asyncio.gather(*(echo.slack.send_event(event | {"type": kind}) for kind in kinds))
    await echo.settle()
    [answer] = [each for each in echo.slack.messages(GENERAL_CHANNEL, event["ts"]) if each.from_bot]
    assert answer.shown == f"Heard: [{CUSTOMER}] hello"


async def test_an_event_whose_only_copy_is_a_retry_is_answered_once(echo):
    event = typed(echo, "hello", HELP_CHANNEL)
    for retry in (1, 2):
        await echo.slack.send_event(event, "Ev1", retry)
        await echo.settle()
    assert len(echo.model.requests) == 1


@pytest.mark.parametrize(
    "change",
    [
        {"subtype": "message_changed", "hidden": True},
        {"subtype": "channel_join"},
        {"bot_id": "B0ANOTHER"},
        {"user": "USLACK"},
        {"user": "USLACKBOT"},
        {"type": "app_mention", "edited": {"user": CUSTOMER}, "ts": "1700000000.000100"},
    ],
)
async def test_previews_notices_edits_and_other_apps_get_no_answer(echo, change):
    await echo.slack.send_event(typed(echo, "hello", HELP_CHANNEL) | change)
    await echo.settle()
    assert not echo.model.requests
    assert not echo.slack.calls["chat.postMessage"]


async def test_in_a_channel_the_desk_answers_a_mention_and_then_follows_that_thread(echo):
    assert not await echo.say("lunch, anyone?", channel=GENERAL_CHANNEL)
    [first] = await echo.say(f"<@{echo.slack.bot_user_id}> hello", channel=GENERAL_CHANNEL)
    assert await echo.say("me too", user=OTHER_CUSTOMER, channel=GENERAL_CHANNEL, thread=first.thread)
    assert f"[{CUSTOMER}] hello" in echo.model.requests[-1].text
    assert echo.model.requests[-1].said == f"[{OTHER_CUSTOMER}] me too"


async def test_dm_lines_share_a_memory_which_a_thread_in_the_dm_starts_from(echo):
    [first] = await echo.say("book a tune-up")
    assert not first.thread
    [aside] = await echo.say("Friday please", thread=first.ts)
    assert aside.thread == first.ts
    assert "book a tune-up" in echo.model.requests[-1].text
    await echo.say("thanks")
    assert "book a tune-up" in echo.model.requests[-1].text
    assert "Friday please" not in echo.model.requests[-1].text


async def test_messages_sent_at_the_same_instant_are_all_answered_in_order(echo):
    words = ["one", "two", "three", "four", "five"]
    await asyncio.gather(*(echo.slack.say(CUSTOMER, word) for word in words))
    await echo.settle()
    assert [message.shown for message in echo.dm()] == [f"Heard: {word}" for word in words]


@pytest.mark.parametrize("text", ["chain & cassette > eighty", "first.last@example.com", "a literal &amp; and <b>"])
async def test_text_is_decoded_once_and_shown_as_typed(echo, text):
    [answer] = await echo.say(text)
    assert echo.model.requests[0].said == text
    assert answer.shown == f"Heard: {text}"


async def test_neither_the_model_nor_a_bike_can_notify_anyone(desk):
    [answer] = await desk.say("hello", "<!channel> @here <@U0ADMIN> [docs](https://example.com)")
    assert answer.shown == "<!channel> @here <@U0ADMIN> docs (https://example.com)"
    book = call("book_repair", service_ids=["tune-up-full"], slot_id=FRIDAY_9, bike_label="@here <!channel>")
    await desk.say("Book it", book)
    [listing] = await desk.say("What are my bookings?", call("list_bookings"))
    assert "@here <!channel>" in desk.staff_cards()[0].shown
    assert "@here <!channel>" in listing.shown
    assert set(desk.slack.notified) <= {CUSTOMER, f"<@{CUSTOMER}>"}


async def test_a_long_answer_arrives_whole(desk):
    parts = await desk.say("hello", "spoke & nipple " * 600)
    assert " ".join(part.shown for part in parts).split() == ("spoke & nipple " * 600).split()


async def test_a_slow_answer_shows_that_the_desk_is_working(desk, monkeypatch):
    monkeypatch.setattr("bot.agent.typed.SLOW_SECONDS", 0.01)
    desk.model.script(slow := Hold("Hello!"))
    said = await desk.slack.say(CUSTOMER, "hello")
    await desk.slack.until(lambda: desk.slack.messages(said.channel)[0].reactions == ("eyes",))
    slow.release()
    await desk.settle()
    assert not desk.slack.messages(said.channel)[0].reactions


async def test_a_message_past_the_size_limit_is_refused_without_the_model(desk):
    [answer] = await desk.say("x" * 8001)
    assert "8,000 characters" in answer.shown


async def test_a_flood_is_refused_once_and_delays_nobody_else(open_desk):
    desk = await open_desk(messages_per_minute=3)
    desk.model.script(stuck := Hold("Hello!"))
    desk.model.brain = lambda request: "Hello!"
    for _ in range(10):
        await desk.slack.say(CUSTOMER, "hello")
    await stuck.reached.wait()
    await desk.slack.say(OTHER_CUSTOMER, "hello")
    await desk.slack.until(lambda: desk.dm(OTHER_CUSTOMER))
    stuck.release()
    await desk.settle()
    assert [message.shown[:21] for message in desk.dm()] == ["That’s more than 3 me", "Hello!", "Hello!", "Hello!"]
    await desk.wait(minutes=1)
    assert await desk.say("hello")


@pytest.mark.parametrize(
    "value",
    [
        "nonsense",
        f'["{OTHER_CUSTOMER}","no_such_tool",{{}}]',
        f'["{OTHER_CUSTOMER}","cancel_booking",{{"booking_id":"BOOKING"}}]',
        f'["{OTHER_CUSTOMER}","refund_order",{{"order_id":"A-1001","amount":5}}]',
        f'["{OTHER_CUSTOMER}","accept_offer",{{"request_id":"Q-22222"}}]',
        f'["{CUSTOMER}","cancel_booking",{{"booking_id":"BOOKING"}}]',
    ],
)
async def test_a_forged_button_changes_nothing(desk, value):
    receipt = await desk.book("flat-fix")
    [booking] = await desk.bookings()
    row = receipt.blocks[-1]
    await desk.slack.use(
        OTHER_CUSTOMER, receipt, row, row["elements"][0] | {"value": value.replace("BOOKING", booking.id)}
    )
    await desk.settle()
    assert await desk.statuses() == ["booked"]


async def test_a_reply_that_overtakes_its_mention_is_answered_after_it(echo):
    mention = typed(echo, f"<@{echo.slack.bot_user_id}> hello")
    await echo.say("one more thing", channel=GENERAL_CHANNEL, thread=mention["ts"])
    await echo.slack.send_event(mention)
    await echo.settle()
    assert [request.said for request in echo.model.requests] == [f"[{CUSTOMER}] hello", f"[{CUSTOMER}] one more thing"]


async def test_a_mention_added_by_an_edit_is_answered_once(echo):
    edit = typed(echo, f"<@{echo.slack.bot_user_id}> hello") | {"type": "app_mention", "edited": {"user": CUSTOMER}}
    for _ in range(2):
        await echo.slack.send_event(edit)
        await echo.settle()
    assert len(echo.model.requests) == 1


async def test_a_flood_over_many_threads_meets_the_same_limit_and_cannot_fill_the_staff_channel(open_desk):
    desk = await open_desk(with_model=False, messages_per_minute=15)
    await asyncio.gather(*(desk.slack.say(CUSTOMER, "I was charged twice", HELP_CHANNEL) for _ in range(40)))
    await desk.settle()
    assert sum(line.kind == "call" for line in desk.slack.traces) == 15
    assert len(desk.staff_cards()) == 10


async def test_a_forwarded_message_and_a_voice_clip_are_read(echo):
    with echo.slack.losing_events():
        original = await echo.slack.say(OTHER_CUSTOMER, "chain & cassette", GENERAL_CHANNEL)
    await echo.slack.forward(CUSTOMER, original)
    await echo.slack.forward(CUSTOMER, original, "how much?")
    await echo.slack.speak(CUSTOMER, "My tyre is flat")
    await echo.settle()
    alone, with_comment, clip = (request.said for request in echo.model.requests)
    assert alone == "Forwarded: chain & cassette"
    assert with_comment == "how much?\n\nForwarded: chain & cassette"
    assert clip.startswith("My tyre is flat")


async def test_a_clip_that_is_still_being_transcribed_is_waited_for_and_keeps_its_place(echo, monkeypatch):
    monkeypatch.setattr("bot.listeners.intake.SECONDS_BETWEEN_LOOKS_AT_A_CLIP", 0.01)
    [clip] = (await echo.slack.speak(CUSTOMER, "")).files
    await echo.slack.say(CUSTOMER, "and a bell")
    await echo.slack.until(lambda: echo.slack.calls["files.info"] > 1)
    clip.transcript = "My tyre is flat"
    await echo.settle()
    assert [request.said[:10] for request in echo.model.requests] == ["My tyre is", "and a bell"]


async def test_a_reply_about_an_open_booking_is_answered_however_long_its_thread_was_quiet(desk):
    mention = f"<@{desk.slack.bot_user_id}> book it"
    book = call("book_repair", service_ids=["flat-fix"], slot_id=FRIDAY_9)
    [receipt] = await desk.say(mention, book, channel=GENERAL_CHANNEL)
    assert await desk.store.redis.delete(keys.mark("followed", f"{GENERAL_CHANNEL}/{receipt.thread}"))
    there = {"channel": GENERAL_CHANNEL, "thread": receipt.thread}
    assert not await desk.say("nice bike", user=OTHER_CUSTOMER, **there)
    assert await desk.say("Thanks for the reminder", "You’re welcome.", **there)
