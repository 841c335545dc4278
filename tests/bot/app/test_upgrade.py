"""A shop that ran version 0.1.0 starts this one on the same Redis, and its people press the cards that are up.

released/ holds what 0.1.0 itself left in Redis and in the sandbox Slack, at 10:30 on Monday 4 January 2027.
"""

import gzip
import json
import re
from datetime import datetime
from pathlib import Path

import pytest
from pydantic import SecretStr

from bot.app import database, serve, throwaway
from bot.sandbox import ADMIN, CUSTOMER, OTHER_CUSTOMER, STAFF, Message, Sandbox, View
from bot.sandbox.blocks import controls
from bot.settings import ModelSettings
from shop.storage import backup, backup_file, keys
from shop.storage.migrations import FORMAT
from tests.support.rig import SCOPES, Rig

FOLDER = Path(__file__).with_name("released")
POSTED = json.loads(gzip.decompress((FOLDER / "slack.json.gz").read_bytes()))
AS_LEFT = ["booked", "booked", "booked", "rejected", "pending", "approved", "pending"]


@pytest.fixture
async def desk(redis_url, clock, monkeypatch):
    async def leave_as_it_is(redis):
        """Starting the desk must migrate it."""

    monkeypatch.setattr(backup, "migrate", leave_as_it_is)
    clock.set(datetime(2027, 1, 4, 10, 30))
    async with database.connect(redis_url) as redis, Sandbox(SCOPES) as slack:
        await backup.restore(redis, backup_file.read(FOLDER / "redis.jsonl.gz"), overwrite=True)
        assert await redis.get(keys.FORMAT) == b"1"
        for user in (CUSTOMER, OTHER_CUSTOMER):
            slack.dm(user)
        for message in POSTED["messages"]:
            slack.save(Message(**message, names=slack.names))
        settings = throwaway.settings_for(slack, ModelSettings.model_construct(), redis_url=SecretStr(redis_url))
        async with serve.running(settings, clock=clock) as worker:
            await slack.until(lambda: slack.connections)
            desk = Rig(slack, None, worker, clock)
            await desk.settle()
            assert await desk.statuses() == AS_LEFT
            yield desk
        assert int(await redis.get(keys.FORMAT)) == FORMAT
        assert not await redis.keys(keys.set_aside("*")) and not slack.refused


def as_released(desk):
    """Every message and Home tab, as 0.1.0 drew it."""
    names = desk.slack.names
    homes = [
        View(id="V1", user=user, hash="", source=view, blocks=view["blocks"], names=names)
        for user, view in POSTED["homes"].items()
    ]
    return [*(Message(**message, names=names) for message in POSTED["messages"]), *homes]


async def press(desk, saying, label, user):
    """Returns what the card says afterwards."""
    card = next(each for each in as_released(desk) if saying in each.shown and label in each.buttons)
    await desk.press(card, label, user)
    return desk.slack.message(card.channel, card.ts).shown


async def test_its_requests_offer_estimate_and_refund_are_seen_through(desk):
    assert "Approved by" in await press(desk, "Booking needs", "Approve", STAFF)
    assert "Refund paid" in await press(desk, "Refund to pay", "Mark paid", STAFF)
    await press(desk, "$90.00", "Withdraw request", CUSTOMER)
    await press(desk, "declined", "Take Mon 11 Jan, 14:00", OTHER_CUSTOMER)
    await press(desk, "new estimate", "Accept", CUSTOMER)
    await press(desk, "no longer keep", "Thu 7 Jan, 09:00", OTHER_CUSTOMER)
    assert "Cancelled" in await press(desk, "Tue 5 Jan", "Cancel", OTHER_CUSTOMER)
    assert "Checked in" in await press(desk, "1 job", "Check in", STAFF)
    assert "has taken over" in await press(desk, "needs a person", "Take over", STAFF)

    assert await desk.statuses() == [
        "checked_in",
        "cancelled",
        "booked",
        "rejected",
        "booked",
        "booked",
        "paid",
        "cancelled",
    ]
    estimated, _, moved, *_ = await desk.bookings()
    assert (estimated.plan.quote.total, moved.plan.start) == (2500, datetime(2027, 1, 7, 9))
    assert not [card.shown for card in desk.staff_cards() if "Approve" in card.buttons]
    assert "Booked for Mon 11 Jan" in desk.staff_cards()[0].shown


async def test_every_kind_of_button_that_it_posted_is_still_answered(desk):
    kinds = {}
    for surface in as_released(desk):
        for block, button in controls(surface.blocks):
            action = button["action_id"].partition(":")[0]
            user, tool, *_ = json.loads(button["value"]) if action == "tool" else (STAFF, "")
            kinds.setdefault((action, tool), (user, surface, block, button))
    assert len(kinds) > 20
    start, slack = await backup.take(desk.store.redis), desk.slack
    for kind, (user, surface, block, button) in kinds.items():
        await backup.restore(desk.store.redis, start, overwrite=True)
        before = slack.version
        await slack.use(user, surface, block, button)
        await desk.settle()
        said = "\n".join(each.shown for each in [*desk.dm(user), *slack.ephemerals(user)])
        assert slack.version > before, kind
        assert not re.search("no longer (works|leads)|make sense|went wrong|has changed", said), kind
        assert not await desk.store.redis.keys(keys.set_aside("*")), kind


async def test_its_receipts_follow_the_shop_from_the_start(desk):
    await desk.slack.command(ADMIN, "/desk fact set address 3 Mill Lane")
    await desk.settle()
    assert "3 Mill Lane" in desk.dm()[0].shown
