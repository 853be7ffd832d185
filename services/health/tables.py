"""The health figures and the workouts, for queries."""

from collections import Counter
from datetime import date

from services.core import Period
from services.core.table import DATE, DAYS, Column, Rows, TableSource
from services.health.history import HealthHistory
from services.health.metrics import METRICS

_WORKOUT_FIGURES = {"avg_hr": "average_hr", "ascent_m": "climb_m", "calories": "calories"}
_PARTIAL = Column("partial", "BOOLEAN", listed=False)


def health_tables(health: HealthHistory) -> list[TableSource]:
    def all_time() -> Period:
        return Period(date(1900, 1, 1), health.clock.today())

    def days() -> Rows:
        rows: dict[date, dict[str, object]] = {}
        partial = health.partial_days(all_time())
        for found in (health.extras(all_time()), partial, health.days(all_time())):
            for day, values in found.items():
                rows.setdefault(day, {}).update(values, date=day, partial=day in partial)
        uses = Counter(name for row in rows.values() for name in row)
        extras = [name for name, _ in uses.most_common() if name not in (*METRICS, "date", "partial")]
        measured = [metric for name, metric in METRICS.items() if name in uses]
        columns = [Column(it.name, about=it.unit.removeprefix("h"), grows=not it.night) for it in measured]
        return Rows([rows[day] for day in sorted(rows)], [*columns, *map(Column, extras)])

    def workouts() -> Rows:
        rows: list[dict[str, object]] = [
            {
                **{name: activity.figures.get(figure) for name, figure in _WORKOUT_FIGURES.items()},
                "date": activity.day,
                "start_time": health.clock.local(activity.start).replace(tzinfo=None),
                "kind": activity.kind,
                "minutes": activity.minutes or None,
                "distance_m": (km := activity.figures.get("distance_km")) and round(km * 1000, 3),
            }
            for activity in health.activities(all_time())
        ]
        kinds = Counter(str(row["kind"]) for row in rows)
        return Rows(rows, [Column("kind", "VARCHAR", choices=tuple(kind for kind, _ in kinds.most_common()))])

    return [
        TableSource(
            table=DAYS,
            columns=[DATE, *(Column(name, listed=False) for name in METRICS), _PARTIAL],
            read=days,
            columns_follow=("health_metrics", "health_extras"),
        ),
        TableSource(
            table="workouts",
            columns=[
                *(DATE, Column("start_time", "TIMESTAMP"), Column("kind", "VARCHAR")),
                *map(Column, ("minutes", "distance_m", *_WORKOUT_FIGURES)),
            ],
            read=workouts,
            columns_follow=("health_activities",),
        ),
    ]
