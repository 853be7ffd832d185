"""One local history of daily health figures, whichever source they came from."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from datetime import date
from enum import StrEnum

from services.clock import Clock
from services.database import Database
from services.errors import DaywardError
from services.health.metrics import METRICS, Metric
from services.life_context.section import Period

type Days = dict[date, dict[str, float]]
type DaysView = Mapping[date, Mapping[str, float]]


class Origin(StrEnum):
    """Where two origins have the same figure of the same day, the one listed first counts."""

    INFLUXDB = "influxdb"
    TABLE = "table"


class HealthHistory:
    """An unknown figure is absent, never zero. Days come back oldest first."""

    def __init__(self, db: Database, clock: Clock) -> None:
        self._db = db
        self.clock = clock

    def save(
        self,
        origin: Origin,
        days: DaysView,
        factors: DaysView | None = None,
        *,
        partial: Collection[date] = (),
    ) -> int:
        """Store all or nothing, and count the values that were new or different. Nothing is removed.

        The day figures of today, and of the days in `partial`, are kept apart from those of whole days.
        """
        origin, today = Origin(origin), self.clock.today()
        changed = 0
        with self._db.transaction():
            for day, values in days.items():
                for name, value in values.items():
                    if not METRICS[name].plausible(value):
                        raise DaywardError(f"{value} cannot be the {name} of {day}. Nothing was stored.")
                    unfinished = not METRICS[name].night and (day >= today or day in partial)
                    changed += self._db.execute(
                        "INSERT INTO health_metrics VALUES (?, ?, ?, ?, ?) ON CONFLICT DO UPDATE"
                        " SET value = excluded.value, partial = excluded.partial"
                        " WHERE value != excluded.value OR partial != excluded.partial",
                        *(day.isoformat(), name, origin, value, unfinished),
                    ).rowcount
            for day, values in (factors or {}).items():
                for name, value in values.items():
                    changed += self._db.execute(
                        "INSERT INTO health_factors VALUES (?, ?, ?, ?) ON CONFLICT DO UPDATE"
                        " SET value = excluded.value WHERE value != excluded.value",
                        *(day.isoformat(), name, origin, value),
                    ).rowcount
        return changed

    def days(self, period: Period) -> Days:
        """Nights and whole days. Days with no figure are left out."""
        return self._read("health_metrics WHERE NOT partial AND", period)

    def partial_days(self, period: Period) -> Days:
        """Day figures that cover only part of their day, where no origin has the whole."""
        return self._read(
            "health_metrics AS part WHERE partial AND NOT EXISTS (SELECT 1 FROM health_metrics"
            " WHERE day = part.day AND name = part.name AND NOT partial) AND",
            period,
        )

    def factors(self, period: Period) -> Days:
        return self._read("health_factors WHERE", period)

    def latest(self, until: date, metrics: Iterable[Metric] = METRICS.values()) -> date | None:
        """The last day, up to `until`, that has any of these figures, whole or not."""
        names = [metric.name for metric in metrics]
        day = self._db.value(
            f"SELECT day FROM health_metrics WHERE day <= ? AND name IN ({','.join('?' * len(names))})"
            " ORDER BY day DESC LIMIT 1",
            *(until.isoformat(), *names),
        )
        return date.fromisoformat(day) if day else None

    def _read(self, rows_where: str, period: Period) -> Days:
        days: defaultdict[str, dict[str, float]] = defaultdict(dict)
        for origin in reversed(Origin):
            rows = self._db.execute(
                f"SELECT day, name, value FROM {rows_where} day BETWEEN ? AND ? AND origin = ?",
                *(period.first.isoformat(), period.last.isoformat(), origin),
            )
            rows.row_factory = None  # plain tuples are quicker
            for day, name, value in rows:
                days[day][name] = value
        return {date.fromisoformat(day): days[day] for day in sorted(days)}
