"""Orders keep their owner, amount and refunds through an import."""

from datetime import date

import pytest

from shop.errors import Refusal
from shop.files.rows import OrderRow
from tests.shop.files.kit import contents
from tests.shop.files.workbooks import sheet, xlsx

SHOPIFY = """\
Name,Email,Financial Status,Fulfillment Status,Currency,Total,Created at,Lineitem quantity,Lineitem name,\
Cancelled at,Refunded Amount,Id
#1001,Zoe@Example.com,partially_refunded,fulfilled,EUR,120.50,2026-12-24 01:00:00 +0100,2,Tyre,,20.00,55
#1001,Zoe@Example.com,,,,,2026-12-24 01:00:00 +0100,1.0,Bell,,,
#1002,,paid,unfulfilled,JPY,900,2026-11-03 12:00:00 -0500,1,Tube,2026-11-04 12:00:00 -0500,0,56
"""


def read_orders(data):
    return contents(data, "orders").rows


def read(*rows, extra="date"):
    return read_orders("\n".join([f"order_id;customer;total;status;{extra}", *rows]).encode())


def test_four_columns_are_enough():
    data = xlsx(sheet(["Order ID", "Customer", "Total", "Status"], [1001, "u012abc", 120.5, "Paid"]))
    assert read_orders(data) == [OrderRow("1001", "U012ABC", 12050, "USD", "paid", None, 0, None, "", "")]


def test_shopify_line_items_make_one_order_dated_in_the_shops_zone():
    first, second = read_orders(SHOPIFY.encode())
    assert first[:5] == ("#1001", "zoe@example.com", 12050, "EUR", "partially_refunded")
    assert first[5:10] == (date(2026, 12, 23), 2000, False, "fulfilled", "2 × Tyre, Bell")
    assert (second.customer, second.total, second.cancelled) == ("", 900, True)


def test_a_trimmed_shopify_export_keeps_the_number_that_customers_know():
    data = b"Id,Name,Email,Financial Status,Total\n55,#1001,zoe@example.com,paid,5\n"
    assert read_orders(data)[0].id == "#1001"


def test_a_refunded_order_has_nothing_left_unless_an_amount_says_so():
    orders = read("1;U01;50;Refunded;", "2;U01;50;refunded;20", "3;U01;50;Canceled;N/A", extra="refunded")
    assert [(order.refunded, order.cancelled) for order in orders] == [(5000, None), (2000, None), (0, True)]


@pytest.mark.parametrize(
    ("other", "placed"), [("24/12/2026", date(2026, 2, 1)), ("12/24/26 3:05 PM", date(2026, 1, 2))]
)
def test_the_column_settles_day_and_month(other, placed):
    assert read("1;U01;5;paid;01/02/2026", f"2;U01;5;paid;{other}")[0].placed == placed


@pytest.mark.parametrize(("other", "total"), [("5,50", 125000), ("5.50", 125)])
def test_the_column_settles_the_decimal_mark(other, total):
    assert read("1;U01;1.250;paid", f"2;U01;{other};paid")[0].total == total


@pytest.mark.parametrize(
    ("rows", "extra", "cause"),
    [
        (["1;U01;5;paid;01/02/2026"], "date", "Row 2: .*ambiguous"),
        (["1;U01;5;paid;13/1/26", "2;U01;5;paid;1/13/26", "3;U01;5;paid;1/2/26"], "date", "Row 4: .*ambiguous"),
        (["1;U01;5;paid;2026-02-30"], "date", "Row 2: .*not a date"),
        (["1;Walter;5;paid"], "date", "Row 2: .*Slack user id"),
        (["1;WALTER;5;paid"], "date", "Row 2: .*Slack user id"),
        (["1;U01;-5;paid"], "date", "Row 2: .*negative"),
        (["1;U01;$5;paid;EUR"], "currency", "Row 2: .*must be in EUR"),
        (["1;U01;5;paid;6"], "refunded", "Row 2: .*more than"),
        (["A-1;U01;5;paid", "#a1;U02;5;paid"], "date", "Row 3: .*also in row 2"),
        (["5.12346E+12;U01;5;paid"], "date", "Row 2: .*rounded"),
    ],
)
def test_a_bad_row_is_named(rows, extra, cause):
    with pytest.raises(Refusal, match=cause):
        read(*rows, extra=extra)


def test_a_dropped_file_is_known_by_its_content():
    files = [SHOPIFY, xlsx(sheet(["Name", "Price"], ["Wash", 5])), "Name,Phone,Bike\nAna,555 0101,Brompton"]
    assert [contents(file).findings.kind for file in files] == ["orders", "services", "customers"]
    with pytest.raises(Refusal, match="neither CSV"):
        contents(b"\x89PNG\r\n\x1a\n\x00\x00")


@pytest.mark.parametrize(
    ("statuses", "read_as"),
    [
        ("Paid,Shipped", ("paid", 0, False)),
        ("Paid,Fully refunded", ("refunded", 4000, False)),
        ("Paid,Partially refunded", ("partially_refunded", 0, False)),
        ("Paid,wc-cancelled", ("cancelled", 0, True)),
        ("Paid,Chargeback", ("chargeback", 0, False)),
        ("Refunded,Cancelled", ("cancelled", 4000, True)),
        ("Refunded (partial),Completed", ("partially_refunded", 0, False)),
        ("Paid,Refunded in part", ("partially_refunded", 0, False)),
        ("Partially refunded,Refunded", ("refunded", 0, False)),
        ("To be refunded,Completed", ("to_be_refunded", 0, False)),
    ],
)
def test_both_statuses_count(statuses, read_as):
    data = f"Order ID,Email,Total,Payment Status,Order Status\n1,a@example.com,40,{statuses}"
    [order] = read_orders(data.encode())
    assert (order.status, order.refunded, bool(order.cancelled)) == read_as


def test_a_name_or_a_tills_number_does_not_take_the_order_from_its_e_mail_address():
    orders = read(*(f"{each};{each};5;paid;a@example.com" for each in ("UPTON", "W10023", "U012ABCDE")), extra="email")
    assert [order.customer for order in orders] == ["a@example.com", "a@example.com", "U012ABCDE"]
