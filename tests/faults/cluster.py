"""Three `frontdesk run` processes and their Redis, and the ways in which they are hurt."""

import asyncio
import os
import signal
import subprocess
import sys
import time
from contextlib import suppress
from datetime import UTC, datetime

import aiohttp

from bot.app import database
from bot.sandbox import ADMIN, OTHER_STAFF, STAFF, STAFF_CHANNEL
from shop.storage.lanes import LEASE_SECONDS
from tests.support.process import free_port
from tests.support.rig import ROOT

MODEL_TIMEOUT = 2
FREEZE_SECONDS = LEASE_SECONDS + 1.5


class Cluster:
    def __init__(self, folder, redis, slack, model, struck, without, hurried=False):
        self.folder, self.redis, self.slack, self.model, self.struck = folder, redis, slack, model, struck
        self.hurried, self.seconds_ahead = hurried, 0
        self.module = ["tests.faults.without", without] if without else ["bot", "run"]
        if hurried:
            self.module = ["tests.faults.hurried", folder / "seconds-ahead", *filter(None, [without])]
            self.set_clock(datetime.now(UTC))
        self.ready, self.urls = {}, {}
        self.kills = []
        self.crashes = 0
        self._doomed = set()

    async def __aenter__(self):
        await self.start()
        return self

    async def __aexit__(self, *_):
        await self.stop()

    async def start(self):
        self._supervisors = [asyncio.create_task(self._supervise(number)) for number in range(3)]
        try:
            await self.slack.until(lambda: len(self.ready) == 3, timeout=90)
        except BaseException:
            await self.stop()
            raise

    async def stop(self):
        """Kills every worker, and starts no other."""
        for supervisor in self._supervisors:
            supervisor.cancel()
        await asyncio.wait(self._supervisors)

    def set_clock(self, now):
        self.seconds_ahead = now.timestamp() - time.time()
        (draft := self.folder / "draft").write_text(str(self.seconds_ahead))
        draft.replace(self.folder / "seconds-ahead")

    async def command(self, *arguments):
        """Runs `frontdesk` as an admin would."""
        process = self._spawn(["bot", *arguments], "commands", self._env(0, socket_mode=True))
        await asyncio.to_thread(process.wait)

    def kill(self, number):
        if worker := self.ready.pop(number, None):
            self._doomed.add(worker)
            worker.kill()
            self.kills.append(time.time())
            self.struck["worker killed"] += 1

    async def freeze(self, number):
        if worker := self.ready.get(number):
            worker.send_signal(signal.SIGSTOP)
            self.struck["worker frozen"] += 1
            await asyncio.sleep(FREEZE_SECONDS)
            worker.send_signal(signal.SIGCONT)

    async def kill_redis(self, seconds):
        async with database.connect(self.redis.url) as client:
            os.kill((await client.info("server"))["process_id"], signal.SIGKILL)
        self.struck["Redis killed"] += 1
        await asyncio.sleep(seconds)
        await asyncio.to_thread(self.redis.ensure_running)

    async def _supervise(self, number):
        """One worker is on Socket Mode, one on HTTP, and the third changes sides whenever it starts."""
        socket_mode = number != 1
        while True:
            port = free_port()
            url = f"http://127.0.0.1:{port}"
            worker = self._spawn(self.module, f"worker-{number}", self._env(port, socket_mode))
            try:
                if await _comes_up(worker, url):
                    self.ready[number], self.urls[number] = worker, url
                    self.slack.http_workers[number] = None if socket_mode else f"{url}/slack/events"
                    while worker.poll() is None:  # noqa: ASYNC110
                        await asyncio.sleep(0.1)
                    self.crashes += worker not in self._doomed
            finally:
                worker.kill()
                worker.wait()
                self.ready.pop(number, None)
                self.slack.http_workers[number] = None
            socket_mode ^= number == 2

    def _env(self, port, socket_mode):
        # Nothing is inherited, so no real workspace, model or proxy can be reached.
        return {
            **self.slack.env(socket_mode),
            **self.model.env(),
            "PYTHONPATH": str(ROOT),
            "REDIS_URL": self.redis.url,
            "FRONTDESK_PORT": str(port),
            "FRONTDESK_STAFF_CHANNEL": STAFF_CHANNEL,
            "FRONTDESK_STAFF": f"{STAFF},{OTHER_STAFF}",
            "FRONTDESK_ADMINS": ADMIN,
            "FRONTDESK_MODEL_TIMEOUT": str(MODEL_TIMEOUT * (10 if self.hurried else 1)),
            "FRONTDESK_TOKENS_PER_DAY": str(10**12),
        }

    def _spawn(self, module, name, env):
        with (self.folder / f"{name}.log").open("a") as log:
            return subprocess.Popen([sys.executable, "-m", *module], cwd=self.folder, env=env, stdout=log, stderr=log)


async def _comes_up(worker, url):
    async with aiohttp.ClientSession() as http:
        while worker.poll() is None:
            with suppress(aiohttp.ClientError):
                async with http.get(f"{url}/healthz") as answer:
                    if answer.ok:
                        return True
            await asyncio.sleep(0.1)
    return False
