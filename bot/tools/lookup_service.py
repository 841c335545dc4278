from pydantic.json_schema import SkipJsonSchema

from bot.cards import choices, priced, wording
from bot.slack.blocks import notice
from bot.tools._arguments import Search, ServiceId
from bot.tools._base import Outcome, Visit
from bot.tools._booking import AboutBookings
from shop import catalog, customers
from shop.setup import Service, Setup


class LookupService(AboutBookings):
    """Show what services cost, or those that may fix a fault."""

    service_ids: list[ServiceId] | None = None
    query: Search | None = None
    # From the stand-in: these are guesses, which no later message should build on.
    unsure: SkipJsonSchema[bool] = False

    async def run(self, visit: Visit) -> Outcome:
        setup, customer = visit.tx.setup, await customers.get(visit.tx, visit.customer)
        matches = self._matches(setup)
        services = (matches or list(setup.services.values()))[: choices.SERVICES_PER_CARD]
        quotes = [catalog.quote(setup, [service.id], customer.tier) for service in services]
        # A choice among several is the customer's to make.
        visit.thread.services = [services[0].id] if len(matches) == 1 and not self.unsure else []
        listed = [
            {"id": service.id, "name": service.name, "price": wording.price(setup, quote), "minutes": service.minutes}
            for service, quote in zip(services, quotes, strict=True)
        ]
        more = len(matches or setup.services) > len(services)
        shows = priced.Prices(service_ids=[service.id for service in services]) if matches else priced.PriceList()
        card = await priced.show(visit.tx, customer, shows)
        if self.query and not matches:
            apology = "No service goes by that name. This is what we do:"
            return Outcome({"note": apology, "services": listed}, card.after(notice(apology)))
        return Outcome({"services": listed} | ({"more": "narrow the query"} if more else {}), card)

    def _matches(self, setup: Setup) -> list[Service]:
        if self.service_ids:
            return [catalog.service(setup, id) for id in dict.fromkeys(self.service_ids)]
        return catalog.search(setup, self.query or "")
