"""Checks promises of a discount, or of work for nothing."""

import re
from collections.abc import Iterator
from functools import lru_cache

from bot.agent.factcheck.facts import Facts
from bot.agent.factcheck.figures import NUMBER_WORDS
from bot.agent.factcheck.reading import Clause, Sentence
from bot.agent.factcheck.text import plain
from bot.agent.factcheck.vocabulary import money as words
from bot.agent.factcheck.vocabulary.hedges import NEGATION

# "10%", "twenty-five percent"
_PERCENT = re.compile(r"\b(?<!\d\.)(\d{1,3}|[a-z]{3,9}(?:-five)?) ?(?:%|per ?cent\b|por ciento|prozent|pour cent)")
_DENIAL_WITHIN = 25  # characters, as in "20% off is not possible"


def unsupported_discounts(sentences: list[Sentence], facts: Facts) -> Iterator[str]:
    percent = facts.discount_percent
    actual = f"this customer's discount is {percent}%" if percent else "this customer has no discount"
    about_a_change = any("cancel" in sentence.text or "moved" in sentence.text for sentence in sentences)
    for sentence in sentences:
        for clause in sentence.clauses:
            for offer in (*_false_discounts(clause, sentence, facts), *_false_gifts(clause, about_a_change, facts)):
                before, after = clause.text[: offer.start()], clause.text[offer.end() :]
                if not NEGATION.found_in(before) and " not " not in after[:_DENIAL_WITHIN]:
                    yield f'The records do not support "{offer[0].strip()}": {actual}.'


def is_about_members_at_large(clause: Clause, sentence: Sentence) -> bool:
    """As in "Members get 10% off", which is true whoever asks."""
    if words.IF_A_MEMBER.found_in(sentence.text):
        return True
    texts = clause.text, sentence.text
    return any(words.MEMBERS.found_in(text) and not words.THIS_CUSTOMER.found_in(text) for text in texts)


def _false_discounts(clause: Clause, sentence: Sentence, facts: Facts) -> Iterator[re.Match[str]]:
    text = clause.text
    if _PERCENT.search(text) and words.DISCOUNT.found_in(sentence.text):
        allowed = {facts.discount_percent, *_percents_in(facts.notes)}
        allowed.update(facts.tier_discounts if is_about_members_at_large(clause, sentence) else ())
        yield from (found for found in _PERCENT.finditer(text) if _percent(found) not in allowed)
    if facts.discount_percent != 50:
        yield from words.HALF_PRICE.all_in(text)
    if not facts.discount_percent and "if " not in text and "?" not in text:
        yield from words.DISCOUNT_GIVEN.all_in(text)


def _false_gifts(clause: Clause, about_a_change: bool, facts: Facts) -> Iterator[re.Match[str]]:
    said_of_work = (words.IS_FREE.opens(clause.text, mention.end - clause.start) for mention in clause.mentions)
    gift = words.GIFT.found_in(clause.text) or next(filter(None, said_of_work), None)
    if gift and not _may_be_free(clause, about_a_change, facts):
        yield gift


def _may_be_free(clause: Clause, about_a_change: bool, facts: Facts) -> bool:
    if facts.discount_percent == 100 or words.NEVER_CHARGED.found_in(clause.text):
        return True
    if prices := [price for mention in clause.mentions if mention.certain for price in mention.prices.values()]:
        return 0 in prices
    return about_a_change or 0 in facts.prices.amounts or _offers_a_gift(facts.notes)


def _percent(found: re.Match[str]) -> int:
    return int(found[1]) if found[1].isdigit() else sum(NUMBER_WORDS.get(word, 0) for word in found[1].split("-"))


@lru_cache(maxsize=8)
def _percents_in(notes: str) -> frozenset[int]:
    return frozenset(map(_percent, _PERCENT.finditer(plain(notes))))


@lru_cache(maxsize=8)
def _offers_a_gift(notes: str) -> bool:
    text = plain(notes)
    return "free" in text or bool(words.GIFT.found_in(text))
