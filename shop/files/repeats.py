"""How much work a calendar's recurrence rules ask for, known before the calendar is expanded."""

from calendar import monthrange
from collections.abc import Iterator
from datetime import MAXYEAR, date, datetime, time
from math import prod

from dateutil.rrule import rrulestr  # type: ignore[import-untyped]
from icalendar import Component, vRecur

from shop.errors import Refusal
from shop.files import limits

_PERIOD_DAYS = {"DAILY": 1, "WEEKLY": 7, "MONTHLY": 28, "YEARLY": 365}


def count_repeats(part: Component, until: date) -> int:
    """About how often an event or time zone repeats, from its own start to `until`."""
    rules = part.get("RRULE", [])
    return sum(_count(rule, part.decoded("DTSTART"), until) for rule in (rules if isinstance(rules, list) else [rules]))


def _count(rule: vRecur, start: date, until: date) -> int:
    period = _PERIOD_DAYS.get(str(rule.get("FREQ", [""])[0]).upper())
    if period is None:
        raise Refusal("It must repeat daily, weekly, monthly or yearly, and no more often.")
    if rule.get("INTERVAL", [1])[0] < 1:
        raise Refusal("Its INTERVAL must be 1 or more.")
    if prod(len(rule.get(unit, [0])) for unit in ("BYHOUR", "BYMINUTE", "BYSECOND")) > 4:
        raise Refusal("It repeats more than four times a day.")
    # A search for 30 February runs until the year 9999, so try the rule from a like year just before it.
    year = next(year for year in range(MAXYEAR - 12, 0, -1) if monthrange(year, 2) == monthrange(start.year, 2))
    if not next(_days(rule, start.replace(year=year)), None):
        raise Refusal("It repeats on a day that never comes.")
    last = min(until.toordinal(), rule.get("UNTIL", [until])[0].toordinal())
    work = 0
    for count, day in enumerate(_days(rule, start), 1):
        # A rule that skips most days has still to walk through them.
        work = max(count, (day.toordinal() - start.toordinal()) // period)
        if day.toordinal() > last or [count] == rule.get("COUNT") or work > limits.REPEATS:
            break
    return work


def _days(rule: vRecur, start: date) -> Iterator[datetime]:
    """The rule's days without end."""
    parts = (f"{name}={','.join(map(str, values))}" for name, values in rule.items() if name not in ("COUNT", "UNTIL"))
    yield from rrulestr(";".join(parts), dtstart=datetime.combine(start, time()))
