"""Checks claims that something was booked, moved, cancelled, refunded or finished against the records."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

from bot.agent.factcheck import wording
from bot.agent.factcheck.facts import Facts
from bot.agent.factcheck.reading import Clause, Sentence
from bot.agent.factcheck.records import Subject, contradiction
from bot.agent.factcheck.text import NEARBY, NEGATION, any_of
from bot.agent.factcheck.wording import Claim

_WORD = re.compile(r"[a-z]+")
_OTHER_BUSINESS = any_of(
    r"saved|noted|remember\w*|profile|on file|cancel\w+|withdr\w+|refund\w*|passed|notified"
)
_VAGUE = ("set", "sorted", "good", "through")  # "All set" also ends a cancellation, or saving a bike

_Index = dict[str, list[tuple[Claim, re.Pattern[str]]]]


@dataclass(slots=True)
class _Said:
    """A clause, with what it claims."""

    sentence: Sentence
    clause: Clause
    claims: dict[Claim, str]  # to the words that make it
    hedged: bool


def unsupported_claims(sentences: list[Sentence], facts: Facts) -> Iterator[str]:
    reply = list(_read_claims(sentences))
    for position, said in enumerate(reply):
        for claim, words in said.claims.items():
            if (reason := contradiction(claim, _subject(reply, position), facts)) is not None:
                yield f'You wrote "{words}", but the records do not show {claim.value}{reason}.'


@cache
def _indexes() -> tuple[_Index, _Index, _Index]:
    def by_key_word(table: dict[Claim, wording.Phrases]) -> _Index:
        index: _Index = defaultdict(list)
        for claim, entries in table.items():
            for words, phrases in entries.items():
                for word in words.split():
                    index[word].append((claim, any_of(phrases or word)))
        return dict(index)

    return by_key_word(wording.REFUND), by_key_word(wording.BOOKING), by_key_word(wording.WITH_A_TIME)


def _read_claims(sentences: list[Sentence]) -> Iterator[_Said]:
    refund_words, booking_words, timed_words = _indexes()
    whole = " ".join(sentence.text for sentence in sentences)
    any_refund, other_business = bool(wording.ABOUT_REFUNDS.search(whole)), _OTHER_BUSINESS.search(whole)
    on_refund = any_refund and not wording.ABOUT_BOOKINGS.search(whole)
    for sentence in sentences:
        conditional = False
        for clause in sentence.clauses:
            text = clause.text
            if any_refund and wording.ABOUT_REFUNDS.search(text):
                on_refund = True
            elif any_refund and (clause.mentions or wording.ABOUT_BOOKINGS.search(text)):
                on_refund = False
            conditional = conditional or bool(wording.LEADING_CONDITION.match(text))
            said = _Said(sentence, clause, {}, conditional or text.endswith("?"))
            for word in dict.fromkeys(_WORD.findall(text)):
                entries = refund_words.get(word) if on_refund else None
                entries = entries or booking_words.get(word, [])
                if word in timed_words and (clause.moments or "you then" in text) and not on_refund:
                    entries = entries + timed_words[word]
                for claim, phrases in entries:
                    if not (found := phrases.search(text)):
                        continue
                    if conditional or _taken_back(found, text):
                        said.hedged = True
                    elif word in _VAGUE and claim is Claim.BOOKED and other_business and not clause.moments:
                        continue
                    elif meant := _meant(claim, found, clause, sentence, on_refund):
                        said.claims.setdefault(meant, found[0])
            if Claim.CANCELLED in said.claims and not re.search(r"\band\b", text):  # "cancellation confirmed"
                said.claims.pop(Claim.BOOKED, None)
            yield said


def _taken_back(found: re.Match[str], text: str) -> bool:
    """Whether the words are part of a question, offer, condition, denial or general remark."""
    before, after = text[max(0, found.start() - NEARBY) : found.start()], text[found.end() :][:NEARBY]
    return bool(
        (text.endswith("?") and (wording.ASKING.match(text) or not re.search("[,—–]", after)))
        or NEGATION.search(before)
        or wording.NOT_YET.search(before)
        or wording.TRAILING_CONDITION.search(after)
        or wording.IN_GENERAL.search(before)
        or after.startswith((" bookings", " refunds", " jobs", " appointments", " yet"))
        or (
            found[0] in ("booked", "reserved")
            and (wording.SOMEONE_ELSES.search(before) or wording.BOOKED_UP.match(after))
        )
    )


def _meant(
    claim: Claim, found: re.Match[str], clause: Clause, sentence: Sentence, on_refund: bool
) -> Claim | None:
    """The claim that these words make in their context, if any."""
    text = clause.text
    if claim is Claim.BOOKED:
        if wording.PROVISIONAL.search(text if len(sentence.mentions) > 1 else sentence.text):
            return Claim.REQUESTED
        if on_refund and not wording.ABOUT_BOOKINGS.search(text) and not clause.moments:
            return Claim.REFUND_APPROVED
        if re.search(r"\b(?:was|were|had|originally|previously) $", text[: found.start()]) and found[0] in (
            "booked",
            "scheduled",
        ):
            return None
    if claim is Claim.REFUND_CANCELLED and wording.ABOUT_BOOKINGS.search(text):
        return Claim.CANCELLED
    if claim is Claim.REFUND_PAID and "request" in text:
        return Claim.REFUND_REQUESTED
    if claim in (Claim.READY, Claim.STARTED):
        about_the_job = (
            clause.mentions
            or wording.ABOUT_THE_JOB.search(text)
            or re.search(r"\bit is (?:\w+ )?ready", text)
        )
        if (
            on_refund
            or not about_the_job
            or re.search(
                r"\b(?:you are|i am|we are ready|booking|cancel\w+|request|profile)\b", text[: found.end()]
            )
        ):
            return None
    return claim


def _subject(reply: list[_Said], position: int) -> Subject:
    """A claim is about what its clause names, or else what the plain statements around it name."""
    said = reply[position]
    around = [
        other
        for other in (*reply[position + 1 : position + 3], *reply[max(0, position - 2) : position])
        if not other.claims
        and not other.hedged
        and not NEGATION.search(other.clause.text)
        and not wording.NOT_YET.search(other.clause.text)
    ]
    return Subject(said.clause, [other.clause for other in around])
