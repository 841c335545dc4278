"""Finds claims that staff were fetched, an order cancelled or an estimate accepted: each leaves someone waiting."""

from collections.abc import Iterator

from bot.agent.factcheck.facts import Facts
from bot.agent.factcheck.hedges import is_hedged
from bot.agent.factcheck.reading import Sentence
from bot.agent.factcheck.vocabulary.errands import ESTIMATE_ACCEPTED, OF_A_REQUEST, ORDER_CANCELLED, STAFF_FETCHED
from bot.agent.factcheck.vocabulary.hedges import LEADING_CONDITION


def unsupported_errands(sentences: list[Sentence], facts: Facts) -> Iterator[str]:
    untrue = []
    if not facts.with_staff:
        untrue.append((STAFF_FETCHED, "nothing has gone to staff. To fetch them, call ask_for_person"))
    if not facts.knows_cancelled_order:
        untrue.append((ORDER_CANCELLED, "the records show no cancelled order, and only staff can cancel one"))
    if facts.estimate_open:
        untrue.append((ESTIMATE_ACCEPTED, "only its Accept button accepts an estimate. list_bookings shows it"))
    for sentence in sentences:
        for clause in sentence.clauses:
            if LEADING_CONDITION.opens(clause.text):
                break
            for phrases, truth in untrue:
                if phrases is STAFF_FETCHED and OF_A_REQUEST.found_in(sentence.text):
                    continue
                if (words := phrases.found_in(clause.text)) and not is_hedged(words, sentence):
                    yield f'You wrote "{words[0]}", but {truth}.'
