"""Typed values mean what their writer meant, or are refused."""

from datetime import date

import pytest

from shop.errors import Refusal
from shop.hours import say_clock
from shop.language.clocks import clocks_in, parse_clock, parse_minutes, parse_shop_clock, parse_spans
from shop.language.days import AmbiguousDay, days_in, parse_day, parse_days, parse_weekdays
from shop.language.words import order_key, slug

WEDNESDAY = date(2027, 3, 10)


@pytest.mark.parametrize("text", ["90", "1h30", "1.5 H", "1,5h", "90\xa0min", "1:30", "1 hour and 30 minutes"])
def test_durations_are_read_as_typed(text):
    assert parse_minutes(text) == 90


def test_times_of_day_are_read_as_typed():
    texts = ["9am", "17:30", "5.30 P.M.", "Noon", "12am", "12pm", "0930"]
    assert [parse_clock(text) for text in texts] == [540, 1050, 1050, 720, 0, 720, 570]


@pytest.mark.parametrize(
    ("text", "hours"),
    [
        ("9am-5:30pm", [(9, 17.5)]),
        ("“9 to 5”", [(9, 17)]),
        ("9–12, 13–17", [(9, 12), (13, 17)]),
        ("9-12 1-5", [(9, 12), (13, 17)]),
        ("1-5", [(13, 17)]),
        ("5-8pm", [(17, 20)]),
        ("8-9pm", [(8, 21)]),
        ("10-midnight", [(10, 24)]),
        ("00:00-24:00", [(0, 24)]),
        ("Closed", []),
    ],
)
def test_hours_are_read_as_a_shop_means_them(text, hours):
    assert [(start / 60, end / 60) for start, end in parse_spans(text)] == hours


@pytest.mark.parametrize(
    ("text", "days"),
    [
        ("Mon – Fri", [0, 1, 2, 3, 4]),
        ("weekdays", [0, 1, 2, 3, 4]),
        ("sat, SUN", [5, 6]),
        ("Fri-Mon", [0, 4, 5, 6]),
        ("Tues and Thursdays", [1, 3]),
    ],
)
def test_weekdays_are_read_as_typed(text, days):
    assert parse_weekdays(text) == days


@pytest.mark.parametrize(
    ("text", "first", "last"),
    [
        ("Tomorrow", "2027-03-11", None),
        ("wed", "2027-03-10", None),
        ("2027-12-24", "2027-12-24", None),
        ("Dec 24th, 2027", "2027-12-24", None),
        ("Fri 24 Dec", "2027-12-24", None),
        ("24/12/2027", "2027-12-24", None),
        ("24-12-2027", "2027-12-24", None),
        ("12/24", "2027-12-24", None),
        ("1 Jan", "2028-01-01", None),
        ("24-26 Dec", "2027-12-24", "2027-12-26"),
        ("Dec 24–26", "2027-12-24", "2027-12-26"),
        ("24 Dec to 2 Jan", "2027-12-24", "2028-01-02"),
        ("24 Dec - 2 Jan 2030", "2029-12-24", "2030-01-02"),
        ("2027-12-24..2027-12-26", "2027-12-24", "2027-12-26"),
        ("2027-12-24-2027-12-26", "2027-12-24", "2027-12-26"),
        ("today to 2027-03-12", "2027-03-10", "2027-03-12"),
        ("Mon-Fri", "2027-03-15", "2027-03-19"),
        ("next Monday", "2027-03-15", None),
        ("next Wednesday", "2027-03-17", None),
        ("last Wed", "2027-03-03", None),
        ("Friday next week", "2027-03-19", None),
        ("next week", "2027-03-15", "2027-03-21"),
        ("this weekend", "2027-03-13", "2027-03-14"),
        ("the 12th", "2027-03-12", None),
        ("the 9th", "2027-04-09", None),
        ("Friday the 12th", "2027-03-12", None),
        ("the day after tomorrow", "2027-03-12", None),
        ("in 3 days", "2027-03-13", None),
        ("in two weeks", "2027-03-24", None),
        ("a week on Friday", "2027-03-19", None),
        ("the 12th to 14 May", "2027-05-12", "2027-05-14"),
        ("Mon-Wed next week", "2027-03-15", "2027-03-17"),
        ("next Monday to next Friday", "2027-03-15", "2027-03-19"),
    ],
)
def test_days_are_read_as_typed(text, first, last):
    assert [str(day) for day in parse_days(text, WEDNESDAY)] == [first, last or first]


@pytest.mark.parametrize(
    ("parse", "text"),
    [
        *[(parse_minutes, text) for text in ("", "0", "-5", "1.5", "soon", "30-45")],
        *[(parse_clock, text) for text in ("25:00", "13pm", "9:75")],
        *[(parse_spans, text) for text in ("9", "17-9am", "22:00-02:00", "9-14, 13-17")],
        *[(parse_weekdays, text) for text in ("", "s", "mon-", "month")],
    ],
)
def test_junk_is_refused(parse, text):
    with pytest.raises(Refusal):
        parse(text)


@pytest.mark.parametrize("text", ["30 Feb", "Mon 24 Dec", "26 Dec to 24 Dec", "2027-05-02..2027-05-01", ""])
def test_impossible_days_are_refused(text):
    with pytest.raises(Refusal):
        parse_days(text, WEDNESDAY)


def test_an_ambiguous_date_is_refused_with_both_readings():
    with pytest.raises(Refusal, match="2 January 2028 or 1 February 2028"):
        parse_day("01/02", WEDNESDAY)


def test_next_friday_names_both_days_while_this_weeks_is_still_to_come():
    with pytest.raises(AmbiguousDay, match="12 March 2027 or 19 March 2027") as refused:
        parse_day("next Friday", WEDNESDAY)
    assert refused.value.days == [date(2027, 3, 12), date(2027, 3, 19)]


@pytest.mark.parametrize(
    ("sentence", "days", "clocks"),
    [
        ("Tune-up Friday next week at half past ten?", ["03-19"], ["10:30"]),
        ("the 12th at 3, or the day after tomorrow before noon", ["03-12", "03-12"], ["15:00", "12:00"]),
        ("from 5 May, after 4.30", ["05-05"], ["16:30"]),
        ("Sat 9am or Mon, 15 March 15:00", ["03-13", "03-15"], ["09:00", "15:00"]),
        ("in 2 weeks, by quarter to one", ["03-24"], ["12:45"]),
        ("this weekend at 06:30 or six o’clock", ["03-13"], ["06:30", "18:00"]),
        ("next week, 7 in the evening", ["03-15"], ["19:00"]),
        ("It sat in the sun and after 2 weeks the 3rd gear slips. May I pay from 45, or by 10%?", [], []),
    ],
)
def test_the_days_and_times_of_a_sentence_are_found_and_read(sentence, days, clocks):
    assert [f"{parse_day(day[0], WEDNESDAY):%m-%d}" for day in days_in(sentence)] == days
    assert [say_clock(parse_shop_clock(clock[0])) for clock in clocks_in(sentence)] == clocks


def test_slugs_keep_letters_of_any_script():
    assert [slug(name) for name in ("Kid’s Tune–Up!", "Révision", "パンク")] == [
        "kids-tune-up",
        "revision",
        "パンク",
    ]


def test_an_order_has_one_key_however_it_is_typed():
    assert {order_key(text) for text in ("a-1001", "#A–1001", "A\xa01001", "a1001.")} == {"A1001"}
    assert order_key("1-23") != order_key("12-3")
