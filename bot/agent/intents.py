"""A rough reading of an English message: what it is after, and whether that is all it is after.

The stand-in acts on it. The loop uses it only to tell when a card is the whole answer.
"""

import re
from dataclasses import dataclass
from decimal import Decimal

from shop import typed

_PERSON = r"(real |live |actual )?(human|person|agent|operator|staff|manager|owner|customer s\w+)\b"
# The first row that matches wins.
INTENTS = {
    "person": rf"^(an? )?{_PERSON}\W*$|\b(want|need|like|get|ask for|contact|reach|call)( me)? (an? |the )?{_PERSON}"
    r"|\b(have|get|can|could) someone (check|look|call|help)"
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
    r"^((hi|hello|hey|yes|yeah|ok|okay|sure|great|thanks|actually|please)\b[ ,.!]*)+|[ ,]+(please|thanks|thank you)\W*$"
)
# A second sentence, a joining word, or a comma that is not inside a date.
_MORE = re.compile(
    r"[.?!;\n]\s+\S|[&+]|\b(and|also|then|plus|too|as well|after|once|if|but|or|with|while|so)\b|,\s*[a-z]{4}"
)
_ASSENT = re.compile(
    r"(the |that |this |go |do |sounds |works |is |at |on |for |me |it |one |first |second |third |last |ahead |good "
    r"|fine |time |slot |today |tomorrow |(mon|tue|wed|thu|fri|sat|sun)\w* |[\d:.]+ ?([ap]m)? )*"
)
_UNIT = r"[$€£¥]|[a-z]{3,8}"
_AMOUNT = re.compile(rf"(?<![\w.,:#-])([$€£¥] ?)?(\d{{1,7}}(?:[.,]\d\d?)?)(?![\d:-]|[.,]\d) ?({_UNIT})?")
_CURRENCY_WORD = re.compile(r"[$€£¥]|dollars?|bucks?|euros?|pounds?|quid|yen|francs?|usd|eur|gbp|cad|aud|chf|jpy")
ORDER = re.compile(
    r"(?<![\w$€£-])#?(?:[a-z]{1,4}-?\d{3,}|(?<!')[a-z] \d{4,}(?! ?[a-z]{4}))\b|#\d{3,}\b|(?<=\border )\d{3,}\b"
)


@dataclass(frozen=True)
class Reading:
    # In lower case, without greetings and pleases.
    words: str
    intent: str | None
    # It plainly holds one request, or plainly several. A message that we cannot read is neither.
    single: bool
    several: bool
    # It only says yes, or picks one of the times on offer.
    assent: bool


def read(text: str) -> Reading:
    words = _COURTESY.sub("", typed.tidy(text))
    found = [intent for intent, pattern in _INTENTS.items() if pattern.search(words)]
    assent = bool(text) and len(words) < 60 and bool(_ASSENT.fullmatch(re.sub(r"[,!]|\.$", "", words + " ").lstrip()))
    several = "\n" in text.strip() or bool(_MORE.search(words))
    return Reading(words, found[0] if found else None, (assent or bool(found)) and not several, several, assent)


def amounts_in(text: str) -> list[tuple[Decimal, str]]:
    """Each number that is not part of an order's id, with the currency written beside it, if any."""
    return [
        (
            Decimal(number.replace(",", ".")),
            before.strip() or (after if _CURRENCY_WORD.fullmatch(after) else ""),
        )
        for before, number, after in _AMOUNT.findall(ORDER.sub(" ", typed.tidy(text)))
    ]
