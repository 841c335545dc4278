"""Measures the desk on loopback, and prints Markdown. It needs Linux, for other processes' CPU time and memory."""

import argparse
import asyncio
import gc
import importlib
import time
from pathlib import Path

import uvloop

from tests.benchmark import report

SECTIONS = ("peers", "latency", "growth", "memory", "startup", "width", "scale")
LONGEST_SECTION_SECONDS = 900


def read_options():
    parser = argparse.ArgumentParser(prog="python -m tests.benchmark", description=__doc__)
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=f"{', '.join(SECTIONS)} (default: all)")
    parser.add_argument("--quick", action="store_true", help="small sizes, which prove no target")
    parser.add_argument("--only", default="", metavar="TEXT", help="peers: ours, and contenders with this in the name")
    parser.add_argument("--scale", type=float, default=1, metavar="FACTOR", help="width: multiplies the large shop")
    parser.add_argument("--profile", type=Path, metavar="FILE", help="peers: write a cProfile of our process instead")
    options = parser.parse_args()
    if unknown := set(options.sections) - set(SECTIONS):
        parser.error(f"no such section: {', '.join(sorted(unknown))}")
    if options.scale <= 0:
        parser.error("--scale must be above 0")
    return options


async def main(options):
    print(report.hardware())
    for name in options.sections or (["peers"] if options.profile else SECTIONS):
        print(f"\n## {name.capitalize()}{' (quick)' * options.quick}", flush=True)
        started = time.monotonic()
        async with asyncio.timeout(LONGEST_SECTION_SECONDS):
            await importlib.import_module(f"tests.benchmark.sections.{name}").run(options)
        report.note(f"This section took {time.monotonic() - started:.0f} s.")
        gc.collect()


if __name__ == "__main__":
    # The sandbox keeps every message, and a collection here would be timed as the desk's delay.
    gc.set_threshold(50_000, 20, 1000)
    uvloop.run(main(read_options()))
