"""The Bolt app that all peers share.

A peer is a class with `say(customer, text)` and `approve(customer)`. Each returns the model's words, or None if the
run stopped at a tool, or else a `Paused` or a `Held`.
"""

import asyncio
import gc
import json
import os
import re
import sys
from dataclasses import dataclass
from datetime import date

import aiohttp
import uvloop
from aiohttp import web
from openai import AsyncOpenAI, DefaultAioHttpClient
from redis.asyncio import BlockingConnectionPool, Redis
from slack_bolt.async_app import AsyncApp
from slack_sdk.web.async_client import AsyncWebClient

from shop.storage.store import Store
from tests.benchmark.peers import tools


@dataclass
class Brief:
    model: str
    instructions: str
    tools: list
    tricks: list

    def stops_at(self, tool):
        return "stop" in self.tricks and tool in tools.ANSWERING


@dataclass
class Paused:
    """A booking that waits for staff inside the framework's own paused run."""

    arguments: dict


class Held(Paused):
    """A booking that waits for staff outside any run, so the shell keeps it and carries it out."""


async def book_or_hold(arguments):
    if tools.needs_staff("book_repair", arguments):
        return Held(arguments)
    await tools.run("book_repair", arguments)
    return None


def build_app(peer, brief, store, client):
    app = AsyncApp(client=client, signing_secret=os.environ["SLACK_SIGNING_SECRET"])

    async def answer(customer, channel, outcome):
        if not isinstance(outcome, Paused):
            await client.chat_postMessage(channel=channel, **card(outcome, tools.visit.get().result))
            return
        if isinstance(outcome, Held):
            await store.redis.set(f"held:{customer}", json.dumps(outcome.arguments))
        await client.chat_postMessage(channel=channel, text="This needs approval from our staff.")
        text, value = f"<@{customer}> asks to book {outcome.arguments}", [customer, channel, isinstance(outcome, Held)]
        blocks = with_buttons(text, [("Approve", "approve", value), ("Reject", "reject", value)])
        await client.chat_postMessage(channel=os.environ["FRONTDESK_STAFF_CHANNEL"], text=text, blocks=blocks)

    @app.event("message")
    async def on_message(event):
        if "subtype" not in event:
            tools.visit.set(tools.Visit(store, customer := event["user"]))
            await answer(customer, event["channel"], await peer.say(customer, event["text"]))

    @app.action(re.compile("time-"))
    async def on_time(ack, body, action):
        await ack()
        tools.visit.set(tools.Visit(store, customer := body["user"]["id"]))
        if "buttons" in brief.tricks:
            outcome = await book_or_hold(json.loads(action["value"]))
        else:
            outcome = await peer.say(customer, f"Please book {action['text']['text']}")
        await answer(customer, body["channel"]["id"], outcome)

    @app.action("approve")
    async def on_approve(ack, body, action):
        await ack()
        (customer, channel, held), staff, outcome = json.loads(action["value"]), body["user"]["id"], None
        tools.visit.set(tools.Visit(store, customer, approved_by=staff))
        if held:
            await tools.run("book_repair", json.loads(await store.redis.getdel(f"held:{customer}")))
        else:
            outcome = await peer.approve(customer)
        await answer(customer, channel, outcome)
        text = f"Approved by <@{staff}> for <@{customer}>"
        await client.chat_update(channel=body["channel"]["id"], ts=body["message"]["ts"], text=text, blocks=[])

    return app


def card(words, result):
    match result:
        case {"slots": slots, "service_ids": ids}:
            times = [
                (slot["when"], f"time-{number}", {"service_ids": ids, "slot_id": slot["slot_id"]})
                for number, slot in enumerate(slots)
            ]
            return {"text": (text := words or "Free times"), "blocks": with_buttons(text, times)}
        case {"services": services} if not words:
            words = "\n".join(f"{each['name']}: {each['price']}" for each in services)
        case {"status": "booked"} if not words:
            words = "Booked: {work}, {when}, {total}.".format(**result)
    return {"text": words}


def with_buttons(text, buttons):
    elements = [
        {"type": "button", "text": {"type": "plain_text", "text": label}, "action_id": id, "value": json.dumps(value)}
        for label, id, value in buttons
    ]
    return [{"type": "section", "text": {"type": "mrkdwn", "text": text}}, {"type": "actions", "elements": elements}]


async def serve(kind):
    brief = Brief(**json.loads(sys.argv[1]))
    brief.instructions += f"\nToday is {date.today()}."
    store = Store(Redis.from_pool(BlockingConnectionPool.from_url(os.environ["REDIS_URL"], timeout=None)))
    await store.begin()
    peer = kind(brief, AsyncOpenAI(http_client=DefaultAioHttpClient()), store.redis)
    # Without a session of its own, the SDK would open a connection for every call.
    client = AsyncWebClient(os.environ["SLACK_BOT_TOKEN"], os.environ["SLACK_API_URL"], session=aiohttp.ClientSession())

    async def health(_):
        return web.Response()

    site = build_app(peer, brief, store, client).web_app()
    site.router.add_get("/healthz", health)
    await (runner := web.AppRunner(site, access_log=None)).setup()
    await web.TCPSite(runner, "127.0.0.1", int(os.environ["FRONTDESK_PORT"]), backlog=1024).start()
    gc.freeze()
    await asyncio.Event().wait()


def main(kind):
    uvloop.run(serve(kind))
