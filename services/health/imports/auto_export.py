"""The JSON of the iPhone app Health Auto Export: Apple Health's data, raw or summed by hour or day."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from datetime import date, datetime, time, timedelta
from statistics import fmean
from typing import NamedTuple

from services.core import Clock, DaywardError, Period, counted
from services.health.apple import UNITS, AppleData
from services.health.apple_sleep import AWAKE, STAGES, UNSTAGED, SleepSpan
from services.health.history import HealthHistory, Origin
from services.health.imports.storing import HEALTH_TABLES, HealthImport
from services.health.readings import EVER, Activity, Readings, is_nap, plain_name
from services.importing.dates import time_of_day, utc_offset
from services.importing.format import Format, ImportRun
from services.importing.json_stream import Json, json_items, opening
from services.importing.records import tidy_cell
from services.importing.table import Shape
from services.importing.upload import Member, parsing

TITLE = "a Health Auto Export file"
MAX_BYTES, MAX_SERIES_BYTES = 2 * 10**9, 100 * 10**6
MAX_NAMED_SERIES = 6


class DailyQuantity(NamedTuple):
    name: str
    combine: Callable[[list[float]], float] = sum
    is_habit: bool = False


FIGURES = {
    "weight_body_mass": DailyQuantity("weight_kg", lambda values: values[0]),
    "vo2_max": DailyQuantity("vo2_max", fmean),
    "body_fat_percentage": DailyQuantity("body_fat_percent", fmean),
    "respiratory_rate": DailyQuantity("breathing_rate", fmean),
    "blood_oxygen_saturation": DailyQuantity("spo2", fmean),
    "active_energy": DailyQuantity("active_kcal"),
    "basal_energy_burned": DailyQuantity("resting_kcal"),
    "walking_running_distance": DailyQuantity("distance_km"),
    "flights_climbed": DailyQuantity("floors"),
    "apple_exercise_time": DailyQuantity("exercise_minutes"),
    "time_in_daylight": DailyQuantity("daylight_minutes", is_habit=True),
    "mindful_minutes": DailyQuantity("mindful_minutes", is_habit=True),
    "caffeine": DailyQuantity("caffeine_mg", is_habit=True),
    "alcohol_consumption": DailyQuantity("alcoholic_drinks", is_habit=True),
}
_VARIABILITY = {"heart_rate_variability": "hrv_sdnn", "heart_rate_variability_rmssd": "hrv"}
_STAGES = {"deep": "AsleepDeep", "core": "AsleepCore", "rem": "AsleepREM"}
_SPANS = _STAGES | {"awake": AWAKE, "": UNSTAGED, "unspecified": UNSTAGED, "in_bed": None, "inbed": None}
_OTHER_LISTS = "stateOfMind|symptoms|medications|cycleTracking|ecg|heartRateNotifications"
_START = re.compile(rb'\{\s*"data"\s*:\s*\{\s*"(?:metrics|workouts|%s)"\s*:\s*\[' % _OTHER_LISTS.encode())
_LISTS = re.compile(rb'"(metrics|workouts|%s)"\s*:\s*\[\s*\{' % _OTHER_LISTS.encode())
_ITS_CSV = Shape(
    "date",
    ["figure_with_unit"],
    {
        "date": "date_time",
        "figure_with_unit": r"sleep_analysis_\w+_hr|step_count_(count|steps)|\w*heart_rate\w*_count_min",
    },
)
"""As a daily table, its sleep and HRV would become habits."""


class _File(AppleData):
    def __init__(self, clock: Clock, run: ImportRun) -> None:
        super().__init__()
        self._clock, self._run = clock, run
        self.day_means = Readings()
        self.unread: list[str] = []

    def add_series(self, series: Json) -> None:
        name, unit, points = plain_name(series["name"]), series.get("units") or "", series.get("data") or []
        if name == "sleep_analysis":
            for point in points:
                self._add_span(point) if "value" in point else self._add_night(
                    point, 60 if unit == "min" else 1
                )
        elif name == "step_count":
            for at, count in self._values(points):  # The app has merged the devices' counts.
                self.add_steps("", at, at, count)
        elif name == "heart_rate":
            if not _is_daily(rates := [*self._values(points)]):
                self.readings.samples["heart_rate"] |= {int(at.timestamp()): rate for at, rate in rates}
        elif name == "resting_heart_rate":
            for at, rate in self._values(points):
                self.readings.add(at.date(), {"resting_hr": round(rate, 1)})
        elif metric := _VARIABILITY.get(name):
            is_daily = _is_daily(values := [*self._values(points)])
            for at, value in values:
                if is_daily:
                    self.day_means.add(at.date(), {metric: round(value, 1)})
                else:
                    self.add_variability(metric, at, value)
        elif figure := FIGURES.get(name):
            by_day: defaultdict[date, list[float]] = defaultdict(list)
            for at, value in sorted(self._values(points)):
                by_day[at.date()].append(
                    value * UNITS.get(unit, 1) * (10**6 if figure.is_habit and unit == "g" else 1)
                )
            for day, found in by_day.items():
                days = self.readings.factors if figure.is_habit else self.readings.extras
                days[day][figure.name] = round(figure.combine(found), 2)
        elif points:
            self.unread.append(name)

    def add_workout(self, workout: Json) -> None:
        start, heart = self._moment(workout["start"]), workout.get("heartRate") or {}
        end = (
            self._moment(workout["end"])
            if "end" in workout
            else start + timedelta(seconds=float(workout["duration"]))
        )
        climb = workout.get("elevationUp") or workout.get("elevation") or {}
        figures = {
            "distance_km": _amount(workout.get("distance")),
            "calories": _amount(workout.get("activeEnergyBurned") or workout.get("activeEnergy")),
            "average_hr": _amount(workout.get("avgHeartRate") or heart.get("avg")),
            "max_hr": _amount(workout.get("maxHeartRate") or heart.get("max")),
            "climb_m": 1000 * _amount({"qty": climb.get("ascent"), "units": "m"} | climb),
        }
        name = " ".join(workout["name"].split())[:200]
        # Named as in Apple's own export, so that a history that began with that goes on.
        kind = re.sub("^(?:outdoor|indoor)_", "", plain_name(name)) or "other"
        kind = {"run": "running", "walk": "walking", "cycle": "cycling", "pool_swim": "swimming"}.get(
            kind, kind
        )
        known = {key: round(value, 2) for key, value in figures.items() if value > 0}
        self.readings.activities.append(Activity(start, end, name, kind, start.date(), known))

    def _add_span(self, point: Json) -> None:
        value = plain_name(point["value"]).removeprefix("asleep").lstrip("_")
        if value not in _SPANS:
            self._run.pass_over(f"the sleep stage {value}")
        elif stage := _SPANS[value]:
            start, end = (self._moment(point.get(f"{it}Date") or point[it]) for it in ("start", "end"))
            self.sleep[point.get("source", "")].append(SleepSpan(start, end, stage))

    def _add_night(self, point: Json, per_hour: int) -> None:
        hours = {
            key: float(point.get(key) or 0) / per_hour for key in (*_STAGES, "awake", "asleep", "totalSleep")
        }
        staged, asleep = sum(hours[key] for key in _STAGES), hours["asleep"]
        # `asleep` is the whole in some versions, and only what has no stage in others.
        total = hours["totalSleep"] or (asleep if asleep > staged - 0.05 else asleep + staged)
        figures = {"sleep_hours": total}
        if staged:
            figures |= {STAGES[stage]: hours[key] for key, stage in _STAGES.items()} | {
                "awake_hours": hours["awake"]
            }
        if not total:
            return
        woke = self._moment(point.get("sleepEnd") or point["date"])
        if is_nap(total * 3600, woke) or total < self.readings.days[woke.date()].get("sleep_hours", 0):
            return
        self.readings.days[woke.date()] = {
            k: v for k, v in self.readings.days[woke.date()].items() if k == "resting_hr"
        }
        self.readings.add(woke.date(), {name: round(value, 4) for name, value in figures.items()})
        if point.get("sleepStart") and (start := self._moment(point["sleepStart"])) < woke:
            self.summed_nights[woke.date()] = [SleepSpan(start, woke, UNSTAGED)]
            self.readings.add_bedtime(woke.date(), start)

    def _values(self, points: Iterable[Json]) -> Iterator[tuple[datetime, float]]:
        for point in points:
            if (value := point.get("qty", point.get("Avg", point.get("avg")))) is not None:
                yield self._moment(point["date"]), float(value)

    def _moment(self, text: str) -> datetime:
        """As in 2026-09-21 06:00:00 +0200, with AM or PM on a phone that is set so, or a date alone."""
        try:
            moment = datetime.fromisoformat(text[:19] + text[19:].strip())
        except ValueError:
            text = tidy_cell(text).replace(". ", ".").replace(".m.", ".m ")
            if not (at := time_of_day(text)):
                raise
            moment = datetime.combine(date.fromisoformat(text[:10]), at, utc_offset(f"UTC{text.split()[-1]}"))
        return moment if moment.tzinfo else self._clock.with_zone(moment)


def _is_daily(values: list[tuple[datetime, float]]) -> bool:
    return all(at.time() == time(0) for at, _ in values)


def _amount(quantity: Json | list[Json] | None) -> float:
    """In km or kcal. A list has a part for each minute."""
    if isinstance(quantity, list):
        return sum(map(_amount, quantity))
    return float(quantity.get("qty") or 0) * UNITS.get(quantity.get("units", ""), 1) if quantity else 0


def _read(member: Member, clock: Clock, run: ImportRun) -> _File:
    found, lists, tail = _File(clock, run), set[bytes](), b""
    with member.open(MAX_BYTES) as file:
        while chunk := file.read(2**20):
            lists.update(_LISTS.findall(tail + chunk))
            tail = chunk[-200:]
    for key, add in (("metrics", found.add_series), ("workouts", found.add_workout)):
        with member.open(MAX_BYTES) as file, parsing(member.name):
            for item in json_items(file, f"data.{key}.item", "A series or workout", MAX_SERIES_BYTES):
                add(item)
    found.unread += sorted(name.decode() for name in lists - {b"metrics", b"workouts"})
    return found


def auto_export_format(health: HealthHistory, clock: Clock) -> Format:
    def read(members: list[Member], run: ImportRun) -> str:
        result, unread = HealthImport(TITLE, Origin.APPLE, health), dict[str, None]()
        if all(map(_ITS_CSV.fits, members)):
            raise DaywardError(
                f"{members[0].name} is Health Auto Export's CSV. Choose JSON in the app, and export again."
            )
        for member in members:
            if _ITS_CSV.fits(member):
                run.pass_over(member.name)
                continue
            found = _read(member, clock, run)
            with parsing(member.name):
                readings = found.finish().within(Period(EVER.first, run.today))
            result.store(result.without_cut_days(readings))
            result.store(found.day_means, Origin.APPLE_DAY_MEANS)
            unread |= dict.fromkeys(found.unread)
        if unread:
            names = ", ".join([*unread][:MAX_NAMED_SERIES]) + ", …" * (len(unread) > MAX_NAMED_SERIES)
            run.pass_over(f"{counted(len(unread), 'other kind')} of data ({names})")
        # The app writes a file on schedule even when the phone has nothing for it yet.
        return f"Read {TITLE}: nothing new." if result.is_empty else result.report()

    def recognises(member: Member) -> bool:
        is_json = opening(member.head) == b"{"
        return bool(_START.search(member.head[:200])) if is_json else _ITS_CSV.fits(member)

    return Format(title=TITLE, recognises=recognises, run=read, tables=HEALTH_TABLES)
