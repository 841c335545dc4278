"""Every Redis key that is not a record's own. Those that expire say so."""

from datetime import date

PREFIX = "fd:"

FORMAT = PREFIX + "format"
SETUP_REVISION = PREFIX + "revision"

# Lists that only ever grow.
AUDIT = PREFIX + "audit"
BOOKINGS = PREFIX + "bookings"
REFUNDS = PREFIX + "refunds"

# Sets of ids that someone still has to act on.
WAITING_REQUESTS = PREFIX + "waiting"
UNPAID_REFUNDS = PREFIX + "unpaid"
DISPLACED_BOOKINGS = PREFIX + "displaced"
BIKES_IN_THE_SHOP = PREFIX + "in-shop"
OPEN_CASES = PREFIX + "cases"

# Booked jobs whose bike has not come in, scored by their day's ordinal.
EXPECTED_BOOKINGS = PREFIX + "expected"

# Written when a past day's job changes. What lists the unmarked ones watches this, and not every new booking.
PAST_JOBS = PREFIX + "mark:past-jobs"

# Where the desk has heard a message in the last 30 days, scored by the latest one's timestamp.
CONVERSATIONS = PREFIX + "conversations"

# When each process last listened: the key of a `Listening` record.
LISTENING = PREFIX + "listening:desk"
# When a desk first ran on this data, since it was installed, upgraded or restored.
FIRST_LISTENED = PREFIX + "first-listened"
# While the desk catches up: the keys of its `Gap` and `Backlog` records.
GAP = PREFIX + "gap:desk"
BACKLOG = PREFIX + "backlog:desk"

# Written to learn whether Redis takes writes. Expires.
PROBE = PREFIX + "probe"

# "word customer-id" members, for prefix search.
NAMES = PREFIX + "names"

# The scripts in this folder spell these too.
TIMERS = PREFIX + "timers"
LEASES = PREFIX + "leases"
LEASE_OWNERS = PREFIX + "owners"
JOURNAL = PREFIX + "journal"

# Names the backup that is reading the journal. Expires.
JOURNAL_READER = PREFIX + "journal-reader"


def lane(name: str) -> str:
    return f"{PREFIX}lane:{name}"


def watchers(key: str) -> str:
    """The work to queue when a key is written, and what each reads. commit.lua spells this too. Expires."""
    return f"{PREFIX}watchers:{key.removeprefix(PREFIX)}"


def history(customer: str) -> str:
    """The ids of all of a customer's bookings, refunds and requests."""
    return f"{PREFIX}history:{customer}"


def orders_of(owner: str) -> str:
    return f"{PREFIX}orders:{owner}"


def counters(day: date) -> str:
    return f"{PREFIX}counters:{day}"


def tokens(day: date) -> str:
    return f"{PREFIX}tokens:{day}"


def threads_of(user: str) -> str:
    return f"{PREFIX}threads:{user}"


def set_aside(lane: str) -> str:
    """The entries of a lane that could not be worked. Expires."""
    return f"{PREFIX}set-aside:{lane}"


def mark(*parts: str | int) -> str:
    """A short-lived flag or counter."""
    return f"{PREFIX}mark:{':'.join(map(str, parts))}"
