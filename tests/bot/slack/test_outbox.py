"""Posts go out once and in order, whatever Slack does."""

import time

import pytest

from bot.listeners.overview.morning import post_list
from bot.sandbox import ADMIN, CUSTOMER, STAFF
from bot.tasks import PermanentFailure


@pytest.mark.parametrize("fault", ["lose_reply", "drop", "500"])
@pytest.mark.parametrize("channel", [None, "C0HELP"])
async def test_a_post_appears_once_however_its_first_attempt_ends(desk, fault, channel):
    desk.slack.fail("chat.postMessage", fault)
    assert [answer.shown for answer in await desk.say("hello", "Hello!", channel=channel)] == ["Hello!"]


async def test_a_rate_limit_is_waited_out_and_order_is_kept(desk):
    attempts = []
    desk.slack.faults = lambda method: attempts.append(time.monotonic()) if method == "chat.postMessage" else None
    desk.slack.fail("chat.postMessage", "ratelimited")
    desk.model.script("First.", "Second.")
    started = time.monotonic()
    for text in ("one", "two"):
        await desk.slack.say(CUSTOMER, text)
    await desk.settle()
    assert [message.shown for message in desk.dm()] == ["First.", "Second."]
    assert min(attempts) - started >= desk.slack.server.retry_after


async def test_a_card_whose_reply_was_lost_is_still_redrawn(desk):
    desk.slack.fail("chat.postMessage", "lose_reply", times=2)
    await desk.book("tune-up-full")
    [card] = desk.staff_cards()
    await desk.press(card, "Approve", STAFF)
    assert "Approved by" in desk.staff_cards()[0].shown


async def test_a_post_refused_for_good_is_reported_and_the_thread_goes_on(desk):
    desk.slack.fail("chat.postMessage", "invalid_blocks")
    assert not await desk.say("hello", "Hello!")
    assert "invalid_blocks" in desk.staff_cards()[0].shown
    assert await desk.say("hello?", "Hello again!")


async def test_the_admins_hear_of_a_staff_card_that_slack_refuses(desk):
    desk.slack.fail("chat.postMessage", "invalid_blocks")
    await desk.do(post_list)
    assert "invalid_blocks" in desk.dm(ADMIN)[0].shown


async def test_the_token_goes_to_no_host_but_slacks(desk):
    file = desk.slack.add_file("photo.png", b"png", "image/png")
    # The same server under another name, so nothing leaves the machine even if the guard fails.
    file.url = file.url.replace("127.0.0.1", "localhost")
    with pytest.raises(PermanentFailure, match="not hosted by Slack"):
        await desk.worker.desk.slack.download(file.id, 100)
    assert not desk.slack.calls["download"]


async def test_a_post_is_sent_even_if_slack_refuses_the_search_for_it(desk):
    desk.slack.fail("chat.postMessage", "500")
    desk.slack.fail("conversations.history", "missing_scope")
    assert await desk.say("hello", "Hello!")
