"""Slack's text format: what typing turns into, what a reader sees, and who gets pinged."""

import html
import re
from collections.abc import Mapping

_TYPED = re.compile(
    r"""<(?P<sigil>[@#])(?P<id>[A-Z0-9]+)>
      | (?P<url>https?://[^\s<>|]*[^\s<>|.,;:!?)'"])
      | (?<![\w.+-])(?P<email>[\w.+-]+@[\w-]+(?:\.[\w-]+)+)
      | (?<!\w)@(?P<everyone>here|channel|everyone)\b
      | [&<>]""",
    re.VERBOSE,
)
_TOKEN = re.compile(r"<([^<>|]+)(?:\|([^<>]*))?>")
_STYLE = re.compile(r"(?<![^\W_])([*_~`])(?=\S)(.+?)(?<=\S)\1(?![^\W_])")
_ENTITY = re.compile(r"&(?:amp|lt|gt);")
_PING = re.compile(r"<(?:@(\w+)|!(here|channel|everyone|subteam\^\w+))(?:\|[^<>]*)?>")
_BARE_PING = re.compile(r"(?<!\w)@(?:here|channel|everyone)\b")


def encode(typed: str, names: Mapping[str, str], *, label_mentions: bool = False) -> str:
    """What an app receives when a person types this."""

    def token(found: re.Match[str]) -> str:
        text = html.escape(found[0], quote=False)
        if found["id"] in names:
            label = f"|{names[found['id']]}" if label_mentions or found["sigil"] == "#" else ""
            return f"<{found['sigil']}{found['id']}{label}>"
        if found["url"]:
            return f"<{text}>"
        if found["email"]:
            return f"<mailto:{text}|{text}>"
        return f"<!{found['everyone']}>" if found["everyone"] else text

    return _TYPED.sub(token, typed)


def decode(text: str) -> str:
    """Undo Slack's three entities, once."""
    return _ENTITY.sub(lambda found: html.unescape(found[0]), text)


def read(text: str, names: Mapping[str, str]) -> str:
    """The words a person sees: names for mentions, labels for links, no style marks."""

    def label(found: re.Match[str]) -> str:
        target, given = found.groups()
        if target[0] in "@#":
            return f"{target[0]}{names.get(target[1:], given or target[1:])}"
        return str(given or re.sub("^!", "@", target))

    unstyled = _STYLE.sub(r"\2", text.replace("```", ""))
    return decode(_TOKEN.sub(label, unstyled))


def pings(text: str, *, bare: bool) -> list[str]:
    """User ids, and "@here" and the like. With `bare`, a plain @here counts as well."""
    tokens = [user or f"@{group}" for user, group in _PING.findall(text)]
    return tokens + (_BARE_PING.findall(text) if bare else [])
