"""A made-up person's year, for the demo: daily notes, and health figures that follow from their habits."""

import csv
import json
import random
from datetime import date, timedelta
from pathlib import Path

HABITS = {
    "wine": ("20:40", ["Two glasses of red with dinner.", "Wine with the neighbours; it got late."]),
    "run": ("07:30", ["Easy 6 km by the river.", "Intervals in the park. Legs heavy at first."]),
    "late_work": (
        "23:10",
        ["Still at the report. Hard to switch off.", "Fixed the release just before bed."],
    ),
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


def write_made_up_year(vault: Path, table: Path, today: date) -> None:
    """The same year on every run, ending with last night."""
    chance = random.Random(7)
    for folder in (".obsidian", "Daily"):
        (vault / folder).mkdir()
    (vault / ".obsidian" / "daily-notes.json").write_text(json.dumps({"folder": "Daily"}), encoding="utf-8")
    rows, form, evening_before = [], 0.0, set[str]()
    for days_ago in range(365, -1, -1):
        day = today - timedelta(days=days_ago)
        habits = _habits(day, chance) if days_ago != 1 else {"wine"}
        form = 0.6 * form + chance.gauss(0, 0.8)
        figures = _night(evening_before, form, chance) | (_day(habits, form, chance) if days_ago else {})
        watch_was_off = chance.random() < 0.03 and days_ago > 7
        rows.append({"date": day} | ({} if watch_was_off else figures))
        if days_ago:
            (vault / "Daily" / f"{day}.md").write_text(_note(habits, chance), encoding="utf-8")
        evening_before = habits
    with table.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list(rows[-2]))
        writer.writeheader()
        writer.writerows(rows)


def _habits(day: date, chance: random.Random) -> set[str]:
    odds = {
        "wine": 0.45 if day.weekday() in (4, 5) else 0.15,
        "run": 0.4,
        "late_work": 0.2 * (day.weekday() < 4),
    }
    return {habit for habit, likelihood in odds.items() if chance.random() < likelihood}


def _night(evening: set[str], form: float, chance: random.Random) -> dict[str, float]:
    wine, late = "wine" in evening, "late_work" in evening
    return {
        "sleep_score": min(100, round(81 + 3 * form - 7 * wine - 5 * late + chance.gauss(0, 4))),
        "sleep_hours": round(7.4 - 0.8 * late + chance.gauss(0, 0.45), 2),
        "hrv": round(58 + 4 * form - 9 * wine + chance.gauss(0, 3)),
        "resting_hr": round(52 - form + 3 * wine + chance.gauss(0, 1.2)),
        "body_battery": min(100, round(78 + 5 * form - 10 * wine + chance.gauss(0, 5))),
    }


def _day(habits: set[str], form: float, chance: random.Random) -> dict[str, float]:
    return {
        "stress": round(30 - 2 * form + 6 * ("late_work" in habits) + chance.gauss(0, 4)),
        "steps": max(1500, round(7000 + 6000 * ("run" in habits) + chance.gauss(0, 1500))),
    }


def _note(habits: set[str], chance: random.Random) -> str:
    entries = [f"{HABITS[habit][0]}\n{chance.choice(HABITS[habit][1])} #{habit}" for habit in sorted(habits)]
    entries.append(f"18:00\n{chance.choice(THOUGHTS)}")
    return "---\nmade_up: true\n---\n\n" + "\n\n".join(sorted(entries)) + "\n"
