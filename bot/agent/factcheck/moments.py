"""Reads the days and clock times in a sentence, and pairs each time with its day."""

import re
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from itertools import pairwise

from bot.agent.factcheck.figures import NUMBER_WORDS
from bot.agent.factcheck.text import Span

_WEEKDAY_NAMES = (
    "monday mondays mon lunes montag lundi, tuesday tuesdays tues tue martes dienstag mardi, "
    "wednesday wednesdays wed miercoles mittwoch mercredi, thursday thursdays thurs thur thu jueves donnerstag jeudi, "
    "friday fridays fri viernes freitag vendredi, saturday saturdays sat sabado sabados samstag samstags samedi, "
    "sunday sundays sun domingo domingos sonntag sonntags dimanche"
)
_MONTH_NAMES = (
    "january jan enero januar janvier, february feb febrero februar fevrier, march mar marzo marz mars, "
    "april apr abril avril, may mayo mai, june jun junio juni juin, july jul julio juli juillet, "
    "august aug agosto aout, september sept sep septiembre septembre, october oct octubre oktober octobre, "
    "november nov noviembre novembre, december dec diciembre dezember decembre"
)
_DAYS_AHEAD_NAMES = (
    "today|tonight|this (?:morning|afternoon|evening)|hoy|heute|aujourd'hui",
    "tomorrow|(?<!la )manana|(?<!guten )(?<!am )(?<!heute )morgen|demain",
    "day after tomorrow|pasado manana|ubermorgen|apres-demain",
)
_WEEKDAYS = {name: n for n, names in enumerate(_WEEKDAY_NAMES.split(",")) for name in names.split()}
_MONTHS = {name: n for n, names in enumerate(_MONTH_NAMES.split(","), 1) for name in names.split()}
_WEEKDAY, _MONTH = "|".join(_WEEKDAYS), "|".join(_MONTHS)
_HOUR_WORD = "|".join(word for word, n in NUMBER_WORDS.items() if n <= 12)

# "2027-01-05", "5 January", "the 5th", "1/5", "Monday to Friday", "January 5", "weekdays", "tomorrow"
_DAY = re.compile(
    r"\b(?=\w)(?:(?=\d)(?:\d{4}-(?P<iso_month>\d\d)-(?P<iso_day>\d\d)"
    rf"|(?<!:)(?P<day_first>\d\d?)(?:st|nd|rd|th|er)? (?:of |de )?(?P<month_last>{_MONTH})\b(?! be| \d\d?\b(?!:))"
    r"|(?<=the )(?P<ordinal>\d\d?)(?:st|nd|rd|th)\b(?! (?:slot|option|one|time|bike))"
    r"|(?<=[a-z,] )(?P<slashed>1?\d/[0-3]?\d)(?=/20\d\d| at |,))"
    rf"|(?P<weekday>{_WEEKDAY})\b(?:(?: ?[-–] ?| (?:to|through|thru|a|bis|au) )(?P<until>{_WEEKDAY})\b)?"
    rf"|(?P<month>{_MONTH}) (?:the )?(?P<day>\d\d?)(?:st|nd|rd|th)?\b(?!:\d| ?[ap]m)"
    r"|(?P<workweek>weekdays?|during the week)\b"
    rf"|(?<!days from )(?:{'|'.join(f'(?P<ahead{n}>{names})' for n, names in enumerate(_DAYS_AHEAD_NAMES))})\b)"
)
# What joins two names for one day: "Tuesday morning, the 5th".
_SAME_DAY = re.compile(r"(?: morning| afternoon)?[ ,(]{1,3}(?:the |on |el |den |dem |le )?")

# What may be a time: "noon", "half past nine", "9:30", "nine thirty", "9pm", "9".
_CLOCK = re.compile(
    r"(?:\b|(?<=\dt))(?=[\dhqnmotfse])(?:(?P<noon>noon|midday|mediodia|midi)\b"
    r"|(?:(?P<fraction>half|quarter) past )?"
    rf"(?<![$€£:/.])(?<![a-z]-)(?P<hour>[01]?\d|2[0-4]|{_HOUR_WORD})(?:(?P<mark>[:.h])(?P<minute>[0-5]\d)(?::00)?"
    r"|[ -](?P<thirty>thirty))?"
    r"(?: ?(?P<unit>[ap]m|uhr|o'clock|-?ish|h|heures|in the (?:morning|afternoon|evening)|de la (?:manana|tarde)))?"
    r"\b(?![.,:/]\d))"
)
# A bare number is a time after these ("at 9"), or before a day ("9 on Friday"), unless it counts something.
_AT = re.compile(r"(?:\b(?:at|las|um|until|till|around|can do|\d+,? or)|day:) $|(?:are|open|from) \d\d? ?(?:to|-|–) ?$")
_ON_A_DAY = re.compile(rf" (?:on (?:{_WEEKDAY})|tomorrow)\b")
_NOT_COUNTING = re.compile(
    rf"$|[.,!?;)]| (?:[^\w\s$€£%]|(?:on|or|and|for|to(?! \d+ ?(?:%|psi))|if|with|sharp|then|instead|is|works"
    rf"|tomorrow|today|tonight|this|y|o|{_WEEKDAY})\b)"
)
_RANGE = re.compile(r" ?[-–] ?| (?:to|until|till|through|a|a las|bis) ")  # "9 to 11"
_LIST = re.compile(r",? (?:or|and|y|o|oder|und|ou|et) (?:at )?|, | ?/ ?")  # "9, 10 or 11"
# What ties a time to the day after it: "the 9am slot on Friday".
_ON = re.compile(r"(?: slot| appointment| opening| spot)? (?:on |this |next |on the |del |el |am )?")


@dataclass(slots=True)
class Day(Span):
    """What was said of a day. Whatever was left out matches any date."""

    words: str
    weekdays: frozenset[int] | None = None
    dates: frozenset[tuple[int | None, int]] | None = None  # (month, day); "5/1" has two readings

    def matches(self, when: date) -> bool:
        return (self.weekdays is None or when.weekday() in self.weekdays) and (
            self.dates is None or not self.dates.isdisjoint({(when.month, when.day), (None, when.day)})
        )


@dataclass(slots=True)
class Moment(Span):
    """A clock time on any of these days, or a day alone."""

    minutes: frozenset[int] = frozenset()  # after midnight; "at 3" has two readings
    days: list[Day] = field(default_factory=list)
    opens_range: bool = False
    closes_range: bool = False

    def falls_on(self, when: date) -> bool:
        return not self.days or any(day.matches(when) for day in self.days)

    def matches(self, when: datetime) -> bool:
        return (not self.minutes or when.hour * 60 + when.minute in self.minutes) and self.falls_on(when)


def moments_in(sentence: str, today: date, earlier_days: list[Day]) -> list[Moment]:
    """`earlier_days` stand in when the sentence names none, as in a list under "Tuesday:"."""
    days, clocks = _days(sentence, today), _clocks(sentence)
    clocks = [clock for clock in clocks if not any(day.holds(clock) for day in days)] if days else clocks
    runs: list[list[Day]] = []  # "Tuesday or Wednesday at 9" is one run of days
    for day in days:
        if runs and _LIST.fullmatch(sentence, runs[-1][-1].end, day.start):
            runs[-1].append(day)
        else:
            runs.append([day])
    clock_starts = {clock.start for clock in clocks}
    following = 0
    for clock in clocks:
        while following < len(runs) and runs[following][0].start < clock.start:
            following += 1
        ahead = runs[following] if following < len(runs) else None
        if ahead and (
            not following
            or (_ON.fullmatch(sentence, clock.end, ahead[0].start) and ahead[-1].end + 1 not in clock_starts)
        ):
            clock.days = ahead
        else:
            clock.days = runs[following - 1] if following else earlier_days
            # Days that follow their own time are spent, as in "9am on Tuesday, and 10 or 11 on Friday".
            if ahead and any(other.days is clock.days and _is_tied_to_its_day(other, sentence) for other in clocks):
                clock.days = ahead
    for opening, closing in pairwise(clocks):
        if opening.opens_range:
            opening.days = closing.days
    paired = {clock.days[0].start for clock in clocks if clock.days and runs}
    alone = [Moment(day.start, day.end, days=[day]) for run in runs if run[0].start not in paired for day in run]
    return sorted(clocks + alone, key=lambda moment: moment.start)


def _is_tied_to_its_day(clock: Moment, sentence: str) -> bool:
    return bool(clock.days and _ON.fullmatch(sentence, clock.end, clock.days[0].start))


def _days(sentence: str, today: date) -> list[Day]:
    days: list[Day] = []
    for found in _DAY.finditer(sentence):
        day = _day(found, today)
        last = days[-1] if days else None
        if last and _SAME_DAY.fullmatch(sentence, last.end, day.start) and not (last.weekdays and day.weekdays):
            both = last.dates & day.dates if last.dates and day.dates else None
            if both is not None and not both and found["ordinal"] and last.dates:
                both = frozenset(when for when in last.dates if when[1] == int(found["ordinal"]))
            dates = both if both is not None else last.dates or day.dates
            days[-1] = Day(last.start, day.end, sentence[last.start : day.end], last.weekdays or day.weekdays, dates)
        else:
            days.append(day)
    return days


def _day(found: re.Match[str], today: date) -> Day:
    if found["weekday"]:
        first, last = _WEEKDAYS[found["weekday"]], _WEEKDAYS[found["until"] or found["weekday"]]
        weekdays = frozenset((first + n) % 7 for n in range((last - first) % 7 + 1))
        return Day(*found.span(), found[0], weekdays=weekdays)
    if found["workweek"]:
        return Day(*found.span(), found[0], weekdays=frozenset(range(5)))
    if found["slashed"]:
        left, right = map(int, found["slashed"].split("/"))
        return Day(*found.span(), found[0], dates=frozenset({(left, right), (right, left)}))
    if day := found["day"] or found["day_first"] or found["iso_day"] or found["ordinal"]:
        month = int(found["iso_month"]) if found["iso_month"] else _MONTHS.get(found["month"] or found["month_last"])
        return Day(*found.span(), found[0], dates=frozenset({(month, int(day))}))
    when = today + timedelta(days=next(n for n in range(len(_DAYS_AHEAD_NAMES)) if found[f"ahead{n}"]))
    return Day(*found.span(), found[0], dates=frozenset({(when.month, when.day)}))


def _clocks(sentence: str) -> list[Moment]:
    """Read from the right, because in "9, 10 or 11am" only the last number shows that all are times."""
    clocks: list[Moment] = []
    for found in reversed(list(_CLOCK.finditer(sentence))):
        clock = Moment(*found.span(), _minutes(found))
        following = clocks[-1] if clocks else None
        if following and _RANGE.fullmatch(sentence, clock.end, following.start):
            clock.opens_range = following.closes_range = True
        listed = following and _LIST.fullmatch(sentence, clock.end, following.start)
        if clock.opens_range or listed or _is_clock(found, sentence):
            clocks.append(clock)
    return clocks[::-1]


def _is_clock(found: re.Match[str], sentence: str) -> bool:
    if found["unit"] in ("h", "heures") or found["mark"] == "h":  # "2h" and "1h30" are more often durations
        return found["hour"].isdigit() and int(found["hour"]) >= 7
    if found["noon"] or found["unit"] or found["fraction"]:
        return True
    if found["mark"] == ":":
        return not sentence.startswith((" hour", " hr"), found.end())
    placed = _AT.search(sentence, max(0, found.start() - 20), found.start())
    dated = found["hour"].isdigit() and _ON_A_DAY.match(sentence, found.end())
    sure = sentence.endswith(("day at ", "tomorrow at "), 0, found.start())
    return sure or bool((placed or dated) and _NOT_COUNTING.match(sentence, found.end()))


def _minutes(found: re.Match[str]) -> frozenset[int]:
    if found["noon"]:
        return frozenset({12 * 60})
    hour = NUMBER_WORDS.get(found["hour"]) or int(found["hour"])
    spoken = found["fraction"] or found["thirty"]
    minute = int(found["minute"] or {"half": 30, "thirty": 30, "quarter": 15}.get(spoken, 0))
    unit = found["unit"] or ""
    morning = hour % 12 * 60 + minute
    if hour > 12 or unit.endswith(("pm", "afternoon", "evening", "tarde")):
        return frozenset({morning + 12 * 60})
    if unit.endswith(("am", "morning", "manana")) or found["hour"][0] == "0":
        return frozenset({morning})
    return frozenset({morning, morning + 12 * 60})
