"""Whatever customers, staff and the clock do in whatever order, the shop's records keep their rules."""

from collections import Counter as Tally
from datetime import datetime, timedelta
from itertools import combinations

from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, precondition, rule

from shop import bookings, disruption, estimates, jobs
from shop.catalog import Line
from shop.setup import Absence, Mechanic
from tests.faults.counter import STAFF, explore, pick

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


def having(kind):
    return precondition(lambda shop: shop.stored.get(kind))


class Shop(RuleBasedStateMachine):
    def __init__(self, counter, seen):
        super().__init__()
        self.counter, self.seen, self.stored = counter, seen, {}
        # Each booking and price that staff agreed to, by this test's own account.
        self.agreed = set()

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
        change = {"slot_id": slot and self.start(slot).isoformat(), "service_ids": services}
        self.call(booking["customer"], thread, "move_booking", booking_id=booking["id"], **change)

    @having("booking")
    @rule(nth=nth, customer=customers, thread=threads, tool=st.sampled_from(["cancel_booking", "withdraw_request"]))
    def cancel_or_withdraw(self, nth, customer, thread, tool):
        booking = pick(self.stored["booking"], nth, *OPEN)
        self.work()
        before = self.stored["booking"][booking["id"]]
        self.call(customer, thread, tool, **{"booking_id" if tool == "cancel_booking" else "request_id": booking["id"]})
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
    @rule(nth=nth)
    def reject(self, nth):
        self.counter.decide(pick(self.stored["request"], nth, "waiting")["id"], STAFF, approve=False)
        self.check()

    @rule(hours=st.sampled_from([26, 1, 9, 60]))
    def time_passes(self, hours):
        self.counter.wait(hours=hours)
        self.work()
        for request in self.stored["request"].values():
            assert request["status"] != "waiting" or self.counter.clock() < datetime.fromisoformat(request["expires"])

    @having("booking")
    @rule(nth=nth, who=st.sampled_from([None, "a", "b"]), then_approve=st.booleans())
    def close_or_send_away(self, nth, who, then_approve):
        booking = pick(self.stored["booking"], nth, "pending", "booked")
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
    @rule(nth=nth, status=st.sampled_from([*CONFIRMED[1:], "collected", "no_show"]))
    def advance(self, nth, status):
        self.staff(nth, lambda tx, booking: jobs.advance(tx, booking, status, STAFF))

    @precondition(lambda shop: any("closed_from" in each for each in shop.stored.get("booking", {}).values()))
    @rule(nth=nth)
    def undo(self, nth):
        job = pick(self.stored["booking"], nth, "collected", "no_show")

        async def work(tx):
            await jobs.reopen(tx, await tx.need(bookings.Booking, job["id"]), STAFF)

        self.counter.do(work)
        self.agreed.add((job["id"], total(job["plan"])))
        self.check()

    @having("booking")
    @rule(nth=nth, price=st.sampled_from([10_00, 100_00]), minutes=st.sampled_from([0, 60]), answer=st.booleans())
    def estimate(self, nth, price, minutes, answer):
        extra = [Line(service="extra", name="Extra", price=price, minutes=minutes)]
        self.staff(nth, lambda tx, booking: estimates.revise(tx, booking, extra, 5_00, STAFF))
        if answer:
            self.answer_estimates("", "accept_estimate")

    @precondition(lambda shop: any("estimate" in each for each in shop.stored.get("booking", {}).values()))
    @rule(thread=threads, tool=st.sampled_from(["accept_estimate", "decline_estimate"]))
    def answer_estimates(self, thread, tool):
        for id, booking in self.stored["booking"].items():
            if "estimate" in booking:
                self.call(booking["customer"], thread, tool, booking_id=id, estimate=booking["estimate"])

    @rule(limit=st.sampled_from([0, 100_00, 150_00, 300_00]))
    def change_limit(self, limit):
        self.counter.change(booking_limit=limit)
        self.check()

    def start(self, slot):
        days, hour = slot
        return self.counter.store.assume().local.replace(hour=hour) + timedelta(days)

    def staff(self, nth, act):
        async def work(tx):
            await act(tx, await tx.need(bookings.Booking, pick(self.stored["booking"], nth, *CONFIRMED)["id"]))

        self.counter.do(work)
        self.check()

    def call(self, *where, **arguments):
        self.work(self.counter.call(*where, **arguments))

    def work(self, lane=None):
        for _ in self.counter.work(lane):
            self.check()

    def check(self):
        before, self.stored = self.stored, self.counter.records()
        self.seen.update(
            f"{kind} {each['status']}" for kind in ("booking", "request") for each in self.stored[kind].values()
        )
        self.nothing_big_without_staff(before)
        self.staff_get_what_their_card_showed(before)
        self.no_mechanic_has_two_jobs()
        self.no_job_is_booked_while_its_mechanic_is_away()
        self.each_hold_has_one_open_request()
        for id, booking in before["booking"].items():
            assert booking["status"] in OPEN or "closed_from" in booking or self.stored["booking"][id] == booking

    def nothing_big_without_staff(self, before):
        def unapproved(stored):
            confirmed = (each for each in stored["booking"].values() if each["status"] in CONFIRMED)
            priced = ((each["id"], total(each["plan"]), each["customer"]) for each in confirmed)
            return {job for job in priced if job[:2] not in self.agreed}

        now = unapproved(self.stored)
        for *_, customer in now - unapproved(before):
            limit = self.stored["setup"]["shop"]["booking_limit"]
            assert sum(price for _, price, owner in now if owner == customer) <= limit

    def staff_get_what_their_card_showed(self, before):
        for id, request in self.stored["request"].items():
            if request["status"] == "done" and before["request"][id]["status"] != "done":
                shown, plan = request["proposal"], self.stored["booking"][request["proposal"]["subject"]]["plan"]
                assert (shown["amount"], shown.get("starts", plan["start"])) == (total(plan), plan["start"])

    def no_mechanic_has_two_jobs(self):
        held = []
        for id, booking in self.stored["booking"].items():
            keeps_time = booking["status"] in (*OPEN, "collected") and not booking["displaced"]
            plans = filter(None, (keeps_time and booking["plan"], booking.get("change")))
            held += [(id, plan["mechanic"], *span(plan)) for plan in plans]
        for (id, mechanic, start, end), (other, its_mechanic, its_start, its_end) in combinations(held, 2):
            assert id == other or mechanic != its_mechanic or end + BUFFER <= its_start or its_end + BUFFER <= start
        on_calendar = [
            (id, mechanic, *(datetime.fromisoformat(day["id"]) + timedelta(minutes=minute) for minute in (first, last)))
            for day in self.stored["day"].values()
            for mechanic, blocks in day["blocks"].items()
            for first, last, id, _ in blocks
        ]
        assert sorted(on_calendar) == sorted(held)

    def no_job_is_booked_while_its_mechanic_is_away(self):
        setup = self.stored["setup"]["shop"]
        for booking in self.stored["booking"].values():
            if booking["status"] == "booked" and not booking["displaced"]:
                start, end = (moment.isoformat() for moment in span(booking["plan"]))
                for away in setup["closures"] + setup["mechanics"][booking["plan"]["mechanic"]]["away"]:
                    assert end <= away["start"] or away["end"] <= start

    def each_hold_has_one_open_request(self):
        jobs, requests = self.stored["booking"].values(), self.stored["request"].values()
        holds = [job["id"] for job in jobs if job["status"] == "pending" or ("change" in job and "estimate" not in job)]
        undecided = [each for each in requests if each["status"] in ("waiting", "approved")]
        assert Tally(each["proposal"]["subject"] for each in undecided) == Tally(holds)
        for id, customer in self.stored["customer"].items():
            assert customer["open_requests"] == [each["id"] for each in undecided if each["customer"] == id]
            assert sorted(customer["open_bookings"]) == sorted(
                job["id"] for job in jobs if job["customer"] == id and job["status"] in OPEN
            )


def test_no_order_of_events_breaks_the_shops_rules(redis_url):
    outcomes = {f"request {status}" for status in ("done", "rejected", "expired", "withdrawn", "replaced")}
    explore(Shop, redis_url, steps=30, reaching=outcomes | {"booking booked", "booking ready", "booking cancelled"})
