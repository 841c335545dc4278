"""The cells of an XLSX workbook as text, once it is known to fit in memory."""

import io
import re
import zlib
from collections.abc import Callable, Iterator
from datetime import timedelta
from functools import cache
from typing import Any
from xml.parsers import expat
from zipfile import BadZipFile, ZipFile

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, CellError, SheetVisibleEnum

from shop.errors import Refusal
from shop.files import limits
from shop.language.columns import Number

_EXPANDS = "The workbook expands to far more than its size suggests. Save the sheet you need as CSV."
_DAMAGED = "The file is damaged, or is not an XLSX workbook. Save it again as XLSX or CSV."
# The last four come of a bad index or an encrypted zip.
_MALFORMED = (CalamineError, BadZipFile, zlib.error, expat.ExpatError, ValueError, LookupError, EOFError, RuntimeError)
_SHARED = re.compile(r"(sharedstrings|styles|workbook)\.xml", re.IGNORECASE)
_ADDRESS = re.compile(r"([A-Za-z]{1,3})(\d{1,9})")
# Excel's built-in number formats, as far as their decimal places go.
_BUILT_IN = dict.fromkeys((1, 3, 5, 6, 37, 38, 41, 42), "0") | dict.fromkeys((2, 4, 7, 8, 39, 40, 43, 44), "0.00")
# By row and column: a cell's number format, and whether it holds a formula.
_Looks = dict[tuple[int, int], tuple[str, bool]]


def sheets(data: bytes) -> Iterator[tuple[str, Iterator[list[str]]]]:
    """Each visible sheet's name and rows, from row 1."""
    try:
        looks = _measure(data)
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        for sheet in book.sheets_metadata:
            if sheet.visible == SheetVisibleEnum.Visible:
                yield sheet.name, _rows(book.get_sheet_by_name(sheet.name, load_merged_cells=True), looks(sheet.name))
    except _MALFORMED as error:
        raise Refusal(_DAMAGED) from error


def _rows(sheet: CalamineSheet, looks: _Looks) -> Iterator[list[str]]:
    rows: list[list[Any]] = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    for row, cells in enumerate(rows, 1):
        cells[:] = [_text(cell, looks.get((row, at))) for at, cell in enumerate(cells, 1)]
    # A cell that is merged down several rows, such as a category, belongs to each of them.
    for (top, left), (bottom, _) in sheet.merged_cell_ranges:
        for row in range(top + 1, min(bottom + 1, len(rows))):
            if left >= len(rows[top]) or not rows[top][left] or rows[row][left]:
                break
            rows[row][left] = rows[top][left]
    return iter(rows)


def _text(cell: object, look: tuple[str, bool] | None) -> str:
    match cell:
        case str():
            return cell
        case float():
            number = Number(f"{cell:.15g}")  # Excel's own precision, which hides the noise of its sums.
            if look:
                number.number_format, number.computed = look
            return number
        case timedelta():
            minutes, seconds = divmod(round(cell.total_seconds()), 60)
            return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}"
        case CellError():
            return cell.value
    return str(cell)


def _measure(data: bytes) -> Callable[[str], _Looks]:
    """Calamine allocates a sheet's whole rectangle, and aborts the process if it cannot. So look first."""
    with ZipFile(io.BytesIO(data)) as archive:
        parts = archive.infolist()
        allowed = min(limits.UNPACKED_BYTES, max(len(data) * limits.PACKING_RATIO, 10 * limits.MEGABYTE))
        if sum(part.file_size for part in parts) > allowed:
            raise Refusal(_EXPANDS)
        if "xl/workbook.xml" not in archive.namelist():
            raise Refusal(_DAMAGED)
        gauge = _Gauge()
        for part in sorted(parts, key=lambda part: not _SHARED.search(part.filename)):
            with archive.open(part) as stream:
                content = stream.read(part.file_size)
            if b"sheetData" in content or _SHARED.search(part.filename):
                gauge.read(part.filename, content)
    return lambda sheet: gauge.looks.get(gauge.targets.get(gauge.links.get(sheet, ""), ""), {})


class _Gauge:
    """Adds up the cells that the sheets span and the text they expand to. Notes the formats, which Calamine drops."""

    def __init__(self) -> None:
        self.string_lengths: list[int] = []
        self.cells = self.characters = 0
        self.formats, self.styles = dict(_BUILT_IN), list[str]()
        # A sheet's name leads to a link, that to a file's name, and that to its looks.
        self.links, self.targets, self.looks = dict[str, str](), dict[str, str](), dict[str, _Looks]()

    def read(self, name: str, xml: bytes) -> None:
        self.sheet = self.looks[name.rpartition("/")[2]] = {}
        self.row = self.column = self.height = self.width = 0
        self.tag = self.cell_type = self.style = ""
        parser = expat.ParserCreate()
        parser.buffer_text = True
        parser.StartElementHandler = self._element
        parser.CharacterDataHandler = self._content
        parser.Parse(xml, True)
        self.cells += self.height * self.width

    def _element(self, name: str, attributes: dict[str, str]) -> None:
        previous, tag = self.tag, name.rpartition(":")[2]
        self.tag = tag
        if tag == "c":
            self.cell_type, self.style = attributes.get("t", "n"), attributes.get("s", "")
            self.column += 1
            if address := _ADDRESS.fullmatch(attributes.get("r", "")):
                self.column, self.row = _column_number(address[1]), int(address[2])
            elif "r" in attributes:
                raise Refusal(_DAMAGED)
        elif tag in ("v", "is"):  # Cells that are only formatted take no room.
            if self.row > self.height or self.column > self.width:
                self._grow()
            if self.style and self.cell_type == "n" and int(self.style) < len(self.styles):
                self.sheet[self.row, self.column] = self.styles[int(self.style)], previous == "f"
        elif tag == "row":
            self.row, self.column = int(attributes.get("r", self.row + 1)), 0
        elif tag == "si":
            self.string_lengths.append(0)
        elif tag == "sst" and int(attributes.get("uniqueCount", 0)) > limits.CELLS:
            raise Refusal(_EXPANDS)
        elif tag == "numFmt":
            self.formats[int(attributes["numFmtId"])] = attributes["formatCode"]
        elif tag == "cellXfs":
            self.styles.clear()
        elif tag == "xf":
            self.styles.append(self.formats.get(int(attributes.get("numFmtId", 0)), ""))
        elif tag == "sheet":
            self.links[attributes["name"]] = next((attributes[key] for key in attributes if key.endswith(":id")), "")
        elif tag == "Relationship":
            self.targets[attributes["Id"]] = attributes["Target"].rpartition("/")[2]

    def _grow(self) -> None:
        self.height, self.width = max(self.height, self.row), max(self.width, self.column)
        if self.height > limits.ROWS or self.cells + self.height * self.width > limits.CELLS:
            raise Refusal(
                f"A sheet reaches row {self.height:,} and column {self.width:,}, past the limit of "
                f"{limits.ROWS:,} rows or {limits.CELLS:,} cells. Delete stray cells, or split the file."
            )

    def _content(self, text: str) -> None:
        if self.tag == "t" and not self.row and self.string_lengths:
            self.string_lengths[-1] += len(text)
        elif self.tag == "v" and self.cell_type == "s" and not text.isspace():
            self.characters += self.string_lengths[int(text)]
            if self.characters > limits.UNPACKED_BYTES:
                raise Refusal(_EXPANDS)


@cache
def _column_number(letters: str) -> int:
    return sum((ord(letter) - 64) * 26**place for place, letter in enumerate(reversed(letters.upper())))
