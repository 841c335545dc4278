"""The agent loop. The model proposes; the shop decides."""

from functools import partial

from bot import logs, metrics, tools
from bot.agent import calls, fallback, intents, prompt, records
from bot.agent.model import Model, Reply
from bot.agent.turn import Turn, conclude, hand_over, leave_to_staff, silenced
from bot.conversation.memory import MENU_RAN, HeldCard
from bot.tools._base import Result, Visit

MAX_STEPS = 8
NOT_SENT = "Your words beside that call were not sent. Say whatever of them still matters."
GARBLED = "Your last reply was cut off or empty, and was discarded. Try again, briefly."


async def converse(model: Model, turn: Turn) -> None:
    while True:
        visit = await turn.look()
        if await silenced(visit) or visit.turn.steps >= MAX_STEPS:
            reply = None
        else:
            reply = await model.respond(await prompt.build(visit))
        if await turn.step(partial(act, reply)):
            return


async def act(reply: Reply | None, visit: Visit) -> bool:
    """Does what the reply asks, inside the step's transaction. Returns whether the turn is over."""
    fallback.count_tokens(visit.tx, reply.tokens if reply else 0, visit.customer)
    if await silenced(visit):
        return await leave_to_staff(visit)
    if visit.turn.steps >= MAX_STEPS:
        return await _give_up(visit)
    if not reply:
        return False
    if reply.scripted:
        return await perform(reply, visit)
    return await (_run_calls if reply.calls else _say)(reply, visit)


async def perform(reply: Reply, visit: Visit) -> bool:
    """A button's call, or the stand-in's. Memory gets plain text: providers may refuse calls they did not make."""
    for call in reply.calls:
        result = await calls.settle(visit, call, scripted=True)
        visit.thread.note(f"{MENU_RAN}{call.name} {call.arguments}: {calls.as_text(result)}")
    return await conclude(visit, reply.text)


async def _run_calls(reply: Reply, visit: Visit) -> bool:
    reading = intents.read(visit.said)
    visit.more_asked = reading.several
    visit.thread.messages.append(reply.message)
    results = []
    for call in reply.calls:
        results.append(await calls.settle(visit, call, scripted=False))
        visit.thread.messages.append({"role": "tool", "tool_call_id": call.id, "content": calls.as_text(results[-1])})
    # Words beside a call were written before its result, so they never go out beside a receipt, or unchecked.
    held_back = bool(reply.text) and (visit.turn.told or bool(await records.objection(visit, reply.text)))
    if _answered(reading, reply, results) and (visit.turn.told or visit.turn.cards) and not held_back:
        return await conclude(visit, reply.text)
    visit.turn.correction = NOT_SENT if reply.text else None
    return False


async def _say(reply: Reply, visit: Visit) -> bool:
    turn = visit.turn
    if not reply.text.strip():
        if not reply.garbled and (turn.told or turn.cards):
            return await conclude(visit)
        turn.correction = GARBLED
        return False
    objection = await records.objection(visit, reply.text)
    if not objection:
        visit.thread.messages.append(reply.message)
        return await conclude(visit, reply.text, all_cards=False)
    if not turn.corrected:
        turn.corrected = True
        turn.correction = f"You drafted: {reply.text[:600]!r}. It was not sent. {objection} Write it again."
        return False
    visit.thread.note("Your reply was not sent; the customer was shown the shop’s records instead.")
    if not turn.told and not turn.cards:
        turn.cards.append(HeldCard(card=await records.instead(visit)))
    return await conclude(visit)


async def _give_up(visit: Visit) -> bool:
    reference = logs.new_reference()

    def report() -> None:
        metrics.FAILURES.labels("step_limit").inc()
        logs.log.warning("the model ran out of steps", reference=reference, thread=visit.place.key)

    visit.tx.on_commit.append(report)
    await conclude(visit)
    await hand_over(visit, f"Sorry, I couldn’t finish that (reference {reference}).")
    return True


def _answered(reading: intents.Reading, reply: Reply, results: list[Result]) -> bool:
    """Whether a card answers all that was asked. In any doubt the model is asked again, so nothing is dropped."""
    if len(results) > 1 or "error" in results[0] or reply.garbled or not reading.single:
        return False
    return reading.intent in tools.registry()[reply.calls[0].name].answers
