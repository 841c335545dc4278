"""Keeps an unproven model's words off the cards, which repeat some of a call's arguments."""

import re
from collections.abc import Iterator
from typing import get_args

from pydantic import JsonValue

from bot.tools._arguments import Terse, is_quoted
from bot.tools._base import Label, Remark, Tool, Visit
from shop import customers
from shop.errors import Refusal

# A refusal may shorten what it repeats.
ECHO_LENGTH = 15
# A number, a date or a currency code could not be a statement.
_HARMLESS = re.compile(r"[\d:TZ.+ -]*|[A-Za-z]{3}")
_ORDER_ID = re.compile(r'"order_id":"([^"]+)"')


async def only(visit: Visit, tool: Tool) -> Tool:
    """The call, with no free text but the customer's own words and the shop's names for things."""
    source, changes = await _source(visit), dict[str, str | None]()
    schemas = tool.model_json_schema(schema_generator=Terse)["properties"]
    arguments = tool.model_dump(mode="json", exclude_defaults=True)
    for name, field in type(tool).model_fields.items():
        if not _is_free_text(schemas.get(name, {})) or not any(_unquoted(arguments.get(name), source)):
            continue
        kinds = (field.rebuild_annotation(), *get_args(field.annotation))
        if Remark in kinds:
            changes[name] = visit.said
        elif Label in kinds and not field.is_required():
            changes[name] = field.default
        else:
            raise Refusal(f"{name}: give it exactly as the customer or the context has it.")
    return tool.model_copy(update=changes)


async def are_repeated(visit: Visit, tool: Tool, refusal: Refusal) -> bool:
    """Whether the refusal would quote the model to the customer, as "there is no service “…”" does."""
    texts = _unquoted(tool.model_dump(mode="json"), await _source(visit))
    return any(text[:ECHO_LENGTH].casefold() in str(refusal).casefold() for text in texts)


async def _source(visit: Visit) -> str:
    setup, thread, customer = visit.tx.setup, visit.thread, await customers.get(visit.tx, visit.customer)
    results = " ".join(each["content"] for each in thread.messages if each["role"] in ("tool", "system"))
    ids = [*customer.open_bookings, *customer.open_requests, *thread.bookings, *_ORDER_ID.findall(results)]
    return " ".join([*thread.customer_messages(), *map(str, customer.bikes), *setup.facts, *setup.services, *ids])


def _is_free_text(schema: dict[str, JsonValue]) -> bool:
    if isinstance(items := schema.get("items"), dict):
        return _is_free_text(items)
    return schema.get("type") in ("string", "object") and not schema.keys() & {"enum", "const", "format"}


def _unquoted(value: JsonValue, source: str) -> Iterator[str]:
    if isinstance(value, str) and not _HARMLESS.fullmatch(value) and not is_quoted(value, source):
        yield value
    elif isinstance(value, list | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _unquoted(item, source)
