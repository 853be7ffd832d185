"""Apple Health's records as readings. Several devices and apps record the same things, so one is chosen."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping
from datetime import date, datetime, timedelta
from itertools import groupby
from statistics import fmean
from typing import NamedTuple

from services.core import Clock
from services.health.readings import Activity, Readings, is_nap, plain_name

type Attributes = Mapping[str, str]

_QUANTITY, _SLEEP_VALUE = "HKQuantityTypeIdentifier", "HKCategoryValueSleepAnalysis"
_STAGES = {
    "AsleepDeep": "deep_sleep_hours",
    "AsleepCore": "light_sleep_hours",
    "AsleepREM": "rem_sleep_hours",
}
_EXTRAS = {"BodyMass": "weight_kg", "VO2Max": "vo2_max"}
_WORKOUT_FIGURES = {"Distance": "distance_km", "ActiveEnergyBurned": "calories"}
_UNITS = {
    "lb": 0.45359237,
    "st": 6.35029318,
    "g": 0.001,
    "mi": 1.609344,
    "m": 0.001,
    "yd": 0.0009144,
    "kJ": 1 / 4.184,
}
"""Into kg, km and kcal."""
_SAME_SLEEP_WITHIN = timedelta(hours=2)
_NIGHT_ENDS_AT = 7
_HOUR = timedelta(hours=1)


class _Span(NamedTuple):
    start: datetime
    end: datetime
    stage: str


class AppleRecords:
    """Takes the export's elements one by one, and keeps only sums of those that are many."""

    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._exported_at = clock.local()
        self._readings = Readings()
        self._steps: dict[date, Counter[str]] = defaultdict(Counter)
        self._sleep: dict[str, list[_Span]] = defaultdict(list)
        self._sdnn: dict[datetime, float] = {}
        self._workout_figures: dict[str, float] = {}

    def add(self, element: str, fields: Attributes) -> None:
        if element == "Record":
            self._add_record(fields["type"].removeprefix(_QUANTITY), fields)
        elif element == "Workout":
            self._add_workout(fields)
        elif element == "WorkoutStatistics":
            self._add_workout_figure(
                fields["type"].removeprefix(_QUANTITY), fields.get("sum"), fields.get("unit")
            )
        elif element == "ExportDate":
            self._exported_at = _moment(fields["value"])

    def take_samples(self) -> Readings:
        """Those since the last call."""
        taken = Readings()
        taken.samples, self._readings.samples = self._readings.samples, taken.samples
        return taken

    def finish(self) -> Readings:
        readings, nights = self._readings, self._nights()
        for day, by_source in self._steps.items():
            readings.add(day, {"steps": max(by_source.values()) or None})
        readings.partial.add(self._wall(self._exported_at).date())
        for day, spans in nights.items():
            readings.add(day, _night_figures(spans))
            readings.add_bedtime(day, self._wall(spans[0].start))
        by_night = defaultdict(list)
        for moment, value in self._sdnn.items():
            if woke := self._night_of(moment, nights):
                by_night[woke].append(value)
        for day, values in by_night.items():
            readings.add(day, {"hrv_sdnn": round(fmean(values), 1)})
        return readings

    def _wall(self, moment: datetime) -> datetime:
        """Apple writes every time with the offset of the day of export, in summer and winter alike."""
        at_home = self._clock.local(self._exported_at).utcoffset() == self._exported_at.utcoffset()
        return self._clock.local(moment) if at_home and moment.tzinfo == self._exported_at.tzinfo else moment

    def _add_record(self, kind: str, fields: Attributes) -> None:
        if kind == "HKCategoryTypeIdentifierSleepAnalysis":
            stage = fields["value"].removeprefix(_SLEEP_VALUE)
            if stage.startswith(("Asleep", "Awake")):
                span = _Span(_moment(fields["startDate"]), _moment(fields["endDate"]), stage)
                self._sleep[fields.get("sourceName", "")].append(span)
        elif kind in ("HeartRate", "StepCount", "RestingHeartRate", "HeartRateVariabilitySDNN", *_EXTRAS):
            start, value = _moment(fields["startDate"]), float(fields["value"])
            if kind == "HeartRate":
                self._readings.samples["heart_rate"][int(start.timestamp())] = value
            elif kind == "StepCount":
                self._steps[self._wall(start).date()][fields.get("sourceName", "")] += round(value)
            elif kind == "RestingHeartRate":
                middle = start + (_moment(fields["endDate"]) - start) / 2
                self._readings.add(self._wall(middle).date(), {"resting_hr": value})
            elif kind == "HeartRateVariabilitySDNN":
                self._sdnn[start] = self._readings.samples["hrv_sdnn"][int(start.timestamp())] = value
            elif value > 0:
                converted = value * _UNITS.get(fields.get("unit", ""), 1)
                self._readings.extras[self._wall(start).date()].setdefault(_EXTRAS[kind], round(converted, 2))

    def _add_workout(self, fields: Attributes) -> None:
        words = re.sub("(?=[A-Z])", " ", fields["workoutActivityType"].removeprefix("HKWorkoutActivityType"))
        start, end = _moment(fields["startDate"]), _moment(fields["endDate"])
        self._workout_figures = {}
        self._add_workout_figure("Distance", fields.get("totalDistance"), fields.get("totalDistanceUnit"))
        energy = fields.get("totalEnergyBurned"), fields.get("totalEnergyBurnedUnit")
        self._add_workout_figure("ActiveEnergyBurned", *energy)
        name, day = words.strip().capitalize(), self._wall(start).date()
        self._readings.activities.append(
            Activity(start, end, name, plain_name(words), day, self._workout_figures)
        )

    def _add_workout_figure(self, kind: str, amount: str | None, unit: str | None) -> None:
        for prefix, name in _WORKOUT_FIGURES.items():
            if kind.startswith(prefix) and (value := float(amount or 0) * _UNITS.get(unit or "", 1)) > 0:
                # A workout's own total comes after those of its parts, or is the only one.
                self._workout_figures[name] = max(round(value, 2), self._workout_figures.get(name, 0))

    def _nights(self) -> dict[date, list[_Span]]:
        """For each date of waking the longest sleep, from a source that knows stages if there is one."""
        found = defaultdict(list)
        for spans in self._sleep.values():
            for sleep in _sleeps(spans):
                woke, hours = self._wall(sleep[-1].end), _night_figures(sleep)["sleep_hours"]
                if not is_nap(hours * 3600, woke):
                    staged = any(span.stage in _STAGES for span in sleep)
                    # A watch that ran flat after an hour does not outrank an app with the whole night.
                    found[woke.date()].append((hours * (1.5 if staged else 1), sleep))
        return {day: max(sleeps)[1] for day, sleeps in found.items()}

    def _night_of(self, moment: datetime, nights: dict[date, list[_Span]]) -> date | None:
        """By day, SDNN follows what one is doing, so only the night's readings make its figure."""
        wall = self._wall(moment)
        for day in (wall.date(), wall.date() + timedelta(days=1)):
            if day in nights and nights[day][0].start <= moment <= nights[day][-1].end:
                return day
        return wall.date() if wall.date() not in nights and wall.hour < _NIGHT_ENDS_AT else None


def _moment(text: str) -> datetime:
    """As in 2026-09-21 06:00:00 +0200."""
    moment = datetime.fromisoformat(text[:19] + text[19:].strip())
    if moment.tzinfo is None:
        raise ValueError(text)
    return moment


def _sleeps(spans: list[_Span]) -> list[list[_Span]]:
    """One source's spans, without overlaps, split at long gaps. Each sleep starts and ends asleep."""
    sleeps: list[list[_Span]] = []
    awake: list[_Span] = []
    for span in sorted(set(spans)):
        if span.stage == "Awake":
            awake.append(span)
            continue
        if not sleeps or span.start - sleeps[-1][-1].end > _SAME_SLEEP_WITHIN:
            sleeps.append([span])
        elif span.end > (end := sleeps[-1][-1].end):
            sleeps[-1] += [*awake, span._replace(start=max(span.start, end))]
        awake = []
    return sleeps


def _night_figures(spans: list[_Span]) -> dict[str, float]:
    by_stage = groupby(sorted(spans, key=lambda span: span.stage), lambda span: span.stage)
    hours = {stage: sum((span.end - span.start) / _HOUR for span in group) for stage, group in by_stage}
    awake = hours.pop("Awake", 0)
    figures = {"sleep_hours": sum(hours.values())}
    if hours.keys() & _STAGES.keys():
        figures |= {name: hours.get(stage, 0) for stage, name in _STAGES.items()} | {"awake_hours": awake}
    return {name: round(value, 4) for name, value in figures.items()}
