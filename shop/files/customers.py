"""Customers, with one row for each of their bikes."""

from shop.customers import Bike, email_in, id_in
from shop.errors import Refusal
from shop.files.rows import CustomerRow
from shop.files.table import Row, Table
from shop.language.words import folded, quoted
from shop.limits import DESCRIPTION_LENGTH, NAME_LENGTH


def read_customers(table: Table) -> list[CustomerRow]:
    found: dict[str, CustomerRow] = {}
    for row in table.rows:
        if row.is_footnote:
            table.skip(row.number, row.cells, "it is no customer")
            continue
        if not (customer := table.attempt(row, _customer, None)):
            continue
        first = found.setdefault(customer.id or customer.email or folded(customer.name + customer.phone), customer)
        if first is not customer:
            first.bikes.extend(customer.bikes)
            if any(new and new != old for old, new in zip(first[:-1], customer[:-1], strict=True)):
                table.findings.notes.append(f"Row {row.number} is {quoted(first.name)} again. Only its bike is used.")
    return list(found.values())


def _customer(row: Row) -> CustomerRow:
    def text(*fields: str, longest: int = NAME_LENGTH) -> str:
        return " ".join(" ".join(row.text(field, longest) for field in fields if row.optional(field)).split())

    id, email, phone = text("id"), text("email", longest=254), text("phone")
    name = text("name") or text("first_name", "last_name")
    if id and not id_in(id):
        raise Refusal(f"{quoted(id)} is neither a Slack user id nor a walk-in’s id.")
    if email and not email_in(email):
        raise Refusal(f"{quoted(email)} is not an e-mail address.")
    if not (id or name or email or phone):
        raise Refusal("The name is empty.")
    notes = text("bike_notes", longest=DESCRIPTION_LENGTH)
    bike = Bike(label=text("bike") or text("make", "model"), make=text("make"), model=text("model"), notes=notes)
    return CustomerRow(id_in(id), name, email_in(email), phone, text("tier"), [bike] if bike.label else [])
