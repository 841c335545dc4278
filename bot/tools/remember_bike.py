from bot.slack.blocks import notice
from bot.tools._arguments import is_quoted
from bot.tools._base import Label, Outcome, Preview, Tool, Visit
from shop import customers
from shop.customers import Bike
from shop.errors import Refusal


class RememberBike(Tool):
    """Save a bike whose make they tell you, under what they call it."""

    writes = True
    extra_arguments = ("notes",)

    label: Label | None = None
    make: Label | None = None
    model: Label | None = None
    notes: Label | None = None

    async def preview(self, visit: Visit) -> Preview | None:
        """A new bike, in words that the customer has just typed, needs no second look."""
        typed = all(is_quoted(words, visit.said) for words in self.model_dump(exclude_none=True).values())
        is_new = not (await customers.get(visit.tx, visit.customer)).bike(self.label or self.make or "")
        return None if typed and self.make and is_new else await super().preview(visit)

    async def run(self, visit: Visit) -> Outcome:
        if not (label := self.label or self.make):
            raise Refusal("A bike needs a label.")
        described = Bike(**self.model_dump(exclude_none=True) | {"label": label})
        bike = await customers.remember_bike(visit.tx, visit.customer, described)
        return Outcome({"saved": str(bike)}, notice(f"I’ve saved your bike: {bike}."))
