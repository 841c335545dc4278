"""The demo page's server: static files, a live feed of the workspace, and the visitor's actions."""

import asyncio
import base64
import json
from collections.abc import Awaitable, Callable
from dataclasses import asdict
from pathlib import Path
from urllib.parse import quote

from aiohttp import web
from aiohttp.typedefs import Handler

from bot.sandbox.blocks import Json, controls
from bot.sandbox.delivery import NotAcknowledged
from bot.sandbox.errors import Refusal
from bot.sandbox.slack import Sandbox, is_command
from bot.sandbox.things import Message, View
from bot.sandbox.workspace import ADMIN, CUSTOMER, HELP_CHANNEL, STAFF, STAFF_CHANNEL

_STATIC = Path(__file__).with_name("static")
_ROLES = {CUSTOMER: "Customer", STAFF: "Staff", ADMIN: "Admin"}
_PICTURES = {"image/png", "image/jpeg", "image/gif", "image/webp"}
_FRAME_SECONDS = 0.03
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-cache",
}


def mount(slack: Sandbox, *, title: str, model_label: str, suggestions: list[str]) -> "Page":
    """Serve the page at `slack.url`. Call this before the sandbox starts."""
    page = Page(slack, {"title": title, "model": model_label, "suggestions": suggestions})
    app = slack.server.app
    app.middlewares.append(page.guard)
    app.on_response_prepare.append(_add_headers)
    app.router.add_get("/", _index)
    app.router.add_get("/archives/{channel}/{message}", _index)
    app.router.add_static("/static", _STATIC)
    app.router.add_get("/page/feed", page.feed)
    app.router.add_get("/page/files/{id}", page.file)
    app.router.add_post("/page/act", page.act)
    return page


class Page:
    def __init__(self, slack: Sandbox, labels: Json) -> None:
        self.slack = slack
        self.labels = labels

    async def follow_title(self, read: Callable[[], Awaitable[str]]) -> None:
        """Until cancelled, asks for the title again whenever the workspace changes."""
        while True:
            version = self.slack.version
            if (title := await read()) != self.labels["title"]:
                self.labels["title"] = title
                self.slack.changed()
            if version == self.slack.version:
                await self.slack.next_change()

    @web.middleware
    async def guard(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        """The page has no login, so other sites in the same browser must not reach it."""
        own = self.slack.url
        if f"http://{request.host}" != own or request.headers.get("Origin", own) != own:
            raise web.HTTPForbidden(text=f"Open this page at {own}")
        return await handler(request)

    async def feed(self, request: web.Request) -> web.StreamResponse:
        response = web.StreamResponse(headers={"Content-Type": "text/event-stream"})
        await response.prepare(request)
        while True:
            version = self.slack.version
            await response.write(f"data: {json.dumps(self._snapshot())}\n\n".encode())
            if version == self.slack.version:
                await self.slack.next_change()
            await asyncio.sleep(_FRAME_SECONDS)

    async def file(self, request: web.Request) -> web.Response:
        if not (file := self.slack.files.get(request.match_info["id"])):
            raise web.HTTPNotFound
        kind = file.mimetype if file.mimetype in _PICTURES else "application/octet-stream"
        download = {"Content-Disposition": f"attachment; filename*=UTF-8''{quote(file.name, safe='')}"}
        return web.Response(body=file.data, content_type=kind, headers=download)

    async def act(self, request: web.Request) -> web.Response:
        try:
            return web.json_response({"errors": await self._act(await request.json()) or {}})
        except NotAcknowledged:
            return web.json_response({"problem": "The app did not answer in time."}, status=504)
        except (LookupError, ValueError, Refusal) as error:
            return web.json_response({"problem": str(error)}, status=400)

    async def _act(self, action: Json) -> dict[str, str] | None:
        slack, user = self.slack, self.slack.users[action["user"]].id
        match action:
            case {"do": "say", "text": str(text), "channel": channel} if is_command(text):
                if action.get("thread"):
                    raise ValueError("Slash commands do not work in threads.")
                if action.get("files"):
                    raise ValueError("A command cannot carry a file. Send the file as a message.")
                await slack.command(user, text, channel)
            case {"do": "say", "text": str(text), "channel": channel, "files": list(files)}:
                shared = [(file["name"], base64.b64decode(file["data"]), file["type"]) for file in files]
                await slack.say(user, text, channel, action.get("thread"), shared)
            case {"do": "use", "on": str(id), "block": block_id, "action": action_id}:
                await self._use(user, id, (block_id, action_id), action.get("value"))
            case {"do": "submit", "values": dict(values)}:
                return await slack.submit(user, values)
            case {"do": "close"}:
                slack.close_modal(user)
            case {"do": "home"}:
                await slack.open_home(user)
            case _:
                raise ValueError("Unknown action.")
        return None

    async def _use(self, user: str, id: str, control: tuple[str, str], value: object) -> None:
        surfaces: dict[str, Message | View] = {message.ts: message for message in self.slack.everything()}
        surfaces |= {view.id: view for view in (self.slack.home(user), self.slack.modal(user)) if view}
        if surface := surfaces.get(id):
            for block, element in controls(surface.blocks):
                if (block["block_id"], element["action_id"]) == control:
                    return await self.slack.use(user, surface, block, element, value)
        raise LookupError("That control is no longer there.")

    def _snapshot(self) -> Json:
        slack = self.slack
        return {
            **self.labels,
            "bot": slack.bot_user_id,
            "names": slack.names,
            "channels": {"help": HELP_CHANNEL, "staff": STAFF_CHANNEL},
            "people": {role: self._person(id) for id, role in _ROLES.items()},
            "messages": [
                {**message.wire(metadata=False), "channel": message.channel, "only_for": message.only_for}
                for message in slack.everything()
            ],
            "traces": [asdict(trace) for trace in slack.traces],
        }

    def _person(self, id: str) -> Json:
        home, modal = self.slack.home(id), self.slack.modal(id)
        return {"id": id, "dm": self.slack.dm(id), "home": home and home.wire(), "modal": modal and modal.wire()}


async def _index(_: web.Request) -> web.FileResponse:
    return web.FileResponse(_STATIC / "index.html")


async def _add_headers(_: web.Request, response: web.StreamResponse) -> None:
    response.headers.update(_HEADERS)
