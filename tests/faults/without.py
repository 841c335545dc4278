"""`frontdesk run` with one guard patched away, to show that the checker would notice."""

import secrets
import sys

from bot import tools
from bot.cli import app
from bot.slack.outbox import Deduplicate
from shop import bookings, refunds
from shop.storage import keys
from shop.storage.store import Store
from shop.storage.tx import Tx


def conflict_check():
    Tx.guards = lambda tx: {}


def event_dedupe():
    mark = keys.mark
    keys.mark = lambda kind, *parts: mark(kind, *parts, *[secrets.token_hex(4)] * (kind == "seen"))


def post_search():
    async def finds_nothing(search, desk):
        return []

    Deduplicate.copies = finds_nothing


def approval_rule():
    async def never(tx, subject):
        return None

    bookings.why_staff = refunds.why_staff = never


def spent_cards():
    for tool in tools.registry().values():
        tool.once_per_card = False


def takeover():
    poll = Store.poll
    Store.poll = lambda store, renew, most, **others: poll(store, renew, 0, **others)


GUARDS = {
    remove.__name__.replace("_", "-"): remove
    for remove in (conflict_check, event_dedupe, post_search, approval_rule, spent_cards, takeover)
}

if __name__ == "__main__":
    GUARDS[sys.argv[1]]()
    app(["run"])
