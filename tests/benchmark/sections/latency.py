"""Acks while the model keeps everyone waiting, and the time from Approve to the receipt."""

import asyncio
from statistics import median

from tests.benchmark import report
from tests.benchmark.acks import probing
from tests.benchmark.conversation import PRICE, crowd, warm_up
from tests.benchmark.report import ms, p99, verdict
from tests.benchmark.stage import Stage, Wrong, timed

PROBES_PER_SECOND = 60


async def run(options):
    async with Stage() as stage:
        await stage.start()
        await warm_up(stage)
        rows = [await approvals(stage, 20 if options.quick else 200)]
        rows += await acks(stage, *((100, 2) if options.quick else (500, 10)))
    report.table(report.TARGET_COLUMNS, rows)
    report.note(f"Acks are timed in the harness, at {PROBES_PER_SECOND} requests a second. Commands are `/desk today`.")


async def approvals(stage, count):
    async with crowd(stage, count) as conversations:
        for each in conversations:
            await each.ask_price()
            await each.ask_times()
            await each.book(pressing=True)
        await stage.settle()
        calls_before = stage.model.calls
        for each in conversations:
            await each.approve()
            await stage.settle()
    waits, calls = [each.waits[-1] for each in conversations], stage.model.calls - calls_before
    ours = f"p99 {ms(p99(waits))}, median {ms(median(waits))}, of {count}; {calls} model calls"
    return "Approve to receipt, idle", "p99 under 50 ms, no model call", ours, verdict(p99(waits) < 0.05 and not calls)


async def acks(stage, count, seconds):
    slack, model = stage.slack, stage.model
    customers = [slack.new_customer() for _ in range(count)]
    model.gate.clear()
    burst = await asyncio.gather(*(timed(slack.say(each, "How much is a full overhaul?")) for each in customers))
    await slack.until(lambda: model.waiting == count)
    async with probing(slack, PROBES_PER_SECOND) as taken:
        await asyncio.sleep(seconds)
    if not all(slack.posted[slack.dm(each)].empty() for each in customers):
        raise Wrong("Some conversations stopped waiting on the model.")
    model.gate.set()
    for each in customers:
        if PRICE not in (answer := await slack.next_in(slack.dm(each))).text:
            raise Wrong(f"Expected the price in {answer.text!r}")
    await stage.settle()
    return [
        *(report.ack_row(f"Ack of {kind}, {count} waiting on the model", taken[kind]) for kind in taken),
        (f"Ack of {count} events sent at once", "none over 3 s", f"worst {ms(max(burst))}", verdict(max(burst) <= 3)),
    ]
