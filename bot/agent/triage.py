"""Turns a conversation into a ticket, on a lane of its own so that it never delays the answer."""

from contextlib import suppress
from datetime import timedelta

from bot import cases
from bot.agent import fallback
from bot.agent.model import Outage, PromptRefused
from bot.agent.tickets import FOR_STAFF, Ticket, Triage, by_rules
from bot.desk import Desk
from bot.slack.blocks import notice
from bot.slack.outbox import Redraw
from bot.slack.place import Place
from bot.slack.text import clip, one_line
from bot.tasks import Hopeless, Task, TryLater
from shop import customers, requests
from shop.customers import Contact
from shop.storage.lanes import Lease
from shop.storage.tx import Tx

INSTRUCTIONS = (
    "Classify this message to a bike repair shop. safety: brakes, frame, fork or battery unsafe to use. "
    "billing: a disputed charge. urgent only if someone could get hurt."
)
# The rule table knows only English, so a conversation that goes on is looked at again from time to time.
STALE_AFTER = timedelta(minutes=10)


def is_due(tx: Tx, ticket: Ticket | None, text: str) -> bool:
    if not ticket or tx.now - ticket.at > STALE_AFTER:
        return True
    topic = by_rules(text).category
    return topic != "other" and topic not in (ticket.topic, ticket.category)


class Classify(Task):
    place: Place
    user: str
    text: str
    files: list[str] = []

    @property
    def lane(self) -> str:
        return f"triage:{self.place.key}"

    async def run(self, desk: Desk, lease: Lease) -> None:
        wanted = [Ticket.key(self.place.key), Contact.key(self.user), *fallback.watched_keys(desk)]
        tx = await desk.store.begin(wanted)
        if not is_due(tx, await tx.get(Ticket, self.place.key), self.text):
            return
        contact = None
        if not await tx.get(Contact, self.user, guard=False):
            with suppress(TryLater, Hopeless):
                contact = await desk.slack.contact(self.user)
        ruled = by_rules(self.text)
        triage, tokens = None, 0
        if desk.provider and self.text and not await fallback.why_resting(desk, tx):
            with suppress(Outage, PromptRefused):
                triage, tokens = await desk.provider.extract(INSTRUCTIONS, self.text, Triage)
        # A weak model must not talk a safety fault or a dispute down.
        if not triage or (ruled.category in FOR_STAFF and triage.category not in FOR_STAFF):
            triage = ruled

        async def record(tx: Tx) -> None:
            if contact:
                await customers.save_contact(tx, contact)
            fallback.count_tokens(tx, tokens)
            await self._file(tx, triage, ruled)
            tx.finish()

        await desk.store.transact(record, wanted, lease=lease, begun=tx)

    async def _file(self, tx: Tx, triage: Triage, ruled: Triage) -> None:
        before = await tx.get(Ticket, self.place.key)
        if before and triage.category == "other":
            # "Thanks" does not change the subject.
            before.at, before.topic = tx.now, ruled.category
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
                at=tx.now,
            )
        )
        if triage.category in FOR_STAFF:
            await self._alert(tx, triage.model_copy(update={"summary": summary}), quoting=triage is not ruled)
        if triage.priority != (before.priority if before else "normal"):
            for request in await requests.open_for(tx, self.user):
                if Place.of(request.origin).key == self.place.key:
                    Redraw(about=f"request:{request.id}").queue(tx)

    async def _alert(self, tx: Tx, triage: Triage, *, quoting: bool) -> None:
        said = f"{triage.summary}\n“{clip(self.text, 600)}”" if quoting else triage.summary
        case = await cases.flag(tx, self.place, self.user, said, self.files)
        is_news = not case.alert or case.alert.category != triage.category
        if is_news and case.summary not in (said, self.text):
            cases.tell_staff(tx, case, notice(f"Now about {triage.category}: {said}"), broadcast=bool(case.alert))
        case.alert = triage
