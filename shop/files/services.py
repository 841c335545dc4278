"""A price list, with its sections and footnotes."""

import re

from bs4 import BeautifulSoup

from shop.errors import Refusal
from shop.files import limits
from shop.files.rows import ServiceRow
from shop.files.table import Row, Table
from shop.language.columns import Ambiguous, Amounts, Durations, column_remark, is_price, yes_or_no
from shop.language.money import currency_named
from shop.language.prices import Price, says_unknown
from shop.language.words import LONGEST_ID, quoted, slug, tidy
from shop.limits import DESCRIPTION_LENGTH, NAME_LENGTH, SERVICE_MINUTES

_MARK = re.compile(r"[*†]+")
_MOST_NOTES = 20


class PriceList:
    def __init__(self, table: Table, currency: str) -> None:
        self._table, self._currency, self._rivals = table, currency, table.rivals("name")
        self._amounts = Amounts(table.heading("price"), table.column("price", "price_to"), currency)
        if self._amounts.currency != currency:
            raise Refusal(f"The column {quoted(table.heading('price'))} is not in the shop's {currency}.")
        self._durations = Durations(table.heading("minutes"), table.answers.get("unit"))
        self._notes: list[str] = []
        self._section = ""

    def read(self) -> list[ServiceRow]:
        table, found = self._table, dict[str, tuple[int, ServiceRow]]()
        listed = self._listed()
        self._notes = [*self._notes, *table.titles][:_MOST_NOTES]
        for row, self._section in listed:
            if service := self._service(row):
                number, earlier = found.setdefault(service.id, (row.number, service))
                if earlier._replace(other_names=service.other_names) != service:
                    cause = f"The service {quoted(service.id)} is also in row {number}, with other details."
                    table.refuse(row.number, cause)
        return [service for _, service in found.values()]

    def _listed(self) -> list[tuple[Row, str]]:
        """The rows that are services on sale, each with its section. Footnotes are kept for what they say of prices."""
        table, listed, section, product = self._table, [], "", self._table.rows[0]
        titles = [self._title(row) for row in table.rows]
        for row, title, following in zip(table.rows, titles, [*titles[1:], "the end"], strict=True):
            if row.optional("name"):
                product = row
            elif row.optional("variation"):
                row = row.under(product, ("name", "category", "description", "active", "archived"))
            if title and (following or row.is_footnote):
                self._notes.append(title)
                table.skip(row.number, row.cells, "it has no price")
            elif title:
                section = title
                table.findings.notes.append(f"Row {row.number}, {quoted(title)}, has no price, so it is a category.")
            elif yes_or_no(row.optional("archived")) or _is_off(row.optional("active")):
                table.skip(row.number, [row.optional("name"), *row.cells], "it is not on sale")
            elif not any(map(row.optional, row.places)):
                table.skip(row.number, row.cells, "it has no name or price")
            else:
                listed.append((row, section))
        return listed

    def _title(self, row: Row) -> str:
        """A section's row may repeat the headings beside its title."""
        if tidy(row.optional("price")) == tidy(self._table.heading("price")):
            return row.optional("name")
        return "" if row.lone_text and row.optional("price") and is_price(row.lone_text) else row.lone_text

    def _service(self, row: Row) -> ServiceRow | None:
        attempt = self._table.attempt
        id, name = attempt(row, self._id_and_name, ("", ""))
        price, minutes = attempt(row, self._price, None), attempt(row, self._minutes, None)
        description, category = attempt(row, self._description, None), attempt(row, self._category, None)
        if not (id and price):
            return None
        plus_parts = price.plus_parts or (False if "plus_parts" in row.places else None)
        names = (row.optional("name"), *(row.cells[at] for at in self._rivals.values()))
        others = tuple(each for each in names if each and slug(each) != slug(name))
        return ServiceRow(id, name, price, minutes, plus_parts, description, category, others)

    def _id_and_name(self, row: Row) -> tuple[str, str]:
        name, variation = row.required("name"), row.optional("variation")
        if tidy(variation) not in ("", "regular", "default title"):
            name = f"{name} ({variation})"
        name = " ".join(name.split())
        if len(name) > NAME_LENGTH:
            raise Refusal(f"The name {quoted(name)} is longer than the limit of {NAME_LENGTH} characters.")
        given = tidy(row.text("id", LONGEST_ID))
        if id := given if re.fullmatch(r"\w[\w.-]*", given) else slug(given) or slug(name):
            return id, name
        raise Refusal(f"The name {quoted(name)} has no letters to make an id from. Give it an id.")

    def _price(self, row: Row) -> Price:
        table, currency = self._table, self._currency
        if (stated := row.optional("currency")) and currency_named(stated, currency) != currency:
            raise Refusal(f"The price is in {quoted(stated)}, not in the shop's {currency}.")
        price = self._amounts.price(row.text("price") or "0", table.answers.get("currency"))
        if row.optional("price_to"):
            price.reach(self._amounts.price(row.text("price_to"), table.answers.get("currency")))
        if (plus_parts := yes_or_no(row.optional("plus_parts"))) is None:
            raise Refusal(f"Plus parts must be yes or no, not {quoted(row.optional('plus_parts'))}.")
        price.plus_parts |= plus_parts
        price.add_note(row.optional("price_note"))
        for remark in filter(None, self._remarks(row)):
            price.add_remark(remark, currency)
        if not row.text("price") and (price.price_kind != "unknown" or price.price_note):
            raise Refusal("The price is empty. Write POA if it is on request.")
        return price

    def _remarks(self, row: Row) -> list[str]:
        """All else in the file that may qualify this row's price."""
        table, heading = self._table, self._table.heading("price")
        remarks = [heading, self._section]
        if slug(heading).startswith("rate") and self._durations.unit == "hours":
            if table.answers.get("rate") not in ("job", "hour"):
                options = {"job": "The whole job", "hour": "Each hour, so staff price the job"}
                raise Ambiguous("rate", f"Is {quoted(heading)} the price of the whole job, or by the hour?", options)
            remarks.append(f"per {table.answers['rate']}".removesuffix("per job"))
        marks = _MARK.findall(f"{row.optional('name')} {row.optional('price')} {heading}")
        for note in self._notes:
            if not (mark := _MARK.match(note)) or mark[0] in marks or "all prices" in note.lower():
                remarks.append(note)
        if "plus_parts" not in row.places:
            remarks.append(row.optional("description"))
        others = (at for at, cell in enumerate(row.cells) if cell and at not in row.places.values())
        return remarks + [column_remark(table.headings[at], row.cells[at], heading) for at in others]

    def _minutes(self, row: Row) -> int | None:
        written = row.optional("minutes")
        minutes = self._durations.read(written) if written and not says_unknown(written) else None
        if (minutes or 0) > SERVICE_MINUTES:
            raise Refusal(f"{quoted(written)} is longer than the limit of {SERVICE_MINUTES} minutes.")
        return minutes

    def _description(self, row: Row) -> str | None:
        if "html" in self._table.heading("description").lower() or row.optional("description").endswith("</p>"):
            text = BeautifulSoup(f"<p>{row.optional('description')}", "html.parser").get_text(" ")
            return limits.shortened(text, DESCRIPTION_LENGTH)
        return row.text("description", DESCRIPTION_LENGTH) if "description" in row.places else None

    def _category(self, row: Row) -> str | None:
        return limits.shortened(row.optional("category") or self._section.strip(" :-=_"), NAME_LENGTH) or None


def _is_off(status: str) -> bool:
    """WooCommerce writes -1 for a draft."""
    return tidy(status) in ("draft", "archived", "inactive", "-1") or (bool(status) and yes_or_no(status) is False)
