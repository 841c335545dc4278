"""`frontdesk import`."""

from datetime import date, datetime

import pytest

from bot.sandbox import CUSTOMER, OTHER_CUSTOMER, STAFF
from shop import orders, refunds
from shop.errors import Refusal
from shop.storage import keys
from shop.storage.store import Store
from tests.journeys.files.kit import (
    CLOSED_ON_FRIDAY,
    PRICES,
    audited,
    everything,
    many_orders,
    order,
    order_file,
    setup,
)
from tests.support.model_server import call
from tests.support.rig import FRIDAY_9


async def refund(store, number, amount):
    async def work(tx):
        mine = await tx.need(orders.Order, (await order(store, number)).id)
        await refunds.confirm(tx, await refunds.draft(tx, mine, CUSTOMER, amount, "", f"//{CUSTOMER}"), STAFF)

    await store.transact(work)


async def left(store, number):
    return await refunds.left(await store.begin(), await order(store, number))


async def test_services_are_added_and_updated_and_the_rest_stay(store, frontdesk, terminal):
    (terminal / "prices.csv").write_text(PRICES)
    result = await frontdesk("import", "services", "prices.csv")
    assert (result.exit_code, result.stderr) == (0, "")
    assert "1 new, 1 changed, 1 unchanged" in result.stdout
    services = (await setup(store)).services
    assert (len(services), services["flat-fix"].price, services["wash"].minutes) == (8, 2500, 15)
    assert services["flat-fix"].description == "Puncture: new tube, tire checked"
    assert await audited(store) == [("cli", "import.services", "1 new, 1 changed, 1 unchanged")]
    assert await audited(store, "service.") == [
        ("cli", "service.saved", "$25.00, 20 min"),
        ("cli", "service.saved", "$15.00, 15 min"),
    ]


async def test_a_price_list_without_ids_does_not_double_a_service(store, load):
    assert "0 new, 1 changed" in await load("services", "name,price,minutes\nFlat repair,25,20")
    assert (await setup(store)).services["flat-fix"].price == 2500


@pytest.mark.parametrize(
    ("what", "text", "cause"),
    [
        ("services", PRICES + "oil,Oil,cheap,5", "Row 5: “cheap” is not an amount"),
        ("services", "name,price,minutes\n" + "".join(f"S{n},1,5\n" for n in range(10_001)), "the limit is 10,000"),
        ("orders", order_file(*many_orders(250), "X-1,nobody,10,paid"), "Row 252: The customer must be"),
        ("closures", CLOSED_ON_FRIDAY[:-20], "cut off"),
        ("orders", None, "Cannot read file: No such file"),
    ],
    ids=["price", "catalog", "customer", "calendar", "missing"],
)
async def test_a_bad_file_changes_nothing_and_names_the_cause(store, frontdesk, terminal, what, text, cause):
    await store.open()
    before = await everything(store)
    if text:
        (terminal / "file").write_text(text)
    result = await frontdesk("import", what, "file")
    assert (result.exit_code, result.stdout) == (1, "")
    assert cause in result.stderr
    assert await everything(store) == before


async def test_a_long_import_shows_progress_apart_from_its_result(store, frontdesk, terminal):
    (terminal / "orders.csv").write_text(
        order_file(*(f"{row},{'x' * 900}" for row in many_orders(250)), extra=",items")
    )
    result = await frontdesk("import", "orders", "orders.csv")
    assert result.stdout.startswith("Imported orders: 250 new")
    assert "100%" in result.stderr


async def test_an_order_without_a_date_keeps_that_of_its_first_import(store, load, clock):
    await load("orders", order_file(f"B-1,{CUSTOMER},10,pending"))
    clock.set(datetime(2027, 3, 1, 9))
    await load("orders", order_file(f"b1,{CUSTOMER},12,paid"))
    found = await order(store, "B-1")
    assert (found.placed, found.total, found.status) == (date(2027, 1, 4), 1200, "paid")


async def test_an_order_follows_its_customer_unless_staff_linked_it(store, load):
    await store.transact(lambda tx: orders.link(tx, "A-1002", OTHER_CUSTOMER, STAFF))
    await load("orders", order_file("A-1001,zoe@example.com,129,paid", "A-1002,zoe@example.com,210,paid"))
    first, second, tx = await order(store, "A-1001"), await order(store, "A-1002"), await store.begin()
    assert (first.owner, second.owner) == ("zoe@example.com", OTHER_CUSTOMER)
    owned = [await tx.members(keys.orders_of(owner)) for owner in (CUSTOMER, "zoe@example.com", OTHER_CUSTOMER)]
    assert owned == [[], [first.id], [second.id]]


async def test_importing_again_neither_forgets_a_refund_nor_counts_it_twice(store, load):
    await refund(store, "A-1001", 3000)
    for reported, remaining in [(0, 9900), (30, 9900), (50, 7900), (50, 7900), (0, 7900)]:
        await load("orders", order_file(f"A-1001,{CUSTOMER},129,paid,{reported}", extra=",refunded"))
        assert await left(store, "A-1001") == remaining


async def test_an_order_with_refunds_cannot_change_currency(store, load):
    await store.open()
    await refund(store, "A-1001", 3000)
    before = await everything(store)
    rows = [*(f"{row},USD" for row in many_orders(250)), f"A-1001,{CUSTOMER},129,paid,EUR"]
    with pytest.raises(Refusal, match="A-1001 has refunds in USD, so it cannot change to EUR"):
        await load("orders", order_file(*rows, extra=",currency"))
    assert await everything(store) == before


async def test_unchanged_orders_are_not_written(store, load):
    await load("orders", order_file(*many_orders(150)))
    async with store.redis.pipeline() as watcher:
        await watcher.watch(orders.Order.key((await order(store, "N-7")).id))
        assert "1 new, 0 changed, 150 unchanged" in await load("orders", order_file(*many_orders(151)))
        watcher.multi()
        assert await watcher.ping().execute() == [True]


async def test_an_interrupted_import_can_be_run_again(store, load, monkeypatch):
    async def dying(store, work, transact=Store.transact):
        if await order(store, "N-0"):
            raise ConnectionError
        return await transact(store, work)

    with monkeypatch.context() as patch, pytest.raises(ConnectionError):
        patch.setattr(Store, "transact", dying)
        await load("orders", order_file(*many_orders(250)))
    assert "150 new, 0 changed, 100 unchanged" in await load("orders", order_file(*many_orders(250)))
    assert [action for _, action, _ in await audited(store)] == ["import.started", "import.started", "import.orders"]


async def test_a_closure_lists_the_jobs_it_hits_and_their_customers_are_told_once(desk, load):
    await desk.book("flat-fix", slot=FRIDAY_9)
    [booking] = await desk.bookings()
    assert f"{booking.id} · Fri 8 Jan, 09:00 · Flat Repair" in await load("closures", CLOSED_ON_FRIDAY)
    assert "0 new, 0 changed, 1 unchanged" in await load("closures", CLOSED_ON_FRIDAY)
    await desk.settle()
    assert sum("can no longer keep" in message.shown for message in desk.dm()) == 1
    [closure] = (await setup(desk.store)).closures
    assert (closure.start, closure.end, closure.reason) == (datetime(2027, 1, 8), datetime(2027, 1, 9), "Stocktaking")


async def test_an_event_moved_in_the_calendar_moves_its_closure(store, load):
    await load("closures", CLOSED_ON_FRIDAY)
    said = await load("closures", CLOSED_ON_FRIDAY.replace("20270108", "20270115\nSEQUENCE:1"))
    assert "Stocktaking · time Fri 8 Jan 2027 → Fri 15 Jan 2027" in said
    assert [each.start.day for each in (await setup(store)).closures] == [15]


@pytest.mark.parametrize("other", ["20270115", "20270115\nSEQUENCE:1\nUID:2"], ids=["next year’s feed", "another id"])
async def test_another_calendars_event_never_lifts_a_closure(store, load, other):
    await load("closures", CLOSED_ON_FRIDAY)
    text = CLOSED_ON_FRIDAY.replace("UID:1\n", "" if "UID" in other else "UID:1\n").replace("20270108", other)
    assert "not in the file stay (1)" in await load("closures", text)
    assert [each.start.day for each in (await setup(store)).closures] == [8, 15]


async def test_a_price_list_that_gains_ids_updates_its_services(store, load):
    assert "0 new, 1 changed" in await load("services", "SKU,name,price,minutes\nLAB-01,Flat Repair,22,20\n")
    assert (await setup(store)).services["flat-fix"].price == 22_00


async def test_a_file_without_the_column_does_not_undo_a_cancellation(store, load):
    await load("orders", order_file("7,U0CUSTOMER,40,paid,yes", extra=",cancelled"))
    await load("orders", order_file("7,U0CUSTOMER,40,paid"))
    assert (await order(store, "7")).cancelled


async def test_an_order_refunded_by_an_unknown_amount_goes_to_staff(desk, load):
    await load("orders", order_file("7,U0CUSTOMER,45,Partially refunded"))
    await desk.say("Refund 45 on order 7", call("refund_order", order_id="7", amount=45))
    assert await desk.statuses() == ["pending"]


async def test_moving_an_event_does_not_open_a_day_that_is_closed_for_another_reason(store, load):
    await load("closures", CLOSED_ON_FRIDAY.replace("Stocktaking", "Holiday"))
    await load("closures", CLOSED_ON_FRIDAY)
    await load("closures", CLOSED_ON_FRIDAY.replace("20270108", "20270115\nSEQUENCE:1"))
    assert [each.start.day for each in (await setup(store)).closures] == [8, 15]


async def test_a_later_order_status_takes_back_a_cancelled_one(store, load):
    header = "order_id,customer,total,payment status,order status\n"
    await load("orders", header + "8,U0CUSTOMER,40,pending,Cancelled")
    await load("orders", header + "8,U0CUSTOMER,40,paid,Completed")
    assert not (await order(store, "8")).cancelled
