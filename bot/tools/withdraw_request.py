from bot.cards.announce import shown_in
from bot.slack.blocks import notice
from bot.tools._base import Outcome, Preview, Tool, Visit
from bot.tools._booking import AboutBookings
from shop import approvals, requests
from shop.errors import Refusal
from shop.requests import Request


class WithdrawRequest(AboutBookings):
    """Withdraw a booking, change or refund that still waits for staff."""

    writes = True

    request_id: str | None = None

    async def resolve(self, visit: Visit) -> Tool:
        return WithdrawRequest(request_id=(await self._request(visit)).id)

    async def preview(self, visit: Visit) -> Preview:
        request = await self._request(visit)
        secret = visit.place.shared and shown_in(request).key != visit.place.key
        return Preview("Withdrawal", {"Request": request.id} if secret else request.proposal.facts)

    async def run(self, visit: Visit) -> Outcome:
        request = await self._request(visit)
        await approvals.close(visit.tx, request, "withdrawn", by=visit.customer)
        if shown_in(request).key != visit.place.key:
            await visit.tell(notice("That request is withdrawn."))
        return Outcome({"status": "withdrawn", "id": request.proposal.subject}, told=True)

    async def _request(self, visit: Visit) -> Request:
        wanted = (self.request_id or "").strip().upper()
        waiting = await requests.open_for(visit.tx, visit.customer)
        match [request for request in waiting if wanted in ("", request.id, request.proposal.subject)]:
            case []:
                raise Refusal("That request is no longer waiting for staff, so there is nothing to withdraw.")
            case [request]:
                return request
        raise Refusal("You have several requests waiting. Which one do you mean?")
