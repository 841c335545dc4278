"""What a change to hours, closures or mechanics does to booked jobs: shown first, and done on Confirm."""

from collections.abc import Callable
from datetime import date

from bot.cards import jobs, receipts
from bot.listeners.commands.invocation import Handler, Invocation
from bot.listeners.overview import morning
from bot.slack.blocks import Card, context, section
from bot.slack.outbox import Post
from bot.slack.place import Place
from bot.slack.text import escape
from shop import calendar, disruption, rota
from shop.bookings import Booking
from shop.disruption import Hit
from shop.storage import keys
from shop.storage.tx import Tx

MOST_LISTED = 20
LINES_PER_BLOCK = 4
# What happens to a job, as it reads before the change and after.
OUTCOMES = {
    "phone": ("📞 Walk-ins to phone for a new time", "📞 Please phone these walk-ins for a new time"),
    "no_times": (
        "⚠️ Will be told, with no free time to offer them",
        "⚠️ Are being told, with no free time to offer them",
    ),
    "displaced": ("Will be offered new times", "Are being offered new times"),
    "stranded": ("⚠️ Left with no mechanic: in the shop, or awaiting approval",) * 2,
    "reassigned": ("Will go to another mechanic, at the same time", "Went to another mechanic, at the same time"),
    "time_back": ("Will be offered their time back", "Are being offered their time back"),
    "tell": ("📞 Their time is free again. Please tell them, and move the job back in `/desk waiting`",) * 2,
}

Outcomes = list[tuple[str, Booking]]


def rearranges(change: Callable[[Tx, Invocation], str]) -> Handler:
    """Makes a subcommand of `change`, which edits the setup and says what it did."""

    async def handler(tx: Tx, call: Invocation) -> Card:
        shut_out = [booking for booking in await _without_a_time(tx) if not await rota.time_is_free(tx, booking)]
        said = change(tx, call)
        hits = await disruption.rehome(tx, call.user)
        await morning.schedule(tx)
        if stuck := await disruption.unattended(tx):
            said += (
                f"\nBikes in the shop whose mechanic is away: {len(stuck)}. Give them to another in `/desk waiting`."
            )
        outcomes = await _outcomes(tx, hits)
        outcomes += [
            (_offer_back(tx, booking), booking) for booking in shut_out if await rota.time_is_free(tx, booking)
        ]
        if hits:
            count = f"{len(hits)} job{'s' * (len(hits) > 1)}"
            title = f"*Nothing has changed yet.* This would hit {count}:\n{said}"
            call.confirm(await _report(tx, title, outcomes, done=False))
            said += f"\nThis hit {count}."
        return await _report(tx, said, outcomes, done=True) if outcomes else Card(said)

    return handler


async def _without_a_time(tx: Tx) -> list[Booking]:
    displaced = await tx.many(Booking, await tx.members(keys.DISPLACED_BOOKINGS))
    # Whoever has asked for another time already is left in peace.
    coming = [each for each in displaced if each.needs_a_time and not each.change and each.plan.start > tx.local]
    return sorted(coming, key=lambda each: (each.plan.start, each.id))


def _offer_back(tx: Tx, booking: Booking) -> str:
    """They may have made other plans, so the job is not moved back unasked. Returns the outcome."""
    if booking.is_walk_in or not rota.can_be_booked(tx, booking.plan.start):
        return "tell"
    # Posted afresh, since an edit notifies nobody. The copy that apologised retires.
    Post(to=Place.of(booking.origin), customer=booking.customer, card=receipts.displaced.of(booking.id)).queue(tx)
    return "time_back"


async def _outcomes(tx: Tx, hits: list[Hit]) -> Outcomes:
    outcomes: Outcomes = []
    has_room: dict[tuple[int, date], bool] = {}
    for hit in hits:
        outcome: str = hit.outcome
        if outcome == "displaced" and hit.booking.is_walk_in:
            outcome = "phone"
        elif outcome == "displaced":
            wanted = hit.booking.plan.quote.minutes, hit.booking.plan.start.date()
            if wanted not in has_room:
                has_room[wanted] = bool(await anext(calendar.free_starts(tx, *wanted), None))
            outcome = "displaced" if has_room[wanted] else "no_times"
        outcomes.append((outcome, hit.booking))
    return outcomes


async def _report(tx: Tx, title: str, outcomes: Outcomes, *, done: bool) -> Card:
    await jobs.load_contacts(tx, [booking for _, booking in outcomes])
    blocks = [section(title)]
    for outcome, headings in OUTCOMES.items():
        group = [booking for its, booking in outcomes if its == outcome]
        lines = [f"*{headings[done]}* · {len(group)}"] if group else []
        for booking in group[:MOST_LISTED]:
            to = f" → {escape(tx.setup.mechanic_name(booking.plan.mechanic))}" if outcome == "reassigned" else ""
            lines.append(f"{await jobs.line(tx, booking)} · {booking.id}{to}")
        if len(group) > MOST_LISTED:
            lines.append(f"And {len(group) - MOST_LISTED} more.")
        blocks += [section("\n".join(lines[at : at + LINES_PER_BLOCK])) for at in range(0, len(lines), LINES_PER_BLOCK)]
    if any(booking.displaced for _, booking in outcomes):
        blocks.append(context("Every job that needs a new time stays in `/desk waiting` until it has one."))
    return Card(title, blocks)
