"""How far a model is trusted, and how it is asked: by the settings, or else by what the probe found."""

from datetime import timedelta
from hashlib import sha256

from pydantic import BaseModel

from bot import logs, metrics
from bot.agent import probe
from bot.agent.desk import AgentDesk, Model
from bot.agent.model import OPENAI_MODEL, ModelFailure
from bot.agent.prompt import Manner
from bot.cards import answers
from bot.settings import ModelSettings
from bot.tasks import Task
from shop.storage.lanes import Lease
from shop.storage.record import Record
from shop.storage.tx import Tx

RETRY_AFTER = timedelta(minutes=1)
MOST_KEPT = 10


class ProbeResult(BaseModel):
    as_json: bool
    actions: probe.Score
    # None if its actions had already ruled it out.
    verdicts: probe.Score | None = None

    @property
    def passed(self) -> bool:
        return self.actions.perfect and bool(self.verdicts and self.verdicts.perfect)

    def say(self, model: str) -> str:
        route = "JSON" if self.as_json else "tool calls"
        judged = f" and judged {self.verdicts} replies" if self.verdicts else ""
        scores = f"It chose {self.actions} actions{judged} correctly, by {route}."
        if self.passed:
            return f"{model} passed the probe, and is trusted in full. {scores} Its words are still checked."
        return f"{model} did not pass the probe, so customers see only cards, and confirm each change. {scores}"


class Standing(Record):
    """What the probe found, for each model and set of instructions that it has tried."""

    kind = "standing"

    id: str = "model"
    findings: dict[str, ProbeResult] = {}


def is_probed(settings: ModelSettings) -> bool:
    return settings.has_model and settings.model_trust == "auto"


def key_for(settings: ModelSettings, instructions: str) -> str:
    what = (settings.model, settings.openai_base_url, settings.model_api, instructions, probe.VERSION)
    return sha256(repr(what).encode()).hexdigest()[:16]


async def finding_for(settings: ModelSettings, instructions: str, tx: Tx) -> ProbeResult | None:
    standing = await tx.get(Standing, "model", guard=False) if is_probed(settings) else None
    return standing.findings.get(key_for(settings, instructions)) if standing else None


async def manner_of(desk: AgentDesk, tx: Tx) -> Manner:
    return manner_given(desk.settings, await finding_for(desk.settings, desk.instructions, tx))


def manner_given(settings: ModelSettings, finding: ProbeResult | None) -> Manner:
    if finding:
        return Manner(as_json=finding.as_json, trusted=finding.passed)
    trusted = settings.model_trust == "full"
    if settings.model_api != "auto":
        return Manner(as_json=settings.model_api == "json", trusted=trusted)
    return Manner(as_json=not trusted and not OPENAI_MODEL.match(settings.model), trusted=trusted)


async def examine(model: Model, settings: ModelSettings, instructions: str) -> ProbeResult:
    """Tries the likelier route, and the other too if the model is lost on that one."""
    model, as_json = model.patient(), manner_given(settings, None).as_json
    if settings.model_api == "auto":
        as_json, actions = await _better_route(model, instructions, as_json)
    else:
        actions = await probe.try_actions(model, instructions, as_json=as_json)
    verdicts = await probe.try_verdicts(model) if actions.perfect else None
    return ProbeResult(as_json=as_json, actions=actions, verdicts=verdicts)


async def _better_route(model: Model, instructions: str, likelier: bool) -> tuple[bool, probe.Score]:
    scores: dict[bool, probe.Score] = {}
    refused = False
    for as_json in (likelier, not likelier):
        try:
            scores[as_json] = await probe.try_actions(model, instructions, as_json=as_json)
        except ModelFailure as failure:
            # An outage says nothing about the model, so no finding may rest on one.
            if not failure.server_said or refused:
                raise
            refused = True
        if as_json in scores and scores[as_json].usable:
            return as_json, scores[as_json]
    return max(scores.items(), key=lambda item: item[1].right)


async def store(desk: AgentDesk, tx: Tx, finding: ProbeResult) -> None:
    standing = await tx.get(Standing, "model") or Standing()
    earlier = list(standing.findings.items())[1 - MOST_KEPT :]
    standing.findings = dict(earlier) | {key_for(desk.settings, desk.instructions): finding}
    tx.put(standing)


async def schedule(desk: AgentDesk, tx: Tx) -> None:
    if is_probed(desk.settings) and not await finding_for(desk.settings, desk.instructions, tx):
        ExamineModel().queue(tx)


class ExamineModel(Task):
    """Until it has run, the model is asked as one that is not trusted."""

    async def run(self, desk: AgentDesk, lease: Lease) -> None:
        if not desk.model or not is_probed(desk.settings):
            return
        if await finding_for(desk.settings, desk.instructions, await desk.store.begin()):
            return
        try:
            finding = await examine(desk.model, desk.settings, desk.instructions)
        except ModelFailure as failure:
            metrics.FAILURES.labels("model").inc()
            logs.log.warning("the model could not be probed", cause=str(failure))
            finding = None

        async def record(tx: Tx) -> None:
            tx.finish()
            if finding:
                await store(desk, tx, finding)
                answers.tell_staff(tx, f"🔎 {finding.say(desk.settings.model)}")
            else:
                tx.wake(str(self), tx.now + RETRY_AFTER)

        await desk.store.transact(record, lease=lease)
