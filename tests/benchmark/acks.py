"""Times acknowledgements while something else goes on."""

import asyncio
import itertools
from contextlib import asynccontextmanager

from bot.sandbox import STAFF
from bot.sandbox.things import BOT_USER
from tests.benchmark.stage import timed

KINDS = ("events", "clicks", "commands")


@asynccontextmanager
async def probing(slack, per_second):
    """Sends messages, presses and `/desk today` in turn, and fills in the seconds that each kind's acks took.

    It keeps its pace whether or not they are acknowledged, so that a stall shows in every request that meets it.
    """
    seconds, sent = {kind: [] for kind in KINDS}, []

    async def probe(kind):
        customer = slack.new_customer()
        if kind == "events":
            action = slack.say(customer, "Hello")
        elif kind == "clicks":
            action = slack.press_tool(customer, slack.post(slack.dm(customer), BOT_USER), "list_bookings")
        else:
            action = slack.command(STAFF, "/desk today")
        seconds[kind].append(await timed(action))

    async def keep_probing():
        for kind in itertools.cycle(KINDS):
            sent.append(asyncio.create_task(probe(kind)))
            await asyncio.sleep(1 / per_second)

    prober = asyncio.create_task(keep_probing())
    try:
        yield seconds
    finally:
        prober.cancel()
    await asyncio.gather(*sent)
