from datetime import datetime

from pydantic import Field

from bot.slack.place import Place
from bot.tools._base import Label, Outcome, Visit
from bot.tools._booking import BookingTool
from bot.tools.check_availability import CheckAvailability
from shop import bookings, calendar, catalog, customers, hours
from shop.bookings import Booking
from shop.catalog import Quote
from shop.errors import Refusal
from shop.requests import Proposal


class BookRepair(BookingTool):
    """Book services once the customer has chosen a time. The shop prices it and sends the receipt."""

    answers = ("book",)

    service_ids: list[str]
    slot_id: str = Field(description="Start, YYYY-MM-DDTHH:MM shop time")
    bike_label: Label | None = None

    async def propose(self, visit: Visit) -> Proposal:
        tx = visit.tx
        customer = await customers.get(tx, visit.customer)
        quote = catalog.quote(tx.setup, self.service_ids, customer.tier)
        start = calendar.slot_start(tx.setup, self.slot_id)
        bike = customer.describe_bike(self.bike_label)
        for other in await bookings.open_for(tx, customer.id):
            if self._repeats(other, quote, start, bike, visit.place):
                state = "waiting for staff" if other.status == "pending" else "booked"
                raise Refusal(f"{quote.work} on {hours.say_when(start)} is already {state} for you ({other.id}).")
        calendar.check_notice(tx, start)
        booking = await bookings.draft(tx, customer.id, quote, start, bike, visit.place.origin)
        visit.thread.services = []
        return await self.proposal_for(visit, booking)

    def _repeats(self, other: Booking, quote: Quote, start: datetime, bike: str, place: Place) -> bool:
        """Two named bikes can have the same job at the same time; anything less is the same request again."""
        return (
            (other.plan.start, sorted(other.plan.quote.service_ids)) == (start, sorted(quote.service_ids))
            and Place.of(other.origin).conversation == place.conversation
            and (other.bike == bike or not (other.bike and self.bike_label))
        )

    async def alternatives(self, visit: Visit) -> Outcome:
        day = min(calendar.slot_start(visit.tx.setup, self.slot_id).date(), calendar.bookable(visit.tx)[1])
        search = CheckAvailability(service_ids=self.service_ids, day=str(day), bike_label=self.bike_label)
        return await search.run(visit)

    def fingerprint(self) -> str:
        return f"{sorted(self.service_ids)} {self.slot_id[:16]} {self.bike_label or ''}".lower()
