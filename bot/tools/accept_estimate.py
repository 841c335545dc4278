from bot.cards import wording
from bot.conversation.memory import remember
from bot.tools._base import GuardedTool, Outcome, Visit
from bot.tools._booking import AboutBookings, BookingTool, describe
from shop import bookings, estimates
from shop.bookings import Booking
from shop.requests import Proposal, Request
from shop.storage.tx import Tx


class AcceptEstimate(AboutBookings, GuardedTool):
    """Agree to the work or parts that a mechanic added."""

    rule = BookingTool.rule
    button_only = True
    # A list may hold several estimates, and each can be answered only once anyway.
    once_per_card = False

    booking_id: str
    estimate: str

    async def propose(self, visit: Visit) -> Proposal:
        tx = visit.tx
        booking = await bookings.own(tx, visit.customer, self.booking_id)
        await estimates.answer(tx, booking, self.estimate, accept=True)
        remember(visit.thread.bookings, booking.id)
        quote, added = booking.quote_with(*booking.accepted), ", ".join(each.work for each in booking.accepted)
        total = wording.price(tx.setup, quote)
        # It names no time, since the job may move while staff decide.
        return Proposal(
            title="New estimate",
            summary=f"adding {added} to {booking.id}, for a new total of {total}",
            facts={
                "Bike": booking.bike,
                "Work": booking.plan.quote.work,
                "Added": wording.additions(tx.setup, *booking.accepted),
                "Total": total,
                "Total before": wording.price(tx.setup, booking.plan.quote),
            },
            why=await bookings.why_staff(tx, booking),
            subject=booking.id,
            amount=quote.total,
            quote=quote,
            amends=True,
        )

    async def carry_out(self, visit: Visit, subject: str, approved_by: str | None) -> Outcome:
        booking = await visit.tx.need(Booking, subject)
        await estimates.agree(visit.tx, booking, approved_by)
        return Outcome(describe(visit.tx.setup, booking), told=True)

    @classmethod
    async def release(cls, tx: Tx, request: Request) -> None:
        estimates.release(tx, await tx.need(Booking, request.proposal.subject), request.status)
