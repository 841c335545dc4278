"""`frontdesk import` and `frontdesk export`."""

from functools import partial
from pathlib import Path
from typing import cast

import typer
from rich.console import Console
from rich.progress import Progress

from bot.app.database import open_store
from bot.settings import Settings
from shop.errors import Refusal
from shop.files import exports, imports, limits
from shop.files.reading import read
from shop.files.rows import Kind
from shop.storage.store import Clock, system_clock

# The audit trail's actor, since a terminal has no Slack user.
ACTOR = "cli"
LONG_FILE_BYTES = 200_000


async def import_file(what: str, file: Path, clock: Clock = system_clock) -> None:
    data = _bytes_of(file)
    async with open_store(Settings.load(), clock) as store:
        reading = imports.reading_for(await store.begin(), typer.format_filename(file, shorten=True))
        with Progress(console=Console(stderr=True), disable=len(data) < LONG_FILE_BYTES) as progress:
            step = progress.add_task("Reading", total=None)
            try:
                contents = read(reading, data, cast(Kind, what))
                progress.update(step, description="Checking", total=contents.count)
                await imports.preview(store, contents, partial(progress.advance, step))
            except Refusal as refusal:
                raise Refusal(f"{reading.name}: {refusal} Nothing was changed.") from None
            progress.reset(step, description="Importing")
            summary = await imports.apply(store, contents, ACTOR, partial(progress.advance, step))
            progress.update(step, completed=contents.count)
    lines = [f"Imported {what}: {summary.counts}.", *(f"  {each}" for each in summary.examples), summary.note]
    if summary.hits:
        lines += [f"Jobs hit ({len(summary.hits):,}):", *(f"  {each}" for each in summary.hits)]
    typer.echo("\n".join(filter(None, lines)))


async def export(what: str) -> None:
    async with open_store(Settings.load()) as store:
        async for text in exports.csv_text(store, what):
            # As bytes, so that it is UTF-8 whatever the locale.
            typer.echo(text.encode(), nl=False)


def _bytes_of(file: Path) -> bytes:
    try:
        with file.open("rb") as opened:
            # One byte over the limit is enough for the reader to refuse it.
            return opened.read(limits.FILE_BYTES + 1)
    except OSError as error:
        raise Refusal(f"Cannot read {typer.format_filename(file)}: {error.strerror}.") from None
