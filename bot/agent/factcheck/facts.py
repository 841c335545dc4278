"""What the shop knows, against which a reply is checked. Datetimes are the shop's wall clock."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime

from bot.agent.factcheck.services import PriceList


@dataclass(frozen=True)
class BookingFact:
    id: str
    status: str
    start: datetime
    minutes: int
    services: tuple[str, ...]
    total: int
    moved: bool = False
    change_waiting: datetime | None = None  # the start of a move or change that awaits staff


@dataclass(frozen=True)
class RefundFact:
    id: str
    status: str
    order_id: str
    amount: int


@dataclass(frozen=True)
class Facts:
    """The customer's words are left out on purpose: their saying a price does not make it true."""

    currency: str
    now: datetime
    prices: PriceList
    discount_percent: int
    hours: Mapping[int, Sequence[tuple[int, int]]]  # weekday (Monday 0) to spans, in minutes after midnight
    offered: Sequence[datetime]  # free starts that this thread's tool results returned
    bookings: Sequence[BookingFact]
    refunds: Sequence[RefundFact]
    amounts: Collection[int]  # order totals, what is left to refund, quotes
    limits: Collection[int]  # above these, staff must approve
    with_staff: bool  # a card about this customer is open in the staff channel
    knows_cancelled_order: bool  # a tool in this thread has read one
    estimate_open: bool = False
    tier_discounts: Collection[int] = ()  # the percentage off in each of the shop's tiers
    notes: str = ""  # the owner's own text; its amounts and times are supported
