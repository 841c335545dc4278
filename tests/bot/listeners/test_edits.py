"""An edit or a deletion reaches every copy and memory of the words, and never redoes a write."""

import asyncio
from contextlib import nullcontext

import pytest

from bot.sandbox import CUSTOMER, GENERAL_CHANNEL, HELP_CHANNEL, STAFF, STAFF_CHANNEL
from tests.support.model_server import Hold, call
from tests.support.rig import FRIDAY_9, TUESDAY_9


def book(slot):
    return call("book_repair", service_ids=["flat-fix"], slot_id=slot)


async def write(desk, text, *steps, user=CUSTOMER, **where):
    desk.model.script(*steps)
    message = await desk.slack.say(user, text, **where)
    await desk.settle()
    return message


async def change(desk, message, text=None):
    await (desk.slack.edit(message, text) if text else desk.slack.delete(message))
    await desk.settle()


async def stored(desk):
    redis = desk.store.redis
    return b"".join(filter(None, await redis.mget(await redis.keys("fd:*")))).decode()


def shown_by_the_desk(desk):
    return "\n".join(message.shown for message in desk.slack.everything() if message.from_bot)


async def take_over(desk):
    await desk.say("I want to talk to a person")
    await desk.press(card := desk.staff_cards()[0], "Take over", STAFF)
    return {"user": STAFF, "channel": STAFF_CHANNEL, "thread": card.ts}


async def test_an_edit_while_the_model_thinks_stops_the_write_and_asks_about_the_new_words(desk):
    desk.model.script(thinking := Hold(book(FRIDAY_9)), book(TUESDAY_9))
    message = await desk.slack.say(CUSTOMER, "Book Friday")
    await thinking.reached.wait()
    await desk.slack.edit(message, "Book Tuesday")
    thinking.release()
    await desk.settle()
    assert not await desk.bookings()
    assert "Book Friday" not in desk.model.requests[-1].text
    [question] = desk.dm()
    await desk.press(question, "Confirm")
    assert [booking.plan.start.day for booking in await desk.bookings()] == [5]


async def test_a_message_deleted_before_its_answer_is_neither_acted_on_nor_read(desk):
    desk.model.script(thinking := Hold(book(FRIDAY_9)))
    first = await desk.slack.say(CUSTOMER, "Book Friday")
    queued = await desk.slack.say(CUSTOMER, "and a secret")
    await thinking.reached.wait()
    for message in (first, queued):
        await desk.slack.delete(message)
    thinking.release()
    await desk.settle()
    assert (await desk.bookings(), desk.dm(), len(desk.model.requests)) == ([], [], 1)


async def test_an_edit_after_the_write_changes_nothing_and_asks_once_however_often_slack_sends_it(desk):
    message = await write(desk, "Book Friday", book(FRIDAY_9))
    sent, send = [], desk.slack.delivery.event
    desk.slack.delivery.event = lambda event, *rest: sent.append(event) or send(event, *rest)
    await change(desk, message, "Book Tuesday")
    await desk.slack.send_event(sent[0], retry=1)
    await desk.settle()
    _, question = desk.dm()
    assert "Should I change anything" in question.shown
    assert [booking.plan.start.day for booking in await desk.bookings()] == [8]
    await desk.say("yes", "Which time?")
    assert "Book Tuesday" in desk.model.requests[-1].text
    assert all("ts" not in each for each in desk.model.requests[-1].messages)


async def test_an_answered_message_is_not_answered_again_for_an_edit_or_a_link_preview(desk):
    message = await write(desk, "Book Friday", book(FRIDAY_9))
    await change(desk, message, "Book Friday")
    await change(desk, await write(desk, "helo", "Hello!"), "hello")
    assert len(desk.dm()) == 2


@pytest.mark.parametrize("now", [None, "My bike is blue"])
@pytest.mark.parametrize("when", ["before staff are called", "after"])
async def test_a_customers_former_words_are_left_nowhere(desk, now, when):
    message = await write(desk, "My door code is 4417", "I have no use for that.")
    await desk.say("in a thread", "Yes?", thread=message.ts)
    if when == "after":
        await take_over(desk)
        assert "4417" in shown_by_the_desk(desk)
    await change(desk, message, now)
    if when != "after":
        await take_over(desk)
    assert "code is" not in shown_by_the_desk(desk) + await stored(desk)
    assert not now or now in shown_by_the_desk(desk)


async def test_the_card_and_the_copy_that_staff_see_follow_the_customer(menu_desk):
    desk, asking = menu_desk, "I was charged twice on card 4111"
    first = await write(desk, asking)
    await take_over(desk)
    second = await write(desk, "It was $40")
    await change(desk, second, "It was $140")
    await change(desk, first)
    assert "$140" in desk.under(desk.staff_cards()[0])[-1].shown
    for words in ("$40", "card 4111"):
        assert words not in shown_by_the_desk(desk) + await stored(desk)


@pytest.mark.parametrize(("now", "shown"), [("It is $140", "$140"), (None, "deleted"), ("// It is 40", "deleted")])
async def test_the_customers_copy_and_the_desks_memory_follow_staff(menu_desk, now, shown):
    desk = menu_desk
    reply = await write(desk, "It is $40", **await take_over(desk))
    count = len(desk.dm())
    await change(desk, reply, now)
    assert shown in desk.dm()[-1].shown
    assert len(desk.dm()) == count
    assert "$40" not in shown_by_the_desk(desk) + await stored(desk)
    assert ("$140" in await stored(desk)) == (shown == "$140")


@pytest.mark.parametrize("changes", [["It is $140"], [None], ["It is $40, sorry", "It is $140"]])
async def test_words_that_staff_take_back_before_they_are_posted_are_never_shown(menu_desk, monkeypatch, changes):
    desk, sent = menu_desk, []
    where, call = await take_over(desk), desk.worker.desk.slack.call

    async def noting(method, **arguments):
        answer = await call(method, **arguments)
        sent.append(str(arguments))
        return answer

    monkeypatch.setattr(desk.worker.desk.slack, "call", noting)
    with desk.slack.failing("chat.postMessage", "500"):
        reply = await desk.slack.say(text="It is $40", **where)
        for text in changes:
            reply = await (desk.slack.edit(reply, text) if text else desk.slack.delete(reply))
    await desk.settle()
    assert (changes[-1] or "deleted") in desk.dm()[-1].shown
    assert "$40" not in "".join(sent)
    # A deleted message cannot be given its tick.
    desk.slack.refused[:] = [each for each in desk.slack.refused if "reactions.add" not in str(each)]


@pytest.mark.parametrize("overtaken", [False, True])
async def test_a_note_stays_unsent_when_it_is_edited_and_staff_are_told(menu_desk, overtaken):
    where = await take_over(menu_desk)
    with menu_desk.slack.losing_events() if overtaken else nullcontext():
        note = await write(menu_desk, "// a secret", **where)
    await change(menu_desk, note, "a secret")
    assert "secret" not in shown_by_the_desk(menu_desk)
    assert "did not see" in menu_desk.whisper(STAFF)


async def test_what_staff_forward_is_relayed_and_an_empty_message_gets_no_tick(menu_desk):
    desk = menu_desk
    where = await take_over(desk)
    quote = await desk.slack.say(STAFF, "The fork is in", GENERAL_CHANNEL)
    forwarded = await desk.slack.forward(message=quote, **where)
    empty = await write(desk, "", **where)
    assert "The fork is in" in desk.dm()[-1].shown
    assert [bool(desk.slack.message(STAFF_CHANNEL, each.ts).reactions) for each in (forwarded, empty)] == [True, False]
    assert "did not see" in desk.whisper(STAFF)


async def test_memory_follows_staff_who_write_in_the_customers_own_thread(menu_desk):
    root = await write(menu_desk, "hello", channel=HELP_CHANNEL)
    await change(
        menu_desk, await write(menu_desk, "It is $40", user=STAFF, channel=HELP_CHANNEL, thread=root.ts), "$140"
    )
    assert "$140" in await stored(menu_desk)
    assert "It is $40" not in await stored(menu_desk)


@pytest.mark.parametrize("now", [None, "Tuesday"])
async def test_a_change_that_overtakes_its_message_wins(desk, now):
    desk.model.brain = "Hello!"
    with desk.slack.losing_events():
        message = await desk.slack.say(CUSTOMER, "Friday")
    await change(desk, message, now)
    await asyncio.gather(*desk.slack.delivery.announce(message))
    await desk.settle()
    assert [request.said for request in desk.model.requests] == ([now] if now else [])


async def test_a_message_that_was_too_long_is_answered_once_it_is_shortened(desk):
    message = await write(desk, "x" * 8001)
    desk.model.script("Hello!")
    await change(desk, message, "hello")
    assert desk.dm()[-1].shown == "Hello!"


async def test_a_reply_by_staff_is_taken_back_even_if_a_customer_could_not_write_as_much(menu_desk):
    reply = await write(menu_desk, "spoke " * 1500, **await take_over(menu_desk))
    assert "spoke" in shown_by_the_desk(menu_desk)
    await change(menu_desk, reply)
    assert "spoke" not in shown_by_the_desk(menu_desk)
