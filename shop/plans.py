"""A job's plan, and its time at the bench. That is the appointment until the work grows, or ends early."""

from datetime import date, datetime, timedelta

from pydantic import BaseModel

from shop import calendar, hours
from shop.catalog import Quote
from shop.errors import NoRoom
from shop.storage.tx import Tx

START_EVERY_MINUTES = 5


class Stint(BaseModel):
    """One unbroken stretch of a mechanic's time."""

    mechanic: str
    start: datetime
    minutes: int

    @property
    def end(self) -> datetime:
        return self.start + timedelta(minutes=self.minutes)


class Plan(BaseModel):
    quote: Quote
    start: datetime
    mechanic: str
    # In order of time. None while it is just the appointment.
    bench: list[Stint] | None = None

    @property
    def stints(self) -> list[Stint]:
        if self.bench is None:
            return [Stint(mechanic=self.mechanic, start=self.start, minutes=self.quote.minutes)]
        return self.bench

    @property
    def further(self) -> list[Stint]:
        return [stint for stint in self.stints if stint.start != self.start]

    @property
    def end(self) -> datetime:
        """Of the appointment."""
        if self.further and self.stints[0].start == self.start:
            return self.stints[0].end
        return self.start + timedelta(minutes=self.quote.minutes)

    @property
    def bench_minutes(self) -> int:
        return sum(stint.minutes for stint in self.stints)

    def stop_at(self, moment: datetime) -> None:
        """Gives up the bench time after that moment."""
        self.keep(sum(max(0, min(each.minutes, (moment - each.start) // hours.MINUTE)) for each in self.stints))

    def keep(self, minutes: int) -> None:
        """Gives up all but the first minutes of the bench time."""
        if minutes >= self.bench_minutes:
            return
        kept = []
        for stint in self.stints:
            if minutes > 0:
                kept.append(stint.model_copy(update={"minutes": min(minutes, stint.minutes)}))
            minutes -= stint.minutes
        self.bench = kept


async def next_stint(tx: Tx, plan: Plan, minutes: int, booking: str) -> Stint:
    """The first time that the job's own mechanic has for more of it: never in the past, nor before the rest."""
    after = plan.stints[-1].end if plan.stints else None
    start = await first_free(tx, minutes, None, booking, plan.mechanic, after)
    return Stint(mechanic=plan.mechanic, start=start, minutes=minutes)


async def extend(tx: Tx, plan: Plan, minutes: int, booking: str) -> None:
    stints, more = list(plan.stints), await next_stint(tx, plan, minutes, booking)
    if stints and (stints[-1].end, stints[-1].mechanic) == (more.start, more.mechanic):
        last = stints.pop()
        more.start, more.minutes = last.start, last.minutes + minutes
    plan.bench = [*stints, more]


async def first_free(
    tx: Tx, minutes: int, on: date | None, ignoring: str = "", mechanic: str = "", after: datetime | None = None
) -> datetime:
    """The earliest start for work that staff enter, which needs no notice: on that day, or else on any."""
    now = tx.local.replace(second=0, microsecond=0)
    since = after if after and after >= now else now + -now.minute % START_EVERY_MINUTES * hours.MINUTE
    for day in [on] if on else hours.days_from(since.date(), calendar.bookable(tx)[1]):
        earliest = (since - hours.at(day, 0)) // hours.MINUTE
        starts = [
            start
            for id, spans in calendar.gaps(tx.setup, await calendar.day(tx, day), ignoring).items()
            if mechanic in ("", id)
            for begin, end in spans
            if (start := max(begin, earliest)) + minutes <= end
        ]
        if starts:
            return hours.at(day, min(starts))
    when = f"on {hours.say_day(on)}" if on else "on any day of the calendar"
    who = f"{tx.setup.mechanic_name(mechanic)} is not" if mechanic else "Nobody is"
    raise NoRoom(f"{who} free for {hours.say_minutes(minutes)} {when}.")
