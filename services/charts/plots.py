"""Pure functions from a chart's data to PNG bytes. A chart is as wide as a phone, so points are true size."""

import io
import math
import textwrap
from collections.abc import Sequence
from datetime import date
from statistics import fmean
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import get_font_names
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.text import Text
from matplotlib.ticker import MaxNLocator

from services.charts.kinds import Chart, Line, Periods, Trend, WithAndWithout
from services.core import Period
from services.core.wording import counted, month_name, short_date
from services.health.metrics import METRICS, Metric

WIDTH_INCHES, DPI = 3.6, 300
INK, MUTED, BLUE, ORANGE, BAND, GRID = "#1c2430", "#5d6877", "#1f66b3", "#d1600f", "#dceaf7", "#e9ecf0"
MAX_DOTS = 62
# DejaVu has no Chinese, Japanese or Korean; macOS has the second and Linux often the third.
FONTS = ("DejaVu Sans", "Arial Unicode MS", "Noto Sans CJK JP")

matplotlib.rcParams.update(
    {
        "font.family": [name for name in FONTS if name in get_font_names()],
        "font.size": 9.5,
        "text.color": INK,
        "text.parse_math": False,
        "axes.titlesize": 10.5,
        "axes.titleweight": "bold",
        "axes.titlelocation": "left",
        "axes.axisbelow": True,
        "grid.color": GRID,
    }
)
matplotlib.rc("axes.spines", top=False, right=False, left=False, bottom=False)
matplotlib.rc("xtick", labelcolor=MUTED, bottom=False)
matplotlib.rc("ytick", labelcolor=MUTED, left=False)


def trend(chart: Trend) -> bytes:
    days = Period(chart.first, chart.last).days()
    keys = ["Band: your usual range."] * any(line.baseline for line in chart.lines)
    keys += ["Line: 7-day average."] * (len(days) > MAX_DOTS)
    figure, panels = _figure(len(chart.lines), 1.25, footer=" ".join(keys))
    for axes, line in zip(panels, chart.lines, strict=True):
        _draw_line(axes, line, days)
    ticks = range(len(days) - 1, -1, -_days_between_ticks(len(days)))
    panels[-1].set_xticks(ticks, [_tick(days[tick], len(days)) for tick in ticks])
    return _png(figure)


def with_and_without(chart: WithAndWithout) -> bytes:
    metric = METRICS[chart.metric]
    title = f"{metric.label} with and without {_clipped(chart.factor, 60)}"
    figure, [axes] = _figure(1, 1.3, title, chart.caption)
    _draw_groups(axes, metric, ("With", "Without"), (chart.with_values, chart.without_values))
    return _png(figure)


def periods(chart: Periods) -> bytes:
    names = [_clipped(name, 40) for name in chart.names]
    figure, panels = _figure(len(chart.values), 1.25, " against ".join(names), shared=False)
    for axes, (name, groups) in zip(panels, chart.values.items(), strict=True):
        _draw_groups(axes, METRICS[name], names, groups)
        axes.set_title(METRICS[name].label)
    return _png(figure)


def png(chart: Chart) -> bytes:
    match chart:
        case Trend():
            return trend(chart)
        case WithAndWithout():
            return with_and_without(chart)
        case Periods():
            return periods(chart)


def _figure(
    panels: int, inches_each: float, title: str = "", caption: str = "", footer: str = "", shared: bool = True
) -> tuple[Figure, list[Axes]]:
    title, footer = textwrap.fill(title, 34), textwrap.fill(caption or footer, 50)
    text_inches = 0.2 * len(title.splitlines()) + 0.16 * len(footer.splitlines())
    height = 0.4 + inches_each * max(panels, 1.5) + text_inches
    figure = Figure((WIDTH_INCHES, height), DPI, layout=ConstrainedLayoutEngine(w_pad=0.08, h_pad=0.07))
    if title:
        _fit(figure.suptitle(title, x=0.025, ha="left", fontsize=11.5, fontweight="bold"))
    if footer:
        _fit(figure.supxlabel(footer, x=0.025, ha="left", fontsize=9, color=MUTED))
    return figure, list(figure.subplots(panels, sharex=shared, squeeze=False)[:, 0])


def _draw_line(axes: Axes, line: Line, days: list[date]) -> None:
    metric, usual = METRICS[line.metric], line.baseline
    values = [line.values.get(day, math.nan) for day in days]  # a gap stays a gap
    crowded = len(days) > MAX_DOTS
    if crowded:
        axes.plot(values, ".", color=BLUE, alpha=0.3, markersize=3, markeredgewidth=0)
        axes.plot(_weekly_averages(values), color=BLUE, linewidth=1.5)
    else:
        axes.plot(values, "o-", color=BLUE, linewidth=1.4, markersize=2.8)
    if usual:
        axes.axhspan(usual.low, usual.high, color=BAND, linewidth=0, zorder=0)
        axes.axhline(usual.usual, color=BLUE, linewidth=0.6, linestyle=(0, (4, 3)), alpha=0.6)
        outside = [value if value < usual.low or value > usual.high else math.nan for value in values]
        axes.plot(outside, "o", color=ORANGE, markersize=2 if crowded else 5)
    latest = max(line.values)
    when = "" if (days[-1] - latest).days <= (not metric.night) else f" on {_tick(latest, 0)}"
    axes.set_title(metric.label)
    axes.set_title(metric.format(line.values[latest]) + when, loc="right", fontweight="normal", fontsize=9.5)
    axes.set_xlim(-0.03 * len(days), 1.03 * len(days) - 1)
    axes.margins(y=0.12)
    _scale(axes.yaxis, metric, 5)


def _draw_groups(axes: Axes, metric: Metric, names: Sequence[str], groups: Sequence[list[float]]) -> None:
    for row, name, values, colour in zip((1, 0), names, groups, (ORANGE, BLUE), strict=True):
        label = f"{_clipped(name, 18)}: "
        if values:
            # Steps of the golden ratio spread the dots evenly, and the same way each time.
            heights = [row + 0.36 * (position * 0.618 % 1 - 0.5) for position in range(len(values))]
            faint = 0.6 if len(values) < 100 else 0.3
            axes.scatter(values, heights, s=13, color=colour, alpha=faint, linewidths=0)
            axes.vlines(fmean(values), row - 0.25, row + 0.25, color=INK, linewidth=2)
            label += f"{metric.format(fmean(values))}, {counted(len(values), 'day')}"
        else:
            label += "no data"
        place = axes.get_yaxis_transform()
        _fit(
            axes.text(0, row + 0.3, label, transform=place, color=colour, va="bottom", weight="bold", size=9)
        )
    axes.set_ylim(-0.35, 1.75)
    axes.set_yticks([])
    _scale(axes.xaxis, metric, 6)


def _scale(axis: Any, metric: Metric, ticks: int) -> None:
    axis.set_major_locator(MaxNLocator(ticks, steps=[1, 2, 5, 10], integer=metric.unit != "h"))
    axis.set_major_formatter(
        lambda value, _: f"{value / 1000:g}k" if value >= 1000 else f"{value:g} {metric.unit}".strip()
    )
    axis.grid(visible=True)


def _fit(text: Text) -> None:
    """Lines are wrapped by their letters, and wide letters can still overrun."""
    overrun = text.get_window_extent().width / (0.93 * WIDTH_INCHES * DPI)
    text.set_fontsize(float(text.get_fontsize()) / max(overrun, 1))


def _clipped(name: str, max_characters: int) -> str:
    return name if len(name) <= max_characters else f"{name[: max_characters - 1].rstrip()}…"


def _weekly_averages(values: list[float]) -> list[float]:
    weeks = (values[max(end - 3, 0) : end + 4] for end in range(len(values)))
    known = ([value for value in week if not math.isnan(value)] for week in weeks)
    return [fmean(week) if len(week) >= 3 else math.nan for week in known]


def _days_between_ticks(days: int) -> int:
    """Whole weeks where they fit, so that every tick is the same weekday."""
    step = math.ceil(days / 4)
    return step if days < 14 else 7 * math.ceil(step / 7)


def _tick(day: date, span_days: int) -> str:
    return f"{month_name(day, short=True)} ’{day:%y}" if span_days > 280 else short_date(day, weekday=False)


def _png(figure: Figure) -> bytes:
    image = io.BytesIO()
    figure.savefig(image, format="png")
    return image.getvalue()
