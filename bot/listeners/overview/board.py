"""The workshop's board: a day's jobs by mechanic, and the bikes that are in the shop."""

from collections.abc import Sequence
from datetime import date, timedelta

from bot.cards import jobs
from bot.cards.screens import Listing, Row, Screen, Viewer, open_button, screen, show_button
from bot.listeners.overview import waiting
from bot.slack.blocks import context
from bot.slack.text import escape
from shop import calendar, hours
from shop.bookings import Booking
from shop.jobs import in_the_shop
from shop.plans import Stint
from shop.storage.tx import Tx


@screen("day", "staff")
async def day_list(tx: Tx, _: Viewer, about: str) -> Listing:
    day = date.fromisoformat(about)
    booked = await booked_on(tx, day)
    around = [day + timedelta(days=step) for step in (-1, 1)]
    return Listing(
        headline(tx, day, booked),
        await by_mechanic(tx, day, booked),
        [
            jobs.WALK_IN,
            # A list of a past day stays in the staff channel, and must not follow every request for ever.
            open_button(f"Waiting ({await waiting.count(tx)})" if day >= tx.local.date() else "Waiting", "waiting"),
            open_button("In the shop", "in_shop"),
            *(show_button(hours.say_day(other), Screen(name="day", about=str(other))) for other in around),
        ],
        "No jobs.",
    )


@screen("in_shop", "staff")
async def in_shop_list(tx: Tx, _: Viewer, __: str) -> Listing:
    held = await in_the_shop(tx)
    return Listing(f"*Bikes in the shop* · {len(held)}", {"": await jobs.rows(tx, held)}, if_empty="None just now.")


async def booked_on(tx: Tx, day: date) -> list[Booking]:
    blocks = (await calendar.day(tx, day, guard=False)).blocks
    found = await tx.many(Booking, {block.booking for row in blocks.values() for block in row}, guard=False)
    # The calendar also holds time for moves that are not agreed yet.
    due = [each for each in found if each.keeps_time and _on(each, day)]
    return sorted(due, key=lambda booking: (_on(booking, day)[0].start, booking.id))


def _on(booking: Booking, day: date) -> list[Stint]:
    """Its bench time that day. The appointment comes first, with no minutes, so that the job keeps its place."""
    plan = booking.plan
    stints = [Stint(mechanic=plan.mechanic, start=plan.start, minutes=0), *plan.stints]
    return [stint for stint in stints if stint.start.date() == day]


def headline(tx: Tx, day: date, booked: Sequence[Booking]) -> str:
    spans = ", ".join(f"{hours.say_clock(a)}–{hours.say_clock(b)}" for a, b in hours.open_spans(tx.setup, day))
    year = f" {day.year}" if day.year != tx.local.year else ""
    return f"*{hours.say_day(day)}{year}* · {spans or 'closed'} · {len(booked)} job{'s' * (len(booked) != 1)}"


async def by_mechanic(tx: Tx, day: date, booked: Sequence[Booking]) -> dict[str, list[Row]]:
    setup, opening = tx.setup, hours.open_spans(tx.setup, day)
    await jobs.load_contacts(tx, booked)
    groups: dict[str, list[Row]] = {}
    idle: dict[str, list[str]] = {"No jobs": [], "Off": []}
    # A mechanic who has left may still have jobs on the day.
    for id in dict.fromkeys([*setup.mechanics, *(_on(each, day)[0].mechanic for each in booked)]):
        name = escape(setup.mechanic_name(id))
        works = id in setup.mechanics and hours.working_spans(setup.mechanics[id], day, opening)
        if own := [each for each in booked if _on(each, day)[0].mechanic == id]:
            load = hours.say_minutes(sum(stint.minutes for each in own for stint in _on(each, day)))
            heading = f"🔧 *{name}* · {load}{'' if works else ' · ⚠️ not at work'}"
            groups[heading] = await jobs.rows(tx, own, day=day, gone_at=())
        elif opening:
            idle["No jobs" if works else "Off"].append(name)
    if notes := [f"{label}: {', '.join(names)}" for label, names in idle.items() if names]:
        groups[""] = [[context(" · ".join(notes))]]
    return groups
