"""A trend, drawn as SVG in a box of 100 by 100."""

from functools import cache
from itertools import accumulate
from statistics import fmean

from services.charts.kinds import Line
from services.core import Period
from services.health.metrics import MAIN_METRICS

SMOOTHED_FROM, MONTHLY_FROM = 60, 800


class Panel:
    def __init__(self, line: Line, period: Period) -> None:
        self.metric, self.usual, self.period = line.metric, line.baseline, period
        self.day, self.value = max(line.values.items())
        self.is_own, self.mean = self.metric not in MAIN_METRICS, fmean(line.values.values())
        self.span = (period.last - period.first).days
        self.window = 0 if self.span < SMOOTHED_FROM else 7 if self.span < MONTHLY_FROM else 31
        """How many days the strong line averages."""
        self._values = {(day - period.first).days: value for day, value in line.values.items()}
        reach = [*line.values.values(), *((self.usual.low, self.usual.high) if self.usual else ())]
        reach += [] if self.metric.kind == "figure" else [self.metric.low, self.metric.high]
        self.low, self.high = min(reach), max(reach)

    def y(self, value: float) -> float:
        return round(100 * (self.high - value) / (self.high - self.low), 1) if self.high > self.low else 50

    @property
    def readings(self) -> str:
        """For charts.js: each day's number and height, or nothing for a missing day."""
        known, reading = self._values, cache(lambda value: f"{self.metric.number(value)}@{self.y(value):g}")
        return "|".join(reading(known[n]) if n in known else "" for n in range(self.span + 1))

    @property
    def daily(self) -> str:
        if self.metric.kind == "yes_no":  # A stroke for a yes, and a dot for a no.
            return "".join(f"M{100 * n / self.span:.2f} 100V{self.y(it)}" for n, it in self._values.items())
        return self._path(self._values)

    @property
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
            for n in range(self.span + 1)
            if (count := counts[n + self.window] - counts[n]) > half
        }
        return self._path(means)

    def _path(self, values: dict[int, float]) -> str:
        """A missing day is a gap, and a day between two gaps a dot."""
        points = ((n - 1 in values, f"{100 * n / self.span:.2f} {self.y(v)}") for n, v in values.items())
        return "".join(f"L{point}" if joined else f"M{point}h0" for joined, point in points)
