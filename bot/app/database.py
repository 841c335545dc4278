"""Opens the shop's store, on the Redis that the settings name or else a private one."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager

from redis import RedisError, ResponseError
from redis.asyncio import BlockingConnectionPool, Redis
from redis.asyncio.retry import Retry
from redis.backoff import NoBackoff

from bot.app.private_redis import PrivateRedis
from bot.app.subscribers import SUBSCRIBERS
from bot.logs import log
from bot.settings import Settings, reveal
from shop.errors import Refusal
from shop.storage.store import Clock, Store, system_clock

# For exports, searches and the like. Transactions share a connection of their own.
CONNECTIONS = 8


@asynccontextmanager
async def open_store(settings: Settings, clock: Clock = system_clock) -> AsyncIterator[Store]:
    async with AsyncExitStack() as stack:
        url = reveal(settings.redis_url)
        if not url:
            private = stack.enter_context(PrivateRedis(settings.data_dir))
            url = private.url
            stack.callback(asyncio.create_task(_keep_running(private)).cancel)
        try:
            store = Store(await stack.enter_async_context(connect(url)), clock, settings.configured_team, SUBSCRIBERS)
            stack.push_async_callback(store.close)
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


async def durability_faults(redis: Redis) -> list[str]:
    """The ways in which this Redis can be seen to lose bookings, each with its fix."""
    try:
        info = await redis.info()
    except ResponseError:
        return []
    faults = []
    if info.get("aof_enabled") == 0:
        faults.append(
            "Redis keeps no append-only file, so a crash would lose bookings: "
            "set `appendonly yes` and `appendfsync always`."
        )
    if (policy := info.get("maxmemory_policy", "noeviction")) != "noeviction":
        faults.append(f"Redis evicts keys ({policy}), which would lose bookings: set `maxmemory-policy noeviction`.")
    return faults


async def _keep_running(private: PrivateRedis) -> None:
    while True:
        await asyncio.sleep(2)
        try:
            await asyncio.to_thread(private.ensure_running)
        except (Refusal, RedisError, OSError) as error:
            log.error("the private redis is down", error=type(error).__name__)


def _cause(error: Exception) -> str:
    # A malformed address is repeated in the message, password and all.
    return str(error).rstrip(".") if isinstance(error, RedisError) else "the address is malformed"
