"""The forms behind the set-up guide. Each does what its subcommands do, with pickers in the place of typing."""

from collections.abc import Callable
from functools import cache
from importlib.resources import files
from itertools import chain, pairwise

from babel import core, numbers

from bot.listeners.commands import opening, settings
from bot.listeners.commands.invocation import Handler, Invocation, Unconfirmed
from bot.listeners.interactions import FieldError, Form, Press, on_press, on_submit, refusals_on
from bot.listeners.overview import morning
from bot.slack.blocks import Block, Card, Modal, field, option, plain, section, text_input
from bot.slack.outbox import Post
from bot.slack.place import Place
from bot.slack.text import escape, one_line
from shop import admin, hours, rota
from shop.language import money
from shop.language.clocks import DAY_MINUTES, parse_clock
from shop.language.days import SHORT_WEEKDAYS, WEEKDAYS
from shop.limits import NAME_LENGTH
from shop.setup import Setup
from shop.storage.tx import Tx

USUAL_HOURS = {weekday: [(9 * 60, 18 * 60)] for weekday in range(5)}
# The fields of each break that a day can have.
BREAKS = [("break_from", "break_until"), *((f"break_{n}_from", f"break_{n}_until") for n in range(2, rota.MOST_SPANS))]
LIMITS = {"booking_limit": settings.BOOKING_LIMIT, "refund_limit": settings.REFUND_LIMIT}


@on_press("guide", "admin")
async def open_form(tx: Tx, press: Press) -> Modal:
    title, fields = FORMS[press.value]
    return Modal(f"guide_{press.value}", title, "Save", fields(tx.setup))


@on_press("skip_guide", "admin")
async def skip_the_rest(tx: Tx, press: Press) -> Card:
    admin.change(tx, "guide_hidden", True, "skipped", press.user)
    return Card("I won’t remind you of the steps under *When you like*.")


def _shop_fields(setup: Setup) -> list[Block]:
    # A default that nobody chose would be saved unseen, and the first service makes the currency final.
    name = setup.name if admin.is_set(setup, "name") else ""
    zone = setup.time_zone if admin.is_set(setup, "time_zone") else ""
    currency = setup.currency if setup.services or zone or admin.is_set(setup, "currency") else ""
    return [
        field("name", "Shop name", text_input(NAME_LENGTH, name)),
        field("zone", "Time zone", _menu(_zones(), zone), hint="Pick a city that keeps the same time as you."),
        field("currency", "Currency", _menu(_currencies(), currency), hint="It is fixed once there is a service."),
    ]


@on_submit("guide_shop", "admin")
async def save_shop(tx: Tx, form: Form) -> Card:
    with refusals_on("name"):
        name = admin.checked_name(one_line(form.values["name"]))
    admin.change(tx, "name", name, name, form.user)
    with refusals_on("currency"):
        await admin.set_currency(tx, money.currency_code(form.values["currency"]), form.user)
    with refusals_on("zone"):
        await rota.set_zone(tx, form.values["zone"], form.user)
    await morning.schedule(tx)
    return Card(f"Saved. At *{escape(name)}* it is now {hours.say_when(tx.local)}.")


def _hours_fields(setup: Setup) -> list[Block]:
    week = setup.hours or USUAL_HOURS
    spans = week[min(week)]
    alike = [weekday for weekday in week if week[weekday] == spans]
    breaks = [(before[1], after[0]) for before, after in pairwise(spans)]
    hint = "The other days stay as they are. For a shorter Saturday, save this and set hours again."
    return [
        field("days", "Days with these hours", _weekdays(alike), optional=True, hint=hint),
        field("opens", "Opens", _clock(spans[0][0])),
        field("closes", "Closes", _clock(spans[-1][1])),
        *(each for place, ends in enumerate(breaks or [(None, None)]) for each in _break_fields(place, *ends)),
        *([field("closed", "Days to close altogether", _weekdays([]), optional=True)] if setup.hours else []),
    ]


def _break_fields(place: int, start: int | None, end: int | None) -> list[Block]:
    label = f"Break {place + 1}" if place else "Break"
    return [
        field(BREAKS[place][0], f"{label} from", _clock(start), optional=True),
        field(BREAKS[place][1], f"{label} until", _clock(end), optional=True),
    ]


@on_submit("guide_hours", "admin")
async def save_hours(tx: Tx, form: Form) -> Card:
    closed = form.values.get("closed", [])
    days = [day for day in form.values["days"] if day not in closed]
    if not days and not closed:
        raise FieldError("days", "Tick at least one day.")
    parts = [f"{','.join(days)} {_spans(form)}"] if days else []
    parts += [f"{','.join(closed)} closed"] if closed else []
    return await _run(tx, form, "hours", "; ".join(parts), opening.set_hours)


def _spans(form: Form) -> str:
    names = ("opens", *chain(*BREAKS), "closes")
    clocks = {name: parse_clock(form.values[name]) for name in names if form.values.get(name)}
    clocks["closes"] = clocks["closes"] or DAY_MINUTES
    for start, end in BREAKS:
        if (start in clocks) != (end in clocks):
            raise FieldError(end if start in clocks else start, "A break needs both its ends.")
    for earlier, later in pairwise(clocks):
        if clocks[later] <= clocks[earlier]:
            raise FieldError(later, f"This must be later than {hours.say_clock(clocks[earlier])}.")
    said = [hours.say_clock(minute) for minute in clocks.values()]
    return ", ".join(f"{start}-{end}" for start, end in zip(said[::2], said[1::2], strict=True))


def _mechanics_fields(_: Setup) -> list[Block]:
    hint = "One on each line. They need no Slack account."
    return [field("names", "Names", text_input(900, multiline=True), hint=hint)]


@on_submit("guide_mechanics", "admin")
async def save_mechanics(tx: Tx, form: Form) -> Card:
    names = one_line(", ".join(form.values["names"].splitlines()))
    return await _run(tx, form, "mechanic add", names, opening.add_mechanic)


def _limits_fields(setup: Setup) -> list[Block]:
    def amount(name: str, what: str) -> Block:
        now = money.plain(getattr(setup, name), setup.currency)
        return field(name, f"Staff approve {what} above, in {setup.currency}", text_input(20, now))

    return [
        section("Up to these amounts I say yes by myself. Above them, staff get a card to approve. 0 sends them all."),
        amount("booking_limit", "bookings"),
        amount("refund_limit", "refunds"),
    ]


@on_submit("guide_limits", "admin")
async def save_limits(tx: Tx, form: Form) -> Card:
    for name, setting in LIMITS.items():
        with refusals_on(name):
            await setting(tx, _call(form, form.values[name]))
    return await settings.limits(tx, _call(form, ""))


def _staff_fields(_: Setup) -> list[Block]:
    return [field("people", "People", {"type": "multi_users_select"}, hint="They can approve bookings and refunds.")]


@on_submit("guide_staff", "admin")
async def save_staff(tx: Tx, form: Form) -> Card:
    return await settings.add_members("staff", tx, _call(form, " ".join(f"@{id}" for id in form.values["people"])))


def _channels_fields(_: Setup) -> list[Block]:
    picker = {"type": "multi_conversations_select", "filter": {"include": ["public", "private"]}}
    return [field("channels", "Channels", picker, hint="Invite me to each of them too, with /invite.")]


@on_submit("guide_channels", "admin")
async def save_channels(tx: Tx, form: Form) -> Card:
    return await settings.add_channels(tx, _call(form, " ".join(f"#{id}" for id in form.values["channels"])))


def _address_fields(setup: Setup) -> list[Block]:
    return [field("address", "Address", text_input(admin.LONGEST_FACT, setup.facts.get("address", "")))]


@on_submit("guide_address", "admin")
async def save_address(tx: Tx, form: Form) -> Card:
    admin.save_fact(tx, "address", one_line(form.values["address"]), form.user)
    return Card("Saved the address.")


FORMS: dict[str, tuple[str, Callable[[Setup], list[Block]]]] = {
    "shop": ("The basics", _shop_fields),
    "hours": ("Opening hours", _hours_fields),
    "mechanics": ("Add mechanics", _mechanics_fields),
    "limits": ("Approval limits", _limits_fields),
    "staff": ("Add staff", _staff_fields),
    "channels": ("Add help channels", _channels_fields),
    "address": ("Address", _address_fields),
}


async def _run(tx: Tx, form: Form, name: str, text: str, handler: Handler) -> Card:
    """A form has no room for the jobs that a change would hit, so its preview goes to the admin's DM."""
    try:
        with tx.attempt():
            answer = await handler(tx, _call(form, text))
    except Unconfirmed as asked:
        Post(to=Place(user=form.user), card=asked.card(f"{name} {text}")).queue(tx)
        return Card("⚠️ *Nothing has changed yet*, since this would hit booked jobs. Confirm it in your DM with me.")
    assert isinstance(answer, Card)
    return answer


def _call(form: Form, text: str) -> Invocation:
    return Invocation(form.desk, form.user, text)


def _weekdays(ticked: list[int]) -> Block:
    options = [option(name.title(), short) for name, short in zip(WEEKDAYS, SHORT_WEEKDAYS, strict=True)]
    initial = {"initial_options": [options[weekday] for weekday in ticked]} if ticked else {}
    return {"type": "checkboxes", "options": options, **initial}


def _clock(minute: int | None) -> Block:
    return {"type": "timepicker"} | ({} if minute is None else {"initial_time": hours.say_clock(minute % DAY_MINUTES)})


def _menu(labels: dict[str, str], chosen: str) -> Block:
    """Slack takes a hundred options in a group, so they are grouped by their first letter."""
    if chosen and chosen not in labels:
        labels = labels | {chosen: chosen}
    groups: dict[str, list[Block]] = {}
    for value in sorted(labels, key=labels.__getitem__):
        groups.setdefault(labels[value][0].upper(), []).append(option(labels[value], value))
    menu = {
        "type": "static_select",
        "option_groups": [{"label": plain(letter), "options": options} for letter, options in groups.items()],
    }
    return menu | ({"initial_option": option(labels[chosen], chosen)} if chosen else {})


@cache
def _zones() -> dict[str, str]:
    """Each zone under its city and country, such as `Berlin, Germany`."""
    countries = core.Locale("en").territories
    rows = [line.split("\t") for line in (files("tzdata.zoneinfo") / "zone.tab").read_text("utf-8").splitlines()]
    return {"UTC": "UTC, with no summer time"} | {
        row[2]: f"{row[2].rpartition('/')[2].replace('_', ' ')}, {countries.get(row[0], row[0])}"
        for row in rows
        if not row[0].startswith("#")
    }


@cache
def _currencies() -> dict[str, str]:
    """Those that some country uses today."""
    countries = core.get_global("territory_currencies")
    codes = {code for country in countries for code in numbers.get_territory_currencies(country)}
    return {code: f"{numbers.get_currency_name(code, locale='en')} ({code})" for code in codes}
