import csv
import io
import json
import re
from datetime import UTC, date, datetime, timedelta

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from services.core import DaywardError, Period
from services.health.history import Origin
from services.health.readings import Activity, Readings
from tests.importing.support import EVER, data, stored

THU, FRI, SAT = (date(2026, 3, day) for day in (12, 13, 14))
OURA = """date,Sleep Score,Total Sleep Score,Total Sleep Time,REM Sleep Time,Sleep Timing,Sleep Timing,\
Bedtime Start,Average Resting Heart Rate,Lowest Resting Heart Rate,Average HRV,Temperature Deviation (°C),\
Steps
2026-03-13,81,99,26100,5400,1,2,2026-03-12T23:30:00-05:00,51.25,47,62,-0.125,10400
2026-03-14,None,,,,,,,,,,,7100
"""
CYCLE = "Cycle start time,Cycle end time,Cycle timezone"
CYCLES = f"""{CYCLE},Recovery score %,Resting heart rate (bpm),Heart rate variability (ms),Day Strain,\
Sleep onset,Wake onset,Asleep duration (min),Deep (SWS) duration (min)
2026-03-14 00:00:00,,UTC-04:00,,,,4.5,,,,
2026-03-12 23:15:00,2026-03-14 00:00:00,UTC-04:00,66,54,71,12.5,2026-03-12 23:15:00,2026-03-13 07:00:00,435,90
"""
SLEEPS = f"""{CYCLE},Sleep onset,Wake onset,Asleep duration (min),Nap
2026-03-12 23:15:00,,UTC-04:00,2026-03-13 09:00:00,2026-03-13 10:00:00,50,true
2026-03-12 23:15:00,,UTC-04:00,2026-03-12 23:15:00,2026-03-13 07:00:00,435,false
"""
JOURNAL = f"""{CYCLE},Question text,Answered yes,Notes
2026-03-14 00:40:00,,UTC-04:00,Have any alcoholic drinks?,true,"two, late"
2026-03-12 23:15:00,,UTC-04:00,Have any alcoholic drinks?,false,
,,,Have any alcoholic drinks?,true,
"""
WHOOP_WORKOUTS = f"""{CYCLE},Workout start time,Workout end time,Activity name,\
Energy burned (cal),Average HR (bpm)
2026-03-12 23:15:00,,UTC-04:00,2026-03-13 22:00:00,2026-03-13 22:45:00,Weightlifting,1210,118
"""
FITBIT_SCORE = """sleep_log_entry_id,timestamp,overall_score,deep_sleep_in_minutes,resting_heart_rate
7,2026-03-13T23:40:30Z,77,75,58
"""
ACTIVITIES = """Activity Type,Date,Favorite,Title,Distance,Calories,Time,Avg HR,Total Ascent,Steps
Running,2026-03-13 07:00:00,false,"Park, twice","10.50","1,020","00:47:30","150","100","7,902"
Pool Swim,2026-03-14 18:00:00,false,"Swim","1,500","300","00:30:00","--","--","--"
"""
GARMIN_SLEEP = """Sleep Score 4 Weeks,Score,Resting Heart Rate,Body Battery,HRV Status,\
Quality,Duration,Bedtime,Wake Time
2026-03-15,0,0,0,0,--,--,--,--
2026-03-14,--,--,--,--,--,--,--,--
2026-03-13,80,50,55,45,Good,7h 30min,12:30 AM,8:15 AM
"""
WORKOUTS = """start,kind,minutes,distance_m,avg_hr,ascent_m,calories
2026-03-13 07:00:00,Run,25.5,5012.25,140,0,300
2026-03-13 07:00:00,Yoga,10,,,,
"""
NIGHT = {"sleep_score": 81, "sleep_hours": 7.25, "rem_sleep_hours": 1.5, "resting_hr": 51.25, "hrv": 62}
AT_SEVEN = datetime(2026, 3, 13, 6, tzinfo=UTC)
SAMPLES = {
    "oura": (
        OURA,
        {
            "days": {FRI: NIGHT | {"steps": 10400}, SAT: {"steps": 7100}},
            "factors": {THU: {"bedtime": 23.5}},
            "extras": {FRI: {"sleep_lowest_hr": 47, "skin_temperature_change_c": -0.125}},
        },
    ),
    "cycles": (
        CYCLES,
        {
            "days": {FRI: {"resting_hr": 54, "hrv": 71, "sleep_hours": 7.25, "deep_sleep_hours": 1.5}},
            "factors": {THU: {"bedtime": 23.25}},
            "extras": {FRI: {"recovery_score": 66, "strain": 12.5}, SAT: {"strain": 4.5}},
        },
    ),
    "sleeps": (SLEEPS, {"days": {FRI: {"sleep_hours": 7.25}}, "factors": {THU: {"bedtime": 23.25}}}),
    "journal": (JOURNAL, {"factors": {THU: {"alcoholic_drinks": 0}, FRI: {"alcoholic_drinks": 1}}}),
    "whoop workouts": (
        WHOOP_WORKOUTS,
        {
            "workouts": [
                (
                    datetime(2026, 3, 14, 2, tzinfo=UTC),
                    FRI,
                    "weightlifting",
                    45,
                    {"calories": 1210, "average_hr": 118},
                )
            ]
        },
    ),
    "fitbit": (
        FITBIT_SCORE,
        {"days": {FRI: {"sleep_score": 77, "deep_sleep_hours": 1.25, "resting_hr": 58}}},
    ),
    "activities": (
        ACTIVITIES,
        {
            "workouts": [
                (
                    AT_SEVEN,
                    FRI,
                    "running",
                    47.5,
                    {"distance_km": 16.898, "climb_m": 30.48, "calories": 1020, "average_hr": 150},
                ),
                (
                    datetime(2026, 3, 14, 17, tzinfo=UTC),
                    SAT,
                    "pool_swim",
                    30,
                    {"distance_km": 1.372, "calories": 300},
                ),
            ]
        },
    ),
    "garmin sleep": (
        GARMIN_SLEEP,
        {
            "days": {FRI: {"sleep_score": 80, "resting_hr": 50, "sleep_hours": 7.5}},
            "factors": {THU: {"bedtime": 24.5}},
            "extras": {FRI: {"sleep_body_battery_change": 55, "hrv_weekly_average": 45}},
        },
    ),
    "garmin steps": (
        "Steps\n,Actual,Goal\n2026-03-13,8200,7000\n2026-03-14,900,7000\n2026-03-15,0,7000\n",
        {"days": {FRI: {"steps": 8200}, SAT: {"steps": 900}}},
    ),
    "garmin stress": (",Stress\n2026-03-13,31\n", {"days": {FRI: {"stress": 31}}}),
    "workouts": (
        WORKOUTS,
        {
            "workouts": [
                (
                    AT_SEVEN,
                    FRI,
                    "run",
                    25.5,
                    {"distance_km": 5.01225, "average_hr": 140, "climb_m": 0, "calories": 300},
                ),
                (AT_SEVEN.replace(second=1), FRI, "yoga", 10, {}),
            ]
        },
    ),
}


def figures(app):
    health = app.health
    found = {"days": health.days(EVER), "factors": health.factors(EVER), "extras": health.extras(EVER)}
    found["workouts"] = [
        (it.start, it.day, it.kind, it.minutes, it.figures) for it in health.activities(EVER)
    ]
    return {name: values for name, values in found.items() if values}


def resaved(text, delimiter, cell):
    csv.writer(file := io.StringIO(), delimiter=delimiter).writerows(
        [[cell(each) for each in row] for row in csv.reader(io.StringIO(text))]
    )
    return file.getvalue()


def german(cell):
    cell = re.sub(r"^(\d{4})-(\d\d)-(\d\d)($| \d\d:\d\d)(:00)?$", r"\3.\2.\1\4", cell)
    if re.fullmatch(r"-?[\d,]+(\.\d+)?", cell):
        return cell.translate(str.maketrans(".,", ",."))
    return {"true": "WAHR", "false": "FALSCH", "12:30 AM": "00:30"}.get(cell, cell)


def american(cell):
    if re.fullmatch(r"\d{4}-\d\d-\d\d( [\d:]+)?", cell):
        at = datetime.fromisoformat(cell)
        return f"{at.month}/{at.day}/{at:%Y}" + f" {at:%I:%M:%S %p}" * (" " in cell)
    return re.sub(r"^00:(\d\d:\d\d)$", r"12:\1 AM", cell.upper() if cell in ("true", "false") else cell)


SAVED = {
    "as it came": str.encode,
    "German Excel": lambda text: resaved(text, ";", german).encode("cp1252"),
    "American Excel": lambda text: resaved(text, ",", american).encode("utf-8-sig"),
    "tabs, under a title": lambda text: ("My data\t\t\n\n" + resaved(text, "\t", str) + "\t\t\n").encode(),
}


@pytest.mark.parametrize("way", SAVED)
@pytest.mark.parametrize("sample", SAMPLES)
def test_an_export_gives_its_figures_once_and_can_be_undone(app, saved, sample, way):
    text, expected = SAMPLES[sample]
    path, empty = saved(SAVED[way](text)), data(app)
    app.importer.import_path(path, answers={"distance": "miles"})
    assert figures(app) == expected
    once = stored(app)
    assert "nothing new" in app.importer.import_path(path)
    assert stored(app) == once
    app.importer.undo(1)
    assert data(app) == empty


def test_the_shared_samples(app, test_data):
    app.importer.import_path(test_data / "exports" / "fitbit")
    assert figures(app) == {
        "days": {date(2024, 3, 1): {"resting_hr": 54.01}, date(2024, 3, 2): {"resting_hr": 55.07}}
    }
    app.importer.undo(1)
    app.importer.import_path(folder := test_data / "phia" / "171")
    runs, days = (
        [*csv.DictReader((folder / it).read_text().splitlines())] for it in ("workouts.csv", "days.csv")
    )
    found = app.health.activities(EVER)
    assert len(found) == len(runs)
    metres = sum(float(run["distance_m"] or 0) for run in runs)
    assert sum(it.figures.get("distance_km", 0) for it in found) == pytest.approx(metres / 1000)
    metrics, factors = app.health.days(EVER), app.health.factors(EVER)
    for row in days:
        day = date.fromisoformat(row.pop("date"))
        assert metrics.get(day, {}) | factors.get(day, {}) == {
            name: float(it) for name, it in row.items() if it
        }


def test_a_daily_table_with_one_of_ouras_headings_keeps_its_factors(app, saved):
    app.importer.import_path(saved("date,hrv,Total Sleep Time,wine\n2026-03-13,40,1.210E+03,yes\n"))
    assert app.health.factors(EVER) == {FRI: {"total_sleep_time": 1210, "wine": 1}}


def test_the_report_names_what_was_passed_over(app, saved):
    for name, text in {
        "cycles.csv": CYCLES,
        "sleeps.csv": SLEEPS,
        "journal.csv": JOURNAL,
        "a.pdf": "%PDF",
    }.items():
        path = saved(text, f"whoop/{name}")
    report = app.importer.import_path(path.parent)
    assert "Read a WHOOP export: 3 days (2026-03-12 to 2026-03-14)" in report
    assert "Passed over: 1 row without a date; the column notes; 1 nap; 1 other file (a.pdf)." in report


def test_a_takeout_is_read_from_its_json_too(app, saved):
    stages = {"summary": {"deep": {"minutes": 60}, "light": {"minutes": 240}, "rem": {"minutes": 90}}}
    night = {"dateOfSleep": "2026-03-13", "startTime": "2026-03-12T23:45:00.000", "levels": stages}
    night |= {"endTime": "2026-03-13T07:00:00.000", "minutesAsleep": 390, "minutesAwake": 45}
    nap = night | {
        "startTime": "2026-03-13T15:00:00.000",
        "endTime": "2026-03-13T16:00:00.000",
        "minutesAsleep": 50,
    }
    steps = [{"dateTime": f"03/13/26 {time}:00", "value": "100"} for time in ("10:00", "22:59", "23:00")]
    run = {
        "activityName": "Run",
        "activityTypeId": 9,
        "startTime": "03/13/26 06:00:00",
        "activeDuration": 1_800_000,
    }
    files = {
        "sleep-2026-03-01.json": [night, nap],
        "sleep-2026-03-13.json": [night],
        "steps-2026-03-01.json": steps,
        "calories-2026-03-01.json": steps,
        "exercise-0.json": [run | {"distance": 2, "distanceUnit": "Mile"}],
        "resting_heart_rate-2026-03-01.json": [
            {"dateTime": f"03/{day}/26 00:00:00", "value": {"date": None, "value": value, "error": 0.0}}
            for day, value in ((13, 57.512), (14, 0.0))
        ],
    }
    for name, items in files.items():
        saved(json.dumps(items), f"Takeout/{name}")
    folder = saved(FITBIT_SCORE, "Takeout/sleep_score.csv").parent
    assert "1 nap; 1 other file (calories-2026-03-01.json)" in app.importer.import_path(folder)
    hours = {"sleep_hours": 6.5, "deep_sleep_hours": 1, "light_sleep_hours": 4, "rem_sleep_hours": 1.5}
    assert figures(app) == {
        "days": {
            FRI: hours | {"awake_hours": 0.75, "sleep_score": 77, "resting_hr": 57.51, "steps": 200},
            SAT: {"steps": 100},
        },
        "factors": {THU: {"bedtime": 23.75}},
        "workouts": [(AT_SEVEN, FRI, "run", 30, {"distance_km": 3.219})],
    }
    assert "nothing new" in app.importer.import_path(folder)


@pytest.mark.parametrize(
    ("times", "minutes"),
    [(("47:30", "1:02:00"), [47.5, 62]), (("47:30", "9:30"), [47.5, 9.5]), (("0:47", "1:02"), [47, 62])],
)
def test_a_workouts_time_may_lack_its_hours_or_its_seconds(app, saved, times, minutes):
    text = ACTIVITIES.replace("00:47:30", times[0]).replace("00:30:00", times[1]).replace("1,500", "100")
    app.importer.import_path(saved(text), answers={"distance": "km"})
    found = [(it.minutes, it.figures["distance_km"]) for it in app.health.activities(EVER)]
    assert found == [*zip(minutes, (10.5, 0.1), strict=True)]


def test_a_workout_abroad_that_another_source_has_is_listed_once(app, saved):
    start = datetime(2026, 3, 13, 12, tzinfo=UTC)
    run = Activity(start, start + timedelta(minutes=50), "Run", "running", FRI, {"distance_km": 10.503})
    app.health.store(Origin.GARMIN, Readings(activities=[run]))
    app.importer.import_path(saved(ACTIVITIES), answers={"distance": "km"})
    assert [it.name for it in app.health.activities(EVER)] == ["Run", "Swim"]


def test_a_sleep_by_day_starts_on_its_own_date(app, saved):
    app.importer.import_path(saved(GARMIN_SLEEP.replace("12:30 AM,8:15 AM", "1:00 PM,8:45 PM")))
    assert app.health.factors(EVER) == {THU: {"bedtime": 37}}


def test_an_older_export_does_not_cut_its_last_day_short(app, saved):
    for steps in ("7100", "300"):
        app.importer.import_path(saved(OURA.replace("7100", steps)))
    assert app.health.days(EVER)[SAT] == {"steps": 7100}


def test_exports_in_other_languages(app, saved):
    saved(
        "Startzeit des Zyklus,Ruheherzfrequenz (Schläge pro Minute),Herzfrequenzvariabilität (ms),"
        "Beginn des Aufwachens,Dauer des REM-Schlafs (Min.)\n"
        "2026-03-12 23:15:00,54,71,2026-03-13 07:00:00,90\n",
        "both/physiologische_zyklen.csv",
    )
    spanish = 'Tipo de actividad,Fecha,Distancia,Tiempo\nCarrera,2026-03-13 07:00:00,"6,50",00:36:00\n'
    app.importer.import_path(saved(spanish, "both/Activities.csv").parent, answers={"distance": "km"})
    assert figures(app) == {
        "days": {FRI: {"resting_hr": 54, "hrv": 71, "rem_sleep_hours": 1.5}},
        "workouts": [(AT_SEVEN, FRI, "carrera", 36, {"distance_km": 6.5})],
    }


def test_without_an_answer_the_rest_is_imported_and_the_option_is_named(app, saved):
    assert "--answer 'distance=km|miles'" in app.importer.import_path(saved(ACTIVITIES))
    assert [it.figures for it in app.health.activities(EVER)] == [
        {"calories": 1020, "average_hr": 150},
        {"calories": 300},
    ]
    with pytest.raises(DaywardError, match="must be one of: km, miles"):
        app.importer.import_path(saved(ACTIVITIES), answers={"distance": "furlongs"})


@pytest.mark.parametrize(
    ("text", "answers", "days"),
    [
        (",Actual,Goal\n03/04/2026,8200,7000\n", {"dates": "month first"}, [date(2026, 3, 4)]),
        (
            "Date,Overnight HRV,Baseline,7d Avg\nJan 2,42ms,35ms - 51ms,40ms\n"
            "Jan 1,41ms,--,--\nDec 31,44ms,--,--\n",
            {"year": "2026"},
            [date(2025, 12, 31), date(2026, 1, 1), date(2026, 1, 2)],
        ),
    ],
)
def test_dates_that_can_be_read_two_ways_are_asked_about(app, saved, text, answers, days):
    assert f"--answer '{next(iter(answers))}=" in app.importer.import_path(saved(text))
    assert figures(app) == {}
    app.importer.import_path(saved(text), answers=answers)
    assert list(app.health.days(EVER)) == days


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (",Actual,Goal\n2026-03-06,58200,49000\n2026-03-13,61000,49000\n", "weeks or months"),
        ("Date,Avg Duration,Avg Bedtime,Avg Wake Time\nAug 7-13,7h 5min,12:13 AM,7:23 AM\n", "weekly means"),
        (OURA.replace("10400", "many"), "line 2: steps 'many' is not a number"),
        (WORKOUTS.replace("2026-03-13 07:00:00,Run", "soon 1,Run"), "line 2: start 'soon 1' is not a date"),
        (WORKOUTS.replace("Yoga", "Läufe").encode("cp1252"), "line 3: not UTF-8"),
        ("Sport,Date,Steps\nRun,2026-03-12 07:00,4800\nRun,2026-03-13 08:10,3100\n", "single activities"),
        (OURA.encode("utf-16"), "not UTF-8"),
        ("Date,Sleep Analysis [Asleep] (hr),Step Count (count)\n2026-03-13,7.5,8000\n", "Choose JSON"),
    ],
)
def test_a_table_that_is_not_understood_stores_nothing(app, saved, text, message):
    before = stored(app)
    with pytest.raises(DaywardError, match=message):
        app.importer.import_path(saved(text))
    assert stored(app) == before


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        (["31:30,5.2 km,100 ft", "1:02:00,800 m,"], [(31.5, 5.2, 30.48), (62, 0.8, None)]),
        (['31:30,"5,200",', '45:00,"10,500",'], [(31.5, 5.2, None), (45, 10.5, None)]),
        (["0:45,5.200,", "1:30,10.500,"], [(45, 5.2, None), (90, 10.5, None)]),
        (["90 sec,500 yards,", "1800 sec,5 kilometers,"], [(1.5, 0.4572, None), (30, 5, None)]),
        (["45 min,3 mi,", "1:30,10k,"], [(45, 4.82803, None), (90, 10, None)]),
    ],
)
def test_workouts_as_a_runner_types_them(app, saved, rows, expected):
    lines = "".join(f"2026-03-0{day} 07:00,Run,{row}\n" for day, row in enumerate(rows, 1))
    app.importer.import_path(saved(f"start,kind,minutes,distance_m,ascent_m\n{lines}"))
    found = [(minutes, it["distance_km"], it.get("climb_m")) for *_, minutes, it in figures(app)["workouts"]]
    assert found == expected


@pytest.mark.parametrize("cells", ["2 Std,5000,150 bpm", "30,5 км,150 bpm"])
def test_a_unit_that_is_not_known_is_not_taken_for_the_columns(app, saved, cells):
    with pytest.raises(DaywardError, match=r"line 2: (minutes|distance_m) .* is not a number"):
        app.importer.import_path(saved(f"start,kind,minutes,distance_m,avg_hr\n2026-03-01,Run,{cells}\n"))


def test_workouts_with_only_a_date_are_not_late_and_replace_only_their_kind(app, saved):
    def after(*rows):
        app.importer.import_path(saved("\n".join(["start,kind,minutes", *(f"{FRI},{row}" for row in rows)])))
        return [(kind, minutes) for _, _, kind, minutes, _ in figures(app)["workouts"]]

    assert after("Walk,20", "Walk,20", "Swim,30") == [("walk", 20), ("walk", 20), ("swim", 30)]
    assert after("Yoga,45", "Swim,35") == [("walk", 20), ("walk", 20), ("swim", 35), ("yoga", 45)]
    assert after("Swim,35", "Walk,20", "Walk,20") == after("Yoga,45")
    assert app.factors.table(Period(FRI, FRI))[FRI].keys() == {"workout", "walk", "swim", "yoga"}


def test_a_spreadsheets_unicode_text_gets_advice(app, saved):
    with pytest.raises(DaywardError, match="save it as 'CSV UTF-8'"):
        app.importer.import_path(saved(resaved(OURA, "\t", str).encode("utf-16"), "oura.txt"))


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=150, deadline=None)
@given(st.sampled_from(list(SAMPLES)), st.integers(0, 400), st.text('0123456789.,:;-+e"h\n', max_size=6))
def test_any_slip_gives_a_report_or_a_message(app, saved, sample, place, slip):
    header, _, rows = SAMPLES[sample][0].partition("\n")
    place %= len(rows)
    try:
        assert app.importer.import_path(saved(f"{header}\n{rows[:place]}{slip}{rows[place + 1 :]}"))
    except DaywardError as error:
        assert "\n" not in str(error)
