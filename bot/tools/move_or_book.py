from bot.cards import confirmations
from bot.tools._base import Outcome, Visit
from bot.tools._booking import AboutBookings
from shop import bookings


class MoveOrBook(AboutBookings):
    """Ask whether another time is for a booking that the customer has, or for a second one."""

    button_only = True

    booking_id: str
    service_ids: list[str] = []
    # Arguments for check_availability.
    search: dict[str, str | bool] = {}

    async def run(self, visit: Visit) -> Outcome:
        booking = await bookings.own(visit.tx, visit.customer, self.booking_id)
        services = self.service_ids or booking.plan.quote.service_ids
        card = confirmations.move_or_book(visit.tx.setup, booking, services, self.search)
        card = await confirmations.ask(visit.tx, visit.customer, f"move {booking.id}", card, booking)
        private = booking.id not in visit.thread.bookings
        return Outcome({"asked": "whether to move it or book another"}, card, essential=True, private=private)
