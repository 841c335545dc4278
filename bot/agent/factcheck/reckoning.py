"""Works out the amounts that follow from the records, given the services that a reply names."""

from collections.abc import Iterable
from functools import cached_property
from itertools import combinations

from bot.agent.factcheck.facts import Facts
from bot.agent.factcheck.reading import Sentence
from bot.agent.factcheck.services import Mention
from bot.agent.factcheck.text import any_of

MOST_ADDED = 7  # services whose every combination counts as an honest total

ABOUT_ORDERS = any_of(
    r"refund\w*|orders?|purchase|[a-z]-\d{3,}",
    r"reembols\w+|pedido|\w*erstatt\w+|bestellung|rembours\w+|commande",
)
_CONTRAST = any_of("but|even if|however|actually|though|not|no|old|unfortunately|afraid")
_SEVERAL = {2: any_of("two|both|pair|twice|2(?! h)|2x|x2|rear|dos|zwei|beide|deux"), 3: any_of("three|3(?! h)|3x|x3")}
_APPROVAL = any_of(
    r"\w*approv\w+|sign\w*|staff|team|review\w*|manager|ok|okay|confirm\w*|automatic\w*|myself|human|person\w*",
    r"colleague|go-ahead|instant\w*|straight|aprob\w+|equipo|genehm\w+|freig\w+|bestatig\w+|valid\w+|equipe|limit",
)


def priced(mentions: Iterable[Mention]) -> dict[str, int]:
    return {name: price for mention in mentions for name, price in mention.prices.items()}


class Reckoning:
    def __init__(self, sentences: list[Sentence], facts: Facts) -> None:
        self.facts = facts
        text = " ".join(sentence.text for sentence in sentences)
        self.multiples = [count for count, words in _SEVERAL.items() if words.search(text)]
        self.cites_approval, self.contrasts = bool(_APPROVAL.search(text)), bool(_CONTRAST.search(text))
        self.about_orders = bool(ABOUT_ORDERS.search(text))
        distinct = {(*m.prices, m.certain): m for sentence in sentences for m in sentence.mentions}
        self.mentions = list(distinct.values())
        self.certain = [mention for mention in self.mentions if mention.certain]
        self.recorded = {*facts.amounts, *(b.total for b in facts.bookings), *(r.amount for r in facts.refunds)}
        self.limits = {*(facts.limits or facts.amounts)}
        self.any_price = self.prices(self.mentions) | self.booked_totals(self.mentions)
        listed = list(priced(self.mentions).values())[:MOST_ADDED]
        self.groups = [group for size in range(2, len(listed) + 1) for group in combinations(listed, size)]
        self.stated: list[int] = []  # the amounts found true so far

    def discounted(self, price: int) -> int:
        return (price * (100 - self.facts.discount_percent) + 50) // 100

    def prices(self, mentions: Iterable[Mention]) -> set[int]:
        """What any one of these services costs: listed, for this member, or as booked."""
        named = priced(mentions)
        booked = {b.total for b in self.facts.bookings if all(name in named for name in b.services)}
        return {*named.values(), *map(self.discounted, named.values()), *booked}

    def booked_totals(self, mentions: Iterable[Mention]) -> set[int]:
        named = priced(mentions)
        return {b.total for b in self.facts.bookings if any(name in named for name in b.services)}

    def sums(self, groups: Iterable[tuple[int, ...]]) -> set[int]:
        off = self.discounted
        return {total for group in groups for total in (sum(group), off(sum(group)), sum(map(off, group)))}

    def several(self, mentions: Iterable[Mention]) -> set[int]:
        """The cost of the same job done more than once, if the reply speaks of "both wheels" or "two flats"."""
        return self.sums((price,) * count for price in priced(mentions).values() for count in self.multiples)

    def adds_to_earlier_work(self, amount: int, mentions: Iterable[Mention]) -> bool:
        """Whether this is one of these services on top of a booking, or of a service in a quote."""
        booked = {booking.total for booking in self.facts.bookings}
        return any(
            amount - price in booked or (amount in self.recorded and self.in_catalog(amount - price))
            for price in self.prices(mentions)
        )

    @cached_property
    def totals(self) -> set[int]:
        return self.sums(self.groups)

    @cached_property
    def savings(self) -> set[int]:
        listed = {*priced(self.mentions).values(), *map(sum, self.groups), *self.recorded}
        return {price - self.discounted(price) for price in listed}

    @cached_property
    def differences(self) -> set[int]:
        known = sorted(self.any_price | {booking.total for booking in self.facts.bookings})[: 4 * MOST_ADDED]
        return {high - low for low, high in combinations(known, 2)}

    @cached_property
    def remainders(self) -> set[int]:
        """What is left of an order after one refund or all of them, and what all of them come to."""
        refunds = [refund.amount for refund in self.facts.refunds]
        return {sum(refunds)} | {total - part for total in self.facts.amounts for part in (*refunds, sum(refunds))}

    def in_catalog(self, amount: int) -> bool:
        """Works back from a member's price to the list price, so as not to walk the catalog."""
        share = max(1, 100 - self.facts.discount_percent)
        near = range((amount * 100 - 50) // share, (amount * 100 + 50) // share + 1)
        listed = self.facts.prices.amounts
        return amount in listed or any(price in listed and self.discounted(price) == amount for price in near)

    def follows_from_stated(self, amount: int) -> bool:
        """A sum or difference of amounts that the reply has already stated truly."""
        recent = self.stated[-MOST_ADDED:]
        return any(amount in (a + b, abs(a - b)) for a, b in combinations(recent, 2))
