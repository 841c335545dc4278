"""The stand-in on prices, times, new bookings and moves."""

import re
from contextlib import suppress
from datetime import date, timedelta
from typing import Any

from bot.agent.model import Reply
from bot.agent.stand_in import english
from bot.agent.stand_in.calling import WANT, call, commands
from bot.tools._base import Visit
from shop import catalog
from shop.bookings import Booking
from shop.errors import Refusal
from shop.language.clocks import clocks_in
from shop.language.days import days_in, parse_day
from shop.language.words import quoted

_BOOK = rf"{WANT}(?:book|reserve|schedule)(?: me)?(?: in)? (?P<rest>.+)"
_NO_LATER = re.compile(r"(?<!not )\b(before|by|until|till) $")
_NOT_THAT_DAY = re.compile(r"\b(not|instead of|before|after|(?<!come )(?<!drop )(?<!stop )(?<!swing )by) (on )?$")
_UNSURE = "I’m not sure which service that needs. These may fit, or a person can advise you."


def answer(words: str, intent: str | None, own: list[Booking], visit: Visit) -> Reply | None:
    setup, thread = visit.tx.setup, visit.thread
    second_thoughts = own and re.search(r"\b(actually|instead|rather|sorry)\b", visit.said.lower())
    if not second_thoughts and (booking := _commanded_booking(words, visit)):
        return booking
    named = english.services_named(setup, words) or english.services_in_full(setup, words)
    rest, when = english.content_words(words), _when(words, visit.tx.local.date())
    wants_time = intent in ("book", "times") or (
        intent != "price" and bool(when or words != english.without_times(words))
    )
    if own and when.get("day") and not named and english.NEGATION.search(words):
        return call("list_bookings", "Here is what you have booked. Press a button to change it.")
    if rest and not named:
        if candidates := _candidates(rest, visit):
            return call("lookup_service", "" if intent == "price" else _UNSURE, service_ids=candidates, unsure=True)
        if intent == "price":
            return call("lookup_service", query=" ".join(rest))
        if intent == "book":
            return call("choose_service", f"I didn’t understand {quoted(' '.join(rest))}.")
        follows_on = when and (own or thread.services)
        if intent != "times" and not follows_on:
            return None
    if not (wants_time or named or rest or intent) and (thread.services or thread.moving):
        # "Yes", or "the first one".
        wants_time = True
    if not wants_time:
        return call("lookup_service", service_ids=named) if named or intent == "price" else None
    if not named and not when.get("day") and thread.day:
        when["day"] = str(thread.day)
        when["only_that_day"] = True
    if not named and any(each.id == thread.moving for each in own):
        return call("check_availability", booking_id=thread.moving, **when)
    work = named or thread.services
    same = [each for each in own if not work or set(work) <= set(each.plan.quote.service_ids)]
    if same and (work or (when and intent != "book")) and same[-1].status in ("pending", "booked"):
        if len(same) > 1 and not work:
            return call("list_bookings", "Which booking is that for?")
        return call("move_or_book", booking_id=same[-1].id, service_ids=work, search=when)
    if work or intent != "book" or when:
        return call("check_availability", service_ids=named, **when)
    return call("choose_service")


def move(words: str, own: list[Booking], visit: Visit) -> Reply:
    """In "move my friday booking to saturday", what comes before "to" picks the booking."""
    which, target = _parts(words)
    chosen = own
    for day in days_in(which) if len(own) > 1 else ():
        with suppress(Refusal):
            chosen = [each for each in own if each.plan.start.date() == parse_day(day[0], visit.tx.local.date())]
    if len(chosen) > 1:
        work = {service.id for service in catalog.search(visit.tx.setup, " ".join(english.content_words(which)))[:1]}
        chosen = [each for each in chosen if work & set(each.plan.quote.service_ids)]
    if len(chosen) != 1:
        return call("list_bookings", "Which booking shall I move?" if own else "")
    when = _when(target, visit.tx.local.date())
    if when and not when.get("day"):
        when |= {"day": str(chosen[0].plan.start.date()), "only_that_day": True}
    return call("check_availability", booking_id=chosen[0].id, **when)


def _parts(words: str) -> tuple[str, str]:
    """What stands before and after the last "to" that follows the verb."""
    verb = re.search(r"move|reschedul|postpone|change", words)
    links = list(re.compile(r"\b(to|until|till)\b").finditer(words, verb.end() if verb else 0))
    links = links or list(re.compile(r"\bfor\b").finditer(words, verb.end() if verb else 0))
    return (words[: links[-1].start()], words[links[-1].end() :]) if links else (words, "")


def _when(words: str, today: date) -> dict[str, Any]:
    """Arguments for check_availability. Of several days the last counts: "not friday, saturday"."""
    when: dict[str, Any] = {}
    for day in days_in(words):
        # No single day is meant by these, so the next free times are shown.
        if not _NOT_THAT_DAY.search(words[: day.start()]):
            when["day"], when["only_that_day"] = day[0], day[0] != "next week"
        elif words[: day.start()].endswith("after "):
            with suppress(Refusal):
                when["day"] = str(parse_day(day[0], today) + timedelta(days=1))
    for clock in clocks_in(words):
        is_latest = _NO_LATER.search(words[: clock.start()]) or "earliest" in when
        when["latest" if is_latest else "earliest"] = clock[0]
    if part := re.search("morning|afternoon", words):
        when["part_of_day"] = part[0]
    return when


def _candidates(words: list[str], visit: Visit) -> list[str]:
    """The services whose names or descriptions share a word with the message, in the singular or the plural."""
    setup = visit.tx.setup
    other_forms = {word.removesuffix("s") if word.endswith("s") else f"{word}s" for word in words}
    known = {word for each in setup.services.values() for word in catalog.words(f"{each.name} {each.description}")}
    return [service.id for service in catalog.search(setup, " ".join([*words, *sorted(other_forms & known)]))]


def _commanded_booking(words: str, visit: Visit) -> Reply | None:
    """A booking, if the message is "book WORK DAY TIME" and not a word more."""
    if not (command := commands(_BOOK, words, visit)):
        return None
    rest = command["rest"]
    days, clocks = list(days_in(rest)), list(clocks_in(rest))
    named = english.services_named(visit.tx.setup, rest, strictly=True)
    if not named or len(days) != 1 or len(clocks) != 1:
        return None
    return call("book_repair", service_ids=named, day=days[0][0], time=clocks[0][0])
