"""garmin-grafana's InfluxDB as a live source.

The server sums up each four-week window, and only windows whose sums changed are read. That one rule
covers the first backfill, rewritten days, a watch that was away, and history fetched long afterwards.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from datetime import datetime
from functools import partial

from config import Settings
from services.core import Clock, Database, DaywardError, Period, describe_span, instant
from services.health.garmin import fields, grafana
from services.health.garmin.influx import Influx
from services.health.history import HealthHistory, Origin
from services.health.live import FetchStep, stored_instant

type Sums = dict[int, str]
"""By the start of each window that has data."""

_DAY = 86_400
_WINDOW = 28 * _DAY
_MARGIN = 6 * _DAY
"""Read around a window, so that the days at its edges are whole in any zone."""
_CLOCK_SKEW = 300
_SUMMED: dict[str, Iterable[str]] = {
    "SleepSummary": fields.NIGHT,
    "DailyStats": ("totalSteps", "restingHeartRate", "bodyBatteryAtWakeTime", "bodyBatteryHighestValue"),
    "ActivitySummary": ("elapsedDuration", "distance"),
    "LifestyleJournal": ("status", "value"),
    grafana.STRESS: ("stressLevel",),
    **{measurement: list(names)[:2] for measurement, names in fields.OCCASIONAL.items()},
}


class InfluxSource:
    name = "InfluxDB"

    def __init__(self, settings: Settings, db: Database, clock: Clock, history: HealthHistory) -> None:
        self.configured = settings.influxdb_url is not None
        self._influx = Influx(settings)
        self._db, self._clock, self._history = db, clock, history

    @property
    def watch_synced_at(self) -> datetime | None:
        return stored_instant(self._db, "health.watch_synced_at")

    def plan_figures(self) -> list[FetchStep]:
        windows, synced_at = self._survey()
        if synced_at is None:
            return []
        # A later upload finishes the last day even if it adds nothing to it.
        for start in windows:
            windows[start] += f" {min(synced_at.timestamp(), start + _WINDOW + _MARGIN)}"
        steps = self._steps("figures", windows, partial(self._read_figures, synced_at))
        if not steps:
            self._db.set_state("health.watch_synced_at", synced_at.timestamp())
        return steps

    def plan_samples(self) -> list[FetchStep]:
        steps = []
        for measurement, series in fields.INTRADAY.items():
            windows = _by_window(self._influx.query(*self._sums({measurement: series})))
            steps += self._steps(measurement, windows, partial(self._read_samples, measurement))
        return sorted(steps, key=lambda step: step.period.first, reverse=True)

    def check(self) -> str:
        windows, synced_at = self._survey()
        name = f"{self._influx.database} at {self._influx.address}"
        if not windows or synced_at is None:
            raise DaywardError(f"{name} holds no Garmin data. Check that garmin-grafana runs and logs in.")
        return f"{name}; the watch synced {describe_span(self._clock.now() - synced_at)} ago"

    def _steps(self, subject: str, windows: Sums, read: Callable[[int], None]) -> list[FetchStep]:
        def run(start: int) -> None:
            read(start)
            self._db.set_state(f"influxdb.{subject}.{start}", windows[start])

        return [
            FetchStep(_period(start), partial(run, start))
            for start in sorted(windows, reverse=True)
            if self._db.get_state(f"influxdb.{subject}.{start}") != windows[start]
        ]

    def _sums(self, summed: Mapping[str, Iterable[str]]) -> list[str]:
        until = int(self._clock.now().timestamp()) + _DAY
        return [
            f"SELECT {', '.join(f'sum("{name}")' for name in names)} FROM {measurement}"
            f" WHERE time > 0 AND time < {until}s GROUP BY time({_WINDOW}s) fill(none)"
            for measurement, names in summed.items()
        ]

    def _survey(self) -> tuple[Sums, datetime | None]:
        """Also gives the watch's last upload."""
        now = self._clock.now()
        until = int(now.timestamp()) + _CLOCK_SKEW
        # A bulk import writes no DeviceSync, but a watch has uploaded no earlier than its newest data.
        newest = [
            f"SELECT * FROM {measurement} WHERE time < {until}s ORDER BY time DESC LIMIT 1"
            for measurement in ("DeviceSync", "SleepSummary", "DailyStats")
        ]
        results = self._influx.query(*newest, *self._sums(_SUMMED))
        uploads = [instant(row["time"]) for rows in results[: len(newest)] for row in rows]
        return _by_window(results[len(newest) :]), min(max(uploads), now) if uploads else None

    def _read_figures(self, synced_at: datetime, start: int) -> None:
        span = f"time >= {start - _MARGIN}s AND time < {start + _WINDOW + _MARGIN}s"
        stress, *daily = self._influx.query(
            f"SELECT stressLevel FROM {grafana.STRESS} WHERE {span}",
            *(f"SELECT * FROM {measurement} WHERE {span}" for measurement in grafana.DAILY),
        )
        rows = dict(zip(grafana.DAILY, daily, strict=True))
        readings = grafana.normalise(rows, grafana.add_stress({}, stress), self._clock, synced_at)
        self._history.store(Origin.INFLUXDB, readings.within(_period(start)))
        self._db.set_state("health.watch_synced_at", synced_at.timestamp())

    def _read_samples(self, measurement: str, start: int) -> None:
        names = ", ".join([*fields.INTRADAY[measurement], "SleepStageSeconds"])
        [rows] = self._influx.query(
            f"SELECT {names} FROM {measurement} WHERE time >= {start}s AND time < {start + _WINDOW}s"
        )
        self._history.store(Origin.INFLUXDB, grafana.intraday(measurement, rows))


def _period(start: int) -> Period:
    """With the evening before, which has the first night's bedtime in any zone."""
    return Period(instant(start - 2 * _DAY).date(), instant(start + _WINDOW).date())


def _by_window(results: list[list[dict[str, float]]]) -> Sums:
    windows: Sums = defaultdict(str)
    for number, rows in enumerate(results):
        for row in rows:
            # Rounded, because the server adds in no fixed order.
            sums = (f"{value or 0:.12g}" for name, value in row.items() if name != "time")
            windows[int(row["time"])] += f"{number}:{','.join(sums)};"
    return windows
