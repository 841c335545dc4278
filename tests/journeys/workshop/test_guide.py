"""An owner who has read nothing is led from an empty shop to its first booking."""

import pytest

from bot.listeners.commands.table import COMMANDS
from bot.sandbox import ADMIN, CUSTOMER, HELP_CHANNEL, OTHER_CUSTOMER, STAFF, STAFF_CHANNEL
from shop import admin, rota
from shop.setup import Mechanic, Setup

BASICS = {"Shop name": "To Wheels & <Co>", "Time zone": "Copenhagen, Denmark", "Currency": "Danish Krone (DKK)"}
# What each form needs besides what it is opened with.
REQUIRED = {
    "Add mechanics…": {"names": "Ada"},
    "Add a service…": {"name": "Wash", "price": "5", "minutes": "5"},
    "Add staff…": {"people": [CUSTOMER]},
    "Add channels…": {"channels": [HELP_CHANNEL]},
    "Set the address…": {"address": "Nyhavn 1"},
}


@pytest.fixture
async def empty_shop(desk):
    await desk.change(**{name: value for name, value in Setup() if name not in ("v", "id")})


async def test_forms_and_pickers_lead_from_an_empty_shop_to_a_booking(empty_shop, counter, desk):
    guide = await counter.run("")
    assert "Set up your shop" in guide.shown
    for label, values in [
        ("Set the basics…", BASICS),
        ("Set hours…", {"Break from": "12:00", "Break until": "13:00"}),
        (
            "Set hours…",
            {"days": ["Saturday"], "opens": "10:00", "closes": "14:00", "break_from": "", "break_until": ""},
        ),
        ("Add mechanics…", {"Names": "Søren\n\nSam Lee"}),
        ("Add a service…", {"name": "Flat Repair", "price": "150", "minutes": "20"}),
        ("Set limits…", {"booking_limit": "1000", "refund_limit": "300"}),
        ("Add staff…", {"People": [OTHER_CUSTOMER]}),
        ("Add channels…", {"Channels": [HELP_CHANNEL]}),
        ("Set the address…", {"Address": "Nyhavn 1"}),
    ]:
        guide = await counter.fill(guide, label, **values)
    assert "To Wheels & <Co> can take bookings" in guide.shown
    assert "Mon–Fri 09:00–12:00, 13:00–18:00; Sat 10:00–14:00; Sun closed" in guide.shown
    assert "Søren, Sam Lee" in guide.shown
    assert "⬜" not in guide.shown
    assert "/desk today" in await counter.says("")
    await desk.book("flat-repair")
    assert await desk.statuses() == ["booked"]


async def test_home_shows_an_admin_what_is_left_and_nobody_else(counter, desk):
    assert "set up" not in (await counter.home(ADMIN)).shown.lower()
    await desk.change(facts={})
    assert "Not set up yet: address." in (await counter.home(ADMIN)).shown
    await desk.change(hours={})
    for user in (STAFF, CUSTOMER):
        assert "Set hours…" not in (await counter.home(user)).buttons
    await counter.press(await counter.home(ADMIN), "Set hours…")
    assert await desk.submit({}, ADMIN) == {}
    assert "Set the address…" in (await counter.press(desk.slack.home(ADMIN), "Finish setting up")).buttons


@pytest.mark.parametrize(
    ("label", "values", "field"),
    [
        ("Set the basics…", BASICS, "currency"),
        ("Set hours…", {"opens": "11:00", "closes": "10:00"}, "closes"),
        ("Set hours…", {"break_from": "12:00"}, "break_until"),
        ("Set hours…", {"days": []}, "days"),
        ("Add mechanics…", {"names": "Ada\nInes"}, "names"),
        ("Set limits…", {"booking_limit": "5", "refund_limit": "lots"}, "refund_limit"),
        ("Add channels…", {"channels": [STAFF_CHANNEL]}, "channels"),
    ],
)
async def test_a_fault_is_shown_beside_its_field_and_nothing_is_saved(counter, desk, label, values, field):
    before = await counter.setup()
    await counter.press(await counter.run("setup"), label)
    assert list(await desk.submit(values, ADMIN)) == [field]
    assert await counter.setup() == before


async def test_the_hours_form_keeps_every_break_of_a_day(counter):
    await counter.run("hours Mon-Fri 8-10, 11-13, 14-16, 17-19")
    await counter.fill(await counter.run("setup"), "Set hours…", closes="20:00", break_2_until="13:30")
    assert (await counter.setup()).hours[2] == [(480, 600), (660, 780), (810, 960), (1020, 1200)]


async def test_hours_that_would_hit_a_job_wait_for_confirm(counter, desk):
    await desk.book("flat-fix")
    guide = await counter.fill(await counter.run("setup"), "Set hours…", closed=["Friday"])
    assert "Nothing has changed yet" in guide.shown
    assert 4 in (await counter.setup()).hours
    await counter.press(desk.dm(ADMIN)[-1], "Confirm")
    assert 4 not in (await counter.setup()).hours


async def test_a_default_that_is_chosen_counts_as_set(empty_shop, counter):
    await counter.run("name Tiny Cycles")
    guide = await counter.run("")
    assert "⬜ Name, time zone" in guide.shown
    guide = await counter.fill(guide, "Set the basics…", zone="UTC", currency="USD")
    guide = await counter.fill(guide, "Set limits…")
    assert "✅ Name, time zone" in guide.shown
    assert "✅ Approval limits" in guide.shown
    await counter.run("currency EUR")
    assert "⬜ Approval limits" in await counter.says("")


async def test_the_steps_that_a_shop_can_do_without_can_be_skipped(counter, desk):
    await desk.change(help_channels=[])
    await counter.press(await counter.run(""), "Skip the rest")
    assert "set up" not in (await counter.home(ADMIN)).shown.lower()
    assert "/desk today" in await counter.says("")
    assert "Add channels…" in (await counter.run("setup")).buttons


@pytest.mark.parametrize("still_staff", [True, False])
async def test_only_an_admin_can_open_or_save_a_form_of_the_guide(counter, desk, still_staff):
    user = STAFF if still_staff else OTHER_CUSTOMER
    await desk.change(facts={})
    await counter.run(f"admin add {user}")
    admins = (await counter.setup()).team
    forms = [label for label in (await counter.run("setup", user)).buttons if label.endswith("…")]
    assert len(forms) == 8
    for label in [*forms, "Skip the rest"]:
        await desk.change(team=admins)
        guide = await counter.run("setup", user)
        if label in forms:
            await counter.press(guide, label, user)
        await counter.run(f"admin remove {user}")
        before = await counter.setup()
        if label in forms:
            assert "Only admins" in str(await desk.submit(REQUIRED.get(label, {}), user)), label
            desk.slack.close_modal(user)
        await counter.press(guide, label, user)
        assert not desk.slack.modal(user), label
        assert await counter.setup() == before, label


async def test_a_shop_at_its_limits_fits_slacks(counter, desk):
    """The sandbox refuses what Slack would."""
    long = "&" * 66
    await desk.change(
        name=f"A {long}",
        hours={day: [(at, at + 60) for at in range(300 + day, 1020, 120)] for day in range(7)},
        mechanics={f"m{n}": Mechanic(name=f"{n} {long}") for n in range(rota.MOST_MECHANICS)},
        facts=dict.fromkeys(["address", *map(str, range(admin.MOST_FACTS - 1))], "&" * admin.LONGEST_FACT),
        help_channels=[f"C{n:010}" for n in range(admin.MOST_CHANNELS)],
    )
    for name in [*COMMANDS.keys() - {"pause", "walk-in", "service add"}, "help e", "sick nobody"]:
        assert (await counter.run(name)).shown, name
    for label in ("Set the basics…", "Set hours…"):
        await counter.press(await counter.run("setup"), label)
        assert desk.slack.modal(ADMIN), label
        desk.slack.close_modal(ADMIN)
