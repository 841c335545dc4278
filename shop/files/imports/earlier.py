"""Recognising what an earlier import stored under another id or name, because it read other columns."""

from shop.errors import Refusal
from shop.files.rows import OrderRow, ServiceRow
from shop.language.columns import Ambiguous
from shop.language.words import order_key, quoted, slug
from shop.orders import Order
from shop.setup import Service

_ALIKE = 3
_ANSWERS = {"same": "Yes: update all such", "different": "No: add all such as new"}


def order_id(row: OrderRow, known: dict[str, Order], answers: dict[str, str]) -> tuple[str | None, str]:
    """The heading and the id to keep the row under. An order that came in under two ids could be refunded twice."""
    if len(row.ids) < 2:
        return row.ids[0] if row.ids else (None, row.id)
    own, headings = row.ids[0], dict(row.ids)
    stored = {(heading, id): known[order_key(id)] for heading, id in row.ids if order_key(id) in known}
    for (heading, id), order in stored.items():
        if order.id_column == heading:
            return heading, id
    # An order that was read from another of these columns is another row's. Of the rest, only their details tell.
    likeness = {each: _likeness(order, row) for each, order in stored.items() if order.id_column not in headings}
    if any(likeness.values()):
        heading, id = best = max(likeness, key=likeness.__getitem__)
        question = f"The shop’s order {quoted(id)} differs from the row with that {quoted(heading)}. Are they the same?"
        # Under its own id, an order may well have changed in one respect.
        if likeness[best] >= (_ALIKE - 1 if best == own else _ALIKE) or _is_same(question, answers):
            return best
    if own in stored:
        raise Refusal(f"The shop has another order under the id {quoted(row.id)}. Take the ids from another column.")
    return own


def service(row: ServiceRow, unlisted: dict[str, Service], answers: dict[str, str]) -> Service | None:
    """Takes it out of `unlisted`, which has the services that the file does not name, by the slugs of their names."""
    for name in map(slug, row.other_names):
        if known := unlisted.get(name):
            question = f"The shop has a service {quoted(known.name)}. Is {quoted(row.name)} that service?"
            if known.price == row.price.price or _is_same(question, answers):
                return unlisted.pop(name)
    return None


def _likeness(order: Order, row: OrderRow) -> int:
    """0 if neither the total nor the owner agrees, and else how many do, of those two and the date."""
    total = (order.total, order.currency) == (row.total, row.currency)
    owner = order.linked or row.customer in ("", order.owner)
    # The same time may have been read in another zone.
    day = not row.placed or abs((row.placed - order.placed).days) <= 1
    return total + owner + day if total or owner else 0


def _is_same(question: str, answers: dict[str, str]) -> bool:
    if answers.get("earlier") not in _ANSWERS:
        raise Ambiguous("earlier", question, _ANSWERS)
    return answers["earlier"] == "same"
