from bot.cards import invites
from bot.tools._base import Outcome, Tool, Visit
from shop import bookings


class SendCalendarFile(Tool):
    """Send a booking as a file for the customer's own calendar."""

    button_only = True

    booking_id: str

    async def run(self, visit: Visit) -> Outcome:
        booking = await bookings.own(visit.tx, visit.customer, self.booking_id)
        bookings.check_not_started(booking)
        await invites.send(visit.tx, booking, visit.place)
        return Outcome({"sent": f"{booking.id}.ics"}, told=True)
