"""Checks each day and time that a reply offers against free starts, bookings and opening hours."""

import re
from collections.abc import Iterator
from datetime import date, datetime, timedelta
from functools import lru_cache

from bot.agent.factcheck.facts import Facts
from bot.agent.factcheck.moments import Moment, moments_in
from bot.agent.factcheck.reading import Clause, Sentence
from bot.agent.factcheck.text import NEGATION, any_of, sentences_of

_EARLY_ARRIVAL = 15  # minutes
_LONGEST_DAY = 10 * 60

_UNAVAILABLE = any_of(
    "unavailable|taken(?! care)|gone(?! ahead)|filled|snapped up|grabbed|spoken for|someone else",
    r"(?:fully|already|all|completely) booked|(?<!you )(?:is|are) booked|booked (?:up|out|solid)",
    r"clash\w*|conflicts?|overlaps?",
    r"(?:is|are|looks?|pretty) (?:\w+ )?(?:full|busy|packed)(?! overhaul)",
    r"closed|shut|passed|outside|too (?:late|early)|in the past|(?:past|after|before) (?:we )?(?:clos|open)\w*",
    r"ocupad\w+|cerrad\w+|ausgebucht|belegt|vergeben|geschlossen|complet|fermes?",
)
# Looking a time up, or repeating the customer's wish, offers nothing.
_INQUIRY = any_of(
    "(?:(?:me|i|to|can|will|could|also) |^)(?:double-)?check|checking|(?<!a )look (?:at|for|into|up)",
    "looking (?:for|into)|search|see (?:if|whether|what)|find out",
    "(?:did|do) you mean|you (?:asked|mentioned|said|wanted|were hoping|would prefer)|whether",
    r"for example|such as|e\.g|something like|it is currently",
)
_FORMER = any_of(r"instead of|in place of|rather than|original\w*|previous\w*|was|old", after="[^.;]{0,30}$")
_MOVE_FROM = re.compile(r"\b(?:mov|reschedul|chang|switch|push|shift|bump)\w+ .{0,50}\bfrom (?!.*\bto\b)")
_HOURS = any_of(
    r"(?:we|shop|store|workshop|doors|and|only)(?: (?:are|is|will|be|do|does|not|also|\w+ly|stays?))* (?:re)?opens?",
    r"(?:^|(?<=[-•] ))open|open (?:from|until|till|daily|\w+days|mon)|close(?! to)|closes|closing|shut|closed",
    "hours(?! long| of work)|opening times?|(?:we|staff|team|they) (?:are|is|will be) (?:here|in|around|back)",
    r"abrimos|abiert\w+|cerramos|horario|geoffnet|offn\w+|schlie(?:ss|ß)en|ouvert\w*|ouvrons|fermons|horaires",
)
_WITHIN_HOURS = any_of("before|after|by|any ?time|around")
_DURATION = re.compile(r"(?:\d|two|three|few|of|an?|half) hours")
_FINISH = any_of(
    r"ready|done(?! ?[^\w ])|finish\w*|completed|be complete|wrap\w*|ends?|until|till|list[oa]|fertig|prete?",
    r"pick\w*[ -](?:\w+ ){0,2}up|pickup|collect\w*|(?:have|get) (?:it|your bike) back|come back|back to you",
)
_ARRIVAL = any_of("drop|bring|arrive|come|early")
_BOUND = any_of("before|after", after=" $")
_AVAILABLE = any_of(
    r"availab\w+|openings?|slots?|spots?|room|space|free(?! to)|(?:fit|squeeze|get|take) (?:you|it|your)",
    r"can do|earliest|soonest|(?:wide|pretty|is) open|disponib\w+|hueco|frei|creneau",
)
_IS_FREE = any_of(r"(?:is|are) (?:\w+ )?(?:available|free|open|fine|yours)|works")
_CONDITION = any_of("if|which|what|whether|when|prefer")


def unsupported_times(sentences: list[Sentence], facts: Facts) -> Iterator[str]:
    starts = [*facts.offered, *(when for b in facts.bookings for when in (b.start, b.change_waiting) if when)]
    about_hours = False
    for sentence in sentences:
        if sentence.text.endswith(":") or any(clause.moments for clause in sentence.clauses):
            heading = about_hours and not sentence.text[0].isalpha()  # an item in a list of opening hours
            about_hours = heading or bool(_HOURS.search(_DURATION.sub("", sentence.text)))
        for clause in sentence.clauses:
            for moment in clause.moments:
                if any(map(moment.matches, starts)) or _offers_nothing(moment, clause):
                    continue
                if not _supported(moment, clause, about_hours, starts, facts):
                    said = sentence.text[moment.start : moment.end]
                    said = f"{moment.days[0].words} {said}" if moment.minutes and moment.days else said
                    yield f'No free start, booking or opening hours support "{said}": give only times from a tool.'


def is_former(moment: Moment, clause: Clause) -> bool:
    """The time that a booking had before it moved, which no record keeps."""
    before = clause.leading_to(moment)
    former = _FORMER.search(before)
    return bool((former and not re.search(r"\b(?:to|now|for)\b", former[0])) or _MOVE_FROM.search(before))


def is_approximate(moment: Moment, clause: Clause) -> bool:
    """A time for finishing, collecting or arriving, and so not a start."""
    before = clause.leading_to(moment)
    return moment.closes_range or bool(_FINISH.search(before[-35:]) or before.endswith(("by ", "before ")))


def _offers_nothing(moment: Moment, clause: Clause) -> bool:
    # In "4pm is free if mornings don't work", the denial is not about 4pm.
    before = re.sub(r"^(?:if|since|as|although) [^,]*,|.*, (?:only|just)\b", "", clause.leading_to(moment))
    text = f"{before} {clause.following(moment).partition(' if ')[0]}"
    if (NEGATION.search(text) and " until " not in text) or _UNAVAILABLE.search(text):
        return True
    inquiry = _INQUIRY.search(text)
    return bool(inquiry) and not (_IS_FREE.search(text) and not _CONDITION.search(clause.text))


def _supported(moment: Moment, clause: Clause, about_hours: bool, starts: list[datetime], facts: Facts) -> bool:
    if is_former(moment, clause):
        return True
    spans = [span for day in _week_of(moment, facts.now.date()) for span in facts.hours.get(day, ())]
    if not moment.minutes:
        if about_hours:
            return bool(spans) or "?" in clause.text
        return not _AVAILABLE.search(clause.text) or bool(_CONDITION.search(clause.text))
    before = clause.leading_to(moment)
    loose = bool(_WITHIN_HOURS.search(before[-25:]))
    in_range = moment.opens_range or moment.closes_range
    if (about_hours or loose or in_range or _FINISH.search(before)) and _is_edge(moment, spans, before):
        return True
    if about_hours and before.endswith("open at ") and "are open" in before:
        return any(opens <= minute < closes for opens, closes in spans for minute in moment.minutes)
    if not about_hours and _fits_around_a_start(moment, clause, starts):
        return True
    return any(
        moment.minutes & noted.minutes and _week_of(moment, facts.now.date()) & _week_of(noted, facts.now.date())
        for noted in _times_in(facts.notes, facts.now.date())
    )


def _is_edge(moment: Moment, spans: list[tuple[int, int]], before: str) -> bool:
    """Whether the shop opens or closes then."""
    closing = moment.closes_range or before.endswith(("until ", "till ", "close at ", "closes at "))
    closing = closing and " not open" not in before
    opening = {opens for opens, _ in spans if not closing}
    return not moment.minutes.isdisjoint(opening | {closes for _, closes in spans if not moment.opens_range})


def _fits_around_a_start(moment: Moment, clause: Clause, starts: list[datetime]) -> bool:
    gaps = [at - start.hour * 60 - start.minute for start in filter(moment.falls_on, starts) for at in moment.minutes]
    if _ARRIVAL.search(clause.text) and any(-_EARLY_ARRIVAL <= gap < 0 for gap in gaps):
        return True
    if bound := _BOUND.search(clause.leading_to(moment)):
        return any((gap > 0) == bound[0].startswith("before") for gap in gaps)
    return is_approximate(moment, clause) and any(0 < gap <= _LONGEST_DAY for gap in gaps)


def _week_of(moment: Moment, today: date) -> set[int]:
    """The weekdays on which this moment may fall."""
    if not moment.days:
        return set(range(7))
    horizon = 7 if all(day.dates is None for day in moment.days) else 62
    return {when.weekday() for n in range(horizon) if moment.falls_on(when := today + timedelta(days=n))}


@lru_cache(maxsize=8)
def _times_in(notes: str, today: date) -> tuple[Moment, ...]:
    return tuple(moment for text in sentences_of(notes) for moment in moments_in(text, today, []) if moment.minutes)
