from bot.slack.blocks import notice
from bot.tools._base import Label, Outcome, Tool, Visit
from shop import customers
from shop.customers import Bike
from shop.errors import Refusal


class RememberBike(Tool):
    """Save or update one of the customer's bikes, under what they call it."""

    writes = True

    label: Label
    make: Label | None = None
    model: Label | None = None
    notes: Label | None = None

    async def run(self, visit: Visit) -> Outcome:
        if not self.label:
            raise Refusal("A bike needs a label.")
        bike = await customers.remember_bike(visit.tx, visit.customer, Bike(**self.model_dump(exclude_none=True)))
        return Outcome({"saved": str(bike)}, notice(f"I’ve saved your bike: {bike}."))
