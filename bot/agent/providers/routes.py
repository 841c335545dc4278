"""Which API, with which settings, a model takes tools on."""

import re
from enum import Enum, auto
from typing import Literal

ApiChoice = Literal["auto", "chat", "responses"]

CHAT_WITH_REASONING_OFF = re.compile(r"gpt-(6-luna|6-sol|5\.6(-luna|-sol|-terra)?)(-[\d-]+)?")
RESPONSES_ONLY = re.compile(r"gpt-([6-9]|daybreak|rosalind)|(gpt-|o\d).*(pro|codex|cyber)\b")


class Route(Enum):
    CHAT = auto()
    CHAT_WITHOUT_REASONING = auto()
    RESPONSES = auto()


def routes_for(model: str, api: ApiChoice, *, at_openai: bool) -> list[Route]:
    """The likeliest route first, then those to try if the server turns it down."""
    if api == "responses":
        return [Route.RESPONSES]
    if CHAT_WITH_REASONING_OFF.fullmatch(model):
        chat = [Route.CHAT_WITHOUT_REASONING, Route.CHAT]
    elif api == "auto" and (at_openai or RESPONSES_ONLY.match(model)):
        return [Route.RESPONSES]
    else:
        chat = [Route.CHAT, Route.CHAT_WITHOUT_REASONING]
    return chat if api == "chat" else [*chat, Route.RESPONSES]
