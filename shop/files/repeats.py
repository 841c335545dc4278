"""How much work a calendar's recurrence rules ask for, known before they are expanded."""

from calendar import monthrange
from datetime import MAXYEAR, date, datetime, time
from math import prod

from dateutil.rrule import rrulestr  # type: ignore[import-untyped]
from icalendar import Component, vRecur

from shop.errors import Refusal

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
    times_a_day = prod(len(rule.get(unit, [0])) for unit in ("BYHOUR", "BYMINUTE", "BYSECOND"))
    if times_a_day > 4:
        raise Refusal("It repeats more than four times a day.")
    if not _ever_happens(rule, start):
        raise Refusal("It repeats on a day that never comes.")
    last = min(until.toordinal(), rule.get("UNTIL", [until])[0].toordinal())
    periods = max(last - start.toordinal(), 0) // period + 1
    repeats = periods * min(period, _days_in_a_period(rule, period)) * times_a_day
    # A rule that skips most days has still to walk through them, so its COUNT bounds nothing.
    count = rule.get("COUNT", [0])[0] if set(rule) <= {"FREQ", "COUNT", "INTERVAL", "BYDAY", "WKST"} else 0
    return int(min(repeats, count) if count > 0 else repeats)


def _days_in_a_period(rule: vRecur, period: int) -> int:
    months = len(rule.get("BYMONTH", range(12))) if period == 365 else 1
    weeks = 1 if period <= 7 else 5 * months
    weekdays = sum(1 if day[:-2] else weeks for day in rule.get("BYDAY", []))
    others = (
        len(rule.get("BYMONTHDAY", [])) * months + len(rule.get("BYYEARDAY", [])) + 7 * len(rule.get("BYWEEKNO", []))
    )
    return max(weekdays, others, months if "BYMONTH" in rule else 1)


def _ever_happens(rule: vRecur, start: date) -> bool:
    """A search for 30 February runs until the year 9999, so try the rule from a like year just before it."""
    february = monthrange(start.year, 2)
    year = next(year for year in range(MAXYEAR - 12, 0, -1) if monthrange(year, 2) == february)
    endless = ";".join(
        f"{name}={','.join(map(str, values))}" for name, values in rule.items() if name not in ("COUNT", "UNTIL")
    )
    days = rrulestr(endless, dtstart=datetime.combine(start.replace(year=year), time()))
    return next(iter(days), None) is not None
