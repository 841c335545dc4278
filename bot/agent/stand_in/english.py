"""A rough reading of an English message. Only the stand-in uses it, and no guarantee hangs on it."""

import re

from shop import catalog
from shop.language.clocks import clocks_in
from shop.language.days import days_in
from shop.language.words import tidy
from shop.setup import Service, Setup

_PERSON = r"(real |live |actual )?(human( being)?|person|agent|operator|staff|manager|owner|customer s\w+)\b"
_SOMEONE = "some(one|body)|mechanic"
_TALK_TO = rf"(talk|speak|chat|through|connect me|transfer me)\w* (to|with) (an? |the )?({_PERSON}|{_SOMEONE})"
_MAY_I = r"((can|could|may) i|i (want|need|would like)( to)?|i'd like( to)?|let me|get me|ask for)"
ONLY_A_PERSON = re.compile(rf"({_MAY_I} )?({_TALK_TO}|(an? )?{_PERSON})( now)?")

# The first row that matches wins.
_INTENTS = {
    "person": rf"^{ONLY_A_PERSON.pattern}$|\b{_TALK_TO}"
    r"|\b(want|need|like|get|ask for|contact|reach|call)( me)? (an? |the )?"
    rf"{_PERSON}(?!'s| (discount|price|rate|deal|manual|code)s?\b)|\bsomeone call\b",
    "refund": r"\brefund|(\bmoney|\d|dollars|euros) back\b|\breimburs",
    "cancel": r"\bcancel(?!lation (fee|polic|charge))|\bwithdraw|\bcall (it|that) off\b",
    "move": r"\bmove (it|that|my|the|this|to|b-)|\breschedul|\bpostpone"
    r"|\bchange (the|my) (time|day|booking|appointment)",
    "bookings": r"^(?!book\b).*\bmy (\w+ )?(bookings?|appointments?|requests?)\b|\bany (news|updates?)\b"
    r"|\b(bike|it) (ready|done|finished)\b|\bam i booked\b|\bwhat (have i|do i have) booked\b",
    "book": r"\b(book|reserve|schedule)\b",
    "order": r"\border(s|ed)?\b|\bwhere('s| is) #?[a-z]{0,4}[- ]?\d|\btrack|\bstatus of\b"
    r"|\b(parcel|package|delivery)\b",
    "price": r"\bhow much\b|\bprices?\b|\bcosts?\b|\bquote\b|\bwhat (services|do you (do|offer|charge))",
    "facts": r"\bhours\b|\b(are you|do you|you guys) (open|close)|\b(address|located|location|directions|parking)\b"
    r"|\bwhere\b.*\b(you|your|shop|store|workshop)\b|\bwarranty\b|\bguarantee|\bpolicy\b|\bwhere (do|can|should) i\b",
    "times": r"\bwhen (can|could|would|is the (next|earliest))\b|\bavailab|\b(free|open) (times?|slots?)\b"
    r"|\b(what|which|any) (times?|slots?|openings?)\b",
}
_COURTESY = re.compile(
    r"^((hi|hello|hey|good \w+ing|yes|yeah|ok|okay|sure|great|perfect|thanks|thank you( so much| very much)?|cheers"
    r"|that's all|bye|actually|please)\b[ ,.!]*)+"
    r"|[ ,]+(please|pls|cheers|(many )?thanks( a lot| so much)?|thank you( so much| very much)?)\W*$"
)
_EMOJI = re.compile(r":[a-z_+][a-z0-9_+-]*:|[^\x00-\u206f\w$€£¥]")
THANKS = re.compile(r"\b(thanks?|thx|cheers)\b")
NEGATION = re.compile(r"\b(not|no|never|dont|without)\b|n't\b")
ORDER = re.compile(
    r"(?<![\w$€£-])#?(?:[a-z]{1,4}-?\d{3,}|(?<!')[a-z] \d{4,}(?! ?[a-z]{4}))\b|#\d{3,}\b|(?<=\border )#?[a-z-]*\d[\w-]*"
)
_LINKING = {"a", "an", "and", "at", "for", "my", "on", "plus", "the", "this", "in", "me", "up"}
# Words that ask for something without saying what.
_ASKING = (
    "i d we you it its is s are be do does did can could would will what when how much any get have take need want "
    "like to of bring bike book reserve schedule price prices cost costs quote charge time times slot slots free "
    "available availability instead about after before by from until around morning afternoon then that so fit next "
    "there t m ve ll make come in one first second last other fix look check someone please just now with or not no"
)


def plain(said: str) -> str:
    """In lower case, without emoji, greetings and pleases."""
    return _COURTESY.sub("", tidy(_EMOJI.sub(" ", said.lower()))).strip()


def intent_of(words: str) -> str | None:
    return next((intent for intent, pattern in _INTENTS.items() if re.search(pattern, words.rstrip("?!. "))), None)


def without_times(words: str) -> str:
    for find in (days_in, clocks_in):
        for found in reversed(list(find(words))):
            words = f"{words[: found.start()]} {words[found.end() :]}"
    return words


def content_words(words: str) -> list[str]:
    return [word for word in catalog.words(without_times(words)) if word not in {*_LINKING, *_ASKING.split()}]


def services_named(setup: Setup, words: str, *, strictly: bool = False) -> list[str]:
    """The services that the words name clearly, if they name nothing else. A symptom names none."""
    said = (
        [w for w in catalog.all_words(without_times(words)) if w not in _LINKING] if strictly else content_words(words)
    )
    candidates = catalog.search(setup, " ".join(said))
    known = {word for service in candidates for word in catalog.all_words(f"{service.name} {service.id}")}
    meant = [[word] if word in known else catalog.resembling(word, known) for word in said]
    if not all(meant):
        return []
    left, named = {word for options in meant for word in options}, []
    while clear := sorted(
        (each for each in candidates if _is_named(each, left)), key=lambda each: -_shared(each, left)
    ):
        if len(clear) > 1 and _words_of(clear[0]) & left == _words_of(clear[1]) & left:
            return []
        named.append(clear[0])
        left -= _words_of(clear[0])
    order = {word: place for place, options in enumerate(meant) for word in options}
    named.sort(key=lambda service: min(order[word] for word in _words_of(service) if word in order))
    return [] if left - catalog.FILLER else [service.id for service in named]


def services_mentioned(setup: Setup, words: str) -> list[str]:
    """Those that the words name clearly, whatever else they say."""
    said = set(catalog.words(words))
    return [service.id for service in catalog.search(setup, words) if _is_named(service, said)]


def services_in_full(setup: Setup, words: str) -> list[str]:
    """Those whose whole name, of several words, stands in a longer message that denies nothing."""
    said = f" {' '.join(catalog.all_words(words))} "
    names = {each.id: " ".join(catalog.all_words(each.name)) for each in catalog.search(setup, words)}
    found = {id: name for id, name in names.items() if " " in name and f" {name} " in said}
    longest = [id for id, name in found.items() if not any(name != other and name in other for other in found.values())]
    return longest if len(longest) == 1 and not NEGATION.search(words) else []


def _is_named(service: Service, said: set[str]) -> bool:
    """By its id, or by half of its name with the word that ends it: "overhaul" is a name, and "wheel" is not."""
    name, id = catalog.words(service.name), catalog.words(service.id)
    by_name = bool(name) and name[-1] in said and 2 * len(said.intersection(name)) >= len(name)
    return by_name or (bool(id) and said.issuperset(id))


def _shared(service: Service, said: set[str]) -> int:
    return len(_words_of(service) & said)


def _words_of(service: Service) -> set[str]:
    return set(catalog.all_words(f"{service.name} {service.id}"))


def sentences_of(words: str) -> list[str]:
    return [part.strip() for part in re.split(r"[.?!;] | - |,? (?:and|also|then) ", words)]


def parts_of(words: str) -> list[str]:
    """The separate requests in a message, if it plainly holds several."""
    asking = [part for part in sentences_of(words) if intent_of(part)]
    # An order is often named in one sentence and refunded in the next.
    intents = {intent_of(part) for part in asking}
    return asking if len(intents) > 1 and intents != {"order", "refund"} else []
