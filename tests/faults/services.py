"""A Slack and a model that misbehave at seeded rates. The Slack also keeps a note of all that it saw."""

import asyncio
import re
import time
from collections import defaultdict
from contextlib import contextmanager, suppress

from bot.sandbox import STAFF_CHANNEL, NotAcknowledged, Sandbox
from bot.sandbox.errors import Refusal
from tests.faults.cluster import MODEL_TIMEOUT
from tests.support.model_server import ModelServer, Raw
from tests.support.rig import SCOPES

API_FAULTS = {"ratelimited": 0.01, "500": 0.01, "drop": 0.01, "lose_reply": 0.02}
# A write that is answered with an error, and lands all the same a little later.
LATE_WRITES, LATEST_SECONDS = 0.02, 2
DUPLICATED_EVENTS = DELAYED_EVENTS = 0.1
MODEL_ERRORS, MODEL_TIMEOUTS = 0.03, 0.003
MODEL_BEAT_SECONDS = 0.3
# Slack tries three more times over six minutes. This is quicker, and goes on until a worker is back.
RETRY_DELAYS = (0.1, 0.5, 1, 2, 2, 4, 4, 8, 8)
SORRY = "Sorry, that did not work."


def id_of(post):
    """Copies of a post share it. A file has none of the desk's."""
    return post.metadata["event_payload"]["id"] if post.metadata else post.ts


class FlakySlack(Sandbox):
    def __init__(self, random, struck):
        super().__init__(SCOPES, retry_delays=RETRY_DELAYS)
        self.random, self.struck = random, struck
        self.http_workers = {}
        # Each of the desk's posts as it first appeared, and the same by the customer whom it concerns.
        self.first_posted = {}
        self.concerning = defaultdict(list)
        self.news = defaultdict(asyncio.Event)
        self.acked = {}
        self.stragglers = set()
        self.calm = False
        self.faults = self._api_fault
        self._call, self.api.call = self.api.call, self._call_perhaps_late
        self._send, self.delivery.send = self.delivery.send, self._send_unreliably

    @contextmanager
    def calmed(self):
        self.calm = True
        try:
            yield
        finally:
            self.calm = False

    def save(self, message):
        if message.from_bot and not message.only_for and message.ts not in self.first_posted:
            self.first_posted[message.ts] = message
            customer = self._customer_of(message)
            self.concerning[customer].append(message)
            self.news.pop(customer, asyncio.Event()).set()
        return super().save(message)

    def _customer_of(self, message):
        if message.channel == STAFF_CHANNEL:
            mentioned = re.search(r"<@(U9\d+)>", message.text)
            return mentioned and mentioned[1]
        if message.channel.startswith("D"):
            return f"U{message.channel[1:]}"
        root = self.message(message.channel, message.thread)
        return root and root.user

    def _strikes(self, fault, chance):
        struck = not self.calm and self.random.random() < chance
        self.struck[fault] += struck
        return struck

    def _api_fault(self, method):
        return next((fault for fault, chance in API_FAULTS.items() if self._strikes(f"Slack {fault}", chance)), None)

    def _call_perhaps_late(self, method, arguments):
        if method not in ("chat.postMessage", "chat.update") or not self._strikes("Slack late write", LATE_WRITES):
            return self._call(method, arguments)

        async def land():
            self._call(method, arguments)

        self._later(land)
        raise Refusal("internal_error")

    async def _send_unreliably(self, kind, payload, retry=0, reason=""):
        event = payload.get("event", {})
        if "user" in event and "bot_id" not in event:
            if self._strikes("event delayed", DELAYED_EVENTS):
                await asyncio.sleep(self.random.uniform(0, 0.5))
            if self._strikes("event duplicated", DUPLICATED_EVENTS):
                self._later(lambda: self._deliver(kind, payload, retry + 1, "http_timeout"), self.random.choice((0, 1)))
        return await self._deliver(kind, payload, retry, reason)

    async def _deliver(self, kind, payload, retry, reason):
        urls = [url for url in self.http_workers.values() if url]
        self.request_urls = urls if self.random.random() * (len(urls) + self.connections) < len(urls) else []
        transport = "acked over HTTP" if self.request_urls else "acked over Socket Mode"
        answer = await self._send(kind, payload, retry, reason)
        self.struck[transport] += 1
        if kind == "events_api":
            self.acked.setdefault(payload["event"]["ts"], time.time())
        return answer

    def _later(self, act, scale=1):
        async def straggle(seconds):
            await asyncio.sleep(seconds)
            with suppress(Refusal, NotAcknowledged):
                await act()

        task = asyncio.create_task(straggle(scale * self.random.uniform(0, LATEST_SECONDS)))
        self.stragglers.add(task)
        task.add_done_callback(self.stragglers.discard)


class FlakyModel(ModelServer):
    """Makes the call that each customer's words were written to mean."""

    def __init__(self, random, struck):
        super().__init__()
        self.random, self.struck = random, struck
        self.meanings, self.holds = {}, {}
        self.calm = False
        self.keep, self.brain = False, self._think

    async def _think(self, request):
        # Replies leave together, so that the commits which follow them collide.
        await asyncio.sleep(MODEL_BEAT_SECONDS - time.monotonic() % MODEL_BEAT_SECONDS)
        said, luck = re.sub(r"^\[\w+\] ", "", request.said), 1 if self.calm else self.random.random()
        if said in self.holds:
            return self.holds.pop(said)
        if luck < MODEL_TIMEOUTS:
            self.struck["model timeout"] += 1
            await asyncio.sleep(MODEL_TIMEOUT + 1)
        elif luck < MODEL_TIMEOUTS + MODEL_ERRORS:
            self.struck["model error"] += 1
            return Raw(self.random.choice((429, 500, 503)))
        if request.results:
            return SORRY
        meaning = self.meanings.get(said)
        self.struck["tool calls by the model"] += bool(meaning)
        return meaning or "Hello."
