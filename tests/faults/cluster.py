"""Three `frontdesk run` processes and their Redis, and the ways in which they are hurt."""

import asyncio
import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import suppress

import aiohttp

from bot.app import database
from bot.sandbox import ADMIN, OTHER_STAFF, STAFF, STAFF_CHANNEL
from shop.storage.lanes import LEASE_SECONDS
from tests.support.rig import ROOT

MODEL_TIMEOUT = 2
FREEZE_SECONDS = LEASE_SECONDS + 1.5


class Cluster:
    def __init__(self, folder, redis, slack, model, struck, without):
        self.folder, self.redis, self.slack, self.model, self.struck = folder, redis, slack, model, struck
        self.command = ["tests.faults.without", without] if without else ["bot", "run"]
        self.ready = {}
        self.kills = []
        self.crashes = 0
        self._doomed = set()

    async def __aenter__(self):
        self._supervisors = [asyncio.create_task(self._supervise(number)) for number in range(3)]
        try:
            await self.slack.until(lambda: len(self.ready) == 3, timeout=90)
        except BaseException:
            await self.__aexit__()
            raise
        return self

    async def __aexit__(self, *_):
        for supervisor in self._supervisors:
            supervisor.cancel()
        await asyncio.wait(self._supervisors)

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
            port = _free_port()
            url = f"http://127.0.0.1:{port}"
            worker = self._start(number, port, socket_mode)
            try:
                if await _comes_up(worker, url):
                    self.ready[number] = worker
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

    def _start(self, number, port, socket_mode):
        # Nothing is inherited, so no real workspace, model or proxy can be reached.
        env = {
            **self.slack.env(socket_mode),
            **self.model.env(),
            "PYTHONPATH": str(ROOT),
            "REDIS_URL": self.redis.url,
            "FRONTDESK_PORT": str(port),
            "FRONTDESK_STAFF_CHANNEL": STAFF_CHANNEL,
            "FRONTDESK_STAFF": f"{STAFF},{OTHER_STAFF}",
            "FRONTDESK_ADMINS": ADMIN,
            "FRONTDESK_MODEL_TIMEOUT": str(MODEL_TIMEOUT),
            "FRONTDESK_TOKENS_PER_DAY": str(10**12),
        }
        with (self.folder / f"worker-{number}.log").open("a") as log:
            return subprocess.Popen(
                [sys.executable, "-m", *self.command], cwd=self.folder, env=env, stdout=log, stderr=log
            )


async def _comes_up(worker, url):
    async with aiohttp.ClientSession() as http:
        while worker.poll() is None:
            with suppress(aiohttp.ClientError):
                async with http.get(f"{url}/healthz") as answer:
                    if answer.ok:
                        return True
            await asyncio.sleep(0.1)
    return False


def _free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]
