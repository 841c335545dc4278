"""The subcommands for single settings, the team, help channels and the shop's facts."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from bot.listeners.commands import arguments, suggestions
from bot.listeners.commands.invocation import Invocation
from bot.slack.blocks import Card, card, table
from bot.slack.text import escape, mention
from shop import admin, hours
from shop.disruption import LONGEST_HORIZON_DAYS
from shop.errors import Refusal
from shop.language import money
from shop.language.words import slug
from shop.setup import Setup
from shop.storage.tx import Tx

LONGEST_BUFFER_MINUTES = 240


@dataclass(frozen=True)
class Setting:
    """One field of the setup: how it is typed, and how it is said."""

    field: str
    label: str
    read: Callable[[Setup, str], object]
    say: Callable[[Setup, Any], str]

    def value(self, setup: Setup) -> str:
        return self.say(setup, getattr(setup, self.field))

    async def __call__(self, tx: Tx, call: Invocation) -> Card:
        before = self.value(tx.setup)
        if not call.text:
            return Card(f"{self.label}: {escape(before)}.")
        value = self.read(tx.setup, re.sub(r"(?i)^(to|=) ", "", call.text))
        admin.change(tx, self.field, value, self.say(tx.setup, value), call.user)
        return Card(f"{self.label}: {escape(self.value(tx.setup))}. It was {escape(before)}.")


def _count(field: str, label: str, unit: str, least: int, most: int) -> Setting:
    return Setting(
        field,
        label,
        lambda _, text: arguments.whole_number(text, unit, least, most),
        lambda _, count: f"{count} {unit.removesuffix('s') if count == 1 else unit}",
    )


def _limit(field: str, label: str) -> Setting:
    return Setting(
        field,
        label,
        lambda setup, text: money.parse_amount(text, setup.currency),
        lambda setup, amount: setup.show(amount) + ("" if amount else ", so staff decide every one"),
    )


def _read_buffer(_: Setup, text: str) -> int:
    if (minutes := arguments.minutes(text)) > LONGEST_BUFFER_MINUTES:
        raise Refusal(f"The buffer can be up to {LONGEST_BUFFER_MINUTES} minutes.")
    return minutes


NAME = Setting(
    "name", "Shop name", lambda _, text: admin.checked_name(arguments.unquoted(text)), lambda _, name: str(name)
)
BOOKING_LIMIT = _limit("booking_limit", "Booking limit")
REFUND_LIMIT = _limit("refund_limit", "Refund limit")
REFUND_WINDOW = _count("refund_window_days", "Refund window", "days", 0, 3650)
EXPIRY = _count("request_hours", "Requests expire after", "hours", 1, 200)
BUFFER = Setting("buffer_minutes", "Buffer between jobs", _read_buffer, lambda _, count: hours.say_minutes(count))
NOTICE = _count("notice_hours", "Notice for a booking", "hours", 0, 720)
HORIZON = _count("horizon_days", "Calendar open for", "days", 1, LONGEST_HORIZON_DAYS)


async def name(tx: Tx, call: Invocation) -> Card:
    if suggestions.is_an_instruction(call.text.partition(" ")[0]):
        call.confirm(Card(f"Call the shop “{escape(call.text)}”? To name it, type only the name after `/desk name`."))
    return await NAME(tx, call)


async def overview(tx: Tx, call: Invocation) -> Card:
    setup = tx.setup
    facts = {
        "The desk": "paused" if setup.paused else "answering",
        "Hours": hours.say_hours(setup),
        "Time zone": setup.time_zone,
        "Currency": setup.currency,
        "Services": f"{len(setup.services):,}",
        "Mechanics": ", ".join(each.name for each in setup.mechanics.values()) or "none",
    }
    for each in (BOOKING_LIMIT, REFUND_LIMIT, REFUND_WINDOW, EXPIRY, BUFFER, NOTICE, HORIZON):
        facts[each.label] = each.value(setup)
    return card(f"*{escape(setup.name)}*", *table(facts))


async def limits(tx: Tx, call: Invocation) -> Card:
    return Card("\n".join(f"{each.label}: {each.value(tx.setup)}." for each in (BOOKING_LIMIT, REFUND_LIMIT)))


async def currency(tx: Tx, call: Invocation) -> Card:
    if call.text:
        await admin.set_currency(tx, money.currency_code(call.text), call.user)
    return Card(f"Currency: {tx.setup.currency}.").after(await limits(tx, call) if call.text else None)


async def pause(tx: Tx, call: Invocation) -> Card:
    admin.change(tx, "paused", True, "paused", call.user)
    return Card("⏸️ The desk is paused. Customers’ messages go to the staff channel until `/desk resume`.")


async def resume(tx: Tx, call: Invocation) -> Card:
    admin.change(tx, "paused", False, "resumed", call.user)
    return Card("▶️ The desk is answering again. Conversations that went to staff are in `/desk waiting`.")


async def team(tx: Tx, call: Invocation) -> Card:
    admins, staff = (", ".join(map(mention, admin.members(tx, group))) or "none" for group in admin.GROUPS)
    return Card(f"Admins: {admins}\nStaff: {staff}")


async def add_members(group: admin.Group, tx: Tx, call: Invocation) -> Card:
    for user in arguments.users(call.text):
        admin.add_member(tx, group, user, call.user)
    reminder = f"Invite them to <#{call.desk.slack.staff_channel}> too, where the requests are."
    return Card(f"{(await team(tx, call)).text}\n{reminder}")


async def remove_members(group: admin.Group, tx: Tx, call: Invocation) -> Card:
    for user in arguments.users(call.text):
        admin.remove_member(tx, group, user, call.user)
    return await team(tx, call)


async def channels(tx: Tx, call: Invocation) -> Card:
    listed = ", ".join(f"<#{id}>" for id in tx.setup.help_channels) or "none"
    return Card(f"Help channels: {listed}. The desk answers every message there, once it has been invited.")


async def add_channels(tx: Tx, call: Invocation) -> Card:
    for channel in arguments.channels(call.text):
        if channel == call.desk.slack.staff_channel:
            raise Refusal("That is the staff channel, which cannot be a help channel.")
        admin.add_channel(tx, channel, call.user)
    return await channels(tx, call)


async def remove_channels(tx: Tx, call: Invocation) -> Card:
    for channel in arguments.channels(call.text):
        admin.remove_channel(tx, channel, call.user)
    return await channels(tx, call)


async def set_fact(tx: Tx, call: Invocation) -> Card:
    match = re.fullmatch(r"""(?:["“]([^"“”]+)["”]|(\S+?)):? (.+)""", call.text)
    if not match:
        raise Refusal("Give the fact’s name, then its text: /desk fact set address 14 Canal Street")
    id, text = admin.id_for(match[1] or match[2]), arguments.unquoted(match[3])
    before = _what_it_said(tx.setup, id)
    admin.save_fact(tx, id, text, call.user)
    return Card(f"The desk may now quote *{id}*: {escape(text)}{before}")


async def remove_fact(tx: Tx, call: Invocation) -> Card:
    id = slug(call.text)
    before = _what_it_said(tx.setup, id)
    admin.remove_fact(tx, id, call.user)
    return Card(f"Removed the fact *{id}*.{before}")


def _what_it_said(setup: Setup, fact: str) -> str:
    """So that a fact which was lost by mistake can be put back."""
    return f"\nIt was: {escape(setup.facts[fact])}" if fact in setup.facts else ""
