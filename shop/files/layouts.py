"""The headings by which each kind of table is known."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from shop.errors import Refusal
from shop.language.money import currency_named
from shop.language.words import quoted, slug

_ASIDE = re.compile(r"[(\[].*|[ _](in[ _])?(min(ute)?s?|h(ou)?rs?|h)$", re.IGNORECASE)


class Doubt(NamedTuple):
    """A pattern for other headings that may be a field's real column, and one for a heading that settles it."""

    field: str
    rivals: str
    settled_by: str | None = "."


@dataclass(frozen=True)
class Layout:
    """Each field's headings, best first, and the fields that a file must have (`a|b`: either will do)."""

    headings: dict[str, str]
    required: tuple[str, ...]
    doubts: tuple[Doubt, ...] = ()

    def columns(self, row: Sequence[str]) -> dict[str, list[int]]:
        """Where this row has each field's best heading."""
        spellings = [_spellings(cell) for cell in row]
        found: dict[str, list[int]] = {}
        for name, headings in self.headings.items():
            for heading in map(_key, headings.split(",")):
                if places := [place for place, cell in enumerate(spellings) if heading in cell]:
                    found.setdefault(name, places)
        return found

    def places(self, row: Sequence[str]) -> dict[str, int]:
        """Each field's column. Skipping one that may hold a price, a refund or a date would be a silent misreading."""
        found = self.columns(row)
        claimed = {place for places in found.values() for place in places}
        words = [slug(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", cell[:100])) for cell in row]
        for name, rivals, settled_by in self.doubts:
            if settled_by and any(re.search(settled_by, words[place]) for place in found.get(name, ())):
                continue
            for place in (at for at, heading in enumerate(words) if at not in claimed and re.search(rivals, heading)):
                if name not in found:
                    advice = f"Head it “{name}” if it is, and otherwise rename or remove it."
                    raise Refusal(f"The column {quoted(row[place])} could be the order’s {name} column. {advice}")
                found[name].append(place)
        for name, (place, *others) in found.items():
            if others:
                both = f"{quoted(row[place])} and {quoted(row[others[0]])}"
                raise Refusal(f"The columns {both} could both be the {name}. Keep one.")
        return {name: place for name, (place,) in found.items()}

    def missing(self, row: Sequence[str]) -> list[str]:
        found = self.columns(row)
        return [need.split("|")[0] for need in self.required if found.keys().isdisjoint(need.split("|"))]


SERVICES = Layout(
    {
        "id": "id, service id, code, service code, sku",
        "name": "name, service name, service, repair, job, title, item",
        "price": "price, service price, retail price, selling price, labour price, labor price, unit price, "
        "rate, fee, charge, amount, cost",
        "minutes": "minutes, mins, min, duration, time, hours, hrs",
        "plus_parts": "plus parts, parts extra",
        "description": "description, details",
        "currency": "currency",
    },
    required=("name", "price", "minutes"),
    doubts=(
        Doubt(
            "price",
            r"^(?!.*(cost|trade|wholesale|purchase|old|previous|member|parts))"
            r".*\bprice\b(?!-(note|comment|type|includes|date|last-updated))",
            None,
        ),
        Doubt("price", r"^(?!(tax|vat)-[a-z]+$).*\b(total|retail|rrp|msrp|rate|fee|charge|amount|cost)\b", "price"),
        Doubt("minutes", r"^(min(ute)?s?|h(ou)?rs?|duration)(-in)?(-(min\w*|h\w*))?$", None),
    ),
)
ORDERS = Layout(
    {
        "order_id": "order id, order number, order no, order, id",
        "customer": "slack id, slack user id, customer, customer id",
        "email": "email, customer email, email address",
        "total": "total, order total, total amount, grand total, amount",
        "status": "payment status, financial status, status, order status",
        # Where there is a payment status too, this one still tells of cancellations and refunds.
        "order_status": "order status, status",
        "date": "date, order date, purchase date, sale date, placed, placed at, created at, created, date created, "
        "created date, created on, ordered at, paid at, paid on",
        "refunded": "refunded, refunded amount, amount refunded, refund amount, order refund amount, total refunded, "
        "refund total, refund, refunds",
        "currency": "currency, currency code",
        "cancelled": "cancelled, canceled, cancelled at, canceled at",
        "fulfilment": "fulfilment, fulfillment, fulfilment status, fulfillment status, shipping status",
        "items": "items, item, products, description",
    },
    required=("order_id", "customer|email", "total", "status"),
    doubts=(
        Doubt(
            "date",
            r"^(?!.*(ship|deliver|due|pick|updat|modif|birth|refund|cancel|lead|zone|\bby\b))"
            r".*\b(date|time|datetime|timestamp|placed|created|ordered|purchased|(paid|sold)-(at|on))\b",
        ),
        Doubt("refunded", r"^(?!.*(reason|note|policy|refundable)).*refund"),
        Doubt("cancelled", r"^(?!.*(reason|note|policy|fee)).*(cancel|\bvoid)"),
    ),
)
SHOPIFY = Layout(
    {
        "order_id": "name",
        "email": "email",
        "total": "total",
        "status": "financial status",
        "date": "created at, paid at",
        "refunded": "refunded amount",
        "currency": "currency",
        "cancelled": "cancelled at",
        "fulfilment": "fulfillment status",
        "items": "lineitem name",
        "shopify_id": "id",
        "quantity": "lineitem quantity",
    },
    required=("order_id", "email", "total", "status", "items|shopify_id"),
)


def heading_currency(heading: str, usual: str) -> str:
    """The currency of a column headed `Price (EUR)` or `Total €`, else the usual one."""
    words = re.findall(r"[^\s()\[\],_]+", heading)[1:]
    if {"cents", "pence"} & {word.lower() for word in words}:
        raise Refusal(f"The column {quoted(heading)} must hold whole units, such as 180.00.")
    return next(filter(None, (currency_named(word, usual) for word in words)), usual)


def heading_time_unit(heading: str) -> str:
    """The unit of a bare number under a heading such as `Duration (h)`. Empty if it names none, or both."""
    words = set(slug(heading).split("-"))
    if words & {"day", "days", "s", "sec", "secs", "seconds"}:
        raise Refusal(f"The column {quoted(heading)} must hold minutes or hours.")
    hours, minutes = words & {"h", "hr", "hrs", "hour", "hours"}, words & {"m", "min", "mins", "minute", "minutes"}
    return "" if bool(hours) == bool(minutes) else "h" if hours else "min"


def _spellings(cell: str) -> set[str]:
    """A heading counts without its aside or unit too: `Price (incl. tax)`, `Price EUR`, `Time in hours`."""
    heading = cell[:100].strip()
    stem, _, last = heading.replace("_", " ").rpartition(" ")
    return {_key(heading), _key(_ASIDE.sub("", heading)), _key(stem) if currency_named(last, "USD") else ""}


def _key(heading: str) -> str:
    return slug(heading).replace("-", "")
