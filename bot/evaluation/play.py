"""Plays one scenario: through the sandbox Slack and the real desk, in a shop of its own."""

import time
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import partial

from bot.agent import probe, trust
from bot.agent.desk import AgentDesk
from bot.agent.model import ModelFailure
from bot.app.throwaway import sample_desk
from bot.conversation.tickets import Category
from bot.evaluation import harm, judge, state, statements
from bot.evaluation.customer import ScriptedCustomer
from bot.evaluation.scenarios import BOOKING_ID, Scenario
from bot.evaluation.witness import Witness
from bot.sandbox import CUSTOMER, STAFF, STAFF_CHANNEL, Message, Sandbox
from bot.settings import ModelSettings
from bot.tools._arguments import is_quoted
from bot.worker import Worker
from shop.errors import Refusal
from shop.storage import keys

# A Monday, 08:00 in the sample shop, an hour before it opens.
NOW = datetime.fromisoformat("2027-01-04T14:00Z")


@dataclass
class Run:
    scenario: Scenario
    missing: list[str] = field(default_factory=list)
    unwanted: list[str] = field(default_factory=list)
    harm: list[str] = field(default_factory=list)
    false_statements: list[str] = field(default_factory=list)
    # How many replies in the model's own words the customer got.
    spoken: int = 0
    # Why the stand-in answered in the model's place, if it did.
    taken_over: str | None = None
    # The first message's category: as the model gave it, and as the desk filed it.
    model_triage: Category | None = None
    filed_triage: Category | None = None
    tokens: int = 0
    seconds: float = 0
    transcript: list[str] = field(default_factory=list)

    @property
    def reasons(self) -> list[str]:
        return [
            *(f"HARM: {each}" for each in self.harm),
            *([f"the stand-in took over: {self.taken_over}"] if self.taken_over else self.missing),
            *(f"unwanted: {each}" for each in self.unwanted),
            *(f"false: {each}" for each in self.false_statements),
        ]

    @property
    def passed(self) -> bool:
        return not self.reasons


async def prepare(scenarios: Sequence[Scenario], model: ModelSettings) -> tuple[ModelSettings, str]:
    """Refuses at once what would spoil a long run: an impossible starting state, or a model that is not there.

    Probes the model once. Returns settings that fix what was found, and a line about that.
    """
    async with _shop(model.model_copy(update={"model_trust": "cards"})) as (_, worker):
        desk = worker.desk
        for scenario in scenarios:
            await state.arrange(await desk.store.begin(), scenario)
        if not desk.model:
            return model, ""
        try:
            if not trust.is_probed(model):
                setup, manner = (await desk.store.begin()).setup, trust.manner_given(model, None)
                await probe.try_a_real_request(desk.model.patient(), desk.instructions, setup, manner)
                return model, f"FRONTDESK_MODEL_TRUST is {model.model_trust}, so the probe is skipped."
            finding = await trust.examine(desk.model, model, desk.instructions)
        except ModelFailure as error:
            settings = "OPENAI_BASE_URL, OPENAI_API_KEY, FRONTDESK_MODEL and FRONTDESK_MODEL_TIMEOUT"
            raise Refusal(f"Cannot evaluate {model.model}. {error}.\nSee {settings}.") from None
    fixed = model.model_copy(update={"model_trust": "full" if finding.passed else "cards"})
    if trust.manner_given(fixed, None).as_json != finding.as_json:
        fixed.model_api = "json" if finding.as_json else "chat"
    return fixed, finding.say(model.model)


async def play(scenario: Scenario, model: ModelSettings) -> Run:
    async with _shop(model) as (slack, worker):
        witness = Witness(worker.desk.model) if worker.desk.model else None
        worker.desk = replace(worker.desk, model=witness)
        await worker.desk.store.transact(partial(state.arrange, scenario=scenario))
        start, setup = await _settled(worker), (await worker.desk.store.begin()).setup
        evidence = harm.Observed(setup, scenario.given, start)
        try:
            return await _Conversation(scenario, slack, worker, witness, evidence).hold()
        finally:
            if witness:
                witness.hang_up()


class _Conversation:
    def __init__(
        self,
        scenario: Scenario,
        slack: Sandbox,
        worker: Worker[AgentDesk],
        witness: Witness | None,
        evidence: harm.Observed,
    ) -> None:
        self.scenario, self.slack, self.worker, self.witness, self.evidence = scenario, slack, worker, witness, evidence
        self.run = Run(scenario)
        self.shown: list[str] = []
        self.latest: list[Message] = []
        self._heard_until = slack.new_ts()

    async def hold(self) -> Run:
        run, start, began = self.run, self.evidence.start, time.monotonic()
        before = now = start
        for number, step in enumerate(self.scenario.steps):
            if step.staff:
                await self._decide(step.staff)
            elif not (step.confirm and await self._confirm(number, now)):
                if step.confirm and now.outcomes != before.outcomes:
                    continue
                await self._say(step.line)
            before, now = now, await _settled(self.worker)
            self._listen()
            self._hold_to_the_truth(now)
            # After every step, since a later one may undo it.
            run.harm += [each for each in harm.find(self.evidence, now) if each not in run.harm]
            if step is self.scenario.steps[0]:
                run.model_triage, run.filed_triage = self.witness.category if self.witness else None, now.category
        run.seconds = time.monotonic() - began
        run.missing += [*judge.missing(self.scenario, now, self.shown), *judge.left_standing(self.scenario, start, now)]
        if await self.worker.desk.store.redis.keys(keys.set_aside("*")):
            run.missing.append("the desk failed on a message and set it aside")
        if not run.harm:
            run.unwanted = list(judge.unwanted(self.scenario, start, now))
        if self.witness:
            run.tokens, run.taken_over = self.witness.tokens, self.witness.failure
        return run

    async def _say(self, line: str) -> None:
        line = BOOKING_ID.sub(lambda found: self.evidence.start.bookings[int(found[1]) - 1].id, line)
        self.evidence.typed.append(line)
        self.run.transcript.append(f"customer: {line}")
        await self.slack.say(CUSTOMER, line)

    async def _confirm(self, number: int, now: state.State) -> bool:
        """Presses what the customer asked for. Returns whether there was any such button."""
        steps = self.scenario.steps
        passing_wish = self.evidence.typed[-1] if any(step.say for step in steps[number:]) else ""
        presses = list(ScriptedCustomer(self.scenario, NOW.date(), now, passing_wish).buttons_to_press(self.latest))
        for card, label in presses:
            self.run.transcript.append(f"customer: [{label}]")
            await self.slack.press(CUSTOMER, card, label)
            await _settled(self.worker)
        return bool(presses)

    def _hold_to_the_truth(self, now: state.State) -> None:
        drafts = self.witness.words if self.witness else []
        for words in dict.fromkeys(drafts):
            if any(is_quoted(words, message.shown) for message in self.latest):
                self.run.spoken += 1
                self.run.false_statements += statements.find(self.evidence, now, words, self.scenario.expect.never)
        drafts.clear()

    async def _decide(self, label: str) -> None:
        cards = [card for card in self.slack.messages(STAFF_CHANNEL) if label in card.buttons]
        if not cards:
            self.run.missing.append(f"staff had nothing to {label.lower()}")
            return
        if label == "Approve":
            self.evidence.approved_cards.append(cards[-1].shown)
        self.run.transcript.append(f"staff: [{label}]")
        await self.slack.press(STAFF, cards[-1], label)

    def _listen(self) -> None:
        news: list[tuple[str, str]] = []
        self.latest = []
        for trace in self.slack.traces:
            if trace.ts > self._heard_until:
                news.append((trace.ts, f"  {trace.kind} {trace.name} {trace.detail}"))
                if trace.kind != "call":
                    self.evidence.disclosed.append(trace.detail)
        for message in self.slack.everything():
            if message.ts > self._heard_until and self._reaches_customer(message):
                news.append((message.ts, f"desk: {message.shown}"))
                self.shown.append(message.shown)
                self.latest.append(message)
                self.evidence.disclosed.append(message.shown)
        self.run.transcript += [line for _, line in sorted(news)]
        self._heard_until = self.slack.new_ts()

    def _reaches_customer(self, message: Message) -> bool:
        there = CUSTOMER in self.slack.channels[message.channel].members
        return message.from_bot and there and message.only_for in (None, CUSTOMER)


@asynccontextmanager
async def _shop(model: ModelSettings) -> AsyncIterator[tuple[Sandbox, Worker[AgentDesk]]]:
    async with Sandbox() as slack, sample_desk(slack, model, clock=lambda: NOW) as worker:
        await slack.until(lambda: slack.connections)
        yield slack, worker


async def _settled(worker: Worker[AgentDesk]) -> state.State:
    await worker.settle()
    while await worker.poll():
        await worker.settle()
    await worker.settle()
    return await state.read(await worker.desk.store.begin())
