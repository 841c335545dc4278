"""Checks each amount of money against the prices and records that it is said of."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache
from itertools import combinations, pairwise

from bot.agent.factcheck.facts import Facts
from bot.agent.factcheck.figures import Figure, figures_in
from bot.agent.factcheck.reading import Clause, Sentence
from bot.agent.factcheck.services import Mention
from bot.agent.factcheck.text import NEGATION, any_of, plain
from shop.money import show

_MOST_ADDED = 6  # services whose every combination counts as an honest total

# Amounts that the reply repeats without vouching for them.
_SET_ASIDE = any_of(
    "instead of|rather than|budget (?:of|is)|en (?:lugar|vez) de|statt|au lieu de", after=r" (?:the )?$"
)
_DISOWNED = re.compile(
    r" (?:budget|(?:\w+ ){0,2}(?:is|was|does|would|will) (?:not|no longer)|(?:is|would be) (?:more than|too)|exceeds)\b"
)
_HEARSAY = any_of(
    r"you (?:\w+ ){0,2}(?:mention\w*|said|saw|seen|heard|quoted|told|asked|expect\w*|remember\w*|paid)",
    "may have|might have",
)
_CONTRAST = any_of("but|however|actually|though|not|unfortunately|sorry|afraid")
_CAPPED = any_of(
    "(?:more|over|above|higher|exceed)(?: than)?", after=" $"
)  # "not more than $40" is a promise

# Words that give an amount a role other than a service's price.
_COMPARED = any_of(
    "over|above|under|below|within|exceeds?|exceeding|(?:more|less|higher) than|up to|past|beyond",
    r"supera\w*|mas de|mayor\w* (?:a|de)|superior\w* a|encima de|uber|ubersteigt|depass\w+|plus de|dessus de",
    after=r" (?:\w+ ){0,3}$",
)
_APPROVAL = any_of(
    r"\w*approv\w+|sign\w*|staff|team|review\w*|manager|ok|okay|confirm\w*|automatic\w*|myself|human|person\w*",
    r"colleague|go-ahead|instant\w*|straight|aprob\w+|equipo|genehm\w+|freig\w+|bestatig\w+|valid\w+|equipe",
)
_LIMIT_AFTER = re.compile(r" (?:[\w-]+ ){0,2}(?:limit|limite|threshold|cap|mark)\b")
_LIMIT_BEFORE = any_of(r"\w*limite?|threshold|cap|\w*grenze|seuil", after=r"[^$€£\d,]{0,30}$")
_SAVED_BEFORE = any_of(
    r"sav(?:e|es|ing|ings)|discount of|takes?|knocks?|minus|ahorr\w+|spar\w+|economis\w+",
    after=r" (?:(?:you|of|is|about|sie|du) ){0,2}$",
)
_SAVED_AFTER = re.compile(r" (?:off|(?:\w+ )?discount|(?:in )?savings?|saved|de descuento|rabatt)\b")
_DIFFERENCE_BEFORE = any_of(
    "difference|extra|additional|another|adds?|(?:up|down) by", after=r"[^$€£\d,]{0,25}$"
)
_DIFFERENCE_AFTER = re.compile(
    r" (?:more|less|cheaper|extra|dearer|pricier|difference|higher|lower|mas|mehr)\b"
)
_ORDER = any_of(
    r"refund\w*|orders?|purchase|[a-z]-\d{3,}|reembols\w+|pedido|\w*erstatt\w+|bestellung|rembours\w+|commande"
)

# How an amount relates to the services near it.
_FOR = re.compile(r" (?:(?:for|on|gets you|por|para|fur|pour) )?(?:(?:the|an?|your|our|el|la|die|den|le) )?")
_AND = re.compile(r",? ?(?:and|plus|\+|&|y|und|et) ?(?:(?:the|an?|your) )?|, (?:(?:the|an?) )?")
_APART = any_of("each|respectively|apiece|from|between")
_TOTAL = any_of(r"total\w*|together|altogether|combined|both|all in|in all|zusammen|insgesamt")
_ADDING = any_of(r"add\w*|brings?|on top|plus|existing|other|already")
_SEVERAL = {2: any_of("two|both|pair|twice|2|2x|x2|rear|dos|zwei|beide|deux"), 3: any_of("three|3|3x|x3")}


class _Reply:
    """The amounts that follow from the records, given the services that a reply names."""

    def __init__(self, sentences: list[Sentence], facts: Facts) -> None:
        self.facts = facts
        self.text = " ".join(sentence.text for sentence in sentences)
        self.mentions = [mention for sentence in sentences for mention in sentence.mentions]
        self.recorded = {
            *facts.amounts,
            *(booking.total for booking in facts.bookings),
            *(refund.amount for refund in facts.refunds),
        }
        self.stated: list[int] = []

    def discounted(self, price: int) -> int:
        return (price * (100 - self.facts.discount_percent) + 50) // 100

    def prices(self, mentions: Iterable[Mention]) -> set[int]:
        """What any one of these services costs: listed, for this member, or as booked."""
        named = _named(mentions)
        booked = {b.total for b in self.facts.bookings if all(name in named for name in b.services)}
        return {*named.values(), *map(self.discounted, named.values()), *booked}

    def booked_totals(self, mentions: Iterable[Mention]) -> set[int]:
        named = _named(mentions)
        return {b.total for b in self.facts.bookings if any(name in named for name in b.services)}

    def sums(self, groups: Iterable[tuple[int, ...]]) -> set[int]:
        return {
            total
            for group in groups
            for total in (sum(group), self.discounted(sum(group)), sum(map(self.discounted, group)))
        }

    @cached_property
    def any_price(self) -> set[int]:
        return self.prices(self.mentions) | self.booked_totals(self.mentions)

    @cached_property
    def groups(self) -> list[tuple[int, ...]]:
        listed = list(_named(self.mentions).values())[:_MOST_ADDED]
        return [group for size in range(2, len(listed) + 1) for group in combinations(listed, size)]

    @cached_property
    def totals(self) -> set[int]:
        return self.sums(self.groups)

    @cached_property
    def savings(self) -> set[int]:
        listed = {*_named(self.mentions).values(), *map(sum, self.groups), *self.recorded}
        return {price - self.discounted(price) for price in listed}

    @cached_property
    def differences(self) -> set[int]:
        known = sorted(self.any_price | {booking.total for booking in self.facts.bookings})[: 4 * _MOST_ADDED]
        return {high - low for low, high in combinations(known, 2)}

    @cached_property
    def remainders(self) -> set[int]:
        """What is left of an order after one refund or all of them, and what all of them come to."""
        refunds = [refund.amount for refund in self.facts.refunds]
        return {sum(refunds)} | {
            total - part for total in self.facts.amounts for part in (*refunds, sum(refunds))
        }

    @cached_property
    def multiples(self) -> list[int]:
        return [count for count, words in _SEVERAL.items() if words.search(self.text)]

    @cached_property
    def cites_approval(self) -> bool:
        return bool(_APPROVAL.search(self.text))

    @cached_property
    def contrasts(self) -> bool:
        return bool(_CONTRAST.search(self.text))

    @cached_property
    def about_orders(self) -> bool:
        return bool(_ORDER.search(self.text))

    def in_catalog(self, amount: int) -> bool:
        """Works back from a member's price to the list price, so as not to walk the catalog."""
        share = max(1, 100 - self.facts.discount_percent)
        near = range((amount * 100 - 50) // share, (amount * 100 + 50) // share + 1)
        listed = self.facts.prices.amounts
        return amount in listed or any(price in listed and self.discounted(price) == amount for price in near)

    def follows_from_stated(self, amount: int) -> bool:
        """A sum or difference of amounts that the reply has already stated truly."""
        recent = self.stated[-_MOST_ADDED:]
        return any(amount in (a + b, abs(a - b)) for a, b in combinations(recent, 2))


def unsupported_amounts(sentences: list[Sentence], facts: Facts) -> Iterator[str]:
    if not any(sentence.figures for sentence in sentences):
        return
    reply = _Reply(sentences, facts)
    for sentence in sentences:
        owners = _owners(sentence)
        for clause in sentence.clauses:
            for figure in clause.figures:
                mine = owners[figure.start]
                if figure.currency == facts.currency and _supported(figure, mine, clause, sentence, reply):
                    reply.stated.append(figure.amount)
                elif not _only_repeated(figure, clause, reply) and not _in_notes(figure, facts):
                    yield _correction(figure, mine, sentence, reply)


def _named(mentions: Iterable[Mention]) -> dict[str, int]:
    return {name: price for mention in mentions for name, price in mention.prices.items()}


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
            if before and not unclaimed[-1].certain or (after and _priced_next(unclaimed[-1], sentence)):
                break
            after.append(unclaimed.pop())
            link, end = _AND, after[-1].end
        listed = (
            before
            and after
            and text[figure.end : after[0].start] == " "
            and figure.start - before[-1].end < 4
        )
        if listed:  # "tune-up $65 overhaul $180"
            unclaimed.extend(reversed(after))
        owners[figure.start] = after if after and not listed else before
    return owners


def _priced_next(mention: Mention, sentence: Sentence) -> bool:
    return bool(re.match(r":? (?:(?:is|at|for|costs|runs|[-–—]) )?\(?[$€£\d]", mention.after(sentence.text)))


def _supported(
    figure: Figure, owners: list[Mention], clause: Clause, sentence: Sentence, reply: _Reply
) -> bool:
    amount, before, after = figure.amount, clause.leading_to(figure), clause.following(figure)
    if len(owners) == 1 and amount in reply.prices(owners) and not _SAVED_AFTER.match(after):
        return True
    if _LIMIT_AFTER.match(after) or (_COMPARED.search(before) and reply.cites_approval):
        return amount in reply.recorded or amount in reply.any_price
    if amount in reply.facts.amounts and _LIMIT_BEFORE.search(before):
        return True
    if _SAVED_AFTER.match(after):
        return amount in reply.savings or (not reply.mentions and reply.follows_from_stated(amount))
    if (
        _SAVED_BEFORE.search(before) or _DIFFERENCE_BEFORE.search(before) or _DIFFERENCE_AFTER.match(after)
    ) and (amount in reply.savings or amount in reply.differences or reply.follows_from_stated(amount)):
        return True
    certain = any(owner.certain for owner in owners)
    if (_ORDER.search(clause.text) or (reply.about_orders and not certain)) and _fits_an_order(
        amount, sentence, reply
    ):
        return True
    if owners:
        return _fits_services(amount, owners, sentence, reply)
    return _fits_reply(amount, sentence, reply)


def _fits_an_order(amount: int, sentence: Sentence, reply: _Reply) -> bool:
    if amount in reply.recorded or amount in reply.remainders:
        return True
    # The customer chooses how much to ask for, so the model may check the sum with them.
    asks = sentence.text.endswith("?") or re.search(
        r"\b(?:if you|i can|you (?:would like|want|asked))\b", sentence.text
    )
    return bool(asks) and "refund" in sentence.text and 0 < amount <= max(reply.recorded, default=0)


def _fits_services(amount: int, owners: list[Mention], sentence: Sentence, reply: _Reply) -> bool:
    text, listed = sentence.text, tuple(_named(owners).values())
    joined = len(owners) == len(listed) > 1 and all(
        _AND.fullmatch(text, a.end, b.start) for a, b in pairwise(owners)
    )
    if (
        joined
        and all(owner.certain for owner in owners)
        and len(sentence.figures) == 1
        and not _APART.search(text)
    ):
        return amount in reply.sums([listed]) | reply.booked_totals(owners)
    if amount in reply.prices(owners) | reply.booked_totals(owners):
        return True
    if amount in reply.sums((price,) * count for price in listed[:_MOST_ADDED] for count in reply.multiples):
        return True
    if not any(owner.certain for owner in owners) and (len(owners) > 1 or owners[0] is not reply.mentions[0]):
        if amount in reply.prices(mention for mention in reply.mentions[:_MOST_ADDED] if mention.certain):
            return True
    if len(owners) > 1 and amount in reply.totals:
        return True
    if _ADDING.search(text) and any(
        amount - price in reply.recorded - set(reply.facts.amounts)
        or (amount in reply.recorded and reply.in_catalog(amount - price))
        for price in reply.prices(owners)
    ):
        return True
    if "respectively" in text or len(sentence.figures) > len(sentence.mentions):
        return amount in reply.prices(sentence.mentions) or amount in reply.totals
    return bool(_TOTAL.search(text) or _ADDING.search(text) or "with" in text) and amount in reply.totals


def _fits_reply(amount: int, sentence: Sentence, reply: _Reply) -> bool:
    """An amount with no service beside it: "That comes to $120"."""
    if amount in reply.totals or any(amount == booking.total for booking in reply.facts.bookings):
        return True
    if not any(mention.certain for mention in reply.mentions):
        if amount in reply.recorded or reply.in_catalog(amount) or reply.follows_from_stated(amount):
            return True
    nearest = [mention for mention in sentence.mentions if mention.certain] or reply.mentions
    if amount in (reply.any_price if nearest is reply.mentions else reply.prices(nearest)):
        return True
    listed = list(_named(nearest).values())[:_MOST_ADDED]
    if amount in reply.sums((price,) * count for price in listed for count in reply.multiples):
        return True
    return bool(_TOTAL.search(sentence.text)) and reply.follows_from_stated(amount)


def _only_repeated(figure: Figure, clause: Clause, reply: _Reply) -> bool:
    before, after = clause.leading_to(figure), clause.following(figure)
    denied = NEGATION.search(before.rpartition(", ")[2]) and not _CAPPED.search(before)
    hearsay = reply.contrasts and _HEARSAY.search(f"{before} {after}")
    return bool(denied or hearsay or _SET_ASIDE.search(before) or _DISOWNED.match(after))


def _in_notes(figure: Figure, facts: Facts) -> bool:
    return (figure.amount, figure.currency) in _amounts_in(facts.notes, facts.currency)


@lru_cache(maxsize=8)
def _amounts_in(notes: str, currency: str) -> frozenset[tuple[int, str]]:
    return frozenset((figure.amount, figure.currency) for figure in figures_in(plain(notes), currency, set()))


def _correction(figure: Figure, owners: list[Mention], sentence: Sentence, reply: _Reply) -> str:
    said, currency = sentence.text[figure.start : figure.end], reply.facts.currency
    if figure.currency != currency:
        return f'The shop charges in {currency}, so "{said}" is in the wrong currency.'
    prices = [
        f"{name} costs this customer {show(reply.discounted(price), currency)}"
        for name, price in list(_named(owners).items())[:_MOST_ADDED]
    ]
    return f'The records do not support the amount "{said}"{": " if prices else ""}{", ".join(prices)}.'
