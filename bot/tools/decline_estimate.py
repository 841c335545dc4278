from bot.slack.blocks import notice
from bot.tools._base import Outcome, Tool, Visit
from shop import bookings, catalog, estimates


class DeclineEstimate(Tool):
    """Turn down the work or parts that a mechanic added."""

    button_only = True
    writes = True

    booking_id: str
    estimate: str

    async def run(self, visit: Visit) -> Outcome:
        booking = await bookings.own(visit.tx, visit.customer, self.booking_id)
        await estimates.answer(visit.tx, booking, self.estimate, accept=False)
        quote = booking.plan.quote
        total = catalog.say_price(visit.tx.setup, quote)
        text = f"Understood. We’ll do only {quote.work}, for {total}."
        if booking.estimates:
            text = f"Understood, we’ll leave that out. Agreed so far: {quote.work}, for {total}."
        return Outcome({"estimate": "declined"}, notice(text))
