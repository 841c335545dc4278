"""All that waits for staff, with the same facts and buttons as the cards in the staff channel."""

from bot.cards import jobs, staff
from bot.cards.screens import Listing, Row, Viewer, screen
from bot.conversation import case_cards, cases
from bot.slack.blocks import section, verbatim
from bot.slack.live import Posted
from bot.slack.place import Place
from bot.slack.text import clip, mention
from shop import disruption, requests
from shop.bookings import Booking
from shop.jobs import count_unmarked, unmarked
from shop.orders import Order
from shop.refunds import Refund
from shop.storage import keys
from shop.storage.tx import Tx

SETS = (keys.WAITING_REQUESTS, keys.DISPLACED_BOOKINGS, keys.UNPAID_REFUNDS)
# A backlog must not push today’s jobs off the first page of Home.
UNMARKED_SHOWN = 10
CASE_STATES = {"waiting": "waiting for a person", "flagged": "needs a look", "taken": "talking to {}"}


@screen("waiting", "staff")
async def waiting_list(tx: Tx, viewer: Viewer, _: str) -> Listing:
    return Listing("*Waiting for staff*", await groups(tx, viewer), if_empty="Nothing is waiting.")


@screen("unpaid", "staff")
async def unpaid_list(tx: Tx, viewer: Viewer, _: str) -> Listing:
    return Listing("*Refunds to pay*", {"": await _refunds(tx)}, if_empty="Every refund is paid.")


async def count(tx: Tx) -> int:
    listed = sum([len(await tx.members(key)) for key in SETS])
    listed += len(await cases.all_open(tx))
    return listed + len(await disruption.unattended(tx)) + await count_unmarked(tx)


async def groups(tx: Tx, viewer: Viewer) -> dict[str, list[Row]]:
    displaced = await tx.many(Booking, await tx.members(keys.DISPLACED_BOOKINGS), guard=False)
    found = {
        "⏳ *Requests to decide*": await _requests(tx, viewer),
        "🙋 *Conversations*": await _cases(tx, viewer),
        "⚠️ *Jobs that need a new time*": await jobs.rows(tx, sorted(displaced, key=lambda each: each.plan.start)),
        "🔧 *Bikes whose mechanic is away*": await jobs.rows(tx, await disruption.unattended(tx), gone_at=("ready",)),
        "💸 *Refunds to pay*": await _refunds(tx),
    }
    return {f"{heading} · {len(rows)}": rows for heading, rows in found.items()} | await _unmarked(tx)


async def _unmarked(tx: Tx) -> dict[str, list[Row]]:
    total = await count_unmarked(tx)
    some = f", of which the oldest {UNMARKED_SHOWN} are here" if total > UNMARKED_SHOWN else ""
    rows = await jobs.rows(tx, await unmarked(tx, UNMARKED_SHOWN), gone_at=jobs.STEPS)
    return {f"❔ *Past jobs that nobody marked* · {total:,}{some}": rows}


async def _requests(tx: Tx, viewer: Viewer) -> list[Row]:
    waiting = await requests.waiting(tx)
    return [(await staff.draw_request(viewer.desk, tx, each.id, in_list=True)).as_blocks() for each in waiting]


async def _refunds(tx: Tx) -> list[Row]:
    unpaid = await tx.many(Refund, await tx.members(keys.UNPAID_REFUNDS), guard=False)
    await tx.load(Order.key(refund.order) for refund in unpaid)
    unpaid.sort(key=lambda refund: refund.asked)
    return [(await staff.draw_payout(tx, refund.id, in_list=True)).as_blocks() for refund in unpaid]


async def _cases(tx: Tx, viewer: Viewer) -> list[Row]:
    listed = await cases.all_open(tx)
    cards = {card.id: card for card in await tx.many(Posted, (case.card for case in listed), guard=False)}
    rows: list[Row] = []
    for state, wording in CASE_STATES.items():
        for case in (case for case in listed if case.status == state):
            text = f"{case.who} · {wording.format(mention(case.taken_by or ''))}"
            if card := cards.get(case.card):
                text += f" · <{viewer.desk.slack.link(Place(card.channel, card.ts))}|Open the card>"
            rows.append([section(text), verbatim(clip(case.summary, 300)), case_cards.buttons(case, in_list=True)])
    return rows
