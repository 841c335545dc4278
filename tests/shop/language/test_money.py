"""Amounts are exact, however they are written."""

from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from shop.errors import Refusal
from shop.language.money import currency_code, currency_named, parse_amount, plain, show, to_minor


@pytest.mark.parametrize(
    ("minor", "currency", "shown", "written"),
    [
        (18000, "USD", "$180.00", "180.00"),
        (123450, "EUR", "€1,234.50", "1234.50"),
        (-5, "GBP", "-£0.05", "-0.05"),
        (0, "CHF", "CHF 0.00", "0.00"),
        (1800, "JPY", "¥1,800", "1800"),
        (1234, "KWD", "KWD 1.234", "1.234"),
    ],
)
def test_amounts_have_their_currencys_digits(minor, currency, shown, written):
    assert (show(minor, currency), plain(minor, currency)) == (shown, written)


@pytest.mark.parametrize(
    ("text", "currency", "minor"),
    [
        ("$150", "USD", 15000),
        ("$150", "CAD", 15000),
        ("“150 Dollars”", "USD", 15000),
        ("usd 29.5", "USD", 2950),
        ("$.50", "USD", 50),
        ("$1,000", "USD", 100000),
        ("150,00", "USD", 15000),
        ("1\u202f234,50\xa0€", "EUR", 123450),
        ("1.234.567", "EUR", 123456700),
        ("45,- €", "EUR", 4500),
        ("Fr. 1’234.50", "CHF", 123450),
        ("₹1,23,456.00", "INR", 12345600),
        ("1.234", "JPY", 1234),
        ("Rs.150", "INR", 15000),
        ("0", "USD", 0),
    ],
)
def test_amounts_are_read_as_people_type_them(text, currency, minor):
    assert parse_amount(text, currency) == minor


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        *[(text, "negative") for text in ("-5", "−5", "€-5", "(5.00)", "5-")],
        *[(text, "ambiguous") for text in ("1.234", "1,234")],
        *[(text, "not an amount") for text in ("", "ten", "1e3", "5k", "10-20", "1,2,3", "12 50", "50%")],
        ("$150", "in USD"),
        ("0.125", "finer"),
        ("9" * 5000, "too large"),
    ],
    ids=lambda value: value[:20],
)
def test_a_doubtful_amount_is_refused_with_its_cause(text, cause):
    with pytest.raises(Refusal, match=cause):
        parse_amount(text, "EUR")


@pytest.mark.parametrize("amount", ["NaN", "sNaN", "Infinity", "1e999999999", "1e-999999999", "29.999"])
def test_nothing_is_rounded_into_an_amount(amount):
    with pytest.raises(Refusal):
        to_minor(Decimal(amount), "USD")


@settings(derandomize=True, deadline=None, database=None)
@given(st.integers(0, 10**10), st.sampled_from(["USD", "EUR", "CAD", "JPY", "KWD", "SEK", "BRL", "XOF"]))
def test_what_is_written_reads_back_the_same(minor, currency):
    assert parse_amount(show(minor, currency), currency) == minor
    assert parse_amount(plain(minor, currency), currency) == minor


def test_a_word_means_the_usual_currency_when_it_can():
    assert [currency_named("bucks", usual) for usual in ("AUD", "EUR")] == ["AUD", "USD"]
    assert [currency_named(word, "USD") for word in ("Euros", "£", "chf", "on")] == [
        "EUR",
        "GBP",
        "CHF",
        None,
    ]


def test_a_currency_code_must_exist():
    assert currency_code(" eur ") == "EUR"
    with pytest.raises(Refusal, match="not a currency code"):
        currency_code("EUX")


def test_an_everyday_word_is_a_currency_only_in_capitals():
    assert [currency_named(word, "USD") for word in ("all", "try", "TRY")] == [None, None, "TRY"]
