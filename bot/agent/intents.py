"""A rough reading of an English message: what it is after, and whether that is all it is after.

The stand-in acts on it. The loop uses it only to tell when a card is the whole answer.
"""

import re
from dataclasses import dataclass
from decimal import Decimal

from shop.language.words import tidy

_PERSON = r"(real |live |actual )?(human|person|agent|operator|staff|manager|owner|customer s\w+)\b"
# The first row that matches wins.
INTENTS = {
    "person": rf"^(an? )?{_PERSON}\W*$|\b(want|need|like|get|ask for|contact|reach|call)( me)? (an? |the )?{_PERSON}"
    r"(?!'s| (discount|price|rate|deal|manual|code)s?\b)|\b(have|get|can|could) someone (check|look|call|help)"
    rf"|\b(talk|speak|chat|through|connect me|transfer me)\w* (to|with) (an? |the )?({_PERSON}|some\w+|mechanic)",
    "refund": r"\brefund|(\bmoney|\d|dollars|euros) back\b|\breimburs",
    "cancel": r"\bcancel|\bwithdraw|\bcall (it|that) off\b",
    "move": r"\bmove\b|\breschedul|\bpostpone|\bchange (the|my) (time|day|booking|appointment)",
    "bookings": r"^(?!book\b).*\bmy (\w+ )?(bookings?|appointments?|requests?)\b|\bany (news|updates?)\b"
    r"|\b(bike|it) (ready|done|finished)\b|\bam i booked\b|\bwhat (have i|do i have) booked\b",
    "book": r"\b(book|reserve|schedule)\b",
    "order": r"\border\b|\bwhere('s| is) #?[a-z]{0,4}[- ]?\d|\btrack|\bstatus of\b",
    "price": r"\bhow much\b|\bprices?\b|\bcosts?\b|\bquote\b|\bwhat (services|do you (do|offer|charge))",
    "hours": r"\b(opening )?hours\b|\b(are you|do you) (open|close)|\b(your|the) address\b"
    r"|\bwhere are you\b|\bwarranty\b",
    "times": r"\bwhen (can|could|would|is the (next|earliest))\b|\bavailab|\b(free|open) (times?|slots?)\b"
    r"|\b(what|which|any) (times?|slots?|openings?)\b",
}
_INTENTS = {intent: re.compile(pattern) for intent, pattern in INTENTS.items()}

_COURTESY = re.compile(
    r"^((hi|hello|hey|yes|yeah|ok|okay|sure|great|thanks|actually|please)\b[ ,.!]*)+"
    r"|[ ,]+(please|cheers|(many )?thanks( a lot| so much)?|thank you( so much| very much)?)\W*$"
)
# A second sentence, a joining word, or a comma that is not inside a date.
_MORE = re.compile(
    r"[.?!;]\s+\S|[&+]|\b(and|also|then|plus|too|as well|after|once|if|but|or|with|while|so)\b"
    r"|,\s*(?!(at|on|mon|tue|wed|thu|fri|sat|sun)(\w*day)?\b|jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]"
)
# One verb may still mean several calls.
_PLURAL = re.compile(r"\b(both|all|each|every\w*|two|three|four|twice|them|these|those|orders|bikes|refunds|2x|x2)\b")
_UNIT = r"[$€£¥]|[a-z]{3,8}"
_AMOUNT = re.compile(rf"(?<![\w.,:#-])([$€£¥] ?)?(\d{{1,7}}(?:[.,]\d\d?)?)(?![\d:-]|[.,]\d) ?({_UNIT})?")
_CURRENCY_WORD = re.compile(r"[$€£¥]|dollars?|bucks?|euros?|pounds?|quid|yen|francs?|usd|eur|gbp|cad|aud|chf|jpy")
ORDER = re.compile(
    r"(?<![\w$€£-])#?(?:[a-z]{1,4}-?\d{3,}|(?<!')[a-z] \d{4,}(?! ?[a-z]{4}))\b|#\d{3,}\b|(?<=\border )#?[a-z-]*\d[\w-]*"
)


@dataclass(frozen=True)
class Reading:
    # In lower case, without greetings and pleases.
    words: str
    intent: str | None
    # It plainly holds one request, or plainly several. A message that we cannot read is neither.
    single: bool
    several: bool


def read(text: str) -> Reading:
    words = _COURTESY.sub("", tidy(text))
    intent = next((intent for intent, pattern in _INTENTS.items() if pattern.search(words)), None)
    several = "\n" in text.strip() or bool(_MORE.search(words))
    plural = _PLURAL.search(words) or (intent != "bookings" and re.search(r"\b(bookings|appointments)\b", words))
    return Reading(words, intent, bool(intent) and not several and not plural, several)


def amounts_in(text: str) -> list[tuple[Decimal, str]]:
    """Each number that is not part of an order's id, with the currency written beside it, if any."""
    return [
        (
            Decimal(number.replace(",", ".")),
            before.strip() or (after if _CURRENCY_WORD.fullmatch(after) else ""),
        )
        for before, number, after in _AMOUNT.findall(ORDER.sub(" ", tidy(text)))
    ]
