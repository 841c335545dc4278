"""Text on its way in from Slack, decoded once, and on its way out, made inert."""

import re

_TOKEN = re.compile(r"<([^<>|]*)(?:\|([^<>]*))?>")
_ENTITY = re.compile(r"&(amp|lt|gt);")
_CHARACTERS = {"amp": "&", "lt": "<", "gt": ">"}
_MARKDOWN = [
    (re.compile(r"^#{1,6} +(.+)$", re.MULTILINE), r"**\1**"),
    (re.compile(r"^( *)[-*] +", re.MULTILINE), r"\1• "),
    (re.compile(r"\*\*([^*\n]+)\*\*"), r"*\1*"),
    # The address is spelled out, so a label cannot disguise it.
    (re.compile(r"!?\[([^\[\]\n]*)\]\((https?://[^\s)]+)\)"), r"\1 (\2)"),
]


def decode(text: str, bot_user: str = "") -> str:
    """What the person typed, less any mention of the bot."""

    def resolve(token: re.Match[str]) -> str:
        target, label = token[1], token[2]
        if target.startswith("@"):
            return "" if target[1:] == bot_user else target
        if target.startswith("#"):
            return f"#{label}" if label else target
        if target.startswith("!"):
            return label or f"@{target[1:]}"
        address = target.removeprefix("mailto:").removeprefix("tel:")
        # A label hides an address only if someone wrote it; Slack's own just repeats what was typed.
        return f"{label} ({address})" if label and "://" in address and label not in address else label or address

    return tidy(_ENTITY.sub(lambda entity: _CHARACTERS[entity[1]], _TOKEN.sub(resolve, text)))


def tidy(text: str) -> str:
    """JSON can carry half of a character, which cannot be stored."""
    return text.encode(errors="replace").decode().strip()


def escape(text: str) -> str:
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def from_markdown(text: str) -> str:
    """A model's Markdown as Slack's mrkdwn, still to be escaped."""
    for pattern, replacement in _MARKDOWN:
        text = pattern.sub(replacement, text)
    return text


def clip(text: str, most: int) -> str:
    return text if len(text) <= most else text[: most - 1] + "…"


def clip_escaped(text: str, most: int) -> str:
    """Clips text that is already escaped, without cutting an entity or a mention in half."""
    return text if len(text) <= most else re.sub(r"&\w*$|<[^>]*$", "", text[: most - 1]) + "…"


def one_line(text: str) -> str:
    return " ".join(text.split())


def mention(user: str) -> str:
    return f"<@{user}>"
