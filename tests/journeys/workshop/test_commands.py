"""`/desk`: its table, its roles, and the owner's settings."""

import pytest

from bot.listeners.commands import suggestions
from bot.listeners.commands.table import COMMANDS, TOPICS
from bot.sandbox import ADMIN, CUSTOMER, GENERAL_CHANNEL, HELP_CHANNEL, OTHER_CUSTOMER, STAFF, STAFF_CHANNEL
from shop.setup import Mechanic, Service, Setup
from shop.storage import keys
from tests.support.rig import ROOT


def reference():
    lines = []
    for topic, commands in TOPICS.items():
        lines += [f"## {topic}", "", "| Subcommand | Who | What it does | Example |", "|---|---|---|---|"]
        for each in commands:
            example = f"`/desk {each.name} {each.example}`" if each.example else ""
            lines.append(f"| `{each.usage}` | {each.role} | {each.summary} | {example} |")
        lines.append("")
    return "\n".join(lines)


def test_the_reference_page_ends_with_the_table(tmp_path):
    (fresh := tmp_path / "tables.md").write_text(reference())
    assert (ROOT / "docs/commands.md").read_text().endswith(reference()), f"Paste in the tables from {fresh}"


def example(command):
    people = {"@maya": CUSTOMER, "@tom": OTHER_CUSTOMER, "@ana": STAFF, "#general": GENERAL_CHANNEL}
    people["#bike-help"] = HELP_CHANNEL
    return " ".join([command.name, *(people.get(word, word) for word in command.example.split())])


async def test_every_example_works_and_every_change_is_audited(counter, desk):
    await desk.change(booking_limit=0, refund_limit=0)
    for command in sorted(COMMANDS.values(), key=lambda each: each.name.endswith("remove")):
        before, trail = await counter.setup(), await desk.store.redis.llen(keys.AUDIT)
        answer = await counter.run(example(command))
        assert answer or desk.slack.modal(ADMIN), command.name
        desk.slack.close_modal(ADMIN)
        if await counter.setup() != before:
            assert await desk.store.redis.llen(keys.AUDIT) > trail, command.name
        elif command.role == "admin" and command.example and answer:
            assert command.name in ("tier give", "currency", "report", "export", "forget"), answer.shown
    assert "Priya Shah · fact.removed warranty" in await counter.says("audit")


async def test_no_subcommand_changes_anything_without_arguments(counter):
    before = await counter.setup()
    for name in COMMANDS.keys() - {"pause", "resume"}:
        await counter.run(name)
    assert await counter.setup() == before


@pytest.mark.parametrize(("user", "beyond"), [(CUSTOMER, ("staff", "admin")), (STAFF, ("admin",))])
async def test_every_subcommand_checks_its_role_and_help_shows_only_what_is_allowed(counter, desk, user, beyond):
    before, help = await counter.stored(), await counter.says("", user)
    for command in COMMANDS.values():
        if command.role in beyond:
            assert command.usage not in help
            for line in (command.name, example(command)):
                assert (await counter.says(line, user)).startswith("Only "), line
    assert await counter.stored() == before
    assert not desk.slack.modal(user)


def test_staff_can_use_only_the_shop_floors_subcommands():
    open_to_staff = {name for name, command in COMMANDS.items() if command.role != "admin"}
    assert open_to_staff == {
        "today",
        "day",
        "waiting",
        "bikes",
        "unpaid",
        "find",
        "walk-in",
        "link",
        "help",
        "services",
    }


async def test_an_admins_help_lists_everything_and_is_private(counter):
    help = await counter.run("help")
    assert help.only_for == ADMIN
    assert all(command.usage in help.shown for command in COMMANDS.values())


async def test_a_typo_gets_the_nearest_subcommand_that_the_caller_may_use(counter):
    typos = {"limit bokking 150": "limit booking", "wating": "waiting", "service remve x": "service remove"}
    for typed, meant in (typos | {"huors Mon 9-5": "hours", "admin ad x": "admin add"}).items():
        assert f"Did you mean /desk {meant}" in await counter.says(typed)
    assert "limit booking" not in await counter.says("limit bokking 150", STAFF)


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("unpause", ["resume"]),
        ("un-pause the bot", ["resume"]),
        ("stop", ["pause"]),
        ("stop the bot", ["pause"]),
        ("unclose friday", ["reopen"]),
        ("cancel holiday 24 Dec", ["reopen", "back"]),
        ("holiday", ["close", "away"]),
        ("Ines vacation next week", ["away"]),
        ("Marek is ill", ["sick"]),
        ("Marek is not sick", ["back"]),
        ("fire Tomo", ["mechanic remove"]),
        ("hire a technician", ["mechanic add"]),
        ("delete Flat Repair", ["service remove"]),
        ("service delete wheel-true", ["service remove"]),
        ("change price of a tune-up", ["price"]),
        ("unadmin Ana", ["admin remove"]),
        ("turn the bot off", ["pause"]),
        ("list mechanics", ["mechanics"]),
        ("deactivate", ["pause"]),
        ("stats", ["report"]),
        ("Friday", ["day"]),
        ("abolish pause", ["pause", "resume"]),
        ("Ines is not in today", ["sick", "away", "back"]),
        ("Ines is fine", ["mechanic add", "days off", "mechanic remove", "mechanics"]),
        ("fact add parking Free until we close", ["fact set"]),
        ("delete tier Holiday Club", ["tier remove"]),
        ("xyzzy", []),
    ],
)
def test_a_suggestion_goes_by_meaning_and_in_doubt_gives_both_ways(typed, meant):
    setup = Setup(
        mechanics={name: Mechanic(name=name) for name in ("Ines", "Marek", "Tomo")},
        services={"flat": Service(id="flat", name="Flat Repair", price=1, minutes=1)},
    )
    assert suggestions.for_line(setup, typed, COMMANDS) == meant


def test_every_suggestion_is_a_subcommand_and_no_undoing_leads_only_to_the_doing():
    for subject in suggestions.SUBJECTS:
        assert {name for names in subject[1:] for name in names.split(", ") if name} <= COMMANDS.keys()
        for word in subject.words.split() if subject.undo else ():
            for line in (f"un{word}", f"cancel {word}", f"{word} stop", f"rescind {word}"):
                assert subject.undo in suggestions.for_line(Setup(), line, COMMANDS), line


async def test_a_subcommands_two_words_may_come_in_either_order(counter, desk):
    assert "Tomo is no longer a mechanic" in await counter.says("remove mechanic Tomo")
    await counter.run("add service")
    assert desk.slack.modal(ADMIN).title == "Add a service"


async def test_two_services_cannot_share_a_name(counter, desk):
    await counter.run("service edit Wheel Truing")
    assert "already" in (await desk.submit({"name": "flat  répair!"}, ADMIN))["name"]
    assert await desk.submit({"name": "Flat Fix"}, ADMIN) == {}
    await counter.run("service add Drivetrain $5 10 min")
    assert await desk.submit({}, ADMIN) == {}
    services = (await counter.setup()).services
    assert (services["drivetrain"].price, services["drivetrain-2"].price) == (45_00, 5_00)


@pytest.mark.parametrize(
    ("typed", "shown"),
    [
        ("from $45", "from $45.00"),
        ("45-60", "$45.00–$60.00"),
        ("$10 + tube", "$10.00 + tube"),
        ("20 each plus parts", "$20.00 each plus parts"),
        ("POA", "price on request"),
    ],
)
async def test_what_a_price_says_is_kept_through_commands_and_forms(counter, desk, typed, shown):
    await counter.run(f"service add Bike Wash {typed} 30 min")
    assert await desk.submit({"category": "Cleaning"}, ADMIN) == {}
    await counter.run("service edit Bike Wash")
    assert await desk.submit({}, ADMIN) == {}
    assert f"Cleaning\nBike Wash · {shown} · 30 min" in await counter.says("services")
    assert f"Flat Repair · {shown} ·" in await counter.says(f"price Flat Repair {typed}")
    assert "Flat Repair · $25.00" in await counter.says("price Flat Repair 25")


async def test_arguments_are_taken_as_people_type_them(counter):
    for line, field, value in [
        ("limit booking $175", "booking_limit", 17500),
        ("LIMIT  Booking 150,50", "booking_limit", 15050),
        ("refund limit “20”", "refund_limit", 2000),
        ("name “Pat’s Bikes & <Co>”", "name", "Pat’s Bikes & <Co>"),
        ("timezone new york", "time_zone", "America/New_York"),
        ("time zone Cordoba", "time_zone", "America/Argentina/Cordoba"),
        ("buffer 0", "buffer_minutes", 0),
        ("notice 24h", "notice_hours", 24),
        ("horizon 30 days", "horizon_days", 30),
        ("hours daily closed", "hours", {}),
        ("hours sat, sun: 10-2", "hours", {5: [(600, 840)], 6: [(600, 840)]}),
        ("hours Mon 9am–12, 1–5:30pm; weekends closed", "hours", {0: [(540, 720), (780, 1050)]}),
    ]:
        answer = await counter.says(line)
        assert getattr(await counter.setup(), field) == value, answer


async def test_mentions_and_bare_ids_both_work(counter, desk):
    await counter.run(f"channel add <#{GENERAL_CHANNEL}>")
    await counter.run(f"channel remove {HELP_CHANNEL}")
    await counter.run(f"staff add <@{OTHER_CUSTOMER}>, {CUSTOMER}")
    setup = await counter.setup()
    assert (setup.help_channels, setup.team.staff) == ([GENERAL_CHANNEL], [OTHER_CUSTOMER, CUSTOMER])


async def test_bad_arguments_name_the_cause_and_change_nothing(counter):
    before = await counter.stored()
    for line, cause in {
        "limit booking -5": "negative",
        "limit refund €50": "must be in USD",
        "horizon 367": "from 1 to 366 days",
        "notice 2 days": "whole number of hours",
        "hours 9-5": "needs both days and hours",
        "time zone Europe/Berln": "Europe/Berlin",
        "close 3/4": "ambiguous",
        "close 24 Dec to 2 Jna": "can’t tell when",
        "close tomorrow afternoon": "can’t tell when",
        "close yesterday": "has passed",
        "reopen Friday": "no closure",
        "sick Bob": "Ines, Marek, Tomo",
        "mechanic add Ada, Ines": "already",
        f"name {'x' * 71}": "up to 70",
        f"fact set terms {'x' * 501}": "up to 500",
        f"name {'x' * 1000}": "too long",
        "price Flat Repare 25": "Nearest: flat-fix",
        "tier set club 101%": "from 0 to 100",
        "tier remove standard": "not a tier that can be removed",
        "currency EUR": "only before",
        "staff add bob": "not a person",
        f"channel add {STAFF_CHANNEL}": "staff channel",
        "export everything": "services, customers, bookings",
        "report 2020-01-01 to 2027-01-01": "up to 366 days",
        "report since tomorrow": "still to come",
    }.items():
        assert cause in await counter.says(line), line
    assert await counter.stored() == before


async def test_a_setting_with_no_arguments_shows_its_value(counter):
    assert await counter.says("limit booking") == "Booking limit: $150.00."
    assert "Mon–Fri 09:00–18:00" in await counter.says("hours")
    await counter.run("close 24-26 Dec Christmas")
    await counter.run("reopen 25 Dec")
    assert "Fri 24 Dec 2027 · Christmas\nSun 26 Dec 2027 · Christmas" in await counter.says("close")


async def test_closures_long_past_are_pruned(counter, desk):
    await counter.run("close tomorrow")
    await desk.wait(days=500)
    await counter.run("close tomorrow")
    assert [closure.start.year for closure in (await counter.setup()).closures] == [2028]


async def test_a_founder_is_removed_only_in_the_environment(counter):
    assert "FRONTDESK_STAFF" in await counter.says(f"staff remove {STAFF}")
    assert "FRONTDESK_ADMINS" in await counter.says(f"admin remove {ADMIN}")


async def test_the_last_admin_stays(counter, desk):
    await counter.run(f"admin add {STAFF}")
    desk.store.configured_team.admins.clear()
    assert "last admin" in await counter.says(f"admin remove {STAFF}", STAFF)
    await counter.run(f"admin add {CUSTOMER}", STAFF)
    await counter.run(f"admin remove {STAFF}", STAFF)
    assert (await counter.setup()).team.admins == [CUSTOMER]


async def test_a_price_change_leaves_existing_bookings_alone(counter, desk):
    await desk.book("flat-fix")
    assert "$25.00 plus parts" in await counter.says("price flat repair $25 + parts")
    await desk.book("flat-fix", user=OTHER_CUSTOMER)
    assert [booking.plan.quote.total for booking in await desk.bookings()] == [2000, 2500]


async def test_the_service_form_puts_errors_beside_their_fields(counter, desk):
    await counter.run("service add Flat Repair")
    good = {"name": "Tubeless Set-Up", "price": "39,50", "minutes": "1h15"}
    for field, bad in {"name": "Flat Repair", "price": "cheap", "minutes": "25 h"}.items():
        assert list(await desk.submit(good | {field: bad}, ADMIN)) == [field]
    assert await desk.submit(good | {"plus_parts": "yes"}, ADMIN) == {}
    listed = await counter.fill(await counter.run("services tubeless"), "Edit…", price="42")
    assert listed.shown.count("Tubeless Set-Up · $42.00 plus parts · 1 h 15 min · tubeless-set-up") == 2


async def test_a_tier_discounts_its_customers_and_briefs_the_model(counter, desk):
    await counter.run("tier set Club")
    await desk.submit({"discount": "20%", "playbook": "Mention the Sunday ride."}, ADMIN)
    await counter.run(f"tier give {CUSTOMER} club")
    assert "$16.00" in (await desk.book("flat-fix")).shown
    assert "Mention the Sunday ride." in desk.model.requests[-1].text


async def test_a_paused_desk_passes_customers_to_staff(counter, desk):
    await counter.run("pause")
    assert "paused" in (await desk.say("Hello"))[0].shown
    await counter.run("resume")
    assert (await desk.say("Hello", "Hi!", user=OTHER_CUSTOMER))[0].shown == "Hi!"


async def test_staff_link_an_order_but_not_to_themselves(counter):
    assert (
        await counter.says(f"link a 1001 to <@{OTHER_CUSTOMER}>", STAFF) == "Order A-1001 now belongs to @Tom Okafor."
    )
    assert "yourself" in await counter.says(f"link A-1001 {STAFF}", STAFF)


async def test_exports_and_reports_go_to_the_admins_dm(counter, desk):
    await counter.run("export Services")
    assert b"flat-fix" in desk.dm(ADMIN)[-1].files[0].data
    await counter.walk_in()
    await counter.run("export customers")
    assert b"Wanda Walker" in desk.dm(ADMIN)[-1].files[0].data
    for period, days in {
        "": "Mon 4 Jan to Sun 10 Jan 2027",
        "last week": "Mon 28 Dec to Sun 3 Jan 2027",
        "last month": "Tue 1 Dec to Thu 31 Dec 2026",
        "20 Dec to today": "Sun 20 Dec to Mon 4 Jan 2027",
        "1-7 Jan": "Fri 1 Jan to Thu 7 Jan 2027",
    }.items():
        assert days in await counter.says(f"report {period}")
    assert "Report:" in desk.dm(ADMIN)[-2].shown


@pytest.mark.parametrize(
    ("line", "answer"),
    [
        ("time zone EST", "is not a time zone"),
        ("time zone West", "could be Australia/West or Brazil/West"),
        ("time zone GMT+1", "is not a time zone"),
        ("time zone Europe/Berln", "Did you mean Europe/Berlin?"),
        ("mechanic add Ada and “Sam Lee”,", "mechanics: Ada, Sam Lee."),
        (f"mechanic add <@{STAFF}>", "Type a mechanic’s name"),
        ("hours “Mon-Fri” “9am-5:30pm”", "Mon–Fri 09:00–17:30"),
        ("sick Ines for 3 days flu", "Mon 4 Jan to Wed 6 Jan"),
        ("sick Ines tomorrow for 3 days", "can’t tell when"),
        ("close Friday next week", "Closed: Fri 15 Jan"),
        ("close next Monday", "Closed: Mon 11 Jan"),
        ("close next Friday stocktake", "8 January 2027 or 15 January 2027"),
        ("close the 12th stocktake", "Closed: Tue 12 Jan"),
        ("close 2nd-9th", "4 Jan to 9 Jan or 2 Feb to 9 Feb"),
        ("close 5th Marhc", "not a day"),
        ("close 31st Feb", "not a day"),
        ("report 5-9 Jan", "Tue 5 Jan to Sat 9 Jan 2027"),
        ("report 20-24 Dec", "Sun 20 Dec to Thu 24 Dec 2026"),
        ("tier set club 12.5%", "not a whole number"),
        ("tier set club 10 Percent", "10% off"),
        ("service price flat-fix 25", "It was $20.00"),
        ("report December", "Tue 1 Dec to Thu 31 Dec 2026"),
        ("report next week", "Mon 11 Jan to Sun 17 Jan"),
        ("report last 30 days", "Sun 6 Dec to Mon 4 Jan 2027"),
        ("report since 1 Dec", "Tue 1 Dec to Mon 4 Jan 2027"),
        ("report next month", "Mon 1 Feb to Sun 28 Feb 2027"),
        ("report last year", "Thu 1 Jan to Thu 31 Dec 2026"),
        ("close the shop for two weeks", "Closed: Mon 4 Jan to Sun 17 Jan"),
        ("close tomorrow fire", "(reason: fire)"),
        ("close tomorrow no power", "(reason: no power)"),
        ("name Set Gear Cycles", "Shop name: Set Gear Cycles."),
        ("/desk limits", "Booking limit"),
        ("help unpause", "/desk resume"),
        ("find a-1001", "Customer · @Maya Chen"),
        ("import services", "Drop the file"),
    ],
)
async def test_a_line_is_read_as_it_was_meant_or_refused(counter, line, answer):
    assert answer in await counter.says(line)


@pytest.mark.parametrize(("name", "answer"), [("audit", "Only admins"), ("gone", "no longer leads")])
async def test_a_button_opens_no_screen_that_its_presser_may_not_see(counter, desk, name, answer):
    today = await counter.run("today", STAFF)
    block = next(block for block in today.blocks if block["type"] == "actions")
    await desk.slack.use(STAFF, today, block, block["elements"][-1] | {"value": f'{{"name":"{name}"}}'})
    await desk.settle()
    assert answer in desk.whisper(STAFF)


@pytest.mark.parametrize("line", ["limit booking: 200", "limit booking to $200", "Limit Booking = 200,00"])
async def test_a_setting_is_taken_as_it_is_said(counter, line):
    await counter.run(line)
    assert (await counter.setup()).booking_limit == 200_00


@pytest.mark.parametrize(
    ("line", "name"),
    [
        ("Bike Wash $15 120 min", "Bike Wash"),
        ("Bike Wash, 15,00, 2h", "Bike Wash"),
        ("“Level 2 Wash” 15 120", "Level 2 Wash"),
        ("Wash 2 15 dollars 2:00", "Wash 2"),
    ],
)
async def test_a_new_services_form_is_filled_in_from_the_line(counter, desk, line, name):
    await counter.run(f"service add {line}")
    assert await desk.submit({}, ADMIN) == {}
    added = list((await counter.setup()).services.values())[-1]
    assert (added.name, added.price, added.minutes) == (name, 15_00, 120)


async def test_a_tier_of_several_words_can_be_given(counter):
    await counter.run("tier set Club Members 10%")
    assert "now in the tier club-members" in await counter.says(f"tier give {CUSTOMER} Club Members")


async def test_a_question_or_an_undoing_is_never_taken_for_a_change(counter):
    before = await counter.setup()
    for line, answer in {
        "closures tomorrow": "/desk close",
        "day off Ines Friday": "/desk away",
        "close tomorrow cancelled": "/desk reopen",
        "close tomorrow remove it": "/desk reopen",
        "sick Marek today no longer": "/desk back",
        "close we are away": "does not begin with a day",
        "close Monday week": "can’t tell when",
        "name set Spoke & Chain": "Call the shop “set Spoke & Chain”?",
        "name of the shop": "Call the shop",
    }.items():
        assert answer in await counter.says(line), line
    for command in COMMANDS.values():
        for asking in ("help", "--help", "?"):
            assert command.usage in await counter.says(f"{command.name} {asking}"), command.name
    assert await counter.setup() == before


async def test_a_subcommand_that_lacks_its_arguments_says_what_they_are(counter):
    for command in COMMANDS.values():
        if command.needs_arguments:
            assert f"/desk {command.name} {command.example}" in await counter.says(command.name)


async def test_a_fact_that_is_replaced_or_removed_is_shown_as_it_was(counter):
    await counter.run("fact set parking Behind the shop")
    assert "It was: Behind the shop" in await counter.says("fact set parking None")
    assert "It was: None" in await counter.says("fact remove parking")
