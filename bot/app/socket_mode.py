"""Socket Mode: keeps a connection to Slack open, and hands what arrives on it to Bolt.

The SDK's own client retries a failed handshake with the same ticket, which Slack honours once, and never gives up or
says so. It also closes a connection that is being recycled before its last presses are acknowledged.
"""

import asyncio
import json
import time
from collections.abc import AsyncIterator, Coroutine
from contextlib import suppress
from typing import Any, Self

import aiohttp
from slack_bolt.async_app import AsyncApp
from slack_bolt.request.async_request import AsyncBoltRequest
from yarl import URL

from bot import background
from bot.listeners import lookout
from bot.logs import log
from bot.settings import reveal
from bot.slack.api import SlackApi, proxy_for
from bot.slack.desk import Desk
from bot.tasks import PermanentFailure, TryLater
from shop.errors import Refusal

PING_SECONDS = 5
HANDSHAKE_SECONDS = 10
SHORTEST_WAIT_SECONDS = 0.25
LONGEST_WAIT_SECONDS = 15
# A connection that ends sooner was turned away, not recycled.
BRIEF_SECONDS = 0.5
# Slack waits no longer for an acknowledgement.
ACK_SECONDS = 3
# Long enough for processes that started together to have reported in.
COUNT_PROCESSES_AFTER_SECONDS = 2
ADVICE = "Check that the firewall and any proxy let WebSockets through to Slack."

Socket = aiohttp.ClientWebSocketResponse
Envelope = dict[str, Any]


class HandshakeFailed(Exception):
    """The message never holds the ticket."""


async def open_socket(slack: SlackApi, token: str | None) -> tuple[Socket, int]:
    """A new connection on a fresh ticket, and how many the app now has."""
    url = (await slack.call("apps.connections.open", token=token))["url"]
    try:
        async with asyncio.timeout(HANDSHAKE_SECONDS):
            socket = await slack.session.ws_connect(url, heartbeat=PING_SECONDS, proxy=proxy_for(URL(url)))
            try:
                first: Envelope = await anext(_envelopes(socket), {})
                if first.get("type") != "hello":
                    raise HandshakeFailed(first.get("reason") or "closed at once")
            except BaseException:
                await socket.close()
                raise
            return socket, int(first.get("num_connections", 1))
    except aiohttp.ClientResponseError as error:
        raise HandshakeFailed(f"HTTP {error.status}") from None
    except (aiohttp.ClientError, TimeoutError, TypeError, ValueError) as error:
        raise HandshakeFailed(type(error).__name__) from None


class SocketMode:
    def __init__(self, desk: Desk, app: AsyncApp) -> None:
        self.desk = desk
        self.app = app
        self._socket: Socket | None = None
        self._first: asyncio.Future[None] = asyncio.Future()
        self._wait = SHORTEST_WAIT_SECONDS
        self._wait_after_brief = SHORTEST_WAIT_SECONDS
        self._tasks: set[asyncio.Task[None]] = set()
        # The envelopes in hand, from whichever connection.
        self._answers: set[asyncio.Task[None]] = set()
        self._keeper = background.Routine("socket", self._connect)

    async def __aenter__(self) -> Self:
        """Waits for the first connection."""
        await self._keeper.__aenter__()
        try:
            await asyncio.shield(self._first)
        except BaseException:
            await self.__aexit__()
            raise
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._keeper.__aexit__()
        if self._socket:
            await self._close(self._socket)
        await background.cancel(self._tasks)

    def is_open(self) -> bool:
        return bool(self._socket and not self._socket.closed)

    async def fault(self) -> str | None:
        return None if self.is_open() else "Slack's socket is down"

    async def _connect(self) -> float:
        """Opens a connection, and returns once it needs replacing."""
        try:
            socket, connections = await open_socket(self.desk.slack, reveal(self.desk.settings.slack_app_token))
        except (HandshakeFailed, PermanentFailure, TryLater) as failure:
            return self._after(failure)
        older, self._socket, self._wait = self._socket, socket, SHORTEST_WAIT_SECONDS
        if older and not older.closed:
            connections -= 1
            self._spawn(self._close(older))
        if not self._first.done():
            self._first.set_result(None)
        ending, opened = asyncio.Event(), time.monotonic()
        self._spawn(self._read(socket, ending))
        self._spawn(self._look_for_strangers(connections))
        await ending.wait()
        if time.monotonic() - opened > BRIEF_SECONDS:
            self._wait_after_brief = SHORTEST_WAIT_SECONDS
            return 0
        wait, self._wait_after_brief = self._wait_after_brief, _doubled(self._wait_after_brief)
        return wait

    def _after(self, failure: Exception) -> float:
        """Says what went wrong, and returns how long to wait."""
        if isinstance(failure, HandshakeFailed):
            log.error("the socket's handshake failed; trying a fresh ticket", cause=str(failure), fix=ADVICE)
        elif isinstance(failure, TryLater):
            log.error("slack gave no ticket for the socket; trying again", fix="Check the network.")
        elif self._first.done():
            log.error("slack refused SLACK_APP_TOKEN; trying again", cause=str(failure))
        else:
            self._first.set_exception(Refusal(f"SLACK_APP_TOKEN: Slack refused it ({failure})."))
        wait, self._wait = self._wait, _doubled(self._wait)
        return max(wait, failure.seconds or 0) if isinstance(failure, TryLater) else wait

    async def _read(self, socket: Socket, ending: asyncio.Event) -> None:
        try:
            async for envelope in _envelopes(socket):
                if envelope.get("type") == "disconnect":
                    if (reason := envelope.get("reason")) not in ("warning", "refresh_requested"):
                        log.warning("slack is closing the socket", reason=reason)
                    # Slack goes on using this one until the next is open.
                    ending.set()
                elif "envelope_id" in envelope:
                    self._answers.add(answer := self._spawn(self._answer(socket, envelope)))
                    answer.add_done_callback(self._answers.discard)
        finally:
            ending.set()

    async def _close(self, socket: Socket) -> None:
        """Slack never sends a press or a command again, so those in hand are acknowledged first."""
        with suppress(TimeoutError):
            async with asyncio.timeout(ACK_SECONDS):
                while self._answers:
                    await asyncio.wait(self._answers)
        await socket.close()

    async def _answer(self, socket: Socket, envelope: Envelope) -> None:
        """Without an acknowledgement, Slack sends an event again."""
        response = await self.app.async_dispatch(AsyncBoltRequest(mode="socket_mode", body=envelope["payload"]))
        if response.status != 200:
            return
        ack = {"envelope_id": envelope["envelope_id"]}
        if response.body:
            is_json = response.headers.get("content-type", [""])[0].startswith("application/json")
            ack["payload"] = json.loads(response.body) if is_json else {"text": response.body}
        with suppress(ConnectionError):
            await socket.send_json(ack)

    async def _look_for_strangers(self, connections: int) -> None:
        if connections > 1:
            await asyncio.sleep(COUNT_PROCESSES_AFTER_SECONDS)
            if connections > (processes := await lookout.processes(self.desk.store)):
                event = "the slack app has more connections than this shop has processes, so another may take messages"
                log.warning(event, connections=connections, processes=processes)

    def _spawn(self, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        self._tasks.add(task := background.spawn("socket", work))
        task.add_done_callback(self._tasks.discard)
        return task


async def _envelopes(socket: Socket) -> AsyncIterator[Envelope]:
    async for frame in socket:
        # Slack sends empty frames too.
        if frame.type is aiohttp.WSMsgType.TEXT and frame.data.startswith("{"):
            yield frame.json()


def _doubled(wait: float) -> float:
    return min(wait * 2, LONGEST_WAIT_SECONDS)
