"""An owner with three mechanics gets through a week in Slack, from an empty shop to a restored backup."""

from bot.sandbox import ADMIN, CUSTOMER, HELP_CHANNEL, OTHER_CUSTOMER, STAFF
from tests.support.process import Installation
from tests.support.rig import FRIDAY_9

SERVICES = [("Flat Repair", "$20", "20"), ("Tune-Up", "65", "1 h"), ("Overhaul", "180,00", "3h")]
SET_UP = [
    "name Spoke & Chain",
    "time zone Chicago",
    "hours Mon-Fri 9am-5:30pm, Sat 10-2",
    "mechanic add Ines, Marek, Tomo",
    "days off Tomo Wed",
    "limit booking $150",
    "limit refund 50",
    "fact set address 14 Canal Street",
    f"channel add <#{HELP_CHANNEL}>",
]


async def test_a_week(open_desk, counter_of, redis_url, tmp_path):
    desk = await open_desk(stock=None)
    counter = counter_of(desk)

    # Monday: the shop is set up before it opens, and takes a walk-in.
    for line in SET_UP:
        await counter.run(line)
    for name, price, minutes in SERVICES:
        await counter.run(f"service add {name}")
        assert await desk.submit({"price": price, "minutes": minutes}, ADMIN) == {}
    await desk.wait("2027-01-04T09:00")
    await counter.walk_in(services="flat-repair")
    home = await counter.home()
    for label in ("In progress", "Ready", "Collected"):
        home = await counter.press(home, label, STAFF)

    # An overhaul needs approval. It, a tune-up and a phone booking fill up Wednesday.
    await desk.book("overhaul", slot="2027-01-06T09:00")
    await desk.press(desk.staff_cards()[-1], "Approve", STAFF)
    await counter.walk_in("Phil Phone", "555 0123", "tune-up", day="2027-01-06", time="09:00")
    await desk.book("tune-up", slot="2027-01-06T14:00", user=OTHER_CUSTOMER)
    _, overhaul, phoned, tune_up = await desk.bookings()

    # Wednesday: Marek is sick. One of his jobs goes to Ines, and the other needs a phone call.
    await desk.wait("2027-01-05T14:00")
    await desk.wait("2027-01-06T08:00")
    assert [job.plan.mechanic for job in (overhaul, phoned, tune_up)] == ["ines", "marek", "marek"]
    result = await counter.press(await counter.run("sick Marek"), "Confirm")
    assert all(fact in result.shown for fact in ("Phil Phone, 555 0123", f"{tune_up.id} → Ines"))
    await counter.fill(await counter.run("waiting", STAFF), "Move…", STAFF, day="2027-01-07")

    # The overhaul needs parts, which the customer and then staff agree to.
    await desk.wait("2027-01-06T09:00")
    await counter.press(desk.staff_cards()[-1], "Check in", STAFF)
    await counter.fill(await counter.run(f"find {overhaul.id}", STAFF), "Add work or parts…", STAFF, parts="42.50")
    await desk.press(desk.dm(CUSTOMER)[-1], "Accept")
    await counter.press(await counter.run("waiting", STAFF), "Approve", STAFF)
    await counter.press(await counter.home(), "Ready", STAFF)
    assert "Overhaul comes to $222.50" in desk.dm(CUSTOMER)[-1].shown

    # Thursday: a price goes up, but not for those who have booked. A request is left waiting.
    await desk.wait("2027-01-07T09:00")
    await counter.run("price tune-up 75")
    await counter.walk_in("Nina New", "", "tune-up")
    await desk.book("overhaul", slot=FRIDAY_9, user=OTHER_CUSTOMER)
    totals = [booking.plan.quote.total for booking in await desk.bookings()]
    assert totals == [2000, 22250, 6500, 6500, 7500, 18000]
    mornings = [card.shown[:9] for card in desk.staff_cards() if "Book a walk-in…" in card.buttons]
    assert mornings == ["Mon 4 Jan", "Tue 5 Jan", "Wed 6 Jan", "Thu 7 Jan"]

    await counter.run("report week")
    report, chart = desk.dm(ADMIN)[-2:]
    assert all(figure in report.shown for figure in ("5, worth $447.50", "100% approved (2 of 2)"))
    assert chart.files[0].data.startswith(b"\x89PNG")

    # Redis is lost and restored, with the waiting request and the timers.
    before = await desk.bookings()
    async with Installation(tmp_path, desk.slack) as server:
        assert (await server.run("backup", "week.backup", REDIS_URL=redis_url)).code == 0
        await desk.store.redis.flushall()
        assert "No jobs" in await counter.says("today")
        assert (await server.run("restore", "week.backup", REDIS_URL=redis_url)).code == 0
    assert await desk.bookings() == before
    await counter.press(await counter.run("waiting", STAFF), "Approve", STAFF)
    assert (await desk.statuses())[-1] == "booked"
    await desk.wait(FRIDAY_9)
    assert before[-1].id in desk.staff_cards()[-1].shown
