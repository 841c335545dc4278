"""Orders from a till or a web shop, with one row for each order or for each item."""

import re
from datetime import date
from functools import lru_cache
from zoneinfo import ZoneInfo

from shop.customers import email_in, id_in
from shop.errors import Refusal
from shop.files import limits
from shop.files.rows import OrderRow
from shop.files.table import Row, Table
from shop.language.columns import Ambiguous, Amounts, Dates, yes_or_no, zone_in
from shop.language.money import currency_code, currency_named
from shop.language.words import LONGEST_ID, order_key, quoted, slug
from shop.limits import DESCRIPTION_LENGTH
from shop.orders import PAID

_UNDONE = re.compile(r"^(?!not?_).*(cancel|refund|return|void|fail|disput|charge_?back)")
_ROUNDED_BY_EXCEL = re.compile(r"\d[.,]\d+e\+\d+", re.IGNORECASE)
# Names that no zone database knows, and that countries use for different zones.
_LOOSE_ZONE = re.compile(r"\b(A?[ECMP][SD]?T|[BIJ]ST|[CEW]EST|NZ[SD]T|(?i:eastern|central|mountain|pacific))\b")
_OFFERED_ZONES = (
    *("America/New_York", "America/Chicago", "America/Denver", "America/Los_Angeles"),
    *("Europe/London", "Europe/Paris", "Australia/Sydney"),
)


class OrderList:
    def __init__(self, table: Table, currency: str, zone: ZoneInfo) -> None:
        self._table, self._answers, self._rivals = table, table.answers, table.rivals("order_id")
        self._amounts = Amounts(table.heading("total"), table.column("total", "refunded"), currency)
        self._dates = Dates(table.column("date"), zone, table.answers.get("dates"))
        self._zone = zone_in(table.heading("date")) or zone_in(table.heading("time"))
        self._shop_zone = zone
        self._loose_zone = _LOOSE_ZONE.search(f"{table.heading('date')} {table.heading('time')}")

    def read(self) -> list[OrderRow]:
        table, rows_of = self._table, dict[str, list[Row]]()
        for row in table.rows:
            if row.lone_text and not re.fullmatch(r"\S*\d\S*", row.lone_text):
                table.skip(row.number, row.cells, "it is no order")
            elif key := table.attempt(row, _key, ""):
                rows_of.setdefault(key, []).append(row)
        orders = [order for rows in rows_of.values() if (order := self._gathered(rows))]
        if ownerless := [order.id for order in orders if not order.customer]:
            ids = limits.shortened(", ".join(ownerless[:100]), 200)
            table.findings.notes.append(f"Orders with no e-mail address, for staff to link ({len(ownerless):,}): {ids}")
        return orders

    def _gathered(self, rows: list[Row]) -> OrderRow | None:
        """One order from its rows. Those of its other items may leave out the total, and a refund's is negative."""
        table, first = self._table, rows[0]
        rows[1:] = [row.under(first, row.places.keys() - {"total", "items", "quantity"}) for row in rows[1:]]
        stated = [(row, self._order(row)) for row in rows if row.optional("total")]
        sales = [(row, order) for row, order in stated if order.total >= 0]
        if not sales:
            return table.attempt(first, self._without_sale, None)
        sale, order = sales[0]
        total, refunded, items = order.total, order.refunded, order.items
        if len(rows) > 1:
            total = table.attempt(sales[-1][0], lambda _: self._total_of(sales), total)
            refunded = max(refunded, -sum(each.total for _, each in stated if each.total < 0))
            items = limits.shortened(", ".join(filter(None, dict.fromkeys(map(_item, rows)))), DESCRIPTION_LENGTH)
        # An owner cannot correct Shopify's figures, and either way nothing is left to refund.
        if refunded > total and slug(table.heading("status")) != "financial-status":
            table.refuse(first.number, "The refunded amount is more than the order's total.")
        statuses = _status(sale.optional("status")), _status(sale.optional("order_status"))
        if not refunded and "refunded" in statuses and "partially_refunded" not in statuses:
            refunded = total
        others = [(each, sale.cells[at]) for each, at in self._rivals.items() if sale.cells[at] not in ("", order.id)]
        ids = ((table.heading("order_id"), order.id), *others) if self._rivals else ()
        return order._replace(total=total, refunded=min(refunded, total), items=items, ids=ids)

    def _total_of(self, sales: list[tuple[Row, OrderRow]]) -> int:
        first_row, first = sales[0]
        totals, answer = [order.total for _, order in sales], self._answers.get("totals")
        agree = len({order._replace(id="", total=0, items="") for _, order in sales}) == 1
        per_item = agree and len({order.items for _, order in sales}) > 1
        if per_item and answer == "add":
            return sum(totals)
        heading = self._table.heading("total")
        is_plain = len(set(totals)) == 1 and re.match(r"(?!.*(line|item)).*total", heading.lower())
        if per_item and not is_plain and answer != "repeated":
            question = f"The order {quoted(first.id)} has a row for each item. What does {quoted(heading)} hold?"
            raise Ambiguous("totals", question, {"add": "Each item’s amount", "repeated": "The whole order’s total"})
        if not agree or len(set(totals)) > 1:
            raise Refusal(f"The order {quoted(first.id)} is also in row {first_row.number}, with other details.")
        return first.total

    def _without_sale(self, row: Row) -> None:
        if not row.optional("total"):
            raise Refusal(f"The order {quoted(row.optional('order_id'))} has no total.")
        if self._answers.get("refunds") != "skip":
            question = (
                f"{quoted(row.optional('total'))} is negative, like a refund, and its sale is not in the file. "
                "Skip such rows? The desk will then not know of those refunds."
            )
            raise Ambiguous("refunds", question, {"skip": "Skip them"})
        self._table.skip(row.number, [row.optional("order_id")], "it is a refund whose sale is not in the file")

    def _order(self, row: Row) -> OrderRow:
        attempt, signed = self._table.attempt, self._amounts.signed
        currency = attempt(row, self._currency, self._amounts.currency)
        refunded = row.optional("refunded") and attempt(row, lambda row: signed(row.text("refunded"), currency), 0)
        total = attempt(row, lambda row: signed(row.text("total"), currency), abs(refunded or 0))
        payment, overall = _status(attempt(row, self._payment, "")), _status(row.optional("order_status"))
        status = overall if overall == "cancelled" or (payment in PAID and _UNDONE.search(overall)) else payment
        # Shopify writes the time of cancelling, so anything but a plain no counts.
        cancelled = yes_or_no(row.optional("cancelled")) is not False if "cancelled" in row.places else None
        return OrderRow(
            id=str(row.text("order_id")),
            customer=attempt(row, self._customer, ""),
            total=total,
            currency=currency,
            status=status,
            placed=attempt(row, self._placed, None),
            refunded=abs(refunded or 0),
            cancelled=status == "cancelled" or cancelled,
            fulfilment=_word(row.optional("fulfilment")),
            items=limits.shortened(_item(row), DESCRIPTION_LENGTH),
        )

    def _currency(self, row: Row) -> str:
        cell = row.optional("currency")
        return _currency(cell, self._amounts.currency) if cell else self._amounts.currency_of(row.text("total"))

    def _payment(self, row: Row) -> str:
        if "status" in row.places:
            return row.required("status", LONGEST_ID)
        if answer := self._answers.get("status"):
            return answer
        options = {"paid": "All are paid", "unknown": "Not all, so staff decide each refund"}
        raise Ambiguous("status", "No column gives a status. Are all these orders paid?", options)

    def _placed(self, row: Row) -> date | None:
        if not (day := row.optional("date")):
            return None
        if row.optional("time") and ":" not in (untimed := day.removesuffix(" 00:00:00")):
            day = f"{untimed} {row.optional('time')}"
        zone = zone_in(row.optional("zone")) or self._zone or zone_in(self._answers.get("zone", ""))
        if not zone and self._loose_zone and ":" in day:
            question = f"Which time zone does {quoted(self._loose_zone[0])} mean?"
            raise Ambiguous("zone", question, {each: each for each in (self._shop_zone.key, *_OFFERED_ZONES)})
        return self._dates.read(day, zone)

    def _customer(self, row: Row) -> str:
        customer, email = row.optional("customer"), row.optional("email")
        # Beside an e-mail address, WILSON or W10023 is a name or a till's number.
        if owner := (customer and id_in(customer, beyond_doubt=bool(email))) or email_in(customer) or email_in(email):
            return owner
        if not email and ("email" in row.places or not customer or self._answers.get("customers") == "none"):
            return ""
        cause = f"The customer must be a Slack user id or an e-mail address, and {quoted(email or customer)} is not."
        if email:
            raise Refusal(cause)
        raise Ambiguous("customers", f"{cause} Import such orders without owners?", {"none": "Without owners"})


def _key(row: Row) -> str:
    written = row.required("order_id", LONGEST_ID)
    if _ROUNDED_BY_EXCEL.fullmatch(written):
        raise Refusal(f"A spreadsheet has rounded the order id to {quoted(written)}. Format the column as text.")
    if not (key := order_key(written)):
        raise Refusal(f"The order id {quoted(written)} has no letter or digit.")
    return key


def _item(row: Row) -> str:
    name, count = row.optional("items"), row.optional("quantity").removesuffix(".0").removesuffix(".00")
    return f"{count} × {name}" if name and count not in ("", "1") else name


@lru_cache(maxsize=256)
def _currency(cell: str, usual: str) -> str:
    return currency_named(cell, usual) or currency_code(cell)


@lru_cache(maxsize=256)
def _status(cell: str) -> str:
    """Tills have many words for these: `wc-cancelled`, `Cancelled by customer`, `Fully refunded`."""
    word = _word(cell)[:LONGEST_ID]
    parts = set(word.split("_")) - {"wc", "order", "fully", "in", "full"}
    if parts & {"no", "not"}:
        return word
    if parts & {"part", "partly", "partial", "partially"}:
        return "partially_refunded" if "refunded" in parts else word
    if parts & {"cancelled", "canceled"}:
        return "cancelled"
    if word and parts <= {"paid", "complete", "completed", "succeeded", "yes"}:
        return "paid" if parts else word
    # An import never takes a refund back, so “To be refunded” must not count as one.
    return "refunded" if parts == {"refunded"} else word


@lru_cache(maxsize=256)
def _word(cell: str) -> str:
    return slug(cell).replace("-", "_")
