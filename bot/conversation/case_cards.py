"""The card in the staff channel for a conversation that needs a person."""

from bot.cards.staff import PRIORITY, link
from bot.conversation.cases import ASIDE, Case
from bot.conversation.tickets import Ticket
from bot.slack.blocks import Block, Card, actions, button, context, header, section, verbatim
from bot.slack.desk import Desk
from bot.slack.live import live_card
from bot.slack.text import mention
from shop.storage.tx import Tx

ALERTS = {"safety": "🚨 Safety fault", "billing": "💳 Billing dispute", "complaint": "😠 Complaint"}


def buttons(case: Case, *, in_list: bool = False) -> Block | None:
    done = "Hand back" if case.status == "taken" else "Close"
    take = "Take over instead" if case.status == "taken" else "Take over"
    return actions(
        button(take, "take_over", case.ref, None if case.status == "taken" else "primary"),
        button(done, "hand_back", case.ref, confirm=f"{done}: is this conversation over?" if in_list else None),
        button("Add a note…", "case_note", case.ref),
    )


@live_card("case", hears_replies=True)
async def case_card(desk: Desk, tx: Tx, ref: str) -> Card:
    case = await Case.by_ref(tx, ref)
    if not case:
        return Card("This conversation is closed.")
    ticket = case.alert or (await tx.get(Ticket, case.place.key) if case.status != "closed" else None)
    title = ALERTS.get(ticket.category if ticket else "", "🙋 A customer needs a person")
    taker = mention(case.taken_by or "")
    state = {
        "flagged": "The desk is still answering. Replies in this thread stay among staff until you take over.",
        "waiting": "The customer is waiting. Replies in this thread stay among staff until you take over.",
        "taken": f"*{taker} has taken over. The customer sees each of their replies in this thread*, "
        f"except those that start with `{ASIDE}`. Nobody else’s replies are sent.",
        "closed": f"Handed back to the desk by {taker}." if case.taken_by else "Closed.",
    }[case.status]
    by_dm = f"After a takeover, replies here go to {mention(case.customer)} by DM, and not into the channel."
    triage = f"{ticket.category} · Priority: {PRIORITY[ticket.priority]} · " if ticket else ""
    blocks = [
        header(title),
        section(f"From {case.who}"),
        verbatim(case.summary),
        context(triage + link(desk, case.place)),
        section(state),
        context(by_dm) if case.place.shared and case.status != "closed" else None,
        buttons(case) if case.status != "closed" else None,
    ]
    return Card(f"{title}: {case.who}", list(filter(None, blocks)))
