"""Runs a `/desk` line: finds its subcommand, checks the role, and answers the caller alone."""

import re
from collections.abc import Iterable
from typing import Any

from rapidfuzz import fuzz, process

from bot.cards import screens
from bot.cards.roles import may, require
from bot.cards.screens import Screen, Viewer
from bot.listeners.commands.invocation import Invocation, Unconfirmed
from bot.listeners.commands.table import ALIASES, COMMANDS, Command
from bot.listeners.interactions import Press, on_press, open_modal
from bot.slack import text
from bot.slack.blocks import Card, Modal, actions, button, notice
from bot.slack.desk import Desk
from bot.slack.outbox import Whisper
from shop.errors import Refusal
from shop.language.words import quoted, tidy
from shop.storage.tx import Tx

LONGEST_LINE = 1000
NEAR_MISS = 88
LIKENESS = 65


async def commanded(desk: Desk, payload: dict[str, Any]) -> dict[str, Any]:
    """Returns the ack's body."""
    # Decoding would put a channel's name in the place of its id.
    typed = text.decode(re.sub(r"(<#\w+)\|[^>]*>", r"\1>", payload.get("text") or ""))
    line = "".join(filter(str.isprintable, text.one_line(typed)))
    answer = await desk.store.transact(lambda tx: _answer(tx, desk, payload["user_id"], line))
    if isinstance(answer, Modal):
        if await open_modal(desk, payload["trigger_id"], answer):
            return {}
        answer = Card("Slack did not open the form. Please try again.")
    return answer.fields() | {"response_type": "ephemeral"}


@on_press("confirm_command", "admin")
async def confirm(tx: Tx, press: Press) -> None:
    digest, _, line = press.value.partition(" ")
    answer = await _answer(tx, press.desk, press.user, line, digest)
    assert isinstance(answer, Card)
    _replace_preview(tx, press, answer)


@on_press("drop_command", "admin")
async def drop(tx: Tx, press: Press) -> None:
    _replace_preview(tx, press, Card("Nothing was changed."))


async def _answer(tx: Tx, desk: Desk, user: str, line: str, confirmed: str = "") -> Card | Modal:
    try:
        with tx.attempt():
            command, rest = _read(tx, user, line)
            require(tx, user, command.role)
            handler = command.bare if command.bare and not rest else command.run
            _check_arguments(command, rest)
            answer = await handler(tx, Invocation(desk, user, rest, confirmed))
            return await screens.draw(tx, Viewer(desk, user), answer) if isinstance(answer, Screen) else answer
    except Refusal as refusal:
        return notice(str(refusal))
    except Unconfirmed as asked:
        yes = button("Confirm", "confirm_command", f"{asked.digest} {line}", "danger")
        buttons = actions(yes, button("Leave it", "drop_command", "no"))
        preview = Card(asked.preview.text, [*asked.preview.as_blocks(), *filter(None, [buttons])])
        return preview.after(Card("⚠️ Things have changed since you looked. Please check again.") if confirmed else None)


def _read(tx: Tx, user: str, line: str) -> tuple[Command, str]:
    if len(line) > LONGEST_LINE:
        raise Refusal(f"That is too long: a command can have up to {LONGEST_LINE:,} characters.")
    words = line.split() or ["help"]
    names = {_key(name): name for name in [*COMMANDS, *ALIASES]}
    for count in (2, 1):
        name, rest = names.get(_key(" ".join(words[:count]))), " ".join(words[count:])
        if name in ALIASES:
            return _read(tx, user, f"{ALIASES[name]} {rest}")
        if name and (COMMANDS[name].arguments or not rest):
            return COMMANDS[name], rest
        # "service remve" is a typo, not a search of the services.
        if _nearest(words[:count], COMMANDS, NEAR_MISS):
            break
    allowed = [name for name, command in COMMANDS.items() if may(tx, user, command.role)]
    near = _nearest(words[:2], allowed, NEAR_MISS) or _nearest(words[:1], allowed, LIKENESS)
    hint = f"Did you mean {COMMANDS[near].usage}?" if near else "/desk help lists what you can do."
    raise Refusal(f"I don’t know {quoted(line)}. {hint}")


def _nearest(words: list[str], names: Iterable[str], likeness: int) -> str | None:
    alike = [name for name in names if len(name.split()) >= len(words)]
    match = process.extractOne(tidy(" ".join(words)), alike, scorer=fuzz.ratio, score_cutoff=likeness)
    return match[0] if match else None


def _key(name: str) -> str:
    """The same for `walk-in`, `Walk in` and `walkin`, and for `limits` and `limit`."""
    return "".join(word.removesuffix("s") for word in re.split("[ _-]", tidy(name).rstrip(":=")))


def _check_arguments(command: Command, rest: str) -> None:
    if not rest and not command.bare and command.arguments and not command.arguments.startswith("["):
        raise Refusal(f"{command.usage}: {command.summary} For example: /desk {command.name} {command.example}")


def _replace_preview(tx: Tx, press: Press, card: Card) -> None:
    Whisper(user=press.user, card=card, where=press.place, response_url=press.response_url, replace=True).queue(tx)
