"""The order exports of tills and web shops give the right values, or one question."""

from datetime import date

import pytest

from tests.shop.files.kit import contents, question
from tests.shop.files.workbooks import Shown, sheet, xlsx

ANA = "ana@example.org"
DAY = date(2026, 11, 14)
EXPORTS = {
    "WooCommerce": (
        "Order Number,Order Status,Order Date,Email (Billing),Order Subtotal Amount,Order Total Amount,"
        f"Order Total Tax Amount\n77,Completed,2026-11-14 09:15,{ANA},40,42,2",
        ("77", ANA, 42_00, "USD", "paid", DAY, 0),
    ),
    "an internal id beside the number": (
        f"order_id,order_number,status,order_total,customer_email\n90210,77,wc-completed,42.00,{ANA}",
        ("77", ANA, 42_00, "USD", "paid", None, 0),
    ),
    "QuickBooks": (
        f"Invoice No.,Customer,Email,Invoice Date,Due Date,Amount,Open Balance,Status\n"
        f"77,Ana Ruiz,{ANA},11/14/2026,12/14/2026,42.00,0.00,Paid\nTOTAL,,,,,42.00,0.00,\nAccrual basis,,,,,,,",
        ("77", ANA, 42_00, "USD", "paid", DAY, 0),
    ),
    "Stripe, in UTC": (
        "id,Created date (UTC),Amount,Amount Refunded,Currency,Converted Amount,Converted Currency,Status,"
        f"Refunded date (UTC),Customer Email\nch_9,2026-11-15 02:00:00,42.00,2.00,eur,45.10,usd,Paid,2026-11-20,{ANA}",
        ("ch_9", ANA, 42_00, "EUR", "paid", DAY, 2_00),
    ),
    "Square, with a refund's own row": (
        "Date,Time,Time Zone,Gross Sales,Net Sales,Partial Refunds,Total Collected,Transaction ID,Event Type,"
        "Customer ID,Refund Reason,Transaction Status\n"
        "2026-11-14,17:40:02,Central Time (US & Canada),$40.00,$40.00,$0.00,$42.00,Zx9,Payment,K44,,Complete\n"
        "2026-11-16,09:00:00,Central Time (US & Canada),$0.00,$0.00,-$5.00,-$5.00,Zx9,Refund,K44,Scuffed,Complete",
        ("Zx9", "", 42_00, "USD", "paid", DAY, 5_00),
    ),
    "a currency under any heading": (
        f"Order,Email,Total,Status,Valuta\n77,{ANA},5200,paid,JPY",
        ("77", ANA, 5200, "JPY", "paid", None, 0),
    ),
    "a currency's sign in a column": (
        f"Order,Email,Total,Paid,Cur.\n77,{ANA},5200,yes,¥",
        ("77", ANA, 5200, "JPY", "paid", None, 0),
    ),
    "a cell formatted in yen": (
        xlsx(sheet(["Order", "Email", "Total", "Status"], [77, ANA, Shown(5200, "[$¥-411]#,##0"), "paid"])),
        ("77", ANA, 5200, "JPY", "paid", None, 0),
    ),
    "a zone's short name": (
        f"Order,Email,Total,Status,Date (CET)\n77,{ANA},42,paid,2026-11-15 01:00",
        ("77", ANA, 42_00, "USD", "paid", DAY, 0),
    ),
    "a date that lost its format, in UTC": (
        f"Order,Email,Total,Status,Date (UTC)\n77,{ANA},42,paid,46341.1",
        ("77", ANA, 42_00, "USD", "paid", DAY, 0),
    ),
    "headings run together, row numbers and a count of the orders": (
        "#,ORDERID,CUSTOMERID,TOTAL,STATUS,ORDERDATE\n1,77,U0123456789,42,paid,2026-11-14\nTotal,1 order,,42,,",
        ("77", "U0123456789", 42_00, "USD", "paid", DAY, 0),
    ),
    "a time in a column of its own": (
        f"Order,Email,Total,Status,Date,Time (GMT+1)\nsum,{ANA},42,paid,2026-11-15,3:00 AM",
        ("sum", ANA, 42_00, "USD", "paid", DAY, 0),
    ),
}


@pytest.mark.parametrize("name", EXPORTS)
def test_an_export_needs_no_editing(name):
    data, order = EXPORTS[name]
    assert [row[:7] for row in contents(data).rows] == [order]


def test_an_order_with_no_e_mail_address_is_imported_and_named():
    found = contents(f"Order,Customer,Email,Total,Status\n77,Ana,{ANA},42,paid\n78,Walk-in,,6,paid")
    assert [row.customer for row in found.rows] == [ANA, ""]
    assert found.findings.notes == ["Orders with no e-mail address, for staff to link (1): 78"]


def items(heading, first, second):
    return f"Order,Email,{heading},Status,Qty,Product\n77,{ANA},{first},paid,1,Pump\n77,{ANA},{second},paid,2,Light"


def test_one_row_for_each_item_makes_one_order():
    [order] = contents(items("Order total", 42, 42)).rows
    assert (order.total, order.items) == (42_00, "Pump, 2 × Light")


@pytest.mark.parametrize("file", [("Total", 30, 12), ("Amount", 21, 21)])
def test_amounts_that_may_be_each_items_own_are_added_only_when_the_owner_says_so(file):
    assert question(items(*file)) == ("totals", ["add", "repeated"])
    assert contents(items(*file), totals="add").rows[0].total == 42_00


@pytest.mark.parametrize(
    ("text", "topic", "answer", "last"),
    [
        (f"Order,Email,Total\n77,{ANA},42", "status", "paid", ("77", ANA, 42_00, "USD", "paid", None)),
        ("Order,Customer,Total,Status\n77,Ana,42,paid", "customers", "none", ("77", "", 42_00, "USD", "paid", None)),
        (
            f"Order,Email,Total,Status,Date\n77,{ANA},42,paid,03/04/2026",
            *("dates", "day-first", ("77", ANA, 42_00, "USD", "paid", date(2026, 4, 3))),
        ),
        (
            f"Order,Email,Total,Status\n77,{ANA},42,paid\n60,{ANA},(5.00),paid",
            *("refunds", "skip", ("77", ANA, 42_00, "USD", "paid", None)),
        ),
    ],
)
def test_what_the_file_does_not_say_is_asked(text, topic, answer, last):
    asked, answers = question(text)
    assert (asked, answer in answers) == (topic, True)
    assert contents(text, **{topic: answer}).rows[-1][:6] == last


def test_an_orders_later_rows_may_leave_out_what_its_first_says():
    text = f"Invoice No,Email,Status,Item,Item Amount\n77,{ANA},Refunded,Pump,30\n77,,,Light,12"
    [order] = contents(text, totals="add").rows
    assert (order.customer, order.total, order.refunded, order.items) == (ANA, 42_00, 42_00, "Pump, Light")


def test_what_is_left_after_refunds_is_never_taken_for_a_refund():
    text = f"Order,Email,Total,Status,Net after refunds\n77,{ANA},42,paid,42"
    assert question(text) == ("refunded", ["Net after refunds", ""])
    assert contents(text, columns={"refunded": ""}).rows[0].refunded == 0


def test_a_date_under_a_heading_in_another_language_is_asked_for():
    text = f"Nummer;E-Mail;Betrag;Status;Datum\nB-77;{ANA};42,00;paid;14.11.2026"
    columns = {"order_id": "Nummer", "total": "Betrag"}
    assert question(text, "orders", columns=columns) == ("date", ["Datum", ""])
    assert contents(text, "orders", columns=columns | {"date": "Datum"}).rows[0].placed == DAY


def test_two_numbers_that_a_customer_might_know_are_put_to_the_owner():
    text = f"Order ID,Receipt #,Email,Total,Status\n90210,77,{ANA},42,paid"
    assert question(text) == ("order_id", ["Order ID", "Receipt #"])


@pytest.mark.parametrize("word", ["Yen", "euros", "Swiss franc", "dólares", "Franken", "zł"])
def test_a_currency_in_words_under_any_heading_is_asked_about(word):
    assert question(f"Order,Email,Total,Status,Moneda\n77,{ANA},5200,paid,{word}") == ("currency", ["Moneda", ""])
    assert question(f"Job,Price,Minutes,Währung\nRespoke,38,40,{word}") == ("currency", ["Währung", ""])


def test_the_column_that_the_owner_names_gives_the_currency():
    [order] = contents(f"Order,Email,Total,Status,Moneda\n77,{ANA},5200,paid,Yen", columns={"currency": "Moneda"}).rows
    assert (order.total, order.currency) == (5200, "JPY")


def test_dates_under_one_foreign_heading_are_asked_about_and_postcodes_are_not():
    text = f"Order,Email,Total,Status,Zip,Fecha\n77,{ANA},42,paid,60601,2026-11-14"
    assert question(text) == ("date", ["Fecha", ""])


@pytest.mark.parametrize(
    ("cells", "day"),
    [
        ([[Shown(46341, "yyyy-mm-dd hh:mm")]], 14),
        ([[Shown(46341, "yyyy-mm-dd")], [Shown(46341.1, "yyyy-mm-dd")]], 14),
        ([[46341], [46341.1]], 14),
        ([[Shown(46341, "yyyy-mm-dd")]], 15),
        ([[Shown(46341, "yyyy-mm-dd hh:mm"), "18:30"]], 15),
    ],
    ids=["shown", "among hidden times", "unformatted", "a plain date", "beside its time"],
)
def test_midnight_in_a_workbook_is_a_time_like_any_other(cells, day):
    rows = ([number, ANA, 42, "paid", *each] for number, each in enumerate(cells, 77))
    data = xlsx(sheet(["Order", "Email", "Total", "Status", "Date (UTC)", "Time"], *rows))
    assert contents(data).rows[0].placed == date(2026, 11, day)


@pytest.mark.parametrize("heading", ["Date (PST)", "Created, Pacific Time", "Order date PT"])
def test_a_zone_that_a_heading_names_loosely_is_asked_about(heading):
    text = f'Order,Email,Total,Status,"{heading}"\n77,{ANA},42,paid,2026-11-13 23:30'
    assert question(text)[0] == "zone"
    assert contents(text, zone="America/Los_Angeles").rows[0].placed == DAY
    assert contents(text.removesuffix(" 23:30")).rows[0].placed == date(2026, 11, 13)


@pytest.mark.parametrize("heading", ["Returned", "Amount credited", "Reimbursed", "Erstattet", "Reembolso"])
def test_money_that_went_back_under_another_word_is_asked_about(heading):
    assert question(f"Order,Email,Total,Status,Tax,{heading}\n77,{ANA},42,paid,2,10") == ("refunded", [heading, ""])
