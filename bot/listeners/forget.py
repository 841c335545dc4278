"""Forgetting a customer's conversations, along with what the shop holds on them."""

import json
import re

from redis import ResponseError

from bot.cards import confirmations
from bot.conversation import cases
from bot.conversation.cases import Case
from bot.conversation.memory import Thread
from bot.conversation.relays import Copy, Recopy
from bot.conversation.tickets import Ticket
from bot.listeners import dropped_files
from bot.slack import live
from bot.slack.blocks import Card, notice
from bot.slack.desk import Desk
from bot.slack.outbox import Outgoing, Post
from bot.slack.place import Place
from bot.tasks import PermanentFailure, Task, TryLater
from shop import admin, erasure
from shop.errors import Refusal
from shop.storage import keys, queued, set_aside
from shop.storage.lanes import Lease
from shop.storage.tx import Tx


async def forget(tx: Tx, customer: str, email: str, by: str) -> erasure.Erased:
    erased = await erasure.erase(tx, customer, email, by)
    threads = sorted({Place(user=customer).key, *await tx.members(keys.threads_of(customer))})
    for thread in threads:
        await _forget_thread(tx, thread, customer)
    tx.do("DEL", keys.threads_of(customer))
    # A private answer that never reached a member of staff may name the customer too.
    for user in (*admin.members(tx, "staff"), *admin.members(tx, "admins")):
        tx.do("DEL", keys.set_aside(f"whisper:{user}"))
    await confirmations.erase(tx, customer)
    await dropped_files.erase_quoted_rows(tx)
    records = await tx.items(keys.history(customer))
    await _erase_unsent(tx, customer, threads, records)
    Sweep(admin=by, customer=customer, threads=threads, records=records).queue(tx)
    return erased


class Sweep(Task):
    """Erases the customer from the places that no index leads to. It reads every key's name, so nobody waits for it."""

    admin: str
    customer: str
    threads: list[str]
    records: list[str]

    async def run(self, desk: Desk, lease: Lease) -> None:
        entries = [entry for entry in await set_aside.entries(desk.store) if self._is_theirs(entry)]
        parked = {key.decode() async for key in desk.store.redis.scan_iter(keys.mark("parked", "*"), count=5000)}

        async def work(tx: Tx) -> None:
            for entry in entries:
                set_aside.erase(tx, entry)
            for key in parked:
                messages = json.loads(await tx.text(key) or "[]")
                if (others := [each for each in messages if each["user"] != self.customer]) != messages:
                    tx.do("SET", key, json.dumps(others), "KEEPTTL")
            RewriteLog(admin=self.admin).queue(tx)
            tx.finish()

        await desk.store.transact(work, lease=lease)

    def _is_theirs(self, entry: set_aside.Entry) -> bool:
        if _names_any(entry, {self.customer, *self.records}):
            return True
        # What went out in a shared thread, or under its card, may repeat anything. Others' own messages stay.
        went_out = not entry.lane.startswith(("in:", "held:", "triage:"))
        return went_out and any(thread in f"{entry.lane} {entry.stored}" for thread in self.threads)


class RewriteLog(Task):
    """Redis's append-only file holds every old value until it is rewritten."""

    admin: str

    async def run(self, desk: Desk, lease: Lease) -> None:
        try:
            await desk.store.redis.bgrewriteaof()
        except ResponseError as error:
            # A rewrite that began before the erasure would keep what was erased.
            raise (TryLater() if "in progress" in str(error) else PermanentFailure("BGREWRITEAOF refused")) from None

    async def set_aside(self, tx: Tx, cause: str) -> None:
        text = "The customer is forgotten, but their data stays in Redis’s append-only file until its next rewrite"
        Post(to=Place(user=self.admin), card=notice(f"{text} ({cause}).")).queue(tx)


async def _erase_unsent(tx: Tx, customer: str, threads: list[str], records: list[str]) -> None:
    """What Slack has yet to take would be posted after the forgetting. Other customers keep what is theirs."""
    still_open = {case.id for case in await tx.many(Case, threads)}
    under_erased_cards = tuple(f"case:{thread}|" for thread in threads if thread not in still_open)

    def is_theirs(entry: set_aside.Entry) -> bool:
        task = Task.read(entry.stored)
        if not isinstance(task, Outgoing):
            return False
        if reader := task.to.user or task.customer:
            return reader == customer
        if task.about.startswith(under_erased_cards):
            return True
        if isinstance(task, Post) and not (task.card or task.preface):
            # A live card is drawn when it is sent, and a refund that is still owed needs its card.
            return False
        is_transcript = isinstance(task, Copy | Recopy) and task.of.partition("/")[2] in threads
        return is_transcript or _names_any(entry, {customer, *records})

    for entry in filter(is_theirs, await queued.entries(tx, "out:", "files:", "rewrite:")):
        queued.erase(tx, entry)


def _names_any(entry: set_aside.Entry, ids: set[str]) -> bool:
    return not ids.isdisjoint(re.findall(r"[\w-]+", f"{entry.lane} {entry.stored}"))


async def _forget_thread(tx: Tx, thread: str, customer: str) -> None:
    """In a thread that others wrote in too, the desk's answers may repeat anything, so all of its memory goes."""
    for lane in ("held", "in", "triage"):
        if await tx.items(keys.lane(f"{lane}:{thread}"), 0, 0):
            raise Refusal("The desk is answering that customer just now. Try again in a moment.")
    await live.erase_prefaces(tx, thread)
    for record in (await tx.get(Thread, thread), await tx.get(Ticket, thread)):
        if record:
            tx.delete(record)
    if case := await tx.get(Case, thread):
        await _leave_case(tx, case, customer)


async def _leave_case(tx: Tx, case: Case, customer: str) -> None:
    """Anyone else who raised something in the thread still needs an answer."""
    was_answering_them = case.customer == customer and case.status == "taken"
    if was_answering_them:
        await cases.leave_dm(tx, case)
    if not (others := [each for each in (case.customer, *case.others) if each != customer]):
        tx.delete(case)
        tx.unwake(case.timer)
        tx.do("SREM", keys.OPEN_CASES, case.id)
        return
    case.customer, *case.others = others
    case.summary = "The summary was erased. Please read the thread."
    if case.alert:
        case.alert.summary = case.summary
    if was_answering_them:
        # A reply that was meant for one customer must not go to another.
        case.status, case.taken_by = "waiting", None
        cases.tell_staff(tx, case, Card(f"The takeover has ended. {case.who}: still waiting for a person."))
    tx.put(case)
