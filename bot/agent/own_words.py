"""Keeps an unproven model's words off the cards, which repeat some of a call's arguments."""

from collections.abc import Iterator
from typing import get_args

from pydantic import JsonValue

from bot.agent import context, prompt
from bot.tools._arguments import is_quoted
from bot.tools._base import Label, Remark, Tool, Visit
from shop.errors import Refusal

# A refusal may shorten what it repeats.
ECHO_LENGTH = 15


async def only(visit: Visit, tool: Tool) -> Tool:
    """The call, with no free text but what the customer or the shop wrote."""
    source, changes = await _source(visit), dict[str, str | None]()
    for name, field in type(tool).model_fields.items():
        text, kinds = getattr(tool, name), (field.rebuild_annotation(), *get_args(field.annotation))
        if not isinstance(text, str) or is_quoted(text, source):
            continue
        if Remark in kinds:
            changes[name] = visit.said
        elif Label in kinds and field.is_required():
            raise Refusal(f"{name}: use the customer's own words.")
        elif Label in kinds:
            changes[name] = field.default
    return tool.model_copy(update=changes)


async def are_repeated(visit: Visit, tool: Tool, refusal: Refusal) -> bool:
    """Whether the refusal would quote the model to the customer, as "there is no service “…”" does."""
    source = await _source(visit)
    texts = _texts(tool.model_dump(mode="json"))
    return any(is_quoted(text[:ECHO_LENGTH], str(refusal)) and not is_quoted(text, source) for text in texts)


async def _source(visit: Visit) -> str:
    said = [each["content"] for each in visit.thread.messages if each["role"] != "assistant"]
    unrefused = [text for text in said if '"error"' not in text]
    return " ".join([visit.said, *unrefused, prompt.about_the_shop(visit.tx.setup), await context.of(visit)])


def _texts(value: JsonValue) -> Iterator[str]:
    """Those that could be a statement. A number or a date could not."""
    if isinstance(value, str) and sum(map(str.isalpha, value)) > 3:
        yield value
    elif isinstance(value, list | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _texts(item)
