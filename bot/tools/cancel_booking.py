from bot.cards import wording
from bot.conversation.memory import remember
from bot.tools._base import Outcome, Preview, Tool, Visit
from bot.tools._booking import AboutBookings, describe
from bot.tools.list_bookings import ListBookings
from shop import bookings


class CancelBooking(AboutBookings):
    """Cancel a booking, when they ask for that."""

    writes = True

    booking_id: str | None = None

    async def resolve(self, visit: Visit) -> Tool:
        if not self.booking_id and len(await bookings.open_for(visit.tx, visit.customer)) > 1:
            return ListBookings()
        return CancelBooking(booking_id=(await bookings.own(visit.tx, visit.customer, self.booking_id)).id)

    async def preview(self, visit: Visit) -> Preview:
        booking = await bookings.own(visit.tx, visit.customer, self.booking_id)
        bookings.check_not_started(booking)
        return Preview("Cancellation", wording.booking_facts(visit.tx.setup, booking, booking.plan))

    async def run(self, visit: Visit) -> Outcome:
        booking = await bookings.own(visit.tx, visit.customer, self.booking_id)
        await bookings.cancel(visit.tx, booking, by=visit.customer)
        visit.take_up(booking)
        remember(visit.thread.bookings, booking.id)
        return Outcome(describe(visit.tx.setup, booking), told=True)

    def question_topic(self) -> str:
        return self.booking_id or ""
