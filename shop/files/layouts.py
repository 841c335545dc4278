"""The fields of each kind of table, in the order in which they claim their columns."""

from collections.abc import Callable
from typing import NamedTuple

from shop.customers import email_in, id_in
from shop.files.rows import Kind
from shop.language import money
from shop.language.columns import displayed, is_clock, is_date, is_duration, is_price, zone_in

Test = Callable[[str], object]


class Field(NamedTuple):
    # Patterns for the words of a heading, best first. Rivals that match the same one are put to the owner.
    headings: tuple[str, ...] = ()
    # A heading that counts only if the cells below it fit.
    hint: str = "(?!)"
    never: str = "(?!)"
    fits: Test = bool
    # Cells that show what they are under any heading.
    evident: Test | None = None


def _is_our_id(cell: str) -> bool:
    """W10023 is a till's number."""
    return bool(id_in(cell)) and not cell[1:].isdigit()


_CURRENCY = Field(
    (r"^currency( code)?$", "currency"), never="converted", fits=money.is_currency, evident=money.is_currency
)
_EMAIL = Field(
    (r"^(customer )?e ?mail( address)?$", r"\be ?mail(?! (sent|status|subscr|market))"),
    never="staff|seller|employee|market",
    fits=email_in,
    evident=email_in,
)
_NOT_CHARGED = r"trade|wholesale|purchase|\bold\b|previous|member|compare|cost (price|per)|^(parts?|tax|vat)\b"
_TIME = r"\b(min(ute)?s?|h(ou)?rs?|duration|time)\b"

LAYOUTS: dict[Kind, dict[str, Field]] = {
    "services": {
        "id": Field((r"^(service )?id$", r"^(service |item )?code$", r"\bsku$")),
        "currency": _CURRENCY,
        "plus_parts": Field((r"^(plus parts|parts extra)$",)),
        "price_note": Field((r"^price note$",)),
        "price_to": Field(hint=r"^(price )?(up )?to$|^max\w* price$|^price max", fits=is_price),
        "minutes": Field(
            (_TIME,),
            never=r"price|charge|rate|cost|fee|\bper\b|lead|turnaround|buffer|created|updated|quantity",
            fits=is_duration,
            evident=lambda cell: is_duration(cell) and not is_price(displayed(cell)),
        ),
        "price": Field(
            (
                r"\bprices?\b|retail|\b(inc|ex)\w* (vat|tax|gst)",
                r"\b(rate|fee|charge|amount|cost|total|labou?r|from)\b",
            ),
            never=rf"{_NOT_CHARGED}|hourly|per h|note|type|updated",
            fits=is_price,
            evident=lambda cell: is_price(cell) and money.currency_in(displayed(cell), "USD"),
        ),
        "variation": Field((r"^(variation|variant)( name)?$|^option 1 value$",)),
        "category": Field((r"^(service )?(category|categories|section|group)$", r"^(product|reporting) category$")),
        "name": Field(
            (r"^((service|item|product|job|repair) )*name$", r"^(service|repair|job)s?$", "^title$", r"^items?$"),
            hint=r"^(product|service|repair|job|work|task|description)",
            evident=lambda cell: not is_price(cell) and not is_duration(cell),
        ),
        "description": Field((r"^(description|details)$", r"description|^body"), never="purchase|seo"),
        "archived": Field((r"^archived$",)),
        "active": Field(hint=r"^(status|active|published)$"),
    },
    "orders": {
        "order_id": Field(
            (
                r"\border (number|no|num|nr|ref|reference|name|code)$",
                r"^order( id)?$|^((invoice|receipt|sale|ticket) )?(number|no|num|ref|reference)$|^(display|public) id$",
                r"^(transaction|invoice|receipt|sale) id$|^invoice$",
                "^id$",
            )
        ),
        "currency": _CURRENCY,
        "email": _EMAIL,
        "customer": Field(
            (r"^slack( user)? id$", "^customer$"), "^customer id$", fits=lambda cell: _is_our_id(cell) or email_in(cell)
        ),
        "refunded": Field(
            ("refund",), never=r"reason|note|policy|refundable|converted|quantity|items|\b(date|at|id)\b", fits=is_price
        ),
        "total": Field(
            (r"^(order|grand|invoice) total|^total( amount| collected| price| paid)?$", r"^total\b", r"\bamount\b"),
            hint=r"total|gross|sales|\bprice\b",
            never=r"^(total )?(tax|vat|discount|ship|fee|weight|items|quantity)|total (tax|ship|disc)|converted|due",
            fits=is_price,
        ),
        "fulfilment": Field((r"^(fulfill?ment|shipping status|fulfill?ment status)$",)),
        "status": Field(
            (r"(payment|financial) status", "^status$", "^order status$", r"^\w+ status$|^state$"),
            hint=r"^(is )?paid$",
            fits=lambda cell: not is_price(cell) and not is_date(cell),
            never="deliver|dispute|card|cvc",
        ),
        # Where there is a payment status too, this one still tells of cancellations and refunds.
        "order_status": Field(("^order status$", "^status$")),
        "cancelled": Field((r"cancel|\bvoid",), never="reason|note|policy|fee"),
        "time": Field(hint=r"\btime\b", fits=is_clock),
        "zone": Field(hint="zone", fits=zone_in),
        "date": Field(
            (r"^date$|(order|purchase|sale|invoice) date|placed|ordered", "created", r"paid (at|on)|\bdate"),
            hint="time",
            never=r"ship|deliver|due|pick|updat|modif|birth|refund|\bby\b",
            fits=is_date,
        ),
        "quantity": Field(hint=r"\b(quantity|qty)$"),
        "items": Field(
            (
                r"^(line ?)?items?( name)?$",
                r"^products?( name| service)?$",
                "^description$",
                "^(?!customer).*description$",
            )
        ),
    },
    "customers": {
        "id": Field((r"^slack( user)? id$",), r"^(customer )?id$|^customer$", fits=_is_our_id),
        "email": _EMAIL,
        "phone": Field((r"^(phone|telephone|tel)( number)?$", "mobile|cell", "phone")),
        "first_name": Field((r"^(first|given) ?name$",)),
        "last_name": Field((r"^(last |family |sur)name$",)),
        "name": Field((r"^((full|customer|client|contact|display) )*name$", r"^(customer|client|owner)$")),
        "tier": Field(("^tier$",)),
        "bike": Field((r"^(bike|bicycle)s?( name| label| \d)?$",)),
        "make": Field((r"^(bike )?(make|brand)$",)),
        "model": Field((r"^(bike )?model$",)),
        "bike_notes": Field((r"^bike notes?$",)),
    },
}
# A file needs one field of each group.
REQUIRED: dict[Kind, list[tuple[str, ...]]] = {
    "services": [("name",), ("price",)],
    "orders": [("order_id",), ("total",)],
    "customers": [("name", "first_name", "last_name", "id", "email")],
}
