"""A price list reads the same however it was saved, or is refused with its row and cause."""

import csv
import io
import tracemalloc
import zipfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from shop.errors import Refusal
from shop.files import limits, workbook
from shop.files.rows import ServiceRow
from shop.files.spreadsheet import csv_lines
from shop.language.prices import Price
from tests.shop.files.kit import contents
from tests.shop.files.workbooks import sheet, xlsx

HEADER = ["name", "price", "minutes"]
CLEAN = "name,price,minutes\nFlat Repair,20.50,20\nRévision,1180.00,90\n"
SERVICES = [
    ServiceRow("flat-repair", "Flat Repair", Price(price=2050), 20, None, None, None),
    ServiceRow("revision", "Révision", Price(price=118000), 90, None, None, None),
]
SAVED = {
    "clean": CLEAN.encode(),
    **{encoding: CLEAN.encode(encoding) for encoding in ("cp1252", "utf-16", "utf-8-sig")},
    "tabs": CLEAN.replace(",", "\t").encode(),
    "old Mac": CLEAN.replace("\n", "\r").encode(),
    "German": "sep=;\r\nNAME;Price (€);Duration\r\nFlat Repair;20,50 €;20 min\r\nRévision;1.180;1h30\r\n".encode(),
    "title and totals": f'"Our" prices, 2027\n\n{CLEAN},,\nTotal,1200.50,110\n'.encode(),
    "pasted twice": (CLEAN * 2).encode(),
    "hours": "Service,Time in hours,Fee\nFlat Repair,0:20,20.5\nRévision,1.5,1180\n".encode(),
    "workbook": xlsx(
        sheet(["Notes"]),
        sheet(["Prices"], [], HEADER, ["Flat Repair", 20.500000000000004, 20], ["Révision", "1.180,00", 90.0]),
    ),
}


def read_services(data, currency):
    return contents(data, "services", currency).rows


@pytest.mark.parametrize("form", SAVED)
def test_a_file_reads_the_same_however_it_was_saved(form):
    assert read_services(SAVED[form], "EUR") == SERVICES


def test_a_price_can_be_plus_parts():
    data = b"ID,name,price,minutes,plus parts\nA_1,a,45 + parts,5,\nb,b,45,5,YES\n,c,free,5,\n"
    found = [(row.id, row.price.price, row.plus_parts) for row in read_services(data, "USD")]
    assert found == [("a_1", 4500, True), ("b", 4500, True), ("c", 0, False)]


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("A,1.234,5", "Row 2: .*ambiguous"),
        ("A,5,5\n\nB,,5", "Row 4: The price is empty"),
        ("A,$5,5", "Row 2: .*in USD"),
        ("A,5,0", "Row 2: .*above zero"),
        ("A,5,45:00", "Row 2: .*limit of 1440"),
        ("A,5,5\na,6,5", "Row 3: .*also in row 2"),
        ("A,20,50,30,", "Row 2: .*more cells"),
        ('A,5,5,"open\nB,5,5', "Row 2: .*quote"),
        ("A" * 71 + ",5,5", "Row 2: .*limit of 70"),
        ("", "nothing to import below the header"),
    ],
)
def test_a_bad_row_is_named(rows, cause):
    with pytest.raises(Refusal, match=cause):
        read_services(f"name,price,minutes,description\n{rows}\n".encode(), "EUR")


@pytest.mark.parametrize(
    ("header", "cause"),
    [
        ("name,price (GBP),minutes", "not in the shop's EUR"),
        ("name,price (cents),minutes", "whole units"),
        ("name,price,time (days)", "minutes or hours"),
        ("name,rate (EUR),hours", "by the hour"),
        ("name,price per hour,minutes", "Which column holds the price"),
        ("name,hours,minutes", "Which column holds the minutes"),
        ("name,price,duration", "minutes or hours"),
    ],
)
def test_a_doubtful_header_is_refused(header, cause):
    with pytest.raises(Refusal, match=cause):
        read_services(f"{header}\nA,6,5\n".encode(), "EUR")


@pytest.mark.parametrize(
    ("sheets", "shared", "cause"),
    [
        ([sheet(HEADER, ["A", 1.234, 5])], "", "Row 2: .*finer than"),
        ([sheet(HEADER, ["A", 5, 5])] * 2, "", "Sheet1.* and .*Sheet2"),
        ([sheet(HEADER) + '<row><c r="XFD400000"><v>1</v></c></row>'], "", "stray cells"),
        ([sheet(HEADER) + " " * 11 * limits.MEGABYTE], "", "expands"),
        (['<row><c t="s"><v>0</v></c></row>' * 300], "a" * limits.MEGABYTE, "expands"),
        (["<row>"], "", "damaged"),
        ([sheet([1] * 20_000)], "", "column 16,385"),
        (["<a>" * 99 + "</a>" * 99], "", "damaged"),
    ],
    ids=[
        "not regrouped",
        "two sheets",
        "far cell",
        "zip ratio",
        "repeated text",
        "damaged",
        "wide",
        "deep",
    ],
)
def test_a_bad_workbook_is_refused(sheets, shared, cause):
    with pytest.raises(Refusal, match=cause):
        read_services(xlsx(*sheets, shared=shared), "USD")


def test_a_zip_that_is_no_workbook_is_refused():
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr("content.xml", "<document/>")
    with pytest.raises(Refusal, match="not an XLSX workbook"):
        read_services(file.getvalue(), "USD")


def test_a_far_cell_that_is_only_formatted_is_harmless():
    data = xlsx(sheet(HEADER, ["A", 5, 5]) + '<row r="1048576"><c r="XFD1048576" s="0"/></row>')
    assert len(read_services(data, "USD")) == 1


@pytest.mark.parametrize("shape", ["<row>{}</row>", "<row><c>{}</c></row>", "{}"])
def test_the_check_of_a_workbook_holds_no_part_of_it_whole(shape):
    data = xlsx(shape.format('<c s="0"/>' * 30_000) + '<row><c r="XFD400000"><v>1</v></c></row>')
    tracemalloc.start()
    try:
        with pytest.raises(Refusal, match="stray cells"):
            list(workbook.sheets(data))
        assert tracemalloc.get_traced_memory()[1] < 3 * limits.MEGABYTE
    finally:
        tracemalloc.stop()


def test_a_file_past_a_limit_is_refused():
    with pytest.raises(Refusal, match="50 MB"):
        read_services(bytes(limits.FILE_BYTES + 1), "USD")
    with pytest.raises(Refusal, match="500,000 rows"):
        read_services(CLEAN.encode() + b"\n" * limits.ROWS, "USD")


@settings(derandomize=True, deadline=None, database=None)
@given(st.text("=+-@'\";,aé ", min_size=1, max_size=8), st.text("=+-@'\";,a\n\t ", max_size=8))
def test_an_export_holds_no_formula_and_imports_unchanged(name, description):
    price = Price(price=1250, plus_parts=True)
    service = ServiceRow("total", " ".join(name.split()) or "Total", price, 30, True, description.strip(), None)
    export = "".join(csv_lines(ServiceRow._fields[:7], [service._replace(price="12.50")[:7]]))
    assert [row[:7] for row in read_services(export.encode(), "USD")] == [service[:7]]
    for separator in ",;\t":
        cells = [cell for row in csv.reader(io.StringIO(export), delimiter=separator) for cell in row]
        assert not [cell for cell in cells if cell.startswith(("=", "+", "-", "@"))]


def test_what_the_shop_pays_is_not_what_it_charges():
    [row] = read_services(b"Service,Cost,Retail Price,Min charge,Duration\nOverhaul,70,180,20,180\n", "USD")
    assert row.price.price == 180_00


def test_names_that_differ_only_at_the_end_are_different_services():
    long = "Hydraulic disc brake bleed and pad replacement"
    data = f"name,price,minutes\n{long} (front),5,5\n{long} (rear),6,5\nTune-Up,7,5\nTune-Up+,8,5\n"
    assert len(read_services(data.encode(), "USD")) == 4


@pytest.mark.parametrize("headings", ["Price,Price notes", "Price,Price last updated", "Fee,VAT rate"])
def test_a_column_about_the_price_is_not_taken_for_one(headings):
    [row] = read_services(f"Service,{headings},Minutes\nOverhaul,180,20,180\n".encode(), "USD")
    assert row.price.price == 180_00
