"""Turns a conversation into a ticket, and puts safety faults, disputes and complaints before staff.

The category rides with the model's answer. Only when it did not is the model asked, on a lane that delays nobody.
"""

from collections.abc import Sequence
from contextlib import suppress

from bot.agent import outages
from bot.agent.desk import AgentDesk, AgentVisit
from bot.agent.model import ModelFailure
from bot.agent.safety_net import by_rules
from bot.cards import answers
from bot.conversation import cases, memory
from bot.conversation.tickets import CATEGORIES, FOR_STAFF, Ticket, Triage, most_pressing
from bot.slack.place import Place
from bot.slack.text import clip, one_line
from bot.tasks import PermanentFailure, Task, TryLater
from shop import customers, requests
from shop.customers import Contact, Customer
from shop.storage.lanes import Lease
from shop.storage.tx import Tx

INSTRUCTIONS = (
    f"Classify the last message of this conversation with a bike repair shop. {CATEGORIES} "
    "urgent only if someone could get hurt."
)
LINES_OF_CONVERSATION = 6


async def on_arrival(tx: Tx, place: Place, user: str, text: str, files: Sequence[str]) -> None:
    """What the rules can see reaches staff at once, without waiting for the model."""
    if (ruled := by_rules(text)).category in FOR_STAFF:
        await _alert(tx, place, user, ruled, text, files)


async def take(visit: AgentVisit, triage: Triage | None) -> None:
    """Files what came with a reply. The first in a turn counts."""
    if triage and visit.said and not visit.turn.category:
        filed = await _file(visit.tx, visit.place, visit.customer, visit.said, visit.files, triage)
        visit.turn.category = filed.category


async def after_turn(visit: AgentVisit) -> None:
    tx, place, user = visit.tx, visit.place, visit.customer
    if not await tx.get(Contact, user, guard=False):
        SaveContact(user=user).queue(tx)
    if visit.turn.category or not visit.said:
        return
    if await outages.may_ask(visit.desk, tx, user):
        Classify(place=place, user=user, text=visit.said, files=list(visit.files)).queue(tx)
    else:
        await _file(tx, place, user, visit.said, visit.files, None)


def safety_warning(said: str, summary: str) -> str:
    english = f"{said}. {summary}"
    if "battery" in english.lower():
        return f"{answers.DO_NOT_RIDE} {answers.HOT_BATTERY}"
    if by_rules(english).category == "safety":
        return answers.DO_NOT_RIDE
    # The rules cannot tell what the fault is, so it may be a battery.
    return f"{answers.DO_NOT_RIDE} If an e-bike’s battery is at fault: {answers.HOT_BATTERY}"


class SaveContact(Task):
    """So that staff can find the customer by name."""

    user: str

    def reads(self, tx: Tx) -> list[str]:
        return [Contact.key(self.user)]

    async def run(self, desk: AgentDesk, lease: Lease) -> None:
        try:
            contact = await desk.slack.contact(self.user)
        except (TryLater, PermanentFailure):
            return

        async def save(tx: Tx) -> None:
            await customers.save_contact(tx, contact)
            tx.finish()

        await desk.store.transact(save, lease=lease)


class Classify(Task):
    place: Place
    user: str
    text: str
    files: list[str] = []

    @property
    def lane(self) -> str:
        return f"triage:{self.place.key}"

    def reads(self, tx: Tx) -> list[str]:
        return [memory.Thread.key(self.place.key), *outages.watched_keys(tx, self.user)]

    async def run(self, desk: AgentDesk, lease: Lease) -> None:
        now, triage, tokens = await self.begin(desk, lease), None, 0
        if desk.model and self.text and await outages.may_ask(desk, now, self.user):
            earlier = (await memory.load(now, self.place)).transcript(LINES_OF_CONVERSATION)
            conversation = f"{earlier}\n\nThe message to classify: {self.text}"
            with suppress(ModelFailure):
                triage, tokens = await desk.model.extract(INSTRUCTIONS, conversation, Triage)

        async def record(tx: Tx) -> None:
            outages.count_tokens(tx, tokens, self.user)
            filed = await _file(tx, self.place, self.user, self.text, self.files, triage)
            # The answer has gone out already, and without it.
            if filed.category == "safety" and by_rules(self.text).category != "safety":
                answers.send(tx, self.place, safety_warning(self.text, filed.summary))
            tx.finish()

        wanted = [Ticket.key(self.place.key), cases.Case.key(self.place.conversation), Customer.key(self.user)]
        await desk.store.transact(record, wanted, lease=lease)


async def _file(tx: Tx, place: Place, user: str, text: str, files: Sequence[str], by_model: Triage | None) -> Triage:
    ruled = by_rules(text)
    triage = _reconciled(by_model, ruled)
    before = await tx.get(Ticket, place.key)
    # "Thanks" does not change the subject.
    if not before or triage.category != "other":
        tx.put(Ticket(id=place.key, **dict(triage)))
    said = text if triage.summary == ruled.summary else clip(f"{triage.summary}\n“{text}”", cases.LONGEST_SUMMARY)
    if triage.category in FOR_STAFF and ruled.category not in FOR_STAFF:
        await _alert(tx, place, user, triage, said, files, loud=not before or before.category != triage.category)
    elif said != text and (case := await cases.current(tx, place)) and _raised_for(case, text):
        # The rules raised this card, and the model can say more.
        case.summary, case.alert = said, case.alert and _graver(case.alert, triage)
        await cases.flag(tx, place, user, said)
    for request in await requests.open_for(tx, user):
        priority = most_pressing(request.priority, triage.priority)
        if Place.of(request.origin).key == place.key and request.priority != priority:
            request.priority = priority
            tx.put(request)
    return triage


def _reconciled(by_model: Triage | None, ruled: Triage) -> Triage:
    """A weak model must not talk a safety fault or a dispute down. The rules read its English, too."""
    if not by_model:
        return ruled
    summary = clip(one_line(by_model.summary), 200) or ruled.summary
    for found in (by_model, ruled, by_rules(summary)):
        if found.category in FOR_STAFF and (found.category == "safety" or ruled.category != "safety"):
            return found.model_copy(update={"summary": summary})
    return by_model.model_copy(update={"summary": summary})


async def _alert(
    tx: Tx, place: Place, user: str, triage: Triage, said: str, files: Sequence[str], *, loud: bool = True
) -> None:
    if not await cases.has_room(tx, place, user):
        return
    earlier = await cases.current(tx, place)
    case = await cases.flag(tx, place, user, said, files)
    # A card that was just raised for this very message says it already.
    if earlier and (case.alert or not _raised_for(case, said)):
        is_news = triage.category == "safety" or not case.alert or case.alert.category != triage.category
        note = answers.alert(triage.category, user, clip(said, cases.LONGEST_SUMMARY))
        cases.tell_staff(tx, case, note, broadcast=loud and is_news)
    case.alert = _graver(case.alert or triage, triage)


def _raised_for(case: cases.Case, text: str) -> bool:
    return case.summary == clip(text, cases.LONGEST_SUMMARY)


def _graver(earlier: Triage, later: Triage) -> Triage:
    """An open card is never talked down: the brakes are still broken when the talk turns to a bill."""
    return later if most_pressing(later.priority, earlier.priority) == later.priority else earlier
