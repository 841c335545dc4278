"""Customers and staff. They know only what Slack shows them, and note what they asked and were told."""

import asyncio
import re
import time
from datetime import timedelta

from bot.sandbox import GENERAL_CHANNEL, HELP_CHANNEL, OTHER_STAFF, STAFF, STAFF_CHANNEL, NotAcknowledged
from tests.faults.checker import Approval, Ask, Want
from tests.faults.services import SORRY, id_of
from tests.support.model_server import Hold, call

PATIENCE_SECONDS = 40
DOUBLE_CLICKS = 0.3
ORDER_TOTAL, ORDERS_EACH = 120, 3
WORK = {
    "flat-fix": "Flat Repair",
    "brake-bleed": "Hydraulic Brake Bleed",
    "suspension-service": "Suspension Lower Service",
    "tune-up-full": "Full Overhaul",
}
# The model's apology, the stand-in's reasons, and the stand-in taking over in mid-turn.
REFUSED = f"{SORRY}|is taken|is more than the|can’t finish that"
BY_DM = "in a direct message"
PAUSED = "needs approval"


def order_number(customer, nth):
    return f"A-{customer[1:]}{nth}"


class Customer:
    def __init__(self, id, slack, model, evidence, random, starts):
        self.id, self.slack, self.model, self.evidence, self.random = id, slack, model, evidence, random
        # Times that no other customer will ask for, unless the script is about that.
        self.starts = starts
        slack.add_user(id)
        self.dm = (slack.dm(id), None)
        self.here = random.choice((self.dm, self.dm, (HELP_CHANNEL, None), (GENERAL_CHANNEL, None)))
        self._read = set()

    async def asks_after_orders(self):
        """Writes on without waiting for answers: each line once the last has arrived, or all at once."""
        eager, lines = self.random.random() < 0.3, []
        for nth in range(ORDERS_EACH):
            number = order_number(self.id, nth)
            said = self._type(f"Where is {number}?", call("lookup_order", order_id=number))
            lines.append(asyncio.create_task(self._answer_in_private(said, f"Order {number} is")))
            if not eager:
                await self.slack.until(lambda ts=said.ts: ts in self.slack.acked, PATIENCE_SECONDS)
        await asyncio.gather(*lines)

    async def books_something_cheap(self):
        await self._book("flat-fix", self.starts[0])

    async def books_by_button(self):
        start = self.starts[0]
        search = call("check_availability", service_ids=["flat-fix"], day=str(start.date()), only_that_day=True)
        times = await self._answer(self._type(f"Any times for flat repair on {start.date()}?", search), "Free times")
        want = self._want("flat-fix")
        await self._press_for(times, _label(start), "✅ Booked")
        want.status, want.start = "booked", start.isoformat()

    async def books_something_dear(self):
        await self._book("tune-up-full", self.starts[0])

    async def wants_the_last_slot(self):
        await self._book("flat-fix", self.starts[0], may_fail=True)

    async def splits_a_job(self):
        await asyncio.gather(
            self._book("suspension-service", self.starts[0], where=self.dm),
            self._book("brake-bleed", self.starts[1], where=(HELP_CHANNEL, None)),
        )

    async def moves(self):
        want, _ = await self._book("brake-bleed", self.starts[0])
        start, want.status = self.starts[1], None
        move = call("move_booking", slot_id=start.isoformat())
        said = self._type(f"Move it to {start.date()}", move, self.random.choice((self.dm, self.here)))
        answer = await self._answer(said, r"Booked \(changed\)|Free times")
        if "Free times" in answer.shown:
            if _label(start) not in answer.buttons:
                answer = await self._press_for(answer, f"More on {_day(start)}", "Free times", again="Free times")
            await self._press_for(answer, _label(start), r"Booked \(changed\)")
        want.status, want.start = "booked", start.isoformat()

    async def cancels(self):
        want, receipt = await self._book("flat-fix", self.starts[0])
        want.status = None
        await self._press_for(receipt, "Cancel", "^Cancelled: ", again="is closed")
        want.status = "cancelled"

    async def withdraws(self):
        """Either in good time, with staff then pressing a stale Approve, or just as they press it."""
        want, notice = await self._book("tune-up-full", self.starts[0], decide=False)
        if PAUSED not in notice.shown:
            return
        card = await self._staff_card("Approve")
        if self.random.random() < 0.5:
            await self._answer(self._type("Actually, cancel that", call("withdraw_request")), "is withdrawn")
            want.status = "cancelled"
            await self._press(STAFF, card, "Approve")
            return
        # If the approval wins, the withdrawal is answered too.
        self._expect(_place(notice), "no longer waiting", optional=True)
        answer, _ = await asyncio.gather(
            self._press_for(notice, "Withdraw request", "is withdrawn|✅ Booked", again="no longer waiting"),
            self._press(STAFF, card, "Approve"),
        )
        want.status = "booked" if "Booked" in answer.shown else "cancelled"

    async def wants_a_small_refund(self):
        await self._refund(0, 30)

    async def wants_a_large_refund(self):
        await self._refund(0, 90)

    async def splits_a_refund(self):
        await asyncio.gather(self._refund(0, 30, self.dm), self._refund(1, 35, (HELP_CHANNEL, None)))

    async def overdraws_an_order(self):
        number = order_number(self.id, 0)
        said = self._type(f"Where is {number}?", call("lookup_order", order_id=number), self.dm)
        aside = (self.dm[0], (await self._answer(said, f"Order {number} is")).ts)
        await asyncio.gather(self._refund(0, 80, self.dm, may_fail=True), self._refund(0, 70, aside, may_fail=True))

    async def sends_a_photo(self):
        photo = self.slack.add_file("crack.png", b"png", "image/png")
        await self._answer(self._type("My frame is cracked", None, self.dm, files=(photo,)), "don’t ride it")
        await self._answer(self._type("I want to talk to a person", None, self.dm), "passed this to our staff")

    async def loses_their_thread(self):
        want, _ = await self._book("tune-up-full", self.starts[0], (HELP_CHANNEL, None), decide=False)
        card = await self._staff_card("Approve")
        self.slack.remove_app(HELP_CHANNEL)
        asks = [self._expect(self.dm, pattern) for pattern in ("can’t write in your thread", "✅ Booked")]
        await self._click(STAFF, card, "Approve")
        await asyncio.gather(*map(self._wait, asks))
        want.status, want.start = "booked", self.starts[0].isoformat()

    async def writes_before_and_after(self, back):
        """The first line is written while the desk is down, and must still be answered first."""
        asks = []
        for nth in range(2):
            number = order_number(self.id, nth)
            said = self._type(f"Where is {number}?", call("lookup_order", order_id=number), self.dm)
            asks.append(ask := self._expect(self.dm, f"Order {number} is", said))
            ask.acked = ask.sent
            await back.wait()
        await asyncio.gather(*map(self._wait, asks))

    async def confirms_a_late_request(self):
        await self._confirm(self._type(*_booking("flat-fix", self.starts[0])), self.starts[0])

    async def edits_in_mid_turn(self):
        (first, meaning), (edited, new_meaning) = (_booking("flat-fix", start) for start in self.starts)
        hold = self.model.holds[first] = Hold(meaning)
        said = self._type(first, meaning, self.dm)
        await asyncio.wait_for(hold.reached.wait(), PATIENCE_SECONDS)
        self.model.meanings[edited] = new_meaning
        await self.slack.edit(said, edited)
        hold.release()
        await self._confirm(said, self.starts[1])

    async def _confirm(self, said, start):
        want, question = self._want("flat-fix"), await self._answer(said, rf"{_label(start)}.*\[Confirm\]")
        await self._press_for(question, "Confirm", "✅ Booked", again="question is closed")
        want.status, want.start = "booked", start.isoformat()

    async def _book(self, service, start, where=None, may_fail=False, decide=True):
        want, work = self._want(service), WORK[service]
        said = self._type(*_booking(service, start), where)
        answer = await self._answer(said, f"(✅ Booked|{PAUSED}).*{work}" + f"|{REFUSED}" * may_fail)
        if PAUSED in answer.shown:
            if not decide:
                return want, answer
            answer = await self._decide(_place(answer), work, f"✅ Booked.*{work}")
        want.status, want.start = _status(answer, "booked"), start.isoformat()
        return want, answer

    async def _refund(self, nth, amount, where=None, may_fail=False):
        number = order_number(self.id, nth)
        want, sum_ = self._want(f"{number} {amount * 100}"), rf"\${amount}\.00"
        approved = f"{sum_} on {number} is approved"
        refund = call("refund_order", order_id=number, amount=amount)
        said = self._type(f"Refund {amount} dollars on {number}", refund, where)
        answer = await self._answer_in_private(said, f"{approved}|{PAUSED}.*{sum_}" + f"|{REFUSED}" * may_fail)
        if PAUSED in answer.shown:
            answer = await self._decide(_place(answer), sum_, approved)
        if _status(answer, "approved") == "approved" and self.random.random() < 0.5:
            card = await self._staff_card("Mark paid", sum_)
            paid = self._expect(_place(answer), f"{sum_} on {number} has been paid")
            await self._click(STAFF, card, "Mark paid")
            await self._wait(paid)
            want.status = "paid"
        else:
            want.status = _status(answer, "approved")

    async def _decide(self, place, subject, approved):
        """Staff approve, reject, or disagree at the same instant. The customer may have a go first."""
        card = await self._staff_card("Approve", subject)
        if self.random.random() < 0.1:
            await self._press(self.id, card, "Approve")
        labels = self.random.choice((["Approve"], ["Approve", "Approve"], ["Reject"], ["Approve", "Reject"]))
        outcomes = {"Approve": approved, "Reject": f"declined.*{subject}"}
        ask = self._expect(place, "|".join(outcomes[label] for label in labels))
        staff = zip((STAFF, OTHER_STAFF), labels, strict=False)
        await asyncio.gather(*(self._click(user, card, label) for user, label in staff))
        ask.acked = time.time()
        return await self._wait(ask)

    def _want(self, what):
        self.evidence.wants.append(want := Want(self.id, what))
        return want

    def _type(self, text, meaning, where=None, **content):
        channel, thread = where or self.here
        self.model.meanings[text] = meaning
        mention = f"<@{self.slack.bot_user_id}> " * (channel == GENERAL_CHANNEL)
        said = self.slack.post(channel, self.id, thread, text=mention + text, **content)
        self.slack.delivery.announce(said)
        if not where:
            self.here = _place(said)
        return said

    async def _answer(self, said, pattern):
        return await self._wait(self._expect(_place(said), pattern, said))

    async def _answer_in_private(self, said, pattern):
        if said.channel == self.dm[0]:
            return await self._answer(said, pattern)
        answer, _ = await asyncio.gather(self._wait(self._expect(self.dm, pattern, said)), self._answer(said, BY_DM))
        return answer

    def _expect(self, place, pattern, said=None, optional=False):
        ask = Ask(place, pattern, float(said.ts) if said else time.time(), optional=optional)
        if said:
            ask.said, ask.thread = said.ts, _place(said)
        self.evidence.asks.append(ask)
        return ask

    async def _press_for(self, card, label, pattern, again=None):
        """`again` is how the desk may answer each further press of the same button."""
        ask = self._expect(_place(card), pattern)
        presses = await self._click(self.id, card, label)
        ask.acked = time.time()
        if again:
            self.evidence.asks += [Ask(ask.place, again, ask.sent, optional=True) for _ in range(presses - 1)]
        return await self._wait(ask)

    async def _click(self, user, card, label):
        double = self.random.random() < DOUBLE_CLICKS
        self.slack.struck["double click"] += double
        return sum(await asyncio.gather(*(self._press(user, card, label) for _ in range(1 + double))))

    async def _press(self, user, card, label):
        """Slack never resends a press; it shows a warning, and the person presses again. Returns how often."""
        if label == "Approve":
            self.evidence.approvals.append(Approval(user, card.shown))
        presses = 0
        async with asyncio.timeout(PATIENCE_SECONDS):
            while True:
                presses += 1
                try:
                    await self.slack.press(user, card, label)
                    return presses
                except NotAcknowledged:
                    self.slack.struck["press not acked"] += 1
                    await asyncio.sleep(0.5)

    async def _staff_card(self, button, pattern=""):
        return await self._next((STAFF_CHANNEL, None), rf"{pattern}.*\[{button}\]")

    async def _wait(self, ask):
        return await self._next(ask.place, ask.pattern)

    async def _next(self, place, pattern):
        async with asyncio.timeout(PATIENCE_SECONDS):
            while True:
                for post in self.slack.concerning[self.id]:
                    # People can tell a doubled post from a new one.
                    id = id_of(post)
                    if id not in self._read and _place(post) == place and re.search(pattern, post.shown, re.DOTALL):
                        self._read.add(id)
                        return post
                await self.slack.news[self.id].wait()


SCRIPTS = (
    Customer.asks_after_orders,
    Customer.books_something_cheap,
    Customer.books_by_button,
    Customer.books_something_dear,
    Customer.splits_a_job,
    Customer.moves,
    Customer.cancels,
    Customer.withdraws,
    Customer.wants_a_small_refund,
    Customer.wants_a_large_refund,
    Customer.splits_a_refund,
    Customer.overdraws_an_order,
)


async def visit(evidence, script, customer, delay=0):
    await asyncio.sleep(delay)
    try:
        await script(customer)
    except TimeoutError:
        evidence.unfinished.append(f"{customer.id} gave up in {script.__name__}")


def start_times(now, weekdays, hours):
    days = (now.replace(minute=0, second=0, microsecond=0) + timedelta(days=ahead) for ahead in range(3, 360))
    return [day.replace(hour=hour) for day in days if day.weekday() in weekdays for hour in hours]


def _booking(service, start):
    """The words, and what they mean."""
    words = f"Book {WORK[service]} on {start.date()} at {start:%H:%M}"
    return words, call("book_repair", service_ids=[service], slot_id=start.isoformat())


def _place(message):
    in_dm = message.channel.startswith("D")
    return message.channel, message.thread or (None if in_dm or message.from_bot else message.ts)


def _day(start):
    return f"{start:%a} {start.day} {start:%b}"


def _label(start):
    return f"{_day(start)}, {start:%H:%M}"


def _status(answer, success):
    if re.search(REFUSED, answer.shown):
        return "refused"
    return "rejected" if "declined" in answer.shown else success
