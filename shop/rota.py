"""The owner's changes to when the shop is open and who works. `disruption.rehome` must follow each of them."""

import re
from datetime import datetime, time, timedelta
from importlib.resources import files
from itertools import islice
from zoneinfo import available_timezones

from rapidfuzz import fuzz, process, utils

from shop import admin, bookings, calendar, hours
from shop.errors import NoRoom, Refusal
from shop.language.days import SHORT_WEEKDAYS
from shop.language.words import quoted, tidy
from shop.limits import CLOSURES
from shop.setup import Absence, Mechanic, Setup, Span
from shop.storage import keys, lanes
from shop.storage.tx import Tx

MOST_MECHANICS = 50
MOST_ABSENCES = 200
MOST_SPANS = 6
CLOSURES_TOLD = 5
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
    before, zone = tx.setup.zone, zone_named(name)
    admin.change(tx, "time_zone", zone, zone, by)
    reminder = lanes.timer(bookings.REMINDER, "*")
    async for timer, due in tx.redis.zscan_iter(keys.TIMERS, match=reminder, count=1000):
        wall_clock = datetime.fromtimestamp(due, before).replace(tzinfo=tx.setup.zone)
        # XX: one that has fired or been cancelled meanwhile must not come back.
        tx.do("ZADD", keys.TIMERS, "XX", wall_clock.timestamp(), timer.decode())


def names_in(text: str) -> list[str]:
    """Reads `Ines, Marek and “Sam Lee”`."""
    if "@" in text:
        raise Refusal("Type a mechanic’s name: they need no Slack account. /desk staff add takes mentions.")
    names = [name for part in re.split(r"[,;]| and | & ", text) if (name := part.strip(' "“”„'))]
    if len({admin.id_for(name) for name in names or [text]}) < len(names):
        raise Refusal("Two mechanics have the same name. Add an initial to tell them apart.")
    return names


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


def rest_of_absence(tx: Tx, mechanic: str) -> Absence:
    """From today to the end of the time off that covers it."""
    today = hours.at(tx.local.date(), 0)
    tomorrow = today + timedelta(days=1)
    ends = [each.end for each in tx.setup.mechanics[mechanic].away if each.start < tomorrow]
    return Absence(start=today, end=max([tomorrow, *ends]))


async def time_is_free(tx: Tx, booking: bookings.Booking) -> bool:
    """Whether a job that lost its time could have it back."""
    try:
        await calendar.find_mechanic(tx, booking.plan.start, booking.plan.quote.minutes, booking.id)
    except NoRoom:
        return False
    return True


def can_be_booked(tx: Tx, start: datetime) -> bool:
    """Whether a customer may still pick this time. A live card that asks is redrawn when the notice runs out."""
    _, last = calendar.bookable(tx)
    return start.date() <= last and tx.is_before(start - timedelta(hours=tx.setup.notice_hours))


def say_weekdays(weekdays: list[int]) -> str:
    return ", ".join(SHORT_WEEKDAYS[day] for day in weekdays) or "none"


def say_absence(absence: Absence) -> str:
    start, end, last = absence.start, absence.end, absence.end - hours.MINUTE
    if start.time() == end.time() == time():
        days = " to ".join(dict.fromkeys(map(hours.say_day, (start, last))))
        return f"{days} {last.year}"
    until = f"{end:%H:%M}" if start.date() == last.date() else hours.say_when(end)
    return f"{hours.say_day(start)} {start.year}, {start:%H:%M}–{until}"


def coming_closures(setup: Setup, now: datetime) -> list[str]:
    """The next few, without their reasons, which are for staff."""
    return [say_absence(each) for each in islice((each for each in setup.closures if each.end > now), CLOSURES_TOLD)]


def _current(tx: Tx, mechanic: str | None) -> list[Absence]:
    """The absences to change, less those so long past that no report looks at them."""
    setup = tx.edit_setup()
    absences = setup.mechanics[mechanic].away if mechanic else setup.closures
    absences[:] = [each for each in absences if each.end > tx.local - KEEP_PAST_ABSENCES]
    return absences


def zone_named(name: str) -> str:
    """By its name or its city. Not `EST`, which has no summer time, nor `GMT+1`, which is an hour behind GMT."""
    zones = [*sorted(zone for zone in available_timezones() if "/" in zone and not zone.startswith("Etc/")), "UTC"]
    for key in (str, lambda zone: zone.rpartition("/")[2]):
        if found := [zone for zone in zones if _zone_key(key(zone)) == _zone_key(name)]:
            if not all(_is_same_zone(found[0], other) for other in found[1:]):
                raise Refusal(f"{quoted(name)} could be {' or '.join(found)}. Give the whole name.")
            return found[0]
    near = process.extractOne(name, zones, scorer=fuzz.partial_ratio, processor=utils.default_process, score_cutoff=80)
    hint = f" Did you mean {near[0]}?" if near and len(name) > len("GMT+1") else ""
    raise Refusal(f"{quoted(name)} is not a time zone. Name a city’s, like Europe/Berlin or America/Chicago.{hint}")


def _is_same_zone(one: str, other: str) -> bool:
    """Asia/Istanbul and Europe/Istanbul are. Australia/West and Brazil/West are not."""
    rules = files("tzdata.zoneinfo")
    return (rules / one).read_bytes() == (rules / other).read_bytes()


def _zone_key(name: str) -> str:
    return tidy(name).replace(" ", "_")
