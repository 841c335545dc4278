"""Turns a conversation into a ticket, on a lane of its own so that it never delays the answer."""

from contextlib import suppress

from bot.agent import fallback, intents
from bot.agent.desk import AgentDesk
from bot.agent.model import Outage, PromptRefused
from bot.conversation import cases
from bot.conversation.tickets import FOR_STAFF, Ticket, Triage, by_rules, most_pressing
from bot.slack.blocks import Card, notice
from bot.slack.outbox import Redraw
from bot.slack.place import Place
from bot.slack.text import clip, mention, one_line
from bot.tasks import PermanentFailure, Task, TryLater
from shop import customers, requests
from shop.customers import Contact, Customer
from shop.storage.lanes import Lease
from shop.storage.tx import Tx

INSTRUCTIONS = (
    "Classify this message to a bike repair shop. repair: prices, times, bookings. order: a purchase's progress. "
    "refund: wants money back. billing: disputes a charge. safety: unsafe to ride or charge. "
    "urgent only if someone could get hurt."
)
SHORTEST_NEWS = 10


def is_due(desk: AgentDesk, ticket: Ticket | None, text: str) -> bool:
    """Whether the message may change the subject."""
    if not ticket:
        return True
    topic = by_rules(text).category
    if topic in FOR_STAFF or topic not in ("other", ticket.topic, ticket.category):
        return True
    # The rules know only some English, so a model looks at all that is not plainly routine.
    return bool(desk.provider) and len(text) >= SHORTEST_NEWS and not intents.read(text).single


class Classify(Task):
    place: Place
    user: str
    text: str
    files: list[str] = []

    @property
    def lane(self) -> str:
        return f"triage:{self.place.key}"

    def reads(self, tx: Tx) -> list[str]:
        return [
            Ticket.key(self.place.key),
            Contact.key(self.user),
            Customer.key(self.user),
            *fallback.watched_keys(tx, self.user),
        ]

    async def start(self, tx: Tx) -> None:
        """What the rules can see reaches staff at once, without waiting for the model."""
        if (ruled := by_rules(self.text)).category in FOR_STAFF:
            await self._alert(tx, ruled, self.text)
        self.queue(tx)

    async def run(self, desk: AgentDesk, lease: Lease) -> None:
        tx = await self.begin(desk, lease)
        if not is_due(desk, await tx.get(Ticket, self.place.key), self.text):
            return
        contact = None
        if not await tx.get(Contact, self.user, guard=False):
            with suppress(TryLater, PermanentFailure):
                contact = await desk.slack.contact(self.user)
        ruled = by_rules(self.text)
        triage, tokens = None, 0
        if desk.provider and self.text and await fallback.may_ask(desk, tx, self.user):
            with suppress(Outage, PromptRefused):
                triage, tokens = await desk.provider.extract(INSTRUCTIONS, self.text, Triage)
        # A weak model must not talk a safety fault or a dispute down.
        if not triage or (ruled.category in FOR_STAFF and triage.category not in FOR_STAFF):
            triage = ruled

        async def record(tx: Tx) -> None:
            if contact:
                await customers.save_contact(tx, contact)
            fallback.count_tokens(tx, tokens, self.user)
            await self._file(tx, triage, ruled)
            tx.finish()

        await desk.store.transact(record, self.reads(tx), lease=lease, begun=tx)

    async def _file(self, tx: Tx, triage: Triage, ruled: Triage) -> None:
        before = await tx.get(Ticket, self.place.key)
        if before and triage.category == "other":
            # "Thanks" does not change the subject.
            before.topic = ruled.category
            tx.put(before)
            return
        summary = clip(one_line(triage.summary), 200) or ruled.summary
        tx.put(
            Ticket(
                id=self.place.key,
                category=triage.category,
                priority=triage.priority,
                summary=summary,
                topic=ruled.category,
            )
        )
        said = clip(f"{summary}\n“{self.text}”", cases.LONGEST_SUMMARY)
        if triage.category in FOR_STAFF and ruled.category not in FOR_STAFF:
            await self._alert(tx, triage, said)
        elif triage is not ruled and (case := await cases.current(tx, self.place)) and self._raised(case):
            # The rules raised this card, and the model can say more.
            case.summary, case.alert = said, case.alert and _graver(case.alert, triage)
            await cases.flag(tx, self.place, self.user, said)
        for request in await requests.open_for(tx, self.user):
            priority = most_pressing(request.priority, triage.priority)
            if Place.of(request.origin).key == self.place.key and request.priority != priority:
                request.priority = priority
                tx.put(request)
                Redraw(about=f"request:{request.id}").queue(tx)

    async def _alert(self, tx: Tx, triage: Triage, said: str) -> None:
        if not await cases.has_room(tx, self.place, self.user):
            return
        earlier = await cases.current(tx, self.place)
        case = await cases.flag(tx, self.place, self.user, said, self.files)
        # A card that was just raised for this very message says it already.
        if earlier and (case.alert or not self._raised(case)):
            loud = triage.category == "safety" or not case.alert or case.alert.category != triage.category
            opening = Card(f"{triage.category.capitalize()}, from {mention(self.user)}:")
            cases.tell_staff(tx, case, notice(clip(said, cases.LONGEST_SUMMARY)).after(opening), broadcast=loud)
        case.alert = _graver(case.alert or triage, triage)

    def _raised(self, case: cases.Case) -> bool:
        return case.summary == clip(self.text, cases.LONGEST_SUMMARY)


def _graver(earlier: Triage, later: Triage) -> Triage:
    """An open card is never talked down: the brakes are still broken when the talk turns to a bill."""
    return later if most_pressing(later.priority, earlier.priority) == later.priority else earlier
