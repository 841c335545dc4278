"""Times of day and durations as people type them."""

import re
from decimal import Decimal

from shop.errors import Refusal
from shop.language.days import days_in
from shop.language.words import LIST, NUMBER, RANGE, number, quoted, tidy

DAY_MINUTES = 24 * 60
_NOON = 12 * 60
_NUMBER = r"\d{1,5}(?:[.,]\d{1,2})?|[.,]\d{1,2}"
_DURATION = re.compile(
    rf"(?:({_NUMBER}) ?(?:h|hrs?|hours?|std)\.?,? ?(?:and )?)?(?:({_NUMBER}) ?(?:m|mins?|minutes?|')?\.?)?"
)
_CLOCK = re.compile(r"(\d{1,2})(?:[:.h]?(\d\d)(?::00)?)? ?(?:([ap])\.?(?:m\.?)?|h|o'clock)?")
_BEFORE_AN_HOUR = ("at", "after", "before", "by", "from", "until", "till", "around")
_MINUTES_OFF_THE_HOUR = {
    "half past": 30,
    "half": 30,
    "quarter past": 15,
    "quarter to": -15,
    "five past": 5,
    "ten past": 10,
    "twenty past": 20,
}
_OFF_THE_HOUR = "|".join(_MINUTES_OFF_THE_HOUR)
_HOUR = rf"(?!2[4-9]|[3-9]\d|\d{{3}}){NUMBER}"
_HALF_OF_DAY = r" ?[ap]\.?m\b| in the (?:morning|afternoon|evening)"
_AFTER_A_PREPOSITION = "|".join(rf"(?<=\b{word} )" for word in _BEFORE_AN_HOUR)
# What makes a number a count or an amount: “after 2 weeks”, “by 10%”, “at one point”.
_COUNTED = (
    r"[.,:/]?\d| ?[%$€£]|[ -]?(?:(?:min|minute|hr|hour|day|week|month|year|km|mile|mm|inch|speed|ride|bike|time"
    r"|dollar|euro|pound|buck)s?|percent|point|of)\b"
)
_WAYS_TO_NAME_A_TIME = (
    rf"(?:{_OFF_THE_HOUR}) {_HOUR}(?:{_HALF_OF_DAY})?",
    rf"{_HOUR}(?:[:.][0-5]\d| thirty)?(?: o['’]?clock)?(?:{_HALF_OF_DAY})",
    rf"{_HOUR}(?::[0-5]\d| thirty| ?o['’]?clock)",
    r"(?:12 )?noon|midday",
    rf"(?:{_AFTER_A_PREPOSITION}){_HOUR}(?:\.[0-5]\d)?(?!{_COUNTED})",
)
_TIME_IN_A_SENTENCE = re.compile(rf"(?<![\w:$€£])(?:{'|'.join(_WAYS_TO_NAME_A_TIME)})\b", re.IGNORECASE)


def clocks_in(sentence: str) -> list[re.Match[str]]:
    """The spans of an English sentence that name a time of day, in order. `parse_shop_clock` reads each."""
    in_a_day = {place for day in days_in(sentence) for place in range(*day.span())}
    # The 5 of “from 5 Jan” is part of a day.
    return [found for found in _TIME_IN_A_SENTENCE.finditer(sentence) if found.start() not in in_a_day]


def parse_shop_clock(text: str) -> int:
    """Minutes after midnight, for a time as it is said in a shop: `half past ten`, or `3` for the afternoon."""
    words = re.sub(rf"^({'|'.join(_BEFORE_AN_HOUR)}) ", "", tidy(text))
    offset = 0
    if match := re.fullmatch(rf"(?:a )?({_OFF_THE_HOUR}) (.+)", words):
        offset, words = _MINUTES_OFF_THE_HOUR[match[1]], match[2]
    words = re.sub(rf"^(?!\d){NUMBER}", lambda hour: str(number(hour[0])), words)
    words = re.sub(r" ?o'?clock", "", words).replace(" thirty", ":30").replace(" in the morning", "am")
    words = re.sub(r" in the (afternoon|evening)", "pm", words)
    if re.fullmatch(r"[1-6]([:.]\d\d)?", words):
        words += "pm"
    try:
        return (parse_clock(words) + offset) % DAY_MINUTES
    except Refusal:
        raise _not_a_time(text) from None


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
    raise _not_a_time(text)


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


def _not_a_time(text: str) -> Refusal:
    return Refusal(f"{quoted(text)} is not a time of day. Write it like 9am or 17:30.")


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
