"""Which API, with which settings, a model is asked on, and how to adapt to a server that refuses one of them."""

import re
from dataclasses import dataclass, replace
from typing import Literal

from bot.agent.model import ModelFailure
from bot.agent.providers.failures import WrongRoute

ApiChoice = Literal["auto", "chat", "responses", "json"]

CHAT_WITH_REASONING_OFF = re.compile(r"gpt-(6-luna|6-sol|5\.6(-luna|-sol|-terra)?)(-[\d-]+)?")
RESPONSES_ONLY = re.compile(r"gpt-([6-9]|daybreak|rosalind)|(gpt-|o\d).*(pro|codex|cyber)\b")

# The parts of a request that we can do without, each with how a server names it when it refuses it.
OPTIONAL = {
    "max_completion_tokens": re.compile("max_completion_tokens"),
    "max_tokens": re.compile("max_tokens"),
    "encrypted_reasoning": re.compile(r"encrypted.content|\binclude\b"),
    "response_format": re.compile(r"response_format|json_schema|text\.format"),
    "tools": re.compile(r"support tools|tools param|tool.choice"),
}
FOREIGN_FIELDS = "fields that another provider added to a message"


@dataclass(frozen=True)
class Route:
    api: Literal["chat", "responses"]
    reasoning_off: bool = False
    without: frozenset[str] = frozenset()


def routes_for(model: str, api: ApiChoice, *, at_openai: bool) -> list[Route]:
    """The likeliest route first, then those to try if the server turns it down."""
    chat, responses = [Route("chat"), Route("chat", reasoning_off=True)], Route("responses")
    if api == "responses":
        return [responses]
    if CHAT_WITH_REASONING_OFF.fullmatch(model):
        chat.reverse()
    elif api != "chat" and (at_openai or RESPONSES_ONLY.match(model)):
        return [responses]
    return chat if api == "chat" else [*chat, responses]


def adapted(routes: list[Route], failure: ModelFailure, sent: set[str], foreign_fields: set[str]) -> list[Route]:
    """What is left to try after the first of the routes, on which we `sent` those optional parts, was refused."""
    route, *others = routes
    said = failure.server_said
    refused = [part for part, name in OPTIONAL.items() if part in sent and name.search(said)]
    if FOREIGN_FIELDS not in route.without and any(field.lower() in said for field in foreign_fields):
        refused.append(FOREIGN_FIELDS)
    if refused:
        return [replace(route, without=route.without | set(refused)), *others]
    return others if isinstance(failure, WrongRoute) else []
