"""A price list from CSV or XLSX."""

import re

from shop.errors import Refusal
from shop.files import limits
from shop.files.columns import Amounts, yes_or_no
from shop.files.layouts import SERVICES, heading_currency, heading_time_unit
from shop.files.rows import ServiceRow
from shop.files.table import Record, Table, read_table
from shop.language.clocks import parse_minutes
from shop.language.money import currency_named
from shop.language.words import LONGEST_ID, quoted, slug, tidy

_PLUS_PARTS = re.compile(r"\(?(?:\+|plus) ?parts\)?$", re.IGNORECASE)
_HOURLY = re.compile(r"(per|/) ?h(ou)?r?\b|hourly", re.IGNORECASE)
_BARE_NUMBER = re.compile(r"[\d.,]+")


def read_services(data: bytes, currency: str) -> list[ServiceRow]:
    """Every service in the file, or a refusal that names the first bad row."""
    table = read_table(data, SERVICES)
    if heading_currency(table.headings["price"], currency) != currency:
        raise Refusal(f"The column {quoted(table.headings['price'])} is not in the shop's {currency}.")
    amounts = Amounts([_price(record.cells["price"][:254]) for record in table.records])
    time_unit = _time_unit(table)
    heading = table.headings["price"]
    if _HOURLY.search(heading) or (slug(heading).split("-")[0] == "rate" and time_unit == "h"):
        raise Refusal(f"The column {quoted(heading)} may be a rate by the hour. Give each job’s price under “Price”.")
    found: dict[str, tuple[int, ServiceRow]] = {}
    for record in table.records:
        try:
            service = _service(record, amounts, currency, time_unit)
        except Refusal as cause:
            raise record.refusal(cause) from None
        number, earlier = found.setdefault(service.id, (record.number, service))
        if earlier != service:
            raise record.refusal(f"The service {quoted(service.id)} is also in row {number}, with other details.")
    return [service for _, service in found.values()]


def _time_unit(table: Table) -> str:
    heading = table.headings["minutes"]
    if unit := heading_time_unit(heading):
        return unit
    bare = [cell for record in table.records if _BARE_NUMBER.fullmatch(cell := record.cells["minutes"])]
    # A spreadsheet shows "2 h" for a cell that holds 2, and no price list is all jobs of under ten minutes.
    if bare and all(re.fullmatch(r"\d?([.,]\d+)?", cell) for cell in bare):
        raise Refusal(f"The column {quoted(heading)} could hold minutes or hours. Head it “Minutes” or “Hours”.")
    return "min"


def _service(record: Record, amounts: Amounts, currency: str, time_unit: str) -> ServiceRow:
    if (stated := record.optional("currency")) and currency_named(stated, currency) != currency:
        raise Refusal(f"The price is in {quoted(stated)}, not in the shop's {currency}.")
    name = " ".join(record.required("name", limits.NAME_LENGTH).split())
    description = record.cells.get("description")
    return ServiceRow(
        id=_id(record, name),
        name=name,
        price=amounts.read(_price(record.required("price")), currency),
        minutes=_minutes(record.required("minutes"), time_unit),
        plus_parts=_plus_parts(record),
        description=description and record.required("description", limits.DESCRIPTION_LENGTH),
    )


def _id(record: Record, name: str) -> str:
    given = tidy(record.required("id", LONGEST_ID)) if record.cells.get("id") else ""
    service_id = given if re.fullmatch(r"\w[\w.-]*", given) else slug(given) or slug(name)
    if not service_id:
        raise Refusal(f"The name {quoted(name)} has no letters to make an id from. Give it an id.")
    return service_id


def _price(cell: str) -> str:
    if cell.lower() == "free":
        return "0"
    return cell[: extra.start()] if (extra := _PLUS_PARTS.search(cell)) else cell


def _minutes(written: str, unit: str) -> int:
    minutes = parse_minutes(f"{written} {unit}" if _BARE_NUMBER.fullmatch(written) else written)
    if minutes > limits.SERVICE_MINUTES:
        raise Refusal(f"{quoted(written)} is longer than the limit of {limits.SERVICE_MINUTES} minutes.")
    return minutes


def _plus_parts(record: Record) -> bool | None:
    if _PLUS_PARTS.search(record.cells["price"]):
        return True
    if "plus_parts" not in record.cells:
        return None
    answer = yes_or_no(record.optional("plus_parts"))
    if answer is None:
        raise Refusal(f"Plus parts must be yes or no, not {quoted(record.cells['plus_parts'])}.")
    return answer
