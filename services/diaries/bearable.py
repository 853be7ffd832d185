"""Bearable's CSV: a row for each record, whose category says what its amount and detail mean."""

import re
from collections import Counter
from datetime import date, datetime, time
from typing import NamedTuple

from services.core import counted
from services.core.factor_source import factor_name
from services.diaries.days import LogKind
from services.diaries.export import NOON, DiaryFile, RatingScale, clock_time, items_of, number_of, table_app
from services.health.apple import UNITS
from services.importing.format import ImportRun
from services.importing.notes import DiaryEntry
from services.importing.table import Shape, Table

SHAPE = Shape("date", ["time_of_day", "category", "rating_amount", "detail"])
RATINGS = {"mood": 10, "energy": 5, "sleep_quality": 5}
"""The top of each scale, unless the file goes higher."""
SEVERITIES = {"none": 0, "mild": 1, "moderate": 2, "severe": 3, "unbearable": 4}
LEVELS = {
    "none": 0,
    "sedentary": 0,
    "little": 1,
    "low": 1,
    "moderate": 2,
    "a lot": 3,
    "high": 3,
    "very high": 4,
}
PARTS_OF_DAY = {"pre": time(5), "am": time(9), "mid": time(15), "pm": time(21)}
TEXTS = {"gratitudes": "Grateful for", "food_diary": "Food"}
MEASUREMENTS = ("sleep", "health_measurements", "measurements", "measurement")
"""These may come from a watch, so they do not show that the app was used."""
METRIC_NAMES = {"step_count": "steps", "steps": "steps", "resting_heart_rate": "resting_hr"}
_BRACKETED = re.compile(r"(.*?)(?: ?\(([^()]*)\))?", re.DOTALL)


class _Logged(NamedTuple):
    day: date
    category: str
    amount: str
    detail: str

    @property
    def subject(self) -> tuple[str, str]:
        """The detail, and what stands in brackets at its end: a unit, or a severity."""
        match = _BRACKETED.fullmatch(self.detail)
        assert match
        return match[1], (match[2] or "").casefold()


def _read_table(table: Table, run: ImportRun) -> DiaryFile:
    found, unread, written = DiaryFile(), Counter[str](), set[tuple[date, str]]()
    times, categories, amounts, details, notes = (
        table.texts(name) for name in ("time_of_day", "category", "rating_amount", "detail", "notes")
    )
    for line, day in table.dates("date").items():
        category = categories.get(line, "no category")
        row = _Logged(day, factor_name(category), amounts.get(line, ""), details.get(line, ""))
        if row.category in MEASUREMENTS:
            is_read = _add_measurement(found, row)
        else:
            found.values.setdefault(day, {})
            is_read = row.category in TEXTS or _add_record(found, row)
        if not is_read and line not in notes:
            unread[category] += 1
        texts = [(TEXTS[row.category], row.detail)] if row.category in TEXTS else []
        about = row.subject[0] if row.category in ("symptom", "meds_supplements") else ""
        for heading, text in [*texts, (about, notes.get(line, ""))]:
            if text and (day, text) not in written:  # one note may stand in several rows
                written.add((day, text))
                at = PARTS_OF_DAY.get(when := times.get(line, "").casefold()) or clock_time(when) or NOON
                found.entries.append(
                    DiaryEntry(datetime.combine(day, at), f"{heading}: {text}" if heading else text)
                )
    for category, count in unread.items():
        run.pass_over(f"{counted(count, 'row')} of {category[:40]}")
    return found


def _add_record(found: DiaryFile, row: _Logged) -> bool:
    amount, (name, bracketed) = number_of(row.amount), row.subject
    if top := RATINGS.get(row.category):
        if amount is None or not 0 <= amount <= 10:
            return False
        top = (
            10
            if amount > top
            else int(found.scales[row.category].high)
            if row.category in found.scales
            else top
        )
        found.add(row.day, LogKind.RATING, row.category, amount, RatingScale(1, top, True))
    elif row.category in ("symptom", "symptoms"):
        severity = SEVERITIES.get(bracketed or row.amount.casefold()) if amount is None else amount
        if severity is None or not row.detail or not 0 <= severity <= 4:
            return False
        name = name if bracketed in SEVERITIES else row.detail
        found.add(row.day, LogKind.SYMPTOM, name, severity, RatingScale(0, 4, False))
    elif row.category in ("meds_supplements", "medication") and row.detail:
        found.add(
            row.day, LogKind.DOSE, row.detail if amount is not None else name, 1 if amount is None else amount
        )
    elif row.amount or not row.detail:
        return False
    else:  # People name their groups of factors themselves.
        kind = LogKind.LAST_NIGHT if row.category == "sleep_factors" else LogKind.HABIT
        for item in items_of(row.detail):
            name, _, level = item.rpartition(" - ")
            is_graded = name and level.casefold() in LEVELS
            found.add(
                row.day, kind, name if is_graded else item, LEVELS[level.casefold()] if is_graded else 1
            )
    return True


def _add_measurement(found: DiaryFile, row: _Logged) -> bool:
    (name, unit), readings = row.subject, found.readings
    metric = "sleep_hours" if row.category == "sleep" else METRIC_NAMES.get(factor_name(name))
    if not (value := number_of(row.amount, whole=metric == "steps")):
        return False
    if metric:
        if metric == "sleep_hours" and re.fullmatch(
            r"0[.,]\d+", row.amount
        ):  # a spreadsheet's share of a day
            value *= 24
        if value > readings.days[row.day].get(metric, 0):
            readings.add(row.day, {metric: round(value, 4)})
        return metric in readings.days[row.day]
    if factor_name(name) == "weight" and unit in ("lb", "lbs", "st"):
        value, unit = round(value * UNITS[unit], 2), "kg"
    if name := factor_name(f"{name} {unit}"):
        readings.extras[row.day][name] = value
    return bool(name)


BEARABLE = table_app("Bearable", SHAPE, _read_table, ignored=("weekday", "date_formatted"))
