"""Orders from our own columns or a Shopify export."""

import re
from collections import defaultdict
from functools import lru_cache
from zoneinfo import ZoneInfo

from shop.errors import Refusal
from shop.files import limits
from shop.files.columns import Amounts, Dates, yes_or_no
from shop.files.layouts import ORDERS, SHOPIFY, heading_currency
from shop.files.rows import OrderRow
from shop.files.table import Record, Table, read_table
from shop.language.money import currency_code, currency_named
from shop.language.words import LONGEST_ID, order_key, quoted, slug
from shop.orders import PAID

_EMAIL = re.compile(r"(?:[^<>@]*<)?(?:mailto:)?([^\s@<>,;:]+@[^\s@<>,;]+\.[^\s@<>,;]+)>?")
# Without the digit, Ursula and WALTER would be Slack users.
_SLACK_ID = re.compile(r"<?@?(U[A-Z0-9]{1,20}|(?=.*\d)[UWuw][A-Za-z0-9]{2,20})>?")
# Beside an e-mail address, WILSON or W10023 is a name or a till's number.
_BEYOND_DOUBT = re.compile(r"<?@|[UW](?=.*\d)\w{8}", re.IGNORECASE)
_UNDONE = re.compile(r"^(?!not?_).*(cancel|refund|return|void|fail|disput|charge_?back)")
_ROUNDED_BY_EXCEL = re.compile(r"\d[.,]\d+e\+\d+", re.IGNORECASE)


def read_orders(data: bytes, currency: str, zone: ZoneInfo) -> list[OrderRow]:
    """Every order in the file, or a refusal that names the first bad row. `currency` is the default."""
    table = read_table(data, SHOPIFY, ORDERS)
    reader = _OrderReader(table, currency, zone)
    found: dict[str, tuple[int, OrderRow]] = {}
    lines: dict[str, list[Record]] = defaultdict(list)
    for record in table.records:
        try:
            key = _key(record)
            if reader.shopify:
                lines[key].append(record)
                if not record.cells["total"] and not record.cells["status"]:
                    continue
            order = reader.read(record)
        except Refusal as cause:
            raise record.refusal(cause) from None
        number, earlier = found.setdefault(key, (record.number, order))
        if earlier[1:] != order[1:]:
            raise record.refusal(f"The order {quoted(order.id)} is also in row {number}, with other details.")
    for key, records in lines.items():
        if key not in found:
            raise records[0].refusal(f"No row of the order {quoted(records[0].cells['order_id'])} has its total.")
        number, order = found[key]
        found[key] = number, order._replace(items=_line_items(records))
    return [order for _, order in found.values()]


class _OrderReader:
    def __init__(self, table: Table, currency: str, zone: ZoneInfo) -> None:
        self.shopify = table.layout is SHOPIFY
        self._currency = heading_currency(table.headings["total"], currency)
        self._amounts = Amounts([row.optional(field) for row in table.records for field in ("total", "refunded")])
        self._dates = Dates([record.optional("date") for record in table.records], zone)

    def read(self, record: Record) -> OrderRow:
        currency = _currency(record.optional("currency"), self._currency)
        total = self._amounts.read(record.required("total"), currency)
        payment, overall = _status(record.required("status", LONGEST_ID)), _status(record.optional("order_status"))
        status = overall if overall == "cancelled" or (payment in PAID and _UNDONE.search(overall)) else payment
        all_refunded = "refunded" in (payment, overall) and "partially_refunded" not in (payment, overall)
        placed = record.optional("date")
        return OrderRow(
            id=str(record.cells["order_id"]),
            customer=self._customer(record),
            total=total,
            currency=currency,
            status=status,
            placed=self._dates.read(placed) if placed else None,
            refunded=self._refunded(record, total, currency) or (total if all_refunded else 0),
            cancelled=status == "cancelled" or _cancelled(record),
            fulfilment=_word(record.optional("fulfilment")),
            items="" if self.shopify else limits.shortened(record.optional("items"), limits.DESCRIPTION_LENGTH),
        )

    def _customer(self, record: Record) -> str:
        written = [record.required(field) for field in ("customer", "email") if record.optional(field)]
        for cell in written:
            if match := _EMAIL.fullmatch(cell.lower()):
                return match[1]
            if (match := _SLACK_ID.fullmatch(cell)) and (cell is written[-1] or _BEYOND_DOUBT.match(cell)):
                return match[1].upper()
        if self.shopify:
            return ""
        cause = f"{quoted(written[0])} is not one" if written else "it is empty"
        raise Refusal(f"The customer must be a Slack user id or an e-mail address, and {cause}.")

    def _refunded(self, record: Record, total: int, currency: str) -> int:
        written = record.optional("refunded")
        refunded = self._amounts.read(written, currency) if written else 0
        # An owner cannot correct Shopify's figures, and either way nothing is left to refund.
        if refunded > total and not self.shopify:
            raise Refusal(f"The refunded amount {quoted(written)} is more than the order's total.")
        return min(refunded, total)


def _cancelled(record: Record) -> bool | None:
    # Shopify writes the time of cancelling, so anything but a plain no counts.
    return yes_or_no(record.optional("cancelled")) is not False if "cancelled" in record.cells else None


def _key(record: Record) -> str:
    written = record.required("order_id", LONGEST_ID)
    if _ROUNDED_BY_EXCEL.fullmatch(written):
        raise Refusal(f"A spreadsheet has rounded the order id to {quoted(written)}. Format the column as text.")
    if not (key := order_key(written)):
        raise Refusal(f"The order id {quoted(written)} has no letter or digit.")
    return key


def _line_items(records: list[Record]) -> str:
    lines = dict.fromkeys((record.optional("quantity"), record.optional("items")) for record in records)
    names = (_line_item(quantity, name) for quantity, name in lines if name)
    return limits.shortened(", ".join(names), limits.DESCRIPTION_LENGTH)


def _line_item(quantity: str, name: str) -> str:
    count = re.sub(r"[.,]00?$", "", quantity)
    return name if count in ("", "1") else f"{count} × {name}"


@lru_cache(maxsize=256)
def _currency(cell: str, usual: str) -> str:
    return (currency_named(cell, usual) or currency_code(cell)) if cell else usual


@lru_cache(maxsize=256)
def _status(cell: str) -> str:
    """Tills have many words for these: `wc-cancelled`, `Cancelled by customer`, `Fully refunded`."""
    word = _word(cell)[:LONGEST_ID]
    parts = set(word.split("_"))
    if parts & {"no", "not"}:
        return word
    if parts & {"part", "partly", "partial", "partially"}:
        return "partially_refunded" if "refunded" in parts else word
    if parts & {"cancelled", "canceled"}:
        return "cancelled"
    # An import never takes a refund back, so “To be refunded” must not count as one.
    return "refunded" if parts - {"wc", "order", "fully", "in", "full"} == {"refunded"} else word


@lru_cache(maxsize=256)
def _word(cell: str) -> str:
    return slug(cell).replace("-", "_")
