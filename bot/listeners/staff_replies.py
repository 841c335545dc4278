"""What staff write to a customer: under the conversation's card, or in the customer's own thread."""

from datetime import timedelta

from bot.conversation import cases, relays, rewording
from bot.conversation.cases import ASIDE, Case
from bot.conversation.relays import Relayed
from bot.listeners.heard import Heard
from bot.slack.blocks import notice
from bot.slack.whispers import Whisper
from shop.storage import keys
from shop.storage.tx import Tx

TELL_AGAIN_AFTER = timedelta(minutes=15)


async def in_customers_thread(tx: Tx, heard: Heard, customer: str) -> None:
    case = await cases.current(tx, heard.place)
    case = case or await cases.flag(tx, heard.place, customer, "Staff replied in the customer’s thread.")
    await cases.take_over(tx, case, case.taken_by or heard.user, in_person=True)
    cases.remember_staff(tx, heard.place, heard.text, heard.ts)


async def under_case_card(tx: Tx, heard: Heard, ref: str) -> None:
    case = await Case.by_ref(tx, ref)
    if _is_note(heard):
        return
    if not case or case.status == "closed":
        _whisper(tx, heard, "The customer did not see that: this conversation is closed. Write to them directly.")
    elif case.taken_by != heard.user or not tx.is_staff(heard.user):
        advice = "Press *Take over* on the card, and your replies will be sent."
        _whisper(tx, heard, f"The customer did not see that. {advice}")
    elif not heard.text and not heard.files:
        _whisper(tx, heard, "The customer did not see that: I found no words or files in it to send.")
    else:
        await cases.relay_to_customer(tx, case, heard.user, heard.place, heard.ts, heard.text, heard.files)


async def under_other_card(tx: Tx, heard: Heard) -> None:
    """Staff also talk things over there, so each of them is told once in a while, and not at every reply."""
    told = keys.mark("unheard", heard.place.thread, heard.user)
    if not _is_note(heard) and not await tx.text(told):
        tx.set_text(told, "1", TELL_AGAIN_AFTER)
        _whisper(tx, heard, "The customer did not see that: replies here stay among staff. Write to them directly.")


async def revised_under_case_card(tx: Tx, heard: Heard) -> None:
    """What was never sent stays unsent. A reply that is edited into a note is taken back."""
    if relayed := await tx.get(Relayed, relays.id_of(heard.user, heard.ts), guard=False):
        text = "" if _is_note(heard) else heard.text
        relays.revise(tx, relayed, relays.for_customer(heard.user, text, edited=True))
        await rewording.of_staff(tx, relayed.to, heard.ts, text)
        if set(heard.former_files) - set(heard.files):
            _whisper(tx, heard, "The customer still has the file that came with that message.")
    elif not (heard.deleted or _is_note(heard)):
        _whisper(tx, heard, "The customer did not see that edit. To tell them, write a new reply.")


def _is_note(heard: Heard) -> bool:
    return heard.text.startswith(ASIDE)


def _whisper(tx: Tx, heard: Heard, text: str) -> None:
    Whisper(user=heard.user, card=notice(text), where=heard.place).queue(tx)
