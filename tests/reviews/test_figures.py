"""Without a model. Today is Friday 15 January 2027."""

from datetime import UTC, date, datetime, timedelta

import pytest

from services.core import DaywardError, Period
from services.health.history import Origin
from services.health.readings import Activity, Readings
from services.reviews.names import most_named
from services.reviews.periods import ReviewPeriod
from tests.support.in_process import Owner, shown
from tests.support.two_clones import write


@pytest.fixture
def owner(tmp_path, driven_time):
    return Owner(tmp_path, driven_time)


@pytest.mark.parametrize(
    ("text", "today", "title", "first", "last"),
    [
        ("week", "2027-01-15", "11 Jan to 17 Jan 2027 so far", "2027-01-04", "2027-01-08"),
        ("2027-W01", "2027-01-15", "4 Jan to 10 Jan 2027", "2026-12-28", "2027-01-03"),
        ("this month", "2027-01-15", "January 2027 so far", "2026-12-01", "2026-12-15"),
        ("my year", "2027-01-15", "2027 so far", "2026-01-01", "2026-01-15"),
        ("March", "2027-03-30", "March 2027 so far", "2027-02-01", "2027-02-28"),
        ("February", "2027-03-30", "February 2027", "2027-01-01", "2027-01-31"),
        ("2026", "2027-01-15", "2026", "2025-01-01", "2025-12-31"),
        ("10 days", "2027-01-05", "27 Dec 2026 to 5 Jan 2027", "2026-12-17", "2026-12-26"),
    ],
)
def test_a_period_is_compared_with_as_much_of_the_one_before(text, today, title, first, last):
    period = ReviewPeriod.read(text, date.fromisoformat(today))
    assert (period.title, str(period.before.first), str(period.before.last)) == (title, first, last)
    assert ReviewPeriod.read(period.argument, period.today) == period


@pytest.mark.parametrize("text", ["next week", "2030", "soon", "03/04/2026"])
def test_a_period_that_is_unclear_or_to_come_is_refused(text):
    with pytest.raises(DaywardError):
        ReviewPeriod.read(text, date(2027, 1, 15))


@pytest.fixture
def life(owner):
    readings = Readings()
    for day in Period(date(2026, 10, 1), date(2027, 1, 10)).days():
        last_week = day >= date(2027, 1, 4)
        readings.add(day, {"sleep_hours": 7.0 + last_week, "steps": None if day.day in (5, 6) else 8000})
        if day >= date(2026, 12, 28):
            wine = "true" if day.weekday() < 3 - 2 * last_week else "false"
            text = (
                f"---\nmood: {3 + last_week}\nwine: {wine}\n---\nMet Anna in [[Places/Graz|town]]. Told Anna."
            )
            write(owner.vault, {f"{day}.md": text})
    readings.add(date(2027, 1, 9), {"sleep_hours": 9.75})
    for day in (date(2026, 12, 29), date(2027, 1, 5), date(2027, 1, 7)):
        start = datetime(day.year, day.month, day.day, 8, tzinfo=UTC)
        end = start + timedelta(minutes=40)
        readings.activities.append(Activity(start, end, "Run", "running", day, {"distance_km": 6.5}))
    owner.app.health.store(next(iter(Origin)), readings)


async def test_a_week_against_the_one_before(owner, life):
    told = [("wine", "hrv", 0, "2027-01-06"), ("gone", "hrv", 0, "2027-01-06"), ("wine", "steps", 1, None)]
    owner.app.db.execute_many("INSERT INTO findings_told VALUES (?, ?, ?, ?)", told)
    [question] = await owner.command("/review")
    [review] = await owner.tap(question, "Last week")
    assert [line[2:] for line in shown(review).splitlines() if line.startswith("•")] == [
        "Sleep: 8h 15m ↑ (before: 7h 00m)",
        "Steps: 8,000 over 5 days (before: 8,000)",
        "Mood: 4 ↑ (before: 3)",
        "Running: 2×, 1h 20m, 13.0 km (before: 1×, 40m, 6.5 km)",
        "Wine: 1 of 7 days ↓ (before: 3 of 7 days)",
        "Longest sleep: 9h 45m on Sat 9 Jan 🏆 a new record",
        "Most steps: 8,000 on Mon 4 Jan",
        "HRV is lower with wine",
        "/insights has them as they stand today.",
        "42 words on 7 of 7 days",
        "People and places, by days named: Anna (7), Graz (7)",
    ]
    assert review.file.data.startswith(b"\x89PNG") and "Before: 28 Dec 2026 to 3 Jan 2027." in review.text
    [page], [picture] = owner.vault.rglob("* review.md"), owner.vault.rglob("*.png")
    assert f"![[{picture.relative_to(owner.vault)}]]" in page.read_text()
    assert picture.read_bytes() == review.file.data


async def test_two_watches_are_not_compared(owner, life, no_picture):
    owner.app.health.announce_watch(date(2027, 1, 4))
    text = shown((await owner.command("/review last week"))[0])
    assert "Sleep: 8h 15m\n" in text and "source changed" in text and "record" not in text


async def test_an_empty_period_saves_nothing_and_a_missing_vault_keeps_the_figures(owner, life, no_picture):
    assert "Nothing is recorded" in (await owner.command("/review 2020"))[0].text
    assert not list(owner.vault.rglob("* review.md"))
    owner.vault.rename(owner.vault.with_name("away"))
    text = shown((await owner.command("/review last week"))[0])
    assert "Sleep: 8h 15m" in text and "Not saved" in text


def test_names_are_told_from_other_capitals():
    def named(text):
        return [name for name, _ in most_named({date(2027, 1, day): text for day in (1, 2)}, 9)]

    text = "Then I saw Dr. Okafor and Łucja's dog on Monday. Work was dull. See [[2027-01-01]], ![[a.png]]."
    assert named(text) == ["Dr. Okafor", "Łucja"]
    assert named("I dined with my Lady, and then my Lord came with Lady Batten.") == ["Lady Batten"]
    assert named("- [x] Sauna\n- [x] Call Anna\n\n> [!tip] Slow down") == ["Anna"]
    assert named("Ráno s Jiřím, pak s Jir\u030ci\u0301m.") == ["Jiřím"]
    assert named("Am Morgen trank ich mit [[Jens]] einen Kaffee in der Küche. " * 20) == ["Jens"]


async def test_a_property_that_every_note_has_is_no_habit(owner, no_picture):
    for day in range(1, 15):
        note = f"---\nabout: a plain day\n---\nAt home.{' #tea' * (day % 2)}\n"
        (owner.vault / f"2027-01-{day:02}.md").write_text(note)
    text = shown((await owner.command("/review last week"))[0])
    assert "Tea: 3 of 7 days" in text and "plain day" not in text
