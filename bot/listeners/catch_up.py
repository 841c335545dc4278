"""Slack gives up on an event after a few minutes. After an outage, the desk reads what it missed from the history."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import replace
from datetime import timedelta
from functools import partial

from redis import RedisError

from bot import logs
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
from shop.storage.lanes import Lease, LeaseLost, unique_id
from shop.storage.record import Record
from shop.storage.tx import Tx

# The id of records that a shop has one of.
ONLY = "desk"
# Slack allows 50 reads of a history a minute, and the outbox needs a few.
CALLS_A_MINUTE = 40
# Events were on their way when the desk last listened, and its clock is not Slack's.
MARGIN_SECONDS = 60
# Listed apart, since an app may have the scope for one and not the other.
KINDS_OF_CONVERSATION = ["public_channel,private_channel", "im"]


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
        return float(heard.ts) > max(self.since, self.last_heard) or heard.age < REMEMBER_SEEN - timedelta(minutes=10)


class Backlog(Record):
    """What is still to be read. It is kept apart from the gap, which every message loads."""

    kind = "backlog"
    lifetime = memory.LIFETIME

    gap: str = ""
    # In the order in which they will be read.
    places: list[Place] = []
    # The kinds of conversation that Slack has yet to list.
    unlisted: list[str] = []
    calls_this_minute: int = 0


async def begin(tx: Tx, last_listened: float, *, is_long: bool) -> None:
    now = time.time()
    since = max(
        last_listened - MARGIN_SECONDS, now - memory.LIFETIME.total_seconds(), await messages.first_listened(tx)
    )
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


async def take_missed(desk: Desk, lease: Lease, gap: Gap, found: list[Heard]) -> None:
    async def take(batch: list[Heard], tx: Tx) -> None:
        # A longer outage may have been added to it since this reading began.
        latest = await tx.get(Gap, ONLY) or gap
        for heard in batch:
            await messages.take(desk, latest.marked(heard), tx)

    missed = [heard for heard in map(gap.marked, found) if heard.maybe_missed or heard.version]
    # A reply by staff takes a channel's thread over. In one commit, that comes before the desk can answer.
    staff_replied = any(
        each.place.shared and each.is_reply and desk.store.assume().is_staff(each.user) for each in missed
    )
    for batch in [missed] if staff_replied else [[heard] for heard in missed]:
        wanted = [Gap.key(ONLY), *(key for heard in batch for key in messages.reads(desk, heard))]
        # A restore ends the lease, and with it this reading.
        await desk.store.transact(partial(take, batch), wanted, lease=lease)


@contextmanager
def unless_unreadable(place: Place) -> Iterator[None]:
    """A history that is refused, or that holds something unforeseen, must keep no other message waiting."""
    try:
        yield
    except (TryLater, LeaseLost, RedisError):
        raise
    except PermanentFailure as refusal:
        log.warning("could not catch up on a conversation", channel=place.channel, code=str(refusal))
    except Exception as error:
        logs.failure("could not catch up on a conversation", error, channel=place.channel)


class CatchUp(Task):
    """Reads for as long as a minute's calls last, and sets a timer for the rest."""

    async def run(self, desk: Desk, lease: Lease) -> None:
        tx = await desk.store.begin([Gap.key(ONLY), Backlog.key(ONLY)], lease)
        if not (gap := await tx.get(Gap, ONLY)):
            return
        backlog, history = await tx.get(Backlog, ONLY) or Backlog(id=ONLY), History(desk.slack, gap.since)
        history.calls = backlog.calls_this_minute
        if backlog.gap != gap.number:
            # What an earlier outage left unread comes before the rest, or frequent ones would never let it be reached.
            backlog.places = _once_each([*await _known_places(desk, tx), *backlog.places])
            backlog.gap, backlog.unlisted = gap.number, list(KINDS_OF_CONVERSATION)
        try:
            # Known conversations need not wait for a list.
            with suppress(TryLater) if backlog.places else nullcontext():
                await _list_others(backlog, history)
            while backlog.places and history.calls < CALLS_A_MINUTE:
                lease.check()
                await _read_next(desk, lease, gap, backlog, history)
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
        if gap.number == backlog.gap and not (backlog.places or backlog.unlisted):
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


async def _read_next(desk: Desk, lease: Lease, gap: Gap, backlog: Backlog, history: History) -> None:
    place, *rest = backlog.places
    has_news: dict[Place, bool] = {}
    try:
        with unless_unreadable(place):
            reading = await history.of(place)
            has_news = {Place(place.channel, ts): news for ts, news in reading.threads.items()}
            await take_missed(desk, lease, gap, reading.messages)
    except TryLater as later:
        if not later.seconds:
            # To the back, so that one conversation that Slack keeps failing on holds up no other.
            backlog.places = [*rest, place]
        raise
    backlog.places = [*filter(has_news.get, has_news), *(each for each in rest if each not in has_news)]


async def _list_others(backlog: Backlog, history: History) -> None:
    while backlog.unlisted:
        kind = backlog.unlisted[0]
        try:
            # A DM that the desk has never heard in is most likely new, and Slack's ids grow.
            listed = sorted(await history.conversations(kind), reverse=True)
            backlog.places = _once_each([*backlog.places, *map(Place, listed)])
        except PermanentFailure as refusal:
            log.warning("catching up only on known conversations; run `frontdesk doctor`", kind=kind, code=str(refusal))
        backlog.unlisted.remove(kind)


async def _known_places(desk: Desk, tx: Tx) -> list[Place]:
    """Where anyone wrote lately, and where there is open work, however long ago it began."""
    recent = await tx.redis.zrange(keys.CONVERSATIONS, 0, -1, desc=True)
    expected = await tx.redis.zrange(keys.EXPECTED_BOOKINGS, 0, -1)
    open_jobs = [*_decoded(expected), *await tx.members(keys.BIKES_IN_THE_SHOP)]
    origins = [*_decoded(recent), *(job.origin for job in await tx.many(Booking, open_jobs) if job.origin)]
    cards = await tx.many(Posted, [case.card for case in await cases.all_open(tx)])
    known = [*(Place(card.channel, card.ts) for card in cards), *map(Place.of, origins)]
    channels = [*tx.setup.help_channels, desk.slack.staff_channel, *(place.channel for place in known)]
    # Threads come last, since a channel's first page shows for most of them whether they need reading.
    threads = [Place(place.channel, place.thread) for place in known if place.thread]
    return [place for place in (*map(Place, channels), *threads) if place.channel]


def _once_each(places: list[Place]) -> list[Place]:
    return list(dict.fromkeys(places))


def _decoded(members: object) -> list[str]:
    assert isinstance(members, list)
    return [member.decode() for member in members]
