"""What a file holds, for when nobody said."""

from shop.files import limits
from shop.files.decoding import decode
from shop.files.layouts import ORDERS, SERVICES, SHOPIFY
from shop.files.rows import Kind
from shop.files.table import layout_of


def kind_of(filename: str, data: bytes) -> Kind:
    """A table is known by its header, not its name. Anything else is refused with the columns it lacks."""
    limits.check_size(data)
    if filename.lower().endswith((".ics", ".ical")) or "BEGIN:VCALENDAR" in decode(data[:200]).upper():
        return "closures"
    return "services" if layout_of(data, SHOPIFY, ORDERS, SERVICES) is SERVICES else "orders"
