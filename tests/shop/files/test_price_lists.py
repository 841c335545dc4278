"""The price lists that shops really keep give the right values, or one question."""

import pytest

from tests.shop.files.kit import contents, question, unsettled
from tests.shop.files.workbooks import Shown, sheet, xlsx

QUICKBOOKS = """\
Product/Service Name,Sales Description,SKU,Type,Sales Price / Rate,Taxable,Purchase Description,Purchase Cost,Minutes
Fork service,Seals and oil,,Service,95,yes,Seal kit,31,75
"""
SHOPIFY = """\
Handle,Title,Body (HTML),Option1 Value,Variant SKU,Variant Price,Cost per item,Image Src,Status,Minutes
bleed,Bleed,<p>Fresh <b>fluid</b></p>,Front,BL-F,32.00,4.00,a.png,active,25
bleed,,,Rear,BL-R,36.00,4.00,,,35
bleed,,,,,,,b.png,,
paint,Respray,,Default Title,RS,300.00,,,draft,240
"""
SQUARE = """\
Token,Item Name,Variation Name,SKU,Description,Category,Price,Archived,Minutes
K7,Box a bike,Regular,,,Travel,48.00,N,50
K8,Custom work,Regular,,,Other,variable,N,60
K9,Old offer,Regular,,,Other,9.00,Y,10
"""


def listed(data, shop="USD", **choices):
    return [f"{row.name} | {row.price.say(shop)} | {row.minutes}" for row in contents(data, None, shop, **choices).rows]


@pytest.mark.parametrize(
    ("text", "price"),
    [
        ("Job,Price,Time\nRespoke,from £38,40", "from £38.00"),
        ("Job,Price,Time\nRespoke,£38+,40", "from £38.00"),
        ("Job,Price,Time\nRespoke,38-52,40", "£38.00–£52.00"),
        ("Job,Price,Time\nRespoke,£38 + spokes,40", "£38.00 + spokes"),
        ("Job,Price,Time\nRespoke,£38 each,40", "£38.00 each"),
        ("Job,Price,Time\nRespoke,POA,40", "price on request"),
        ("Job,Labour,Approx. time\nRespoke,£38,40 mins", "£38.00"),
        ("Job,Price incl. VAT,Time\nRespoke,38,30-40 min", "£38.00"),
        ("Job,Price (excl. VAT),Time\nRespoke,38,40", "£38.00 ex VAT"),
        ("Job,Price + parts,Time\nRespoke,38,40", "£38.00 plus parts"),
        ("Job,Prices from (£),Time\nRespoke,38,40", "from £38.00"),
        ("Job,Price per wheel,Time\nRespoke,38,40", "£38.00 per wheel"),
        ("Job,Price from,Price to,Time\nRespoke,38,52,40", "£38.00–£52.00"),
        ("Job,,Price,Time\nRespoke,from,38,40", "from £38.00"),
        ('Job,Price,Time,Notes\nRespoke,38,40,"Parts extra, ex VAT"', "£38.00 ex VAT plus parts"),
        ("Job,Price,Time,Notes\nRespoke,38,40,Spokes from our own stock", "£38.00"),
        ("Job,Price,Time,From?,Parts included\nRespoke,38,40,yes,no", "from £38.00 plus parts"),
        ("Job,Price,Time,Parts,VAT\nRespoke,38,40,extra,excluded", "£38.00 ex VAT plus parts"),
        ("Job,Price,Time,Parts,VAT\nRespoke,38,40,included,20%", "£38.00"),
        ("Job,Price,Time,Notes\nRespoke,38,40,+ spokes", "£38.00 + spokes"),
        ("Job,Price,Price type,Time\nRespoke,38,Starting at,40", "from £38.00"),
        ("Job,Price,Price type,Time\nRespoke,0.00,Variable,40", "price on request"),
        ("Job,Price,Time,Notes\nRespoke,,40,POA", "price on request"),
        ("Job,Price,Time\nRespoke,3.800E+01,40", "£38.00"),
        ("Job,Price,Time,Description\nRespoke,38,40,About an hour. Best done once per year", "£38.00"),
        ("Job,Price,Time,Buffer\nRespoke,38,40,10 min", "£38.00"),
        ("Price list (valid from 01/03/2027)\nJob,Price,Time\nRespoke,38,40", "£38.00"),
        ("Job,Price,Time,Unit\nRespoke,38,40,per hour", "price on request (£38.00 per hour)"),
        ("Job,Price from ex VAT,Time\nRespoke,38,40", "from £38.00 ex VAT"),
        ("Job,Price,Time,Notes\nRespoke,38,40,From £38 depending on wear", "from £38.00"),
        ("Job,Price,Time\nRespoke,£38/each,40", "£38.00 each"),
        ("Job,Labour,Parts,Time\nRespoke,38,12,40", "£38.00 plus parts"),
        ("Job,Price,Time\nRespoke,38*,40\n* parts not included,,", "£38.00 plus parts"),
        ("Job,Price,Time\nRespoke,38,40\n* parts not included,,", "£38.00"),
        ("All prices exclude VAT\nJob,Price,Time\nRespoke,38,40", "£38.00 ex VAT"),
        ("Prices from 1 March\nJob,Price,Time\nRespoke,38,40", "£38.00"),
        ("Job,Price,Time\nWheels (plus parts),,\nRespoke,38,40", "£38.00 plus parts"),
        ("Job,Price,Time\nRespoke,38,40\nAll prices exclude VAT and parts", "£38.00 ex VAT plus parts"),
        ("Job,Price,Time\nRespoke,38,40\nParts and VAT are extra", "£38.00 ex VAT plus parts"),
        ("Job,Price,Time,Part no\nRespoke,38,40,20417", "£38.00"),
        ("Job,Price,Unit,Time\nRespoke,38,hour,40", "price on request (£38.00 per hour)"),
        ("Job,Price,Time,Description\nRespoke,0,40,Free estimate", "£0.00"),
        ("Job,2027 price,Time\nRespoke,38,40", "£38.00"),
        ("Product/Service,Description,Price,Minutes\nRespoke,One spoke,38,40", "£38.00"),
        ("SERVICENAME,UNITPRICE,Minutes,Drying time,Retail\nRespoke,38,40,25,50", "£38.00"),
        ("What,How much,How long\nRespoke,£38,40 min", "£38.00"),
    ],
)
def test_a_price_keeps_its_meaning_wherever_that_is_written(text, price):
    assert listed(text, "GBP") == [f"Respoke | {price} | 40"]


def test_the_exports_of_tills_and_web_shops_need_no_editing():
    assert listed(QUICKBOOKS) == ["Fork service | $95.00 | 75"]
    assert listed(SHOPIFY) == ["Bleed (Front) | $32.00 | 25", "Bleed (Rear) | $36.00 | 35"]
    assert listed(SQUARE) == ["Box a bike | $48.00 | 50", "Custom work | price on request | 60"]
    assert [contents(each).rows[0].description for each in (QUICKBOOKS, SHOPIFY)] == ["Seals and oil", "Fresh fluid"]
    assert contents(SQUARE).findings.notes == ["Skipped row 4, “Old offer”: it is not on sale."]


def test_a_variation_shares_its_products_category_and_status():
    found = contents(
        "Title,Category,Published,Option1 Value,Variant Price,Status\n"
        "Bleed,Brakes,true,Front,32,active\n,,,Rear,36,\nRespray,Frames,true,Matt,300,draft\n,,,Gloss,320,"
    )
    assert [(row.name, row.category) for row in found.rows] == [("Bleed (Front)", "Brakes"), ("Bleed (Rear)", "Brakes")]
    assert len(found.findings.notes) == 2


def test_a_woocommerce_draft_is_not_on_sale():
    assert listed("Name,Published,Regular price\nBleed,1,32\nRespray,-1,300") == ["Bleed | $32.00 | None"]


def test_a_merged_cell_belongs_to_each_of_its_rows():
    rows = sheet(["Group", "Job", "Price"], ["Brakes", "Bleed", 32], ["", "Pads", 9], ["", "Wash", 12])
    assert [row.category for row in contents(xlsx(rows, merged="A2:A3")).rows] == ["Brakes", "Brakes", None]


def test_minutes_under_a_heading_in_another_language_are_asked_for():
    text = "Leistung;Preis;Dauer\nInspektion;59,90;60"
    assert question(text, columns={"price": "Preis"}) == ("minutes", ["Dauer", ""])
    assert listed(text, columns={"price": "Preis", "minutes": "Dauer"}) == ["Inspektion | $59.90 | 60"]


def test_sections_become_categories_and_every_other_row_that_is_left_out_is_named():
    found = contents(
        "Spring list\nid,Job,Price,Time\n,WHEELS,,\ntotal,Total rebuild,90,60\n,Forks:,Price,Time\nsum,Seals,40,30\n"
        "Total,,130,90\nid,Job,Price,Time\n,Ask about our club.,,\n"
    )
    assert [(row.id, row.category) for row in found.rows] == [("total", "WHEELS"), ("sum", "Forks")]
    skipped = [note.split("“")[1].split("”")[0] for note in found.findings.notes if note.startswith("Skipped")]
    assert skipped == ["Spring list", "Total", "id", "Ask about our club."]


@pytest.mark.parametrize(
    ("header", "asked", "price"),
    [
        ("Price ex VAT,With VAT price", "Price ex VAT", "$40.00 ex VAT"),
        ("Net price,Inc. tax", "Inc. tax", "$48.00"),
        ("Price,New price", "New price", "$48.00"),
        ("Cost,Total", "Total", "$48.00"),
        ("Netto,Brutto", "Brutto", "$48.00"),
    ],
)
def test_two_columns_that_could_be_the_price_are_put_to_the_owner(header, asked, price):
    text = f"Job,{header},Minutes\nRespoke,40,48,1h\n"
    assert question(text) == ("price", header.split(","))
    assert listed(text, columns={"price": asked.upper()}) == [f"Respoke | {price} | 60"]


def test_what_the_shop_pays_never_stands_in_for_an_empty_price():
    assert question("Job,Price,Cost,Minutes\nRespoke,,12,40") == ("price", ["Cost", "Price"])


@pytest.mark.parametrize(("answer", "minutes"), [("minutes", [20, 4]), ("mixed", [20, 240]), ("hours", [1200, 240])])
def test_a_small_bare_number_could_be_hours(answer, minutes):
    text = "Job,Price,Duration\nTube,9,20\nRebuild,260,4\n"
    assert question(text)[0] == "unit"
    assert [row.minutes for row in contents(text, unit=answer).rows] == minutes


def test_a_rate_beside_hours_is_never_taken_for_the_jobs_price_unasked():
    text = "Job,Rate,Hours\nRebuild,70,2.5\n"
    assert question(text)[0] == "rate"
    assert listed(text, rate="job") == ["Rebuild | $70.00 | 150"]
    assert listed(text, rate="hour") == ["Rebuild | price on request ($70.00 per hour) | 150"]


@pytest.mark.parametrize(
    ("cell", "price"),
    [
        (Shown(65 / 1.2, '"$"#,##0.00'), "$54.17"),
        (Shown(65 / 1.2, "0"), "$54.00"),
        (Shown(49.5, "0", formula="45*1.1"), "$50.00"),
        (Shown(49.5, "0"), "$49.50"),
        (Shown(49.5, '_("$"* #,##0.00_);_("$"* \\(#,##0.00\\)'), "$49.50"),
        (Shown(45, '"from "[$$-409]0'), "from $45.00"),
    ],
)
def test_a_workbook_is_read_as_it_is_displayed(cell, price):
    data = xlsx(sheet(["Job", "Price", "Time"], ["Respoke", cell, Shown(1.5, '0.0" h"')]))
    assert listed(data) == [f"Respoke | {price} | 90"]


@pytest.mark.parametrize("number_format", ["[$€-407]#,##0.00", "\\£0.00", '0.00\\ "CHF"'])
def test_a_cell_formatted_in_another_currency_is_put_to_the_owner(number_format):
    data = xlsx(sheet(["Job", "Price", "Minutes"], ["Respoke", Shown(38, number_format), 40]))
    assert question(data) == ("currency", ["USD"])
    assert listed(data, currency="USD") == ["Respoke | $38.00 | 40"]


def test_a_sheet_that_is_left_out_is_named():
    data = xlsx(sheet(["To do"]), sheet(["Job", "Price"], ["Respoke", 38]))
    assert contents(data).findings.notes == ["Skipped the sheet “Sheet1”."]


def test_all_faults_come_at_once_with_the_headings_that_were_found():
    findings = unsettled("Job,Price,Time,Bay\nA,cheap,ages,1\nB,5,15,2\n,5,15,3\nC,5,15,4,5\nD,5,2,6")
    assert sorted(fault.split(":")[0] for fault in findings.faults) == ["Row 2", "Row 2", "Row 4", "Row 5"]
    assert (findings.headings, len(findings.questions)) == (["Job", "Price", "Time", "Bay"], 1)
