"""The owner's report, as it arrives in Slack."""

import io
from datetime import date, datetime

from PIL import Image, ImageColor, features

from bot.cards import chart
from bot.cards.reports import SendReport
from bot.sandbox import ADMIN, OTHER_CUSTOMER, STAFF
from bot.slack.place import Place
from shop.language.prices import parse_price
from shop.setup import Absence, Mechanic, Service
from shop.storage import keys
from tests.support.model_server import call
from tests.support.rig import FRIDAY_14, TUESDAY_9

WEEK = (date(2027, 1, 4), date(2027, 1, 10))


async def report(desk, first, last):
    """The card's text, and how many of the chart's pixels have each bar's colour."""

    async def work(tx):
        SendReport(to=Place(user=ADMIN), first=first, last=last).queue(tx)

    await desk.do(work)
    card, upload = desk.dm(ADMIN)[-2:]
    pixels = {colour: count for count, colour in Image.open(io.BytesIO(upload.files[0].data)).getcolors(2**16)}
    return card.shown, [pixels.get(ImageColor.getrgb(colour), 0) for colour in (chart.BAR, chart.TEAM_BAR)]


async def test_a_week_is_reported_from_what_happened_in_it(desk):
    away = Absence(start=datetime(2027, 1, 6), end=datetime(2027, 1, 7))
    await desk.change(mechanics={"ines": Mechanic(name="Ines", away=[away], days_off=[5])})
    await desk.book("tune-up-basic")
    await desk.book("flat-fix", slot="2027-01-12T09:00")
    await desk.book("tune-up-full", slot=TUESDAY_9)
    await desk.book("tune-up-full", slot=FRIDAY_14, user=OTHER_CUSTOMER)
    for card, label in zip(desk.staff_cards(), ("Approve", "Reject"), strict=True):
        await desk.wait(minutes=10)
        await desk.press(card, label, STAFF)
    await desk.book("tune-up-full", slot=FRIDAY_14, user=OTHER_CUSTOMER)
    await desk.say("Refund 30", call("refund_order", order_id="A-1001", amount=30))
    await desk.say("A person, please")
    await desk.store.redis.mset({keys.tokens(date(2027, 1, day)): 1200 for day in (3, 4, 10, 11)})
    shown, bars = await report(desk, *WEEK)
    for figure in (
        "Bookings\n2, worth $245.00",
        "Ines: 11% full (4 h of 36 h)",
        "50% approved (1 of 2)",
        "Mean wait for a decision\n15 min",
        "Refunds approved\n1, worth $30.00",
        "Handoffs to a person\n1",
        "Model tokens\n2,400",
    ):
        assert figure in shown
    assert all(bars)


async def test_an_empty_week_and_an_empty_shop_say_so(menu_desk):
    shown, bars = await report(menu_desk, *WEEK)
    assert all(part in shown for part in ("Mon 4 Jan to Sun 10 Jan 2027", "Bookings\nNone", "0% full", "None decided"))
    assert bars == [0, 0]
    await menu_desk.change(mechanics={}, hours={})
    assert "No working time" in (await report(menu_desk, *WEEK))[0]


async def test_a_month_lists_a_large_team_and_whoever_has_left_it(desk):
    await desk.book("flat-fix")
    await desk.change(mechanics={f"m{n}": Mechanic(name=f"Łukasz <!here> {n}") for n in range(20)})
    shown, _ = await report(desk, date(2027, 1, 1), date(2027, 1, 31))
    assert shown.count("Łukasz <!here>") == 20
    assert "21. ines: 20 min booked, with no working time" in shown


async def test_the_chart_draws_a_name_as_it_is_spelled_or_else_by_its_number(menu_desk, monkeypatch):
    async def picture(name):
        await menu_desk.change(mechanics={"only": Mechanic(name=name)})
        await report(menu_desk, *WEEK)
        return menu_desk.dm(ADMIN)[-1].files[0].data

    numbered = await picture("健太")
    assert await picture("สมชาย") == numbered
    assert len({numbered, *[await picture(name) for name in ("Søren", "Soren", "Дмитро", "Արամ", "გიორგი")]}) == 6
    assert (await picture("محمد") != numbered) == features.check("raqm")
    monkeypatch.setattr(features, "check", lambda _: False)
    assert await picture("דוד") == numbered


async def test_work_that_has_no_price_yet_is_not_reported_as_worth_nothing(desk):
    poa = parse_price("POA", "USD")
    await desk.change(services={"paint": Service(id="paint", name="Respray", minutes=30, **poa.model_dump())})
    await desk.book("paint", slot="2027-01-12T09:00")
    await desk.press(desk.staff_cards()[-1], "Approve", STAFF)
    shown, _ = await report(desk, date(2027, 1, 12), date(2027, 1, 12))
    assert "1" in shown.splitlines()
    assert "$0.00" not in shown
