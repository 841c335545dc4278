"""A real desk, when its socket will not open or its Redis is full, demoted, damaged or of the wrong kind."""

import asyncio
from contextlib import asynccontextmanager, suppress

import pytest
from redis.asyncio import Redis
from structlog.testing import capture_logs

from bot import background, logs
from bot.app import private_redis, socket_mode
from bot.app.private_redis import PrivateRedis
from bot.cli.backup import backup
from bot.cli.transfer import export
from bot.listeners.commands import dispatch
from bot.sandbox import ADMIN, CUSTOMER, OTHER_CUSTOMER, NotAcknowledged
from shop.errors import Refusal
from shop.storage import backup_file, keys
from tests.support.process import eventually, fetch, free_port

NO_MODEL = {"OPENAI_BASE_URL": "", "OPENAI_API_KEY": ""}


def answers(site, user=CUSTOMER):
    return [message for message in site.slack.messages(site.slack.dm(user)) if message.from_bot]


@asynccontextmanager
async def endpoint(socket):
    """One address for whichever Redis is the primary. Open connections stay where they are."""
    primary = [socket]

    async def pour(reader, writer):
        with suppress(ConnectionError):
            while data := await reader.read(2**16):
                writer.write(data)
        writer.close()

    async def join(reader, writer):
        from_redis, to_redis = await asyncio.open_unix_connection(primary[0])
        await asyncio.gather(pour(reader, to_redis), pour(from_redis, writer))

    server = await asyncio.start_server(join, "127.0.0.1", 0)
    yield f"redis://127.0.0.1:{server.sockets[0].getsockname()[1]}", primary
    server.close()


@asynccontextmanager
async def refusing_writes(redis, how):
    if how == "full":
        await redis.config_set("maxmemory", 1)
    else:
        await redis.replicaof("127.0.0.1", free_port())
    try:
        yield
    finally:
        await redis.config_set("maxmemory", 0)
        await redis.replicaof("NO", "ONE")


async def test_a_desk_that_was_killed_answers_what_it_missed_and_says_why_its_socket_is_slow_to_open(site):
    await site.run("init", "--sample")
    await (await site.start(**NO_MODEL)).kill()
    with site.slack.losing_events():
        await site.slack.say(CUSTOMER, "How much is a basic tune-up?")
    site.slack.fail("handshake", "500", times=2)
    desk = await site.start(**NO_MODEL)
    assert "$65.00" in (await site.slack.until(lambda: answers(site)))[0].shown
    assert [event["cause"] for event in desk.events if "handshake failed" in event["event"]] == ["HTTP 503"] * 2
    assert not site.slack.refused

    async def backed_up():
        return list((site.folder / "data" / "backups").glob("daily-*"))

    assert backup_file.read((await eventually(backed_up))[0]).has_shop


async def test_health_names_a_full_redis_and_the_desk_follows_a_failover_and_loses_nothing(site):
    with PrivateRedis(site.folder / "old") as old, PrivateRedis(site.folder / "new") as new:
        async with endpoint(old.socket) as (url, primary), Redis.from_url(old.url) as redis:
            desk = await site.start(REDIS_URL=url, **NO_MODEL)
            async with refusing_writes(redis, "full"):
                assert await fetch(f"{desk.url}/healthz") == (503, "Redis is full\n")
                site.slack.delivery.retry_delays, site.slack.delivery.ack_timeout = (), 0.2
                with pytest.raises(NotAcknowledged):
                    await site.slack.say(CUSTOMER, "hello")
                site.slack.delivery.ack_timeout = 3
            await site.slack.until(lambda: answers(site))

            async with refusing_writes(redis, "demoted"):
                assert await fetch(f"{desk.url}/healthz") == (503, "Redis is a read-only replica\n")
                primary[0] = new.socket
                await desk.until_health(200)
                await site.slack.say(OTHER_CUSTOMER, "hello")
                await site.slack.until(lambda: answers(site, OTHER_CUSTOMER))
            await desk.stop()


@pytest.mark.parametrize("how", ["full", "demoted"])
async def test_backup_and_export_work_on_a_redis_that_takes_no_writes(store, configure, site, capsys, how):
    await store.open()
    await store.redis.rpush(keys.AUDIT, *range(3000))
    await backup(site.folder / "usual")
    async with refusing_writes(store.redis, how):
        await backup(site.folder / "urgent")
        await export("services")
    assert "flat-fix" in capsys.readouterr().out
    assert backup_file.read(site.folder / "urgent") == backup_file.read(site.folder / "usual")


async def test_a_cluster_is_refused_by_name(configure, site, monkeypatch):
    cluster = {
        "cluster-enabled": "yes",
        "bind": "127.0.0.1",
        "port": str(free_port()),
        "cluster-port": str(free_port()),
    }
    monkeypatch.setattr(private_redis, "OPTIONS", private_redis.OPTIONS | cluster)
    with PrivateRedis(site.folder / "cluster") as server:
        configure(REDIS_URL=server.url)
        with pytest.raises(Refusal, match="Redis cluster"):
            await export("services")


async def test_a_deleted_lane_stops_no_other(menu_desk):
    await menu_desk.store.redis.zadd(keys.LEASES, {"in:deleted/": 0})
    await menu_desk.settle()
    assert await menu_desk.store.redis.zscore(keys.LEASES, "in:deleted/") is None


async def test_a_poller_that_fails_says_so_and_carries_on(menu_desk, monkeypatch):
    monkeypatch.setattr(background, "SECONDS_AFTER_A_FAILURE", 0.01)
    monkeypatch.setattr(logs, "failure", lambda event, error, **fields: logged.append(fields["task"]))
    redis, poller, logged = menu_desk.store.redis, menu_desk.worker.poller, []

    async def mended():
        return not await poller.fault()

    await redis.set(keys.TIMERS, "not a sorted set")
    assert await eventually(poller.fault) == "The poller is failing"
    await redis.delete(keys.TIMERS)
    await eventually(mended)
    assert "poller" in logged


async def test_a_connection_that_slack_recycles_is_replaced_and_only_a_strangers_is_reported(open_desk, monkeypatch):
    monkeypatch.setattr(socket_mode, "COUNT_PROCESSES_AFTER_SECONDS", 0.2)
    with capture_logs() as logged:
        desk = await open_desk(with_model=False)
        slack, api = desk.slack, desk.worker.desk.slack
        stranger, _ = await socket_mode.open_socket(api, slack.server.app_token)
        await slack.delivery.recycle_sockets()
        [warning] = await slack.until(lambda: [each for each in logged if "more connections" in each["event"]])
    assert (warning["connections"], warning["processes"]) == (2, 1)
    await stranger.close()
    await slack.until(lambda: slack.connections == 1)
    assert await desk.say("hello")


async def test_a_command_in_hand_is_answered_though_its_connection_is_recycled(menu_desk, monkeypatch):
    slack, commanded = menu_desk.slack, dispatch.commanded

    async def slowly(desk, command):
        await slack.delivery.recycle_sockets()
        await slack.until(lambda: slack.calls["handshake"] == 2)
        await asyncio.sleep(0.1)
        return await commanded(desk, command)

    monkeypatch.setattr(dispatch, "commanded", slowly)
    assert await slack.command(ADMIN, "/desk help")
    await slack.until(lambda: slack.connections == 1)


async def test_an_empty_frame_does_not_end_the_connection(menu_desk):
    [socket] = menu_desk.slack.delivery.sockets
    await socket.send_str("")
    assert await menu_desk.say("hello")
    assert menu_desk.slack.calls["handshake"] == 1


async def test_a_slack_that_turns_each_connection_away_is_asked_ever_more_slowly_and_quoted(menu_desk, monkeypatch):
    slack, waits, doubled = menu_desk.slack, [], socket_mode._doubled
    monkeypatch.setattr(socket_mode, "BRIEF_SECONDS", 60)
    monkeypatch.setattr(socket_mode, "_doubled", lambda wait: waits.append(wait) or doubled(wait))
    with capture_logs() as logged:
        for _ in range(2):
            [socket] = slack.delivery.sockets
            await socket.send_json({"type": "disconnect", "reason": "too_many_websockets"})
            await slack.until(lambda old=socket: slack.connections == 1 and old not in slack.delivery.sockets)
    assert waits == [0.25, 0.5]
    assert [each["reason"] for each in logged if "closing" in each["event"]] == ["too_many_websockets"] * 2
