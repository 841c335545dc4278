"""The main job from end to end, against real `frontdesk run` processes."""

import asyncio
from datetime import datetime

import pytest

from bot.sandbox import CUSTOMER, HELP_CHANNEL, OTHER_CUSTOMER, OTHER_STAFF, STAFF, STAFF_CHANNEL
from tests.support.model_server import Hold, call
from tests.support.rig import FRIDAY_9, MONDAY, ZONE


class People:
    """Acts in Slack, and waits for what the desk does about it."""

    def __init__(self, site):
        self.slack, self.model = site.slack, site.model

    def dm(self, user=CUSTOMER):
        return [message for message in self.slack.messages(self.slack.dm(user)) if message.from_bot]

    def cards(self):
        """Less the morning's list, which comes whenever the clock is moved."""
        return [card for card in self.slack.messages(STAFF_CHANNEL) if "Book a walk-in…" not in card.buttons]

    async def hears(self, words, user=CUSTOMER, after=""):
        found = await self.slack.until(lambda: [m for m in self.dm(user) if m.ts > after and words in m.shown], 30)
        return found[0]

    async def say(self, text, *steps, expect, user=CUSTOMER):
        self.model.script(*steps)
        return await self.hears(expect, user, after=(await self.slack.say(user, text)).ts)

    async def ask_for_overhaul(self, slot, user=CUSTOMER):
        count = len(self.cards())
        book = call("book_repair", service_ids=["tune-up-full"], slot_id=slot, bike_label="the commuter")
        await self.say("Book a full overhaul", book, expect="needs approval", user=user)
        return (await self.slack.until(lambda: self.cards()[count:]))[0]

    async def redrawn(self, card, words):
        await self.slack.until(lambda: words in self.slack.message(card.channel, card.ts).shown, 30)
        assert not self.slack.message(card.channel, card.ts).buttons


def at(day, hour):
    return datetime(2027, 1, day, hour, tzinfo=ZONE)


@pytest.mark.parametrize("socket_mode", [True, False], ids=["socket", "http"])
async def test_a_customer_books_and_staff_approve_days_and_a_kill_later(site):
    slack, people = site.slack, People(site)
    assert (await site.run("init", "--sample")).code == 0
    site.set_clock(MONDAY.replace(tzinfo=ZONE))
    desk = await site.start()

    # 1. A price comes from the catalog, and a symptom gets a question.
    await people.say("How much is a tune-up?", call("lookup_service", query="tune-up"), expect="$65.00")
    await people.say("My gears skip", "In every gear, or only under load?", expect="only under load?")
    await people.say(
        "Save my Trek as the commuter",
        call("remember_bike", label="the commuter", make="Trek", done=False),
        "Done.",
        expect="Done.",
    )

    # 2 and 3. A time's button books a cheap job at once.
    times = await people.say(
        "When can you take it?", call("check_availability", service_ids=["tune-up-basic"]), expect="Tue 5 Jan"
    )
    await slack.press(CUSTOMER, times, "Tue 5 Jan, 09:00")
    receipt = await people.hears("Booked")
    assert "$65.00" in receipt.shown
    assert {"Change time", "Cancel"} <= set(receipt.buttons)
    assert not people.cards()

    # 4. Expensive ones wait. Asked on Saturday afternoon, they have until Tuesday.
    site.set_clock(at(9, 15))
    wanted = await people.ask_for_overhaul("2027-01-15T09:00")
    for fact in ("Maya Chen", "the commuter", "Full Overhaul", "$180.00", "Fri 15 Jan, 09:00", "limit"):
        assert fact in wanted.shown
    assert wanted.buttons[:2] == ["Approve", "Reject"]
    refused = await people.ask_for_overhaul("2027-01-15T14:00", OTHER_CUSTOMER)
    ignored = await people.ask_for_overhaul("2027-01-16T10:00", OTHER_CUSTOMER)
    last_event = next(m for m in reversed(slack.messages(slack.dm(CUSTOMER))) if not m.from_bot)

    # 5. The desk dies, and two days pass. Slack repeats an event, which must not reach the model again.
    await desk.kill()
    site.set_clock(at(11, 10))
    desk, asked = await site.start(), len(site.model.requests)
    await asyncio.gather(*slack.delivery.announce(last_event))
    await slack.press(STAFF, wanted, "Approve")
    assert "$180.00" in (await people.hears("Booked", after=wanted.ts)).shown
    await people.redrawn(wanted, "Approved by @Ana Ruiz")
    await slack.press(STAFF, refused, "Reject")
    await people.hears("declined", OTHER_CUSTOMER)
    assert len(site.model.requests) == asked

    site.set_clock(at(11, 17))
    await slack.until(lambda: slack.messages(STAFF_CHANNEL, ignored.ts), 30)
    site.set_clock(at(12, 17))
    await people.hears("expired", OTHER_CUSTOMER)
    await people.redrawn(ignored, "Expired")
    nudge, expiry = await slack.until(lambda: (under := slack.messages(STAFF_CHANNEL, ignored.ts))[1:] and under)
    assert "Still waiting" in nudge.shown
    assert "expired" in expiry.shown

    # 6. A new thread knows the bike, and the booking can be listed, moved and cancelled.
    site.model.script(call("recall_bikes", done=False), lambda request: f"I know it: {'Trek' in str(request.result)}.")
    asking = await slack.say(CUSTOMER, f"<@{slack.bot_user_id}> remember the commuter?", HELP_CHANNEL)
    [known] = await slack.until(lambda: slack.messages(HELP_CHANNEL, asking.ts))
    assert known.shown == "I know it: True."
    listing = await people.say("What are my bookings?", call("list_bookings"), expect="Full Overhaul")
    assert "Basic Tune-Up" in listing.shown
    _, overhaul, *_ = await site.export("bookings")
    move = call("move_booking", booking_id=overhaul["id"], slot_id="2027-01-14T09:00")
    await people.say("Move it to Thursday", move, expect="Thu 14 Jan, 09:00")
    await people.say("Cancel it", call("cancel_booking", booking_id=overhaul["id"]), expect="ancelled")

    assert await desk.stop() == 0
    assert [(row["status"], row["total"]) for row in await site.export("bookings")] == [
        ("booked", "65.00"),
        ("cancelled", "180.00"),
        ("rejected", "180.00"),
        ("expired", "180.00"),
    ]
    assert sum(": your request for" in message.shown for message in people.dm()) == 1
    assert not slack.refused


@pytest.mark.parametrize("socket_mode", [False])
async def test_two_processes_share_the_work_and_a_double_approve_books_once(site):
    slack, people = site.slack, People(site)
    await site.run("init", "--sample")
    site.set_clock(MONDAY.replace(tzinfo=ZONE))
    first, second = await asyncio.gather(site.start(), site.start())
    card = await people.ask_for_overhaul(FRIDAY_9)

    # The sandbox sends each payload to the next process in turn.
    await asyncio.gather(slack.press(STAFF, card, "Approve"), slack.press(OTHER_STAFF, card, "Approve"))
    await people.redrawn(card, "Approved by")
    await people.hears("Booked")
    await slack.until(lambda: slack.ephemerals(STAFF) or slack.ephemerals(OTHER_STAFF))

    # One dies in the middle of a turn, and the other finishes it.
    slack.request_urls = [f"{first.url}/slack/events"]
    site.model.script(thinking := Hold("Never sent."), "Yes, bring the key for the lock.")
    await slack.say(CUSTOMER, "Should I bring anything?")
    await asyncio.wait_for(thinking.reached.wait(), 30)
    await first.kill()
    slack.request_urls = [f"{second.url}/slack/events"]
    await people.hears("bring the key")

    assert [row["status"] for row in await site.export("bookings")] == ["booked"]
    assert len(people.dm()) == 3
