"""Values whose meaning depends on the rest of their column: `1.234` and `01/02/2027`."""

import re
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from functools import lru_cache
from zoneinfo import ZoneInfo

from shop.errors import Refusal
from shop.files.workbook import Number
from shop.language.clocks import parse_clock
from shop.language.days import date_readings
from shop.language.money import decimal_mark, parse_amount
from shop.language.words import quoted, tidy

_MOMENT = re.compile(
    r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? )?(?P<day>.+?)"
    r"(?:(?:t|,? (?:at )?)(?P<clock>\d\d?:\d\d)(?::\d\d(?:[.,]\d+)?)? ?(?P<half>[ap]m)?"
    r" ?(?P<offset>z|utc|gmt|[+-]\d\d(?::?\d\d)?)?)?"
)
_EXCEL_DAY_ZERO = date(1899, 12, 30)
_YES = {"yes", "y", "true", "t", "1", "x", "✓", "on"}
_NO = {"no", "n", "false", "f", "0", "", "off"}


class Amounts:
    """Reads amounts by the decimal mark that their column shows, if it shows just one."""

    def __init__(self, column: list[str]) -> None:
        marks = set(map(decimal_mark, {cell for cell in column if not isinstance(cell, Number)})) - {None}
        self._mark = marks.pop() if len(marks) == 1 else None

    def read(self, cell: str, currency: str) -> int:
        return parse_amount(cell, currency, "." if isinstance(cell, Number) else self._mark)


class Dates:
    """Reads dates by the order of day and month that their column shows, if it shows just one."""

    def __init__(self, column: list[str], zone: ZoneInfo) -> None:
        self._zone = zone
        readings = (_days(match["day"]) for cell in set(column) if (match := _moment(cell)))
        proven = {1 - days.index(None) for days in readings if len(days) == 2 and days.count(None) == 1}
        self._order = proven.pop() if len(proven) == 1 else None

    def read(self, cell: str) -> date:
        """The day in the shop's zone."""
        match = _moment(cell)
        days = _days(match["day"]) if match else ()
        possible = {day for day in days if day}
        if not match or not possible:
            raise Refusal(f"{quoted(cell)} is not a date. Write it like 2027-12-24.")
        day = possible.pop() if len(possible) == 1 else None if self._order is None else days[self._order]
        if day is None:
            raise Refusal(
                f"The date {quoted(cell)} is ambiguous: it could be {days[0]} or {days[1]}, "
                "and the other rows do not settle it. Write dates like 2027-12-24."
            )
        if not match["offset"]:
            return day
        clock = time(*divmod(parse_clock(match["clock"] + (match["half"] or "")), 60))
        offset = "Z" if match["offset"].isalpha() else match["offset"]
        try:
            return datetime.fromisoformat(f"{day}T{clock}{offset}").astimezone(self._zone).date()
        except ValueError:
            raise Refusal(f"{quoted(cell)} has an impossible time zone.") from None


def yes_or_no(cell: str) -> bool | None:
    """`None` if it is neither."""
    word = tidy(cell)
    return True if word in _YES else False if word in _NO else None


def _moment(cell: str) -> re.Match[str] | None:
    return _MOMENT.fullmatch(tidy(cell)) if len(cell) < 100 else None


@lru_cache(maxsize=4096)
def _days(words: str) -> tuple[date | None, ...]:
    """Each reading of a date, day first and then month first, with `None` for one that does not exist."""
    if serial := re.fullmatch(r"([3-6]\d{4})([.,]\d+)?", words):  # A date cell that lost its format.
        return (_EXCEL_DAY_ZERO + timedelta(int(serial[1])),)
    return tuple(_existing(*reading) for reading in date_readings(words))


def _existing(year: int | None, month: int, day: int) -> date | None:
    with suppress(ValueError):
        if year and 1970 <= year < 2200:
            return date(year, month, day)
    return None
