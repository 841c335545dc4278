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
        """A make and a name that the customer has just typed need no second look."""
        typed = all(is_quoted(words, visit.said) for words in self.model_dump(exclude_none=True).values())
        return None if typed and self.make else await super().preview(visit)

    async def run(self, visit: Visit) -> Outcome:
        if not (label := self.label or self.make):
            raise Refusal("A bike needs a label.")
        described = Bike(**self.model_dump(exclude_none=True) | {"label": label})
        bike = await customers.remember_bike(visit.tx, visit.customer, described)
        return Outcome({"saved": str(bike)}, notice(f"I’ve saved your bike: {bike}."))
