"""A case: a conversation that staff should look at, and may take over from the desk."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Literal

from bot.conversation import memory, relays
from bot.conversation.memory import Thread
from bot.conversation.relays import Relayed
from bot.conversation.tickets import Triage
from bot.slack.blocks import Card
from bot.slack.desk import Desk
from bot.slack.files import CopyFile, React
from bot.slack.outbox import Post, StaffReply
from bot.slack.place import STAFF_CHANNEL, Place
from bot.slack.text import clip, mention
from bot.tasks import Task
from shop import hours
from shop.audit import DESK
from shop.storage import keys, lanes
from shop.storage.record import Record, new_id
from shop.storage.tx import Tx

# A reply that starts with this stays among staff.
ASIDE = "//"
MOST_CARDS_AN_HOUR = 10
RAISE_AGAIN_AFTER_HOURS = (0.5, 2, 8)
# A takeover that staff forget must not leave the customer talking to nobody for good.
IDLE_HOURS = 16
LONGEST_SUMMARY = 1000

Role = Literal["system", "user"]


class Case(Record):
    """A conversation has one at a time, stored under its key; `number` tells it from earlier ones."""

    kind = "case"
    lifetime = memory.LIFETIME * 3

    number: str
    # Where the customer last wrote, which in a DM can be any of its threads.
    place: Place
    customer: str
    # Who else has raised something in a shared thread.
    others: list[str] = []
    summary: str
    opened: datetime
    # Why triage raised it. The ticket moves on with the conversation; this does not.
    alert: Triage | None = None
    status: Literal["flagged", "waiting", "taken", "closed"] = "flagged"
    taken_by: str | None = None
    # During a takeover: the customer has had the last word.
    unanswered: bool = False
    times_raised: int = 0
    shared_files: list[str] = []

    @classmethod
    async def by_ref(cls, tx: Tx, ref: str) -> "Case | None":
        id, _, number = ref.partition("|")
        case = await tx.get(cls, id)
        return case if case and case.number == number else None

    @property
    def ref(self) -> str:
        return f"{self.id}|{self.number}"

    @property
    def card(self) -> str:
        return f"case:{self.ref}"

    @property
    def who(self) -> str:
        return " and ".join(map(mention, (self.customer, *self.others)))

    @property
    def private_place(self) -> Place:
        """Where staff's replies go. They cannot see who reads a channel, so never there."""
        return self.place.private_for(self.customer)

    @property
    def timer(self) -> str:
        return lanes.timer("CaseDue", self.id)

    def briefing(self, thread: Thread) -> str:
        """Names the copy of that thread which staff were given."""
        return f"{self.number}/{thread.id}"


class Noted(Task):
    """Something that the desk should know when it next speaks in this thread."""

    place: Place
    text: str
    role: Role = "system"
    # The message that it reports.
    ts: str = ""

    @property
    def lane(self) -> str:
        return f"in:{self.place.key}"

    async def apply(self, tx: Tx) -> None:
        thread = await memory.load(tx, self.place)
        thread.add(self.role, self.text, self.ts)
        thread.trim()
        tx.put(thread)


def reads(place: Place) -> list[str]:
    return [Case.key(place.conversation), *([] if place.shared else [_brought_into_dm(place.user)])]


async def current(tx: Tx, place: Place) -> Case | None:
    await tx.load(reads(place))
    case = await tx.get(Case, place.conversation)
    if place.user and not (case and case.status == "taken") and (ref := await tx.text(_brought_into_dm(place.user))):
        case = await Case.by_ref(tx, ref) or case
    return case if case and case.status != "closed" else None


async def all_open(tx: Tx) -> list[Case]:
    return await tx.many(Case, await tx.members(keys.OPEN_CASES), guard=False)


async def drop_expired(tx: Tx) -> None:
    """A case that nobody touches for long expires, and leaves its id behind."""
    listed = await tx.members(keys.OPEN_CASES)
    for id in set(listed) - {case.id for case in await tx.many(Case, listed)}:
        tx.do("SREM", keys.OPEN_CASES, id)


async def has_room(tx: Tx, place: Place, customer: str) -> bool:
    """One customer's cards must not crowd everyone else's out of the staff channel."""
    return bool(await current(tx, place)) or int(await tx.text(_opened_by(customer)) or 0) < MOST_CARDS_AN_HOUR


async def flag(tx: Tx, place: Place, customer: str, summary: str, files: Sequence[str] = ()) -> Case:
    """Puts the conversation before staff, on its existing card if it has one."""
    if case := await current(tx, place):
        if customer != case.customer and customer not in case.others:
            memory.remember(case.others, customer)
            half = LONGEST_SUMMARY // 2
            case.summary = f"{clip(case.summary, half)}\n\n{clip(summary, half)}"
    else:
        id, summary = place.conversation, clip(summary, LONGEST_SUMMARY)
        case = Case(id=id, number=new_id("C"), place=place, customer=customer, summary=summary, opened=tx.now)
        tx.do("INCR", _opened_by(customer))
        tx.do("EXPIRE", _opened_by(customer), 3600, "NX")
        Post(about=case.card).queue(tx)
        tx.do("SADD", keys.OPEN_CASES, case.id)
    _share_files(tx, case, files)
    tx.put(case)
    return case


async def ask_for_person(tx: Tx, place: Place, customer: str, summary: str, thread: Thread | None) -> str:
    """Returns what to tell the customer."""
    case = await flag(tx, place, customer, summary)
    if case.status == "flagged":
        case.status = "waiting"
        await _brief_staff(tx, case, thread)
        # A redrawn card notifies nobody, and an older one may have scrolled out of sight.
        if tx.now - case.opened > timedelta(minutes=1):
            _chase(tx, case, f"🙋 {mention(customer)} is now waiting for a person.")
        tx.wake(case.timer, hours.after_opening_hours(tx.setup, tx.local, RAISE_AGAIN_AFTER_HOURS[0]))
        tx.count("handoffs")
        tx.audit(customer, "case.opened", case.number)
    now = tx.local
    opens = hours.next_open(tx.setup, now)
    if opens and opens > now:
        return f"I’ve passed this to our staff. We’re closed now, so expect someone here from {hours.say_when(opens)}."
    return "I’ve passed this to our staff. Someone will answer you here."


async def take_over(tx: Tx, case: Case, by: str, *, in_person: bool = False) -> None:
    """`in_person` is a reply in the customer's own thread, which needs no introduction."""
    if case.taken_by != by:
        if case.status == "flagged":
            tx.count("handoffs")
            if not in_person:
                await _brief_staff(tx, case, await tx.get(Thread, case.place.key, guard=False))
        case.status, case.taken_by = "taken", by
        tx.put(case)
        tx.audit(by, "case.taken", case.number)
        if not in_person:
            _introduce(tx, case, by)
            case.times_raised = 0
            _expect_answer(tx, case)
    if in_person:
        _expect_activity(tx, case)


async def hand_back(tx: Tx, case: Case, by: str) -> None:
    if case.status == "taken":
        text = "You’re back with the front desk. What else can I do for you?"
        for place in [case.place, *([case.private_place] if await leave_dm(tx, case) else [])]:
            _tell_customer(tx, case, place, text)
            _remember(tx, place, "Staff have handed the conversation back to you.")
        tell_staff(tx, case, Card("Handed back to the desk. Replies here no longer reach the customer."))
    elif case.status == "waiting":
        text = "Our staff have closed your request for a person. If you still need one, please ask again."
        _tell_customer(tx, case, case.place, text)
    case.taken_by = by if case.status == "taken" and by != DESK else None
    case.status = "closed"
    tx.put(case)
    tx.unwake(case.timer)
    tx.do("SREM", keys.OPEN_CASES, case.id)
    tx.audit(by, "case.closed", case.number)


async def leave_dm(tx: Tx, case: Case) -> bool:
    """Returns whether a channel's takeover had gone on in the customer's DM."""
    if was_there := await tx.text(_brought_into_dm(case.customer)) == case.ref:
        tx.do("DEL", _brought_into_dm(case.customer))
    return was_there


def follow(tx: Tx, case: Case, place: Place) -> None:
    if case.place != place and place.conversation == case.id:
        case.place = place
        tx.put(case)


async def relay_to_staff(tx: Tx, case: Case, user: str, ts: str, text: str, files: Sequence[str]) -> None:
    if case.status != "flagged" and user not in (case.customer, *case.others) and not tx.is_staff(user):
        # Their words go to staff, so they too are waiting for an answer.
        memory.remember(case.others, user)
        tx.put(case)
    if text:
        relayed = Relayed(id=relays.id_of(user, ts), to=STAFF_CHANNEL, about=case.card)
        await relays.send(tx, relayed, relays.for_staff(f"{mention(user)} wrote:", text))
    _share_files(tx, case, files)
    if case.status == "taken" and user in case.others:
        _warn_of_other_customers(tx, case)
    if case.status == "taken" and not case.unanswered:
        _expect_answer(tx, case)


async def relay_to_customer(tx: Tx, case: Case, by: str, written: Place, ts: str, text: str, files: list[str]) -> None:
    to, reply = case.private_place, StaffReply(case.card, ts)
    await relays.send(tx, Relayed(id=relays.id_of(by, ts), to=to), relays.for_customer(by, text), reply)
    if text:
        remember_staff(tx, to, text, ts)
    for file in files:
        CopyFile(to=to, file=file, reply=reply).queue(tx)
    React(to=to, channel=written.channel, ts=ts).queue(tx)
    _bring_into_dm(tx, case)
    _expect_activity(tx, case)


def remember_staff(tx: Tx, place: Place, text: str, ts: str) -> None:
    _remember(tx, place, told_by_staff(text), ts)


def told_by_staff(text: str) -> str:
    return f"A member of staff told the customer: {clip(text, 2000)}"


def _remember(tx: Tx, place: Place, text: str, ts: str = "") -> None:
    Noted(place=place, text=text, ts=ts).queue(tx)
    remember_in_dm(tx, place, text, ts)


def remember_in_dm(tx: Tx, place: Place, text: str, ts: str, role: Role = "system") -> None:
    """After a takeover in one of a DM's threads, the customer may carry on in the DM itself."""
    if place.user and place.thread:
        Noted(place=place._replace(thread=""), text=text, role=role, ts=ts).queue(tx)


def tell_staff(tx: Tx, case: Case, message: Card, *, broadcast: bool = False) -> None:
    Post(about=case.card, card=message, broadcast=broadcast).queue(tx)


class CaseDue(Task):
    id: str

    async def apply(self, tx: Tx) -> None:
        case = await tx.get(Case, self.id)
        if case and case.status == "taken" and case.unanswered and not case.times_raised:
            _chase(tx, case, f"⏰ {case.who}: waiting for {mention(case.taken_by or '')} to answer or hand back.")
            case.times_raised = 1
            tx.put(case)
            tx.wake(case.timer, hours.after_opening_hours(tx.setup, tx.local, IDLE_HOURS))
        elif case and case.status == "taken":
            await hand_back(tx, case, DESK)
        elif case and case.status == "waiting":
            _chase(tx, case, f"⏰ {case.who}: still waiting for a person.")
            case.times_raised += 1
            tx.put(case)
            for wait in RAISE_AGAIN_AFTER_HOURS[case.times_raised :][:1]:
                tx.wake(case.timer, hours.after_opening_hours(tx.setup, tx.local, wait))


class Chase(Post):
    """Tells staff that a customer is waiting, unless they have seen to it by the time that Slack takes it."""

    case: str
    status: str

    async def is_stale(self, desk: Desk, tx: Tx) -> bool:
        case = await Case.by_ref(tx, self.case)
        return not (case and case.status == self.status and (case.status == "waiting" or case.unanswered))


def _chase(tx: Tx, case: Case, text: str) -> None:
    Chase(about=case.card, card=Card(text), broadcast=True, case=case.ref, status=case.status).queue(tx)


def _opened_by(customer: str) -> str:
    return keys.mark("cases", customer)


def _brought_into_dm(customer: str) -> str:
    """Names the channel's case that this customer's DM belongs to, while staff have it."""
    return keys.mark("taken", customer)


def _bring_into_dm(tx: Tx, case: Case) -> None:
    if case.place.shared:
        tx.set_text(_brought_into_dm(case.customer), case.ref, memory.LIFETIME)


def _introduce(tx: Tx, case: Case, by: str) -> None:
    if case.place.shared:
        text = f"{mention(by)} from the workshop will answer {mention(case.customer)} in a direct message."
        # The DM says as much, so staff need not hear if the channel is closed to the desk.
        Post(to=case.place, card=Card(text), is_report=True).queue(tx)
    _bring_into_dm(tx, case)
    _tell_customer(tx, case, case.private_place, f"{mention(by)} from the workshop has joined you.")
    rule = f"{mention(by)}, the customer now sees *everything you write in this thread*."
    tell_staff(tx, case, Card(f"📣 {rule} For words among staff, press *Add a note…* on the card."))
    if case.others:
        _warn_of_other_customers(tx, case)


def _warn_of_other_customers(tx: Tx, case: Case) -> None:
    """An answer that was meant for one customer would be sent, in private, to another."""
    others = " and ".join(map(mention, case.others))
    text = f"⚠️ Replies here go only to {mention(case.customer)}. Answer {others} in the channel’s thread, or by DM."
    tell_staff(tx, case, Card(text))


def _tell_customer(tx: Tx, case: Case, place: Place, text: str) -> None:
    Post(to=place, customer=case.customer, card=Card(text)).queue(tx)


async def _brief_staff(tx: Tx, case: Case, thread: Thread | None) -> None:
    """Staff cannot read the desk's DMs."""
    if thread:
        relayed = Relayed(id=case.briefing(thread), to=STAFF_CHANNEL, about=case.card, until=thread.last_ts)
        await relays.send(tx, relayed, relays.so_far(thread))
        _share_files(tx, case, thread.files)


def _share_files(tx: Tx, case: Case, files: Sequence[str]) -> None:
    for file in files:
        if file not in case.shared_files:
            CopyFile(about=case.card, file=file).queue(tx)
            memory.remember(case.shared_files, file)
            tx.put(case)


def _expect_answer(tx: Tx, case: Case) -> None:
    case.unanswered = True
    tx.put(case)
    tx.wake(case.timer, hours.after_opening_hours(tx.setup, tx.local, RAISE_AGAIN_AFTER_HOURS[0]))


def _expect_activity(tx: Tx, case: Case) -> None:
    case.unanswered, case.times_raised = False, 0
    tx.put(case)
    tx.wake(case.timer, hours.after_opening_hours(tx.setup, tx.local, IDLE_HOURS))
