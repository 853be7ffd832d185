"""A period's health figures in few words, for a model. Code does all the arithmetic."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from datetime import date, timedelta
from itertools import groupby
from statistics import fmean
from typing import Any

from services.core import Clock, Period, weekday_name
from services.health.baseline import BASELINE_DAYS, Baseline, baselines_before, values_of
from services.health.history import Days, HealthHistory
from services.health.metrics import MAIN_METRICS, METRICS, NIGHT_METRICS, Metric
from services.health.readings import BEDTIME, TIME_ZONE_SHIFT, Activity

_MAX_LISTED = 6
_MIN_CHARACTERS_PER_VALUE = 3
_DATE_CHARACTERS = 14
_GROUPINGS: dict[str, Callable[[date], str]] = {
    "weekly": lambda day: f"week of {day - timedelta(days=day.weekday())}",
    "monthly": lambda day: f"{day:%Y-%m}",
    "yearly": lambda day: f"{day:%Y}",
}


@dataclass(frozen=True)
class Summary:
    period: Period
    clock: Clock
    days: Days
    partial: Days
    factors: Days
    extras: Days
    activities: list[Activity]
    baselines: Mapping[str, Baseline]
    today: Mapping[str, float]

    @classmethod
    def of(cls, health: HealthHistory, period: Period) -> "Summary":
        today = health.clock.today()
        return cls(
            period,
            health.clock,
            health.days(period),
            health.partial_days(period),
            health.factors(period),
            health.extras(period),
            health.activities(period),
            baselines_before(health, period.first, watch_on=period.last),
            health.days(Period(today, today)).get(today, {}),
        )

    @property
    def empty(self) -> bool:
        return not (self.days or self.partial or self.factors or self.extras or self.activities)

    def as_json(self) -> dict[str, Any]:
        """Every day lists every metric, with None for unknown."""
        return {
            "days": _dated({day: dict.fromkeys(METRICS) | values for day, values in self.days.items()}),
            "partial_days": _dated(self.partial),
            "factors": _dated(self.factors),
            "further_figures": _dated(self.extras),
            "activities": [
                {
                    "date": str(it.day),
                    "start": self.clock.local(it.start).isoformat(timespec="seconds"),
                    "end": self.clock.local(it.end).isoformat(timespec="seconds"),
                    "name": it.name,
                    "kind": it.kind,
                    **it.figures,
                }
                for it in self.activities
            ],
        }

    def render(self, budget: int) -> str:
        """The most detailed version that fits."""
        for text in self._versions(budget):
            if len(text) <= budget:
                return text
        cut = "\n(Cut to fit.)"
        return text[: max(budget - len(cut), 0)].rpartition("\n")[0] + cut

    def _versions(self, budget: int) -> Iterator[str]:
        if not self.days:
            nothing = f"No whole night or day from {self.period.first} to {self.period.last}."
            yield "\n".join(
                [*self._last_night(), nothing, *self._partial_lines(), *self._details(), *self._extra_lines()]
            )
            yield nothing
            return
        head = [
            *self._last_night(),
            *self._overview(),
            *self._missing(),
            *self._partial_lines(),
            *self._activity_counts(),
        ]
        main = self._present(MAIN_METRICS)
        everything = self._present(tuple(METRICS.values()))
        # Wording thousands of values only to find them too long would take most of the time.
        if _MIN_CHARACTERS_PER_VALUE * _count(self.days, self.factors) < budget:
            table = () if self._is_one_day and everything == main else self._day_lines(everything)
            daily = [*head, *table, *self._details()]
            if _MIN_CHARACTERS_PER_VALUE * _count(self.extras) < budget:
                yield "\n".join([*daily, *self._extra_lines()])
            if self.extras:
                yield "\n".join([*daily, self._extra_means()])
        left_out = "To fit, sleep stages, factors, single activities and further figures are left out."
        if len(self.days) * (_DATE_CHARACTERS + len(main)) < budget:
            yield "\n".join([*head, left_out, *self._day_lines(main)])
        for name, label in _GROUPINGS.items():
            intro = f"Too long to list each day, so these are {name} means (n). Ask for fewer days for more."
            yield "\n".join([*head, intro, *self._group_lines(main, label)])
        yield "\n".join([*head, "Too long to list the days. Ask for fewer days for more."])

    def _present(self, metrics: tuple[Metric, ...]) -> list[Metric]:
        return [metric for metric in metrics if values_of(metric, self.days)]

    @property
    def _is_one_day(self) -> bool:
        return self.period.first == self.period.last

    def _last_night(self) -> Iterator[str]:
        """Also shown for a period that ends yesterday, where a model may look for last night."""
        today = self.clock.today()
        if not self.period.first <= today <= self.period.last + timedelta(days=1):
            return
        known = [f"{m.label} {m.format(self.today[m.name])}" for m in NIGHT_METRICS if m.name in self.today]
        yield f"Last night ({today}): {', '.join(known) or 'no figures yet'}."

    def _overview(self) -> Iterator[str]:
        first, last = self.period.first, self.period.last
        what = f"Figures of {first}" if self._is_one_day else f"Means from {first} to {last}"
        baseline_is = f"baseline is the median of the {BASELINE_DAYS} days before"
        yield f"{what}; {baseline_is}. A night has the date of waking."
        for metric in self._present(MAIN_METRICS):
            values, baseline = values_of(metric, self.days), self.baselines.get(metric.name)
            usual = f"baseline {_figure(metric, baseline.usual)} (n={baseline.n})" if baseline else None
            mean = f"{_figure(metric, fmean(values))} {metric.unit}".strip()
            count = "" if self._is_one_day else f" (n={len(values)})"
            yield f"- {metric.name}: {mean}{count}, {usual or 'no baseline'}"

    def _missing(self) -> Iterator[str]:
        today = self.clock.today()
        past = (day for day in self.period.days() if day <= today)
        gaps = [
            list(run)
            for known, run in groupby(past, lambda day: day in self.days or day in self.partial)
            if not known
        ]
        if gaps:
            spans = [f"{gap[0]} to {gap[-1]}" if len(gap) > 1 else str(gap[0]) for gap in gaps]
            yield f"Days with no data, which is not zero ({sum(map(len, gaps))}): {_some(spans)}"

    def _partial_lines(self) -> Iterator[str]:
        if self.partial:
            days = [f"{day} {_pairs(values)}" for day, values in self.partial.items()]
            yield f"Only part of the day, so in no mean: {_some(days)}"

    def _day_lines(self, metrics: list[Metric]) -> Iterator[str]:
        yield f"date|{'|'.join(metric.name for metric in metrics)} (? is unknown)"
        for day, values in self.days.items():
            cells = (_figure(m, values[m.name]) if m.name in values else "?" for m in metrics)
            yield f"{day} {weekday_name(day, short=True)}|{'|'.join(cells)}"

    def _activity_counts(self) -> Iterator[str]:
        if counts := Counter(activity.kind for activity in self.activities):
            yield f"Activities: {', '.join(f'{kind} {count}×' for kind, count in counts.most_common(10))}"

    def _extra_lines(self) -> Iterator[str]:
        return (f"Further figures {day}: {_pairs(values)}" for day, values in self.extras.items())

    def _extra_means(self) -> str:
        means = (
            f"{name} {fmean(values):.5g} ({len(values)})" for name, values in by_name(self.extras).items()
        )
        return f"Further figures, to fit only as means (n): {', '.join(means)}"

    def _details(self) -> Iterator[str]:
        # An activity's name can be a coach's or an app's words, so the model is not shown it.
        for it in self.activities:
            figures = _pairs({"minutes": round(it.minutes), **it.figures})
            yield f"Activity {it.day} {self.clock.local(it.start):%H:%M %Z}: {it.kind}, {figures}"
        for day, values in self.factors.items():
            if shown := {name: value for name, value in values.items() if value or name != TIME_ZONE_SHIFT}:
                yield f"Factors {day}: {_pairs(shown)}"

    def _group_lines(self, metrics: list[Metric], label: Callable[[date], str]) -> Iterator[str]:
        yield f"period|{'|'.join(metric.name for metric in metrics)}"
        for name, members in groupby(self.days, label):
            days = {day: self.days[day] for day in members}
            cells = (
                f"{_figure(metric, fmean(values))} ({len(values)})"
                if (values := values_of(metric, days))
                else "?"
                for metric in metrics
            )
            yield f"{name}|{'|'.join(cells)}"


def _figure(metric: Metric, value: float) -> str:
    digits = 2 if metric.unit == "h" else 0 if metric.name == "steps" else 1
    return f"{round(value, digits):g}"


def _count(*tables: Days) -> int:
    return sum(len(values) for days in tables for values in days.values())


def _pairs(values: Mapping[str, float]) -> str:
    return ", ".join(f"{name} {describe_value(name, value)}" for name, value in values.items())


def describe_value(name: str, value: float) -> str:
    if name != BEDTIME:
        return f"{value:.10g}"
    hours, minutes = divmod(round(value * 60), 60)
    return f"{hours % 24:02}:{minutes:02}"


def by_name(days: Days) -> dict[str, list[float]]:
    columns: dict[str, list[float]] = {}
    for values in days.values():
        for name, value in values.items():
            columns.setdefault(name, []).append(value)
    return columns


def _dated(days: Mapping[date, Mapping[str, float | None]]) -> list[dict[str, Any]]:
    return [{"date": str(day), **values} for day, values in days.items()]


def _some(items: list[str]) -> str:
    earlier = len(items) - _MAX_LISTED
    return "; ".join(items[-_MAX_LISTED:]) + (f"; and {earlier} earlier" if earlier > 0 else "")
