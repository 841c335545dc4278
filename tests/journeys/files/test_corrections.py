"""The owner sees how a file was read, answers what is unclear, and confirms exactly what was shown."""

import csv
import io

from bot.sandbox import ADMIN
from shop import admin
from tests.journeys.files.kit import PRICES, everything, setup

TWO_PRICES = "Job,Net price,Gross price,Minutes\nRespoke,40,48,35\n"
TERMS = """\
Job,Price,Minutes
Wheels,,
Respoke,from 38,35
Hub,30-45 + parts,3
Tubeless,12 each ex VAT,15
Frames,,
Weld,POA,120
Jig,$60/hr,60
"""


async def service(store, id):
    return (await setup(store)).services[id]


async def choose(desk, card, option):
    await desk.slack.choose(ADMIN, card, option)
    await desk.settle()
    return next(each for each in desk.dm(ADMIN) if each.ts == card.ts)


async def test_the_command_asks_for_a_column_and_remembers_the_answer_for_that_header(store, frontdesk, terminal):
    (terminal / "list.csv").write_text(TWO_PRICES)
    asked = await frontdesk("import", "services", "list.csv")
    assert (asked.exit_code, "--column price='Gross price'" in asked.stderr) == (1, True)
    answered = await frontdesk("import", "services", "list.csv", "--column", "price=gross price")
    assert "“Gross price” as price" in answered.stdout
    (terminal / "next.csv").write_text(TWO_PRICES.replace("48", "54"))
    await frontdesk("import", "services", "next.csv")
    assert (await service(store, "respoke")).price == 54_00
    (terminal / "other.csv").write_text(TWO_PRICES.replace("Job", "Repair"))
    assert (await frontdesk("import", "services", "other.csv")).exit_code == 1


async def test_a_column_that_is_not_there_is_refused_with_those_that_are(store, frontdesk, terminal):
    (terminal / "list.csv").write_text(TWO_PRICES)
    refused = await frontdesk("import", "services", "list.csv", "--column", "price=Gross")
    assert all(part in refused.stderr for part in ("no column “Gross”", "Gross price", "Net price"))


async def test_a_dry_run_lists_every_change_with_the_largest_first_and_writes_nothing(store, frontdesk, terminal):
    await store.open()
    before = await everything(store)
    (terminal / "list.csv").write_text(PRICES.replace("Truing,30", "Truing,3"))
    result = await frontdesk("import", "services", "list.csv", "--dry-run", "--column", "price=price")
    assert [line.split(" · ")[0].strip() for line in result.stdout.splitlines()[:4]] == [
        "Would import services: 1 new, 2 changed, 0 unchanged.",
        *("Changed: Wheel Truing", "Changed: Flat Repair", "New: Bike Wash"),
    ]
    assert await everything(store) == before


async def test_a_question_in_slack_is_a_menu_and_its_answer_is_remembered(menu_desk, drop):
    preview = await choose(menu_desk, await drop("list.csv", TWO_PRICES), "Gross price: 48")
    await menu_desk.press(preview, "Confirm", ADMIN)
    assert (await service(menu_desk.store, "respoke")).price == 48_00
    assert "price $48.00 → $54.00" in (await drop("next.csv", TWO_PRICES.replace("48", "54"))).shown


async def test_a_list_without_times_asks_for_one_and_leaves_known_times_alone(menu_desk, drop):
    asking = await drop("list.csv", "Job,Price\nFlat Repair,22\nRespoke,38")
    assert "no time for “Respoke”" in asking.shown
    await menu_desk.press(await choose(menu_desk, asking, "45 min"), "Confirm", ADMIN)
    assert [(await service(menu_desk.store, id)).minutes for id in ("flat-fix", "respoke")] == [20, 45]


async def test_a_corrected_column_is_previewed_afresh_and_the_earlier_confirm_is_dead(menu_desk, drop):
    first = await drop("list.csv", "Job,Price,Club,Minutes\nRespoke,40,36,35\n")
    await menu_desk.press(first, "Change columns…", ADMIN)
    assert not await menu_desk.submit({"Price": "Club"}, ADMIN)
    await menu_desk.press(first, "Confirm", ADMIN)
    assert "respoke" not in (await setup(menu_desk.store)).services
    await menu_desk.press(menu_desk.dm(ADMIN)[-1], "Confirm", ADMIN)
    assert (await service(menu_desk.store, "respoke")).price == 36_00


async def test_confirm_makes_no_change_that_was_not_previewed(menu_desk, drop):
    async def raise_price(tx):
        admin.save_service(tx, tx.setup.services["wheel-true"].model_copy(update={"price": 35_00}), ADMIN)

    preview = await drop("list.csv", PRICES)
    await menu_desk.do(raise_price)
    await menu_desk.press(preview, "Confirm", ADMIN)
    [again] = menu_desk.dm(ADMIN)
    assert "price $35.00 → $30.00" in again.shown
    assert [(await service(menu_desk.store, id)).price for id in ("flat-fix", "wheel-true")] == [20_00, 35_00]
    await menu_desk.press(again, "Confirm", ADMIN)
    assert (await service(menu_desk.store, "flat-fix")).price == 25_00


async def test_a_long_preview_leads_with_the_largest_change_and_attaches_all(menu_desk, drop, load):
    await load("services", "name,price,minutes\n" + "".join(f"Job {n},45,10\n" for n in range(40)))
    changed = "".join(f"Job {n},{'4.50' if n == 33 else 47},10\n" for n in range(40))
    preview = await drop("list.csv", f"name,price,minutes\n{changed}")
    assert preview.prose[1].startswith("Changed: Job 33 · price $45.00 → $4.50")
    assert "and 26 more" in preview.shown
    [file] = [file for message in menu_desk.dm(ADMIN) for file in message.files]
    assert (file.name in preview.shown, file.data.decode().count("Changed: Job")) == (True, 40)


async def test_prices_that_are_not_one_figure_survive_an_export(store, frontdesk, load):
    await load("services", TERMS)
    before, exported = await setup(store), (await frontdesk("export", "services")).stdout
    released = ["id", "name", "price", "minutes", "plus_parts", "description", "currency"]
    assert next(csv.reader(io.StringIO(exported)))[:7] == released
    await store.redis.flushdb()
    await load("services", exported)
    assert (await setup(store)).services == before.services


async def test_each_question_about_a_list_in_another_language_has_its_menu(menu_desk, drop):
    asking = await drop("liste.csv", "Leistung;Preis;Dauer\nInspektion;59,90;60")
    asking = await choose(menu_desk, asking, "Preis: 59,90")
    await menu_desk.press(await choose(menu_desk, asking, "Dauer: 60"), "Confirm", ADMIN)
    imported = await service(menu_desk.store, "inspektion")
    assert (imported.price, imported.minutes) == (59_90, 60)


async def test_two_services_may_swap_their_names(store, load):
    await load("services", "id,name,price,minutes\na,Front,5,10\nb,Rear,6,10")
    await load("services", "id,name,price,minutes\na,Rear,5,10\nb,Front,6,10")
    assert [(await service(store, id)).name for id in "ab"] == ["Rear", "Front"]
