"""Finding services, and pricing them."""

import re
from collections.abc import Iterable
from functools import lru_cache

from pydantic import BaseModel
from rapidfuzz import fuzz, process, utils

from shop.errors import Refusal
from shop.language.prices import Price, without_markup
from shop.setup import Service, Setup

MOST_LINES = 12
# Low enough for "overhual" and "tuneup", high enough to keep "brake" from "bike".
LIKENESS = 80
FILLER = frozenset({"a", "an", "and", "for", "my", "of", "the", "to", "up", "bike", "service", "repair"})
# Words in their own right, though one letter from "brake".
NOT_TYPOS = frozenset({"broke", "broken", "brave"})


class Line(Price):
    service: str
    name: str
    minutes: int
    # Agreed through an estimate, so only staff take it off.
    by_mechanic: bool = False


class Quote(BaseModel):
    """Carries its own prices, so a later price change leaves it alone."""

    lines: list[Line]
    discount_percent: int = 0
    parts: int = 0

    @property
    def discount(self) -> int:
        labour = sum(line.price for line in self.lines)
        return labour - self._discounted(labour)

    @property
    def total(self) -> int:
        """The least that it costs. For people, use `say_price`, which tells what this figure leaves out."""
        return self._discounted(sum(line.price for line in self.lines)) + self.parts

    @property
    def most(self) -> int:
        """The total with each range at its upper end, which is what counts towards a limit."""
        return self._discounted(sum(line.price_to or line.price for line in self.lines)) + self.parts

    @property
    def unpriced(self) -> list[Line]:
        return [line for line in self.lines if line.price_kind == "unknown"]

    @property
    def minutes(self) -> int:
        return sum(line.minutes for line in self.lines)

    @property
    def work(self) -> str:
        return " + ".join(line.name for line in self.lines)

    @property
    def service_ids(self) -> list[str]:
        return [line.service for line in self.lines]

    @property
    def plus_parts(self) -> bool:
        return not self.parts and any(line.plus_parts for line in self.lines)

    def _discounted(self, labour: int) -> int:
        return (labour * (100 - self.discount_percent) + 50) // 100


def say_price(setup: Setup, quote: Quote) -> str:
    """The price with all that qualifies it."""
    currency, unpriced = setup.currency, quote.unpriced
    if len(unpriced) == len(quote.lines) and not quote.parts:
        return " + ".join(dict.fromkeys(line.say(currency) for line in unpriced))
    whole = Price(price=quote.total, plus_parts=quote.plus_parts)
    if any(line.price_kind == "from" for line in quote.lines):
        whole.price_kind = "from"
    elif quote.most > quote.total:
        whole.price_to = quote.most
    details = [f"{quote.discount_percent}% off"] if quote.discount else []
    if quote.parts:
        details.append(f"with {setup.show(quote.parts)} of parts")
    if len(quote.lines) == 1 and not quote.parts:
        whole.price_note = quote.lines[0].price_note
    else:
        noted = [line for line in quote.lines if line.price_note and line not in unpriced]
        details += dict.fromkeys(f"{line.name}: {line.say(currency)}" for line in noted)
    said = whole.say(currency) + (f" ({', '.join(details)})" if details else "")
    return without_markup(", plus ".join([said, *(f"{line.name}: {line.say(currency)}" for line in unpriced)]))


def why_price_needs_staff(setup: Setup, quote: Quote) -> str | None:
    """Why the desk cannot agree to this price by itself, or None."""
    limit, show = setup.booking_limit, setup.show
    if quote.unpriced:
        return f"{quote.unpriced[0].name} has no set price."
    if limit == 0:
        return "Every booking needs approval."
    if quote.total > limit:
        return f"{show(quote.total)} is above the booking limit of {show(limit)}."
    if quote.most > limit:
        return f"It may cost {show(quote.most)}, which is above the booking limit of {show(limit)}."
    return None


def quote(setup: Setup, service_ids: Iterable[str], tier: str, earlier: Quote | None = None) -> Quote:
    """Prices the services. Those in an `earlier` quote keep their price, and a mechanic's lines stay, listed or not."""
    service_ids = [id for id in service_ids if id or not earlier]
    kept = list(earlier.lines) if earlier else []
    lines = []
    for id in service_ids[: MOST_LINES + 1]:
        index = next((index for index, line in enumerate(kept) if line.service == id), None)
        lines.append(line_for(service(setup, id)) if index is None else kept.pop(index))
    lines += [line for line in kept if line.by_mechanic or not line.service]
    if not 1 <= len(lines) <= MOST_LINES:
        raise Refusal(f"A booking takes from 1 to {MOST_LINES} services.")
    if earlier:
        same = sorted(line.service for line in lines) == sorted(earlier.service_ids)
        return earlier if same else earlier.model_copy(update={"lines": lines})
    return Quote(lines=lines, discount_percent=setup.tier(tier).discount_percent)


def line_for(service: Service) -> Line:
    return Line(service=service.id, **service.model_dump(include={"name", "minutes", *Price.model_fields}))


def by_category(setup: Setup) -> dict[str, list[Service]]:
    """In the order of the price list. Services without a category are under the empty name."""
    groups: dict[str, list[Service]] = {}
    for each in setup.services.values():
        groups.setdefault(each.category or "", []).append(each)
    return groups


def service(setup: Setup, id: str) -> Service:
    if found := setup.services.get(id) or setup.services.get(id.strip().lower()):
        return found
    near = search(setup, id)[:3] or list(setup.services.values())[:3]
    hint = f" Nearest: {', '.join(f'{each.id} ({each.name})' for each in near)}." if near else ""
    raise Refusal(f"There is no service “{id[:60]}”.{hint}")


def search(setup: Setup, query: str) -> list[Service]:
    """The services that share words with the query, give or take a typo, best first."""
    return [service for service, _ in _scored(setup, query)]


def named_in(setup: Setup, text: str) -> list[str]:
    """The services that the text names beyond doubt: one for each part of a list, or none where two tie."""
    whole = _scored(setup, text)[:1]
    if whole and words(whole[0][0].name) == words(text):
        return [whole[0][0].id]
    named = []
    for part in re.split(r"[,+&]|\b(?:and|plus)\b", text.lower())[:MOST_LINES]:
        match _scored(setup, part)[:2]:
            case [(best, score), *others] if score >= 1 and all(other < score for _, other in others):
                named.append(best.id)
    return list(dict.fromkeys(named))


def _scored(setup: Setup, query: str) -> list[tuple[Service, float]]:
    index = _index(setup)
    scores: dict[str, float] = {}
    for word in list(dict.fromkeys(words(query)))[:40]:
        for known in [word] if word in index else resembling(word, index):
            for id, weight in index[known].items():
                scores[id] = scores.get(id, 0) + weight
    return [(setup.services[id], scores[id]) for id in sorted(scores, key=lambda id: -scores[id])]


def words(text: str) -> list[str]:
    """The words that could tell one service from another."""
    return [word for word in all_words(text) if word not in FILLER]


def all_words(text: str) -> list[str]:
    return utils.default_process(text).replace("tuneup", "tune up").split()


def resembling(word: str, known: Iterable[str]) -> list[str]:
    if len(word) < 4 or word in NOT_TYPOS:
        return []
    matches = process.extract(word, list(known), scorer=fuzz.ratio, score_cutoff=LIKENESS, limit=3)
    return [match for match, _, _ in matches if match[0] == word[0]]


@lru_cache(maxsize=2)
def _index(setup: Setup) -> dict[str, dict[str, float]]:
    """Word, then service id, to weight. Customers know names, so those outweigh ids and descriptions."""
    index: dict[str, dict[str, float]] = {}
    for each in setup.services.values():
        for text, weight in ((each.description, 0.2), (each.category or "", 0.4), (each.id, 0.5), (each.name, 1.0)):
            for word in words(text):
                index.setdefault(word, {})[each.id] = weight
    return index
