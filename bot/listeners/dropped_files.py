"""A file that an admin drops in the desk's DM: reading it, their answers and corrections, and importing it."""

import asyncio
import hashlib
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from bot.cards.imports import KEPT_FOR, NO_COLUMN, Import, columns_form, keep_what_fits
from bot.listeners.interactions import Form, Press, on_press, on_submit
from bot.slack.blocks import Modal
from bot.slack.desk import Desk
from bot.slack.outbox import Post
from bot.slack.place import Place
from bot.tasks import Task
from shop.errors import Refusal
from shop.files import imports, limits
from shop.files.imports.summary import Summary
from shop.files.reading import Contents, read_in_child
from shop.files.rows import Choices, Findings, Unsettled
from shop.storage import keys
from shop.storage.lanes import Lease
from shop.storage.record import new_id
from shop.storage.tx import Tx

# Other spreadsheets are taken too, so that their senders are told how to save them.
EXTENSIONS = (".csv", ".tsv", ".txt", ".xlsx", ".ics", ".xls", ".ods", ".numbers")
RECENT_IMPORTS = keys.mark("imports")
UNCHANGED = "Nothing was changed."
MOVED_ON = "That card has changed since. Please look at it again."


def is_importable(name: str) -> bool:
    return name.lower().endswith(EXTENSIONS)


def offer(tx: Tx, to: Place, file: str, name: str) -> None:
    job = Import(id=new_id("I"), to=to, file=file, reading=imports.context_for(tx, name))
    tx.put(job)
    Post(to=to, about=job.about).queue(tx)
    AdvanceImport(id=job.id).queue(tx)


async def erase_quoted_rows(tx: Tx) -> None:
    """The cards of orders, customers and refused files quote rows that may be a forgotten customer's."""
    for job in await tx.many(Import, await tx.members(RECENT_IMPORTS)):
        if job.holds in ("services", "closures") and job.status != "failed":
            continue
        job.summary.new_examples, job.summary.changed_examples, job.findings = [], [], Findings()
        job.failure = job.failure and "Send it again to see why."
        _save(tx, job)


@on_press("import_confirm", "admin")
async def confirm(tx: Tx, press: Press) -> None:
    id, _, fingerprint = press.value.partition(" ")
    job = await _undecided(tx, id, press.user)
    if job.status != "previewed" or fingerprint != job.fingerprint:
        raise Refusal(MOVED_ON)
    imports.check_still_true(tx, job.reading)
    job.status = "importing"
    _save(tx, job)
    AdvanceImport(id=job.id).queue(tx)


@on_press("import_cancel", "admin")
async def cancel(tx: Tx, press: Press) -> None:
    job = await _undecided(tx, press.value, press.user)
    job.status = "cancelled"
    _save(tx, job)


@on_press("import_answer", "admin")
async def answer(tx: Tx, press: Press) -> None:
    id, topic, place = press.value.split()
    job = await _undecided(tx, id, press.user)
    question = next((each for each in job.findings.questions if each.topic == topic), None)
    if not question or int(place) >= len(question.options):
        raise Refusal(MOVED_ON)
    choices = job.reading.choices
    (choices.columns if question.is_column else choices.answers)[topic] = list(question.options)[int(place)]
    choices.kind = job.findings.kind
    job.findings.questions.remove(question)
    if job.findings.questions:
        _save(tx, job)
    else:
        _read_again(tx, job)


@on_press("import_columns", "admin")
async def ask_for_columns(tx: Tx, press: Press) -> Modal:
    return columns_form(await _undecided(tx, press.value, press.user))


@on_submit("import_columns", "admin")
async def correct_columns(tx: Tx, form: Form) -> None:
    id, kind = form.subject.split()
    job = await _undecided(tx, id, form.user)
    findings, choices = job.findings, job.reading.choices
    if kind != findings.kind:
        raise Refusal(MOVED_ON)
    if form.values["kind"] != kind:
        job.reading.choices = Choices(kind=form.values["kind"])
    else:
        choices.kind, choices.answers = findings.kind, {}
        for field, shown in findings.columns.items():
            picked = "" if form.values[field] == NO_COLUMN else findings.headings[int(form.values[field])]
            if picked != shown:
                # A column that is given to another field leaves the one that it was chosen for before.
                choices.columns = {name: each for name, each in choices.columns.items() if not each or each != picked}
                choices.columns[field] = picked
    _read_again(tx, job)


async def _undecided(tx: Tx, id: str, user: str) -> Import:
    job = await tx.get(Import, id)
    if not job or job.to.user != user:
        raise Refusal("That preview has expired. Send the file again.")
    if job.status in ("reading", "failed") and not job.is_undecided:
        raise Refusal(MOVED_ON)
    if not job.is_undecided:
        raise Refusal(f"That import is already {'cancelled' if job.status == 'cancelled' else 'confirmed'}.")
    return job


def _read_again(tx: Tx, job: Import) -> None:
    job.status, job.renewed = "reading", False
    _save(tx, job)
    AdvanceImport(id=job.id).queue(tx)


def _save(tx: Tx, job: Import) -> None:
    tx.put(job)
    tx.do("SADD", RECENT_IMPORTS, job.id)
    tx.do("EXPIRE", RECENT_IMPORTS, int(KEPT_FOR.total_seconds()))


class AdvanceImport(Task):
    """Previews a file, or imports one that was confirmed. After a crash it starts again, which does no harm."""

    id: str

    @property
    def lane(self) -> str:
        # One file at a time, however many are dropped.
        return "imports"

    async def run(self, desk: Desk, lease: Lease) -> None:
        with desk.slack.patience.with_file_or_edit(lease):
            await self._advance(desk, lease)

    async def _advance(self, desk: Desk, lease: Lease) -> None:
        job = await (await desk.store.begin()).need(Import, self.id)
        job.summary, job.failure = Summary(), ""
        try:
            async with _contents(desk, job) as contents:
                job.findings = contents.findings
                await _preview_or_import(desk, job, contents)
        except Unsettled as unsettled:
            job.status, job.findings, job.failure = "failed", unsettled.findings, UNCHANGED
        except imports.Interrupted as refusal:
            job.status, job.failure = "failed", str(refusal)
        except Refusal as refusal:
            job.status, job.failure = "failed", f"{refusal}\n{UNCHANGED}"
        job.holds = job.findings.kind
        everything = await asyncio.to_thread(keep_what_fits, job)
        if job.status != "done":
            job.attachment = f"{Path(job.reading.name).stem}-preview.txt" if everything else ""
            if everything:
                channel = await desk.slack.channel_of(job.to)
                await desk.slack.upload(job.attachment, everything.encode(), channel, job.to.thread or None)

        async def work(tx: Tx) -> None:
            await tx.need(Import, job.id)
            _save(tx, job)
            tx.finish()

        await desk.store.transact(work, lease=lease)

    async def set_aside(self, tx: Tx, cause: str) -> None:
        job = await tx.need(Import, self.id)
        outcome = imports.REPEAT if job.status == "importing" else UNCHANGED
        job.status, job.failure = "failed", f"It could not be fetched or worked through ({cause}).\n{outcome}"
        job.findings = Findings()
        _save(tx, job)


async def _preview_or_import(desk: Desk, job: Import, contents: Contents) -> None:
    job.summary = await imports.preview(desk.store, contents)
    fingerprint, redis, begun = job.summary.fingerprint, desk.store.redis, keys.mark("importing", job.id)
    # An import that was cut short has made some of its changes itself, so its preview no longer matches.
    if job.status == "importing" and (job.fingerprint in ("", fingerprint) or await redis.exists(begun)):
        if contents.findings.kind in imports.BATCHED:
            await redis.set(begun, 1, ex=KEPT_FOR)
        job.summary, job.status = await imports.apply(desk.store, contents, job.to.user, job.summary), "done"
    else:
        job.renewed = job.status == "importing"
        job.status, job.fingerprint = "previewed", fingerprint


@asynccontextmanager
async def _contents(desk: Desk, job: Import) -> AsyncIterator[Contents]:
    with TemporaryDirectory(prefix="frontdesk-import-") as folder:
        file = Path(folder) / "file"
        digest = await asyncio.to_thread(_keep, file, (await desk.slack.download(job.file, limits.FILE_BYTES))[1])
        if job.digest not in ("", digest):
            job.findings = Findings()
            raise Refusal("The file was edited after its preview. Send it again.")
        job.digest = digest
        known = await imports.remembered(await desk.store.begin())
        yield await read_in_child(job.reading.model_copy(update={"remembered": known.choices}), file)


def _keep(file: Path, data: bytes) -> str:
    file.write_bytes(data)
    return hashlib.sha256(data).hexdigest()
