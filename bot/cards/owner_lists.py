"""The owner's lists: services, closures, mechanics, tiers, facts and the audit trail."""

import re

from bot.cards.screens import Listing, Row, Viewer, screen, text_rows
from bot.slack.blocks import button, context, section
from bot.slack.text import clip, escape, mention
from shop import catalog, hours, rota
from shop.audit import AuditEntry
from shop.language.words import quoted
from shop.setup import Absence, Service, Setup
from shop.storage import keys
from shop.storage.tx import Tx

AUDIT_TAIL = 200


def service_line(setup: Setup, service: Service) -> str:
    price = service.say(setup.currency)
    return f"*{escape(service.name)}* · {price} · {hours.say_minutes(service.minutes)} · `{escape(service.id)}`"


@screen("services", "staff")
async def services(tx: Tx, viewer: Viewer, query: str) -> Listing:
    setup, editing = tx.setup, tx.is_admin(viewer.user)
    found = {"": catalog.search(setup, query)} if query else catalog.by_category(setup)

    def row(each: Service) -> Row:
        return [section(service_line(setup, each), button("Edit…", "service", each.id) if editing else None)]

    # Those without a category come first, or they would seem to belong to the one above them.
    groups = {name and f"*{escape(name)}*": list(map(row, found[name])) for name in sorted(found, key=bool)}
    count = sum(map(len, found.values()))
    title = f"*Services{f' matching {escape(quoted(query))}' if query else ''}* · {count:,}"
    return Listing(title, groups, [button("Add a service…", "new_service", "new") if editing else None], "None.")


@screen("closures", "admin")
async def closures(tx: Tx, _: Viewer, __: str) -> Listing:
    return Listing("*Closures*", {"": text_rows(_coming(tx, tx.setup.closures))}, if_empty="None are planned.")


@screen("mechanics", "admin")
async def mechanics(tx: Tx, _: Viewer, __: str) -> Listing:
    lines = []
    for each in tx.setup.mechanics.values():
        lines.append(f"*{escape(each.name)}* · regular days off: {rota.say_weekdays(each.days_off)}")
        lines += [f"      away {absence}" for absence in _coming(tx, each.away)]
    return Listing("*Mechanics*", {"": text_rows(lines)}, if_empty="None yet. Add one with `/desk mechanic add Ines`.")


@screen("tiers", "admin")
async def tiers(tx: Tx, _: Viewer, __: str) -> Listing:
    rows: list[Row] = [
        [section(f"*{id}* · {tier.discount_percent}% off\n{escape(tier.playbook)}", button("Edit…", "tier", id))]
        for id, tier in tx.setup.tiers.items()
    ]
    rows.append([context("Add one with `/desk tier set NAME`, and give it with `/desk tier give @customer NAME`.")])
    return Listing("*Customer tiers*", {"": rows})


@screen("facts", "admin")
async def facts(tx: Tx, _: Viewer, __: str) -> Listing:
    lines = [f"*{escape(name)}* · {escape(text)}" for name, text in tx.setup.facts.items()]
    hint = "None yet. Add one with `/desk fact set address 14 Canal Street`."
    return Listing("*Facts that the desk may quote*", {"": text_rows(lines, each=1)}, if_empty=hint)


@screen("audit", "admin")
async def audit(tx: Tx, _: Viewer, __: str) -> Listing:
    events = [AuditEntry.model_validate_json(entry) for entry in reversed(await tx.items(keys.AUDIT, -AUDIT_TAIL))]
    lines = [
        f"{hours.say_when(event.at.astimezone(tx.setup.zone))} · {_named(event.actor)} · `{event.action}` "
        f"{_named(event.subject)} {_named(clip(event.detail, 120))}".strip()
        for event in events
    ]
    return Listing("*Audit trail*, newest first. `/desk export audit` has all of it.", {"": text_rows(lines)})


def _named(text: str) -> str:
    return mention(text) if re.fullmatch(r"[UW][A-Z0-9]{5,}", text) else escape(text)


def _coming(tx: Tx, absences: list[Absence]) -> list[str]:
    return [
        " · ".join(filter(None, (rota.say_absence(each), escape(each.reason))))
        for each in sorted(absences, key=lambda each: each.start)
        if each.end > tx.local
    ]
