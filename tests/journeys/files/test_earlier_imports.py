"""What an earlier import stored is recognised, even if that import read other columns, as 0.1.0 did."""

import pytest

from bot.sandbox import ADMIN, CUSTOMER, OTHER_CUSTOMER
from shop.errors import Refusal
from tests.journeys.files.kit import order, order_file, setup
from tests.journeys.files.test_corrections import choose
from tests.journeys.files.test_import import left, refund

VARIANTS = "Service,Variant,Price,Minutes\nBleed,Front,{},25\nBleed,Rear,36,25"


def numbered(*rows):
    return order_file(*rows, extra=",Order number")


async def test_an_order_that_gains_a_number_cannot_be_refunded_twice(store, load):
    await load("orders", order_file(f"8841,{CUSTOMER},60,paid"))
    await refund(store, "8841", 60_00)
    said = await load("orders", numbered(f"8841,{CUSTOMER},60,paid,1052", f"8842,{CUSTOMER},60,paid,1053"))
    assert ("1 new, 0 changed, 1 unchanged" in said, "keep that id" in said) == (True, True)
    assert (await order(store, "1052"), await left(store, "8841"), await left(store, "1053")) == (None, 0, 60_00)
    assert "0 new, 1 changed" in await load("orders", numbered(f"8841,{OTHER_CUSTOMER},75,paid,1052"))


@pytest.mark.parametrize(("answer", "id"), [("Yes: update all such", "8841"), ("No: add all such as new", "1052")])
async def test_an_order_that_only_partly_agrees_is_put_to_the_owner(menu_desk, drop, load, answer, id):
    await load("orders", order_file(f"8841,{CUSTOMER},60,paid"))
    asking = await drop("orders.csv", numbered(f"8841,{CUSTOMER},75,paid,1052"))
    await menu_desk.press(await choose(menu_desk, asking, answer), "Confirm", ADMIN)
    assert (await order(menu_desk.store, id)).total == 75_00


async def test_choosing_another_id_column_doubles_no_order(store, frontdesk, terminal):
    (terminal / "orders.csv").write_text(numbered(f"8841,{CUSTOMER},60,paid,1052"))
    await frontdesk("import", "orders", "orders.csv")
    again = await frontdesk("import", "orders", "orders.csv", "--column", "order_id=order_id")
    assert "0 new, 0 changed, 1 unchanged" in again.stdout


async def test_like_orders_stay_apart_when_the_id_of_one_is_the_number_of_another(load):
    text = numbered(*(f"{id},{CUSTOMER},12,paid,{id + 1}" for id in range(1, 151)))
    assert "150 new" in await load("orders", text)
    assert "150 unchanged" in await load("orders", text)


async def test_a_new_number_never_overwrites_the_order_that_has_it_as_its_id(store, load):
    await load("orders", order_file(f"1052,{OTHER_CUSTOMER},9,paid"))
    with pytest.raises(Refusal, match="another order under the id “1052”"):
        await load("orders", numbered(f"8841,{CUSTOMER},60,paid,1052"))
    assert (await order(store, "1052")).total == 9_00


async def test_a_service_that_gains_its_variation_is_not_doubled(store, load):
    await load("services", "Service,Price,Minutes\nBleed,32,25")
    assert "1 new, 1 changed" in await load("services", VARIANTS.format(32))
    assert "0 new, 1 changed, 1 unchanged" in await load("services", VARIANTS.format(33))
    assert (await setup(store)).services["bleed"].name == "Bleed (Front)"


async def test_a_variation_at_another_price_is_put_to_the_owner(load):
    await load("services", "Service,Price,Minutes\nBleed,32,25")
    with pytest.raises(Refusal, match="--answer earlier=same"):
        await load("services", VARIANTS.format(34))


async def test_an_order_that_refers_to_a_like_one_stays_apart_from_it(load):
    text = order_file(f"1001,{CUSTOMER},60,paid,", f"1002,{CUSTOMER},60,paid,1001", extra=",Reference")
    assert "2 new" in await load("orders", text)
    assert "2 unchanged" in await load("orders", text)


async def test_two_rows_never_become_one_earlier_order(load):
    await load("orders", order_file(f"8841,{CUSTOMER},60,paid"))
    with pytest.raises(Refusal, match="“1052” and “1053” could both be"):
        await load("orders", numbered(f"8841,{CUSTOMER},60,paid,1052", f"8841,{CUSTOMER},60,paid,1053"))
    assert "1 new" in await load("orders", numbered(f"8841,{CUSTOMER},60,paid,1052", f",{CUSTOMER},60,paid,1053"))
