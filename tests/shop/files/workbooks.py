"""Minimal XLSX files for the tests."""

import io
import zipfile
from typing import NamedTuple
from xml.sax.saxutils import escape, quoteattr

MAIN = 'xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"'
OFFICE = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
PACKAGE = 'xmlns="http://schemas.openxmlformats.org/package/2006/relationships"'


FORMATS = ["General"]


class Shown(NamedTuple):
    value: float
    number_format: str
    formula: str = ""


def sheet(*rows):
    return "".join(f"<row>{''.join(map(cell, row))}</row>" for row in rows)


def cell(value):
    if isinstance(value, str):
        return f'<c t="inlineStr"><is><t>{escape(value)}</t></is></c>'
    if isinstance(value, Shown):
        FORMATS.append(value.number_format)
        formula = value.formula and f"<f>{value.formula}</f>"
        return f'<c s="{len(FORMATS) - 1}">{formula}<v>{value.value!r}</v></c>'
    return f"<c><v>{value!r}</v></c>"


def xlsx(*sheets, shared="", merged=""):
    numbers = range(1, len(sheets) + 1)
    listed = "".join(f'<sheet name="Sheet{n}" sheetId="{n}" r:id="r{n}"/>' for n in numbers)
    links = "".join(link(f"r{n}", "worksheet", f"worksheets/{n}.xml") for n in numbers)
    formats = "".join(f'<numFmt numFmtId="{n}" formatCode={quoteattr(each)}/>' for n, each in enumerate(FORMATS, 164))
    styles = "".join(f'<xf numFmtId="{n}"/>' for n, _ in enumerate(FORMATS, 164))
    parts = {
        "xl/styles.xml": f"<styleSheet {MAIN}><numFmts>{formats}</numFmts><cellXfs>{styles}</cellXfs></styleSheet>",
        "_rels/.rels": f"<Relationships {PACKAGE}>{link('r', 'officeDocument', 'xl/workbook.xml')}</Relationships>",
        "xl/workbook.xml": f'<workbook {MAIN} xmlns:r="{OFFICE}"><sheets>{listed}</sheets></workbook>',
        "xl/_rels/workbook.xml.rels": f"<Relationships {PACKAGE}>{links}</Relationships>",
        "xl/sharedStrings.xml": f"<sst {MAIN}><si><t>{shared}</t></si></sst>",
    }
    merges = merged and f'<mergeCells><mergeCell ref="{merged}"/></mergeCells>'
    for number, rows in enumerate(sheets, 1):
        parts[f"xl/worksheets/{number}.xml"] = f"<worksheet {MAIN}><sheetData>{rows}</sheetData>{merges}</worksheet>"
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return file.getvalue()


def link(name, kind, target):
    return f'<Relationship Id="{name}" Type="{OFFICE}/{kind}" Target="{target}"/>'
