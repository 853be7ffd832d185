"""A made-up year, for the demo: notes, a calendar, and health, moods and headaches that follow habits."""

import csv
import json
import random
from collections.abc import Collection
from datetime import date, datetime, time, timedelta, tzinfo
from pathlib import Path

from services.health.readings import Activity

PLANTED = {
    ("wine", "hrv", 1): -9.0,
    ("wine", "resting_hr", 1): 3.0,
    ("wine", "sleep_score", 1): -7.0,
    ("late_event", "sleep_hours", 1): -0.8,
    ("late_event", "stress", 0): 6.0,
    ("run", "mood", 1): 1.0,
    ("wine", "headache", 1): 0.4,
}
"""The true effects, by habit, metric and lag. The other habits do nothing."""
BY_DEFINITION = {("run", "steps", 0): 6000.0}
"""True, but no news."""
HABITS = {
    "wine": ("20:40", ["Two glasses of red with dinner.", "Wine with the neighbours; it got late."]),
    "run": ("07:30", ["Easy 6 km by the river.", "Intervals in the park. Legs heavy at first."]),
    "late_event": (
        "23:10",
        ["Still at the report. Hard to switch off.", "Fixed the release just before bed."],
    ),
    "meditation": ("08:15", ["Ten minutes on the cushion.", "Sat for a while before opening the laptop."]),
    "cheese": ("21:00", ["Finished the comté.", "Bread and cheese, standing in the kitchen."]),
}
THOUGHTS = [
    "Quiet day of focused work.",
    "Called Mum. We are planning a visit in the spring.",
    "Tried a coarser grind for the coffee: sweeter, less bitter.",
    "The half marathon is still the goal. Sleep is the part I keep neglecting.",
    "Too many meetings. A walk at lunch helped.",
    "Finished another chapter of the novel.",
    "Repotted the basil and cooked for the week.",
]
MEETINGS = ("Design review", "Planning", "Customer call", "Interview", "Budget", "Retrospective")
CITIES = ("Lisbon", "Vienna", "Oslo", "Milan")


def write_made_up_year(vault: Path, table: Path, calendar: Path, today: date) -> None:
    """The same year on every run, ending with last night."""
    chance, whim = random.Random(7), random.Random(8)
    for folder in (".obsidian", "Daily"):
        (vault / folder).mkdir()
    (vault / ".obsidian" / "daily-notes.json").write_text(json.dumps({"folder": "Daily"}), encoding="utf-8")
    rows, late_days, form, spirits, evening_before = [], [], 0.0, 0.0, set[str]()
    for days_ago in range(365, -1, -1):
        day = today - timedelta(days=days_ago)
        habits = _habits(day, chance) if days_ago != 1 else {"wine"}
        form = 0.6 * form + chance.gauss(0, 0.8)
        figures = _night(form, chance) | (_day(form, chance) if days_ago else {})
        spirits = 0.5 * spirits + whim.gauss(0, 0.9)
        felt = {"mood": 6 + spirits, "headache": 0.07}
        for (habit, metric, lag), effect in (PLANTED | BY_DEFINITION).items():
            values = felt if metric in felt else figures
            if metric in values and habit in (habits, evening_before)[lag]:
                values[metric] += effect
        watch_was_off = chance.random() < 0.03 and days_ago > 7
        rows.append({"date": day} | ({} if watch_was_off else figures))
        if days_ago:
            note = _properties(felt, whim) + _entries(habits, chance)
            (vault / "Daily" / f"{day}.md").write_text(note, encoding="utf-8")
        if "late_event" in habits:
            late_days.append(day)
        evening_before = habits
    calendar.write_bytes(made_up_calendar(today, late_days).encode())
    with table.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list(rows[-2]))
        writer.writeheader()
        writer.writerows(rows)


def made_up_runs(vault: Path, zone: tzinfo) -> list[Activity]:
    """The runs that the made-up notes tell of, as a watch would have recorded them."""
    chance, runs = random.Random(9), []
    at, (easy, intervals) = HABITS["run"]
    for note in sorted((vault / "Daily").iterdir()):
        text, day = note.read_text("utf-8"), date.fromisoformat(note.stem)
        if easy in text or intervals in text:
            km = round(chance.uniform(5.9, 6.3) if easy in text else chance.uniform(7, 9), 2)
            end = datetime.combine(day, time.fromisoformat(at), zone)
            start = end - timedelta(minutes=round(km * chance.uniform(5.4, 6.2)))
            runs.append(Activity(start, end, "Morning run", "running", day, {"distance_km": km}))
    return runs


def _habits(day: date, chance: random.Random) -> set[str]:
    odds = {
        "wine": 0.45 if day.weekday() in (4, 5) else 0.15,
        "run": 0.4,
        "late_event": 0.2 * (day.weekday() < 4),
        "meditation": 0.35,
    }
    habits = {habit for habit, likelihood in odds.items() if chance.random() < likelihood}
    # Cheese comes with the wine, so a plain correlation would blame it too.
    return habits | ({"cheese"} if chance.random() < (0.6 if "wine" in habits else 0.1) else set())


def _night(form: float, chance: random.Random) -> dict[str, float]:
    return {
        "sleep_score": min(100, round(81 + 3 * form + chance.gauss(0, 4))),
        "sleep_hours": round(7.4 + chance.gauss(0, 0.45), 2),
        "hrv": round(58 + 4 * form + chance.gauss(0, 3)),
        "resting_hr": round(52 - form + chance.gauss(0, 1.2)),
        "body_battery": min(100, round(78 + 5 * form + chance.gauss(0, 5))),
    }


def _day(form: float, chance: random.Random) -> dict[str, float]:
    return {
        "stress": round(30 - 2 * form + chance.gauss(0, 4)),
        "steps": max(1500, round(7000 + chance.gauss(0, 1500))),
    }


def _properties(felt: dict[str, float], chance: random.Random) -> str:
    mood, headache = min(10, max(1, round(felt["mood"]))), chance.random() < felt["headache"]
    return f"---\nabout: a made-up day\nmood: {mood}\nheadache: {json.dumps(headache)}\n---\n\n"


def _entries(habits: set[str], chance: random.Random) -> str:
    entries = []
    for habit in sorted(habits):
        at, sentences = HABITS[habit]
        tag = "" if habit == "late_event" else f" #{habit}"  # The calendar tells of that one.
        entries.append(f"{at}\n{chance.choice(sentences)}{tag}")
    entries.append(f"18:00\n{chance.choice(THOUGHTS)}")
    return "\n\n".join(sorted(entries)) + "\n"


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
