"""Gets the next reply, outside any transaction: from the model, with its words checked, or from the stand-in."""

from dataclasses import dataclass, replace

from bot.agent import context, outages, prompt, slips, stand_in, trust, word_check
from bot.agent.desk import AgentVisit, Model
from bot.agent.model import ModelFailure, Prompt, PromptRefused, PromptTooLong, Reply
from bot.agent.word_check import Checked
from bot.conversation.tickets import Triage
from bot.tools._arguments import MOST_SERVICES_LISTED

MESSAGES_FOR_THE_JUDGE = 3


@dataclass(frozen=True)
class Answer:
    reply: Reply
    trusted: bool = True
    # None if the reply's words were not checked, and so cannot be posted.
    checked: Checked | None = None

    @property
    def tokens(self) -> int:
        return self.reply.tokens + (self.checked.tokens if self.checked else 0)

    @property
    def triage(self) -> Triage | None:
        category = self.checked and self.checked.category
        triage = self.reply.triage or (Triage.of(category) if category else None)
        # A small model takes many a plain refund for a disputed charge, and each would be an alarm for staff.
        only_refunds = {call.name for call in self.reply.calls} == {"refund_order"}
        if triage and triage.category == "billing" and only_refunds and not self.trusted:
            return Triage.of("refund", triage.summary)
        return triage


async def ask(visit: AgentVisit) -> Answer:
    desk = visit.desk
    # Reaching a person must not depend on a model's consent, or on its being up.
    if desk.model and not stand_in.only_wants_a_person(visit.said) and await outages.may_ask_for(visit):
        try:
            return await _ask_model(desk.model, visit)
        except ModelFailure as failure:
            await outages.report(desk, failure)
    return Answer(await stand_in.respond(visit))


async def _ask_model(model: Model, visit: AgentVisit) -> Answer:
    manner = await trust.manner_of(visit.desk, visit.tx)
    reply = await _respond(model, await prompt.for_visit(visit, manner))
    if manner.as_json and len(visit.tx.setup.services) <= MOST_SERVICES_LISTED:
        reply = slips.with_ids(reply, visit.tx.setup)
    if not manner.trusted or not reply.text.strip() or (reply.calls and not reply.done):
        return Answer(reply, manner.trusted)
    evidence, said = await word_check.evidence_for(visit), visit.thread.customer_messages()[-MESSAGES_FOR_THE_JUDGE:]
    try:
        return Answer(reply, checked=await word_check.check(model, evidence, context.now(visit), said, reply.text))
    except PromptRefused as refusal:
        await outages.report(visit.desk, refusal)
        return Answer(reply)


async def _respond(model: Model, request: Prompt) -> Reply:
    try:
        return await model.respond(request)
    except PromptTooLong:
        return await model.respond(replace(request, messages=prompt.shortened(request.messages)))
