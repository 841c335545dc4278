from pydantic import Field
from pydantic.json_schema import SkipJsonSchema

from bot.cards import wording
from bot.tools._arguments import Clock, Day, ServiceId
from bot.tools._base import Outcome, Tool, Visit
from bot.tools._booking import BookingTool, slot_for
from bot.tools.check_availability import CheckAvailability
from bot.tools.confirm import Confirm
from bot.tools.list_bookings import ListBookings
from shop import bookings, calendar, catalog
from shop.language.days import AmbiguousDay
from shop.requests import Proposal


class MoveBooking(BookingTool):
    """Move a booking that they already have to another day or time."""

    rule = f"{BookingTool.rule} Moving an approved booking with the same work needs no new approval."
    extra_arguments = ("slot_id", "service_ids")

    booking_id: str | None = None
    day: Day | None = None
    time: Clock | None = None
    slot_id: str | None = None
    service_ids: list[ServiceId] | None = Field(default=None, description="To change its work: the whole new list")
    # From a button: the price on its card.
    price_shown: SkipJsonSchema[str | None] = None

    async def resolve(self, visit: Visit) -> Tool:
        tx = visit.tx
        if not self.booking_id and len(await bookings.open_for(tx, visit.customer)) > 1:
            return ListBookings()
        booking, slot = await bookings.own(tx, visit.customer, self.booking_id), self.slot_id
        search = CheckAvailability(service_ids=self.service_ids, day=self.day, booking_id=booking.id)
        if self.time and not slot:
            searched = visit.thread.day if visit.thread.moving == booking.id else None
            try:
                slot = slot_for(tx, self.day or str(searched or booking.plan.start.date()), self.time)
            except AmbiguousDay:
                return search.model_copy(update={"earliest": self.time, "latest": self.time})
        if not slot and (self.day or not self.service_ids):
            return search
        exact = MoveBooking(booking_id=booking.id, slot_id=slot, service_ids=self.service_ids or None)
        earlier = booking.plan.quote
        quote = catalog.quote(tx.setup, self.service_ids or earlier.service_ids, "", earlier)
        if self.price_shown and self.price_shown != wording.price(tx.setup, quote):
            return Confirm.of(exact, changed=True)
        return exact

    async def propose(self, visit: Visit) -> Proposal:
        tx = visit.tx
        booking = await bookings.own(tx, visit.customer, self.booking_id)
        start = calendar.slot_start(tx.setup, self.slot_id) if self.slot_id else None
        if start and start != booking.plan.start:
            calendar.check_notice(tx, start)
        await bookings.draft_change(tx, booking, visit.customer, start, self.service_ids)
        visit.take_up(booking)
        visit.thread.day, visit.thread.moving = None, ""
        return (await self.proposal_for(visit, booking)).model_copy(update={"title": "Booking change"})

    async def alternatives(self, visit: Visit) -> Outcome:
        booking = await bookings.own(visit.tx, visit.customer, self.booking_id)
        start = calendar.slot_start(visit.tx.setup, self.slot_id) if self.slot_id else booking.plan.start
        day = min(start.date(), calendar.bookable(visit.tx)[1])
        return await CheckAvailability(service_ids=self.service_ids, day=str(day), booking_id=booking.id).run(visit)

    def question_topic(self) -> str:
        return self.booking_id or ""
