from bot.slack.blocks import notice
from bot.tools._base import Outcome, Tool, Visit
from shop import customers


class RecallBikes(Tool):
    """List the saved bikes, when the customer asks which you have."""

    # A small model takes it for remember_bike.
    routes = ("native",)

    async def run(self, visit: Visit) -> Outcome:
        bikes = (await customers.get(visit.tx, visit.customer)).bikes
        text = f"Your bikes: {', '.join(map(str, bikes))}." if bikes else "I have no bikes saved for you."
        hidden = {"notes"} if visit.place.shared else set()
        return Outcome(
            {"bikes": [bike.model_dump(exclude_defaults=True, exclude=hidden) for bike in bikes]}, notice(text)
        )
