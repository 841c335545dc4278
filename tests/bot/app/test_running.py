"""A running desk as its operator sees it: signals, health, logs, metrics and the public port."""

import asyncio
import hmac
import json
import os
import re
import signal
import time

import pytest
from redis import Redis

from bot.app import database
from bot.app.private_redis import PrivateRedis
from bot.sandbox import CUSTOMER
from shop.storage import keys
from tests.support.model_server import Hold, Raw
from tests.support.process import eventually, fetch, free_port


def private_redis(site):
    return PrivateRedis(site.folder / "data")


def redis_pid(site):
    with Redis.from_url(private_redis(site).url) as redis:
        return redis.info()["process_id"]


def answers(site):
    return [message.shown for message in site.slack.messages(site.slack.dm(CUSTOMER)) if message.from_bot]


async def test_sigterm_finishes_the_turn_in_hand_and_leaves_nothing_running(site):
    desk = await site.start()
    server = redis_pid(site)
    site.model.script(thinking := Hold("Just in time."))
    await site.slack.say(CUSTOMER, "Hello")
    await asyncio.wait_for(thinking.reached.wait(), 30)
    stopping = asyncio.create_task(desk.stop())
    await site.slack.until(lambda: not site.slack.connections)
    thinking.release()
    assert await stopping == 0
    assert answers(site) == ["Just in time."]
    assert desk.events[-1]["event"] == "stopped"
    with pytest.raises(ProcessLookupError):
        os.kill(server, 0)


async def test_the_private_redis_outlives_a_killed_desk_and_is_restarted_when_it_dies(site):
    killed = await site.start(OPENAI_BASE_URL="", OPENAI_API_KEY="")
    server = redis_pid(site)
    await site.run("init", "--sample")
    await killed.kill()
    desk = await site.start(OPENAI_BASE_URL="", OPENAI_API_KEY="")
    assert redis_pid(site) == server

    os.kill(server, signal.SIGSTOP)
    try:
        assert await desk.health() == 503
    finally:
        os.kill(server, signal.SIGKILL)
    await desk.until_health(200)
    assert redis_pid(site) != server
    await site.slack.say(CUSTOMER, "How much is a basic tune-up?")
    assert "$65.00" in (await site.slack.until(lambda: answers(site)))[0]


async def test_health_fails_while_the_socket_or_redis_is_gone(site):
    with PrivateRedis(site.folder / "elsewhere") as elsewhere:
        desk = await site.start(REDIS_URL=elsewhere.url, OPENAI_BASE_URL="", OPENAI_API_KEY="")
    assert await fetch(f"{desk.url}/healthz") == (503, "Redis is unreachable\n")
    with PrivateRedis(site.folder / "elsewhere"):
        await desk.until_health(200)
        site.slack.faults = lambda method: "500" if method == "apps.connections.open" else None
        await site.slack.drop_sockets()
        await desk.until_health(503)
        assert await fetch(f"{desk.url}/healthz") == (503, "Slack's socket is down\n")
        site.slack.faults = lambda method: None
        await desk.until_health(200)


async def test_logs_hold_the_customers_reference_but_no_text_or_secret_and_metrics_keep_to_their_port(site):
    await site.run("init", "--sample")
    port = free_port()
    desk = await site.start(FRONTDESK_LOG_LEVEL="debug", FRONTDESK_METRICS_PORT=str(port))
    site.model.script("A purple tandem, lovely.")
    await site.slack.say(CUSTOMER, "I ride a purple tandem")
    await site.slack.until(lambda: answers(site))

    # A memory that cannot be read fails every attempt, with an error that quotes it.
    async with database.connect(private_redis(site).url) as redis:
        [thread] = await redis.keys("fd:thread:*")
        memory = await redis.set(thread, "purple tandem", get=True)
        await site.slack.say(CUSTOMER, "Is the purple tandem ready?")
        [reference] = await site.slack.until(lambda: re.findall(r"reference (\w+)", str(answers(site))))
        await redis.set(thread, memory)

    quoting = Raw(401, {"error": {"message": f"Bad key {site.env['OPENAI_API_KEY']} for purple tandem"}})
    site.model.script(quoting)
    await site.slack.say(CUSTOMER, "And the purple tandem's bell?")

    async def metrics_of_the_outage():
        _, text = await fetch(f"http://127.0.0.1:{port}/metrics")
        return 'frontdesk_failures_total{kind="model"} 1.0' in text and text

    metrics = await eventually(metrics_of_the_outage)
    assert 'frontdesk_failures_total{kind="set_aside"} 1.0' in metrics
    assert "frontdesk_approvals_waiting 0.0" in metrics
    assert re.search(r"frontdesk_tokens_total [1-9]", metrics)
    assert re.search(r"frontdesk_turn_seconds_count [1-9]", metrics)
    assert (await fetch(f"{desk.url}/metrics"))[0] == 404
    assert (await fetch(f"{desk.url}/slack/events", "POST"))[0] == 404

    await desk.stop()
    assert [event["event"] for event in desk.events if event.get("reference") == reference] == ["task set aside"]
    for private in ("purple", *(site.env[name] for name in ("SLACK_BOT_TOKEN", "SLACK_APP_TOKEN", "OPENAI_API_KEY"))):
        assert private not in desk.log + metrics


@pytest.mark.parametrize("socket_mode", [False])
async def test_a_bad_signature_or_a_stale_timestamp_changes_nothing(site, store, redis_url):
    desk = await site.start(REDIS_URL=redis_url, OPENAI_BASE_URL="", OPENAI_API_KEY="")
    event = {"type": "message", "channel_type": "im", "channel": site.slack.dm(CUSTOMER), "user": CUSTOMER}
    body = json.dumps({"type": "event_callback", "event": event | {"ts": "1.000001", "text": "Hello"}})

    async def post(secret=site.env["SLACK_SIGNING_SECRET"], age=0, sent=body, **instead):
        stamp = str(int(time.time()) - age)
        signature = hmac.digest(secret.encode(), f"v0:{stamp}:{body}".encode(), "sha256").hex()
        signed = {"request-timestamp": stamp, "signature": f"v0={signature}"} | instead
        headers = {f"x-slack-{name}": value for name, value in signed.items()} | {"content-type": "application/json"}
        return (await fetch(f"{desk.url}/slack/events", "POST", data=sent, headers=headers))[0]

    seen = keys.mark("seen", event["channel"], "1.000001")
    assert await post(secret="another app's") == 401
    assert await post(signature="") == 401
    assert await post(age=600) == 401
    assert await post(sent=body.replace("Hello", "Hullo")) == 401
    assert await post(**{"request-timestamp": "soon"}) in (400, 401)
    assert await post(sent="{") in (400, 401)
    assert not await store.redis.exists(seen)
    assert not answers(site)

    assert await post() == 200
    assert await store.redis.exists(seen)
    await site.slack.until(lambda: answers(site))
