from typing import Literal

from pydantic import Field

from bot.cards import choices, wording
from bot.conversation.memory import remember
from bot.slack.blocks import notice
from bot.tools._base import Label, Outcome, Result, Visit
from bot.tools._booking import AboutBookings
from shop import availability, bookings, calendar, catalog, customers, hours
from shop.catalog import Quote
from shop.language.days import parse_day

USUAL_JOB_MINUTES = 60
PARTS_OF_DAY = {None: availability.WHOLE_DAY, "morning": (0, 12 * 60), "afternoon": (12 * 60, 24 * 60)}


class CheckAvailability(AboutBookings):
    """Find free times. The customer sees them as buttons that book."""

    answers = ("times",)

    service_ids: list[str] | None = None
    day: Label | None = Field(default=None, description="YYYY-MM-DD to look from")
    only_that_day: bool | None = None
    part_of_day: Literal["morning", "afternoon"] | None = None
    bike_label: Label | None = None
    booking_id: str | None = Field(default=None, description="When moving a booking")

    async def run(self, visit: Visit) -> Outcome:
        tx, setup = visit.tx, visit.tx.setup
        booking_id, quote = await self._job(visit)
        day = parse_day(self.day, tx.local.date()) if self.day else None
        offer = await availability.offer(
            tx,
            quote.minutes if quote else USUAL_JOB_MINUTES,
            day,
            only_that_day=bool(self.only_that_day),
            between=PARTS_OF_DAY[self.part_of_day],
            ignoring=booking_id,
        )
        remember(visit.thread.offered, *offer.starts)
        result: Result = {
            "slots": [{"slot_id": calendar.slot_id(start), "when": hours.say_when(start)} for start in offer.starts]
        }
        if quote:
            remember(visit.thread.amounts, quote.total)
            result |= {"service_ids": quote.service_ids, "total": wording.price(setup, quote)}
        card = choices.times(
            setup,
            visit.customer,
            offer.starts,
            quote,
            bike_label=self.bike_label or "",
            booking_id=booking_id,
            changing_work=bool(self.service_ids),
            later=offer.later,
        )
        if day and self.only_that_day and offer.starts and offer.starts[0].date() != day:
            result["note"] = f"Nothing is free on {hours.say_day(day)}."
            card = card.after(notice(result["note"]))
        return Outcome(result, card, essential=bool(offer.starts))

    async def _job(self, visit: Visit) -> tuple[str, Quote | None]:
        tx = visit.tx
        if self.booking_id:
            booking = await bookings.own(tx, visit.customer, self.booking_id)
            bookings.check_not_started(booking)
            earlier = booking.plan.quote
            return booking.id, catalog.quote(tx.setup, self.service_ids or earlier.service_ids, "", earlier)
        ids = self.service_ids or [id for id in visit.thread.services if id in tx.setup.services]
        if not ids:
            return "", None
        quote = catalog.quote(tx.setup, ids, (await customers.get(tx, visit.customer)).tier)
        visit.thread.services = quote.service_ids
        return "", quote
