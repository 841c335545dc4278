"""Prices as shops write them: `from $45`, `45-60`, `£10 + tube`, `$20 each`, `POA`."""

import re
from typing import Literal, Self

from pydantic import BaseModel

from shop.errors import Refusal
from shop.language import money
from shop.language.words import RANGE, tidy

ON_REQUEST = "price on request"
LONGEST_NOTE = 100

_FROM = r"(?:from|starting(?: at| from)?|starts?(?: at| from)|minimum|min\.?)"
_AND_UP = r"(?:\+(?! ?[^\W_]| ?[$£€])|(?:and|&|or) (?:up|over|more)\b|upwards?\b)"
_LEFT_OUT = r"(?:\+|\b(?:plus|ex|excl?|exclud\w+|exclusive of|before|without|not includ\w+))\.? ?"
_IS_EXTRA = r"s?:? (?:are |is )?(?:charged )?(?:extra|additional|separate\w*|on top|ex|excl\w*|not inc\w*)\b"
# One or both, as in "excludes VAT and parts" or "parts extra".
_EXTRAS = r"(?:parts?|vat|gst|tax)(?: ?(?:and|or|&|/) ?(?:parts|vat|gst|tax))?"
_EXCLUDED = re.compile(rf"{_LEFT_OUT}{_EXTRAS}\b|\b{_EXTRAS}{_IS_EXTRA}|\blabou?r only\b", re.IGNORECASE)
_UNIT = re.compile(r"\b(?:each|per [a-z]+)(?=\W*$| ?[+,;()]| plus\b| ex)", re.IGNORECASE)
_ABOUT_PRICE = re.compile(r"\b(?:price[sd]?|costs?|labou?r|rates?|fees?|charge[sd]?|all|is|are)\b")
_NO_PRICE = re.compile(r"\d{4}|\d ?m")  # "From 2027", or "10 min".
_HOURLY = re.compile(r"(?:\bper|\ban|/) ?(?:h|hr|hour)\b|\bhourly\b", re.IGNORECASE)
_UNKNOWN = re.compile(r"\b(?:p\.?o\.?[ar]|tb[acd]|quoted?|estimate|ask|call|[ei]nquire|varies|variable|request)\b")
# Where the amount ends and the words about it begin.
_TERMS = re.compile(
    r"(?<!\de)\+|[(*†&]|/ ?[a-z]|"
    r"(?<![a-z])(?:plus|each|ea|per|an?|pair|ex|excl?\w*|incl?\w*|and|or|upwards?|parts|labou?r)\b",
    re.IGNORECASE,
)


class Price(BaseModel):
    """An amount in minor units, and all that the shop says about it."""

    # The least that it costs. 0 if it is unknown, so show it only through `say`.
    price: int
    price_kind: Literal["from", "unknown"] | None = None
    # The upper end of a range.
    price_to: int | None = None
    # The shop's own words, such as "each", "+ tube" or "ex VAT".
    price_note: str | None = None
    plus_parts: bool = False

    def say(self, currency: str) -> str:
        amount = money.show(self.price, currency)
        if self.price_kind == "unknown":
            return f"{ON_REQUEST} ({self.price_note})" if self.price_note else ON_REQUEST
        if self.price_to:
            amount = f"{amount}–{money.show(self.price_to, currency)}"
        elif self.price_kind == "from":
            amount = f"from {amount}"
        return " ".join(filter(None, (amount, self.price_note, "plus parts" if self.plus_parts else "")))

    def priced(self, price: "Price") -> Self:
        """A copy at another price."""
        return self.model_copy(update={field: getattr(price, field) for field in Price.model_fields})

    def reach(self, upper: "Price") -> None:
        """Makes it a range."""
        if upper.price < self.price:
            raise Refusal("The upper end of the price is below its lower end.")
        if upper.price > self.price:
            self.price_kind, self.price_to = None, upper.price

    def add_note(self, note: str) -> None:
        known, note = self.price_note or "", without_markup(note)
        if note.lower() not in known.lower():
            self.price_note = f"{known} {note}".strip()
        if len(self.price_note or "") > LONGEST_NOTE:
            raise Refusal(f"The words beside the price are longer than the limit of {LONGEST_NOTE} characters.")

    def add_remark(self, remark: str, currency: str) -> None:
        """Takes in what a heading or a note says of the price, as in `Price (ex VAT)`. Its other words are ignored."""
        if not self.price and not self.price_to and says_unknown(remark) and len(remark.split()) == 1:
            self.price_kind = "unknown"
        # These words are about the price only if their clause says nothing else: not so in "takes an hour each".
        for clause in re.split(r"[,;()]|(?=\+)", _EXCLUDED.sub(",", tidy(remark))):
            words = re.findall(r"[^\W\d_]+|\+", _ABOUT_PRICE.sub("", clause.replace("/", " per ")))
            said = " ".join(word for word in words if not money.currency_named(word, currency))
            if re.fullmatch(r"each|hourly|per \w+", said):
                self._add_unit(said, currency)
            elif re.fullmatch(r"(\+|plus) \w+( \w+)?", said):
                self.add_note(clause.strip())
            elif not self.price_to and (
                re.match(rf" ?{_FROM} [$£€]", clause) or (re.fullmatch(_FROM, said) and not _NO_PRICE.search(clause))
            ):
                self.price_kind = self.price_kind or "from"
        self._add_exclusions(remark)

    def add_terms(self, terms: str, currency: str) -> None:
        """Takes in the words that follow the amount. None of them is dropped."""
        if unit := _HOURLY.search(terms) or _UNIT.search(terms):
            self._add_unit(unit[0].lower(), currency)
        rest = re.sub(rf"^{_AND_UP}", "", terms, flags=re.IGNORECASE)
        for known in (_EXCLUDED, _HOURLY, _UNIT):
            rest = known.sub("", rest)
        self.add_note(" ".join(re.sub(r"\(\W*\)", "", rest).rstrip(" /").strip(" ,;*†").split()))
        self._add_exclusions(terms)

    def _add_unit(self, unit: str, currency: str) -> None:
        if not _HOURLY.search(unit):
            self.add_note(unit)
        elif self.price_kind != "unknown":
            # Nobody knows the hours yet, so a rate is not what the job will cost.
            self.add_note(f"{money.show(self.price, currency)} per hour")
            self.price, self.price_kind, self.price_to = 0, "unknown", None

    def _add_exclusions(self, text: str) -> None:
        excluded = " ".join(_EXCLUDED.findall(text)).upper()
        self.plus_parts |= "PART" in excluded or "ONLY" in excluded
        if (tax := re.search("VAT|GST|TAX", excluded)) and not _EXCLUDED.search(self.price_note or ""):
            self.add_note(f"ex {tax[0].replace('TAX', 'tax')}")


def parse_price(text: str, currency: str, mark: str | None = None) -> Price:
    """`mark` is the decimal mark, as for `money.parse_amount`."""
    written = " ".join(text.split())
    if tidy(written) in ("free", "no charge", "free of charge"):
        return Price(price=0)
    words, _, aside = written.partition("(")
    if says_unknown(words):
        unknown = Price(price=0, price_kind="unknown")
        unknown.add_note(aside.removesuffix(")"))
        return unknown
    amounts, terms = split_price(written)
    price = Price(price=money.parse_amount(amounts[0], currency, mark))
    if len(amounts) > 1:
        price.reach(Price(price=money.parse_amount(amounts[1], currency, mark)))
    elif re.match(_FROM, tidy(written)) or re.match(_AND_UP, terms, re.IGNORECASE):
        price.price_kind = "from"
    if terms:
        price.add_terms(terms, currency)
    return price


def says_unknown(text: str) -> bool:
    """`POA`, `TBC`, `varies` and the like, where a figure would be."""
    return not re.search(r"\d", text) and bool(_UNKNOWN.search(tidy(text)))


def without_markup(text: str) -> str:
    """A price is written into many sentences, so the owner's words in it must be harmless in all of them."""
    return text.replace("&", "and").replace("<", "‹").replace(">", "›")


def split_price(text: str) -> tuple[list[str], str]:
    """The amount or the two ends of a range, and the words after them."""
    digit = re.search(r"\d", text)
    terms = _TERMS.search(text, digit.end()) if digit else None
    end = terms.start() if terms else len(text)
    amount = re.sub(rf"^{_FROM}:? ?", "", text[:end].strip(" ,;"), flags=re.IGNORECASE)
    ends = RANGE.split(tidy(amount))
    is_range = len(ends) == 2 and all(re.search(r"\d", each) for each in ends)
    return ends if is_range else [amount], text[end:]
