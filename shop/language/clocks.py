"""Times of day and durations as people type them."""

import re
from decimal import Decimal

from shop.errors import Refusal
from shop.language.words import LIST, RANGE, quoted, tidy

DAY_MINUTES = 24 * 60
_NOON = 12 * 60
_NUMBER = r"\d{1,5}(?:[.,]\d{1,2})?|[.,]\d{1,2}"
_DURATION = re.compile(
    rf"(?:({_NUMBER}) ?(?:h|hrs?|hours?|std)\.?,? ?(?:and )?)?(?:({_NUMBER}) ?(?:m|mins?|minutes?|')?\.?)?"
)
_CLOCK = re.compile(r"(\d{1,2})(?:[:.h]?(\d\d)(?::00)?)? ?(?:([ap])\.?(?:m\.?)?|h|o'clock)?")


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
    for part in LIST.split(re.sub(r"(?<=[\dm]) (?=\d[\d:.apm]* ?-)", ",", words)):
        ends = RANGE.split(part.removeprefix("from "))
        if len(ends) != 2:
            raise Refusal(f"{quoted(text)} is not a span of hours. Write it like 9am-5:30pm or 9-12, 13-17.")
        spans.append(_span(ends[0], ends[1], after=spans[-1][1] if spans else 0))
    return spans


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
