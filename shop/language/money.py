"""Amounts of money: integer minor units inside, the way people write them outside."""

import re
import unicodedata
from decimal import Decimal
from functools import cache, lru_cache

from babel import numbers

from shop.errors import Refusal
from shop.language.words import quoted, tidy

# In whole units. Room for a bike priced in rupiah, yet exact as a double in Redis's Lua.
LARGEST_AMOUNT = 10**11

_DOLLARS = ("USD", "CAD", "AUD", "NZD", "SGD", "HKD", "TWD")
_PESOS = ("MXN", "ARS", "CLP", "COP", "UYU")
# What each word can mean. The first applies when the usual currency is not among them.
_MEANINGS = {
    word: codes
    for words, codes in {
        "dollar dollars buck bucks": _DOLLARS,
        "$": _DOLLARS + _PESOS,
        "peso pesos": (*_PESOS, "PHP"),
        "€ euro euros": ("EUR",),
        "£ pound pounds quid sterling": ("GBP", "EGP"),
        "円 yen": ("JPY",),
        "元 yuan rmb": ("CNY",),
        "¥": ("JPY", "CNY"),
        "fr franc francs franken": ("CHF", "XOF", "XAF", "XPF"),
        "kr krona kronor krone kroner": ("SEK", "NOK", "DKK", "ISK"),
        "₹ rs rupee rupees": ("INR", "PKR", "LKR", "NPR"),
        "zł zloty": ("PLN",),
        "kč": ("CZK",),
        "r rand": ("ZAR",),
        "us$": ("USD",),
        "c$": ("CAD",),
        "au$": ("AUD",),
        "s$": ("SGD",),
    }.items()
    for word in words.split()
}
# Codes that are everyday words too count only in capitals: "refund 30 all told" is not in Albanian lek.
_ALSO_WORDS = {"all", "bam", "bob", "cup", "gel", "mad", "mop", "pen", "rub", "sit", "sos", "top", "try"}
# Where these are spent, "1,000" is a thousand to everyone.
_COMMA_GROUPS = {*_DOLLARS, "GBP", "INR"}

_AMOUNT = re.compile(r"([^\d]*?) ?((?:(?<![a-z])[.,])?\d(?:[\d.,' ]*\d)?)(?:[.,]-{1,2})? ?([^\d]*)")
_NUMBER = {
    mark: re.compile(rf"(\d*|[1-9]\d{{0,2}}(?:[{group}' ]\d{{2,3}})*[{group}' ]\d{{3}})(?:[{mark}](\d+))?")
    for mark, group in (".,", ",.")
}
_EXPONENT = re.compile(r"\d[.,](\d*)[eE]([+-]?\d\d?)")
_WORD = re.compile(r"[^\s\d()\[\].,_/+-]+")
_EITHER_MARK = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")


@lru_cache(maxsize=16384)
def show(minor: int, currency: str) -> str:
    """For people: `$1,180.00`."""
    symbol = _symbol(currency)
    gap = " " if symbol[-1].isalpha() else ""
    return f"{'-' if minor < 0 else ''}{symbol}{gap}{_whole_units(abs(minor), currency):,f}"


def plain(minor: int, currency: str) -> str:
    """For files and models: `1180.00`."""
    return f"{_whole_units(minor, currency):f}"


def to_minor(amount: Decimal, currency: str) -> int:
    """Convert exactly or refuse: nothing is rounded. The sign is kept."""
    if not amount.is_finite():
        raise Refusal(f"{amount} is not an amount of money.")
    if amount.copy_abs() > LARGEST_AMOUNT:
        raise Refusal(f"That amount is too large: the most is {LARGEST_AMOUNT:,}.")
    exact = round(amount, _digits(currency))
    if exact != amount:
        raise Refusal(f"{quoted(str(amount))} is finer than {show(1, currency)}, the smallest amount there is.")
    return int(exact.scaleb(_digits(currency)))


@lru_cache(maxsize=16384)  # A long file repeats its amounts.
def parse_amount(text: str, currency: str, mark: str | None = None) -> int:
    """Read `$150`, `150,00` or `1 234,50 €`. A known decimal `mark` settles what `1.234` means."""
    if exponent := _EXPONENT.fullmatch(text.strip()):
        if len(exponent[1]) - int(exponent[2]) < _digits(currency):
            raise Refusal(f"A spreadsheet may have dropped digits from {quoted(text)}. Format the column as numbers.")
        return to_minor(Decimal(text.replace(",", ".")), currency)
    match = _AMOUNT.fullmatch(tidy(text))
    if not match:
        raise _not_an_amount(text, currency)
    before, number, after = match.groups()
    for label in filter(None, (before, after)):
        if "-" in label or label == "(":
            raise Refusal(f"{quoted(text)} is negative. An amount must be zero or more.")
        named = currency_named(label.upper(), currency)
        if named is None:
            raise _not_an_amount(text, currency)
        if named != currency:
            raise Refusal(f"{quoted(text)} is in {named}, but this amount must be in {currency}.")
    mark = decimal_mark(number) or mark or _customary_mark(number, currency)
    parts = _NUMBER[mark].fullmatch(number)
    if not parts:
        raise _not_an_amount(text, currency)
    whole = re.sub(r"\D", "", parts[1])
    return to_minor(Decimal(f"{whole or 0}.{parts[2] or 0}"), currency)


def decimal_mark(text: str) -> str | None:
    """The decimal mark that an amount proves its writer uses. `150` and `1.234` prove nothing."""
    match = _AMOUNT.fullmatch(tidy(text))
    number = match[2] if match else ""
    marks = [character for character in number if character in ".,"]
    if not marks or _EITHER_MARK.fullmatch(number):
        return None
    if marks.count(marks[-1]) > 1:
        return "," if marks[-1] == "." else "."
    return marks[-1]


def currency_code(text: str) -> str:
    code = tidy(text).upper()
    if code not in _codes():
        raise Refusal(f"{quoted(text)} is not a currency code. Use three letters, such as USD, EUR or GBP.")
    return code


def currency_named(word_or_symbol: str, usual: str) -> str | None:
    """The currency that a word, symbol or code means to someone who usually pays in `usual`."""
    word = tidy(word_or_symbol).rstrip(".")
    if meanings := _MEANINGS.get(word):
        return usual if usual in meanings else meanings[0]
    if word.upper() in _codes() and (word not in _ALSO_WORDS or word_or_symbol.isupper() or word.upper() == usual):
        return word.upper()
    return _by_symbol().get(word)


def currency_in(text: str, usual: str) -> str | None:
    """The currency that an amount or a heading names: `£45`, `Total (EUR)`, `price_usd`."""
    for word in _WORD.findall(text):
        if named := currency_named(word, usual):
            return named
    return None


def is_currency(text: str) -> bool:
    """Whether it is a currency's sign, or its ISO code in either case."""
    if len(text) == 1:
        return unicodedata.category(text) == "Sc"
    return text.upper() in _codes() and text.lower() not in _ALSO_WORDS


def _customary_mark(number: str, currency: str) -> str:
    if not _EITHER_MARK.fullmatch(number):
        return "."
    if _digits(currency) == 0:
        return "," if "." in number else "."
    if ("." in number and _digits(currency) == 3) or ("," in number and currency in _COMMA_GROUPS):
        return "."
    whole, rest = re.split("[.,]", number)
    raise Refusal(
        f"{quoted(number)} is ambiguous: its mark could separate thousands or decimals. "
        f"Write {whole}{rest} or {whole}.{rest[: _digits(currency)]}."
    )


def _not_an_amount(text: str, currency: str) -> Refusal:
    example = plain(to_minor(Decimal(150), currency), currency)
    return Refusal(f"{quoted(text)} is not an amount. Write it like {example}.")


def _whole_units(minor: int, currency: str) -> Decimal:
    return Decimal(minor).scaleb(-_digits(currency))


@cache
def _digits(currency: str) -> int:
    return numbers.get_currency_precision(currency)


@cache
def _symbol(currency: str) -> str:
    return numbers.get_currency_symbol(currency, locale="en")


@cache
def _codes() -> frozenset[str]:
    return frozenset(numbers.list_currencies()) - {"XXX", "XTS"}  # "No currency" and "for testing".


@cache
def _by_symbol() -> dict[str, str]:
    return {tidy(_symbol(code)).rstrip("."): code for code in _codes() if _symbol(code) != code}
