"""The Home tab: a customer's bikes and bookings, or the workshop's board."""

from datetime import timedelta
from typing import Any

from bot.cards import guide, jobs, receipts
from bot.cards.screens import HOME, Listing, OpenScreen, Refresh, Viewer, open_button, screen, text_rows
from bot.cards.wording import tool_button
from bot.listeners.overview import board, waiting
from bot.slack.blocks import context
from bot.slack.desk import Desk
from bot.slack.text import escape
from shop import customers, disruption, hours, refunds
from shop.jobs import in_the_shop
from shop.storage.tx import Tx


async def opened(desk: Desk, event: dict[str, Any]) -> None:
    async def work(tx: Tx) -> None:
        Refresh(user=event["user"], where=OpenScreen(screen=HOME, surface="home")).queue(tx)

    if event.get("tab") == "home":
        await desk.store.transact(work)


@screen(HOME.name, "anyone")
async def home(tx: Tx, viewer: Viewer, _: str) -> Listing:
    return await (_for_staff(tx, viewer) if tx.is_staff(viewer.user) else _for_customer(tx, viewer.user))


async def _for_staff(tx: Tx, viewer: Viewer) -> Listing:
    today = tx.local.date()
    booked = await board.booked_on(tx, today)
    listed = {booking.id for booking in [*booked, *await disruption.unattended(tx)]}
    left_over = [booking for booking in await in_the_shop(tx) if booking.id not in listed]
    groups = guide.on_home(tx, viewer) | await waiting.groups(tx, viewer) | await board.by_mechanic(tx, today, booked)
    groups[f"*Also in the shop* · {len(left_over)}"] = await jobs.rows(tx, left_over)
    paused = "\n⏸️ The desk is paused: customers’ messages go to staff." if tx.setup.paused else ""
    return Listing(
        f"*{escape(tx.setup.name)}* · {board.headline(tx, today, booked)}{paused}",
        groups,
        [
            jobs.WALK_IN,
            open_button("Today", "day", str(today)),
            open_button("Tomorrow", "day", str(today + timedelta(days=1))),
            open_button("In the shop", "in_shop"),
        ],
        "No jobs today, and nothing is waiting.",
    )


async def _for_customer(tx: Tx, user: str) -> Listing:
    setup, bikes = tx.setup, (await customers.get(tx, user)).bikes
    booked = [item.blocks for item in await receipts.open_business(tx, user)]
    owed = [each for each in await refunds.recent(tx, user) if each.status == "approved"]
    about = [f"Hours: {hours.say_hours(setup)}", escape(setup.facts.get("address", ""))]
    return Listing(
        f"*{escape(setup.name)}*\nPress a button here, and I’ll answer in the *Messages* tab.",
        {
            "*Your bookings*": booked or [[context("You have no open bookings.")]],
            "*Refunds on their way*": text_rows([receipts.refund_news(each) for each in owed]),
            "*Your bikes*": text_rows([f"🚲 {escape(str(bike))}" for bike in bikes])
            or [[context("Tell me about your bike, and I’ll remember it.")]],
            "*The shop*": [[context("\n".join(filter(None, about)))]],
        },
        [
            tool_button("Book a repair", user, "choose_service", "primary"),
            tool_button("Ask for a person", user, "ask_for_person"),
        ],
    )
