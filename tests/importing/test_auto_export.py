"""Health Auto Export. The shapes are those that open-source receivers of its files read."""

import json

import pytest

from services.core import DaywardError
from tests.importing.support import EVER, data, stored
from tests.importing.test_watch_exports import FRI, THU


def at(clock, day=13):
    return f"2026-03-{day} {clock}:00 -0500"


def series(name, *points, units="count"):
    listed = [it if isinstance(it, dict) else {"date": it[0], "qty": it[1]} for it in points]
    return {"data": listed, "name": name, "units": units}


def export(*metrics, **more):
    return json.dumps({"data": {"metrics": metrics, **more}})


NIGHT = {"date": at("00:00"), "sleepStart": at("23:30", 12), "sleepEnd": at("07:00"), "inBed": 8}
STAGES = {"core": 4, "deep": 1, "rem": 2, "awake": 0.5}
SPANS = [
    {"startDate": at(*start), "endDate": at(end), "value": value, "source": "Watch", "qty": 1}
    for start, end, value in [
        (("22:00", 12), "08:00", "In Bed"),
        (("23:30", 12), "03:30", "Core"),
        (("03:30",), "04:30", "Deep"),
        (("04:30",), "05:00", "Awake"),
        (("05:00",), "07:00", "REM"),
    ]
]


@pytest.mark.parametrize(
    "sleep",
    [[NIGHT | STAGES | it] for it in ({"totalSleep": 7, "asleep": 0}, {"asleep": 0}, {"asleep": 7})]
    + [SPANS],
)
def test_each_version_gives_the_same_day_once_and_can_be_undone(app, saved, sleep):
    run = {"name": "Outdoor Run", "start": "2026-03-13 9:00:00\u202fPM -0500", "end": at("21:30")}
    run |= {"distance": {"qty": 3, "units": "mi"}, "activeEnergy": [{"qty": 418.4, "units": "kJ"}] * 2}
    run |= {"elevation": {"ascent": 100, "units": "ft"}, "heartRate": {"avg": {"qty": 150}}}
    text = export(
        series("heart_rate_variability", (at("02:00"), 50), (at("05:00"), 60), (at("15:00"), 20)),
        series("sleep_analysis", *sleep, units="hr"),
        series("step_count", (at("09:00"), 4000.4), (at("23:00"), 1000.4)),
        series("resting_heart_rate", (at("00:00"), 52)),
        series("weight_body_mass", (at("08:00"), 160), units="lb"),
        series("caffeine", (at("08:00"), 80), (at("14:00"), 40), units="mg"),
        series("handwashing", (at("08:00"), 20)),
        workouts=[run],
        stateOfMind=[{"valence": 0.5}],
    )
    path, empty = saved(text, "a.json"), data(app)
    assert "2 other kinds of data (handwashing, stateOfMind)" in app.importer.import_path(path)
    stages = {"light_sleep_hours": 4, "deep_sleep_hours": 1, "rem_sleep_hours": 2, "awake_hours": 0.5}
    assert app.health.days(EVER) == {
        FRI: {"sleep_hours": 7, "hrv_sdnn": 55, "steps": 5001, "resting_hr": 52} | stages
    }
    assert app.health.factors(EVER) == {THU: {"bedtime": 23.5}, FRI: {"caffeine_mg": 120}}
    assert app.health.extras(EVER) == {FRI: {"weight_kg": 72.57}}
    [found] = app.health.activities(EVER)
    figures = {"distance_km": 4.83, "calories": 200, "climb_m": 30.48, "average_hr": 150}
    assert (found.kind, found.day, found.minutes, found.figures) == ("running", FRI, 30, figures)
    once = stored(app)
    assert "nothing new" in app.importer.import_path(path)
    assert stored(app) == once
    app.importer.undo(1)
    assert data(app) == empty


def test_part_of_a_day_does_not_replace_the_whole_and_a_days_hrv_is_not_compared_with_a_nights(app, saved):
    app.importer.import_path(saved(export(series("heart_rate_variability", (at("03:00", 12), 70)))))
    for steps in (9000, 300):
        text = export(
            series("step_count", ("2026-03-13", steps)), series("heart_rate_variability", (at("00:00"), 40))
        )
        app.importer.import_path(saved(text))
    assert app.health.days(EVER)[THU] == {"hrv_sdnn": 70}
    assert app.health.days_of_latest_watch(EVER) == {FRI: {"steps": 9000, "hrv_sdnn": 40}}


def test_an_empty_file_is_no_fault_but_a_damaged_one_is(app, saved):
    assert "nothing new" in app.importer.import_path(saved(export()))
    for text in (
        export(series("step_count", (at("09:00"), 1)))[:-9],
        export(series("step_count", ("soon", 1))),
    ):
        with pytest.raises(DaywardError, match="cut short, or not as it was exported"):
            app.importer.import_path(saved(text))
