"""Reads the amounts of money in a sentence."""

import re
from dataclasses import dataclass
from decimal import Decimal

from bot.agent.factcheck.text import Span
from bot.agent.factcheck.vocabulary import money as words
from shop.errors import Refusal
from shop.language.money import currency_named, to_minor

_SMALL = "one two three four five six seven eight nine ten eleven twelve"
_TEENS = "thirteen fourteen fifteen sixteen seventeen eighteen nineteen"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_VALUES = (*range(1, 20), *range(20, 100, 10))
NUMBER_WORDS = dict(zip(f"{_SMALL} {_TEENS} {_TENS}".split(), _VALUES, strict=True))
_SCALES = {"hundred": 100, "thousand": 1000}
_NUMBER_WORD = "|".join([*NUMBER_WORDS, *_SCALES])

_SIGN = r"[$€£¥₹₩₽₺₪฿₫₱]"
# "1,250.50", "1 250,50", "65"
_DIGITS = r"\d{1,3}(?:[,.']\d{3}){1,3}(?:[.,]\d{1,2})?(?!\d)|\d{1,3} \d{3},\d\d|\d{1,9}(?:[.,]\d{1,2})?"
# Digits that are no part of a time, date or id, or words: "a hundred and eighty".
_NUMBER = re.compile(
    rf"\b(?:(?=\d)(?<![:/])(?<!\d[.,])(?<![a-z]-)({_DIGITS})(?!\d|[:/]\d)"
    rf"|(?=[efhnost])((?:{_NUMBER_WORD})(?:(?:[ -]|(?<=hundred) and )(?:{_NUMBER_WORD})){{0,5}})\b)"
)
_UNIT_BEFORE = re.compile(rf"((?:\b[a-z]{{1,2}})?{_SIGN}|\b[a-z]{{2,3}}) ?$")  # "US$65", "USD 65"
_UNIT_AFTER = re.compile(rf"[ -]?(?:us )?({_SIGN}(?!\d)|[円元]|[a-zł]{{2,8}}\b)")  # "65 €", "65 bucks"
_CENTS = re.compile(r" and (\w+(?:-\w+)?) cents")  # "58 dollars and fifty cents"
_TRANSLATED = {"dolar": "dollar", "dolares": "dollar", "dollari": "dollar", "libras": "pounds"}


@dataclass(slots=True)
class Figure(Span):
    amount: int
    currency: str


def _number(text: str) -> Decimal:
    """The value of "1,250.50", "58,50" or "a hundred and eighty"."""
    if text[0].isdigit():
        decimals = re.search(r"[.,](\d{1,2})$", text)
        whole = re.sub(r"\D", "", text[: decimals.start()] if decimals else text)
        return Decimal(f"{whole}.{decimals[1] if decimals else 0}")
    total = 0
    for word in re.findall(r"\w+", text):
        value = NUMBER_WORDS.get(word, 0)
        if word in _SCALES:
            total = (total or 1) * _SCALES[word]
        elif 0 < total < 10 <= value:  # "one eighty"
            total = total * 100 + value
        else:
            total += value
    return Decimal(total)


def _currency(unit: re.Match[str] | None, home: str) -> str | None:
    if not unit or words.NOT_A_CURRENCY.is_all_of(unit[1]):
        return None
    if unit[1] == "pounds" and home != "GBP" and "weigh" in unit.string:
        return None
    return currency_named(_TRANSLATED.get(unit[1], unit[1]), home)


def _minor(value: Decimal, currency: str) -> int:
    try:
        return to_minor(value, currency)
    except Refusal:
        return -1  # no record holds an amount that cannot exist


def figures_in(sentence: str, home: str, service_ends: set[int]) -> list[Figure]:
    """`service_ends` are where services' names end, since "the tune-up is 65" needs no unit."""
    figures: list[Figure] = []
    for found in _NUMBER.finditer(sentence):
        start, end = found.span()
        if figures and start < figures[-1].end:
            continue
        leading = _UNIT_BEFORE.search(sentence, max(0, start - 5), start)
        trailing = _UNIT_AFTER.match(sentence, end)
        value = _number(found[0])
        first, last = _currency(leading, home), _currency(trailing, home)
        if leading and first:
            start = leading.start()
        if trailing and last:
            end = trailing.end()
            if cents := _CENTS.match(sentence, end):
                value, end = value + _number(cents[1]) / 100, cents.end()
        if first or last or (value > 1 and _is_bare_price(sentence, start, end, service_ends)):
            figures.append(Figure(start, end, _minor(value, home), last or first or home))
    return figures


def _is_bare_price(sentence: str, start: int, end: int, service_ends: set[int]) -> bool:
    """A number with no unit that is money all the same: "That costs 65", but not "That costs 65 minutes"."""
    if not words.NOTHING_COUNTED.opens(sentence, end):
        return False
    if any(words.IS_PRICED.is_all_of(sentence[at:start]) for at in service_ends if 0 < start - at <= 20):
        return True
    return bool(words.PRICING.closes(sentence[max(0, start - 35) : start]))
