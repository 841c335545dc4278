"""Finding services, and pricing them."""

import re
from collections.abc import Iterable
from functools import lru_cache

from pydantic import BaseModel
from rapidfuzz import fuzz, process, utils

from shop.errors import Refusal
from shop.setup import Service, Setup

MOST_LINES = 12
# Low enough for "overhual" and "tuneup", high enough to keep "brake" from "bike".
LIKENESS = 80
FILLER = frozenset({"a", "an", "and", "for", "my", "of", "the", "to", "up", "bike", "service", "repair"})
# Words in their own right, though one letter from "brake".
NOT_TYPOS = frozenset({"broke", "broken", "brave"})


class Line(BaseModel):
    service: str
    name: str
    price: int
    minutes: int
    plus_parts: bool = False


class Quote(BaseModel):
    """Carries its own prices, so a later price change leaves it alone."""

    lines: list[Line]
    discount_percent: int = 0
    parts: int = 0

    @property
    def discount(self) -> int:
        labour = sum(line.price for line in self.lines)
        return labour - (labour * (100 - self.discount_percent) + 50) // 100

    @property
    def total(self) -> int:
        return sum(line.price for line in self.lines) - self.discount + self.parts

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


def quote(setup: Setup, service_ids: Iterable[str], tier: str, earlier: Quote | None = None) -> Quote:
    """Prices the services. Those already in an `earlier` quote keep the price they had there."""
    service_ids = list(service_ids)
    if earlier and sorted(service_ids) == sorted(earlier.service_ids):
        return earlier
    kept = list(earlier.lines) if earlier else []
    lines = []
    for id in service_ids[: MOST_LINES + 1]:
        index = next((index for index, line in enumerate(kept) if line.service == id), None)
        lines.append(line_for(service(setup, id)) if index is None else kept.pop(index))
    if not 1 <= len(lines) <= MOST_LINES:
        raise Refusal(f"A booking takes from 1 to {MOST_LINES} services.")
    if earlier:
        return earlier.model_copy(update={"lines": lines})
    return Quote(lines=lines, discount_percent=setup.tier(tier).discount_percent)


def line_for(service: Service) -> Line:
    return Line(service=service.id, **service.model_dump(include={"name", "price", "minutes", "plus_parts"}))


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
        for text, weight in ((each.description, 0.2), (each.id, 0.5), (each.name, 1.0)):
            for word in words(text):
                index.setdefault(word, {})[each.id] = weight
    return index
