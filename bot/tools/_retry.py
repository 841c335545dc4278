"""Asking again for what a request was about, after it came to nothing."""

from datetime import datetime

from bot.tools._booking import BookingTool
from bot.tools.book_repair import BookRepair
from bot.tools.move_booking import MoveBooking
from shop import calendar
from shop.bookings import Booking
from shop.requests import Request
from shop.storage.tx import Tx


async def at_another_time(tx: Tx, request: Request, start: datetime | None = None) -> BookingTool | None:
    """The call for the same work at `start`: a move if the booking still stands, else a new booking."""
    proposal = request.proposal
    if not proposal.quote or not proposal.starts:
        return None
    booking, slot = await tx.need(Booking, proposal.subject), calendar.slot_id(start or proposal.starts)
    if booking.is_open:
        return MoveBooking(booking_id=booking.id, slot_id=slot, service_ids=proposal.quote.service_ids)
    return BookRepair(slot_id=slot, service_ids=proposal.quote.service_ids, bike_label=booking.bike)
