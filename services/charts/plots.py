"""Pure functions from a chart's data to PNG bytes. A chart is as wide as a phone, so points are true size."""

import io
import math
import textwrap
from collections.abc import Sequence
from dataclasses import replace
from datetime import date, timedelta
from statistics import fmean
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.font_manager import get_font_names
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.text import Text
from matplotlib.ticker import FuncFormatter, MaxNLocator

from services.charts.kinds import CALENDAR_YEARS, Chart, Line, Periods, Plot, Trend, WithAndWithout
from services.core import Period
from services.core.wording import counted, month_name, short_date
from services.health.metrics import Metric

WIDTH_INCHES, DPI = 3.6, 300
INK, MUTED, BLUE, ORANGE, BAND, GRID = "#1c2430", "#5d6877", "#1f66b3", "#d1600f", "#dceaf7", "#e9ecf0"
MAX_DOTS = 62
HABIT_MARKS = ((ORANGE, "o"), ("#2a8a57", "s"), ("#8a4fb0", "^"), (INK, "x"))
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
        _draw_line(axes, line, days, chart.averages)
    ticks = range(len(days) - 1, -1, -_days_between_ticks(len(days)))
    panels[-1].set_xticks(ticks, [_tick(days[tick], len(days)) for tick in ticks])
    return _png(figure)


def with_and_without(chart: WithAndWithout) -> bytes:
    metric = chart.metric
    title = f"{metric.label} with and without {_clipped(chart.factor, 60)}"
    figure, [axes] = _figure(1, 1.3, title, chart.caption)
    _draw_groups(axes, metric, ("With", "Without"), (chart.with_values, chart.without_values))
    return _png(figure)


def periods(chart: Periods) -> bytes:
    names = [_clipped(name, 40) for name in chart.names]
    figure, panels = _figure(len(chart.values), 1.25, " against ".join(names), shared=False)
    for axes, (metric, groups) in zip(panels, chart.values.items(), strict=True):
        _draw_groups(axes, metric, names, groups)
        axes.set_title(metric.label)
    return _png(figure)


def lines(chart: Plot) -> bytes:
    order = sorted(range(len(chart.days)), key=chart.days.__getitem__)
    first, days = min(chart.days), [chart.days[row] for row in order]
    offsets, span = [(day - first).days for day in days], (days[-1] - first).days + 1
    figure, panels = _figure(len(chart.values), 1.5, footer=chart.caption)
    for axes, (name, column) in zip(panels, chart.values.items(), strict=True):
        values, size = [column[row] for row in order], 2.8 if len(days) <= MAX_DOTS else 1
        axes.plot(offsets, values, "o-", color=BLUE, linewidth=size / 2, markersize=size)
        for place, (habit, done) in enumerate(chart.habits.items()):
            colour, marker = HABIT_MARKS[place]
            marked = [value if done[row] == 1 else math.nan for row, value in zip(order, values, strict=True)]
            style: dict[str, Any] = {
                "markersize": size + 2 + 2 * place,
                "fillstyle": "none" if place else "full",
            }
            axes.plot(offsets, marked, marker, color=colour, label=_clipped(habit, 16), **style)
        axes.set_title(_clipped(name, 32))
        _plain_scale(axes.yaxis)
    if chart.habits:
        panels[-1].legend(loc="upper left", bbox_to_anchor=(-0.05, -0.16), ncols=2, frameon=False)
    ticks = range(span - 1, -1, -_days_between_ticks(span))
    panels[-1].set_xticks(ticks, [_tick(first + timedelta(tick), span) for tick in ticks])
    return _png(figure)


def bars(chart: Plot) -> bytes:
    """On their side, so that a phone has room for the labels."""
    rows = range(len(chart.labels))
    figure, panels = _figure(len(chart.values), 0.3 + 0.17 * len(rows), footer=chart.caption, shared=False)
    for axes, (name, values) in zip(panels, chart.values.items(), strict=True):
        drawn = axes.barh(rows, [0 if math.isnan(value) else value for value in values], 0.7, color=BLUE)
        axes.bar_label(
            drawn, ["no data" if math.isnan(it) else _amount(it) for it in values], padding=3, size=8.5
        )
        axes.set_yticks(rows, [_clipped(label, 16) for label in chart.labels])
        axes.set(xticks=[], ylim=(len(rows) - 0.5, -0.5), xmargin=0.25)
        axes.set_title(_clipped(name, 24))
    return _png(figure)


def scatter(chart: Plot) -> bytes:
    (across, xs), (up, ys) = chart.values.items()
    figure, [axes] = _figure(1, 2, footer=chart.caption)
    axes.scatter(xs, ys, s=14, color=BLUE, alpha=0.6 if len(xs) < 200 else 0.3, linewidths=0)
    axes.set_title(_clipped(up, 32))
    axes.set_xlabel(_clipped(across, 32), weight="bold", loc="right")
    _plain_scale(axes.xaxis)
    _plain_scale(axes.yaxis)
    return _png(figure)


def heat_map(chart: Plot) -> bytes:
    """A row for each month, and a square for each day."""
    [(name, values)] = chart.values.items()
    years = sorted({day.year for day in chart.days})[-CALENDAR_YEARS:]
    known = {day: value for day, value in zip(chart.days, values, strict=True) if day.year in years}
    months = [date(year, month, 1) for year in years for month in range(1, 13)]
    months = [month for month in months if min(known).replace(day=1) <= month <= max(known)]
    grid = [[math.nan] * 31 for _ in months]
    for day, value in known.items():
        grid[months.index(day.replace(day=1))][day.day - 1] = value
    figure, [axes] = _figure(
        1, 0.55 + 0.11 * len(months), _clipped(name, 60), f"Blank: no data. {chart.caption}"
    )
    shades = LinearSegmentedColormap.from_list("blues", [BAND, BLUE, INK])
    mesh = axes.pcolormesh(grid, cmap=shades, edgecolors="white", linewidth=0.6)
    axes.set_yticks(
        [row + 0.5 for row in range(len(months))], [_tick(month, 366) for month in months], size=8
    )
    axes.set_xticks([day - 0.5 for day in (1, 8, 15, 22, 29)], ["1", "8", "15", "22", "29"])
    axes.invert_yaxis()
    key = figure.colorbar(mesh, location="bottom", aspect=35, format=FuncFormatter(lambda it, _: _amount(it)))
    key.locator = MaxNLocator(4)
    return _png(figure)


def _amount(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"


def _plain_scale(axis: Any) -> None:
    axis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
    axis.set_major_formatter(lambda value, _: f"{value / 1000:g}k" if abs(value) >= 5000 else f"{value:g}")
    axis.grid(visible=True)


def png(chart: Chart) -> bytes:
    match chart:
        case Plot():
            return {"lines": lines, "bars": bars, "scatter": scatter, "calendar": heat_map}[chart.kind](chart)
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


def _draw_line(axes: Axes, line: Line, days: list[date], average: bool) -> None:
    metric, usual = line.metric, line.baseline
    values = [line.values.get(day, math.nan) for day in days]  # a gap stays a gap
    crowded = len(days) > MAX_DOTS
    if crowded:
        axes.plot(values, ".", color=BLUE, alpha=0.3, markersize=3, markeredgewidth=0)
        axes.plot(_weekly_averages(values), color=BLUE, linewidth=1.5)
    elif metric.kind == "yes_no":
        axes.plot(values, "o", color=BLUE, markersize=2.8)
    else:
        axes.plot(values, "o-", color=BLUE, linewidth=1.4, markersize=2.8)
    if usual:
        axes.axhspan(usual.low, usual.high, color=BAND, linewidth=0, zorder=0)
        axes.axhline(usual.usual, color=BLUE, linewidth=0.6, linestyle=(0, (4, 3)), alpha=0.6)
        outside = [value if value < usual.low or value > usual.high else math.nan for value in values]
        axes.plot(outside, "o", color=ORANGE, markersize=2 if crowded else 5)
    latest = max(line.values)
    when = "" if (days[-1] - latest).days <= (not metric.night) else f" on {_tick(latest, 0)}"
    axes.set_title(_clipped(metric.label, 26))
    figure = metric.format(fmean(line.values.values()) if average else line.values[latest])
    axes.set_title(
        f"avg {figure}" if average else figure + when, loc="right", fontweight="normal", fontsize=9.5
    )
    axes.set_xlim(-0.03 * len(days), 1.03 * len(days) - 1)
    axes.margins(y=0.12)
    _scale(axes.yaxis, metric, 5)
    if metric.kind != "figure":
        margin = 0.12 * (metric.high - metric.low)
        axes.set_ylim(metric.low - margin, metric.high + margin)
    if metric.kind == "yes_no":
        axes.set_yticks([0, 1], ["no", "yes"])


def _draw_groups(axes: Axes, metric: Metric, names: Sequence[str], groups: Sequence[list[float]]) -> None:
    for row, name, values, colour in zip((1, 0), names, groups, (ORANGE, BLUE), strict=True):
        label = f"{_clipped(name, 18)}: "
        if values and metric.kind == "yes_no":
            axes.barh(row, 100 * fmean(values), height=0.45, color=colour)
            label += f"{sum(values):g} of {counted(len(values), 'day')}"
        elif values:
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
    if metric.kind == "yes_no":
        axes.set_xlim(0, 100)
        metric = replace(metric, unit="%")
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
