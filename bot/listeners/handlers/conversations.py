"""Staff take a conversation over from the desk, and hand it back."""

from bot.conversation import cases
from bot.conversation.cases import Case
from bot.listeners.interactions import Press, on_press
from bot.slack.blocks import Card
from shop.errors import Refusal
from shop.storage.tx import Tx


@on_press("take_over", "staff")
async def take_over(tx: Tx, press: Press) -> Card | None:
    await cases.take_over(tx, await _open_case(tx, press), press.user)
    elsewhere = f"You’ve taken over. Answer in that card’s thread in <#{press.desk.slack.staff_channel}>."
    return None if press.surface == "message" else Card(elsewhere)


@on_press("hand_back", "staff")
async def hand_back(tx: Tx, press: Press) -> Card | None:
    cases.hand_back(tx, await _open_case(tx, press), press.user)
    return None if press.surface == "message" else Card("Closed. The desk is answering that customer.")


async def _open_case(tx: Tx, press: Press) -> Case:
    case = await Case.by_ref(tx, press.value)
    if not case or case.status == "closed":
        raise Refusal("That conversation is closed already.")
    return case
