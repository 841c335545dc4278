from bot.cards import receipts
from bot.tools._base import Outcome, Result, Visit
from bot.tools._booking import AboutBookings, describe, describe_offer
from shop import bookings, requests


class ListBookings(AboutBookings):
    """Show their bookings: when each is, and how far it has got."""

    private = True

    async def run(self, visit: Visit) -> Outcome:
        tx = visit.tx
        own, waiting = await bookings.open_for(tx, visit.customer), await requests.open_for(tx, visit.customer)
        result: Result = {"bookings": [describe(tx.setup, booking) for booking in own]}
        if waiting:
            result["waiting_for_staff"] = {request.id: request.proposal.summary for request in waiting}
        if offers := await requests.offers_for(tx, visit.customer):
            result["offered_by_staff"] = [describe_offer(request) for request in offers]
        return Outcome(result, receipts.bookings_card.of(visit.customer))
