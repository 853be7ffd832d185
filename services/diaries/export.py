"""What one file of a diary app holds, and how an app's export is described."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import date, time
from functools import lru_cache
from statistics import fmean
from typing import NamedTuple

from services.core.factor_source import factor_name
from services.diaries.days import Logged, LogKind
from services.health.readings import Readings
from services.importing.format import ImportRun
from services.importing.notes import DiaryEntry
from services.importing.numbers import hours_of, meanings
from services.importing.records import tidy_cell
from services.importing.table import Shape, Table, open_table
from services.importing.upload import Member

NOON = time(12)
"""The time of a text that has none."""


class RatingScale(NamedTuple):
    low: float
    high: float
    higher_is_better: bool


@dataclass
class DiaryFile:
    values: dict[date, dict[tuple[LogKind, str], list[float]]] = field(default_factory=dict)
    """Its days are those on which the app was used."""
    scales: dict[str, RatingScale] = field(default_factory=dict)
    """Of the values that are outcomes."""
    entries: list[DiaryEntry] = field(default_factory=list)
    readings: Readings = field(default_factory=Readings)
    only: set[str] | None = None
    """The names that it speaks for, if it may lack some of the app's."""

    def add(
        self, day: date, kind: LogKind, label: str, value: float, scale: RatingScale | None = None
    ) -> None:
        logged = self.values.setdefault(day, {})
        if name := factor_name(label):
            logged.setdefault((kind, name), []).append(value)
            if scale:
                self.scales[name] = scale

    def days(self, stored_name: Callable[[LogKind, str], str]) -> dict[date, Logged]:
        days = {}
        for day, values in self.values.items():
            logged: Logged = defaultdict(dict)
            for (kind, name), found in values.items():
                value = fmean(found) if kind is LogKind.RATING else max(found)
                logged[kind][stored_name(kind, name)] = (
                    round(sum(found) if kind is LogKind.DOSE else value, 4) + 0.0
                )
            days[day] = logged
        return days


@dataclass(frozen=True)
class DiaryApp:
    name: str
    recognises: Callable[[Member], bool]
    read: Callable[[list[Member], ImportRun], list[DiaryFile]]
    """Of two files that have the same day, the later counts."""


def table_app(
    name: str, shape: Shape, read_table: Callable[[Table, ImportRun], DiaryFile], ignored: Sequence[str]
) -> DiaryApp:
    """For an app whose export is one table. The report does not mention the `ignored` columns."""

    def read(members: list[Member], run: ImportRun) -> list[DiaryFile]:
        files = []
        for member in members:
            with open_table(member, shape, run) as table:
                table.ignore(*ignored)
                files.append(read_table(table, run))
        return files

    return DiaryApp(name, shape.fits, read)


def items_of(cell: str) -> list[str]:
    return [item for part in cell.split("|") if (item := part.strip())]


@lru_cache(maxsize=1024)
def number_of(text: str, *, whole: bool = False) -> float | None:
    """For a column that holds all kinds of things. A duration is in hours."""
    if options := meanings(text := tidy_cell(text)):
        return max(options.values()) if whole else options.get(".", options.get(","))
    return hours_of(text)


@lru_cache(maxsize=4096)
def clock_time(text: str) -> time | None:
    """From 22:00, 22.00 or 10:00 p. m., or from a spreadsheet's share of a day."""
    text = re.sub(r"^(\d\d|[1-9])\.(\d\d)\b", r"\1:\2", tidy_cell(text)).replace(". ", ".")
    hours = 24 * float(text.replace(",", ".")) if re.fullmatch(r"0([.,]\d+)?", text) else hours_of(text)
    if hours is None or hours >= 25:
        return None
    return time(*divmod(round(hours * 3600) // 60 % 1440, 60))
