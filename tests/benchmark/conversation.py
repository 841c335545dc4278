"""The standard conversation: price, times, book the overhaul, staff approve, receipt."""

import asyncio
import itertools
import time
from contextlib import asynccontextmanager
from datetime import timedelta

from bot.sandbox import STAFF
from shop import bookings, hours
from shop.calendar import Day
from tests.benchmark.stage import Wrong

PRICE = "$180.00"
AT_ONCE = 200


class Conversation:
    """A new customer, who asks for a day and takes the first time offered."""

    def __init__(self, slack, day):
        self.slack, self.day = slack, day
        self.customer = slack.new_customer()
        self.dm = slack.dm(self.customer)
        self.waits = []

    async def hold(self, *, pressing=False):
        await self.ask_price()
        await self.ask_times()
        await self.book(pressing=pressing)
        await self.approve()

    async def ask_price(self):
        await self._step(self.slack.say(self.customer, "How much is a full overhaul?"), PRICE)

    async def ask_times(self):
        self.times = await self._step(self.slack.say(self.customer, f"When can you take it on {self.day}?"))
        self.when = next(iter(self.times.buttons), "")
        if not self.when.startswith(hours.say_day(self.day)):
            raise Wrong(f"Expected times on {self.day}, not {self.times.shown!r}")

    async def book(self, *, pressing=False):
        if pressing:
            await self._step(self.slack.press(self.customer, self.times, self.when), "approval")
        else:
            await self._step(self.slack.say(self.customer, f"Please book {self.when}"), "approval")
        self.card = await self.slack.next_card(self.customer)

    async def approve(self):
        await self._step(self.slack.press(STAFF, self.card, "Approve"), "Booked", self.when, PRICE)
        while "Approved" not in (await self.slack.next_card(self.customer)).text:
            pass

    async def verify(self, tx):
        stored = [
            (each.status, each.approved_by, each.plan.quote.total, hours.say_when(each.plan.start))
            for each in await bookings.open_for(tx, self.customer)
        ]
        if stored != [("booked", STAFF, 18000, self.when)] or not self.slack.posted.pop(self.dm).empty():
            raise Wrong(f"Expected one booking on {self.when} and four answers. Stored: {stored}")

    async def _step(self, action, *facts):
        started = time.time()
        await action
        answer = await self.slack.next_in(self.dm)
        self.waits.append(float(answer.ts) - started)
        if not all(fact in answer.text for fact in facts):
            raise Wrong(f"Expected {facts} in {answer.text!r}")
        return answer


@asynccontextmanager
async def crowd(stage, size):
    """Conversations for the block to hold, on an empty calendar. Their bookings are verified afterwards.

    They are spread over the open days, at most one for each mechanic, so nobody loses a time to another.
    """
    tx = await stage.store.begin()
    today = tx.local.date()
    horizon = hours.days_from(today + timedelta(days=2), today + timedelta(days=tx.setup.horizon_days - 1))
    days = [day for day in horizon if hours.open_spans(tx.setup, day)]
    assert size <= len(days) * len(tx.setup.mechanics)
    await stage.redis.delete(*(Day.key(str(day)) for day in days))
    conversations = [Conversation(stage.slack, day) for day in itertools.islice(itertools.cycle(days), size)]
    yield conversations
    await stage.settle()
    tx = await stage.store.begin()
    for conversation in conversations:
        await conversation.verify(tx)


async def in_turn(conversations, **how):
    for conversation in conversations:
        await conversation.hold(**how)


async def at_once(conversations, **how):
    await asyncio.gather(*(conversation.hold(**how) for conversation in conversations))


async def wave(stage, size=AT_ONCE):
    """What it takes to hold so many conversations at once."""
    async with crowd(stage, size) as conversations:
        return await stage.usage_of(at_once(conversations))


async def warm_up(stage, size=10):
    await wave(stage, size)
    stage.model.strict = False
