import json
import zipfile
from datetime import UTC, date, datetime, timedelta

import pytest

from services.core import DaywardError, Period
from services.health.imports import apple_health, garmin_export
from services.importing import upload
from tests.importing.support import stored
from tests.support.in_process import Owner

EVER = Period(date(2000, 1, 1), date(2030, 1, 1))
ALWAYS = datetime(2016, 1, 1, tzinfo=UTC), datetime(2027, 1, 1, tzinfo=UTC)
FRIDAY, SATURDAY = date(2026, 3, 13), date(2026, 3, 14)


@pytest.fixture
def app(tmp_path, driven_time):
    return Owner(tmp_path, driven_time).app


@pytest.fixture(params=["zip", "folder"])
def bundle(request, tmp_path):
    """Saves files as a zip under a name that tells nothing, or as a folder."""

    def save(files):
        path = tmp_path / "download"
        files = files | {"__MACOSX/._days.csv": "\0", ".DS_Store": "\0"}
        if request.param == "zip":
            with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
                for name, text in files.items():
                    archive.writestr(name, text)
        else:
            for name, text in files.items():
                (path / name).parent.mkdir(parents=True, exist_ok=True)
                (path / name).write_text(text)
        return path

    return save


def import_twice(app, path):
    report = app.importer.import_path(path)
    before = stored(app)
    assert "nothing new" in app.importer.import_path(path)
    assert stored(app) == before
    return report


def totals(day, steps, **more):
    return {
        "calendarDate": str(day),
        "wellnessStartTimeGmt": f"{day - timedelta(days=1)}T23:00:00.0",
        "durationInMilliseconds": 86_400_000,
        "totalSteps": steps,
        "restingHeartRate": 60,
        "currentDayRestingHeartRate": 51,
        "allDayStress": {
            "aggregatorList": [
                {"type": "AWAKE", "averageStressLevel": 40},
                {"type": "TOTAL", "averageStressLevel": 28, "restDuration": 50_000, "lowDuration": None},
            ]
        },
        "bodyBattery": {"bodyBatteryStatList": [{"bodyBatteryStatType": "HIGHEST", "statsValue": 77}]},
    } | more


GARMIN = {
    "DI_CONNECT/DI-Connect-Aggregator/UDSFile_1.json": [
        totals(FRIDAY, 100),
        {"hydration": {"calendarDate": str(FRIDAY), "valueInML": 500}},
    ],
    "DI_CONNECT/DI-Connect-Aggregator/UDSFile_2.json": [
        totals(FRIDAY, 8000),
        totals(SATURDAY, 300, durationInMilliseconds=30_000_000),
    ],
    "DI_CONNECT/DI-Connect-Wellness/1_sleepData.json": [
        {"retro": False},
        {
            "calendarDate": str(SATURDAY),
            "sleepStartTimestampGMT": "2026-03-13T23:40:00.0",
            "sleepEndTimestampGMT": "2026-03-14T07:00:00.0",
            "deepSleepSeconds": 3600,
            "lightSleepSeconds": 16_200,
            "remSleepSeconds": 5400,
            "awakeSleepSeconds": 1200,
            "sleepScores": {"overallScore": 71},
        },
    ],
    "DI_CONNECT/DI-Connect-Wellness/1_healthStatusData.json": [
        {
            "calendarDate": str(SATURDAY),
            "metrics": [{"type": "HR", "value": 50}, {"type": "HRV", "value": 39}],
        }
    ],
    "DI_CONNECT/DI-Connect-Fitness/me_0_summarizedActivities.json": [
        {
            "summarizedActivitiesExport": [
                {
                    "name": "Bieg po Łodzi",
                    "activityType": "running",
                    "startTimeGmt": 1773421200000.0,
                    "duration": 1_800_000.0,
                    "distance": 500_000.0,
                    "calories": 1676,
                }
            ]
        }
    ],
    "DI_CONNECT/DI-Connect-User/user_profile.json": {"birthDate": "1990-01-01"},
}


def test_garmins_account_export(app, bundle):
    files = {name: json.dumps(rows) for name, rows in GARMIN.items()} | {
        "other/log.csv": "date,x\n2026-01-01,1"
    }
    report = import_twice(app, bundle(files))
    assert report.startswith("Read a Garmin account export: 2 days (2026-03-13 to 2026-03-14), 1 activity,")
    days = app.health.days(EVER)
    assert days[FRIDAY] == {"steps": 8000, "resting_hr": 51, "stress": 28, "body_battery": 77}
    assert [days[SATURDAY][name] for name in ("sleep_hours", "sleep_score", "hrv")] == [7, 71, 39]
    assert app.health.partial_days(EVER)[SATURDAY]["steps"] == 300
    assert app.health.factors(EVER) == {FRIDAY: {"bedtime": 24.667, "time_zone_shift": 0}}
    [run] = app.health.activities(EVER)
    assert (run.name, run.day, run.minutes) == ("Bieg po Łodzi", FRIDAY, 30)
    assert run.figures == {"distance_km": 5, "calories": 400}


def test_an_older_export_does_not_cut_a_whole_day_short(app, bundle):
    for day in (totals(FRIDAY, 8000), totals(FRIDAY, 300, durationInMilliseconds=30_000_000)):
        app.importer.import_path(bundle({"UDSFile_1.json": json.dumps([day])}))
    assert app.health.days(EVER)[FRIDAY]["steps"] == 8000


def grafana_files():
    midnight = datetime(2026, 3, 12, 23, tzinfo=UTC)
    moments = (midnight + timedelta(minutes=minute) for minute in range(-13 * 60, 24 * 60, 3))
    return {
        "DailyStats.csv": "measurement,time,Device,restingHeartRate,totalSteps\n"
        "DailyStats,2026-03-12T23:00:00Z,Old,52.0,3000\nDailyStats,2026-03-12T23:00:00Z,New,,8000.0\n",
        "SleepSummary.csv": "measurement,time,avgOvernightHrv,sleepTimeSeconds\n"
        "SleepSummary,2026-03-13T05:30:00Z,44.0,27000\n",
        "StressIntraday.csv": "measurement,time,stressLevel\n"
        + "".join(f"StressIntraday,{moment:%FT%TZ},{-1 if moment.hour == 3 else 30}\n" for moment in moments),
        "hr.txt": "Time; Heart Rate; Measurement\n2026-03-13T10:00:00Z; 61; HeartRateIntraday\n \n",
        "LifestyleJournal.csv": "measurement,time,behavior,status,value\n"
        "LifestyleJournal,2026-03-13T00:00:00Z,Alcohol,1,2.0\n",
        "ActivitySummary.csv": "measurement,time,ActivityID,activityName,activityType,elapsedDuration\n"
        'ActivitySummary,2026-03-13T17:00:00Z,7,"Run, easy",running,1800\n'
        "ActivitySummary,2026-03-13T17:30:00Z,7,END,No Activity,\n",
        "ActivityGPS.csv": "measurement,time,Latitude\nActivityGPS,2026-03-13T17:00:00Z,52.2\n",
    }


def test_garmin_grafanas_export(app, bundle):
    import_twice(app, bundle(grafana_files()))
    assert app.health.days(EVER) == {
        FRIDAY: {"steps": 8000, "resting_hr": 52, "stress": 30, "hrv": 44, "sleep_hours": 7.5}
    }
    assert app.health.factors(EVER) == {date(2026, 3, 12): {"bedtime": 23}, FRIDAY: {"alcohol": 2}}
    assert app.health.samples("heart_rate", *ALWAYS) == [(datetime(2026, 3, 13, 10, tzinfo=UTC), 61)]
    assert [(it.name, it.minutes) for it in app.health.activities(EVER)] == [("Run, easy", 30)]


def test_the_bulk_importers_nights_have_a_length_and_its_weekly_mean_is_no_resting_rate(app, bundle):
    files = {
        "SleepSummary.csv": "measurement,time,Device,deepSleepSeconds,lightSleepSeconds,remSleepSeconds\n"
        "SleepSummary,2026-03-13T05:30:00Z,host,5400,16200,5400\n",
        "DailyStats.csv": "measurement,time,Device,restingHeartRate,totalSteps\n"
        "DailyStats,2026-03-11T23:00:00Z,host,60,7000\nDailyStats,2026-03-11T23:00:00Z,Fenix,49,6000\n"
        "DailyStats,2026-03-12T23:00:00Z,host,60,8000\nDailyStats,2026-03-13T23:00:00Z,host,60,1\n",
        "UDSFile_1.json": json.dumps([totals(FRIDAY, 8000)]),
    }
    import_twice(app, bundle(files))
    days = app.health.days(EVER)
    assert (days[FRIDAY]["sleep_hours"], days[FRIDAY]["resting_hr"]) == (7.5, 51)
    assert days[date(2026, 3, 12)]["resting_hr"] == 49
    assert app.health.extras(EVER)[FRIDAY]["resting_hr_weekly_average"] == 60


def record(kind, source, start, end, value, unit=""):
    prefix = "HKCategoryTypeIdentifier" if kind == "SleepAnalysis" else "HKQuantityTypeIdentifier"
    value = f"HKCategoryValueSleepAnalysis{value}" if kind == "SleepAnalysis" else value
    return (
        f'<Record type="{prefix}{kind}" sourceName="{source}" unit="{unit}" value="{value}"'
        f' startDate="2026-03-{start}:00 +0200" endDate="2026-03-{end}:00 +0200"/>\n'
    )


# Exported in summer, so these March times are written an hour ahead of Warsaw's clocks.
APPLE = "".join(
    [
        '<?xml version="1.0" encoding="UTF-8"?>\n<!DOCTYPE HealthData [\n<!ATTLIST Faulty\n]>\n',
        '<HealthData locale="pl_PL">\n<ExportDate value="2026-07-01 10:00:00 +0200"/>\n',
        record("StepCount", "Phone", "13 10:00", "13 11:00", 5000),
        record("StepCount", "Wat\vch", "13 10:00", "13 11:00", 5200),
        record("StepCount", "Wat\vch", "14 00:30", "14 00:40", 800),
        record("SleepAnalysis", "Phone", "14 00:00", "14 10:00", "InBed"),
        record("SleepAnalysis", "App", "14 01:00", "14 09:00", "AsleepUnspecified"),
        record("SleepAnalysis", "Watch", "14 01:40", "14 05:40", "AsleepCore"),
        record("SleepAnalysis", "Watch", "14 01:40", "14 05:40", "AsleepCore"),
        record("SleepAnalysis", "Watch", "14 05:40", "14 06:10", "Awake"),
        record("SleepAnalysis", "Watch", "14 06:10", "14 08:10", "AsleepREM"),
        record("SleepAnalysis", "Watch", "15 15:00", "15 16:00", "AsleepCore"),
        record("HeartRateVariabilitySDNN", "Watch", "14 03:00", "14 03:01", 50),
        record("HeartRateVariabilitySDNN", "Watch", "14 07:00", "14 07:01", 60),
        record("HeartRateVariabilitySDNN", "Watch", "14 15:00", "14 15:01", 20),
        record("RestingHeartRate", "Watch", "14 00:58", "14 23:00", 55),
        record("HeartRate", "Watch", "14 12:00", "14 12:00", 71.5),
        record("BodyMass", "Scale", "14 09:00", "14 09:00", 160, "lb"),
        '<Workout workoutActivityType="HKWorkoutActivityTypeTraditionalStrengthTraining"'
        ' startDate="2026-03-14 18:00:00 +0200" endDate="2026-03-14 18:45:00 +0200">'
        '<WorkoutStatistics type="HKQuantityTypeIdentifierActiveEnergyBurned" sum="836.8" unit="kJ"/>'
        "</Workout>\n</HealthData>\n",
    ]
)


def test_apple_health_takes_one_source_and_keeps_sdnn_apart(app, bundle, monkeypatch):
    monkeypatch.setattr(apple_health, "_CHUNK_BYTES", 300)
    import_twice(
        app, bundle({"apple_health_export/eksport.xml": APPLE, "export_cda.xml": "<ClinicalDocument/>"})
    )
    stages = {"light_sleep_hours": 4, "rem_sleep_hours": 2, "deep_sleep_hours": 0, "awake_hours": 0.5}
    assert app.health.days(EVER) == {
        FRIDAY: {"steps": 6000},
        SATURDAY: {"sleep_hours": 6, "hrv_sdnn": 55, "resting_hr": 55} | stages,
    }
    assert app.health.factors(EVER) == {FRIDAY: {"bedtime": 24.667}}
    assert app.health.extras(EVER) == {SATURDAY: {"weight_kg": 72.57}}
    assert app.health.samples("heart_rate", *ALWAYS) == [(datetime(2026, 3, 14, 10, tzinfo=UTC), 71.5)]
    [workout] = app.health.activities(EVER)
    assert (workout.kind, workout.minutes, workout.figures) == (
        "traditional_strength_training",
        45,
        {"calories": 200},
    )


def test_public_apple_exports(app, test_data):
    for name in ("tdda", "dogsheep"):
        import_twice(app, test_data / "apple-health" / name / "export.xml")
    assert app.health.days(EVER) == {date(2014, 9, 13): {"steps": 2517}}
    assert [(it.kind, it.day, it.figures) for it in app.health.activities(EVER)] == [
        ("other", date(2016, 4, 2), {"calories": 139.32}),
        ("running", date(2016, 11, 14), {"distance_km": 0.8, "calories": 48.74}),
    ]


def test_a_daily_table_is_found_beside_other_files(app, bundle):
    app.importer.import_path(
        bundle({"days.csv": "Date;HRV\n13.03.2026;44,5\n", "README.txt": "Updated daily"})
    )
    assert app.health.days(EVER) == {FRIDAY: {"hrv": 44.5}}


@pytest.mark.parametrize(
    ("files", "says"),
    [
        ({"photo.jpg": "\0\1\2"}, "nothing that I can import. I read: an Apple Health export;"),
        ({"a.csv": "date,hrv\n", "b.csv": "date,hrv\n"}, "such as a.csv and b.csv. Import one at a time"),
        ({"export.xml": APPLE[:900]}, "export.xml is cut short"),
        (
            {"export.xml": '<!DOCTYPE HealthData [<!ENTITY a "b">]><HealthData>&a;</HealthData>'},
            "not as it was",
        ),
        ({"export.xml": "<HealthData/>"}, "holds no sleep, heart, step or activity data"),
        ({"UDSFile_1.json": '[{"calendarDate": "2026-03-13", "totalSt'}, "UDSFile_1.json is cut short"),
        ({"UDSFile_1.json": '[{"calendarDate": "2026-03-13", "totalSteps": "many"}]'}, "not as it was"),
        ({"x.csv": "measurement,time,totalSteps\nDailyStats,13.03.2026,1\n"}, "line 2: time '13.03.2026'"),
        ({"x.csv": "measurement,time,totalSteps\nTotal,,1\n"}, "line 2: time ''"),
        (
            {"UDSFile_1.json": json.dumps([totals(FRIDAY, 1, currentDayRestingHeartRate="low")])},
            "not as it was",
        ),
    ],
)
def test_what_cannot_be_read_is_named_and_no_day_is_stored(app, bundle, files, says):
    with pytest.raises(DaywardError, match=says):
        app.importer.import_path(bundle(files))
    assert app.health.days(EVER) == {}


@pytest.mark.parametrize(
    ("module", "limit", "says"),
    [
        (upload, "MAX_BYTES", "holds over"),
        (upload, "MAX_FILES", "holds over"),
        (garmin_export, "MAX_BYTES", "limit"),
    ],
)
def test_limits_count_what_is_unpacked(app, bundle, monkeypatch, module, limit, says):
    path = bundle({"UDSFile_1.json": f"[{' ' * 10**6}]", "UDSFile_2.json": "[]"})
    monkeypatch.setattr(module, limit, 1 if limit == "MAX_FILES" else 10**5)
    with pytest.raises(DaywardError, match=says):
        app.importer.import_path(path)


def test_a_missing_file_and_half_a_zip_are_explained(app, tmp_path):
    path = tmp_path / "export.zip"
    with pytest.raises(DaywardError, match="cannot be read: No such file"):
        app.importer.import_path(path)
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("export.xml", APPLE)
    path.write_bytes(path.read_bytes()[:500])
    with pytest.raises(DaywardError, match="incomplete zip"):
        app.importer.import_path(path)
