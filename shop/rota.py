"""The owner's changes to when the shop is open and who works. `disruption.rehome` must follow each of them."""

from datetime import time, timedelta
from zoneinfo import available_timezones

from rapidfuzz import process, utils

from shop import admin, bookings, disruption, hours
from shop.bookings import Booking
from shop.errors import Refusal
from shop.files.limits import CLOSURES
from shop.setup import Absence, Mechanic, Span
from shop.storage import keys
from shop.storage.tx import Tx
from shop.typed import quoted, tidy

MOST_MECHANICS = 50
MOST_ABSENCES = 200
MOST_SPANS = 6
# Reports work out how full each mechanic was from these.
KEEP_PAST_ABSENCES = timedelta(days=400)


def set_hours(tx: Tx, changed: dict[int, list[Span]], by: str) -> None:
    if any(len(spans) > MOST_SPANS for spans in changed.values()):
        raise Refusal(f"A day can have up to {MOST_SPANS} stretches of opening time.")
    setup = tx.edit_setup()
    setup.hours = {day: spans for day, spans in sorted((setup.hours | changed).items()) if spans}
    tx.audit(by, "setup.changed", "hours", hours.say_hours(setup))


async def set_zone(tx: Tx, name: str, by: str) -> None:
    """Bookings keep their time on the wall clock, so their reminders must move with it."""
    zone = _zone_named(name)
    admin.change(tx, "time_zone", zone, zone, by)
    days = await disruption.days_ahead(tx)
    for booking in await tx.many(Booking, {b.booking for day in days for row in day.blocks.values() for b in row}):
        if booking.status == "booked" and await tx.redis.zscore(keys.TIMERS, booking.reminder):
            tx.wake(booking.reminder, booking.plan.start - bookings.REMINDER_LEAD)


def add_mechanic(tx: Tx, name: str, by: str) -> None:
    id = admin.id_for(name)
    if id in tx.setup.mechanics:
        raise Refusal(f"There is a mechanic called {quoted(name)} already. Add a surname or an initial.")
    admin.check_room(tx.setup.mechanics, MOST_MECHANICS, "mechanics")
    tx.edit_setup().mechanics[id] = Mechanic(name=name)
    tx.audit(by, "mechanic.added", id)


def remove_mechanic(tx: Tx, id: str, by: str) -> None:
    del tx.edit_setup().mechanics[id]
    tx.audit(by, "mechanic.removed", id)


def set_days_off(tx: Tx, id: str, weekdays: list[int], by: str) -> None:
    tx.edit_setup().mechanics[id].days_off = weekdays
    tx.audit(by, "mechanic.days_off", id, say_weekdays(weekdays))


def add_absence(tx: Tx, mechanic: str | None, absence: Absence, by: str) -> None:
    """Time off for a mechanic or, with none, a closure of the shop."""
    admin.checked_text(absence.reason, "A reason")
    if absence.end <= tx.local:
        raise Refusal(f"{say_absence(absence)} has passed.")
    absences = _current(tx, mechanic)
    if any(other.start <= absence.start and absence.end <= other.end for other in absences):
        raise Refusal(f"{say_absence(absence)} is marked already.")
    admin.check_room(absences, *((MOST_ABSENCES, "absences for a mechanic") if mechanic else (CLOSURES, "closures")))
    absences.append(absence)
    absences.sort(key=lambda each: each.start)
    tx.audit(by, "mechanic.away" if mechanic else "shop.closed", mechanic or "shop", say_absence(absence))


def lift_absence(tx: Tx, mechanic: str | None, lifted: Absence, by: str) -> None:
    """Takes that time out of the absences that cover it, and leaves the rest of each."""
    absences = _current(tx, mechanic)
    touched = [each for each in absences if each.start < lifted.end and lifted.start < each.end]
    if not touched:
        raise Refusal(f"There is no {'time off' if mechanic else 'closure'} on {say_absence(lifted)}.")
    for each in touched:
        absences.remove(each)
        rest = [(each.start, lifted.start), (lifted.end, each.end)]
        absences += [Absence(start=start, end=end, reason=each.reason) for start, end in rest if start < end]
    absences.sort(key=lambda each: each.start)
    tx.audit(by, "mechanic.back" if mechanic else "shop.reopened", mechanic or "shop", say_absence(lifted))


def say_weekdays(weekdays: list[int]) -> str:
    return ", ".join(hours.WEEKDAYS[day] for day in weekdays) or "none"


def say_absence(absence: Absence) -> str:
    start, end, last = absence.start, absence.end, absence.end - hours.MINUTE
    if start.time() == end.time() == time():
        days = " to ".join(dict.fromkeys(map(hours.say_day, (start, last))))
        return f"{days} {last.year}"
    return f"{hours.say_when(start)}–{f'{end:%H:%M}' if start.date() == last.date() else hours.say_when(end)}"


def _current(tx: Tx, mechanic: str | None) -> list[Absence]:
    """The absences to change, less those so long past that no report looks at them."""
    setup = tx.edit_setup()
    absences = setup.mechanics[mechanic].away if mechanic else setup.closures
    absences[:] = [each for each in absences if each.end > tx.local - KEEP_PAST_ABSENCES]
    return absences


def _zone_named(name: str) -> str:
    zones = sorted(available_timezones() - {"localtime", "Factory"})
    for key in (str, lambda zone: zone.rpartition("/")[2]):
        if found := [zone for zone in zones if _zone_key(key(zone)) == _zone_key(name)]:
            return found[0]
    near = process.extract(name, zones, processor=utils.default_process, limit=1)[0][0]
    raise Refusal(f"{quoted(name)} is not a time zone. Name it like Europe/Berlin. Did you mean {near}?")


def _zone_key(name: str) -> str:
    return tidy(name).replace(" ", "_")
