"""Runs one tool call, so that whatever happens it ends in a result that the model can read."""

from functools import partial
from typing import cast

from pydantic import ValidationError
from pydantic_core import to_json

from bot import tools
from bot.agent.desk import AgentDesk
from bot.agent.model import Call
from bot.conversation.memory import HeldCard, remember
from bot.slack.blocks import Card, notice
from bot.tools._base import WAITING, Outcome, Result, Tool, Visit
from shop.errors import NoRoom, Refusal

SENT_BY_DM = Card("I’ve sent you the details in a direct message.")


async def settle(visit: Visit, call: Call, *, scripted: bool) -> Result:
    trace(visit, "call", call.name, call.arguments)
    visit.call_id = call.id
    try:
        result = await _run(visit, _read(call, scripted))
    except Refusal as mistake:
        result = {"error": str(mistake)}
        if scripted:
            await visit.tell(notice("Sorry, I couldn’t make sense of that."))
    trace(visit, "pause" if result.get("status") == WAITING else "result", call.name, as_text(result))
    return result


def made_by(result: Result) -> str:
    """The id of the booking or refund that a write's result is about."""
    return str(result.get("id") or result.get("booking_id") or result.get("refund_id") or "")


def as_text(result: Result) -> str:
    return to_json(result).decode()


def trace(visit: Visit, kind: str, name: str, detail: str) -> None:
    if (desk := cast(AgentDesk, visit.desk)).trace:
        visit.tx.on_commit.append(partial(desk.trace, kind, name, detail))


async def refused(visit: Visit, tool: Tool, refusal: Refusal, *, explain: bool) -> Outcome:
    """The refusal, with other times if the calendar was the trouble. `explain` puts it on the card too."""
    result, reason = {"error": str(refusal)}, notice(str(refusal))
    try:
        other = await tool.alternatives(visit) if isinstance(refusal, NoRoom) else None
    except Refusal:
        other = None
    if other and other.card:
        return Outcome(result | other.result, other.card.after(reason if explain else None), other.essential)
    return Outcome(result, reason if explain else None)


def _read(call: Call, scripted: bool) -> Tool:
    kind = tools.registry().get(call.name)
    if not kind or (kind.button_only and not scripted):
        names = ", ".join(spec["function"]["name"] for spec in tools.specs())
        raise Refusal(f"There is no such tool. There are: {names}.")
    try:
        return kind.model_validate_json(call.arguments)
    except ValidationError as error:
        faults = (f"{'.'.join(map(str, fault['loc']))[:60]}: {fault['msg']}" for fault in error.errors()[:5])
        raise Refusal(f"Bad arguments. {'; '.join(faults)}.") from None


async def _run(visit: Visit, tool: Tool) -> Result:
    turn, fingerprint = visit.turn, f"{tool.name} {tool.fingerprint()}"
    if earlier := turn.written.get(fingerprint):
        return earlier
    try:
        with visit.tx.attempt():
            outcome = await tool.run(visit)
    except Refusal as refusal:
        outcome = await refused(visit, tool, refusal, explain=True)
    if tool.private and visit.place.shared:
        outcome = await _by_dm(visit, tool, outcome)
    if tool.writes and "error" not in outcome.result:
        # An earlier result about the same record no longer holds, so it must not be handed out again.
        made = made_by(outcome.result)
        turn.written = {call: result for call, result in turn.written.items() if not made or made_by(result) != made}
        turn.written[fingerprint] = outcome.result
        remember(visit.thread.writes, fingerprint)
    if "bookings" not in tool.answers:
        visit.thread.last_made = made_by(outcome.result)
    turn.told |= outcome.told
    if outcome.card or outcome.told:
        turn.cards = [
            held
            for held in turn.cards
            if held.card != outcome.card and (held.topic != tool.card_topic() or held.step == turn.steps)
        ]
    if outcome.card:
        turn.cards.append(
            HeldCard(card=outcome.card, topic=tool.card_topic(), step=turn.steps, essential=outcome.essential)
        )
    return outcome.result


async def _by_dm(visit: Visit, tool: Tool, outcome: Outcome) -> Outcome:
    """Sends the details privately, and leaves the thread and the model with none of them."""
    if outcome.card:
        await visit.tell(outcome.card, privately=True)
    gist = (
        {"error": "Refused."}
        if "error" in outcome.result
        else {"status": outcome.result.get("status") if tool.writes else "ok"}
    )
    return Outcome(gist | {"note": "The details went to the customer by DM."}, SENT_BY_DM, essential=True)
