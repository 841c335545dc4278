"""A CSV or XLSX file as records, wherever its header is and whatever surrounds them."""

import csv
import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from shop.errors import Refusal
from shop.files import limits, workbook
from shop.files.decoding import decode
from shop.files.layouts import SHOPIFY, Layout
from shop.files.spreadsheet import unguarded
from shop.language.words import quoted

_HEADER_ROWS = 30
_HEADER_COLUMNS = 200
_TOTALS = re.compile(r"(grand |sub-?)?totals?:?|sum:?", re.IGNORECASE)
_NOTHING = {"", "-", "–", "—", "n/a", "na", "#n/a", "null", "none", "nan", "\\n"}
_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1f\u200b\u2060\ufeff]")


class Record(NamedTuple):
    """A row's number as a spreadsheet shows it, and its cells by field."""

    number: int
    cells: dict[str, str]

    def optional(self, field: str) -> str:
        """The cell, or nothing if it is absent or holds a stand-in such as `N/A`."""
        cell = self.cells.get(field, "")
        return "" if cell.lower() in _NOTHING else cell

    def required(self, field: str, longest: int = 254) -> str:
        cell = self.cells.get(field, "")
        if not cell:
            raise Refusal(f"The {field} is empty.")
        if len(cell) > longest:
            raise Refusal(f"The {field} {quoted(cell)} is longer than the limit of {longest} characters.")
        return cell

    def refusal(self, cause: object) -> Refusal:
        return Refusal(f"Row {self.number}: {cause}")


@dataclass(frozen=True)
class Table:
    layout: Layout
    headings: dict[str, str]
    records: list[Record]


class _Header(NamedTuple):
    """The row of a sheet that comes closest to being a header, and the rows below it."""

    missing: list[str]
    layout: Layout
    sheet: str
    number: int
    cells: list[str]
    below: Iterator[list[str]]


def layout_of(data: bytes, *layouts: Layout) -> Layout:
    return _find_header(data, layouts).layout


def read_table(data: bytes, *layouts: Layout) -> Table:
    """Read by the first layout that fits."""
    header = _find_header(data, layouts)
    try:
        places = header.layout.places(header.cells)
    except Refusal as cause:
        raise Record(header.number, {}).refusal(cause) from None
    records = list(_records(header, places))
    if not records:
        raise Refusal(f"There is nothing below the header in row {header.number}.")
    return Table(header.layout, {field: header.cells[place] for field, place in places.items()}, records)


def _find_header(data: bytes, layouts: tuple[Layout, ...]) -> _Header:
    candidates = [_closest_row(sheet, rows, layouts) for sheet, rows in _readings(data)]
    fitting = [header for header in candidates if not header.missing]
    if len(fitting) > 1 and fitting[0].sheet:
        names = " and ".join(quoted(header.sheet) for header in fitting[:2])
        raise Refusal(f"The sheets {names} could both be the one to import. Hide or delete one.")
    if fitting:
        return fitting[0]
    closest = min(candidates, key=lambda header: len(header.missing), default=None)
    if closest and len(closest.missing) < len(closest.layout.required) - 1:
        raise Refusal(f"Row {closest.number}: The header has no column for {' or '.join(closest.missing)}.")
    wanted = (", ".join(layout.missing([])) for layout in layouts if layout is not SHOPIFY)
    raise Refusal(f"No header row was found. It must name the columns {'; or '.join(wanted)}.")


def _readings(data: bytes) -> Iterable[tuple[str, Iterator[list[str]]]]:
    """A workbook's sheets, or a text under each separator: the right reading is the one with our header."""
    limits.check_size(data)
    if data.startswith(b"PK\x03\x04"):
        return workbook.sheets(data)
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise Refusal("This is an old or password-protected Excel file. Save it as plain XLSX or CSV.")
    text = decode(data).rstrip("\x1a")
    if "\x00" in text:
        raise Refusal("The file is neither CSV text nor an XLSX workbook. Save it as “CSV UTF-8”.")
    return [("", _csv_rows(text, separator)) for separator in ",;\t|"]


def _csv_rows(text: str, separator: str) -> Iterator[list[str]]:
    lines = (line[0] for line in re.finditer(r"[^\r\n]+(?:\r*\n|\r)?|\r*\n|\r", text))
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)


def _closest_row(sheet: str, rows: Iterator[list[str]], layouts: tuple[Layout, ...]) -> _Header:
    closest = _Header(layouts[0].missing([]), layouts[0], sheet, 0, [], rows)
    for number in range(1, _HEADER_ROWS + 1):
        try:
            cells = next(rows)[:_HEADER_COLUMNS]
        except csv.Error:  # A title with stray quotes, or the wrong separator.
            continue
        except StopIteration:
            break
        for layout in layouts:
            missing = layout.missing(cells)
            if len(missing) < len(closest.missing):
                closest = _Header(missing, layout, sheet, number, cells, rows)
            if not missing:
                return closest
    return closest


def _records(header: _Header, places: dict[str, int]) -> Iterator[Record]:
    width = max(place for place, cell in enumerate(header.cells, 1) if cell.strip())
    number = header.number
    try:
        for number, row in enumerate(header.below, header.number + 1):
            if number - header.number > limits.ROWS:
                raise Refusal(f"The file has more than the limit of {limits.ROWS:,} rows. Split it.")
            if row == header.cells or _is_filler(row):
                continue
            # A separator inside an unquoted cell shifts all later cells, which may still look valid.
            if not header.sheet and (len(row) > len(header.cells) or "".join(row[width:]).strip()):
                raise Refusal(
                    f"Row {number}: It has more cells than the header. "
                    "Put double quotes around any value with a comma or other separator in it."
                )
            cells = {field: _clean(row[place]) if place < len(row) else "" for field, place in places.items()}
            if any(cells.values()):
                yield Record(number, cells)
    except csv.Error as error:
        raise Refusal(f"Row {number + 1}: A double quote is out of place, or a cell is far too long.") from error


def _is_filler(row: list[str]) -> bool:
    """An empty row, or a totals row: its label, then nothing but figures."""
    filled = filter(None, map(str.strip, row))
    label = next(filled, None)
    return label is None or (bool(_TOTALS.fullmatch(label)) and all(re.search(r"\d", cell) for cell in filled))


def _clean(cell: str) -> str:
    if isinstance(cell, workbook.Number):
        return cell
    if not (cell.isascii() and cell.isprintable()):
        cell = unicodedata.normalize("NFC", re.sub("\r\n?", "\n", _INVISIBLE.sub("", cell)))
    return unguarded(cell).strip()
