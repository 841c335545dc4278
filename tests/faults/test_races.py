"""Races that are too narrow for the fault run to meet often."""

import asyncio
import copy
from functools import partial

import pytest

from bot.sandbox import CUSTOMER, HELP_CHANNEL, STAFF
from bot.sandbox.errors import Refusal
from bot.slack import outbox
from shop import approvals, requests
from shop.storage import keys, lanes
from shop.storage.lanes import LeaseLost
from tests.support.model_server import call
from tests.support.rig import FRIDAY_9, FRIDAY_14


def hold_next(desk, method):
    """Keeps the desk's next such call on its way to Slack until it is released."""
    api, reached, released = desk.worker.desk.slack, asyncio.Event(), asyncio.Event()
    send = api.call

    async def slowly(name, **arguments):
        if name == method and not reached.is_set():
            reached.set()
            await released.wait()
        return await send(name, **arguments)

    api.call = slowly
    return reached, released


def land_late(desk, method):
    """Slack answers the next such call with an error, and carries it out when the result is called."""
    answer, late = desk.slack.api.call, []

    def fail_once(name, arguments):
        if name != method or late:
            return answer(name, arguments)
        late.append(copy.deepcopy(arguments))
        desk.slack.record_refusal = lambda *_: None
        raise Refusal("internal_error")

    desk.slack.api.call = fail_once
    return lambda: answer(method, late[0])


async def take_over(desk):
    """What follows a freeze: the leases run out, and the work is done again."""
    await desk.store.redis.zadd(keys.LEASES, dict.fromkeys(await desk.store.redis.zrange(keys.LEASES, 0, -1), 0))
    await desk.worker.poll()


def receipts(desk):
    return [message.shown for message in desk.slack.everything() if message.from_bot and "Total" in message.shown]


async def book_in_a_channel_with_the_receipt_on_its_way(desk):
    reached, released = hold_next(desk, "chat.postMessage")
    desk.model.script(call("book_repair", service_ids=["flat-fix"], slot_id=FRIDAY_9))
    await desk.slack.say(CUSTOMER, "Book it", HELP_CHANNEL)
    await reached.wait()
    return released


async def test_a_receipt_overtaken_by_a_move_in_another_thread_leaves_one_true_receipt(desk):
    released = await book_in_a_channel_with_the_receipt_on_its_way(desk)
    desk.model.script(call("move_booking", slot_id=FRIDAY_14))
    await desk.slack.say(CUSTOMER, "Move it")
    await desk.slack.until(desk.dm)
    released.set()
    await desk.worker.settle(within=5)
    [receipt] = receipts(desk)
    assert "14:00" in receipt


async def test_a_receipt_overtaken_by_a_cancellation_in_another_thread_is_redrawn(desk):
    released = await book_in_a_channel_with_the_receipt_on_its_way(desk)
    desk.model.script(call("cancel_booking"))
    await desk.slack.say(CUSTOMER, "Cancel it")
    await desk.slack.until(desk.dm)
    released.set()
    await desk.settle()
    [receipt] = receipts(desk)
    assert receipt.startswith("Cancelled")


async def test_an_update_that_lands_late_is_put_right(desk):
    await desk.book("tune-up-full")
    [card] = desk.staff_cards()
    land = land_late(desk, "chat.update")
    await desk.do(lambda tx: queue(tx, outbox.Redraw(about=about(card), always=True)))
    await desk.press(card, "Reject", user=STAFF)
    land()
    assert desk.staff_cards()[0].buttons
    await desk.wait(seconds=20)
    assert "Rejected" in desk.staff_cards()[0].shown


async def test_an_update_from_a_worker_that_was_frozen_is_put_right(desk):
    await desk.book("tune-up-full")
    [card] = desk.staff_cards()
    reached, released = hold_next(desk, "chat.update")
    await desk.store.transact(lambda tx: queue(tx, outbox.Redraw(about=about(card), always=True)))
    await reached.wait()
    await take_over(desk)
    await desk.slack.press(STAFF, card, "Reject")
    await desk.slack.until(lambda: "Rejected" in desk.staff_cards()[0].shown)
    await desk.store.redis.delete(keys.TIMERS)
    released.set()
    await desk.settle()
    await desk.wait(seconds=20)
    assert "Rejected" in desk.staff_cards()[0].shown


async def test_a_post_that_lands_after_it_was_sent_again_is_deleted(desk):
    land = land_late(desk, "chat.postMessage")
    receipt = await desk.book("flat-fix")
    land()
    await desk.wait(seconds=20)
    assert desk.dm() == [receipt]


async def test_renewing_does_not_revive_a_lease_that_another_process_took(store):
    async def push(tx):
        tx.push("lane", "work")

    await store.transact(push)
    [frozen] = await store.poll([], most=1, seconds=0)
    frozen.renewed -= lanes.LEASE_SECONDS + 1
    [successor] = await store.poll([], most=1)
    await store.poll([frozen, successor], most=0)
    successor.check()
    with pytest.raises(LeaseLost):
        frozen.check()


async def test_a_decision_that_reads_across_another_is_told_that_it_came_second(desk):
    await desk.book("tune-up-full")
    [request] = await requests.waiting(await desk.store.begin())
    reject = partial(approvals.decide, id=request.id, by=STAFF, approve=False)
    slow = await desk.store.begin([request.key(request.id)])
    await desk.do(reject)
    decided, counted = await desk.store.transact(reject, begun=slow)
    assert (decided.status, counted) == ("rejected", False)


async def queue(tx, task):
    task.queue(tx)


def about(card):
    return "request:" + next(block for block in card.blocks if block["type"] == "actions")["elements"][0]["value"]


async def test_a_redraw_that_lands_late_on_a_replaced_card_is_put_right(desk):
    old = await desk.book("flat-fix")
    faults = iter(["500"])
    desk.slack.faults = lambda method: next(faults, None) if method == "chat.update" else None
    await desk.say("Move it", call("move_booking", slot_id=FRIDAY_14))
    await desk.worker.desk.slack.call("chat.update", channel=old.channel, ts=old.ts, text=old.text, blocks=old.blocks)
    await desk.wait(seconds=20)
    assert [bool(message.buttons) for message in desk.dm()] == [False, True]
