"""When a message is edited or deleted, all that repeats its words follows: copies, memories and summaries."""

import re

from bot.conversation import cases, relays
from bot.conversation.cases import Case
from bot.conversation.memory import Thread
from bot.conversation.relays import Relayed
from bot.conversation.tickets import Ticket
from bot.slack.place import Place
from bot.slack.text import clip, mention, one_line
from bot.tasks import Task
from shop.storage import keys
from shop.storage.tx import Tx

GONE = "[deleted]"
# A summary may be clipped, so it is known by this much of the message.
CHARACTERS_TO_MATCH = 80


class Reworded(Task):
    """A thread's memory is written only from its own inbox. With no content, the message is forgotten."""

    place: Place
    ts: str
    content: str = ""
    removed_files: list[str] = []

    @property
    def lane(self) -> str:
        return f"in:{self.place.key}"

    async def apply(self, tx: Tx) -> None:
        thread = await tx.get(Thread, self.place.key)
        if not thread:
            return
        thread.files = [file for file in thread.files if file not in self.removed_files]
        tx.put(thread)
        if message := thread.find(self.ts):
            if self.content:
                message["content"] = self.content
            else:
                thread.drop(message)
            await _brief_again(tx, self.place, thread, self.ts)


async def in_other_memories(tx: Tx, change: Reworded) -> None:
    """The threads of a DM start from its memory, and pass some of theirs back."""
    if user := change.place.user:
        others = {Place(user=user).key, *await tx.members(keys.threads_of(user))} - {change.place.key}
        for thread in await tx.many(Thread, sorted(key for key in others if key.startswith(f"{user}/")), guard=False):
            if thread.find(change.ts):
                place = change.place._replace(thread=thread.id.partition("/")[2])
                change.model_copy(update={"place": place}).queue(tx)


async def of_staff(tx: Tx, place: Place, ts: str, text: str) -> None:
    change = Reworded(place=place, ts=ts, content=text and cases.told_by_staff(text))
    change.queue(tx)
    await in_other_memories(tx, change)


async def in_copy_for_staff(tx: Tx, user: str, ts: str, text: str) -> None:
    if relayed := await tx.get(Relayed, relays.id_of(user, ts), guard=False):
        relays.revise(tx, relayed, relays.for_staff(f"{mention(user)} wrote (edited):", text))


async def in_summaries(tx: Tx, place: Place, former: str, text: str) -> None:
    if not former:
        return
    case, ticket = await tx.get(Case, place.conversation), await tx.get(Ticket, place.key)
    if case:
        case.summary = _requoted(case.summary, former, text)
        if case.alert:
            case.alert.summary = _requoted(case.alert.summary, former, text)
        tx.put(case)
    if ticket:
        ticket.summary = _requoted(ticket.summary, former, text)
        tx.put(ticket)


def _requoted(summary: str, former: str, text: str) -> str:
    opening = re.escape(one_line(former)[:CHARACTERS_TO_MATCH])
    if not re.search(rf"(?:^|[ “]){opening}", one_line(summary)):
        return summary
    # A shared thread's summary holds other customers' words too.
    whole, found = re.subn(rf"(?<!\w){re.escape(former)}(?!\w)", lambda _: text or GONE, summary)
    was_clipped = len(former) > CHARACTERS_TO_MATCH or former != one_line(former)
    return clip(whole if found or not was_clipped else text or GONE, cases.LONGEST_SUMMARY)


async def _brief_again(tx: Tx, place: Place, thread: Thread, ts: str) -> None:
    case = await tx.get(Case, place.conversation, guard=False)
    briefing = case and await tx.get(Relayed, case.briefing(thread), guard=False)
    if briefing and ts <= briefing.until:
        relays.revise(tx, briefing, relays.so_far(thread, briefing.until))
