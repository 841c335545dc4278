"""What a contender runs against: a Slack, a model and a Redis of its own, and a view of what its processes use."""

import asyncio
import itertools
import os
import re
import socket
import sys
import time
from collections import defaultdict
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import aiohttp

from bot.app import database, throwaway
from bot.app.private_redis import PrivateRedis
from bot.cards.wording import tool_button
from bot.sandbox import ADMIN, OTHER_STAFF, STAFF, STAFF_CHANNEL, Sandbox
from shop.setup import Team
from shop.storage import keys
from shop.storage.store import Store
from tests.benchmark.model import Model

ROOT = Path(__file__).parents[2]
FRONTDESK = str(Path(sys.executable).with_name("frontdesk"))
PATIENCE_SECONDS = 60
MENTIONED_CUSTOMER = re.compile(r"<@(U0CUSTOMER\w*)")


class Wrong(Exception):
    """A contender did not do the work, so its figures would mean nothing."""


class Slack(Sandbox):
    """Hands each post to whoever waits for it, so that nobody polls."""

    changed_at = 0.0

    def __init__(self):
        # A late ack is measured, not retried.
        super().__init__(ack_timeout=PATIENCE_SECONDS)
        self.posted = defaultdict(asyncio.Queue)
        self._numbers = itertools.count(100_000)

    def new_customer(self):
        self.add_user(user := f"U0CUSTOMER{next(self._numbers)}")
        return user

    def changed(self):
        self.changed_at = time.perf_counter()
        super().changed()

    async def press_tool(self, user, message, tool, **arguments):
        """Presses a button for any tool, as if it were on that message."""
        await self.use(user, message, {"block_id": tool}, tool_button(tool, user, tool, **arguments))

    def save(self, message):
        is_new = not self.message(message.channel, message.ts)
        if message.from_bot and message.channel == STAFF_CHANNEL:
            if customer := MENTIONED_CUSTOMER.search(message.text):
                self.posted[customer[1]].put_nowait(message)
        elif message.from_bot and is_new:
            self.posted[message.channel].put_nowait(message)
        return super().save(message)

    async def next_in(self, channel):
        """The desk's next new message there."""
        async with asyncio.timeout(PATIENCE_SECONDS):
            return await self.posted[channel].get()

    async def next_card(self, customer):
        """The next staff card about a customer, whether new or redrawn."""
        return await self.next_in(customer)


@dataclass
class Usage:
    """Seconds: on the clock until Slack heard the last of it, and of each party's CPU."""

    wall: float
    desks: list
    redis: float
    harness: float

    @property
    def cpu(self):
        return sum(self.desks) + self.redis


class Stage:
    def __init__(self):
        self.desks = []

    async def __aenter__(self):
        async with AsyncExitStack() as stack:
            self.folder = Path(stack.enter_context(TemporaryDirectory(prefix="benchmark-")))
            self.redis_url = stack.enter_context(PrivateRedis(self.folder / "redis")).url
            self.redis = await stack.enter_async_context(database.connect(self.redis_url))
            self.redis_pid = (await self.redis.info("server"))["process_id"]
            self.store = Store(self.redis, configured_team=Team(admins=[ADMIN], staff=[STAFF, OTHER_STAFF]))
            await self.store.transact(throwaway.stock)
            self.slack = await stack.enter_async_context(Slack())
            self.model = await stack.enter_async_context(Model())
            self._stack = stack.pop_all()
        return self

    async def __aexit__(self, *failure):
        await self._stack.__aexit__(*failure)
        if faults := [*self.model.faults, *self.slack.refusal_details]:
            raise Wrong(f"The model or Slack refused {len(faults)} requests, such as: {faults[0]}")

    def env(self):
        return bare_env() | {
            **self.slack.env(socket_mode=False),
            **self.model.env(),
            "REDIS_URL": self.redis_url,
            "FRONTDESK_STAFF_CHANNEL": STAFF_CHANNEL,
            "FRONTDESK_ADMINS": ADMIN,
            "FRONTDESK_STAFF": f"{STAFF},{OTHER_STAFF}",
            "FRONTDESK_MESSAGES_PER_MINUTE": str(10**6),
            "FRONTDESK_TOKENS_PER_DAY": str(10**12),
        }

    async def start(self, *command):
        """Starts a desk, `frontdesk run` unless told otherwise, and gives it its share of Slack's requests."""
        port = _free_port()
        log = self.folder / f"{port}.log"
        with log.open("w") as output:
            env = self.env() | {"FRONTDESK_PORT": str(port)}
            started = process(*command or (FRONTDESK, "run"), env=env, cwd=self.folder, stdout=output, stderr=output)
            desk = await self._stack.enter_async_context(started)
        self._stack.push(lambda failed, *_: print(log.read_text()[-3000:], file=sys.stderr) if failed else None)
        async with aiohttp.ClientSession() as http, asyncio.timeout(PATIENCE_SECONDS):
            while not await _answers(http, f"http://127.0.0.1:{port}/healthz"):
                if desk.returncode is not None:
                    raise Wrong("The desk did not start.")
                await asyncio.sleep(0.05)
        self.desks.append(desk)
        self.slack.request_urls = [*self.slack.request_urls, f"http://127.0.0.1:{port}/slack/events"]
        return desk

    async def command(self, *arguments):
        """Runs a `frontdesk` command to its end, and returns what it printed."""
        pipes = {"stdout": asyncio.subprocess.PIPE, "stderr": asyncio.subprocess.PIPE}
        async with process(FRONTDESK, *map(str, arguments), env=self.env(), cwd=self.folder, **pipes) as command:
            printed, complaint = await command.communicate()
        if command.returncode:
            raise Wrong(f"frontdesk {arguments[0]} failed: {complaint.decode()[-1000:]}")
        return printed.decode()

    async def settle(self):
        """Waits for the work that nobody sees: triage, and Slack's echo of each post."""
        async with asyncio.timeout(PATIENCE_SECONDS):
            while self.slack.delivery.in_flight or await self.redis.exists(keys.LEASES):  # noqa: ASYNC110
                await asyncio.sleep(0.005)

    async def usage_of(self, work):
        pids = [os.getpid(), self.redis_pid, *(desk.pid for desk in self.desks)]
        before, started = [cpu_seconds(pid) for pid in pids], time.perf_counter()
        await work
        ended = time.perf_counter()
        await self.settle()
        harness, redis, *desks = (cpu_seconds(pid) - earlier for pid, earlier in zip(pids, before, strict=True))
        return Usage(max(ended, self.slack.changed_at) - started, desks, redis, harness)


def bare_env():
    """Nothing of the caller's that could name a real shop, workspace, model, proxy or tracing service."""
    return {"PATH": os.environ["PATH"], "PYTHONPATH": str(ROOT), "LANG": "C.UTF-8"}


@asynccontextmanager
async def process(*command, **options):
    child = await asyncio.create_subprocess_exec(*command, stdin=asyncio.subprocess.DEVNULL, **options)
    try:
        yield child
    finally:
        with suppress(ProcessLookupError):
            child.terminate()
        try:
            await asyncio.wait_for(child.wait(), 15)
        except TimeoutError:
            child.kill()


async def timed(work):
    started = time.perf_counter()
    await work
    return time.perf_counter() - started


def cpu_seconds(pid):
    # The clock that clock_getcpuclockid(3) would name. /proc counts only in hundredths of a second.
    return time.clock_gettime(~pid << 3 | 2)


def resident_megabytes(pid, field="VmRSS"):
    return int(re.search(rf"{field}:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) * 1024 / 1e6


def _free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


async def _answers(http, url):
    try:
        async with http.get(url) as response:
            return response.ok
    except aiohttp.ClientError:
        return False
