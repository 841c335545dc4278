"""Stores a message before Slack is told that we have it. One that is not ready to be answered waits its turn."""

import asyncio
import time
from dataclasses import replace
from datetime import timedelta
from functools import partial
from weakref import WeakValueDictionary

from bot.listeners import catch_up, messages
from bot.listeners.catch_up import ONLY, Gap
from bot.listeners.heard import Event, Heard, is_being_transcribed, read, transcript_of
from bot.listeners.history import History
from bot.listeners.lookout import Lookout
from bot.slack.desk import Desk
from bot.slack.place import Place
from bot.tasks import PermanentFailure, Task, TryLater
from shop.storage import keys
from shop.storage.lanes import Lease, created_at
from shop.storage.tx import Tx

# Past these, an answer matters more than its order, or than a clip's words.
SECONDS_FOR_HISTORY = 5
SECONDS_FOR_A_TRANSCRIPT = 20
SECONDS_BETWEEN_LOOKS_AT_A_CLIP = 2
MARKS_LAST = timedelta(days=1)


class MessageListener:
    def __init__(self, desk: Desk, lookout: Lookout) -> None:
        self.desk = desk
        self.lookout = lookout
        self._in_order: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    async def hear(self, event: Event) -> None:
        if not (heard := read(event, self.desk.slack.identity["user_id"])):
            return
        wanted = [*messages.reads(self.desk, heard), Gap.key(ONLY), _last_held(heard.place)]
        # Events are handled concurrently. These keep a thread's in order, and a customer's count exact.
        async with self._lock(heard.place.key), self._lock(heard.user):
            try:
                await self.lookout.report()
                await self.desk.store.transact(partial(self._take_or_hold, heard), wanted)
            except Exception:
                self.lookout.lapse()
                raise

    def _lock(self, name: str) -> asyncio.Lock:
        return self._in_order.setdefault(name, asyncio.Lock())

    async def _take_or_hold(self, heard: Heard, tx: Tx) -> None:
        gap, place = await tx.get(Gap, ONLY, guard=False), heard.place
        heard = gap.marked(heard) if gap else heard
        # A channel's top-level message starts a conversation, so nothing can come before it.
        follows_others = heard.is_reply or not place.shared
        unread = gap and follows_others and await tx.text(_read_in(place), guard=False) != gap.number
        # A turn in hand must see a change at once.
        urgent = heard.version and not heard.untranscribed and await tx.text(heard.seen)
        if not urgent and (unread or heard.untranscribed or await tx.text(_last_held(place), guard=False)):
            held = Held(heard=heard)
            held.queue(tx)
            tx.set_text(_last_held(place), held.name, MARKS_LAST)
            if heard.version:
                tx.set_text(_changed_while_held(heard), "1", MARKS_LAST)
        else:
            await messages.take(self.desk, heard, tx)


class Held(Task):
    """A message that waits for those that its conversation may have missed, or for a voice clip's words."""

    heard: Heard

    @property
    def lane(self) -> str:
        return f"held:{self.heard.place.key}"

    @property
    def name(self) -> str:
        return self.heard.version or self.heard.ts

    async def run(self, desk: Desk, lease: Lease) -> None:
        place = self.heard.place
        heard = await self._transcribed(desk, lease)
        tx = await desk.store.begin([Gap.key(ONLY), _read_in(place)])
        gap = await tx.get(Gap, ONLY)
        if gap and await tx.text(_read_in(place)) != gap.number:
            with catch_up.unless_unreadable(place):
                await catch_up.take_missed(desk, lease, gap, await self._missed(desk, gap, heard))

        async def work(tx: Tx) -> None:
            if heard.version or not await tx.text(_changed_while_held(heard)):
                await messages.take(desk, heard, tx)
            # Even if Slack would not show its history: the order is lost by now, so more waiting would gain nothing.
            if gap:
                tx.set_text(_read_in(place), gap.number, MARKS_LAST)
            if await tx.text(_last_held(place)) == self.name:
                tx.do("DEL", _last_held(place))
            tx.finish()

        await desk.store.transact(work, [*messages.reads(desk, heard), _last_held(place)], lease=lease)

    async def set_aside(self, tx: Tx, cause: str) -> None:
        await messages.said(self.heard).set_aside(tx, cause)

    async def _missed(self, desk: Desk, gap: Gap, heard: Heard) -> list[Heard]:
        """Nothing if Slack will not say. The catch-up comes to this conversation in any case."""
        try:
            async with asyncio.timeout(SECONDS_FOR_HISTORY):
                missed = (await History(desk.slack, gap.since).of(heard.place)).messages
        except (TryLater, TimeoutError):
            return []
        # Slack's retry of an old message can be the first to arrive. It keeps its place among the others.
        return [heard if each.ts == heard.ts and each.version <= heard.version else each for each in missed]

    async def _transcribed(self, desk: Desk, lease: Lease) -> Heard:
        words = [self.heard.text]
        may_wait = time.time() - created_at(lease.entry_id) < SECONDS_FOR_A_TRANSCRIPT
        for id in self.heard.untranscribed:
            try:
                clip = (await desk.slack.call("files.info", file=id))["file"]
            except (TryLater, PermanentFailure):
                continue
            if may_wait and is_being_transcribed(clip):
                raise TryLater(SECONDS_BETWEEN_LOOKS_AT_A_CLIP)
            words.append(transcript_of(clip))
        return replace(self.heard, text="\n\n".join(filter(None, words)))


def _last_held(place: Place) -> str:
    """While it exists, the conversation's new messages queue behind the one that it names."""
    return keys.mark("held", place.key)


def _changed_while_held(heard: Heard) -> str:
    """The change is further down the lane, and stands in for the message."""
    return keys.mark("changed", heard.place.channel, heard.ts)


def _read_in(place: Place) -> str:
    """Names the last gap in which the conversation's history was read for a new message."""
    return keys.mark("caught-up", place.key)
