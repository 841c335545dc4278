"""Tells a claim from the same words in a question, offer, condition, denial or general remark."""

import re

from bot.agent.factcheck.reading import Sentence
from bot.agent.factcheck.text import NEARBY
from bot.agent.factcheck.vocabulary import hedges as words


def is_plain_statement(clause: str) -> bool:
    return not (clause.endswith("?") or words.NEGATION.found_in(clause) or words.NOT_YET.found_in(clause))


def is_hedged(claim: re.Match[str], sentence: Sentence) -> bool:
    """Whether the clause in which these words were found stops short of asserting them."""
    before = claim.string[max(0, claim.start() - NEARBY) : claim.start()]
    after = claim.string[claim.end() : claim.end() + NEARBY]
    return (
        _is_asked(claim.string, after, sentence)
        or _is_of_the_calendar(claim[0], before, after)
        or _is_hedged_before(claim[0], before)
        or bool(words.WITHIN_A_CLAIM.found_in(claim[0]) and not words.PROMISE.opens(claim[0]))
        or bool(words.DESCRIBED.opens(after) or words.TRAILING_CONDITION.found_in(after))
    )


def _is_asked(clause: str, after: str, sentence: Sentence) -> bool:
    """As in "Have you booked?", but not "You're booked, anything else?"."""
    if sentence.text.endswith("?") and words.QUESTION.opens(clause):
        return True
    return clause.endswith("?") and not any(pause in after for pause in ",—–")


def _is_of_the_calendar(claim: str, before: str, after: str) -> bool:
    """As in "Monday is fully booked"."""
    return claim in ("booked", "reserved") and bool(
        words.BEFORE_A_FULL_CALENDAR.closes(before) or words.AFTER_A_FULL_CALENDAR.opens(after)
    )


def _is_hedged_before(claim: str, before: str) -> bool:
    """As in "It isn't booked", but not "I'd like to confirm that it's booked"."""
    before = before[max((preamble.end() for preamble in words.PREAMBLE.all_in(before)), default=0) :]
    hedges = words.NEGATION, words.NOT_YET, words.HEARSAY
    return any(hedge.found_in(before) for hedge in hedges) or bool(words.IN_GENERAL.found_in(before + claim))
