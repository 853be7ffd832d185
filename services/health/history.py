"""One local history of daily health figures, whichever source they came from."""

import json
import time
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from datetime import date, datetime, timedelta
from enum import StrEnum
from itertools import batched

from services.core import Clock, Database, DaywardError, Period, instant
from services.health.metrics import METRICS, Metric
from services.health.readings import EVER, Readings
from services.health.readings import Activity as Activity
from services.health.readings import Days as Days
from services.health.samples import SampleStore
from services.health.watches import ByWatch, Watch, first_days, of_latest_watch

type DaysView = Mapping[date, Mapping[str, float]]

_ROWS_AT_ONCE = 500
"""A transaction of this size keeps the bot waiting for a few milliseconds."""
_SAME_START = timedelta(minutes=3)


class Origin(StrEnum):
    """Where two origins have the same figure of the same day, the one listed first counts."""

    OWNER = "owner"
    INFLUXDB = "influxdb"
    GARMIN = "garmin"
    GRAFANA_EXPORT = "grafana_export"
    GARMIN_EXPORT = "garmin_export"
    GARMIN_REPORT = "garmin_report"
    OURA = "oura"
    WHOOP = "whoop"
    FITBIT = "fitbit"
    TABLE = "table"
    APPLE = "apple"
    APPLE_DAY_MEANS = "apple_day_means"
    """A whole day's HRV is lower than its night's, so it needs a baseline of its own."""
    DIARY = "diary"

    @property
    def maker(self) -> str:
        return "garmin" if self.startswith(("influxdb", "garmin", "grafana")) else self.value


def _same_in_another_zone(one: Activity, other: Activity) -> bool:
    is_as_far = abs(one.figures.get("distance_km", -1) - other.figures.get("distance_km", -2)) < 0.02
    is_as_long = abs(one.minutes - other.minutes) < 0.05
    return (is_as_far or is_as_long) and (one.start - other.start) % timedelta(minutes=15) == timedelta(0)


class HealthHistory:
    """An unknown figure is absent, never zero. Days come back oldest first."""

    def __init__(self, db: Database, clock: Clock) -> None:
        self._db = db
        self._samples = SampleStore(db)
        self.clock = clock

    def save(
        self,
        origin: Origin,
        days: DaysView,
        factors: DaysView | None = None,
        *,
        partial: Collection[date] = (),
    ) -> int:
        """Count the values that were new or different. Nothing is removed, and one bad value stores nothing.

        The day figures of today, and of the days in `partial`, are kept apart from those of whole days.
        """
        origin, today = Origin(origin), self.clock.today()
        rows = []
        for day, values in days.items():
            for name, value in values.items():
                if not METRICS[name].plausible(value):
                    raise DaywardError(f"{value} cannot be the {name} of {day}. Nothing was stored.")
                unfinished = not METRICS[name].night and (day >= today or day in partial)
                rows.append((day.isoformat(), name, origin, value, unfinished))
        changed = self._put("health_metrics", ("value", "partial"), rows)
        return changed + self._put_values("health_factors", origin, factors or {})

    def store(self, origin: Origin, readings: Readings) -> int:
        """Like `save`, with all the rest that a source can have."""
        # An edited activity can be listed twice.
        activities = {int(activity.start.timestamp()): activity for activity in readings.activities}
        rows = [
            (start, origin, int(it.end.timestamp()), str(it.day), it.name, it.kind, json.dumps(it.figures))
            for start, it in activities.items()
        ]
        return (
            self.save(origin, readings.days, readings.factors, partial=readings.partial)
            + self._put_values("health_extras", origin, readings.extras)
            + self._put("health_activities", ("ended_at", "day", "name", "kind", "figures"), rows)
            + sum(self._samples.save(series, samples) for series, samples in readings.samples.items())
        )

    def days(self, period: Period) -> Days:
        """Nights and whole days. Days with no figure are left out."""
        return self._read("health_metrics WHERE NOT partial AND", period)

    def values(self, metric: str, period: Period) -> dict[date, float]:
        """Like `days`, for one metric."""
        days = self._read("health_metrics WHERE NOT partial AND name = ? AND", period, metric)
        return {day: figures[metric] for day, figures in days.items()}

    def days_of_latest_watch(self, period: Period, before: date = date.max) -> Days:
        """Like `days`, but each metric only from the watch that gave its last value. For what is usual.

        From `before` on, only that last value is read.
        """
        return of_latest_watch(self._by_watch(period, before))

    def watches(self, metric: str, period: Period) -> dict[date, Watch]:
        """Which watch gave each day's value."""
        return {day: next(iter(found)) for day, found in self._by_watch(period).get(metric, {}).items()}

    def steps_of(self, origin: Origin, day: date) -> float:
        """As this origin has counted them so far."""
        query = "SELECT value FROM health_metrics WHERE (day, name, origin) = (?, 'steps', ?)"
        return float(self._db.value(query, str(day), origin) or 0)

    def watch_changes(self, period: Period = EVER) -> list[date]:
        """The first day of each new watch, oldest first: as the period's figures show, or as announced."""
        announced, makers = set(self._announced_watches()), self._makers()
        origins = self._db.all("SELECT DISTINCT origin FROM health_metrics")
        if not announced and len({makers[origin] for (origin,) in origins}) < 2:
            return []
        found = first_days(self._by_watch(period))
        # A new watch has its first steps a day before its first night, and some figures later still.
        apart = {day for day in found if not any(0 < (day - it).days <= 3 for it in found | announced)}
        return sorted(apart | announced)

    def announce_watch(self, day: date, *, withdraw: bool = False) -> None:
        """For a change that the data does not show, as to another model of the same maker."""
        days = {*self._announced_watches(), day} - ({day} if withdraw else set())
        self._db.set_state("new_watches", sorted(map(str, days)))

    def join_watches(self, day: date) -> str:
        """Count the source that began on that day as the one before it. Returns what `part_watches` takes."""
        for values in self._by_watch(EVER).values():
            if day in values and (earlier := [other for other in values if other < day]):
                (new, _), (old, _) = (next(iter(values[each])) for each in (day, earlier[-1]))
                if new != old:
                    self._db.set_state("same_watches", self._db.get_state("same_watches", {}) | {new: old})
                    return new
        raise DaywardError("That change is one that you announced. Take it back with Undo on its message.")

    def part_watches(self, maker: str) -> None:
        joined = self._db.get_state("same_watches", {})
        self._db.set_state("same_watches", {new: old for new, old in joined.items() if new != maker})

    def watch_choices(self) -> object:
        """What the owner has said of their watches. No table holds it, so a kept result lists it as input."""
        return self._announced_watches(), self._makers()

    def partial_days(self, period: Period) -> Days:
        """Day figures that cover only part of their day, where no origin has the whole."""
        return self._read(
            "health_metrics AS part WHERE partial AND NOT EXISTS (SELECT 1 FROM health_metrics"
            " WHERE day = part.day AND name = part.name AND NOT partial) AND",
            period,
        )

    def factors(self, period: Period) -> Days:
        return self._read("health_factors WHERE", period)

    def extras(self, period: Period) -> Days:
        """Further figures, such as weight_kg, which have no baseline."""
        return self._read("health_extras WHERE", period)

    def set_own_extra(self, day: date, name: str, value: float | None) -> None:
        """What the owner measured themselves. None removes it."""
        key = (day.isoformat(), name, Origin.OWNER)
        self._db.execute("DELETE FROM health_extras WHERE (day, name, origin) = (?, ?, ?)", *key)
        if value is not None:
            self._db.execute("INSERT INTO health_extras VALUES (?, ?, ?, ?)", *key, value)

    def samples(self, series: str, start: datetime, end: datetime) -> list[tuple[datetime, float]]:
        """Measured values of one of samples.SERIES from `start` until before `end`, oldest first, in UTC."""
        return self._samples.read(series, start, end)

    def activities(self, period: Period) -> list[Activity]:
        """Oldest first. One that several origins or apps have is listed once."""
        rows = self._db.execute(
            "SELECT * FROM health_activities WHERE day BETWEEN ? AND ? ORDER BY started_at",
            *(period.first.isoformat(), period.last.isoformat()),
        )
        ranks = {origin: rank for rank, origin in enumerate(Origin)}
        kept: list[tuple[int, Activity]] = []
        for start, origin, end, day, name, kind, figures in rows:
            found = Activity(
                instant(start), instant(end), name, kind, date.fromisoformat(day), json.loads(figures)
            )
            if (
                not kept
                or found.start >= min(kept[-1][1].start + _SAME_START, kept[-1][1].end)
                or (origin == Origin.TABLE and kept[-1][0] == ranks[origin])  # its rows are the owner's own
            ):
                kept.append((ranks[origin], found))
            elif ranks[origin] < kept[-1][0]:
                kept[-1] = ranks[origin], found
        # Garmin's list has no zones, so it puts a workout abroad some hours off.
        zoneless, zoned = ranks[Origin.GARMIN_REPORT], defaultdict(list)
        for rank, activity in kept:
            if rank != zoneless:
                zoned[activity.day].append(activity)
        return [
            activity
            for rank, activity in kept
            if rank != zoneless or not any(_same_in_another_zone(activity, it) for it in zoned[activity.day])
        ]

    def latest(self, until: date, metrics: Iterable[Metric] = METRICS.values()) -> date | None:
        """The last day, up to `until`, that has any of these figures, whole or not."""
        names = [metric.name for metric in metrics]
        day = self._db.value(
            f"SELECT day FROM health_metrics WHERE day <= ? AND name IN ({','.join('?' * len(names))})"
            " ORDER BY day DESC LIMIT 1",
            *(until.isoformat(), *names),
        )
        return date.fromisoformat(day) if day else None

    def span_of(self, metric: Metric, until: date) -> Period | None:
        """From its first to its last whole day, up to `until`."""
        query = "SELECT day FROM health_metrics WHERE NOT partial AND name = ? AND day BETWEEN ? AND ?"
        wanted = metric.name, str(EVER.first), str(until)
        if not (last := self._db.value(f"{query} ORDER BY day DESC LIMIT 1", *wanted)):
            return None
        first = self._db.value(f"{query} ORDER BY day LIMIT 1", *wanted)
        return Period(date.fromisoformat(first), date.fromisoformat(last))

    def span_of_latest(self, count: int) -> Period:
        """From the first of the last so many days that have figures, however long ago, to today."""
        today = self.clock.today()
        first = self._db.value(
            "SELECT min(day) FROM (SELECT DISTINCT day FROM health_metrics WHERE day <= ?"
            " ORDER BY day DESC LIMIT ?)",
            *(today.isoformat(), count),
        )
        return Period(date.fromisoformat(first) if first else today, today)

    def checksum_before(self, day: date) -> list[tuple[int, float]]:
        """Changes when a figure or a factor's value of an earlier day is added or corrected."""
        summing = "SELECT count(*), total(value) FROM {} WHERE day < ?"
        tables = ("health_metrics", "health_factors")
        return [tuple(self._db.all(summing.format(table), day.isoformat())[0]) for table in tables]

    def _announced_watches(self) -> list[date]:
        return [date.fromisoformat(day) for day in self._db.get_state("new_watches", [])]

    def _makers(self) -> dict[Origin, str]:
        makers = {origin: origin.maker for origin in Origin}
        for new, old in self._db.get_state("same_watches", {}).items():
            makers = {origin: old if maker == new else maker for origin, maker in makers.items()}
        return makers

    def _by_watch(self, period: Period, before: date = date.max) -> ByWatch:
        whole = "FROM health_metrics WHERE NOT partial AND day BETWEEN ?1 AND ?2"
        rows = self._db.execute(
            f"SELECT day, origin, name, value {whole}"
            f" AND (day < ?3 OR (name, day) IN (SELECT name, max(day) {whole} GROUP BY name))",
            *(period.first.isoformat(), period.last.isoformat(), before.isoformat()),
        )
        rows.row_factory = None
        ranks = {origin: rank for rank, origin in enumerate(Origin)}
        makers, announced = self._makers(), self._announced_watches()
        figures: defaultdict[str, dict[date, dict[Watch, float]]] = defaultdict(dict)
        for text, origin, name, value in sorted(rows, key=lambda row: (row[0], ranks[row[1]])):
            day = date.fromisoformat(text)
            figures[name].setdefault(day, {}).setdefault(
                (makers[origin], bisect_right(announced, day)), value
            )
        return figures

    def _put_values(self, table: str, origin: Origin, days: DaysView) -> int:
        rows = (
            (str(day), name, origin, value) for day, values in days.items() for name, value in values.items()
        )
        return self._put(table, ("value",), rows)

    def _put(self, table: str, columns: tuple[str, ...], rows: Iterable[tuple[object, ...]]) -> int:
        """Insert the rows, or update these columns where they differ."""
        old, new = ", ".join(columns), ", ".join(f"excluded.{column}" for column in columns)
        changed = 0
        for batch in batched(rows, _ROWS_AT_ONCE, strict=False):
            statement = (
                f"INSERT INTO {table} VALUES ({', '.join('?' * len(batch[0]))})"
                f" ON CONFLICT DO UPDATE SET ({old}) = ({new}) WHERE ({old}) != ({new})"
            )
            with self._db.transaction():
                changed += sum(self._db.execute(statement, *row).rowcount for row in batch)
            # SQLite's writers do not queue, so a message could wait for the last batch.
            if len(batch) == _ROWS_AT_ONCE:
                time.sleep(0.002)
        return changed

    def _read(self, rows_where: str, period: Period, *values: str) -> Days:
        rows = self._db.execute(
            f"SELECT origin, day, name, value FROM {rows_where} day BETWEEN ? AND ?",
            *(*values, period.first.isoformat(), period.last.isoformat()),
        )
        rows.row_factory = None  # plain tuples are quicker
        worst_first = {origin: -rank for rank, origin in enumerate(Origin)}
        days: defaultdict[str, dict[str, float]] = defaultdict(dict)
        for _, day, name, value in sorted(rows, key=lambda row: worst_first[row[0]]):
            days[day][name] = value
        return {date.fromisoformat(day): days[day] for day in sorted(days)}
