"""Runs a `/desk` line: finds its subcommand, checks the role, and answers the caller alone."""

import re
from collections.abc import Mapping
from functools import partial
from typing import Any

from bot.cards import guide, screens
from bot.cards.roles import may, require
from bot.cards.screens import Screen, Viewer
from bot.listeners.commands import suggestions
from bot.listeners.commands.invocation import Answer, Confirmation, Invocation, NeedsEmail, Unconfirmed
from bot.listeners.commands.table import ALIASES, COMMANDS, ONLY_ALONE, Command
from bot.listeners.interactions import Press, on_press, open_modal
from bot.slack import text
from bot.slack.blocks import Card, Modal, context, notice
from bot.slack.desk import Desk
from bot.slack.whispers import Whisper
from bot.tasks import PermanentFailure, TryLater
from shop.errors import Refusal
from shop.language.words import quoted, tidy
from shop.storage import keys
from shop.storage.tx import Tx

LONGEST_LINE = 1000
REMEMBER_ANSWER_SECONDS = 24 * 3600
ASKING_HOW = ("help", "--help", "-h", "?")


async def commanded(desk: Desk, payload: dict[str, Any]) -> dict[str, Any]:
    """Returns the ack's body."""
    # Decoding would put a channel's name in the place of its id.
    typed = text.decode(re.sub(r"(<#\w+)\|[^>]*>", r"\1>", payload.get("text") or ""))
    line = "".join(filter(str.isprintable, text.one_line(typed)))
    # An example from the help, pasted after the command.
    line = re.sub(r"(?i)^/?desk( |$)", "", line)
    answer = await _run(desk, payload["user_id"], line)
    if isinstance(answer, Modal):
        if await open_modal(desk, payload["trigger_id"], answer):
            return {}
        answer = Card("Slack did not open the form. Please try again.")
    return answer.fields() | {"response_type": "ephemeral"}


@on_press("confirm_command", "admin")
async def confirm(tx: Tx, press: Press) -> None:
    line, digest, emails = Confirmation.read(press.value)
    if await tx.text(_answered(press, digest)):
        return
    try:
        answer = await _answer(tx, press.desk, press.user, line, emails, digest)
    except Unconfirmed as asked:
        changed = Card("⚠️ Things have changed since you looked. Please check again.")
        _replace_preview(tx, press, asked.card(line).after(changed))
        return
    except NeedsEmail:
        answer = notice(f"Things have changed since you looked, so nothing was done. Type /desk {line} again.")
    assert isinstance(answer, Card)
    _settle(tx, press, digest, answer)


@on_press("drop_command", "admin")
async def drop(tx: Tx, press: Press) -> None:
    if not await tx.text(_answered(press, press.value)):
        _settle(tx, press, press.value, Card("Nothing was changed."))


async def _run(desk: Desk, user: str, line: str) -> Card | Modal:
    emails: dict[str, str] = {}
    while True:
        try:
            return await desk.store.transact(partial(_answer, desk=desk, user=user, line=line, emails=emails))
        except Unconfirmed as asked:
            return asked.card(line)
        except NeedsEmail as needed:
            customer = needed.customer
        try:
            emails[customer] = (await desk.slack.contact(customer)).email
        except PermanentFailure:
            emails[customer] = ""
        except TryLater:
            return Card("Slack did not give me their e-mail address, by which I find their orders. Try again.")


async def _answer(
    tx: Tx, desk: Desk, user: str, line: str, emails: Mapping[str, str], confirmed: str = ""
) -> Card | Modal:
    try:
        with tx.attempt():
            command, rest = _read(tx, user, line)
            require(tx, user, command.role)
            return await _carry_out(tx, command, Invocation(desk, user, rest, confirmed, emails))
    except Refusal as refusal:
        return notice(str(refusal))


async def _carry_out(tx: Tx, command: Command, call: Invocation) -> Card | Modal:
    how = f"{command.usage}: {command.explained}"
    if call.text.lower() in ASKING_HOW:
        return notice(how)
    if call.text or not command.needs_arguments:
        return await _shown(tx, call, await command.run(tx, call))
    if not command.bare:
        return notice(how)
    present = await _shown(tx, call, await command.bare(tx, call))
    assert isinstance(present, Card)
    return Card(present.text, [*present.as_blocks(), context(text.escape(how))])


async def _shown(tx: Tx, call: Invocation, answer: Answer) -> Card | Modal:
    return await screens.draw(tx, Viewer(call.desk, call.user), answer) if isinstance(answer, Screen) else answer


def _read(tx: Tx, user: str, line: str) -> tuple[Command, str]:
    if len(line) > LONGEST_LINE:
        raise Refusal(f"That is too long: a command can have up to {LONGEST_LINE:,} characters.")
    words = line.split() or ["setup" if tx.is_admin(user) and guide.steps_left(tx) else "help"]
    names = {_key(name): name for name in [*COMMANDS, *ALIASES]}
    # “Add service” is “service add”.
    for opening in (words[:2], words[1::-1], words[:1]):
        name, rest = names.get(_key(" ".join(opening))), words[len(opening) :]
        if rest and tidy(" ".join(opening)) in ONLY_ALONE:
            break
        if name in ALIASES:
            return _read(tx, user, " ".join([ALIASES[name], *rest]))
        # “Service delete …” is no search of the services.
        if name == "services" and rest and tidy(words[0]) == "service" and suggestions.names_an_action(rest[0]):
            break
        if name and (COMMANDS[name].arguments or not rest or " ".join(rest).lower() in ASKING_HOW):
            return COMMANDS[name], " ".join(rest)
    raise Refusal(f"I don’t know {quoted(line)}. {_hint(tx, user, line)}")


def _hint(tx: Tx, user: str, line: str) -> str:
    likely = [COMMANDS[name] for name in suggestions.for_line(tx.setup, line, COMMANDS)]
    match [command for command in likely if may(tx, user, command.role)]:
        case []:
            return "/desk help lists what you can do."
        case [only]:
            return f"Did you mean {only.usage}? {only.explained}"
        case several:
            return "\n".join(["One of these may be it:", *(f"• {each.usage}: {each.summary}" for each in several)])


def _key(name: str) -> str:
    """The same for `walk-in`, `Walk in` and `walkin`, and for `limits` and `limit`."""
    return "".join(word.removesuffix("s") for word in re.split("[ _-]", tidy(name).rstrip(":=")))


def _answered(press: Press, digest: str) -> str:
    return keys.mark("preview", press.user, press.ts, digest)


def _settle(tx: Tx, press: Press, digest: str, result: Card) -> None:
    """A preview is answered once, so that the second half of a double click leaves the result standing."""
    tx.do("SET", _answered(press, digest), 1, "EX", REMEMBER_ANSWER_SECONDS)
    _replace_preview(tx, press, result)


def _replace_preview(tx: Tx, press: Press, card: Card) -> None:
    Whisper(user=press.user, card=card, where=press.place, response_url=press.response_url, replace=True).queue(tx)
