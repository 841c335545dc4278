"""One inbox entry's turn in its thread: what it reads, and how each of its steps is committed.

A step stores the model's reply, the effects of its calls, their results and the messages they cause in one
transaction. After a crash, either all of a step happened or none of it did.
"""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass

from bot import cases
from bot.agent import fallback, memory
from bot.agent.memory import Thread, TurnState
from bot.desk import Desk
from bot.slack.blocks import Card, notice, prose
from bot.slack.place import Place
from bot.tasks import entry_id
from bot.tools._base import Visit
from shop.customers import Customer
from shop.storage.lanes import Lease
from shop.storage.tx import Tx

# Returns whether the turn is over.
Step = Callable[[Visit], Awaitable[bool]]


@dataclass
class Turn:
    desk: Desk
    lease: Lease
    place: Place
    customer: str
    said: str = ""
    files: Sequence[str] = ()
    # How the entry reads in the thread's memory.
    opening: str = ""
    also_load: Sequence[str] = ()
    _looked: Visit | None = None

    async def look(self) -> Visit:
        """The thread as it stands. The next step reuses these reads, and its commit checks that they still hold."""
        self._looked = self._looked or await self._enter(await self.desk.store.begin(self._keys()))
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
        return await self.desk.store.transact(work, self._keys(), lease=self.lease, begun=begun)

    def _keys(self) -> list[str]:
        own = [Thread.key(self.place.key), cases.Case.key(self.place.key), Customer.key(self.customer)]
        return [*own, *fallback.watched_keys(self.desk), *self.also_load]

    async def _enter(self, tx: Tx) -> Visit:
        thread, entry = await memory.load(tx, self.place), entry_id(self.lease)
        if not thread.turn or thread.turn.entry != entry:
            if not thread.messages or self.place.shared or self.place.thread:
                memory.note_author(tx, self.customer, self.place)
            thread.turn = TurnState(entry=entry)
            if self.opening:
                author = f"[{self.customer}] " if self.place.shared else ""
                thread.messages.append({"role": "user", "content": author + self.opening})
            memory.recall(thread.files, *self.files)
            tx.put(thread)
        case = await cases.current(tx, self.place)
        if case and case.status != "flagged" and (self.said or self.files) and not thread.turn.relayed:
            cases.relay_to_staff(tx, case, self.customer, self.said, self.files)
            thread.turn.relayed = True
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


async def conclude(visit: Visit, text: str = "", *, with_card: bool = True) -> bool:
    """Posts the closing words and the card that the turn was holding, as one message."""
    card = visit.turn.card if with_card or visit.turn.card_is_essential else None
    words: Card | None = prose(text) if text else None
    if message := card.after(words) if card else words:
        await visit.tell(message)
    return True
