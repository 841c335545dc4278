"""Finds claims that something was booked, moved, cancelled, refunded or finished, and checks each."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

from bot.agent.factcheck import wording
from bot.agent.factcheck.facts import Facts
from bot.agent.factcheck.hedges import is_plain_statement, is_taken_back, opens_a_condition
from bot.agent.factcheck.reading import Clause, Sentence
from bot.agent.factcheck.records import Subject, contradiction, unknown_ids
from bot.agent.factcheck.text import NEARBY, any_of
from bot.agent.factcheck.wording import Claim

_WORD = re.compile(r"[a-z]+")
_ABOUT_REFUNDS = any_of(
    r"refund\w*|money|funds|credit\w*|reimburs\w+|payout|payment",
    r"your (?:\w+ )?(?:card|account|bank|visa|mastercard|paypal)",
    r"a-\d{4,}|r-\w{5}|\d+ (?:back|is coming)|(?:paid|sent) (?:\S+ ){0,2}(?:back|out)|the charge",
    r"reembols\w+|devuelto|dinero|\w*erstatt\w+|geld|rembours\w+",
)
_ABOUT_BOOKINGS = any_of(r"book\w+|appointment|slot|bike|b-\w{5}|cita|termin|rendez-vous")
_ABOUT_THE_JOB = any_of(
    r"bike|bicycle|ride|job|work|repairs?|service|mechanics?|pick\w*|collect\w*|b-\w{5}",
    r"(?:it|she|he) is (?:\w+ ){0,3}(?:ready|finished|fixed|stand)|your (?:\w+ ){1,3}(?:is|are)|working on it",
    r"bici\w*|\w*rad|velo",
)
_ABOUT_PAPERWORK = any_of(r"you are|i am|we are ready|booking|cancel\w+|request|profile|quote|move|change")
# "Booked, pending approval" claims only a request.
_PROVISIONAL = any_of(
    r"pending|awaiting|provisional\w*|tentative\w*|subject to",
    r"(?<!no )(?<!not )(?:needs?|requires?|waiting (?:for|on)) (?:\S+ ){0,4}(?:approv\w+|sign\S*|ok)",
)
# "All set" also ends a cancellation, or the saving of a bike.
_VAGUE = any_of("set|sorted|good|through|squared|done|system")
_OTHER_BUSINESS = any_of(r"saved|noted|remember\w*|profile|on file|cancel\w+|withdr\w+|refund\w*|passed")
_OF_HARDWARE = re.compile(r"\b(?:saddle|seat|wheel|chain|pressure|bolts?|lever|gears?) (?:is|are) (?:set|secured)$")
_ONLY_ASKED = any_of(r"request|for (?:\w+ )?(?:approval|review)")
_EARLIER = re.compile(r"\b(?:was|were|had|originally|previously) (?:booked|scheduled)$")

_Entry = tuple[Claim, re.Pattern[str]]


@dataclass(slots=True)
class _Said:
    clause: Clause
    claims: dict[Claim, str]  # with the words that make each
    hedged: bool


def unsupported_claims(sentences: list[Sentence], facts: Facts) -> Iterator[str]:
    reply = list(_read_claims(sentences))
    for said in reply:
        for name in unknown_ids(said.clause, facts):
            if is_plain_statement(said.clause.text):
                yield f"The records hold no {name.upper()} for this customer."
    for position, said in enumerate(reply):
        for claim, words in said.claims.items():
            if (reason := contradiction(claim, _subject(reply, position), facts)) is not None:
                yield f'You wrote "{words}", but the records do not show {claim.value}{reason}.'


def _by_key_word(table: wording.Phrases) -> dict[str, list[_Entry]]:
    index = defaultdict(list)
    for claim, phrases in table.items():
        for phrase in phrases:
            for word in set(re.findall("[A-Z]{2,}", phrase)):
                index[word.lower()].append((claim, any_of(phrase.lower())))
    return dict(index)


@cache
def _indexes() -> tuple[dict[str, list[_Entry]], ...]:
    return tuple(map(_by_key_word, (wording.REFUND, wording.BOOKING, wording.WITH_A_TIME)))


def _phrases_in(clause: Clause, on_refund: bool) -> Iterator[tuple[Claim, re.Match[str]]]:
    refund, booking, timed = _indexes()
    entries: list[_Entry] = []
    for word in _WORD.findall(clause.text):
        entries += (on_refund and refund.get(word)) or booking.get(word, ())
        if word in timed and not on_refund and (clause.moments or "you then" in clause.text):
            entries += timed[word]
    for claim, phrase in dict.fromkeys(entries):
        for found in phrase.finditer(clause.text):
            yield claim, found


def _read_claims(sentences: list[Sentence]) -> Iterator[_Said]:
    whole = " ".join(sentence.text for sentence in sentences)
    any_refund = bool(_ABOUT_REFUNDS.search(whole))
    other_business, asks = bool(_OTHER_BUSINESS.search(whole)), "?" in whole
    on_refund = any_refund and not _ABOUT_BOOKINGS.search(whole) and not any(s.mentions for s in sentences)
    for sentence in sentences:
        conditional = False
        for clause in sentence.clauses:
            if any_refund and _ABOUT_REFUNDS.search(clause.text):
                on_refund = True
            elif on_refund and (clause.mentions or _ABOUT_BOOKINGS.search(clause.text)):
                on_refund = False
            conditional = conditional or opens_a_condition(clause.text)
            said = _Said(clause, {}, conditional)
            for claim, found in _phrases_in(clause, on_refund):
                if conditional or is_taken_back(found):
                    said.hedged = True
                elif claim not in said.claims and (meant := _meant(claim, found, clause, sentence, on_refund)):
                    said.claims[meant] = found[0]
            if Claim.BOOKED in said.claims and _books_nothing(said, other_business, asks):
                del said.claims[Claim.BOOKED]
            yield said


def _meant(claim: Claim, found: re.Match[str], clause: Clause, sentence: Sentence, on_refund: bool) -> Claim | None:
    """The claim that these words make in their context, if any."""
    lead = clause.text[max(0, found.start() - NEARBY) : found.end()]
    near = lead + clause.text[found.end() : found.end() + NEARBY]
    match claim:
        case Claim.BOOKED if _EARLIER.search(lead) or _OF_HARDWARE.search(lead):
            return None
        case Claim.BOOKED if _PROVISIONAL.search(near if len(sentence.mentions) > 1 else sentence.text):
            return Claim.REQUESTED
        case Claim.CANCELLED if re.search(r"\b(?:old|original|previous|earlier)\b", lead) and "cancel" not in lead:
            return None  # a move frees the old slot
        case Claim.REFUND_CANCELLED if clause.mentions or _ABOUT_BOOKINGS.search(near):
            return Claim.CANCELLED
        case Claim.REFUND_PAID | Claim.REFUND_APPROVED if "approv" not in found[0] and (
            _ONLY_ASKED.search(lead + near[len(lead) :].partition(" and ")[0])
        ):
            return Claim.REFUND_REQUESTED
        case Claim.READY | Claim.STARTED if (
            on_refund or _ABOUT_PAPERWORK.search(lead) or not (clause.mentions or _ABOUT_THE_JOB.search(near))
        ):
            return None
    return claim


def _books_nothing(said: _Said, other_business: bool, asks: bool) -> bool:
    if Claim.CANCELLED in said.claims:  # "cancellation confirmed", "cancelled your booked slot"
        return " and " not in said.clause.text
    if said.claims[Claim.BOOKED] == "it is":  # "Tuesday it is! Shall I book it?"
        return asks
    vague = _VAGUE.search(said.claims[Claim.BOOKED]) and not said.clause.moments and not said.clause.mentions
    return bool(vague) and other_business


def _subject(reply: list[_Said], position: int) -> Subject:
    """A claim is about what its clause names, or else what the plain statements around it name."""
    around = (*reply[position + 1 : position + 4], *reply[max(0, position - 2) : position])
    plain = [said.clause for said in around if not said.claims and not said.hedged]
    return Subject(reply[position].clause, [clause for clause in plain if is_plain_statement(clause.text)])
