"""The fault run: `python -m tests.faults.run`. Exits with 1 if the checker finds anything."""

import argparse
import asyncio
import json
import sys
import time
import traceback
from collections import Counter
from contextlib import asynccontextmanager, suppress
from functools import partial
from itertools import cycle
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from bot.app import database, throwaway
from bot.app.private_redis import PrivateRedis
from shop import orders
from shop.language.words import order_key
from shop.setup import Mechanic
from shop.storage import keys
from shop.storage.store import Store
from tests.faults import people
from tests.faults.checker import Evidence, SeenPost, check
from tests.faults.cluster import FREEZE_SECONDS, Cluster
from tests.faults.outages import OUTAGES, Stage
from tests.faults.people import Customer
from tests.faults.services import FlakyModel, FlakySlack, id_of
from tests.faults.without import GUARDS, OUTAGE_FOR

# Customers come in waves, and the faults strike while a wave is in flight.
WAVE, WAVE_SECONDS, ROUND_SECONDS = 64, 2, FREEZE_SECONDS + 1.5
RIVALS = 4
CUSTOMERS_FOR_OUTAGES = 80
SETTLE_SECONDS = 30
SATURDAY = 5


async def run(conversations, seed, folder, without=None):
    """Returns the evidence, and how often each fault struck."""
    async with _shop(conversations, seed, folder, without) as (cluster, evidence, setup, now, customers):
        plans = _plans(Random(seed), now, len(setup.mechanics))
        visits = [(delay, script, new(starts)) for new, (delay, script, starts) in zip(customers, plans, strict=False)]
        async with asyncio.TaskGroup() as everyone:
            for number, first in enumerate(range(0, conversations, WAVE)):
                await asyncio.sleep(ROUND_SECONDS if number else 0)
                everyone.create_task(_strike(cluster, number, Random(f"{seed} round {number}")))
                for delay, script, customer in visits[first : first + WAVE]:
                    everyone.create_task(people.visit(evidence, script, customer, delay))
    return evidence, cluster.struck


async def run_outages(names, seed, folder, without=None):
    async with (
        _shop(CUSTOMERS_FOR_OUTAGES, seed, folder, without, hurried=True) as (cluster, evidence, setup, now, new),
        database.connect(cluster.redis.url) as client,
    ):
        cluster.model.calm = True
        first, _, _, *later = people.start_times(now, range(SATURDAY), [9])
        times = zip(new, (first, *later), strict=False)
        customers = [customer((start, start.replace(hour=14))) for customer, start in times]
        stage = Stage(cluster, client, evidence, setup.zone, customers)
        for name in names:
            cluster.struck[name] += 1
            try:
                await OUTAGES[name](stage)
            except* TimeoutError as timeouts:
                step = _step_of(OUTAGES[name], timeouts)
                evidence.unfinished.append(f"the desk did not come through {name}, at: {step}")
    return evidence, cluster.struck


def _step_of(outage, error):
    """The line of the outage that was waiting."""
    while isinstance(error, ExceptionGroup):
        error = error.exceptions[0]
    steps = [frame.line for frame in traceback.extract_tb(error.__traceback__) if frame.name == outage.__name__]
    return steps[-1] if steps else "a customer’s visit"


@asynccontextmanager
async def _shop(customers, seed, folder, without, hurried=False):
    """A running shop. When the block ends, its work is finished and the evidence collected."""
    evidence, struck = Evidence(), Counter()
    ids = [f"U9{number:05}" for number in range(customers)]
    with PrivateRedis(folder) as redis:
        async with (
            FlakySlack(Random(f"{seed} slack"), struck) as slack,
            FlakyModel(Random(f"{seed} model"), struck) as model,
        ):
            async with database.connect(redis.url) as client:
                setup, now = await Store(client).transact(lambda tx: _stock(tx, ids))
            new = [partial(Customer, id, slack, model, evidence, Random(f"{seed} {id}")) for id in ids]
            async with Cluster(folder, redis, slack, model, struck, without, hurried) as cluster:
                yield cluster, evidence, setup, now, new
                async with database.connect(redis.url) as client:
                    # The last catch-up reads every customer's DM.
                    await _settle(cluster, client, SETTLE_SECONDS + customers / 20)
                    await _collect(evidence, slack, client, cluster)


async def _stock(tx, customers):
    await throwaway.stock(tx)
    setup, count = tx.edit_setup(), 3 + len(customers) // 200
    setup.horizon_days = 365
    # One mechanic works Saturdays, so those are the slots to fight over.
    setup.mechanics = {f"m{n}": Mechanic(name=f"M{n}", days_off=[SATURDAY] if n else []) for n in range(count)}
    for customer in customers:
        for number in (people.order_number(customer, nth) for nth in range(people.ORDERS_EACH)):
            facts = {"total": people.ORDER_TOTAL * 100, "currency": "USD", "status": "paid", "placed": tx.local.date()}
            orders.set_owner(tx, orders.Order(id=order_key(number), number=number, owner="", **facts), customer)
    return setup, tx.local


def _plans(random, now, mechanics):
    """For each customer: when in their wave they write, what they do, and the times that they ask for."""
    free = (start for start in people.start_times(now, range(SATURDAY), [9]) for _ in range(mechanics))
    for contended in cycle(people.start_times(now, [SATURDAY], range(10, 16))):
        for script in random.sample(people.SCRIPTS, len(people.SCRIPTS)):
            yield random.uniform(0, WAVE_SECONDS), script, (start := next(free), start.replace(hour=14))
        yield from [(random.uniform(0, WAVE_SECONDS), Customer.wants_the_last_slot, (contended,))] * RIVALS


async def _strike(cluster, number, random):
    """Every round kills a worker. The first does everything else too, and later ones do some of it."""

    async def soon(chance, fault):
        wanted, delay = random.random() < chance or not number, random.uniform(0.3, WAVE_SECONDS)
        if wanted:
            await asyncio.sleep(delay)
            await fault()

    async def kill():
        cluster.kill(killed)

    async def drop_sockets():
        cluster.struck["sockets dropped"] += cluster.slack.connections
        await cluster.slack.drop_sockets()

    killed, frozen = random.sample(range(3), 2)
    await asyncio.gather(
        soon(1, kill),
        soon(0.5, lambda: cluster.freeze(frozen)),
        soon(0.3, lambda: cluster.kill_redis(random.uniform(0.1, 1))),
        soon(0.5, drop_sockets),
    )


async def _settle(cluster, client, seconds):
    """Lets queued work finish. Once Slack has nothing in flight, the outbox's later looks are brought forward."""
    slack = cluster.slack
    slack.calm = True
    with suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            while True:
                await asyncio.sleep(0.2)
                if slack.stragglers:
                    continue
                soon = time.time() + cluster.seconds_ahead + 60
                async with client.pipeline() as both:
                    due, busy = await both.zrangebyscore(keys.TIMERS, 0, soon).zcard(keys.LEASES).execute()
                if due:
                    await client.zadd(keys.TIMERS, dict.fromkeys(due, 0), xx=True)
                elif not busy and not slack.stragglers:
                    return


async def _collect(evidence, slack, client, cluster):
    evidence.kills, evidence.crashes = cluster.kills, cluster.crashes
    evidence.keys = [key.decode() async for key in client.scan_iter(count=1000)]
    for key, value in zip(evidence.keys, await client.mget(evidence.keys), strict=True):
        if value and value.startswith(b"{"):
            record = json.loads(value)
            evidence.records[key.split(":")[1]][record["id"]] = record
    for ask in evidence.asks:
        ask.acked = slack.acked.get(ask.said, ask.acked)
    for first in slack.first_posted.values():
        last, id = slack.message(first.channel, first.ts), id_of(first)
        evidence.posts.append(
            SeenPost(id, (first.channel, first.thread), float(first.ts), first.shown, last and last.shown)
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--conversations", type=int, help="in waves; 2000 unless only outages are asked for")
    parser.add_argument("--outages", nargs="+", choices=["all", *OUTAGES], metavar="NAME", help=", ".join(OUTAGES))
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--without", choices=GUARDS, help="start the workers with this guard taken out")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="a new folder for the workers' logs and the data")
    options = parser.parse_args()
    conversations, outages = options.conversations, options.outages or []
    if options.without in OUTAGE_FOR and not outages:
        outages = [OUTAGE_FOR[options.without]]
    elif not conversations and not outages:
        conversations, outages = 2000, ["all"]
    names, found = [name for name in OUTAGES if name in outages or "all" in outages], False
    with TemporaryDirectory(prefix="faults-") as scratch:
        folder, seed, without = options.keep or Path(scratch), options.seed, options.without
        if conversations:
            found |= _report(f"{conversations} conversations", run(conversations, seed, folder / "waves", without))
        if names:
            found |= _report("Outages", run_outages(names, seed, folder / "outages", without))
    return found


def _report(title, running):
    """Returns whether the checker found anything."""
    started, (evidence, struck) = time.monotonic(), asyncio.run(running)
    faults, figures = check(evidence)
    print(f"{title}, {time.monotonic() - started:.0f} s")
    counts = {kind: len(found) for kind, found in faults.items()}
    for heading, table in (("Done to it", dict(sorted(struck.items()))), ("Seen", figures), ("Target 0", counts)):
        print(f"\n{heading}")
        for name, value in table.items():
            print(f"{value:>8}  {name}")
            for example in faults.get(name, [])[:3]:
                print(f"{'':>12}{str(example)[:400]}")
    print(flush=True)
    return any(counts.values())


if __name__ == "__main__":
    sys.exit(main())
