"""Customers and their bikes, in and out."""

from bot.sandbox import ADMIN, CUSTOMER
from shop import customers
from shop.customers import Contact

LIST = """\
First name,Surname,E-mail,Mobile,Bike,Make,Model
Ana,Ruiz,Ana@Example.org,555 0101,Commuter,Kona,Dew
Ana,Ruiz,ana@example.org,555 0101,,Brompton,C Line
Bo,Lind,,+46 70 555 0102,,,
Cy,Park,,,Tandem,,
"""


async def bikes_of(store, query):
    tx = await store.begin()
    return [
        [bike.label for bike in (await customers.get(tx, each.id)).bikes] for each in await customers.find(tx, query)
    ]


async def test_a_row_for_each_bike_makes_one_customer_and_importing_again_doubles_nobody(store, load):
    assert "3 new" in await load("customers", LIST)
    assert "0 new, 1 changed, 2 unchanged" in await load("customers", LIST.replace("Lind,,", "Lind,bo@example.org,"))
    assert await bikes_of(store, "ruiz") == [["Commuter", "Brompton C Line"]]


async def test_an_export_imports_into_an_empty_shop_unchanged(store, load, frontdesk):
    await load("customers", LIST)
    await load("customers", f"Slack id,Bike,Bike notes\n{CUSTOMER},=Racer,Tubeless")
    exported = (await frontdesk("export", "customers")).stdout
    assert ("'=Racer" in exported, "'+46 70" in exported, len(exported.splitlines())) == (True, True, 6)
    await store.redis.flushdb()
    await load("customers", exported)
    assert (await frontdesk("export", "customers")).stdout == exported


async def test_an_imported_customer_finds_their_bikes_in_slack(store, load):
    await load("customers", LIST)
    await store.transact(
        lambda tx: customers.save_contact(tx, Contact(id=CUSTOMER, name="Ana", email="ana@example.org"))
    )
    [known] = await customers.find(await store.begin(), "ana@example.org")
    assert (known.id, known.phone) == (CUSTOMER, "555 0101")
    assert await bikes_of(store, "ana") == [["Commuter", "Brompton C Line"]]


async def test_a_dropped_list_of_customers_is_previewed_with_their_bikes(menu_desk, drop):
    preview = await drop("people.csv", LIST)
    assert ("Brompton C Line" in preview.shown, await bikes_of(menu_desk.store, "ruiz")) == (True, [])
    await menu_desk.press(preview, "Confirm", ADMIN)
    assert await bikes_of(menu_desk.store, "ruiz") == [["Commuter", "Brompton C Line"]]
