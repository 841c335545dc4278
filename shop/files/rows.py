"""What the readers find in a file. Amounts are in minor units."""

from datetime import date, datetime
from typing import Literal, NamedTuple

from pydantic import BaseModel

from shop.customers import Bike
from shop.errors import Refusal
from shop.language.prices import Price

Kind = Literal["services", "orders", "customers", "closures"]


class Choices(BaseModel):
    """What the owner has said of a file: its kind, a field's heading (empty for none), and answers by topic."""

    kind: Kind | None = None
    columns: dict[str, str] = {}
    answers: dict[str, str] = {}


class Question(BaseModel):
    topic: str
    text: str
    # Each answer, with its label. Where the topic is a field, the answers are headings.
    options: dict[str, str]
    is_column: bool = False


class Findings(BaseModel):
    """How a file was understood. `columns` has each field's heading, or an empty one."""

    kind: Kind = "closures"
    header_key: str = ""
    headings: list[str] = []
    columns: dict[str, str] = {}
    notes: list[str] = []
    faults: list[str] = []
    questions: list[Question] = []


class Unsettled(Refusal):
    """The file has faults, or raises questions."""

    def __init__(self, findings: Findings) -> None:
        super().__init__("\n".join([*findings.faults, *(question.text for question in findings.questions)]))
        self.findings = findings


class ServiceRow(NamedTuple):
    """`None` means that the file does not say, so what the shop already knows should stand."""

    id: str
    name: str
    price: Price
    minutes: int | None
    plus_parts: bool | None
    description: str | None
    category: str | None
    # What an import that read other columns would have called it.
    other_names: tuple[str, ...] = ()


class OrderRow(NamedTuple):
    id: str
    # A Slack user id, an e-mail address, or empty.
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
    # If several columns could hold its id: each heading with its cell, and the one in use first.
    ids: tuple[tuple[str, str], ...] = ()


class CustomerRow(NamedTuple):
    id: str
    name: str
    email: str
    phone: str
    tier: str
    bikes: list[Bike]


class ClosureRow(NamedTuple):
    """Naive wall-clock times in the shop's zone. `end` is exclusive."""

    start: datetime
    end: datetime
    reason: str
    # Which event made it, and how often that event has been rescheduled.
    event: str = ""
    sequence: int = 0
