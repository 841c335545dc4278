"""The subcommands for hours, closures and mechanics. Each shows the jobs that it hits before it takes effect."""

import re
from functools import partial

from bot.cards import jobs, morning
from bot.listeners.commands import arguments, dates
from bot.listeners.commands.invocation import Invocation
from bot.slack.blocks import Card, context, section
from bot.slack.text import escape
from shop import customers, disruption, hours, rota
from shop.disruption import Hit
from shop.errors import Refusal
from shop.language.clocks import parse_spans
from shop.language.days import WEEKDAY, parse_weekdays
from shop.language.words import quoted, tidy
from shop.setup import Absence, Span
from shop.storage.tx import Tx

MOST_LISTED = 20
LINES_PER_BLOCK = 4
# What happens to a job, as it reads before the change and after.
OUTCOMES = {
    "phone": ("📞 Walk-ins to phone for a new time", "📞 Please phone these walk-ins for a new time"),
    "displaced": ("Will be offered new times", "Have been offered new times"),
    "stranded": ("⚠️ Left with no mechanic: in the shop, or awaiting approval",) * 2,
    "reassigned": ("Will go to another mechanic, at the same time", "Went to another mechanic, at the same time"),
}


async def show_hours(tx: Tx, call: Invocation) -> Card:
    return Card(_hours_line(tx))


async def set_hours(tx: Tx, call: Invocation) -> Card:
    rota.set_hours(tx, _weekly_hours(re.sub(r'["“”]', "", call.text)), call.user)
    return await _carry_out(tx, call, _hours_line(tx))


async def zone(tx: Tx, call: Invocation) -> Card:
    if call.text:
        await rota.set_zone(tx, arguments.unquoted(call.text), call.user)
        await morning.schedule(tx)
    return Card(f"Time zone: {tx.setup.time_zone}, where it is {hours.say_when(tx.local)}.")


async def close(tx: Tx, call: Invocation) -> Card:
    closure = dates.absence(call.text, tx.local.date())
    rota.add_absence(tx, None, closure, call.user)
    return await _carry_out(tx, call, f"Closed: {_with_reason(closure)}.")


async def reopen(tx: Tx, call: Invocation) -> Card:
    lifted = dates.absence(call.text, tx.local.date())
    rota.lift_absence(tx, None, lifted, call.user)
    return await _carry_out(tx, call, f"Open as usual: {rota.say_absence(lifted)}.")


async def add_mechanic(tx: Tx, call: Invocation) -> Card:
    names = rota.names_in(call.text)
    for name in names:
        rota.add_mechanic(tx, name, call.user)
    return await _carry_out(tx, call, f"Added to the mechanics: {escape(', '.join(names))}.")


async def remove_mechanic(tx: Tx, call: Invocation) -> Card:
    id = arguments.mechanic(tx.setup, call.text)
    name = escape(tx.setup.mechanic_name(id))
    rota.remove_mechanic(tx, id, call.user)
    return await _carry_out(tx, call, f"{name} is no longer a mechanic here.")


async def days_off(tx: Tx, call: Invocation) -> Card:
    id, name, rest = _mechanic(tx, call)
    if rest:
        rota.set_days_off(tx, id, [] if tidy(rest) == "none" else parse_weekdays(rest), call.user)
    line = f"{name}’s regular days off: {rota.say_weekdays(tx.setup.mechanics[id].days_off)}."
    return await _carry_out(tx, call, line) if rest else Card(line)


async def away(tx: Tx, call: Invocation) -> Card:
    id, name, rest = _mechanic(tx, call)
    absence = dates.absence(rest or "today", tx.local.date())
    rota.add_absence(tx, id, absence, call.user)
    return await _carry_out(tx, call, f"{name} is away: {_with_reason(absence)}.")


async def back(tx: Tx, call: Invocation) -> Card:
    id, name, rest = _mechanic(tx, call)
    lifted = dates.absence(rest, tx.local.date()) if rest else rota.rest_of_absence(tx, id)
    rota.lift_absence(tx, id, lifted, call.user)
    return await _carry_out(tx, call, f"{name} works as usual: {rota.say_absence(lifted)}.")


async def _carry_out(tx: Tx, call: Invocation, change: str) -> Card:
    hits = await disruption.rehome(tx, call.user)
    await morning.schedule(tx)
    if stuck := await disruption.unattended(tx):
        change += f"\nBikes in the shop whose mechanic is away: {len(stuck)}. Give them to another in `/desk waiting`."
    if not hits:
        return Card(change)
    count = f"{len(hits)} job{'s' * (len(hits) > 1)}"
    call.confirm(await _report(tx, f"*Nothing has changed yet.* This would hit {count}:\n{change}", hits, done=False))
    return await _report(tx, f"{change}\nThis hit {count}.", hits, done=True)


async def _report(tx: Tx, title: str, hits: list[Hit], *, done: bool) -> Card:
    await jobs.load_contacts(tx, [hit.booking for hit in hits])
    blocks = [section(title)]
    for outcome, headings in OUTCOMES.items():
        group = [hit.booking for hit in hits if _outcome(hit) == outcome]
        lines = [f"*{headings[done]}* · {len(group)}"] if group else []
        for booking in group[:MOST_LISTED]:
            to = f" → {escape(tx.setup.mechanic_name(booking.plan.mechanic))}" if outcome == "reassigned" else ""
            lines.append(f"{await jobs.line(tx, booking)} · {booking.id}{to}")
        if len(group) > MOST_LISTED:
            lines.append(f"And {len(group) - MOST_LISTED} more.")
        blocks += [section("\n".join(lines[at : at + LINES_PER_BLOCK])) for at in range(0, len(lines), LINES_PER_BLOCK)]
    if any(hit.outcome == "displaced" for hit in hits):
        blocks.append(context("Every job that needs a new time stays in `/desk waiting` until it has one."))
    return Card(title, blocks)


def _outcome(hit: Hit) -> str:
    return "phone" if hit.outcome == "displaced" and customers.is_walk_in(hit.booking.customer) else hit.outcome


def _mechanic(tx: Tx, call: Invocation) -> tuple[str, str, str]:
    id, rest = arguments.leading(call.text, partial(arguments.mechanic, tx.setup))
    return id, escape(tx.setup.mechanic_name(id)), rest


def _with_reason(absence: Absence) -> str:
    """So that words which were meant as part of the date are seen to have been taken otherwise."""
    return rota.say_absence(absence) + (f" (reason: {escape(absence.reason)})" if absence.reason else "")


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
