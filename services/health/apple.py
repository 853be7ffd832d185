"""Apple Health's records as readings. Several devices and apps record the same things, which count once."""

import re
from array import array
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from datetime import date, datetime, timedelta
from statistics import fmean

from services.core import Clock
from services.health.apple_sleep import AWAKE, UNSTAGED, Sleep, SleepSpan, night_figures, nights_of, zone_of
from services.health.apple_steps import merged_steps
from services.health.readings import Activity, Readings, plain_name
from services.importing.dates import named_zone

type Attributes = Mapping[str, str]

UNITS = {
    "lb": 0.45359237,
    "lbs": 0.45359237,
    "st": 6.35029318,
    "g": 0.001,
    "mi": 1.609344,
    "m": 0.001,
    "yd": 0.0009144,
    "ft": 0.0003048,
    "kJ": 1 / 4.184,
}
"""Into kg, km and kcal."""
_QUANTITY, _SLEEP_VALUE = "HKQuantityTypeIdentifier", "HKCategoryValueSleepAnalysis"
_VARIABILITY = {"HeartRateVariabilitySDNN": "hrv_sdnn", "HeartRateVariabilityRMSSD": "hrv"}
_EXTRAS = {"BodyMass": "weight_kg", "VO2Max": "vo2_max"}
_KINDS = {"HeartRate", "StepCount", "RestingHeartRate", *_VARIABILITY, *_EXTRAS}
_WORKOUT_FIGURES = {"Distance": "distance_km", "ActiveEnergyBurned": "calories"}
_NIGHT_ENDS_AT = 7


class AppleData:
    """Collects what makes sense only together: steps, sleep, and the night's variability."""

    def __init__(self) -> None:
        self.readings = Readings()
        self.sleep: dict[str, list[SleepSpan]] = defaultdict(list)
        """By source."""
        self.summed_nights: dict[date, Sleep] = {}
        """Those of which only the start and the end are known."""
        self._steps: dict[date, dict[str, array[float]]] = defaultdict(dict)
        self._variability: dict[str, dict[datetime, float]] = defaultdict(dict)

    def wall(self, moment: datetime, zone: str = "") -> datetime:
        return moment.astimezone(own) if zone and (own := named_zone(zone)) else moment

    def add_steps(self, source: str, start: datetime, end: datetime, count: float, zone: str = "") -> None:
        records = self._steps[self.wall(start, zone).date()].setdefault(source, array("d"))
        records.extend((first := start.timestamp(), max(end.timestamp(), first + 1), count))

    def add_variability(self, metric: str, moment: datetime, value: float) -> None:
        self._variability[metric][moment] = self.readings.samples[metric][int(moment.timestamp())] = value

    def finish(self) -> Readings:
        readings, nights = self.readings, nights_of(self.sleep.values(), self.wall)
        for day, by_source in self._steps.items():
            readings.add(day, {"steps": merged_steps(by_source) or None})
        for day, sleep in nights.items():
            readings.add(day, night_figures(sleep))
            readings.add_bedtime(day, self.wall(sleep[0].start, zone_of(sleep)))
        nights |= self.summed_nights
        for metric, values in self._variability.items():
            by_night = defaultdict(list)
            for moment, value in values.items():
                if woke := self._night_of(moment, nights):
                    by_night[woke].append(value)
            for day, found in by_night.items():
                readings.add(day, {metric: round(fmean(found), 1)})
        return readings

    def _night_of(self, moment: datetime, nights: dict[date, Sleep]) -> date | None:
        """By day, variability follows what one is doing, so only the night's readings make its figure."""
        wall = self.wall(moment)
        for day in (wall.date() + timedelta(days=offset) for offset in (0, 1, -1)):
            if day in nights and nights[day][0].start <= moment <= nights[day][-1].end:
                return day
        return wall.date() if wall.date() not in nights and wall.hour < _NIGHT_ENDS_AT else None


class AppleRecords(AppleData):
    """Takes the elements of export.xml one by one."""

    def __init__(self, clock: Clock) -> None:
        super().__init__()
        self._clock = clock
        self._set_export_time(clock.local())
        self._workout_figures: dict[str, float] = {}
        self._open: tuple[str, Attributes] = "", {}
        """The last record or workout, whose zone may follow."""
        self._zone = ""

    def add(self, element: str, fields: Attributes) -> None:
        if element in ("Record", "Workout", "Correlation"):
            self._close()
            self._open = element, fields
            if element == "Workout":
                self._add_workout(fields)
        elif element == "MetadataEntry" and fields.get("key") == "HKTimeZone":
            self._zone = fields.get("value", "")
        elif element == "WorkoutStatistics":
            self._add_workout_figure(
                fields["type"].removeprefix(_QUANTITY), fields.get("sum"), fields.get("unit")
            )
        elif element == "ExportDate":
            self._set_export_time(_moment(fields["value"]))

    def take_samples(self) -> Readings:
        """Those since the last call."""
        taken = Readings()
        taken.samples, self.readings.samples = self.readings.samples, taken.samples
        return taken

    def finish(self) -> Readings:
        self._close()
        self.readings.partial.add(self.wall(self._exported_at).date())
        return super().finish()

    def wall(self, moment: datetime, zone: str = "") -> datetime:
        """Apple writes every time with the offset of the day of export, in summer and winter alike."""
        if self._at_home and moment.tzinfo == self._exported_at.tzinfo:
            moment = self._clock.local(moment)
        return super().wall(moment, zone)

    def _set_export_time(self, moment: datetime) -> None:
        self._exported_at = moment
        self._at_home = self._clock.local(moment).utcoffset() == moment.utcoffset()

    def _close(self) -> None:
        (element, fields), zone = self._open, self._zone
        self._open, self._zone = ("", {}), ""
        if element == "Record":
            self._add_record(fields["type"].removeprefix(_QUANTITY), fields, zone)
        elif element == "Workout":
            workout = self.readings.activities.pop()
            self.readings.activities.append(replace(workout, day=self.wall(workout.start, zone).date()))

    def _add_record(self, kind: str, fields: Attributes, zone: str) -> None:
        source = fields.get("sourceName", "")
        if kind == "HKCategoryTypeIdentifierSleepAnalysis":
            stage = fields["value"].removeprefix(_SLEEP_VALUE)
            if stage.startswith((UNSTAGED, AWAKE)):
                span = SleepSpan(_moment(fields["startDate"]), _moment(fields["endDate"]), stage, zone)
                self.sleep[source].append(span)
        elif kind in _KINDS:
            start, value = _moment(fields["startDate"]), float(fields["value"])
            if kind == "HeartRate":
                self.readings.samples["heart_rate"][int(start.timestamp())] = value
            elif kind == "StepCount":
                source += " (watch)" * ("model:Watch" in fields.get("device", ""))
                self.add_steps(source, start, _moment(fields["endDate"]), value, zone)
            elif kind == "RestingHeartRate":
                middle = start + (_moment(fields["endDate"]) - start) / 2
                self.readings.add(self.wall(middle, zone).date(), {"resting_hr": value})
            elif kind in _VARIABILITY:
                self.add_variability(_VARIABILITY[kind], start, value)
            elif value > 0:
                converted = round(value * UNITS.get(fields.get("unit", ""), 1), 2)
                self.readings.extras[self.wall(start, zone).date()].setdefault(_EXTRAS[kind], converted)

    def _add_workout(self, fields: Attributes) -> None:
        words = re.sub("(?=[A-Z])", " ", fields["workoutActivityType"].removeprefix("HKWorkoutActivityType"))
        start, end = _moment(fields["startDate"]), _moment(fields["endDate"])
        self._workout_figures = {}
        self._add_workout_figure("Distance", fields.get("totalDistance"), fields.get("totalDistanceUnit"))
        energy = fields.get("totalEnergyBurned"), fields.get("totalEnergyBurnedUnit")
        self._add_workout_figure("ActiveEnergyBurned", *energy)
        name, day = words.strip().capitalize(), start.date()
        self.readings.activities.append(
            Activity(start, end, name, plain_name(words), day, self._workout_figures)
        )

    def _add_workout_figure(self, kind: str, amount: str | None, unit: str | None) -> None:
        for prefix, name in _WORKOUT_FIGURES.items():
            if kind.startswith(prefix) and (value := float(amount or 0) * UNITS.get(unit or "", 1)) > 0:
                # A workout's own total comes after those of its parts, or is the only one.
                self._workout_figures[name] = max(round(value, 2), self._workout_figures.get(name, 0))


def _moment(text: str) -> datetime:
    """As in 2026-09-21 06:00:00 +0200."""
    moment = datetime.fromisoformat(text[:19] + text[19:].strip())
    if moment.tzinfo is None:
        raise ValueError(text)
    return moment
