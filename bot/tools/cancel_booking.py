from bot.conversation.memory import remember
from bot.tools._base import Outcome, Visit
from bot.tools._booking import AboutBookings, describe
from shop import bookings


class CancelBooking(AboutBookings):
    """Cancel a booking, confirmed or still waiting for staff."""

    writes = True
    answers = ("cancel",)

    booking_id: str | None = None

    async def run(self, visit: Visit) -> Outcome:
        booking = await bookings.own(visit.tx, visit.customer, self.booking_id)
        await bookings.cancel(visit.tx, booking, by=visit.customer)
        booking.origin = visit.place.origin
        remember(visit.thread.bookings, booking.id)
        return Outcome(describe(visit.tx.setup, booking), told=True)
