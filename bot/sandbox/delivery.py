"""Getting payloads to the app, over Socket Mode or signed HTTP, with Slack's deadline and retries."""

import asyncio
import hmac
import json
import secrets
import time
from collections.abc import Sequence
from itertools import count
from typing import Any
from urllib.parse import urlencode

import aiohttp
from aiohttp import web

from bot.sandbox.blocks import Json
from bot.sandbox.things import APP_ID, BOT_USER, TEAM_ID, Message
from bot.sandbox.workspace import Workspace

_MOST_SOCKETS = 10


class NotAcknowledged(Exception):
    """The app did not acknowledge in time. The argument is Slack's retry reason."""


class Delivery:
    def __init__(self, workspace: Workspace, retry_delays: Sequence[float], ack_timeout: float) -> None:
        self.workspace = workspace
        self.retry_delays = retry_delays
        self.ack_timeout = ack_timeout
        self.signing_secret = secrets.token_hex(16)
        self.request_urls: list[str] = []
        self.sockets: dict[web.WebSocketResponse, dict[str, asyncio.Future[Json | None]]] = {}
        self.in_flight: set[asyncio.Task[bool]] = set()
        # Events are dropped, as they are once Slack has given up retrying.
        self.losing = False
        self._tickets: set[str] = set()
        self._turn = count()
        self._http: aiohttp.ClientSession | None = None

    def event(self, event: Json, event_id: str | None = None, retry: int = 0) -> asyncio.Task[bool]:
        """Start delivering an event. The task tells whether any attempt was acknowledged."""
        payload = {
            "type": "event_callback",
            "team_id": TEAM_ID,
            "api_app_id": APP_ID,
            "event_id": event_id or self.workspace.new_id("Ev"),
            "event_time": int(time.time()),
            "authorizations": [{"team_id": TEAM_ID, "user_id": BOT_USER, "is_bot": True}],
            "is_ext_shared_channel": False,
            "event": event,
        }
        task = asyncio.create_task(self._persist(payload, retry))
        self.in_flight.add(task)
        task.add_done_callback(self.in_flight.discard)
        return task

    def announce(self, message: Message, body: Json | None = None) -> list[asyncio.Task[bool]]:
        """Send the events that the app may see for a new message, or for a change described by `body`."""
        channel = self.workspace.channels[message.channel]
        if BOT_USER not in channel.members or message.only_for or self.losing:
            return []
        event = {"type": "message", **(body or message.wire()), "channel": channel.id}
        event["event_ts"] = event["ts"]
        events = {channel.scope("history"): {**event, "channel_type": channel.kind}}
        if channel.kind != "im" and not message.from_bot and f"<@{BOT_USER}>" in event.get("text", ""):
            mention = {key: value for key, value in event.items() if key != "subtype"}
            events["app_mentions:read"] = {**mention, "type": "app_mention"}
        # Slack promises no order between the two.
        scopes = sorted(events, reverse=int(message.ts[-1]) % 2 == 0)
        return [self.event(events[scope]) for scope in scopes if self.workspace.grants(scope)]

    def announce_change(self, old: Message, **change: Any) -> list[asyncio.Task[bool]]:
        ts = self.workspace.new_ts()
        return self.announce(old, {**change, "hidden": True, "ts": ts, "previous_message": old.wire()})

    async def send(self, kind: str, payload: Json, retry: int = 0, reason: str = "") -> Json:
        """One attempt. Returns the body of the acknowledgement."""
        transport = self._over_http if self.request_urls else self._over_socket
        try:
            async with asyncio.timeout(self.ack_timeout):
                return await transport(kind, payload, retry, reason)
        except TimeoutError:
            raise NotAcknowledged("http_timeout") from None
        except (aiohttp.ClientError, ConnectionError):
            raise NotAcknowledged("connection_failed") from None

    def socket_url(self) -> str:
        self._tickets.add(ticket := secrets.token_hex(16))
        return f"{self.workspace.url.replace('http', 'ws', 1)}/link/{ticket}"

    def spend_ticket(self, ticket: str) -> bool:
        """A ticket is good for one handshake, even one that fails."""
        valid = ticket in self._tickets
        self._tickets.discard(ticket)
        return valid

    async def serve_socket(self, request: web.Request) -> web.WebSocketResponse:
        if len(self.sockets) >= _MOST_SOCKETS:
            raise web.HTTPForbidden
        socket = web.WebSocketResponse(timeout=0.2)
        await socket.prepare(request)
        await socket.send_json({"type": "hello", "num_connections": len(self.sockets) + 1})
        awaited = self.sockets[socket] = {}
        self.workspace.changed()
        try:
            async for frame in socket:
                ack = frame.json() if frame.type is aiohttp.WSMsgType.TEXT else {}
                if (answer := awaited.get(ack.get("envelope_id", ""))) and not answer.done():
                    answer.set_result(ack.get("payload") or {})
        finally:
            self.sockets.pop(socket, None)
            for answer in awaited.values():
                if not answer.done():
                    answer.set_result(None)
            self.workspace.changed()
        return socket

    async def recycle_sockets(self) -> None:
        for socket in list(self.sockets):
            await socket.send_json({"type": "disconnect", "reason": "refresh_requested"})

    async def drop_sockets(self) -> None:
        dropped, self.sockets = self.sockets, {}
        await asyncio.gather(*(socket.close() for socket in dropped))

    async def close(self) -> None:
        for task in self.in_flight:
            task.cancel()
        await asyncio.gather(*self.in_flight, return_exceptions=True)
        await self.drop_sockets()
        if self._http:
            await self._http.close()

    async def _persist(self, payload: Json, first_retry: int) -> bool:
        reason = "http_timeout" if first_retry else ""
        for retry, delay in enumerate([0, *self.retry_delays[first_retry:]], first_retry):
            await asyncio.sleep(delay)
            try:
                await self.send("events_api", payload, retry, reason)
                return True
            except NotAcknowledged as failure:
                reason = str(failure)
        return False

    async def _over_socket(self, kind: str, payload: Json, retry: int, reason: str) -> Json:
        while not self.sockets:
            await self.workspace.next_change()
        socket, awaited = list(self.sockets.items())[next(self._turn) % len(self.sockets)]
        id = self.workspace.new_id("envelope-")
        envelope: Json = {"envelope_id": id, "type": kind, "accepts_response_payload": kind != "events_api"}
        if kind == "events_api":
            envelope |= {"retry_attempt": retry, "retry_reason": reason}
        answer: asyncio.Future[Json | None] = asyncio.Future()
        awaited[id] = answer
        try:
            await socket.send_json({**envelope, "payload": payload})
            if (body := await answer) is None:
                raise ConnectionResetError
            return body
        finally:
            del awaited[id]

    async def _over_http(self, kind: str, payload: Json, retry: int, reason: str) -> Json:
        if kind == "events_api":
            body, content_type = json.dumps(payload), "application/json"
        else:
            form = payload if kind == "slash_commands" else {"payload": json.dumps(payload)}
            body, content_type = urlencode(form), "application/x-www-form-urlencoded"
        now = str(int(time.time()))
        signature = hmac.digest(self.signing_secret.encode(), f"v0:{now}:{body}".encode(), "sha256")
        headers = {
            "content-type": content_type,
            "x-slack-request-timestamp": now,
            "x-slack-signature": f"v0={signature.hex()}",
        }
        if retry:
            headers |= {"x-slack-retry-num": str(retry), "x-slack-retry-reason": reason}
        self._http = self._http or aiohttp.ClientSession()
        url = self.request_urls[next(self._turn) % len(self.request_urls)]
        async with self._http.post(url, data=body, headers=headers) as response:
            if response.status != 200:
                raise NotAcknowledged("http_error")
            text = await response.text()
        if text and response.content_type == "application/json":
            return dict(json.loads(text))
        return {"text": text} if text else {}
