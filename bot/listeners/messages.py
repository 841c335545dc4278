"""Decides whether a message, or a change to one, is for the desk, and queues it once."""

import time
from dataclasses import replace
from datetime import timedelta

from pydantic import TypeAdapter

from bot.agent import triage
from bot.agent.typed import Revised, Said, version_key
from bot.conversation import memory, rewording
from bot.conversation.cases import ASIDE
from bot.listeners import dropped_files, staff_replies
from bot.listeners.heard import REMEMBER_SEEN, Heard
from bot.slack.blocks import notice
from bot.slack.desk import Desk
from bot.slack.outbox import Post, card_at
from bot.slack.place import Place
from shop import bookings, requests
from shop.customers import Customer
from shop.storage import keys
from shop.storage.tx import Tx

LONGEST_MESSAGE = 8000
SLACK_RETRIES_FOR = timedelta(minutes=7)
MOST_PARKED = 10
# What a message's mark holds. One that was refused is taken afresh once it is edited.
TAKEN, TOO_LONG = "1", "too long"

_PARKED = TypeAdapter(list[Heard])


def reads(desk: Desk, heard: Heard) -> list[str]:
    place = heard.place
    wanted = [heard.seen, rate_counter(desk, heard.user, _minute_of(heard))]
    return wanted + ([_followed(place), _parked(place), Customer.key(heard.user)] if place.shared else [])


async def take(desk: Desk, heard: Heard, tx: Tx) -> None:
    seen = await tx.text(heard.seen)
    if heard.version:
        await _take_change(desk, heard, tx, seen)
    elif not seen:
        await _take_new(desk, heard, tx)


async def first_listened(tx: Tx) -> float:
    """What was written earlier may have been answered, by another version or before a restore, and left no mark."""
    return float(await tx.text(keys.FIRST_LISTENED, guard=False) or 0)


def said(heard: Heard) -> Said:
    message = {"ts": heard.ts, "text": heard.text, "files": heard.files, "version": heard.version, "late": heard.late}
    return Said.model_validate({"place": heard.place, "user": heard.user, **message})


def rate_counter(desk: Desk, user: str, minute: int | None = None) -> str:
    return keys.mark("rate", user, minute or int(desk.store.clock().timestamp() // 60))


async def within_rate(desk: Desk, tx: Tx, user: str, place: Place, minute: int | None = None) -> bool:
    counter = rate_counter(desk, user, minute)
    so_far, most = int(await tx.text(counter, guard=False) or 0), desk.settings.messages_per_minute
    tx.do("INCR", counter)
    tx.do("EXPIRE", counter, 60)
    if so_far >= most and not await tx.text(f"{counter}:told"):
        tx.do("SET", f"{counter}:told", 1, "EX", 60)
        refusal = f"That’s more than {most} messages in a minute. Please wait a minute, then send the rest again."
        Post(to=place, card=notice(refusal)).queue(tx)
    return so_far < most


async def _take_new(desk: Desk, heard: Heard, tx: Tx) -> None:
    if not await _route(desk, tx, heard):
        await _park(tx, heard)
        return
    early = await _unpark(tx, heard)
    for message in early:
        await _route(desk, tx, message)
    for message in (heard, *early):
        _mark_seen(tx, message)
    tx.do("ZADD", keys.CONVERSATIONS, "GT", max(each.ts for each in (heard, *early)), heard.place.origin)


async def _take_change(desk: Desk, heard: Heard, tx: Tx, seen: str | None) -> None:
    place, version = heard.place, version_key(heard.place.channel, heard.ts)
    if (await tx.text(version) or "") >= heard.version:
        return
    # A change can overtake the message itself.
    unseen = not seen and (heard.maybe_missed or heard.age < REMEMBER_SEEN)
    is_new = seen == TOO_LONG or (unseen and float(heard.ts) > await first_listened(tx))
    # No edit sends a note. Slack's history does not say what an edited message was, so that may have been one.
    was_a_note = heard.former_text.startswith(ASIDE) or (heard.maybe_missed and not heard.former_text)
    if (card := await _case_card_above(desk, tx, heard)) and was_a_note:
        is_new = False
    if is_new and heard.deleted:
        _mark_seen(tx, heard)
        await _park(tx, heard)
    elif is_new:
        await _take_new(desk, heard, tx)
    elif card:
        await staff_replies.revised_under_case_card(tx, heard)
    elif place.shared and not await _customer_of(tx, heard):
        return
    elif await _is_staff_to_customer(tx, heard):
        await rewording.of_staff(tx, place, heard.ts, heard.text)
    elif len(heard.text) > LONGEST_MESSAGE:
        _refuse_length(tx, place)
    else:
        former = {"former_text": heard.former_text, "former_files": heard.former_files, "deleted": heard.deleted}
        Revised.model_validate(dict(said(heard)) | former).queue(tx)
    tx.set_text(version, heard.version, _marks_last(heard))


async def _route(desk: Desk, tx: Tx, heard: Heard) -> bool:
    """Returns whether the message was any of the desk's business."""
    place = heard.place
    if card := await _case_card_above(desk, tx, heard):
        await staff_replies.under_case_card(tx, heard, card)
        return True
    if await _card_above(desk, tx, heard) and not (heard.mentions_desk or await _customer_of(tx, heard)):
        await staff_replies.under_other_card(tx, heard)
        return True
    if place.shared:
        customer = await _customer_of(tx, heard)
        if customer and await _is_staff_to_customer(tx, heard):
            await staff_replies.in_customers_thread(tx, heard, customer)
            return True
        by_staff = tx.is_staff(heard.user) and not heard.mentions_desk
        in_help = place.channel in tx.setup.help_channels and not (by_staff and heard.is_reply)
        if not (customer or heard.mentions_desk or in_help):
            return False
        if not customer:
            tx.set_text(_joined(place), heard.ts, REMEMBER_SEEN)
        # Staff may open a thread on a customer's behalf.
        if not customer or (tx.is_staff(customer) and not tx.is_staff(heard.user)):
            customer = heard.user
        tx.set_text(_followed(place), customer, memory.LIFETIME)
    if await within_rate(desk, tx, heard.user, place, _minute_of(heard)):
        await _queue(tx, heard)
    return True


async def _card_above(desk: Desk, tx: Tx, heard: Heard) -> str | None:
    among_staff = heard.place.channel == desk.slack.staff_channel and heard.is_reply
    return await tx.text(card_at(heard.place.thread), guard=False) if among_staff else None


async def _case_card_above(desk: Desk, tx: Tx, heard: Heard) -> str | None:
    kind, _, ref = (await _card_above(desk, tx, heard) or "").partition(":")
    return ref if kind == "case" else None


async def _is_staff_to_customer(tx: Tx, heard: Heard) -> bool:
    by_staff = heard.place.shared and tx.is_staff(heard.user) and not heard.mentions_desk
    return by_staff and await _customer_of(tx, heard) not in (None, heard.user)


async def _customer_of(tx: Tx, heard: Heard) -> str | None:
    """Whose channel thread it is, if the desk had joined it when the message was written."""
    place = heard.place
    if customer := await tx.text(_followed(place)):
        # History is read again from before the outage, and so holds what was rightly passed over then.
        read_again = heard.in_gap or heard.version
        return None if read_again and heard.ts < (await tx.text(_joined(place)) or "") else customer
    if not heard.is_reply:
        return None
    # However long it has been quiet, the desk still posts there about work that began in it.
    jobs, asked = await bookings.open_for(tx, heard.user), await requests.open_for(tx, heard.user)
    origins = [*(job.origin for job in jobs), *(request.origin for request in asked)]
    return heard.user if place.origin in origins else None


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
        _refuse_length(tx, place)
        # A commit runs its commands last, so this replaces the usual mark.
        tx.do("SET", heard.seen, TOO_LONG, "KEEPTTL")
        return
    said(heard).queue(tx)
    await triage.on_arrival(tx, place, heard.user, heard.text, heard.files)


def _refuse_length(tx: Tx, place: Place) -> None:
    refusal = f"That message is too long for me: I read up to {LONGEST_MESSAGE:,} characters. Please shorten it."
    Post(to=place, card=notice(refusal)).queue(tx)


def _mark_seen(tx: Tx, heard: Heard) -> None:
    tx.set_text(heard.seen, TAKEN, _marks_last(heard))


def _marks_last(heard: Heard) -> timedelta:
    """A second outage has the same stretch of history read again, however much later."""
    return memory.LIFETIME if heard.in_gap else REMEMBER_SEEN


def _minute_of(heard: Heard) -> int | None:
    """A day's messages that are read in one minute are no flood."""
    return int(float(heard.ts) // 60) if heard.in_gap else None


async def _park(tx: Tx, heard: Heard) -> None:
    """Slack promises no order: a reply can overtake the mention that makes its thread our business."""
    if heard.is_reply and time.time() - float(heard.place.thread) < SLACK_RETRIES_FOR.total_seconds():
        parked = {each.ts: each for each in _PARKED.validate_json(await tx.text(_parked(heard.place)) or "[]")}
        if heard.version or heard.ts not in parked:
            parked[heard.ts] = heard
            kept = [each for each in parked.values() if not each.deleted][:MOST_PARKED]
            tx.set_text(_parked(heard.place), _PARKED.dump_json(kept).decode(), SLACK_RETRIES_FOR)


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


def _joined(place: Place) -> str:
    """Holds the timestamp of the message that brought the desk in."""
    return keys.mark("joined", place.key)
