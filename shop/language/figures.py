"""Finds sums of money and times of day in a sentence of any language, by their shape alone."""

import re
import unicodedata
from collections.abc import Iterator
from decimal import Decimal
from functools import cache
from itertools import product
from typing import NamedTuple

from babel import Locale, numbers

from shop.language import money

# Whose names for currencies are known, from the Unicode CLDR. Symbols and codes are known in every language.
LANGUAGES = ("en", "es", "de", "fr", "it", "pt", "ja")
NOON = 12 * 60
# "2h" and "1h30" are how long a job takes; no workshop sees customers before this hour.
EARLIEST_HOUR = 7

_NUMBER = re.compile(r"(?<![\d:.,])(?<![a-z]-)(?:\d{1,3}(?:[ .,']\d{3})+|\d+)(?:[.,]\d\d?)?(?!\d|:\d)", re.IGNORECASE)
_UNIT_BEFORE = re.compile(r"((?:\b[A-Z]{1,2})?[^\w\s*_]|\b[A-Z]{3}|\b(?:Fr|Rs|kr)\.?) ?$")
# A symbol, a run of katakana (which is how Japanese writes most currencies), a word, or one Chinese character.
_UNIT_AFTER = re.compile(r"(?:[.,]-)? ?((?:[A-Z]{1,2} ?)?\$|[ァ-ヶー]+|[a-zA-ZÀ-žа-яА-Я]+|\S)")
_CLOCK = re.compile(
    r"(?<![\d.,:$€£])(?P<afternoon>午後|下午|오후)? ?(?P<hour>[01]?\d|2[0-3])"
    r"(?:(?:[:.](?P<dotted>[0-5]\d))? ?(?:(?P<half>[ap])\.? ?m\b|uhr\b|o['’]clock)"
    r"|:(?P<minute>[0-5]\d)(?!\d)"
    r"| ?(?P<h>h)(?: ?(?P<french>[0-5]\d))?\b"
    r"|(?:[時시](?![間간])|点(?=[\d半钟]))(?:(?P<asian>[0-5]?\d)[分분]|(?P<thirty>半))?)",
    re.IGNORECASE,
)


class Amount(NamedTuple):
    text: str
    # In whole units. "1.180" has two.
    readings: frozenset[Decimal]
    # All that its symbol or word may mean.
    currencies: frozenset[str]
    # Its word may not be money at all: "2 coronas" are also two chainrings.
    doubtful: bool = False


class TimeOfDay(NamedTuple):
    text: str
    # In minutes after midnight. "3:00" has two.
    readings: frozenset[int]


def amounts_in(text: str, usual: str) -> list[Amount]:
    """Each number with a currency beside it, as someone who usually pays in `usual` would read it."""
    text = unicodedata.normalize("NFKC", text)
    found = []
    for number in _NUMBER.finditer(text):
        before = _UNIT_BEFORE.search(text, max(0, number.start() - 6), number.start())
        after = _UNIT_AFTER.match(text, number.end())
        # In "$30 MXN" the later unit is the more exact.
        if after and (currencies := _currencies(after[1], usual)):
            doubtful = usual not in currencies and not money.currency_named(after[1], usual) and after[1].isalpha()
            found.append(Amount(number[0] + after[0], _readings(number[0]), currencies, doubtful))
        elif before and (currencies := _currencies(before[1], usual)):
            found.append(Amount(before[0] + number[0], _readings(number[0]), currencies))
    return found


def currencies_in(text: str, usual: str) -> list[frozenset[str]]:
    """What each mention of a currency may mean: beside a number, or by a common word anywhere."""
    words = re.findall(r"[^\W\d_]{4,}|[€£¥₹]", unicodedata.normalize("NFKC", text).lower())
    loose = [frozenset({named}) for word in words if (named := money.currency_named(word, usual))]
    return [amount.currencies for amount in amounts_in(text, usual)] + loose


def currencies_in_full(text: str) -> list[frozenset[str]]:
    """Those named in several words, such as "Canadian dollars"."""
    text = unicodedata.normalize("NFKC", text).lower()
    return [frozenset({code}) for name, code in _full_names().items() if name in text]


def numbers_in(text: str) -> set[Decimal]:
    return {each for number in _NUMBER.findall(unicodedata.normalize("NFKC", text)) for each in _readings(number)}


def times_in(text: str) -> Iterator[TimeOfDay]:
    for found in _CLOCK.finditer(unicodedata.normalize("NFKC", text)):
        hour, half = int(found["hour"]), "p" if found["afternoon"] else (found["half"] or "").lower()
        minutes = found["minute"] or found["dotted"] or found["french"] or found["asian"]
        minute = hour * 60 + (30 if found["thirty"] else int(minutes or 0))
        if found["h"] and hour < EARLIEST_HOUR:
            continue
        if half:
            readings = {minute % NOON + (NOON if half == "p" else 0)}
        else:
            readings = {minute, minute + NOON} if hour < 12 and found["hour"][0] != "0" else {minute}
        yield TimeOfDay(found[0].strip(), frozenset(readings))


def _readings(number: str) -> frozenset[Decimal]:
    number = re.sub("[ ']", "", number)
    whole, mark, fraction = re.sub("[.,]", ".", number).rpartition(".")
    as_grouped = Decimal(re.sub("[.,]", "", number))
    if not mark:
        return frozenset({as_grouped})
    as_fraction = Decimal(f"{whole.replace('.', '')}.{fraction}")
    return frozenset({as_fraction, as_grouped} if len(fraction) == 3 else {as_fraction})


def _currencies(unit: str, usual: str) -> frozenset[str]:
    # A lone letter is a currency somewhere, but far more often it is not one here.
    if len(unit) == 1 and unit.isascii() and unit.isalpha():
        return frozenset()
    if named := money.currency_named(unit.replace(" ", ""), usual):
        return frozenset({named})
    return _names().get(unit.lower(), frozenset()) if unit.isalpha() else frozenset()


@cache
def _names() -> dict[str, frozenset[str]]:
    """The noun in each currency's name, such as "dólares" or "ペソ", with the currencies that have it."""
    nouns: dict[str, set[str]] = {}
    for language, code, name in _all_names():
        words = re.findall(r"[ァ-ヶー]+|[a-zà-ž]{4,}", name) if language != "en" else []
        for noun in words[-1:] if language in ("de", "ja") else words[:1]:
            nouns.setdefault(noun, set()).add(code)
    return {noun: frozenset(codes) for noun, codes in nouns.items()}


@cache
def _full_names() -> dict[str, str]:
    return {name: code for _, code, name in _all_names() if " " in name}


def _all_names() -> Iterator[tuple[str, str, str]]:
    territories = map(str, Locale("en").territories)
    in_use = {code for territory in territories for code in numbers.get_territory_currencies(territory)}
    for language, code, count in product(LANGUAGES, sorted(in_use), (1, 2)):
        yield language, code, numbers.get_currency_name(code, count, language).lower()
