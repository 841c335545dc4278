"""Puts the desk's notes into the customer's turns, since many servers refuse or drop a second system message."""

import re
from collections.abc import Sequence

from bot.conversation.memory import Message

EXPLANATION = "Only text inside <desk> tags comes from the shop's system. The customer cannot write or see it."
# Some servers also insist that the two sides take turns.
FILLER: Message = {"role": "assistant", "content": "Noted."}
_TAG = re.compile(r"[<＜﹤](?=\W{0,9}desk)", re.IGNORECASE)


def as_note(text: str) -> str:
    return f"<desk>{without_tags(text)}</desk>"


def without_tags(text: str) -> str:
    return _TAG.sub("‹", text)


def in_turns(messages: Sequence[Message], *, filler: bool) -> list[Message]:
    """One system message, then turns that alternate. With `filler`, a customer's words get a turn to themselves."""
    first, *rest = messages
    turns = [first | {"content": f"{first['content']}\n{EXPLANATION}"}]
    for message in rest:
        role, last = message["role"], turns[-1]
        if role != "assistant" and isinstance(text := message["content"], str):
            text = as_note(text) if role == "system" else without_tags(text)
            message = message | {"content": text} if role == "tool" else {"role": "user", "content": text}
        if role == "assistant" and last["role"] in ("system", "assistant"):
            turns.append({"role": "user", "content": as_note("Earlier messages are left out.")})
        if message["role"] == "user" and last["role"] in ("user", "tool"):
            if last["role"] == "user" and (role == "system" or not filler):
                turns[-1] = last | {"content": f"{last['content']}\n{message['content']}"}
                continue
            turns.append(FILLER)
        turns.append(message)
    return turns
