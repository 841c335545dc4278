"""The new messages that the shop's events cause. `bot/app/subscribers.py` says which event calls which."""

from bot.cards import progress, receipts, request_cards, staff
from bot.cards.wording import when, who
from bot.slack.blocks import Card
from bot.slack.desk import Desk
from bot.slack.outbox import Post
from bot.slack.place import Place
from bot.slack.text import escape, mention
from shop import events, hours
from shop.bookings import Booking
from shop.events import Event
from shop.refunds import Refund
from shop.requests import Request
from shop.storage.tx import Tx


class StillWaiting(Post):
    """A nudge that an outage held up must not arrive after the decision."""

    request: str

    async def is_stale(self, desk: Desk, tx: Tx) -> bool:
        return (await tx.need(Request, self.request)).status != "waiting"


def shown_in(request: Request) -> Place:
    place = Place.of(request.origin)
    return place.private_for(request.customer) if request.call.private else place


async def send_receipt(tx: Tx, event: Event) -> None:
    await _send(tx, event.id, receipts.receipt.of(event.id))


async def send_estimate(tx: Tx, event: Event) -> None:
    await _send(tx, event.id, receipts.estimate.of(event.id))


async def offer_new_times(tx: Tx, event: Event) -> None:
    await _send(tx, event.id, receipts.displaced.of(event.id))


async def tell_of_progress(tx: Tx, event: events.JobAdvanced) -> None:
    if event.status in progress.NEWS:
        await _send(tx, event.id, progress.news_of(event.id, event.status))


async def tell_of_reopening(tx: Tx, event: Event) -> None:
    await _send(tx, event.id, progress.news_of(event.id, "reopened"))


async def tell_of_cancellation(tx: Tx, event: events.BookingCancelled) -> None:
    booking = await tx.need(Booking, event.id)
    text = f"Cancelled: {escape(booking.plan.quote.work)} on {hours.say_when(booking.plan.start)} ({booking.id})."
    if event.by != booking.customer:
        text += " The workshop cancelled it; write here if you’d like a new time."
    await _send(tx, event.id, Card(text))


async def tell_staff_of_answer(tx: Tx, event: events.EstimateAnswered) -> None:
    customer = await who(tx, (await tx.need(Booking, event.id)).customer)
    answer = "accepted" if event.accepted else "declined"
    Post(card=Card(f"{customer} {answer} the new estimate for {event.id}.")).queue(tx)


async def tell_of_withdrawal(tx: Tx, event: events.EstimateWithdrawn) -> None:
    await _send(
        tx, event.id, Card(f"🔧 The workshop has withdrawn its estimate for {event.id} ({escape(event.work)}).")
    )


async def tell_staff_of_dropped_work(tx: Tx, event: events.WorkDropped) -> None:
    customer = await who(tx, (await tx.need(Booking, event.id)).customer)
    Post(card=Card(f"{customer} took {escape(event.work)} off {event.id}.")).queue(tx)


async def tell_staff_of_further_time(tx: Tx, event: Event) -> None:
    stint = (await tx.need(Booking, event.id)).plan.stints[-1]
    mechanic = escape(tx.setup.mechanic_name(stint.mechanic))
    Post(card=Card(f"🔧 I booked {when(stint)} with {mechanic} for the rest of {event.id}.")).queue(tx)


async def tell_staff_of_no_room(tx: Tx, event: events.BenchTimeLacking) -> None:
    Post(card=Card(f"⚠️ The rest of {event.id} has no time on the calendar. {escape(event.why)}")).queue(tx)


async def ask_staff(tx: Tx, event: Event) -> None:
    Post(card=staff.request_card.of(event.id)).queue(tx)


async def tell_of_wait(tx: Tx, event: Event) -> None:
    request = await tx.need(Request, event.id)
    if request.is_open:
        _tell_asker(tx, request, request_cards.paused.of(request.id))


async def nudge_staff(tx: Tx, event: Event) -> None:
    request = await tx.need(Request, event.id)
    expires = hours.say_when(request.expires.astimezone(tx.setup.zone))
    text = f"⏰ Still waiting for a decision: {escape(request.proposal.summary)}. It expires {expires}."
    StillWaiting(about=staff.request_card.ref(request.id), card=Card(text), broadcast=True, request=request.id).queue(
        tx
    )


async def tell_of_lost_time(tx: Tx, event: Event) -> None:
    request = await tx.need(Request, event.id)
    _tell_asker(tx, request, request_cards.stranded.of(request.id))


async def tell_staff_of_lapse(tx: Tx, event: Event) -> None:
    request = await tx.need(Request, event.id)
    if request.status in ("expired", "failed"):
        text = f"{mention(request.customer)}’s request has {request.status}: {escape(request.proposal.summary)}."
        card = Card(f"{text} {escape(request.note)}".strip())
        Post(about=staff.request_card.ref(request.id), card=card, broadcast=True).queue(tx)


async def tell_why_not(tx: Tx, event: Event) -> None:
    request = await tx.need(Request, event.id)
    if request.status != "done" and not await _is_explained(tx, request.proposal.subject):
        _tell_asker(tx, request, request_cards.closed.of(request.id))


async def tell_of_refund(tx: Tx, event: Event) -> None:
    refund = await tx.need(Refund, event.id)
    Post(to=Place.of(refund.origin).private_for(refund.customer), card=receipts.refund.of(refund.id)).queue(tx)


async def ask_staff_to_pay(tx: Tx, event: Event) -> None:
    Post(card=staff.payout_card.of(event.id)).queue(tx)


async def _is_explained(tx: Tx, subject: str) -> bool:
    """A cancellation or a new request speaks for the request that it ends."""
    if any(isinstance(each, events.BookingCancelled) and each.id == subject for each in tx.events):
        return True
    opened = await tx.many(Request, [each.id for each in tx.events if isinstance(each, events.RequestOpened)])
    return bool(subject) and any(each.is_open and each.proposal.subject == subject for each in opened)


def _tell_asker(tx: Tx, request: Request, card: Card) -> None:
    Post(to=shown_in(request), customer=request.customer, card=card).queue(tx)


async def _send(tx: Tx, id: str, card: Card) -> None:
    booking = await tx.need(Booking, id)
    if not booking.is_walk_in:
        Post(to=Place.of(booking.origin), customer=booking.customer, card=card).queue(tx)
