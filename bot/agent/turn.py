"""One inbox entry's turn in its thread: what it reads, and how each of its steps is committed.

A step stores the model's reply, the effects of its calls, their results and the messages they cause in one
transaction. After a crash, either all of a step happened or none of it did.
"""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass

from bot.agent import triage
from bot.agent.desk import AgentDesk, AgentVisit
from bot.agent.safety_net import by_rules
from bot.cards import answers
from bot.conversation import cases, memory
from bot.conversation.memory import TurnState
from bot.conversation.tickets import Ticket
from bot.slack.place import Place
from bot.tasks import PermanentFailure, TryLater
from bot.tools._base import EmailNeeded
from shop.errors import Refusal
from shop.storage.lanes import Lease
from shop.storage.tx import Tx

# Returns whether the turn is over.
Step = Callable[[AgentVisit], Awaitable[bool]]

PAUSED = "The desk is paused, so I can’t help with that myself."


@dataclass
class Turn:
    desk: AgentDesk
    lease: Lease
    reads: Sequence[str]
    place: Place
    customer: str
    said: str = ""
    files: Sequence[str] = ()
    # How the entry reads in the thread's memory.
    opening: str = ""
    # The typed message, by which an edit finds its words again.
    ts: str = ""
    # A press, as staff should read of it.
    describe: Callable[[Tx], Awaitable[str]] | None = None
    _looked: AgentVisit | None = None
    _email: str | Refusal | None = None

    async def look(self) -> AgentVisit:
        """The thread as it stands. The next step reuses these reads, and its commit checks that they still hold."""
        self._looked = self._looked or await self._enter(await self.desk.store.begin(self.reads, self.lease))
        return self._looked

    async def step(self, step: Step) -> bool:
        async def work(tx: Tx) -> bool:
            visit = await self._enter(tx)
            over = await step(visit)
            visit.turn.steps += 1
            if over:
                if self.said or self.files:
                    await triage.after_turn(visit)
                visit.thread.turn = None
                visit.thread.trim()
                tx.finish()
            tx.put(visit.thread)
            return over

        begun, self._looked = self._looked.tx if self._looked else None, None
        try:
            return await self.desk.store.transact(work, self.reads, lease=self.lease, begun=begun)
        except EmailNeeded:
            self._email = await self._ask_slack_for_email()
            return await self.desk.store.transact(work, self.reads, lease=self.lease)

    async def _ask_slack_for_email(self) -> str | Refusal:
        try:
            return (await self.desk.slack.contact(self.customer)).email
        except PermanentFailure:
            return ""
        except TryLater:
            return Refusal("I can’t check orders just now. Please try again in a minute.")

    async def _enter(self, tx: Tx) -> AgentVisit:
        thread, entry = await memory.load(tx, self.place), self.lease.entry_id
        if not thread.turn or thread.turn.entry != entry:
            if not thread.messages or self.place.shared or self.place.thread:
                memory.note_author(tx, self.customer, self.place)
            thread.turn = TurnState(entry=entry)
            if self.opening:
                thread.add("user", memory.as_written(self.place, self.customer, self.opening), self.ts)
            memory.remember(thread.files, *self.files)
            tx.put(thread)
        case = await cases.current(tx, self.place)
        if case and (self.said or self.files):
            cases.follow(tx, case, self.place)
        if case and self.opening and not thread.turn.relayed:
            # Until someone has been asked for, staff get the customer's photos but not every word.
            words = "" if case.status == "flagged" else self.said or ("" if self.files else self.opening)
            if words and self.describe:
                words = await self.describe(tx)
            await cases.relay_to_staff(tx, case, self.customer, self.ts or entry, words, self.files)
            if case.status == "taken" and self.said:
                cases.remember_in_dm(tx, self.place, self.said, self.ts, role="user")
            thread.turn.relayed = case.status != "flagged"
        return AgentVisit(
            self.desk,
            tx,
            self.customer,
            self.place,
            thread,
            thread.turn,
            self.said,
            self.files,
            known_email=self._email,
        )


async def silenced(visit: AgentVisit) -> bool:
    """Whether the desk must keep out of it: staff have taken over, or an admin has paused it."""
    case = await cases.current(visit.tx, visit.place)
    return visit.tx.setup.paused or bool(case and case.status == "taken")


async def leave_to_staff(visit: AgentVisit) -> bool:
    case = await cases.current(visit.tx, visit.place)
    if visit.tx.setup.paused and not (case and case.status == "taken"):
        await call_a_person(visit, PAUSED)
    return True


async def call_a_person(visit: AgentVisit, apology: str, summary: str = "") -> None:
    summary = summary or visit.said or "The desk could not help."
    promise = await cases.ask_for_person(visit.tx, visit.place, visit.customer, summary, visit.thread)
    words = "\n\n".join(filter(None, (await _safety_warning(visit), f"{apology} {promise}")))
    await visit.tell(answers.text(words))


async def conclude(visit: AgentVisit, text: str = "", *, all_cards: bool = True) -> bool:
    """Posts the closing words and the cards that the turn was holding, in as few messages as will do."""
    words = "\n\n".join(filter(None, (await _safety_warning(visit), text)))
    cards = [(held.card, held.essential) for held in visit.turn.cards if all_cards or held.essential]
    for message in answers.as_messages(words, cards):
        await visit.tell(message)
    return True


async def _safety_warning(visit: AgentVisit) -> str:
    """Too important to leave to a model's words, which may be withheld or may never be written."""
    if visit.turn.category != "safety" and by_rules(visit.said).category != "safety":
        return ""
    ticket = await visit.tx.get(Ticket, visit.place.key) if visit.turn.category else None
    return triage.safety_warning(visit.said, ticket.summary if ticket else "")
