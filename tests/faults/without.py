"""`frontdesk run` with one guard patched away, to show that the checker would notice."""

import secrets
import sys
from contextlib import nullcontext
from datetime import timedelta
from hashlib import sha1

from bot import tools
from bot.agent.typed import Said
from bot.app import database, socket_mode, timers
from bot.cli import app
from bot.listeners import catch_up, messages
from bot.listeners.intake import MessageListener
from bot.slack import backlog, failures, outbox
from bot.slack.api import SlackApi
from bot.slack.files import AfterWords
from bot.slack.once import Deduplicate
from shop import bookings, refunds
from shop.storage import keys, store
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


async def nothing(*_, **__):
    return None


def token_wait():
    failures.TOKEN_REFUSED.clear()


def outage_wait():
    count = failures.Patience._count

    def count_regardless(patience, lease, most):
        patience._outage = False
        count(patience, lease, most)

    failures.Patience._count = count_regardless


def passing_errors():
    failures.NOT_NOW.clear()


def slack_health():
    SlackApi.fault = backlog.fault = nothing


def edit_again():
    outbox.EDIT_AGAIN_AFTER = timedelta(days=365)


def file_lane():
    AfterWords.run = lambda task, desk, lease: task.send(desk, lease)


def file_cap():
    failures.MOST_FAILED_TRIES = 10**9


def staff_channel_wait():
    outbox.CHANNEL_CLOSED = set()


def dm_fallback():
    outbox.Outgoing.or_by_dm = lambda task, desk, lease: nullcontext()


def stale_reminder():
    timers.Reminder.is_stale = nothing


def fresh_ticket():
    call, open_socket, tickets = SlackApi.call, socket_mode.open_socket, []

    async def reusing(slack, method, **arguments):
        if method != "apps.connections.open":
            return await call(slack, method, **arguments)
        tickets[:] = tickets or [await call(slack, method, **arguments)]
        return tickets[0]

    async def until_one_works(slack, token):
        opened = await open_socket(slack, token)
        tickets.clear()
        return opened

    SlackApi.call, socket_mode.open_socket = reusing, until_one_works


def redis_health():
    database.fault = nothing


def empty_lane():
    script = store._script

    def unchecked(name):
        source = script(name)[0].replace("if entry then", "if true then")
        return source, sha1(source.encode()).hexdigest()

    store._script = unchecked


def edit_check():
    Said.is_outdated = nothing


def catching_up():
    catch_up.begin = nothing


def holding():
    MessageListener._take_or_hold = lambda listener, heard, tx: messages.take(listener.desk, heard, tx)


def ask_first():
    answer = Said.answer
    Said.answer = lambda said, desk, lease, ask_first: answer(said, desk, lease, ask_first=False)


def _name(remove):
    return remove.__name__.replace("_", "-")


# The waves need these.
_AT_ALL_TIMES = (conflict_check, event_dedupe, post_search, approval_rule, spent_cards, takeover)
# Each of these is needed in one outage.
_IN_AN_OUTAGE = {
    token_wait: "token-revoked",
    outage_wait: "posts-fail",
    slack_health: "posts-fail",
    passing_errors: "passing-errors",
    edit_again: "updates-fail",
    file_lane: "files-fail",
    file_cap: "files-fail",
    staff_channel_wait: "out-of-the-staff-channel",
    dm_fallback: "out-of-the-help-channel",
    fresh_ticket: "handshakes-fail",
    redis_health: "redis-full",
    empty_lane: "lane-deleted",
    edit_check: "edit-in-mid-turn",
    catching_up: "down-past-the-retries",
    holding: "down-past-the-retries",
    ask_first: "down-for-long",
    stale_reminder: "reminder-held-up",
}
GUARDS = {_name(remove): remove for remove in (*_AT_ALL_TIMES, *_IN_AN_OUTAGE)}
OUTAGE_FOR = {_name(remove): outage for remove, outage in _IN_AN_OUTAGE.items()}

if __name__ == "__main__":
    GUARDS[sys.argv[1]]()
    app(["run"])
