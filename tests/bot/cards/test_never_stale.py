"""Whatever people press in whatever order, no card on any surface disagrees with its record.

The histories press buttons on old copies of cards too, as someone does whose Slack has not caught up.
HISTORIES=100 plays more of them.
"""

import json
import os
import random
import re
from collections import Counter
from dataclasses import dataclass
from datetime import date, timedelta

import pytest

from bot.cards.wording import status, when
from bot.listeners.overview import morning
from bot.sandbox import ADMIN, CUSTOMER, HELP_CHANNEL, OTHER_CUSTOMER, STAFF
from bot.sandbox.blocks import controls, label_of
from bot.slack import live
from shop import catalog, customers, hours
from shop.customers import Customer
from shop.requests import Request
from shop.storage import keys
from shop.storage.tx import Tx
from tests.support.rig import ZONE

CUSTOMERS = (CUSTOMER, OTHER_CUSTOMER)
WORK = (["flat-fix"], ["tune-up-basic"], ["tune-up-full"], ["tune-up-full"])
STATES = r"Waiting for staff|✅ Booked|Checked in|🔧 In progress|📦 Waiting for parts|Ready to collect|Needs a new time"
# They lead to another list or a form that the history does not fill.
IGNORED = ("show", "open", "walk_in", "note", "correct", "hand_over", "move_job", "guide")
# Pressed less often, or they would crowd out what changes a record.
ALWAYS_THERE = (
    "choose_service",
    "check_availability",
    "ask_for_person",
    "lookup_service",
    "lookup_order",
    "Take over instead",
)
STEPS = 50


class History:
    def __init__(self, desk, seed):
        self.desk, self.slack, self.random = desk, desk.slack, random.Random(seed)
        self.copies, self.log = [], []

    async def step(self):
        weights = {self.ask: 8, self.press: 10, self.press_old_copy: 3, self.add_work: 1, self.own: 3, self.wait: 2}
        weights[self.book_in_the_channel] = 1
        await self.random.choices(list(weights), list(weights.values()))[0]()
        await self.desk.settle()
        self.copies += [each for each in surfaces(self.desk) if each not in self.copies]

    async def ask(self):
        customer, slot = self.random.choice(CUSTOMERS), f"{self.day()}T{self.random.choice([10, 11, 13, 14])}:00"
        tool, arguments = self.random.choice(
            [
                *[("book_repair", {"service_ids": self.random.choice(WORK), "slot_id": slot})] * 6,
                ("move_booking", {"slot_id": slot}),
                ("refund_order", {"order_id": "A-1002", "amount": self.random.choice([5, 60])}),
                ("lookup_order", {"order_id": "A-1002"}),
                ("list_bookings", {}),
                ("list_orders", {}),
                ("lookup_service", {"service_ids": ["flat-fix"]}),
                ("check_availability", {"service_ids": ["flat-fix"]}),
                ("confirm", {"calling": "cancel_booking"}),
                ("ask_for_person", {}),
            ]
        )
        self.log.append((customer, tool, arguments))
        await self.desk.call(tool, customer, **arguments)

    async def book_in_the_channel(self):
        customer, text = (
            self.random.choice(CUSTOMERS),
            self.random.choice(
                [f"Book a flat repair on {self.day()} at 15:00", "Book a full overhaul tomorrow at 10am", "My bookings"]
            ),
        )
        self.log.append((customer, "in the channel", text))
        await self.slack.say(customer, text, HELP_CHANNEL)

    async def press(self, among=None):
        buttons = [
            (surface, block, button)
            for surface in among or surfaces(self.desk)
            for block, button in controls(surface.blocks)
            if action(button) not in IGNORED and not label_of(button).startswith("✓")
        ]
        kinds = sorted({kind_of(button) for *_, button in buttons})
        [kind] = self.random.choices(kinds, [1 if each in ALWAYS_THERE else 12 for each in kinds])
        surface, block, button = self.random.choice([each for each in buttons if kind_of(each[2]) == kind])
        user = json.loads(button["value"])[0] if action(button) == "tool" else STAFF
        self.log.append((user, label_of(button), button["value"]))
        await self.slack.use(user, surface, block, button)
        if form := self.slack.modal(STAFF):
            has_a_time = any(block.get("block_id") == "time" for block in form.blocks)
            await self.slack.submit(STAFF, {"day": str(self.day()), "time": "13:00"} if has_a_time else {})
            self.slack.close_modal(STAFF)

    async def press_old_copy(self):
        await self.press(self.copies)

    async def add_work(self):
        if booked := [each for each in await self.desk.bookings() if each.status == "booked"]:
            job = await self.slack.command(STAFF, f"/desk find {self.random.choice(booked).id}")
            if "Add work or parts…" in job.buttons:
                self.log.append((STAFF, "adds parts"))
                await self.slack.press(STAFF, job, "Add work or parts…")
                await self.slack.submit(STAFF, {"parts": self.random.choice(["5", "300"])})
                self.slack.close_modal(STAFF)

    async def own(self):
        line = self.random.choice(
            [
                f"close {self.day()}",
                f"reopen {self.day()}",
                "fact set address 3 Mill Lane",
                f"price flat-fix {self.random.randrange(21, 40)}",
                f"tier give @{self.random.choice(CUSTOMERS)} {self.random.choice(['member', 'standard'])}",
            ]
        )
        self.log.append((ADMIN, line))
        answer = await self.slack.command(ADMIN, f"/desk {line}")
        if "Confirm" in answer.buttons:
            await self.slack.press(ADMIN, answer, "Confirm")

    async def wait(self):
        self.log.append(("wait", length := self.random.choice([1, 3, 22])))
        await self.desk.wait(hours=length)

    def day(self):
        return self.desk.clock.now.astimezone(ZONE).date() + timedelta(days=self.random.choice([0, 0, 1, 1, 2]))


def action(button):
    return button["action_id"].partition(":")[0]


def kind_of(button):
    return json.loads(button["value"])[1] if action(button) == "tool" else label_of(button)


def in_the_channel(desk, user):
    asked = [each for each in desk.slack.messages(HELP_CHANNEL) if each.user == user]
    return [answer for each in asked for answer in desk.under(each)]


def told_to(desk, user):
    return desk.dm(user) + in_the_channel(desk, user)


def surfaces(desk):
    messages = [each for user in CUSTOMERS for each in told_to(desk, user)] + desk.staff_cards()
    return [*messages, *(desk.slack.home(user) for user in (*CUSTOMERS, STAFF))]


@dataclass
class Records:
    """What is true, read with no help from the cards."""

    tx: object
    bookings: dict
    refunds: dict
    requests: dict
    offers: set
    tiers: dict

    @classmethod
    async def of(cls, desk):
        tx = await desk.store.begin()
        asked = await tx.many(Request, [id for user in CUSTOMERS for id in await tx.items(keys.history(user))])
        listed = {id for customer in await tx.many(Customer, CUSTOMERS) for id in customer.offers}
        offers = {each.id for each in asked if each.id in listed and tx.now < each.expires and tx.local < each.offer}
        by_id = [{each.id: each for each in some} for some in (await desk.bookings(), await desk.refunds(), asked)]
        tiers = {user: (await customers.get(tx, user)).tier for user in CUSTOMERS}
        return cls(tx, *by_id, offers, tiers)

    def allow(self, button):
        if action(button) == "tool":
            user, tool, given, *_ = json.loads(button["value"])
            booking = self.bookings.get(given.get("booking_id"))
            match tool:
                case "withdraw_request":
                    return self.requests[given["request_id"]].is_open
                case "book_repair" if "price_shown" in given:
                    quote = catalog.quote(self.tx.setup, given["service_ids"], self.tiers[user])
                    is_open = hours.open_spans(self.tx.setup, date.fromisoformat(given["slot_id"][:10]))
                    return is_open and given["price_shown"] == catalog.say_price(self.tx.setup, quote)
                case "accept_offer":
                    return given["request_id"] in self.offers
                case "accept_estimate" | "decline_estimate":
                    return given["estimate"] in [each.id for each in booking.unanswered]
                case "cancel_booking":
                    return booking.status in ("pending", "booked") and asks_about(button, booking)
                case "confirm" if given["calling"] == "cancel_booking":
                    return self.bookings[given["arguments"]["booking_id"]].status in ("pending", "booked")
                case "keep_booking" | "send_calendar_file":
                    return booking.status in ("pending", "booked") and not booking.displaced
            return True
        id, *rest = button["value"].split()
        match action(button):
            case "approve":
                request = self.requests[id]
                is_open = not request.proposal.starts or hours.open_spans(self.tx.setup, request.proposal.starts.date())
                return request.status == "waiting" and is_open
            case "reject" | "decline":
                return self.requests[id].status == "waiting"
            case "mark_paid":
                return self.refunds[id].status == "approved"
            case "advance":
                return self.bookings[id].status == rest[1]
            case "cancel_job":
                return self.bookings[id].is_open and asks_about(button, self.bookings[id])
        return True


def asks_about(button, booking):
    return hours.say_when(booking.plan.start) in button["confirm"]["text"]["text"]


def below_banner(surface):
    """A banner answers one press on Home. It is news, as a message in a DM is."""
    ids = [block.get("block_id", "") for block in surface.blocks]
    return [block for block, id in zip(surface.blocks, ids, strict=True) if not id.startswith("-")]


async def check(desk, seen):
    records = await Records.of(desk)
    waiting = [each for each in records.requests.values() if each.status == "waiting"]
    for surface in surfaces(desk):
        for _, button in controls(below_banner(surface)):
            assert records.allow(button), f"{label_of(button)} is still offered on:\n{surface.shown}"
            seen[kind_of(button)] += 1
        # A row of a list, or a whole receipt, names its booking once.
        is_receipt = "Total" in surface.prose and "Priority" not in surface.shown
        for text in ["\n".join(surface.prose)] if is_receipt else surface.prose:
            ids, states = set(re.findall(r"B-\w{5}", text)), re.findall(STATES, text)
            if len(ids) == 1 and states and re.search(r"\d–\d", text):
                booking = records.bookings[ids.pop()]
                assert status(booking) in text and when(booking.plan)[-11:] in text, text

    for user in CUSTOMERS:
        home, told = desk.slack.home(user), "\n".join(each.shown for each in told_to(desk, user))
        own = [each for each in records.bookings.values() if each.customer == user]
        assert set(re.findall(r"B-\w{5}", home.shown)) == {each.id for each in own if each.is_open}
        assert home.shown.count("Waiting for staff") == sum(each.customer == user for each in waiting)
        assert home.shown.count("Staff offer") == sum(records.requests[id].customer == user for id in records.offers)
        assert told.count("This needs approval") == sum(each.customer == user for each in waiting)
        unpaid = [each for each in records.refunds.values() if (each.customer, each.status) == (user, "approved")]
        assert told.count("Staff will send the money") == len(unpaid)
        said_ready = [each for each in told_to(desk, user) if "is ready to collect" in each.shown]
        assert sum("Since then" not in each.shown for each in said_ready) == sum(each.status == "ready" for each in own)
        others = {id for id, each in records.bookings.items() if each.customer != user}
        assert not others & set(re.findall(r"B-\w{5}", told))
        assert not any("A-100" in each.shown for each in in_the_channel(desk, user))

    assert sum("needs approval" in card.shown for card in desk.staff_cards()) == len(waiting)
    for card in desk.staff_cards():
        if listed := re.match(r"(\w{3} \d+ \w{3}) · .* · (\d+) jobs?", card.shown):
            due = {
                each.id
                for each in records.bookings.values()
                if hours.say_day(each.plan.start) == listed[1]
                and (each.is_open or each.status == "collected")
                and not each.displaced
            }
            assert (int(listed[2]), set(re.findall(r"B-\w{5}", card.shown))) == (len(due), due)
            seen["a morning list with jobs"] += bool(due)

    # And to the letter: each live card is what drawing it now would give.
    ids = [key.decode().removeprefix(live.Posted.key("")) for key in await desk.store.redis.keys(live.Posted.key("*"))]
    for posted in await records.tx.many(live.Posted, ids):
        drawing = await live.draw(desk.worker.desk, records.tx, posted.id)
        # Their free times are those of the moment at which they were drawn.
        # A customer's Home shows the address as of the last day on which they used it.
        if not posted.id.startswith(("displaced:", "stranded:", *(f"home:{user}" for user in CUSTOMERS))):
            assert drawing.digest == posted.digest, posted.id


async def play(desk, seed):
    history, seen = History(desk, seed), Counter()
    await desk.do(morning.post_list)
    for user in (*CUSTOMERS, STAFF):
        await desk.slack.open_home(user)
    await desk.settle()
    history.copies = surfaces(desk)
    for _ in range(STEPS):
        await history.step()
        try:
            await check(desk, seen)
        except AssertionError as error:
            error.add_note("\n".join(map(str, history.log)))
            raise
    return seen


@pytest.mark.parametrize("seed", range(int(os.environ.get("HISTORIES", 3))))
async def test_no_card_disagrees_with_its_record(desk, seed):
    seen = await play(desk, seed)
    assert not await desk.store.redis.keys(keys.set_aside("*"))
    assert {"Approve", "withdraw_request", "cancel_booking"} <= set(+seen), "the history never got anywhere"


@pytest.mark.parametrize("deaf", ["paused:", "home:", "day:", "request:"])
async def test_a_kind_of_card_that_follows_nothing_is_caught(desk, monkeypatch, deaf):
    watch = Tx.watch
    monkeypatch.setattr(Tx, "watch", lambda tx, key, work, *rest: f'"{deaf}' in work or watch(tx, key, work, *rest))
    with pytest.raises(AssertionError):
        await play(desk, seed=0)
