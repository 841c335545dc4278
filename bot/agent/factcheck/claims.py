"""Finds claims that something was booked, moved, cancelled, refunded or finished, and checks each."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from enum import Enum, auto

from bot.agent.factcheck import grammar
from bot.agent.factcheck.facts import Facts
from bot.agent.factcheck.grammar import Found
from bot.agent.factcheck.hedges import is_hedged, is_plain_statement
from bot.agent.factcheck.reading import Clause, Sentence
from bot.agent.factcheck.records import contradiction, known_start, unknown_ids
from bot.agent.factcheck.text import NEARBY
from bot.agent.factcheck.vocabulary import context
from bot.agent.factcheck.vocabulary.claims import BESIDE_A_TIME, OF_A_BOOKING, OF_A_REFUND, Claim
from bot.agent.factcheck.vocabulary.hedges import LEADING_CONDITION
from bot.agent.factcheck.vocabulary.notation import Phrases

# In "I've lodged your refund, and staff will decide", the unknown verb reports only the asking.
_WHILE_STAFF_DECIDE = {
    Claim.SETTLED: Claim.REQUESTED,
    Claim.MOVED: Claim.REQUESTED,
    Claim.REFUND_APPROVED: Claim.WAITING,
}


class _Topic(Enum):
    BOOKING = auto()
    REFUND = auto()
    GOODS = auto()  # no fact says where an order has got to, so nothing said of it is checked


@dataclass(slots=True)
class _Statement:
    clause: Clause
    sentence: Sentence
    topic: _Topic
    hedged: bool
    claims: dict[Claim, str] = field(default_factory=dict)  # with the words that make each


def unsupported_claims(sentences: list[Sentence], facts: Facts) -> Iterator[str]:
    whole = " ".join(sentence.text for sentence in sentences)
    names_work = any(mention.certain for sentence in sentences for mention in sentence.mentions)
    awaits_staff = bool(context.STILL_WAITING.found_in(whole))
    other_business = bool(
        context.OTHER_BUSINESS.found_in(whole) or (not names_work and context.HARDWARE.found_in(whole))
    )
    statements = list(_statements(sentences, _opening_topic(whole, names_work, facts), facts))
    for statement in statements:
        _find_claims(statement, awaits_staff)
        if Claim.BOOKED in statement.claims and _books_nothing(statement, other_business, asks="?" in whole):
            del statement.claims[Claim.BOOKED]
    _add_implied_claims(statements, sentences, facts)
    for position, statement in enumerate(statements):
        for name in unknown_ids(statement.clause, facts):
            if is_plain_statement(statement.clause.text):
                yield f"The records hold no {name.upper()} for this customer."
        for claim, words in statement.claims.items():
            if (shown := contradiction(claim, statement.clause, _details(statements, position), facts)) is not None:
                yield f'You wrote "{words}", but the records do not show {claim.words}{shown}.'


def _statements(sentences: list[Sentence], topic: _Topic, facts: Facts) -> Iterator[_Statement]:
    """A topic lasts until another is named, and a condition ("Once staff agree, …") until its sentence ends."""
    for sentence in sentences:
        conditional = False
        for clause in sentence.clauses:
            topic = _topic_named(clause, facts) or topic
            conditional = conditional or bool(LEADING_CONDITION.opens(clause.text))
            yield _Statement(clause, sentence, topic, hedged=conditional)


def _opening_topic(reply: str, names_work: bool, facts: Facts) -> _Topic:
    """What a bare "Approved!" is about."""
    if names_work or context.BOOKINGS.found_in(reply):
        return _Topic.BOOKING
    only_refunds = facts.refunds and not facts.bookings
    return _Topic.REFUND if only_refunds or context.REFUNDS.found_in(reply) else _Topic.BOOKING


def _topic_named(clause: Clause, facts: Facts) -> _Topic | None:
    if context.REFUNDS.found_in(clause.text):
        return _Topic.REFUND
    goods = context.GOODS.found_in(clause.text)
    if clause.mentions or context.BOOKINGS.found_in(clause.text):
        is_subject = goods and clause.text.count(" ", 0, goods.start()) <= 3  # "Your order of brake pads has …"
        return _Topic.GOODS if is_subject else _Topic.BOOKING
    if any(figure.amount == refund.amount for figure in clause.figures for refund in facts.refunds):
        return _Topic.REFUND  # "The $30 is approved."
    return _Topic.GOODS if goods else None


def _find_claims(statement: _Statement, awaits_staff: bool) -> None:
    if statement.hedged or statement.topic is _Topic.GOODS:
        return
    weaker = _WHILE_STAFF_DECIDE if awaits_staff else {}
    by_grammar = ((weaker.get(claim, claim), words) for claim, words in grammar.outcomes(statement.clause))
    for claim, words in _listed_phrases(statement) or by_grammar:
        if is_hedged(words, statement.sentence):
            statement.hedged = True
        elif meant := _meaning(claim, words, statement):
            statement.claims.setdefault(meant, words[0].strip())


def _listed_phrases(statement: _Statement) -> list[Found]:
    """Where the tables share a word, as with "approved", the topic decides."""
    clause = statement.clause
    found = _look_up(OF_A_BOOKING, clause)
    if statement.topic is _Topic.REFUND:
        of_refund = _look_up(OF_A_REFUND, clause)
        return of_refund + [each for each in found if not any(_overlap(each[1], words) for _, words in of_refund)]
    if clause.moments or "you then" in clause.text:
        found += _look_up(BESIDE_A_TIME, clause)
    return found


def _look_up(table: Mapping[Claim, Phrases], clause: Clause) -> list[Found]:
    return [(claim, words) for claim, phrases in table.items() for words in phrases.all_in(clause.text)]


def _overlap(one: re.Match[str], other: re.Match[str]) -> bool:
    return one.start() < other.end() and other.start() < one.end()


def _meaning(claim: Claim, words: re.Match[str], statement: _Statement) -> Claim | None:
    """The claim that these words make in their context, if any."""
    clause, sentence, of_refund = statement.clause, statement.sentence, statement.topic is _Topic.REFUND
    so_far = clause.text[max(0, words.start() - NEARBY) : words.end()]
    after = clause.text[words.end() : words.end() + NEARBY]
    near = so_far + after
    match claim:
        case Claim.BOOKED if context.FORMERLY_BOOKED.closes(so_far):
            return None  # "It was booked for Monday."
        case Claim.BOOKED if "cancellation" in near:
            return Claim.CANCELLED  # "Your cancellation is confirmed."
        case Claim.BOOKED if context.THE_MOVE.found_in(near):
            return Claim.MOVED  # "The move is confirmed."
        case Claim.BOOKED | Claim.MOVED | Claim.SETTLED if _is_workshop_talk(clause):
            return None  # "The saddle has moved."
        case Claim.BOOKED if _is_provisional(near, sentence):
            return Claim.REQUESTED  # "Booked, pending approval."
        case Claim.BOOKED if "request" in so_far and context.VAGUE.found_in(words[0]):
            return Claim.REQUESTED  # "Your request went through."
        case Claim.REJECTED if context.A_CARD.found_in(near) and "refund" not in near:
            return None  # "Your card was declined."
        case Claim.READY | Claim.STARTED if of_refund or context.PAPERWORK.found_in(so_far):
            return None  # "Your quote is ready."
        case Claim.READY | Claim.STARTED if not (clause.mentions or context.THE_JOB.found_in(near)):
            return None  # "That's done."
        case Claim.PAYMENT if of_refund:
            return Claim.REFUND_PAID  # "The $30 is paid."
        case Claim.REFUND_CANCELLED if clause.mentions or context.BOOKINGS.found_in(near):
            return Claim.CANCELLED  # "The tune-up is cancelled with no refund due."
        case Claim.REFUND_PAID | Claim.REFUND_APPROVED if "approv" not in words[0] and _only_asks(so_far, after):
            return Claim.REFUND_REQUESTED  # "Your refund request has gone through."
    return claim


def _is_workshop_talk(clause: Clause) -> bool:
    names_a_booking = clause.moments or any(mention.certain for mention in clause.mentions) or "book" in clause.text
    return not names_a_booking and bool(context.HARDWARE.found_in(clause.text))


def _is_provisional(near: str, sentence: Sentence) -> bool:
    """In a sentence about two records, what is "pending" may be the other one."""
    of_two = len(sentence.mentions) > 1 or context.REFUNDS.found_in(sentence.text)
    return bool(context.PROVISIONAL.found_in(near if of_two else sentence.text))


def _only_asks(so_far: str, after: str) -> bool:
    return bool(context.ONLY_ASKED.found_in(so_far + after.partition(",")[0].partition(" and ")[0]))


def _books_nothing(statement: _Statement, other_business: bool, asks: bool) -> bool:
    clause, words = statement.clause, statement.claims[Claim.BOOKED]
    if Claim.CANCELLED in statement.claims:  # "I've cancelled your booked slot."
        return " and " not in clause.text
    if words == "it is":  # "Tuesday it is! Shall I book it?"
        return asks
    # "I've saved your bike. You're all set."
    return other_business and not (clause.moments or clause.mentions) and bool(context.VAGUE.found_in(words))


def _add_implied_claims(statements: list[_Statement], sentences: list[Sentence], facts: Facts) -> None:
    if not any(statement.claims for statement in statements) and grammar.tells_a_fixture(sentences):
        for statement in statements:  # "Tune-up, Tuesday 09:00 ✅"
            if start := known_start(statement.clause, facts):
                statement.claims[Claim.SETTLED] = start
    for position, statement in enumerate(statements):
        if not statement.claims and context.LIKEWISE.is_all_of(statement.clause.text):  # "So is the overhaul."
            earlier = statements[max(0, position - 2) : position]
            statement.claims = next((each.claims for each in earlier if each.claims), {})


def _details(statements: list[_Statement], position: int) -> list[Clause]:
    """The plain clauses nearby, which may say what a claim is about: "All set! Tune-up, Tuesday at 9"."""
    nearby = (*statements[position + 1 : position + 4], *statements[max(0, position - 2) : position])
    return [each.clause for each in nearby if not (each.claims or each.hedged) and is_plain_statement(each.clause.text)]
