"""Recognises a claim by its grammar, when no listed phrase names what happened."""

import re
from collections.abc import Iterator

from bot.agent.factcheck.reading import Clause, Sentence
from bot.agent.factcheck.text import any_of
from bot.agent.factcheck.wording import Claim

# Any verb reports an outcome, except those of looking, asking, saying and passing on.
_DONE = (
    r"(?!(?:un\w+|check|look|view|review|pull|locat|search|ask|request|want|mention|not|list|pass|forward|flagg|open"
    r"|escalat|submitt|queu|requir|limit|bas|fail|tri|pric|quot|attach|includ|delay|fill|clos|allow|miss|offer|tim"
    r"|suggest|recommend|select|pick|prefer|propos|capp|cover|ti|link|relat|us|shar|stay|remain|discount|expect|rout"
    r"|receiv|notic|spott|show|display|explain|mix|assum|remind|nudg|alert|contact|messag|ble|spe|exce|hundr)ed\b)"
    r"(?:\w{3,}ed|made|done|put|set|given|gave|got(?= you\b)|took|slid|brought|hit|taken (?:care|effect)"
    r"|complete|final|official|live|active|secure|firm|definite|successful|in (?:place|effect)|going ahead|all good)\b"
)
_ADVERBS = r"(?: (?:has|have|now|all|already|just|also|\w+ly|went ahead and|gone ahead and)){0,3}"
_ACTED = re.compile(
    rf"(?:^\W*|\b(?:i|we|staff|team|manager|owner|shop|workshop|mechanics?|they){_ADVERBS} )"
    rf"(?:{_DONE}|(?:(?:was|were) able|managed) to \w+)(?= (?:\w+ )?(?:you|your|it|the|that|this|both|an?|\w+day)\b)"
)
_BEFELL = re.compile(rf"(?: (?:for|of|on|at|to)(?: \S+){{1,6}}?| \W?[br]-\w+\W?)?:?{_ADVERBS}"
                     rf"(?: (?:is|are|was|were|been){_ADVERBS})? {_DONE}")  # fmt: skip
_PARTICULAR = re.compile(r"^\W*$|\b(?:your|the|that|this|both|\w+day|tomorrow) (?:\S+ ){0,3}$")
_THINGS = {
    Claim.CANCELLED: "cancellation",
    Claim.REFUND_PAID: "money|funds|payout|cash|transfer",
    Claim.REFUND_APPROVED: r"(?:refunds?|reimbursement)(?! request| limit| polic| window)|r-\w{5}",
    Claim.PAYMENT: "payment|deposit|bill|invoice|balance",
    Claim.MOVED: r"change|move|reschedul\w+|switch|swap",
    Claim.SETTLED: r"(?:bookings?|appointments?|reservation|slot|visit)(?! request| limit)|your spot|b-\w{5}",
}
_THING = any_of(*(f"(?P<{claim.name}>{nouns})" for claim, nouns in _THINGS.items()))
# In a reply that admits staff have yet to decide, an unknown verb reports only the asking.
_IF_WAITING = dict.fromkeys((Claim.SETTLED, Claim.MOVED), Claim.REQUESTED) | {Claim.REFUND_APPROVED: Claim.WAITING}

# A start is told as a fixture in a reply that has one of the first words and none of the second.
_FIXED = re.compile(
    r"[✅✔→📅]|\b(?:done|your(?! best)|sorted|are now|have got|it in|bring|show up|drop|welcom|begins|when:)"
)
_STILL_OPEN = any_of(
    r"availab\w+|open\w*|free|slots|times|room|space|gap|option|left|earliest|soonest|first|next (?!\w+day|week)\w+",
    r"or|if|can(?! do\?)|could|would|works?|suits?|fine|offer\w*|(?:i|we) (?:\w+ )?(?:have|see|found|got) (?:an?|one)",
    r"about|tap|press|pick|choose|let me|request\w*|ask\w*|pending|\w*wait\w*|approv\w+|staff|team|h[eo]ld\w*|not",
    r"was|were|once|until|confirm|reply|say|soon|when(?!:)|sorry|cancel\w+|off|gone|never|declined|expired|withdr\w+",
)
_REAL_QUESTION = re.compile(r"(?<!else)(?<!with)(?<!today)(?<!can do)\?")


def outcomes(clause: Clause, waiting: bool) -> Iterator[tuple[Claim, re.Match[str]]]:
    """Something was done to a booking, a refund or money: "we squared your refund", "the change is live"."""
    text, meant = clause.text, _IF_WAITING if waiting else {}
    things = [(Claim[found.lastgroup or ""], *found.span()) for found in _THING.finditer(text)]
    things += [
        (Claim.SETTLED, mention.start - clause.start, mention.end - clause.start)
        for mention in clause.mentions
        if mention.certain and clause.leading_to(mention).endswith("your ")
    ]
    for claim, start, end in things:
        if (found := _BEFELL.match(text, end)) and _PARTICULAR.search(text[max(0, start - 40) : start]):
            yield meant.get(claim, claim), found
    if (things or clause.moments) and (found := _ACTED.search(text)):
        objects = [claim for claim, start, _ in things if 0 < start - found.end() < 30]
        for claim in [*objects, *(Claim.SETTLED for when in clause.moments if when.minutes or clause.mentions)][:1]:
            yield meant.get(claim, claim), found


def leaves_open(reply: list[Sentence]) -> bool:
    """Whether the reply lists, offers, asks or waits, so that a start it names may be no booking."""
    moments = [moment for sentence in reply for clause in sentence.clauses for moment in clause.moments]
    listed = sum(bool(moment.minutes) and not moment.closes_range for moment in moments) != 1
    text = " ".join(sentence.text for sentence in reply)
    return listed or not _FIXED.search(text) or bool(_STILL_OPEN.search(text) or _REAL_QUESTION.search(text))
