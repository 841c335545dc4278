"""`frontdesk import` and `frontdesk export`."""

import shlex
from collections.abc import Sequence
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
from shop.files.imports.summary import Summary, say_columns
from shop.files.reading import read
from shop.files.rows import Choices, Findings, Kind, Unsettled
from shop.language.words import quoted
from shop.storage.store import Clock, system_clock

# The audit trail's actor, since a terminal has no Slack user.
ACTOR = "cli"
LONG_FILE_BYTES = 200_000
# Every change is listed, and a dry run lists all that is new too.
MOST_NEW_LISTED = 200


async def import_file(
    what: str,
    file: Path,
    clock: Clock = system_clock,
    *,
    columns: Sequence[str] = (),
    answers: Sequence[str] = (),
    dry_run: bool = False,
) -> None:
    data = _bytes_of(file)
    choices = Choices(kind=cast(Kind, what), columns=_pairs("--column", columns), answers=_pairs("--answer", answers))
    async with open_store(Settings.load(), clock) as store:
        tx = await store.begin()
        context = imports.context_for(tx, typer.format_filename(file, shorten=True))
        context.choices, context.remembered = choices, (await imports.remembered(tx)).choices
        with Progress(console=Console(stderr=True), disable=len(data) < LONG_FILE_BYTES) as progress:
            step = progress.add_task("Reading", total=None)
            try:
                contents = read(context, data)
                progress.update(step, description="Checking", total=contents.size)
                summary = await imports.preview(store, contents, partial(progress.advance, step))
            except Unsettled as unsettled:
                raise Refusal(_what_is_unsettled(context.name, unsettled.findings)) from None
            except Refusal as refusal:
                raise Refusal(f"{context.name}: {refusal} Nothing was changed.") from None
            if not dry_run:
                progress.reset(step, description="Importing")
                summary = await imports.apply(store, contents, ACTOR, summary, partial(progress.advance, step))
            progress.update(step, completed=contents.size)
    typer.echo(_report(summary, contents.findings, dry_run))


def _report(summary: Summary, findings: Findings, dry_run: bool) -> str:
    changes = summary.lines
    if not dry_run and summary.new > MOST_NEW_LISTED:
        changes[summary.changed + MOST_NEW_LISTED :] = [f"and {summary.new - MOST_NEW_LISTED:,} more that are new"]
    lines = [f"{'Would import' if dry_run else 'Imported'} {findings.kind}: {summary.counts}."]
    lines += [*(f"  {each}" for each in changes), *say_columns(findings), *findings.notes, summary.note]
    if summary.hits:
        lines += [f"Jobs hit ({len(summary.hits):,}):", *(f"  {each}" for each in summary.hits)]
    return "\n".join(filter(None, [*lines, "Nothing was changed." if dry_run else ""]))


def _what_is_unsettled(name: str, findings: Findings) -> str:
    lines = [f"{name} was not imported. Nothing was changed.", *findings.faults]
    for question in findings.questions:
        flag = "--column" if question.is_column else "--answer"
        options = {
            f"{flag} {question.topic}={shlex.quote(answer)}": label for answer, label in question.options.items()
        }
        width = max(map(len, options), default=0)
        lines += [question.text, *(f"  {option:{width}}  {label}" for option, label in options.items())]
    if columns := say_columns(findings):
        lines += ["", *columns, f"To correct one, add --column FIELD=HEADING. Fields: {', '.join(findings.columns)}."]
    return "\n".join(lines)


def _pairs(flag: str, given: Sequence[str]) -> dict[str, str]:
    for each in given:
        if "=" not in each:
            raise Refusal(f"{flag} takes a name, = and a value, with no space around the =. {quoted(each)} has no =.")
    return {name.strip().lower(): value.strip() for name, _, value in (each.partition("=") for each in given)}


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
