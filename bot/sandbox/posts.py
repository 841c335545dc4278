"""What the bot writes: checked, stored, counted for pings, and echoed back to it as events."""

import re
from dataclasses import replace
from typing import Any

from bot.sandbox import mrkdwn
from bot.sandbox.blocks import Json, texts_of
from bot.sandbox.delivery import Delivery
from bot.sandbox.errors import Refusal
from bot.sandbox.limits import accept_blocks
from bot.sandbox.things import BOT_USER, Message
from bot.sandbox.workspace import Workspace

# Slack documents no such limit. It is reported to refuse blocks from between 11,000 and 13,000 on.
MOST_CHARACTERS_IN_BLOCKS = 11_000


class Posts:
    def __init__(self, workspace: Workspace, delivery: Delivery, echo: bool) -> None:
        self.workspace = workspace
        self.delivery = delivery
        self.echo = echo

    def post(self, channel: str, args: Json, **extra: Any) -> Message:
        content = _content(args, may_be_empty="files" in extra)
        if extra.get("only_for"):
            content.pop("metadata", None)
        message = self.workspace.post(channel, BOT_USER, args.get("thread_ts") or None, **content, **extra)
        if not message.only_for:
            self.workspace.notified += _pinged(message, link_names=is_set(args.get("link_names")))
        if self.echo:
            self.delivery.announce(message)
        return message

    def answer(self, user: str, channel: str, body: Json) -> Message:
        """A reply through an acknowledgement or a response_url, which is private unless it says otherwise."""
        return self.post(channel, body, only_for=None if body.get("response_type") == "in_channel" else user)

    def update(self, old: Message, args: Json) -> Message:
        if len(args.get("text") or "") > 4000:
            raise Refusal("msg_too_long")
        new = self.workspace.save(replace(old, **_content(args)))
        self._echo_change(old, subtype="message_changed", message=new.wire())
        return new

    def delete(self, old: Message) -> None:
        self.workspace.remove(old)
        self._echo_change(old, subtype="message_deleted", deleted_ts=old.ts)

    def _echo_change(self, old: Message, **change: Any) -> None:
        if self.echo:
            self.delivery.announce_change(old, **change)


def is_set(flag: object) -> bool:
    return flag in (True, "1", "true")


def _content(args: Json, *, may_be_empty: bool = False) -> Json:
    text, blocks = str(args.get("text") or ""), accept_blocks(args.get("blocks") or [])
    if not (text.strip() or blocks or may_be_empty):
        raise Refusal("no_text")
    if sum(len(each["text"]) for block in blocks for each in texts_of(block)) > MOST_CHARACTERS_IN_BLOCKS:
        raise Refusal("msg_blocks_too_long")
    content: Json = {"text": text[:40_000], "blocks": blocks}
    # Slack drops bad metadata and posts the message anyway.
    match args.get("metadata"):
        case {"event_type": str(name), "event_payload": dict()} if re.fullmatch(r"[\w-]+", name, re.ASCII):
            content["metadata"] = args["metadata"]
    return content


def _pinged(message: Message, *, link_names: bool) -> list[str]:
    found = mrkdwn.pings(message.text, bare=link_names)
    for block in message.blocks:
        for text in texts_of(block):
            if text["type"] == "mrkdwn":
                found += mrkdwn.pings(text["text"], bare=not text.get("verbatim"))
    return list(dict.fromkeys(found))
