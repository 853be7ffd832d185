"""A query's result for the owner, for a model and as JSON."""

import math
import re
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from typing import Any

from services.core import counted, literal, short_date, shorten
from services.core.factor_source import spoken
from services.core.table import QueryResult
from services.core.wording import describe_period, month_name
from services.health.metrics import METRICS

MAX_SHOWN_ROWS, MAX_SHOWN_COLUMNS, MAX_SHOWN_CHARACTERS = 12, 8, 160
MAX_MODEL_ROWS, MAX_MODEL_CHARACTERS = 100, 6_000
_DURATION = re.compile(
    r"(?i)(?:(?:avg|average|mean|median|min|max|sum|total|\w+est|first|last)[_ (]+)*"
    r"(?:(?:deep|light|rem)[_ ])?(?:[a-z]+[_ ])?hours\)*"
)
"""Not a longer name, such as hrv_after_6_hours, which is of something else."""


def is_number(value: object) -> bool:
    return isinstance(value, int | float | Decimal) and not isinstance(value, bool)


def cell(value: Any) -> str:
    """Exact enough to reckon with."""
    match value:
        case None:
            return "NULL"
        case float() | Decimal():
            return f"{value:.4f}".rstrip("0").rstrip(".") if abs(float(value)) >= 0.01 else f"{value:.3g}"
        case datetime():
            return f"{value:%Y-%m-%d %H:%M}".removesuffix(" 00:00")
        case time():
            return f"{value:%H:%M}"
        case list():
            return f"[{', '.join(map(cell, value))}]"
    return " ".join(str(value).split())


def label(column: str) -> str:
    name = spoken(column.replace("count_star()", "count").replace("resting_hr", "resting_heart_rate"))
    return re.sub(r"(?i)\b(hrv?|rem)\b", lambda word: word[0].upper(), name[:1].upper() + name[1:])


def as_month(column: str, value: Any) -> str:
    """A month comes as its first day. Empty for anything else."""
    is_month = isinstance(value, date) and column.lower() == "month" and value.day == 1
    return f"{month_name(value)[:3]} {value.year}" if is_month else ""


def _is_duration(column: str, value: Any) -> bool:
    return (
        isinstance(value, float | Decimal) and 0 <= float(value) < 1e15 and bool(_DURATION.fullmatch(column))
    )


def _heading(column: str, values: list[Any]) -> str:
    """A duration such as 59m brings its own unit."""
    known = [value for value in values if value is not None]
    if known and all(_is_duration(column, value) for value in known):
        column = re.sub(r"(?i)hours(?=\)*$)", "duration", re.sub(r"(?i)(?<=\w)[_ ]hours(?=\)*$)", "", column))
    return label(column)


def _for_a_phone(column: str, value: Any, today: date) -> str:
    if value is None:
        return "no data"
    if isinstance(value, bool):
        return "yes" if value else "no"
    if month := as_month(column, value):
        return month
    if isinstance(value, date):
        clock_time = f" {value:%H:%M}" if isinstance(value, datetime) and value.time() != time.min else ""
        return short_date(value, year=value.year != today.year) + clock_time
    if _is_duration(column, value):
        return METRICS["sleep_hours"].number(float(value))
    if is_number(value) and math.isfinite(value) and 0.1 <= abs(value) < 1e15:
        is_year = isinstance(value, int) and value < 10_000
        return (
            str(value) if is_year else f"{value:,.{2 if abs(value) < 1000 else 1}f}".rstrip("0").rstrip(".")
        )
    return shorten(cell(value), MAX_SHOWN_CHARACTERS)


def footer(result: QueryResult, rows_shown: int, *cuts: str) -> str:
    """What it rests on, and what was cut. Plain text."""
    parts = []
    if basis := result.basis:
        span = describe_period(basis.first, basis.last, lambda day: short_date(day, weekday=False, year=True))
        parts.append(f"Rests on {counted(basis.days, 'day', grouped=True)}, {span}.")
        if basis.fewest < basis.days:
            parts.append(f"One figure rests on only {basis.fewest:,} of them.")
    if rows_shown < result.total:
        parts.append(f"Showing the first {rows_shown:,} of {result.total:,} rows.")
    return " ".join([*parts, *filter(None, cuts), *result.remarks])


def for_owner(result: QueryResult, today: date) -> str:
    """Markdown. One row is a list, and several are a table."""
    columns = result.columns[: MAX_SHOWN_COLUMNS if len(result.rows) > 1 else 2 * MAX_SHOWN_ROWS]
    shown = result.rows[:MAX_SHOWN_ROWS]
    labels = [
        literal(shorten(_heading(name, [row[at] for row in shown]), 60)) for at, name in enumerate(columns)
    ]
    rows = [
        [literal(_for_a_phone(column, value, today)) for column, value in zip(columns, row, strict=False)]
        for row in shown
    ]
    if len(rows) == 1:
        body = "\n".join(
            f"{name}: {value}" if isinstance(raw, str) else f"{name}: **{value}**"
            for name, value, raw in zip(labels, rows[0], result.rows[0], strict=False)
        )
    else:
        rule = [
            "--:" if any(is_number(row[at]) for row in result.rows) else "---" for at in range(len(columns))
        ]
        body = (
            "\n".join(f"| {' | '.join(row)} |" for row in (labels, rule, *rows))
            if rows
            else "Nothing matches."
        )
    left_out = len(result.columns) - len(columns)
    below = footer(result, len(rows), f"{counted(left_out, 'column')} left out." * bool(left_out))
    return f"{body}\n\n_{literal(below)}_" if below else body


def for_model(result: QueryResult) -> str:
    rows, room = result.rows[:MAX_MODEL_ROWS], MAX_MODEL_CHARACTERS
    longest = max(200, room // max(len(rows), 1))
    lines, is_cut = [shorten("|".join(result.columns), room)], False
    for row in rows:
        cells = list(map(cell, row))
        line = shorten("|".join(shorten(text, longest) for text in cells), MAX_MODEL_CHARACTERS)
        if (room := room - len(line)) < 0 and len(lines) > 1:
            break
        is_cut |= line != "|".join(cells)
        lines.append(line)
    below = footer(result, len(lines) - 1, "… marks a cut." * is_cut)
    return "\n".join(filter(None, [*lines, "No rows." * (not rows), below]))


def as_json_rows(result: QueryResult) -> list[dict[str, Any]]:
    """A repeated column name gets its position added."""
    names = [
        f"{name}_{at + 1}" if name in result.columns[:at] else name for at, name in enumerate(result.columns)
    ]
    return [dict(zip(names, map(_as_json, row), strict=True)) for row in result.rows]


def _as_json(value: Any) -> Any:
    match value:
        case None | bool() | int() | str():
            return value
        case float() | Decimal():
            return float(value) if math.isfinite(value) else None
        case list() | tuple():
            return list(map(_as_json, value))
        case dict():
            return {str(key): _as_json(each) for key, each in value.items()}
        case date() | time():
            return value.isoformat()
    return value.total_seconds() if isinstance(value, timedelta) else str(value)
