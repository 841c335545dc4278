"""The cells of an XLSX workbook as text, once it is known to fit in memory."""

import io
import re
import zlib
from collections.abc import Iterator
from datetime import date, timedelta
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
# Excel's built-in number formats, as far as their decimal places and times go.
_BUILT_IN = dict.fromkeys((1, 3, 5, 6, 37, 38, 41, 42), "0") | dict.fromkeys((2, 4, 7, 8, 39, 40, 43, 44), "0.00")
_BUILT_IN[22] = "m/d/yy h:mm"
_COLUMNS, _DEPTH = 16_384, 50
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
        case date() if re.search(r"h\W*m", look[0], re.IGNORECASE):
            return f"{cell:%Y-%m-%d %H:%M:%S}"  # Calamine makes midnight a plain date.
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
        self._lengths = [0]
        for tag, each, _ in self._elements("sharedStrings.xml"):
            self._lengths[-1] += len(each.text or "")
            self._lengths += [0] if tag == "si" else []
            if int(each.get("uniqueCount", 0)) > limits.CELLS:
                raise Refusal(_EXPANDS)
        custom = {int(each["numFmtId"]): each["formatCode"] for each in self._listed("styles.xml", "numFmts")}
        styles = (int(each.get("numFmtId", 0)) for each in self._listed("styles.xml", "cellXfs"))
        self._formats = {str(place): custom.get(id) or _BUILT_IN.get(id, "") for place, id in enumerate(styles)}
        links = {each["Id"]: each["Target"] for each in self._listed("_rels/workbook.xml.rels", "Relationships")}
        self._paths = {
            sheet["name"]: links[link]
            for sheet in self._listed("workbook.xml", "sheets")
            for attribute, link in sheet.items()
            if attribute.endswith("}id") and link in links
        }
        if not self._paths:
            raise BadZipFile  # Calamine would open an ODS file unmeasured.

    def measure(self, sheet: str) -> _Looks:
        """Adds the sheet's cells and text to the workbook's, and returns the looks of its cells."""
        looks: _Looks = {}
        row, column, height, width, held = 1, 0, 0, 0, dict[str, str | None]()
        for tag, each, parent in self._elements(self._paths[sheet]):
            if tag in ("v", "f", "is"):
                held[tag] = each.text
            elif tag == "row":
                row, column = int(each.get("r", row)) + 1, 0
            elif tag == "c":
                letters = (address := each.get("r", "")).rstrip("0123456789")
                row = int(address[len(letters) :] or parent.get("r") or row)
                column = _column_number(letters[:4]) or column + 1
                if held:  # Cells that are only formatted take no room.
                    height, width = max(height, row), max(width, column)
                    if each.get("t") == "s":
                        self._characters += self._lengths[int(held.get("v") or 0)]
                    elif each.get("s"):
                        looks[row, column] = self._formats.get(each.attrib["s"], ""), "f" in held
                    held.clear()
                    self._check(height, width)
        self._cells += height * width
        return looks

    def _check(self, height: int, width: int) -> None:
        if height > limits.ROWS or width > _COLUMNS or self._cells + height * width > limits.CELLS:
            raise Refusal(
                f"A sheet reaches row {height:,} and column {width:,}, past the limit of {limits.ROWS:,} rows, "
                f"{_COLUMNS:,} columns or {limits.CELLS:,} cells. Delete stray cells, or split the file."
            )
        if self._characters > limits.UNPACKED_BYTES:
            raise Refusal(_EXPANDS)

    def _listed(self, path: str, within: str) -> Iterator[dict[str, str]]:
        return (each.attrib for _, each, parent in self._elements(path) if parent.tag.rpartition("}")[2] == within)

    def _elements(self, path: str) -> Iterator[tuple[str, Element, Element]]:
        """Each element as it ends, with its tag and its parent. None is kept, since even one row may not fit."""
        part, parents = self._parts.get(re.sub("^/?(xl/)?", "xl/", path.lower())), [Element("")]
        for event, element in iterparse(self._archive.open(part), ("start", "end")) if part else ():
            if len(parents) > _DEPTH:
                raise BadZipFile
            if event == "start":
                parents.append(element)
            else:
                yield parents.pop().tag.rpartition("}")[2], element, parents[-1]
                del parents[-1][:]


@cache
def _column_number(letters: str) -> int:
    return sum((ord(letter) - 64) * 26**place for place, letter in enumerate(reversed(letters.upper())))
