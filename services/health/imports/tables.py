"""The three kinds of table that watches export, each described as data: days, workouts and a journal."""

import re
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, time, timedelta
from itertools import pairwise
from typing import NamedTuple

from services.core import Clock, DaywardError, Period, counted
from services.core.factor_source import factor_name
from services.health.history import HealthHistory, Origin
from services.health.imports.storing import HEALTH_TABLES, HealthImport
from services.health.metrics import METRICS
from services.health.readings import EVER, Activity, Readings, is_nap, plain_name
from services.importing.dates import utc_offset
from services.importing.format import Format, ImportRun, Question
from services.importing.table import Shape, Table, open_table
from services.importing.upload import Member

KM_PER_MILE, METRES_PER_FOOT, METRES_PER_YARD = 1.609344, 0.3048, 0.9144
MAX_KM_PER_HOUR, MAX_SWIM_KM_PER_HOUR = 200, 15
MAX_WORKOUT_HOURS = 1000
MILES_OR_KM = Question("distance", "Are its distances in kilometres or in miles?", ("km", "miles"))
_HALF_DAY = timedelta(hours=12)
_QUESTION_WORDS = re.compile(
    r"(?i)^(?:did you )?(?:have|had|experienced?|consumed?|felt|feel) (?:any |an? )?"
)


class Figure(NamedTuple):
    name: str
    """A metric, or else a further figure."""
    per: float = 1
    """How many of the column's unit make one of ours: 60 for minutes, where we keep hours."""
    whole: bool = False
    """It has no decimals, so a point or a comma in it marks thousands."""
    zero_is_blank: bool = False
    """Watches write 0 for a time when they were not worn."""

    def read(self, table: Table, column: str) -> dict[int, float]:
        if self.name.endswith("_hours"):
            values = table.durations(column, self.per)
        else:
            values = {line: it / self.per for line, it in table.numbers(column, whole=self.whole).items()}
        return {line: round(value, 5) for line, value in values.items() if value or not self.zero_is_blank}


def _figures(table: Table, columns: Mapping[str, Figure]) -> defaultdict[int, dict[str, float]]:
    rows: defaultdict[int, dict[str, float]] = defaultdict(dict)
    for column, figure in columns.items():
        for line, value in figure.read(table, column).items():
            rows[line][figure.name] = value
    return rows


@dataclass(frozen=True)
class DayTable:
    """A row for each day or each sleep. Of several sleeps on one date, the longest counts."""

    shape: Shape
    figures: Mapping[str, Figure]
    starts_asleep: bool = False
    """The row's date is the time of falling asleep, so it belongs to the day that follows."""
    woke: str | None = None
    """The time of waking, whose date outranks the row's own."""
    asleep: str | None = None
    """The time of falling asleep."""
    bedtime: str | None = None
    """The same, without a date. The column `wake_time` then tells a sleep by day."""
    naps: tuple[str, str] | None = None
    """A column, and a pattern for its cells in the rows that are no night."""
    may_be_weekly: bool = False
    """The same headings also stand over weekly or monthly figures."""
    named: str = ""
    """How the file's name starts, where the headings do not tell it from others."""

    def read(self, table: Table, readings: Readings, clock: Clock, run: ImportRun) -> None:
        shift = _HALF_DAY if self.starts_asleep else timedelta(0)
        woke = table.moments(self.woke) if self.woke else {}
        days = {line: (at + shift).date() for line, at in table.moments(self.shape.dated_by).items()}
        days |= {line: at.date() for line, at in woke.items()}
        gaps = [(later - earlier).days for earlier, later in pairwise(sorted(days.values()))]
        if self.may_be_weekly and gaps and min(gaps) >= 7:
            raise DaywardError("its rows are weeks or months. Export it for 4 weeks at a time, to get days.")
        rows, asleep = _figures(table, self.figures), self._asleep(table, days)
        naps = {line for line, at in woke.items() if is_nap(rows[line].get("sleep_hours", 0) * 3600, at)}
        if self.naps:
            cells = table.texts(self.naps[0]).items()
            naps |= {line for line, text in cells if re.fullmatch(self.naps[1], text, re.IGNORECASE)}
        if naps:
            run.pass_over(counted(len(naps), "nap"))

        def length(line: int) -> tuple[float, ...]:
            figures = rows[line]
            return figures.get("sleep_hours", 0), figures.get("deep_sleep_hours", 0), len(figures), line

        impossible = 0
        for day, line in {days[line]: line for line in sorted(days.keys() - naps, key=length)}.items():
            metrics = {name: value for name, value in rows[line].items() if name in METRICS}
            impossible += sum(it > 0 and not METRICS[name].plausible(it) for name, it in metrics.items())
            readings.add(day, metrics)
            readings.extras[day] |= {name: it for name, it in rows[line].items() if name not in METRICS}
            if line in asleep:
                readings.add_bedtime(day, asleep[line])
        if impossible:
            run.pass_over(counted(impossible, "impossible value"))

    def _asleep(self, table: Table, days: dict[int, date]) -> dict[int, datetime]:
        if not self.bedtime:
            return table.moments(self.asleep) if self.asleep else {}
        woke = table.clock_times("wake_time")
        return {
            line: datetime.combine(days[line], time(0))
            + timedelta(hours=hours - 24 * (hours > woke.get(line, 12)))
            for line, hours in table.clock_times(self.bedtime).items()
        }


@dataclass(frozen=True)
class WorkoutTable:
    """A row for each workout, dated by its start on the owner's clock."""

    shape: Shape
    kind: str
    figures: Mapping[str, Figure]
    duration: str
    in_minutes: bool = True
    """A plain number is minutes, or else hours."""
    end: str | None = None
    name: str | None = None
    zone: str | None = None
    units_unknown: bool = False
    """Distances are kilometres and metres, or else miles and feet."""
    named: str = ""

    def read(self, table: Table, readings: Readings, clock: Clock, run: ImportRun) -> None:
        starts, rows = table.moments(self.shape.dated_by), _figures(table, self.figures)
        hours = table.stopwatch_times(self.duration, 60 if self.in_minutes else 1)
        ends = table.moments(self.end) if self.end else {}
        kinds, names, zones = (table.texts(it) if it else {} for it in (self.kind, self.name, self.zone))
        taken: dict[datetime, object] = {}
        for line, wall in starts.items():
            zone = wall.tzinfo or utc_offset(zones.get(line, ""))
            start = wall.replace(tzinfo=zone).astimezone(UTC) if zone else clock.from_wall(wall)
            kind = plain_name(kinds.get(line, "")) or "other"
            if not 0 <= hours.get(line, 0) <= MAX_WORKOUT_HOURS:
                raise table.fault(line, self.duration, "is impossible. Correct it, or leave it blank")
            length = ends.get(line, wall).replace(tzinfo=wall.tzinfo) - wall
            length = timedelta(seconds=round(hours[line] * 3600)) if line in hours else length
            figures = {name: value for name, value in rows[line].items() if value >= 0}
            if self.units_unknown:
                figures = _in_our_units(figures, kind, length, run)
            # A workout is stored under its start, which two may share. Only a timed row can be a repeat.
            row = kind, length, figures, line if wall.time() == time(0) else None
            while taken.setdefault(start, row) != row:
                start += timedelta(seconds=1)
            name = " ".join((names.get(line) or kinds.get(line, kind)).split())[:200]
            end = start + max(length, timedelta(0))
            readings.activities.append(Activity(start, end, name, kind, wall.date(), figures))


def _in_our_units(
    figures: dict[str, float], kind: str, length: timedelta, run: ImportRun
) -> dict[str, float]:
    distance, climb = figures.pop("distance_km", 0), figures.pop("climb_m", 0)
    if not (distance or climb) or not (unit := run.ask(MILES_OR_KM)):
        return figures
    # Swims, track runs and rowing are listed in metres or yards, in the same column.
    is_swim = bool(re.search("swim|schwimm|simning|nata[tc]i", kind))
    fastest = MAX_SWIM_KM_PER_HOUR if is_swim else MAX_KM_PER_HOUR
    if distance > fastest * max(length / timedelta(hours=1), 0.1):
        distance *= (METRES_PER_YARD if unit == "miles" and is_swim else 1) / 1000
    elif unit == "miles":
        distance *= KM_PER_MILE
    converted = {"distance_km": distance, "climb_m": climb * (METRES_PER_FOOT if unit == "miles" else 1)}
    return figures | {name: round(value, 3) for name, value in converted.items() if value}


@dataclass(frozen=True)
class JournalTable:
    """A row for each answer about a day, dated by the time of falling asleep at its end."""

    shape: Shape
    question: str
    answer: str
    named: str = ""

    def read(self, table: Table, readings: Readings, clock: Clock, run: ImportRun) -> None:
        asleep, questions = table.moments(self.shape.dated_by), table.texts(self.question)
        for line, answer in table.numbers(self.answer).items():
            if name := factor_name(_QUESTION_WORDS.sub("", questions.get(line, ""))):
                habits = readings.factors[(asleep[line] - _HALF_DAY).date()]
                habits[name] = max(answer, habits.get(name, 0))


@dataclass(frozen=True)
class WatchExport:
    title: str
    origin: Origin
    tables: Sequence[DayTable | WorkoutTable | JournalTable]
    """The first that fits a file reads it."""
    ignored: Sequence[str] = ()
    """Columns that are not worth a mention among those passed over."""
    is_other: Callable[[Member], bool] = lambda _: False
    read_others: Callable[[list[Member], Readings, Clock, ImportRun], None] = lambda *_: None
    """For its files that are no tables. They outrank the tables."""
    last_resort: bool = False
    refusals: Sequence[tuple[Shape, str]] = field(default_factory=tuple)
    """Its tables that cannot be used, each with the reason."""

    def as_format(self, health: HealthHistory, clock: Clock) -> Format:
        def read(members: list[Member], run: ImportRun) -> str:
            readings, refused = Readings(), []
            for member in members:
                if described := self._table_of(member):
                    with open_table(member, described.shape, run) as table:
                        table.ignore(*self.ignored)
                        described.read(table, readings, clock, run)
                elif reason := self._refusal_of(member):
                    refused.append(f"{member.name}: {reason}")
            if len(refused) == len(members):
                raise DaywardError(f"{refused[0]}.")
            run.passed_over += refused
            self.read_others([*filter(self.is_other, members)], readings, clock, run)
            result = HealthImport(self.title, self.origin, health)
            readings.activities = result.beside_untimed(readings.activities)
            if future := sum(
                day > run.today for day in {*readings.days, *(it.day for it in readings.activities)}
            ):
                run.pass_over(f"{counted(future, 'day')} in the future")
            result.store(result.without_cut_days(readings.within(Period(EVER.first, run.today))))
            return "" if run.questions and result.is_empty else result.report()

        def recognises(member: Member) -> bool:
            return bool(self._table_of(member) or self._refusal_of(member) or self.is_other(member))

        return Format(
            title=self.title,
            recognises=recognises,
            run=read,
            tables=HEALTH_TABLES,
            last_resort=self.last_resort,
        )

    def _table_of(self, member: Member) -> DayTable | WorkoutTable | JournalTable | None:
        name = member.name.casefold()
        return next((it for it in self.tables if name.startswith(it.named) and it.shape.fits(member)), None)

    def _refusal_of(self, member: Member) -> str | None:
        return next((reason for shape, reason in self.refusals if shape.fits(member)), None)
