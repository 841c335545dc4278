"""Checks each day and time that a reply offers against free starts, bookings and opening hours."""

from collections.abc import Iterator
from datetime import date, datetime, timedelta
from functools import lru_cache

from bot.agent.factcheck.facts import Facts
from bot.agent.factcheck.moments import Moment, moments_in
from bot.agent.factcheck.reading import Clause, Sentence
from bot.agent.factcheck.text import sentences_of
from bot.agent.factcheck.vocabulary import times as words
from bot.agent.factcheck.vocabulary.hedges import NEGATION

_EARLY_ARRIVAL = 15  # minutes
_LONGEST_DAY = 10 * 60  # minutes
_CLOSE_BY = 35  # characters

_Hours = list[tuple[int, int]]


def unsupported_times(sentences: list[Sentence], facts: Facts) -> Iterator[str]:
    starts = [*facts.offered, *(when for b in facts.bookings for when in (b.start, b.change_waiting) if when)]
    about_hours = False
    for sentence in sentences:
        if sentence.text.endswith(":") or any(clause.moments for clause in sentence.clauses):
            is_list_item = not sentence.text[0].isalpha()  # "• Saturday: 10–4", under "Our hours:"
            about_hours = (about_hours and is_list_item) or bool(words.OPENING_HOURS.found_in(sentence.text))
        for clause in sentence.clauses:
            for moment in clause.moments:
                if any(map(moment.matches, starts)) or _offers_nothing(moment, clause) or is_former(moment, clause):
                    continue
                if not _supported(moment, clause, about_hours, starts, facts):
                    said = sentence.text[moment.start : moment.end]
                    said = f"{moment.days[0].words} {said}" if moment.minutes and moment.days else said
                    yield f'No free start, booking or opening hours support "{said}": give only times from a tool.'


def is_former(moment: Moment, clause: Clause) -> bool:
    """The time that a booking had before it moved, which no record keeps: "I moved it from 9"."""
    before = clause.leading_to(moment)
    former = words.FORMERLY.closes(before[-_CLOSE_BY:])
    return bool((former and not words.CURRENTLY.found_in(former[0])) or words.MOVED_FROM.found_in(before))


def is_approximate(moment: Moment, clause: Clause) -> bool:
    """A time for finishing or collecting, and so not a start: "It'll be ready around 10"."""
    before = clause.leading_to(moment)
    finishes = words.FINISH.found_in(before[-_CLOSE_BY:]) or words.FOR_COLLECTION.opens(clause.following(moment))
    return moment.closes_range or bool(finishes or words.DEADLINE.closes(before))


def is_early_arrival(moment: Moment, clause: Clause, starts: list[datetime]) -> bool:
    """As in "Drop it off at 8:50"."""
    return any(-_EARLY_ARRIVAL <= gap < 0 for gap in _gaps(moment, starts)) and bool(
        words.ARRIVAL.found_in(clause.text)
    )


def _offers_nothing(moment: Moment, clause: Clause) -> bool:
    """As in "3pm is taken" or "Let me check 3pm". In "4pm is free if mornings don't work", 4pm is not denied."""
    before = clause.leading_to(moment)
    if aside := words.ASIDE.opens(before):
        before = before[aside.end() :]
    text = f"{before} {clause.following(moment).partition(' if ')[0]}"
    if (NEGATION.found_in(text) and " until " not in text) or words.UNAVAILABLE.found_in(text):
        return True
    if words.CUSTOMERS_OWN_PLANS.found_in(before.rpartition(", ")[2]) or words.POINT_OF_REFERENCE.closes(before):
        return True
    if words.AN_ENGAGEMENT.opens(clause.following(moment)):
        return True
    answered = words.IS_FREE.found_in(text) and not words.UNDECIDED.found_in(clause.text)
    return bool(words.INQUIRY.found_in(text)) and not answered


def _supported(moment: Moment, clause: Clause, about_hours: bool, starts: list[datetime], facts: Facts) -> bool:
    today, before = facts.now.date(), clause.leading_to(moment)
    weekdays = _weekdays(moment, today)
    hours = [span for weekday in weekdays for span in facts.hours.get(weekday, ())]
    if not moment.minutes and about_hours:  # "We're open on Sunday."
        return bool(hours) or "?" in clause.text
    if not moment.minutes:  # "We have room on Friday."
        return not words.AVAILABLE.found_in(clause.text) or bool(words.UNDECIDED.found_in(clause.text))
    if words.THE_CLOCK.closes(before) and any(abs(gap) <= _EARLY_ARRIVAL for gap in _gaps(moment, [facts.now])):
        return True  # "It's 8:00 now."
    if _needs_only_an_open_shop(moment, clause, about_hours):
        return any(opens <= minute <= closes for opens, closes in hours for minute in moment.minutes)
    may_be_an_edge = about_hours or moment.opens_range or moment.closes_range
    may_be_an_edge = may_be_an_edge or bool(words.WITHIN_HOURS.closes(before) or words.FINISH.found_in(before))
    if may_be_an_edge and _opens_or_closes(moment, before, hours):
        return True
    finishes = words.FINISH.found_in(before) and not words.CLOSING.closes(before) and not moment.closes_range
    if (finishes or not about_hours) and _fits_around_a_start(moment, clause, starts):
        return True
    noted = _times_in(facts.notes, today)
    return any(moment.minutes & each.minutes and weekdays & _weekdays(each, today) for each in noted)


def _needs_only_an_open_shop(moment: Moment, clause: Clause, about_hours: bool) -> bool:
    """As in "We're open at 3", or "It would have to start by 3"."""
    before = clause.leading_to(moment)
    is_fine = about_hours and words.IS_FINE.opens(clause.following(moment))
    return bool(is_fine or words.OPEN_THEN.closes(before) or words.LATEST_START.closes(before))


def _opens_or_closes(moment: Moment, before: str, hours: _Hours) -> bool:
    """In "from 9 until 6", the 9 must be an opening time and the 6 a closing time."""
    openings = set() if moment.closes_range or words.CLOSING.closes(before) else {opens for opens, _ in hours}
    closings = set() if moment.opens_range else {closes for _, closes in hours}
    return not moment.minutes.isdisjoint(openings | closings)


def _fits_around_a_start(moment: Moment, clause: Clause, starts: list[datetime]) -> bool:
    gaps, before = _gaps(moment, starts), clause.leading_to(moment)
    if is_early_arrival(moment, clause, starts):
        return True
    if before.endswith("after "):  # "I have one slot after 1pm."
        return any(gap <= 0 for gap in gaps)
    return is_approximate(moment, clause) and any(0 < gap <= _LONGEST_DAY for gap in gaps)


def _gaps(moment: Moment, starts: list[datetime]) -> list[int]:
    """The minutes from each start on the moment's day to the moment."""
    return [at - start.hour * 60 - start.minute for start in filter(moment.falls_on, starts) for at in moment.minutes]


def _weekdays(moment: Moment, today: date) -> set[int]:
    """The weekdays on which this moment may fall."""
    if not moment.days:
        return set(range(7))
    horizon = 7 if all(day.dates is None for day in moment.days) else 62
    return {when.weekday() for n in range(horizon) if moment.falls_on(when := today + timedelta(days=n))}


@lru_cache(maxsize=8)
def _times_in(notes: str, today: date) -> tuple[Moment, ...]:
    return tuple(moment for text in sentences_of(notes) for moment in moments_in(text, today, []) if moment.minutes)
