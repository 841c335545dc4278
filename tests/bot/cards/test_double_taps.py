"""Whichever of staff's buttons is tapped twice, the second tap lands on a question or on what was just done."""

from datetime import datetime
from functools import partial

import pytest

from bot.sandbox import OTHER_CUSTOMER, STAFF
from bot.sandbox.blocks import controls, label_of
from shop import jobs
from shop.storage import backup
from tests.bot.cards.kit import book, command, open_home

ACTS_AT_ONCE = ("advance", "approve", "reject", "mark_paid")


async def advance(id, step, tx):
    await jobs.advance(tx, await jobs.for_staff(tx, id, STAFF), step, STAFF)


async def fill_the_workshop(desk):
    """Two of everything, so that a row which leaves has another to take its place."""
    rows = [(day, hour, step) for day in (4, 5) for hour, step in ((10, None), (11, "in_progress"), (13, "ready"))]
    for day, hour, step in rows:
        await book(desk, slot=f"2027-01-0{day}T{hour}:00", user=OTHER_CUSTOMER)
        if step:
            await desk.do(partial(advance, (await desk.bookings())[-1].id, step))
    await desk.wait("2027-01-05T09:30")
    await desk.do(
        lambda tx: jobs.book_walk_in(tx, "Lena", "555 0100", ["flat-fix"], datetime(2027, 1, 5, 15), "", STAFF)
    )
    for amount in (5, 90):
        await desk.call("refund_order", order_id="A-1002", amount=amount)


def at_once(surface):
    """The buttons that act with no question, by where they are."""
    return {
        (row, place): (block, button)
        for row, block in enumerate(surface.blocks)
        for place, (_, button) in enumerate(controls([block]))
        if button["action_id"].startswith(ACTS_AT_ONCE) and "confirm" not in button and "✓" not in label_of(button)
    }


@pytest.mark.parametrize("screen", ["home", "today", "yesterday", "in the shop"])
async def test_a_button_that_acts_at_once_is_ticked_where_it_stood(desk, screen):
    async def look():
        if screen == "home":
            return await open_home(desk, STAFF)
        listed = await command(desk, "today", STAFF)
        if label := {"yesterday": "Mon 4 Jan", "in the shop": "In the shop"}.get(screen):
            await desk.press(listed, label, STAFF)
        return desk.slack.ephemerals(STAFF)[-1]

    await fill_the_workshop(desk)
    start, places = await backup.take(desk.store.redis), at_once(await look())
    assert places
    for row, place in places:
        await backup.restore(desk.store.redis, start, overwrite=True)
        block, button = at_once(before := await look())[row, place]
        await desk.slack.use(STAFF, before, block, button)
        await desk.settle()
        after = desk.slack.home(STAFF) if screen == "home" else desk.slack.ephemerals(STAFF)[-1]
        under_finger = [each for _, each in controls(after.blocks[row : row + 1])][place : place + 1]
        assert [label_of(each) for each in under_finger] == [f"✓ {label_of(button)}"], before.shown
        assert under_finger[0]["value"].split()[0] == button["value"].split()[0]
