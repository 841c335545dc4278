"""A calendar's events, into the shop's closures."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import datetime

from shop import disruption, hours, rota
from shop.files.imports.summary import Summary, check_limit
from shop.files.reading import Contents
from shop.files.rows import ClosureRow
from shop.limits import CLOSURES
from shop.setup import Absence
from shop.storage.tx import Tx

Times = tuple[datetime, datetime]

OUTCOMES = {
    "reassigned": "goes to another mechanic",
    "displaced": "its customer is offered new times",
    "stranded": "staff must settle it with the customer",
}


async def import_closures(tx: Tx, contents: Contents, by: str) -> Summary:
    last_day = contents.context.last_day
    summary = Summary(note=f"The calendar is read from today until {hours.say_day(last_day)} {last_day.year}.")
    rows: Iterable[ClosureRow] = contents.rows
    listed = {(row.start, row.end): Absence(**row._asdict()) for row in rows}
    closures = {(each.start, each.end): each for each in tx.setup.closures}
    unlisted = [each for span, each in closures.items() if span not in listed and each.end > tx.local]
    moved = _moved(unlisted, [each for span, each in listed.items() if span not in closures])
    for span, closure in listed.items():
        before = closures.pop(moved.get(span, span), None)
        if before and before.event != closure.event:
            # The day is closed for two reasons now, so moving either must not open it.
            closure.event = None
        closures[span] = closure
        summary.tally(_describe(before) if before else None, _describe(closure), dict)
    if kept := len(unlisted) - len(moved):
        summary.note += f" Closures that are not in the file stay ({kept:,}); /desk reopen lifts one."
    if summary.new or summary.changed:
        check_limit(len(closures), CLOSURES, "closures")
        tx.edit_setup().closures = [closures[span] for span in sorted(closures)]
        for hit in await disruption.rehome(tx, by):
            booking, plan = hit.booking, hit.booking.plan
            outcome = OUTCOMES[hit.outcome if booking.origin or hit.outcome == "reassigned" else "stranded"]
            summary.hits.append(f"{booking.id} · {hours.say_when(plan.start)} · {plan.quote.work}: {outcome}")
    return summary


def _moved(unlisted: list[Absence], new: list[Absence]) -> dict[Times, Times]:
    """Where each new closure was before. Only a later revision of the same event may open the shop again."""
    left: defaultdict[str | None, list[Absence]] = defaultdict(list)
    for closure in unlisted:
        left[closure.event].append(closure)
    moved = {}
    for closure in new:
        earlier = [each for each in left[closure.event] if (each.sequence or 0) < (closure.sequence or 0)]
        if earlier:
            old = min((abs(each.start - closure.start), each.start, each.end) for each in earlier)[1:]
            left[closure.event] = [each for each in left[closure.event] if (each.start, each.end) != old]
            moved[closure.start, closure.end] = old
    return moved


def _describe(closure: Absence) -> dict[str, str]:
    return {"closure": closure.reason, "time": rota.say_absence(closure)}
