"""What the readers find in a file. Amounts are in minor units."""

from datetime import date, datetime
from typing import Literal, NamedTuple

Kind = Literal["services", "orders", "closures"]


class ServiceRow(NamedTuple):
    """`None` means that the file has no such column, so what the shop already knows should stand."""

    id: str
    name: str
    price: int
    minutes: int
    plus_parts: bool | None
    description: str | None


class OrderRow(NamedTuple):
    """`customer` is a Slack user id, an e-mail address, or empty for a Shopify order without one."""

    id: str
    customer: str
    total: int
    currency: str
    status: str
    placed: date | None
    refunded: int
    # None if the file has no column that would say so.
    cancelled: bool | None
    fulfilment: str
    items: str


class ClosureRow(NamedTuple):
    """Naive wall-clock times in the shop's zone. `end` is exclusive."""

    start: datetime
    end: datetime
    reason: str
    # Which event made it, and how often that event has been rescheduled.
    event: str = ""
    sequence: int = 0
