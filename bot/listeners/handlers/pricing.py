"""Staff add work and parts to a job, or take them off."""

from bot.cards.wording import price
from bot.listeners.commands import arguments
from bot.listeners.handlers.fields import chosen_services, services_field
from bot.listeners.interactions import FieldError, Form, Press, on_press, on_submit, refusals_on
from bot.slack import blocks
from bot.slack.blocks import Card, Modal, field, text_input
from bot.slack.text import escape, one_line
from shop import catalog, estimates, jobs
from shop.bookings import Booking
from shop.catalog import Line
from shop.errors import Refusal
from shop.language import money
from shop.limits import NAME_LENGTH
from shop.setup import Setup
from shop.storage.tx import Tx


@on_press("estimate", "staff")
async def ask_for_estimate(tx: Tx, press: Press) -> Modal:
    booking = await jobs.for_staff(tx, press.value, press.user)
    quote = booking.plan.quote
    walk_in, still_open = booking.is_walk_in, "; ".join(each.work for each in booking.estimates)
    lines = [
        f"So far: {escape(quote.work)}, {price(tx.setup, quote)}.",
        "Ask the customer first: saving this counts as their yes." if walk_in else "The customer accepts or declines.",
        f"Still open, and staying so: {escape(still_open)}." if still_open else "",
    ]
    hint = "Blank takes the services’ own times. 0 leaves the calendar as it is."
    fields = [
        blocks.section("\n".join(filter(None, lines))),
        *([services_field(tx.setup, optional=True)] if tx.setup.services else []),
        field("work", "Other work", text_input(NAME_LENGTH), optional=True),
        field("labour", "Price of the other work", text_input(20), optional=True),
        field("parts", "Price of parts", text_input(20), optional=True),
        field("minutes", "Extra time", text_input(20), optional=True, hint=hint),
    ]
    return Modal("estimate", "Add work or parts", "Save" if walk_in else "Send", fields, booking.id)


@on_submit("estimate", "staff")
async def revise_estimate(tx: Tx, form: Form) -> Card:
    booking = await jobs.for_staff(tx, form.subject, form.user)
    extra = _extra_work(tx.setup, form)
    with refusals_on("parts"):
        parts = money.parse_amount(form.values["parts"] or "0", tx.setup.currency)
    with refusals_on("minutes" if any(each.minutes for each in extra) else "work"):
        estimate = await estimates.revise(tx, booking, extra, parts, form.user)
    if booking.is_walk_in:
        return Card(f"{booking.id} is now {price(tx.setup, booking.plan.quote)}.")
    return Card(f"Sent the customer an estimate of {price(tx.setup, booking.total_with(estimate))}.")


@on_press("correct", "staff")
async def ask_for_correction(tx: Tx, press: Press) -> Modal:
    booking, setup = await jobs.for_staff(tx, press.value, press.user), tx.setup
    quote = booking.plan.quote
    lines = [
        blocks.option(f"{each.name[:55]} · {each.say(setup.currency)}", str(at)) for at, each in enumerate(quote.lines)
    ]
    lines += [blocks.option(f"Estimate: {each.work[:55]}", each.id) for each in booking.unanswered]
    warning = "\nSaving with nothing changed withdraws each unanswered estimate." if booking.unanswered else ""
    fields = [
        blocks.section(f"So far: {price(setup, quote)}.{warning}"),
        field("dropped", "Work to take off", {"type": "multi_static_select", "options": lines}, optional=True),
        field("parts", "Price of all parts", text_input(20, money.plain(quote.parts, setup.currency)), optional=True),
    ]
    return Modal("correct", "Take off work or parts", "Save", fields, f"{booking.id} {_version(booking)}")


@on_submit("correct", "staff")
async def correct(tx: Tx, form: Form) -> Card:
    id, version = form.subject.split()
    booking = await jobs.for_staff(tx, id, form.user)
    if _version(booking) != version:
        raise Refusal("The job has changed since you opened this. Close it, and look again.")
    with refusals_on("parts"):
        parts = money.parse_amount(form.values["parts"] or "0", tx.setup.currency)
        chosen = form.values["dropped"]
        untouched = not chosen and parts == booking.plan.quote.parts
        withdrawn = [each.id for each in booking.unanswered if untouched or each.id in chosen]
        dropped = [int(at) for at in chosen if at not in withdrawn]
        await estimates.reduce(tx, booking, dropped, parts, form.user, withdrawn)
    return Card(f"{id} is now {price(tx.setup, booking.plan.quote)}.")


def _version(booking: Booking) -> str:
    unanswered = ",".join(each.id for each in booking.unanswered) or None
    return f"{booking.revision}/{booking.asked.total}/{unanswered}"


def _extra_work(setup: Setup, form: Form) -> list[Line]:
    work, labour, time = one_line(form.values["work"]), form.values["labour"], form.values["minutes"]
    with refusals_on("services"):
        extra = [catalog.line_for(catalog.service(setup, id)) for id in chosen_services(setup, form)]
    if bool(work) != bool(labour):
        raise FieldError("labour" if work else "work", "Other work needs both a name and a price.")
    if work:
        with refusals_on("labour"):
            extra.append(Line(service="", name=work, price=money.parse_amount(labour, setup.currency), minutes=0))
    with refusals_on("minutes"):
        minutes = arguments.minutes(time) if time else None
    if minutes and not extra:
        raise FieldError("minutes", "Extra time needs a service or other work to go with it.")
    if extra and minutes is not None:
        # Each keeps its own time as far as that goes, so taking one off later frees only its share.
        for each in extra[:-1]:
            each.minutes = min(each.minutes, minutes)
            minutes -= each.minutes
        extra[-1].minutes = minutes
    return extra
