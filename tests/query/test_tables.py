"""What a query sees, and what it cannot do."""

import json
import os
from datetime import date, datetime, time

import pytest

from assistant.turn import Turn
from services.core import DaywardError, ForeignTextError, Period, Trust
from services.core.sql import engine
from services.health.history import Origin
from services.intake.log import Intake
from services.query.wording import as_json_rows
from tests.query.conftest import TODAY

CALENDAR = """BEGIN:VCALENDAR
BEGIN:VEVENT
UID:1
DTSTART:20270104T090000Z
DTEND:20270104T093000Z
RRULE:FREQ=WEEKLY;COUNT=3
SUMMARY:Dentist zebrafish
END:VEVENT
END:VCALENDAR
"""


@pytest.fixture
def with_others_text(life, tmp_path):
    (tmp_path / "shared.ics").write_text(CALENDAR)
    app = life.restart(CALENDARS=str(tmp_path / "shared.ics"))
    app.notes.append("own", "My own words", app.clock.now())
    app.notes.append("forward", "A zebrafish says hello", app.clock.now(), trust=Trust.FOREIGN)
    return app


async def test_every_table_has_its_rows(with_others_text, life, rows):
    app = with_others_text
    app.intake.add(Intake("1", "drug", app.clock.now(), "Iron", 2))
    (life.vault / "2027-01-10.md").write_text(
        "---\nmood: 4\n---\n# Sunday\n\nOne\ntwo\n\nThree\n\n08:15\nA\n\nB\n"
    )
    turn = Turn("turn", app.clock.now(), by_owner=True)
    await app.gate.call(turn, "set_reminder", json.dumps({"text": "Bread 📅 2027-01-16"}))
    assert await rows("SELECT hrv, steps, wine, weight_kg, stress FROM days WHERE date = '2027-01-02'") == [
        (42, 2000, 1, 70.5, None)
    ]
    assert await rows("SELECT steps, partial FROM days WHERE date = current_date") == [(15000, True)]
    assert await rows("SELECT current_time, localtime") == [(time(9, 30),) * 2]
    assert await rows("SELECT start_time, kind, minutes, distance_m, avg_hr FROM workouts LIMIT 1") == [
        (datetime.fromisoformat("2027-01-02 18:00"), "run", 30, 5000, None)
    ]
    assert await rows("SELECT time, text, own FROM entries ORDER BY date") == [
        *((None, "One\ntwo", True), (None, "Three", True), (time(8, 15), "A\n\nB", True)),
        *((time(9, 30), "My own words", True), (time(9, 30), "A zebrafish says hello", False)),
    ]
    assert await rows("SELECT count(*), sum(minutes), min(hour(start_time)) FROM events") == [(3, 90, 10)]
    assert await rows("SELECT date, kind, name, dose FROM intake") == [(TODAY, "drug", "Iron", 2)]
    assert await rows("SELECT text, done, due, path FROM tasks") == [
        ("Bread", False, date(2027, 1, 16), "Tasks.md")
    ]


async def test_changes_are_seen_at_once_and_only_they_are_read(life, rows, monkeypatch):
    monkeypatch.setattr("services.vault.folders.SETTLED_NS", -1)  # or both notes would count as just saved
    app, note = life.app, life.vault / "2027-01-10.md"
    note.write_text("First\n")
    (life.vault / "2027-01-11.md").write_text("Other #tea\n")
    assert await rows("SELECT max(hrv), sum(tea), (SELECT count(*) FROM entries) FROM days") == [(55, 1, 2)]
    read, read_days = [], app.notes.read_days
    monkeypatch.setattr(app.notes, "read_days", lambda days: read.append(days) or read_days(days))

    before = note.stat()
    note.write_text("#yoga\n")
    os.utime(note, ns=(before.st_atime_ns, before.st_mtime_ns))  # As a sync tool may leave it.
    app.health.save(Origin.GARMIN, {TODAY: {"hrv": 99}})
    assert await rows("SELECT text FROM entries ORDER BY date") == [("#yoga",), ("Other #tea",)]
    assert await rows("SELECT max(hrv) AS top FROM days ORDER BY top") == [(99,)]
    assert read == [[date(2027, 1, 10)]]
    assert await rows("SELECT max(hrv), sum(yoga) FROM days") == [(99, 1)]
    read.clear()
    assert await rows("SELECT sum(yoga) FROM days") == [(1,)] and not read
    app.factors.merge("tea", "yoga")
    assert await rows("SELECT sum(yoga) FROM days") == [(2,)]
    note.unlink()
    assert await rows("SELECT count(*) FROM entries") == [(1,)]


async def test_private_folders_are_absent(owner, rows):
    (owner.vault / ".obsidian").mkdir()
    (owner.vault / ".obsidian/daily-notes.json").write_text('{"format": "YYYY/YYYY-MM-DD"}')
    for year, text in ((2026, "Secret #affair"), (2027, "Open #tea")):
        (owner.vault / str(year)).mkdir()
        (owner.vault / f"{year}/{year}-01-10.md").write_text(text)
    owner.restart(PRIVATE_FOLDERS="2026")
    assert await rows("SELECT text FROM entries") == [("Open #tea",)]
    assert "affair" not in str([await rows("DESCRIBE days"), await owner.app.life_context.outline()])
    (owner.vault / "2026").rename(owner.vault / "Old")  # Now the whole vault counts as private.
    assert await rows("SELECT text FROM entries") == []


async def test_only_others_text_in_the_result_taints(with_others_text):
    query = with_others_text.life_context.query
    for sql in (
        "SELECT count(*), count(DISTINCT title), sum(minutes) FROM events",
        "SELECT date FROM events WHERE lower(title) LIKE '%dentist%' OR title IN ('a', 'b')",
        "SELECT count(*) FILTER (text ILIKE '%hello%') FROM entries",
        "SELECT * FROM entries WHERE text LIKE 'My%'",
        "SELECT text FROM entries WHERE own AND EXISTS (SELECT 1 FROM events WHERE title ILIKE '%dentist%')",
    ):
        result = await query(sql)
        assert result.trust is Trust.OWNER and result.rows[0][0] and "zebra" not in str(result), sql
    for sql in (
        *(
            "FROM events",
            "SELECT e FROM events e",
            "SELECT #4 FROM events",
            "SELECT COLUMNS('t.tle') FROM events",
        ),
        "SELECT d FROM events e(a, b, c, d)",
        "SELECT left(TITLE, 3) FROM events",
        "SELECT string_agg(text, '') FROM entries",
        "SELECT base64(encode(text)) FROM entries",
        "SELECT ascii(title[2]) FROM events",
        "SELECT title.upper() FROM events",
        "SELECT chr(n::INT) FROM events, range(1, 255) r(n) WHERE title[1] = chr(n::INT)",
        "WITH events AS (SELECT title AS x FROM events) SELECT max(x) FROM events",
        "SELECT e.to_json() FROM events e",
        "SUMMARIZE events",
    ):
        assert (await query(sql)).trust is Trust.FOREIGN, sql
    with pytest.raises(ForeignTextError, match="zebrafish"):
        await query("SELECT title::INT FROM events")


async def test_it_reads_nothing_else_and_changes_nothing(life, rows, tmp_path):
    (secret := tmp_path / "secret.csv").write_text("a\n1\n")
    for sql in (
        *(f"FROM '{secret}'", f"FROM read_text('{secret}')", f"COPY days TO '{tmp_path}/out.csv'"),
        *(f"ATTACH '{tmp_path}/out.db'", "LOAD json", "SET threads = 4", "PRAGMA version", "", "SELEC 1"),
        *("DELETE FROM days", "SELECT 1; DROP VIEW days", "FROM stored.source_0", "FROM query('SELECT 1')"),
        *(
            "FROM enable_logging()",
            "FROM duckdb_settings",
            f'WITH "{secret}" AS (FROM "{secret}") FROM "{secret}"',
        ),
        *("WITH pg_settings AS (FROM pg_settings) FROM pg_settings", "SHOW ALL TABLES", "SHOW threads"),
        "WITH gone AS (DELETE FROM days RETURNING 1) FROM gone",
        "WITH made AS (INSERT INTO stored.source_1 (date) VALUES ('2020-01-01') RETURNING 1) FROM made",
    ):
        with pytest.raises(DaywardError):
            pytest.fail(f"{sql} gave {await rows(sql)}")
    assert await rows("SELECT count(*) FROM days;") == [(14,)] and not list(tmp_path.glob("out.*"))


async def test_wrong_names_and_correlations_get_advice(life, rows):
    for sql, advice in {
        "SELECT avg(sleep) FROM days": "Nearest: sleep_hours",
        "SELECT w.distance FROM workouts w": "Nearest: distance_m",
        "FROM workout": "There are: workouts",
        "PIVOT days ON year(date) USING count(*)": "must list its values",
        "SELECT CORR(wine, hrv) FROM days": "analyse_effect",
        "SELECT regr_slope(hrv, wine) OVER () FROM days": "analyse_effect",
    }.items():
        with pytest.raises(DaywardError, match=advice):
            await rows(sql)
    assert await rows("PIVOT (SELECT date FROM days) ON year(date) IN (2026, 2027) USING count(*)") == [
        (0, 14)
    ]


async def test_a_runaway_query_is_stopped_and_the_next_one_works(life, rows, monkeypatch):
    with pytest.raises(DaywardError, match="memory"):
        await rows("SELECT length(string_agg(repeat(n::VARCHAR, 1000000), '')) FROM range(900) r(n)")
    with monkeypatch.context() as patch, pytest.raises(DaywardError, match="stopped"):
        patch.setattr(engine, "MAX_SECONDS", 0.5)
        await rows("SELECT sum(hash(n)) FROM range(1000000000000) r(n)")
    assert await rows("SELECT count(*) FROM days") == [(14,)]


async def test_a_wide_table_fits_the_memory_limit(owner, rows):
    wide = {f"factor_{n}": n + 2 for n in range(300)}
    owner.app.health.save(Origin.TABLE, {}, dict.fromkeys(Period.ending(TODAY, 200).days(), wide))
    assert await rows("SELECT count(*), avg(factor_299) FROM days") == [(200, 301)]


async def test_a_result_knows_the_days_that_it_rests_on(life):
    for sql, days in {
        "SELECT avg(hrv) FROM days": 13,
        "SELECT wine, avg(hrv) FROM days WHERE date > today() - 7 GROUP BY ALL": 7,
        "SELECT avg(hrv) FILTER (wine = 1) FROM days": 6,
        "SELECT date, hrv FROM days ORDER BY hrv LIMIT 5": 13,
        "SELECT avg(steps) FROM (SELECT steps FROM days ORDER BY date DESC LIMIT 4)": 4,
        "WITH w AS (SELECT week(date), sum(minutes) m FROM workouts GROUP BY 1) SELECT avg(m) FROM w": 3,
        "SELECT avg(b.hrv) FROM days a JOIN days b ON b.date = a.date + 1 WHERE a.wine = 1": 5,
        "SELECT date, hrv FROM days ORDER BY date DESC LIMIT 2": 2,
        "SELECT date, steps, hrv AS h FROM days ORDER BY h LIMIT 5": 13,
        "SELECT hrv, date FROM days ORDER BY 2 DESC LIMIT 1": 1,
        "SELECT avg(hrv) FROM (SELECT date, hrv FROM days ORDER BY 2 DESC LIMIT 3)": 3,
        "SELECT (SELECT avg(weight_kg) FROM days), (SELECT sum(minutes) FROM workouts WHERE kind = 'run')": 2,
        "SELECT avg(hrv) FROM days WHERE wine = 1 UNION ALL SELECT avg(hrv) FROM days WHERE wine = 0": 13,
        "WITH a AS (SELECT avg(hrv) FROM days WHERE wine), b AS (SELECT avg(hrv) FROM days) FROM a, b": 13,
        "SELECT avg(h) FROM (SELECT date_trunc('week', date) AS date, avg(hrv) h FROM days GROUP BY 1)": 13,
        "SELECT h FROM (SELECT week(date) w, avg(hrv) h FROM days GROUP BY 1) WHERE w = 1": None,
        "SELECT max(h) FROM (SELECT week(date), avg(hrv) h FROM days GROUP BY 1 ORDER BY 1 LIMIT 1)": None,
        "SELECT avg(hrv) OVER (ORDER BY date ROWS 6 PRECEDING) FROM days ORDER BY date DESC LIMIT 1": None,
    }.items():
        basis = (await life.app.life_context.query(sql)).basis
        assert (basis and basis.days) == days, sql
    cut = await life.app.life_context.query("SELECT date, 1.5 AS a, 1 / 0 AS a FROM days ORDER BY 1;", 1)
    assert cut.total == 14 and as_json_rows(cut) == [{"date": "2027-01-01", "a": 1.5, "a_3": None}]
