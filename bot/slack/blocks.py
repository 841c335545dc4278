"""Block Kit builders that keep within Slack's size limits.

`plain` takes anyone's text. `mrkdwn` takes our own markup, in which others' text must be escaped.
"""

import zlib
from collections.abc import Iterable, Mapping
from typing import Any, Literal, NamedTuple

from bot.slack.text import clip, clip_escaped, escape, from_markdown

Block = dict[str, Any]

MOST_BLOCKS = 50
LONGEST_TEXT = 3000
# Slack documents no total for a message's blocks, but is reported to refuse them from about 11,000 characters.
MOST_CHARACTERS = 10_000


class Card(NamedTuple):
    # Escaped. Shown in notifications, and as the message if there are no blocks.
    text: str
    blocks: list[Block] | None = None

    def fields(self) -> dict[str, Any]:
        text = {"text": clip_escaped(self.text, LONGEST_TEXT)}
        return text | {"blocks": self.blocks[:MOST_BLOCKS]} if self.blocks else text

    def after(self, opening: "Card | None") -> "Card":
        """This card with another above it, as one message."""
        if not opening:
            return self
        return Card(f"{opening.text}\n{self.text}", [*opening.as_blocks(), *self.as_blocks()])

    @property
    def has_buttons(self) -> bool:
        return any(block["type"] == "actions" for block in self.blocks or ())

    def as_blocks(self) -> list[Block]:
        return self.blocks or [section(self.text)]


def card(text: str, *blocks: Block | None) -> Card:
    """A line of our own markup with blocks under it."""
    return Card(text, [section(text), *filter(None, blocks)])


def notice(text: str) -> Card:
    """Anyone's text, shown as it is."""
    return Card(escape(text))


def prose(text: str) -> Card:
    """What a model or a member of staff wrote. It may be long, and may use Markdown."""
    text = from_markdown(text)
    if len(escaped := escape(text)) <= LONGEST_TEXT:
        return Card(escaped)
    return Card(escaped, [section(escape(piece)) for piece in _pieces(text)])


def in_messages(card: Card) -> list[Card]:
    """The card, as several if it is too long for one message."""
    messages: list[list[Block]] = [[]]
    for block in card.blocks or ():
        if messages[-1] and (len(messages[-1]) == MOST_BLOCKS or length([*messages[-1], block]) > MOST_CHARACTERS):
            messages.append([])
        messages[-1].append(block)
    return [Card(card.text, messages[0] or None), *(Card("Continued", blocks) for blocks in messages[1:])]


def length(part: object) -> int:
    """Of all the text in some blocks."""
    if isinstance(part, dict):
        return len(part["text"]) if isinstance(part.get("text"), str) else length(list(part.values()))
    return sum(map(length, part)) if isinstance(part, list) else 0


def plain(text: str, most: int = LONGEST_TEXT) -> Block:
    return {"type": "plain_text", "text": clip(text, most) or "–"}


def mrkdwn(text: str, most: int = LONGEST_TEXT) -> Block:
    # Without `verbatim`, a bare @here would notify people.
    return {"type": "mrkdwn", "text": clip_escaped(text, most) or "–", "verbatim": True}


def header(text: str) -> Block:
    return {"type": "header", "text": plain(text, 150)}


def section(text: str, accessory: Block | None = None) -> Block:
    return {"type": "section", "text": mrkdwn(text)} | ({"accessory": accessory} if accessory else {})


def verbatim(text: str) -> Block:
    return {"type": "section", "text": plain(text)}


def context(*texts: str) -> Block:
    return {"type": "context", "elements": [mrkdwn(text) for text in texts if text]}


def divider() -> Block:
    return {"type": "divider"}


def table(rows: Mapping[str, str]) -> list[Block]:
    """Labels beside values that may be anyone's text. Empty values are left out."""
    cells = [cell for label, value in rows.items() if value for cell in (mrkdwn(f"*{label}*"), plain(value, 2000))]
    return [{"type": "section", "fields": cells[first : first + 10]} for first in range(0, len(cells), 10)]


def actions(*elements: Block | None) -> Block | None:
    present = [element for element in elements if element]
    return {"type": "actions", "elements": present[:25]} if present else None


def button(
    label: str,
    action: str,
    value: str,
    style: Literal["primary", "danger"] | None = None,
    confirm: str | None = None,
) -> Block:
    # The suffix only keeps ids unique within a message.
    suffix = zlib.crc32(f"{label}{value}".encode())
    element = {
        "type": "button",
        "text": plain(label, 75),
        "action_id": f"{action}:{suffix:x}",
        "value": value,
    }
    if style:
        element["style"] = style
    if confirm:
        element["confirm"] = {
            "title": plain("Are you sure?"),
            "text": plain(confirm, 300),
            "confirm": plain("Yes"),
            "deny": plain("No"),
        }
    return element


def option(label: str, value: str) -> Block:
    return {"text": plain(label, 75), "value": value}


def field(id: str, label: str, element: Block, *, optional: bool = False, hint: str = "") -> Block:
    block = {"type": "input", "block_id": id, "label": plain(label), "optional": optional}
    return block | {"element": element | {"action_id": id}} | ({"hint": plain(hint)} if hint else {})


def text_input(most: int = 200, initial: str = "", *, multiline: bool = False) -> Block:
    element = {"type": "plain_text_input", "max_length": most, "multiline": multiline}
    return element | ({"initial_value": initial} if initial else {})


class Modal(NamedTuple):
    form: str
    title: str
    submit: str
    blocks: Iterable[Block]
    subject: str = ""

    def view(self) -> Block:
        return {
            "type": "modal",
            "callback_id": self.form,
            "private_metadata": self.subject,
            "title": plain(self.title, 24),
            "submit": plain(self.submit, 24),
            "close": plain("Close"),
            "blocks": list(self.blocks),
        }


def _pieces(text: str) -> Iterable[str]:
    while text:
        size = LONGEST_TEXT
        while len(escape(text[:size])) > LONGEST_TEXT:
            size = size * 3 // 4
        if len(text) > size:
            size = max(text.rfind("\n", size // 2, size), 0) or max(text.rfind(" ", size // 2, size), 0) or size
        yield text[:size]
        text = text[size:].lstrip()
