"""The fault run: `python -m tests.faults.run`. Exits with 1 if the checker finds anything."""

import argparse
import asyncio
import json
import sys
import time
from collections import Counter
from contextlib import suppress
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
from tests.faults.people import Customer
from tests.faults.services import FlakyModel, FlakySlack
from tests.faults.without import GUARDS

# Customers come in waves, and the faults strike while a wave is in flight.
WAVE, WAVE_SECONDS, ROUND_SECONDS = 64, 2, FREEZE_SECONDS + 1.5
RIVALS = 4
SETTLE_SECONDS = 30
SATURDAY = 5


async def run(conversations, seed, folder, without=None):
    """Returns the evidence, and how often each fault struck."""
    evidence, struck = Evidence(), Counter()
    ids = [f"U9{number:05}" for number in range(conversations)]
    with PrivateRedis(folder) as redis:
        async with (
            FlakySlack(Random(f"{seed} slack"), struck) as slack,
            FlakyModel(Random(f"{seed} model"), struck) as model,
        ):
            async with database.connect(redis.url) as client:
                now, mechanics = await Store(client).transact(lambda tx: _stock(tx, ids))
            visits = [
                (delay, script, Customer(id, slack, model, evidence, Random(f"{seed} {id}"), starts))
                for id, (delay, script, starts) in zip(ids, _plans(Random(seed), now, mechanics), strict=False)
            ]
            async with Cluster(folder, redis, slack, model, struck, without) as cluster:
                async with asyncio.TaskGroup() as everyone:
                    for number, first in enumerate(range(0, conversations, WAVE)):
                        await asyncio.sleep(ROUND_SECONDS if number else 0)
                        everyone.create_task(_strike(cluster, number, Random(f"{seed} round {number}")))
                        for visit in visits[first : first + WAVE]:
                            everyone.create_task(_visit(evidence, *visit))
                async with database.connect(redis.url) as client:
                    await _settle(slack, client)
                    await _collect(evidence, slack, client, cluster)
    return evidence, struck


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
    return tx.local, count


def _plans(random, now, mechanics):
    """For each customer: when in their wave they write, what they do, and the times that they ask for."""
    free = (start for start in people.start_times(now, range(SATURDAY), [9]) for _ in range(mechanics))
    for contended in cycle(people.start_times(now, [SATURDAY], range(10, 16))):
        for script in random.sample(people.SCRIPTS, len(people.SCRIPTS)):
            yield random.uniform(0, WAVE_SECONDS), script, (start := next(free), start.replace(hour=14))
        yield from [(random.uniform(0, WAVE_SECONDS), Customer.wants_the_last_slot, (contended,))] * RIVALS


async def _visit(evidence, delay, script, customer):
    await asyncio.sleep(delay)
    try:
        await script(customer)
    except TimeoutError:
        evidence.unfinished.append(f"{customer.id} gave up in {script.__name__}")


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


async def _settle(slack, client):
    """Lets queued work finish. Once Slack has nothing in flight, the outbox's later looks are brought forward."""
    slack.calm = True
    with suppress(TimeoutError):
        async with asyncio.timeout(SETTLE_SECONDS):
            while True:
                await asyncio.sleep(0.2)
                if slack.stragglers:
                    continue
                async with client.pipeline() as both:
                    due, busy = await both.zrangebyscore(keys.TIMERS, 0, time.time() + 60).zcard(keys.LEASES).execute()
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
        last, id = slack.message(first.channel, first.ts), first.metadata["event_payload"]["id"]
        evidence.posts.append(
            SeenPost(id, (first.channel, first.thread), float(first.ts), first.shown, last and last.shown)
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--conversations", type=int, default=2000)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--without", choices=GUARDS, help="start the workers with this guard taken out")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="a new folder for the workers' logs and the data")
    options, started = parser.parse_args(), time.monotonic()
    with TemporaryDirectory(prefix="faults-") as scratch:
        folder = options.keep or Path(scratch)
        evidence, struck = asyncio.run(run(options.conversations, options.seed, folder, options.without))
    faults, figures = check(evidence)
    print(f"{options.conversations} conversations, seed {options.seed}, {time.monotonic() - started:.0f} s")
    counts = {kind: len(found) for kind, found in faults.items()}
    for title, table in (("Done to it", dict(sorted(struck.items()))), ("Seen", figures), ("Target 0", counts)):
        print(f"\n{title}")
        for name, value in table.items():
            print(f"{value:>8}  {name}")
            for example in faults.get(name, [])[:3]:
                print(f"{'':>12}{str(example)[:400]}")
    return any(counts.values())


if __name__ == "__main__":
    sys.exit(main())
