"""Slack gives up on an event after a few minutes. After an outage, the desk reads what it missed from the history."""

import time
from dataclasses import replace
from datetime import timedelta
from functools import partial

from bot.conversation import cases, memory
from bot.listeners import messages
from bot.listeners.heard import REMEMBER_SEEN, Heard
from bot.listeners.history import History
from bot.logs import log
from bot.slack.desk import Desk
from bot.slack.live import Posted
from bot.slack.place import Place
from bot.tasks import PermanentFailure, Task, TryLater
from shop.bookings import Booking
from shop.storage import keys
from shop.storage.lanes import Lease, unique_id
from shop.storage.record import Record
from shop.storage.tx import Tx

# The id of records that a shop has one of.
ONLY = "desk"
# Slack allows 50 reads of a history a minute, and the outbox needs a few.
CALLS_A_MINUTE = 40
# Events were on their way when the desk last listened, and its clock is not Slack's.
MARGIN_SECONDS = 60


class Gap(Record):
    """A time when the desk may have missed messages. It exists until they have all been read."""

    kind = "gap"
    lifetime = memory.LIFETIME

    # Changes when another outage is added to it.
    number: str
    since: float
    until: float
    # The newest message that was taken before it.
    last_heard: float
    is_long: bool

    def marked(self, heard: Heard) -> Heard:
        late = self.is_long and float(heard.ts) < self.until
        return replace(heard, in_gap=True, maybe_missed=self._may_have_missed(heard), late=late)

    def _may_have_missed(self, heard: Heard) -> bool:
        """After a day the marks on the messages that were seen have expired, and only their time can tell."""
        return float(heard.ts) > self.last_heard or heard.age < REMEMBER_SEEN - timedelta(minutes=10)


class Backlog(Record):
    """What is still to be read. It is kept apart from the gap, which every message loads."""

    kind = "backlog"
    lifetime = memory.LIFETIME

    gap: str = ""
    # Each channel, with those of its threads that the desk takes part in.
    channels: dict[str, list[str]] = {}
    # Threads that are known to need reading.
    threads: list[Place] = []
    calls_this_minute: int = 0


async def begin(tx: Tx, last_listened: float, *, is_long: bool) -> None:
    now = time.time()
    since = max(last_listened - MARGIN_SECONDS, now - memory.LIFETIME.total_seconds())
    if not (gap := await tx.get(Gap, ONLY)):
        newest = await tx.redis.zrange(keys.CONVERSATIONS, -1, -1, withscores=True)
        last_heard = float(newest[0][1]) if newest else 0
        gap = Gap(id=ONLY, number="", since=since, until=now, last_heard=last_heard, is_long=is_long)
        CatchUp().queue(tx)
    else:
        # It should be under way or have its timer, but a gap that nobody reads would never close.
        tx.do("ZADD", keys.TIMERS, "NX", (tx.now + timedelta(minutes=1)).timestamp(), str(CatchUp()))
    gap.number, gap.until, gap.is_long = unique_id(), now, gap.is_long or is_long
    tx.put(gap)


async def take_missed(desk: Desk, gap: Gap, found: list[Heard]) -> None:
    for heard in map(gap.marked, found):
        if heard.maybe_missed or heard.version:
            await desk.store.transact(partial(messages.take, desk, heard), messages.reads(desk, heard))


class CatchUp(Task):
    """Reads for as long as a minute's calls last, and sets a timer for the rest."""

    async def run(self, desk: Desk, lease: Lease) -> None:
        tx = await desk.store.begin([Gap.key(ONLY), Backlog.key(ONLY)], lease)
        if not (gap := await tx.get(Gap, ONLY)):
            return
        backlog, history = await tx.get(Backlog, ONLY) or Backlog(id=ONLY), History(desk.slack, gap.since)
        history.calls = backlog.calls_this_minute
        try:
            if backlog.gap != gap.number:
                backlog.channels, backlog.threads = await _conversations(desk, tx, history), []
                backlog.gap = gap.number
            while (backlog.threads or backlog.channels) and history.calls < CALLS_A_MINUTE:
                lease.check()
                await _read_next(desk, gap, backlog, history)
        except TryLater:
            backlog.calls_this_minute = history.calls
            await desk.store.transact(partial(_save, backlog), lease=lease)
            raise
        await desk.store.transact(partial(self._pause_or_end, backlog, history.calls), lease=lease)

    async def set_aside(self, tx: Tx, cause: str) -> None:
        """The gap stays open, so it needs another try."""
        tx.wake(str(self), tx.now + timedelta(minutes=10))

    async def _pause_or_end(self, backlog: Backlog, calls: int, tx: Tx) -> None:
        gap = await tx.need(Gap, ONLY)
        backlog.calls_this_minute = calls if calls < CALLS_A_MINUTE else 0
        await _save(backlog, tx)
        if gap.number == backlog.gap and not (backlog.threads or backlog.channels):
            tx.delete(gap)
            tx.delete(backlog)
            tx.on_commit.append(lambda: log.info("caught up", seconds_read=round(gap.until - gap.since)))
        elif calls < CALLS_A_MINUTE:
            self.queue(tx)
        else:
            tx.wake(str(self), tx.now + timedelta(minutes=1))
        tx.finish()


async def _save(backlog: Backlog, tx: Tx) -> None:
    await tx.get(Backlog, ONLY)
    tx.put(backlog)


async def _read_next(desk: Desk, gap: Gap, backlog: Backlog, history: History) -> None:
    place = backlog.threads[0] if backlog.threads else Place(next(iter(backlog.channels)))
    try:
        reading = await history.of(place)
    except PermanentFailure as refusal:
        log.warning("could not catch up on a conversation", channel=place.channel, code=str(refusal))
        _cross_off(backlog, place)
        return
    except TryLater as later:
        if not later.seconds:
            # To the back, so that one conversation that Slack keeps failing on holds up no other.
            threads = _cross_off(backlog, place)
            backlog.channels[place.channel] = [*backlog.channels.pop(place.channel, []), *threads]
        raise
    await take_missed(desk, gap, reading.messages)
    known = _cross_off(backlog, place)
    if not place.thread:
        news = dict.fromkeys(known, True) | reading.threads
        backlog.threads += [Place(place.channel, ts) for ts, has_news in news.items() if has_news]


def _cross_off(backlog: Backlog, place: Place) -> list[str]:
    """Returns the threads that the entry stood for."""
    return [backlog.threads.pop(0).thread] if place.thread else backlog.channels.pop(place.channel)


async def _conversations(desk: Desk, tx: Tx, history: History) -> dict[str, list[str]]:
    """Help channels and the latest conversations come first, and DMs that have long been quiet last."""
    channels: dict[str, list[str]] = {id: [] for id in tx.setup.help_channels}
    known = dict.fromkeys((place.channel, place.thread) for place in await _known_places(tx) if place.channel)
    for channel, thread in known:
        channels.setdefault(channel, []).extend(filter(None, [thread]))
    try:
        listed = await history.channels()
    except PermanentFailure as refusal:
        log.warning("catching up only on known conversations; run `frontdesk doctor`", code=str(refusal))
        listed = [desk.slack.staff_channel]
    # A DM that the desk has never heard in is most likely new, and Slack's ids grow.
    return channels | {id: [] for id in sorted(listed, reverse=True) if id not in channels}


async def _known_places(tx: Tx) -> list[Place]:
    """Where anyone wrote lately, and where there is open work, however long ago it began."""
    recent = await tx.redis.zrange(keys.CONVERSATIONS, 0, -1, desc=True)
    expected = await tx.redis.zrange(keys.EXPECTED_BOOKINGS, 0, -1)
    open_jobs = [*_decoded(expected), *await tx.members(keys.BIKES_IN_THE_SHOP)]
    origins = [*_decoded(recent), *(job.origin for job in await tx.many(Booking, open_jobs) if job.origin)]
    cards = await tx.many(Posted, [case.card for case in await cases.all_open(tx)])
    return [*(Place(card.channel, card.ts) for card in cards), *map(Place.of, origins)]


def _decoded(members: object) -> list[str]:
    assert isinstance(members, list)
    return [member.decode() for member in members]
