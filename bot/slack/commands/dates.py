"""Finding days in what follows a subcommand. A wrong guess would leave a closed day bookable, so doubt is refused."""

import re
from contextlib import suppress
from datetime import date, timedelta

from bot.slack.commands.arguments import leading, unquoted
from shop import hours, typed
from shop.errors import Refusal
from shop.setup import Absence
from shop.typed import quoted, tidy

LONGEST_UNDER_WAY = timedelta(days=60)

_CLOCK = r"(?:\d\d?(?:[:.]\d\d)? ?(?:[ap]m)?|noon|midday)"
_HOURS = re.compile(rf"(?<!\S)(?:from )?{_CLOCK} ?(?:[-–—]|to) ?{_CLOCK}(?![^\s,])", re.IGNORECASE)
_WEEKDAY = r"(mon|tues?|wed(nes)?|thu(rs)?|fri|sat(ur)?|sun)(day)?"
# A reason like this is more likely a part of the date that could not be read.
_MORE_OF_A_DATE = re.compile(
    rf"^([\d&+-]|(for \d+|next|to|through|and|from|after|before|at|tomorrow|{_WEEKDAY})\b)"
    r"|\b(till?|until|half|days|weeks?|fortnight|months?|every|morning|afternoon|evening|noon|early|late|[ap]m)\b"
    r"|\d ?[ap]m\b|\d:\d\d"
)


def absence(text: str, today: date) -> Absence:
    """Reads `24-26 Dec Christmas` or `tomorrow 1pm-5pm training`."""
    if re.match(rf"{_WEEKDAY}days\b", tidy(text)):
        raise Refusal(f"{quoted(text)} would be every week. For that, use /desk hours or /desk days off.")
    timed = next((found for found in _HOURS.finditer(text) if re.search(r":|[ap]m|noon", found[0].lower())), None)
    rest = f"{text[: timed.start()].strip() or 'today'} {text[timed.end() :].lstrip(',')}" if timed else text
    readings, reason = leading(rest, lambda words: _readings(words, today))
    if len(readings) > 1:
        either = " or ".join(f"{first.day} {first:%b} to {last.day} {last:%b}" for first, last in readings)
        raise Refusal(f"{quoted(text)} could be this week or next. Write {either}.")
    [(first, last)] = readings
    if _MORE_OF_A_DATE.search(tidy(reason)) or (timed and first != last):
        raise Refusal(f"I can’t tell when {quoted(text)} is. Write it like 24-26 Dec, or tomorrow 1pm-5pm.")
    [(start, end)] = typed.parse_spans(timed[0]) if timed else [(0, typed.DAY_MINUTES)]
    return Absence(start=hours.at(first, start), end=hours.at(last, end), reason=unquoted(reason))


def nearby_days(text: str, today: date, ahead: int) -> tuple[date, date]:
    """Like `typed.parse_days`, but a date with no year that is more than `ahead` days off is the one just past."""
    words = tidy(text)
    for step, word in enumerate(("yesterday", "today", "tomorrow"), -1):
        words = words.replace(word, str(today + timedelta(days=step)))
    period = 365 if re.search(r"\d", words) else 7
    return typed.parse_days(words, today - timedelta(days=max(0, period - 1 - ahead)))


def _readings(text: str, today: date) -> list[tuple[date, date]]:
    words = tidy(text)
    if match := re.fullmatch(r"(?:for )?([1-9]\d?) days?", words):
        return [(today, today + timedelta(days=int(match[1]) - 1))]
    if words in ("this week", "next week"):
        monday = today - timedelta(days=today.weekday()) + timedelta(weeks=words == "next week")
        return [(max(monday, today), monday + timedelta(days=6))]
    if re.search(r"\d ?[a-z]{3,}, \d\d$", words):
        raise Refusal("In “24 Dec, 31 Dec”, the 31 is no year.")
    words = re.sub(r"^(until|till|through) ", "today to ", words)
    if not re.search(r"today|tomorrow", words):
        dated = re.search(r"\d", words)
        with suppress(Refusal):
            first, last = typed.parse_days(words, today - (LONGEST_UNDER_WAY if dated else timedelta(days=6)))
            if first < today <= last:
                return [(today, last)] if dated else [(today, last), typed.parse_days(words, today)]
    return [typed.parse_days(words, today)]
