"""CSV in which no text can become a spreadsheet formula."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from itertools import chain

# A spreadsheet that splits on semicolons or tabs starts a new cell inside ours, whatever our quoting.
_CELL_START = r"(\A|[;\t\r\n])"
# Apostrophes ahead of a formula get one more, so that taking one off always gives the original.
_FORMULA = r"""(?:['"]|[^\S\t\r\n])*[=+\-@＝＋－＠]"""
_UNGUARDED = re.compile(rf"{_CELL_START}(?={_FORMULA})|\A(?='*[\t\r\n])")
_GUARDED = re.compile(rf"{_CELL_START}'(?={_FORMULA})|\A'(?='*[\t\r\n])")


def csv_lines(header: Iterable[str], rows: Iterable[Iterable[object]]) -> Iterator[str]:
    """Each record with its line ending. `None` is an empty cell, and booleans are yes and no."""
    for row in chain([header], rows):
        line = io.StringIO()
        csv.writer(line).writerow(map(_cell, row))
        yield line.getvalue().removesuffix("\r\n") + "\n"


def unguarded(cell: str) -> str:
    """The text of an exported cell, without the apostrophes that kept it from being a formula."""
    return _GUARDED.sub(r"\1", cell) if "'" in cell else cell


def _cell(value: object) -> object:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return _UNGUARDED.sub(r"\1'", value) if isinstance(value, str) else value
