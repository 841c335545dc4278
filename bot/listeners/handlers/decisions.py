"""Staff decide requests and mark refunds paid. The decision is stored at the press."""

from datetime import datetime

from bot.agent.inbox import Decided
from bot.cards import answers, staff
from bot.cards.announce import shown_in
from bot.listeners.interactions import FieldError, Form, Press, on_press, on_submit
from bot.slack import blocks
from bot.slack.blocks import Card, Modal
from bot.slack.outbox import Post, Redraw
from bot.slack.text import escape
from shop import approvals, bookings, calendar, refunds
from shop.errors import NoRoom
from shop.requests import Request
from shop.storage.tx import Tx


@on_press("approve", "staff", reads=lambda press: Request.key(press.value))
async def approve(tx: Tx, press: Press) -> Card | None:
    return _feedback(tx, press, *await approvals.decide(tx, press.value, press.user, approve=True))


@on_press("reject", "staff")
async def reject(tx: Tx, press: Press) -> Card | None:
    return _feedback(tx, press, *await approvals.decide(tx, press.value, press.user, approve=False))


@on_press("decline", "staff")
async def ask_for_note(tx: Tx, press: Press) -> Card | Modal:
    request = await approvals.for_staff(tx, press.value, press.user)
    if request.status != "waiting":
        return _too_late(tx, request)
    fields = [
        blocks.verbatim(f"Declining {request.proposal.summary}."),
        blocks.field("note", "Note to the customer", blocks.text_input(1000, multiline=True), optional=True),
    ]
    if request.proposal.holds_bench_time:
        hint = "If the customer takes it, it is booked as approved by you."
        fields += [
            blocks.field("day", "Offer another day", {"type": "datepicker"}, optional=True),
            blocks.field("time", "Offer another time", {"type": "timepicker"}, optional=True, hint=hint),
        ]
    return Modal("decline", "Decline request", "Send", fields, subject=request.id)


@on_submit("decline", "staff")
async def decline(tx: Tx, form: Form) -> Card | None:
    request = await approvals.for_staff(tx, form.subject, form.user)
    offer = await _offered_start(tx, request, form) if request.status == "waiting" else None
    note = form.values.get("note", "")
    if note and request.status == "waiting" and (place := shown_in(request)).shared:
        # Staff write it for the customer, not for whoever reads the channel.
        request.call.private = True
        Post(to=place, card=answers.SENT_BY_DM, is_report=True).queue(tx)
    request, counted = await approvals.decide(tx, request.id, form.user, approve=False, note=note, offer=offer)
    if not counted:
        return _too_late(tx, request)
    Decided.follow(tx, request)
    return None


@on_press("mark_paid", "staff")
async def mark_paid(tx: Tx, press: Press) -> Card | None:
    refund = await refunds.mark_paid(tx, press.value, press.user)
    return (
        None if press.surface == "message" else Card(f"Marked paid: {refund.shown} on {escape(refund.order_number)}.")
    )


def _feedback(tx: Tx, press: Press, request: Request, counted: bool) -> Card | None:
    if not counted:
        return _too_late(tx, request)
    Decided.follow(tx, request)
    # In the staff channel, the redrawn card says it.
    return None if press.surface == "message" else Card(f"{staff.outcome(request)}: {escape(request.proposal.summary)}")


def _too_late(tx: Tx, request: Request) -> Card:
    # Its buttons were pressed, so Slack may have missed an edit.
    Redraw(about=staff.request_card.ref(request.id), always=True).queue(tx)
    return Card(f"This request is no longer open. {staff.outcome(request)}.")


async def _offered_start(tx: Tx, request: Request, form: Form) -> datetime | None:
    day, time, asked = form.values.get("day"), form.values.get("time"), request.proposal.starts
    if not asked or not (day or time):
        return None
    start = calendar.slot_start(tx.setup, f"{day or asked.date()}T{time or asked.time()}")
    booking = await tx.need(bookings.Booking, request.proposal.subject)
    try:
        calendar.check_notice(tx, start)
        await calendar.find_mechanic(tx, start, booking.proposed.quote.minutes, booking.id)
    except NoRoom as refusal:
        raise FieldError("time" if time else "day", str(refusal)) from None
    return start
