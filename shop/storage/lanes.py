"""Lanes: queues whose entries are worked strictly in order, by one process at a time.

A process holds a lane on a lease that it keeps renewing. An entry leaves its lane only in the commit that
stores its effects, and that commit is refused once the lease has passed to another process.
"""

import secrets
import time
from dataclasses import dataclass, field

# How long a dead process's threads wait for another.
LEASE_SECONDS = 6


class LeaseLost(Exception):
    """Another process has taken the lane, and will do this entry's work."""


@dataclass(eq=False)
class Lease:
    lane: str
    owner: str
    entry: str | None
    # When Redis was last asked for it. The answer may have waited out a freeze.
    renewed: float
    # An earlier attempt at this entry may have had effects outside Redis.
    retried: bool = False
    failed_sends: int = 0
    failed_searches: int = 0
    # What the commit that granted the lease read for its first entry.
    reads: dict[str, bytes | None] = field(default_factory=dict)

    @property
    def entry_id(self) -> str:
        return (self.entry or "").partition(" ")[0]

    def take_reads(self) -> dict[str, bytes | None]:
        """They are fresh only once."""
        reads, self.reads = self.reads, {}
        return reads

    def advance(self, entry: str | None) -> None:
        self.entry, self.retried, self.reads = entry, False, {}
        self.failed_sends = self.failed_searches = 0

    def check(self) -> None:
        """Stops a process that was frozen from acting on a lease that has run out."""
        if time.monotonic() - self.renewed > LEASE_SECONDS:
            raise LeaseLost


def unique_id() -> str:
    return f"{int(time.time())}-{secrets.token_hex(5)}"


def timer(task: str, id: str) -> str:
    """Names a timer after the task that it starts, so setting it again moves it."""
    return f'{task} {{"id":"{id}"}}'


def created_at(unique: str) -> int:
    return int(unique.partition("-")[0])
