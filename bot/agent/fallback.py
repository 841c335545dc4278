"""Keeps the desk open: the stand-in answers while the provider is failing or the day's tokens are spent.

The switch is a record, so every process knows at once, and a timer rather than a customer tests for recovery.
"""

from dataclasses import dataclass
from datetime import timedelta

from bot import logs, metrics
from bot.agent.desk import AgentDesk
from bot.agent.model import Model, Outage, Prompt, PromptRefused, PromptTooLong, Reply
from bot.agent.stand_in import StandIn
from bot.slack.blocks import notice
from bot.slack.outbox import Post
from bot.tasks import Task
from bot.tools import specs
from shop.storage import keys
from shop.storage.lanes import Lease
from shop.storage.record import Record
from shop.storage.tx import Tx

BUDGET_SPENT = "today’s token budget is spent"
# So that one customer cannot spend the whole shop's budget.
TOKENS_PER_CUSTOMER = 5_000_000
RECENTLY_BACK = keys.mark("model-back")
FIRST_PROBE_SECONDS, LAST_PROBE_SECONDS = 2, 30


class Resting(Record):
    """Exists while the stand-in answers in the provider's place."""

    kind = "resting"

    id: str = "model"
    why: str
    probes: int = 0
    announced: bool = False


def watched_keys(tx: Tx, customer: str) -> list[str]:
    return [Resting.key("model"), keys.tokens(tx.local.date()), _tokens_of(tx, customer)]


async def may_ask(desk: AgentDesk, tx: Tx, customer: str) -> bool:
    """Whether the provider should be asked on this customer's behalf."""
    if not desk.provider or await tx.get(Resting, "model", guard=False) or await _budget_spent(desk, tx):
        return False
    return int(await tx.text(_tokens_of(tx, customer), guard=False) or 0) < TOKENS_PER_CUSTOMER


async def model_for(desk: AgentDesk, tx: Tx, customer: str) -> Model:
    if desk.provider and await may_ask(desk, tx, customer):
        return Dependable(desk, desk.provider)
    if desk.provider and await _budget_spent(desk, tx):
        await _rest(desk, BUDGET_SPENT)
    return StandIn()


def count_tokens(tx: Tx, tokens: int, customer: str = "") -> None:
    if tokens:
        tx.do("INCRBY", keys.tokens(tx.local.date()), tokens)
        tx.on_commit.append(lambda: metrics.TOKENS.inc(tokens))
    if tokens and customer:
        tx.do("INCRBY", _tokens_of(tx, customer), tokens)
        tx.do("EXPIRE", _tokens_of(tx, customer), 24 * 3600)


@dataclass
class Dependable:
    """The provider, with the stand-in behind it. It always answers."""

    desk: AgentDesk
    provider: Model

    async def respond(self, prompt: Prompt) -> Reply:
        try:
            try:
                return await self.provider.respond(prompt)
            except PromptTooLong:
                return await self.provider.respond(_shortened(prompt))
        except PromptRefused as refusal:
            logs.log.warning("the model refused a conversation", cause=str(refusal))
        except Outage as outage:
            metrics.FAILURES.labels("model").inc()
            await _rest(self.desk, str(outage))
        return await StandIn().respond(prompt)


async def _rest(desk: AgentDesk, why: str) -> None:
    async def work(tx: Tx) -> None:
        if await tx.get(Resting, "model"):
            return
        tx.put(resting := Resting(why=why))
        tx.on_commit.append(lambda: logs.log.warning("the stand-in has taken over", cause=why))
        if await tx.text(RECENTLY_BACK):
            # A relapse may be one conversation's doing, so it is tested at once, before staff hear of it.
            Probe().queue(tx)
        else:
            _announce(tx, resting)
            tx.wake(str(Probe()), tx.now + timedelta(seconds=FIRST_PROBE_SECONDS))

    await desk.store.transact(work, [Resting.key("model"), RECENTLY_BACK])


def _announce(tx: Tx, resting: Resting) -> None:
    if not resting.announced:
        resting.announced = True
        text = f"⚠️ The model is not answering customers: {resting.why.rstrip('.')}."
        Post(card=notice(f"{text} The built-in menu has taken over; bookings and approvals work.")).queue(tx)


class Probe(Task):
    async def run(self, desk: AgentDesk, lease: Lease) -> None:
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
                tx.do("SET", RECENTLY_BACK, 1, "EX", 900)
                if desk.provider and resting.announced:
                    Post(card=notice("✅ The model is back, and is answering customers again.")).queue(tx)
            elif resting:
                _announce(tx, resting)
                resting.probes += 1
                tx.put(resting)
                wait = min(FIRST_PROBE_SECONDS + resting.probes, LAST_PROBE_SECONDS)
                tx.wake(str(self), tx.now + timedelta(seconds=wait))

        await desk.store.transact(record, lease=lease)

    async def set_aside(self, tx: Tx, cause: str) -> None:
        tx.wake(str(self), tx.now + timedelta(seconds=LAST_PROBE_SECONDS))


def _tokens_of(tx: Tx, customer: str) -> str:
    return keys.mark("tokens", customer, str(tx.local.date()))


async def _budget_spent(desk: AgentDesk, tx: Tx) -> bool:
    return int(await tx.text(keys.tokens(tx.local.date()), guard=False) or 0) >= desk.settings.tokens_per_day


def _shortened(prompt: Prompt) -> Prompt:
    """The instructions and the present turn, without the history."""
    instructions, *rest = prompt.messages
    asked = max((index for index, message in enumerate(rest) if message["role"] == "user"), default=0)
    context = [message for message in rest[:asked][-1:] if message["role"] == "system"]
    return Prompt([instructions, *context, *rest[asked:]], prompt.tools, prompt.user, prompt.scene)
