"""Prometheus metrics. Counters are this process's; gauges are the whole shop's, read at each scrape."""

from aiohttp import web
from prometheus_client import Counter, Gauge, Histogram, generate_latest

from shop.storage import keys
from shop.storage.store import Store

TURN_SECONDS = Histogram("frontdesk_turn_seconds", "From starting on a message to storing its answer")
TOKENS = Counter("frontdesk_tokens", "Model tokens used")
FAILURES = Counter("frontdesk_failures", "Things that went wrong", ["kind"])
QUEUE_DEPTH = Gauge("frontdesk_queue_depth", "Inbox, outbox and timer entries not yet done")
APPROVALS_WAITING = Gauge("frontdesk_approvals_waiting", "Requests that wait for staff")


def application(store: Store) -> web.Application:
    async def scrape(_: web.Request) -> web.Response:
        lengths = store.redis.pipeline(transaction=False)
        async for lane, _score in store.redis.zscan_iter(keys.LEASES):
            lengths.llen(keys.lane(lane.decode()))
        QUEUE_DEPTH.set(sum(await lengths.execute()))
        APPROVALS_WAITING.set(await store.redis.scard(keys.WAITING_REQUESTS))
        return web.Response(body=generate_latest(), content_type="text/plain")

    app = web.Application()
    app.router.add_get("/metrics", scrape)
    return app
