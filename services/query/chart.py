"""Which pictures a result can make, and their data."""

import math
from datetime import date, datetime
from typing import Any

from services.charts.kinds import CALENDAR_YEARS, Plot, PlotKind
from services.core import DaywardError, counted
from services.core.table import QueryResult
from services.query.wording import as_month, cell, footer, is_number, label

MAX_PANELS, MAX_HABITS, MAX_BARS = 4, 4, 31
NEEDS: dict[PlotKind, str] = {
    "lines": "a date, one row for each, and then numbers. Columns of 0 and 1 are marked on them",
    "bars": "a label, and then numbers",
    "scatter": "two columns of numbers",
    "calendar": "a date, one row for each, and a number",
}


def _numbers(values: tuple[Any, ...]) -> list[float] | None:
    known = [value for value in values if value is not None]
    if not known or not all(is_number(value) or isinstance(value, bool) for value in known):
        return None
    return [math.nan if value is None or math.isinf(value) else float(value) for value in values]


def _days(values: tuple[Any, ...]) -> list[date] | None:
    """None unless each row has its own."""
    if not all(isinstance(value, date) for value in values):
        return None
    days = [value.date() if isinstance(value, datetime) else value for value in values]
    return days if len(set(days)) == len(days) else None


def plot_of(result: QueryResult, kind: PlotKind) -> Plot:
    if not (plot := _plot(result, kind)):
        raise DaywardError(f"That result cannot be drawn as {kind}, which takes {NEEDS[kind]}.")
    return plot


def possible_plots(result: QueryResult) -> list[PlotKind]:
    return [kind for kind in NEEDS if len(result.rows) > 1 and _plot(result, kind)]


def _plot(result: QueryResult, kind: PlotKind) -> Plot | None:
    rows = result.rows[:MAX_BARS] if kind == "bars" else result.rows
    if not rows:
        return None
    columns = list(zip(map(label, result.columns), zip(*rows, strict=True), strict=True))
    days = next(filter(None, (_days(values) for _, values in columns)), None)
    # The first column labels the bars, even if it is a number such as a year.
    labelled = kind == "bars" and len(columns) > 1 and len(rows) > 1
    series = {name: numbers for name, values in columns[labelled:] if (numbers := _numbers(values))}
    is_habit = {name: all(it in (0, 1) or math.isnan(it) for it in values) for name, values in series.items()}
    figures = [name for name in series if not is_habit[name]] or list(series)[:1]
    habits = [name for name in series if name not in figures][:MAX_HABITS]
    points = 0

    if kind == "scatter":
        names, labels = (figures + habits)[:2], []
        points = sum(not math.isnan(sum(pair)) for pair in zip(*map(series.__getitem__, names), strict=True))
        if len(names) < 2 or not points:
            return None
    elif kind == "bars":
        names = list(series)[:MAX_PANELS]
        labels = [(as_month(result.columns[0], row[0]) or cell(row[0])) * labelled for row in rows]
    elif days:
        names, labels = figures[: 1 if kind == "calendar" else MAX_PANELS], []
    else:
        return None
    if not names:
        return None
    marks = {name: series[name] for name in habits} if kind == "lines" else {}
    left_out = [name for name in series if name not in names and name not in marks]
    remarks = [
        f"Not drawn: {', '.join(left_out[:5])}{'…' * (len(left_out) > 5)}." * bool(left_out),
        f"Only the last {CALENDAR_YEARS} years are drawn."
        * (kind == "calendar" and len({day.year for day in days or ()}) > CALENDAR_YEARS),
        f"{counted(points, 'point')}." * (kind == "scatter"),
        "A pattern is not a cause." * (kind == "scatter" or bool(marks)),
    ]
    values = {name: series[name] for name in names}
    return Plot(kind, values, days or [], labels, marks, footer(result, len(rows), *remarks))
