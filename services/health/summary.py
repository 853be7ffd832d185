"""A period's health figures in few words, for a model. Code does all the arithmetic."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from datetime import date, timedelta
from itertools import groupby
from statistics import fmean

from services.health.baseline import BASELINE_DAYS, Baseline, values_of
from services.health.garmin_grafana import TIME_ZONE_SHIFT
from services.health.history import Days
from services.health.metrics import MAIN_METRICS, METRICS, Metric
from services.life_context.section import Period

_MOST_LISTED = 6
_GROUPINGS: dict[str, Callable[[date], str]] = {
    "weekly": lambda day: f"week of {day - timedelta(days=day.weekday())}",
    "monthly": lambda day: f"{day:%Y-%m}",
    "yearly": lambda day: f"{day:%Y}",
}


@dataclass(frozen=True)
class Summary:
    period: Period
    today: date
    days: Days
    partial: Days
    factors: Days
    baselines: Mapping[str, Baseline]

    def render(self, budget: int) -> str:
        """The most detailed version that fits."""
        for text in self._versions():
            if len(text) <= budget:
                return text
        cut = "\n(Cut to fit.)"
        return text[: max(budget - len(cut), 0)].rpartition("\n")[0] + cut

    def _versions(self) -> Iterator[str]:
        if not self.days:
            nothing = f"No whole night or day from {self.period.first} to {self.period.last}."
            yield "\n".join([nothing, *self._partial_lines(), *self._factor_lines()])
            yield nothing
            return
        head = [*self._overview(), *self._missing(), *self._partial_lines()]
        main = self._present(MAIN_METRICS)
        everything = self._present(tuple(METRICS.values()))
        yield "\n".join([*head, *self._day_lines(everything), *self._factor_lines()])
        yield "\n".join([*head, "To fit, sleep stages and factors are left out.", *self._day_lines(main)])
        for name, label in _GROUPINGS.items():
            intro = f"Too long to list each day, so these are {name} means (n). Ask for fewer days for more."
            yield "\n".join([*head, intro, *self._group_lines(main, label)])
        yield "\n".join([*head, "Too long to list the days. Ask for fewer days for more."])

    def _present(self, metrics: tuple[Metric, ...]) -> list[Metric]:
        return [metric for metric in metrics if values_of(metric, self.days)]

    def _overview(self) -> Iterator[str]:
        yield (
            f"Means from {self.period.first} to {self.period.last}; baseline is the median"
            f" of the {BASELINE_DAYS} days before. A night has the date of waking."
        )
        for metric in self._present(MAIN_METRICS):
            values, baseline = values_of(metric, self.days), self.baselines.get(metric.name)
            usual = f"baseline {_figure(metric, baseline.usual)} (n={baseline.n})" if baseline else None
            mean = f"{_figure(metric, fmean(values))} {metric.unit}".strip()
            yield f"- {metric.name}: {mean} (n={len(values)}), {usual or 'no baseline'}"

    def _missing(self) -> Iterator[str]:
        past = (day for day in self.period.days() if day <= self.today)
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
            yield f"{day:%F %a}|{'|'.join(cells)}"

    def _factor_lines(self) -> Iterator[str]:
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


def _pairs(values: Mapping[str, float]) -> str:
    return ", ".join(f"{name} {value:.10g}" for name, value in values.items())


def _some(items: list[str]) -> str:
    earlier = len(items) - _MOST_LISTED
    return "; ".join(items[-_MOST_LISTED:]) + (f"; and {earlier} earlier" if earlier > 0 else "")
