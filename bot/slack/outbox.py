"""The outbox: messages are queued with the change that caused them, then sent once and in order.

Slack has no idempotency key. Each post carries its entry's id as metadata, and when an attempt's outcome is
unknown, the conversation is searched for that id before anything is sent again.
"""

import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from datetime import timedelta
from typing import Any

from bot import logs, metrics
from bot.slack.blocks import Card, notice
from bot.slack.desk import Desk
from bot.slack.place import STAFF_CHANNEL, Place
from bot.tasks import PermanentFailure, Task, TryLater
from shop.storage import keys
from shop.storage.lanes import Lease, LeaseLost, created_at
from shop.storage.record import Record
from shop.storage.tx import Tx

CLOCK_SKEW_SECONDS = 300
# A private answer that comes later than this only confuses.
WHISPER_SECONDS = 300
SECOND_LOOK_AFTER = timedelta(seconds=15)
# About half an hour of tries.
MOST_FAILED_SENDS = 60
REPLACED = Card("_Replaced by a newer card._")

Drawer = Callable[[Desk, Tx, str], Awaitable[Card]]
_drawers: dict[str, tuple[type[Record], Drawer]] = {}


def live_card(name: str, record: type[Record]) -> Callable[[Drawer], Drawer]:
    """Registers how the card `name:id` is drawn from its record, whenever it is posted or redrawn."""

    def register(drawer: Drawer) -> Drawer:
        _drawers[name] = record, drawer
        return drawer

    return register


class Posted(Record):
    """Where a live card is."""

    kind = "posted"
    lifetime = timedelta(days=400)

    channel: str
    ts: str


class Outgoing(Task):
    to: Place = STAFF_CHANNEL
    # The live card that this is, or in whose thread it goes.
    about: str = ""

    @property
    def lane(self) -> str:
        # Each staff card starts a thread of its own.
        return f"out:{self.about if self.to == STAFF_CHANNEL else self.to.key}"

    def reads(self, tx: Tx) -> list[str]:
        name, _, id = self.about.partition(":")
        return [Posted.key(self.about), _drawers[name][0].key(id)] if name in _drawers else []

    async def locate(self, desk: Desk, lease: Lease) -> tuple[Tx, Posted | None]:
        if not self.about:
            return desk.store.assume(), None
        tx = await self.begin(desk, lease)
        return tx, await tx.get(Posted, self.about, guard=False)

    async def draw(self, desk: Desk, tx: Tx) -> Card:
        name, _, id = self.about.partition(":")
        return await _drawers[name][1](desk, tx, id)

    async def set_aside(self, tx: Tx, cause: str) -> None:
        if self.to == STAFF_CHANNEL:
            text = f"Slack refused a message to the staff channel ({cause}). `/desk waiting` lists what is open."
            for admin in {*tx.configured_team.admins, *tx.setup.team.admins} or {*tx.configured_team.staff}:
                Post(to=Place(user=admin), card=notice(text), is_report=True).queue(tx)
        else:
            who = f"<@{self.to.user}>" if self.to.user else f"<#{self.to.channel}>"
            Post(card=Card(f"⚠️ A message to {who} could not be delivered ({cause}).")).queue(tx)


class Post(Outgoing):
    """With a `card`, sends it (under the live card `about`, if given). Without, sends the live card itself."""

    card: Card | None = None
    broadcast: bool = False
    is_report: bool = False

    async def run(self, desk: Desk, lease: Lease) -> None:
        drawn, posted = await self.locate(desk, lease)
        channel = await desk.slack.channel_of(self.to)
        thread = posted.ts if posted and self.card else self.to.thread
        live = "" if self.card else self.about
        search = Deduplicate(channel=channel, thread=thread, entry=lease.entry_id, to=self.to, about=live)
        copies = []
        # If Slack will not let us look, a possible double is better than a loss.
        with suppress(PermanentFailure):
            copies = await search.copies(desk) if lease.retried else []

        async def record(tx: Tx) -> None:
            if live:
                await self._remember(tx, channel, ts)
                # In any other transaction, the record has changed since the card was drawn.
                if copies or tx is not drawn:
                    Redraw(to=self.to, about=live).queue(tx)
            if lease.retried:
                await search.schedule(tx)
            tx.finish()

        async with search.if_overtaken(desk):
            ts = copies[0] if copies else await self._send(desk, drawn, lease, channel, thread)
            await desk.store.transact(record, lease=lease, begun=drawn)

    async def set_aside(self, tx: Tx, cause: str) -> None:
        if not self.is_report:
            await super().set_aside(tx, cause)

    async def _send(self, desk: Desk, tx: Tx, lease: Lease, channel: str, thread: str) -> str:
        card = self.card or await self.draw(desk, tx)
        lease.check()
        try:
            sent = await desk.slack.call(
                "chat.postMessage",
                channel=channel,
                thread_ts=thread or None,
                reply_broadcast=(self.broadcast and bool(thread)) or None,
                unfurl_links=False,
                unfurl_media=False,
                metadata={"event_type": "front_desk_post", "event_payload": {"id": lease.entry_id}},
                **card.fields(),
            )
        except TryLater as later:
            # Each retry follows a search that worked, so an outage of all of Slack never adds up to this.
            lease.failed_sends += later.may_have_happened
            if lease.failed_sends > MOST_FAILED_SENDS:
                raise PermanentFailure("Slack keeps failing on it") from None
            raise
        return str(sent["ts"])

    async def _remember(self, tx: Tx, channel: str, ts: str) -> None:
        if older := await tx.get(Posted, self.about):
            Supersede(to=self.to, channel=older.channel, ts=older.ts).queue(tx)
        tx.put(Posted(id=self.about, channel=channel, ts=ts))
        if self.about.startswith("case:"):
            tx.do("SET", keys.mark("card", ts), self.about, "EX", 90 * 24 * 3600)


class Redraw(Outgoing):
    async def run(self, desk: Desk, lease: Lease) -> None:
        drawn, posted = await self.locate(desk, lease)
        if not posted:
            return
        card, again = await self.draw(desk, drawn), RedrawAgain(to=self.to, about=self.about)
        # A staff card has one lane. A customer's can also be redrawn from another of their threads meanwhile.
        begun = desk.store.assume() if self.to == STAFF_CHANNEL else drawn

        async def record(tx: Tx) -> None:
            if lease.retried or tx is not begun:
                await again.schedule(tx)
            tx.finish()

        async with again.if_overtaken(desk):
            lease.check()
            await _update(desk, posted.channel, posted.ts, card)
            await desk.store.transact(record, lease=lease, begun=begun)


class Supersede(Outgoing):
    """A live card was posted again, so its older copy must not go on showing stale facts."""

    channel: str
    ts: str

    async def run(self, desk: Desk, lease: Lease) -> None:
        await _update(desk, self.channel, self.ts, REPLACED)


class SecondLook(Outgoing):
    """Puts right a write that reached Slack late: after its timeout, or from a process that was frozen."""

    async def schedule(self, tx: Tx) -> None:
        tx.wake(str(self), tx.now + SECOND_LOOK_AFTER)

    @asynccontextmanager
    async def if_overtaken(self, desk: Desk) -> AsyncIterator[None]:
        try:
            yield
        except LeaseLost:
            await desk.store.transact(self.schedule)
            raise

    async def set_aside(self, tx: Tx, cause: str) -> None:
        """The message itself was delivered."""


class RedrawAgain(SecondLook):
    async def apply(self, tx: Tx) -> None:
        Redraw(to=self.to, about=self.about).queue(tx)


class Deduplicate(SecondLook):
    channel: str
    thread: str
    entry: str

    async def copies(self, desk: Desk) -> list[str]:
        found, cursor = [], None
        while cursor != "":
            page = await desk.slack.call(
                "conversations.replies" if self.thread else "conversations.history",
                channel=self.channel,
                ts=self.thread or None,
                oldest=str(created_at(self.entry) - CLOCK_SKEW_SECONDS),
                include_all_metadata="true",
                limit=200,
                cursor=cursor,
            )
            found += [message["ts"] for message in page["messages"] if _entry_of(message) == self.entry]
            cursor = page.get("response_metadata", {}).get("next_cursor", "")
        return sorted(found)

    async def run(self, desk: Desk, lease: Lease) -> None:
        copies = await self.copies(desk)
        _, posted = await self.locate(desk, lease)
        # Every process that looks must choose the same survivor.
        keep = posted.ts if posted and posted.ts in copies else min(copies, default="")
        for ts in copies:
            if ts != keep:
                await desk.slack.call("chat.delete", channel=self.channel, ts=ts)
                metrics.FAILURES.labels("doubled_post").inc()
                logs.log.warning("deleted a doubled post", channel=self.channel, ts=ts)
        if posted and copies and posted.ts > copies[-1]:
            # A newer card has come since, and the copy that it replaced may not be the survivor.
            await _update(desk, self.channel, keep, REPLACED)


class React(Outgoing):
    """Ticks a staff member's reply. It queues behind the relay to the customer, so a tick means "sent"."""

    channel: str
    ts: str

    async def run(self, desk: Desk, lease: Lease) -> None:
        await desk.slack.try_call("reactions.add", channel=self.channel, timestamp=self.ts, name="white_check_mark")


class Whisper(Task):
    """An answer that only one person sees, by the response URL of their press or else in the channel."""

    user: str
    card: Card
    where: Place = Place()
    response_url: str = ""
    replace: bool = False

    @property
    def lane(self) -> str:
        return f"whisper:{self.user}"

    async def run(self, desk: Desk, lease: Lease) -> None:
        if time.time() - created_at(lease.entry_id) > WHISPER_SECONDS:
            return
        message = self.card.fields() | ({"thread_ts": self.where.thread} if self.where.thread else {})
        if self.response_url:
            options = {"response_type": "ephemeral", "replace_original": self.replace}
            await desk.slack.respond(self.response_url, message | options)
        else:
            channel = await desk.slack.channel_of(self.where)
            await desk.slack.call("chat.postEphemeral", channel=channel, user=self.user, **message)


async def _update(desk: Desk, channel: str, ts: str, card: Card) -> None:
    try:
        # Blocks are always sent, or Slack would keep the old ones, buttons and all.
        await desk.slack.call("chat.update", channel=channel, ts=ts, **Card(card.text, card.as_blocks()).fields())
    except PermanentFailure as refusal:
        if str(refusal) != "message_not_found":
            raise


def _entry_of(message: dict[str, Any]) -> object:
    return (message.get("metadata") or {}).get("event_payload", {}).get("id")
