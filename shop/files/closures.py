"""Closures from an iCalendar file."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from zlib import crc32
from zoneinfo import ZoneInfo

import recurring_ical_events
from icalendar import Calendar, Component

from shop.errors import Refusal
from shop.files import limits
from shop.files.decoding import decode
from shop.files.repeats import count_repeats
from shop.files.rows import ClosureRow, Findings
from shop.language.columns import zone_in
from shop.language.words import quoted
from shop.limits import CLOSURES, NAME_LENGTH

_DAY = timedelta(days=1)
_TIMING = {"DTSTART", "DTEND", "DURATION", "RRULE", "RDATE", "EXDATE", "RECURRENCE-ID", "SEQUENCE"}
# What the calendar libraries raise on malformed input.
_MALFORMED = (ValueError, TypeError, LookupError, AttributeError, OverflowError, OSError, AssertionError)


def read_closures(data: bytes, zone: ZoneInfo, start: date, end: date, findings: Findings) -> list[ClosureRow]:
    """The closures that touch any day from `start` to `end` inclusive, whole and in order."""
    try:
        calendars = _parse(data)
        findings.faults += _faults(calendars, end)
        events = [] if findings.faults else list(_events(calendars, start, end))
        closures = {closure for event in events if (closure := _closure(event, zone, findings))}
    except _MALFORMED as error:
        raise Refusal(f"The calendar cannot be read ({limits.shortened(str(error), 150)}).") from error
    findings.notes = list(dict.fromkeys(findings.notes))
    return sorted(row for row in closures if row.end > _midnight(start) and row.start.date() <= end)


def _parse(data: bytes) -> list[Component]:
    limits.check_size(data, limits.CALENDAR_BYTES)
    # Long lines are folded by bytes, even in the middle of a character.
    text = decode(re.sub(rb"\r?\n[ \t]", b"", data)).strip()
    shouted = text.upper()
    if not shouted.startswith("BEGIN:VCALENDAR"):
        raise Refusal("This is not a calendar file. Export the calendar as ICS.")
    if shouted.rfind("END:VCALENDAR") < shouted.rfind("BEGIN:V"):
        raise Refusal("The calendar file is cut off. Export it again.")
    if shouted.count("BEGIN:VEVENT") > limits.EVENTS:
        raise Refusal(f"The calendar has more than the limit of {limits.EVENTS:,} events.")
    lines = [_mended(line.rstrip()) for line in re.split(r"[\r\n]+", re.sub(r"(?is)(.*END:VCALENDAR).*", r"\1", text))]
    calendars = Calendar.from_ical("\r\n".join(filter(None, lines)).encode(), multiple=True)
    if not any(calendar.walk("VEVENT") for calendar in calendars):
        raise Refusal("The calendar has no events.")
    return list(calendars)


def _mended(line: str) -> str:
    """Calendar apps leave empty rules, put spaces in them, and name zones by a path of their own."""
    if re.match(r"(?i)(RRULE|RDATE|EXDATE)\b", line):
        line = "" if line.endswith(":") else line.replace(" ", "") if line[1] in "Rr" else line
    return re.sub(r'(?<=TZID[=:])"?(/[^:;"]+)"?', lambda path: str(zone_in(path[1]) or path[0]), line)


def _faults(calendars: list[Component], end: date) -> Iterator[str]:
    repeats = 0
    for part in (part for calendar in calendars for part in calendar.walk()):
        try:
            if part.name == "VEVENT":
                _check_times(part)
            repeats += count_repeats(part, end)
        except (Refusal, *_MALFORMED) as cause:
            name = quoted(str(part.get("SUMMARY", part.name)))
            yield f"The event {name}: {limits.shortened(str(cause), 200)}"
        if repeats > limits.REPEATS:
            raise Refusal(f"The calendar's events repeat more than the limit of {limits.REPEATS:,} times.")


def _check_times(event: Component) -> None:
    for name, _ in event.errors:
        if name is None or name.upper() in _TIMING:
            raise Refusal(f"Its {name or 'text'} cannot be read.")
    if isinstance(event.get("SEQUENCE"), list):
        raise Refusal("It has more than one SEQUENCE.")
    if "DTSTART" not in event:
        raise Refusal("It has no start.")
    times = [event.get(name) for name in ("DTSTART", "DTEND") if name in event]
    for moment in times:
        if "TZID" in moment.params and isinstance(moment.dt, datetime) and not moment.dt.tzinfo:
            raise Refusal(f"Its time zone {quoted(moment.params['TZID'])} is unknown.")
    first, last = times[0].dt, times[-1].dt
    # A day and a time, or times with and without a zone, cannot be compared.
    with suppress(TypeError):
        if last < first:
            raise Refusal("It ends before it starts.")


def _events(calendars: list[Component], start: date, end: date) -> Iterator[Component]:
    count = 0
    for calendar in calendars:
        if _says(calendar, "METHOD", "CANCEL"):
            continue
        _separate_shared_ids(calendar)
        # The margin covers events whose own zone is on another day than the shop's.
        events = recurring_ical_events.of(calendar).between(start - 2 * _DAY, end + 3 * _DAY)
        count += len(events)
        if count > CLOSURES:
            raise Refusal(f"The calendar makes more than the limit of {CLOSURES:,} closures.")
        yield from events


def _separate_shared_ids(calendar: Component) -> None:
    """Some holiday feeds give all their events one UID, which would leave only one of them."""
    seen = set()
    for number, event in enumerate(calendar.walk("VEVENT")):
        version = (str(event.get("UID")), str(event.get("SEQUENCE", 0)))
        if "RECURRENCE-ID" not in event:
            if version in seen and "RRULE" not in event:
                event["UID"] = f"{version[0]}/{number}"
            seen.add(version)


def _closure(event: Component, zone: ZoneInfo, findings: Findings) -> ClosureRow | None:
    first, last = event.decoded("DTSTART"), event.decoded("DTEND")
    reason = limits.shortened(str(event.get("SUMMARY", "")), NAME_LENGTH) or "Closed"
    # Unrelated calendars do reuse a UID, but hardly with the same title.
    source = f"{crc32(f'{event.uid} {reason}'.encode()):x}", int(event.get("SEQUENCE", 0))
    if _says(event, "STATUS", "CANCELLED"):
        why = "it is cancelled"
    # Calendar apps mark all-day events as free time by default, holidays included.
    elif not isinstance(first, datetime) or _says(event, "X-MICROSOFT-CDO-ALLDAYEVENT", "TRUE"):
        return ClosureRow(_midnight(first), max(_midnight(last), _midnight(first) + _DAY), reason, *source)
    elif _says(event, "TRANSP", "TRANSPARENT"):
        why = "it is marked as free time. Mark it as busy to close the shop"
    else:
        first, last = ((each.astimezone(zone) if each.tzinfo else each).replace(tzinfo=None) for each in (first, last))
        if first < last:
            return ClosureRow(first, last, reason, *source)
        why = "it has no length"
    findings.notes.append(f"Skipped the event {quoted(reason)}: {why}.")
    return None


def _says(part: Component, name: str, value: str) -> bool:
    return str(part.get(name, "")).upper() == value


def _midnight(day: date) -> datetime:
    return datetime.combine(day, time())
