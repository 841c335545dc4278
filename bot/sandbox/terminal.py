"""The sandbox in a terminal: type as the customer, and press buttons by number."""

import asyncio
import os
import re
import select
import sys
from collections.abc import Awaitable, Callable
from contextlib import suppress
from itertools import zip_longest
from typing import Any, NamedTuple

from rich.console import Console
from rich.text import Text

from bot.sandbox.blocks import Json, controls, label_of, options_of, read, texts_of
from bot.sandbox.delivery import NotAcknowledged
from bot.sandbox.forms import UNTOUCHED, state_of, takes_several
from bot.sandbox.slack import Sandbox, is_command
from bot.sandbox.things import Message, Trace, View
from bot.sandbox.workspace import ADMIN, CUSTOMER, STAFF, STAFF_CHANNEL

# Control characters could redraw the screen, and direction overrides could reorder a price.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_TRACE_MARKS = {"call": "→", "result": "←", "pause": "‖"}
_TRACE_WIDTH = 160
_CARD_WIDTH = 72
_POLL_SECONDS = 0.03


async def chat(slack: Sandbox, settled: Callable[[], Awaitable[None]]) -> None:
    """Converse until input ends or the task is cancelled, as Ctrl-C does.

    `settled` returns once the app has nothing left to do.
    """
    terminal = _Terminal(slack, settled)
    async with asyncio.TaskGroup() as group:
        watching = group.create_task(terminal.watch())
        await terminal.converse()
        watching.cancel()


class _Console:
    """Lines in and out. Input is polled, since a thread blocked on it could not be stopped."""

    def __init__(self) -> None:
        self._rich = Console(soft_wrap=True)
        self._unread = b""
        self._prompt = ""

    def write(self, text: str, style: str = "", end: str = "\n") -> None:
        if self._prompt:
            self._rich.print()
        self._rich.print(_inert(text, style), end=end)
        if self._prompt:
            self._rich.print(_inert(self._prompt, "bold"), end="")

    async def ask(self, label: str) -> str:
        prompt = f"{label} › "
        if not sys.stdin.isatty():
            line = await self._line()
            self.write(prompt + line, "bold")
            return line
        self.write(prompt, "bold", end="")
        self._prompt = prompt
        try:
            return await self._line()
        except (EOFError, asyncio.CancelledError):
            self._rich.print()
            raise
        finally:
            self._prompt = ""

    async def _line(self) -> str:
        while b"\n" not in self._unread:
            if not select.select([sys.stdin], [], [], 0)[0]:
                await asyncio.sleep(_POLL_SECONDS)
            elif chunk := os.read(sys.stdin.fileno(), 65536):
                self._unread += chunk
            elif self._unread:
                break
            else:
                raise EOFError
        line, _, self._unread = self._unread.partition(b"\n")
        return line.decode(errors="replace").strip()


class _Choice(NamedTuple):
    message: Message
    block: Json
    element: Json
    value: str | None


class _Terminal:
    def __init__(self, slack: Sandbox, settled: Callable[[], Awaitable[None]]) -> None:
        self.slack = slack
        self.settled = settled
        self.console = _Console()
        self.choices: dict[str, _Choice] = {}
        self.drawn: dict[str, tuple[str, list[Json]]] = {}
        self.traces_drawn = 0

    async def watch(self) -> None:
        while True:
            self._draw_news()
            await self.slack.next_change()

    async def converse(self) -> None:
        with suppress(EOFError):
            while True:
                if line := await self.console.ask("you"):
                    try:
                        user = await self._do(line)
                        await self._settle()
                        await self._fill_modals(user)
                    except NotAcknowledged:
                        self.console.write("The app did not answer in time.", "red")
                    except LookupError as error:
                        self.console.write(str(error), "red")

    async def _do(self, line: str) -> str:
        """Carry out one line, and return who it was done as."""
        if choice := self.choices.get(line):
            message, block, element, value = choice
            if value is None and element["type"] != "button":
                value = await self.console.ask(label_of(element) or element["type"])
            await self.slack.use(user := self._reader(message), message, block, element, value)
        elif is_command(line):
            await self.slack.command(user := ADMIN, line, STAFF_CHANNEL)
        elif line.lower().startswith("staff:"):
            cards = [message for message in self.slack.messages(STAFF_CHANNEL) if message.from_bot]
            if not cards:
                raise LookupError("There is no staff card to reply to yet.")
            await self.slack.say(user := STAFF, line.partition(":")[2].strip(), STAFF_CHANNEL, cards[-1].ts)
        else:
            await self.slack.say(user := CUSTOMER, line)
        return user

    async def _settle(self) -> None:
        await self.settled()
        self._draw_news()

    async def _fill_modals(self, user: str) -> None:
        while view := self.slack.modal(user):
            self.console.write(f"{view.title} (Enter keeps a field as it is; /cancel closes the form)", "cyan")
            if not await self._fill(user, view):
                self.slack.close_modal(user)
            await self._settle()

    async def _fill(self, user: str, view: View) -> bool:
        """Ask for each field, then again for those refused. False if the form is left unsent."""
        values: Json = {}
        blocks = view.blocks
        while blocks:
            for block in blocks:
                if block["type"] == "input":
                    values[block["block_id"]] = await self._ask_field(block)
                    if values[block["block_id"]] is None:
                        return False
                else:
                    for text in texts_of(block):
                        self.console.write(read(text, view.names))
            if "submit" not in view.source:
                return False
            errors = await self.slack.submit(user, values)
            blocks = [block for block in view.blocks if block["block_id"] in errors]
            for error in errors.values():
                self.console.write(error, "red")
        return True

    async def _ask_field(self, block: Json) -> Any:
        element = block["element"]
        numbered = {str(number): option for number, option in enumerate(options_of(element), 1)}
        several = takes_several(element)
        if numbered:
            self.console.write("  ".join(f"({n}) {label_of(option)}" for n, option in numbered.items()))
        formats = {"datepicker": "YYYY-MM-DD", "timepicker": "HH:MM"}
        hints = [formats.get(element["type"]), several and "comma-separated", block.get("optional") and "optional"]
        label = label_of(block) + "".join(f" ({hint})" for hint in hints if hint)
        while (line := await self.console.ask(label)) not in ("", "/cancel"):
            words = [word.strip() for word in line.split(",")] if several else [line]
            picked = [numbered[word]["value"] if word in numbered else word for word in words]
            value = picked if several else picked[0]
            try:
                state_of(element, value, self.slack.names)
                return value
            except LookupError as error:
                self.console.write(str(error), "red")
        return None if line else UNTOUCHED

    def _draw_news(self) -> None:
        traces = self.slack.traces[self.traces_drawn :]
        self.traces_drawn += len(traces)
        changed = [m for m in self.slack.everything() if m.from_bot and self.drawn.get(m.ts) != (m.text, m.blocks)]
        news: list[Trace | Message] = [*traces, *changed]
        for item in sorted(news, key=lambda item: item.ts):
            if isinstance(item, Message):
                self._draw(item)
            else:
                line = " ".join(f"{_TRACE_MARKS[item.kind]} {item.name} {item.detail}".split())
                line = line if len(line) <= _TRACE_WIDTH else f"{line[:_TRACE_WIDTH]}…"
                self.console.write(f"  {line}", "yellow" if item.kind == "pause" else "dim")

    def _draw(self, message: Message) -> None:
        reader = self._reader(message)
        notes = [
            message.channel == STAFF_CHANNEL and not message.only_for and "staff channel",
            (message.only_for or reader not in (CUSTOMER, STAFF)) and f"only for {self.slack.names[reader]}",
            message.ts in self.drawn and "updated",
        ]
        self.drawn[message.ts] = (message.text, message.blocks)
        heading = "desk" + "".join(f" ({note})" for note in notes if note)
        parts = [part for block in message.blocks for part in self._block(message, block)] or message.prose
        lines = "\n".join(parts).split("\n")
        self.console.write(f"{heading} › ", "bold cyan" if reader == CUSTOMER else "bold magenta", end="")
        self.console.write("\n     │ ".join(lines))

    def _block(self, message: Message, block: Json) -> list[str]:
        parts = [read(text, message.names) for text in texts_of({**block, "fields": []})]
        # Slack lays fields out in two columns.
        cells = [read(text, message.names).replace("\n", " ") for text in block.get("fields", ())]
        width = max(map(len, cells[::2]), default=0)
        pairs = zip_longest(cells[::2], cells[1::2], fillvalue="")
        parts += [f"{left:{width}}  {right}".rstrip() for left, right in pairs]
        labels = [label for _, element in controls([block]) for label in self._number(message, block, element)]
        return parts + _rows(labels)

    def _number(self, message: Message, block: Json, element: Json) -> list[str]:
        """Numbers are never reused, so an old card keeps its meaning."""
        if "url" in element:
            return [f"{label_of(element)}: {element['url']}"]
        labels = []
        for item in options_of(element) or [element]:
            number = str(len(self.choices) + 1)
            self.choices[number] = _Choice(message, block, element, None if item is element else item["value"])
            labels.append(f"[{number}] {label_of(item) or element['type']}")
        return labels

    def _reader(self, message: Message) -> str:
        """Who sees this message, and so who presses its buttons."""
        channel = self.slack.channels[message.channel]
        if channel.kind == "im":
            [person] = channel.members - {self.slack.bot_user_id}
            return person
        return message.only_for or (STAFF if channel.id == STAFF_CHANNEL else CUSTOMER)


def _rows(labels: list[str]) -> list[str]:
    rows: list[str] = []
    for label in labels:
        if rows and len(rows[-1]) + len(label) < _CARD_WIDTH:
            rows[-1] += f"  {label}"
        else:
            rows.append(label)
    return rows


def _inert(text: str, style: str) -> Text:
    return Text(_UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text), style)
