"""Durations, times, days and ids as people type them."""

import re
import unicodedata
from contextlib import suppress
from datetime import date, timedelta
from decimal import Decimal
from zlib import crc32

from shop.errors import Refusal

DAY_MINUTES = 24 * 60
LONGEST_ID = 40

_NOON = 12 * 60
_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_MONTHS = (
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
_PUNCTUATION = str.maketrans("‘’“”„‐‑‒–—―−", '\'\'"""-------', "\u200b\u200e\u200f\u2060\ufeff")
RANGE = re.compile(r" ?(?:\.{2,3}|-+|\b(?:to|until|till|through|thru)\b) ?")
_LIST = re.compile(r" ?(?:[,;&+/]|\band\b) ?")

_NUMBER = r"\d{1,5}(?:[.,]\d{1,2})?|[.,]\d{1,2}"
_DURATION = re.compile(
    rf"(?:({_NUMBER}) ?(?:h|hrs?|hours?|std)\.?,? ?(?:and )?)?(?:({_NUMBER}) ?(?:m|mins?|minutes?|')?\.?)?"
)
_CLOCK = re.compile(r"(\d{1,2})(?:[:.h]?(\d\d)(?::00)?)? ?(?:([ap])\.?(?:m\.?)?|h|o'clock)?")


def tidy(text: str) -> str:
    """Lower case, with plain dashes, quotes and single spaces, and no quotes around it."""
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text).translate(_PUNCTUATION)
    return " ".join(text.lower().split()).strip("\"'` ")


def quoted(text: str) -> str:
    """What someone wrote, short enough to repeat in a refusal."""
    line = " ".join(text.split())
    return f"“{line if len(line) <= 50 else line[:49] + '…'}”"


def parse_minutes(text: str) -> int:
    """Read a duration: `90`, `1h30`, `1.5 h`, `45 min` or `1:30`."""
    match = re.fullmatch(r"(\d{1,3}):([0-5]\d)(?::00)?(?: ?h)?", tidy(text)) or _DURATION.fullmatch(tidy(text))
    if not match or not any(match.groups()):
        raise Refusal(f"{quoted(text)} is not a duration. Write it like 45 min, 1h30 or 90.")
    hours, minutes = (Decimal(part.replace(",", ".")) for part in match.groups("0"))
    total = hours * 60 + minutes
    if total % 1 or not total:
        raise Refusal(f"{quoted(text)} is not a whole number of minutes above zero. Write it like 90 or 1.5 h.")
    return int(total)


def parse_clock(text: str) -> int:
    """Minutes after midnight. Without am or pm, the clock is the 24-hour one."""
    words = tidy(text)
    if words in ("noon", "midday", "12 noon"):
        return _NOON
    if words == "midnight":
        return 0
    if match := _CLOCK.fullmatch(words):
        hour, minute, half = int(match[1]), int(match[2] or 0), match[3]
        if minute < 60 and half and 1 <= hour <= 12:
            return hour % 12 * 60 + minute + (_NOON if half == "p" else 0)
        if minute < 60 and not half and hour < 24:
            return hour * 60 + minute
    raise Refusal(f"{quoted(text)} is not a time of day. Write it like 9am or 17:30.")


def parse_spans(text: str) -> list[tuple[int, int]]:
    """One day's hours, in minutes after midnight: `9-5`, `9am-12, 1-5:30pm` or `closed`."""
    words = tidy(text)
    if words in ("closed", "off", "none"):
        return []
    spans: list[tuple[int, int]] = []
    for part in _LIST.split(re.sub(r"(?<=[\dm]) (?=\d[\d:.apm]* ?-)", ",", words)):
        ends = RANGE.split(part.removeprefix("from "))
        if len(ends) != 2:
            raise Refusal(f"{quoted(text)} is not a span of hours. Write it like 9am-5:30pm or 9-12, 13-17.")
        spans.append(_span(ends[0], ends[1], after=spans[-1][1] if spans else 0))
    return spans


def parse_weekdays(text: str) -> list[int]:
    """Read `Mon-Fri`, `sat, sun` or `weekdays`. Monday is 0, and the result is sorted."""
    days: set[int] = set()
    for part in _LIST.sub(" ", RANGE.sub("-", tidy(text))).replace("every day", "daily").split() or [""]:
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
        undated = any(month in opening for month in (name[:3] for name in _MONTHS)) or "/" in opening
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
    months = [number for number, name in enumerate(_MONTHS, 1) if name.startswith(match[2])]
    return [(_year(match[3]), month, int(match[1])) for month in months]


def slug(name: str) -> str:
    """An id made from a name: `Basic Tune-Up` gives `basic-tune-up`. Empty if it has no letter or digit."""
    whole = "-".join(re.findall(r"[^\W_]+", folded(re.sub(r"(?<=\w)\+(?!\w)", " plus ", name))))
    # Long names often differ only at the end: "(front)" and "(rear)".
    return whole if len(whole) <= LONGEST_ID else f"{whole[: LONGEST_ID - 9].rstrip('-')}-{crc32(whole.encode()):08x}"


def folded(text: str) -> str:
    """Tidy, and without accents or apostrophes."""
    letters = unicodedata.normalize("NFKD", tidy(text).replace("'", ""))
    return unicodedata.normalize("NFC", re.sub("[\u0300-\u036f]", "", letters))


def order_key(text: str) -> str:
    """The same key for `a-1001`, `#A-1001` and `A 1001`, but not for `1-23` and `12-3`."""
    joined = "-".join(re.findall(r"[^\W_]+", tidy(text)))
    return re.sub(r"(?<!\d)-|-(?!\d)", "", joined).upper()


def _span(opening: str, closing: str, after: int) -> tuple[int, int]:
    start = parse_clock(opening)
    end = DAY_MINUTES if closing in ("24", "24:00") else parse_clock(closing) or DAY_MINUTES
    # No workshop opens before five in the morning, so "1-5" is the afternoon; so is "5-8pm".
    evening = "p" in closing and start + _NOON < end and start < 7 * 60
    if _might_be_pm(opening) and (start < max(after, 5 * 60) or evening):
        start += _NOON
    if _might_be_pm(closing) and end <= start:
        end += _NOON
    if end <= start:
        raise Refusal(f"{quoted(f'{opening}-{closing}')} ends before it starts. Hours cannot pass midnight.")
    if start < after:
        raise Refusal(f"{quoted(f'{opening}-{closing}')} starts before the hours ahead of it end.")
    return start, end


def _might_be_pm(clock: str) -> bool:
    return bool(re.fullmatch(r"([1-9]|1[01])([:.]\d\d)?", clock))


def _weekday(word: str) -> int | None:
    stem = word.rstrip(".").removesuffix("s")
    return next((day for day, name in enumerate(_WEEKDAYS) if len(stem) > 1 and name.startswith(stem)), None)


def _year(digits: str | None) -> int | None:
    return None if digits is None else int(digits) + (2000 if len(digits) == 2 else 0)


def _next_date(today: date, year: int | None, month: int, day: int) -> date | None:
    for candidate in range(today.year, today.year + 5) if year is None else [year]:
        with suppress(ValueError):
            found = date(candidate, month, day)
            if 1970 <= candidate < 2200 and (year or found >= today):
                return found
    return None
