"""Staff take a conversation over from the desk, and hand it back."""

from bot.conversation import cases
from bot.conversation.case_cards import case_card
from bot.conversation.cases import Case
from bot.listeners.interactions import Form, Press, on_press, on_submit
from bot.slack.blocks import Card, Modal, card, field, text_input, verbatim
from bot.slack.outbox import Post
from bot.slack.text import mention
from shop.errors import Refusal
from shop.storage.tx import Tx


@on_press("take_over", "staff")
async def take_over(tx: Tx, press: Press) -> Card | None:
    await cases.take_over(tx, await _open_case(tx, press), press.user)
    elsewhere = f"You’ve taken over. Answer in that card’s thread in <#{press.desk.slack.staff_channel}>."
    return None if press.surface == "message" else Card(elsewhere)


@on_press("hand_back", "staff")
async def hand_back(tx: Tx, press: Press) -> Card | None:
    await cases.hand_back(tx, await _open_case(tx, press), press.user)
    return None if press.surface == "message" else Card("Closed. The desk is answering that customer.")


@on_press("case_note", "staff")
async def ask_for_note(tx: Tx, press: Press) -> Modal:
    note = field("note", "Note", text_input(3000, multiline=True), hint="Only staff see it, under the card.")
    return Modal("case_note", "Note for staff", "Add", [note], press.value)


@on_submit("case_note", "staff")
async def add_note(tx: Tx, form: Form) -> None:
    note = card(f"🔒 A note from {mention(form.user)}, for staff only:", verbatim(form.values["note"]))
    Post(about=case_card.ref(form.subject), card=note).queue(tx)


async def _open_case(tx: Tx, press: Press) -> Case:
    case = await Case.by_ref(tx, press.value)
    if not case or case.status == "closed":
        raise Refusal("That conversation is closed already.")
    return case
