"""The one Redis connection that a process's transactions share.

Commands that arrive while others are in flight go out together, so a busy desk pays for one write, one wake-up and
one fsync per batch rather than per command.
"""

import asyncio
from collections import deque
from typing import Any

from redis import exceptions
from redis.asyncio import Redis

TIMEOUT_SECONDS = 10

Command = tuple[str | bytes | int, ...]


class Pipe:
    def __init__(self, redis: Redis) -> None:
        pool = self._pool = redis.connection_pool
        # One deadline for each batch is far cheaper than the client's own for each read and write.
        options: dict[str, Any] = pool.connection_kwargs | {"socket_timeout": None}
        self._connection = pool.connection_class(**options)
        self._queued: deque[tuple[Command, asyncio.Future[Any]]] = deque()
        self._sender: asyncio.Task[None] | None = None

    async def call(self, *command: str | bytes | int) -> Any:
        reply = asyncio.get_running_loop().create_future()
        self._queued.append((command, reply))
        self._sender = self._sender or asyncio.create_task(self._send_all())
        return await reply

    async def close(self) -> None:
        if self._sender:
            await self._sender
        await self._connection.disconnect()

    async def _send_all(self) -> None:
        while batch := self._queued:
            self._queued = deque()
            try:
                async with asyncio.timeout(TIMEOUT_SECONDS):
                    await self._exchange(batch)
            except Exception as error:
                # Nothing is sent twice: a commit whose reply was lost may have run.
                await self._connection.disconnect(nowait=True)
                for _, reply in batch:
                    if not reply.done():
                        reply.set_exception(exceptions.ConnectionError(str(error) or "Redis did not answer in time"))
        self._sender = None

    async def _exchange(self, batch: deque[tuple[Command, asyncio.Future[Any]]]) -> None:
        connection = self._connection
        try:
            if connection.is_connected and await connection.can_read():
                raise exceptions.ConnectionError
        except exceptions.ConnectionError:
            # Redis closed it while it was idle.
            await connection.disconnect(nowait=True)
        await connection.send_packed_command(b"".join(connection.pack_commands(command for command, _ in batch)))
        demoted = False
        for _, reply in batch:
            try:
                answer = await connection.read_response()
            except exceptions.ResponseError as refusal:
                demoted |= isinstance(refusal, exceptions.ReadOnlyError)
                if not reply.done():
                    reply.set_exception(refusal)
            else:
                if not reply.done():
                    reply.set_result(answer)
        if demoted:
            # After a failover the same address leads to the new primary, but only for new connections.
            await connection.disconnect(nowait=True)
            await self._pool.disconnect()
