"""Runs one tool call, so that whatever happens it ends in a result that the model can read."""

from contextlib import suppress
from functools import partial

from pydantic import ValidationError
from pydantic_core import to_json

from bot import tools
from bot.agent import own_words, slips
from bot.agent.desk import AgentVisit
from bot.agent.model import Reply, ToolCall
from bot.agent.padding import is_padding
from bot.cards import answers, priced
from bot.conversation.memory import HeldCard, Thread, remember
from bot.tools._base import WAITING, Outcome, Result, Tool, Visit
from bot.tools.confirm import Confirm
from bot.tools.list_bookings import ListBookings
from shop import bookings
from shop.errors import NoRoom, Refusal
from shop.storage.tx import Tx

# The call could not be read, so the customer has no card about it.
MISTAKE = {"customer_was_told": False}


class _AskedTwice(Refusal):
    """One turn holds the same write twice."""


class _HasEffects(Exception):
    """Undoes what a tool did without the customer's press."""


async def settle_all(visit: AgentVisit, reply: Reply, *, trusted: bool) -> list[Result]:
    """Runs a model's calls, and stores them with their results."""
    visit.thread.messages.append(reply.message)
    results: list[Result] = []
    booked_work = [each.plan.quote.service_ids for each in await bookings.open_for(visit.tx, visit.customer)]
    for call in reply.calls:
        if not trusted and is_padding(call, reply.calls, booked_work):
            results.append({"skipped": True})
        else:
            meant = call if trusted else slips.mended(call, reply, visit)
            results.append(await settle(visit, meant, scripted=False, trusted=trusted))
        visit.thread.messages.append({"role": "tool", "tool_call_id": call.id, "content": as_text(results[-1])})
    if not trusted and not visit.turn.steps and slips.leaves_facts_out(reply, visit):
        await settle(visit, ToolCall("desk", "show_facts", "{}"), scripted=True, trusted=False)
    return results


async def settle(visit: AgentVisit, call: ToolCall, *, scripted: bool, trusted: bool) -> Result:
    """Unless the caller is `trusted`, a write becomes a card that asks the customer."""
    trace(visit, "call", call.name, call.arguments)
    visit.call_id, visit.by_button = call.id, scripted and not visit.said
    try:
        tool = _read(call, scripted)
        if not trusted and not scripted:
            tool = await own_words.only(visit, tool)
    except Refusal as mistake:
        result = {"error": str(mistake), **MISTAKE}
        if scripted:
            await visit.tell(answers.NO_SENSE)
    else:
        result = await _run(
            visit, tool, ask_first=visit.turn.ask_first or not trusted, unproven=not (trusted or scripted)
        )
    trace(visit, "pause" if result.get("status") == WAITING else "result", call.name, as_text(result))
    return result


def is_mistake(result: Result) -> bool:
    return MISTAKE.items() <= result.items()


def made_by(result: Result) -> str:
    """The id of the booking or refund that a write's result is about."""
    return str(result.get("id") or result.get("booking_id") or result.get("refund_id") or "")


def as_text(result: Result) -> str:
    return to_json(result).decode()


def trace(visit: AgentVisit, kind: str, name: str, detail: str) -> None:
    if visit.desk.trace:
        visit.tx.on_commit.append(partial(visit.desk.trace, kind, name, detail))


async def refused(visit: Visit, tool: Tool, refusal: Refusal, *, explain: bool) -> Outcome:
    """The refusal, with other times if the calendar was the trouble. `explain` puts it on the card too."""
    result, reason = {"error": str(refusal)}, answers.text(str(refusal)) if explain else None
    try:
        other = await tool.alternatives(visit) if isinstance(refusal, NoRoom) else None
    except Refusal:
        other = None
    if other and other.card:
        return Outcome(result | other.result, other.card.after(reason), other.essential)
    return Outcome(result, reason)


def _read(call: ToolCall, scripted: bool) -> Tool:
    kind = tools.registry().get(call.name)
    if not kind or (kind.button_only and not scripted):
        names = ", ".join(tool.name for tool in tools.offered(cards_only=False))
        raise Refusal(f"There is no such tool. There are: {names}.")
    try:
        return kind.model_validate_json(call.arguments)
    except ValidationError as error:
        faults = (f"{'.'.join(map(str, fault['loc']))[:60]}: {fault['msg']}" for fault in error.errors()[:5])
        raise Refusal(f"Bad arguments. {'; '.join(faults)}.") from None


async def _run(visit: Visit, asked: Tool, *, ask_first: bool, unproven: bool) -> Result:
    """With `ask_first`, a write becomes a confirm card. An `unproven` model's words stay off a refusal's card."""
    tool, fingerprint, known_here = asked, "", list(visit.thread.bookings)
    try:
        with visit.tx.attempt():
            tool = await tool.resolve(visit)
            if tool.writes:
                fingerprint = _fingerprint(tool)
                if earlier := _done_already(visit, tool, fingerprint):
                    return earlier
            outcome = await (_run_if_harmless(visit, tool) if ask_first else tool.run(visit))
    except Refusal as refusal:
        if unproven and await own_words.are_repeated(visit, asked, refusal):
            return {"error": str(refusal), **MISTAKE}
        # A trusted model is asked again, and may only have stuttered.
        outcome = await refused(visit, tool, refusal, explain=unproven or not isinstance(refusal, _AskedTwice))
    secret = await _called(tool).is_about_a_secret(visit)
    if secret:
        visit.thread.bookings = known_here
    if (secret or asked.is_private() or tool.is_private() or outcome.private) and visit.place.shared:
        outcome = await _by_dm(visit, tool, outcome)
    if fingerprint and "error" not in outcome.result and not outcome.asks:
        _note_write(visit, fingerprint, outcome.result)
    if not isinstance(tool, ListBookings):
        visit.thread.last_made = made_by(outcome.result)
    _hold_card(visit, tool, outcome)
    return outcome.result


async def _run_if_harmless(visit: Visit, tool: Tool) -> Outcome:
    """Goes by what a tool does, since a custom one need not say that it writes."""
    if tool.button_only and (isinstance(tool, Confirm) or not tool.writes):
        return await tool.run(visit)
    if not tool.writes:
        before, told = _effects(visit.tx), visit.turn.told
        with suppress(_HasEffects), visit.tx.attempt():
            outcome = await tool.run(visit)
            if _effects(visit.tx) != before:
                raise _HasEffects
            return outcome
        visit.turn.told = told
    return await Confirm.of(tool).run(visit)


def _called(tool: Tool) -> Tool:
    with suppress(Refusal):
        return tool.call if isinstance(tool, Confirm) else tool
    return tool


def _effects(tx: Tx) -> tuple[list[list[str]], int]:
    harmless = (Thread.key(""), *priced.KEYS)
    return [command for command in tx.commands() if not command[1].startswith(harmless)], len(tx.pushes)


def _fingerprint(tool: Tool) -> str:
    call = tool.call if isinstance(tool, Confirm) else tool
    return f"{call.name} {call.fingerprint()}"


def _done_already(visit: Visit, tool: Tool, fingerprint: str) -> Result | None:
    """The same write twice in a turn runs once."""
    earlier = visit.turn.written.get(fingerprint)
    is_repeat = fingerprint in visit.asked_in_this_reply or bool(earlier and made_by(earlier))
    if is_repeat and (error := tool.repeated()):
        raise _AskedTwice(error)
    visit.asked_in_this_reply.add(fingerprint)
    return earlier


def _note_write(visit: Visit, fingerprint: str, result: Result) -> None:
    # An earlier result about the same record no longer holds, so it must not be handed out again.
    made, turn = made_by(result), visit.turn
    turn.written = {call: earlier for call, earlier in turn.written.items() if not made or made_by(earlier) != made}
    turn.written[fingerprint] = result
    remember(visit.thread.writes, fingerprint)


def _hold_card(visit: Visit, tool: Tool, outcome: Outcome) -> None:
    # A question stands until it is answered, whatever else the turn shows.
    turn, topic = visit.turn, str(outcome.card) if outcome.asks else tool.card_topic()
    turn.told |= outcome.told
    if outcome.card or outcome.told:
        turn.cards = [
            held
            for held in turn.cards
            if held.card != outcome.card and (held.topic != topic or held.step == turn.steps)
        ]
    if outcome.card:
        turn.cards.append(HeldCard(card=outcome.card, topic=topic, step=turn.steps, essential=outcome.essential))


async def _by_dm(visit: Visit, tool: Tool, outcome: Outcome) -> Outcome:
    """Sends the details privately, and leaves the thread and the model with none of them."""
    if outcome.card:
        await visit.tell(outcome.card, privately=True)
    gist = (
        {"error": "Refused."}
        if "error" in outcome.result
        else {"status": outcome.result.get("status") if tool.writes or outcome.asks else "ok"}
    )
    result = gist | {"note": "The details went to the customer by DM."}
    return Outcome(result, answers.SENT_BY_DM, essential=True, asks=outcome.asks)
