"""Finds the services that a sentence names, by full name or nickname, at a cost that ignores catalog size."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from bot.agent.factcheck.text import Span, plain
from bot.agent.factcheck.vocabulary.services import CANONICAL, EVERYDAY, NICKNAMES, PARTS, WORK

_WORD = re.compile(r"[^\W_]+")
_LONGEST_NICKNAME = 4  # words
_MOST_NAMESAKES = 6  # a nickname that more services share names none of them


@dataclass(slots=True)
class Mention(Span):
    prices: Mapping[str, int]  # each service that these words may mean
    certain: bool


def _stem(word: str) -> str:
    return CANONICAL.get(word) or (word[:-1] if len(word) > 3 and word[-1] == "s" else word)


def _runs(words: tuple[str, ...]) -> Iterator[tuple[str, ...]]:
    for start in range(len(words)):
        for end in range(start + 1, min(start + _LONGEST_NICKNAME, len(words)) + 1):
            yield words[start:end]


class PriceList:
    """The catalog, indexed by every run of words in a service's name. Build it once per catalog."""

    def __init__(self, prices: Mapping[str, int]) -> None:
        self.amounts = frozenset(prices.values())
        nicknames: defaultdict[tuple[str, ...], dict[str, int]] = defaultdict(dict)
        names: defaultdict[tuple[str, ...], dict[str, int]] = defaultdict(dict)
        for name, price in prices.items():
            words = tuple(map(_stem, _WORD.findall(plain(name))))
            names[words][name] = price
            for run in _runs(words):
                if not all(map(EVERYDAY.is_all_of, run)):
                    nicknames[run][name] = price
            for nickname in NICKNAMES.get(" ".join(words), ()):
                nicknames[tuple(nickname.split())][name] = price
        self._meanings = {run: found for run, found in nicknames.items() if len(found) <= _MOST_NAMESAKES}
        self._meanings.update(names)
        self._openings = {run[:end] for run in self._meanings for end in range(1, len(run) + 1)}

    def mentions(self, sentence: str) -> list[Mention]:
        tokens = list(_WORD.finditer(sentence))
        words = tuple([_stem(token[0]) for token in tokens])
        found: list[Mention] = []
        taken = 0
        for start, word in enumerate(words):
            if start < taken or (word,) not in self._openings or not (end := self._longest(words, start)):
                continue
            taken = end
            certain = end - start > 1 or not PARTS.is_all_of(word) or not WORK.isdisjoint(words[end : end + 1])
            mention = Mention(tokens[start].start(), tokens[end - 1].end(), self._meanings[words[start:end]], certain)
            if found and sentence[found[-1].end : mention.start] in (" ", "-"):
                mention = _merged(found.pop(), mention)
            found.append(mention)
        return found

    def _longest(self, words: tuple[str, ...], start: int) -> int | None:
        longest, end = None, start + 1
        while end <= len(words) and words[start:end] in self._openings:
            if words[start:end] in self._meanings:
                longest = end
            end += 1
        return longest


def _merged(first: Mention, second: Mention) -> Mention:
    """Neighbours such as "drivetrain clean" name one service."""
    shared = {name: price for name, price in first.prices.items() if name in second.prices}
    return Mention(first.start, second.end, shared or {**first.prices, **second.prices}, bool(shared))
