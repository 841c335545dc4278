"""The outbox: messages are queued with the change that caused them, then sent once and in order."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from datetime import timedelta
from functools import partial
from typing import NamedTuple

from bot.slack import blocks, live, once
from bot.slack.blocks import Card, divider, notice
from bot.slack.desk import Desk
from bot.slack.failures import CHANNEL_CLOSED, PLACE_CLOSED, KeepsFailing, ShutOut
from bot.slack.live import Drawing, Posted, Preface
from bot.slack.once import REPLACED, Deduplicate, SecondLook
from bot.slack.place import STAFF_CHANNEL, Place
from bot.slack.text import escape, mention
from bot.tasks import PermanentFailure, Task
from shop.storage import keys
from shop.storage.lanes import Lease
from shop.storage.tx import Sources, Tx

EDIT_AGAIN_AFTER = timedelta(minutes=2)
# Trouble that has been quiet for this long is news again.
TROUBLE_LASTS = timedelta(minutes=5)
HEAR_REPLIES_SECONDS = 90 * 24 * 3600


class StaffReply(NamedTuple):
    """What a member of staff wrote under a card, for the customer."""

    card: str
    ts: str


class Outgoing(Task):
    to: Place = STAFF_CHANNEL
    # The live card that this is, or in whose thread it goes.
    about: str = ""
    # Whom it is for, in a channel. They get it by DM if the desk can no longer write there.
    customer: str = ""
    # What it relays, if anything.
    reply: StaffReply | None = None

    @property
    def lane(self) -> str:
        # Each staff card starts a thread of its own.
        return f"out:{self.about if self.to == STAFF_CHANNEL else self.to.key}"

    def reads(self, tx: Tx) -> list[str]:
        name, _, id = self.about.partition(":")
        # A command such as `frontdesk import` queues cards, but knows no kinds and leaves the drawing to a desk.
        if not (kind := live.KINDS.get(name)):
            return []
        return [Posted.key(self.about), *([kind.record.key(id)] if kind.record else [])]

    async def locate(self, desk: Desk, lease: Lease) -> tuple[Tx, Posted | None]:
        if not self.about:
            return desk.store.assume(), None
        tx = await self.begin(desk, lease)
        return tx, await tx.get(Posted, self.about, guard=False)

    async def set_aside(self, tx: Tx, cause: str) -> None:
        if self.to == STAFF_CHANNEL:
            _tell_admins(tx, f"Slack refused a message to the staff channel ({cause}).")
        else:
            self.tell_staff(tx, "A message", cause)

    def tell_staff(self, tx: Tx, what: str, cause: str) -> None:
        user = self.to.user or self.customer
        who = mention(user) if user else f"<#{self.to.channel}>"
        text = f"⚠️ {what} to {who} could not be delivered ({escape(cause)}). Please reach them another way."
        Post(about=self.reply.card if self.reply else "", card=Card(text)).queue(tx)
        if self.reply:
            tx.set_text(undelivered(self.reply.ts), "1", timedelta(days=1))

    @asynccontextmanager
    async def or_by_dm(self, desk: Desk, lease: Lease) -> AsyncIterator[None]:
        async def redirect(tx: Tx) -> None:
            dm = Place(user=self.customer)
            if await _is_news(tx, "closed", self.to.key, self.customer):
                Post(to=dm, card=Card(f"I can’t write in your thread in <#{self.to.channel}>, so here it is:")).queue(
                    tx
                )
            self.model_copy(update={"to": dm}).queue(tx)
            tx.finish()

        try:
            yield
        except PermanentFailure as refusal:
            if not (self.customer and self.to.shared and str(refusal) in PLACE_CLOSED):
                raise
            await desk.store.transact(redirect, lease=lease)


class Post(Outgoing):
    """With a `card`, sends it (under the live card `about`, if given). Without, sends the live card itself."""

    card: Card | None = None
    # Goes above the live card, in its message.
    preface: Card | None = None
    broadcast: bool = False
    # Nobody is told if it cannot be delivered.
    is_report: bool = False
    # The card that it goes under was missing, and has been queued ahead of it.
    card_restored: bool = False

    def queue(self, tx: Tx) -> None:
        if not self.card:
            super().queue(tx)
            return
        for fixed, ref in live.split(self.card):
            # The live card needs room too.
            above = fixed if ref and fixed and blocks.length(fixed.blocks) <= blocks.MOST_CHARACTERS // 2 else None
            for message in blocks.in_messages(fixed) if fixed and not above else ():
                Task.queue(self.model_copy(update={"card": message}), tx)
            if ref:
                Task.queue(self.model_copy(update={"card": None, "about": ref, "preface": above}), tx)

    async def run(self, desk: Desk, lease: Lease) -> None:
        begun, posted = await self.locate(desk, lease)
        if await self.is_stale(desk, begun):
            return
        channel = await desk.slack.channel_of(self.to)
        under_a_card = self.card and self.about and self.to == STAFF_CHANNEL
        if under_a_card and not (posted and posted.channel == channel) and not self.card_restored:
            await desk.store.transact(self._restore_card, lease=lease)
            return
        async with waiting_for_staff_channel(desk, channel), self.or_by_dm(desk, lease):
            await self._post(desk, lease, begun, posted, channel)

    async def is_stale(self, desk: Desk, tx: Tx) -> bool:
        """Whether it has waited so long that it is better dropped."""
        return False

    async def worded(self, desk: Desk, card: Card) -> Card:
        return card

    async def delivered(self, tx: Tx, channel: str, ts: str) -> None:
        """Runs in the commit that takes it off its lane."""

    async def set_aside(self, tx: Tx, cause: str) -> None:
        if not self.is_report:
            await super().set_aside(tx, cause)

    async def _restore_card(self, tx: Tx) -> None:
        """Slack refused the card, or the staff channel is now another."""
        RestoreCard(about=self.about).queue(tx)
        self.model_copy(update={"card_restored": True}).queue(tx)
        tx.finish()

    async def _post(self, desk: Desk, lease: Lease, begun: Tx, posted: Posted | None, channel: str) -> None:
        thread = posted.ts if posted and self.card else self.to.thread
        ref = "" if self.card else self.about
        search = Deduplicate(channel=channel, thread=thread, entry=lease.entry_id, about=ref)
        copies = await search.before_resending(desk, lease) if lease.retried else []
        drawing = Drawing(self.card, Sources()) if self.card else await live.draw(desk, begun, ref)

        async def record(tx: Tx) -> None:
            if ref:
                unsure = live.follow(tx, await self._take_place(tx, channel, ts), drawing, Redraw(about=ref))
                # In any other transaction, a record has changed since the card was drawn.
                if copies or unsure or tx is not begun:
                    Redraw(about=ref, always=bool(copies)).queue(tx)
            if self.to == STAFF_CHANNEL and not thread:
                tx.do("SET", card_at(ts), ref or "notice", "EX", HEAR_REPLIES_SECONDS)
            if lease.retried:
                await search.schedule(tx)
            await self.delivered(tx, channel, ts)
            tx.finish()

        async with search.if_overtaken(desk):
            card = await self.worded(desk, drawing.card.after(self.preface))
            send = partial(once.post, desk, lease, card, channel, thread, broadcast=self.broadcast)
            with desk.slack.patience.with_post(lease):
                ts = copies[0] if copies else await send()
            await desk.store.transact(record, lease=lease, begun=begun)

    async def _take_place(self, tx: Tx, channel: str, ts: str) -> Posted:
        """Makes this copy the one that is kept up."""
        posted = await tx.get(Posted, self.about) or Posted(id=self.about, channel=channel, ts=ts)
        older = await tx.get(Preface, self.about) if posted.has_preface else None
        if (posted.channel, posted.ts) != (channel, ts):
            Supersede(
                about=self.about, channel=posted.channel, ts=posted.ts, preface=older.card if older else None
            ).queue(tx)
        if self.preface:
            live.keep_preface(tx, Preface(id=self.about, card=self.preface), self.to.key)
        elif older:
            tx.delete(older)
        posted.channel, posted.ts, posted.has_preface = channel, ts, bool(self.preface)
        return posted


class RestoreCard(Post):
    """Posts a live card, unless it is in the staff channel by now."""

    # The copy that was found to be deleted.
    gone: str = ""

    async def is_stale(self, desk: Desk, tx: Tx) -> bool:
        posted = await tx.get(Posted, self.about, guard=False)
        return bool(posted and posted.channel == desk.slack.staff_channel and posted.ts != self.gone)


class Edit(Outgoing):
    """A live card's edits have a lane of their own, so Slack's low limit on edits holds up no new message."""

    @property
    def lane(self) -> str:
        return str(Redraw(about=self.about))

    async def set_aside(self, tx: Tx, cause: str) -> None:
        # Anyone's Home tab is drawn afresh when they open it.
        posted = await tx.get(Posted, self.about, guard=False)
        if posted and posted.ts and await _is_news(tx, "edits"):
            text = f"⚠️ Slack is not letting me update cards ({cause}), so some may be out of date."
            Post(card=notice(f"{text} `/desk waiting` and `/desk find` show how things stand.")).queue(tx)

    @asynccontextmanager
    async def or_later(self, desk: Desk, lease: Lease, again: Task) -> AsyncIterator[None]:
        async def put_off(cause: str, tx: Tx) -> None:
            await self.set_aside(tx, cause)
            tx.wake(str(again), tx.now + EDIT_AGAIN_AFTER)
            tx.finish()

        try:
            yield
        except KeepsFailing as failure:
            await desk.store.transact(partial(put_off, str(failure)), lease=lease)

    async def show(self, desk: Desk, lease: Lease, channel: str, ts: str, card: Card) -> bool:
        """Returns whether the message is still there to be seen to."""
        try:
            with desk.slack.patience.with_file_or_edit(lease):
                async with waiting_for_staff_channel(desk, channel):
                    return await once.update(desk, channel, ts, card)
        except PermanentFailure as refusal:
            if str(refusal) in PLACE_CLOSED:
                return False
            raise


class Redraw(Edit):
    """Brings a live card into line with its records. Slack is called only if it now looks different."""

    # What Slack shows is in doubt, or someone is waiting to see it.
    always: bool = False
    # Tops a Home tab until the next change.
    banner: Card | None = None

    async def run(self, desk: Desk, lease: Lease) -> None:
        async with self.or_later(desk, lease, RedrawAgain(about=self.about)):
            await self._redraw(desk, lease)

    async def _redraw(self, desk: Desk, lease: Lease) -> None:
        begun, posted = await self.locate(desk, lease)
        if not posted:
            return
        drawing, again = await live.draw(desk, begun, self.about), RedrawAgain(about=self.about)
        differs = self.always or lease.retried or drawing.digest != posted.digest
        if not (differs or drawing.sources.until or drawing.sources.keys != set(posted.watches)):
            return

        async def record(tx: Tx) -> None:
            latest = await tx.get(Posted, self.about)
            # A copy that was posted meanwhile looks after itself.
            if latest and latest.ts == posted.ts:
                watched = latest.watches
                unsure = live.follow(tx, latest, drawing, Redraw(about=self.about))
                tx.unguard(watched)
                if unsure or tx is not begun:
                    Redraw(about=self.about).queue(tx)
                # Staff answer the customer under such a card, so while it has buttons it must be there.
                if gone and live.kind_of(self.about)[0].hears_replies and drawing.card.has_buttons:
                    RestoreCard(about=self.about, gone=posted.ts).queue(tx)
            if lease.retried:
                await again.schedule(tx)
            tx.finish()

        async with again.if_overtaken(desk):
            lease.check()
            gone = differs and not await self._show(desk, lease, begun, posted, drawing.card)
            await desk.store.transact(record, lease=lease, begun=begun)

    async def _show(self, desk: Desk, lease: Lease, tx: Tx, posted: Posted, card: Card) -> bool:
        if posted.ts:
            preface = await tx.get(Preface, self.about) if posted.has_preface else None
            whole = card.after(preface.card if preface else None)
            return await self.show(desk, lease, posted.channel, posted.ts, whole)
        top = [*self.banner.as_blocks(), divider()] if self.banner else []
        view = {"type": "home", "blocks": [*top, *card.as_blocks()]}
        with desk.slack.patience.with_file_or_edit(lease):
            await desk.slack.call("views.publish", user_id=posted.channel, view=view)
        return True


class Supersede(Edit):
    """A live card was posted again, so its older copy must not go on showing stale facts."""

    channel: str
    ts: str
    preface: Card | None = None

    def reads(self, tx: Tx) -> list[str]:
        return []

    async def run(self, desk: Desk, lease: Lease) -> None:
        # A timer must hold no customer's words, since nothing could erase them.
        again = self.model_copy(update={"preface": None})

        async def look_again(tx: Tx) -> None:
            tx.wake(str(again), tx.now + once.SECOND_LOOK_AFTER)

        async with self.or_later(desk, lease, again):
            await self.show(desk, lease, self.channel, self.ts, REPLACED.after(self.preface))
        # A redraw whose outcome is unknown may yet land on this copy.
        if await desk.store.redis.zscore(keys.TIMERS, str(RedrawAgain(about=self.about))):
            await desk.store.transact(look_again)


class RedrawAgain(SecondLook):
    async def apply(self, tx: Tx) -> None:
        Redraw(about=self.about, always=True).queue(tx)


@asynccontextmanager
async def waiting_for_staff_channel(desk: Desk, channel: str) -> AsyncIterator[None]:
    """What is for staff has nowhere else to go, so it waits until the desk is let back in."""

    async def warn(code: str, tx: Tx) -> None:
        if await _is_news(tx, "staff-channel"):
            fix = "Type `/invite @Front Desk` there, or run `frontdesk doctor`. Its messages wait until then."
            _tell_admins(tx, f"I can’t write in the staff channel ({code}). {fix}")

    try:
        yield
    except PermanentFailure as refusal:
        if channel != desk.slack.staff_channel or str(refusal) not in CHANNEL_CLOSED:
            raise
        await desk.store.transact(partial(warn, str(refusal)))
        raise ShutOut from None


def card_at(ts: str) -> str:
    """Names what the desk posted in the staff channel at that time, so that a reply under it is understood."""
    return keys.mark("card", ts)


def undelivered(reply_ts: str) -> str:
    return keys.mark("undelivered", reply_ts)


def _tell_admins(tx: Tx, text: str) -> None:
    card = notice(f"{text} `/desk waiting` lists what is open.")
    for admin in {*tx.configured_team.admins, *tx.setup.team.admins} or {*tx.configured_team.staff}:
        Post(to=Place(user=admin), card=card, is_report=True).queue(tx)


async def _is_news(tx: Tx, *trouble: str) -> bool:
    """True once for each spell of it."""
    mark = keys.mark("trouble", *trouble)
    known = await tx.text(mark)
    tx.set_text(mark, "1", TROUBLE_LASTS)
    return not known
