"""Staff book walk-ins and see jobs through the workshop."""

from datetime import date, datetime
from typing import cast

from bot.cards.jobs import cancel_button, line, must_be_phoned, undo
from bot.cards.screens import HOME
from bot.cards.wording import price, status, when, who
from bot.listeners.handlers.fields import chosen_services, services_field
from bot.listeners.interactions import FieldError, Form, Press, on_press, on_submit, refusals_on
from bot.slack import blocks
from bot.slack.blocks import Card, Modal, field, text_input
from bot.slack.text import escape, one_line
from shop import bookings, catalog, hours, jobs, plans
from shop.bookings import IN_THE_SHOP, Booking, Status
from shop.errors import NeedsApproval, Refusal
from shop.language.clocks import parse_clock
from shop.limits import NAME_LENGTH
from shop.setup import Setup
from shop.storage.tx import Tx


def _when_fields(hint: str) -> list[blocks.Block]:
    return [
        field("day", "Day", {"type": "datepicker"}, optional=True),
        field("time", "Time", {"type": "timepicker"}, optional=True, hint=hint),
    ]


def walk_in_form(setup: Setup, name: str = "") -> Modal:
    if not setup.services:
        raise Refusal("The shop has no services yet. An admin can add them with /desk service add.")
    fields = [
        field("name", "Name", text_input(NAME_LENGTH, name[:NAME_LENGTH])),
        field("phone", "Phone", text_input(30), optional=True),
        services_field(setup, optional=False),
        field("bike", "Bike", text_input(NAME_LENGTH), optional=True),
        *_when_fields("Leave it blank for the first free time."),
    ]
    return Modal("walk_in", "Book a walk-in", "Book", fields)


@on_press("walk_in", "staff")
async def ask_for_walk_in(tx: Tx, press: Press) -> Modal:
    return walk_in_form(tx.setup)


@on_submit("walk_in", "staff")
async def book_walk_in(tx: Tx, form: Form) -> Card:
    name, phone, bike = (one_line(form.values[each]) for each in ("name", "phone", "bike"))
    if not name:
        raise FieldError("name", "Give the customer’s name.")
    with refusals_on("services"):
        ids = chosen_services(tx.setup, form)
        minutes = catalog.quote(tx.setup, ids, "").minutes
    with refusals_on(_when_field(form)):
        booking = await jobs.book_walk_in(tx, name, phone, ids, await _start(tx, form, minutes), bike, form.user)
    total = price(tx.setup, booking.plan.quote)
    return Card(f"✅ *Booked {booking.id}*, {_with(tx, booking)}, for {total}.\n{await line(tx, booking)}")


@on_press("advance", "staff")
async def advance(tx: Tx, press: Press) -> Card | None:
    # Version 0.1.0's buttons do not say what their card showed.
    id, state, *showed = press.value.split()
    booking = await jobs.for_staff(tx, id, press.user)
    # A colleague's check-in changes nothing about the next step, but these two would be undone by it.
    if booking.status in ("ready", "waiting_for_parts") and showed not in ([], [booking.status]):
        return Card(f"{id} is already marked {booking.status.replace('_', ' ')}, so I changed nothing.")
    await jobs.advance(tx, booking, cast(Status, state), press.user)
    if state == "no_show":
        # Its row has left the calendar, and the list with it.
        return blocks.card(f"{id} · {status(booking)}.", blocks.actions(undo(booking)))
    if must_be_phoned(booking, state):
        return Card(f"{id} · {status(booking)}.{await _who_tells(tx, booking)}")
    if state == "collected" and _leaves_its_list(tx, press, booking):
        return blocks.card(f"{id} · {status(booking)}.", blocks.actions(undo(booking)))
    # The row itself shows any other step. A banner would push another job's buttons under the finger.
    return None


@on_press("reopen_job", "staff")
async def reopen(tx: Tx, press: Press) -> Card:
    # Undo carries only the id. Approve adds the terms that it was shown with.
    id, _, approved = press.value.partition(" ")
    booking = await jobs.for_staff(tx, id, press.user)
    try:
        await jobs.reopen(tx, booking, press.user, approve=approved == booking.terms)
    except NeedsApproval as why:
        job = f"{await line(tx, booking)} · {price(tx.setup, booking.plan.quote)}"
        approve = blocks.button("Approve", "reopen_job", f"{id} {booking.terms}", "primary")
        return blocks.card(f"Opening {id} again needs approval. {escape(str(why))}\n{job}", blocks.actions(approve))
    advice = " Its time is no longer free: move it from `/desk waiting`." if booking.needs_a_time else ""
    return Card(f"{booking.id} · {status(booking)}.{advice}")


@on_press("cancel_job", "staff")
async def cancel(tx: Tx, press: Press) -> Card:
    id, _, showed = press.value.partition(" ")
    booking = await jobs.for_staff(tx, id, press.user)
    if booking.is_open and not booking.is_as_shown(showed):
        text = f"{id} has changed since that was drawn, so it is not cancelled. It is now:\n{await line(tx, booking)}"
        return blocks.card(f"{text} · {price(tx.setup, booking.plan.quote)}", blocks.actions(cancel_button(booking)))
    await bookings.cancel(tx, booking, press.user)
    return Card(f"{booking.id} is cancelled.{await _who_tells(tx, booking)}")


@on_press("move_job", "staff")
async def ask_for_time(tx: Tx, press: Press) -> Modal:
    booking = await jobs.for_staff(tx, press.value, press.user)
    warning = "\nMoving it drops the change that waits for staff." if booking.change else ""
    fields = [
        blocks.section(await line(tx, booking) + warning),
        *_when_fields("With only a day, it takes that day’s first free time."),
    ]
    return Modal("move_job", f"Move {booking.id}", "Move", fields, booking.id)


@on_submit("move_job", "staff")
async def move(tx: Tx, form: Form) -> Card:
    booking = await jobs.for_staff(tx, form.subject, form.user)
    if not (form.values["day"] or form.values["time"]):
        raise FieldError("day", "Choose a day, a time or both.")
    with refusals_on(_when_field(form)):
        await jobs.move(tx, booking, await _start(tx, form, booking.plan.quote.minutes, booking), form.user)
    return Card(f"Moved {booking.id} to {when(booking.plan)}, {_with(tx, booking)}.{await _who_tells(tx, booking)}")


@on_press("hand_over", "staff")
async def ask_for_mechanic(tx: Tx, press: Press) -> Modal:
    booking = await jobs.for_staff(tx, press.value, press.user)
    if not tx.setup.mechanics:
        raise Refusal("The shop has no mechanics. An admin can add one with /desk mechanic add.")
    options = [blocks.option(each.name, id) for id, each in tx.setup.mechanics.items()]
    hint = "If they are not free at the job’s time, it takes their first free one, and the customer is told."
    chooser = {"type": "static_select", "options": options}
    fields = [
        blocks.section(f"{await line(tx, booking)}, {_with(tx, booking)}"),
        field("mechanic", "Mechanic", chooser, hint=hint if booking.status in IN_THE_SHOP else ""),
    ]
    return Modal("hand_over", f"Give {booking.id} to", "Give", fields, booking.id)


@on_submit("hand_over", "staff")
async def reassign(tx: Tx, form: Form) -> Card:
    booking = await jobs.for_staff(tx, form.subject, form.user)
    before = booking.plan.start
    await jobs.reassign(tx, booking, form.values["mechanic"], form.user)
    told = await _who_tells(tx, booking) if booking.plan.start != before else ""
    return Card(f"{booking.id} is now {_with(tx, booking)}, {when(booking.plan)}.{told}")


@on_press("note", "staff")
async def ask_for_note(tx: Tx, press: Press) -> Modal:
    hint = "Only staff see this. It never reaches the customer or the model."
    fields = [field("note", "Note", text_input(1000, multiline=True), hint=hint)]
    return Modal("note", f"Note on {press.value}", "Save", fields, press.value)


@on_submit("note", "staff")
async def add_note(tx: Tx, form: Form) -> Card:
    jobs.add_note(tx, await jobs.for_staff(tx, form.subject, form.user), form.values["note"], form.user)
    return Card("Noted.")


def _leaves_its_list(tx: Tx, press: Press, collected: Booking) -> bool:
    shown = press.screen.name if press.screen else ""
    on_todays_board = shown == HOME.name and collected.plan.start.date() == tx.local.date()
    return shown not in ("day", "job") and not on_todays_board


def _when_field(form: Form) -> str:
    return "day" if form.values["day"] and not form.values["time"] else "time"


async def _start(tx: Tx, form: Form, minutes: int, moving: Booking | None = None) -> datetime:
    day = date.fromisoformat(form.values["day"]) if form.values["day"] else None
    if not form.values["time"]:
        return await plans.first_free(tx, minutes, day, ignoring=moving.id if moving else "")
    usual = moving.plan.start if moving else tx.local
    return hours.at(day or usual.date(), parse_clock(form.values["time"]))


def _with(tx: Tx, booking: Booking) -> str:
    return f"with {escape(tx.setup.mechanic_name(booking.plan.mechanic))}"


async def _who_tells(tx: Tx, booking: Booking) -> str:
    if booking.is_walk_in:
        return f" 📞 Please tell {await who(tx, booking.customer)}."
    return " I’m writing to the customer, and will say in the staff channel if that fails."
