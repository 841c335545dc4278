"""A job as staff see it: a row in a list, or its own card. Staff notes appear here and nowhere else."""

from collections.abc import Collection, Sequence
from datetime import date

from bot.cards.screens import Listing, Row, Viewer, open_button, screen
from bot.cards.wording import STATUS, additions, booking_facts, price, status, when, who
from bot.slack.blocks import Block, actions, button, context, section, table, verbatim
from bot.slack.text import escape, mention
from shop import customers, disruption, jobs
from shop.bookings import Booking
from shop.plans import Plan, Stint
from shop.storage.tx import Tx

WALK_IN = button("Book a walk-in…", "walk_in", "new", "primary")
STEPS = {
    "checked_in": "Check in",
    "in_progress": "In progress",
    "waiting_for_parts": "Waiting for parts",
    "ready": "Ready",
    "collected": "Collected",
    "no_show": "No-show",
}
AT_WORK = ("checked_in", "in_progress", "ready", "waiting_for_parts")
ROW_OF_STEPS = {
    "booked": ("checked_in", "in_progress", "ready", "no_show", "collected"),
    "checked_in": AT_WORK,
    "in_progress": AT_WORK,
    "waiting_for_parts": AT_WORK,
    "ready": ("checked_in", "in_progress", "ready", "collected"),
}


async def load_contacts(tx: Tx, listed: Sequence[Booking]) -> None:
    await tx.load(customers.Contact.key(each.customer) for each in listed)


async def rows(
    tx: Tx, listed: Sequence[Booking], *, day: date | None = None, gone_at: Collection[str] = ("collected",)
) -> list[Row]:
    """A list of one `day` shows only that day's times. `gone_at` names the steps that take a job off this list."""
    await load_contacts(tx, listed)
    return [await _row(tx, booking, day, gone_at) for booking in listed]


async def line(tx: Tx, booking: Booking) -> str:
    return f"{when(booking.plan)} · {escape(booking.plan.quote.work)} · {await who(tx, booking.customer)}"


@screen("job", "staff")
async def job_card(tx: Tx, viewer: Viewer, id: str) -> Listing:
    booking, setup = await jobs.for_staff(tx, id, viewer.user), tx.setup
    plan = booking.plan
    work = [f"{each.name}, {each.say(setup.currency)}" for each in plan.quote.lines]
    facts = booking_facts(setup, booking, plan) | {"Work": "\n".join(work)}
    facts["Mechanic"] = "" if booking.displaced else setup.mechanic_name(plan.mechanic)
    if change := booking.change:
        facts["Change, waiting for staff"] = f"{change.quote.work}, {when(change)}, {price(setup, change.quote)}"
    facts["Estimate, not yet accepted"] = additions(setup, *booking.unanswered)
    facts["Accepted, waiting for staff"] = additions(setup, *booking.accepted)
    can_grow = booking.status in jobs.NEXT_STATES and not booking.needs_a_time
    details = [
        *table(facts),
        context(f"Approved by {mention(booking.approved_by)}") if booking.approved_by else None,
        actions(*_steps(tx, booking, gone_at=())),
        actions(
            button("Add work or parts…", "estimate", id) if can_grow else None,
            button("Take off…", "correct", id) if can_grow and _can_shrink(booking) else None,
            button("Add a note…", "note", id),
            _move(booking) if booking.status == "booked" else None,
            _reassign_button(booking) if jobs.can_reassign(booking) else None,
            cancel_button(booking) if booking.is_open else None,
            open_button("Customer", "customer", booking.customer),
        ),
    ]
    notes = [[verbatim(note.text), context(mention(note.by))] for note in booking.staff_notes]
    title = f"*{id}* · {status(booking)} · {await who(tx, booking.customer)}"
    return Listing(title, {"": [details], "*Staff notes* · the customer never sees these": notes})


async def _row(tx: Tx, booking: Booking, day: date | None, gone_at: Collection[str]) -> Row:
    plan = booking.plan
    time = when(plan)
    if day:
        times: list[Plan | Stint] = [plan, *plan.further]
        time = ", ".join(f"{each.start:%H:%M}–{each.end:%H:%M}" for each in times if each.start.date() == day)
    details = [
        status(booking),
        await _owner(tx, booking),
        escape(booking.bike),
        price(tx.setup, plan.quote),
        "estimate not yet accepted" if booking.unanswered else "",
        "estimate waits for approval" if booking.accepted else "",
        "📝" if booking.staff_notes else "",
        booking.id,
    ]
    text = f"{time} · *{escape(plan.quote.work)}*\n{' · '.join(filter(None, details))}"
    buttons = [_move(booking), cancel_button(booking)] if booking.needs_a_time else _steps(tx, booking, gone_at)
    if disruption.is_unattended(tx, booking):
        buttons.append(_reassign_button(booking))
    return [section(text, open_button("Open", "job", booking.id)), actions(*buttons)]


async def _owner(tx: Tx, booking: Booking) -> str:
    if booking.is_open:
        return await who(tx, booking.customer)
    # Or the list of every day on which a regular ever came would watch their contact.
    with tx.tracking():
        return await who(tx, booking.customer)


def undo(booking: Booking) -> Block:
    return button("Undo", "reopen_job", booking.id)


def must_be_phoned(booking: Booking, step: str) -> bool:
    return booking.is_walk_in and step in ("ready", "waiting_for_parts")


def _steps(tx: Tx, booking: Booking, gone_at: Collection[str]) -> list[Block]:
    """The second tap of a double tap must land on nothing new.

    So each step keeps its place, ticked once it is done, and one that would shift the rows asks first.
    """
    if booking.closed_from:
        done = ROW_OF_STEPS["ready"] if booking.status == "collected" else ()
        return [*(_step_button(booking, step, f"✓ {STEPS[step]}") for step in done), undo(booking)]
    possible = () if booking.needs_a_time else jobs.next_states(tx, booking)
    buttons = []
    for step in ROW_OF_STEPS[booking.status] if possible else ():
        if step in possible:
            # Undo comes to stand where an unmarked job has Collected, and a reminder to phone tops the list.
            skips_ahead = (booking.status, step) == ("booked", "collected")
            shifts = step in (*gone_at, "no_show") or skips_ahead or must_be_phoned(booking, step)
            shifts = shifts or _changes_its_days(tx, booking, step)
            question = f"Mark {booking.id} as “{STATUS[step]}”?" if shifts else None
            buttons.append(_step_button(booking, step, STEPS[step], question))
        elif booking.status != "booked":
            buttons.append(_step_button(booking, step, f"✓ {STEPS[step]}"))
    return buttons


def _changes_its_days(tx: Tx, booking: Booking, step: str) -> bool:
    """Whether the step may free or book bench time on another day than the appointment's, and so move the row."""
    plan = booking.plan
    if (booking.status, step) == ("ready", "in_progress"):
        return plan.bench_minutes < plan.quote.minutes and plan.start.date() != tx.local.date()
    return step == "ready" and any(stint.start.date() != plan.start.date() for stint in plan.further)


def _step_button(booking: Booking, step: str, label: str, question: str | None = None) -> Block:
    return button(label, "advance", f"{booking.id} {step} {booking.status}", confirm=question)


def _can_shrink(booking: Booking) -> bool:
    return bool(booking.unanswered or booking.plan.quote.parts or booking.plan.quote.lines[1:])


def _move(booking: Booking) -> Block:
    return button("Move…", "move_job", booking.id)


def _reassign_button(booking: Booking) -> Block:
    return button("Give to…", "hand_over", booking.id)


def cancel_button(booking: Booking) -> Block:
    question = f"Cancel {booking.plan.quote.work}, {when(booking.plan)}?"
    return button("Cancel job", "cancel_job", f"{booking.id} {booking.terms}", "danger", question)
