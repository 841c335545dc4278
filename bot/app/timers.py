"""What falls due. A timer only wakes its task, which reads the record to see whether there is still cause."""

from bot.agent.inbox import Decided
from bot.cards import progress, receipts, wording
from bot.slack.blocks import Card
from bot.slack.desk import Desk
from bot.slack.outbox import Post
from bot.slack.place import Place
from bot.slack.text import escape
from bot.tasks import Task
from shop import approvals, bookings
from shop.bookings import Booking
from shop.storage.tx import Tx


class RequestDue(Task):
    id: str

    async def apply(self, tx: Tx) -> None:
        if expired := await approvals.fall_due(tx, self.id):
            Decided.follow(tx, expired)


class ReminderDue(Task):
    id: str

    async def apply(self, tx: Tx) -> None:
        booking = await tx.need(Booking, self.id)
        if booking.origin and _is_coming_up(tx, booking):
            card = receipts.reminder.of(booking.id)
            Reminder(to=Place.of(booking.origin), customer=booking.customer, card=card, booking=booking.id).queue(tx)


class Reminder(Post):
    booking: str

    async def is_stale(self, desk: Desk, tx: Tx) -> bool:
        return not _is_coming_up(tx, await tx.need(Booking, self.booking))


def _is_coming_up(tx: Tx, booking: Booking) -> bool:
    due = tx.local < booking.plan.start <= tx.local + bookings.REMINDER_LEAD
    return due and booking.status == "booked" and not booking.displaced


class CollectionDue(Task):
    id: str

    async def apply(self, tx: Tx) -> None:
        booking = await tx.need(Booking, self.id)
        if booking.status != "ready":
            return
        work = escape(booking.plan.quote.work)
        if booking.origin:
            news = progress.news_of(booking.id, "uncollected")
            Nudge(to=Place.of(booking.origin), customer=booking.customer, card=news, booking=self.id).queue(tx)
        else:
            who = await wording.who(tx, booking.customer)
            text = f"📞 Please call {who}: {booking.id} ({work}) has not been collected."
            Nudge(card=Card(text), booking=self.id).queue(tx)


class Nudge(Post):
    booking: str

    async def is_stale(self, desk: Desk, tx: Tx) -> bool:
        return (await tx.need(Booking, self.booking)).status != "ready"
