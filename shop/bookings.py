"""Bookings, from a held slot to a confirmed job, and the rule for when staff must agree.

A booking or a change is first drafted, which holds its time, and then confirmed or released.
"""

import zlib
from datetime import date, datetime, timedelta
from typing import Literal

from pydantic import BaseModel

from shop import calendar, catalog, customers, events, hours, requests
from shop.catalog import Quote
from shop.errors import NoRoom, Refusal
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


class Plan(BaseModel):
    quote: Quote
    start: datetime
    mechanic: str

    @property
    def end(self) -> datetime:
        return self.start + timedelta(minutes=self.quote.minutes)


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
    # Set while the change is a mechanic's estimate that the customer has not answered.
    estimate: str | None = None
    approved_by: str | None = None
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
    if booking.estimate and by == booking.customer:
        raise Refusal(f"Please accept or decline the new estimate for {booking.id} first. It is under My bookings.")
    quote = booking.plan.quote
    if service_ids:
        quote = catalog.quote(tx.setup, service_ids, "", earlier=quote)
    start = start or booking.plan.start
    if (start, quote) == (booking.plan.start, booking.plan.quote) and not booking.displaced:
        raise Refusal(f"{booking.id} is already {quote.work} on {hours.say_when(start)}.")
    await hold_change(tx, booking, quote, start, by)


async def hold_change(tx: Tx, booking: Booking, quote: Quote, start: datetime, by: str) -> None:
    mechanic = await calendar.find_mechanic(tx, start, quote.minutes, booking.id, booking.plan.mechanic)
    plan = Plan(quote=quote, start=start, mechanic=mechanic)
    await requests.void(tx, booking.customer, booking.id, "replaced", by)
    if booking.status == "pending":
        booking.plan = plan
    else:
        booking.change, booking.estimate = plan, None
    await save(tx, booking)


async def why_staff(tx: Tx, booking: Booking) -> str | None:
    """Why what is proposed needs staff, or None. The customer's other unapproved bookings count too."""
    quote, limit, show = booking.proposed.quote, tx.setup.booking_limit, tx.setup.show
    if booking.approved_by and quote == booking.plan.quote:
        return None
    if why := catalog.why_price_needs_staff(tx.setup, quote):
        return why
    others = sum(
        other.plan.quote.most
        for other in await open_for(tx, booking.customer)
        if other.id != booking.id and not other.approved_by
    )
    if quote.most + others > limit:
        return f"With {show(others)} in other open bookings, this is above the booking limit of {show(limit)}."
    return None


async def confirm(tx: Tx, booking: Booking, approved_by: str | None, by: str) -> None:
    """Makes the proposed plan the booking."""
    if not approved_by and (why := await why_staff(tx, booking)):
        raise Refusal(why)
    plan = booking.proposed
    if booking.status not in IN_THE_SHOP:
        # Days may have passed since the draft, and the shop may have closed on this one.
        if plan.end < tx.local:
            raise NoRoom(f"{hours.say_when(plan.start)} has passed.")
        plan.mechanic = await calendar.find_mechanic(tx, plan.start, plan.quote.minutes, booking.id, plan.mechanic)
    if approved_by or plan.quote != booking.plan.quote:
        booking.approved_by = approved_by
    action = "booking.booked" if booking.status == "pending" else "booking.changed"
    if booking.status == "pending":
        booking.status = "booked"
    else:
        booking.revision += 1
    booking.plan, booking.change, booking.estimate = plan, None, None
    set_displaced(tx, booking, False)
    if plan.start - REMINDER_LEAD > tx.local:
        tx.wake(booking.reminder, plan.start - REMINDER_LEAD)
    else:
        tx.unwake(booking.reminder)
    await save(tx, booking)
    tx.audit(by, action, booking.id, f"{calendar.slot_id(plan.start)} {catalog.say_price(tx.setup, plan.quote)}")
    tx.emit(events.BookingConfirmed(booking.id))


async def release(tx: Tx, booking: Booking, outcome: Status) -> None:
    """Drops what was proposed. A booking that was confirmed before stays as it was."""
    booking.change = booking.estimate = None
    if booking.status == "pending":
        await end(tx, booking, outcome)
    else:
        await save(tx, booking)


async def cancel(tx: Tx, booking: Booking, by: str) -> None:
    if by == booking.customer or not booking.is_open:
        check_not_started(booking)
    await requests.void(tx, booking.customer, booking.id, "withdrawn", by)
    await end(tx, booking, "cancelled")
    tx.audit(by, "booking.cancelled", booking.id)
    tx.emit(events.BookingCancelled(booking.id, by))


async def end(tx: Tx, booking: Booking, status: Status) -> None:
    booking.status, booking.change, booking.estimate = status, None, None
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
    plans: list[tuple[Plan, int | None]] = []
    if (booking.is_open or booking.status == "collected") and not booking.displaced:
        plans.append((booking.plan, None if booking.status == "pending" else booking.plan.quote.total))
    if booking.change:
        plans.append((booking.change, None))
    for plan, value in plans:
        await calendar.occupy(tx, booking.id, plan.mechanic, plan.start, plan.quote.minutes, value)
    booking.on_calendar = sorted({plan.start.date() for plan, _ in plans})
    if booking.status == "booked" and not booking.displaced:
        tx.do("ZADD", keys.EXPECTED_BOOKINGS, booking.plan.start.toordinal(), booking.id)
    elif booking.status != "pending":
        tx.do("ZREM", keys.EXPECTED_BOOKINGS, booking.id)
    tx.put(booking)


def set_displaced(tx: Tx, booking: Booking, displaced: bool) -> None:
    if booking.displaced != displaced:
        booking.displaced = displaced
        tx.do("SADD" if displaced else "SREM", keys.DISPLACED_BOOKINGS, booking.id)


def check_not_started(booking: Booking) -> None:
    if booking.status in IN_THE_SHOP:
        raise Refusal(f"The bike for {booking.id} is in the workshop already. Please ask for a person.")
    if not booking.is_open:
        raise Refusal(f"{booking.id} is closed: {booking.status.replace('_', ' ')}.")
