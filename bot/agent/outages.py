"""Keeps the desk open: the stand-in answers while the provider is failing or the day's tokens are spent.

The switch is a record, so every process knows at once, and a timer rather than a customer tests for recovery.
"""

from datetime import timedelta

from bot import logs, metrics
from bot.agent import probe, trust
from bot.agent.desk import AgentDesk, AgentVisit
from bot.agent.model import ModelFailure, Outage
from bot.cards import answers
from bot.tasks import Task
from shop.storage import keys
from shop.storage.lanes import Lease
from shop.storage.record import Record
from shop.storage.tx import Tx

BUDGET_SPENT = "today’s token budget is spent"
# So that one customer cannot spend the whole shop's budget.
TOKENS_PER_CUSTOMER = 5_000_000
RECENTLY_BACK = keys.mark("model-back")
FIRST_PROBE_SECONDS, LAST_PROBE_SECONDS = 2, 30
REFUSALS = keys.mark("model-refusals")
# One refusal may be a content filter's doing. This many within the hour are worth a look.
REFUSALS_TO_REPORT, REFUSALS_COUNTED_FOR = 3, timedelta(hours=1)


class ModelAway(Record):
    """Exists while the stand-in answers in the provider's place."""

    kind = "resting"

    id: str = "model"
    why: str
    probes: int = 0
    announced: bool = False


def watched_keys(tx: Tx, customer: str) -> list[str]:
    return [ModelAway.key("model"), keys.tokens(tx.local.date()), _tokens_of(tx, customer), trust.Standing.key("model")]


async def may_ask(desk: AgentDesk, tx: Tx, customer: str) -> bool:
    """Whether the provider should be asked on this customer's behalf."""
    if not desk.model or await tx.get(ModelAway, "model", guard=False) or await _budget_spent(desk, tx):
        return False
    return int(await tx.text(_tokens_of(tx, customer), guard=False) or 0) < TOKENS_PER_CUSTOMER


async def may_ask_for(visit: AgentVisit) -> bool:
    """The same, outside a transaction: staff are told if the budget is why not."""
    if await _budget_spent(visit.desk, visit.tx):
        await _step_aside(visit.desk, BUDGET_SPENT)
    return await may_ask(visit.desk, visit.tx, visit.customer)


def count_tokens(tx: Tx, tokens: int, customer: str = "") -> None:
    if tokens:
        tx.do("INCRBY", keys.tokens(tx.local.date()), tokens)
        tx.on_commit.append(lambda: metrics.TOKENS.inc(tokens))
    if tokens and customer:
        tx.do("INCRBY", _tokens_of(tx, customer), tokens)
        tx.do("EXPIRE", _tokens_of(tx, customer), 24 * 3600)


async def report(desk: AgentDesk, failure: ModelFailure) -> None:
    if isinstance(failure, Outage):
        metrics.FAILURES.labels("model").inc()
        await _step_aside(desk, str(failure))
        return
    logs.log.warning("the model refused a conversation", cause=str(failure))

    async def count(tx: Tx) -> None:
        refusals = int(await tx.text(REFUSALS) or 0) + 1
        if refusals <= REFUSALS_TO_REPORT:
            tx.set_text(REFUSALS, str(refusals), REFUSALS_COUNTED_FOR)
        if refusals == REFUSALS_TO_REPORT:
            text = f"⚠️ The model keeps refusing conversations: {str(failure).rstrip('.')}."
            answers.tell_staff(tx, f"{text} Those customers get the built-in menu. `frontdesk doctor` may say why.")

    await desk.store.transact(count, [REFUSALS])


async def _step_aside(desk: AgentDesk, why: str) -> None:
    async def work(tx: Tx) -> None:
        if await tx.get(ModelAway, "model"):
            return
        tx.put(away := ModelAway(why=why))
        tx.on_commit.append(lambda: logs.log.warning("the stand-in has taken over", cause=why))
        if await tx.text(RECENTLY_BACK):
            # A relapse may be one conversation's doing, so it is tested at once, before staff hear of it.
            Probe().queue(tx)
        else:
            _announce(tx, away)
            tx.wake(str(Probe()), tx.now + timedelta(seconds=FIRST_PROBE_SECONDS))

    await desk.store.transact(work, [ModelAway.key("model"), RECENTLY_BACK])


def _announce(tx: Tx, away: ModelAway) -> None:
    if not away.announced:
        away.announced = True
        text = f"⚠️ The model is not answering customers: {away.why.rstrip('.')}."
        answers.tell_staff(tx, f"{text} The built-in menu has taken over; bookings and approvals work.")


class Probe(Task):
    """Tests whether the model is back."""

    async def run(self, desk: AgentDesk, lease: Lease) -> None:
        now = await desk.store.begin()
        healthy, tokens = not await _budget_spent(desk, now), 0
        if healthy and desk.model:
            try:
                manner = await trust.manner_of(desk, now)
                tokens = await probe.try_a_real_request(desk.model, desk.instructions, now.setup, manner)
            except ModelFailure:
                healthy = False

        async def record(tx: Tx) -> None:
            count_tokens(tx, tokens)
            tx.finish()
            away = await tx.get(ModelAway, "model")
            if away and healthy:
                tx.delete(away)
                tx.do("SET", RECENTLY_BACK, 1, "EX", 900)
                if desk.model and away.announced:
                    answers.tell_staff(tx, "✅ The model is back, and is answering customers again.")
            elif away:
                _announce(tx, away)
                away.probes += 1
                tx.put(away)
                wait = min(FIRST_PROBE_SECONDS + away.probes, LAST_PROBE_SECONDS)
                tx.wake(str(self), tx.now + timedelta(seconds=wait))

        await desk.store.transact(record, lease=lease)

    async def set_aside(self, tx: Tx, cause: str) -> None:
        tx.wake(str(self), tx.now + timedelta(seconds=LAST_PROBE_SECONDS))


def _tokens_of(tx: Tx, customer: str) -> str:
    return keys.mark("tokens", customer, str(tx.local.date()))


async def _budget_spent(desk: AgentDesk, tx: Tx) -> bool:
    return int(await tx.text(keys.tokens(tx.local.date()), guard=False) or 0) >= desk.settings.tokens_per_day
