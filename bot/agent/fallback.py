"""Keeps the desk open: the stand-in answers while the provider is failing or the day's tokens are spent.

The switch is a record, so every process knows at once, and a timer rather than a customer tests for recovery.
"""

from datetime import timedelta

from bot import logs, metrics
from bot.agent.model import Outage, Prompt, PromptRefused, PromptTooLong, Reply
from bot.agent.stand_in import StandIn
from bot.desk import Desk
from bot.slack.blocks import notice
from bot.slack.outbox import Post
from bot.tasks import Task
from bot.tools import specs
from shop.storage import keys
from shop.storage.lanes import Lease
from shop.storage.record import Record
from shop.storage.tx import Tx

BUDGET_SPENT = "today’s token budget is spent"
RELAPSES = keys.mark("relapses")
FIRST_PROBE_SECONDS, LAST_PROBE_SECONDS = 2, 30


class Resting(Record):
    """Exists while the stand-in answers in the provider's place."""

    kind = "resting"

    id: str = "model"
    why: str
    probes: int = 0


def watched_keys(tx: Tx) -> list[str]:
    return [Resting.key("model"), keys.tokens(tx.local.date())]


async def why_resting(desk: Desk, tx: Tx) -> str | None:
    if not desk.provider:
        return None
    if resting := await tx.get(Resting, "model", guard=False):
        return resting.why
    return BUDGET_SPENT if await _budget_spent(desk, tx) else None


def count_tokens(tx: Tx, tokens: int) -> None:
    if tokens:
        tx.do("INCRBY", keys.tokens(tx.local.date()), tokens)
        tx.on_commit.append(lambda: metrics.TOKENS.inc(tokens))


class Dependable:
    """The model for one turn. It always answers."""

    def __init__(self, desk: Desk, resting: str | None) -> None:
        self.desk = desk
        self.resting = resting

    async def respond(self, prompt: Prompt) -> Reply:
        if self.desk.provider and not self.resting:
            try:
                try:
                    return await self.desk.provider.respond(prompt)
                except PromptTooLong:
                    return await self.desk.provider.respond(_shortened(prompt))
            except PromptRefused as refusal:
                logs.log.warning("the model refused a conversation", cause=str(refusal))
            except Outage as outage:
                metrics.FAILURES.labels("model").inc()
                self.resting = str(outage)
        if self.resting:
            await self.desk.store.transact(self._rest, [Resting.key("model")])
        return await StandIn().respond(prompt)

    async def _rest(self, tx: Tx) -> None:
        if self.resting and not await tx.get(Resting, "model"):
            tx.put(Resting(why=self.resting))
            # A provider that passes the probe and then fails customers must not fill the staff channel.
            relapses = int(await tx.text(RELAPSES) or 0)
            tx.do("INCR", RELAPSES)
            tx.do("EXPIRE", RELAPSES, 900, "NX")
            tx.wake(str(Probe()), tx.now + timedelta(seconds=min(FIRST_PROBE_SECONDS * 2**relapses, 300)))
            text = f"⚠️ The model is not answering customers: {self.resting.rstrip('.')}."
            Post(card=notice(f"{text} The built-in menu has taken over; bookings and approvals work.")).queue(tx)
            tx.on_commit.append(lambda: logs.log.warning("the stand-in has taken over", cause=self.resting))


class Probe(Task):
    async def run(self, desk: Desk, lease: Lease) -> None:
        healthy, tokens = True, 0
        if await _budget_spent(desk, await desk.store.begin()):
            healthy = False
        elif desk.provider:
            try:
                greeting = Prompt([{"role": "user", "content": "Say hello."}], specs(), user="probe")
                tokens = (await desk.provider.respond(greeting)).tokens
            except (Outage, PromptRefused):
                healthy = False

        async def record(tx: Tx) -> None:
            count_tokens(tx, tokens)
            tx.finish()
            resting = await tx.get(Resting, "model")
            if resting and healthy:
                tx.delete(resting)
                if desk.provider:
                    Post(card=notice("✅ The model is back, and is answering customers again.")).queue(tx)
            elif resting:
                resting.probes += 1
                tx.put(resting)
                wait = min(FIRST_PROBE_SECONDS + resting.probes, LAST_PROBE_SECONDS)
                tx.wake(str(self), tx.now + timedelta(seconds=wait))

        await desk.store.transact(record, lease=lease)

    async def set_aside(self, tx: Tx, cause: str) -> None:
        tx.wake(str(self), tx.now + timedelta(seconds=LAST_PROBE_SECONDS))


async def _budget_spent(desk: Desk, tx: Tx) -> bool:
    return int(await tx.text(keys.tokens(tx.local.date()), guard=False) or 0) >= desk.settings.tokens_per_day


def _shortened(prompt: Prompt) -> Prompt:
    """The instructions and the present turn, without the history."""
    instructions, *rest = prompt.messages
    asked = max((index for index, message in enumerate(rest) if message["role"] == "user"), default=0)
    context = [message for message in rest[:asked][-1:] if message["role"] == "system"]
    return Prompt([instructions, *context, *rest[asked:]], prompt.tools, prompt.user, prompt.scene)
