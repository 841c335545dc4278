"""A desk under test: the real bot on a real Redis, between the sandbox Slack and the scripted model."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path
from zoneinfo import ZoneInfo

import yaml

from bot.agent.inbox import Pressed
from bot.sandbox import CUSTOMER, STAFF, STAFF_CHANNEL, Sandbox
from bot.slack.place import Place
from bot.worker import Worker
from shop.bookings import Booking
from shop.refunds import Refund
from shop.storage import keys
from tests.support.model_server import ModelServer, call

ROOT = Path(__file__).parents[2]
MANIFEST = yaml.safe_load((ROOT / "manifest.yml").read_text())
SCOPES = MANIFEST["oauth_config"]["scopes"]["bot"]

# Tests start on Monday 4 January 2027 at 08:00 in the sample shop, an hour before it opens.
ZONE = ZoneInfo("America/Chicago")
MONDAY = datetime(2027, 1, 4, 8, 0)
TUESDAY_9 = "2027-01-05T09:00"
FRIDAY_9 = "2027-01-08T09:00"
FRIDAY_14 = "2027-01-08T14:00"


class Clock:
    """Stands still until it is set."""

    def __init__(self):
        self.set(MONDAY)

    def set(self, wall_clock):
        self.now = wall_clock.replace(tzinfo=ZONE).astimezone(UTC)

    def __call__(self):
        return self.now


@dataclass
class Rig:
    slack: Sandbox
    model: ModelServer
    worker: Worker
    clock: Clock

    @property
    def store(self):
        return self.worker.desk.store

    async def settle(self):
        """Waits until all that is queued or due has been done."""
        await self.worker.settle(within=20)
        while await self.worker.poll():
            await self.worker.settle(within=20)
        await self.worker.settle(within=20)

    async def say(self, text, *steps, user=CUSTOMER, channel=None, thread=None, files=()):
        """Types a message, to which the model will answer with `steps`. Returns the desk's new messages there."""
        self.model.script(*steps)
        said = await self.slack.say(user, text, channel, thread, files)
        await self.settle()
        there = self.slack.messages(said.channel, thread or (said.ts if channel else None))
        return [message for message in there if message.from_bot and message.ts > said.ts]

    async def press(self, message, label, user=CUSTOMER, nth=0):
        """Returns the desk's new messages where the card is."""
        where = (message.channel, message.thread) if hasattr(message, "channel") else (self.slack.dm(user),)
        before = {each.ts for each in self.slack.messages(*where)}
        await self.slack.press(user, message, label, nth)
        await self.settle()
        return [each for each in self.slack.messages(*where) if each.ts not in before]

    async def call(self, tool, user=CUSTOMER, **arguments):
        """Runs a tool as its button would. Returns the desk's new messages in the customer's DM."""
        place, before = Place(self.slack.dm(user), "", user), len(self.dm(user))

        async def queue(tx):
            Pressed(place=place, user=user, label=tool, tool=tool, arguments=arguments).queue(tx)

        await self.do(queue)
        return self.dm(user)[before:]

    async def submit(self, values, user=STAFF):
        errors = await self.slack.submit(user, values)
        await self.settle()
        return errors

    async def book(self, *service_ids, slot=FRIDAY_9, user=CUSTOMER, **where):
        """Has the model book. Returns the receipt, or the notice that it waits for staff."""
        step = call("book_repair", service_ids=list(service_ids), slot_id=slot)
        [answer] = await self.say("Book it", step, user=user, **where)
        return answer

    async def wait(self, until=None, **duration):
        """Moves the shop's clock, and lets timers fire."""
        if until:
            self.clock.set(datetime.fromisoformat(until))
        self.clock.now += timedelta(**duration)
        await self.settle()

    async def change(self, **settings):
        async def work(tx):
            for name, value in settings.items():
                setattr(tx.edit_setup(), name, value)

        await self.store.transact(work)

    async def do(self, work):
        """Runs a transaction on the shop, and delivers what it causes."""
        result = await self.store.transact(work)
        await self.settle()
        return result

    def dm(self, user=CUSTOMER):
        """The desk's messages in someone's DM, as they stand now."""
        return [message for message in self.slack.messages(self.slack.dm(user)) if message.from_bot]

    def staff_cards(self):
        return [message for message in self.slack.messages(STAFF_CHANNEL) if message.from_bot and not message.thread]

    def under(self, card):
        return self.slack.messages(card.channel, card.ts)

    def whisper(self, user):
        return self.slack.ephemerals(user)[-1].shown

    async def bookings(self):
        tx = await self.store.begin()
        return await tx.many(Booking, await tx.items(keys.BOOKINGS))

    async def refunds(self):
        tx = await self.store.begin()
        return await tx.many(Refund, await tx.items(keys.REFUNDS))

    async def statuses(self):
        return [record.status for record in [*await self.bookings(), *await self.refunds()]]
