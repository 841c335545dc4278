"""Forgetting a customer's conversations, along with what the shop holds on them."""

from redis import ResponseError

from bot.cards import confirmations
from bot.conversation.cases import Case
from bot.conversation.memory import Thread
from bot.conversation.tickets import Ticket
from bot.listeners import dropped_files
from bot.slack import live
from bot.slack.blocks import notice
from bot.slack.desk import Desk
from bot.slack.outbox import Post
from bot.slack.place import Place
from bot.tasks import PermanentFailure, Task, TryLater
from shop import admin, erasure
from shop.errors import Refusal
from shop.storage import keys
from shop.storage.lanes import Lease
from shop.storage.tx import Tx


async def forget(tx: Tx, customer: str, email: str, by: str) -> erasure.Erased:
    erased = await erasure.erase(tx, customer, email, by)
    for thread in {Place(user=customer).key, *await tx.members(keys.threads_of(customer))}:
        await _forget_thread(tx, thread, customer)
    tx.do("DEL", keys.threads_of(customer))
    # A private answer that never reached a member of staff may name the customer too.
    for user in (customer, *admin.members(tx, "staff"), *admin.members(tx, "admins")):
        tx.do("DEL", keys.set_aside(f"whisper:{user}"))
    for card in [*(f"request:{each.id}" for each in erased.requests), *(f"payout:{r.id}" for r in erased.refunds)]:
        _forget_card(tx, card)
    await confirmations.erase(tx, customer)
    await dropped_files.erase_quoted_rows(tx)
    RewriteLog(admin=by).queue(tx)
    return erased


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


async def _forget_thread(tx: Tx, thread: str, customer: str) -> None:
    """In a thread that others wrote in too, the desk's answers may repeat anything, so all of its memory goes."""
    for lane in (f"in:{thread}", f"triage:{thread}"):
        if await tx.items(keys.lane(lane), 0, 0):
            raise Refusal("The desk is answering that customer just now. Try again in a moment.")
    for lane in ("in", "triage", "out"):
        tx.do("DEL", keys.set_aside(f"{lane}:{thread}"))
    await live.erase_prefaces(tx, thread)
    for record in (await tx.get(Thread, thread), await tx.get(Ticket, thread)):
        if record:
            tx.delete(record)
    if not (case := await tx.get(Case, thread)):
        return
    _forget_card(tx, case.card)
    if case.customer == customer:
        tx.delete(case)
        tx.unwake(case.timer)
        tx.do("SREM", keys.OPEN_CASES, case.id)
    else:
        case.summary = "The summary was erased."
        tx.put(case)


def _forget_card(tx: Tx, card: str) -> None:
    tx.do("DEL", keys.set_aside(f"out:{card}"))
