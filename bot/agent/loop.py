"""The agent loop. The model interprets; the shop decides; the desk speaks."""

from functools import partial

from bot import logs, metrics
from bot.agent import calls, outages, stand_in, triage, word_check
from bot.agent.asking import Answer, ask
from bot.agent.desk import AgentVisit
from bot.agent.model import Reply
from bot.agent.turn import Turn, call_a_person, conclude, leave_to_staff, silenced
from bot.cards import choices
from bot.conversation.memory import MENU_RAN, HeldCard

MAX_STEPS = 8
NOT_SENT = "Your words beside that call were not sent. Say whatever of them still matters."
GARBLED = "Your last reply was cut off or empty, and was discarded. Try again, briefly."
OVERTAKEN = "The records changed while you wrote, so your reply was not sent. Look at the context again."
WITHHELD = "Your words were not sent. The customer was shown cards in their place."


async def converse(turn: Turn) -> None:
    while True:
        visit = await turn.look()
        answer = None if await silenced(visit) or visit.turn.steps >= MAX_STEPS else await ask(visit)
        if await turn.step(partial(act, answer)):
            return


async def act(answer: Answer | None, visit: AgentVisit) -> bool:
    """Does what the model asks, inside the step's transaction. Returns whether the turn is over."""
    outages.count_tokens(visit.tx, answer.tokens if answer else 0, visit.customer)
    if await silenced(visit):
        return await leave_to_staff(visit)
    if visit.turn.steps >= MAX_STEPS:
        return await _give_up(visit)
    if not answer:
        return False
    if answer.reply.scripted:
        return await perform(answer.reply, visit)
    objection = await _objection(answer, visit)
    await triage.take(visit, answer.triage)
    visit.turn.correction = None
    return await (_run_calls if answer.reply.calls else _say)(answer, objection, visit)


async def perform(reply: Reply, visit: AgentVisit, *, trusted: bool = True) -> bool:
    """A button's call, or the stand-in's. Memory gets plain text: providers may refuse calls they did not make."""
    for call in reply.calls:
        result = await calls.settle(visit, call, scripted=True, trusted=trusted)
        visit.thread.note(f"{MENU_RAN}{call.name} {calls.as_text(result)}")
    return await conclude(visit, reply.text)


async def _objection(answer: Answer, visit: AgentVisit) -> str | None:
    """Why the reply's words may not be posted. The records are read under guard, so a late decision counts."""
    if not answer.checked:
        return WITHHELD
    if answer.checked.evidence != await word_check.evidence_for(visit):
        return OVERTAKEN
    return answer.checked.objection


async def _run_calls(answer: Answer, objection: str | None, visit: AgentVisit) -> bool:
    reply, turn = answer.reply, visit.turn
    visit.more_asked = not reply.done
    in_circles = all(f"{call.name} {call.arguments}" in turn.called for call in reply.calls)
    turn.called += [f"{call.name} {call.arguments}" for call in reply.calls]
    # Words beside a call were written before its result, so they never go out beside a receipt.
    results = await calls.settle_all(visit, reply, trusted=answer.trusted)
    words = reply.text if not objection and not turn.told else ""
    shown = turn.told or bool(turn.cards)
    if not answer.trusted:
        # It could add nothing to a refusal's card, so it is asked again only for more, or to mend its arguments.
        unreadable = any(calls.is_mistake(result) for result in results)
        if in_circles or (reply.done and not unreadable):
            return await (conclude(visit) if shown else _in_place_of_words(visit, trusted=False))
        return False
    failed = reply.garbled or any("error" in result for result in results)
    if reply.done and shown and not failed and words == reply.text:
        return await conclude(visit, words)
    turn.correction = NOT_SENT if reply.text else None
    return False


async def _say(answer: Answer, objection: str | None, visit: AgentVisit) -> bool:
    reply, turn = answer.reply, visit.turn
    if not objection:
        visit.thread.messages.append(reply.message)
        return await conclude(visit, reply.text, all_cards=False)
    if not reply.text.strip() and not reply.garbled and (turn.told or turn.cards):
        return await conclude(visit)
    if objection == OVERTAKEN:
        turn.correction = OVERTAKEN
        return False
    if (answer.checked or not reply.text.strip()) and not turn.corrected:
        turn.corrected = True
        draft = f"You drafted: {reply.text[:600]!r}. It was not sent. {objection} Write it again."
        turn.correction = draft if answer.checked else GARBLED
        return False
    visit.thread.note(WITHHELD)
    return await _in_place_of_words(visit, trusted=answer.trusted)


async def _in_place_of_words(visit: AgentVisit, *, trusted: bool) -> bool:
    """The cards so far, or those that the stand-in would show, or else a way to a person."""
    if visit.turn.told or visit.turn.cards or not visit.said:
        if visit.said:
            visit.turn.cards.append(HeldCard(card=choices.anything_else(visit.customer)))
        return await conclude(visit)
    if reply := await stand_in.if_understood(visit):
        return await perform(reply, visit, trusted=False)
    if not trusted:
        return await perform(stand_in.CANNOT_ANSWER, visit)
    await conclude(visit)
    await call_a_person(visit, "I can’t answer that from the shop’s records.")
    return True


async def _give_up(visit: AgentVisit) -> bool:
    reference = logs.new_reference()

    def report() -> None:
        metrics.FAILURES.labels("step_limit").inc()
        logs.log.warning("the model ran out of steps", reference=reference, thread=visit.place.key)

    visit.tx.on_commit.append(report)
    await conclude(visit)
    await call_a_person(visit, f"Sorry, I couldn’t finish that (reference {reference}).")
    return True
