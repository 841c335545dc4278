"""A conversation's ticket: what it is about, and how pressing."""

from typing import Literal, get_args

from pydantic import BaseModel, Field

from bot.conversation.memory import LIFETIME
from shop.storage.record import Record

Category = Literal["repair", "order", "refund", "billing", "safety", "complaint", "other"]
Priority = Literal["low", "normal", "high", "urgent"]

# As a model is told.
CATEGORIES = (
    "repair: prices, times, bookings, moves and ordinary faults. order: a purchase's progress. "
    "refund: wants money back. billing: says they were wrongly charged. "
    "safety: the bike may be dangerous, as with weak brakes, a crack, crash damage or a hot battery. "
    "complaint: is unhappy with the shop. other: anything else."
)
FOR_STAFF: dict[Category, Priority] = {"safety": "urgent", "billing": "high", "complaint": "high"}


class Triage(BaseModel):
    category: Category
    priority: Priority
    summary: str = Field(description="One line, in English")

    @classmethod
    def of(cls, category: Category, summary: str = "") -> "Triage":
        return Triage(category=category, priority=FOR_STAFF.get(category, "normal"), summary=summary)


class Ticket(Record, Triage):
    kind = "ticket"
    lifetime = LIFETIME


def most_pressing(*priorities: str) -> str:
    return max(priorities, key=get_args(Priority).index)
