from bot.cards import choices, wording
from bot.conversation.memory import remember
from bot.slack.blocks import notice
from bot.tools._base import Label, Outcome, Visit
from bot.tools._booking import AboutBookings
from shop import catalog, customers


class LookupService(AboutBookings):
    """Search the catalog for services and this customer's prices. With no query, list it."""

    answers = ("price",)

    query: Label | None = None

    async def run(self, visit: Visit) -> Outcome:
        setup, customer = visit.tx.setup, await customers.get(visit.tx, visit.customer)
        matches = catalog.search(setup, self.query or "")
        services = (matches or list(setup.services.values()))[: choices.SERVICES_PER_CARD]
        quotes = [catalog.quote(setup, [service.id], customer.tier) for service in services]
        if named := catalog.named_in(setup, self.query or ""):
            visit.thread.services = named
        remember(visit.thread.amounts, *(quote.total for quote in quotes if quote.discount))
        listed = [
            {
                "id": service.id,
                "name": service.name,
                "price": wording.price(setup, quote),
                "minutes": service.minutes,
            }
            for service, quote in zip(services, quotes, strict=True)
        ]
        more = len(matches or setup.services) > len(services)
        card = choices.prices(setup, customer, services, next_page=int(more and not matches))
        if self.query and not matches:
            apology = "No service goes by that name. This is what we do:"
            return Outcome({"note": apology, "services": listed}, card.after(notice(apology)))
        return Outcome({"services": listed} | ({"more": "narrow the query"} if more else {}), card)
