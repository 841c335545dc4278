"""Every later version must open the backups committed here, and carry on from them.

When the data format changes, add a backup beside the old ones:

    WRITE_BACKUP=1 pytest tests/bot/app/test_stored_data.py
"""

import asyncio
import os
from datetime import datetime
from pathlib import Path

import pytest

from bot.sandbox import CUSTOMER, HELP_CHANNEL, OTHER_CUSTOMER, STAFF, Message
from bot.slack.live import Posted
from bot.slack.outbox import Post
from bot.tasks import Task
from shop import jobs
from shop.requests import Request
from shop.storage import backup, backup_file, keys
from shop.storage.migrations import FORMAT
from shop.storage.record import Record
from tests.support.model_server import Hold, call
from tests.support.rig import FRIDAY_9, FRIDAY_14, TUESDAY_9

FOLDER = Path(__file__).with_name("backups")
CURRENT = f"format-{FORMAT}.jsonl.gz"


async def play_a_bit_of_everything(desk):
    """Returns a backup with two requests waiting and one message not yet answered."""

    async def walk_in(tx):
        booking = await jobs.book_walk_in(tx, "Lena Voss", "555 0100", ["flat-fix"], datetime(2027, 1, 4, 9), "", STAFF)
        await jobs.advance(tx, booking, "checked_in", STAFF)
        jobs.add_note(tx, booking, "Rim tape is worn", STAFF)

    await desk.do(walk_in)
    await desk.say("Save my Trek as the commuter", call("remember_bike", label="the commuter", make="Trek"))
    await desk.book("tune-up-basic", slot=TUESDAY_9)
    await desk.say("Refund 30 on A-1001", call("refund_order", order_id="A-1001", amount=30))
    await desk.book("tune-up-full", slot=FRIDAY_9)
    await desk.book("tune-up-full", slot=FRIDAY_14, user=OTHER_CUSTOMER)
    await desk.say("My invoice needs a company name on it", call("ask_for_person"), channel=HELP_CHANNEL)
    desk.model.script(thinking := Hold("Yes."))
    await desk.slack.say(CUSTOMER, "Can I leave it overnight?")
    await asyncio.wait_for(thinking.reached.wait(), 20)
    snapshot = await backup.take(desk.store.redis)
    thinking.release()
    await desk.settle()
    return snapshot


async def carry_on_from(desk, snapshot):
    desk.model.script("Yes, overnight is fine.")
    await backup.restore(desk.store.redis, snapshot, overwrite=True)
    await desk.settle()
    assert desk.dm()[-1].shown == "Yes, overnight is fine."
    assert "Save my Trek" in desk.model.requests[-1].text
    assert await desk.statuses() == ["checked_in", "booked", "pending", "pending", "approved"]

    overhaul = (await desk.bookings())[2]
    waiting = await (tx := await desk.store.begin()).many(Request, await tx.members(keys.WAITING_REQUESTS))
    [request] = [each for each in waiting if each.proposal.subject == overhaul.id]

    async def post_card_again(tx):
        Post(about=f"request:{request.id}").queue(tx)

    await desk.do(post_card_again)
    await desk.press(desk.staff_cards()[-1], "Approve", STAFF)
    await desk.wait("2027-01-05T16:00")
    assert (await desk.statuses())[2:4] == ["booked", "expired"]
    told = {word for user in (CUSTOMER, OTHER_CUSTOMER) for message in desk.dm(user) for word in message.shown.split()}
    assert {"Booked", "expired"} <= {word.strip(".,:") for word in told}
    assert not await desk.store.redis.keys(keys.set_aside("*"))


def kinds_of(base):
    return [kind for child in base.__subclasses__() for kind in (child, *kinds_of(child))]


async def test_a_backup_made_now_is_carried_on_from(desk):
    snapshot = await play_a_bit_of_everything(desk)
    await carry_on_from(desk, snapshot)
    if os.environ.get("WRITE_BACKUP"):
        backup_file.write(FOLDER / CURRENT, snapshot)


@pytest.mark.parametrize("name", sorted({CURRENT, *(path.name for path in FOLDER.glob("*.gz"))}))
async def test_a_committed_backup_still_opens_and_its_request_and_timer_still_work(open_desk, name):
    desk, snapshot = await open_desk(stock=None), backup_file.read(FOLDER / name)
    for customer in (CUSTOMER, OTHER_CUSTOMER):
        desk.slack.dm(customer)
    records = {kind.key(""): kind for kind in kinds_of(Record) if hasattr(kind, "kind")}
    for entry in snapshot.entries:
        if entry.type == "string" and entry.values[0].startswith('{"v":'):
            record = records[entry.key[: entry.key.index(":", len(keys.PREFIX)) + 1]].model_validate_json(*entry.values)
            if isinstance(record, Posted):
                # Slack would still have the card, but this sandbox is new.
                desk.slack.save(Message(ts=record.ts, channel=record.channel, user=desk.slack.bot_user_id, names={}))
        elif entry.key == keys.TIMERS:
            for timer in entry.values[::2]:
                Task.read(f"id {timer}")
    await carry_on_from(desk, snapshot)
