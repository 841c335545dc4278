"""Finds claims that something was booked, moved, cancelled, refunded or finished, and checks each."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

from bot.agent.factcheck import shapes, wording
from bot.agent.factcheck.facts import Facts
from bot.agent.factcheck.hedges import is_plain_statement, is_taken_back, opens_a_condition
from bot.agent.factcheck.reading import Clause, Sentence
from bot.agent.factcheck.records import contradiction, start_told, unknown_ids
from bot.agent.factcheck.text import NEARBY, any_of
from bot.agent.factcheck.wording import Claim

_WORD = re.compile(r"[a-z]+")
_KEY_WORD = re.compile(r"[A-Z]{2,}")
_ABOUT_REFUNDS = any_of(
    r"refund\w*|money|funds|credit\w*|reimburs\w+|payout|y?our (?:\w+ )?(?:\w*card|account|bank|visa|statement|paypal)",
    r"r-\w{5}|\d+ (?:\w+ ){0,3}(?:back|coming|returned)|returned (?:the |your )?\W?\d+|payment method|the charge",
    r"(?:paid|sent) (?:\S+ ){0,2}back|paid (?:\S+ )?(?:out|you)|sent you \W?\d+",
    r"\d+ (?:for|on|from) (?:\w+ ){0,2}a-\d+|reembols\w+|devuelto|dinero|\w*erstatt\w+|geld|rembours\w+",
)
_ABOUT_BOOKINGS = any_of(r"book\w+|appointment|slot|bike|b-\w{5}|cita|termin|rendez-vous")
_ABOUT_GOODS = any_of(r"orders?|a-\d{4,}|package|parcel|pedido|bestellung|commande", before=r"^(?:\S+ ){0,3}\W?")
_HARDWARE = any_of(
    r"(?:saddle|seat\w*|wheel|chain|pressure|bolt|lever|gear|cleat|tire|tyre|tube|cable|pad|rotor|caliper|derailleur"
    r"|hanger|rim|tape|release|axle|stem|\w*bar|pedal|spoke|valve|frame|screw|brake|air|lube|maintenance|note|profile)s?"
)
_ABOUT_THE_JOB = any_of(
    r"bike|bicycle|ride|job|work|repairs?|service|mechanics?|fork|grab|pick\w*|collect\w*|b-\w{5}",
    r"(?:it|she|he) is (?:\w+ ){0,3}(?:ready|finished|fixed|stand|tuned)|waiting for you|(?:start|working) on it",
    r"your (?:\w+ ){1,3}(?:is|are)|all finished|bici\w*|\w*rad|velo",
)
_ABOUT_PAPERWORK = any_of(r"you are|i am|we are ready|booking|cancel\w+|request|profile|quote|move|change")
# "Booked, pending approval" claims only a request.
_PROVISIONAL = any_of(
    r"pending|awaiting|(?:waiting \w+|with|to) (?:the |our )?(?:staff|team)|provisional\w*|tentative\w*|subject to",
    r"(?<!no )(?<!not )(?:needs?|requires?|waiting \w+) (?:\S+ ){0,4}(?:approv\w+|sign\S*|ok\w*|thumbs|staff|review)",
)
_STILL_WAITS = any_of(
    r"pending|\w*wait(?:s|ing)|request to|note|(?:to|until|while) (?:\w+ ){0,3}(?:staff|team)|review",
    r"(?<!no )(?:needs?|has to|have to|must|will) (?:\w+ ){0,3}(?:ok\w*|approv\w+|confirm|sign|decide|review)",
)
# "All set" also ends a cancellation, or the saving of a bike.
_VAGUE = any_of("set|sorted|good|through|squared|done|system")
_OTHER_BUSINESS = any_of(r"saved|notes?|noted|remember\w*|profile|on file|cancel\w+|withdr\w+|refund\w*|passed")
_ONLY_ASKED = any_of(r"request|to (?:the |our )?(?:staff|team)|for (?:\w+ )?(?:approval|review)")
# "The move is confirmed" is about the move.
_EVENT = re.compile(r"\bcancellation\b|\b(?:the|your|that|time) (?:move|reschedule)\b")
_LIKEWISE = re.compile(r"(?:and )?(?:so (?:is|are|has|was) .*|(?:the|your)(?: [\w-]+){1,3} (?:too|as well)\W*)")
_EARLIER = re.compile(r"\b(?:was|were|had|originally|previously) (?:booked|scheduled)$")

_Entry = tuple[Claim, re.Pattern[str]]


@dataclass(slots=True)
class _Said:
    clause: Clause
    claims: dict[Claim, str]  # with the words that make each
    hedged: bool


def unsupported_claims(sentences: list[Sentence], facts: Facts) -> Iterator[str]:
    reply = list(_read_claims(sentences, facts))
    told = not any(said.claims for said in reply) and not shapes.leaves_open(sentences)
    for position, said in enumerate(reply):
        for name in unknown_ids(said.clause, facts):
            if is_plain_statement(said.clause.text):
                yield f"The records hold no {name.upper()} for this customer."
        if told and (start := start_told(said.clause, facts)):
            said.claims[Claim.SETTLED] = start
        if not said.claims and _LIKEWISE.fullmatch(said.clause.text):
            said.claims = next((each.claims for each in reply[max(0, position - 2) : position] if each.claims), {})
        for claim, words in said.claims.items():
            if (reason := contradiction(claim, said.clause, _around(reply, position), facts)) is not None:
                yield f'You wrote "{words}", but the records do not show {claim.words}{reason}.'


@cache
def _indexes() -> list[dict[str, list[_Entry]]]:
    indexes: list[dict[str, list[_Entry]]] = [{}, {}, {}]
    for index, table in zip(indexes, (wording.REFUND, wording.BOOKING, wording.WITH_A_TIME), strict=True):
        for claim, phrases in table.items():
            for phrase in phrases:
                pattern = any_of(_KEY_WORD.sub(lambda key: key[0].lower(), phrase))
                for word in set(_KEY_WORD.findall(phrase)):
                    index.setdefault(word.lower(), []).append((claim, pattern))
    return indexes


def _phrases_in(clause: Clause, on_refund: bool, waiting: bool) -> list[tuple[Claim, re.Match[str]]]:
    refund, booking, timed = _indexes()
    entries: list[_Entry] = []
    for word in _WORD.findall(clause.text):
        entries += (on_refund and refund.get(word)) or booking.get(word, ())
        if word in timed and not on_refund and (clause.moments or "you then" in clause.text):
            entries += timed[word]
    named = [(claim, found) for claim, phrase in dict.fromkeys(entries) for found in phrase.finditer(clause.text)]
    return named or list(shapes.outcomes(clause, waiting))


def _read_claims(sentences: list[Sentence], facts: Facts) -> Iterator[_Said]:
    whole = " ".join(sentence.text for sentence in sentences)
    names_work = any(mention.certain for sentence in sentences for mention in sentence.mentions)
    other_business = bool(_OTHER_BUSINESS.search(whole) or (_HARDWARE.search(whole) and not names_work))
    refunded, waiting = {refund.amount for refund in facts.refunds}, bool(_STILL_WAITS.search(whole))
    on_refund = bool(_ABOUT_REFUNDS.search(whole) or (refunded and not facts.bookings))
    on_refund = on_refund and not names_work and not _ABOUT_BOOKINGS.search(whole)
    on_goods = False  # no fact says where an order has got to
    for sentence in sentences:
        conditional = False
        for clause in sentence.clauses:
            of_a_booking = clause.mentions or _ABOUT_BOOKINGS.search(clause.text)
            of_a_refund = not of_a_booking and any(figure.amount in refunded for figure in clause.figures)
            if of_a_refund or _ABOUT_REFUNDS.search(clause.text):
                on_refund, on_goods = True, False
            elif of_a_booking:
                on_refund, on_goods = False, bool(_ABOUT_GOODS.match(clause.text))
            elif _ABOUT_GOODS.search(clause.text):
                on_goods = True
            conditional = conditional or opens_a_condition(clause.text)
            said = _Said(clause, {}, conditional)
            for claim, found in () if on_goods else _phrases_in(clause, on_refund, waiting):
                if conditional or is_taken_back(found):
                    said.hedged = True
                elif claim not in said.claims and (meant := _meant(claim, found, clause, sentence, on_refund)):
                    said.claims[meant] = found[0].strip()
            if Claim.BOOKED in said.claims and _books_nothing(said, other_business, asks="?" in whole):
                del said.claims[Claim.BOOKED]
            yield said


def _meant(claim: Claim, found: re.Match[str], clause: Clause, sentence: Sentence, on_refund: bool) -> Claim | None:
    """The claim that these words make in their context, if any."""
    lead = clause.text[max(0, found.start() - NEARBY) : found.end()]
    near = lead + clause.text[found.end() : found.end() + NEARBY]
    match claim:
        case Claim.BOOKED if _EARLIER.search(lead):
            return None
        case Claim.BOOKED if event := _EVENT.search(near):
            return Claim.CANCELLED if event[0].endswith("cancellation") else Claim.MOVED
        case Claim.PAYMENT if on_refund:
            return Claim.REFUND_PAID
        case Claim.BOOKED | Claim.MOVED | Claim.SETTLED if _is_workshop_talk(clause):
            return None
        case Claim.BOOKED if _PROVISIONAL.search(near if len(sentence.mentions) > 1 else sentence.text):
            return Claim.REQUESTED
        case Claim.CANCELLED if re.search(r"\b(?:old|original|previous|earlier)\b", lead) and "cancel" not in lead:
            return None  # a move frees the old slot
        case Claim.REFUND_CANCELLED if clause.mentions or _ABOUT_BOOKINGS.search(near):
            return Claim.CANCELLED
        case Claim.REFUND_PAID | Claim.REFUND_APPROVED if "approv" not in found[0] and (
            _ONLY_ASKED.search(lead + re.split(" and |,", near[len(lead) :])[0])
        ):
            return Claim.REFUND_REQUESTED
        case Claim.READY | Claim.STARTED if (
            on_refund or _ABOUT_PAPERWORK.search(lead) or not (clause.mentions or _ABOUT_THE_JOB.search(near))
        ):
            return None
    return claim


def _is_workshop_talk(clause: Clause) -> bool:
    named = clause.moments or any(mention.certain for mention in clause.mentions) or "book" in clause.text
    return bool(_HARDWARE.search(clause.text)) and not named


def _books_nothing(said: _Said, other_business: bool, asks: bool) -> bool:
    if Claim.CANCELLED in said.claims:  # "cancellation confirmed", "cancelled your booked slot"
        return " and " not in said.clause.text
    if said.claims[Claim.BOOKED] == "it is":  # "Tuesday it is! Shall I book it?"
        return asks
    vague = _VAGUE.search(said.claims[Claim.BOOKED]) and not said.clause.moments and not said.clause.mentions
    return bool(vague) and other_business


def _around(reply: list[_Said], position: int) -> list[Clause]:
    """A claim is about what its clause names, or else what the plain statements around it name."""
    around = (*reply[position + 1 : position + 4], *reply[max(0, position - 2) : position])
    return [said.clause for said in around if not (said.claims or said.hedged) and is_plain_statement(said.clause.text)]
