"""The cards in the staff channel: requests to decide, and refunds to pay."""

from bot.slack.blocks import Block, Card, actions, button, context, header, section, table, verbatim
from bot.slack.desk import Desk
from bot.slack.live import live_card, on_live_cards_only
from bot.slack.place import Place
from bot.slack.text import escape, mention
from shop import hours, refunds, requests
from shop.language import money
from shop.orders import Order
from shop.refunds import Refund
from shop.requests import Request
from shop.storage import keys
from shop.storage.tx import Tx

PRIORITY: dict[str, str] = {"low": "low", "normal": "normal", "high": "🟠 high", "urgent": "🔴 urgent"}


def decision_buttons(request: Request, in_list: bool) -> Block | None:
    third = "Note or other time…" if request.proposal.holds_bench_time else "Decline with a note…"
    approve, reject = (f"{verb} {request.proposal.summary}?" if in_list else None for verb in ("Approve", "Reject"))
    return actions(
        button("Approve", "approve", request.id, "primary", approve) if not request.obstacle else None,
        on_live_cards_only(button("Reject", "reject", request.id, "danger", reject)),
        button(third, "decline", request.id),
    )


def outcome(request: Request) -> str:
    by = mention(request.decided_by or "")
    if booked := request.booked_instead:
        if booked == request.offer:
            return f"✅ Booked for {hours.say_when(booked)}, the time that {by} offered"
        return f"↩️ The customer booked {hours.say_when(booked)} instead of the time that {by} offered"
    offer = f", who offered {hours.say_when(request.offer)}" if request.offer else ""
    return {
        "waiting": "⏳ Waiting for a decision",
        "approved": f"✅ Approved by {by}",
        "done": f"✅ Approved by {by}",
        "failed": f"⚠️ Approved by {by}, but it could not be done",
        "rejected": f"❌ Rejected by {by}{offer}",
        "expired": "⌛ Expired with no decision",
        "withdrawn": "↩️ Withdrawn",
        "replaced": "↩️ Void: replaced by a change",
    }[request.status]


@live_card("request", Request)
async def request_card(desk: Desk, tx: Tx, id: str) -> Card:
    return await draw_request(desk, tx, id, in_list=False)


async def draw_request(desk: Desk, tx: Tx, id: str, *, in_list: bool) -> Card:
    """In a list its buttons ask first, since the next row takes its place under the finger."""
    request = await tx.need(Request, id)
    proposal, place = request.proposal, Place.of(request.origin)
    waiting = request.status == "waiting"
    if waiting:
        # The expiry is shown in the shop's time zone.
        tx.depend_on(keys.SETUP_REVISION)
    lapsed = request.offer and not request.booked_instead and not await requests.offer_stands(tx, request)
    warning = f"⚠️ *{request.obstacle}* The customer has been offered other times."
    footnotes = (
        f"Priority: {PRIORITY[request.priority]}",
        f"Expires {hours.say_when(request.expires.astimezone(tx.setup.zone))}" if waiting else "",
        link(desk, place),
        proposal.subject,
    )
    blocks = [
        None if in_list else header(f"{proposal.title} needs approval" if waiting else proposal.title),
        section(f"For {mention(request.customer)}. {escape(proposal.why or '')}"),
        *table(proposal.facts | await _order_history(tx, request)),
        context(" · ".join(filter(None, footnotes))),
        section(warning) if waiting and request.obstacle else None,
        decision_buttons(request, in_list) if waiting else section(outcome(request)),
        context("That offer is no longer open.") if lapsed else None,
        verbatim(request.note) if request.note else None,
    ]
    text = f"{outcome(request)}: {escape(proposal.summary)}, for {mention(request.customer)}"
    return Card(text, list(filter(None, blocks)))


async def _order_history(tx: Tx, request: Request) -> dict[str, str]:
    """Drawn afresh, since another refund on the order may be decided while this one waits."""
    subject = request.proposal.subject
    if request.status != "waiting" or request.proposal.quote or not (refund := await tx.get(Refund, subject)):
        return {}
    order = await tx.need(Order, refund.order)
    others = [each for each in await refunds.of_order(tx, order) if each.id != subject]
    waiting = sum(each.amount for each in others if each.status == "pending")
    before = await refunds.taken(tx, order, but=subject) - waiting
    return {
        "Refunded before": money.show(before, order.currency),
        "Also waiting": money.show(waiting, order.currency) if waiting else "",
    }


def _mark_paid_button(refund: Refund, in_list: bool) -> Block:
    question = f"Has {refund.shown} on {refund.order_number} been paid?" if in_list else None
    return on_live_cards_only(button("Mark paid", "mark_paid", refund.id, "primary", question))


@live_card("payout", Refund)
async def payout_card(desk: Desk, tx: Tx, id: str) -> Card:
    return await draw_payout(tx, id, in_list=False)


async def draw_payout(tx: Tx, id: str, *, in_list: bool) -> Card:
    refund = await tx.need(Refund, id)
    what = f"{refund.shown} to {mention(refund.customer)} on {escape(refund.order_number)}"
    basis = f"Approved by {mention(refund.approved_by)}" if refund.approved_by else "Within the refund limit"
    paid = refund.status == "paid"
    text = f"💸 Refund paid: {what}" if paid else f"💸 *Refund to pay:* {what}"
    in_doubt = not paid and await _may_be_paid_already(tx, refund)
    blocks = [
        section(text),
        *table({"Reason": refund.reason}),
        section("⚠️ An import shows refunds on this order. Check the till before you pay.") if in_doubt else None,
        context(f"{basis} · {id}" + (f" · Marked paid by {mention(refund.paid_by or '')}" if paid else "")),
        None if paid else actions(_mark_paid_button(refund, in_list)),
    ]
    return Card(text, list(filter(None, blocks)))


async def _may_be_paid_already(tx: Tx, refund: Refund) -> bool:
    order = await tx.need(Order, refund.order)
    return refunds.is_in_doubt(refund) or await refunds.taken(tx, order) > order.total


def link(desk: Desk, place: Place) -> str:
    if not place.channel:
        return "In a DM"
    return f"<{desk.slack.link(place)}|{'Open the thread' if place.shared else 'Thread (in a DM)'}>"
