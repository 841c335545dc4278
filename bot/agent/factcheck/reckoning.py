"""Works out the amounts that follow from the records, given the services that a reply names."""

from collections.abc import Iterable
from functools import cached_property
from itertools import combinations

from bot.agent.factcheck.facts import Facts
from bot.agent.factcheck.reading import Sentence
from bot.agent.factcheck.services import Mention
from bot.agent.factcheck.vocabulary import money as words

MOST_ADDED = 7  # services whose every combination counts as an honest total


def priced(mentions: Iterable[Mention]) -> dict[str, int]:
    return {name: price for mention in mentions for name, price in mention.prices.items()}


def _less(price: int, percent: int) -> int:
    return (price * (100 - percent) + 50) // 100


class Reckoning:
    def __init__(self, sentences: list[Sentence], facts: Facts) -> None:
        self.facts = facts
        text = " ".join(sentence.text for sentence in sentences)
        self.multiples = [count for count, phrases in words.MULTIPLES.items() if phrases.found_in(text)]
        self.cites_approval = bool(words.APPROVAL.found_in(text))
        self.contrasts = bool(words.CONTRAST.found_in(text))
        self.about_orders = bool(words.OF_AN_ORDER.found_in(text) or (facts.refunds and not facts.bookings))
        distinct = {(*m.prices, m.certain): m for sentence in sentences for m in sentence.mentions}
        self.mentions = list(distinct.values())
        self.certain = [mention for mention in self.mentions if mention.certain]
        self.recorded = {*facts.amounts, *(b.total for b in facts.bookings), *(r.amount for r in facts.refunds)}
        self.limits = set(facts.limits)
        self.any_price = self.prices(self.mentions) | self.booked_totals(self.mentions)
        listed = list(priced(self.mentions).values())[:MOST_ADDED]
        self.groups = [group for size in range(2, len(listed) + 1) for group in combinations(listed, size)]
        self.stated: list[int] = []  # the amounts that have passed so far

    def discounted(self, price: int) -> int:
        return _less(price, self.facts.discount_percent)

    def prices(self, mentions: Iterable[Mention]) -> set[int]:
        """What any one of these services costs: listed, for this member, or as booked."""
        named = priced(mentions)
        booked = {b.total for b in self.facts.bookings if all(name in named for name in b.services)}
        return {*named.values(), *map(self.discounted, named.values()), *booked}

    def prices_in_any_tier(self, mentions: Iterable[Mention]) -> set[int]:
        return {_less(price, percent) for price in priced(mentions).values() for percent in self.facts.tier_discounts}

    def booked_totals(self, mentions: Iterable[Mention]) -> set[int]:
        named = priced(mentions)
        return {b.total for b in self.facts.bookings if any(name in named for name in b.services)}

    def sums(self, groups: Iterable[tuple[int, ...]]) -> set[int]:
        off = self.discounted
        return {total for group in groups for total in (sum(group), off(sum(group)), sum(map(off, group)))}

    def several(self, mentions: Iterable[Mention]) -> set[int]:
        """The cost of the same job done more than once, if the reply speaks of "both wheels" or "two flats"."""
        return self.sums((price,) * count for price in priced(mentions).values() for count in self.multiples)

    @cached_property
    def totals(self) -> set[int]:
        booked = [booking.total for booking in self.facts.bookings if booking.status != "cancelled"]
        return self.sums(self.groups) | ({sum(booked)} if len(booked) > 1 else set())

    @cached_property
    def savings(self) -> set[int]:
        listed = {*priced(self.mentions).values(), *map(sum, self.groups), *self.recorded}
        return {price - self.discounted(price) for price in listed}

    def workings(self, beside: Iterable[int]) -> set[int]:
        """What arithmetic may pass through: a price, a total, a saving, or a known amount give or take a service."""
        prices, booked = self.prices(self.mentions), {booking.total for booking in self.facts.bookings}
        bases = {*booked, *self.stated[-MOST_ADDED:], *filter(self.in_catalog, beside)}
        changed = {base + sign * price for base in bases for price in prices - {base} for sign in (1, -1)}
        return self.any_price | booked | self.totals | self.savings | changed

    def differences(self, beside: Iterable[int]) -> set[int]:
        """Between prices, records and what has been stated, and from any of those to a limit."""
        known = self.any_price | self.recorded | {*self.stated[-MOST_ADDED:], *beside}
        known |= self.limits if self.cites_approval else set()
        return {high - low for low, high in combinations(sorted(known)[: 4 * MOST_ADDED], 2)}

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
