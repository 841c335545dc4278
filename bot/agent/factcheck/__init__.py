"""Checks a model's prose against the shop's records before it is posted."""

from bot.agent.factcheck.amounts import unsupported_amounts
from bot.agent.factcheck.claims import unsupported_claims
from bot.agent.factcheck.discounts import unsupported_discounts
from bot.agent.factcheck.facts import BookingFact, Facts, RefundFact
from bot.agent.factcheck.reading import read
from bot.agent.factcheck.services import PriceList
from bot.agent.factcheck.times import unsupported_times

__all__ = ["BookingFact", "Facts", "PriceList", "RefundFact", "unsupported"]


def unsupported(reply: str, facts: Facts) -> str | None:
    """One sentence, addressed to the model, naming what the records do not support; None if nothing."""
    sentences = read(reply, facts)
    for check in (unsupported_claims, unsupported_amounts, unsupported_discounts, unsupported_times):
        for correction in check(sentences, facts):
            return correction
    return None
