"""Checks each amount of money against the prices and records that it is said of."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise

from bot.agent.factcheck.facts import Facts
from bot.agent.factcheck.figures import Figure, figures_in
from bot.agent.factcheck.reading import Clause, Sentence
from bot.agent.factcheck.reckoning import ABOUT_ORDERS, MOST_ADDED, Reckoning, priced
from bot.agent.factcheck.services import Mention
from bot.agent.factcheck.text import NEGATION, any_of, plain
from shop.money import show

# Amounts that the reply repeats without vouching for them.
_SET_ASIDE = re.compile(
    r"\b(?:instead of|rather than|budget (?:of|is)|(?:wish i could|no need to) \w+|statt|(?:lugar|vez|lieu) de)"
    r" (?:the )?$"
)
_DISOWNED = re.compile(
    r" (?:budget|exceeds|(?:is|would be) (?:more than|too)"
    r"|(?:(?!that|which)[\w-]+ ){0,4}(?:is|was|does|would|will) (?:not|no longer)(?! includ| cover))\b"
)
_HEARSAY = any_of(
    r"you (?:\w+ ){0,2}(?:mention\w*|said|saw|seen|heard|quoted|told|asked|expect\w*|remember\w*|paid)",
    "may have|might have|(?:other|another) shop|elsewhere",
)
_CAPPED = any_of("(?:more|over|above|higher|exceed)(?: than)?", after=" $")  # "not more than $40" is a promise

# Words that give an amount a role other than a service's price.
_COMPARED = any_of(
    "over|above|under|below|within|exceeds?|exceeding|(?:more|less|higher) than|up to|past|beyond",
    r"supera\w*|mas de|mayor\w* (?:a|de)|superior\w* a|encima de|uber|ubersteigt|depass\w+|plus de|dessus de",
    after=r" (?:\w+ ){0,3}$",
)
_LIMIT_AFTER = re.compile(r" (?:[\w-]+ ){0,2}(?:limit|limite|threshold|cap|mark)\b")
_LIMIT_BEFORE = any_of(r"\w*limite?|threshold|cap|\w*grenze|seuil", after=r"[^$€£\d,]{0,30}$")
_RULE = any_of(r"or (?:less|more|under|below)|and (?:under|up|below)|approv\w+|max\w*|anything|up to|over|under|above")
# The catalog prices services, so it supports no rate, fee or voucher.
_SURCHARGE = re.compile(r" ?(?:/|per |an? )(?:hour|hr|day)| (?:[\w-]+ ){0,2}(?:fee|surcharge|deposit|voucher|coupon)\b")
_SAVED_BEFORE = any_of(
    r"sav(?:e|es|ing|ings)|discount of|takes?|knocks?|minus|ahorr\w+|spar\w+|economis\w+",
    after=r" (?:(?:you|of|is|about|sie|du) ){0,2}$",
)
_DISCOUNT_LINE = any_of("discount|savings?", after=r"[^$€£]{0,12}[:−–-] ?$")
_SAVED_AFTER = re.compile(r" (?:off|(?:\w+ )?discount|(?:in )?savings?|saved|de descuento|rabatt)\b")
_DIFFERENCE_BEFORE = any_of("difference|extra|additional|another|adds?|(?:up|down) by", after=r"[^$€£\d,]{0,25}$")
_DIFFERENCE_AFTER = re.compile(r" (?:more|less|cheaper|extra|dearer|pricier|difference|higher|lower|mas|mehr)\b")

# How an amount relates to the services near it.
_FOR = re.compile(r" (?:(?:for|on|gets you|por|para|fur|pour) )?(?:(?:the|an?|your|our|el|la|die|den|le) )?")
_AND = re.compile(r",? ?(?:and|plus|\+|&|y|und|et) ?(?:(?:the|an?|your) )?|, (?:(?:the|an?) )?")
_PRICED = re.compile(r":? (?:(?:is|at|for|costs|runs|[-–—]) )?\(?[$€£\d]")
_OF_A_BOOKING = any_of(r"your (?:\w+ )?(?:booking|appointment|total|bill)|b-\w{5}|owe")
_APART = any_of("each|respectively|apiece|from|between")
_TOTAL = any_of(r"total\w*|together|altogether|combined|both|all in|in all|zusammen|insgesamt")
_ADDING = any_of(r"add\w*|brings?|on top|plus|existing|other|already")


def unsupported_amounts(sentences: list[Sentence], facts: Facts) -> Iterator[str]:
    if not any(sentence.figures for sentence in sentences):
        return
    known, noted = Reckoning(sentences, facts), _amounts_in(facts.notes, facts.currency)
    for sentence in sentences:
        owners = _owners(sentence)
        for clause in sentence.clauses:
            for figure in clause.figures:
                mine = owners[figure.start]
                if figure.currency == facts.currency and _supported(figure, mine, clause, sentence, known):
                    known.stated.append(figure.amount)
                elif not _only_repeated(figure, clause, known) and (figure.amount, figure.currency) not in noted:
                    yield _correction(figure, mine, sentence, known)


def _owners(sentence: Sentence) -> dict[int, list[Mention]]:
    """For each amount, by its start: the services after it ("$65 for a tune-up"), else those before it."""
    owners: dict[int, list[Mention]] = {}
    text, unclaimed = sentence.text, sentence.mentions[::-1]
    for figure in sentence.figures:
        before, after = [], list[Mention]()
        while unclaimed and unclaimed[-1].start < figure.start:
            before.append(unclaimed.pop())
        link, end = _FOR, figure.end
        while unclaimed and link.fullmatch(text, end, unclaimed[-1].start):
            if (before and not unclaimed[-1].certain) or (after and _PRICED.match(text, unclaimed[-1].end)):
                break
            after.append(unclaimed.pop())
            link, end = _AND, after[-1].end
        listed = before and after and text[figure.end : after[0].start] == " " and figure.start - before[-1].end < 4
        if listed:  # "tune-up $65 overhaul $180"
            unclaimed.extend(reversed(after))
        owners[figure.start] = after if after and not listed else before
    return owners


def _supported(figure: Figure, owners: list[Mention], clause: Clause, sentence: Sentence, known: Reckoning) -> bool:
    amount, before, after = figure.amount, clause.leading_to(figure), clause.following(figure)
    certain = any(owner.certain for owner in owners)
    if len(owners) == 1 and amount in known.prices(owners) and not _SAVED_AFTER.match(after):
        return True
    if _LIMIT_AFTER.match(after) or (_COMPARED.search(before) and known.cites_approval):
        return amount in known.limits or amount in known.recorded or amount in known.any_price
    if amount in known.limits and (_LIMIT_BEFORE.search(before) or (not owners and _RULE.search(clause.text))):
        return True
    if _SURCHARGE.match(after) and not certain:
        return False
    if _DISCOUNT_LINE.search(before) and amount in known.savings:
        return True
    if _SAVED_AFTER.match(after):
        return amount in known.savings or (not known.mentions and known.follows_from_stated(amount))
    if (_SAVED_BEFORE.search(before) or _DIFFERENCE_BEFORE.search(before) or _DIFFERENCE_AFTER.match(after)) and (
        amount in known.savings or amount in known.differences or known.follows_from_stated(amount)
    ):
        return True
    of_an_order = ABOUT_ORDERS.search(clause.text) or (known.about_orders and not certain)
    if of_an_order and _fits_an_order(amount, sentence, known):
        return True
    return _fits_services(amount, owners, sentence, known) if owners else _fits_reply(amount, sentence, known)


def _fits_an_order(amount: int, sentence: Sentence, known: Reckoning) -> bool:
    if amount in known.recorded or amount in known.remainders:
        return True
    # The customer chooses how much to ask for, so the model may check the sum with them.
    asks = re.search(r"\?$|\b(?:if you|i can|you (?:would like|want|asked))\b", sentence.text)
    return bool(asks) and "refund" in sentence.text and 0 < amount <= max(known.recorded | known.limits, default=0)


def _fits_services(amount: int, owners: list[Mention], sentence: Sentence, known: Reckoning) -> bool:
    text = sentence.text
    if _asks_for_their_sum(owners, sentence):
        return amount in known.sums([tuple(priced(owners).values())]) | known.booked_totals(owners)
    if amount in known.prices(owners) | known.booked_totals(owners) | known.several(owners):
        return True
    # In "the tune-up covers the brakes and costs $65", the nearest name is not the subject.
    if not any(owner.certain for owner in owners) and amount in known.prices(known.certain):
        return True
    if _ADDING.search(text) and known.adds_to_earlier_work(amount, owners):
        return True
    if "respectively" in text or len(sentence.figures) > len(sentence.mentions):
        return amount in known.prices(sentence.mentions) or amount in known.totals
    totalling = len(owners) > 1 or _TOTAL.search(text) or _ADDING.search(text) or "with" in text
    return bool(totalling) and amount in known.totals


def _asks_for_their_sum(owners: list[Mention], sentence: Sentence) -> bool:
    """One amount for "a tune-up and a brake bleed" is their total, never the price of either."""
    return (
        len(owners) == len(priced(owners)) > 1
        and len(sentence.figures) == 1
        and all(owner.certain for owner in owners)
        and all(_AND.fullmatch(sentence.text, a.end, b.start) for a, b in pairwise(owners))
        and not _APART.search(sentence.text)
    )


def _fits_reply(amount: int, sentence: Sentence, known: Reckoning) -> bool:
    """An amount with no service beside it: "That comes to $120"."""
    if amount in known.totals or any(amount == booking.total for booking in known.facts.bookings):
        return True
    of_any_service = not known.about_orders and not _OF_A_BOOKING.search(sentence.text)
    if not known.certain and (amount in known.recorded or (of_any_service and known.in_catalog(amount))):
        return True
    nearest = [mention for mention in sentence.mentions if mention.certain] or known.mentions
    if amount in known.prices(nearest) or amount in known.several(nearest):
        return True
    return bool(not known.certain or _TOTAL.search(sentence.text)) and known.follows_from_stated(amount)


def _only_repeated(figure: Figure, clause: Clause, known: Reckoning) -> bool:
    before, after = clause.leading_to(figure), clause.following(figure)
    denied = NEGATION.search(re.split("[,:] ", before)[-1]) and not _CAPPED.search(before)
    hearsay = known.contrasts and _HEARSAY.search(f"{before} {after}")
    return bool(denied or hearsay or _SET_ASIDE.search(before) or _DISOWNED.match(after))


@lru_cache(maxsize=8)
def _amounts_in(notes: str, currency: str) -> frozenset[tuple[int, str]]:
    return frozenset((figure.amount, figure.currency) for figure in figures_in(plain(notes), currency, set()))


def _correction(figure: Figure, owners: list[Mention], sentence: Sentence, known: Reckoning) -> str:
    said, currency = sentence.text[figure.start : figure.end], known.facts.currency
    if figure.currency != currency:
        return f'The shop charges in {currency}, so "{said}" is in the wrong currency.'
    named = list(priced(owners).items())[:MOST_ADDED]
    prices = [f"{name} costs this customer {show(known.discounted(price), currency)}" for name, price in named]
    return f'The records do not support the amount "{said}"{": " if prices else ""}{", ".join(prices)}.'
