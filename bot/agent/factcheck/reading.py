"""Reads a reply once into sentences and clauses, with the services, amounts and times that each names."""

from dataclasses import dataclass
from typing import TypeVar

from bot.agent.factcheck.facts import Facts
from bot.agent.factcheck.figures import Figure, figures_in
from bot.agent.factcheck.moments import Day, Moment, moments_in
from bot.agent.factcheck.services import Mention
from bot.agent.factcheck.text import NEARBY, Span, clauses_of, sentences_of
from bot.agent.factcheck.vocabulary.hedges import NEGATION

_S = TypeVar("_S", bound=Span)


@dataclass(slots=True)
class Clause(Span):
    """Its span, and those of its parts, count from the start of its sentence."""

    text: str
    mentions: list[Mention]
    figures: list[Figure]
    moments: list[Moment]

    def leading_to(self, part: Span) -> str:
        offset = part.start - self.start
        return self.text[max(0, offset - NEARBY) : offset]

    def following(self, part: Span) -> str:
        offset = part.end - self.start
        return self.text[offset : offset + NEARBY]


@dataclass(slots=True)
class Sentence:
    text: str
    clauses: list[Clause]
    mentions: list[Mention]
    figures: list[Figure]


def read(reply: str, facts: Facts) -> list[Sentence]:
    sentences = []
    days: list[Day] = []
    for text in sentences_of(reply):
        mentions = facts.prices.mentions(text)
        figures = figures_in(text, facts.currency, {mention.end for mention in mentions})
        moments = moments_in(text, facts.now.date(), days)
        if figures and moments:  # "priced at 20" is no time of day
            money = {at for figure in figures for at in range(figure.start, figure.end)}
            moments = [moment for moment in moments if moment.start not in money]
        clauses = [_clause(span, text, mentions, figures, moments) for span in clauses_of(text)]
        sentences.append(Sentence(text, clauses, mentions, figures))
        if moments:
            days = [] if NEGATION.found_in(text) else moments[-1].days
    return sentences


def _clause(span: Span, text: str, mentions: list[Mention], figures: list[Figure], moments: list[Moment]) -> Clause:
    parts = _within(span, mentions), _within(span, figures), _within(span, moments)
    return Clause(span.start, span.end, text[span.start : span.end], *parts)


def _within(span: Span, parts: list[_S]) -> list[_S]:
    return [part for part in parts if span.holds(part)]
