"""Taking a file's rows into the shop. An import adds and updates; it never removes, and can be repeated."""

from collections.abc import Awaitable, Callable
from functools import partial

from shop.audit import DESK
from shop.errors import Refusal
from shop.files import limits
from shop.files.imports.closures import import_closures
from shop.files.imports.customers import import_customers
from shop.files.imports.orders import import_orders
from shop.files.imports.services import import_services
from shop.files.imports.summary import Summary
from shop.files.reading import Contents, FileContext, batched
from shop.files.rows import Choices, Question, Unsettled
from shop.language.columns import Ambiguous
from shop.limits import NAME_LENGTH
from shop.storage.record import Record
from shop.storage.store import Store, Work
from shop.storage.tx import Tx

# Told how many more rows are done.
Advance = Callable[[int], object]

ROWS_PER_BATCH = 100
MOST_HEADERS = 50
REPEAT = "Part of the file may have been imported. It is safe to import it again."

# The kinds that are too long for one transaction.
BATCHED: dict[str, Callable[..., Awaitable[Summary]]] = {"orders": import_orders, "customers": import_customers}


class Interrupted(Refusal):
    """The shop changed after the preview, and a row was refused when others had been written."""


class KnownHeaders(Record):
    """What the owner chose for each header, oldest first."""

    kind = "headers"

    id: str = "shop"
    choices: dict[str, Choices] = {}


async def remembered(tx: Tx) -> KnownHeaders:
    return await tx.get(KnownHeaders, KnownHeaders().id) or KnownHeaders()


def context_for(tx: Tx, name: str) -> FileContext:
    name = limits.shortened(name, NAME_LENGTH)
    return FileContext(name=name, currency=tx.setup.currency, time_zone=tx.setup.time_zone, today=tx.local.date())


def check_still_true(tx: Tx, context: FileContext) -> None:
    if (context.currency, context.time_zone) != (tx.setup.currency, tx.setup.time_zone):
        raise Refusal("The shop’s currency or time zone has changed since the file was read. Import it again.")


async def preview(store: Store, contents: Contents, advance: Advance = lambda rows: None) -> Summary:
    """The import itself, left uncommitted, so it finds and refuses just what the import would."""

    async def rehearse(work: Work[Summary]) -> Summary:
        return await work(await store.begin())

    try:
        if contents.findings.kind in BATCHED:
            return await _in_batches(rehearse, contents, DESK, advance, listing=True)
        return await rehearse(partial(_at_once, contents=contents, by=DESK))
    except Ambiguous as doubt:
        question = Question(topic=doubt.topic, text=str(doubt), options=doubt.options)
        raise Unsettled(contents.findings.model_copy(update={"questions": [question]})) from None


async def apply(
    store: Store, contents: Contents, by: str, previewed: Summary, advance: Advance = lambda rows: None
) -> Summary:
    """`previewed` must be fresh: for a file of many transactions, it is what shows that none will be refused."""
    kind, name = contents.findings.kind, contents.context.name

    async def start(tx: Tx) -> None:
        tx.audit(by, "import.started", name, f"{contents.size:,} {kind}")

    async def finish(tx: Tx, summary: Summary | None = None) -> Summary:
        if not summary:
            summary = await _at_once(tx, contents, by)
            if summary.fingerprint != previewed.fingerprint:
                raise Refusal("The shop changed while the file was being imported. Import it again.")
        await _remember(tx, contents)
        tx.audit(by, f"import.{kind}", name, summary.counts)
        return summary

    if kind not in BATCHED:
        return await store.transact(finish)
    await store.transact(start)
    try:
        done = await _in_batches(store.transact, contents, by, advance, listing=False)
    except Refusal as refusal:
        raise Interrupted(f"{refusal}\n{REPEAT}") from None
    done.changes = previewed.changes
    return await store.transact(partial(finish, summary=done))


async def _in_batches(
    run: Callable[[Work[Summary]], Awaitable[Summary]], contents: Contents, by: str, advance: Advance, *, listing: bool
) -> Summary:
    whole, take_in = Summary(), BATCHED[contents.findings.kind]
    if take_in is import_orders:
        take_in = partial(take_in, answers=contents.context.choices.answers)
    for batch in batched(contents.rows, ROWS_PER_BATCH):
        whole.add(await run(partial(take_in, rows=batch, by=by, listing=listing)))
        advance(len(batch))
    return whole


async def _at_once(tx: Tx, contents: Contents, by: str) -> Summary:
    check_still_true(tx, contents.context)
    if contents.findings.kind == "services":
        return import_services(tx, contents, by)
    return await import_closures(tx, contents, by)


async def _remember(tx: Tx, contents: Contents) -> None:
    """Answers about values, such as the order of day and month, hold only for the file that they were given for."""
    choices, findings = contents.context.choices, contents.findings
    if not (choices.columns or choices.kind) or not findings.header_key:
        return
    known = await remembered(tx)
    earlier = known.choices.pop(findings.header_key, Choices())
    columns = (earlier.columns if earlier.kind == findings.kind else {}) | choices.columns
    known.choices[findings.header_key] = Choices(kind=findings.kind, columns=columns)
    known.choices = dict(list(known.choices.items())[-MOST_HEADERS:])
    tx.put(known)
