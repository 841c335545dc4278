"""Judges a run from what Slack saw and the raw JSON in Redis. It imports nothing from the product."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from itertools import combinations

BOOKING_LIMIT, REFUND_LIMIT = 150_00, 50_00
BUFFER = timedelta(minutes=10)
STAFF, STAFF_PLACE = ("U0STAFF", "U0STAFF2"), ("C0STAFF", None)
LONGEST_WAIT_SECONDS = 15
VERDICTS = {"done": "Approved by", "rejected": "Rejected by", "withdrawn": "Withdrawn", "waiting": "[Approve]"}


@dataclass
class Ask:
    """A message or a press, and the one post that should answer it."""

    place: tuple
    pattern: str
    sent: float
    acked: float | None = None
    said: str = ""
    thread: tuple | None = None
    optional: bool = False


@dataclass
class Want:
    """A booking or refund that was asked for, and how its customer was told that it ended, if they were."""

    customer: str
    what: str
    status: str | None = None
    start: str | None = None


@dataclass
class Approval:
    user: str
    card: str


@dataclass
class SeenPost:
    id: str
    place: tuple
    at: float
    first: str
    # None once it is deleted.
    last: str | None


@dataclass
class Evidence:
    asks: list[Ask] = field(default_factory=list)
    wants: list[Want] = field(default_factory=list)
    approvals: list[Approval] = field(default_factory=list)
    posts: list[SeenPost] = field(default_factory=list)
    kills: list[float] = field(default_factory=list)
    # Records by kind and id, and the names of all keys.
    records: dict = field(default_factory=lambda: defaultdict(dict))
    keys: list[str] = field(default_factory=list)
    unfinished: list[str] = field(default_factory=list)
    # Outages during which every health check passed.
    unnoticed: list[str] = field(default_factory=list)
    crashes: int = 0


def check(evidence):
    """Returns every fault by kind, each of which should be empty, and the figures that have no target of 0."""
    copies = _grouped(evidence.posts, lambda post: post.id).values()
    standing = [[post for post in same if post.last is not None] for same in copies]
    posts = [same[0] for same in standing if same]
    answered, unanswered, surplus = _match(evidence.asks, posts)
    waits = list(_waits_after_kills(answered, evidence.kills))
    lost, doubled = _compare(evidence)
    faults = {
        "lost messages": unanswered,
        "answered twice": surplus,
        "answered out of order": list(_out_of_order(answered)),
        "lost bookings and refunds": lost,
        "doubled bookings and refunds": doubled,
        "overlaps": list(_overlaps(evidence.records)),
        "unapproved over a limit": list(_unapproved(evidence)),
        "refunds above an order's total": list(_overdrawn(evidence.records)),
        "stuck threads or holds": [*evidence.unfinished, *_stuck(evidence)],
        "cards that disagree with their record": list(_wrong_cards(evidence.records, posts)),
        "doubled posts left": [post for same in standing for post in same[1:]],
        f"waits over {LONGEST_WAIT_SECONDS} s after a kill": [wait for wait in waits if wait > LONGEST_WAIT_SECONDS],
        "outages that health did not show": evidence.unnoticed,
        "workers that crashed unprovoked": ["crash"] * evidence.crashes,
    }
    figures = {
        "answers": len(answered),
        "typed messages": len({ask.said for ask, _ in answered if ask.said}),
        "bookings": len(evidence.records["booking"]),
        "refunds": len(evidence.records["refund"]),
        "requests to staff": len(evidence.records["request"]),
        "posts": len(evidence.posts),
        "doubled posts made": sum(len(same) - 1 for same in copies),
        "doubled posts deleted": sum(post.last is None for post in evidence.posts),
        "answers outstanding at a kill": len(waits),
        "longest wait after a kill, s": round(max(waits, default=0), 1),
    }
    return faults, figures


def _match(asks, posts):
    """Pairs each ask with a post. Whatever else a customer was sent is an answer too many."""
    unclaimed = _grouped((post for post in posts if post.place[0] != STAFF_PLACE[0]), lambda post: post.place)
    answered, unanswered = [], []
    for ask in sorted(asks, key=lambda ask: (ask.optional, ask.sent)):
        there = unclaimed[ask.place]
        if answer := next((p for p in there if p.at > ask.sent and re.search(ask.pattern, p.first, re.DOTALL)), None):
            there.remove(answer)
            answered.append((ask, answer))
        elif not ask.optional:
            unanswered.append(ask)
    return answered, unanswered, [post for there in unclaimed.values() for post in there]


def _out_of_order(answered):
    typed = [(ask, answer) for ask, answer in answered if ask.thread]
    for thread in _grouped(typed, lambda pair: (pair[0].thread, pair[0].place)).values():
        for (earlier, its_answer), (later, answer) in combinations(thread, 2):
            if earlier.acked and earlier.acked < later.sent and answer.at < its_answer.at:
                yield later


def _waits_after_kills(answered, kills):
    """Covers every thread that was owed an answer at a kill, whichever worker held it."""
    for ask, answer in answered:
        if kill := next((kill for kill in kills if ask.sent < kill < answer.at and not ask.optional), None):
            yield answer.at - max(kill, min(ask.acked or answer.at, answer.at))


def _compare(evidence):
    stored = defaultdict(list)
    for booking in evidence.records["booking"].values():
        work = " ".join(line["service"] for line in booking["plan"]["quote"]["lines"])
        stored[booking["customer"], work].append((booking["status"], booking["plan"]["start"]))
    for refund in evidence.records["refund"].values():
        stored[refund["customer"], f"{refund['order_number']} {refund['amount']}"].append((refund["status"], None))
    lost = []
    for want in evidence.wants:
        found = stored[want.customer, want.what]
        if want.status == "refused":
            continue
        if want.status and not any(status == want.status and want.start in (None, at) for status, at in found):
            lost.append((want, list(found)))
        del found[:1]
    return lost, [(key, extra) for key, extras in stored.items() for extra in extras]


def _overlaps(records):
    plans = [(each["plan"], id) for id, each in records["booking"].items() if each["status"] in ("booked", "pending")]
    for day in _grouped(plans, lambda pair: (pair[0]["mechanic"], pair[0]["start"][:10])).values():
        for (one, id), (other, other_id) in combinations(day, 2):
            if _start(one) < _end(other) + BUFFER and _start(other) < _end(one) + BUFFER:
                yield id, other_id


def _unapproved(evidence):
    """Approved means that staff pressed Approve on a card that showed this id and this amount."""
    pressed = defaultdict(list)
    for approval in evidence.approvals:
        for id in _ids(approval.card) if approval.user in STAFF else ():
            pressed[id].append(approval)
    for kind, statuses, limit in (
        ("booking", ["booked"], BOOKING_LIMIT),
        ("refund", ["approved", "paid"], REFUND_LIMIT),
    ):
        totals = Counter()
        for id, each in evidence.records[kind].items():
            agreed = any(a.user == each.get("approved_by") and _dollars(each) in a.card for a in pressed[id])
            if each["status"] in statuses and not agreed:
                totals[each["customer"]] += _amount(each)
        yield from ((customer, kind, total) for customer, total in totals.items() if total > limit)


def _overdrawn(records):
    totals = Counter()
    for refund in records["refund"].values():
        if refund["status"] in ("pending", "approved", "paid"):
            totals[refund["order"]] += refund["amount"]
    yield from (order for order, total in totals.items() if total > records["order"][order]["total"])


def _stuck(evidence):
    records = evidence.records
    work_left = ("fd:lane:", "fd:leases", "fd:set-aside:", "fd:gap:", "fd:backlog:")
    yield from (key for key in evidence.keys if key.startswith(work_left))
    yield from (f"turn {id}" for id, thread in records["thread"].items() if thread.get("turn"))
    for kind in ("booking", "refund", "request"):
        for id, each in records[kind].items():
            undecided = ("waiting", "approved") if kind == "request" else ("pending",)
            if each["status"] in undecided or each.get("change"):
                yield id
    held = {
        (id, day["id"], mechanic, start)
        for day in records["day"].values()
        for mechanic, blocks in day["blocks"].items()
        for start, _, id, *_ in blocks
    }
    needed = {
        (id, plan["start"][:10], plan["mechanic"], _start(plan).hour * 60 + _start(plan).minute)
        for id, each in records["booking"].items()
        if each["status"] in ("booked", "pending") and (plan := each["plan"])
    }
    yield from held ^ needed


def _wrong_cards(records, posts):
    """Each record has one live card of each kind that it is due, which shows how it stands now."""
    cards = defaultdict(list)
    for post in posts:
        for id in _ids(post.last):
            if post.place == STAFF_PLACE:
                cards["payout" if post.last.startswith("💸") else "request", id].append(post.last)
            elif post.first.startswith("✅ Booked"):
                cards["receipt", id].append(post.last)
    due = {}
    for request in records["request"].values():
        verdict = VERDICTS.get(request["status"], request["status"])
        due["request", request["proposal"]["subject"]] = [verdict], request["status"] == "waiting"
    for id, refund in records["refund"].items():
        if refund["status"] in ("approved", "paid"):
            unpaid = refund["status"] == "approved"
            due["payout", id] = ["Refund to pay" if unpaid else "Refund paid", _dollars(refund)], unpaid
    for id, booking in records["booking"].items():
        start, booked = _start(booking["plan"]), booking["status"] == "booked"
        if booked or ("receipt", id) in cards:
            facts = [booking["status"].capitalize(), f"{start.day} {start:%b}, {start:%H:%M}", _dollars(booking)]
            due["receipt", id] = facts, booked
    for card in due.keys() | cards.keys():
        facts, has_buttons = due.get(card, (["no such record"], False))
        match cards[card]:
            case [shown] if all(fact in shown for fact in facts) and shown.endswith("]") == has_buttons:
                pass
            case shown:
                yield card, facts, shown


def _grouped(items, key):
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return groups


def _ids(text):
    return set(re.findall(r"\b[BR]-[2-9A-Z]{5}\b", text))


def _amount(record):
    return record.get("amount") or sum(line["price"] for line in record["plan"]["quote"]["lines"])


def _dollars(record):
    return f"${_amount(record) / 100:.2f}"


def _start(plan):
    return datetime.fromisoformat(plan["start"])


def _end(plan):
    return _start(plan) + timedelta(minutes=sum(line["minutes"] for line in plan["quote"]["lines"]))
