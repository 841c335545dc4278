"""The cells of an XLSX workbook as text, once it is known to fit in memory."""

import io
import re
import zlib
from collections.abc import Iterator
from datetime import timedelta
from functools import cache
from typing import Any
from xml.etree.ElementTree import Element, ParseError, iterparse
from zipfile import BadZipFile, ZipFile

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, CellError, SheetVisibleEnum

from shop.errors import Refusal
from shop.files import limits
from shop.language.columns import Number

_EXPANDS = "The workbook expands to far more than its size suggests. Save the sheet you need as CSV."
# The last four come of a bad index or an encrypted zip.
_MALFORMED = (CalamineError, BadZipFile, zlib.error, ParseError, ValueError, LookupError, EOFError, RuntimeError)
# Excel's built-in number formats, as far as their decimal places go.
_BUILT_IN = dict.fromkeys((1, 3, 5, 6, 37, 38, 41, 42), "0") | dict.fromkeys((2, 4, 7, 8, 39, 40, 43, 44), "0.00")
# By row and column: a cell's number format, and whether it holds a formula.
_Looks = dict[tuple[int, int], tuple[str, bool]]


def sheets(data: bytes) -> Iterator[tuple[str, Iterator[list[str]]]]:
    """Each visible sheet's name and rows, from row 1."""
    try:
        survey = _Survey(data)
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        for sheet in book.sheets_metadata:
            if sheet.visible == SheetVisibleEnum.Visible:
                looks = survey.measure(sheet.name)
                yield sheet.name, _rows(book.get_sheet_by_name(sheet.name, load_merged_cells=True), looks)
    except _MALFORMED as error:
        raise Refusal("The file is damaged, or is not an XLSX workbook. Save it again as XLSX or CSV.") from error


def _rows(sheet: CalamineSheet, looks: _Looks) -> Iterator[list[str]]:
    rows: list[list[Any]] = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    for row, cells in enumerate(rows, 1):
        cells[:] = [_text(cell, looks.get((row, at), ("", False))) for at, cell in enumerate(cells, 1)]
    # A cell that is merged down several rows, such as a category, belongs to each of them.
    for (top, left), (bottom, _) in sheet.merged_cell_ranges:
        for row in range(top + 1, min(bottom + 1, len(rows))):
            if left >= len(rows[top]) or not rows[top][left] or rows[row][left]:
                break
            rows[row][left] = rows[top][left]
    return iter(rows)


def _text(cell: object, look: tuple[str, bool]) -> str:
    match cell:
        case float():
            number = Number(f"{cell:.15g}")  # Excel's own precision, which hides the noise of its sums.
            if any(look):
                number.number_format, number.computed = look
            return number
        case timedelta():
            minutes, seconds = divmod(round(cell.total_seconds()), 60)
            return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}"
        case CellError():
            return cell.value
    return str(cell)


class _Survey:
    """Calamine drops number formats, and aborts the process if a sheet's rectangle is too large. So look first."""

    def __init__(self, data: bytes) -> None:
        self._archive, self._cells, self._characters = ZipFile(io.BytesIO(data)), 0, 0
        self._parts = {part.filename.lower().replace("\\", "/"): part for part in self._archive.infolist()}
        allowed = min(limits.UNPACKED_BYTES, max(len(data) * limits.PACKING_RATIO, 10 * limits.MEGABYTE))
        if sum(part.file_size for part in self._archive.infolist()) > allowed:
            raise Refusal(_EXPANDS)
        self._lengths = []
        for each in self._elements("sharedStrings.xml", "si", "sst"):
            self._lengths.append(sum(map(len, each.itertext())))
            if int(each.get("uniqueCount", 0)) > limits.CELLS:
                raise Refusal(_EXPANDS)
        custom = (each for listed in self._elements("styles.xml", "numFmts") for each in listed)
        formats = _BUILT_IN | {int(each.attrib["numFmtId"]): each.attrib["formatCode"] for each in custom}
        styles = (int(style.get("numFmtId", 0)) for each in self._elements("styles.xml", "cellXfs") for style in each)
        self._formats = {str(place): formats.get(id, "") for place, id in enumerate(styles)}
        links = {
            each.get("Id"): each.attrib["Target"] for each in self._elements("_rels/workbook.xml.rels", "Relationship")
        }
        self._paths = {
            sheet.get("name"): links[link]
            for sheet in self._elements("workbook.xml", "sheet")
            for attribute, link in sheet.items()
            if attribute.endswith("}id") and link in links
        }
        if not self._paths:
            raise BadZipFile  # Calamine would open an ODS file unmeasured.

    def measure(self, sheet: str) -> _Looks:
        """Adds the sheet's cells and text to the workbook's, and returns the looks of its cells."""
        looks: _Looks = {}
        row = height = width = 0
        for cells in self._elements(self._paths[sheet], "row"):
            row, column = int(cells.get("r", row + 1)), 0
            for cell in cells:
                letters = (address := cell.get("r", "")).rstrip("0123456789")
                row, column = (int(address[len(letters) :]), _column_number(letters)) if address else (row, column + 1)
                if not len(cell):  # Cells that are only formatted take no room.
                    continue
                height, width = max(height, row), max(width, column)
                if cell.get("t") == "s":
                    self._characters += self._lengths[int(cell[-1].text or 0)]
                elif style := cell.get("s"):
                    looks[row, column] = self._formats.get(style, ""), cell[0].tag.endswith("f")
            if height > limits.ROWS or self._cells + height * width > limits.CELLS:
                raise Refusal(
                    f"A sheet reaches row {height:,} and column {width:,}, past the limit of "
                    f"{limits.ROWS:,} rows or {limits.CELLS:,} cells. Delete stray cells, or split the file."
                )
            if self._characters > limits.UNPACKED_BYTES:
                raise Refusal(_EXPANDS)
        self._cells += height * width
        return looks

    def _elements(self, path: str, *tags: str) -> Iterator[Element]:
        """One at a time, since a whole sheet would not fit in memory."""
        if part := self._parts.get(re.sub("^/?(xl/)?", "xl/", path.lower())):
            for _, element in iterparse(self._archive.open(part)):
                if element.tag.rpartition("}")[2] in tags:
                    yield element
                    element.clear()


@cache
def _column_number(letters: str) -> int:
    return sum((ord(letter) - 64) * 26**place for place, letter in enumerate(reversed(letters.upper())))
