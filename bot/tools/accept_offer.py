from bot.tools._base import Outcome, Visit
from bot.tools._booking import AboutBookings, BookingTool
from bot.tools._retry import at_another_time
from shop.errors import Refusal
from shop.requests import Request


class AcceptOffer(AboutBookings):
    """Take the other time that staff offered in place of the one asked for."""

    rule = "Counts as approved by whoever made the offer, if the work and the price are still what they saw."
    button_only = True
    writes = True

    request_id: str

    async def run(self, visit: Visit) -> Outcome:
        request, call = await self._offered(visit)
        request.offer_taken = True
        visit.tx.put(request)
        proposal = await call.propose(visit)
        if proposal.quote == request.proposal.quote:
            return await call.carry_out(visit, proposal.subject, approved_by=request.decided_by)
        return await call.submit(visit, proposal)

    async def alternatives(self, visit: Visit) -> Outcome | None:
        _, call = await self._offered(visit)
        return await call.alternatives(visit)

    async def _offered(self, visit: Visit) -> tuple[Request, BookingTool]:
        request = await visit.tx.get(Request, self.request_id)
        if request and request.customer == visit.customer and request.offer:
            still_open = not request.offer_taken and visit.tx.now < request.expires
            if still_open and (call := await at_another_time(visit.tx, request, request.offer)):
                return request, call
        raise Refusal("That offer is no longer open.")
