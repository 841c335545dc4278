"""Longer failures. Each strikes in turn, with customers of its own and on top of Slack's brief errors."""

import asyncio
import json
import socket
from contextlib import asynccontextmanager
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from bot.sandbox import ADMIN, HELP_CHANNEL, STAFF_CHANNEL
from shop.storage import keys
from tests.faults.checker import Ask
from tests.faults.people import PATIENCE_SECONDS, Customer, visit
from tests.support.process import fetch

# Longer than a hurried desk bears with any one post.
OUTAGE_SECONDS = 8
# None of these needs Slack to say who owns an order, which it cannot while it is out.
BOOKERS = (
    Customer.books_something_cheap,
    Customer.books_by_button,
    Customer.books_something_dear,
    Customer.moves,
    Customer.cancels,
    Customer.withdraws,
)


@dataclass
class Stage:
    cluster: Any
    redis: Any
    evidence: Any
    zone: Any
    # The first books the earliest time, so that no other reminder falls due with theirs.
    customers: list[Customer]

    @property
    def slack(self):
        return self.cluster.slack

    @asynccontextmanager
    async def visits(self, *scripts):
        """New customers begin, and the block ends once they have finished."""
        async with asyncio.TaskGroup() as everyone:
            for script in scripts:
                everyone.create_task(visit(self.evidence, script, self.customers.pop()))
            yield

    async def until(self, holds):
        async with asyncio.timeout(PATIENCE_SECONDS):
            while not await holds():  # noqa: ASYNC110
                await asyncio.sleep(0.2)

    async def staff_read(self, words):
        await self.slack.until(lambda: self.among_staff(lambda post: words in post.shown), PATIENCE_SECONDS)

    def among_staff(self, fits):
        return any(fits(post) for post in self.slack.everything() if post.channel == STAFF_CHANNEL)

    async def lasts(self, shown_as):
        """Lets an outage last, by the end of which some worker's health check must have named it."""
        answers = []
        for _ in range(OUTAGE_SECONDS):
            await asyncio.sleep(1)
            answers += [await fetch(f"{url}/healthz") for url in list(self.cluster.urls.values())]
        if not any(status == 503 and shown_as in text for status, text in answers):
            self.evidence.unnoticed.append(shown_as)


async def token_revoked(stage):
    async with stage.visits(*BOOKERS):
        with stage.slack.token_revoked():
            await stage.lasts("refuses the bot token")


async def posts_fail(stage, fault="500"):
    async with stage.visits(*BOOKERS):
        with stage.slack.failing("chat.postMessage", fault):
            await stage.lasts("not taking messages")


async def passing_errors(stage):
    await posts_fail(stage, "org_login_required")


async def updates_fail(stage):
    with stage.slack.failing("chat.update", "500"):
        async with stage.visits(*BOOKERS):
            await stage.staff_read("may be out of date")
        await asyncio.sleep(OUTAGE_SECONDS)


async def files_fail(stage):
    # A rate limit is waited out for as long as it lasts, so only words in a lane of their own get by.
    with stage.slack.failing("files.info", "ratelimited"):
        async with stage.visits(Customer.sends_a_photo):
            await stage.staff_read("The conversation so far")
        stage.slack.fail("download", "500", times=1000)
    await stage.staff_read("could not be passed on")
    stage.slack.server.planned_faults["download"].clear()
    await stage.cluster.command("replay", "--all")
    await stage.slack.until(lambda: stage.among_staff(lambda post: post.files), PATIENCE_SECONDS)


async def out_of_the_staff_channel(stage):
    dm = (stage.slack.dm(ADMIN), None)
    stage.evidence.asks.append(Ask(dm, "/invite", sent=0))
    stage.slack.remove_app(STAFF_CHANNEL)
    async with stage.visits(Customer.books_something_dear, Customer.withdraws, Customer.wants_a_large_refund):
        await stage.lasts("not taking messages")
        await stage.slack.invite_app(STAFF_CHANNEL, ADMIN)


async def out_of_the_help_channel(stage):
    async with stage.visits(Customer.loses_their_thread):
        pass
    await stage.slack.invite_app(HELP_CHANNEL, ADMIN)


async def handshakes_fail(stage):
    connections = stage.slack.connections
    stage.slack.fail("handshake", "500", times=2)
    await stage.slack.drop_sockets()
    async with stage.visits(*BOOKERS[:2]):
        await stage.slack.until(lambda: not stage.slack.server.planned_faults["handshake"], PATIENCE_SECONDS)
        await stage.slack.until(lambda: stage.slack.connections == connections, PATIENCE_SECONDS)


async def redis_full(stage):
    async with stage.visits(*BOOKERS):
        await asyncio.sleep(0.5)
        await stage.redis.config_set("maxmemory", 1)
        await stage.lasts("Redis is full")
        await stage.redis.config_set("maxmemory", 0)


async def redis_demoted(stage):
    async with stage.visits(*BOOKERS):
        await asyncio.sleep(0.5)
        with socket.socket() as no_primary:
            no_primary.bind(("127.0.0.1", 0))
            await stage.redis.replicaof(*no_primary.getsockname())
            await stage.lasts("read-only replica")
            await stage.redis.replicaof("NO", "ONE")


async def lane_deleted(stage):
    await stage.redis.zadd(keys.LEASES, {"in:nobody/": 0})
    async with stage.visits(*BOOKERS[:2]):
        pass


async def edit_in_mid_turn(stage):
    async with stage.visits(*[Customer.edits_in_mid_turn] * 3):
        pass


async def down_past_the_retries(stage):
    slack, back = stage.slack, asyncio.Event()

    async def writes_twice(customer):
        await customer.writes_before_and_after(back)

    await stage.cluster.stop()
    async with stage.visits(*BOOKERS):
        # The catch-up is held back, so that a new message comes first. Its own conversation must be readable.
        with slack.failing("users.conversations", "500"), slack.calmed():
            async with stage.visits(*[writes_twice] * 3):
                await _lose_what_is_typed(stage)
                back.set()
                await asyncio.sleep(OUTAGE_SECONDS)


async def down_for_long(stage):
    await stage.cluster.stop()
    listening = json.loads(await stage.redis.get(key := f"{keys.PREFIX}listening:desk"))
    long_ago = datetime.fromisoformat(listening["latest"]) - timedelta(hours=1)
    await stage.redis.set(key, json.dumps(listening | {"latest": long_ago.isoformat()}))
    async with stage.visits(*[Customer.confirms_a_late_request] * 3):
        await _lose_what_is_typed(stage)


async def reminder_held_up(stage):
    """Nobody expects this reminder, so the checker counts it if it comes. It moves the clock, and so goes last."""
    customer = stage.customers.pop(0)
    customer.here, start = customer.dm, customer.starts[0].replace(tzinfo=stage.zone)
    await customer.books_something_cheap()

    async def is_queued():
        return b" Reminder " in b"".join(await stage.redis.lrange(keys.lane(f"out:{customer.id}/"), 0, -1))

    with stage.slack.failing("chat.postMessage", "org_login_required"):
        stage.cluster.set_clock(start - timedelta(hours=23))
        await stage.until(is_queued)
        stage.cluster.set_clock(start + timedelta(hours=12))
        await asyncio.sleep(2)


async def _lose_what_is_typed(stage):
    with stage.slack.losing_events():
        await asyncio.sleep(0.5)
    await stage.cluster.start()


OUTAGES = {
    outage.__name__.replace("_", "-"): outage
    for outage in (
        token_revoked,
        posts_fail,
        passing_errors,
        updates_fail,
        files_fail,
        out_of_the_staff_channel,
        out_of_the_help_channel,
        handshakes_fail,
        redis_full,
        redis_demoted,
        lane_deleted,
        edit_in_mid_turn,
        down_past_the_retries,
        down_for_long,
        reminder_held_up,
    )
}
