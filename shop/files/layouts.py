"""The fields of each kind of table, in the order in which they claim their columns."""

import re
from collections.abc import Callable
from typing import NamedTuple

from shop.customers import email_in, id_in
from shop.files.rows import Kind
from shop.language import money
from shop.language.columns import displayed, is_clock, is_date, is_duration, is_price, zone_in
from shop.language.figures import currencies_in

Test = Callable[[str], object]


class Field(NamedTuple):
    # Patterns for a whole heading, best first, with commas between. Columns that match the same one are rivals.
    headings: str = ""
    # More such patterns, which count only if the cells below fit.
    hints: str = ""
    # A pattern for any part of a heading that rules it out.
    never: str = "(?!)"
    fits: Test = bool
    # Cells that show what they are under any heading.
    evident: Test | None = None
    # A heading that is never taken for the field unasked, nor passed over.
    doubt: str = ""


def _is_our_id(cell: str) -> bool:
    """W10023 is a till's number."""
    return bool(id_in(cell)) and not re.fullmatch(r"W\d+", cell)


def _names_a_currency(cell: str) -> bool:
    return money.is_currency(cell) or bool(re.fullmatch(r"\D{,30}", cell) and currencies_in(f"1 {cell}", "USD"))


_CURRENCY = Field(
    "currency, .*currency.*", never="converted", fits=_names_a_currency, evident=money.is_currency, doubt=".*"
)
_EMAIL = Field(
    r"e mail, (customer )?e mail( address)?, .*\be mail.*",
    never="staff|seller|employee|market|sent|status|subscr",
    fits=email_in,
    evident=email_in,
)

LAYOUTS: dict[Kind, dict[str, Field]] = {
    "services": {
        "id": Field(r"id, service id, code, (service|item) code, sku, .*\bsku"),
        "currency": _CURRENCY,
        "plus_parts": Field("plus parts, parts extra"),
        "price_note": Field("price note"),
        "price_to": Field(hints=r"(price )?(up )?to|max\w* price|price max.*", fits=is_price),
        "minutes": Field(
            r"(minutes?|mins|h(ou)?rs?|duration)( in)?( min\w*| h\w*)?, min|time( in)?( min\w*| h\w*)?, "
            r".*\b(min(ute)?s?|h(ou)?rs?|duration|time)\b.*",
            never=r"price|charge|rate|cost|fee|\bper\b|lead|turnaround|buffer|created|updated|quantity",
            fits=is_duration,
            evident=lambda cell: is_duration(cell) and not is_price(displayed(cell)),
        ),
        "price": Field(
            r".*(prices?\b|\b(inc|ex)\w* (vat|tax|gst)).*, "
            r".*\b(retail|rate|fee|charge|amount|cost|total|labou?r|from)\b.*",
            never=r"trade|wholesale|purchase|\bold\b|previous|member|compare|cost (price|per)|^(parts?|tax|vat)\b"
            "|hourly|per h|note|type|updated",
            fits=is_price,
            evident=lambda cell: is_price(cell) and money.currency_in(displayed(cell), "USD"),
        ),
        "variation": Field("(variation|variant)( name)?, option 1 value"),
        "category": Field("(service )?category, categories, section, group, product category, reporting category"),
        "name": Field(
            "name, ((service|item|product|job|repair) )+name, services?, repairs?, jobs?, title, items?",
            hints="product( service)?, (product|service|repair|job|work|task|description).*",
            evident=lambda cell: not is_price(cell) and not is_duration(cell),
        ),
        "description": Field("description, details, .*description.*|body.*", never="purchase|seo"),
        "archived": Field("archived"),
        "active": Field(hints="active, status, published"),
    },
    "orders": {
        "order_id": Field(
            r".*\border (number|no|num|nr|ref|reference|name|code), "
            "order( id)?|(invoice|receipt|sale|ticket) (number|no|num|ref|reference)|(display|public) id, "
            "number|no|num|ref|reference, (transaction|invoice|receipt|sale) id|invoice, id"
        ),
        "currency": _CURRENCY,
        "email": _EMAIL,
        "customer": Field(
            "slack( user)? id, customer", "customer id", fits=lambda cell: _is_our_id(cell) or email_in(cell)
        ),
        "refunded": Field(
            "refunded, ((order|total|partial|amount) )?refund(s|ed)?( amount| total| value)?",
            doubt=r".*(refund|return(s|ed|\b)|credited|(paid|money) back|re[ie]mb|rembours|rimbors|erstatt|devol).*",
            never=r"reason|note|policy|refundable|converted|quantity|items|\b(date|at|id)\b",
            fits=is_price,
        ),
        "total": Field(
            "((order|grand|invoice) )?total( amount| inc.*)?, total (collected|price|paid), amount, "
            "(line|item) (total|amount)",
            fits=is_price,
        ),
        "fulfilment": Field("fulfill?ment, fulfill?ment status, shipping status"),
        "status": Field(
            r".*payment status, financial status, status, order status, \w+ status|state",
            hints="(is )?paid",
            never="deliver|dispute|card|cvc",
            fits=lambda cell: not is_price(cell) and not is_date(cell),
        ),
        # Where there is a payment status too, this one still tells of cancellations and refunds.
        "order_status": Field("order status, status"),
        "cancelled": Field(r"cancell?ed, cancell?ed at, .*(cancel|\bvoid).*", never="reason|note|policy|fee"),
        "time": Field(hints=r"time, .*\btime\b.*", fits=is_clock),
        "zone": Field(hints=".*zone.*", fits=zone_in),
        "date": Field(
            r"date, order date, .*((order|purchase|sale) date|placed).*, created at, .*(invoice date|ordered).*, "
            r".*created.*, paid (at|on), .*date.*",
            hints=".*time.*",
            never=r"ship|deliver|due|pick|updat|modif|birth|refund|\bby\b",
            # Five digits are a count of days only under a plain heading. Elsewhere they are a postcode or a sum.
            fits=lambda cell: is_date(cell) and not re.match(r"\d{5}\b", cell),
            doubt=".*",
        ),
        "quantity": Field(hints=r"quantity, qty, .*(quantity|qty)"),
        "items": Field(
            "items, (line )?item( name)?, products?( name| service)?, description, .*description", never="customer"
        ),
    },
    "customers": {
        "id": Field("slack( user)? id", "(customer )?id|customer", fits=_is_our_id),
        "email": _EMAIL,
        "phone": Field("(phone|telephone|tel)( number)?, .*(mobile|cell).*, .*phone.*"),
        "first_name": Field("(first|given) name"),
        "last_name": Field("(last|family|sur) name"),
        "name": Field("((full|customer|client|contact|display) )*name, customer|client|owner"),
        "tier": Field("tier"),
        "bike": Field(r"(bike|bicycle)s?( name| label| \d)?"),
        "make": Field("(bike )?(make|brand)"),
        "model": Field("(bike )?model"),
        "bike_notes": Field("bike notes?"),
    },
}
# A file needs one field of each group.
REQUIRED: dict[Kind, list[tuple[str, ...]]] = {
    "services": [("name",), ("price",)],
    "orders": [("order_id",), ("total",)],
    "customers": [("name", "first_name", "last_name", "id", "email")],
}
