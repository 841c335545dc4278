"""The field in which staff choose services, however long the catalog is."""

from bot.listeners.commands import arguments
from bot.listeners.interactions import Form
from bot.slack import blocks
from bot.slack.blocks import Block, field, text_input
from shop.setup import Setup

MOST_OPTIONS = 100


def services_field(setup: Setup, *, optional: bool) -> Block:
    if len(setup.services) > MOST_OPTIONS:
        hint = "Names or ids, with commas between them. /desk services WORD looks them up."
        return field("services", "Services", text_input(1000), optional=optional, hint=hint)
    options = [
        blocks.option(f"{each.name[:55]} · {each.say(setup.currency)}", each.id) for each in setup.services.values()
    ]
    return field("services", "Services", {"type": "multi_static_select", "options": options}, optional=optional)


def chosen_services(setup: Setup, form: Form) -> list[str]:
    chosen = form.values.get("services") or []
    return [each.id for each in arguments.services(setup, chosen)] if isinstance(chosen, str) else chosen
