"""The set-up guide: what a shop still lacks, each with the button that supplies it."""

from typing import NamedTuple

from bot.cards.screens import Listing, Row, Viewer, open_button, screen
from bot.slack.blocks import Block, actions, button, context, section
from bot.slack.text import clip, escape, mention
from shop import admin, hours
from shop.setup import Setup
from shop.storage.tx import Tx

MOST_NAMED = 10


class Step(NamedTuple):
    title: str
    done: bool
    # How things stand, or why the step matters.
    detail: str
    button: Block

    @property
    def row(self) -> Row:
        return [section(f"{'✅' if self.done else '⬜'} *{self.title}*\n{self.detail}", self.button)]


@screen("setup", "admin")
async def guide(tx: Tx, _: Viewer, __: str) -> Listing:
    later = _later_steps(tx)
    # Whoever works alone has no staff to add, and would be reminded of it for ever.
    can_skip = not tx.setup.guide_hidden and not all(step.done for step in later)
    skip = actions(button("Skip the rest", "skip_guide", "rest")) if can_skip else None
    groups: dict[str, list[Row]] = {
        "*Before the first booking*": [step.row for step in _first_steps(tx.setup)],
        "*When you like*": [step.row for step in later],
        "": [[skip, context("`/desk setup` brings this back, and `/desk help` lists all else that you can do.")]],
    }
    return Listing(_headline(tx.setup), groups)


def on_home(tx: Tx, viewer: Viewer) -> dict[str, list[Row]]:
    """For an admin: the first steps until customers can book, then one line while any step is left."""
    if not tx.is_admin(viewer.user) or not (left := steps_left(tx)):
        return {}
    rest = open_button("Finish setting up", "setup")
    if not _can_book(tx.setup):
        return {_headline(tx.setup): [step.row for step in _first_steps(tx.setup)]}
    return {"*Setting up*": [[section(f"Not set up yet: {'; '.join(step.title.lower() for step in left)}.", rest)]]}


def steps_left(tx: Tx) -> list[Step]:
    later = [] if tx.setup.guide_hidden else _later_steps(tx)
    return [step for step in (*_first_steps(tx.setup), *later) if not step.done]


def _can_book(setup: Setup) -> bool:
    return bool(setup.hours and setup.mechanics and setup.services)


def _headline(setup: Setup) -> str:
    if _can_book(setup):
        return f"*{escape(setup.name)} can take bookings.* Try it as a customer would: write to me, “Book a repair”."
    return "*Set up your shop.* Customers can book once it has hours, a mechanic and a service."


def _first_steps(setup: Setup) -> list[Step]:
    return [
        Step(
            "Name, time zone and currency",
            admin.is_set(setup, "name") and admin.is_set(setup, "time_zone"),
            f"{escape(setup.name)} · {setup.time_zone} · {setup.currency}"
            + ("" if setup.services else "\nChoose the currency before you add a service."),
            button("Set the basics…", "guide", "shop"),
        ),
        Step(
            "Opening hours",
            bool(setup.hours),
            hours.say_hours(setup) if setup.hours else "Customers are offered times within them.",
            button("Set hours…", "guide", "hours"),
        ),
        Step(
            "Mechanics",
            bool(setup.mechanics),
            _listed([escape(each.name) for each in setup.mechanics.values()])
            or "Each takes one job at a time. If you work alone, add yourself.",
            button("Add mechanics…", "guide", "mechanics"),
        ),
        Step(
            "Services and prices",
            bool(setup.services),
            f"{len(setup.services):,} on the price list."
            if setup.services
            else "Add them one by one, or drop your price list (CSV or Excel) in your DM with me.",
            button("Add a service…", "new_service", "new"),
        ),
    ]


def _later_steps(tx: Tx) -> list[Step]:
    setup, staff = tx.setup, admin.members(tx, "staff")
    bookings, refunds = (
        f"{what}s above {setup.show(limit)}" if limit else f"every {what}"
        for what, limit in (("booking", setup.booking_limit), ("refund", setup.refund_limit))
    )
    return [
        Step(
            "Approval limits",
            admin.is_set(setup, "booking_limit") or admin.is_set(setup, "refund_limit"),
            f"Staff approve {bookings} and {refunds}.",
            button("Set limits…", "guide", "limits"),
        ),
        Step(
            "Staff",
            bool(staff),
            _listed(list(map(mention, staff))) or "They approve requests and work on jobs. So far only admins can.",
            button("Add staff…", "guide", "staff"),
        ),
        Step(
            "Help channels",
            bool(setup.help_channels),
            _listed([f"<#{id}>" for id in setup.help_channels])
            or "I answer every message in these. Elsewhere I answer DMs and mentions.",
            button("Add channels…", "guide", "channels"),
        ),
        Step(
            "Address",
            "address" in setup.facts,
            escape(clip(setup.facts.get("address", "It goes on receipts, and I tell customers who ask."), 150)),
            button("Set the address…", "guide", "address"),
        ),
    ]


def _listed(names: list[str]) -> str:
    more = f" and {len(names) - MOST_NAMED} more" if len(names) > MOST_NAMED else ""
    return ", ".join(names[:MOST_NAMED]) + more
