from contextlib import suppress

from bot.cards import wording
from bot.tools._base import Outcome, Tool, Visit
from bot.tools._booking import AboutBookings, BookingTool
from bot.tools._retry import at_another_time
from bot.tools.confirm import Confirm
from shop import requests
from shop.errors import Refusal
from shop.requests import Request


class AcceptOffer(AboutBookings):
    """Take the other time that staff offered in place of the one asked for."""

    rule = "Counts as approved by whoever made the offer, if the work and the price are still what they saw."
    button_only = True
    writes = True

    request_id: str

    async def resolve(self, visit: Visit) -> Tool:
        """A new price is not booked unseen. If it needs staff, the card that says so shows it."""
        # `run` meets the same refusal, and answers it.
        with suppress(Refusal):
            call = await self._offered(visit)
            preview, shown = await call.preview(visit), (await visit.tx.need(Request, self.request_id)).proposal.quote
            if shown and not preview.needs_staff and preview.facts["Total"] != wording.price(visit.tx.setup, shown):
                return Confirm.of(call, changed=True)
        return self

    async def run(self, visit: Visit) -> Outcome:
        return await (await self._offered(visit)).run(visit)

    async def alternatives(self, visit: Visit) -> Outcome | None:
        return await (await self._offered(visit)).alternatives(visit)

    async def _offered(self, visit: Visit) -> BookingTool:
        for request in await requests.offers_for(visit.tx, visit.customer):
            if request.id == self.request_id and (call := await at_another_time(visit.tx, request, request.offer)):
                return call
        raise Refusal("That offer is no longer open.")
