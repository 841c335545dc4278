"""When the shop is open and who is at work. Times here are naive: the shop's wall clock."""

from collections.abc import Iterable, Iterator
from datetime import date, datetime, time, timedelta

from shop.language.days import SHORT_WEEKDAYS
from shop.setup import Absence, Mechanic, Setup, Span

MINUTE = timedelta(minutes=1)


def at(day: date, minute: int) -> datetime:
    return datetime.combine(day, time()) + minute * MINUTE


def minute_of(moment: datetime) -> int:
    return moment.hour * 60 + moment.minute


def days_from(first: date, last: date) -> list[date]:
    return [first + timedelta(days=offset) for offset in range((last - first).days + 1)]


def without(spans: Iterable[Span], gaps: Iterable[Span]) -> list[Span]:
    left, gaps = [], sorted(gaps)
    for start, end in spans:
        for gap_start, gap_end in gaps:
            if gap_start < end and gap_end > start:
                if gap_start > start:
                    left.append((start, gap_start))
                start = gap_end
        if start < end:
            left.append((start, end))
    return left


def open_spans(setup: Setup, day: date) -> list[Span]:
    return without(setup.hours.get(day.weekday(), ()), _falling_on(day, setup.closures))


def working_spans(mechanic: Mechanic, day: date, opening: list[Span]) -> list[Span]:
    if day.weekday() in mechanic.days_off:
        return []
    return without(opening, _falling_on(day, mechanic.away)) if mechanic.away else opening


def openings(setup: Setup, since: datetime) -> Iterator[tuple[datetime, datetime]]:
    """The stretches of opening time in the coming year."""
    for offset in range(366):
        day = since.date() + timedelta(days=offset)
        for start, end in open_spans(setup, day):
            if at(day, end) > since:
                yield max(at(day, start), since), at(day, end)


def next_open(setup: Setup, since: datetime) -> datetime | None:
    return next((start for start, _ in openings(setup, since)), None)


def after_opening_hours(setup: Setup, since: datetime, hours: float) -> datetime:
    left = timedelta(hours=hours)
    for start, end in openings(setup, since):
        if end - start >= left:
            return start + left
        left -= end - start
    # A shop with no hours yet still needs its requests to expire.
    return since + timedelta(hours=hours)


def say_clock(minute: int) -> str:
    return f"{minute // 60:02}:{minute % 60:02}"


def say_day(day: date) -> str:
    return f"{day:%a} {day.day} {day:%b}"


def say_when(moment: datetime) -> str:
    return f"{say_day(moment)}, {moment:%H:%M}"


def say_minutes(minutes: int) -> str:
    hours, rest = divmod(minutes, 60)
    if not hours:
        return f"{rest} min"
    return f"{hours} h {rest} min" if rest else f"{hours} h"


def say_hours(setup: Setup) -> str:
    runs: list[tuple[list[str], str]] = []
    for weekday, name in enumerate(SHORT_WEEKDAYS):
        spans = ", ".join(f"{say_clock(a)}–{say_clock(b)}" for a, b in setup.hours.get(weekday, ()))
        if runs and runs[-1][1] == spans:
            runs[-1][0][1:] = [name]
        else:
            runs.append(([name], spans))
    return "; ".join(f"{'–'.join(days)} {spans or 'closed'}" for days, spans in runs)


def _falling_on(day: date, absences: list[Absence]) -> list[Span]:
    midnight, next_midnight = at(day, 0), at(day, 24 * 60)
    return [
        ((absence.start - midnight) // MINUTE, (absence.end - midnight) // MINUTE)
        for absence in absences
        if absence.start < next_midnight and absence.end > midnight
    ]
