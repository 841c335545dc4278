"""No sequence of requests, decisions, replays, payments and imports refunds too much."""

from datetime import datetime, timedelta

from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, precondition, rule

from shop import refunds
from shop.files import imports, reading
from tests.faults.counter import STAFF, explore, pick

CUSTOMER = "U0CUSTOMER"
TOTALS = {"A-1001": 100, "A-1002": 60}
GRANTED = ("approved", "paid")

numbers = st.sampled_from(list(TOTALS))
threads = st.sampled_from(["", "1.1"])
amounts = st.sampled_from([30, 20, 50, 50.01, 60, 90, 100, 0.01, 0, -30])
nth = st.integers(0, 5)
# With what staff say at once, if anything.
asks = st.tuples(numbers, amounts, threads, st.sampled_from([None, True, False]))


def having(kind):
    return precondition(lambda shop: shop.stored.get(kind))


class Refunds(RuleBasedStateMachine):
    def __init__(self, counter, seen):
        super().__init__()
        self.counter, self.seen, self.stored = counter, seen, {}
        self.agreed, self.presses = set(), []
        # What the shop's till has paid out, and every export of it, any of which may be imported again.
        self.till, self.exports = dict.fromkeys(TOTALS, 0), []
        # The least that imports prove to have been refunded by others than the desk.
        self.elsewhere = dict.fromkeys(TOTALS, 0)

    @initialize(first=st.lists(asks, min_size=2, max_size=4), number=numbers, earlier=st.sampled_from([0, 20_00]))
    def open(self, first, number, earlier):
        self.counter.open_shop()
        self.stored = self.counter.records()
        self.refund_at_the_till(number, earlier, at_once=True)
        for ask in first:
            self.ask(ask)

    @rule(ask=asks)
    def ask(self, ask):
        number, amount, thread, verdict = ask
        self.presses.append((thread, {"card": str(len(self.presses)), "order_id": number, "amount": amount}))
        self.press(-1)
        if verdict is not None and self.stored["request"]:
            self.decide(-1, stale=False, approve=verdict, at_once=True)

    @rule(nth=nth)
    def press_again(self, nth):
        self.press(nth % len(self.presses))
        cards = {arguments["card"] for _, arguments in self.presses if arguments["amount"] > 0}
        assert len(self.stored["refund"]) <= len(cards)

    @rule(nth=nth)
    def replay(self, nth):
        self.counter.replay(nth)
        assert self.counter.records() == self.stored

    @having("request")
    @rule(nth=nth, stale=st.booleans(), approve=st.booleans(), at_once=st.booleans())
    def decide(self, nth, stale, approve, at_once):
        request = pick(self.stored["request"], nth, *([] if stale else ["waiting"]))
        assert not self.counter.decide(request["id"], CUSTOMER, approve=True)
        if self.counter.decide(request["id"], STAFF, approve) and approve:
            self.agreed.add((request["proposal"]["subject"], request["proposal"]["amount"]))
        self.check()
        if at_once:
            self.work()

    @having("request")
    @rule(nth=nth, thread=threads)
    def withdraw(self, nth, thread):
        request = pick(self.stored["request"], nth, "waiting", "approved")
        self.work(self.counter.call(CUSTOMER, thread, "withdraw_request", request_id=request["id"]))

    @having("refund")
    @rule(nth=nth)
    def mark_paid(self, nth):
        refund = pick(self.stored["refund"], nth, "approved")
        if self.counter.do(lambda tx: refunds.mark_paid(tx, refund["id"], STAFF)):
            assert refund["status"] == "approved"
            self.till[refund["order_number"]] += refund["amount"]
        self.check()

    @rule(number=numbers, amount=st.sampled_from([20_00, 30_00, 60_00]), at_once=st.booleans())
    def refund_at_the_till(self, number, amount, at_once):
        self.till[number] += amount
        if at_once:
            self.import_the_till("paid")

    @rule(status=st.sampled_from(["paid", "paid", "pending"]))
    def import_the_till(self, status):
        self.exports.append((status, {number: min(paid, TOTALS[number] * 100) for number, paid in self.till.items()}))
        self.import_again(len(self.exports) - 1)

    @rule(nth=nth)
    def import_again(self, nth):
        status, refunded = self.exports[nth % len(self.exports)]
        rows = [f"{number},{CUSTOMER},{TOTALS[number]},{status},{refunded[number] / 100:.2f}" for number in TOTALS]
        file = "\n".join(["order_id,customer,total,status,refunded", *rows]).encode()
        store = self.counter.store
        contents = reading.read(imports.context_for(store.assume(), "orders.csv"), file)
        self.counter.run(imports.apply(store, contents, STAFF, imports.summary.Summary()))
        for number in TOTALS:
            self.elsewhere[number] = max(self.elsewhere[number], refunded[number] - self.granted(number))
        before = self.stored["refund"]
        self.check()
        assert [each["status"] for each in before.values()] == [e["status"] for e in self.stored["refund"].values()]

    @rule(days=st.sampled_from([4, 1, 15]))
    def time_passes(self, days):
        self.counter.wait(days=days)
        self.work()

    @rule(limit=st.sampled_from([0, 50_00, 200_00]))
    def change_limit(self, limit):
        self.counter.change(refund_limit=limit)
        self.check()

    def press(self, nth):
        thread, arguments = self.presses[nth]
        self.work(self.counter.call(CUSTOMER, thread, "refund_order", **arguments))

    def work(self, lane=None):
        for _ in self.counter.work(lane):
            self.check()

    def granted(self, number, statuses=GRANTED):
        of_order = (each for each in self.stored["refund"].values() if each["order_number"] == number)
        return sum(each["amount"] for each in of_order if each["status"] in statuses)

    def check(self):
        before, self.stored = self.stored["refund"], self.counter.records()
        for number, total in TOTALS.items():
            assert self.granted(number, ("pending", *GRANTED)) <= total * 100
        for id, refund in self.stored["refund"].items():
            assert refund["amount"] > 0
            self.seen.add(refund["status"])
            if refund["status"] in GRANTED and before.get(id, {}).get("status") not in GRANTED:
                self.check_granted(refund)

    def check_granted(self, refund):
        number = refund["order_number"]
        assert self.granted(number) + self.elsewhere[number] <= TOTALS[number] * 100
        self.seen.add("after an import" if self.elsewhere[number] else "before any import")
        if (refund["id"], refund["amount"]) in self.agreed:
            self.seen.add("by staff")
            return
        since = self.counter.clock() - timedelta(days=30)
        unapproved = sum(
            each["amount"]
            for id, each in self.stored["refund"].items()
            if each["status"] in GRANTED
            and (id, each["amount"]) not in self.agreed
            and datetime.fromisoformat(each["asked"]) >= since
        )
        assert unapproved <= self.stored["setup"]["shop"]["refund_limit"]
        assert self.stored["order"][refund["order"]]["status"] == "paid"


def test_refunds_never_pass_an_orders_total_nor_the_limit_without_staff(redis_url):
    outcomes = {"approved", "paid", "rejected", "expired", "cancelled", "by staff", "after an import"}
    explore(Refunds, redis_url, steps=25, reaching=outcomes)
