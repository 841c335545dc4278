"""The subcommands for hours, closures and mechanics. Each shows the jobs that it hits before it takes effect."""

import re
from functools import partial

from bot.listeners.commands import arguments, dates
from bot.listeners.commands.invocation import Answer, Invocation
from bot.listeners.commands.rearranging import rearranges
from bot.listeners.overview import morning
from bot.slack.blocks import Card
from bot.slack.text import escape
from shop import hours, rota
from shop.errors import Refusal
from shop.language.clocks import parse_spans
from shop.language.days import WEEKDAY, parse_weekdays
from shop.language.words import quoted, tidy
from shop.setup import Absence, Span
from shop.storage.tx import Tx


async def show_hours(tx: Tx, call: Invocation) -> Card:
    return Card(_hours_line(tx))


@rearranges
def set_hours(tx: Tx, call: Invocation) -> str:
    rota.set_hours(tx, _weekly_hours(re.sub(r'["“”]', "", call.text)), call.user)
    return _hours_line(tx)


async def zone(tx: Tx, call: Invocation) -> Card:
    if call.text:
        await rota.set_zone(tx, arguments.unquoted(call.text), call.user)
        await morning.schedule(tx)
    return Card(f"Time zone: {tx.setup.time_zone}, where it is {hours.say_when(tx.local)}.")


@rearranges
def close(tx: Tx, call: Invocation) -> str:
    closure = _closure(tx, call)
    rota.add_absence(tx, None, closure, call.user)
    return f"Closed: {_with_reason(closure)}."


@rearranges
def reopen(tx: Tx, call: Invocation) -> str:
    lifted = _closure(tx, call)
    rota.lift_absence(tx, None, lifted, call.user)
    return f"Open as usual: {rota.say_absence(lifted)}."


@rearranges
def add_mechanic(tx: Tx, call: Invocation) -> str:
    names = rota.names_in(call.text)
    for name in names:
        rota.add_mechanic(tx, name, call.user)
    return f"Added to the mechanics: {escape(', '.join(names))}."


@rearranges
def remove_mechanic(tx: Tx, call: Invocation) -> str:
    id = arguments.mechanic(tx.setup, call.text)
    name = escape(tx.setup.mechanic_name(id))
    rota.remove_mechanic(tx, id, call.user)
    return f"{name} is no longer a mechanic here."


async def days_off(tx: Tx, call: Invocation) -> Answer:
    id, _, rest = _mechanic(tx, call)
    return await _set_days_off(tx, call) if rest else Card(_days_off_line(tx, id))


@rearranges
def _set_days_off(tx: Tx, call: Invocation) -> str:
    id, _, rest = _mechanic(tx, call)
    rota.set_days_off(tx, id, [] if tidy(rest) == "none" else parse_weekdays(rest), call.user)
    return _days_off_line(tx, id)


@rearranges
def away(tx: Tx, call: Invocation) -> str:
    id, name, rest = _mechanic(tx, call)
    absence = dates.absence(rest or "today", tx.local.date())
    rota.add_absence(tx, id, absence, call.user)
    return f"{name} is away: {_with_reason(absence)}."


@rearranges
def back(tx: Tx, call: Invocation) -> str:
    id, name, rest = _mechanic(tx, call)
    lifted = dates.absence(rest, tx.local.date()) if rest else rota.rest_of_absence(tx, id)
    rota.lift_absence(tx, id, lifted, call.user)
    return f"{name} works as usual: {rota.say_absence(lifted)}."


def _closure(tx: Tx, call: Invocation) -> Absence:
    return dates.absence(re.sub(r"(?i)^(the )?(work)?shop ", "", call.text), tx.local.date())


def _mechanic(tx: Tx, call: Invocation) -> tuple[str, str, str]:
    id, rest = arguments.leading(call.text, partial(arguments.mechanic, tx.setup))
    return id, escape(tx.setup.mechanic_name(id)), rest


def _with_reason(absence: Absence) -> str:
    """So that words which were meant as part of the date are seen to have been taken otherwise."""
    return rota.say_absence(absence) + (f" (reason: {escape(absence.reason)})" if absence.reason else "")


def _days_off_line(tx: Tx, id: str) -> str:
    mechanic = tx.setup.mechanics[id]
    return f"{escape(mechanic.name)}’s regular days off: {rota.say_weekdays(mechanic.days_off)}."


def _hours_line(tx: Tx) -> str:
    return f"Hours: {hours.say_hours(tx.setup)} ({tx.setup.time_zone})."


def _weekly_hours(text: str) -> dict[int, list[Span]]:
    """Reads `Mon-Fri 9am-5:30pm, Sat 10-2; Sun closed`: days, then their hours, as often as it takes."""
    a_day = rf"(?:{WEEKDAY}|week|daily|every)"
    spans: dict[tuple[int, ...], list[str]] = {}
    for part in re.split(rf"(?:(?<=[\d.])|(?<=[ap]m)|(?<=closed)|(?<=noon))[,; ]+(?:and )?(?={a_day})", tidy(text)):
        if not (match := re.fullmatch(r"(\D+?):? ((?:from )?(?:\d|noon|closed|off).*?)[;,]?", part)):
            raise Refusal(f"{quoted(part)} needs both days and hours, like Mon-Fri 9am-5:30pm or Sun closed.")
        spans.setdefault(tuple(parse_weekdays(match[1])), []).append(match[2])
    week: dict[int, list[Span]] = {}
    for days, said in spans.items():
        later = parse_spans(", ".join(said))
        for day in days:
            # "Mon-Sat 9-1, Mon-Fri 2-6" adds the afternoons; "Mon-Sat 9-5, Sat 10-2" makes an exception.
            earlier = week.get(day, [])
            week[day] = earlier + later if earlier and later and earlier[-1][1] <= later[0][0] else later
    return week
