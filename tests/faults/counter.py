"""The shop's real tools, lanes and timers with no Slack, worked one entry at a time so that a test picks the order."""

import asyncio
import json
from collections import Counter as Tally
from collections import defaultdict
from contextlib import suppress
from dataclasses import replace
from datetime import timedelta

import pytest
from hypothesis import HealthCheck, seed, settings
from hypothesis.stateful import run_state_machine_as_test

from bot.agent.desk import AgentDesk
from bot.agent.inbox import Decided, Pressed
from bot.app import database, throwaway, wiring
from bot.app.subscribers import SUBSCRIBERS
from bot.settings import Settings
from bot.slack.place import Place
from bot.tasks import Task
from shop import approvals
from shop.errors import Refusal
from shop.setup import Team
from shop.storage.lanes import LeaseLost
from shop.storage.store import Store
from tests.support.rig import Clock

STAFF = "U0STAFF"
KINDS = (b"booking", b"refund", b"request", b"day", b"customer", b"order", b"setup")


class Counter:
    def __init__(self, redis_url):
        wiring.register()
        self._runner = asyncio.Runner()
        self.run = self._runner.run
        self.redis = database.connect(redis_url)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.run(self.redis.aclose())
        self._runner.close()

    def open_shop(self):
        self.run(self.redis.flushall())
        self.clock, self._leases, self._worked = Clock(), {}, []
        self.store = Store(self.redis, self.clock, Team(staff=[STAFF]), SUBSCRIBERS)
        self.store.runner = self
        self.desk = AgentDesk(Settings.model_construct(), self.store, None, None, "")
        self.do(throwaway.stock)

    def has_room(self):
        return True

    def start(self, lease):
        if not lease.lane.startswith(("out:", "whisper:")):
            self._leases[lease.lane] = lease

    def do(self, work):
        """Returns None if the shop refuses."""
        with suppress(Refusal):
            return self.run(self.store.transact(work))

    def change(self, **settings):
        async def work(tx):
            for name, value in settings.items():
                setattr(tx.edit_setup(), name, value)

        self.do(work)

    def call(self, customer, thread, tool, card="", **arguments):
        """Runs a tool in one of a customer's threads, after whatever was queued there."""
        place = Place(f"D{customer}", thread, customer)
        entry = Pressed(place=place, user=customer, label=tool, tool=tool, arguments=arguments, ts=card)

        async def queue(tx):
            entry.queue(tx)

        self.do(queue)
        return entry.lane

    def decide(self, request, by, approve):
        """Returns whether the decision counted. What follows from it stays queued."""

        async def work(tx):
            decided, counted = await approvals.decide(tx, request, by, approve=approve)
            if counted:
                Decided.follow(tx, decided)
            return counted

        return self.do(work)

    def wait(self, **duration):
        self.clock.now += timedelta(**duration)
        for lease in self.run(self.store.poll([], most=1000)):
            self.start(lease)

    def work(self, lane=None):
        """Works one lane, or all, and yields after each entry."""
        while lease := self._leases.get(lane) if lane else next(iter(self._leases.values()), None):
            self._worked.append(replace(lease))
            self.run(Task.read(lease.entry).run(self.desk, lease))
            if not lease.entry and self._leases[lease.lane] is lease:
                del self._leases[lease.lane]
            yield

    def replay(self, nth):
        """Works an old entry again, as a process would that froze before its commit."""
        if self._worked:
            lease = self._worked[nth % len(self._worked)]
            with pytest.raises(LeaseLost):
                self.run(Task.read(lease.entry).run(self.desk, lease))

    def messages(self):
        """How many have been queued for Slack, by lane. Nothing here sends them."""
        return self.run(self._messages())

    async def _messages(self):
        pipeline, lanes = self.redis.pipeline(transaction=False), await self.redis.keys("fd:lane:out:*")
        for lane in lanes:
            pipeline.llen(lane)
        return Tally(dict(zip(map(bytes.decode, lanes), await pipeline.execute(), strict=True)))

    def records(self):
        """Raw JSON by kind and id. Ids are random, so each kind is in the order in which it was made."""
        return self.run(self._records())

    async def _records(self):
        names = [name for name in await self.redis.keys() if name.split(b":")[1] in KINDS]
        found = defaultdict(dict)
        for name, value in zip(names, await self.redis.mget(names), strict=True):
            record = json.loads(value)
            found[name.split(b":")[1].decode()][record["id"]] = record
        opened = (json.loads(event) for event in await self.redis.lrange("fd:audit", 0, -1))
        order = {
            "booking": map(bytes.decode, await self.redis.lrange("fd:bookings", 0, -1)),
            "refund": map(bytes.decode, await self.redis.lrange("fd:refunds", 0, -1)),
            "request": (event["subject"] for event in opened if event["action"] == "request.opened"),
        }
        return found | {kind: {id: found[kind][id] for id in ids} for kind, ids in order.items()}


def pick(records, nth, *statuses):
    """One of the records, from those with these statuses if there are any."""
    some = [each for each in records.values() if each["status"] in statuses] or list(records.values())
    return some[nth % len(some)]


def explore(machine, redis_url, steps, reaching):
    """Runs seeded rounds until all of `reaching` has come about: rules hold trivially where nothing happens."""
    seen = set()
    budget = settings(max_examples=70, stateful_step_count=steps, suppress_health_check=list(HealthCheck))
    with Counter(redis_url) as counter:
        for number in range(8):
            run_state_machine_as_test(seed(number)(lambda: machine(counter, seen)), settings=budget)
            if seen >= reaching:
                return
    raise AssertionError(f"Never reached: {reaching - seen}")
