from bot.cards import choices
from bot.tools._base import Outcome, Tool, Visit
from shop import hours, rota


class ShowFacts(Tool):
    """Show the shop's opening hours, address, warranty and all its other facts."""

    cards_only = True

    async def run(self, visit: Visit) -> Outcome:
        setup = visit.tx.setup
        facts = {"Hours": hours.say_hours(setup), "Closed": "; ".join(rota.coming_closures(setup, visit.tx.local))}
        facts |= {name.capitalize(): fact for name, fact in setup.facts.items()}
        return Outcome({"shown": "the shop’s facts"}, choices.facts(visit.customer, facts))
