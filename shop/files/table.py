"""A CSV or XLSX file as rows of fields, wherever its header is and whatever surrounds them."""

import csv
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from hashlib import sha1
from itertools import chain, islice
from typing import NamedTuple, TypeVar

from shop.errors import Refusal
from shop.files import limits, workbook
from shop.files.decoding import decode
from shop.files.headings import PLAINLY_A_HEADER, headed_like, likeness, propose
from shop.files.layouts import LAYOUTS
from shop.files.rows import Choices, Findings, Kind, Question, Unsettled
from shop.files.spreadsheet import unguarded
from shop.language.columns import Ambiguous, Number, is_figure
from shop.language.words import quoted, tidy

T = TypeVar("T")

_HEADER_ROWS = 30
_HEADER_COLUMNS = 200
_TOTALS = re.compile(r"(grand |sub-?)?totals?( for .*)?:?|sum:?", re.IGNORECASE)
_FOOTNOTE = re.compile(r"^([*†(#`]|n\.?b\b|notes?\b|all prices|prices)|[.!]$|: |.{60}", re.IGNORECASE)
_NOTHING = {"", "-", "–", "—", "n/a", "na", "#n/a", "null", "none", "nan", "\\n"}
_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1f\u200b\u2060\ufeff]")


class Row(NamedTuple):
    """A row's number as a spreadsheet shows it, its cells, and the place of each field among them."""

    number: int
    cells: list[str]
    places: dict[str, int]

    def text(self, field: str, longest: int = 254) -> str:
        cell = self.cells[self.places[field]] if field in self.places else ""
        if len(cell) > longest:
            raise Refusal(f"The {field} {quoted(cell)} is longer than the limit of {longest} characters.")
        return cell

    def optional(self, field: str) -> str:
        """The cell, or nothing if it holds a stand-in such as `N/A`."""
        cell = self.cells[self.places[field]] if field in self.places else ""
        return "" if cell.lower() in _NOTHING else cell

    def required(self, field: str, longest: int = 254) -> str:
        if cell := self.text(field, longest):
            return cell
        raise Refusal(f"The {field} is empty.")

    def under(self, first: "Row", fields: Iterable[str]) -> "Row":
        """Exports state what several rows share only in the first of them."""
        shared = {self.places[field] for field in fields if field in self.places}
        cells = [first.cells[at] if at in shared and not cell else cell for at, cell in enumerate(self.cells)]
        return self._replace(cells=cells)

    @property
    def lone_text(self) -> str:
        """The only cell that is filled, as in a section's title or a footnote."""
        return max(self.cells) if self.cells.count("") == len(self.cells) - 1 else ""

    @property
    def is_footnote(self) -> bool:
        return bool(_FOOTNOTE.search(self.lone_text))


class Table:
    """`remembered` has the owner's earlier choices, by the key of their header."""

    def __init__(self, data: bytes, choices: Choices, remembered: dict[str, Choices]) -> None:
        self.findings = findings = Findings()
        self.answers = choices.answers
        header = self._find_header(data, [choices.kind] if choices.kind else list(LAYOUTS))
        self.titles, self.headings = header.above, _labelled(header.cells)
        findings.notes += [f"Skipped {quoted(title)}, above the header." for title in self.titles]
        findings.header_key = key = sha1(repr(sorted(map(tidy, self.headings))).encode()).hexdigest()
        earlier = remembered.get(key, Choices())
        findings.kind = kind = choices.kind or earlier.kind or header.kind
        self.places: dict[str, int] = {}
        self.rows = list(self._rows(header))
        if not self.rows:
            empty = f"There is nothing to import below the header in row {header.number}."
            raise Refusal("\n".join([*findings.faults, *findings.notes, empty]))
        columns = {heading: [row.cells[at] for row in self.rows] for at, heading in enumerate(self.headings)}
        findings.headings = [
            each for each, cell in zip(columns, header.cells, strict=True) if cell or any(columns[each])
        ]
        chosen = (earlier.columns if earlier.kind == kind else {}) | choices.columns
        propose(findings, {each: columns[each] for each in findings.headings}, chosen)
        self.places |= {field: self.headings.index(each) for field, each in findings.columns.items() if each}
        if findings.questions or any(chosen[field] and field not in self.places for field in chosen):
            raise Unsettled(findings)

    def heading(self, field: str) -> str:
        return self.findings.columns[field]

    def column(self, *fields: str) -> list[str]:
        return [row.optional(field) for field in fields if field in self.places for row in self.rows]

    def rivals(self, field: str) -> dict[str, int]:
        """The other columns that an earlier import may have read the field from, with their places."""
        headed = headed_like(LAYOUTS[self.findings.kind][field], self.headings)
        return {each: self.headings.index(each) for each in headed if each != self.heading(field)}

    def attempt(self, row: Row, read: Callable[[Row], T], otherwise: T) -> T:
        """Notes a fault or a question and carries on, so that the owner hears of all of them at once."""
        try:
            return read(row)
        except Refusal as cause:
            self.refuse(row.number, cause)
            return otherwise

    def refuse(self, number: int, cause: Refusal | str) -> None:
        findings, text = self.findings, f"Row {number}: {cause}"
        if not isinstance(cause, Ambiguous):
            findings.faults.append(text)
        elif all(question.topic != cause.topic for question in findings.questions):
            findings.questions.append(Question(topic=cause.topic, text=text, options=cause.options))
        if len(findings.faults) >= limits.FAULTS:
            findings.faults.append(f"Reading stopped after {limits.FAULTS:,} faults.")
            raise Unsettled(findings)

    def skip(self, number: int, cells: list[str], why: str) -> None:
        self.findings.notes.append(f"Skipped row {number}, {quoted(next(filter(None, cells)))}: {why}.")

    def _find_header(self, data: bytes, kinds: list[Kind]) -> "_Header":
        readings = [(sheet, _likeliest_header(sheet, rows, kinds)) for sheet, rows in _readings(data)]
        found = [header for _, header in readings if header]
        if not found:
            raise Refusal("No header row was found. Put a heading above each column, such as name, price, minutes.")
        best = max(found, key=lambda header: header.rank)
        for other in (header for header in found if header.sheet != best.sheet):
            if (other.kind == best.kind and other.rank[0] > PLAINLY_A_HEADER) or other.rank == best.rank:
                names = f"{quoted(best.sheet)} and {quoted(other.sheet)}"
                raise Refusal(f"The sheets {names} could both be the one to import. Hide or delete one.")
        self.findings.notes += [f"Skipped the sheet {quoted(sheet)}." for sheet, _ in readings if sheet != best.sheet]
        return best

    def _rows(self, header: "_Header") -> Iterator[Row]:
        width = len(header.cells)
        headed = max(place for place, cell in enumerate(header.cells, 1) if cell)
        for number, written in enumerate(header.below, header.number + 1):
            if number - header.number > limits.ROWS:
                raise Refusal(f"The file has more than the limit of {limits.ROWS:,} rows. Split it.")
            if written is None:
                self.refuse(number, "A double quote is out of place, or a cell is far too long.")
                continue
            cells = _cleaned(written)
            label, *figures = [*filter(None, cells)] or [""]
            if not label:
                continue
            if cells == header.cells:
                self.skip(number, cells, "it repeats the header")
            elif _TOTALS.fullmatch(label) and all(re.search(r"\d", cell) for cell in figures):
                self.skip(number, cells, "it looks like a total")
            # A separator inside an unquoted cell shifts all later cells, which may still look valid.
            elif not header.sheet and (len(cells) > width or any(cells[headed:])):
                self.refuse(number, "It has more cells than the header. Put double quotes around a value with a comma.")
            else:
                yield Row(number, cells[:width] + [""] * (width - len(cells)), self.places)


class _Header(NamedTuple):
    # Its likeness if that is plain, and then its width.
    rank: tuple[int, int]
    kind: Kind
    sheet: str
    number: int
    cells: list[str]
    above: list[str]
    below: Iterator[list[str] | None]


def _readings(data: bytes) -> Iterator[tuple[str, Iterator[list[str] | None]]]:
    """A workbook's sheets, or a text under each separator: the right reading is the one with the best header."""
    if data.startswith(b"PK\x03\x04"):
        return workbook.sheets(data)
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise Refusal("This is an old or password-protected Excel file. Save it as plain XLSX or CSV.")
    text = decode(data).rstrip("\x1a")
    if "\x00" in text:
        raise Refusal("The file is neither CSV text nor an XLSX workbook. Save it as “CSV UTF-8”.")
    return (("", _csv_rows(text, separator)) for separator in ",;\t|")


def _csv_rows(text: str, separator: str) -> Iterator[list[str] | None]:
    """`None` stands for a row that cannot be read."""
    lines = (line[0] for line in re.finditer(r"[^\r\n]+(?:\r*\n|\r)?|\r*\n|\r", text))
    rows = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    while True:
        try:
            yield from rows
            return
        except csv.Error:
            yield None


def _likeliest_header(sheet: str, rows: Iterator[list[str] | None], kinds: list[Kind]) -> _Header | None:
    top = list(islice(rows, _HEADER_ROWS))
    best, above = None, list[str]()
    for number, written in enumerate(top, 1):
        cells = _cleaned((written or [])[:_HEADER_COLUMNS])
        filled = [cell for cell in cells if cell]
        words = [cell for cell in filled if not is_figure(cell)]
        kind = max(kinds, key=lambda kind: likeness(words, kind))
        score = likeness(words, kind)
        rank = (score if score >= PLAINLY_A_HEADER else 0, len(filled))
        if len(filled) > 1 and (rank[0] or words == filled) and (not best or rank > best.rank):
            below = chain(top[number:], rows)
            best = _Header(rank, kind if rank[0] else kinds[0], sheet, number, cells, above.copy(), below)
        if len(filled) > 1 and words != filled and best and best.rank[0]:
            break
        above += [" ".join(filled)] if filled else []
    return best


def _labelled(cells: list[str]) -> list[str]:
    """A name for each column that tells it from the others."""
    names = [" ".join(cell.split())[:100] for cell in cells]
    return [
        name if name and tidy(name) not in map(tidy, names[:at]) else f"{name} (column {at + 1})".strip()
        for at, name in enumerate(names)
    ]


def _cleaned(cells: list[str]) -> list[str]:
    whole = "".join(cells)
    if not whole.isprintable() or not whole.isascii():
        cells = [cell if cell.isascii() and cell.isprintable() else _normalised(cell) for cell in cells]
    return [cell if isinstance(cell, Number) else unguarded(cell).strip() for cell in cells]


def _normalised(cell: str) -> str:
    return unicodedata.normalize("NFC", re.sub("\r\n?", "\n", _INVISIBLE.sub("", cell)))
