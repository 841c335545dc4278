"""A calendar file for one booking."""

from datetime import UTC, datetime

from icalendar import Calendar, Event


def calendar_file(
    uid: str, title: str, start: datetime, end: datetime, location: str, sequence: int, *, cancelled: bool = False
) -> bytes:
    """The same `uid` with a higher `sequence` replaces the earlier entry.

    Times with a zone are written in UTC, which no calendar app can misplace around a clock change.
    Naive times stay floating: they show as written, wherever the customer is.
    """
    event = Event()
    event.add("uid", uid)
    event.add("sequence", sequence)
    event.add("dtstamp", datetime.now(UTC))
    for name, moment in (("dtstart", start), ("dtend", end)):
        event.add(name, moment.astimezone(UTC) if moment.tzinfo else moment)
    event.add("summary", " ".join(title.split()))
    if cancelled:
        event.add("status", "CANCELLED")
    if location:
        event.add("location", " ".join(location.split()))
    calendar = Calendar()
    calendar.add("version", "2.0")
    calendar.add("prodid", "-//slack-front-desk//EN")
    calendar.add("method", "PUBLISH")
    calendar.add_component(event)
    return bytes(calendar.to_ical())
