"""What has happened in the shop that someone must hear of or act on. `bot/app/subscribers.py` lists who does."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Event:
    # Of the record that it happened to.
    id: str


class BookingConfirmed(Event):
    """A booking is made, or its time, work or price has changed."""


@dataclass(frozen=True)
class BookingCancelled(Event):
    by: str


class BookingDisplaced(Event):
    """The shop can no longer keep its time."""


@dataclass(frozen=True)
class JobAdvanced(Event):
    status: str


class MissedJobReopened(Event):
    """A no-show was undone."""


class EstimateSent(Event):
    """A mechanic has added work or parts."""


@dataclass(frozen=True)
class EstimateAnswered(Event):
    accepted: bool


@dataclass(frozen=True)
class EstimateWithdrawn(Event):
    work: str


@dataclass(frozen=True)
class WorkDropped(Event):
    """The customer has taken agreed work off a booking."""

    work: str


class BenchTimeAdded(Event):
    """A job goes on at another time than its appointment."""


@dataclass(frozen=True)
class BenchTimeLacking(Event):
    why: str


class RequestOpened(Event):
    """Something waits for staff."""


class RequestNudged(Event):
    """Half of its time has gone with no decision."""


class RequestStranded(Event):
    """The shop can no longer keep the time that it holds."""


class RequestEnded(Event):
    """It was carried out, or has come to nothing."""


class HoldFreed(Event):
    """A request has come to nothing, and whatever its tool held for it must be let go."""


class TierChanged(Event):
    """A customer has another discount."""


@dataclass(frozen=True)
class CustomerForgotten(Event):
    # The orders that were theirs, each with its owner until now.
    orders: dict[str, str]


class RefundApproved(Event):
    """The shop owes it."""


class RefundPaid(Event):
    """Staff have sent the money."""
