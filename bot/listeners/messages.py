"""Decides whether a message is for the desk, and stores it before Slack is told that we have it."""

import asyncio
import time
from dataclasses import dataclass, replace
from datetime import timedelta
from functools import partial
from typing import Any
from weakref import WeakValueDictionary

from pydantic import TypeAdapter

from bot.agent import triage
from bot.agent.inbox import Said
from bot.conversation import cases, memory
from bot.conversation.cases import ASIDE, Case
from bot.listeners import dropped_files
from bot.slack import text
from bot.slack.blocks import notice
from bot.slack.desk import Desk
from bot.slack.outbox import Post, React, Whisper
from bot.slack.place import Place
from shop.storage import keys
from shop.storage.tx import Tx

LONGEST_MESSAGE = 8000
MOST_FILES = 10
# Slack may resend an event for a day.
REMEMBER_SEEN = timedelta(hours=26)
SLACK_RETRIES_FOR = timedelta(minutes=7)
MOST_PARKED = 10
SUBTYPES_FROM_PEOPLE = (None, "file_share", "thread_broadcast")


@dataclass(frozen=True)
class Heard:
    place: Place
    user: str
    ts: str
    text: str
    files: list[str]
    # The names of those files that could be imported, by id.
    importable: dict[str, str]
    mentions_desk: bool

    @property
    def seen(self) -> str:
        """One mention arrives as two events, so a message is known by where it is, not by its event's id."""
        return keys.mark("seen", self.place.channel, self.ts)

    @property
    def is_reply(self) -> bool:
        return self.place.thread not in ("", self.ts)


_PARKED = TypeAdapter(list[Heard])


def is_noise(event: dict[str, Any]) -> bool:
    """Apps' posts (our own come back too), edits, link previews and system notices."""
    if event.get("subtype") not in SUBTYPES_FROM_PEOPLE or event.get("bot_id"):
        return True
    # An edit can add a mention. Only while the message would be remembered do we know if it was answered before.
    return "edited" in event and time.time() - float(event["ts"]) > REMEMBER_SEEN.total_seconds()


class MessageListener:
    def __init__(self, desk: Desk) -> None:
        self.desk = desk
        self._in_order: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    async def hear(self, event: dict[str, Any]) -> None:
        if not (heard := self._read(event)):
            return
        place = heard.place
        wanted = [heard.seen, rate_counter(self.desk, heard.user)]
        wanted += [_followed(place), _parked(place)] if place.shared else []
        # Events are handled concurrently. These keep a thread's in order, and a customer's count exact.
        async with self._lock(place.key), self._lock(heard.user):
            await self.desk.store.transact(partial(self._take, heard), wanted)

    def _lock(self, name: str) -> asyncio.Lock:
        return self._in_order.setdefault(name, asyncio.Lock())

    async def _take(self, heard: Heard, tx: Tx) -> None:
        if await tx.text(heard.seen):
            return
        if not await self._route(tx, heard):
            await _park(tx, heard)
            return
        early = await _unpark(tx, heard)
        for message in early:
            await self._route(tx, message)
        for message in (heard, *early):
            tx.do("SET", message.seen, 1, "EX", int(REMEMBER_SEEN.total_seconds()))

    def _read(self, event: dict[str, Any]) -> Heard | None:
        bot = self.desk.slack.identity["user_id"]
        user, channel, ts = event.get("user"), event.get("channel"), event.get("ts")
        if is_noise(event) or not (user and channel and ts) or user in (bot, "USLACKBOT"):
            return None
        thread, raw = event.get("thread_ts") or "", event.get("text") or ""
        in_dm = event.get("channel_type") == "im" or channel.startswith("D")
        files = [file for file in event.get("files") or () if "id" in file][:MOST_FILES]
        return Heard(
            place=Place(channel, thread, user) if in_dm else Place(channel, thread or ts),
            user=user,
            ts=ts,
            text=text.decode(raw, bot),
            files=[file["id"] for file in files],
            importable={
                file["id"]: file["name"] for file in files if dropped_files.is_importable(file.get("name") or "")
            },
            mentions_desk=event["type"] == "app_mention" or f"<@{bot}" in raw,
        )

    async def _route(self, tx: Tx, heard: Heard) -> bool:
        """Returns whether the message was any of the desk's business."""
        place = heard.place
        among_staff = place.channel == self.desk.slack.staff_channel and heard.is_reply
        if among_staff and (card := await tx.text(keys.mark("card", place.thread), guard=False)):
            await _under_case_card(tx, heard, card.removeprefix("case:"))
            return True
        if place.shared:
            customer = await tx.text(_followed(place))
            by_staff = tx.is_staff(heard.user) and not heard.mentions_desk
            if customer and customer != heard.user and by_staff:
                await _staff_in_thread(tx, heard, customer)
                return True
            in_help = place.channel in tx.setup.help_channels and not (by_staff and heard.is_reply)
            if not (customer or heard.mentions_desk or in_help):
                return False
            # Staff may open a thread on a customer's behalf.
            if not customer or (tx.is_staff(customer) and not tx.is_staff(heard.user)):
                customer = heard.user
            tx.set_text(_followed(place), customer, memory.LIFETIME)
        if await within_rate(self.desk, tx, heard.user, place):
            await _queue(tx, heard)
        return True


def rate_counter(desk: Desk, user: str) -> str:
    return keys.mark("rate", user, int(desk.store.clock().timestamp() // 60))


async def within_rate(desk: Desk, tx: Tx, user: str, place: Place) -> bool:
    counter = rate_counter(desk, user)
    so_far, most = int(await tx.text(counter, guard=False) or 0), desk.settings.messages_per_minute
    tx.do("INCR", counter)
    tx.do("EXPIRE", counter, 60)
    if so_far >= most and not await tx.text(f"{counter}:told"):
        tx.do("SET", f"{counter}:told", 1, "EX", 60)
        refusal = f"That’s more than {most} messages in a minute. Please wait a minute, then send the rest again."
        Post(to=place, card=notice(refusal)).queue(tx)
    return so_far < most


async def _queue(tx: Tx, heard: Heard) -> None:
    place = heard.place
    if heard.importable and not place.shared and tx.is_admin(heard.user):
        for file, name in heard.importable.items():
            dropped_files.offer(tx, place, file, name)
        # Words beside such files are their caption, unless something else came with them.
        heard = replace(heard, files=[file for file in heard.files if file not in heard.importable])
        if not heard.files:
            return
    elif heard.importable and not place.shared and tx.is_staff(heard.user):
        Post(to=place, card=notice("Only an admin can import a file.")).queue(tx)
    if len(heard.text) > LONGEST_MESSAGE:
        refusal = f"That message is too long for me: I read up to {LONGEST_MESSAGE:,} characters. Please shorten it."
        Post(to=place, card=notice(refusal)).queue(tx)
        return
    Said(place=place, user=heard.user, ts=heard.ts, text=heard.text, files=heard.files).queue(tx)
    await triage.on_arrival(tx, place, heard.user, heard.text, heard.files)


async def _staff_in_thread(tx: Tx, heard: Heard, customer: str) -> None:
    case = await cases.current(tx, heard.place)
    case = case or await cases.flag(tx, heard.place, customer, "Staff replied in the customer’s thread.")
    await cases.take_over(tx, case, case.taken_by or heard.user, in_person=True)
    cases.remember_staff(tx, case, heard.text)


async def _under_case_card(tx: Tx, heard: Heard, ref: str) -> None:
    case = await Case.by_ref(tx, ref)
    if heard.text.startswith(ASIDE) or not case or case.status == "closed":
        return
    if case.taken_by == heard.user and tx.is_staff(heard.user):
        cases.relay_to_customer(tx, case, heard.user, heard.text, heard.files)
        React(to=case.place, channel=heard.place.channel, ts=heard.ts).queue(tx)
    else:
        advice = "The customer did not see that. Press *Take over* on the card, and your replies will be sent."
        Whisper(user=heard.user, card=notice(advice), where=heard.place).queue(tx)


async def _park(tx: Tx, heard: Heard) -> None:
    """Slack promises no order: a reply can overtake the mention that makes its thread our business."""
    if heard.is_reply and time.time() - float(heard.place.thread) < SLACK_RETRIES_FOR.total_seconds():
        parked = _PARKED.validate_json(await tx.text(_parked(heard.place)) or "[]")
        if len(parked) < MOST_PARKED and heard.ts not in (each.ts for each in parked):
            tx.set_text(_parked(heard.place), _PARKED.dump_json([*parked, heard]).decode(), SLACK_RETRIES_FOR)


async def _unpark(tx: Tx, heard: Heard) -> list[Heard]:
    """Those that were written after this message. What came before it was not meant for the desk."""
    if not heard.place.shared or not (stored := await tx.text(_parked(heard.place))):
        return []
    tx.do("DEL", _parked(heard.place))
    return sorted((each for each in _PARKED.validate_json(stored) if each.ts > heard.ts), key=lambda each: each.ts)


def _parked(place: Place) -> str:
    return keys.mark("parked", place.key)


def _followed(place: Place) -> str:
    """Holds the customer of a channel thread that the desk has joined."""
    return keys.mark("followed", place.key)
