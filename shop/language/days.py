"""Days as people type them."""

import re
from contextlib import suppress
from datetime import date, timedelta

from shop.errors import Refusal
from shop.language.words import LIST, RANGE, quoted, tidy

WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
MONTHS = (
    *("january", "february", "march", "april", "may", "june"),
    *("july", "august", "september", "october", "november", "december"),
)
_DAY_GROUPS = {
    "weekday": "mon-fri",
    "weekend": "sat-sun",
    "daily": "mon-sun",
    "everyday": "mon-sun",
    "all": "mon-sun",
}


def parse_weekdays(text: str) -> list[int]:
    """Read `Mon-Fri`, `sat, sun` or `weekdays`. Monday is 0, and the result is sorted."""
    days: set[int] = set()
    for part in LIST.sub(" ", RANGE.sub("-", tidy(text))).replace("every day", "daily").split() or [""]:
        names = _DAY_GROUPS.get(part.removesuffix("s"), part).split("-")
        first, last = _weekday(names[0]), _weekday(names[-1])
        if first is None or last is None or len(names) > 2:
            raise Refusal(f"{quoted(text)} does not name days of the week. Write Mon-Fri or Sat, Sun.")
        days.update((first + step) % 7 for step in range((last - first) % 7 + 1))
    return sorted(days)


def parse_day(text: str, today: date) -> date:
    """One day. A weekday, or a date with no year, is the next such day, counting today."""
    words = tidy(text).removeprefix("on ").removeprefix("this ")
    if words in ("yesterday", "today", "tomorrow"):
        return today + timedelta(("yesterday", "today", "tomorrow").index(words) - 1)
    if (weekday := _weekday(words)) is not None:
        return today + timedelta((weekday - today.weekday()) % 7)
    first, _, rest = words.partition(" ")
    weekday = _weekday(first.rstrip(","))
    days = {_next_date(today, *reading) for reading in date_readings(words if weekday is None else rest)}
    found = sorted(day for day in days if day and weekday in (None, day.weekday()))
    if len(found) > 1:
        either = " or ".join(f"{day.day} {day:%B %Y}" for day in found)
        raise Refusal(f"{quoted(text)} is ambiguous: it could be {either}. Write the month's name.")
    if not found:
        raise Refusal(f"{quoted(text)} is not a day on the calendar. Write it like 24 Dec or {today}.")
    return found[0]


def parse_days(text: str, today: date) -> tuple[date, date]:
    """The first and last day of `24 Dec`, `24-26 Dec` or `2027-12-24 to 2028-01-02`."""
    words = tidy(text).removeprefix("from ")
    whole_date = r"\d{1,4}-(?:\d\d?|[a-z]{3})-\d{2,4}"
    match = re.fullmatch(rf"((?>{whole_date}|.+?(?={RANGE.pattern}))){RANGE.pattern}(.+)", words)
    if not match or re.fullmatch(r"\d\d?-(\d\d?|[a-z]{3})", words):
        day = parse_day(text, today)
        return day, day
    opening, closing = match.groups()
    day_number = r"\d\d?(?:st|nd|rd|th|\.)?"
    if re.fullmatch(day_number, opening):
        opening = re.sub(day_number, opening, closing, count=1)
    elif re.fullmatch(rf"{day_number}(,? \d{{4}})?", closing):
        closing = f"{parse_day(opening, today):%b} {closing}"
    if re.search(r"\d{4}", closing):
        # The year at the end covers both: "24 Dec to 2 Jan 2030" starts in 2029.
        last = parse_day(closing, today)
        undated = any(month in opening for month in (name[:3] for name in MONTHS)) or "/" in opening
        first = parse_day(opening, last - timedelta(364) if undated else today)
    else:
        first = parse_day(opening, today)
        last = parse_day(closing, today if closing in ("today", "tomorrow") else first)
    if last < first:
        raise Refusal(f"{quoted(text)} ends before it starts.")
    if (last - first).days > 300 and not re.search(r"\d{4}", opening):
        raise Refusal(f"{quoted(text)} would run from {first} to {last}. If that is meant, write both years.")
    return first, last


def date_readings(words: str) -> list[tuple[int | None, int, int]]:
    """Each (year, month, day) that tidy text might mean, unchecked. Of two, the day-first one leads."""
    if match := re.fullmatch(r"(\d{4})([-/.]?)(\d\d?)\2(\d\d?)", words):
        return [(int(match[1]), int(match[3]), int(match[4]))] if match[2] or len(words) == 8 else []
    if match := re.fullmatch(r"(\d\d?)[-/.] ?(\d\d?)(?:[-/.] ?(\d{4}|\d\d)?)?", words):
        year, first, second = _year(match[3]), int(match[1]), int(match[2])
        return [(year, second, first), (year, first, second)]
    words = " ".join(re.findall(r"\d+|[^\W\d]+", re.sub(r"(?<=\d)(st|nd|rd|th)\b|\b(of|the)\b", "", words)))
    match = re.fullmatch(r"(\d\d?) ([a-z]{3,})(?: (\d{4}|\d\d))?", re.sub(r"^([a-z]+) (\d+)", r"\2 \1", words))
    if not match:
        return []
    months = [number for number, name in enumerate(MONTHS, 1) if name.startswith(match[2])]
    return [(_year(match[3]), month, int(match[1])) for month in months]


def _weekday(word: str) -> int | None:
    stem = word.rstrip(".").removesuffix("s")
    return next((day for day, name in enumerate(WEEKDAYS) if len(stem) > 1 and name.startswith(stem)), None)


def _year(digits: str | None) -> int | None:
    return None if digits is None else int(digits) + (2000 if len(digits) == 2 else 0)


def _next_date(today: date, year: int | None, month: int, day: int) -> date | None:
    for candidate in range(today.year, today.year + 5) if year is None else [year]:
        with suppress(ValueError):
            found = date(candidate, month, day)
            if 1970 <= candidate < 2200 and (year or found >= today):
                return found
    return None
