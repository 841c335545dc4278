"""Amounts, days and durations in a table, whose meaning depends on their heading and on the rest of their column."""

import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo
from decimal import ROUND_HALF_UP, Decimal
from functools import lru_cache
from zoneinfo import ZoneInfo

from shop.errors import Refusal
from shop.language import money
from shop.language.clocks import parse_clock, parse_minutes
from shop.language.days import WEEKDAYS, date_readings
from shop.language.prices import Price, parse_price, says_unknown, split_price
from shop.language.words import RANGE, quoted, tidy

_MOMENT = re.compile(
    rf"(?:(?:{'|'.join(day[:3] for day in WEEKDAYS)})[a-z]*\.?,? )?(?P<day>.+?)"
    r"(?:(?:t|,? (?:at )?)(?P<clock>\d\d?:\d\d)(?::\d\d(?:[.,]\d+)?)? ?(?P<half>[ap]m)?"
    r" ?(?P<offset>z|(?:utc|gmt)?[+-]\d\d?(?::?\d\d)?|utc|gmt)?)?"
)
_OFFSET = re.compile(r"(?:\b(?:utc|gmt)|^z$|^(?=[+-]\d))(?: ?([+-])([01]?\d)(?::?([0-5]\d))?)?\b")
# A date cell that lost its format holds a count of days, with its time as a fraction.
_SERIAL = re.compile(r"^[3-6]\d{4}([.,]\d+)?(?= |$)")
_EXCEL_DAY_ZERO = datetime.fromisoformat("1899-12-30")
_NEGATIVE = re.compile(r"(\D*)[-−](.+)|\((.+)\)")
_BARE_NUMBER = re.compile(r"[\d.,]+")
_ROUGHLY = re.compile(r"^(?:~|approx\.?|about|around|ca?\.|up to) ?| ?(?:\+|approx\.?|each)$")
# Colours, padding and locales in a spreadsheet's number format. `[$£-809]` keeps its sign.
_FORMAT_CODES = re.compile(r'\[\$([^\]-]*)[^\]]*\]|\[[^\]]*\]|[_*].|["\\]')
_YES = {"yes", "y", "true", "t", "1", "x", "✓", "on"}
_NO = {"no", "n", "false", "f", "0", "", "off"}


class Ambiguous(Refusal):
    """A question that only the file's owner can settle. `options` are the answers, each with its label."""

    def __init__(self, topic: str, question: str, options: dict[str, str]) -> None:
        super().__init__(question)
        self.topic, self.options = topic, options


class Number(str):
    """A cell stored as a number: its point is a decimal point, however the text cells are written."""

    number_format = ""
    computed = False

    def displayed(self, *, rounded: bool = False, signed: bool = True) -> str:
        """With the words of its format, such as `£` or ` h`. Only a sum's result is ever `rounded` as they show it."""
        pattern = _FORMAT_CODES.sub(r"\1", self.number_format.split(";")[0])
        digits = re.search(r"General|[#0?][#0?,]*(?:\.([#0?]+))?", pattern)
        if not digits:
            return str(self)
        figure = str(self)
        if rounded and digits[0] != "General" and re.fullmatch(r"\d+\.\d+", self):
            places = len(digits[1] or "")
            if self.computed or len(self.partition(".")[2]) > 2:
                figure = str(Decimal(self).quantize(Decimal(10) ** -min(places, 9), ROUND_HALF_UP))
        return f"{pattern[: digits.start()]}{figure}{pattern[digits.end() :]}".strip() if signed else figure


class Amounts:
    """Reads amounts by the decimal mark that their column shows, if it shows just one."""

    def __init__(self, heading: str, column: Iterable[str], usual: str) -> None:
        if re.search(r"(?<![a-z])(cents|pence)\b", heading.lower()):
            raise Refusal(f"The column {quoted(heading)} must hold whole units, such as 180.00.")
        self.currency = money.currency_in(heading, usual) or usual
        texts = {cell[:254] for cell in column if not isinstance(cell, Number)}
        marks = {money.decimal_mark(amount) for text in texts for amount in split_price(text)[0]} - {None}
        self._mark = marks.pop() if len(marks) == 1 else None

    def currency_of(self, cell: str) -> str:
        return money.currency_in(displayed(cell), self.currency) or self.currency

    def signed(self, cell: str, currency: str) -> int:
        """Tills write a refund as `-5.00` or `(5.00)`."""
        text, mark = (cell.displayed(rounded=True), ".") if isinstance(cell, Number) else (cell, self._mark)
        if negative := _NEGATIVE.fullmatch(text):
            return -money.parse_amount("".join(negative.groups("")), currency, mark)
        return money.parse_amount(text, currency, mark)

    def price(self, cell: str, answer: str | None) -> Price:
        """`answer` is the currency that the owner says a cell is in, whatever its format."""
        if not isinstance(cell, Number):
            return parse_price(cell, self.currency, self._mark)
        ours, shown = self.currency, self.currency_of(cell)
        if shown != ours and (answer or "").upper() != ours:
            question = (
                f"The sheet shows {quoted(cell.displayed())}, in {shown}, and the shop charges in {ours}. Are these "
                f"prices in {ours}? If they are not, convert them, or change the shop’s currency first."
            )
            raise Ambiguous("currency", question, {ours: f"They are in {ours}"})
        return parse_price(cell.displayed(rounded=True, signed=shown == ours), ours, ".")


class Durations:
    """Reads minutes. A range takes its upper end, and a bare number the unit of its heading."""

    def __init__(self, heading: str, answer: str | None) -> None:
        words = set(re.findall(r"[a-z]+", heading.lower()))
        if words & {"day", "days", "s", "sec", "secs", "seconds"}:
            raise Refusal(f"The column {quoted(heading)} must hold minutes or hours.")
        hours, minutes = words & {"h", "hr", "hrs", "hour", "hours"}, words & {"m", "min", "mins", "minute", "minutes"}
        self.unit = answer if bool(hours) == bool(minutes) else "hours" if hours else "minutes"

    def read(self, cell: str) -> int:
        ends = RANGE.split(_ROUGHLY.sub("", tidy(displayed(cell))))
        written = ends[1] if len(ends) == 2 and all(ends) else "-".join(ends)
        if not _BARE_NUMBER.fullmatch(written):
            return parse_minutes(written)
        is_small = bool(re.fullmatch(r"[1-9]|\d?[.,]\d+", written))
        if is_small and self.unit not in ("minutes", "hours", "mixed"):
            options = {"minutes": "Minutes", "hours": "Hours, like every bare number", "mixed": "Hours if below 10"}
            raise Ambiguous("unit", f"Is the time {quoted(cell)} in minutes or hours?", options)
        return parse_minutes(f"{written} h" if self.unit == "hours" or (is_small and self.unit == "mixed") else written)


class Dates:
    """Reads dates by the order of day and month that their column shows, if it shows just one."""

    def __init__(self, column: Iterable[str], zone: ZoneInfo, answer: str | None) -> None:
        self._zone = zone
        written = {(match["day"], bool(match["clock"])) for cell in set(column) if (match := _moment(cell))}
        # Among cells with times, one without is at midnight, which spreadsheets leave unwritten.
        self._has_times = any(is_timed for _, is_timed in written)
        readings = (_days(day) for day, _ in written)
        proven = {1 - days.index(None) for days in readings if len(days) == 2 and days.count(None) == 1}
        self._order = proven.pop() if len(proven) == 1 else {"day-first": 0, "month-first": 1}.get(answer or "")

    def read(self, cell: str, written_in: tzinfo | None = None) -> date:
        """The day in the shop's zone. A time without an offset is taken as `written_in` that zone, if one is given."""
        match = _moment(cell)
        days = _days(match["day"]) if match else ()
        possible = {day for day in days if day}
        if not match or not possible:
            raise Refusal(f"{quoted(cell)} is not a date. Write it like 2027-12-24.")
        day = possible.pop() if len(possible) == 1 else None if self._order is None else days[self._order]
        if day is None:
            options = {"day-first": f"Day first: {days[0]:%d %B %Y}", "month-first": f"Month first: {days[1]:%d %B %Y}"}
            raise Ambiguous("dates", f"The date {quoted(cell)} is ambiguous. Is the day or the month first?", options)
        if match["offset"] and not (written_in := zone_in(match["offset"])):
            raise Refusal(f"{quoted(cell)} has an impossible time zone.")
        if not written_in or not (match["clock"] or self._has_times):
            return day
        minutes = parse_clock((match["clock"] or "0:00") + (match["half"] or ""))
        return datetime.combine(day, time(*divmod(minutes, 60)), written_in).astimezone(self._zone).date()


@lru_cache(maxsize=256)
def zone_in(text: str) -> tzinfo | None:
    """The zone in `Created (CET)`, `GMT+2`, `-05:00` or a calendar's `/mozilla.org/20070129_1/America/New_York`."""
    parts = re.findall(r"[\w+-]+", text[-200:])
    for count in (3, 2, 1):
        with suppress(LookupError, ValueError, OSError):
            return ZoneInfo("/".join(parts[-count:]))
    offset = _OFFSET.search(tidy(text.replace("_", " ")))
    if not offset or not offset[1]:
        return UTC if offset and not text.startswith(("+", "-")) else None
    return timezone(int(f"{offset[1]}1") * timedelta(hours=int(offset[2]), minutes=int(offset[3] or 0)))


def displayed(cell: str) -> str:
    return cell.displayed() if isinstance(cell, Number) else cell


def yes_or_no(cell: str) -> bool | None:
    """`None` if it is neither."""
    word = tidy(cell)
    return True if word in _YES else False if word in _NO else None


@lru_cache(maxsize=1024)
def column_remark(heading: str, cell: str, price_heading: str) -> str:
    """What another column says of a price, as words: `From?` over `yes`, `Parts` over `extra`, or a note."""
    subject, answer = tidy(heading).replace("_", " "), yes_or_no(cell)
    if answer is not None:
        return subject if answer else re.sub(r"^(?:inc\w* (\w+)|(\w+) inc\w*|.*)\W*$", r"ex \1\2", subject)
    if re.fullmatch(r"parts?\W*(cost|price|total|est\w*)?\W*", subject) and is_price(cell):
        return "plus parts" if re.search(r"[1-9]|^\D+$", cell) and "total" not in price_heading.lower() else ""
    if re.search("price|cost|rate", subject) and is_price(cell) and not says_unknown(cell):
        return ""
    if subject in ("unit", "per") and re.fullmatch(r"hours?|hrs?", tidy(cell)):
        return "per hour"
    return f"{subject} {cell}" if re.fullmatch(r"parts?|vat|gst|tax", subject) else cell


def is_price(cell: str) -> bool:
    currency = money.currency_in(cell, "USD") or "USD"
    return isinstance(cell, Number) or _reads(lambda: parse_price(cell.strip("-()").replace("$-", "$"), currency, "."))


def is_duration(cell: str) -> bool:
    return _reads(lambda: Durations("minutes", None).read(cell)) or _reads(lambda: Durations("h", None).read(cell))


def is_date(cell: str) -> bool:
    return bool((match := _moment(cell)) and any(_days(match["day"])))


def is_figure(cell: str) -> bool:
    """Unlike the heading `2027 price`."""
    return bool(re.search(r"\d", cell)) and len(cell) < 100 and (is_price(cell) or is_duration(cell) or is_date(cell))


def is_clock(cell: str) -> bool:
    return bool((match := _moment(f"day {cell}")) and match["day"] == "day" and match["clock"])


def _reads(read: Callable[[], object]) -> bool:
    with suppress(Refusal):
        read()
        return True
    return False


@lru_cache(maxsize=1024)
def _moment(cell: str) -> re.Match[str] | None:
    return _MOMENT.fullmatch(_SERIAL.sub(_spelled_out, tidy(cell))) if len(cell) < 100 else None


def _spelled_out(serial: re.Match[str]) -> str:
    moment = _EXCEL_DAY_ZERO + timedelta(float(serial[0].replace(",", ".")))
    return f"{moment:%Y-%m-%d %H:%M}" if serial[1] else f"{moment:%Y-%m-%d}"


@lru_cache(maxsize=4096)
def _days(words: str) -> tuple[date | None, ...]:
    """Each reading of a date, day first and then month first, with `None` for one that does not exist."""
    return tuple(_existing(*reading) for reading in date_readings(words))


def _existing(year: int | None, month: int, day: int) -> date | None:
    with suppress(ValueError):
        if year and 1970 <= year < 2200:
            return date(year, month, day)
    return None
