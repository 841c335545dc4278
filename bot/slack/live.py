"""Live cards: the one way to show a record.

A live card is a function from the records to a `Card`. Whatever it reads is watched, and any commit that writes one
of those keys queues a redraw. So no change has to know which cards show it, and no card has to list what it shows.
"""

from collections.abc import Awaitable, Callable, Iterator
from dataclasses import dataclass
from datetime import timedelta
from hashlib import sha1

from pydantic_core import to_json

from bot.slack.blocks import Block, Card
from bot.slack.desk import Desk
from bot.tasks import Task
from shop.storage import keys
from shop.storage.record import Record
from shop.storage.tx import Sources, Tx

LIVE_FOR = timedelta(days=400)
PLACEHOLDER = "live_card"
LIVE_ONLY = ":live"
# More than this above a live card might not leave it room in the message.
MOST_BLOCKS_ABOVE = 4

Drawer = Callable[[Desk, Tx, str], Awaitable[Card]]


@dataclass(frozen=True)
class LiveCard:
    """A kind of card. One of them is known as `name:id`, and only its latest copy is kept up: the others retire."""

    name: str
    # The record that the id names, if any. It is fetched along with the card's queued work, which saves a trip.
    record: type[Record] | None
    draw: Drawer
    # Staff answer a customer in its thread, so it is posted again if it is deleted.
    hears_replies: bool = False

    def ref(self, id: str) -> str:
        return f"{self.name}:{id}"

    def of(self, id: str) -> Card:
        """Stands for the card wherever a `Card` can go, and is drawn when it is sent."""
        return Card("", [{"type": PLACEHOLDER, "ref": self.ref(id)}])


# Filled by bot/app/wiring.py.
KINDS: dict[str, LiveCard] = {}


def live_card(
    name: str, record: type[Record] | None = None, *, hears_replies: bool = False
) -> Callable[[Drawer], LiveCard]:
    return lambda draw: LiveCard(name, record, draw, hears_replies)


def kind_of(ref: str) -> tuple[LiveCard, str]:
    name, _, id = ref.partition(":")
    return KINDS[name], id


class Posted(Record):
    """Where a live card is, and what it shows there."""

    kind = "posted"
    lifetime = LIVE_FOR

    # On someone's Home tab, their id and no `ts`.
    channel: str
    ts: str
    digest: str = ""
    watches: list[str] = []
    # It has a timer, since the clock alone will change it.
    timed: bool = False
    has_preface: bool = False


class Preface(Record):
    """The words above a live card, in the same message. They may be a customer's, so they are not kept for long."""

    kind = "preface"
    lifetime = timedelta(days=30)

    card: Card


def keep_preface(tx: Tx, preface: Preface, conversation: str) -> None:
    tx.put(preface)
    tx.do("SADD", _prefaces_in(conversation), preface.id)
    tx.do("EXPIRE", _prefaces_in(conversation), int(LIVE_FOR.total_seconds()))


async def erase_prefaces(tx: Tx, conversation: str) -> None:
    for preface in await tx.many(Preface, await tx.members(_prefaces_in(conversation))):
        tx.delete(preface)
    tx.do("DEL", _prefaces_in(conversation))


@dataclass(frozen=True)
class Drawing:
    card: Card
    sources: Sources

    @property
    def digest(self) -> str:
        return sha1(to_json(self.card)).hexdigest()[:16]


async def draw(desk: Desk, tx: Tx, ref: str) -> Drawing:
    kind, id = kind_of(ref)
    with tx.tracking() as sources:
        return Drawing(await kind.draw(desk, tx, id), sources)


async def as_it_stands(desk: Desk, card: Card) -> Card:
    """Slack does not let a private answer be kept up, so any live card in one is drawn once."""
    whole = None
    for fixed, ref in split(card):
        if fixed:
            whole = fixed.after(whole)
        if ref:
            whole = (await draw(desk, await desk.store.begin(), ref)).card.after(whole)
    return whole or card


def follow(tx: Tx, posted: Posted, drawing: Drawing, task: Task) -> bool:
    """Has the task run when the drawing goes out of date. Returns whether that may have happened already."""
    redraw, reads = str(task), task.reads(tx)
    now, before, until = drawing.sources.keys, set(posted.watches), drawing.sources.until
    for key in before - now:
        tx.unwatch(key, redraw)
    guarded = {key for key in now if tx.watch(key, redraw, LIVE_FOR, reads)}
    if until:
        tx.wake(redraw, until)
    elif posted.timed:
        tx.unwake(redraw)
    posted.digest, posted.watches, posted.timed = drawing.digest, sorted(now), bool(until)
    tx.put(posted)
    return bool(now - before - guarded)


def stop_following(tx: Tx, posted: Posted, task: Task) -> None:
    follow(tx, posted, Drawing(Card(""), Sources()), task)
    tx.delete(posted)


def on_live_cards_only(button: Block) -> Block:
    """Marks a button that holds only for a record's present state. A plain card that has one cannot be sent."""
    return button | {"action_id": button["action_id"] + LIVE_ONLY}


def has_live_part(card: Card) -> bool:
    return any(block["type"] == PLACEHOLDER for block in card.blocks or ())


def split(card: Card) -> Iterator[tuple[Card | None, str]]:
    """The messages that a card makes, each as its fixed part and the live card that ends it, if one does."""
    for block in card.blocks or ():
        controls = [block.get("accessory", {}), *block.get("elements", ())]
        # A screen's controls have a block id, by which any press draws it afresh.
        if "block_id" not in block and any(each.get("action_id", "").endswith(LIVE_ONLY) for each in controls):
            raise TypeError("This card would go out of date. Draw it with @live_card.")
    fixed: list[Block] = []
    if not has_live_part(card):
        yield card, ""
        return
    text = card.text.strip()
    for block in card.as_blocks():
        if block["type"] != PLACEHOLDER:
            fixed.append(block)
            continue
        if len(fixed) > MOST_BLOCKS_ABOVE:
            yield Card(text, fixed), ""
            fixed = []
        yield Card(text, fixed) if fixed else None, block["ref"]
        fixed = []
    if fixed:
        yield Card(text, fixed), ""


def _prefaces_in(conversation: str) -> str:
    return keys.mark("prefaces", conversation)
