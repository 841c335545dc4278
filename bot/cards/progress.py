"""News of a job's progress. Once it no longer holds, it says what has happened since."""

from typing import NamedTuple

from bot.cards.wording import price, status
from bot.slack.blocks import Card
from bot.slack.desk import Desk
from bot.slack.live import live_card
from bot.slack.text import escape
from shop import hours
from shop.bookings import IN_THE_SHOP, Booking, Status
from shop.storage.tx import Tx


class News(NamedTuple):
    wording: str
    holds_while: tuple[Status, ...]


NEWS = {
    "checked_in": News("🚲 Your bike is checked in for {work}.", IN_THE_SHOP),
    "waiting_for_parts": News(
        "📦 We’re waiting for parts for your {work}. I’ll tell you when the bike is ready.", ("waiting_for_parts",)
    ),
    "ready": News("🎉 Your bike is ready to collect. {work} comes to {total}.", ("ready",)),
    "uncollected": News("🚲 Your bike is still with us after its {work}, ready whenever you are.", ("ready",)),
    "no_show": News("We missed you for {work} on {when}. Write here if you’d like a new time.", ("no_show",)),
    "reopened": News("Your booking for {work} is open again ({id}).", ("booked", *IN_THE_SHOP)),
}


def news_of(booking: str, what: str) -> Card:
    return progress_card.of(f"{booking}/{what}")


@live_card("progress")
async def progress_card(desk: Desk, tx: Tx, booking_and_news: str) -> Card:
    id, _, what = booking_and_news.partition("/")
    booking, news = await tx.need(Booking, id), NEWS[what]
    plan = booking.plan
    if what == "no_show" and booking.status != "no_show":
        # The job may have a new time by now, at which nobody was missed.
        return Card(f"We marked {id} as missed, and have taken that back.")
    work, total = escape(plan.quote.work), price(tx.setup, plan.quote)
    text = news.wording.format(work=work, total=total, when=hours.say_when(plan.start), id=id)
    return Card(text if booking.status in news.holds_while else f"~{text}~\nSince then: {status(booking)}")
