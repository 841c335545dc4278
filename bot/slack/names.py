"""A mention in someone's words is stored as "@U0123". Where those words are passed on, a name is shown instead."""

import re
from contextlib import suppress
from typing import Any

from bot.slack.api import SlackApi
from bot.slack.blocks import LONGEST_TEXT, Card
from bot.slack.text import escape
from bot.tasks import PermanentFailure, TryLater

MOST_LOOKED_UP = 10
# The desk's own mentions are in angle brackets, and Slack shows those.
_MENTION = re.compile(r"(?<!<)@([UW][A-Z0-9]{6,})")


async def with_names(slack: SlackApi, card: Card) -> Card:
    names = {}
    for user in list(dict.fromkeys(_MENTION.findall(str(card))))[:MOST_LOOKED_UP]:
        # The words matter more than the name.
        with suppress(TryLater, PermanentFailure):
            names[user] = (await slack.contact(user)).name
    return Card(_named(card.text, names, is_markup=True), _within(card.blocks, names)) if names else card


def _within(part: Any, names: dict[str, str]) -> Any:
    if isinstance(part, list):
        return [_within(each, names) for each in part]
    if not isinstance(part, dict):
        return part
    if isinstance(part.get("text"), str):
        text = _named(part["text"], names, is_markup=part["type"] == "mrkdwn")
        return part | {"text": text} if len(text) <= LONGEST_TEXT else part
    return {key: _within(each, names) for key, each in part.items()}


def _named(text: str, names: dict[str, str], *, is_markup: bool) -> str:
    def name(found: re.Match[str]) -> str:
        shown = names.get(found[1]) or found[1]
        return f"@{escape(shown) if is_markup else shown}"

    return _MENTION.sub(name, text)
