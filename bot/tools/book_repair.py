from datetime import datetime

from pydantic import Field
from pydantic.json_schema import SkipJsonSchema

from bot.cards import wording
from bot.slack.place import Place
from bot.tools._arguments import Clock, Day, ServiceId
from bot.tools._base import Label, Outcome, Preview, Tool, Visit
from bot.tools._booking import BookingTool, slot_for
from bot.tools.check_availability import CheckAvailability
from bot.tools.confirm import Confirm
from shop import bookings, calendar, catalog, customers, hours
from shop.bookings import Booking
from shop.catalog import Quote
from shop.errors import Refusal
from shop.language.days import AmbiguousDay
from shop.requests import Proposal

MOST_OTHERS_SHOWN = 3
ANOTHER_BIKE = "If it is for another bike, that one needs a label of its own."


class BookRepair(BookingTool):
    """Book services for one bike, at a day and time that the customer names."""

    extra_arguments = ("slot_id",)

    service_ids: list[ServiceId]
    day: Day | None = None
    time: Clock | None = None
    slot_id: str | None = Field(default=None, description="In place of day and time")
    bike_label: Label | None = None
    # From a button: the price on its card.
    price_shown: SkipJsonSchema[str | None] = None

    async def resolve(self, visit: Visit) -> Tool:
        search = CheckAvailability(
            service_ids=self.service_ids, day=self.day, earliest=self.time, bike_label=self.bike_label
        )
        day = self.day or (str(visit.thread.day) if visit.thread.day else None)
        if self.slot_id:
            slot = self.slot_id
        elif day and self.time and self.service_ids:
            try:
                slot = slot_for(visit.tx, day, self.time)
            except AmbiguousDay:
                return search.model_copy(update={"latest": self.time})
        else:
            return search
        exact = BookRepair(service_ids=self.service_ids, slot_id=slot, bike_label=self.bike_label)
        if self.price_shown and self.price_shown != wording.price(visit.tx.setup, await self._quote(visit)):
            return Confirm.of(exact, changed=True)
        return exact

    async def preview(self, visit: Visit) -> Preview:
        """It names the other bookings, since a customer who meant to move one would not notice otherwise."""
        preview, own = await super().preview(visit), await bookings.open_for(visit.tx, visit.customer)
        known = [each for each in own if not visit.place.shared or each.id in visit.thread.bookings]
        others = [f"{each.plan.quote.work}, {hours.say_when(each.plan.start)}" for each in known[:MOST_OTHERS_SHOWN]]
        return preview._replace(aside=f"This is as well as your {'; '.join(others)}." if others else "")

    async def propose(self, visit: Visit) -> Proposal:
        tx, quote = visit.tx, await self._quote(visit)
        start = calendar.slot_start(tx.setup, self.slot_id or "")
        bike = (await customers.get(tx, visit.customer)).describe_bike(self.bike_label)
        for other in await bookings.open_for(tx, visit.customer):
            if self._repeats(other, quote, start, bike, visit):
                state = "waiting for staff" if other.status == "pending" else "booked"
                job = f"{quote.work} on {hours.say_when(start)}"
                raise Refusal(f"{job} is already {state} for you ({other.id}). {ANOTHER_BIKE}")
        calendar.check_notice(tx, start)
        booking = await bookings.draft(tx, visit.customer, quote, start, bike, visit.place.origin)
        visit.thread.services, visit.thread.day = [], None
        return await self.proposal_for(visit, booking)

    async def alternatives(self, visit: Visit) -> Outcome:
        day = min(calendar.slot_start(visit.tx.setup, self.slot_id or "").date(), calendar.bookable(visit.tx)[1])
        search = CheckAvailability(service_ids=self.service_ids, day=str(day), bike_label=self.bike_label)
        return await search.run(visit)

    def fingerprint(self) -> str:
        return f"{sorted(self.service_ids)} {(self.slot_id or '')[:16]} {self.bike_label or ''}".lower()

    def question_topic(self) -> str:
        return f"{self.name} {sorted(self.service_ids)} {self.bike_label or ''}".lower()

    def repeated(self) -> str:
        return f"That is one booking, not two. {ANOTHER_BIKE}"

    async def _quote(self, visit: Visit) -> Quote:
        return catalog.quote(visit.tx.setup, self.service_ids, (await customers.get(visit.tx, visit.customer)).tier)

    def _repeats(self, other: Booking, quote: Quote, start: datetime, bike: str, visit: Visit) -> bool:
        """Two named bikes can have the same job at the same time; anything less is the same request again."""
        same_job = (other.plan.start, sorted(other.plan.quote.service_ids)) == (start, sorted(quote.service_ids))
        if not same_job or Place.of(other.origin).conversation != visit.place.conversation:
            return False
        # In one message, "this job" and "this job for the Trek" are two bikes. A message later, they may be one.
        just_made = any(other.id in result.values() for result in visit.turn.written.values())
        return other.bike == bike or not (self.bike_label and (other.bike or just_made))
