"""Calendars in and out keep the shop's wall-clock time."""

from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from shop.errors import Refusal
from shop.files.invite import calendar_file
from tests.shop.files.kit import contents, unsettled

ZONE = ZoneInfo("America/Chicago")
MEETING = "DTSTART;TZID=America/Chicago:20270308T090000 DURATION:PT1H"


def calendar(*events):
    """Each event is its lines, separated by spaces."""
    body = " ".join(f"BEGIN:VEVENT UID:1 {event} END:VEVENT" for event in events)
    return f"BEGIN:VCALENDAR VERSION:2.0 {body} END:VCALENDAR ".replace(" ", "\r\n").encode()


def read(data):
    return [row for row in contents(data, "closures").rows if row.start.year <= 2027]


def spans(*events):
    return [f"{row.start:%m-%d %H:%M} to {row.end:%m-%d %H:%M}" for row in read(calendar(*events))]


def test_all_day_events_close_the_shop_even_when_marked_free():
    assert spans(
        "DTSTART;VALUE=DATE:20101225 RRULE:FREQ=YEARLY TRANSP:TRANSPARENT",
        "DTSTART;VALUE=DATE:20261231 DTEND;VALUE=DATE:20270103",
        "DTSTART;VALUE=DATE:20271231 DTEND;VALUE=DATE:20271231",
        "DTSTART;VALUE=DATE:20261231",
        f"{MEETING} TRANSP:TRANSPARENT",
    ) == ["12-31 00:00 to 01-03 00:00", "12-25 00:00 to 12-26 00:00", "12-31 00:00 to 01-01 00:00"]


def test_a_series_follows_the_clock_change_and_its_exceptions():
    assert spans(
        f"{MEETING} RRULE:FREQ=WEEKLY;COUNT=5 EXDATE:20270405T140000Z",
        "RECURRENCE-ID:20270322T140000Z DTSTART:20270323T200000Z DURATION:PT1H",
        "RECURRENCE-ID:20270329T140000Z DTSTART:20270329T140000Z DURATION:PT1H STATUS:CANCELLED",
    ) == ["03-08 09:00 to 03-08 10:00", "03-15 09:00 to 03-15 10:00", "03-23 15:00 to 03-23 16:00"]


@pytest.mark.parametrize(
    ("data", "days"),
    [
        (calendar(f"{MEETING} RRULE: EXDATE:"), [8]),
        (calendar(f"{MEETING} RRULE:FREQ=WEEKLY;BYDAY=MO,_WE;COUNT=3").replace(b"_", b" "), [8, 10, 15]),
        (calendar("DTSTART;TZID=/citadel.org/20190914_1/Europe/Paris:20270308T160000 DURATION:PT1H"), [8]),
        (calendar(MEETING) + b"<!-- served in 12 ms -->", [8]),
        (calendar(MEETING).decode().encode("utf-16"), [8]),
    ],
    ids=["empty rules", "spaces in a rule", "a vendor's zone", "a trailing line", "UTF-16"],
)
def test_a_calendar_reads_as_its_app_meant_it(data, days):
    assert [row.start for row in contents(data).rows] == [datetime(2027, 3, day, 9) for day in days]


def test_a_skipped_event_is_named_once():
    found = contents(calendar(f"{MEETING} TRANSP:TRANSPARENT RRULE:FREQ=WEEKLY SUMMARY:Yoga"))
    [note] = found.findings.notes
    assert (found.rows, note.startswith("Skipped the event “Yoga”: it is marked as free")) == ([], True)


def test_every_bad_event_is_named_at_once():
    assert len(unsettled(calendar("SUMMARY:Someday", MEETING, "DTSTART:20270230")).faults) == 2


def test_a_line_folded_inside_a_character_reads_whole():
    data = calendar(f"{MEETING} SUMMARY:Fête").replace(b"\xc3", b"\xc3\r\n ")
    assert read(data)[0].reason == "Fête"


@pytest.mark.parametrize(
    ("event", "cause"),
    [
        (f"{MEETING} RRULE:FREQ=SECONDLY SUMMARY:Tick", "Tick.*no more often"),
        (f"{MEETING} RRULE:FREQ=DAILY;BYHOUR=1,2,3;BYMINUTE=1,2,3", "four times a day"),
        (f"{MEETING} RRULE:FREQ=DAILY;INTERVAL=0", "INTERVAL|RRULE"),
        (f"{MEETING} RRULE:FREQ=DAILY;BYMONTH=2;BYMONTHDAY=30", "never comes"),
        (f"{MEETING} EXDATE:soon", "EXDATE"),
        (f"{MEETING} SEQUENCE:first", "SEQUENCE"),
        ("DTSTART:10000101T090000 RRULE:FREQ=DAILY", "100,000 times"),
        ("DTSTART;TZID=Mars/Olympus:20270308T090000", "time zone .* unknown"),
        ("DTSTART:20270308T090000 DTEND:20270307T090000", "ends before"),
        ("DTSTART:20270230", "DTSTART"),
        ("SUMMARY:Someday", "no start"),
    ],
)
def test_a_bad_or_endless_event_is_refused(event, cause):
    with pytest.raises(Refusal, match=cause):
        read(calendar(event))


@pytest.mark.parametrize(
    ("data", "cause"),
    [(b"a,b", "not a calendar"), (calendar(MEETING)[:-20], "cut off"), (calendar(*[""] * 5001), "5,000 events")],
    ids=["other", "cut", "many"],
)
def test_a_bad_file_is_refused(data, cause):
    with pytest.raises(Refusal, match=cause):
        read(data)


@pytest.mark.parametrize("zone", [ZONE, None])
@pytest.mark.parametrize("day", ["2027-03-13", "2027-03-14", "2027-11-06", "2027-11-07"])
def test_an_invite_shows_the_booked_time_around_clock_changes(day, zone):
    start = datetime.fromisoformat(f"{day} 09:00")
    end = start + timedelta(hours=1)
    title = "Tune-up, brakes;\r\nEND:VEVENT"
    invite = calendar_file("B-1", title, start.replace(tzinfo=zone), end.replace(tzinfo=zone), "1 Main St", 2)
    assert [row[:3] for row in read(invite)] == [(start, end, "Tune-up, brakes; END:VEVENT")]
