"""The report's tables: each figure over the period, beside the time before it."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from statistics import mean, median

from services.core import Period, counted, short_date
from services.factors.outcomes import Tracked
from services.health.baseline import BASELINE_DAYS, MIN_DAYS, baseline_of
from services.health.history import DaysView
from services.health.metrics import MAIN_METRICS, Metric
from services.report.content import ReportTable, Sketch

type Series = Mapping[date, float]

MAX_POINTS, MAX_LISTED_DAYS = 120, 6
NONE = "–"


def day_words(day: date) -> str:
    return short_date(day, weekday=False, year=True)


def by_name(days: DaysView) -> dict[str, dict[date, float]]:
    series: dict[str, dict[date, float]] = defaultdict(dict)
    for day, values in days.items():
        for name, value in values.items():
            series[name][day] = value
    return dict(series)


def within(values: Series, period: Period) -> dict[date, float]:
    return {day: values[day] for day in sorted(values) if period.first <= day <= period.last}


def is_symptom(metric: Metric) -> bool:
    """Only a scale from 0 can say that it was absent."""
    return metric.kind != "figure" and metric.higher_is_better is False and metric.low == 0


def _columns(name: str, now: str = "This period", before: str = "Baseline") -> dict[str, float]:
    return {name: 3.4, now: 5.5, before: 3.4, "chart": 5.5}


def _figure(value: float) -> str:
    """As it was measured, less the digits that a day's mean adds."""
    return f"{value:,.0f}" if abs(value) >= 10_000 else f"{value:.5g}"


def _share(values: Series) -> str:
    present = sum(value > 0 for value in values.values())
    return f"{present} of {counted(len(values), 'day')} ({present / len(values):.0%})" if values else NONE


def _average(metric: Metric, values: Series) -> str:
    if not values or metric.kind == "yes_no":
        return _share(values)
    return f"Mean {mean(values.values()):.1f}, {counted(len(values), 'day')}"


@dataclass(frozen=True)
class Tabulator:
    period: Period

    @property
    def before(self) -> Period:
        """The baseline: as long as the period, and at least four weeks."""
        length = max(len(self.period.days()), BASELINE_DAYS)
        return Period.ending(self.period.first - timedelta(days=1), length)

    def symptoms(self, outcomes: Iterable[Tracked]) -> ReportTable:
        rows: list[list[str | Sketch]] = []
        found = [(it, within(it.values, self.period)) for it in outcomes if is_symptom(it.metric)]
        for (_, metric, _, values), now in sorted(found, key=lambda it: -sum(map(bool, it[1].values()))):
            if not now:
                continue
            days, is_rated = [day for day in now if now[day]], metric.kind == "rating"
            worst = f", worst {max(now.values()):g} of {metric.high:g}" if is_rated and days else ""
            ends = ("0", f"{metric.high:g}") if is_rated else ("", "")
            said = f"{_share(now)}{worst}\n{self._dates(days)}".strip()
            rows.append(
                [
                    metric.label,
                    said,
                    _share(within(values, self.before)),
                    self._sketch(now, 0, metric.high, ends, bars=True),
                ]
            )
        note = (
            "Of the days with a record; grey marks are days without it, or whose diary does not mention it."
        )
        return ReportTable("Symptom days", _columns("Symptom"), rows, note)

    def ratings(self, outcomes: Iterable[Tracked]) -> ReportTable:
        rows: list[list[str | Sketch]] = []
        for _, metric, _, values in outcomes:
            if metric.kind != "figure" and not is_symptom(metric) and (now := within(values, self.period)):
                ends = f"{metric.low:g}", f"{metric.high:g}"
                best = {True: f", {ends[1]} is best", False: f", {ends[1]} is worst", None: ""}
                scale = f"\n{'–'.join(ends)}{best[metric.higher_is_better]}" * (metric.kind == "rating")
                averages = _average(metric, now), _average(metric, within(values, self.before))
                rows.append(
                    [metric.label + scale, *averages, self._sketch(now, metric.low, metric.high, ends)]
                )
        return ReportTable("Self-ratings", _columns("Rating"), rows)

    def medication(self, doses: Iterable[tuple[date, str, float | None]]) -> ReportTable:
        taken: dict[str, dict[date, float]] = defaultdict(lambda: defaultdict(float))
        names, counts = {}, Counter[str]()
        for day, name, dose in doses:
            names[key := name.casefold()] = name
            taken[key][day] += 1 if dose is None else dose
            counts[key] += day >= self.period.first
        rows: list[list[str | Sketch]] = []
        for key, count in counts.most_common():
            now, earlier = within(taken[key], self.period), within(taken[key], self.before)
            most, before = max(now.values(), default=1), counted(len(earlier), "day") if earlier else NONE
            said = f"{counted(len(now), 'day')}, {counted(count, 'dose')}\n{self._dates(list(now))}"
            sketch = self._sketch(now, 0, most, ("0", f"{most:g}×") if now else ("", ""), bars=True)
            rows.append(
                [names[key], said if now else f"Last logged on {day_words(max(earlier))}", before, sketch]
            )
        note = "As logged, so doses may be missing. Bars are a day's total, in multiples of the usual dose."
        return ReportTable("Medication", _columns("Name"), rows, note)

    def figures(self, title: str, series: Iterable[tuple[str, str, Series]]) -> ReportTable:
        """Each has a name and a unit."""
        rows: list[list[str | Sketch]] = []
        for name, unit, values in series:
            if not (now := within(values, self.period)):
                continue
            low, high, last = min(now.values()), max(now.values()), max(now)
            ends = _figure(low), _figure(high)
            spread = f"\n{len(now)} days, median {_figure(median(now.values()))}" * (len(now) > 1)
            previous = max((day for day in values if day < self.period.first), default=None)
            before = f"{_figure(values[previous])} on {day_words(previous)}" if previous else NONE
            latest = f"{f'{_figure(now[last])} {unit}'.strip()} on {day_words(last)}{spread}"
            rows.append(
                [name, latest, before, self._sketch(now, low, high, ends if low < high else ("", ""))]
            )
        note = "Several readings on one day are averaged."
        return ReportTable(title, _columns("Name", "Latest", "Last before the period"), rows, note)

    def watch(self, days: DaysView, changes: Sequence[date]) -> ReportTable:
        rows: list[list[str | Sketch]] = []
        series = by_name(days)
        for metric in MAIN_METRICS:
            values = series.get(metric.name, {})
            if not (now := within(values, self.period)):
                continue
            middle, earlier = median(now.values()), list(within(values, self.before).values())
            said, before, band = f"{metric.format(middle)}, {counted(len(now), 'day')}", NONE, None
            if len(earlier) >= MIN_DAYS:
                usual = baseline_of(metric, earlier)
                band, change = (usual.low, usual.high), middle - usual.usual
                if (size := metric.format(abs(change))) != metric.format(0):
                    said += f"\n{size} {'above' if change > 0 else 'below'} baseline"
                reach = "–".join(map(metric.number, band))
                before = f"{metric.format(usual.usual)}, {usual.n} days\nUsual {reach}"
            low, high = min([*now.values(), *(band or ())]), max([*now.values(), *(band or ())])
            ends = metric.number(low), metric.number(high)
            rows.append([metric.label, said, before, self._sketch(now, low, high, ends, band)])
        note = "Medians. The grey band is the baseline's usual range."
        if changes:
            note += f" The watch changed on {day_words(changes[-1])}: each figure is from one watch only."
        return ReportTable("Watch", _columns("Figure"), rows, note)

    def _dates(self, days: Sequence[date]) -> str:
        if len(days) > MAX_LISTED_DAYS:
            return f"{day_words(days[0])} to {day_words(days[-1])}"
        is_long = (self.period.last - self.period.first).days >= 365
        return ", ".join(short_date(day, weekday=False, year=is_long).replace(" ", "\u00a0") for day in days)

    def _sketch(
        self,
        values: Series,
        low: float,
        high: float,
        ends: tuple[str, str],
        band: tuple[float, float] | None = None,
        bars: bool = False,
    ) -> Sketch:
        """Days that lie too close to tell apart give their mean or, as bars, their highest."""

        def height(value: float) -> float:
            return (value - low) / (high - low) if high > low else 0.5

        length, near = max((self.period.last - self.period.first).days, 1), defaultdict(list)
        for day, value in values.items():
            near[round((day - self.period.first).days / length * MAX_POINTS)].append(value)
        points = [
            (place / MAX_POINTS, height(max(each) if bars else mean(each))) for place, each in near.items()
        ]
        return Sketch(points, bars, ends, (height(band[0]), height(band[1])) if band else None)
