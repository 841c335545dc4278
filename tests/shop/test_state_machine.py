"""Whatever customers, staff and the clock do in whatever order, the shop's records keep their rules."""

from collections import Counter as Tally
from contextlib import contextmanager
from datetime import datetime, timedelta
from itertools import combinations

import pytest
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, precondition, rule

from shop import approvals, bookings, disruption, estimates, jobs
from shop.catalog import Line
from shop.setup import Absence, Mechanic
from tests.faults.counter import STAFF, Counter, explore, pick

CONFIRMED = ("booked", "checked_in", "in_progress", "waiting_for_parts", "ready")
OPEN = ("pending", *CONFIRMED)
BUFFER = timedelta(minutes=10)

customers = st.sampled_from(["U1", "U2"])
threads = st.sampled_from(["", "1.1"])
work = st.lists(
    st.sampled_from(["suspension-service", "tune-up-basic", "flat-fix", "tune-up-full"]), min_size=1, max_size=2
)
slots = st.tuples(st.integers(1, 2), st.sampled_from([9, 10, 11, 14]))
nth = st.integers(0, 5)


def total(plan):
    return sum(line["price"] for line in plan["quote"]["lines"]) + plan["quote"]["parts"]


def span(plan):
    start = datetime.fromisoformat(plan["start"])
    return start, start + timedelta(minutes=sum(line["minutes"] for line in plan["quote"]["lines"]))


def work_of(booking):
    """Each line, and each dollar of parts, that is on the job or in an estimate for it."""
    quotes = [booking["plan"]["quote"], *booking["estimates"]]
    lines = Tally(line["name"] for quote in quotes for line in quote["lines"])
    return lines + Tally(parts=sum(quote["parts"] for quote in quotes) // 100)


def blocks_of(stored):
    return [
        (id, mechanic, *(datetime.fromisoformat(day["id"]) + timedelta(minutes=minute) for minute in (first, last)))
        for day in stored["day"].values()
        for mechanic, blocks in day["blocks"].items()
        for first, last, id, *_ in blocks
    ]


def having(kind):
    return precondition(lambda shop: shop.stored.get(kind))


class Shop(RuleBasedStateMachine):
    def __init__(self, counter, seen):
        super().__init__()
        self.counter, self.seen, self.stored = counter, seen, {}
        # Each booking and price that staff agreed to, by this test's own account.
        self.agreed = set()
        # Each booking, customer, work and time that staff offered.
        self.offered = []
        # Every estimate that was ever sent, so that old cards can be pressed.
        self.sent = {}
        # The job from which someone is taking work just now, and those whose customer has listed their services anew.
        self.trimming, self.relisted = None, set()
        self.added, self.heard = 0, Tally()

    @initialize(first=st.lists(st.tuples(customers, threads, work, slots), min_size=3, max_size=4))
    def open(self, first):
        self.counter.open_shop()
        self.counter.change(mechanics={name: Mechanic(name=name) for name in ("a", "b")})
        self.stored = self.counter.records()
        for booking in first:
            self.book(*booking)

    @rule(customer=customers, thread=threads, services=work, slot=slots)
    def book(self, customer, thread, services, slot):
        self.call(customer, thread, "book_repair", service_ids=services, slot_id=self.start(slot).isoformat())

    @having("booking")
    @rule(nth=nth, thread=threads, slot=st.none() | slots, services=st.none() | work)
    def move_or_change_work(self, nth, thread, slot, services):
        booking = pick(self.stored["booking"], nth, "pending", "booked")
        if services:
            self.relisted.add(booking["id"])
        change = {"slot_id": slot and self.start(slot).isoformat(), "service_ids": services}
        self.call(booking["customer"], thread, "move_booking", booking_id=booking["id"], **change)

    @having("booking")
    @rule(nth=nth, customer=customers, thread=threads, tool=st.sampled_from(["cancel_booking", "withdraw_request"]))
    def cancel_or_withdraw(self, nth, customer, thread, tool):
        booking = pick(self.stored["booking"], nth, *OPEN)
        self.work()
        before = self.stored["booking"][booking["id"]]
        with self.taking_from(booking["id"]):
            argument = "booking_id" if tool == "cancel_booking" else "request_id"
            self.call(customer, thread, tool, **{argument: booking["id"]})
        assert customer == booking["customer"] or self.stored["booking"][booking["id"]] == before

    @having("request")
    @rule(nth=nth, stale=st.booleans(), by=st.sampled_from([STAFF, STAFF, STAFF, "U1"]), at_once=st.booleans())
    def approve(self, nth, stale, by, at_once):
        request = pick(self.stored["request"], nth, *([] if stale else ["waiting"]))
        if self.counter.decide(request["id"], by, approve=True):
            assert (by, request["status"]) == (STAFF, "waiting")
            assert self.counter.clock() < datetime.fromisoformat(request["expires"])
            self.agreed.add((request["proposal"]["subject"], request["proposal"]["amount"]))
        self.check()
        if at_once:
            self.work()

    @having("request")
    @rule(nth=nth, offer=st.none() | slots)
    def reject(self, nth, offer):
        request = pick(self.stored["request"], nth, "waiting")
        shown = request["proposal"]
        start = self.start(offer) if offer and "starts" in shown else None
        with self.taking_from(shown["subject"]):
            answer = self.counter.do(lambda tx: approvals.decide(tx, request["id"], STAFF, approve=False, offer=start))
            self.check()
        if start and answer and answer[1]:
            self.offered.append((request, start.isoformat()))

    @precondition(lambda shop: shop.offered)
    @rule(nth=nth, then_go_back=st.booleans())
    def take_offer(self, nth, then_go_back):
        request, start = self.offered[nth % len(self.offered)]
        customer, declined = request["customer"], request["proposal"]["starts"]
        self.work()
        self.call(customer, "", "accept_offer", request_id=request["id"])
        taken = self.stored["request"][request["id"]].get("booked_instead") == start != declined
        job = [each for each in self.stored["booking"].values() if self.is_offered(each, request, start)]
        if taken and then_go_back and len(job) == 1:
            self.call(customer, "", "move_booking", booking_id=job[0]["id"], slot_id=declined)
            assert self.stored["booking"][job[0]["id"]]["plan"]["start"] == start

    @rule(hours=st.sampled_from([26, 1, 9, 60]))
    def time_passes(self, hours):
        self.counter.wait(hours=hours)
        self.work()
        for request in self.stored["request"].values():
            assert request["status"] != "waiting" or self.counter.clock() < datetime.fromisoformat(request["expires"])

    @having("booking")
    @rule(nth=nth, who=st.sampled_from([None, "a", "b"]), then_approve=st.booleans())
    def close_or_send_away(self, nth, who, then_approve):
        booking = pick(self.stored["booking"], nth, *OPEN)
        start, end = span(booking.get("change", booking["plan"]))
        # The past is left as it was.
        if start < self.counter.store.assume().local:
            return

        async def close(tx):
            setup = tx.edit_setup()
            (setup.mechanics[who].away if who else setup.closures).append(Absence(start=start, end=end))
            await disruption.rehome(tx, STAFF)

        self.counter.do(close)
        self.check()
        if then_approve and self.stored["request"]:
            self.approve(nth, stale=False, by=STAFF, at_once=True)

    @having("booking")
    @rule(nth=nth, status=st.sampled_from([*CONFIRMED[1:], "collected", "no_show"]), stale=st.booleans())
    def advance(self, nth, status, stale):
        self.staff(self.job(nth, stale), jobs.advance, status)

    @having("booking")
    @rule(nth=nth, meanwhile=st.sampled_from(["booking", "walk-in", "nothing"]), stays_away=st.booleans())
    def miss_and_undo(self, nth, meanwhile, stays_away):
        job = self.job(nth)
        start = span(job["plan"])[0]
        self.time_passes(max(0, (start - self.counter.store.assume().local) / timedelta(hours=1)))
        self.staff(job, jobs.advance, "no_show")
        if meanwhile == "walk-in":
            for _ in "ab":
                self.walk_in_at(start, ["tune-up-basic"])
        elif meanwhile == "booking" and job["origin"]:
            self.book(job["customer"], "", ["suspension-service"], (1, 14))
        self.staff(job, jobs.reopen)
        if not stays_away:
            self.staff(job, jobs.advance, "checked_in")
            self.estimate(nth, 10_00, 0, answer=True)

    @having("booking")
    @rule(nth=nth, approve=st.booleans())
    def undo(self, nth, approve):
        job = pick(self.stored["booking"], nth, "collected", "no_show")
        if approve and "closed_from" in job:
            self.agreed.add((job["id"], total(job["plan"])))
        self.staff(job, jobs.reopen, approve=approve)

    @rule(services=work, slot=slots)
    def walk_in(self, services, slot):
        self.walk_in_at(self.start(slot), services)

    @having("booking")
    @rule(nth=nth, slot=slots, stale=st.booleans())
    def staff_move(self, nth, slot, stale):
        self.staff(self.job(nth, stale), jobs.move, self.start(slot))

    @having("booking")
    @rule(nth=nth, mechanic=st.sampled_from("ab"), stale=st.booleans())
    def give_to(self, nth, mechanic, stale):
        self.staff(self.job(nth, stale), jobs.reassign, mechanic)

    @having("booking")
    @rule(nth=nth, stale=st.booleans())
    def staff_cancel(self, nth, stale):
        job = self.job(nth, stale)
        with self.taking_from(job["id"]):
            self.staff(job, bookings.cancel)

    @having("booking")
    @rule(nth=nth, line=st.integers(0, 2), stale=st.booleans())
    def take_off(self, nth, line, stale):
        job = self.job(nth, stale)
        with self.taking_from(job["id"]):
            self.staff(job, estimates.reduce, [line], 0)
        # What was approved at one price is approved at a lower one.
        if (job["id"], total(job["plan"])) in self.agreed:
            self.agreed.add((job["id"], total(self.stored["booking"][job["id"]]["plan"])))

    @having("booking")
    @rule(nth=nth, price=st.sampled_from([10_00, 100_00]), minutes=st.sampled_from([0, 60]), answer=st.booleans())
    def estimate(self, nth, price, minutes, answer):
        job, self.added = self.job(nth), self.added + 1
        extra = [Line(service="", name=f"Extra {self.added}", price=price, minutes=minutes)]
        self.staff(job, estimates.revise, extra, 5_00)
        if answer and self.sent:
            self.answer_estimate(0, "", "accept_estimate")

    @precondition(lambda shop: shop.sent)
    @rule(nth=nth, thread=threads, tool=st.sampled_from(["accept_estimate", "decline_estimate"]))
    def answer_estimate(self, nth, thread, tool):
        estimate, job = list(self.sent.items())[-1 - nth % len(self.sent)]
        self.work()
        with self.taking_from(job["id"] if tool == "decline_estimate" else None):
            self.call(job["customer"], thread, tool, booking_id=job["id"], estimate=estimate)
        assert (
            self.stored["booking"][job["id"]]["plan"]["mechanic"]
            == self.before["booking"][job["id"]]["plan"]["mechanic"]
        )

    @rule(limit=st.sampled_from([0, 100_00, 150_00, 300_00]))
    def change_limit(self, limit):
        self.counter.change(booking_limit=limit)
        self.check()

    def start(self, slot):
        days, hour = slot
        return self.counter.store.assume().local.replace(hour=hour) + timedelta(days)

    def job(self, nth, stale=False):
        """A stale card may be of a job in any state."""
        return pick(self.stored["booking"], nth, *(() if stale else CONFIRMED))

    def staff(self, job, act, *arguments, **options):
        async def work(tx):
            await act(tx, await tx.need(bookings.Booking, job["id"]), *arguments, STAFF, **options)

        self.counter.do(work)
        self.check()

    def walk_in_at(self, start, services):
        self.counter.do(lambda tx: jobs.book_walk_in(tx, "Wanda", "", services, start, "", STAFF))
        self.check()

    @contextmanager
    def taking_from(self, id):
        self.trimming = id
        yield
        self.trimming = None

    def is_offered(self, job, request, start):
        offer = (request["customer"], "booked", start, request["proposal"]["amount"])
        return (job["customer"], job["status"], job["plan"]["start"], total(job["plan"])) == offer

    def call(self, *where, **arguments):
        self.work(self.counter.call(*where, **arguments))

    def work(self, lane=None):
        for _ in self.counter.work(lane):
            self.check()

    def check(self):
        before, self.stored = self.stored, self.counter.records()
        self.before = before
        for id, job in self.stored["booking"].items():
            self.sent |= {each["id"]: job for each in job["estimates"]}
            if not job["origin"] or any(self.is_offered(job, *offer) for offer in self.offered):
                self.agreed.add((id, total(job["plan"])))
            self.seen.update("accepted estimate" for each in job["estimates"] if each["accepted"])
            self.seen.update("further bench time" for _ in job["plan"].get("bench", [])[1:])
        self.seen.update(
            f"{kind} {each['status']}" for kind in ("booking", "request") for each in self.stored[kind].values()
        )
        self.only_approve_an_offer_or_a_walk_in_approves()
        self.nothing_big_without_staff(before)
        self.work_leaves_only_when_someone_takes_it_off_and_both_sides_hear(before)
        self.bench_time_follows_what_happened(before)
        self.staff_get_what_their_card_showed(before)
        self.no_mechanic_has_two_jobs()
        self.no_job_is_booked_while_its_mechanic_is_away()
        self.each_hold_has_one_open_request()
        for id, booking in before["booking"].items():
            assert booking["status"] in OPEN or "closed_from" in booking or self.stored["booking"][id] == booking

    def only_approve_an_offer_or_a_walk_in_approves(self):
        for id, job in self.stored["booking"].items():
            if "approved_by" in job:
                assert any(id == agreed and total(job["plan"]) <= amount for agreed, amount in self.agreed)

    def nothing_big_without_staff(self, before):
        def unapproved(stored):
            totals = Tally()
            for job in stored["booking"].values():
                if job["status"] in CONFIRMED and "approved_by" not in job:
                    totals[job["customer"]] += total(job["plan"])
            return totals

        now = unapproved(self.stored)
        for customer in now - unapproved(before):
            assert now[customer] <= self.stored["setup"]["shop"]["booking_limit"]

    def work_leaves_only_when_someone_takes_it_off_and_both_sides_hear(self, before):
        earlier, self.heard = self.heard, self.counter.messages()
        told = self.heard - earlier
        for id, was in before["booking"].items():
            job = self.stored["booking"][id]
            if was["status"] == "pending" or not (lost := work_of(was) - work_of(job)):
                continue
            from_mechanic = any(name.startswith(("Extra", "parts")) for name in lost)
            assert id == self.trimming or (id in self.relisted and not from_mechanic), lost
            assert not job["origin"] or any(job["customer"] in lane for lane in told)
            if id != self.trimming:
                assert any(job["customer"] not in lane for lane in told)

    def bench_time_follows_what_happened(self, before):
        now = self.counter.store.assume().local
        had = blocks_of(before)
        for id, mechanic, start, end in blocks_of(self.stored):
            job, was = self.stored["booking"][id], before["booking"].get(id)
            assert job["status"] in (*OPEN, "collected")
            assert job["status"] not in ("ready", "collected") or end <= now or start == end
            if was and was["status"] in CONFIRMED[1:] and start < end <= now:
                assert any(block[:3] == (id, mechanic, start) and end <= block[3] for block in had)
        for id, job in self.stored["booking"].items():
            if job["status"] == "ready" and before["booking"][id]["status"] != "ready":
                assert not job["estimates"]

    def staff_get_what_their_card_showed(self, before):
        for id, request in self.stored["request"].items():
            if request["status"] == "done" and before["request"][id]["status"] != "done":
                shown, plan = request["proposal"], self.stored["booking"][request["proposal"]["subject"]]["plan"]
                assert (shown["amount"], shown.get("starts", plan["start"])) == (total(plan), plan["start"])

    def no_mechanic_has_two_jobs(self):
        held = [block for block in blocks_of(self.stored) if block[2] < block[3]]
        for (id, mechanic, start, end), (other, its_mechanic, its_start, its_end) in combinations(held, 2):
            assert id == other or mechanic != its_mechanic or end + BUFFER <= its_start or its_end + BUFFER <= start
        for id, job in self.stored["booking"].items():
            if job["status"] in ("pending", "booked") and not job["displaced"] and "bench" not in job["plan"]:
                assert (id, job["plan"]["mechanic"], *span(job["plan"])) in held
            if change := job.get("change"):
                assert (id, change["mechanic"], *span(change)) in held

    def no_job_is_booked_while_its_mechanic_is_away(self):
        setup, now = self.stored["setup"]["shop"], self.counter.store.assume().local
        for id, mechanic, start, end in blocks_of(self.stored):
            job = self.stored["booking"][id]
            if job["status"] == "booked" and "change" not in job and max(start, now) < end:
                for away in setup["closures"] + setup["mechanics"][mechanic]["away"]:
                    assert end.isoformat() <= away["start"] or away["end"] <= start.isoformat()

    def each_hold_has_one_open_request(self):
        jobs, requests = self.stored["booking"].values(), self.stored["request"].values()
        holds = [job["id"] for job in jobs if job["status"] == "pending" or "change" in job]
        holds += [job["id"] for job in jobs if any(each["accepted"] for each in job["estimates"])]
        undecided = [each for each in requests if each["status"] in ("waiting", "approved")]
        assert Tally(each["proposal"]["subject"] for each in undecided) == Tally(holds)
        for id, customer in self.stored["customer"].items():
            assert customer["open_requests"] == [each["id"] for each in undecided if each["customer"] == id]
            assert sorted(customer["open_bookings"]) == sorted(
                job["id"] for job in jobs if job["customer"] == id and job["status"] in OPEN
            )


def test_no_order_of_events_breaks_the_shops_rules(redis_url):
    outcomes = {f"request {status}" for status in ("done", "rejected", "expired", "withdrawn", "replaced")}
    states = {f"booking {status}" for status in ("booked", "ready", "cancelled", "no_show")}
    explore(Shop, redis_url, steps=30, reaching=outcomes | states | {"accepted estimate", "further bench time"})


HISTORIES = {
    "a move by staff": lambda shop: (shop.book("U1", "", ["flat-fix"], (2, 9)), shop.staff_move(0, (1, 14), False)),
    "an undo after another booking": lambda shop: shop.miss_and_undo(0, "booking", stays_away=True),
    "an undo after a walk-in": lambda shop: shop.miss_and_undo(0, "walk-in", stays_away=False),
    "a move after an estimate": lambda shop: (
        shop.estimate(0, 100_00, 60, answer=True),
        shop.move_or_change_work(0, "", (2, 9), None),
    ),
    "more services after an estimate": lambda shop: (
        shop.estimate(0, 100_00, 60, answer=True),
        shop.approve(0, stale=False, by=STAFF, at_once=True),
        shop.move_or_change_work(0, "", None, ["flat-fix"]),
    ),
}


@pytest.mark.parametrize("name", HISTORIES)
def test_nor_do_histories_that_chance_seldom_finds(redis_url, name):
    with Counter(redis_url) as counter:
        shop = Shop(counter, set())
        shop.open([("U1", "", ["suspension-service"], (1, 9))])
        HISTORIES[name](shop)
