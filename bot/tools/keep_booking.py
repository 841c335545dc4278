from bot.cards import receipts
from bot.slack.blocks import Card
from bot.tools._base import Outcome, Tool, Visit
from bot.tools._booking import describe
from shop import bookings


class KeepBooking(Tool):
    """Answer a reminder: the customer is still coming."""

    button_only = True

    booking_id: str

    async def run(self, visit: Visit) -> Outcome:
        setup, booking = visit.tx.setup, await bookings.own(visit.tx, visit.customer, self.booking_id)
        bookings.check_not_started(booking)
        return Outcome(
            describe(setup, booking), receipts.booking_card.of(booking.id).after(Card("Thanks for confirming."))
        )
