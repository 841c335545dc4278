"""Reads the amounts of money in a sentence."""

import re
from dataclasses import dataclass
from decimal import Decimal

from bot.agent.factcheck.text import Span, any_of
from shop.errors import Refusal
from shop.money import currency_named, to_minor

_SMALL = "one two three four five six seven eight nine ten eleven twelve"
_TEENS = "thirteen fourteen fifteen sixteen seventeen eighteen nineteen"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_VALUES = (*range(1, 20), *range(20, 100, 10))
NUMBER_WORDS = dict(zip(f"{_SMALL} {_TEENS} {_TENS}".split(), _VALUES, strict=True))
_SCALES = {"hundred": 100, "thousand": 1000}
_NUMBER_WORD = "|".join([*NUMBER_WORDS, *_SCALES])

_SIGN = r"[$€£¥₹₩₽₺₪฿₫₱]"
_DIGITS = r"\d{1,3}(?:[,.']\d{3}){1,3}(?:[.,]\d{1,2})?(?!\d)|\d{1,3} \d{3},\d\d|\d{1,9}(?:[.,]\d{1,2})?"
_NUMBER = re.compile(
    rf"\b(?:(?=\d)(?<![:/])(?<!\d[.,])(?<![a-z]-)({_DIGITS})(?!\d|[:/]\d)"
    rf"|(?=[efhnost])((?:{_NUMBER_WORD})(?:(?:[ -]|(?<=hundred) and )(?:{_NUMBER_WORD})){{0,5}})\b)"
)
_UNIT_BEFORE = re.compile(rf"((?:\b[a-z]{{1,2}})?{_SIGN}|\b[a-z]{{2,3}}) ?$")
_UNIT_AFTER = re.compile(rf"[ -]?(?:us )?({_SIGN}(?!\d)|[円元]|[a-zł]{{2,8}}\b)")
_CENTS = re.compile(r" and (\w+(?:-\w+)?) cents")
# Words that are also some country's currency code.
_NOT_CODES = any_of("all|try|top|cup|pen|mad|gel|bob|mop|rub|sos|ron|dem|est")
_TRANSLATED = {"dolar": "dollar", "dolares": "dollar", "dollari": "dollar", "libras": "pounds"}

# A number with no unit is money after these words, unless something countable follows it.
_PRICING = any_of(
    "costs?|charge|priced at|price(?: is| of)?|total(?: is| of| would be| will be)?|totals|comes? (?:out )?to",
    "runs?(?: you)?|set you back|looking at|pay|refund(?:ed| of)?|cuesta|kostet|coute|costa|custa|kost",
    after=r":? (?:(?:you|just|only|about|around|roughly|a) ){0,2}$",
)
_NOTHING_COUNTED = re.compile(
    r"$|[.,!?;)]| [—–-] | (?:for|and|with|in|plus|total|each|including|after|if|but|instead|flat|even)\b"
)
_COPULA = re.compile(r"(?: is| are| would be| will be|:) (?:(?:just|only|about|around) )?$")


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
    if not unit or _NOT_CODES.fullmatch(unit[1]):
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
    if not _NOTHING_COUNTED.match(sentence, end):
        return False
    copula = _COPULA.search(sentence, max(0, start - 20), start)
    return bool((copula and copula.start() in service_ends) or _PRICING.search(sentence, max(0, start - 35), start))
