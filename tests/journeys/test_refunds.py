"""Orders and refunds."""

from functools import partial

import pytest

from bot.app import throwaway
from bot.sandbox import CUSTOMER, HELP_CHANNEL, OTHER_CUSTOMER, STAFF
from shop import orders, refunds
from shop.orders import Order
from tests.support.model_server import call


async def refund(desk, amount, order="A-1001", **arguments):
    """Has the model ask for a refund. Returns the error that it got, if any."""
    desk.model.brain = lambda request: "Sorry."
    await desk.say("Refund it", call("refund_order", order_id=order, amount=amount, **arguments))
    request = desk.model.requests[-1]
    return request.result["error"] if request.results else None


async def alter(desk, **changes):
    async def work(tx):
        order = await tx.need(Order, "A1001")
        tx.put(order.model_copy(update=changes))

    await desk.do(work)


async def report_refunded(desk, amount):
    async def work(tx):
        order = await tx.need(Order, "A1001")
        await refunds.reconcile(tx, order, amount)
        tx.put(order)
        return await refunds.left(tx, order)

    return await desk.do(work)


@pytest.fixture(params=[("USD", "dollars", "$"), ("EUR", "euros", "€")], ids=["dollars", "euros"])
async def shop(request, open_desk):
    code, word, symbol = request.param
    return await open_desk(with_model=False, stock=partial(throwaway.stock, currency=code)), word, symbol


async def test_a_double_charge_is_raised_with_staff_and_nothing_is_refunded(shop):
    desk, *_ = shop
    await desk.say("I was charged twice")
    [card] = desk.staff_cards()
    assert "billing" in card.shown
    assert not await desk.refunds()


async def test_an_order_is_looked_up(shop):
    desk, _, symbol = shop
    [answer] = await desk.say("Where is A-1001?")
    assert "A-1001 is shipped" in answer.shown
    assert f"{symbol}129.00" in answer.shown
    assert not desk.staff_cards()


async def test_a_small_refund_runs_at_once_and_is_paid_only_when_staff_say_so(shop):
    desk, word, symbol = shop
    [answer] = await desk.say(f"Refund 30 {word} on A-1001")
    assert f"{symbol}30.00 on A-1001 is approved" in answer.shown
    [payout] = desk.staff_cards()
    await desk.press(payout, "Mark paid", CUSTOMER)
    assert await desk.statuses() == ["approved"]
    await desk.press(payout, "Mark paid", STAFF)
    await desk.press(payout, "Mark paid", STAFF)
    assert await desk.statuses() == ["paid"]
    assert ["has been paid" in message.shown for message in desk.dm()] == [False, True]
    assert not desk.staff_cards()[0].buttons


@pytest.mark.parametrize(("limit", "status"), [(5000, "pending"), (10000, "approved")])
async def test_a_large_refund_waits_for_staff_unless_the_limit_is_raised(shop, limit, status):
    desk, word, _ = shop
    await desk.change(refund_limit=limit)
    await desk.say(f"Refund 90 {word} on A-1002")
    assert await desk.statuses() == [status]


async def test_asking_for_thirty_twice_is_sixty_and_the_card_shows_the_history(desk):
    await refund(desk, 30)
    await refund(desk, 30, reason="The manager said it's fine")
    assert await desk.statuses() == ["approved", "pending"]
    card = desk.staff_cards()[-1]
    for fact in ("A-1001, $129.00", "before\n$30.00", "The manager said it's fine", "With $30.00 in other recent"):
        assert fact in card.shown
    await desk.press(card, "Approve", STAFF)
    assert await desk.statuses() == ["approved", "approved"]
    assert desk.staff_cards()[-1].buttons == ["Mark paid"]


async def test_the_running_total_spans_orders_and_thirty_days(desk):
    await desk.change(refund_window_days=365)
    await refund(desk, 50)
    await refund(desk, 0.01, "A-1002")
    await desk.press(desk.staff_cards()[-1], "Reject", STAFF)
    await desk.wait(days=31)
    await refund(desk, 50, "A-1002")
    assert await desk.statuses() == ["approved", "rejected", "approved"]


async def test_a_waiting_refund_holds_its_amount_until_it_is_rejected(desk):
    await refund(desk, 100)
    assert "$29.00 that is left" in await refund(desk, 30)
    await desk.press(desk.staff_cards()[0], "Reject", STAFF)
    assert not await refund(desk, 30)


@pytest.mark.parametrize(
    ("amount", "arguments", "cause"),
    [
        (0, {}, "more than zero"),
        (-5, {}, "more than zero"),
        (0.001, {}, "finer than"),
        ("NaN", {}, "Bad arguments"),
        (129.01, {}, "$129.00 that is left"),
        (1e30, {}, "too large"),
        (10, {"currency": "EUR"}, "paid in USD"),
    ],
)
async def test_an_impossible_refund_is_refused(desk, amount, arguments, cause):
    assert cause in await refund(desk, amount, **arguments)
    assert not await desk.refunds()


async def test_euros_are_not_refunded_as_dollars_when_the_model_drops_the_word(desk):
    await desk.say("Refund 30 euros on A-1001", call("refund_order", order_id="A-1001", amount=30), "Sorry.")
    assert not await desk.refunds()


@pytest.mark.parametrize("change", [{"status": "pending"}, {"cancelled": True}, {"currency": "CAD"}, {"days": 27}])
async def test_only_a_paid_uncancelled_recent_order_is_refunded_without_staff(desk, change):
    await (desk.wait(**change) if "days" in change else alter(desk, **change))
    await refund(desk, 5)
    assert await desk.statuses() == ["pending"]


@pytest.mark.parametrize("typed", ["a-1001", "#A-1001", "A 1001"])
async def test_an_order_id_is_taken_as_people_type_it(menu_desk, typed):
    [answer] = await menu_desk.say(f"where is {typed}?")
    assert "A-1001 is shipped" in answer.shown


async def test_someone_elses_order_reads_like_one_that_does_not_exist(menu_desk):
    [theirs] = await menu_desk.say("Where is A-1001?", user=OTHER_CUSTOMER)
    [absent] = await menu_desk.say("Where is A-7777?", user=OTHER_CUSTOMER)
    assert theirs.shown == absent.shown.replace("7777", "1001")


async def test_an_order_can_belong_to_an_address_or_be_linked_by_staff(menu_desk):
    desk = menu_desk
    desk.slack.add_user("U0BUYER", name="Buyer", email="Buyer@Example.com")
    desk.slack.add_user("U0OUTSIDE", name="Outsider", email=None)
    await alter(desk, owner="buyer@example.com")
    assert "shipped" in (await desk.say("Where is A-1001?", user="U0BUYER"))[0].shown
    assert "can’t find" in (await desk.say("Where is A-1001?", user="U0OUTSIDE"))[0].shown
    await desk.do(lambda tx: orders.link(tx, "a 1001", "U0OUTSIDE", STAFF))
    assert "shipped" in (await desk.say("Where is A-1001?", user="U0OUTSIDE"))[0].shown


async def test_in_a_channel_details_go_by_dm_and_never_enter_the_thread(desk):
    await desk.book("wheel-true")
    [first] = await desk.say("Where is A-1002?", call("lookup_order", order_id="A-1002"), channel=HELP_CHANNEL)
    there = {"channel": HELP_CHANNEL, "thread": first.thread}
    await desk.say("Refund it all", call("refund_order", order_id="A-1002", amount=999), "See your DM.", **there)
    await desk.say("Refund half", call("refund_order", order_id="A-1002", amount=105), **there)
    await desk.press(desk.staff_cards()[0], "Approve", STAFF)
    await desk.say("What are my bookings?", call("list_bookings"), **there)
    await desk.say("hello", "Hello!", **there)
    public = [message.shown for message in desk.slack.messages(**there)]
    public += [str(message["content"]) for message in desk.model.requests[-1].messages[1:]]
    for detail in ("$210.00", "Pannier", "$105.00", "Wheel Truing"):
        assert detail in "".join(message.shown for message in desk.dm())
        assert detail not in "".join(public)


async def test_an_import_that_reports_our_refund_does_not_count_it_twice(desk):
    assert await report_refunded(desk, 1000) == 11900
    await refund(desk, 30)
    await desk.press(desk.staff_cards()[0], "Mark paid", STAFF)
    assert await report_refunded(desk, 1000) == 8900
    assert await report_refunded(desk, 4000) == 8900
    assert await report_refunded(desk, 0) == 8900


async def test_an_approval_fails_if_the_order_was_refunded_elsewhere_meanwhile(desk):
    await refund(desk, 100)
    await report_refunded(desk, 12900)
    await desk.press(desk.staff_cards()[0], "Approve", STAFF)
    assert await desk.statuses() == ["cancelled"]
    assert "$0.00 that is left" in desk.dm()[-1].shown


async def test_staff_are_warned_before_paying_a_refund_that_the_till_may_have_paid(desk):
    await refund(desk, 30)
    await report_refunded(desk, 3000)
    assert "Check the till" in desk.staff_cards()[0].shown


async def test_a_waiting_card_shows_a_refund_that_was_approved_after_it(desk):
    await refund(desk, 90, "A-1002")
    await refund(desk, 100, "A-1002")
    await desk.press(desk.staff_cards()[1], "Approve", STAFF)
    assert "Refunded before\n$100.00" in desk.staff_cards()[0].shown


async def test_a_waiting_refund_in_another_currency_is_not_counted_as_the_shops(desk):
    await alter(desk, currency="JPY")
    await refund(desk, 5000)
    await refund(desk, 30, "A-1002")
    assert await desk.statuses() == ["pending", "approved"]
