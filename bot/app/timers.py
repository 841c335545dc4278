"""What falls due. A timer only wakes its task, which reads the record to see whether there is still cause."""

from bot.agent.inbox import Decided
from bot.cards import receipts, wording
from bot.slack.blocks import Card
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
        due = tx.local < booking.plan.start <= tx.local + bookings.REMINDER_LEAD
        if due and booking.status == "booked" and booking.origin and not booking.displaced:
            Post(to=Place.of(booking.origin), card=receipts.reminder.of(booking.id)).queue(tx)


class CollectionDue(Task):
    id: str

    async def apply(self, tx: Tx) -> None:
        booking = await tx.need(Booking, self.id)
        if booking.status != "ready":
            return
        work = escape(booking.plan.quote.work)
        if booking.origin:
            text = f"🚲 Your bike is still with us after its {work}, ready whenever you are."
            Post(to=Place.of(booking.origin), card=Card(text)).queue(tx)
        else:
            who = await wording.who(tx, booking.customer)
            Post(card=Card(f"📞 Please call {who}: {booking.id} ({work}) has not been collected.")).queue(tx)
