"""Recognises a claim by the shape of its sentence, when no listed phrase names what happened."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from bot.agent.factcheck.reading import Clause, Sentence
from bot.agent.factcheck.text import NEARBY, Span
from bot.agent.factcheck.vocabulary import grammar as words
from bot.agent.factcheck.vocabulary.claims import Claim

_VERB_TO_OBJECT = 30  # characters

Found = tuple[Claim, re.Match[str]]


@dataclass(slots=True)
class _Thing(Span):
    """A booking, refund or payment, by its place in its clause, and what is claimed if something befell it."""

    claim: Claim


def outcomes(clause: Clause) -> Iterator[Found]:
    things = _things(clause)
    yield from _done_to(things, clause)
    yield from _done_by_someone(things, clause)


def tells_a_fixture(reply: list[Sentence]) -> bool:
    """Whether the reply gives one time as settled, with no verb to say so: "Tune-up, Tuesday 09:00 ✅"."""
    moments = [moment for sentence in reply for clause in sentence.clauses for moment in clause.moments]
    if sum(bool(moment.minutes) and not moment.closes_range for moment in moments) != 1:
        return False
    text = " ".join(sentence.text for sentence in reply)
    asks = text.count("?") > len(list(words.COURTESY.all_in(text)))
    return bool(words.FIXTURE.found_in(text)) and not asks and not words.STILL_OPEN.found_in(text)


def _things(clause: Clause) -> list[_Thing]:
    """Nouns such as "the refund", and services that are the customer's own: "your tune-up"."""
    nouns = [_Thing(*found.span(), claim) for claim, noun in words.THINGS.items() for found in noun.all_in(clause.text)]
    services = [
        _Thing(mention.start - clause.start, mention.end - clause.start, Claim.SETTLED)
        for mention in clause.mentions
        if mention.certain and clause.leading_to(mention).endswith("your ")
    ]
    return sorted(nouns + services, key=lambda thing: thing.start)


def _done_to(things: list[_Thing], clause: Clause) -> Iterator[Found]:
    """As in "Your appointment has been enshrined"."""
    for thing in things:
        found = words.WAS_DONE.opens(clause.text, thing.end)
        if found and words.PARTICULAR.closes(clause.text[max(0, thing.start - NEARBY) : thing.start]):
            yield thing.claim, found


def _done_by_someone(things: list[_Thing], clause: Clause) -> Iterator[Found]:
    """As in "We squared your refund", or "I've wangled you Tuesday at 9"."""
    if not (things or clause.moments) or not (verb := words.SOMEONE_ACTED.found_in(clause.text)):
        return
    if objects := [thing for thing in things if 0 < thing.start - verb.end() < _VERB_TO_OBJECT]:
        yield objects[0].claim, verb
    elif any(moment.minutes or clause.mentions for moment in clause.moments):
        yield Claim.SETTLED, verb
