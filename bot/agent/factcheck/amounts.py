"""Checks each amount of money against the prices and records that it is said of."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise

from bot.agent.factcheck.discounts import is_about_members_at_large
from bot.agent.factcheck.facts import Facts
from bot.agent.factcheck.figures import Figure, figures_in
from bot.agent.factcheck.reading import Clause, Sentence
from bot.agent.factcheck.reckoning import MOST_ADDED, Reckoning, priced
from bot.agent.factcheck.services import Mention
from bot.agent.factcheck.text import plain
from bot.agent.factcheck.vocabulary import money as words
from bot.agent.factcheck.vocabulary.hedges import NEGATION
from shop.language.money import show


def unsupported_amounts(sentences: list[Sentence], facts: Facts) -> Iterator[str]:
    if not any(sentence.figures for sentence in sentences):
        return
    known, noted = Reckoning(sentences, facts), _amounts_in(facts.notes, facts.currency)
    for sentence in sentences:
        services_by_figure = _services_priced(sentence)
        for clause in sentence.clauses:
            for figure in clause.figures:
                services = services_by_figure[figure.start]
                supported = figure.currency == facts.currency and _supported(figure, services, clause, sentence, known)
                in_notes = (figure.amount, figure.currency) in noted
                if not (supported or in_notes or _only_repeated(figure, clause, known)):
                    yield _correction(figure, services, sentence, known)
                known.stated.append(figure.amount)


def _services_priced(sentence: Sentence) -> dict[int, list[Mention]]:
    """For each amount, by its start: the services after it ("$65 for a tune-up"), else those before it."""
    text, unclaimed = sentence.text, sentence.mentions[::-1]
    if "respectively" in text and len(sentence.figures) == len(sentence.mentions):
        return {figure.start: [mention] for figure, mention in zip(sentence.figures, sentence.mentions, strict=True)}
    services: dict[int, list[Mention]] = {}
    for figure in sentence.figures:
        before, after = [], list[Mention]()
        while unclaimed and unclaimed[-1].start < figure.start:
            before.append(unclaimed.pop())
        link, end = words.FOR, figure.end
        while unclaimed and link.is_all_of(text[end : unclaimed[-1].start]):
            after.append(unclaimed.pop())
            link, end = words.AND, after[-1].end
        services[figure.start] = after or before
    return services


def _supported(figure: Figure, services: list[Mention], clause: Clause, sentence: Sentence, known: Reckoning) -> bool:
    amount, before, after = figure.amount, clause.leading_to(figure), clause.following(figure)
    certain = any(service.certain for service in services)
    if words.AFTER_A_SAVING.opens(after):  # "That's $18 off."
        return amount in known.savings or (not known.mentions and known.follows_from_stated(amount))
    if len(services) == 1 and amount in known.prices(services):  # "A tune-up is $65."
        return True
    if _is_a_saving_or_difference(figure, clause, sentence, known):
        return True
    if words.AFTER_A_LIMIT.opens(after) or (known.cites_approval and words.COMPARISON.closes(before)):
        return amount in known.limits | known.recorded | known.any_price  # "Anything over $150 needs approval."
    if amount in known.limits and (
        words.BEFORE_A_LIMIT.closes(before) or (not services and words.RULE.found_in(clause.text))
    ):
        return True  # "Our limit is $150."
    if words.AFTER_A_SURCHARGE.opens(after) and not certain:  # the catalog supports no "$20 late fee"
        return False
    of_an_order = words.OF_AN_ORDER.found_in(clause.text) or (known.about_orders and not certain)
    if of_an_order and _fits_an_order(amount, sentence, known):
        return True
    if amount in known.prices_in_any_tier(services or known.mentions) and is_about_members_at_large(clause, sentence):
        return True  # "Members pay $58.50."
    if not clause.mentions and any(amount == refund.amount for refund in known.facts.refunds):
        return True  # "The tune-up is booked, and the $30 is pending."
    if _asks_for_their_sum(services, sentence):
        return amount in known.sums([tuple(priced(services).values())]) | known.booked_totals(services)
    beside = _beside(figure, sentence)
    is_working = beside or words.RECKONS.found_in(sentence.text)
    if is_working and not _is_a_price_tag(figure, services, sentence) and amount in known.workings(beside):
        return True  # "Without the bleed, your total drops from $120 to $65."
    return _fits_services(amount, services, sentence, known) if services else _fits_reply(amount, sentence, known)


def _is_a_saving_or_difference(figure: Figure, clause: Clause, sentence: Sentence, known: Reckoning) -> bool:
    """As in "You save $18" or "The overhaul is $115 more"."""
    amount, before = figure.amount, clause.leading_to(figure)
    if amount and amount in known.savings and words.DISCOUNT.found_in(sentence.text):
        return True  # "Member discount: -$12"
    compares = (
        "difference" in sentence.text
        or words.BEFORE_A_SAVING.closes(before)
        or words.BEFORE_A_DIFFERENCE.closes(before)
        or words.AFTER_A_DIFFERENCE.opens(clause.following(figure))
    )
    return bool(compares) and (
        amount in known.savings | known.differences(_beside(figure, sentence)) or known.follows_from_stated(amount)
    )


def _beside(figure: Figure, sentence: Sentence) -> list[int]:
    """The sentence's other amounts, each of which is checked in its turn."""
    return [other.amount for other in sentence.figures[:MOST_ADDED] if other is not figure]


def _is_a_price_tag(figure: Figure, services: list[Mention], sentence: Sentence) -> bool:
    """Whether the amount is given outright as a service's price: "the bleed is $55", "$55 for the bleed"."""
    text = sentence.text
    if "respectively" in text:
        return True
    return any(each.start > figure.start or words.COSTS.is_all_of(text[each.end : figure.start]) for each in services)


def _fits_an_order(amount: int, sentence: Sentence, known: Reckoning) -> bool:
    if amount in known.recorded | known.remainders:
        return True
    # The customer chooses how much to ask for, so the model may check it with them: "Shall I refund $20?"
    proposes = "refund" in sentence.text and words.PROPOSAL.found_in(sentence.text)
    return bool(proposes) and 0 < amount <= max(known.recorded | known.limits, default=0)


def _fits_services(amount: int, services: list[Mention], sentence: Sentence, known: Reckoning) -> bool:
    text = sentence.text
    if amount in known.prices(services) | known.booked_totals(services) | known.several(services):
        return True
    if not any(service.certain for service in services) and amount in known.prices(known.certain):
        return True  # "The tune-up covers the brakes and costs $65."
    if len(sentence.figures) > len(sentence.mentions):  # "A tune-up and a bleed are $65 and $55, so $120."
        return amount in known.prices(sentence.mentions) | known.totals
    totalling = len(services) > 1 or words.TOTAL.found_in(text) or "with" in text
    return bool(totalling) and amount in known.totals


def _asks_for_their_sum(services: list[Mention], sentence: Sentence) -> bool:
    """One amount for "a tune-up and a brake bleed" is their total, never the price of either."""
    return (
        len(services) == len(priced(services)) > 1
        and len(sentence.figures) == 1
        and all(service.certain for service in services)
        and all(words.AND.is_all_of(sentence.text[one.end : other.start]) for one, other in pairwise(services))
    )


def _fits_reply(amount: int, sentence: Sentence, known: Reckoning) -> bool:
    """An amount with no service beside it: "That comes to $120"."""
    if amount in known.totals or any(amount == booking.total for booking in known.facts.bookings):
        return True
    of_any_service = not known.about_orders and not (
        known.facts.bookings and words.OF_A_BOOKING.found_in(sentence.text)
    )
    if not known.certain and (amount in known.recorded or (of_any_service and known.in_catalog(amount))):
        return True
    nearest = [mention for mention in sentence.mentions if mention.certain] or known.mentions
    if amount in known.prices(nearest) | known.several(nearest):
        return True
    return bool(not known.certain or words.TOTAL.found_in(sentence.text)) and known.follows_from_stated(amount)


def _only_repeated(figure: Figure, clause: Clause, known: Reckoning) -> bool:
    """As in "I can't do $40", or "You mentioned $40, but it's $65"."""
    before, after = clause.leading_to(figure), clause.following(figure)
    denied = NEGATION.found_in(before.rpartition(", ")[2].rpartition(": ")[2]) and not words.CEILING.closes(before)
    hearsay = known.contrasts and words.HEARSAY.found_in(f"{before} {after}")
    return bool(denied or hearsay or words.BEFORE_SET_ASIDE.closes(before) or words.AFTER_SET_ASIDE.opens(after))


@lru_cache(maxsize=8)
def _amounts_in(notes: str, currency: str) -> frozenset[tuple[int, str]]:
    return frozenset((figure.amount, figure.currency) for figure in figures_in(plain(notes), currency, set()))


def _correction(figure: Figure, services: list[Mention], sentence: Sentence, known: Reckoning) -> str:
    said, currency = sentence.text[figure.start : figure.end], known.facts.currency
    if figure.currency != currency:
        return f'The shop charges in {currency}, so "{said}" is in the wrong currency.'
    named = list(priced(services).items())[:MOST_ADDED]
    prices = [f"{name} costs this customer {show(known.discounted(price), currency)}" for name, price in named]
    return f'The records do not support the amount "{said}"{": " if prices else ""}{", ".join(prices)}.'
