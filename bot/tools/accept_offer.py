from bot import tools
from bot.tools._base import GuardedTool, Outcome, Tool, Visit
from shop import calendar
from shop.errors import Refusal
from shop.requests import Request


class AcceptOffer(Tool):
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
        if all(proposal.facts.get(fact) == request.proposal.facts.get(fact) for fact in ("Work", "Total")):
            return await call.carry_out(visit, proposal.subject, approved_by=request.decided_by)
        return await call.submit(visit, proposal)

    async def alternatives(self, visit: Visit) -> Outcome | None:
        _, call = await self._offered(visit)
        return await call.alternatives(visit)

    async def _offered(self, visit: Visit) -> tuple[Request, GuardedTool]:
        request = await visit.tx.get(Request, self.request_id)
        if not request or request.customer != visit.customer or not request.offer or request.offer_taken:
            raise Refusal("That offer is no longer open.")
        return request, tools.paused(request, slot_id=calendar.slot_id(request.offer))
