"""What was written while the desk could not hear is answered on its return: once, in order, and at Slack's pace."""

import asyncio
import time
from contextlib import asynccontextmanager

import pytest

from bot.listeners import catch_up, history, intake, lookout
from bot.sandbox import CUSTOMER, GENERAL_CHANNEL, HELP_CHANNEL, OTHER_CUSTOMER, STAFF, STAFF_CHANNEL
from bot.slack.place import Place
from shop.storage import backup, keys
from tests.support.model_server import Hold, call
from tests.support.process import eventually
from tests.support.rig import FRIDAY_9, SCOPES

DAY = 24 * 3600


@pytest.fixture
def echo(desk):
    desk.model.brain = lambda request: "Hello!"
    return desk


@pytest.fixture(autouse=True)
def quick_lookout(monkeypatch):
    monkeypatch.setattr(lookout, "SECONDS_BETWEEN_LOOKS", 0.01)


@asynccontextmanager
async def outage(desk, settle=True):
    """The socket stays down until the block ends, and Slack gives up on every event meanwhile."""
    slack, before = desk.slack, await desk.store.redis.get(keys.LISTENING)

    async def noticed():
        return await desk.store.redis.get(keys.LISTENING) != before

    handshakes = slack.calls["handshake"]
    with slack.failing("handshake", "500"), slack.losing_events():
        await slack.drop_sockets()
        await slack.until(lambda: slack.calls["handshake"] > handshakes)
        yield slack
    await eventually(noticed)
    if settle:
        await desk.settle()


def heard(desk):
    return [request.said.rpartition("] ")[2] for request in desk.model.requests]


def reads(desk):
    return desk.slack.calls["conversations.history"] + desk.slack.calls["conversations.replies"]


async def test_every_kind_of_conversation_is_caught_up_once_and_in_order(echo, monkeypatch):
    monkeypatch.setattr(history, "PAGE", 2)
    mention = f"<@{echo.slack.bot_user_id}>"
    lunch = await echo.slack.say(OTHER_CUSTOMER, "lunch?", GENERAL_CHANNEL)
    await echo.say("passed over", channel=GENERAL_CHANNEL, thread=lunch.ts)
    await echo.say(f"{mention} before", channel=GENERAL_CHANNEL, thread=lunch.ts)
    [answer] = await echo.say("before")
    async with outage(echo) as slack:
        await slack.say(CUSTOMER, "in a thread of the DM", thread=answer.ts)
        await slack.say(OTHER_CUSTOMER, "from a stranger")
        await slack.say(CUSTOMER, "followed", GENERAL_CHANNEL, lunch.ts)
        asked = await slack.say(CUSTOMER, "help", HELP_CHANNEL)
        await slack.say(CUSTOMER, "help again", HELP_CHANNEL, asked.ts)
        await slack.say(CUSTOMER, f"{mention} mentioned", GENERAL_CHANNEL)
        for word in ("chatter", "more chatter"):
            await slack.say(CUSTOMER, word, GENERAL_CHANNEL)
        for number in "123":
            await slack.say(OTHER_CUSTOMER, number)
        await slack.notify(CUSTOMER, "a notice")
    async with outage(echo):
        pass
    in_order = [["from a stranger", "1", "2", "3"], ["help", "help again"]]
    others = ["before", "before", "in a thread of the DM", "followed", "mentioned"]
    assert sorted(heard(echo)) == sorted([*others, *in_order[0], *in_order[1]])
    assert [[word for word in heard(echo) if word in words] for words in in_order] == in_order
    assert not await echo.store.redis.exists(catch_up.Gap.key(catch_up.ONLY))


async def test_a_new_message_waits_for_those_that_its_conversation_missed(echo):
    with echo.slack.failing("users.conversations", "500"):
        async with outage(echo, settle=False) as slack:
            await slack.say(CUSTOMER, "missed")
        await asyncio.gather(*(slack.say(CUSTOMER, word) for word in ("new", "newer")))
        await slack.until(lambda: len(echo.dm()) == 3)
    await echo.settle()
    assert heard(echo) == ["missed", "new", "newer"]


@pytest.mark.parametrize("with_model", [True, False])
async def test_a_stale_request_is_asked_about_and_a_fresh_one_is_not(open_desk, with_model):
    desk = await open_desk(with_model)
    desk.model.brain = call("book_repair", service_ids=["flat-fix"], slot_id=FRIDAY_9)
    async with outage(desk) as slack:
        await slack.say(CUSTOMER, "book a flat fix on Friday at 9")
        await desk.wait(hours=3)
    assert not await desk.bookings()
    await desk.press(desk.dm()[0], "Confirm")
    await desk.say("book a flat fix on Friday at 9", user=OTHER_CUSTOMER)
    assert await desk.statuses() == ["booked", "booked"]


async def test_after_days_what_was_answered_just_before_the_outage_is_not_answered_again(echo):
    slack, redis, then = echo.slack, echo.store.redis, time.time() - 3 * DAY
    answered = slack.post(slack.dm(CUSTOMER), CUSTOMER, text="answered", ts=f"{then + 1:.6f}")
    await asyncio.gather(*slack.delivery.announce(answered))
    await echo.settle()

    async def go_back(tx):
        tx.put(listening := await tx.need(lookout.Listening, catch_up.ONLY))
        listening.processes = {"dead": then}

    await echo.do(go_back)
    await redis.delete(*await redis.keys("fd:mark:*"))
    await redis.set("fd:first-listened", then - DAY)
    async with outage(echo):
        slack.post(slack.dm(CUSTOMER), CUSTOMER, text="missed", ts=f"{then + 2:.6f}")
    assert heard(echo) == ["answered", "missed"]
    assert "was written on Friday 01 January" in echo.model.requests[-1].text


async def test_it_keeps_to_its_calls_for_each_minute_and_loses_no_place_to_a_failure(echo, monkeypatch):
    monkeypatch.setattr(catch_up, "CALLS_A_MINUTE", 6)
    echo.slack.server.retry_after = 0
    async with outage(echo) as slack:
        for number in range(8):
            slack.add_user(f"U{number}")
            await slack.say(f"U{number}", str(number))
        slack.fail("conversations.history", "ratelimited")
        slack.fail("conversations.history", "500")
    assert reads(echo) <= 6
    for minutes in (1, 2):
        await echo.wait(minutes=1)
        assert reads(echo) <= 6 * (minutes + 1)
    assert sorted(heard(echo)) == list("01234567")


async def test_a_quiet_thread_costs_no_call_and_neither_does_a_message_once_caught_up(echo):
    await echo.say("hello", channel=HELP_CHANNEL)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(catch_up, "MARGIN_SECONDS", -1)
        async with outage(echo):
            pass
    assert reads(echo)
    assert not echo.slack.calls["conversations.replies"]
    before = reads(echo)
    assert await echo.say("hello")
    assert reads(echo) == before


async def test_edits_made_meanwhile_are_followed_once(desk):
    desk.model.script(call("book_repair", service_ids=["flat-fix"], slot_id=FRIDAY_9), "Hello!")
    booked = await desk.slack.say(CUSTOMER, "Book Friday")
    await desk.settle()
    async with outage(desk) as slack:
        await slack.edit(booked, "Book Saturday")
        await slack.edit(await slack.say(CUSTOMER, "helo"), "hello")
    async with outage(desk):
        pass
    _, question, greeting = desk.dm()
    assert "Should I change anything" in question.shown
    assert (greeting.shown, heard(desk)) == ("Hello!", ["Book Friday", "hello"])
    assert "Book Saturday" in desk.model.requests[-1].text


@pytest.mark.parametrize("now", ["Book Tuesday", None])
@pytest.mark.parametrize("waiting_for", ["the model", "the history"])
async def test_a_change_while_catching_up_still_stops_the_write(desk, monkeypatch, now, waiting_for):
    """The change's own turn in the held lane comes only after the message's write."""
    desk.model.brain = call("book_repair", service_ids=["flat-fix"], slot_id=FRIDAY_9)
    thinking = Hold(desk.model.brain)
    if waiting_for == "the model":
        desk.model.script(thinking)
    run, changed = intake.Held.run, asyncio.Event()

    async def slowly(held, *given):
        if held.heard.version:
            await asyncio.sleep(0.3)
        elif waiting_for == "the history":
            await changed.wait()
        await run(held, *given)

    monkeypatch.setattr(intake.Held, "run", slowly)
    with desk.slack.failing("conversations.history", "500"):
        async with outage(desk, settle=False) as slack:
            pass
        message = await slack.say(CUSTOMER, "Book Friday")
        if waiting_for == "the model":
            await thinking.reached.wait()
            await desk.store.redis.set(keys.mark("held", f"{CUSTOMER}/"), "another")
        await (slack.edit(message, now) if now else slack.delete(message))
        changed.set()
        thinking.release()
        await desk.worker.settle(within=0.6)
    await desk.settle()
    assert not await desk.bookings()
    assert ["Confirm" in each.shown for each in desk.dm()] == ([True] if now else [])


async def test_a_question_that_staff_answered_by_hand_meanwhile_is_not_answered_again(echo):
    async with outage(echo) as slack:
        asked = await slack.say(CUSTOMER, "Are you open?", HELP_CHANNEL)
        await slack.say(STAFF, "Until six", HELP_CHANNEL, asked.ts)
        await slack.say(CUSTOMER, "Thanks", HELP_CHANNEL, asked.ts)
        await slack.say(OTHER_CUSTOMER, "unanswered", HELP_CHANNEL)
    assert heard(echo) == ["unanswered"]
    assert not [message for message in echo.under(asked) if message.from_bot]


async def test_replies_by_staff_in_a_takeover_are_caught_up_in_order_and_without_their_notes(menu_desk):
    await menu_desk.say("I want to talk to a person")
    await menu_desk.press(card := menu_desk.staff_cards()[0], "Take over", STAFF)
    before = len(menu_desk.dm())
    async with outage(menu_desk) as slack:
        for words in ("first", "// a note", "second"):
            await slack.say(STAFF, words, STAFF_CHANNEL, card.ts)
        await slack.edit(await slack.say(STAFF, "thrid", STAFF_CHANNEL, card.ts), "third")
        await slack.delete(await slack.say(STAFF, "oops", STAFF_CHANNEL, card.ts))
    assert [message.shown.split()[-1] for message in menu_desk.dm()[before:]] == ["first", "second"]
    # For all that the history shows, the edited one began as a note.
    assert "write a new reply" in menu_desk.whisper(STAFF)


async def test_an_app_without_im_read_catches_up_on_every_channel_and_the_dms_that_it_knows(echo):
    echo.slack.scopes = set(SCOPES) - {"im:read"}
    await echo.say("before")
    async with outage(echo) as slack:
        await slack.say(CUSTOMER, "missed")
        await slack.say(CUSTOMER, f"<@{slack.bot_user_id}> mentioned", GENERAL_CHANNEL)
    assert sorted(heard(echo)) == ["before", "mentioned", "missed"]
    assert [refusal for refusal in echo.slack.refused if "missing_scope" in str(refusal)]
    echo.slack.refused.clear()


async def test_known_conversations_do_not_wait_for_slack_to_list_the_others(echo):
    await echo.say("before")
    with echo.slack.failing("users.conversations", "500"):
        async with outage(echo, settle=False) as slack:
            await slack.say(CUSTOMER, "missed")
            await slack.say(OTHER_CUSTOMER, "from a stranger")
        await slack.until(lambda: len(echo.dm()) == 2)
    await echo.settle()
    assert heard(echo) == ["before", "missed", "from a stranger"]


async def test_a_busy_channels_old_threads_do_not_come_before_a_dm(echo, monkeypatch):
    monkeypatch.setattr(catch_up, "CALLS_A_MINUTE", 8)
    await echo.say("before")
    old = {Place(HELP_CHANNEL, f"{number}.000000").origin: time.time() - 3600 for number in range(1, 20)}
    await echo.store.redis.zadd(keys.CONVERSATIONS, old)
    with echo.slack.failing("conversations.replies", "thread_not_found"):
        async with outage(echo) as slack:
            await slack.say(CUSTOMER, "missed")
    assert heard(echo) == ["before", "missed"]


async def test_only_one_message_waits_for_a_history_that_slack_will_not_show(echo, monkeypatch):
    asked, missed = [], intake.Held._missed
    monkeypatch.setattr(intake.Held, "_missed", lambda *given: asked.append(given) or missed(*given))
    with echo.slack.failing("conversations.history", "500"):
        async with outage(echo, settle=False) as slack:
            await slack.say(CUSTOMER, "missed")
        for word in ("new", "newer"):
            await slack.say(CUSTOMER, word)
        await slack.until(lambda: len(echo.dm()) == 2)
    await echo.settle()
    assert (heard(echo), len(asked)) == (["new", "newer", "missed"], 1)


async def test_a_history_that_cannot_be_understood_holds_up_no_other_message(echo, monkeypatch):
    failures, read = [], history.read
    monkeypatch.setattr("bot.logs.failure", lambda event, error, **fields: failures.append(event))
    monkeypatch.setattr(history, "read", lambda event, bot: {}["odd"] if event["text"] == "odd" else read(event, bot))
    await echo.say("before")
    async with outage(echo) as slack:
        await slack.say(CUSTOMER, "odd")
        await slack.say(OTHER_CUSTOMER, "missed")
    await echo.say("new")
    assert heard(echo) == ["before", "missed", "new"]
    assert failures == ["could not catch up on a conversation"]


async def test_what_is_written_while_the_token_is_revoked_is_caught_up(echo, monkeypatch):
    monkeypatch.setattr("bot.slack.api.TRUST_TOKEN_SECONDS", 0)
    monkeypatch.setattr(lookout, "SECONDS_BETWEEN_REPORTS", 0.05)
    monkeypatch.setattr(lookout, "SECONDS_WHILE_SHUT_OUT", 0.05)
    slack, calls = echo.slack, echo.slack.calls["auth.test"]
    with slack.token_revoked(), slack.losing_events():
        await slack.say(CUSTOMER, "missed")
        await slack.until(lambda: slack.calls["auth.test"] > calls + 1)
    await slack.until(echo.dm)
    assert heard(echo) == ["missed"]


@pytest.mark.parametrize("edited", [None, "during the outage", "after it"])
async def test_a_restore_has_nothing_answered_again_even_from_a_backup_made_while_catching_up(echo, edited):
    with echo.slack.failing("users.conversations", "500"):
        async with outage(echo, settle=False):
            pass
        snapshot = await backup.take(echo.store.redis)
    await echo.settle()
    answered = await echo.slack.say(CUSTOMER, "answered")
    await echo.settle()
    await backup.restore(echo.store.redis, snapshot, overwrite=True)
    async with outage(echo):
        pass
    async with outage(echo) as slack:
        if edited == "during the outage":
            await slack.edit(answered, "answered!")
    if edited == "after it":
        await slack.edit(answered, "answered!")
    await echo.say("new")
    assert heard(echo) == ["answered", "new"]


async def test_a_desk_that_starts_for_the_first_time_answers_nothing_old_then_or_at_its_next_start(open_desk):
    first = await open_desk(with_model=False)
    with first.slack.losing_events():
        await first.slack.say(CUSTOMER, "hello")
    await first.store.redis.delete(keys.LISTENING)
    for _start in ("first", "second"):
        await (await open_desk(with_model=False)).settle()
    assert not first.dm()


async def test_a_reading_that_began_before_a_long_outage_was_known_still_asks_first(desk, monkeypatch):
    read, reached, released = history.History.of, asyncio.Event(), asyncio.Event()

    async def held(self, place):
        reached.set()
        await released.wait()
        return await read(self, place)

    monkeypatch.setattr(history.History, "of", held)
    desk.model.script(call("book_repair", service_ids=["flat-fix"], slot_id=FRIDAY_9))
    async with outage(desk, settle=False) as slack:
        await slack.say(CUSTOMER, "Book it")
    await reached.wait()
    await desk.store.transact(lambda tx: catch_up.begin(tx, time.time(), is_long=True))
    released.set()
    await desk.settle()
    assert "Confirm" in desk.dm()[-1].buttons
    assert not await desk.bookings()
