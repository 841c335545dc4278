from datetime import date
from typing import Literal

from pydantic import Field

from bot.cards import priced, wording
from bot.slack.blocks import notice
from bot.tools._arguments import Clock, Day, ServiceId
from bot.tools._base import Label, Outcome, Result, Visit
from bot.tools._booking import AboutBookings
from shop import availability, bookings, calendar, catalog, customers, hours
from shop.availability import Offer
from shop.catalog import Quote
from shop.language.clocks import parse_shop_clock
from shop.language.days import AmbiguousDay, parse_day
from shop.setup import Span

USUAL_JOB_MINUTES = 60
PARTS_OF_DAY = {None: availability.WHOLE_DAY, "morning": (0, 12 * 60 - 1), "afternoon": (12 * 60, 24 * 60)}


class CheckAvailability(AboutBookings):
    """Show free times as buttons that book, when they name no exact time."""

    extra_arguments = ("only_that_day", "part_of_day", "bike_label", "booking_id")

    service_ids: list[ServiceId] | None = None
    day: Day | None = None
    earliest: Clock | None = None
    latest: Clock | None = None
    only_that_day: bool | None = None
    part_of_day: Literal["morning", "afternoon"] | None = None
    bike_label: Label | None = None
    booking_id: str | None = Field(default=None, description="When moving a booking")

    async def run(self, visit: Visit) -> Outcome:
        setup = visit.tx.setup
        booking_id, quote = await self._job(visit)
        offer, note = await self._search(visit, quote.minutes if quote else USUAL_JOB_MINUTES, booking_id)
        days = {start.date() for start in offer.starts}
        visit.thread.day, visit.thread.moving = days.pop() if len(days) == 1 else None, booking_id
        result: Result = {
            "slots": [{"slot_id": calendar.slot_id(start), "when": hours.say_when(start)} for start in offer.starts]
        }
        if quote:
            result |= {"service_ids": quote.service_ids, "total": wording.price(setup, quote)}
        times = priced.Times(
            starts=offer.starts,
            service_ids=quote.service_ids if quote else [],
            bike_label=self.bike_label or "",
            booking_id=booking_id,
            changing_work=bool(self.service_ids),
            later=offer.later,
        )
        card = await priced.show(visit.tx, await customers.get(visit.tx, visit.customer), times)
        if note:
            result["note"], card = note, card.after(notice(note))
        return Outcome(result, card, essential=bool(offer.starts))

    async def _search(self, visit: Visit, minutes: int, booking_id: str) -> tuple[Offer, str]:
        """The times, and anything that the customer should know about them."""
        between = self._between()

        async def on(day: date | None, one_day: bool, between: Span = between) -> Offer:
            return await availability.offer(
                visit.tx, minutes, day, only_that_day=one_day, between=between, ignoring=booking_id
            )

        try:
            day = parse_day(self.day, visit.tx.local.date()) if self.day else None
        except AmbiguousDay as either:
            starts = [start for day in either.days for start in (await on(day, True)).starts if start.date() == day]
            question = f"Do you mean {' or '.join(map(hours.say_day, either.days))}?"
            if not starts:
                return await on(either.days[0], False, availability.WHOLE_DAY), "Nothing is free then."
            return Offer(availability.spread(starts), None), question
        one_day = self._means_one_day()
        offer = await on(day, one_day)
        if not offer.starts and between != availability.WHOLE_DAY:
            return await on(day, one_day, availability.WHOLE_DAY), "Nothing is free at that time of day."
        if day and one_day and offer.starts and offer.starts[0].date() != day:
            then = "" if between == availability.WHOLE_DAY else " at that time"
            return offer, f"Nothing is free on {hours.say_day(day)}{then}."
        return offer, ""

    def _between(self) -> Span:
        first, last = PARTS_OF_DAY[self.part_of_day]
        return (
            parse_shop_clock(self.earliest) if self.earliest else first,
            parse_shop_clock(self.latest) if self.latest else last,
        )

    def _means_one_day(self) -> bool:
        """A day in words is that day. A week, or a bare date, is where to start looking."""
        if self.only_that_day is not None or not self.day:
            return bool(self.only_that_day)
        return self.day.strip().lower() != "next week" and not self.day[:4].isdigit()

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
