"""Finding people, services and mechanics in what follows a subcommand."""

import re
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache
from typing import TypeVar

from shop import catalog, customers
from shop.errors import Refusal
from shop.language.clocks import parse_minutes
from shop.language.days import AmbiguousDay
from shop.language.words import quoted, slug, tidy
from shop.setup import Service, Setup
from shop.storage.tx import Tx

T = TypeVar("T")

LONGEST_QUERY = 50
MOST_LEADING_WORDS = 16

# A bare id needs a digit, or a name in capitals would pass for one.
_USER = re.compile(r"(?:@|(?=\w*\d))([UW][A-Z0-9]{5,20})")
_CHANNEL = re.compile(r"(?:#|(?=\w*\d))([CG][A-Z0-9]{5,20})")


def unquoted(text: str) -> str:
    return re.sub(r"""^["'“‘„](.*)["'”’“]$""", r"\1", text.strip()).strip()


def leading(text: str, read: Callable[[str], T]) -> tuple[T, str]:
    """Reads as many of the first words as make sense together, and returns the rest too."""
    words = text.split()
    for count in range(min(len(words), MOST_LEADING_WORDS), 0, -1):
        try:
            return read(" ".join(words[:count]).rstrip(",:")), " ".join(words[count:])
        except AmbiguousDay:
            raise
        except Refusal:
            continue
    return read(text), ""


def whole_number(text: str, unit: str, least: int, most: int) -> int:
    """Reads `30`, `30 days` or `30d`."""
    match = re.fullmatch(r"(\d{1,6}) ?(\D*)", tidy(text))
    if not match or not (unit.startswith(match[2]) or (unit, match[2]) in (("hours", "hrs"), ("percent", "%"))):
        raise Refusal(f"{quoted(text)} is not a whole number of {unit}.")
    if not least <= int(match[1]) <= most:
        raise Refusal(f"That must be from {least} to {most} {unit}.")
    return int(match[1])


def minutes(text: str) -> int:
    """A duration that may be zero."""
    return 0 if re.fullmatch(r"none|0 ?[a-z]*", tidy(text)) else parse_minutes(text)


def users(text: str) -> list[str]:
    return _ids(text, _USER, "a person. Type @ and pick them from Slack’s list")


def channels(text: str) -> list[str]:
    return _ids(text, _CHANNEL, "a channel. Type # and pick it from Slack’s list")


def customer_id(text: str) -> str | None:
    if match := _USER.fullmatch(text):
        return match[1]
    return text.upper() if re.fullmatch(rf"{customers.WALK_IN}-\w{{5}}", text.upper()) else None


async def customer(tx: Tx, text: str) -> str:
    """One customer, by mention, id, name or phone number."""
    if id := customer_id(text):
        if not customers.is_slack_user(id) and not await tx.get(customers.Contact, id):
            raise Refusal(f"There is no customer {id}.")
        return id
    match await customers.find(tx, unquoted(text).removeprefix("@")):
        case []:
            raise Refusal(f"No customer matches {quoted(text)}. Mention them, or look them up with /desk find.")
        case [only]:
            return only.id
        case several:
            named = "; ".join(" ".join(filter(None, (each.name, each.phone, f"({each.id})"))) for each in several)
            raise Refusal(f"Several customers match. Give the id of one: {named}.")


def service(setup: Setup, text: str) -> Service:
    """By its id or its whole name. A near miss is only suggested, since a wrong guess would be a wrong price."""
    wanted = tidy(text)
    match [setup.services[wanted]] if wanted in setup.services else _named(setup).get(_words(text), []):
        case []:
            return catalog.service(setup, text)
        case [only]:
            return only
        case several:
            raise Refusal(f"Several services have that name. Give an id: {', '.join(s.id for s in several[:10])}.")


def services(setup: Setup, text: str) -> list[Service]:
    with suppress(Refusal):
        return [service(setup, text)]
    parts = [part.strip() for part in re.split(r"[,;]", text) if part.strip()]
    return [service(setup, part) for part in parts[: catalog.MOST_LINES + 1]]


def mechanic(setup: Setup, text: str) -> str:
    """By name, or by a first name that only one mechanic has."""
    wanted = _words(text)
    names = {id: _words(each.name) for id, each in setup.mechanics.items()}
    exact = [id for id, name in names.items() if wanted in (name, _words(id))]
    match exact or [id for id, name in names.items() if name[:1] == wanted]:
        case [only]:
            return only
    known = ", ".join(each.name for each in setup.mechanics.values()) or "none yet"
    raise Refusal(f"{quoted(text)} does not name one mechanic. There are: {known}.")


def _ids(text: str, pattern: re.Pattern[str], what: str) -> list[str]:
    ids = []
    for word in re.findall(r"[^\s,]+", text.replace(" and ", " ")) or [text]:
        if not (match := pattern.fullmatch(word)):
            raise Refusal(f"{quoted(word)} is not {what}.")
        ids.append(match[1])
    return ids


@lru_cache(maxsize=2)
def _named(setup: Setup) -> dict[tuple[str, ...], list[Service]]:
    index: dict[tuple[str, ...], list[Service]] = {}
    for each in setup.services.values():
        index.setdefault(_words(each.name), []).append(each)
    return index


def _words(text: str) -> tuple[str, ...]:
    return tuple(filter(None, map(slug, re.split(r"[\s-]+", tidy(text)))))
