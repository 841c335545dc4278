"""Screens: lists and cards that are drawn from the records, a page at a time, in a private answer or on Home.

Each control carries its screen in its block id, so whatever a press changes, the same page can be drawn again.
"""

from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Literal, NamedTuple

from pydantic import AliasChoices, BaseModel, Field

from bot.cards.roles import Role, require
from bot.slack.blocks import Block, Card, actions, button, context, divider, notice, section
from bot.slack.desk import Desk
from bot.slack.live import LIVE_FOR, Posted, live_card
from bot.slack.outbox import Redraw
from bot.slack.place import Place
from bot.slack.whispers import Whisper
from bot.tasks import Task
from shop import hours
from shop.errors import Refusal
from shop.storage import keys
from shop.storage.lanes import Lease
from shop.storage.record import Record
from shop.storage.tx import Tx

# Slack takes 50 blocks in a message and 100 on Home. The rest is for a banner, the title and the page buttons.
ROOM_IN_A_MESSAGE = 40
ROOM_ON_HOME = 90
MOST_BANNER_BLOCKS = 4
# A page of long texts ends early.
CHARACTERS_PER_BLOCK = 100
# Opening Home draws it afresh, so a change of hours need not reach everyone who ever opened theirs.
CUSTOMERS_FOLLOW_SETUP_FOR = timedelta(days=1)

Surface = Literal["message", "ephemeral", "home"]
# Blocks that stay together on one page.
Row = Sequence[Block | None]


class Screen(BaseModel):
    name: str
    about: str = ""
    page: int = 0
    back: "Screen | None" = None

    def __str__(self) -> str:
        return self.model_dump_json(exclude_defaults=True)

    @classmethod
    def of_block(cls, block_id: str) -> "Screen | None":
        stamp = block_id.partition(" on ")[2]
        return cls.model_validate_json(stamp) if stamp else None


HOME = Screen(name="home")


class Viewer(NamedTuple):
    desk: Desk
    user: str


@dataclass(frozen=True)
class Listing:
    title: str
    # Rows under their headings. A heading with no rows is left out, and an empty one is not shown.
    groups: Mapping[str, Sequence[Row]]
    buttons: Sequence[Block | None] = ()
    if_empty: str = "Nothing here."


Lister = Callable[[Tx, Viewer, str], Awaitable[Listing]]


@dataclass(frozen=True)
class ScreenKind:
    name: str
    role: Role
    lister: Lister


# Filled by bot/app/wiring.py.
KINDS: dict[str, ScreenKind] = {}


def screen(name: str, role: Role) -> Callable[[Lister], ScreenKind]:
    return lambda lister: ScreenKind(name, role, lister)


def show_button(label: str, target: Screen) -> Block:
    return button(label, "show", str(target))


def open_button(label: str, name: str, about: str = "") -> Block:
    """Leads to a screen that has a way back."""
    return button(label, "open", str(Screen(name=name, about=about)))


def text_rows(lines: Sequence[str], each: int = 4) -> list[Row]:
    return [[section("\n".join(lines[first : first + each]))] for first in range(0, len(lines), each)]


async def draw(tx: Tx, viewer: Viewer, shown: Screen, *, on_home: bool = False) -> Card:
    if not (kind := KINDS.get(shown.name)):
        raise Refusal("That button no longer leads anywhere.")
    require(tx, viewer.user, kind.role)
    return lay_out(await kind.lister(tx, viewer, shown.about), shown, on_home=on_home)


def lay_out(listing: Listing, shown: Screen, *, on_home: bool = False) -> Card:
    pages = _pages(listing.groups, ROOM_ON_HOME if on_home else ROOM_IN_A_MESSAGE)
    page = min(shown.page, len(pages) - 1)
    back = shown.back or (HOME if on_home and shown.name != HOME.name else None)
    turns = {"Previous page": page - 1, "Next page": page + 1}
    blocks = [
        section(listing.title),
        actions(show_button("← Back", back) if back else None, *listing.buttons),
        *(pages[page] or [context(listing.if_empty)]),
        context(f"Page {page + 1} of {len(pages)}") if len(pages) > 1 else None,
        actions(
            *(
                show_button(label, shown.model_copy(update={"page": to}))
                for label, to in turns.items()
                if 0 <= to < len(pages)
            )
        ),
    ]
    return Card(listing.title, _stamped(filter(None, blocks), shown))


class OpenScreen(BaseModel):
    """Where someone has a screen in front of them."""

    screen: Screen
    surface: Surface
    place: Place = Place()
    response_url: str = ""


class Refresh(Task):
    """Draws a screen once the press's change is stored, under the press's answer."""

    user: str
    # Version 0.1.0 queued it as "spot".
    where: OpenScreen = Field(validation_alias=AliasChoices("where", "spot"))
    banner: Card | None = None

    @property
    def lane(self) -> str:
        return f"whisper:{self.user}"

    async def run(self, desk: Desk, lease: Lease) -> None:
        where = self.where
        if where.surface == "home":
            await super().run(desk, lease)
            return
        try:
            card = await draw(await desk.store.begin(), Viewer(desk, self.user), where.screen)
            if banner := self._stamped_banner():
                card = card.after(Card(banner.text, [*banner.as_blocks(), divider()]))
        except Refusal as refusal:
            card = notice(str(refusal))
        # A message that everyone sees keeps its page; the presser gets a copy of their own.
        own = where.surface == "ephemeral"
        whisper = Whisper(user=self.user, card=card, where=where.place, response_url=where.response_url, replace=own)
        await whisper.run(desk, lease)

    async def apply(self, tx: Tx) -> None:
        ref = home_tab.ref(self.user)
        await tx.load([OpenHome.key(self.user), Posted.key(ref)])
        await tx.get(OpenHome, self.user)
        tx.put(OpenHome(id=self.user, screen=self.where.screen, used=tx.now))
        if not await tx.get(Posted, ref, guard=False):
            tx.put(Posted(id=ref, channel=self.user, ts=""))
        Redraw(about=ref, always=True, banner=self._stamped_banner()).queue(tx)

    def _stamped_banner(self) -> Card | None:
        if not self.banner:
            return None
        top = self.banner.as_blocks()[:MOST_BANNER_BLOCKS]
        return Card(self.banner.text, _stamped(top, self.where.screen, first=-MOST_BANNER_BLOCKS))


class OpenHome(Record):
    """What someone's Home tab was left showing."""

    kind = "home"
    lifetime = LIVE_FOR

    screen: Screen
    used: datetime


@live_card("home", OpenHome)
async def home_tab(desk: Desk, tx: Tx, user: str) -> Card:
    left, viewer = await tx.get(OpenHome, user, guard=False), Viewer(desk, user)
    if tx.is_staff(user):
        follow_the_shop(tx)
    elif left and tx.is_before(left.used + CUSTOMERS_FOLLOW_SETUP_FOR):
        tx.depend_on(keys.SETUP_REVISION)
    try:
        return await draw(tx, viewer, left.screen if left else HOME, on_home=True)
    except Refusal as refusal:
        return (await draw(tx, viewer, HOME, on_home=True)).after(notice(str(refusal)))


def follow_the_shop(tx: Tx) -> None:
    """For a live screen of staff's, which shows the hours and the mechanics, and knows what day it is."""
    tx.depend_on(keys.SETUP_REVISION)
    tx.is_before(hours.at(tx.local.date() + timedelta(days=1), 0))


class RefreshBehind(Task):
    """Some presses take effect in a customer's inbox. This waits its turn there."""

    inbox: str
    refresh: Refresh

    @property
    def lane(self) -> str:
        return self.inbox

    async def apply(self, tx: Tx) -> None:
        self.refresh.queue(tx)


def _pages(groups: Mapping[str, Sequence[Row]], room: int) -> list[list[Block]]:
    pages: list[list[Block]] = [[]]
    for heading, rows in groups.items():
        opening = [divider(), section(heading)] if heading else []
        for index, row in enumerate(rows):
            blocks = list(filter(None, row))
            longer = [*pages[-1], *opening, *blocks]
            if pages[-1] and (len(longer) > room or _length(longer) > room * CHARACTERS_PER_BLOCK):
                pages.append([])
            pages[-1] += [*opening, *blocks] if index == 0 or not pages[-1] else blocks
    return pages


def _length(blocks: list[Block]) -> int:
    return sum(len(block["text"]["text"]) for block in blocks if "text" in block)


def _stamped(blocks: Iterable[Block], shown: Screen, first: int = 0) -> list[Block]:
    return [
        block | {"block_id": f"{index} on {shown}"} if block["type"] == "actions" or "accessory" in block else block
        for index, block in enumerate(blocks, first)
    ]
