"""A price list, into the catalog."""

from functools import partial

from shop import admin, hours
from shop.files.imports import earlier
from shop.files.imports.summary import Summary, check_limit
from shop.files.reading import Contents
from shop.files.rows import ServiceRow
from shop.language.clocks import parse_minutes
from shop.language.columns import Ambiguous
from shop.language.words import quoted, slug
from shop.setup import Service, Setup
from shop.storage.tx import Tx

USUAL_MINUTES = (15, 30, 45, 60, 90, 120)


def import_services(tx: Tx, contents: Contents, by: str) -> Summary:
    check_limit(contents.size, admin.MOST_SERVICES, "services")
    rows: list[ServiceRow] = list(contents.rows)
    known, summary, describe = tx.setup.services, Summary(), partial(_describe, tx.setup)
    listed = {row.id for row in rows}
    unlisted = {slug(service.name): service for service in known.values() if service.id not in listed}
    # A list that has gained or lost its ids since the last import must not double each service.
    named = [known.get(row.id) or unlisted.pop(slug(row.name), None) for row in rows]
    answers = contents.context.choices.answers
    stored = [found or earlier.service(row, unlisted, answers) for row, found in zip(rows, named, strict=True)]
    untimed = [row.name for row, before in zip(rows, stored, strict=True) if not before and not row.minutes]
    usual = _usual_minutes(answers, untimed) if untimed else 0
    changed = []
    for row, before in zip(rows, stored, strict=True):
        after = _updated(before or Service(id=row.id, name=row.name, price=0, minutes=usual), row)
        if summary.tally(before, after, describe, lambda service: service.price):
            changed.append(after)
    admin.save_services(tx, changed, by)
    if kept := len(known) - summary.changed - summary.unchanged:
        summary.note = f"Services that are not in the file stay as they are ({kept:,})."
    return summary


def _usual_minutes(answers: dict[str, str], untimed: list[str]) -> int:
    if answer := answers.get("minutes"):
        return parse_minutes(answer)
    others = f" and {len(untimed) - 1:,} more" if untimed[1:] else ""
    question = f"The file gives no time for {quoted(untimed[0])}{others}. How many minutes should I book for each?"
    raise Ambiguous("minutes", question, {str(minutes): hours.say_minutes(minutes) for minutes in USUAL_MINUTES})


def _updated(service: Service, row: ServiceRow) -> Service:
    stated = {field: value for field, value in row._asdict().items() if value is not None}
    del stated["other_names"]
    kept = {"id": service.id, "price": row.price.price}
    return service.priced(row.price).model_copy(update={"plus_parts": service.plus_parts} | stated | kept)


def _describe(setup: Setup, service: Service) -> dict[str, str]:
    return {
        "name": service.name,
        "price": service.say(setup.currency),
        "time": hours.say_minutes(service.minutes),
        "category": service.category or "",
        "description": " ".join(service.description.split()),
    }
