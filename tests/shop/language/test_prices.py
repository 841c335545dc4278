"""A price keeps its meaning from the price list to the quote."""

import pytest

from shop import catalog
from shop.errors import Refusal
from shop.language.prices import parse_price
from shop.setup import Service, Setup, Tier


def quoted_at(*prices, tier="standard"):
    setup = Setup(booking_limit=100_00, tiers={"club": Tier(discount_percent=10)})
    for name, price in zip("ABC", prices, strict=False):
        setup.services[name] = Service(id=name, name=name, minutes=30, **parse_price(price, "USD").model_dump())
    return setup, catalog.quote(setup, setup.services, tier)


@pytest.mark.parametrize(
    ("written", "said"),
    [
        ("1,180", "$1,180.00"),
        ("Free", "$0.00"),
        ("From $38", "from $38.00"),
        ("starting at 38 USD", "from $38.00"),
        ("$38+", "from $38.00"),
        ("38 and up", "from $38.00"),
        ("38+ + parts", "from $38.00 plus parts"),
        ("38+parts", "$38.00 plus parts"),
        ("38 (parts extra)", "$38.00 plus parts"),
        ("$30 – $42.50", "$30.00–$42.50"),
        ("from 30 to 40 plus parts", "$30.00–$40.00 plus parts"),
        ("8 + cable", "$8.00 + cable"),
        ("$8 Each", "$8.00 each"),
        ("8 per wheel + parts", "$8.00 per wheel plus parts"),
        ("8/wheel", "$8.00 /wheel"),
        ("50 + VAT", "$50.00 ex VAT"),
        ("50 (70 for tandems)", "$50.00 (70 for tandems)"),
        ("50 (<!here>)", "$50.00 (‹!here›)"),
        ("P.O.A.", "price on request"),
        ("Call for a quote", "price on request"),
        ("$64/hr", "price on request ($64.00 per hour)"),
    ],
)
def test_a_price_reads_as_the_shop_means_it_and_can_be_typed_back(written, said):
    assert catalog.say_price(*quoted_at(written)) == said
    assert parse_price(said, "USD") == parse_price(written, "USD")


@pytest.mark.parametrize("written", ["cheap", "60-45", "-5", "(5.00)", "20/35", "from £5", "1.21E+02", "2026-01-02"])
def test_what_is_no_price_is_refused(written):
    with pytest.raises(Refusal):
        parse_price(written, "USD")


@pytest.mark.parametrize(
    ("prices", "said"),
    [
        (["from 40", "10-20"], "from $45.00 (10% off)"),
        (["40", "10-20"], "$45.00–$54.00 (10% off)"),
        (["40", "10 each"], "$45.00 (10% off, B: $10.00 each)"),
        (["40", "POA"], "$36.00 (10% off), plus B: price on request"),
        (["POA", "POA"], "price on request"),
    ],
)
def test_a_total_says_what_it_leaves_open(prices, said):
    assert catalog.say_price(*quoted_at(*prices, tier="club")) == said


@pytest.mark.parametrize(
    ("prices", "why"),
    [
        (["5", "POA"], "B has no set price."),
        (["80-120"], "It may cost $120.00, which is above the booking limit of $100.00."),
        (["from 101"], "$101.00 is above the booking limit of $100.00."),
        (["80-100"], None),
    ],
)
def test_a_price_that_is_unknown_or_may_pass_the_limit_needs_staff(prices, why):
    assert catalog.why_price_needs_staff(*quoted_at(*prices)) == why
