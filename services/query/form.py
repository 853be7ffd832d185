"""A question about figures as a small form, and the SQL and the words that code makes of it."""

from datetime import date
from typing import Literal, NamedTuple

from pydantic import BaseModel

from services.core import DaywardError, Period, counted, short_date
from services.core.factor_source import spoken
from services.core.table import DAYS, Outline, quoted
from services.core.wording import describe_period
from services.query.outline import choices_of, listed_columns

WORKOUTS, ANY_WORKOUT = "workouts", "any"
DAY_COUNT = "number of days"
COUNTS = {DAY_COUNT: DAYS, "number of workouts": WORKOUTS}
Calculation = Literal[
    "average", "total", "median", "highest", "lowest", "standard deviation", "latest", "count"
]
Comparison = Literal["more than", "at least", "less than", "at most", "exactly"]
Unit = Literal["hours", "minutes", "km", "miles", "metres"]
Grouping = Literal["day", "week", "month", "year", "weekday", "kind of workout"]

_AGGREGATES = {"average": "avg", "total": "sum", "median": "median", "standard deviation": "stddev"}
_AGGREGATES |= {"highest": "max", "lowest": "min"}
_OPERATORS = {"more than": ">", "at least": ">=", "less than": "<", "at most": "<=", "exactly": "="}
_SCALES: tuple[dict[str, float], ...] = (
    {"hours": 60, "minutes": 1},
    {"km": 1000, "miles": 1609.344, "metres": 1},
)
_GROUPS = {
    "day": "date",
    "week": "date_trunc('week', date)::DATE",
    "month": "strftime(date, '%Y-%m')",
    "year": "year(date)",
    "weekday": "dayname(date)",
    "kind of workout": "kind",
}


class Measure(NamedTuple):
    table: str
    column: str
    unit: str = ""


WORKOUT_MEASURES = {
    "workout duration": Measure(WORKOUTS, "minutes", "minutes"),
    "workout distance": Measure(WORKOUTS, "distance_m", "metres"),
    "workout heart rate": Measure(WORKOUTS, "avg_hr", "bpm"),
    "workout elevation gain": Measure(WORKOUTS, "ascent_m", "metres"),
    "workout calories": Measure(WORKOUTS, "calories"),
}
_PLAIN_NAMES = {"hrv": "heart rate variability", "resting_hr": "resting heart rate"}


class DayCondition(BaseModel, defer_build=True):
    measure: str
    comparison: Comparison
    value: float
    unit: Unit | None = None
    on: Literal["same day", "day before"] = "same day"


class QuestionForm(BaseModel, defer_build=True):
    measure: str
    calculate: Calculation
    workout: str | None = None
    only_if: DayCondition | None = None
    last: int | None = None
    """Only so many of the most recent days or workouts."""
    from_the_start: bool = False
    """`last` counts the earliest instead."""
    top: int | None = None
    per: Grouping | None = None


def measures_of(tables: dict[str, Outline]) -> dict[str, Measure]:
    """By a name that says nothing of the unit, as people ask in either."""
    measures = {}
    for column in sorted(listed_columns(tables[DAYS])[1:]):
        unit = next((it for it in ("hours", "minutes") if column.name.endswith(f"_{it}")), "")
        name = _PLAIN_NAMES.get(column.name) or spoken(column.name.replace("_hours", "_time"))
        measures[name] = Measure(DAYS, column.name, unit or column.about * (column.about in ("ms", "bpm")))
    return measures | (WORKOUT_MEASURES if workout_kinds(tables) else {})


def workout_kinds(tables: dict[str, Outline]) -> dict[str, str]:
    return {spoken(kind): kind for kind in choices_of(tables[WORKOUTS].columns["kind"])}


def _in_unit_of(measure: Measure, condition: DayCondition) -> float:
    unit = condition.unit or ("minutes" if measure.unit == "hours" and condition.value > 24 else "")
    for scale in _SCALES:
        if unit in scale and measure.unit in scale:
            return condition.value * scale[unit] / scale[measure.unit]
    return condition.value


def as_sql(form: QuestionForm, period: Period | None, tables: dict[str, Outline]) -> tuple[str, str]:
    """The query, and how the question was understood."""
    measures = measures_of(tables) | {name: Measure(table, "date") for name, table in COUNTS.items()}
    if unknown := {form.measure, (form.only_if or form).measure} - measures.keys():
        raise DaywardError(f"There are no figures for {min(unknown)}.")
    measure, calculate = measures[form.measure], "count" if form.measure in COUNTS else form.calculate
    tests: dict[str, list[str]] = {DAYS: [], WORKOUTS: []}
    where, words = [], []
    if kind := workout_kinds(tables).get(form.workout or ""):
        tests[WORKOUTS].append("kind = '{}'".format(kind.replace("'", "''")))
    elif form.workout and measure.table == DAYS:
        tests[WORKOUTS].append("true")
    if tests[WORKOUTS]:
        which = f"{form.workout} workout"
        words.append(
            f"on days with {'a ' * bool(kind)}{which}" if measure.table == DAYS else f"{which}s only"
        )
    if condition := form.only_if:
        tested = measures[condition.measure]
        value = _in_unit_of(tested, condition)
        test = f"{quoted(tested.column)} {_OPERATORS[condition.comparison]} {value:.12g}"
        is_before = condition.on == "day before"
        if is_before:
            where.append(f"date - 1 IN (SELECT date FROM {tested.table} WHERE {test})")
        elif tested.column != "date":
            tests[tested.table].append(test)
        amount = f"{condition.comparison} {value:.6g} {tested.unit}".strip()
        words.append(f"where {condition.measure} was {amount}" + " the day before" * is_before)

    counts_days = form.measure == DAY_COUNT
    table = WORKOUTS if counts_days and tests[WORKOUTS] else measure.table
    other = DAYS if table == WORKOUTS else WORKOUTS
    where += tests[table]
    where += [f"date IN (SELECT date FROM {other} WHERE {' AND '.join(tests[other])})"] * bool(tests[other])
    where += [f"date BETWEEN '{period.first}' AND '{period.last}'"] if period else []
    column, newest = quoted(measure.column), "start_time DESC" if table == WORKOUTS else "date DESC"
    rows = f"{table} WHERE {' AND '.join(where)}" if where else table
    if form.last:
        end, order = ("first", newest.removesuffix(" DESC")) if form.from_the_start else ("last", newest)
        rows = f"(SELECT * FROM {rows} ORDER BY {order} LIMIT {form.last})"
        words.append(f"the {end} {counted(form.last, table.removesuffix('s'))}")
    words.append(describe_period(period.first, period.last, _day) if period else "all time")

    title = form.measure if form.measure in COUNTS else f"{calculate} {form.measure}"
    shown, unit = (f"{column} / 1000", "km") if measure.column == "distance_m" else (column, measure.unit)
    if calculate == "count":
        figure, unit = "count(DISTINCT date)" if counts_days else "count(*)", ""
        if form.measure not in COUNTS:
            figure, title = f"count(*) FILTER ({column} > 0)", f"{table} with {form.measure}"
    else:
        figure = f"{_AGGREGATES.get(calculate, 'avg')}({shown})"
    heading = title.replace(" time", " hours") if unit == "hours" else title
    name = quoted(heading + f" ({unit})" * (unit not in heading))
    is_grouped = form.per and (form.per != "kind of workout" or table == WORKOUTS)
    ranking = {"highest": "DESC", "lowest": "ASC"}.get(calculate)
    if form.per and is_grouped:
        order = "min(isodow(date))" if form.per == "weekday" else "1"
        sql = f"SELECT {_GROUPS[form.per]} AS {quoted(form.per)}, {figure} AS {name} FROM {rows} GROUP BY 1"
        sql += f" ORDER BY {order}"
        words.append(f"per {form.per}")
    elif ranking or calculate == "latest":
        known = f"{'AND' if where and not form.last else 'WHERE'} {column} IS NOT NULL"
        sql = f"SELECT {shown} AS {name}, date FROM {rows} {known}"
        sql += f" ORDER BY {f'1 {ranking}, ' * bool(ranking)}{newest} LIMIT {form.top or 1}"
    else:
        sql = f"SELECT {figure} AS {name} FROM {rows}"
    return sql, f"I read that as: {', '.join([title, *words])}."


def _day(day: date) -> str:
    return short_date(day, weekday=False, year=True)
