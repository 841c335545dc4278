"""The one card of a dropped file, which asks, previews and then reports, and the form that corrects its columns."""

from datetime import timedelta
from typing import Literal

from bot.slack import blocks
from bot.slack.blocks import Block, Card, Modal, actions, button, card, context, option, verbatim
from bot.slack.desk import Desk
from bot.slack.live import live_card
from bot.slack.place import Place
from bot.slack.text import clip, escape
from shop.files.imports.summary import Summary, say_columns
from shop.files.reading import FileContext
from shop.files.rows import Findings, Question
from shop.storage.record import Record
from shop.storage.tx import Tx

KEPT_FOR = timedelta(days=7)
# Of each list on the card. If any is longer, all of them are attached as a file.
MOST_LINES = 14
LONGEST_LINE = 200
MOST_OPTIONS = 99
TABLES = ("services", "orders", "customers")
NO_COLUMN = "none"


class Import(Record):
    kind = "import"
    lifetime = KEPT_FOR

    to: Place
    file: str
    reading: FileContext
    status: Literal["reading", "previewed", "importing", "done", "cancelled", "failed"] = "reading"
    holds: str = ""
    # Of the bytes that were previewed. Slack lets people edit a text file in place.
    digest: str = ""
    summary: Summary = Summary()
    failure: str = ""
    findings: Findings = Findings()
    # Of the changes that were previewed, which are all that Confirm may make.
    fingerprint: str = ""
    # The shop changed under an earlier preview, and this one took its place.
    renewed: bool = False
    # The name of the file that lists what the card has no room for.
    attachment: str = ""

    @property
    def about(self) -> str:
        return f"import:{self.id}"

    @property
    def is_undecided(self) -> bool:
        """A file that failed for its columns may yet be read by others."""
        return self.status == "previewed" or (self.status == "failed" and bool(self.findings.headings))


def keep_what_fits(job: Import) -> str:
    """Cuts the job's lists down to its card. If anything was cut, returns all of them as the text of a file."""
    summary, findings = job.summary, job.findings
    lists = {"Faults": findings.faults, "Changes": summary.lines, "Jobs hit": summary.hits, "Notes": findings.notes}
    summary.keep_examples(MOST_LINES, LONGEST_LINE)
    findings.faults, findings.notes = findings.faults[:MOST_LINES], findings.notes[:MOST_LINES]
    if all(len(lines) <= MOST_LINES and max(map(len, lines), default=0) <= LONGEST_LINE for lines in lists.values()):
        return ""
    return "\n".join("\n".join([f"{title} ({len(lines):,})", *lines, ""]) for title, lines in lists.items() if lines)


@live_card("import", Import)
async def import_card(desk: Desk, tx: Tx, id: str) -> Card:
    job = await tx.need(Import, id)
    name, summary, findings = escape(job.reading.name), job.summary, job.findings
    correct = button("Change columns…", "import_columns", id) if findings.headings and job.is_undecided else None
    cancel = button("Cancel", "import_cancel", id)
    match job.status:
        case "reading":
            return card(f"⏳ Reading {name}…")
        case "importing":
            return card(f"⏳ Importing {job.holds} from {name}…")
        case "cancelled":
            return card(f"{name} was not imported. Nothing was changed.")
        case "failed":
            asking = findings.questions and not findings.faults
            return card(
                f"*Before I import {job.holds} from {name}:*" if asking else f"⚠️ {name} could not be imported.",
                _lines(findings.faults),
                *(block for question in findings.questions for block in _question(job, question)),
                verbatim(job.failure) if job.failure and not asking else None,
                *_how_it_was_read(job),
                actions(correct, cancel if findings.questions else None),
            )
        case "done":
            return card(f"✅ Imported {job.holds} from {name}: {summary.counts}.", *_details(job, "Jobs hit"))
    if not (summary.new or summary.changed):
        text = f"Nothing to import from {name}. Its {job.holds}: {summary.counts}."
        return card(text, *_details(job, ""), actions(correct))
    renewed = "⚠️ The shop changed after the last preview, so nothing was imported. Please look again.\n"
    return card(
        f"{renewed if job.renewed else ''}*Import {job.holds} from {name}?*\n{summary.counts}.",
        *_details(job, "Jobs that this would hit"),
        context("Only the file counts. I do not act on words sent with it."),
        actions(button("Confirm", "import_confirm", f"{id} {job.fingerprint}".strip(), "primary"), correct, cancel),
    )


def columns_form(job: Import) -> Modal:
    findings = job.findings
    kinds = {kind: option(kind.capitalize(), kind) for kind in TABLES}
    hint = "Choose another, and I propose its columns afresh."
    fields = [blocks.field("kind", "The file holds", _menu(list(kinds.values()), kinds[findings.kind]), hint=hint)]
    options = {heading: option(heading, str(at)) for at, heading in enumerate(findings.headings)}
    for field, heading in sorted(findings.columns.items(), key=lambda each: _prominence(findings, each[0])):
        offered = dict.fromkeys([*([heading] if heading else []), *options])
        listed = [options[each] for each in sorted(list(offered)[:MOST_OPTIONS], key=findings.headings.index)]
        nothing = option("No column", NO_COLUMN)
        menu = _menu([nothing, *listed], options.get(heading, nothing))
        fields.append(blocks.field(field, field.replace("_", " ").capitalize(), menu))
    return Modal("import_columns", "Columns", "Read again", fields, f"{job.id} {findings.kind}")


def _prominence(findings: Findings, field: str) -> int:
    """The file's own columns come first, in its order, then those in question, and the unused fields last."""
    if heading := findings.columns[field]:
        return findings.headings.index(heading)
    return len(findings.headings) + all(question.topic != field for question in findings.questions)


def _question(job: Import, question: Question) -> list[Block]:
    labels = list(question.options.values())[:MOST_OPTIONS]
    options = [option(label, f"{job.id} {question.topic} {at}") for at, label in enumerate(labels)]
    menu = _menu(options) | {"action_id": f"import_answer:{question.topic}", "placeholder": blocks.plain("Choose")}
    return [verbatim(question.text) | {"accessory": menu}]


def _menu(options: list[Block], initial: Block | None = None) -> Block:
    return {"type": "static_select", "options": options} | ({"initial_option": initial} if initial else {})


def _details(job: Import, hits_title: str) -> list[Block | None]:
    summary, examples, hits = job.summary, job.summary.examples, job.summary.hits
    unseen = summary.new + summary.changed - len(examples)
    return [
        _lines(examples, unseen if examples else 0),
        _lines([f"{hits_title} ({len(hits):,}):", *hits[:MOST_LINES]], len(hits) - MOST_LINES) if hits else None,
        _lines(job.findings.notes),
        *_how_it_was_read(job),
        context(escape(summary.note)) if summary.note else None,
    ]


def _how_it_was_read(job: Import) -> list[Block]:
    attached = [f"The full list is in {job.attachment}, below."] if job.attachment else []
    return [{"type": "context", "elements": [blocks.plain(line)]} for line in [*attached, *say_columns(job.findings)]]


def _lines(lines: list[str], more: int = 0) -> Block | None:
    shown = [clip(line, LONGEST_LINE) for line in lines] + ([f"and {more:,} more"] if more > 0 else [])
    return verbatim("\n".join(shown)) if shown else None
