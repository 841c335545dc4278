"""Bookings, from a held slot to a confirmed job, and the rule for when staff must agree.

A booking or a change is first drafted, which holds its time, and then confirmed or released.
"""

import zlib
from collections import Counter
from datetime import date, datetime, timedelta
from typing import Literal

from pydantic import BaseModel

from shop import calendar, catalog, customers, events, hours, plans, requests
from shop.catalog import Line, Quote
from shop.errors import NoRoom, Refusal
from shop.plans import Plan, Stint
from shop.storage import keys, lanes
from shop.storage.record import Record, new_id
from shop.storage.tx import Tx

LETTER = "B"
MOST_OPEN_BOOKINGS = 50
REMINDER = "ReminderDue"
REMINDER_LEAD = timedelta(days=1)

Status = Literal[
    "pending",
    "booked",
    "checked_in",
    "in_progress",
    "waiting_for_parts",
    "ready",
    "collected",
    "no_show",
    "cancelled",
    "rejected",
    "expired",
]
IN_THE_SHOP: tuple[Status, ...] = ("checked_in", "in_progress", "waiting_for_parts", "ready")
OPEN: tuple[Status, ...] = ("pending", "booked", *IN_THE_SHOP)


class Estimate(BaseModel):
    """Work and parts that a mechanic would add. Once accepted, it is kept only while staff decide the new total."""

    id: str
    lines: list[Line]
    parts: int
    accepted: bool = False

    @property
    def work(self) -> str:
        return " + ".join([line.name for line in self.lines] + ["parts"] * bool(self.parts))


class StaffNote(BaseModel):
    by: str
    text: str


class Booking(Record):
    kind = "booking"

    customer: str
    # The conversation in which the customer hears about it. Empty for a walk-in.
    origin: str
    bike: str = ""
    status: Status = "pending"
    plan: Plan
    # A change that is not agreed yet. It holds its own time while `plan` stands.
    change: Plan | None = None
    estimates: list[Estimate] = []
    # Who approved it, and the most that it could then cost. The approval covers no more than that.
    approved_by: str | None = None
    approved_amount: int = 0
    # Times that staff turned down for this job. Only they can put it there.
    declined: list[datetime] = []
    revision: int = 0
    # The shop can no longer keep the time, and the customer has not chosen another.
    displaced: bool = False
    # The state that Collected or No-show ended, to which Undo returns.
    closed_from: Status | None = None
    staff_notes: list[StaffNote] = []
    on_calendar: list[date] = []

    @property
    def proposed(self) -> Plan:
        return self.change or self.plan

    @property
    def unanswered(self) -> list[Estimate]:
        """A missed job keeps its estimates for Undo, but they cannot be answered meanwhile."""
        return [each for each in self.estimates if self.is_open and not each.accepted]

    @property
    def accepted(self) -> list[Estimate]:
        return [each for each in self.estimates if each.accepted]

    def quote_with(self, *estimates: Estimate) -> Quote:
        quote = self.plan.quote
        lines = quote.lines + [line for each in estimates for line in each.lines]
        return quote.model_copy(update={"lines": lines, "parts": quote.parts + sum(each.parts for each in estimates)})

    def total_with(self, estimate: Estimate) -> Quote:
        """What the job would come to if the customer accepted this one too."""
        return self.quote_with(*self.accepted, estimate)

    @property
    def asked(self) -> Quote:
        """The work with all that the customer has asked for or accepted. One of the two waits at a time."""
        return self.change.quote if self.change else self.quote_with(*self.accepted)

    @property
    def is_approved(self) -> bool:
        return bool(self.approved_by) and self.plan.quote.most <= self.approved_amount

    def set_approval(self, by: str | None) -> None:
        self.approved_by, self.approved_amount = by, self.plan.quote.most if by else 0

    def declined_during(self, plan: Plan) -> list[datetime]:
        return [start for start in self.declined if abs(start - plan.start) < plan.end - plan.start]

    @property
    def keeps_time(self) -> bool:
        return (self.is_open or self.status == "collected") and not self.displaced

    @property
    def bench(self) -> list[Stint]:
        return self.plan.stints if self.keeps_time else []

    @property
    def is_open(self) -> bool:
        return self.status in OPEN

    @property
    def is_walk_in(self) -> bool:
        return not self.origin

    @property
    def terms(self) -> str:
        """Stands for the time, the work and the price. A button carries it, to tell whether they are as it showed."""
        start, quote = self.plan.start, self.plan.quote
        return format(zlib.crc32(f"{start} {quote.work} {quote.total} {quote.most}".encode()), "x")

    def is_as_shown(self, terms: str) -> bool:
        """Version 0.1.0's buttons carry no terms, and are trusted only if the booking was never changed."""
        return terms == self.terms if terms else not self.revision

    @property
    def needs_a_time(self) -> bool:
        return self.displaced and self.status == "booked"

    @property
    def reminder(self) -> str:
        return lanes.timer(REMINDER, self.id)


async def open_for(tx: Tx, customer_id: str) -> list[Booking]:
    found = await tx.many(Booking, (await customers.get(tx, customer_id)).open_bookings)
    return sorted(found, key=lambda booking: booking.plan.start)


async def own(tx: Tx, customer_id: str, id: str | None) -> Booking:
    """One of this customer's bookings. Someone else's reads like one that does not exist."""
    if id:
        booking = await tx.get(Booking, id.strip().upper())
        if booking and booking.customer == customer_id:
            return booking
        raise Refusal(f"You have no booking {id[:20]}.")
    match await open_for(tx, customer_id):
        case []:
            raise Refusal("You have no open bookings.")
        case [only]:
            return only
    raise Refusal("You have several bookings. Which one do you mean?")


async def draft(tx: Tx, customer_id: str, quote: Quote, start: datetime, bike: str, origin: str) -> Booking:
    customer = await customers.get(tx, customer_id)
    if len(customer.open_bookings) >= MOST_OPEN_BOOKINGS:
        raise Refusal(f"One customer can have up to {MOST_OPEN_BOOKINGS} open bookings.")
    id = new_id(LETTER)
    plan = Plan(quote=quote, start=start, mechanic=await calendar.find_mechanic(tx, start, quote.minutes, id))
    booking = Booking(id=id, customer=customer_id, origin=origin, bike=bike, plan=plan)
    customer.open_bookings.append(id)
    tx.put(customer)
    tx.do("RPUSH", keys.BOOKINGS, id)
    tx.do("RPUSH", keys.history(customer_id), id)
    await save(tx, booking)
    return booking


async def draft_change(
    tx: Tx, booking: Booking, by: str, start: datetime | None = None, service_ids: list[str] | None = None
) -> None:
    check_not_started(booking)
    quote = booking.plan.quote
    if service_ids:
        quote = catalog.quote(tx.setup, service_ids, "", earlier=quote)
        if not quote.minutes:
            raise Refusal("That would leave only what the mechanic added to the other work. Please ask for a person.")
    start = start or booking.plan.start
    if (start, quote) == (booking.plan.start, booking.plan.quote) and not booking.displaced:
        raise Refusal(f"{booking.id} is already {quote.work} on {hours.say_when(start)}.")
    mechanic = await calendar.find_mechanic(tx, start, quote.minutes, booking.id, booking.plan.mechanic)
    plan = Plan(quote=quote, start=start, mechanic=mechanic)
    if booking.accepted and (quote != booking.plan.quote or booking.declined_during(plan)):
        raise Refusal(f"The estimate for {booking.id} is waiting for staff. Wait for their answer, or withdraw it.")
    await requests.void(tx, booking.customer, booking.id, "replaced", by)
    if booking.status == "pending":
        booking.plan = plan
    else:
        booking.change = plan
    await save(tx, booking)


async def why_staff(tx: Tx, booking: Booking) -> str | None:
    """Why what the customer asks for needs staff, or None."""
    change = booking.change
    if change and change.start != booking.plan.start and booking.declined_during(change):
        return "Staff declined that time for this job."
    if booking.status != "pending" and booking.asked == booking.plan.quote:
        return None
    return await why_over_limit(tx, booking, booking.asked)


async def why_over_limit(tx: Tx, booking: Booking, quote: Quote) -> str | None:
    """The customer's other unapproved bookings count too."""
    limit, show = tx.setup.booking_limit, tx.setup.show
    if why := catalog.why_price_needs_staff(tx.setup, quote):
        return why
    others = sum(
        other.plan.quote.most
        for other in await open_for(tx, booking.customer)
        if other.id != booking.id and not other.is_approved
    )
    if quote.most + others > limit:
        return f"With {show(others)} in other open bookings, this is above the booking limit of {show(limit)}."
    return None


async def confirm(tx: Tx, booking: Booking, approved_by: str | None, by: str) -> None:
    """Makes the proposed plan the booking."""
    if not approved_by and (why := await why_staff(tx, booking)):
        raise Refusal(why)
    plan, before = booking.proposed, booking.plan.quote
    if booking.status in IN_THE_SHOP:
        # The bike came in while staff decided, and stays with whoever has it.
        await set_work(tx, booking, plan.quote)
    else:
        # Days may have passed since the draft, and the shop may have closed on this one.
        if plan.end < tx.local:
            raise NoRoom(f"{hours.say_when(plan.start)} has passed.")
        plan.mechanic = await calendar.find_mechanic(tx, plan.start, plan.quote.minutes, booking.id, plan.mechanic)
        booking.plan = plan
        set_displaced(tx, booking, False)
    if approved_by or plan.quote != before:
        booking.set_approval(approved_by)
    action = "booking.booked" if booking.status == "pending" else "booking.changed"
    if booking.status == "pending":
        booking.status = "booked"
    else:
        booking.revision += 1
    booking.change = None
    if plan.start - REMINDER_LEAD > tx.local:
        tx.wake(booking.reminder, plan.start - REMINDER_LEAD)
    else:
        tx.unwake(booking.reminder)
    await save(tx, booking)
    tx.audit(by, action, booking.id, f"{calendar.slot_id(plan.start)} {catalog.say_price(tx.setup, plan.quote)}")
    tx.emit(events.BookingConfirmed(booking.id))
    if dropped := Counter(line.name for line in before.lines) - Counter(line.name for line in plan.quote.lines):
        tx.emit(events.WorkDropped(booking.id, " + ".join(dropped.elements())))


async def set_work(tx: Tx, booking: Booking, quote: Quote) -> None:
    """Changes the work where it stands: its bench time shrinks or grows, and its appointment and mechanic stay."""
    plan = booking.plan
    more = quote.minutes - plan.quote.minutes
    if more > 0:
        plan.bench = plan.stints
    plan.quote = quote
    plan.keep(quote.minutes)
    await add_bench_time(tx, booking, more)


async def add_bench_time(tx: Tx, booking: Booking, minutes: int) -> None:
    """The work is agreed whether or not there is room for it, so a lack of room is for staff to hear of."""
    if minutes <= 0 or booking.displaced or not booking.is_open:
        return
    further = booking.plan.further
    try:
        await plans.extend(tx, booking.plan, minutes, booking.id)
    except NoRoom as refusal:
        tx.emit(events.BenchTimeLacking(booking.id, str(refusal)))
    if booking.plan.further != further:
        tx.emit(events.BenchTimeAdded(booking.id))


async def release(tx: Tx, booking: Booking, outcome: Status) -> None:
    """Drops what was proposed. A booking that was confirmed before stays as it was."""
    booking.change = None
    if booking.status == "pending":
        await end(tx, booking, outcome)
    else:
        await save(tx, booking)


async def cancel(tx: Tx, booking: Booking, by: str) -> None:
    if by == booking.customer or not booking.is_open:
        check_not_started(booking)
    await requests.void(tx, booking.customer, booking.id, "withdrawn", by, estimates_too=True)
    await requests.end_offers(tx, booking.customer, booking.id)
    booking.estimates = []
    await end(tx, booking, "cancelled")
    tx.audit(by, "booking.cancelled", booking.id)
    tx.emit(events.BookingCancelled(booking.id, by))


async def end(tx: Tx, booking: Booking, status: Status) -> None:
    booking.status, booking.change = status, None
    set_displaced(tx, booking, False)
    customer = await customers.get(tx, booking.customer)
    customer.open_bookings.remove(booking.id)
    tx.put(customer)
    tx.unwake(booking.reminder)
    tx.do("SREM", keys.BIKES_IN_THE_SHOP, booking.id)
    await save(tx, booking)


async def save(tx: Tx, booking: Booking) -> None:
    """Stores the booking and brings the calendar into line with it."""
    if min(booking.plan.start.date(), *booking.on_calendar, date.max) < tx.local.date():
        tx.do("SET", keys.PAST_JOBS, 1, "EX", 1)
    for day in booking.on_calendar:
        await calendar.vacate(tx, booking.id, day)
    blocks = _blocks(booking)
    for stint, value in blocks:
        further = value is not None and stint.start != booking.plan.start
        await calendar.occupy(tx, booking.id, stint.mechanic, stint.start, stint.minutes, value, further)
    booking.on_calendar = sorted({stint.start.date() for stint, _ in blocks})
    if booking.status == "booked" and not booking.displaced:
        tx.do("ZADD", keys.EXPECTED_BOOKINGS, booking.plan.start.toordinal(), booking.id)
    elif booking.status != "pending":
        tx.do("ZREM", keys.EXPECTED_BOOKINGS, booking.id)
    tx.put(booking)


def _blocks(booking: Booking) -> list[tuple[Stint, int | None]]:
    """Its time on the calendar, with what each stretch is worth: None if it is only held."""
    plan, stints = booking.plan, booking.bench
    held = booking.change.stints if booking.change else []
    if booking.status == "pending":
        stints, held = [], stints
    elif booking.keeps_time and not any(stint.start == plan.start for stint in stints):
        # A block of no length keeps a job on its day's list and in its takings.
        stints = [Stint(mechanic=plan.mechanic, start=plan.start, minutes=0), *stints]
    booked = [(stint, plan.quote.total if stint.start == plan.start else 0) for stint in stints]
    return [*booked, *((stint, None) for stint in held)]


def set_displaced(tx: Tx, booking: Booking, displaced: bool) -> None:
    if booking.displaced != displaced:
        booking.displaced = displaced
        tx.do("SADD" if displaced else "SREM", keys.DISPLACED_BOOKINGS, booking.id)


def check_not_started(booking: Booking) -> None:
    if booking.status in IN_THE_SHOP:
        raise Refusal(f"The bike for {booking.id} is in the workshop already. Please ask for a person.")
    if not booking.is_open:
        raise Refusal(f"{booking.id} is closed: {booking.status.replace('_', ' ')}.")
