"""Finds claims that staff have been fetched or an order cancelled, either of which leaves a customer waiting."""

from collections.abc import Iterator

from bot.agent.factcheck.facts import Facts
from bot.agent.factcheck.hedges import is_hedged
from bot.agent.factcheck.reading import Sentence
from bot.agent.factcheck.vocabulary.errands import ORDER_CANCELLED, STAFF_FETCHED
from bot.agent.factcheck.vocabulary.hedges import LEADING_CONDITION


def unsupported_errands(sentences: list[Sentence], facts: Facts) -> Iterator[str]:
    untrue = []
    if not facts.with_staff:
        untrue.append((STAFF_FETCHED, "nothing has gone to staff. To fetch them, call ask_for_person"))
    if not facts.knows_cancelled_order:
        untrue.append((ORDER_CANCELLED, "the records show no cancelled order, and only staff can cancel one"))
    for sentence in sentences:
        for clause in sentence.clauses:
            if LEADING_CONDITION.opens(clause.text):
                break
            for phrases, truth in untrue:
                if (words := phrases.found_in(clause.text)) and not is_hedged(words, sentence):
                    yield f'You wrote "{words[0]}", but {truth}.'
