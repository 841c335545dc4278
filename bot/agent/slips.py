"""Mends a small model's calls: a service's name given for its id, or a pick that the customer's words rule out."""

from dataclasses import replace
from typing import Any

from pydantic_core import from_json, to_json

from bot.agent.model import Reply, ToolCall
from bot.agent.stand_in import english
from bot.tools._arguments import ids_by_name
from bot.tools._base import Visit
from shop import catalog
from shop.language import figures
from shop.setup import Setup


def with_ids(reply: Reply, setup: Setup) -> Reply:
    """The reply, with each service that the JSON route let it give by name given by its id."""
    ids, calls = ids_by_name(setup), []
    for call in reply.calls:
        arguments: dict[str, Any] = from_json(call.arguments)
        for name, value in arguments.items():
            if name.startswith("service_id") and isinstance(value, list):
                arguments[name] = [ids.get(str(each), each) for each in value]
            elif name.startswith("service_id"):
                arguments[name] = ids.get(str(value), value)
        calls.append(replace(call, arguments=to_json(arguments).decode()))
    return replace(reply, calls=tuple(calls))


def mended(call: ToolCall, reply: Reply, visit: Visit) -> ToolCall:
    """For an unproven model, whose every write the customer still confirms."""
    arguments: dict[str, Any] = from_json(call.arguments)
    if isinstance(arguments.get("service_ids"), list) and (meant := _service_meant(arguments, reply, visit)):
        arguments["service_ids"] = meant
    # Given no time, it copies the present one from its context.
    now = f"{visit.tx.local:%H:%M}"
    if (
        call.name == "book_repair"
        and arguments.get("time") == now
        and not figures.numbers_in(visit.said.replace(":", " "))
    ):
        arguments.pop("time")
        arguments.pop("day", None)
    return replace(call, arguments=to_json(arguments).decode())


def leaves_facts_out(reply: Reply, visit: Visit) -> bool:
    """Whether the message also asks about the shop, as in "… and is there parking?", and no call answers that."""
    texts = (visit.said, reply.triage.summary if reply.triage else "")
    intents = {english.intent_of(part) for text in texts for part in english.sentences_of(english.plain(text))}
    return "facts" in intents and all(call.name != "show_facts" for call in reply.calls)


def _service_meant(arguments: dict[str, Any], reply: Reply, visit: Visit) -> list[str] | None:
    """If the message names one service that no call has, it takes the place of those that no word points to."""
    setup, words = visit.tx.setup, english.plain(f"{visit.said} {reply.triage.summary if reply.triage else ''}")
    used = to_json([call.arguments for call in reply.calls]).decode()
    missing = [id for id in english.services_mentioned(setup, words) if id not in used]
    hinted_at = {service.id for service in catalog.search(setup, " ".join(english.content_words(words)))}
    kept = [id for id in map(str, arguments["service_ids"]) if id in hinted_at]
    if len(missing) != 1 or len(kept) == len(arguments["service_ids"]) or english.NEGATION.search(words):
        return None
    return [*kept, *missing]
