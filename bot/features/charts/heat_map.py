"""A year as twelve calendars, each day shaded by its value."""

from bisect import bisect_left
from datetime import date
from itertools import groupby

from services.charts.kinds import Line
from services.core import Period
from services.core.wording import month_name

SHADES = 5


class HeatMap:
    def __init__(self, line: Line, period: Period) -> None:
        self.metric, self.values = line.metric, line.values
        self.months = [(name, list(days)) for name, days in groupby(period.days(), month_name)]
        ordered = sorted(line.values.values())
        self._tops = [0, 1] if self.metric.kind == "yes_no" else sorted(set(ordered))
        if len(self._tops) > SHADES:  # Each shade then has about as many days.
            ends = (ordered[(len(ordered) * n - 1) // SHADES] for n in range(1, SHADES + 1))
            highest_alike = {self.metric.number(value): value for value in ordered}
            self._tops = sorted({highest_alike[self.metric.number(end)] for end in ends})
        self.legend = []
        for shade, values in groupby(ordered, self.shade):
            within = list(values)
            self.legend.append((shade, self.metric.range(within[0], within[-1])))

    def shade(self, value: float) -> int:
        """From 0 for the lowest values to 4 for the highest."""
        steps = len(self._tops) - 1
        return round((SHADES - 1) * bisect_left(self._tops, value) / steps) if steps else SHADES // 2

    def brief(self, day: date) -> str:
        """Short enough for a cell."""
        value = self.values[day]
        if self.metric.unit == "h":
            return "{}:{:02}".format(*divmod(round(value * 60), 60))
        if abs(value) >= 1000:
            return f"{value / 1000:.{1 if abs(value) < 9950 else 0}f}k"
        return self.metric.number(value)
