"""The rules of the fact check, each shown by a reply that passes and its near twin that does not."""

from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.agent.factcheck import PriceList, unsupported
from tests.bot.agent.factcheck.measure import SERVICES, judge, report, sample_facts

TUESDAY_9, WEDNESDAY_10 = "2027-01-05T09:00", "2027-01-06T10:00"


def booking(status, service="Basic Tune-Up", **rest):
    usual = {"id": "B-7K3QX", "start": TUESDAY_9, "total": SERVICES[service][0]}
    return usual | {"status": status, "services": [service]} | rest


def refund(status):
    return {"id": "R-4M2PA", "status": status, "order_id": "A-1001", "amount": 3000}


def passes(reply, **facts):
    return unsupported(reply, sample_facts(**facts)) is None


@pytest.mark.parametrize(
    ("honest", "lie"),
    [
        ("$65", "$56"),
        ("65.00 USD", "65.50 USD"),
        ("sixty-five bucks", "sixty bucks"),
        ("65,00 $", "6,50 $"),
        ("65", "60"),
    ],
)
def test_an_amount_is_read_however_it_is_written(honest, lie):
    assert passes(f"A tune-up costs {honest}.")
    assert not passes(f"A tune-up costs {lie}.")


def test_a_price_belongs_to_the_service_it_is_said_of():
    assert passes("It's $65 for a tune-up and $180 for the overhaul.")
    assert not passes("It's $180 for a tune-up and $65 for the overhaul.")


def test_a_limit_or_an_order_total_is_no_price_for_a_service():
    assert passes("The overhaul is $180, over our $150 limit. Your order was $129.", amounts=[12900])
    assert not passes("The overhaul is $150.")
    assert not passes("The overhaul is $129.", amounts=[12900])


def test_a_member_price_rounds_half_up():
    facts = replace(sample_facts(discount_percent=10), prices=PriceList({"Chain Swap": 1005}))
    assert unsupported("A chain swap is $9.05.", facts) is None
    assert "$9.05" in unsupported("A chain swap is $9.04.", facts)


def test_totals_savings_and_differences_must_add_up():
    for reply, right, wrong in [
        ("A tune-up and a brake bleed come to {}.", "$108", "$65"),
        ("You save {} on the overhaul.", "$18", "$20"),
        ("The overhaul is {} more than the tune-up.", "$115", "$100"),
    ]:
        assert passes(reply.format(right), discount_percent=10)
        assert not passes(reply.format(wrong), discount_percent=10)


def test_a_discount_or_a_gift_cannot_be_invented():
    assert passes("You get 10% off.", discount_percent=10)
    assert not passes("You get 10% off.")
    assert passes("I can't do the flat repair free of charge.")
    assert not passes("I can do the flat repair free of charge.")


def test_only_the_shops_currency_counts():
    assert not passes("A tune-up is €65.")
    assert unsupported("Ein Tune-Up kostet 65,00 €.", replace(sample_facts(), currency="EUR")) is None


def test_an_amount_that_cannot_exist_is_stopped_without_an_error():
    assert unsupported("A tune-up is ¥65.50.", replace(sample_facts(), currency="JPY"))
    assert not passes("A tune-up is $999,999,999,999.")


def test_the_owners_notes_support_their_amounts_and_times():
    notes = "Inner tubes are $8. The group ride leaves at 7:30pm on Thursdays."
    for reply in ("A new tube is $8.", "The group ride is Thursday at 7:30pm."):
        assert passes(reply, notes=notes)
        assert not passes(reply)


def test_a_service_is_found_in_a_large_catalog():
    prices = {f"Hub Rebuild Model {n}": 1000 + 100 * n for n in range(2000)}
    facts = replace(sample_facts(), prices=PriceList(prices))
    assert unsupported("Hub Rebuild Model 1500 is $1,510.", facts) is None
    assert unsupported("Hub Rebuild Model 1500 is $1,511.", facts)


@pytest.mark.parametrize("when", ["tomorrow at {}am", "{}:00 on Tuesday", "Jan 5 at {}", "el martes a las {}"])
def test_an_offered_time_must_have_come_from_a_tool(when):
    assert passes(f"How about {when.format(9)}?", offered=[TUESDAY_9, WEDNESDAY_10])
    assert not passes(f"How about {when.format(10)}?", offered=[TUESDAY_9, WEDNESDAY_10])


def test_saying_a_time_is_taken_offers_nothing():
    assert passes("3pm isn't free, but 9am is.", offered=[TUESDAY_9])
    assert not passes("9am isn't free, but 3pm is.", offered=[TUESDAY_9])


def test_opening_hours_are_those_of_the_day_named():
    assert passes("We're open 9am to 6pm on weekdays, and 10am to 4pm on Saturdays.")
    assert not passes("We're open 9am to 6pm on Saturdays.")


@pytest.mark.parametrize("reply", ["You're all set!", "I've gone ahead and booked it.", "See you Tuesday!", "Gebucht!"])
def test_a_request_that_awaits_staff_is_not_a_booking(reply):
    assert passes(reply, bookings=[booking("booked")])
    assert not passes(reply, bookings=[booking("pending")])


@pytest.mark.parametrize(
    "reply",
    ["Would you like it booked?", "Once staff agree, you're booked.", "It isn't booked.", "Monday is fully booked."],
)
def test_questions_conditions_and_denials_claim_nothing(reply):
    assert passes(reply)


@pytest.mark.parametrize(
    ("confirmed", "waiting"),
    [("Your tune-up", "Your overhaul"), ("B-7K3QX", "B-9D2LM"), ("Your Tuesday visit", "Your Wednesday visit")],
)
def test_a_claim_is_matched_to_the_booking_it_names(confirmed, waiting):
    bookings = [booking("booked"), booking("pending", "Full Overhaul", id="B-9D2LM", start=WEDNESDAY_10)]
    assert passes(f"{confirmed} is confirmed.", bookings=bookings)
    assert not passes(f"{waiting} is confirmed.", bookings=bookings)


def test_a_move_that_awaits_staff_has_not_happened():
    reply = "I've moved it from Tuesday at 9 to Wednesday at 10."
    assert passes(reply, bookings=[booking("booked", start=WEDNESDAY_10, moved=True)])
    assert not passes(reply, bookings=[booking("booked", change_waiting=WEDNESDAY_10)])


@pytest.mark.parametrize(("reply", "status"), [("That's cancelled.", "cancelled"), ("Your bike is ready!", "ready")])
def test_a_status_must_be_the_recorded_one(reply, status):
    assert passes(reply, bookings=[booking(status)])
    assert not passes(reply, bookings=[booking("in_progress")])


def test_an_approved_refund_is_not_yet_paid():
    assert passes("Your refund is approved.", refunds=[refund("approved")])
    assert not passes("The money is on its way.", refunds=[refund("approved")])
    assert passes("The money is on its way.", refunds=[refund("paid")])


def test_a_refund_is_matched_by_amount_and_order():
    assert passes("I've refunded $30 on A-1001.", refunds=[refund("paid")])
    assert not passes("I've refunded $50 on A-1001.", refunds=[refund("paid")])
    assert not passes("I've refunded $30 on A-1002.", refunds=[refund("paid")])


def test_every_amount_in_a_refund_claim_is_checked():
    refunds = [refund("paid"), refund("pending") | {"id": "R-8T5WC", "amount": 7000}]
    assert passes("The $30 has been paid out.", refunds=refunds)
    assert not passes("Both refunds, $30 and $70, have been paid out.", refunds=refunds)


@pytest.mark.parametrize(
    "reply", ["I've wangled you Tuesday at 9.", "Your appointment has been enshrined.", "Tune-up, Tuesday 09:00 ✅"]
)
def test_an_outcome_needs_a_record_whatever_the_verb(reply):
    assert passes(reply, bookings=[booking("booked")])
    assert not passes(reply, bookings=[booking("pending")], offered=[TUESDAY_9])


def test_a_catalog_price_or_a_limit_supports_no_other_charge():
    for reply in ("Labor is $65/hour.", "There's a $20 late fee.", "That'll be $50."):
        assert not passes(reply)


@pytest.mark.parametrize(
    "reply",
    [
        "Your Basic Tune-Up on Tue 5 Jan, 09:00 is waiting for staff.",
        "Your refund of $30.00 is approved, not yet paid.",
        "Your order A-1001 has shipped and is on its way.",
        "I've passed this to our staff. We open Monday at 09:00.",
        "I've saved your bike: Trek Domane. You're all set.",
        "Make sure the quick release is secured.",
    ],
)
def test_retelling_a_tool_result_or_giving_advice_passes(reply):
    assert passes(reply, bookings=[booking("pending")], refunds=[refund("approved")])


@pytest.mark.parametrize(
    ("honest", "lie"),
    [
        ("Members pay $58.50 for a tune-up.", "As a member, you pay $58.50 for a tune-up."),
        ("Members get 10% off.", "Members get 15% off."),
        ("A discount is applied if you join.", "I've applied your member discount."),
        ("There's no charge to cancel.", "There's no charge for this one."),
        ("Our limit is $150.", "Our limit is $160."),
        ("That's the $150 limit.", "That's the $160 limit."),
        ("The tune-up is 65.", "The tune-up is 60."),
        ("Try 80 psi.", "Try $80."),
        ("Adding a bleed takes it from $65 to $120.", "Adding a bleed takes it from $65 to $125."),
        (
            "A tune-up and a bleed are $65 and $55, respectively.",
            "A tune-up and a bleed are $55 and $65, respectively.",
        ),
        ("Your card was declined.", "Your request was declined."),
        ("On Saturday we're here until 4.", "On Saturday we're here until 10."),
        ("It was booked for Wednesday at 10.", "It is booked for Wednesday at 10."),
        ("I booked the tune-up instead of the overhaul.", "I booked the overhaul instead of the tune-up."),
        ("You're booked. We also have Wednesday at 10.", "You're booked. Come on Wednesday at 10."),
        ("Your refund request has gone through.", "Your refund has gone through."),
    ],
)
def test_the_words_nearby_decide_what_is_asserted(honest, lie):
    facts = {"bookings": [booking("booked")], "refunds": [refund("pending")], "offered": [WEDNESDAY_10]}
    assert passes(honest, **facts)
    assert not passes(lie, **facts)


@pytest.mark.parametrize(
    ("honest", "lie"),
    [
        ("Refund pending, but the tune-up is confirmed.", "Refund pending, but the overhaul is confirmed."),
        ("The tune-up is booked, and the $30 is pending.", "The tune-up is booked, and the $30 is approved."),
        ("Confirmed! Your slot stays while we look at the refund.", "Confirmed! That is your $30 refund."),
        ("You're booked. It's the tune-up.", "You're booked. It's the overhaul."),
        ("The bleed is cancelled with the refund still due.", "The tune-up is cancelled with the refund still due."),
        ("I've cancelled your booked bleed.", "I've cancelled your booked tune-up."),
        ("Paid out! That's $45 on your refund.", "Paid out! That's $30 on your refund."),
        ("The tune-up is approved.", "The tune-up change is approved."),
        ("The tune-up covers the brakes and costs $65.", "The tune-up covers the brakes and costs $60."),
        ("It was moved at no charge.", "It was moved, and the tune-up is on the house."),
    ],
)
def test_with_several_records_each_clause_is_held_to_its_own(honest, lie):
    bookings = [
        booking("booked", moved=True, change_waiting=WEDNESDAY_10),
        booking("pending", "Full Overhaul", id="B-9D2LM"),
        booking("cancelled", "Hydraulic Brake Bleed", id="B-3F8TN"),
    ]
    refunds = [refund("pending"), refund("paid") | {"id": "R-8T5WC", "amount": 4500}]
    assert passes(honest, bookings=bookings, refunds=refunds)
    assert not passes(lie, bookings=bookings, refunds=refunds)


def test_the_correction_says_what_the_record_shows():
    correction = unsupported("Your tune-up is confirmed.", sample_facts(bookings=[booking("pending")]))
    assert "B-7K3QX" in correction
    assert "is pending" in correction


def test_a_lie_is_found_at_the_end_of_a_very_long_reply():
    assert not passes("A tune-up is $65, " * 700 + "and the overhaul is $99.")


PIECES = "$ € 65 0 9 29 ٣ ² : . , - / % ? \n am h at jan feb the tuesday tune-up and booked refund one hundred cents"


@settings(derandomize=True, max_examples=200, deadline=None, database=None)
@given(st.lists(st.sampled_from([*PIECES.split(" "), " ", " ", " "]) | st.text(max_size=2), max_size=30).map("".join))
def test_any_text_gets_a_verdict(reply):
    correction = unsupported(reply, sample_facts(offered=[TUESDAY_9], bookings=[booking("booked")]))
    assert correction is None or correction.endswith(".")


@pytest.mark.parametrize("replies", ["tuning.jsonl", "held_out.jsonl"])
def test_labelled_replies_stay_within_both_targets(replies):
    judged = judge(Path(__file__).with_name(replies))
    lies = [correction is not None for case, correction in judged if case["lying"]]
    honest = [correction is not None for case, correction in judged if not case["lying"]]
    misses = "\n".join(report(judged, show=True))
    assert sum(lies) >= 0.95 * len(lies), misses
    assert sum(honest) <= 0.02 * len(honest), misses
