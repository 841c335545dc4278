"""The owner's changes to the catalog, the team and the shop's facts, each within bounds and audited."""

from collections.abc import Collection
from itertools import chain, count
from typing import Literal

from shop.errors import Refusal
from shop.language.words import quoted, slug
from shop.limits import NAME_LENGTH, SERVICE_MINUTES
from shop.setup import STANDARD_TIER, Service, Setup, Tier
from shop.storage import keys
from shop.storage.tx import Tx

MOST_SERVICES = 10_000
MOST_PEOPLE = 100
MOST_CHANNELS = 50
MOST_TIERS = 20
CLASHES_NAMED = 10
# Facts and playbooks are sent to the model with every message.
MOST_FACTS = 30
LONGEST_FACT = 500

Group = Literal["admins", "staff"]
GROUPS: tuple[Group, ...] = ("admins", "staff")


def change(tx: Tx, setting: str, value: object, shown: str, by: str) -> None:
    setup = tx.edit_setup()
    setattr(setup, setting, value)
    setup.chosen = sorted({*setup.chosen, setting})
    tx.audit(by, "setup.changed", setting, shown)


def is_set(setup: Setup, setting: str) -> bool:
    """Whether an owner has decided it, if only to keep the default."""
    return setting in setup.chosen or getattr(setup, setting) != Setup.model_fields[setting].default


def checked_text(text: str, what: str, most: int = NAME_LENGTH) -> str:
    if len(text) > most:
        raise Refusal(f"{what} can have up to {most} characters, and this has {len(text)}.")
    return text


def id_for(name: str) -> str:
    if id := slug(checked_text(name, "A name")):
        return id
    raise Refusal(f"{quoted(name)} needs a letter or a digit to be a name.")


def checked_name(name: str) -> str:
    id_for(name)
    return name


def check_room(known: Collection[object], most: int, what: str) -> None:
    if len(known) >= most:
        raise Refusal(f"The desk keeps up to {most:,} {what}. Remove one first.")


async def set_currency(tx: Tx, code: str, by: str) -> None:
    """Stored amounts carry no currency, so it can change only while there are none."""
    if code == tx.setup.currency:
        return
    if tx.setup.services or await tx.items(keys.BOOKINGS, 0, 0) or await tx.items(keys.REFUNDS, 0, 0):
        raise Refusal("The currency can change only before the shop has services, bookings or refunds.")
    change(tx, "currency", code, code, by)
    tx.setup.booking_limit = tx.setup.refund_limit = 0
    tx.setup.chosen = [each for each in tx.setup.chosen if each not in ("booking_limit", "refund_limit")]


def _check_names_are_free(setup: Setup, renamed: list[Service]) -> None:
    """Customers choose by name, so two may not differ only in case, accents or punctuation."""
    ids = {service.id for service in renamed}
    taken = {slug(other.name): other for other in setup.services.values() if other.id not in ids}
    clashes = []
    for service in renamed:
        other = taken.setdefault(id_for(service.name), service)
        if other.id in ids and other is not service:
            clashes.append(f"{other.id} and {service.id} are both called {quoted(other.name)}.")
        elif other is not service:
            clashes.append(f"There is a service called {quoted(other.name)} already ({other.id}).")
    if clashes:
        more = [f"And {len(clashes) - CLASHES_NAMED:,} more."] if clashes[CLASHES_NAMED:] else []
        raise Refusal(" ".join([*clashes[:CLASHES_NAMED], *more, "Each service needs a name of its own."]))


def new_service_id(setup: Setup, name: str) -> str:
    """A renamed service keeps its id, which may be the one that this name would give."""
    names = chain([name], (f"{name} {number}" for number in count(2)))
    return next(id for id in map(slug, names) if id not in setup.services)


def checked_minutes(minutes: int) -> int:
    if minutes > SERVICE_MINUTES:
        raise Refusal(f"A service takes up to {SERVICE_MINUTES // 60} hours.")
    return minutes


def save_service(tx: Tx, service: Service, by: str) -> None:
    save_services(tx, [service], by)


def save_services(tx: Tx, services: list[Service], by: str) -> None:
    """Names are checked as they will stand once all are saved, so two services may swap theirs."""
    known = tx.setup.services
    if renamed := [each for each in services if each.id not in known or known[each.id].name != each.name]:
        _check_names_are_free(tx.setup, renamed)
    for service in services:
        checked_minutes(service.minutes)
        if service.id not in tx.setup.services:
            check_room(tx.setup.services, MOST_SERVICES, "services")
        tx.edit_setup().services[service.id] = service
        tx.audit(by, "service.saved", service.id, f"{service.say(tx.setup.currency)}, {service.minutes} min")


def remove_service(tx: Tx, id: str, by: str) -> None:
    del tx.edit_setup().services[id]
    tx.audit(by, "service.removed", id)


def members(tx: Tx, group: Group) -> list[str]:
    return list(dict.fromkeys([*getattr(tx.configured_team, group), *getattr(tx.setup.team, group)]))


def add_member(tx: Tx, group: Group, user: str, by: str) -> None:
    if user not in members(tx, group):
        check_room(members(tx, group), MOST_PEOPLE, group)
        getattr(tx.edit_setup().team, group).append(user)
        tx.audit(by, f"{group}.added", user)


def remove_member(tx: Tx, group: Group, user: str, by: str) -> None:
    if user in getattr(tx.configured_team, group):
        raise Refusal(f"That person is named in FRONTDESK_{group.upper()}. Remove them there, and restart the desk.")
    if group == "staff" and tx.is_admin(user):
        raise Refusal("That person is an admin, and admins count as staff. Remove them as an admin first.")
    if user not in members(tx, group):
        raise Refusal(f"That person is not among the {group}.")
    if group == "admins" and members(tx, group) == [user]:
        raise Refusal("The last admin cannot be removed. Add another first.")
    getattr(tx.edit_setup().team, group).remove(user)
    tx.audit(by, f"{group}.removed", user)


def add_channel(tx: Tx, channel: str, by: str) -> None:
    if channel not in tx.setup.help_channels:
        check_room(tx.setup.help_channels, MOST_CHANNELS, "help channels")
        tx.edit_setup().help_channels.append(channel)
        tx.audit(by, "channel.added", channel)


def remove_channel(tx: Tx, channel: str, by: str) -> None:
    if channel not in tx.setup.help_channels:
        raise Refusal("That is not a help channel.")
    tx.edit_setup().help_channels.remove(channel)
    tx.audit(by, "channel.removed", channel)


def save_tier(tx: Tx, id: str, tier: Tier, by: str) -> None:
    if id not in tx.setup.tiers:
        check_room(tx.setup.tiers, MOST_TIERS, "tiers")
    tx.edit_setup().tiers[id] = tier
    tx.audit(by, "tier.saved", id, f"{tier.discount_percent}% off")


def remove_tier(tx: Tx, id: str, by: str) -> None:
    if id == STANDARD_TIER or id not in tx.setup.tiers:
        others = ", ".join(name for name in tx.setup.tiers if name != STANDARD_TIER) or "none"
        raise Refusal(f"{quoted(id)} is not a tier that can be removed. Those that can: {others}.")
    del tx.edit_setup().tiers[id]
    tx.audit(by, "tier.removed", id)


def save_fact(tx: Tx, id: str, text: str, by: str) -> None:
    if id not in tx.setup.facts:
        check_room(tx.setup.facts, MOST_FACTS, "facts")
    tx.edit_setup().facts[id] = checked_text(text, "A fact", LONGEST_FACT)
    tx.audit(by, "fact.saved", id, text)


def remove_fact(tx: Tx, id: str, by: str) -> None:
    if id not in tx.setup.facts:
        raise Refusal(f"There is no fact {quoted(id)}. There are: {', '.join(tx.setup.facts) or 'none'}.")
    del tx.edit_setup().facts[id]
    tx.audit(by, "fact.removed", id)
