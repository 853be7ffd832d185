"""What is kept between readings must be what a reading from scratch gives."""

import random
from datetime import timedelta
from zoneinfo import ZoneInfo

from services.core import Period, Trust
from services.factors.habits import Mention, Mentions
from services.intake.log import Intake
from services.vault import folders
from tests.factors.conftest import configure, jan, write
from tests.support.in_process import Owner

NAMES = ("wine", "mood", "headache", "walk", "yoga")
LINES = (
    "#wine",
    "#mood",
    "#headache",
    "- [x] Walk",
    "- [ ] Walk",
    "Walked far.",
    "01:00\nLate #wine",
    "Rain.",
)
PROPERTIES = ("mood: 2", "mood: 4", "headache: mild", "habits: [yoga]", "habits: []", "place: home", ": [")


def random_note(chance):
    properties = "".join(f"{line}\n" for line in chance.sample(PROPERTIES, chance.randrange(3)))
    return f"---\n{properties}---\n" + "\n\n".join(chance.sample(LINES, chance.randrange(4)))


def changes(other, chance, pass_time):
    """Each is made through another connection, as by another process."""
    app, number, name = other.app, chance.randint(-10, 15), chance.choice(NAMES)
    day, key, edits = jan(number), str(chance.random()), other.app.factors.edits
    note, at = other.vault / f"{day}.md", app.clock.now() - timedelta(hours=chance.randrange(200))

    def file_away():
        if note.exists():
            (other.vault / str(day.year)).mkdir(exist_ok=True)
            note.rename(other.vault / str(day.year) / note.name)

    def extract():
        passages = app.habits.unread()[:20]
        said = Mention(passage=1, quote="Walked", habit=name, happened=True, days_ago=0)
        app.habits.store(passages, Mentions(mentions=[said]))

    return [
        *[lambda: write(other, {number: random_note(chance)})] * 3,
        lambda: note.unlink(missing_ok=True),
        lambda: note.write_bytes("#wine".encode("utf-16")),
        file_away,
        extract,
        lambda: configure(other, random_note(chance)),
        lambda: app.notes.append(key, f"A day. #{name}", at, chance.choice([[], ["tea"]]), Trust.OWNER),
        lambda: app.health.save("table", {day: {"steps": 900}}, {day: {name: chance.randrange(4)}}),
        lambda: app.intake.store([Intake(key, "drug", at, "Aspirin", 1)]),
        lambda: edits.merge(name, chance.choice(NAMES)),
        lambda: edits.unmerge(name),
        lambda: edits.set_hidden(name, chance.random() < 0.5),
        lambda: edits.correct(name, day, chance.choice([None, 0, 1])),
        lambda: app.outcomes.declare(name, 1, chance.choice([5, 10]), True),
        lambda: app.db.execute("INSERT OR REPLACE INTO checkin_answers VALUES (?, 'mood', 2)", str(day)),
        lambda: (
            app.clock.move_to(ZoneInfo(chance.choice(["Asia/Tokyo", "America/Lima"])), at),
            pass_time(1),
        ),
        lambda: pass_time(chance.choice([3, 11, 24])),
    ]


async def test_after_any_change_factors_and_their_columns_are_as_if_read_from_scratch(tmp_path, monkeypatch):
    monkeypatch.setattr(folders, "SETTLED_NS", 20_000_000)  # or every note would count as just saved
    chance, now = random.Random(1), [1_800_014_400]
    owner, other = Owner(tmp_path, lambda: now[0]), Owner(tmp_path, lambda: now[0])
    write(other, {number: random_note(chance) for number in range(-10, 16)})

    def pass_time(hours):
        now[0] += 3600 * hours

    count = len(changes(other, chance, pass_time))
    for kind in chance.sample(list(range(count)) * 2, 2 * count):
        changes(other, chance, pass_time)[kind]()
        fresh = other.restart()
        assert owner.app.outcomes.tracked() == fresh.outcomes.tracked()

        result = await owner.app.life_context.query("SELECT * FROM days")
        table = fresh.factors.table(Period.ending(fresh.clock.today(), 1000))
        rows = (dict(zip(result.columns, row, strict=True)) for row in result.rows)
        found = {
            (row["date"], name, value) for row in rows for name, value in row.items() if value is not None
        }
        assert {it for it in found if it[1] not in ("date", "partial", "steps")} == {
            (day, name, value) for day, values in table.items() for name, value in values.items()
        }


def test_a_saved_note_is_the_only_one_read_and_other_factors_stay_as_they_are(drinker, monkeypatch):
    monkeypatch.setattr(folders, "SETTLED_NS", -1)
    before, read, read_days = drinker.app.factors.all(), [], drinker.app.notes.read_days
    monkeypatch.setattr(drinker.app.notes, "read_days", lambda days: read.extend(days) or read_days(days))
    write(drinker, {13: "Rain, so #beer"})
    after = drinker.app.factors.all()
    assert read == [jan(13)]
    assert after["beer"].values[jan(13)] == 1
    assert after["wine"] is before["wine"]


def test_a_new_note_behind_a_linked_folder_is_seen(owner):
    configure(owner, folder="Daily", format="YYYY/YYYY-MM-DD")
    write(owner, {13: "#wine"}, "Elsewhere")
    (owner.vault / "Daily").mkdir()
    (owner.vault / "Daily/2027").symlink_to(owner.vault / "Elsewhere")
    assert owner.app.factors.all()["wine"].count == 1
    write(owner, {14: "#wine"}, "Elsewhere")
    assert owner.app.factors.all()["wine"].count == 2
