from typing import Literal

from bot.tools._arguments import ServiceId
from bot.tools._base import Tool, Visit
from bot.tools.move_booking import MoveBooking
from shop import bookings


class ChangeWork(Tool):
    """Add a service to a booking that they already have, or do it instead of the booked work."""

    rule = MoveBooking.rule
    # Given move_booking's list of services, a small model fills it in even when only the time changes.
    routes = ("json",)

    booking_id: str | None = None
    service_id: ServiceId
    how: Literal["add", "instead"]

    async def resolve(self, visit: Visit) -> Tool:
        booking = await bookings.own(visit.tx, visit.customer, self.booking_id)
        kept = booking.plan.quote.service_ids if self.how == "add" else []
        return await MoveBooking(booking_id=booking.id, service_ids=[*kept, self.service_id]).resolve(visit)
