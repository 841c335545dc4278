"""Real `frontdesk` processes, between the sandbox Slack and the scripted model.

Run as a script, this is `frontdesk run` on a clock that is ahead by the seconds written in a file.
"""

import asyncio
import csv
import io
import json
import os
import signal
import socket
import sys
import time
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path

import aiohttp
import uvloop

from bot.app.private_redis import PrivateRedis
from bot.cli.run import run
from bot.sandbox import ADMIN, OTHER_STAFF, STAFF, STAFF_CHANNEL

FRONTDESK = (sys.executable, "-m", "bot")
PATIENCE = 60


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


async def eventually(probe):
    """The first truthy result of an async function."""
    async with asyncio.timeout(PATIENCE):
        while not (result := await probe()):  # noqa: ASYNC110
            await asyncio.sleep(0.05)
    return result


async def fetch(url, method="GET", **options):
    """Status and text. The status is 0 if nothing listens."""
    try:
        async with aiohttp.request(method, url, **options) as response:
            return response.status, await response.text()
    except aiohttp.ClientConnectionError:
        return 0, ""


@dataclass
class Finished:
    code: int
    out: str
    err: str


@dataclass
class DeskProcess:
    process: asyncio.subprocess.Process
    url: str
    log_file: Path

    @property
    def log(self):
        return self.log_file.read_text()

    @property
    def events(self):
        return [json.loads(line) for line in self.log.splitlines()]

    async def health(self):
        assert self.process.returncode is None, self.log
        return (await fetch(f"{self.url}/healthz"))[0]

    async def until_health(self, status):
        async def reached():
            return await self.health() == status

        await eventually(reached)

    async def stop(self, how=signal.SIGTERM):
        """Returns the exit code."""
        if self.process.returncode is None:
            self.process.send_signal(how)
        return await asyncio.wait_for(self.process.wait(), PATIENCE)

    async def kill(self):
        await self.stop(signal.SIGKILL)


class Installation:
    """A folder and the environment that commands run in there. Leaving it ends every process that it started."""

    def __init__(self, folder, slack, model=None, *, socket_mode=True):
        self.folder, self.slack, self.model, self.socket_mode = folder, slack, model, socket_mode
        self.desks = []
        self.env = {
            **slack.env(socket_mode),
            **(model.env() if model else {}),
            "FRONTDESK_DATA_DIR": str(folder / "data"),
            "FRONTDESK_STAFF_CHANNEL": STAFF_CHANNEL,
            "FRONTDESK_ADMINS": ADMIN,
            "FRONTDESK_STAFF": f"{STAFF},{OTHER_STAFF}",
        }
        self._clock_file = folder / "seconds-ahead"

    async def __aenter__(self):
        return self

    async def __aexit__(self, *_):
        for desk in self.desks:
            await desk.kill()
        data = Path(self.env["FRONTDESK_DATA_DIR"])
        if (private := PrivateRedis(data)).socket.exists():
            # A killed desk leaves its Redis behind, and the last user to leave stops it.
            with private:
                pass

    def set_clock(self, now):
        """Desks started after the first call run on a clock that goes on from `now`, and follow later calls."""
        draft = self._clock_file.with_suffix(".new")
        draft.write_text(str(now.timestamp() - time.time()))
        draft.replace(self._clock_file)

    async def run(self, *arguments, typed="", **env):
        """Runs a command to its end. An empty value unsets a variable."""
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), asyncio.subprocess.PIPE)
        process = await self._spawn([*FRONTDESK, *arguments], env, **pipes)
        try:
            out, err = await asyncio.wait_for(process.communicate(typed.encode()), PATIENCE)
        finally:
            if process.returncode is None:
                process.kill()
        return Finished(process.returncode, out.decode(), err.decode())

    async def export(self, what):
        done = await self.run("export", what)
        assert done.code == 0, done.err
        return list(csv.DictReader(io.StringIO(done.out.removeprefix("\ufeff"))))

    async def start(self, **env):
        """Starts `frontdesk run`, and returns once it is healthy and Slack delivers to it."""
        command = (
            [sys.executable, "-P", __file__, self._clock_file] if self._clock_file.exists() else [*FRONTDESK, "run"]
        )
        port = free_port()
        log_file = self.folder / f"desk-{port}.log"
        with log_file.open("w") as log:
            process = await self._spawn(command, {"FRONTDESK_PORT": str(port), **env}, stdout=log, stderr=log)
        self.desks.append(desk := DeskProcess(process, f"http://127.0.0.1:{port}", log_file))
        await desk.until_health(200)
        if not self.socket_mode:
            alive = [each for each in self.desks if each.process.returncode is None]
            self.slack.request_urls = [f"{each.url}/slack/events" for each in alive]
        return desk

    async def _spawn(self, command, env, **streams):
        env = {name: value for name, value in (os.environ | self.env | env).items() if value}
        return await asyncio.create_subprocess_exec(*command, cwd=self.folder, env=env, **streams)


def run_on_shifted_clock(file):
    uvloop.run(run(clock=lambda: datetime.now(UTC) + timedelta(seconds=float(file.read_text()))))


if __name__ == "__main__":
    run_on_shifted_clock(Path(sys.argv[1]))
