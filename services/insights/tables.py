"""What the engine is given: the days, and the role that each column plays."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from datetime import date

from services.factors.outcomes import as_outcome
from services.health.history import Days
from services.health.metrics import MAIN_METRICS, Metric

_MAX_STRESS_RATING = 10


@dataclass(frozen=True)
class Roles:
    outcomes: Mapping[str, Metric] = field(default_factory=dict)
    """The owner's own, which stand among the watch's metrics."""
    workouts: Collection[str] = ()
    """The factors that are kinds of workout."""
    watch_changes: Collection[date] = ()

    @property
    def metrics(self) -> dict[str, Metric]:
        return {metric.name: metric for metric in MAIN_METRICS} | dict(self.outcomes)


WATCH_ONLY = Roles()


@dataclass(frozen=True)
class Tables:
    metrics: Days
    """The watch's figures and the owner's outcomes."""
    factors: Days
    roles: Roles


def values_named(days: Days, name: str) -> list[float]:
    return [values[name] for values in days.values() if name in values]


def arrange(watch: Days, tracked: Days, roles: Roles) -> Tables:
    """Move the outcomes from among what is tracked to the metrics."""
    outcomes, stress = dict(roles.outcomes), values_named(watch, "stress")
    # A table's column of that name may be the owner's rating and not the watch's figure, which goes to 100.
    if stress and max(stress) <= _MAX_STRESS_RATING:
        outcomes.setdefault("stress", as_outcome("stress", stress))
    metrics = {day: dict(figures) for day, figures in watch.items()}
    factors: Days = {}
    for day, values in tracked.items():
        for name, value in values.items():
            (metrics if name in outcomes else factors).setdefault(day, {})[name] = value
    return Tables(
        dict(sorted(metrics.items())), factors, Roles(outcomes, roles.workouts, roles.watch_changes)
    )
