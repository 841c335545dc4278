"""A booking's file for the customer's own calendar. Whoever has asked for one gets another when it goes wrong."""

from datetime import UTC, datetime

from pydantic import BaseModel

from bot.slack.desk import Desk
from bot.slack.files import Upload
from bot.slack.live import LIVE_FOR
from bot.slack.place import Place
from bot.tasks import Task
from shop.bookings import Booking
from shop.setup import Setup
from shop.storage import keys
from shop.storage.record import Record
from shop.storage.tx import Tx

CHANGED = "📅 This booking has changed. Open this file to update your calendar."
CALLED_OFF = "📅 This appointment is off. Open this file, or delete the entry from your calendar."


class Appointment(BaseModel):
    """All that a calendar shows of a booking."""

    title: str
    start: datetime
    end: datetime
    location: str
    cancelled: bool

    @classmethod
    def of(cls, setup: Setup, booking: Booking) -> "Appointment":
        plan = booking.plan
        return cls(
            title=f"{plan.quote.work} at {setup.name}",
            start=plan.start.replace(tzinfo=setup.zone).astimezone(UTC),
            end=plan.end.replace(tzinfo=setup.zone).astimezone(UTC),
            location=setup.facts.get("address", ""),
            cancelled=booking.needs_a_time or booking.status in ("cancelled", "rejected", "expired"),
        )


class Invite(Record):
    """The last file that was sent for a booking."""

    kind = "invite"
    lifetime = LIVE_FOR

    to: Place
    sent: Appointment
    # A calendar takes a file in place of an earlier one only if this is higher.
    sequence: int


async def send(tx: Tx, booking: Booking, to: Place, comment: str = "") -> None:
    now, earlier = Appointment.of(tx.setup, booking), await tx.get(Invite, booking.id)
    sequence = earlier.sequence + (earlier.sent != now) if earlier else booking.revision
    tx.put(Invite(id=booking.id, to=to, sent=now, sequence=sequence))
    CalendarFile(
        to=to, customer=booking.customer, booking=booking.id, shows=now, sequence=sequence, comment=comment
    ).queue(tx)
    for key in _watched(booking):
        tx.watch(key, str(CheckInvite(id=booking.id)), LIVE_FOR)


class CheckInvite(Task):
    id: str

    async def apply(self, tx: Tx) -> None:
        booking, invite = await tx.need(Booking, self.id), await tx.get(Invite, self.id)
        now = Appointment.of(tx.setup, booking)
        # Once the bike is in the shop, the appointment has been kept.
        to_come = booking.status in ("pending", "booked")
        if invite and now.cancelled and not invite.sent.cancelled:
            await send(tx, booking, invite.to, CALLED_OFF)
        elif invite and to_come and not now.cancelled and invite.sent != now:
            await send(tx, booking, invite.to, CHANGED)
        if not (invite and to_come):
            for key in _watched(booking):
                tx.unwatch(key, str(self))
            if invite:
                tx.delete(invite)


class CalendarFile(Upload):
    booking: str
    # Version 0.1.0 queued neither of these.
    shows: Appointment | None = None
    sequence: int | None = None

    async def content(self, desk: Desk, tx: Tx) -> tuple[str, bytes]:
        # The library is slow to load, and most desks seldom need it.
        from shop.files.invite import calendar_file

        shows, sequence = self.shows, self.sequence
        if shows is None or sequence is None:
            booking = await tx.need(Booking, self.booking)
            shows, sequence = Appointment.of(tx.setup, booking), booking.revision
        return f"{self.booking}.ics", calendar_file(f"{self.booking}@front-desk", sequence=sequence, **dict(shows))


def _watched(booking: Booking) -> tuple[str, str]:
    return Booking.key(booking.id), keys.SETUP_REVISION
