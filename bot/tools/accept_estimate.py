from bot.tools._base import Visit
from bot.tools._booking import BookingTool
from shop import bookings, estimates
from shop.requests import Proposal


class AcceptEstimate(BookingTool):
    """Agree to the work or parts that a mechanic added."""

    button_only = True
    # A list may hold several estimates, and each can be answered only once anyway.
    once_per_card = False

    booking_id: str
    estimate: str

    async def propose(self, visit: Visit) -> Proposal:
        booking = await bookings.own(visit.tx, visit.customer, self.booking_id)
        await estimates.answer(visit.tx, booking, self.estimate, accept=True)
        proposal = await self.proposal_for(visit, booking)
        # The job keeps its time, so there is none to hold or to offer another for.
        return proposal.model_copy(update={"title": "New estimate", "starts": None})
