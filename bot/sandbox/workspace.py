"""The workspace's state: people, channels, messages, views and files, and a way to wait for change."""

import asyncio
import time
from bisect import bisect_left, insort
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from itertools import islice
from typing import Any, TypeVar
from urllib.parse import quote

from bot.sandbox.blocks import Json
from bot.sandbox.errors import Refusal
from bot.sandbox.things import BOT_USER, Channel, File, Message, Trace, User, View

CUSTOMER, OTHER_CUSTOMER = "U0CUSTOMER", "U0CUSTOMER2"
STAFF, OTHER_STAFF, ADMIN = "U0STAFF", "U0STAFF2", "U0ADMIN"
STAFF_CHANNEL, HELP_CHANNEL, GENERAL_CHANNEL = "C0STAFF", "C0HELP", "C0GENERAL"

_PEOPLE = {
    CUSTOMER: "Maya Chen",
    OTHER_CUSTOMER: "Tom Okafor",
    STAFF: "Ana Ruiz",
    OTHER_STAFF: "Ben Novak",
    ADMIN: "Priya Shah",
}
_POLL_SECONDS = 0.02

T = TypeVar("T")


class Workspace:
    bot_user_id = BOT_USER

    def __init__(self, scopes: Collection[str] | None) -> None:
        self.url = ""
        self.scopes = scopes
        self.users: dict[str, User] = {}
        self.channels: dict[str, Channel] = {}
        self.names: dict[str, str] = {}
        self.files: dict[str, File] = {}
        self.homes: dict[str, View] = {}
        self.modals: defaultdict[str, list[View]] = defaultdict(list)
        self.traces: list[Trace] = []
        self.calls: Counter[str] = Counter()
        self.refused: list[tuple[str, str]] = []
        self.refusal_details: list[str] = []
        self.notified: list[str] = []
        self.version = 0
        self._messages: dict[tuple[str, str], Message] = {}
        self._timelines: defaultdict[tuple[str, str | None], list[str]] = defaultdict(list)
        self._ephemerals: defaultdict[str, dict[str, Message]] = defaultdict(dict)
        self._change = asyncio.Event()
        self._microsecond = 0
        self.add_channel(HELP_CHANNEL, "bike-help")
        self.add_channel(GENERAL_CHANNEL, "general")
        self.add_channel(STAFF_CHANNEL, "workshop", private=True, members=[BOT_USER, STAFF, OTHER_STAFF, ADMIN])
        self.add_user(BOT_USER, "Front Desk", is_bot=True)
        for id, name in _PEOPLE.items():
            self.add_user(id, name, f"{name.split()[0].lower()}@example.com", is_admin=id == ADMIN)

    def add_user(self, id: str, name: str = "", email: str | None = None, **extra: Any) -> None:
        """`extra` goes into users.info as given: tz, is_restricted, another team_id."""
        self.users[id] = User(id, name or id, email, extra)
        self.names[id] = name or id
        for public in (HELP_CHANNEL, GENERAL_CHANNEL):
            self.channels[public].members.add(id)

    def add_channel(self, id: str, name: str, *, private: bool = False, members: Iterable[str] = (BOT_USER,)) -> None:
        self.channels[id] = Channel(id, name, "group" if private else "channel", set(members))
        self.names[id] = name

    def add_file(self, name: str, data: bytes, mimetype: str) -> File:
        id = self.new_id("F")
        self.files[id] = File(id, name, name, mimetype, f"{self.url}/files/{id}/{quote(name, safe='')}", data)
        return self.files[id]

    def dm(self, user: str) -> str:
        id = f"D{self.users[user].id[1:]}"
        self.channels.setdefault(id, Channel(id, "directmessage", "im", {user, BOT_USER}))
        return id

    def grants(self, scope: str) -> bool:
        return self.scopes is None or scope in self.scopes

    def messages(self, channel: str, thread: str | None = None) -> list[Message]:
        """A channel's top level, or one thread's replies, oldest first."""
        return [self._messages[channel, ts] for ts in self.timeline(channel, thread)]

    def timeline(self, channel: str, thread: str | None) -> list[str]:
        return self._timelines.get((channel, thread), [])

    def message(self, channel: str, ts: str) -> Message | None:
        """The message as it stands now."""
        return self._messages.get((channel, ts))

    def ephemerals(self, user: str) -> list[Message]:
        return list(self._ephemerals[user].values())

    def everything(self) -> list[Message]:
        """Every message anywhere, ephemeral ones included, oldest first."""
        private = [message for seen in self._ephemerals.values() for message in seen.values()]
        return sorted([*self._messages.values(), *private], key=lambda message: message.ts)

    def home(self, user: str) -> View | None:
        return self.homes.get(user)

    def modal(self, user: str) -> View | None:
        return self.modals[user][-1] if self.modals[user] else None

    def close_modal(self, user: str) -> None:
        del self.modals[user][-1:]
        self.changed()

    def trace(self, kind: str, name: str, detail: str) -> None:
        """Record a tool's "call", "result" or "pause" for the page and the terminal. `detail` is JSON."""
        self.traces.append(Trace(self.new_ts(), kind, name, detail))
        self.changed()

    def record_refusal(self, method: str, refusal: Refusal) -> None:
        self.refused.append((method, refusal.code))
        self.refusal_details.append(f"{method} refused with {refusal}")

    def post(self, channel: str, user: str, thread: str | None = None, **content: Any) -> Message:
        if thread and (parent := self.message(channel, thread)):
            thread = parent.thread or thread
        content = {"ts": self.new_ts(), **content}
        return self.save(Message(channel=channel, user=user, thread=thread, names=self.names, **content))

    def save(self, message: Message) -> Message:
        if message.only_for:
            self._ephemerals[message.only_for][message.ts] = message
        else:
            if (message.channel, message.ts) not in self._messages:
                insort(self._timelines[message.channel, message.thread], message.ts)
            self._messages[message.channel, message.ts] = message
        self.changed()
        return message

    def remove(self, message: Message) -> None:
        if message.only_for:
            self._ephemerals[message.only_for].pop(message.ts, None)
        elif self._messages.pop((message.channel, message.ts), None):
            timeline = self._timelines[message.channel, message.thread]
            del timeline[bisect_left(timeline, message.ts)]
        self.changed()

    def new_view(self, user: str, source: Json, id: str | None = None) -> View:
        self.changed()
        id, blocks = id or self.new_id("V"), source["blocks"]
        return View(id=id, user=user, hash=self.new_ts(), source=source, blocks=blocks, names=self.names)

    def new_ts(self) -> str:
        self._microsecond = max(self._microsecond + 1, time.time_ns() // 1000)
        return "{}.{:06}".format(*divmod(self._microsecond, 1_000_000))

    def new_id(self, prefix: str) -> str:
        return prefix + self.new_ts().replace(".", "")

    def changed(self) -> None:
        self.version += 1
        self._change.set()
        self._change = asyncio.Event()

    async def next_change(self) -> None:
        await self._change.wait()

    async def until(self, condition: Callable[[], T | None], timeout: float = 10) -> T:  # noqa: ASYNC109
        """The condition's value, as soon as it is truthy."""
        deadline = time.monotonic() + timeout
        while not (value := condition()):
            if time.monotonic() > deadline:
                latest = [f"{m.channel}: {m.shown!r}" for m in islice(reversed(self._messages.values()), 5)]
                lines = [
                    f"Still waiting after {timeout} s. Newest first:",
                    *latest,
                    *self.refusal_details[-5:],
                ]
                raise TimeoutError("\n".join(lines))
            with suppress(TimeoutError):
                async with asyncio.timeout(_POLL_SECONDS):
                    await self.next_change()
        return value
