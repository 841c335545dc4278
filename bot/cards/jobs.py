"""A job as staff see it: a row in a list, or its own card. Staff notes appear here and nowhere else."""

from collections.abc import Sequence

from bot.cards.screens import Listing, Row, Viewer, open_button, screen
from bot.cards.wording import booking_facts, price, status, when, who
from bot.slack.blocks import Block, actions, button, context, section, table, verbatim
from bot.slack.text import escape, mention
from shop import customers, disruption, jobs
from shop.bookings import Booking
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


async def rows(tx: Tx, listed: Sequence[Booking], *, dated: bool = True) -> list[Row]:
    await load_contacts(tx, listed)
    return [await _row(tx, booking, dated) for booking in listed]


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
        label = "Estimate, not yet accepted" if booking.estimate else "Change, waiting for staff"
        facts[label] = f"{change.quote.work}, {when(change)}, {price(setup, change.quote)}"
    can_grow = booking.status in jobs.NEXT_STATES and not booking.needs_a_time
    details = [
        *table(facts),
        context(f"Approved by {mention(booking.approved_by)}") if booking.approved_by else None,
        actions(*_steps(tx, booking)),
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


async def _row(tx: Tx, booking: Booking, dated: bool) -> Row:
    plan = booking.plan
    time = when(plan) if dated else f"{plan.start:%H:%M}–{plan.end:%H:%M}"
    details = [
        status(booking),
        await who(tx, booking.customer),
        escape(booking.bike),
        price(tx.setup, plan.quote),
        "estimate not yet accepted" if booking.estimate else "",
        "📝" if booking.staff_notes else "",
        booking.id,
    ]
    text = f"{time} · *{escape(plan.quote.work)}*\n{' · '.join(filter(None, details))}"
    buttons = [_move(booking), cancel_button(booking)] if booking.needs_a_time else _steps(tx, booking)
    if disruption.is_unattended(tx, booking):
        buttons.append(_reassign_button(booking))
    return [section(text, open_button("Open", "job", booking.id)), actions(*buttons)]


def undo(booking: Booking) -> Block:
    return button("Undo", "reopen_job", booking.id)


def _steps(tx: Tx, booking: Booking) -> list[Block]:
    """Each step keeps its place, ticked once it is done, so the second tap of a double tap lands on nothing new."""
    if booking.closed_from:
        return [undo(booking)]
    possible = () if booking.needs_a_time else jobs.next_states(tx, booking)
    buttons = []
    for step in ROW_OF_STEPS[booking.status] if possible else ():
        if step in possible or booking.status != "booked":
            label = STEPS[step] if step in possible else f"✓ {STEPS[step]}"
            # A missed job's row leaves the list, and the next one's takes its place.
            question = f"Mark {booking.id} as missed?" if step == "no_show" else None
            buttons.append(button(label, "advance", f"{booking.id} {step} {booking.status}", confirm=question))
    return buttons


def _can_shrink(booking: Booking) -> bool:
    return bool(booking.estimate or booking.plan.quote.parts or booking.plan.quote.lines[1:])


def _move(booking: Booking) -> Block:
    return button("Move…", "move_job", booking.id)


def _reassign_button(booking: Booking) -> Block:
    return button("Give to…", "hand_over", booking.id)


def cancel_button(booking: Booking) -> Block:
    question = f"Cancel {booking.plan.quote.work}, {when(booking.plan)}?"
    return button("Cancel job", "cancel_job", f"{booking.id} {booking.terms}", "danger", question)
