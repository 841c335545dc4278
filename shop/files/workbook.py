"""The cells of an XLSX workbook as text, once it is known to fit in memory."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from datetime import timedelta
from functools import cache
from xml.parsers import expat

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, CellError, SheetVisibleEnum

from shop.errors import Refusal
from shop.files import limits

_EXPANDS = "The workbook expands to far more than its size suggests. Save the sheet you need as CSV."
_DAMAGED = "The file is damaged, or is not an XLSX workbook. Save it again as XLSX or CSV."
_ADDRESS = re.compile(r"([A-Za-z]{1,3})(\d{1,9})")


class Number(str):
    """A cell stored as a number: its point is a decimal point, however the text cells are written."""


def sheets(data: bytes) -> Iterator[tuple[str, Iterator[list[str]]]]:
    """Each visible sheet's name and rows, from row 1."""
    try:
        _measure(data)
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        for sheet in book.sheets_metadata:
            if sheet.visible == SheetVisibleEnum.Visible:
                yield sheet.name, _rows(book.get_sheet_by_name(sheet.name, load_merged_cells=False))
    except (CalamineError, zipfile.BadZipFile, zlib.error, expat.ExpatError) as error:
        raise Refusal(_DAMAGED) from error
    except (ValueError, LookupError, EOFError, RuntimeError) as error:  # A bad index, or an encrypted zip.
        raise Refusal(_DAMAGED) from error


def _rows(sheet: CalamineSheet) -> Iterator[list[str]]:
    for row in sheet.to_python(skip_empty_area=False, preserve_errors=True):
        yield [cell if isinstance(cell, str) else _text(cell) for cell in row]


def _text(cell: object) -> str:
    match cell:
        case float():
            return Number(f"{cell:.15g}")  # Excel's own precision, which hides the noise of its sums.
        case timedelta():
            minutes, seconds = divmod(round(cell.total_seconds()), 60)
            return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}"
        case CellError():
            return cell.value
    return str(cell)


def _measure(data: bytes) -> None:
    """Calamine allocates a sheet's whole rectangle, and aborts the process if it cannot. So look first."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        parts = archive.infolist()
        allowed = min(limits.UNPACKED_BYTES, max(len(data) * limits.PACKING_RATIO, 10 * limits.MEGABYTE))
        if sum(part.file_size for part in parts) > allowed:
            raise Refusal(_EXPANDS)
        if "xl/workbook.xml" not in archive.namelist():
            raise Refusal(_DAMAGED)
        gauge = _Gauge()
        for part in sorted(parts, key=lambda part: "sharedstrings" not in part.filename.lower()):
            with archive.open(part) as stream:
                content = stream.read(part.file_size)
            if b"sheetData" in content or "sharedstrings.xml" in part.filename.lower():
                gauge.read(content)


class _Gauge:
    """Adds up the cells that the sheets span, and the text that their shared strings expand to."""

    def __init__(self) -> None:
        self.string_lengths: list[int] = []
        self.cells = self.characters = 0

    def read(self, xml: bytes) -> None:
        self.row = self.column = self.height = self.width = 0
        self.tag = self.cell_type = ""
        parser = expat.ParserCreate()
        parser.buffer_text = True
        parser.StartElementHandler = self._element
        parser.CharacterDataHandler = self._content
        parser.Parse(xml, True)
        self.cells += self.height * self.width

    def _element(self, name: str, attributes: dict[str, str]) -> None:
        self.tag = tag = name.rpartition(":")[2]
        if tag == "c":
            self.cell_type = attributes.get("t", "")
            self.column += 1
            if address := _ADDRESS.fullmatch(attributes.get("r", "")):
                self.column, self.row = _column_number(address[1]), int(address[2])
            elif "r" in attributes:
                raise Refusal(_DAMAGED)
        elif tag in ("v", "is"):  # Cells that are only formatted take no room.
            if self.row > self.height or self.column > self.width:
                self._grow()
        elif tag == "row":
            self.row, self.column = int(attributes.get("r", self.row + 1)), 0
        elif tag == "si":
            self.string_lengths.append(0)
        elif tag == "sst" and int(attributes.get("uniqueCount", 0)) > limits.CELLS:
            raise Refusal(_EXPANDS)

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
