"""Tells a claim from the same words in a question, offer, condition, denial or general remark."""

import re

from bot.agent.factcheck.text import NEARBY, NEGATION, any_of

_NOT_YET = any_of(
    "will|would|shall|should|could|can(?! (?:confirm|see|tell))|may|might|must|going to|about to",
    r"(?<!no )needs?|wants?|(?<!looks )like|hope\w*|let (?:me|us)(?! confirm)|almost|nearly",
    "(?<!able )(?<!managed )(?:to (?:be|get|have))|(?<!to )get|gets|getting|being(?! worked| held| kept)",
    "if|once|when|whenever|until|unless|before|after|as soon as|the moment|whether",
    "(?:wait|waiting) (?:for|on)(?! approval,)",
    "si|cuando|una vez|sera|quedara|para|wenn|sobald|wird|kann|muss|des que|une fois|quand|doit",
)
_HEARSAY = any_of(
    "you (?:said|mentioned|say|think|thought|heard|believe|were told)|told you|i (?:understand|hear)",
    "sorry to hear|i (?:said|told)|to say (?:it|that) was|glad (?:that|you)|(?:make|be) sure|ensure|check (?:that|the)",
)
_IN_GENERAL = any_of(
    "usually|typically|normally|generally|often|anything|(?:an?|any|every|each) (?:booking|refund|request|job) is",
    "(?<!your )(?<!both )(?<!two )(?:bookings|refunds|jobs|requests|appointments|orders|repairs|bikes|slots)",
)
# An opening phrase such as "After checking with staff," or "As you wanted," governs nothing after it.
_PREAMBLE = re.compile(
    r"^(?:after \w+ing|as (?:you|requested)|like you|sorry|thanks|thank you|no)\b[^,]*,"
    r"|.*\b(?:glad|happy|pleased|wanted|like) to (?:hear|know|say|confirm|tell you|let you know)"
)
# A hedge inside a long phrase ("the refund will be paid"), unless the phrase is itself a promise.
_INSIDE = re.compile(
    r"(?!(?:you |we |i )?(?:will|should)|ready|come|you can|free)"
    r".* (?:not|never|be|gets?|getting|once|until|if|when|before|after|needs?) "
)
_ADJECTIVE_OF = (" bookings", " refunds", " jobs", " appointments", " yet", " that we", " that the", " with you")
_ASKING = re.compile(
    r"\W*(?:would|do|does|did|shall|should|can|could|is|are|was|were|have|has|which|what|when|how|want)\b"
)
_LEADING_CONDITION = re.compile(
    r"\W*(?:and |but |so |then )?"
    r"(?:once|when|as soon as|after(?! \w+ing)|if(?! you (?:need|have any|are wondering))"
    r"|(?:just )?(?:say|give me|tell me|pick a|reply|confirm)|cuando|una vez|sobald|wenn|des que|une fois)\b"
)
_TRAILING_CONDITION = any_of(
    r"(?:when|after|if|until|provided|assuming) (?:\S+ ){0,6}"
    r"(?:approv\w+|signs?|confirms?|okays?|agrees?|reviews?|gives?|pays?|process(?:es)?)",
    "once(?! again| more)|as soon as|only (?:after|when|if)|sobald|cuando|des que",
    "if you (?:want|like|wish|would like)(?! to| an)",
)
# "Booked", said of the calendar and not of this customer.
_CALENDAR_BEFORE = re.compile(
    r"\b(?:fully|completely|heavily|pretty|(?:we|mechanics|mornings|afternoons) are(?: \w+)?"
    r"|(?<!your )(?:slot|time|spot|[ap]m|\d+|\w*day|tomorrow|morning|afternoon|week|those) (?:is|are) (?:already|all)"
    r"|(?:sorry|unfortunately|afraid),? [\w :]{1,30} (?:is|are|been)(?: just)?"
    r"|^(?:\w+day|tomorrow)(?: \w+)? is) $"
)
_CALENDAR_AFTER = re.compile(r" (?:up|out|solid|by (?:someone|another))\b")


def opens_a_condition(clause: str) -> bool:
    """Whether the rest of the sentence depends on this clause, as after "Once staff approve"."""
    return bool(_LEADING_CONDITION.match(clause))


def is_plain_statement(clause: str) -> bool:
    return not (clause.endswith("?") or NEGATION.search(clause) or _NOT_YET.search(clause))


def is_taken_back(found: re.Match[str]) -> bool:
    clause = found.string
    lead = clause[max(0, found.start() - NEARBY) : found.start()]
    before = _PREAMBLE.sub("", lead)
    after = clause[found.end() : found.end() + NEARBY]
    if clause.endswith("?") and (_ASKING.match(clause) or not re.search("[,—–]", after)):
        return True
    if found[0] in ("booked", "reserved") and (_CALENDAR_BEFORE.search(lead) or _CALENDAR_AFTER.match(after)):
        return True
    return (
        any(words.search(before) for words in (NEGATION, _NOT_YET, _HEARSAY))
        or bool(_INSIDE.match(found[0]) or _IN_GENERAL.search(before + found[0]))
        or after.startswith(_ADJECTIVE_OF)
        or bool(_TRAILING_CONDITION.search(after))
    )
