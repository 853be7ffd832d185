"""Intraday samples: one compressed row for each series and UTC day."""

import struct
import zlib
from collections import defaultdict
from collections.abc import Mapping
from datetime import datetime
from itertools import accumulate, pairwise

from services.core import Database, instant

SERIES = {
    "stress": (0, 100),
    "heart_rate": (20, 260),
    "body_battery": (0, 100),
    "hrv": (1, 500),
    "hrv_sdnn": (1, 500),
    "steps": (0, 50_000),
    "breathing_rate": (1, 100),
    "spo2": (30, 100),
    "sleep_stage": (0, 3),
    "sleep_movement": (0, 100),
}
"""The range of a measurement. Outside it are codes, such as -1 for "not worn"."""

type Samples = dict[int, float]
"""By Unix second."""

_DAY = 86_400
_SCALE = 100


class SampleStore:
    def __init__(self, db: Database) -> None:
        self._db = db

    def save(self, series: str, samples: Mapping[int, float]) -> int:
        """Add to what is stored, a day at a time, and count the samples that were new or different."""
        low, high = SERIES[series]
        days: defaultdict[int, Samples] = defaultdict(dict)
        for second, value in samples.items():
            if low <= value <= high:
                days[second // _DAY][second] = round(value * _SCALE) / _SCALE
        changed = 0
        for day, new in days.items():
            with self._db.transaction():
                stored = self._day(series, day)
                if differing := len(new.items() - stored.items()):
                    packed = _pack(day, stored | new)
                    self._db.execute("REPLACE INTO health_samples VALUES (?, ?, ?)", series, day, packed)
                    changed += differing
        return changed

    def read(self, series: str, start: datetime, end: datetime) -> list[tuple[datetime, float]]:
        first, last = start.timestamp(), end.timestamp()
        return [
            (instant(second), value)
            for day in range(int(first // _DAY), int(last // _DAY) + 1)
            for second, value in self._day(series, day).items()
            if first <= second < last
        ]

    def _day(self, series: str, day: int) -> Samples:
        packed = self._db.value(
            "SELECT packed FROM health_samples WHERE series = ? AND utc_day = ?", series, day
        )
        return _unpack(day, packed) if packed else {}


def _pack(day: int, samples: Samples) -> bytes:
    """The gaps between samples, which mostly repeat, and then their values."""
    seconds = sorted(samples)
    gaps = [later - earlier for earlier, later in pairwise([day * _DAY, *seconds])]
    values = [round(samples[second] * _SCALE) for second in seconds]
    return zlib.compress(struct.pack(f"<{2 * len(seconds)}I", *gaps, *values))


def _unpack(day: int, packed: bytes) -> Samples:
    data = zlib.decompress(packed)
    numbers, count = struct.unpack(f"<{len(data) // 4}I", data), len(data) // 8
    pairs = zip(accumulate(numbers[:count]), numbers[count:], strict=True)
    return {day * _DAY + offset: value / _SCALE for offset, value in pairs}
