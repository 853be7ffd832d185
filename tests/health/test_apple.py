"""Apple Health's records from several devices, abroad, and lying on top of each other."""

from datetime import date

import pytest

from tests.importing.support import EVER
from tests.support.in_process import Owner

SECOND, THIRD = date(2026, 11, 2), date(2026, 11, 3)


@pytest.fixture
def read(tmp_path, driven_time):
    app = Owner(tmp_path, driven_time).app

    def read(*records):
        path = tmp_path / "export.xml"
        path.write_text(
            f'<HealthData><ExportDate value="2026-12-01 12:00:00 +0100"/>{"".join(records)}</HealthData>'
        )
        app.importer.import_path(path)
        return app.health

    return read


def times(start, end):
    return f'startDate="2026-11-0{start}:00 +0100" endDate="2026-11-0{end}:00 +0100"'


def zone(name):
    return f'<MetadataEntry key="HKTimeZone" value="{name}"/>' * bool(name)


def record(kind, source, start, end, value, place=""):
    fields = f'type="{kind}" sourceName="{source}" {times(start, end)} value="{value}"'
    return f"<Record {fields}>{zone(place)}</Record>"


def steps(source, start, end, count):
    return record("HKQuantityTypeIdentifierStepCount", source, f"2 {start}", f"2 {end}", count)


def sleep(start, end, stage="AsleepCore", source="Watch", place=""):
    kind = "HKCategoryTypeIdentifierSleepAnalysis"
    return record(kind, source, start, end, f"HKCategoryValueSleepAnalysis{stage}", place)


@pytest.mark.parametrize(
    ("others", "total"),
    [
        ([steps("iPhone", "18:00", "19:00", 6000)], 11_000),
        ([steps("iPhone", "08:00", "09:00", 5300)], 5000),
        ([steps("iPhone", "08:30", "09:30", 4000)], 7000),
        ([steps("Watch", "08:00", "09:00", 5000)], 5000),
        ([steps("iPhone", "18:00", "19:00", 600), steps("Ring", "18:00", "19:00", 500)], 5600),
        ([steps("iPhone", "18:00", "19:00", 1000), steps("App", "00:00", "23:59", 6500)], 6500),
        ([steps("App", "00:00", "23:59", 3000)], 5000),
        ([steps("By hand", "12:00", "12:00", 300)], 5300),
    ],
)
def test_each_moments_steps_count_once(read, others, total):
    assert read(steps("Watch", "08:00", "09:00", 5000), *others).days(EVER) == {SECOND: {"steps": total}}


@pytest.mark.parametrize(
    ("spans", "hours", "bedtime"),
    [
        ([sleep("2 15:00", "2 22:30", place="Asia/Tokyo")], 7.5, 23),
        ([sleep("3 08:00", "3 16:00", place="America/Los_Angeles")], 8, 23),
        ([sleep("2 23:00", "3 07:00", place="Nowhere/Known")], 8, 23),
        (
            [sleep("2 23:00", "3 02:30"), sleep("3 02:30", "3 04:45", "Awake"), sleep("3 04:45", "3 08:00")],
            6.75,
            23,
        ),
        ([sleep("2 21:30", "2 23:30"), sleep("3 03:00", "3 07:00")], 6, 21.5),
        (
            [sleep("2 23:00", "3 06:00"), sleep("3 06:00", "3 08:30", "Awake"), sleep("3 08:30", "3 09:30")],
            8,
            23,
        ),
        ([sleep("2 23:00", "3 03:00"), sleep("3 03:00", "3 07:00", "AsleepUnspecified", "App")], 8, 23),
        ([sleep("2 19:00", "2 20:00"), sleep("2 23:00", "3 07:00"), sleep("3 11:00", "3 12:00")], 8, 23),
    ],
)
def test_a_night_is_whole_and_on_the_clock_of_its_place(read, spans, hours, bedtime):
    health = read(*spans)
    assert {day: figures["sleep_hours"] for day, figures in health.days(EVER).items()} == {THIRD: hours}
    assert health.factors(EVER) == {SECOND: {"bedtime": bedtime}}


@pytest.mark.parametrize(("whole", "light"), [("AsleepCore", 4), ("AsleepUnspecified", 0)])
def test_stages_inside_a_span_of_the_whole_night_count(read, whole, light):
    health = read(
        sleep("2 23:00", "3 07:00", whole),
        sleep("2 23:00", "3 00:30", "AsleepDeep"),
        sleep("3 03:00", "3 03:30", "Awake"),
        sleep("3 05:00", "3 07:00", "AsleepREM"),
        record("HKQuantityTypeIdentifierHeartRateVariabilityRMSSD", "Watch", "3 02:00", "3 02:05", 44),
        record("HKQuantityTypeIdentifierHeartRateVariabilityRMSSD", "Watch", "3 15:00", "3 15:05", 20),
    )
    stages = {"deep_sleep_hours": 1.5, "rem_sleep_hours": 2, "light_sleep_hours": light, "awake_hours": 0.5}
    assert health.days(EVER) == {THIRD: {"sleep_hours": 7.5, "hrv": 44} | stages}


def test_a_workout_abroad_has_the_date_of_its_place(read):
    kind = 'workoutActivityType="HKWorkoutActivityTypeRunning"'
    health = read(f"<Workout {kind} {times('2 22:00', '2 23:00')}>{zone('Asia/Tokyo')}</Workout>")
    assert [workout.day for workout in health.activities(EVER)] == [THIRD]
