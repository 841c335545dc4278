from pydantic import NonNegativeInt

from bot.cards import priced
from bot.slack.blocks import Card
from bot.slack.text import escape
from bot.tools._base import Label, Outcome, Tool, Visit
from shop import calendar, catalog, customers, hours


class ChooseService(Tool):
    """Page through the catalog, to start a booking, add to one, or say what a chosen time is for."""

    button_only = True

    chosen: list[str] = []
    slot_id: str = ""
    bike_label: Label = ""
    category: str = ""
    page: NonNegativeInt = 0

    async def run(self, visit: Visit) -> Outcome:
        setup, customer = visit.tx.setup, await customers.get(visit.tx, visit.customer)
        question = "What does your bike need?"
        if self.chosen:
            question = f"What shall I add to {escape(catalog.quote(setup, self.chosen, customer.tier).work)}?"
        elif self.slot_id:
            question = f"What shall I book for {hours.say_when(calendar.slot_start(setup, self.slot_id))}?"
        card = await priced.show(visit.tx, customer, priced.PriceList(**self.model_dump()))
        return Outcome({"shown": "the catalog"}, card.after(Card(question)))
