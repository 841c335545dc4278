"""Checks a model's prose against the shop's records before it is posted.

`reading` makes one pass over the reply. `text` cuts it into plain sentences and clauses, in which `services`,
`figures` and `moments` mark each service, amount and time. Five checks then run, and the first objection is returned:

- `claims` finds what is said to have happened, by a listed phrase or else by `grammar`. It drops what `hedges`
  shows to be a question, condition or denial, and asks `records` for a booking or refund that bears out the rest.
- `errands` holds "I've asked a mechanic", "your order is cancelled" and the like against the records.
- `amounts` holds each amount against those that `reckoning` derives from the records.
- `discounts` holds percentages and gifts against the customer's tier.
- `times` holds each time against free starts, bookings and opening hours.

The words that these checks look for are in `vocabulary`. To teach them a new phrase, add it there.
"""

from bot.agent.factcheck.amounts import unsupported_amounts
from bot.agent.factcheck.claims import unsupported_claims
from bot.agent.factcheck.discounts import unsupported_discounts
from bot.agent.factcheck.errands import unsupported_errands
from bot.agent.factcheck.facts import BookingFact, Facts, RefundFact
from bot.agent.factcheck.reading import read
from bot.agent.factcheck.services import PriceList
from bot.agent.factcheck.times import unsupported_times

__all__ = ["BookingFact", "Facts", "PriceList", "RefundFact", "unsupported"]


def unsupported(reply: str, facts: Facts) -> str | None:
    """One sentence, addressed to the model, naming what the records do not support; None if nothing."""
    sentences = read(reply, facts)
    for check in (
        unsupported_claims,
        unsupported_errands,
        unsupported_amounts,
        unsupported_discounts,
        unsupported_times,
    ):
        for correction in check(sentences, facts):
            return correction
    return None
