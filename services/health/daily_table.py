"""The daily table: a CSV file with a date column, metrics, and the owner's own factors."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from pathlib import Path

from services.core import DaywardError, counted
from services.core.factor_source import spoken
from services.health.history import Days, HealthHistory, Origin
from services.health.metrics import METRICS, Metric
from services.health.table_layout import TableLayout, read_layout
from services.importing.dates import settle_dates, time_of_day
from services.importing.grades import graded_by_severity
from services.importing.numbers import (
    Meanings,
    crosses_as_no,
    decimal_mark,
    is_missing,
    meanings,
    without_unit,
)
from services.importing.records import naming

_NAMES_AN_EVENT = re.compile(r"(?:^|_)(?:type|activity|workout|exercise|sport)(?:_name)?$")
_NUMERIC_SHARE = 0.8
"""A column with this share of numbers is a factor with a slip in it; with fewer, it is text."""


@dataclass(frozen=True)
class DailyTable:
    """Days are in order. An unknown value is absent, and so is a day with none."""

    days: Days
    factors: Days
    passed_over: tuple[str, ...]
    """Columns that hold text, or have no heading."""
    skipped_lines: tuple[int, ...]
    """Rows with figures but no date, such as totals."""


def read_daily_table(path: Path) -> DailyTable:
    with naming(path.name):
        return _table(read_layout(path))


def import_daily_table(path: Path, history: HealthHistory, asked: bool = True) -> str:
    """Store the whole table or nothing, and say what was found. Blocking."""
    table, today = read_daily_table(path), history.clock.today()
    # A bank statement has dates and numbers too.
    if not (asked or table.days):
        raise DaywardError(
            f"{path.name} has no health figure, such as hrv or steps. For habits alone, use `dayward import`."
        )
    # Rows prepared in advance hold unticked boxes and formulas' zeros, which would pass for records.
    days = {day: values for day, values in table.days.items() if day <= today}
    factors = {day: values for day, values in table.factors.items() if day <= today}
    dates = sorted(days.keys() | factors.keys())
    if not dates:
        raise DaywardError(f"{path.name}: every date lies in the future. Check the years.")
    changed = history.save(Origin.TABLE, days, factors)

    future = len(table.days.keys() | table.factors.keys()) - len(dates)
    details = {
        "Health figures": _names(days),
        "Other things that you track": _names(factors),
        "Columns passed over": table.passed_over,
        "Lines without a date passed over": [str(line) for line in table.skipped_lines],
        "Future days left out": [str(future)] if future else [],
    }
    total = sum(map(len, [*days.values(), *factors.values()]))
    return (
        f"Read {counted(len(dates), 'day')}, {dates[0]} to {dates[-1]}:"
        f" {changed:,} of {total:,} values new or changed.\n"
    ) + "\n".join(f"{title}: {', '.join(items)}." for title, items in details.items() if items)


def _names(days: Days) -> list[str]:
    return list(dict.fromkeys(spoken(name) for values in days.values() for name in values))


@dataclass(frozen=True)
class _Column:
    name: str
    metric: Metric | None
    texts: dict[int, str]
    cells: dict[int, Meanings]

    @classmethod
    def read(cls, name: str, texts: dict[int, str]) -> "_Column":
        metric = METRICS.get(name)
        bare = texts if metric else without_unit(name, graded_by_severity(crosses_as_no(texts)))
        meant = {
            text: meanings(text, metric.unit if metric else None)
            for text in set(bare.values())
            if not is_missing(text)
        }
        cells = {line: meant[text] for line, text in bare.items() if text in meant}
        return cls(name, metric, texts, cells)

    def is_text(self) -> bool:
        return not self.metric and sum(map(bool, self.cells.values())) < _NUMERIC_SHARE * len(self.cells)

    def narrowed(self) -> dict[int, Meanings]:
        """Each cell's meanings, without those that this column rules out."""
        own_mark = decimal_mark(self.cells.values())
        narrowed = {}
        for line, cell in self.cells.items():
            if self.metric:
                cell = {mark: value for mark, value in cell.items() if self.metric.plausible(value)} or cell
            if own_mark and len(set(cell.values())) > 1:
                cell = {own_mark: cell[own_mark]}
            elif self.name == "steps" and len(set(cell.values())) > 1:
                cell = dict([max(cell.items(), key=lambda meaning: meaning[1])])  # 8.000 is never 8 steps
            narrowed[line] = cell
        return narrowed

    def values(self, cells: dict[int, Meanings], file_mark: str | None) -> Iterator[tuple[int, float]]:
        # A spreadsheet that has lost a time's format shows 7:30 as 0.3125.
        are_shares = self.name == "sleep_hours" and all(
            value < 1 for cell in cells.values() for value in cell.values()
        )
        for line, cell in cells.items():
            if not cell:
                kind = "a number" if self.metric else "a number, yes or no"
                raise self.fault(line, f"is not {kind}. Correct it, or leave it blank")
            options = sorted(set(cell.values()))
            if len(options) > 1 and not file_mark:
                raise self.fault(
                    line,
                    f"could be {options[0]:g} or {options[1]:g}. Write it with no thousands separator,"
                    " or with a fourth decimal",
                )
            value = cell.get(file_mark or "", options[0])
            if self.metric and not self.metric.plausible(value):
                if value in (0, -1, -2):  # how watches write "not measured"
                    continue
                limits = f"{self.metric.low:g} to {self.metric.high:g} {self.metric.unit}".strip()
                raise self.fault(line, f"is impossible. Write a value from {limits}, or leave it blank")
            if self.name == "steps" and value < 100 and not value.is_integer():
                raise self.fault(line, "looks like thousands. Write the whole count, such as 8500")
            if are_shares and re.fullmatch(r"0?[.,]\d+", self.texts[line]):
                raise self.fault(line, "looks like a share of a day. Write it as 7:30 or 7.5")
            yield line, value

    def fault(self, line: int, what: str) -> DaywardError:
        return DaywardError(f"line {line}: {self.name} '{self.texts[line][:40]}' {what}.")


def _table(layout: TableLayout) -> DailyTable:
    dates = settle_dates(layout.column(layout.names.index("date")))
    columns, passed_over = [], []
    for index, name in enumerate(layout.names):
        if name != "date" and (column := _Column.read(name, layout.column(index))).cells:
            if name and not column.is_text():
                columns.append((column, column.narrowed()))
            else:
                passed_over.append(name or f"column {index + 1}")

    # The steps of one run are not the day's.
    times = {time_of_day(text) for text in layout.column(layout.names.index("date")).values()}
    if len(times) > 1 and any(_NAMES_AN_EVENT.search(name) for name in passed_over):
        raise DaywardError(
            "its rows are single activities, not days. Head its columns start, kind, minutes and distance_m,"
            " to import it as a workout table."
        )

    evidence = [cell for _, cells in columns for cell in cells.values() if len(cell) == 1]
    # Between commas, a point is decimal unless something in the file says otherwise.
    point_is_customary = layout.delimiter == "," and not evidence
    file_mark = decimal_mark(evidence)
    days: Days = {}
    factors: Days = {}
    for column, cells in columns:
        first_lines: dict[date, int] = {}
        customary = point_is_customary and not any("," in text for text in column.texts.values())
        for line, value in column.values(cells, "." if customary else file_mark):
            day = dates[line]
            first = first_lines.setdefault(day, line)
            if (days if column.metric else factors).setdefault(day, {}).setdefault(
                column.name, value
            ) != value:
                other = f"'{column.texts[first]}' on line {first}"
                raise column.fault(line, f"conflicts with {other}, also for {day}. Keep one row a day")
    if passed_over and not columns:
        raise DaywardError(f"no figures were found. Write numbers, or yes and no, under {passed_over[0]}.")
    if not days and not factors:
        raise DaywardError("no figures were found under the headings. Add a row for each day.")
    return DailyTable(
        dict(sorted(days.items())),
        dict(sorted(factors.items())),
        tuple(passed_over),
        tuple(layout.skipped_lines),
    )
