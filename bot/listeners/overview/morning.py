"""The day's list, posted in the staff channel once each open day when the shop opens."""

from datetime import date, datetime, timedelta

from bot.cards import screens
from bot.cards.screens import Screen, Viewer
from bot.conversation import cases
from bot.listeners.overview import board
from bot.slack.blocks import Card
from bot.slack.desk import Desk
from bot.slack.live import live_card
from bot.slack.outbox import Post
from bot.tasks import Task
from shop import hours
from shop.calendar import Day
from shop.storage.record import Record
from shop.storage.tx import Tx


class Morning(Record):
    kind = "morning"

    id: str = "list"
    due: datetime | None = None
    posted: date | None = None


async def schedule(tx: Tx) -> None:
    """Sets the timer from the hours. A list that fell due while the desk was down is posted if the shop is open."""
    morning = await _state(tx)
    if due := _next_due(tx, morning):
        tx.wake(str(MorningDue()), due)
    if due != morning.due:
        morning.due = due
        tx.put(morning)


class MorningDue(Task):
    async def apply(self, tx: Tx) -> None:
        # A closure may have been imported since the timer was set.
        await schedule(tx)
        morning = await _state(tx)
        if morning.due and morning.due <= tx.local:
            await post_list(tx)


async def post_list(tx: Tx) -> None:
    morning = await _state(tx)
    morning.posted, morning.due = tx.local.date(), None
    tx.put(morning)
    await cases.drop_expired(tx)
    Post(card=day_card.of(str(morning.posted))).queue(tx)
    await schedule(tx)


@live_card("day", Day)
async def day_card(desk: Desk, tx: Tx, day: str) -> Card:
    if day >= str(tx.local.date()):
        screens.follow_the_shop(tx)
    return screens.lay_out(await board.day_list.lister(tx, Viewer(desk, ""), day), Screen(name="day", about=day))


def _next_due(tx: Tx, morning: Morning) -> datetime | None:
    now = tx.local
    owed = morning.due is not None and morning.due.date() <= now.date()
    for day in hours.days_from(now.date(), now.date() + timedelta(days=366)):
        if (spans := hours.open_spans(tx.setup, day)) and day != morning.posted:
            opens, closes = hours.at(day, spans[0][0]), hours.at(day, spans[-1][1])
            if now <= opens or (owed and now < closes):
                return opens
    return None


async def _state(tx: Tx) -> Morning:
    return await tx.get(Morning, Morning().id) or Morning()
