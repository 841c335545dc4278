"""A file that an admin drops in the desk's DM: one card that previews it, asks, and then reports."""

import asyncio
import hashlib
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from datetime import timedelta
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal

from bot.listeners.interactions import Press, on_press
from bot.slack.blocks import Block, Card, actions, button, card, context, verbatim
from bot.slack.desk import Desk
from bot.slack.outbox import Post, Redraw, live_card
from bot.slack.place import Place
from bot.slack.text import escape
from bot.tasks import Task
from shop.errors import Refusal
from shop.files import imports, limits
from shop.files.imports import Summary
from shop.files.reading import Contents, Reading, read_in_child
from shop.storage import keys
from shop.storage.lanes import Lease
from shop.storage.record import Record, new_id
from shop.storage.tx import Tx

# Other spreadsheets are taken too, so that their senders are told how to save them.
EXTENSIONS = (".csv", ".tsv", ".txt", ".xlsx", ".ics", ".xls", ".ods", ".numbers")
MOST_HITS_SHOWN = 15
KEPT_FOR = timedelta(days=7)
RECENT_IMPORTS = keys.mark("imports")


class Import(Record):
    kind = "import"
    lifetime = KEPT_FOR

    to: Place
    file: str
    reading: Reading
    status: Literal["reading", "previewed", "importing", "done", "cancelled", "failed"] = "reading"
    holds: str = ""
    # Of the bytes that were previewed. Slack lets people edit a text file in place.
    digest: str = ""
    summary: Summary = Summary()
    failure: str = ""

    @property
    def about(self) -> str:
        return f"import:{self.id}"

    def save(self, tx: Tx) -> None:
        tx.put(self)
        tx.do("SADD", RECENT_IMPORTS, self.id)
        tx.do("EXPIRE", RECENT_IMPORTS, int(KEPT_FOR.total_seconds()))
        Redraw(to=self.to, about=self.about).queue(tx)


def is_importable(name: str) -> bool:
    return name.lower().endswith(EXTENSIONS)


def offer(tx: Tx, to: Place, file: str, name: str) -> None:
    job = Import(id=new_id("I"), to=to, file=file, reading=imports.reading_for(tx, name))
    tx.put(job)
    Post(to=to, about=job.about).queue(tx)
    AdvanceImport(id=job.id).queue(tx)


async def erase_quoted_rows(tx: Tx) -> None:
    """The cards of order files, and of refused files, quote rows that may be a forgotten customer's."""
    for job in await tx.many(Import, await tx.members(RECENT_IMPORTS)):
        if job.holds not in ("services", "closures"):
            job.summary.new_examples, job.summary.changed_examples = [], []
            job.failure = job.failure and "Send it again to see why."
            job.save(tx)


@on_press("import_confirm", "admin")
async def confirm(tx: Tx, press: Press) -> None:
    job = await _undecided(tx, press)
    imports.check_still_true(tx, job.reading)
    job.status = "importing"
    job.save(tx)
    AdvanceImport(id=job.id).queue(tx)


@on_press("import_cancel", "admin")
async def cancel(tx: Tx, press: Press) -> None:
    job = await _undecided(tx, press)
    job.status = "cancelled"
    job.save(tx)


async def _undecided(tx: Tx, press: Press) -> Import:
    job = await tx.get(Import, press.value)
    if not job or job.to.user != press.user:
        raise Refusal("That preview has expired. Send the file again.")
    if job.status != "previewed":
        raise Refusal(f"That import is already {'cancelled' if job.status == 'cancelled' else 'confirmed'}.")
    return job


class AdvanceImport(Task):
    """Previews a file, or imports one that was confirmed. After a crash it starts again, which does no harm."""

    id: str

    @property
    def lane(self) -> str:
        # One file at a time, however many are dropped.
        return "imports"

    async def run(self, desk: Desk, lease: Lease) -> None:
        job = await (await desk.store.begin()).need(Import, self.id)
        try:
            async with _contents(desk, job) as contents:
                job.holds, job.summary = contents.kind, await imports.preview(desk.store, contents)
                if job.status == "importing":
                    job.summary = await imports.apply(desk.store, contents, job.to.user)
            job.status = "done" if job.status == "importing" else "previewed"
        except imports.Interrupted as refusal:
            job.status, job.failure = "failed", str(refusal)
        except Refusal as refusal:
            job.status, job.failure = "failed", f"{refusal}\nNothing was changed."

        async def work(tx: Tx) -> None:
            await tx.need(Import, job.id)
            job.save(tx)
            tx.finish()

        await desk.store.transact(work, lease=lease)

    async def set_aside(self, tx: Tx, cause: str) -> None:
        job = await tx.need(Import, self.id)
        outcome = imports.REPEAT if job.status == "importing" else "Nothing was changed."
        job.status, job.failure = "failed", f"It could not be fetched or worked through ({cause}).\n{outcome}"
        job.save(tx)


@asynccontextmanager
async def _contents(desk: Desk, job: Import) -> AsyncIterator[Contents]:
    with TemporaryDirectory(prefix="frontdesk-import-") as folder:
        file = Path(folder) / "file"
        digest = await asyncio.to_thread(_keep, file, (await desk.slack.download(job.file, limits.FILE_BYTES))[1])
        if job.digest not in ("", digest):
            raise Refusal("The file was edited after its preview. Send it again.")
        job.digest = digest
        yield await read_in_child(job.reading, file)


def _keep(file: Path, data: bytes) -> str:
    file.write_bytes(data)
    return hashlib.sha256(data).hexdigest()


@live_card("import", Import)
async def _draw(desk: Desk, tx: Tx, id: str) -> Card:
    job = await tx.need(Import, id)
    name, summary = escape(job.reading.name), job.summary
    match job.status:
        case "reading":
            return card(f"⏳ Reading {name}…")
        case "importing":
            return card(f"⏳ Importing {job.holds} from {name}…")
        case "cancelled":
            return card(f"{name} was not imported. Nothing was changed.")
        case "failed":
            return card(f"⚠️ {name} could not be imported.", verbatim(job.failure))
        case "done":
            return card(f"✅ Imported {job.holds} from {name}: {summary.counts}.", *_details(summary, "Jobs hit"))
    if not (summary.new or summary.changed):
        return card(f"Nothing to import from {name}. Its {job.holds}: {summary.counts}.", *_details(summary, ""))
    return card(
        f"*Import {job.holds} from {name}?*\n{summary.counts}.",
        *_details(summary, "Jobs that this would hit"),
        context("Only the file counts. I do not act on words sent with it."),
        actions(button("Confirm", "import_confirm", id, "primary"), button("Cancel", "import_cancel", id)),
    )


def _details(summary: Summary, hits_title: str) -> list[Block]:
    blocks = [verbatim("\n".join(summary.examples))] if summary.examples else []
    if hits := summary.hits:
        more = [f"and {len(hits) - MOST_HITS_SHOWN:,} more"] if len(hits) > MOST_HITS_SHOWN else []
        blocks.append(verbatim("\n".join([f"{hits_title} ({len(hits):,}):", *hits[:MOST_HITS_SHOWN], *more])))
    return [*blocks, context(escape(summary.note))] if summary.note else blocks
