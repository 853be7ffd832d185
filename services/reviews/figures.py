"""A review's figures, as Markdown lines. A day without a value is unknown, and counts nowhere."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from statistics import fmean

from services.core import Period, counted, literal, short_date
from services.core.factor_source import factor_name, spoken
from services.factors.outcomes import Outcomes, Tracked
from services.health.history import HealthHistory
from services.health.metrics import MAIN_METRICS, METRICS, Metric
from services.health.readings import EVER, Activity
from services.insights.service import Insights
from services.reviews.periods import ReviewPeriod

MIN_COMPARED_DAYS, MIN_DAYS_FOR_RECORD, MAX_LINES = 3, 60, 6
_BESTS = {
    "sleep_hours": ("Longest sleep", max),
    "hrv": ("Highest HRV", max),
    "resting_hr": ("Lowest resting heart rate", min),
    "steps": ("Most steps", max),
}

type Values = Mapping[date, float]


def _during(values: Values, period: Period) -> dict[date, float]:
    return {day: value for day, value in values.items() if period.first <= day <= period.last}


def _average_line(metric: Metric, values: Values, period: ReviewPeriod, has_new_watch: bool = False) -> str:
    now, before = _during(values, period.so_far), _during(values, period.before)
    if not now:
        return ""

    def shown(known: Values, of: Period) -> str:
        if metric.kind == "yes_no":
            return f"{sum(map(bool, known.values()))} of {counted(len(known), 'day')}"
        # Today's figure may be still to come, and a tenth missing changes little.
        is_patchy = len(known) < 0.9 * (len(of.days()) - (of.last == period.today))
        return metric.format(fmean(known.values())) + f" over {counted(len(known), 'day')}" * is_patchy

    line = f"{literal(metric.label)}: **{shown(now, period.so_far)}**"
    if has_new_watch or min(len(now), len(before)) < min(MIN_COMPARED_DAYS, len(period.before.days())):
        return line
    change = fmean(now.values()) - fmean(before.values())
    arrow = "" if abs(change) < metric.noise else " ↑" if change > 0 else " ↓"
    return f"{line}{arrow} (before: {shown(before, period.before)})"


def _workout_totals(workouts: Sequence[Activity]) -> str:
    hours = sum(workout.minutes for workout in workouts) / 60
    km = sum(workout.figures.get("distance_km", 0) for workout in workouts)
    parts = [f"{len(workouts)}×", hours and METRICS["sleep_hours"].format(hours), km and f"{km:,.1f} km"]
    return ", ".join(part for part in parts if part)


@dataclass(frozen=True)
class Figures:
    """Its methods block."""

    health: HealthHistory
    outcomes: Outcomes
    insights: Insights

    def sections(self, period: ReviewPeriod, tracked: Mapping[str, Tracked]) -> dict[str, list[str]]:
        history: defaultdict[str, dict[date, float]] = defaultdict(dict)
        both = Period(period.before.first, period.so_far.last)
        ever = Period(min(EVER.first, both.first), both.last)
        for day, figures in self.health.days(both).items():
            for name, value in figures.items():
                history[name][day] = value
        watches = [day for day in self.health.watch_changes() if day <= period.so_far.last]
        new = [day for day in watches if day > period.before.first]
        averages = [_average_line(metric, history[metric.name], period, bool(new)) for metric in MAIN_METRICS]
        if new and any(averages):
            averages.append(
                f"Not compared, as the watch or source changed on {short_date(new[-1], year=True)}."
            )
        seen = [it for it in tracked.values() if _during(it.values, period.so_far)]
        seen.sort(key=lambda it: -sum(map(bool, _during(it.values, period.so_far).values())))
        # Workouts are factors too, but have a section of their own.
        kinds = {"workout"} | {factor_name(workout.kind) for workout in self.health.activities(both)}
        seen = [it for it in seen if it.factor.name not in kinds]
        habits = [
            it
            for it in seen
            if not it.is_outcome and it.metric.kind == "yes_no" and any(_during(it.values, both).values())
        ]
        # A property that every note has, such as "type: daily", is no habit.
        habits = [it for it in habits if not all(it.values.values())]
        own = [it for it in seen if it.is_outcome]
        sections = {
            "Daily averages": averages,
            "How you were": [_average_line(it.metric, it.values, period) for it in own[:MAX_LINES]],
            "Workouts": self._workouts(period),
            "Habits": [_average_line(it.metric, it.values, period) for it in habits[:MAX_LINES]],
            "Bests": [
                _best(name, self.health.values(name, ever), period, max(watches, default=date.min))
                for name in _BESTS
            ],
            "New findings": self._findings(period, tracked),
        }
        return {title: kept for title, lines in sections.items() if (kept := list(filter(None, lines)))}

    def _workouts(self, period: ReviewPeriod) -> list[str]:
        now, before = self.health.activities(period.so_far), self.health.activities(period.before)
        if not now:
            return [f"None from your watch or imports (before: {_workout_totals(before)})"] if before else []
        # Totals from before the records began would make any period look like a leap.
        began = Period(min(EVER.first, period.before.first), period.before.first + timedelta(days=6))
        is_comparable = bool(self.health.latest(began.last) or self.health.activities(began))
        lines = []
        for kind, _ in Counter(workout.kind for workout in now).most_common(MAX_LINES):
            these, earlier = ([it for it in found if it.kind == kind] for found in (now, before))
            against = f" (before: {_workout_totals(earlier) if earlier else 'none'})" * is_comparable
            lines.append(f"{literal(spoken(kind).capitalize())}: **{_workout_totals(these)}**{against}")
        return lines

    def _findings(self, period: ReviewPeriod, tracked: Mapping[str, Tracked]) -> list[str]:
        """A factor that has since been hidden or made private is not among `tracked`."""
        labels = {name: it.metric.label for name, it in tracked.items()}
        labels |= {name: metric.label for name, metric in METRICS.items()}
        of_days = {name for name, it in tracked.items() if it.metric.kind == "yes_no"}
        changes = {True: ("rarer", "more common"), False: ("lower", "higher")}
        lines = [
            literal(f"{labels[metric]} is {changes[metric in of_days][rising]} with {spoken(factor)}")
            for factor, metric, rising in self.insights.told_in(period.so_far)
            if factor in labels and metric in labels
        ]
        return [*lines[:MAX_LINES], "/insights has them as they stand today."] if lines else []


def _best(name: str, values: Values, period: ReviewPeriod, watch_since: date) -> str:
    title, best = _BESTS[name]
    if len(now := _during(values, period.so_far)) < MIN_COMPARED_DAYS:
        return ""
    day = best(now, key=now.__getitem__)
    first = period.so_far.first
    earlier = [value for at, value in values.items() if watch_since <= at < first]
    is_record = len(earlier) >= MIN_DAYS_FOR_RECORD and best(now[day], *earlier) not in earlier
    when = short_date(day, year=period.so_far.first.year != period.so_far.last.year)
    return f"{title}: {METRICS[name].format(now[day])} on {when}" + " 🏆 a new record" * is_record
