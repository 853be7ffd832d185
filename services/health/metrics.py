"""The daily figures that Dayward knows, whichever source they come from."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Literal

from services.core import DaywardError
from services.core.factor_source import factor_name


@dataclass(frozen=True)
class Metric:
    name: str
    label: str
    unit: str
    low: float
    high: float
    """A value outside low..high cannot be a measurement."""
    noise: float
    """A difference this small means nothing, however steady the owner's figures are."""
    night: bool = True
    """A night's figure carries the date of waking. A day's figure is whole only once the day is over."""
    kind: Literal["figure", "rating", "yes_no"] = "figure"
    """A rating's scale is low..high. A yes is 1, so an average of them is a share of days."""
    higher_is_better: bool | None = None

    def plausible(self, value: float) -> bool:
        return self.low <= value <= self.high

    def number(self, value: float) -> str:
        if self.unit == "h":
            hours, minutes = divmod(round(value * 60), 60)
            return f"{hours}h {minutes:02}m" if hours else f"{minutes}m"
        if self.kind == "yes_no":
            return {0.0: "no", 1.0: "yes"}.get(value, f"{value:.0%}")
        return f"{value:,.1f}".removesuffix(".0") if self.noise < 2 else f"{value:,.0f}"

    def range(self, low: float, high: float) -> str:
        return "–".join(dict.fromkeys(map(self.number, (low, high))))

    def format(self, value: float) -> str:
        return self.number(value) + ("" if self.unit in ("", "h") else f" {self.unit}")


MAIN_METRICS = (
    Metric("sleep_hours", "Sleep", "h", 0.01, 24, noise=0.5),
    Metric("sleep_score", "Sleep score", "", 1, 100, noise=4),
    Metric("hrv", "HRV", "ms", 1, 400, noise=3),
    Metric("hrv_sdnn", "HRV (SDNN)", "ms", 1, 400, noise=3),  # Apple's measure; `hrv` is RMSSD
    Metric("resting_hr", "Resting heart rate", "bpm", 20, 200, noise=2),
    Metric("body_battery", "Body Battery", "", 0, 100, noise=5),
    Metric("steps", "Steps", "", 0, 150_000, noise=1000, night=False),
    Metric("stress", "Stress", "", 0, 100, noise=3, night=False),
)
MetricName = Literal[
    "sleep_hours", "sleep_score", "hrv", "hrv_sdnn", "resting_hr", "body_battery", "steps", "stress"
]
SLEEP_STAGES = (
    Metric("deep_sleep_hours", "deep", "h", 0, 24, noise=0.25),
    Metric("light_sleep_hours", "light", "h", 0, 24, noise=0.25),
    Metric("rem_sleep_hours", "REM", "h", 0, 24, noise=0.25),
    Metric("awake_hours", "awake", "h", 0, 24, noise=0.25),
)
METRICS = {metric.name: metric for metric in MAIN_METRICS + SLEEP_STAGES}
NIGHT_METRICS = tuple(metric for metric in MAIN_METRICS if metric.night)
DAY_METRICS = tuple(metric for metric in MAIN_METRICS if not metric.night)


def metric_named(text: str, among: Collection[Metric]) -> Metric:
    """By its name or its label, however that is spelt."""
    spellings = {factor_name(words): metric for metric in among for words in (metric.label, metric.name)}
    if metric := spellings.get(factor_name(text)):
        return metric
    raise DaywardError(
        f"There is no figure named {text!r}. Choose from: {', '.join(it.name for it in among)}."
    )
