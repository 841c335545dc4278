from pydantic import Field

from bot.tools._base import Outcome, Visit
from bot.tools._booking import BookingTool
from bot.tools.check_availability import CheckAvailability
from shop import bookings, calendar
from shop.requests import Proposal


class MoveBooking(BookingTool):
    """Change a booking's time, its work, or both."""

    rule = f"{BookingTool.rule} Moving an approved booking with the same work needs no new approval."
    answers = ("move",)

    booking_id: str | None = None
    slot_id: str | None = None
    service_ids: list[str] | None = Field(default=None, description="The whole new list")

    async def propose(self, visit: Visit) -> Proposal:
        tx = visit.tx
        booking = await bookings.own(tx, visit.customer, self.booking_id)
        start = calendar.slot_start(tx.setup, self.slot_id) if self.slot_id else None
        if start and start != booking.plan.start:
            calendar.check_notice(tx, start)
        await bookings.draft_change(tx, booking, visit.customer, start, self.service_ids)
        booking.origin = visit.place.origin
        return await self.proposal_for(visit, booking)

    async def alternatives(self, visit: Visit) -> Outcome:
        booking = await bookings.own(visit.tx, visit.customer, self.booking_id)
        start = calendar.slot_start(visit.tx.setup, self.slot_id) if self.slot_id else booking.plan.start
        day = min(start.date(), calendar.bookable(visit.tx)[1])
        return await CheckAvailability(service_ids=self.service_ids, day=str(day), booking_id=booking.id).run(visit)
