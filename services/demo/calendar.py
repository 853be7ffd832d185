"""The calendar of the demo's made-up person."""

import random
from collections.abc import Collection
from datetime import date, datetime, time, timedelta

MEETINGS = ("Design review", "Planning", "Customer call", "Interview", "Budget", "Retrospective")
CITIES = ("Lisbon", "Vienna", "Oslo", "Milan")


def made_up_calendar(today: date, late_days: Collection[date] = ()) -> str:
    """The past year and the next fortnight as ICS text, the same on every run.

    Times float, so it suits any zone. Each of `late_days` gets an evening call.
    """
    chance, first = random.Random(7), today - timedelta(days=365)
    monday = first - timedelta(days=first.weekday())
    events = [
        _event("Stand-up", monday, time(9, 30), 15, "RRULE:FREQ=WEEKLY;BYDAY=MO,TU,WE,TH,FR"),
        _event("Yoga", monday + timedelta(days=1), time(18), 60, "RRULE:FREQ=WEEKLY"),
        _event("Lunch with Sam", today, time(12, 30), 60, "LOCATION:The corner café"),
        [f"DTSTART;VALUE=DATE:{today + timedelta(days=3):%Y%m%d}", "SUMMARY:Mum's birthday"],
        *(_event("Release call", day, time(21), 90) for day in sorted(late_days)),
    ]
    for day in (first + timedelta(days=offset) for offset in range(380)):
        if day.weekday() < 5:
            hours = chance.sample((10, 11, 14, 15, 16), chance.choice((0, 1, 1, 2, 2, 3, 5)))
            events += [
                _event(chance.choice(MEETINGS), day, time(hour), chance.choice((30, 60))) for hour in hours
            ]
        elif chance.random() < 0.12:
            events.append(_event(f"Flight to {chance.choice(CITIES)}", day, time(8, 10), 150))
    lines = ["BEGIN:VCALENDAR", "VERSION:2.0", "PRODID:-//Dayward//EN", "X-WR-CALNAME:Made up"]
    for number, event in enumerate(events):
        identity = [f"UID:made-up-{number}", f"DTSTAMP:{first:%Y%m%d}T000000Z"]
        lines += ["BEGIN:VEVENT", *identity, *event, "END:VEVENT"]
    return "\r\n".join([*lines, "END:VCALENDAR", ""])


def _event(title: str, day: date, at: time, minutes: int, *more: str) -> list[str]:
    start = datetime.combine(day, at)
    return [f"DTSTART:{start:%Y%m%dT%H%M%S}", f"DURATION:PT{minutes}M", f"SUMMARY:{title}", *more]
