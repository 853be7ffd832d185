"""A trend, drawn as SVG in a box of 100 by 100."""

from functools import cache, cached_property
from itertools import accumulate, groupby
from statistics import fmean

from services.charts.kinds import Line
from services.core import Period
from services.health.metrics import MAIN_METRICS

SMOOTHED_FROM, MONTHLY_FROM = 60, 800
MAX_COLUMNS = 750
"""A chart is no wider in pixels, so more days than this share columns."""


class Panel:
    def __init__(self, line: Line, period: Period) -> None:
        self.metric, self.usual, self.period = line.metric, line.baseline, period
        self.day, self.value = max(line.values.items())
        self.is_own, self.mean = self.metric not in MAIN_METRICS, fmean(line.values.values())
        self.known_days = len(line.values)
        self.span = (period.last - period.first).days
        self.window = 0 if self.span < SMOOTHED_FROM else 7 if self.span < MONTHLY_FROM else 31
        """How many days the strong line averages."""
        self._step = self.span // MAX_COLUMNS + 1
        self._values = {(day - period.first).days: value for day, value in line.values.items()}
        reach = [*line.values.values(), *((self.usual.low, self.usual.high) if self.usual else ())]
        reach += [] if self.metric.kind == "figure" else [self.metric.low, self.metric.high]
        self.low, self.high = min(reach), max(reach)

    def y(self, value: float) -> float:
        return round(100 * (self.high - value) / (self.high - self.low), 1) if self.high > self.low else 50

    @cached_property
    def readings(self) -> str:
        """For charts.js: each day's number and height, or nothing for a missing day."""
        known, reading = self._values, cache(lambda value: f"{self.metric.number(value)}@{self.y(value):g}")
        return "|".join(reading(known[n]) if n in known else "" for n in range(self.span + 1))

    @cached_property
    def daily(self) -> str:
        if self.metric.kind == "yes_no":  # A stroke for a yes, and a dot for a no.
            return "".join(f"M{100 * n / self.span:.2f} 100V{self.y(it)}" for n, it in self._values.items())
        known, extremes = self._values, set()
        for _, column in groupby(known, lambda n: n // self._step):
            by_value = sorted(column, key=known.__getitem__)
            extremes |= {by_value[0], by_value[-1]}
        return self._path({n: known[n] for n in sorted(extremes)})

    @cached_property
    def smoothed(self) -> str:
        """Only where most days of the window are known."""
        if not self.window:
            return ""
        known, half = self._values, self.window // 2
        padded = range(-half, self.span + half + 1)
        sums = [0, *accumulate(known.get(n, 0) for n in padded)]
        counts = [0, *accumulate(n in known for n in padded)]
        means = {
            n: (sums[n + self.window] - sums[n]) / count
            for n in range(0, self.span + 1, self._step)
            if (count := counts[n + self.window] - counts[n]) > half
        }
        return self._path(means)

    def _path(self, values: dict[int, float]) -> str:
        """An empty column is a gap, and a day between two gaps a dot."""
        parts, previous = [], -2
        for n, value in values.items():
            point, column = f"{100 * n / self.span:.2f} {self.y(value)}", n // self._step
            parts.append(f"L{point}" if column - previous <= 1 else f"M{point}h0")
            previous = column
        return "".join(parts)
