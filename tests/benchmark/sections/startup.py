"""How soon the command answers."""

import asyncio
import re
import time
from statistics import median
from tempfile import TemporaryDirectory

import aiohttp

from tests.benchmark import report
from tests.benchmark.report import ms, verdict
from tests.benchmark.stage import FRONTDESK, Wrong, bare_env, process


async def run(options):
    rows, runs = [], 1 if options.quick else 5
    for title, target, arguments, ready in (
        ("`frontdesk --help`", 0.3, ["--help"], has_helped),
        ("`frontdesk demo`, until its page is served", 3, ["demo", "--no-browser"], serves_its_page),
    ):
        # The first run may have to compile the modules, which installing does.
        seconds = [await time_until(ready, arguments) for _ in range(runs + 1)][1:]
        ours = f"median {ms(median(seconds))}, worst {ms(max(seconds))}, of {runs}"
        rows.append((title, f"under {target} s", ours, verdict(median(seconds) < target)))
    report.table(report.TARGET_COLUMNS, rows)


async def time_until(ready, arguments):
    with TemporaryDirectory(prefix="benchmark-") as folder:
        started = time.perf_counter()
        async with process(FRONTDESK, *arguments, env=bare_env(), cwd=folder, stdout=asyncio.subprocess.PIPE) as child:
            if not await ready(child):
                raise Wrong(f"frontdesk {arguments[0]} failed.")
            return time.perf_counter() - started


async def has_helped(child):
    return b"Usage" in (await child.communicate())[0]


async def serves_its_page(child):
    address = re.search(r"http://127\.0\.0\.1:\S+", (await child.stdout.readline()).decode())
    if not address:
        return False
    async with aiohttp.ClientSession() as http, http.get(address[0]) as page:
        return page.ok
