from bot.tools._base import Outcome, Visit
from bot.tools._booking import AboutBookings, BookingTool
from bot.tools._retry import at_another_time
from shop import requests
from shop.errors import Refusal


class AcceptOffer(AboutBookings):
    """Take the other time that staff offered in place of the one asked for."""

    rule = "Counts as approved by whoever made the offer, if the work and the price are still what they saw."
    button_only = True
    writes = True

    request_id: str

    async def run(self, visit: Visit) -> Outcome:
        return await (await self._offered(visit)).run(visit)

    async def alternatives(self, visit: Visit) -> Outcome | None:
        return await (await self._offered(visit)).alternatives(visit)

    async def _offered(self, visit: Visit) -> BookingTool:
        for request in await requests.offers_for(visit.tx, visit.customer):
            if request.id == self.request_id and (call := await at_another_time(visit.tx, request, request.offer)):
                return call
        raise Refusal("That offer is no longer open.")
