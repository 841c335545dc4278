"""Copies of one person's words, posted for another. They follow the original when it is edited or deleted."""

import re
from collections.abc import Sequence

from bot.conversation import memory
from bot.slack.blocks import LONGEST_TEXT, Card, card, in_messages, prose, verbatim
from bot.slack.desk import Desk
from bot.slack.names import with_names
from bot.slack.outbox import Edit, Outgoing, Post, StaffReply
from bot.slack.place import Place
from bot.slack.text import mention
from shop.storage import keys
from shop.storage.lanes import Lease, unique_id
from shop.storage.record import Record
from shop.storage.tx import Tx

DELETED = Card("_This message was deleted._")
CUT = Card("_This part was edited out._")
CHANGED = Card("_This message has just been changed._")
# As `memory.as_written` marks one.
_AUTHOR = re.compile(r"^Customer: \[([UW][A-Z0-9]+)\] ", re.MULTILINE)


class Relayed(Record):
    """Where the copies of one message are. It holds none of the words."""

    kind = "relayed"
    lifetime = memory.LIFETIME

    to: Place
    about: str = ""
    # The channel and timestamp of each part that has been posted.
    posted: dict[int, tuple[str, str]] = {}
    # For a copy of a whole conversation: its last message.
    until: str = ""


def id_of(author: str, ts: str) -> str:
    return f"{author}/{ts}"


def for_customer(by: str, text: str, *, edited: bool = False) -> list[Card]:
    heading = Card(f"*{mention(by)} from the workshop{' (edited)' if edited else ''}:*")
    return in_messages(prose(text).after(heading)) if text else []


def for_staff(opening: str, text: str) -> list[Card]:
    return [
        card("Continued:" if first else opening, verbatim(text[first : first + LONGEST_TEXT]))
        for first in range(0, len(text), LONGEST_TEXT)
    ]


def so_far(thread: memory.Thread, until: str = "") -> list[Card]:
    """Where several people wrote, each line has its author as a mention, which becomes a name when it is sent."""
    return for_staff("The conversation so far:", _AUTHOR.sub(r"@\1: ", thread.transcript(until=until)))


async def send(tx: Tx, relayed: Relayed, cards: Sequence[Card], reply: StaffReply | None = None) -> None:
    await tx.get(Relayed, relayed.id)
    tx.put(relayed)
    tx.do("DEL", _latest_revision(relayed.id))
    for part, each in enumerate(cards):
        Copy(to=relayed.to, about=relayed.about, card=each, of=relayed.id, part=part, reply=reply).queue(tx)


def revise(tx: Tx, relayed: Relayed, cards: Sequence[Card]) -> None:
    """With no cards, the original was deleted."""
    revision = unique_id()
    tx.set_text(_latest_revision(relayed.id), revision, memory.LIFETIME)
    Recopy(to=relayed.to, about=relayed.about, of=relayed.id, revision=revision, cards=list(cards)).queue(tx)


def _latest_revision(id: str) -> str:
    return keys.mark("revised", id)


class Copy(Post):
    of: str
    part: int = 0
    revision: str = ""

    async def worded(self, desk: Desk, card: Card) -> Card:
        """Words that were taken back while they waited are never posted: a notification cannot be rewritten."""
        key = _latest_revision(self.of)
        latest = await (await desk.store.begin([key])).text(key) or self.revision
        return await with_names(desk.slack, card) if latest == self.revision else CHANGED

    async def delivered(self, tx: Tx, channel: str, ts: str) -> None:
        if relayed := await tx.get(Relayed, self.of):
            relayed.posted[self.part] = channel, ts
            tx.put(relayed)


class Recopy(Outgoing):
    """Queues behind the copies, so that it knows where they were posted."""

    of: str
    revision: str = ""
    cards: list[Card] = []

    async def apply(self, tx: Tx) -> None:
        relayed = await tx.get(Relayed, self.of)
        if not relayed or await tx.text(_latest_revision(self.of)) != self.revision:
            return
        for part, (channel, ts) in relayed.posted.items():
            now = self.cards[part] if part < len(self.cards) else CUT if self.cards else DELETED
            Rewrite(to=self.to, about=self.about, channel=channel, ts=ts, card=now).queue(tx)
        for part, each in enumerate(self.cards):
            if part not in relayed.posted:
                Copy(to=self.to, about=self.about, card=each, of=self.of, part=part, revision=self.revision).queue(tx)


class Rewrite(Edit):
    channel: str
    ts: str
    card: Card

    @property
    def lane(self) -> str:
        return f"rewrite:{self.channel}/{self.ts}"

    async def run(self, desk: Desk, lease: Lease) -> None:
        await self.show(desk, lease, self.channel, self.ts, await with_names(desk.slack, self.card))

    async def set_aside(self, tx: Tx, cause: str) -> None:
        reader = mention(self.to.user) if self.to.user else f"<#{self.channel}>"
        warning = f"⚠️ A message was edited or deleted, but {reader} still sees the old words ({cause})."
        Post(about=self.about, card=Card(warning)).queue(tx)
