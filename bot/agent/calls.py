"""Runs one tool call, so that whatever happens it ends in a result that the model can read."""

from functools import partial

from pydantic import ValidationError
from pydantic_core import to_json

from bot import tools
from bot.agent.model import Call
from bot.slack.blocks import Card, notice
from bot.tools._base import Outcome, Result, Tool, Visit
from shop.errors import NoRoom, Refusal

SENT_BY_DM = Card("I’ve sent you the details in a direct message.")


async def settle(visit: Visit, call: Call, *, scripted: bool) -> Result:
    trace(visit, "call", call.name, call.arguments)
    visit.call_id = call.id
    try:
        result = await _run(visit, _read(call, scripted), scripted)
    except Refusal as mistake:
        result = {"error": str(mistake)}
        if scripted:
            visit.turn.card = notice("Sorry, I couldn’t make sense of that.")
    trace(
        visit,
        "pause" if result.get("status") == "waiting for staff" else "result",
        call.name,
        as_text(result),
    )
    return result


def as_text(result: Result) -> str:
    return to_json(result).decode()


def trace(visit: Visit, kind: str, name: str, detail: str) -> None:
    if visit.desk.trace:
        visit.tx.on_commit.append(partial(visit.desk.trace, kind, name, detail))


def written_as(tool: Tool) -> str:
    return f"{tool.name} {tool.fingerprint()}"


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


async def _run(visit: Visit, tool: Tool, scripted: bool) -> Result:
    turn = visit.turn
    if tool.writes and (earlier := turn.written.get(written_as(tool))):
        return earlier
    try:
        with visit.tx.attempt():
            outcome = await tool.run(visit)
    except Refusal as refusal:
        outcome = await refused(visit, tool, refusal, explain=True)
    failed = "error" in outcome.result
    if tool.private and visit.place.shared:
        if outcome.card:
            await visit.tell(outcome.card, privately=True)
        status = {"error": "Refused."} if failed else {"status": outcome.result.get("status") if tool.writes else "ok"}
        outcome = Outcome(status | {"note": "The details went to the customer by DM."}, SENT_BY_DM, essential=True)
    if tool.writes and not failed:
        turn.written[written_as(tool)] = outcome.result
    if outcome.told:
        turn.told, turn.card, turn.card_is_essential = True, None, False
    if outcome.card and (outcome.essential or scripted or not turn.card_is_essential):
        turn.card, turn.card_is_essential = outcome.card, outcome.essential
    return outcome.result
