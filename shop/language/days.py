"""Days as people type them."""

import re
from contextlib import suppress
from datetime import date, timedelta

from shop.errors import Refusal
from shop.language.words import LIST, NUMBER, RANGE, number, quoted, tidy

WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
MONTHS = (
    *("january", "february", "march", "april", "may", "june"),
    *("july", "august", "september", "october", "november", "december"),
)
SHORT_WEEKDAYS = tuple(name[:3].title() for name in WEEKDAYS)
# Patterns for any one name, whole or shortened, in lower case. They capture nothing.
WEEKDAY = f"(?:{'|'.join([*WEEKDAYS, 'tues', 'weds', 'thurs', 'thur', *(name[:3] for name in WEEKDAYS)])})"
MONTH = f"(?:{'|'.join([*MONTHS, 'sept', *(name[:3] for name in MONTHS)])})"
SATURDAY, SUNDAY = 5, 6

_DAYS_FROM_TODAY = {
    "day before yesterday": -2,
    "day after tomorrow": 2,
    "yesterday": -1,
    "today": 0,
    "tonight": 0,
    "tomorrow": 1,
}
_WEEKS_FROM_THIS = {"last": -1, "this": 0, "next": 1}
_WHICH_WEEK = r"(?:last|this|next) week"
_ORDINAL = r"\d\d?(?:st|nd|rd|th)"
_DAY_NUMBER = r"\d\d?(?:st|nd|rd|th)?"
STRETCH = rf"(?:an?|{NUMBER}) (?:day|week|fortnight)s?"
_DATE = (
    rf"(?:(?:the )?{_DAY_NUMBER}(?: of)? ?{MONTH}|{MONTH}\.? (?:the )?{_DAY_NUMBER}(?![:.]\d| ?[ap]m\b))"
    r"(?:,? 20\d\d)?"
)
_WAYS_TO_NAME_A_DAY = (
    rf"(?:the )?(?:{'|'.join(_DAYS_FROM_TODAY)})",
    r"this (?:morning|afternoon|evening)",
    r"\d{4}-\d\d-\d\d|\d\d?[/.]\d\d?[/.]\d{4}|(?<=\bon )\d\d?/\d\d?",
    rf"(?:{WEEKDAY},? )?{_DATE}",
    rf"{WEEKDAY},? (?:the )?{_ORDINAL}",
    # “The 2nd one” and “the 3rd gear” are no days.
    rf"(?:the |(?<=\bon )){_ORDINAL}(?= *(?:$|[^\w ]|\d|(?:at|in|from|to|or|and|if|for|is|please|works?"
    r"|after|before|by|around|instead|morning|afternoon)\b))",
    rf"in {STRETCH}|{STRETCH} (?:from|on) (?:now|today|tomorrow|{WEEKDAY})",
    rf"{WEEKDAY},? (?:of )?{_WHICH_WEEK}|{_WHICH_WEEK}(?:,? (?:on )?{WEEKDAY})?",
    r"(?:this|next|the) weekend",
    rf"(?:last|this|next) (?:coming )?{WEEKDAY}",
    # Nor are “it sat outside” and “in the sun”.
    rf"(?!sat\b|sun\b){WEEKDAY}|(?<!\bthe )sun|(?<!\bi )(?<!\bit )(?<!'s )(?<!as )(?<!\bbeen )sat",
)
_DAY_IN_A_SENTENCE = re.compile(rf"\b(?:{'|'.join(_WAYS_TO_NAME_A_DAY)})\b", re.IGNORECASE)
_DAY_GROUPS = {
    "weekday": "mon-fri",
    "weekend": "sat-sun",
    "daily": "mon-sun",
    "everyday": "mon-sun",
    "all": "mon-sun",
}


class AmbiguousDay(Refusal):
    """The words could mean any of `days`, which are in order."""

    def __init__(self, text: str, days: list[date]) -> None:
        either = " or ".join(f"{day.day} {day:%B %Y}" for day in days)
        super().__init__(f"{quoted(text)} is ambiguous: it could be {either}. Write the date with the month's name.")
        self.days = days


def days_in(sentence: str) -> list[re.Match[str]]:
    """The spans of an English sentence that name a day, in order. `parse_day` reads each."""
    return list(_DAY_IN_A_SENTENCE.finditer(sentence))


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


def parse_day(text: str, today: date, since: date | None = None) -> date:
    """One day. A weekday, or a date with no year, is the first such day from `since`, which is today unless given."""
    words = re.sub(r"^(on )?(the )?", "", tidy(text))
    since = since or today
    found = _counted_from_today(words, today) or _on_the_calendar(words.removeprefix("this "), since)
    found = [day for day in found if day >= since] or found
    if len(found) > 1:
        raise AmbiguousDay(text, found)
    if not found:
        raise Refusal(f"{quoted(text)} is not a day on the calendar. Write it like 24 Dec or {today}.")
    return found[0]


def parse_days(text: str, today: date, since: date | None = None) -> tuple[date, date]:
    """The first and last day of `24 Dec`, `24-26 Dec`, `next week` or `2027-12-24 to 2028-01-02`."""
    words = re.sub(r"\bthe ", "", tidy(text).removeprefix("from "))
    whole_date = r"\d{1,4}-(?:\d\d?|[a-z]{3})-\d{2,4}"
    match = re.fullmatch(rf"((?>{whole_date}|.+?(?={RANGE.pattern}))){RANGE.pattern}(.+)", words)
    if not match or re.fullmatch(r"\d\d?-(\d\d?|[a-z]{3})", words):
        day = parse_day(text, today, since)
        return day, _end_of(words, day)
    opening, closing = match.groups()
    day_number = r"\d\d?(?:st|nd|rd|th|\.)?"
    if re.fullmatch(day_number, opening) and re.search(r"\d", closing):
        opening = re.sub(day_number, opening, closing, count=1)
    elif re.fullmatch(rf"{day_number}(,? \d{{4}})?", closing):
        closing = f"{parse_day(opening, today, since):%b} {closing}"
    elif re.fullmatch(WEEKDAY, opening) and (week := re.search(rf" {_WHICH_WEEK}$", closing)):
        opening += week[0]
    if re.search(r"\d{4}", closing):
        # The year at the end covers both: "24 Dec to 2 Jan 2030" starts in 2029.
        last = parse_day(closing, today)
        undated = re.search(rf"{MONTH}|/", opening)
        first = parse_day(opening, today, last - timedelta(364) if undated else since)
    else:
        first = parse_day(opening, today, since)
        last = _end_of(closing, parse_day(closing, today, first))
    if last < first:
        raise Refusal(f"{quoted(text)} ends before it starts.")
    if (last - first).days > 300 and not re.search(r"\d{4}", opening):
        raise Refusal(f"{quoted(text)} would run from {first} to {last}. If that is meant, write both years.")
    return first, last


def length_of(stretch: str) -> timedelta:
    """How long a match of `STRETCH` is."""
    count, unit = stretch.split()
    days = {"day": 1, "week": 7, "fortnight": 14}[unit.removesuffix("s")]
    return timedelta(days * (1 if count in ("a", "an") else number(count)))


def repeats_every(text: str) -> int:
    """The days until these words fit again: a week for `Friday`, a month for `the 12th`, a year for `12 Jan`."""
    words = tidy(text)
    if re.search(r"\d", re.sub(_ORDINAL, "", words)) or re.search(rf"(?<![a-z]){MONTH}\b", words):
        return 365
    return 28 if re.search(_ORDINAL, words) else 7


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


def _counted_from_today(words: str, today: date) -> list[date]:
    """Each day that `tomorrow`, `in 3 days` or `next Friday` might mean. None, if the words are of another kind."""
    if words in _DAYS_FROM_TODAY:
        return [today + timedelta(_DAYS_FROM_TODAY[words])]
    if words in ("this morning", "this afternoon", "this evening"):
        return [today]
    if words in ("weekend", "this weekend"):
        return [max(today, _in_week(today, 0, SATURDAY))]
    if match := re.fullmatch(rf"in ({STRETCH})(?:'? time)?", words):
        return [today + length_of(match[1])]
    if match := re.fullmatch(rf"({STRETCH}) (?:from|on) (now|today|tomorrow|{WEEKDAY})", words):
        return [parse_day(match[2].replace("now", "today"), today) + length_of(match[1])]
    if match := re.fullmatch(rf"(?:({WEEKDAY}),? (?:of )?)?(last|this|next) week(?:,? (?:on )?({WEEKDAY}))?", words):
        return [_in_week(today, _WEEKS_FROM_THIS[match[2]], _weekday(match[1] or match[3] or "") or 0)]
    which, _, name = words.replace("coming ", "").partition(" ")
    weekday = SATURDAY if name == "weekend" else _weekday(name)
    if weekday is None or which not in _WEEKS_FROM_THIS:
        return []
    this_week = _in_week(today, 0, weekday)
    if which == "last":
        return [this_week if this_week < today else _in_week(today, -1, weekday)]
    if which == "this":
        return [this_week if this_week >= today else _in_week(today, 1, weekday)]
    # Said on a Monday, “next Friday” is in four days to some people and in eleven to others.
    return [day for day in (this_week, _in_week(today, 1, weekday)) if day > today]


def _on_the_calendar(words: str, since: date) -> list[date]:
    """Each day that `Friday`, `12th` or `Fri 24 Dec` might mean."""
    if (weekday := _weekday(words)) is not None:
        return [since + timedelta((weekday - since.weekday()) % 7)]
    first, _, rest = words.partition(" ")
    weekday = _weekday(first.rstrip(","))
    dated = words if weekday is None else rest.removeprefix("the ")
    if re.fullmatch(_ORDINAL, dated):
        coming = (since + timedelta(offset) for offset in range(62))
        days = {next((day for day in coming if day.day == int(dated[:-2])), None)}
    else:
        days = {_next_date(since, *reading) for reading in date_readings(dated)}
    return sorted(day for day in days if day and weekday in (None, day.weekday()))


def _in_week(today: date, weeks_on: int, weekday: int) -> date:
    return today + timedelta(weeks=weeks_on, days=weekday - today.weekday())


def _end_of(words: str, first: date) -> date:
    """A week or a weekend lasts until its Sunday."""
    return _in_week(first, 0, SUNDAY) if re.fullmatch(r"(on )?(last |this |next )?week(end)?", words) else first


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
