"""What the engine is given: the days, and the role that each column plays."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from datetime import date
from pathlib import Path

from services.core import DaywardError, Period
from services.core.factor_source import factor_name
from services.factors.outcomes import as_outcome, obvious_outcome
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

    def new_levels(self, metric: str) -> Collection[date]:
        return () if metric in self.outcomes else self.watch_changes


WATCH_ONLY = Roles()


@dataclass(frozen=True)
class Tables:
    metrics: Days
    """The watch's figures and the owner's outcomes."""
    factors: Days
    roles: Roles

    def within(self, *periods: Period) -> "Tables":
        metrics, factors = (
            {day: values for day, values in days.items() if any(it.first <= day <= it.last for it in periods)}
            for days in (self.metrics, self.factors)
        )
        return Tables(metrics, factors, self.roles)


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
    return Tables(dict(sorted(metrics.items())), factors, replace(roles, outcomes=outcomes))


def with_outcomes(tables: Tables, wanted: Iterable[str]) -> Tables:
    """Make outcomes of these columns too. One that is a metric already stays as it is."""
    names = {
        factor_name(name): name
        for days in (tables.factors, tables.metrics)
        for row in days.values()
        for name in row
    }
    outcomes = dict(tables.roles.outcomes)
    for typed in wanted:
        if (name := names.get(factor_name(typed))) is None:
            raise DaywardError(
                f"There are no values named {typed!r}. Choose from: {', '.join(sorted(names))}."
            )
        if values := values_named(tables.factors, name):
            outcomes[name] = as_outcome(name, values)
    return arrange(tables.metrics, tables.factors, replace(tables.roles, outcomes=outcomes))


def of_file(path: Path, outcomes: Iterable[str]) -> Tables:
    """A daily table, with its obvious outcomes and these."""
    from services.health.daily_table import read_daily_table

    table = read_daily_table(path)
    names = dict.fromkeys(name for row in table.factors.values() for name in row)
    obvious = {name: it for name in names if (it := obvious_outcome(name, values_named(table.factors, name)))}
    try:
        return with_outcomes(arrange(table.days, table.factors, Roles(obvious)), outcomes)
    except DaywardError as error:
        raise DaywardError(f"{path.name}: {error}") from None
