"""A customer's typed message in a thread's inbox, and what becomes of it when they edit or delete it."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from datetime import timedelta
from functools import partial

from bot import background, metrics
from bot.agent import calls, triage
from bot.agent.desk import AgentDesk, AgentVisit
from bot.agent.inbox import InboxEntry
from bot.agent.loop import converse
from bot.agent.safety_net import by_rules
from bot.agent.turn import Step, Turn
from bot.cards import answers
from bot.conversation import cases, memory, rewording
from bot.conversation.rewording import Reworded
from bot.slack.outbox import Post
from shop.storage import keys
from shop.storage.lanes import Lease
from shop.storage.tx import Tx

SLOW_SECONDS = 2
# By now the customer may have rung the shop, or gone elsewhere.
STALE_AFTER = timedelta(minutes=5)


def version_key(channel: str, ts: str) -> str:
    """Holds the time of a message's latest edit, or of its deletion."""
    return keys.mark("version", channel, ts)


class _Outdated(Exception):
    """The message has changed. Ends its turn, and undoes the step in hand."""


class Said(InboxEntry):
    ts: str
    text: str
    files: list[str] = []
    version: str = ""
    # It was written during a long outage.
    late: bool = False

    def gist(self) -> str:
        return self.text

    def reads(self, tx: Tx) -> list[str]:
        return [*super().reads(tx), version_key(self.place.channel, self.ts)]

    @property
    def opening(self) -> str:
        attached = f"\n[attached {len(self.files)} file(s), which only staff can open]" if self.files else ""
        return (self.text + attached).strip() or "[mentioned the desk]"

    @property
    def age(self) -> timedelta:
        return timedelta(seconds=time.time() - float(self.ts))

    async def run(self, desk: AgentDesk, lease: Lease) -> None:
        await self.answer(desk, lease, ask_first=self.late or bool(self.version) or self.age > STALE_AFTER)

    async def answer(self, desk: AgentDesk, lease: Lease, *, ask_first: bool) -> None:
        reads = self.reads(desk.store.assume())
        turn = _TypedTurn(
            desk,
            lease,
            reads,
            self.place,
            self.user,
            said=self.text,
            files=self.files,
            opening=self.opening,
            ts=self.ts,
            message=self,
            ask_first=ask_first,
        )
        try:
            with metrics.TURN_SECONDS.time():
                async with _sign_of_work(desk, self.place.channel, self.ts):
                    await converse(turn)
        except _Outdated:
            await desk.store.transact(self._leave_unanswered, reads, lease=lease)

    async def is_outdated(self, tx: Tx) -> bool:
        return (await tx.text(version_key(self.place.channel, self.ts)) or "") > self.version

    async def _leave_unanswered(self, tx: Tx) -> None:
        """The change is further down this inbox."""
        thread = await memory.load(tx, self.place)
        thread.turn = None
        memory.remember(thread.unanswered, self.ts)
        memory.note_author(tx, self.user, self.place)
        tx.put(thread)
        tx.finish()


class Revised(Said):
    """An edit or a deletion. It is answered only if the message was not, and then any write waits for a press."""

    former_text: str = ""
    former_files: list[str] = []
    deleted: bool = False

    async def run(self, desk: AgentDesk, lease: Lease) -> None:
        follow = partial(self._follow, lease.entry_id)
        if await desk.store.transact(follow, self.reads(desk.store.assume()), lease=lease):
            await self.answer(desk, lease, ask_first=True)

    async def _follow(self, entry: str, tx: Tx) -> bool:
        """Returns whether the new words need an answer."""
        thread = await memory.load(tx, self.place)
        if thread.turn and thread.turn.entry == entry:
            # Its answer was begun by a process that died.
            return True
        acted = self.ts in thread.acted_on
        needs_answer = self.ts in thread.unanswered and not (acted or self.deleted)
        remembered = (thread.find(self.ts) or {}).get("content", "")
        # An edit that is found in the history does not say what the message was.
        former = self.former_text or remembered.removeprefix(memory.as_written(self.place, self.user, ""))
        await rewording.in_summaries(tx, self.place, former, self.text)
        await rewording.in_copy_for_staff(tx, self.user, self.ts, self.text)
        if by_rules(self.text).category != by_rules(former).category:
            await triage.on_arrival(tx, self.place, self.user, self.text, self.files)
        # An answer starts afresh, from the new words alone.
        content = "" if self.deleted or needs_answer else memory.as_written(self.place, self.user, self.opening)
        # Slack may report a change that the desk has read already, from the history or from a clip.
        is_news = self.text != former and remembered != content
        removed = [file for file in self.former_files if file not in self.files]
        change = Reworded(place=self.place, ts=self.ts, content=content, removed_files=removed)
        await change.apply(tx)
        await rewording.in_other_memories(tx, change)
        if acted and not self.deleted and is_news and not await self.is_outdated(tx):
            await self._ask_what_to_change(tx)
        if not needs_answer:
            tx.finish()
        return needs_answer

    async def _ask_what_to_change(self, tx: Tx) -> None:
        case = await cases.current(tx, self.place)
        if tx.setup.paused or (case and case.status == "taken"):
            return
        question = (
            "I had already acted on your message when you edited it, so nothing has changed. "
            "Should I change anything to match? If so, tell me what, or use the buttons above."
        )
        Post(to=self.place, card=answers.text(question)).queue(tx)
        note = "The customer edited a message after you had acted on it. Nothing was redone. They were asked:"
        cases.Noted(place=self.place, text=f"{note} {question}").queue(tx)


@dataclass(kw_only=True)
class _TypedTurn(Turn):
    message: Said
    ask_first: bool

    async def look(self) -> AgentVisit:
        visit = await super().look()
        await self._check(visit)
        if not visit.turn.correction and self.message.age > STALE_AFTER:
            written = f"{visit.tx.local - self.message.age:%A %d %B at %H:%M}"
            visit.turn.correction = f"The last message was written on {written}. Count its days from then."
        return visit

    async def step(self, step: Step) -> bool:
        async def checked(visit: AgentVisit) -> bool:
            # Read under guard, so an edit that arrives while the model thinks is never overtaken by a write.
            await self._check(visit)
            visit.turn.ask_first = self.ask_first
            over = await step(visit)
            if any(map(calls.made_by, visit.turn.written.values())):
                memory.remember(visit.thread.acted_on, self.ts)
            if over and self.ts in visit.thread.unanswered:
                visit.thread.unanswered.remove(self.ts)
            return over

        return await super().step(checked)

    async def _check(self, visit: AgentVisit) -> None:
        if await self.message.is_outdated(visit.tx):
            raise _Outdated


@asynccontextmanager
async def _sign_of_work(desk: AgentDesk, channel: str, ts: str) -> AsyncIterator[None]:
    """Puts 👀 on a message whose answer is slow in coming."""
    shown: list[asyncio.Task[None]] = []

    async def react(method: str) -> None:
        await desk.slack.try_call(method, channel=channel, timestamp=ts, name="eyes")

    timer = asyncio.get_running_loop().call_later(
        SLOW_SECONDS, lambda: shown.append(background.spawn("sign of work", react("reactions.add")))
    )
    try:
        yield
    finally:
        timer.cancel()
    for adding in shown:
        await adding
        await react("reactions.remove")
