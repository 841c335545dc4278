"""Finding days in what follows a subcommand. A wrong guess would leave a closed day bookable, so doubt is refused."""

import re
from contextlib import suppress
from datetime import date, timedelta

from rapidfuzz import fuzz, process

from bot.listeners.commands import suggestions
from bot.listeners.commands.arguments import leading, unquoted
from shop import hours
from shop.errors import Refusal
from shop.language.clocks import DAY_MINUTES, parse_spans
from shop.language.days import MONTH, MONTHS, STRETCH, WEEKDAY, AmbiguousDay, length_of, parse_days, repeats_every
from shop.language.words import RANGE, quoted, tidy
from shop.setup import Absence

LONGEST_UNDER_WAY = timedelta(days=60)

_CLOCK = r"(?:\d\d?(?:[:.]\d\d)? ?(?:[ap]m)?|noon|midday)"
_HOURS = re.compile(rf"(?<!\S)(?:from )?{_CLOCK} ?(?:[-–—]|to) ?{_CLOCK}(?![^\s,])", re.IGNORECASE)
# In “Dec 24, 31” the last number is another day, not a year.
_LISTS_DAYS = re.compile(rf"(\d\w* ?(of )?{MONTH}\.?|{MONTH}\.? \d\w*)[ ,&/+]+\d\d?(st|nd|rd|th)?$")
# A reason like this is more likely a part of the date that could not be read.
_MORE_OF_A_DATE = re.compile(
    r"\d|^([&+-]|(next|to|through|and|from|after|before|at|early|late|week|all (week|month))\b)"
    rf"|\b({WEEKDAY}|tomorrow|till?|until|back|open|half.day|days|weeks|months|(an?|one|next|this|the) (week|month)"
    r"|fortnight|every|morning|afternoon|evening|noon|[ap]m)\b"
)
_NAMED_DAY = re.compile(r"\b(christmas|xmas|easter|new year\w*|thanksgiving|holiday|day|eve)\b")
_FROM_A_WEEKDAY = re.compile(rf"(from )?{WEEKDAY}{RANGE.pattern}")


def absence(text: str, today: date) -> Absence:
    """Reads `24-26 Dec Christmas` or `tomorrow 1pm-5pm training`."""
    if re.match(rf"{WEEKDAY}(?<=day)s\b", tidy(text)):
        raise Refusal(f"{quoted(text)} would be every week. For that, use /desk hours or /desk days off.")
    timed = next((found for found in _HOURS.finditer(text) if re.search(r":|[ap]m|noon", found[0].lower())), None)
    readings, reason = _days_and_reason(text, timed, today)
    if len(readings) > 1:
        either = " or ".join(f"{first.day} {first:%b} to {last.day} {last:%b}" for first, last in readings)
        raise Refusal(f"{quoted(text)} could have begun already, or be still to come. Write {either}.")
    [(first, last)] = readings
    unclear = f"I can’t tell when {quoted(text)} is. Write it like 24-26 Dec, or tomorrow 1pm-5pm."
    if timed and first != last:
        raise Refusal(unclear)
    if reason == unquoted(reason):
        in_quotes = f"If {quoted(reason)} is only the reason, put it in quotes."
        if _MORE_OF_A_DATE.search(tidy(reason)):
            raise Refusal(f"{unclear} {in_quotes}")
        if suggestions.takes_it_back(reason):
            raise Refusal(f"To undo a closure use /desk reopen, and for time off /desk back. {in_quotes}")
    [(start, end)] = parse_spans(timed[0]) if timed else [(0, DAY_MINUTES)]
    return Absence(start=hours.at(first, start), end=hours.at(last, end), reason=unquoted(reason))


def nearby_days(text: str, today: date, ahead: int) -> tuple[date, date]:
    """Like `parse_days`, but a date with no year that is more than `ahead` days off is the one just past."""
    return parse_days(text, today, since=today - timedelta(days=max(0, repeats_every(text) - 1 - ahead)))


def _days_and_reason(text: str, timed: re.Match[str] | None, today: date) -> tuple[list[tuple[date, date]], str]:
    rest = f"{text[: timed.start()]} {text[timed.end() :].lstrip(',')}".strip() if timed else text
    try:
        readings, reason = leading(rest, lambda words: _readings(words, today))
    except AmbiguousDay:
        raise
    except Refusal:
        if timed and not timed.start() and not _NAMED_DAY.search(tidy(rest)):
            return [(today, today)], rest
        raise
    # “We are away” does not begin with a Wednesday.
    if reason and len(rest.removesuffix(reason).strip(" ,:")) < len("Wed"):
        raise Refusal(f"{quoted(rest)} does not begin with a day. Write it like 24 Dec, or Wednesday.")
    # “5th Marhc” and “31st Feb” are not the coming 5th and 31st, with a reason.
    if reason and re.search(r"\d(st|nd|rd|th)$", tidy(rest.removesuffix(reason))) and _is_like_a_month(reason):
        raise Refusal(f"{quoted(rest)} is not a day on the calendar. Write it like 24 Dec.")
    return readings, reason


def _is_like_a_month(words: str) -> bool:
    word = words.lower().removeprefix("of ").split()[0]
    return bool(re.fullmatch(MONTH, word) or process.extractOne(word, MONTHS, scorer=fuzz.ratio, score_cutoff=70))


def _readings(text: str, today: date) -> list[tuple[date, date]]:
    words = tidy(text).removeprefix("on ")
    if (match := re.fullmatch(rf"(?:for )?({STRETCH})", words)) and (length := length_of(match[1])):
        return [(today, today + length - timedelta(days=1))]
    if words == "this week":
        return [(today, parse_days(words, today)[1])]
    if _LISTS_DAYS.search(words):
        raise Refusal("Give one day or one range at a time, with any year in four digits.")
    words = re.sub(r"^(until|till|through) ", "today to ", words)
    numbered = re.search(r"\d", words)
    dated = numbered and not _FROM_A_WEEKDAY.match(words)
    if dated:
        look_back = min(LONGEST_UNDER_WAY, timedelta(days=repeats_every(words) - 1))
    else:
        # “Fri-Wed” may have begun last week, but “Friday to 15 Jan” means this week's Friday or the next.
        look_back = timedelta(days=today.weekday() if numbered else 6)
    with suppress(Refusal):
        first, last = parse_days(words, today, since=today - look_back)
        if first < today <= last:
            if look_back == LONGEST_UNDER_WAY or parse_days(words, today) == (first, last):
                return [(today, last)]
            return [(today, last), parse_days(words, today)]
    return [parse_days(words, today)]
