"""Requests: the record of something that waits for staff, and the rules for deciding it."""

from datetime import datetime
from typing import Any, Literal

from pydantic import BaseModel

from shop import customers, events, hours
from shop.audit import DESK
from shop.catalog import Quote
from shop.errors import Refusal
from shop.storage import keys, lanes
from shop.storage.record import Record, new_id
from shop.storage.tx import Tx

MOST_OPEN_REQUESTS = 10

# A request is "approved" from the press until its call has run, and "done" or "failed" after.
Status = Literal["waiting", "approved", "done", "failed", "rejected", "expired", "withdrawn", "replaced"]


class Proposal(BaseModel):
    """Exactly what would happen, as staff are shown it."""

    title: str
    summary: str
    facts: dict[str, str]
    # Why staff must decide, or None if they need not.
    why: str | None = None
    # The booking or refund that holds the slot or the money meanwhile.
    subject: str = ""
    amount: int = 0
    # For a booking: the time that is held, and the work.
    starts: datetime | None = None
    quote: Quote | None = None
    # It would change a booking that stands either way.
    amends: bool = False

    @property
    def is_estimate(self) -> bool:
        return self.amends and not self.starts

    @property
    def holds_bench_time(self) -> bool:
        """Its subject is a booking, new or changed. Another tool's request may have a start, or name a booking, too."""
        return bool(self.starts and self.quote)


class PausedCall(BaseModel):
    id: str
    tool: str
    arguments: dict[str, Any]
    # The customer asked for more in the same breath, which may hang on the outcome.
    more_asked: bool = False
    # Its details are for the customer alone, even if others can read where they asked.
    private: bool = False


class Request(Record):
    kind = "request"

    customer: str
    origin: str
    call: PausedCall
    proposal: Proposal
    status: Status = "waiting"
    priority: str = "normal"
    opened: datetime
    expires: datetime
    nudged: bool = False
    decided_by: str | None = None
    note: str = ""
    # Another start that staff would take instead. It lapses at `expires`.
    offer: datetime | None = None
    # The start that the customer then booked for the job, whether or not it is the one offered.
    booked_instead: datetime | None = None
    # Why the time that it holds can no longer be kept. It cannot be approved meanwhile.
    obstacle: str = ""

    @property
    def is_open(self) -> bool:
        return self.status in ("waiting", "approved")

    @property
    def timer(self) -> str:
        return lanes.timer("RequestDue", self.id)


async def open_request(tx: Tx, customer_id: str, origin: str, call: PausedCall, proposal: Proposal) -> Request:
    customer = await customers.get(tx, customer_id)
    if len(customer.open_requests) >= MOST_OPEN_REQUESTS:
        raise Refusal(f"You have {MOST_OPEN_REQUESTS} requests with staff already. Please wait for those.")
    now = tx.local
    expires = hours.after_opening_hours(tx.setup, now, tx.setup.request_hours)
    nudge = hours.after_opening_hours(tx.setup, now, tx.setup.request_hours / 2)
    if proposal.starts and now < proposal.starts < expires:
        expires = proposal.starts
        nudge = min(nudge, now + (expires - now) / 2)
    request = Request(
        id=new_id("Q"),
        customer=customer_id,
        origin=origin,
        call=call,
        proposal=proposal,
        opened=tx.now,
        expires=expires.replace(tzinfo=tx.setup.zone),
    )
    customer.open_requests.append(request.id)
    tx.put(customer)
    tx.put(request)
    tx.wake(request.timer, nudge)
    tx.do("SADD", keys.WAITING_REQUESTS, request.id)
    tx.do("RPUSH", keys.history(customer_id), request.id)
    amount = tx.setup.show(proposal.amount) if proposal.amount else ""
    tx.audit(customer_id, "request.opened", request.id, f"{proposal.subject} {amount}".strip())
    tx.emit(events.RequestOpened(request.id))
    return request


async def set_status(tx: Tx, request: Request, status: Status, by: str = DESK) -> None:
    if request.status == "waiting":
        tx.unwake(request.timer)
        tx.do("SREM", keys.WAITING_REQUESTS, request.id)
        tx.count(f"requests_{status}")
    request.status = status
    tx.put(request)
    if not request.is_open:
        customer = await customers.get(tx, request.customer)
        customer.open_requests.remove(request.id)
        tx.put(customer)
        tx.emit(events.RequestEnded(request.id))
    tx.audit(by, f"request.{status}", request.id, request.proposal.subject)


async def open_for(tx: Tx, customer_id: str) -> list[Request]:
    return await tx.many(Request, (await customers.get(tx, customer_id)).open_requests)


async def offers_for(tx: Tx, customer_id: str) -> list[Request]:
    """Declined requests whose other time can still be taken."""
    offered = await tx.many(Request, (await customers.get(tx, customer_id)).offers)
    return [request for request in offered if _in_time(tx, request)]


async def offer_stands(tx: Tx, request: Request) -> bool:
    if request.booked_instead or not _in_time(tx, request):
        return False
    return request.id in (await customers.get(tx, request.customer)).offers


async def make_offer(tx: Tx, request: Request, start: datetime) -> None:
    customer = await customers.get(tx, request.customer)
    customer.offers = [*(each.id for each in await offers_for(tx, customer.id)), request.id]
    tx.put(customer)
    lapses = hours.after_opening_hours(tx.setup, tx.local, tx.setup.request_hours)
    request.offer, request.expires = start, lapses.replace(tzinfo=tx.setup.zone)


async def end_offers(tx: Tx, customer_id: str, subject: str) -> None:
    """Takes back the other times offered for a booking that can no longer move."""
    customer = await customers.get(tx, customer_id)
    for request in await tx.many(Request, customer.offers):
        if request.proposal.subject == subject:
            customer.offers.remove(request.id)
            tx.put(customer)


async def void(tx: Tx, customer_id: str, subject: str, status: Status, by: str, *, estimates_too: bool = False) -> None:
    """Ends any request about a subject that has changed, so that nobody can approve a stale card."""
    for request in await open_for(tx, customer_id):
        if request.proposal.subject == subject and (estimates_too or not request.proposal.is_estimate):
            await set_status(tx, request, status, by)
            # The caller is changing the booking, and sees to its bench time and its estimates.
            if not (request.proposal.holds_bench_time or request.proposal.is_estimate):
                tx.emit(events.HoldFreed(request.id))


async def waiting(tx: Tx) -> list[Request]:
    requests = await tx.many(Request, await tx.members(keys.WAITING_REQUESTS), guard=False)
    return sorted(requests, key=lambda request: request.expires)


def _in_time(tx: Tx, request: Request) -> bool:
    return bool(request.offer and tx.is_before(min(request.offer.replace(tzinfo=tx.setup.zone), request.expires)))
