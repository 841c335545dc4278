"""One inbox entry's turn in its thread: what it reads, and how each of its steps is committed.

A step stores the model's reply, the effects of its calls, their results and the messages they cause in one
transaction. After a crash, either all of a step happened or none of it did.
"""

import re
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass

from bot.agent.desk import AgentDesk
from bot.conversation import cases, memory
from bot.conversation.memory import TurnState
from bot.conversation.tickets import by_rules
from bot.slack.blocks import MOST_BLOCKS, notice, prose
from bot.slack.place import Place
from bot.tools._base import Visit
from shop.storage.lanes import Lease
from shop.storage.tx import Tx

DO_NOT_RIDE = "⚠️ Please don’t ride it until a mechanic has seen it."
HOT_BATTERY = " Don’t charge the battery, and keep it outdoors, away from anything that can burn."
WARNS = re.compile(r"((do|should|must) ?n[o'’]t|never|stop|avoid|(un|not |n['’]t )safe to) rid(e|ing)\b", re.IGNORECASE)

# Returns whether the turn is over.
Step = Callable[[Visit], Awaitable[bool]]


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
    _looked: Visit | None = None

    async def look(self) -> Visit:
        """The thread as it stands. The next step reuses these reads, and its commit checks that they still hold."""
        self._looked = self._looked or await self._enter(await self.desk.store.begin(self.reads, self.lease))
        return self._looked

    async def step(self, step: Step) -> bool:
        async def work(tx: Tx) -> bool:
            visit = await self._enter(tx)
            over = await step(visit)
            visit.turn.steps += 1
            if over:
                visit.thread.turn = None
                visit.thread.trim()
                tx.finish()
            tx.put(visit.thread)
            return over

        begun, self._looked = self._looked.tx if self._looked else None, None
        return await self.desk.store.transact(work, self.reads, lease=self.lease, begun=begun)

    async def _enter(self, tx: Tx) -> Visit:
        thread, entry = await memory.load(tx, self.place), self.lease.entry_id
        if not thread.turn or thread.turn.entry != entry:
            if not thread.messages or self.place.shared or self.place.thread:
                memory.note_author(tx, self.customer, self.place)
            thread.turn = TurnState(entry=entry)
            if self.place.shared and thread.quoted_to != self.customer:
                thread.quoted_to, thread.amounts = self.customer, []
            if self.opening:
                author = f"[{self.customer}] " if self.place.shared else ""
                thread.messages.append({"role": "user", "content": author + self.opening})
            memory.remember(thread.files, *self.files)
            tx.put(thread)
        case = await cases.current(tx, self.place)
        if case and (self.said or self.files):
            cases.follow(tx, case, self.place)
        if case and self.opening and not thread.turn.relayed:
            # Until someone has been asked for, staff get the customer's photos but not every word.
            words = "" if case.status == "flagged" else self.said or ("" if self.files else self.opening)
            cases.relay_to_staff(tx, case, self.customer, words, self.files)
            if case.status == "taken" and self.said:
                cases.remember_in_dm(tx, self.place, self.said, role="user")
            thread.turn.relayed = case.status != "flagged"
        return Visit(self.desk, tx, self.customer, self.place, thread, thread.turn, self.said)


async def silenced(visit: Visit) -> bool:
    """Whether the desk must keep out of it: staff have taken over, or an admin has paused it."""
    case = await cases.current(visit.tx, visit.place)
    return visit.tx.setup.paused or bool(case and case.status == "taken")


async def leave_to_staff(visit: Visit) -> bool:
    case = await cases.current(visit.tx, visit.place)
    if visit.tx.setup.paused and (not case or case.status == "flagged"):
        await hand_over(visit, "The desk is paused, so I can’t help with that myself.")
    return True


async def hand_over(visit: Visit, apology: str) -> None:
    summary = visit.said or "The desk could not help."
    promise = await cases.ask_for_person(visit.tx, visit.place, visit.customer, summary, visit.thread)
    await visit.tell(notice(f"{apology} {promise}"))


async def conclude(visit: Visit, text: str = "", *, all_cards: bool = True) -> bool:
    """Posts the closing words and the cards that the turn was holding, in as few messages as will do."""
    words = "\n\n".join(filter(None, (_safety_warning(visit.said, text), text)))
    message, books = prose(words) if words else None, False
    for held in visit.turn.cards:
        if not (all_cards or held.essential):
            continue
        # A message books once, so two cards of times need one each.
        if message and ((books and held.essential) or len(held.card.after(message).as_blocks()) > MOST_BLOCKS):
            await visit.tell(message)
            message, books = None, False
        message, books = held.card.after(message), books or held.essential
    if message:
        await visit.tell(message)
    return True


def _safety_warning(said: str, answer: str) -> str:
    """Too important to leave to a model, or to a card that ends the turn before the model has spoken."""
    if not said or WARNS.search(answer) or by_rules(said).category != "safety":
        return ""
    return DO_NOT_RIDE + (HOT_BATTERY if "battery" in said.lower() else "")
