"""Markdown tables, and the statistics in them."""

import math
import os
import platform
import re
from pathlib import Path

TARGET_COLUMNS = ("Measure", "Target", "Ours", "Result")


def hardware():
    processor = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30
    return (
        f"{len(os.sched_getaffinity(0))} cores of {processor[1] if processor else platform.machine()}, "
        f"{memory:.0f} GiB, {platform.system()} {platform.release()}, Python {platform.python_version()}. "
        f"Load average at the start: {os.getloadavg()[0]:.2f}."
    )


def table(columns, rows):
    lines = [f"| {' | '.join(map(str, row))} |" for row in (columns, ["---"] * len(columns), *rows)]
    print("", *lines, sep="\n", flush=True)


def note(text):
    print(f"\n{text}", flush=True)


def verdict(met):
    return "met" if met else "**missed**"


def ms(seconds):
    return f"{seconds * 1000:,.{1 if seconds < 0.1 else 0}f} ms"


def p99(samples):
    return sorted(samples)[math.ceil(len(samples) * 0.99) - 1]


def ack_row(measure, samples):
    ours = f"p99 {ms(p99(samples))}, worst {ms(max(samples))}, of {len(samples):,}"
    return measure, "p99 under 100 ms, none over 3 s", ours, verdict(p99(samples) < 0.1 and max(samples) <= 3)
