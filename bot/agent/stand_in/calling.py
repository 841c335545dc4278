"""The stand-in's replies are tool calls, so they meet the same rules as a model's."""

import re
from typing import Any

from pydantic_core import to_json

from bot.agent.model import Reply, ToolCall
from bot.tools._base import Visit


def call(tool: str, saying: str = "", **arguments: Any) -> Reply:
    given = {name: value for name, value in arguments.items() if value not in (None, "", [])}
    return Reply({}, saying, (ToolCall("stand-in", tool, to_json(given).decode()),), scripted=True)


def say(text: str) -> Reply:
    return Reply({}, text, scripted=True)


def menu(text: str) -> Reply:
    return call("menu_buttons", text)


def commands(pattern: str, words: str, visit: Visit) -> re.Match[str] | None:
    """The gate before every write: the whole message is this command, and it is not a question."""
    return None if "?" in visit.said + words else re.fullmatch(pattern, words.rstrip(".!"))


WANT = r"(?:i(?: want| need| would like|'d like)(?: to| a)? )?"
