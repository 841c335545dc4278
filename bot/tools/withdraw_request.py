from bot.tools._base import Outcome, Tool, Visit
from shop import approvals, requests
from shop.errors import Refusal


class WithdrawRequest(Tool):
    """Withdraw a booking, change or refund that still waits for staff."""

    writes = True
    answers = ("cancel",)

    request_id: str | None = None

    async def run(self, visit: Visit) -> Outcome:
        wanted = (self.request_id or "").strip().upper()
        waiting = await requests.open_for(visit.tx, visit.customer)
        match [request for request in waiting if wanted in ("", request.id, request.proposal.subject)]:
            case []:
                raise Refusal("That request is no longer waiting for staff, so there is nothing to withdraw.")
            case [request]:
                await approvals.close(visit.tx, request, "withdrawn", by=visit.customer)
                return Outcome({"status": "withdrawn", "request_id": request.id}, told=True)
        raise Refusal("You have several requests waiting. Which one do you mean?")
