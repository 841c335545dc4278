"""The subcommands and forms for services, prices and customer tiers."""

import re
from contextlib import suppress
from functools import partial

from bot.cards.owner_lists import service_line
from bot.cards.screens import Screen
from bot.cards.wording import who
from bot.listeners.commands import arguments
from bot.listeners.commands.invocation import Invocation
from bot.listeners.interactions import Form, Press, on_press, on_submit, refusals_on
from bot.slack import blocks
from bot.slack.blocks import Card, Modal, field, text_input
from bot.slack.text import escape, one_line
from shop import admin, catalog, customers
from shop.errors import Refusal
from shop.language import money
from shop.language.clocks import parse_minutes
from shop.language.prices import Price, parse_price
from shop.language.words import slug
from shop.limits import DESCRIPTION_LENGTH, NAME_LENGTH
from shop.setup import Service, Setup, Tier
from shop.storage.tx import Tx

LONGEST_PRICE = 150
PRICE_HINT = "Such as 45, from 45, 45-60, 20 each, or POA if staff must quote."
KEPT = "Existing bookings keep their price."


async def services(tx: Tx, call: Invocation) -> Screen:
    return Screen(name="services", about=call.text[: arguments.LONGEST_QUERY])


async def add_service(tx: Tx, call: Invocation) -> Modal:
    """Fills in the form from `Bike wash`, or from `Bike wash $15 20 min`."""
    words = [word.removesuffix(",") for word in call.text.split()]
    for split in range(1, min(len(words), arguments.MOST_LEADING_WORDS)):
        name, rest = arguments.unquoted(" ".join(words[:split]))[:NAME_LENGTH], " ".join(words[split:])
        with suppress(Refusal):
            price, minutes = _price_and_time(tx.setup, words[split:])
            # "Service 100" is a name, and "Service $100" has a price.
            if minutes or not rest.isdigit():
                return _service_form(tx.setup, None, name, price, minutes)
    return _service_form(tx.setup, None, arguments.unquoted(call.text)[:NAME_LENGTH])


async def edit_service(tx: Tx, call: Invocation) -> Modal:
    return _service_form(tx.setup, arguments.service(tx.setup, call.text))


async def remove_service(tx: Tx, call: Invocation) -> Card:
    service = arguments.service(tx.setup, call.text)
    admin.remove_service(tx, service.id, call.user)
    return Card(f"Removed {service_line(tx.setup, service)}. Existing bookings stand.")


async def price(tx: Tx, call: Invocation) -> Card:
    service, rest = arguments.leading(call.text, partial(arguments.service, tx.setup))
    if not rest:
        return Card(service_line(tx.setup, service))
    changed = service.priced(parse_price(re.sub(r"(?i)^to ", "", arguments.unquoted(rest)), tx.setup.currency))
    changed.plus_parts |= service.plus_parts
    admin.save_service(tx, changed, call.user)
    return Card(f"{service_line(tx.setup, changed)}\nIt was {service.say(tx.setup.currency)}. {KEPT}")


@on_press("new_service", "admin")
async def press_add(tx: Tx, press: Press) -> Modal:
    return _service_form(tx.setup, None)


@on_press("service", "admin")
async def press_edit(tx: Tx, press: Press) -> Modal:
    return _service_form(tx.setup, catalog.service(tx.setup, press.value))


@on_submit("service", "admin")
async def save_service(tx: Tx, form: Form) -> Card:
    values, name = form.values, one_line(form.values["name"])
    id = form.subject or admin.new_service_id(tx.setup, name)
    with refusals_on("price"):
        cost = parse_price(values["price"], tx.setup.currency)
    cost.plus_parts |= bool(values["plus_parts"])
    with refusals_on("minutes"):
        minutes = admin.checked_minutes(parse_minutes(values["minutes"]))
    service = Service(
        id=id,
        name=name,
        minutes=minutes,
        description=one_line(values["description"]),
        category=one_line(values.get("category", "")) or None,
        **cost.model_dump(),
    )
    with refusals_on("name"):
        admin.save_service(tx, service, form.user)
    return Card(f"Saved {service_line(tx.setup, service)}" + (f"\n{KEPT}" if form.subject else ""))


async def set_tier(tx: Tx, call: Invocation) -> Card | Modal:
    match = re.fullmatch(r"(.+?)(?: (-?\d[\d.,]* ?(?:%|percent)?)(?: off)?)?", call.text, re.IGNORECASE)
    assert match
    id = admin.id_for(arguments.unquoted(match[1]))
    if not match[2]:
        return _tier_form(tx.setup, id)
    return _save_tier(tx, id, match[2], tx.setup.tier(id).playbook, call.user)


async def remove_tier(tx: Tx, call: Invocation) -> Card:
    admin.remove_tier(tx, id := slug(call.text), call.user)
    return Card(f"Removed the tier *{id}*. Its customers get no discount from now on. {KEPT}")


async def give_tier(tx: Tx, call: Invocation) -> Card:
    words = call.text.split()
    if len(words) < 2:
        raise Refusal("Name both the customer and the tier: /desk tier give @maya member")
    # Either may have several words.
    split = next((at for at in range(1, len(words)) if slug(" ".join(words[at:])) in tx.setup.tiers), -1)
    person, tier = " ".join(words[:split]), " ".join(words[split:])
    if arguments.customer_id(tier):
        person, tier = tier, person.removesuffix(" to")
    customer = await arguments.customer(tx, person)
    await customers.set_tier(tx, customer, slug(tier), call.user)
    return Card(f"{await who(tx, customer)} is now in the tier *{slug(tier)}*. {KEPT}")


@on_press("tier", "admin")
async def press_tier(tx: Tx, press: Press) -> Modal:
    return _tier_form(tx.setup, press.value)


@on_submit("tier", "admin")
async def save_tier(tx: Tx, form: Form) -> Card:
    return _save_tier(tx, form.subject, form.values["discount"], one_line(form.values["playbook"]), form.user)


def _save_tier(tx: Tx, id: str, discount: str, playbook: str, by: str) -> Card:
    with refusals_on("discount"):
        percent = arguments.whole_number(discount, "percent", 0, 100)
    admin.save_tier(tx, id, Tier(discount_percent=percent, playbook=playbook), by)
    return Card(f"The tier *{escape(id)}* gets {percent}% off work. {KEPT}")


def _price_and_time(setup: Setup, words: list[str]) -> tuple[str, str]:
    """Each as the form shows it. The time may be missing."""
    for split in range(1, len(words) + 1):
        price, time = " ".join(words[:split]), " ".join(words[split:])
        # "15 120" is a price and a time, not thousands. And "Wash POA" is no price, though it holds one.
        if re.search(r"\d \d", price) or (split > 1 and not re.search(r"\d", price)):
            continue
        with suppress(Refusal):
            return _as_typed(setup, parse_price(price, setup.currency)), f"{parse_minutes(time)} min" if time else ""
    raise Refusal("That is not a price and a time.")


def _as_typed(setup: Setup, price: Price) -> str:
    """A price for the form's field, which reads it back the same."""
    plain = price == Price(price=price.price)
    return money.plain(price.price, setup.currency) if plain else price.say(setup.currency)


def _service_form(setup: Setup, service: Service | None, name: str = "", price: str = "", minutes: str = "") -> Modal:
    extra = blocks.option("Parts are charged on top", "yes")
    parts = {"type": "checkboxes", "options": [extra]}
    description = category = ""
    if service:
        name, price = service.name, _as_typed(setup, Price(**service.model_dump(exclude={"plus_parts"})))
        minutes, description, category = f"{service.minutes} min", service.description, service.category or ""
        parts |= {"initial_options": [extra]} if service.plus_parts else {}
    hint = "Customers see this, and the desk uses it to match a fault to a service."
    fields = [
        field("name", "Name", text_input(NAME_LENGTH, name)),
        field("price", f"Price in {setup.currency}", text_input(LONGEST_PRICE, price), hint=PRICE_HINT),
        field("minutes", "Time it takes", text_input(20, minutes), hint="Such as 45 min or 1h30."),
        field("plus_parts", "Plus parts", parts, optional=True),
        field("category", "Category", text_input(NAME_LENGTH, category), optional=True, hint="It groups a long menu."),
        field("description", "Description", text_input(DESCRIPTION_LENGTH, description), optional=True, hint=hint),
    ]
    return Modal(
        "service", "Edit service" if service else "Add a service", "Save", fields, service.id if service else ""
    )


def _tier_form(setup: Setup, id: str) -> Modal:
    tier, hint = setup.tier(id), "How the desk should treat these customers. The model reads this."
    playbook = text_input(admin.LONGEST_FACT, tier.playbook, multiline=True)
    fields = [
        field("discount", "Discount on work, in percent", text_input(10, str(tier.discount_percent))),
        field("playbook", "Playbook", playbook, optional=True, hint=hint),
    ]
    return Modal("tier", f"Tier: {id}", "Save", fields, id)
