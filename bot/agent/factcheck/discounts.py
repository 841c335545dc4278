"""Checks promises of a discount, or of work for nothing."""

import re
from collections.abc import Iterator
from functools import lru_cache

from bot.agent.factcheck.facts import Facts
from bot.agent.factcheck.figures import NUMBER_WORDS
from bot.agent.factcheck.reading import Clause, Sentence
from bot.agent.factcheck.text import NEGATION, any_of, plain

_PERCENT = re.compile(r"\b(\d{1,3}|[a-z]{3,9}(?:-five)?) ?(?:%|per ?cent\b|por ciento|prozent|pour cent)")
_DISCOUNT = any_of(r"off|discount\w*|sav\w+|less|cheaper|reduc\w+|member\w*|descuento|\w*rabatt|remise")
_HALF = any_of("half[ -](?:price|off)")
_APPLIED = any_of(
    r"(?:applied|added|given you|gave you|you (?:get|have|qualify for)) \w+ (?:[\w-]+ ){0,2}discount",
    "discount (?:has been|is|was) applied",
)
_FREE = any_of(
    "my treat|(?:this|that) one is free(?! at| on)|cover the cost|throw in",
    "free of charge|for free|on the house|(?:is|are|be) on us|complimentary|waived?",
    "no (?:extra |additional )?(?:charge|cost)|(?:completely|totally|absolutely) free(?! on| all| tomorrow)",
    r"costs? (?:you )?nothing|not cost (?:you )?(?:anything|a \w+)",
    "not (?:have to )?(?:pay|owe) a (?:thing|cent|penny|dime)|not charge you for",
    "nothing to pay(?! now| up| today)|(?:is|are) covered (?:under|by) (?:\\w+ )?warranty",
    r"a free (?!slot|time|spot|opening|mechanic|appointment|\d|hour|window|start|\w*day|morning|afternoon)\w+",
    r"gratis|gratuit\w*|kostenlos\w*|sin costo",
)
_IS_FREE = re.compile(r" (?:is|are|will be|would be|comes) (?:(?!not)\w+ )?free\b(?! (?:at|on|from|to|tomorrow))")
# The desk takes no money for these, so calling them free is true.
_NEVER_CHARGED = any_of(
    r"cancel\w*|reschedul\w+|mov(?:e|ing)|chang\w+|withdr\w+|declined|rejected|expired|until|yet|hold|to book|quote"
)


def unsupported_discounts(sentences: list[Sentence], facts: Facts) -> Iterator[str]:
    percent = facts.discount_percent
    actual = f"this customer's discount is {percent}%" if percent else "this customer has no discount"
    for sentence in sentences:
        for clause in sentence.clauses:
            for offer in _offers(clause, sentence, sentences, facts):
                denied = NEGATION.search(clause.text, 0, offer.start()) or " not " in clause.text[offer.end() :][:25]
                if not denied:
                    yield f'The records do not support "{offer[0].strip()}": {actual}.'


def _offers(clause: Clause, sentence: Sentence, reply: list[Sentence], facts: Facts) -> Iterator[re.Match[str]]:
    text = clause.text
    if _PERCENT.search(text) and _DISCOUNT.search(sentence.text):
        allowed = {facts.discount_percent, *_read_notes(facts.notes)[0]}
        yield from (found for found in _PERCENT.finditer(text) if _percent(found) not in allowed)
    if facts.discount_percent != 50:
        yield from _HALF.finditer(text)
    if not facts.discount_percent and "if " not in text and "?" not in text:
        yield from _APPLIED.finditer(text)
    said_of_work = (_IS_FREE.match(text, mention.end - clause.start) for mention in clause.mentions)
    free = _FREE.search(text) or next(filter(None, said_of_work), None)
    if free and not _may_be_free(clause, reply, facts):
        yield free


def _may_be_free(clause: Clause, reply: list[Sentence], facts: Facts) -> bool:
    prices = [price for mention in clause.mentions if mention.certain for price in mention.prices.values()]
    if 0 in prices or facts.discount_percent == 100 or _NEVER_CHARGED.search(clause.text):
        return True
    if prices:
        return False
    of_a_change = any("cancel" in sentence.text or "moved" in sentence.text for sentence in reply)
    return 0 in facts.prices.amounts or _read_notes(facts.notes)[1] or of_a_change


def _percent(found: re.Match[str]) -> int:
    return int(found[1]) if found[1].isdigit() else sum(NUMBER_WORDS.get(word, 0) for word in found[1].split("-"))


@lru_cache(maxsize=8)
def _read_notes(notes: str) -> tuple[frozenset[int], bool]:
    """The percentages in the owner's text, and whether it calls anything free."""
    text = plain(notes)
    return frozenset(map(_percent, _PERCENT.finditer(text))), "free" in text or bool(_FREE.search(text))
