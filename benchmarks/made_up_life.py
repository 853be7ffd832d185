"""A seeded, made-up life as ordinary files: daily notes, health figures, workouts and a calendar.

python -m benchmarks.made_up_life FOLDER writes the year 2025 there, in UTC.
"""

import csv
import random
import sys
from datetime import UTC, date, datetime, time, timedelta
from pathlib import Path

from icalendar import Calendar, Event

from services.core import Period

YEAR = Period(date(2025, 1, 1), date(2025, 12, 31))
PEOPLE = ("Marta", "Omar", "Ines", "Tomasz", "Priya", "Jonas")
PLACES = ("the lake", "the library", "the market", "the cinema", "the allotment", "the harbour")
DISHES = ("risotto", "lentil soup", "pierogi", "ramen", "shakshuka")
REMARKS = (
    *("Met {person} at {place}.", "Long call with {person}.", "Cooked {dish} for {person}."),
    *("Spent the afternoon at {place}.", "Made {dish} again.", "Read a few chapters before bed."),
    *("Headache since lunch.", "My knee hurt on the stairs.", "Practised the piano.", "Tidied the flat."),
)
APPOINTMENTS = (
    "Dentist",
    "Physio",
    "Haircut",
    "Budget review",
    "Lunch with {person}",
    "Dinner with {person}",
)
METRES_A_MINUTE = {"run": 170, "ride": 380, "swim": 40, "yoga": None, "strength": None}


def _worded(pattern, chance):
    return pattern.format(
        person=chance.choice(PEOPLE), place=chance.choice(PLACES), dish=chance.choice(DISHES)
    )


def _at(day, hour, minute=0):
    return datetime.combine(day, time(hour, minute), UTC)


def write_table(path, rows):
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list(dict.fromkeys(name for row in rows for name in row)))
        writer.writeheader()
        writer.writerows(rows)


def _days(period, chance):
    drank = False
    for day in period.days():
        hours = chance.gauss(7.3 - 0.5 * drank, 0.8)
        figures = {
            "sleep_hours": round(hours, 2),
            "sleep_score": min(99, round(chance.gauss(20 + 8 * hours, 5))),
            "hrv": round(chance.gauss(54 - 7 * drank, 7)),
            "resting_hr": round(chance.gauss(55 + 3 * drank, 2.5)),
            "stress": max(5, round(chance.gauss(32, 8))),
            "steps": max(500, round(chance.gauss(9000, 3000))),
        }
        drank = chance.random() < (0.45 if day.weekday() in (4, 5) else 0.1)
        worn = {name: value for name, value in figures.items() if chance.random() > 0.04}
        logged = {"alcohol": "yes" if drank else "no", "coffee_cups": chance.randint(0, 4)}
        weighed = {"weight_kg": round(chance.gauss(72, 0.9), 1)} if day.weekday() == 0 else {}
        if chance.random() > 0.03:
            yield {"date": day} | worn | logged | weighed


def workouts(period, chance):
    for day in period.days():
        for hour in (hour for hour, share in ((7, 0.2), (18, 0.3)) if chance.random() < share):
            kind, minutes = chance.choice(list(METRES_A_MINUTE)), chance.randint(20, 95)
            speed = METRES_A_MINUTE[kind]
            yield {
                "start": f"{day} {hour:02}:{chance.randrange(0, 60, 5):02}:00",
                "kind": kind,
                "minutes": minutes,
                "distance_m": speed and round(minutes * speed * chance.uniform(0.85, 1.15), -1),
                "avg_hr": chance.randint(100, 165),
                "ascent_m": chance.randint(0, 400) if kind in ("run", "ride") else None,
                "calories": round(minutes * chance.uniform(5, 11)),
            }


def _calendar(period, chance):
    calendar = Calendar({"VERSION": "2.0", "PRODID": "-//Dayward//Made-up life//EN"})

    def add(title, start, length, **more):
        event, uid = Event(), f"{len(calendar.subcomponents)}@example.org"
        for name, value in {
            "uid": uid,
            "summary": title,
            "dtstart": start,
            "dtend": start + length,
            **more,
        }.items():
            event.add(name, value)
        calendar.add_component(event)

    for title, first, hour, minutes, weeks in (("Team meeting", 5, 10, 60, 1), ("Choir", 8, 19, 90, 2)):
        rule = {"freq": "weekly", "interval": weeks, "until": _at(period.last, 23)}
        add(title, _at(period.first + timedelta(first), hour), timedelta(minutes=minutes), rrule=rule)
    for day in period.days():
        if chance.random() < 0.3:
            title = _worded(chance.choice(APPOINTMENTS), chance)
            hour = {"Lunch": 12, "Dinner": 19}.get(title.split()[0]) or chance.choice((8, 11, 14, 16))
            add(title, _at(day, hour), timedelta(minutes=chance.choice((30, 45, 60, 120))))
        if chance.random() < 0.02:
            add(f"Day trip to {chance.choice(('Graz', 'Brno', 'Trieste'))}", day, timedelta(days=1))
    return calendar.to_ical()


def write_life(folder, period=YEAR):
    chance = random.Random(2025)
    (folder / "diary").mkdir(parents=True)
    write_table(folder / "days.csv", list(_days(period, chance)))
    write_table(folder / "workouts.csv", list(workouts(period, chance)))
    (folder / "calendar.ics").write_bytes(_calendar(period, chance))
    for day in period.days():
        entries = [
            f"{hour:02}:{chance.randrange(60):02}\n{_worded(chance.choice(REMARKS), chance)}"
            + " #meditation" * (chance.random() < 0.12)
            for hour in sorted(chance.sample(range(15, 23), chance.choice((0, 1, 1, 2, 2, 3))))
        ]
        if entries:
            text = f"---\nmood: {chance.randint(1, 5)}\n---\n" + "\n\n".join(entries) + "\n"
            (folder / "diary" / f"{day}.md").write_text(text, encoding="utf-8")


if __name__ == "__main__":
    if len(sys.argv) != 2 or Path(sys.argv[1], "diary").exists():
        sys.exit("Name a new folder.")
    write_life(Path(sys.argv[1]))
