"""The HTTP side of Slack: tokens, argument encodings, response URLs, file transfer and injected faults."""

import asyncio
import json
import secrets
import time
from collections import defaultdict, deque
from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from aiohttp import web

from bot.sandbox.api import WebApi
from bot.sandbox.blocks import Json
from bot.sandbox.errors import Refusal
from bot.sandbox.things import Message

_EVERY_SCOPE = (
    "app_mentions:read,channels:history,channels:read,chat:write,commands,files:read,files:write,"
    "groups:history,groups:read,im:history,im:read,im:write,reactions:write,users:read,users:read.email"
)
_RESPONSE_URL_SECONDS = 30 * 60

Handler = Callable[[web.Request], Awaitable[web.Response]]


@dataclass
class _ResponseUrl:
    user: str
    channel: str
    original: Message | None
    deadline: float
    uses_left: int = 5


class Server:
    def __init__(self, api: WebApi, seeded_fault: Callable[[str], str | None]) -> None:
        self.api = api
        self.workspace = api.workspace
        self.bot_token = f"xoxb-sandbox-{secrets.token_hex(12)}"
        self.app_token = f"xapp-sandbox-{secrets.token_hex(12)}"
        self.planned_faults: defaultdict[str, deque[str]] = defaultdict(deque)
        self.lasting_faults: dict[str, str] = {}
        self.revoked = False
        # As on Enterprise Grid, where a download is sent on to a host that wants the token too.
        self.redirects_files = False
        self.retry_after = 1
        self.closing = asyncio.Event()
        self._seeded_fault = seeded_fault
        self._response_urls: dict[str, _ResponseUrl] = {}
        self.app = web.Application(client_max_size=64 * 2**20)
        self.app.router.add_route("*", "/api/{method}", self._fallible(self._call))
        self.app.router.add_post("/respond/{key}", self._fallible(self._respond, "response_url"))
        self.app.router.add_post("/upload/{id}", self._fallible(self._upload, "upload"))
        self.app.router.add_get("/files/{id}/{name}", self._fallible(self._download, "download"))
        self.app.router.add_get("/files-origin/{id}/{name}", self._fallible(self._download, "download"))
        self.app.router.add_get("/link/{ticket}", self._handshake)

    def new_response_url(self, user: str, channel: str, original: Message | None = None) -> str:
        key = secrets.token_hex(16)
        self._response_urls[key] = _ResponseUrl(user, channel, original, time.time() + _RESPONSE_URL_SECONDS)
        return f"{self.workspace.url}/respond/{key}"

    def _count(self, method: str) -> str | None:
        """Count a call, and return the fault that is due for it."""
        self.workspace.calls[method] += 1
        self.workspace.changed()
        if planned := self.planned_faults[method]:
            return planned.popleft()
        return self.lasting_faults.get(method) or self._seeded_fault(method)

    async def _handshake(self, request: web.Request) -> web.StreamResponse:
        delivery = self.api.posts.delivery
        fault = self._count("handshake")
        if not delivery.spend_ticket(request.match_info["ticket"]):
            self.workspace.record_refusal("handshake", Refusal("spent_ticket"))
            raise web.HTTPForbidden
        if fault == "hang":
            await self.closing.wait()
        if fault:
            raise web.HTTPServiceUnavailable
        return await delivery.serve_socket(request)

    def _fallible(self, handler: Handler, name: str | None = None) -> Handler:
        """Count the call, apply any fault due for it, and turn a refusal into Slack's answer."""

        async def handle(request: web.Request) -> web.Response:
            method = name or request.match_info["method"]
            await request.read()
            fault = self._count(method)
            error_status = 404 if name else 200
            match fault:
                case None | "lose_reply":
                    try:
                        response = await handler(request)
                    except Refusal as refusal:
                        self.workspace.record_refusal(method, refusal)
                        response = _error(refusal.code, error_status, refusal.detail)
                case "ratelimited":
                    response = _error(fault, 429)
                    response.headers["Retry-After"] = str(self.retry_after)
                case "500":
                    response = _error("internal_error", 500)
                case _:
                    response = _error(fault, error_status)
            if fault == "hang":
                await self.closing.wait()
            if fault in ("drop", "lose_reply", "hang") and request.transport:
                request.transport.close()
            return response

        return handle

    async def _call(self, request: web.Request) -> web.Response:
        method, args = request.match_info["method"], await _arguments(request)
        token = _bearer(request) or args.get("token")
        if token not in (self.bot_token, self.app_token):
            raise Refusal("invalid_auth" if token else "not_authed")
        if (token == self.app_token) != (method == "apps.connections.open"):
            raise Refusal("not_allowed_token_type")
        if self.revoked and token == self.bot_token:
            return _error("token_revoked", 200)
        scopes = _EVERY_SCOPE if self.workspace.scopes is None else ",".join(self.workspace.scopes)
        answer = {"ok": True, **self.api.call(method, args)}
        return web.json_response(answer, headers={"x-oauth-scopes": scopes})

    async def _respond(self, request: web.Request) -> web.Response:
        url = self._response_urls.get(request.match_info["key"])
        if not url or time.time() > url.deadline:
            raise Refusal("expired_url")
        if not url.uses_left:
            raise Refusal("used_url")
        url.uses_left -= 1
        body, original = await _arguments(request), url.original
        if original and (body.get("delete_original") or body.get("replace_original")):
            current = original if original.only_for else self.workspace.message(original.channel, original.ts)
            if not current:
                raise Refusal("message_not_found")
            if body.get("delete_original"):
                self.api.posts.delete(current)
            else:
                self.api.posts.update(current, body)
        else:
            self.api.posts.answer(url.user, url.channel, body)
        return web.json_response({"ok": True})

    async def _upload(self, request: web.Request) -> web.Response:
        if request.match_info["id"] not in self.api.uploads:
            raise Refusal("file_not_found")
        data = self.workspace.files[request.match_info["id"]].data = await request.read()
        return web.Response(text=f"OK - {len(data)}")

    async def _download(self, request: web.Request) -> web.Response:
        if self.revoked or _bearer(request) != self.bot_token or not self.workspace.grants("files:read"):
            # Slack answers 200 with its login page.
            self.workspace.record_refusal("download", Refusal("not_authed"))
            return web.Response(text="<!DOCTYPE html><title>Sign in</title>", content_type="text/html")
        if not (file := self.workspace.files.get(request.match_info["id"])):
            raise Refusal("file_not_found")
        if file.mimetype == "application/pdf" and "download" not in request.query:
            return web.Response(status=302, headers={"Location": f"{self.workspace.url}/viewer/{file.id}"})
        if self.redirects_files and request.path.startswith("/files/"):
            origin = request.raw_path.replace("/files/", "/files-origin/", 1)
            return web.Response(status=302, headers={"Location": self.workspace.url + origin})
        return web.Response(body=file.data, headers={"Content-Type": file.mimetype})


async def _arguments(request: web.Request) -> Json:
    """The SDK sends JSON, a form or a query string, depending on the method."""
    args: Json = dict(request.query)
    try:
        if request.content_type != "application/json":
            args |= await request.post()
        elif await request.read():
            args |= await request.json()
        for key in ("blocks", "metadata", "view", "files"):
            if isinstance(args.get(key), str):
                args[key] = json.loads(args[key])
    except (TypeError, ValueError):
        raise Refusal("invalid_json") from None
    return args


def _bearer(request: web.Request) -> str:
    return request.headers.get("Authorization", "").removeprefix("Bearer ")


def _error(code: str, status: int, detail: str = "") -> web.Response:
    body: Json = {"ok": False, "error": code}
    if detail:
        body |= {"needed": detail} if code == "missing_scope" else {"response_metadata": {"messages": [detail]}}
    return web.json_response(body, status=status)
