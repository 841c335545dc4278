"""The sandbox itself: start it, point an app at it, and act as the people in the workspace."""

import asyncio
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, Self

from aiohttp import web

from bot.sandbox import forms, mrkdwn
from bot.sandbox.api import WebApi
from bot.sandbox.blocks import Json, controls, label_of, options_of
from bot.sandbox.delivery import Delivery, NotAcknowledged
from bot.sandbox.errors import Refusal
from bot.sandbox.limits import accept_view
from bot.sandbox.posts import Posts
from bot.sandbox.server import Server
from bot.sandbox.things import APP_ID, BOT_USER, TEAM_ID, Channel, Message, View
from bot.sandbox.workspace import Workspace


class Sandbox(Workspace):
    """Every action returns once the app has acknowledged it, or raises `NotAcknowledged`."""

    def __init__(
        self,
        scopes: Collection[str] | None = None,
        *,
        port: int = 0,
        echo: bool = True,
        retry_delays: Sequence[float] = (0.05, 0.5, 2.0),
        ack_timeout: float = 3.0,
    ) -> None:
        super().__init__(scopes)
        self.faults: Callable[[str], str | None] = lambda method: None
        self.commands = {"/desk"}
        self.delivery = Delivery(self, retry_delays, ack_timeout)
        self.posts = Posts(self, self.delivery, echo)
        self.api = WebApi(self, self.posts)
        self.server = Server(self.api, lambda method: self.faults(method))
        self._port = port

    async def __aenter__(self) -> Self:
        self._runner = web.AppRunner(self.server.app, access_log=None, handler_cancellation=True, shutdown_timeout=0.2)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", self._port, backlog=1024).start()
        self.url = f"http://127.0.0.1:{self._runner.addresses[0][1]}"
        return self

    async def __aexit__(self, *_: object) -> None:
        self.server.closing.set()
        self.posts.echo = False
        await self.delivery.close()
        await self._runner.cleanup()

    def env(self, socket_mode: bool = True) -> dict[str, str]:
        """The settings that point an app at this sandbox."""
        env = {"SLACK_BOT_TOKEN": self.server.bot_token, "SLACK_API_URL": f"{self.url}/api/"}
        if socket_mode:
            return env | {"SLACK_APP_TOKEN": self.server.app_token}
        return env | {"SLACK_SIGNING_SECRET": self.delivery.signing_secret}

    @property
    def request_urls(self) -> list[str]:
        """Payloads go to these in turn, or over Socket Mode while there are none."""
        return self.delivery.request_urls

    @request_urls.setter
    def request_urls(self, urls: list[str]) -> None:
        self.delivery.request_urls = urls

    @property
    def connections(self) -> int:
        return len(self.delivery.sockets)

    async def drop_sockets(self) -> None:
        await self.delivery.drop_sockets()

    def fail(self, method: str, fault: str, times: int = 1) -> None:
        """Spoil the next calls of a Web API method, or of "response_url", "upload", "download" or "handshake".

        The fault is "ratelimited", "500", "drop" (close without acting), "lose_reply" (act, then close),
        "hang", or any Slack error code.
        """
        self.server.planned_faults[method].extend([fault] * times)

    @contextmanager
    def failing(self, method: str, fault: str) -> Iterator[None]:
        """As `fail`, for every call until the block ends."""
        self.server.lasting_faults[method] = fault
        try:
            yield
        finally:
            del self.server.lasting_faults[method]

    @contextmanager
    def token_revoked(self) -> Iterator[None]:
        self.server.revoked = True
        try:
            yield
        finally:
            self.server.revoked = False

    @contextmanager
    def losing_events(self) -> Iterator[None]:
        """What people write meanwhile is in the history, but is never delivered: Slack's retries have run out."""
        self.delivery.losing = True
        try:
            yield
        finally:
            self.delivery.losing = False

    def remove_app(self, channel: str) -> None:
        """Slack tells an app of this only if it subscribes to `channel_left` or `group_left`."""
        self.channels[channel].members.discard(BOT_USER)

    async def invite_app(self, channel: str, by: str) -> None:
        joined = {"subtype": "channel_join", "user": BOT_USER, "inviter": by, "ts": self.new_ts()}
        where = self.channels[channel]
        where.members.add(BOT_USER)
        text = f"<@{BOT_USER}> has joined the channel"
        await self.send_event(
            {"type": "message", "channel": channel, "channel_type": where.kind, "text": text, **joined}
        )

    async def say(
        self,
        user: str,
        text: str,
        channel: str | None = None,
        thread: str | None = None,
        files: Iterable[tuple[str, bytes, str]] = (),
    ) -> Message:
        """Type a message, in the user's DM unless told where. Files are (name, data, mimetype)."""
        shared = tuple(self.add_file(*file) for file in files)
        return await self._write(user, text, channel, thread, files=shared)

    async def forward(
        self, user: str, message: Message, comment: str = "", channel: str | None = None, thread: str | None = None
    ) -> Message:
        return await self._write(user, comment, channel, thread, forwarded=message)

    async def speak(self, user: str, transcript: str, channel: str | None = None, thread: str | None = None) -> Message:
        """Send a voice clip. With an empty transcript, Slack is still working on it."""
        clip = self.add_file("audio_message.m4a", b"sound", "audio/mp4")
        clip.transcript = transcript
        return await self._write(user, "", channel, thread, files=(clip,))

    async def edit(self, message: Message, text: str) -> Message:
        old = self.message(message.channel, message.ts) or message
        new = self.save(replace(old, text=mrkdwn.encode(text, self.names), edited=self.new_ts()))
        await _acknowledged(*self.delivery.announce_change(old, subtype="message_changed", message=new.wire()))
        return new

    async def delete(self, message: Message) -> None:
        old = self.message(message.channel, message.ts) or message
        change: Json = {"subtype": "message_deleted", "deleted_ts": old.ts}
        if self.timeline(old.channel, old.ts):
            # Its replies need something to hang from.
            stone = self.save(
                replace(old, user="USLACKBOT", text="This message was deleted.", files=(), forwarded=None)
            )
            change = {"subtype": "message_changed", "message": stone.wire() | {"subtype": "tombstone"}}
        else:
            self.remove(old)
        await _acknowledged(*self.delivery.announce_change(old, **change))

    async def notify(self, user: str, text: str) -> Message:
        """One of Slack's own notices, in someone's DM with the app."""
        message = self.post(self.dm(user), "USLACK", text=text)
        await _acknowledged(*self.delivery.announce(message))
        return message

    async def send_event(self, event: Json, event_id: str | None = None, retry: int = 0) -> None:
        await _acknowledged(self.delivery.event(event, event_id, retry))

    async def open_home(self, user: str) -> None:
        where = {"user": user, "channel": self.dm(user), "tab": "home"}
        await self.send_event({"type": "app_home_opened", **where, "event_ts": self.new_ts()})

    async def press(self, user: str, message: Message | View, label: str, nth: int = 0) -> None:
        found = [
            (block, element)
            for block, element in controls(message.blocks)
            if element["type"] == "button" and label_of(element) == label
        ]
        if nth >= len(found):
            raise LookupError(f"No button {label!r} (nth={nth}) among {message.buttons}")
        await self.use(user, message, *found[nth])

    async def choose(self, user: str, message: Message | View, option_label: str, nth: int = 0) -> None:
        found = [
            (block, element, option["value"])
            for block, element in controls(message.blocks)
            for option in options_of(element)
            if label_of(option) == option_label
        ]
        if nth >= len(found):
            raise LookupError(f"No option {option_label!r} (nth={nth}) among {message.options}")
        await self.use(user, message, *found[nth])

    async def use(self, user: str, on: Message | View, block: Json, element: Json, value: Any = None) -> None:
        """Press a button, or set any other control to `value`."""
        action = {
            "block_id": block["block_id"],
            "action_id": element["action_id"],
            "action_ts": self.new_ts(),
        }
        if element["type"] == "button":
            action |= {key: element[key] for key in ("type", "text", "value", "style", "url") if key in element}
        else:
            action |= forms.state_of(element, value, self.names)
        where: Json
        if isinstance(on, View):
            values, _ = forms.fill(on.blocks, {}, self.names)
            where = {"container": {"type": "view", "view_id": on.id}, "view": on.wire(values)}
        else:
            where = self._clicked_message(user, on)
        await self._interact(user, {"type": "block_actions", "actions": [action], **where})

    async def submit(self, user: str, values: Mapping[str, Any]) -> dict[str, str]:
        """Fill the open modal's inputs, by block id or label, and submit. Returns the errors by block id."""
        if not (view := self.modal(user)):
            raise LookupError(f"{user} has no modal open")
        state, errors = forms.fill(view.blocks, values, self.names)
        if errors:
            return errors
        ack = await self._interact(user, {"type": "view_submission", "view": view.wire(state)})
        # The app may have opened another modal meanwhile, which stays.
        others = [other for other in self.modals[user] if other.id != view.id]
        match ack.get("response_action"):
            case "errors":
                return dict(ack["errors"])
            case "update":
                self.modals[user] = [*others, self.new_view(user, accept_view(ack["view"], "modal"), view.id)]
            case "push":
                if len(self.modals[user]) == 3:
                    raise Refusal("push_limit_reached")
                self.modals[user].append(self.new_view(user, accept_view(ack["view"], "modal")))
            case "clear":
                self.modals[user] = []
            case _:
                self.modals[user] = others
        self.changed()
        return {}

    async def command(self, user: str, line: str, channel: str | None = None) -> Message | None:
        """Run a slash command that has `should_escape` on. Returns the answer in the ack, if any."""
        if not self.grants("commands"):
            raise Refusal("missing_scope", "commands")
        typed, *rest = line.split(maxsplit=1)
        if (command := typed.lower()) not in self.commands:
            raise LookupError(f"{typed} is not a command. There is only {', '.join(sorted(self.commands))}.")
        where = self._enter(user, channel)
        payload = {
            "command": command,
            "text": mrkdwn.encode("".join(rest).strip(), self.names, label_mentions=True),
            "user_id": user,
            "user_name": self.names[user],
            "channel_id": where.id,
            "channel_name": where.name,
            "team_id": TEAM_ID,
            "api_app_id": APP_ID,
            "trigger_id": self.api.new_trigger(user),
            "response_url": self.server.new_response_url(user, where.id),
        }
        ack = await self.delivery.send("slash_commands", payload)
        return self.posts.answer(user, where.id, ack) if ack.get("text") or ack.get("blocks") else None

    async def _write(self, user: str, text: str, channel: str | None, thread: str | None, **content: Any) -> Message:
        where = self._enter(user, channel).id
        message = self.post(where, user, thread, text=mrkdwn.encode(text, self.names), **content)
        await _acknowledged(*self.delivery.announce(message))
        return message

    def _enter(self, user: str, channel: str | None) -> Channel:
        """Whoever speaks or clicks in a channel is in it, so tests can put anyone anywhere."""
        found = self.channels[channel or self.dm(user)]
        found.members.add(user)
        return found

    def _clicked_message(self, user: str, message: Message) -> Json:
        channel = self._enter(user, message.channel)
        container = {"type": "message", "message_ts": message.ts, "channel_id": channel.id}
        if message.thread:
            container["thread_ts"] = message.thread
        return {
            "container": {**container, "is_ephemeral": bool(message.only_for)},
            "channel": {"id": channel.id, "name": channel.name},
            "state": {"values": {}},
            "response_url": self.server.new_response_url(user, channel.id, message),
            # Slack does not keep ephemeral messages, so it cannot send one along.
            **({} if message.only_for else {"message": message.wire()}),
        }

    async def _interact(self, user: str, payload: Json) -> Json:
        team = self.users[user].extra.get("team_id", TEAM_ID)
        sender = {
            "user": {"id": user, "name": self.names[user], "team_id": team},
            "team": {"id": TEAM_ID, "domain": "sandbox"},
            "api_app_id": APP_ID,
            "trigger_id": self.api.new_trigger(user),
        }
        return await self.delivery.send("interactive", payload | sender)


def is_command(line: str) -> bool:
    """A slash and a name. `// a note` and `/ or` are messages."""
    return line.startswith("/") and line[1:2].isalnum()


async def _acknowledged(*deliveries: asyncio.Task[bool]) -> None:
    # Slack goes on retrying even if the caller stops waiting.
    if not all(await asyncio.shield(asyncio.gather(*deliveries))):
        raise NotAcknowledged("every retry failed")
