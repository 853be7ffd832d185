"""Daylio, Bearable, Loop and Day One, through the real application."""

import csv
import json
import os
import re
import subprocess
import zipfile
from collections import defaultdict
from datetime import date, timedelta
from statistics import fmean

import pytest

from services.core import DaywardError
from tests.importing.support import EVER, data, stored
from tests.importing.test_watch_exports import FRI, SAT, SAVED, THU, german, resaved
from tests.support.in_process import shown

DAYLIO = """full_date,date,weekday,time,mood,activities,scales,note_title,note
2026-03-14,14 March,Saturday,9:05 pm,rad,"wine | movies / tv ","Sleep Quality:\xa08/10 points | Nap: 0:30",Zoë,"One<br><b>two</b>, a < b &amp; c"
2026-03-14,14 March,Saturday,12:10 am,good,,,,Late
2026-03-13,13 March,Friday,20:00,Meh ,stress,,,
"""  # noqa: E501
BEARABLE = """date,weekday,time of day,category,rating/amount,detail,notes
14th Mar 2026,Saturday,,Health measurements,8200,Step count (steps),
14th Mar 2026,Saturday,,Health measurements,154.5,Weight (lbs),
13th Mar 2026,Friday,08:30,Mood,7,Calm,Slept in
13th Mar 2026,Friday,20:00,Mood,4,,
13th Mar 2026,Friday,,Sleep,7:30,,
13th Mar 2026,Friday,,Sleep factors,,Late screen,
13th Mar 2026,Friday,all day,Lifestyle,,Caffeine - A lot | Sauna,
13th Mar 2026,Friday,Day 7,Period,Follicular,,
12th Mar 2026,Thursday,am,Symptom,1,Back (lower) pain (Mild),
12th Mar 2026,Thursday,pm,Symptom,3,Back (lower) pain (Severe),After the drive
12th Mar 2026,Thursday,09:00,Energy,2,,
12th Mar 2026,Thursday,09:00,Meds/Supplements,200,Ibuprofen (mg),
12th Mar 2026,Thursday,21:00,Meds/Supplements,0.5,Ibuprofen (mg),
12th Mar 2026,Thursday,,Gratitudes,,Tea,
"""
LOOP = """Date,10k walk,Pages,Steps,
2026-03-14,YES_MANUAL,7500,UNKNOWN,
2026-03-13,YES_AUTO,NO,SKIP,
2026-03-12,NO,SKIP,YES_MANUAL,
"""
OLD_LOOP = "Date,10k walk,Pages,Steps,\n2026-03-14,2,7500,-1,\n2026-03-13,1,0,3,\n2026-03-12,0,-1,2,\n"
LOOP_FIGURES = {"10k_walk": {THU: 0, FRI: 0, SAT: 1}, "pages": {FRI: 0, SAT: 7.5}, "steps_loop": {THU: 1}}
SAMPLES = {
    "daylio": (
        DAYLIO,
        {"mood": {FRI: 3, SAT: 4.5}, "sleep_quality": {SAT: 8}, "nap_hours": {SAT: 0.5}}
        | {"wine": {FRI: 0, SAT: 1}, "movies_tv": {FRI: 0, SAT: 1}, "stress_daylio": {FRI: 1, SAT: 0}},
        {SAT: "00:10\nLate\n\n21:05\n**Zoë**\nOne\n**two**, a < b & c\n"},
    ),
    "bearable": (
        BEARABLE,
        {"mood": {FRI: 5.5}, "energy": {THU: 2}, "back_lower_pain": {THU: 3, FRI: 0}}
        | {"ibuprofen_mg": {THU: 200.5, FRI: 0}, "caffeine": {THU: 0, FRI: 3}, "sauna": {THU: 0, FRI: 1}}
        | {"late_screen": {date(2026, 3, 11): 0, THU: 1}},
        {
            THU: "12:00\nGrateful for: Tea\n\n21:00\nBack (lower) pain: After the drive\n",
            FRI: "08:30\nSlept in\n",
        },
    ),
    "loop": (LOOP, LOOP_FIGURES, {}),
    "old loop": (OLD_LOOP, LOOP_FIGURES, {}),
}
WAYS = SAVED | {"German Excel": lambda text: resaved(text, ";", german).encode("utf-8-sig")}


def factors(app):
    return {name: factor.values for name, factor in app.factors.all().items()}


def scales(app):
    return {name: (it.low, it.high, it.higher_is_better) for name, it in app.outcomes.metrics().items()}


def day_one(*entries):
    listed = [
        {"creationDate": at, "timeZone": "Europe/Warsaw", "text": text} | more for at, text, more in entries
    ]
    return json.dumps({"metadata": {"version": "1.0"}, "entries": listed})


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("sample", SAMPLES)
def test_an_export_gives_its_figures_and_notes_once_and_can_be_undone(owner, app, saved, sample, way):
    text, expected, notes = SAMPLES[sample]
    path, empty = saved(WAYS[way](text), "Checkmarks.csv" if sample == "old loop" else "a.csv"), data(app)
    app.importer.import_path(path)
    once = stored(app)
    assert "nothing new" in app.importer.import_path(path)
    assert stored(app) == once
    assert {day: owner.note(str(day)) for day in (THU, FRI, SAT) if owner.note(str(day))} == notes
    assert factors(app).items() >= expected.items()
    app.importer.undo(1)
    assert data(app) == empty and not factors(app)


def test_loops_columns_may_have_been_moved(app, saved):
    app.importer.import_path(saved("Run,Date\nYES_MANUAL,2026-03-14\nno,2026-03-13\n"))
    assert factors(app) == {"run": {FRI: 0, SAT: 1}}


def test_bearables_scales_and_measurements_and_a_mood_on_another_scale(app, saved):
    assert "Passed over: 1 row of Period." in app.importer.import_path(saved(BEARABLE))
    assert app.health.days(EVER) == {FRI: {"sleep_hours": 7.5}, SAT: {"steps": 8200}}
    assert app.health.extras(EVER) == {SAT: {"weight_kg": 70.08}}
    for text in (DAYLIO, BEARABLE, DAYLIO):
        app.importer.import_path(saved(text))
    expected = {"mood": (1, 10, True), "mood_daylio": (1, 5, True), "back_lower_pain": (0, 4, False)}
    assert scales(app).items() >= expected.items()
    assert (factors(app)["mood"], factors(app)["mood_daylio"]) == ({FRI: 5.5}, {FRI: 3, SAT: 4.5})


async def test_a_custom_mood_is_ranked_by_a_tap_and_the_notes_wait_for_a_yes(owner, app, saved):
    done = app.importer.receive(saved(DAYLIO.replace(",good,", ",sleepy,")))
    assert "mood of 1 day" in done.report
    assert (factors(app)["mood"], factors(app)["wine"][SAT], owner.note(str(SAT))) == ({FRI: 3}, 1, "")
    [listed] = await owner.command("/imports")
    [question] = await owner.tap(listed, "❓ 15 Jan · export.csv")
    assert "“sleepy”, from 1 (awful) to 5 (rad)?" in shown(question)
    [question] = await owner.tap(question, "2")
    assert "2 diary entries to your vault, and changes 1 daily note" in shown(question)
    await owner.tap(question, "yes")
    assert factors(app)["mood"] == {FRI: 3, SAT: 3.5} and "Late" in owner.note(str(SAT))


def test_an_activity_is_no_only_around_the_time_when_it_was_tracked(app, saved):
    app.importer.import_path(saved(DAYLIO + "2020-01-01,,,10:00,bad,,,,\n"))
    assert factors(app)["wine"] == {FRI: 0, SAT: 1}


def test_loops_zip_with_commas_in_a_name_notes_and_habits_that_are_only_ticked(owner, app, saved, tmp_path):
    files = {
        "Habits.csv": 'Position,Name,Type,FrequencyNumerator\n001,"Tea, green",YES_NO,1\n'
        "002,Km,NUMERICAL,1\n",
        "Checkmarks.csv": "Date,Tea, green,Km,\n2026-03-14,2,0,\n2026-03-13,-1,3,\n2026-03-12,2,-1,\n",
        "Scores.csv": "Date,Tea, green,Km,\n2026-03-14,0.1000,0.0000,\n",
        "001 Tea green/Checkmarks.csv": "Date,Value,Notes\n2026-03-14,YES_MANUAL,Sencha\n",
    }
    with zipfile.ZipFile(path := tmp_path / "loop.zip", "w") as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    assert "--answer 'unticked=no|unknown'" in app.importer.import_path(path)
    assert factors(app) == {"tea_green": {THU: 1, SAT: 1}, "km": {SAT: 0}}
    app.importer.import_path(path, answers={"unticked": "no"})
    app.importer.import_path(saved("Date,Km,\n2026-03-14,4200,\n", "Checkmarks.csv"))
    assert factors(app) == {"tea_green": {THU: 1, FRI: 0, SAT: 1}, "km": {SAT: 4.2}}
    assert owner.note(str(SAT)) == "12:00\nTea, green: Sencha\n"
    with pytest.raises(DaywardError, match="only a part of Loop's export"):
        app.importer.import_path(saved(files["Scores.csv"], "Scores.csv"))


def test_one_stray_cross_does_not_settle_what_loops_gaps_mean(app, saved):
    rows = "".join(f"2026-03-1{day},{code},\n" for day, code in enumerate((2, -1, 0, -1, 2)))
    assert "--answer 'unticked=" in app.importer.import_path(saved(f"Date,Tea,\n{rows}", "Checkmarks.csv"))


def test_day_one_joins_the_notes_in_its_own_zone_once_and_in_one_commit(owner, app, saved):
    def git(*arguments):
        return subprocess.check_output(["git", "-C", owner.vault, *arguments], text=True)

    (note := owner.vault / f"{FRI}.md").write_bytes(b"Mine\r\n")
    for command in (
        "init -q",
        "config user.name A",
        "config user.email a@example.org",
        "add .",
        "commit -qm a",
    ):
        git(*command.split())
    text = "Rain\\. \\(Again\\!\\) 2 \\* 3 a\\_b \ud83d\n\n![](dayone-moment://A1)\n\n1\\. May"
    first = ("2026-03-12T22:30:00Z", text, {"timeZone": "Asia/Tokyo", "tags": ["On the road"]})
    second = ("2026-03-13T23:30:00Z", "Home", {"timeZone": "Nowhere"})
    assert "1 picture or recording" in app.importer.import_path(saved(day_one(first, second)))
    added = "\n07:30\nRain. (Again!) 2 \\* 3 a_b \ufffd\n\n1\\. May #On-the-road\n"
    assert note.read_bytes() == f"Mine\n{added}".replace("\n", "\r\n").encode()
    assert (git("rev-list", "--count", "HEAD"), git("status", "--short")) == ("2\n", "")
    later = day_one(first, (*second[:2], {"tags": ["new"]}), ("2026-03-14T09:00:00Z", "More", {}))
    assert "Added 1 diary entry to 1 daily note" in app.importer.import_path(saved(later))
    assert owner.note(str(SAT)) == "00:30\nHome\n\n10:00\nMore\n"
    app.importer.undo(2), app.importer.undo(1)
    assert [*owner.vault.glob("*.md")] == [note] and note.read_bytes() == b"Mine\r\n"
    assert git("status", "--short") == ""


def test_many_notes_reach_the_disk_together_and_are_all_taken_out_again(owner, app, saved, monkeypatch):
    monkeypatch.setattr(os, "sync", lambda: synced.append(len([*owner.vault.glob("*.md")])))
    before, synced, days = data(app), [], [FRI - timedelta(days=back) for back in range(60)]
    entries = [(f"{day}T{hour}:00:00Z", "Rain", {}) for day in days for hour in (10, 11)]
    assert "120 diary entries to 60 daily notes" in app.importer.import_path(saved(day_one(*entries)))
    assert synced == [60]
    app.importer.undo(1)
    assert data(app) == before


@pytest.mark.parametrize(
    ("text", "says"),
    [
        (DAYLIO.replace("9:05 pm", "soon"), "line 2: time 'soon' is no time of day"),
        (DAYLIO.partition("\n")[0], "holds no entries"),
        (LOOP.replace("7500", "many"), "line 2: pages 'many' is not as Loop writes it"),
        (day_one(("2026-03-12T22:30:00Z", "Rain", {}))[:-4], "cut short"),
    ],
)
def test_a_faulty_export_is_explained_and_stores_nothing(app, saved, text, says):
    before = data(app)
    with pytest.raises(DaywardError, match=says):
        app.importer.import_path(saved(text))
    assert data(app) == before


@pytest.mark.parametrize("way", WAYS)
def test_the_shared_tables(app, saved, test_data, way):
    def read(name, saved_as="a.csv", **answers):
        text = (test_data / "exports" / name).read_text("utf-8-sig")
        app.importer.import_path(saved(WAYS[way](text), saved_as), answers=answers)
        found = factors(app)
        app.importer.undo(app.importer.history()[0].number)
        return found, [*csv.DictReader(text.splitlines())]

    ranks = {"awful": 1, "bad": 2, "meh": 3, "good": 4, "rad": 5}
    own = {"sad": 2, "average": 3, "helpless": 1, "laughing": 5, "rested": 4, "tired": 2}
    own |= {"vaguely ok": 3, "vaguely bad": 2}
    for name in ("test_data", "sample", "daylio_export_ok_scales"):
        found, rows = read(f"daylio/{name}.csv", **{f"mood {mood}": str(rank) for mood, rank in own.items()})
        moods, done = defaultdict(list), defaultdict(set)
        for row in rows:
            moods[day := date.fromisoformat(row["full_date"])].append((ranks | own)[row["mood"].strip()])
            for activity in filter(None, row["activities"].split("|")):
                done["_".join(re.findall(r"\w+", activity))].add(day)
        assert found["mood"] == pytest.approx({day: fmean(it) for day, it in moods.items()}, abs=1e-4)
        for activity, days in done.items():
            assert found[activity] == {day: day in days for day in moods}
    assert [found[name] for name in ("sleep_quality", "sleep_time_hours")] == [
        dict(zip((date(2026, 3, 31), date(2026, 4, 2), date(2026, 4, 12)), values, strict=True))
        for values in ((4, 6, 8), (7, 7.5, 8))
    ]
    worst = {"headache": 1, "neck_pain": 1, "back_lower_pain": 2, "back_mid_pain": 4}
    assert read("bearable/symptoms.csv")[0] == {name: {date(2022, 1, 5): it} for name, it in worst.items()}
    woke = {date(2015, 1, day): day in (16, 17, 20, 21, 22, 25) for day in range(16, 26)}
    assert read("loop/Checkmarks.csv")[0] == {"wake_up_early": woke}


def test_the_shared_folders(owner, app, test_data):
    app.importer.import_path(test_data / "exports" / "loop")
    assert owner.note("2015-01-24") == "12:00\nWake up early: Sick\n"
    assert "Added 3 diary entries" in app.importer.import_path(test_data / "exports" / "dayone")
    assert owner.note("2019-03-18") == "14:04\n# Initial entry\n\nsome text\n"
    assert owner.note("2010-02-27").endswith("double escape a/b dot. single escape slash/\n")
