"""The cards that ask a customer before anything is done."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from hashlib import sha256
from typing import Any

from bot.cards import wording
from bot.cards.priced import FOLLOWED_FOR
from bot.slack.blocks import Card, actions, card, context, section, table
from bot.slack.desk import Desk
from bot.slack.live import live_card
from bot.slack.text import escape
from shop import catalog, customers
from shop.bookings import Booking
from shop.errors import Refusal
from shop.requests import Request
from shop.setup import Setup
from shop.storage import keys
from shop.storage.record import Record
from shop.storage.tx import Tx

LONGEST_BUTTON_VALUE = 2000
KEPT_FOR = timedelta(days=30)


class Question(Record):
    """A card that waits for a press. It is retired once it has had one, or once what it asks about changes."""

    kind = "question"
    lifetime = KEPT_FOR

    card: Card
    until: datetime | None = None
    booking: str = ""
    booking_as_asked: str = ""
    request: str = ""
    services: list[str] = []
    price_as_asked: str = ""
    # A digest of the facts that it shows.
    shown: str = ""
    # What it says in place of its buttons.
    answer: str = ""


async def ask(
    tx: Tx,
    customer: str,
    topic: str,
    asking: Card,
    about: Booking | None,
    shown: str = "",
    services: Sequence[str] = (),
    request: str = "",
) -> Card:
    """A later question on the same topic takes the place of this one."""
    question = Question(id=_id(customer, topic), card=asking, shown=shown, services=list(services), request=request)
    question.until = tx.now + FOLLOWED_FOR
    if about:
        question.booking, question.booking_as_asked = about.id, wording.booking_line(tx.setup, about)
    question.price_as_asked = await _price(tx, question)
    await tx.get(Question, question.id)
    tx.put(question)
    tx.do("SADD", _asked_of(customer), question.id)
    tx.do("EXPIRE", _asked_of(customer), int(KEPT_FOR.total_seconds()))
    return question_card.of(question.id)


async def is_open(tx: Tx, customer: str, topic: str, shown: str) -> bool:
    question = await tx.get(Question, _id(customer, topic))
    return bool(question and not question.answer and question.shown == shown)


async def settle(tx: Tx, customer: str, topic: str, answer: str) -> None:
    if question := await tx.get(Question, _id(customer, topic)):
        question.answer = answer
        tx.put(question)


async def erase(tx: Tx, customer: str) -> None:
    for question in await tx.many(Question, await tx.members(_asked_of(customer))):
        tx.delete(question)
    tx.do("DEL", _asked_of(customer))


@live_card("question", Question)
async def question_card(desk: Desk, tx: Tx, id: str) -> Card:
    question = await tx.get(Question, id)
    if question and question.answer:
        return Card(question.answer)
    if not question or (question.until and not tx.is_before(question.until)):
        return Card("This question is closed.")
    if question.request and (await tx.need(Request, question.request)).status != "waiting":
        return Card(f"{question.request} no longer waits for staff, so this question is closed.")
    if question.booking:
        now = wording.booking_line(tx.setup, await tx.need(Booking, question.booking))
        if now != question.booking_as_asked:
            return Card(f"{question.booking} has changed since I asked about it, so this question is closed.")
    if await _price(tx, question) != question.price_as_asked:
        return card(
            "⚠️ The price has changed since I asked. Press Confirm to see it first.", question.card.as_blocks()[-1]
        )
    return question.card


def question(
    customer: str,
    title: str,
    facts: dict[str, str],
    needs_staff: bool,
    aside: str,
    button: dict[str, Any],
    *,
    changed: bool,
) -> Card:
    confirm = wording.tool_button("Confirm", customer, "confirm", "primary", **button)
    if len(confirm["value"]) > LONGEST_BUTTON_VALUE:
        raise Refusal("That is too long to confirm on a card. Please say it more briefly.")
    opening = "That has changed since you saw it. " if changed else ""
    staff = " Our staff will then need to approve it." if needs_staff else ""
    blocks = [
        section(f"{opening}*{escape(title)}: is this right?*"),
        *table(facts),
        section(escape(aside)) if aside else None,
        context(f"Nothing happens until you press Confirm.{staff} If it is wrong, tell me what to change."),
        actions(confirm),
    ]
    summary = ", ".join(fact for fact in facts.values() if fact)
    return Card(escape(f"{opening}{title}: is this right? {summary}"), list(filter(None, blocks)))


def move_or_book(setup: Setup, booking: Booking, service_ids: list[str], search: dict[str, Any]) -> Card:
    customer = booking.customer
    return card(
        f"You have this booking already. Shall I move it, or book another?\n{wording.booking_line(setup, booking)}",
        actions(
            wording.tool_button("Move it", customer, "check_availability", booking_id=booking.id, **search),
            wording.tool_button("Book another", customer, "check_availability", service_ids=service_ids, **search),
        ),
    )


def confirmed(title: str, facts: dict[str, str]) -> str:
    return escape(f"☑️ You confirmed. {title}: {', '.join(fact for fact in facts.values() if fact)}")


async def _price(tx: Tx, question: Question) -> str:
    """What its services would cost now."""
    if not question.services:
        return ""
    tx.depend_on(keys.SETUP_REVISION)
    customer = await customers.get(tx, question.id.partition("/")[0])
    earlier = (await tx.need(Booking, question.booking)).plan.quote if question.booking else None
    try:
        return wording.price(tx.setup, catalog.quote(tx.setup, question.services, customer.tier, earlier))
    except Refusal:
        return ""


def _id(customer: str, topic: str) -> str:
    return f"{customer}/{sha256(topic.encode()).hexdigest()[:12]}"


def _asked_of(customer: str) -> str:
    return keys.mark("questions", customer)
