"""Opens the shop's store, on the Redis that the settings name or else a private one."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from functools import partial
from typing import Any

from redis import RedisError, ResponseError, exceptions
from redis.asyncio import BlockingConnectionPool, Redis
from redis.asyncio.retry import Retry
from redis.backoff import NoBackoff

from bot import background
from bot.app.private_redis import PrivateRedis
from bot.app.subscribers import SUBSCRIBERS
from bot.logs import log
from bot.settings import Settings, reveal
from shop.errors import Refusal
from shop.storage.store import Clock, Store, system_clock

# For exports, searches and the like. Transactions share a connection of their own.
CONNECTIONS = 8
SECONDS_FOR_A_PROBE = 2
SECONDS_BETWEEN_LOOKS = 2


@asynccontextmanager
async def open_store(settings: Settings, clock: Clock = system_clock, *, migrate: bool = True) -> AsyncIterator[Store]:
    async with AsyncExitStack() as stack:
        url = reveal(settings.redis_url)
        if not url:
            private = stack.enter_context(PrivateRedis(settings.data_dir))
            url = private.url
            await stack.enter_async_context(background.Routine("private Redis", partial(_keep_running, private)))
        try:
            store = Store(await stack.enter_async_context(connect(url)), clock, settings.configured_team, SUBSCRIBERS)
            stack.push_async_callback(store.close)
            await _refuse_other_modes(store.redis)
            if migrate:
                await store.open()
        except (RedisError, ValueError, TypeError) as error:
            raise Refusal(f"REDIS_URL: cannot use that Redis ({_cause(error)}).") from None
        yield store


def connect(url: str) -> Redis:
    # No retries: a commit whose reply was lost may have run, and only its lane can tell.
    pool = BlockingConnectionPool.from_url(
        url, max_connections=CONNECTIONS, timeout=None, retry=Retry(NoBackoff(), 0), socket_connect_timeout=5
    )
    return Redis.from_pool(pool)


async def fault(store: Store) -> str | None:
    """Why nothing can be stored just now."""
    try:
        await asyncio.wait_for(store.probe(), SECONDS_FOR_A_PROBE)
    except exceptions.OutOfMemoryError:
        return "Redis is full"
    except exceptions.ReadOnlyError:
        return "Redis is a read-only replica"
    except ResponseError:
        return "Redis refuses writes"
    except (RedisError, TimeoutError):
        return "Redis is unreachable"
    return None


async def durability_faults(redis: Redis) -> list[str]:
    """The ways in which this Redis can be seen to lose bookings, each with its fix."""
    info, faults = await _info(redis), []
    if info.get("aof_enabled") == 0:
        faults.append(
            "Redis keeps no append-only file, so a crash would lose bookings: "
            "set `appendonly yes` and `appendfsync always`."
        )
    if (policy := info.get("maxmemory_policy", "noeviction")) != "noeviction":
        faults.append(f"Redis evicts keys ({policy}), which would lose bookings: set `maxmemory-policy noeviction`.")
    return faults


async def _refuse_other_modes(redis: Redis) -> None:
    """A commit touches many keys at once, which only a single server can do."""
    info = await _info(redis)
    mode = "cluster" if info.get("cluster_enabled") else info.get("redis_mode") or info.get("server_mode")
    if mode in ("cluster", "sentinel"):
        raise Refusal(f"REDIS_URL: that is a Redis {mode}, which the desk cannot use. Give it a single primary.")


async def _info(redis: Redis) -> dict[str, Any]:
    try:
        return dict(await redis.info())
    except ResponseError:
        # Some providers forbid the command.
        return {}


async def _keep_running(private: PrivateRedis) -> float:
    await asyncio.sleep(SECONDS_BETWEEN_LOOKS)
    try:
        await asyncio.to_thread(private.ensure_running)
    except (Refusal, RedisError, OSError) as error:
        log.error("the private redis is down", error=type(error).__name__)
    return 0


def _cause(error: Exception) -> str:
    # A malformed address is repeated in the message, password and all.
    return str(error).rstrip(".") if isinstance(error, RedisError) else "the address is malformed"
