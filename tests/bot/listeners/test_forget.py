"""Forgetting a customer while Slack is not taking messages."""

import asyncio

import pytest

from bot.listeners.forget import forget
from bot.sandbox import ADMIN, CUSTOMER, HELP_CHANNEL, OTHER_CUSTOMER
from shop.storage import queued
from tests.support.model_server import call


async def in_lanes(desk, *prefixes):
    return " ".join(entry.stored for entry in await queued.entries(await desk.store.begin(), *prefixes))


async def is_idle(desk, *prefixes):
    return not await in_lanes(desk, *prefixes or [""])


async def until(holds):
    async with asyncio.timeout(20):
        while not await holds():  # noqa: ASYNC110
            await asyncio.sleep(0.05)


async def held_up(desk, words):
    async def is_queued():
        return words in await in_lanes(desk, "out:") and await is_idle(desk, "in:", "triage:")

    await until(is_queued)


@pytest.mark.parametrize("channel", [None, HELP_CHANNEL])
async def test_their_unsent_words_are_erased_and_what_is_for_others_arrives(desk, channel):
    [first] = await desk.say("Hello", "Hello.", channel=channel)
    with desk.slack.failing("chat.postMessage", "org_login_required"):
        for user, answer in ((CUSTOMER, "A secret answer."), (OTHER_CUSTOMER, "Hello, Tom.")):
            desk.model.script(answer)
            await desk.slack.say(user, "And what else?", channel, first.thread)
            await held_up(desk, answer)
        desk.model.script(call("refund_order", order_id="A-1001", amount=20, reason="a secret"))
        await desk.slack.say(CUSTOMER, "A secret question about a refund", channel, first.thread)
        await held_up(desk, "payout:")
        for user in (CUSTOMER, OTHER_CUSTOMER):
            await desk.slack.say(user, "I want to talk to a person", channel, first.thread)
        await held_up(desk, "secret question")
        await desk.store.transact(lambda tx: forget(tx, CUSTOMER, "", ADMIN))
        assert "secret" not in await in_lanes(desk, "")
        # What was in hand is let go with its lease.
        await desk.slack.until(lambda: all("secret" not in (lease.entry or "") for lease in desk.worker._working), 20)
    await until(lambda: is_idle(desk))
    posts = str([message.shown for message in desk.slack.everything() if message.from_bot])
    assert "secret" not in posts
    assert all(words in posts for words in ("Hello, Tom.", "Refund to pay", "From @Tom"))
