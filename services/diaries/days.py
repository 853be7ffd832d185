"""The days of mood and habit trackers: how they are stored, and what their silence means."""

import json
import time
from collections import defaultdict
from collections.abc import Iterator, Mapping
from datetime import date, timedelta
from enum import StrEnum
from itertools import batched, groupby

from services.core import Database, Period
from services.core.factor_source import FactorSource, Mark, Record
from services.factors.silence import MAX_PAUSE_DAYS

_ROWS_AT_ONCE = 500


class LogKind(StrEnum):
    RATING = "rating"
    """The day's mean. Unknown if it is not logged."""
    ANSWER = "answer"
    """Unknown if it is not logged."""
    SYMPTOM = "symptom"
    """The day's worst. A no on every other day on which the app was used."""
    HABIT = "habit"
    """Likewise, but only around the time when it was tracked: people add and drop activities."""
    DOSE = "dose"
    """A habit whose amounts add up."""
    LAST_NIGHT = "last_night"
    """A habit that is logged on waking, and belongs to the evening before."""


type Logged = dict[LogKind, dict[str, float]]


class TrackerDays:
    def __init__(self, db: Database) -> None:
        self._db = db

    def of(self, app: str) -> dict[date, Logged]:
        rows = self._db.all("SELECT day, logged FROM tracker_days WHERE app = ?", app)
        return {date.fromisoformat(day): json.loads(logged) for day, logged in rows}

    def save(self, app: str, days: Mapping[date, Logged]) -> int:
        """Replace these days, and count those that were new or different."""
        statement = (
            "INSERT INTO tracker_days VALUES (?, ?, ?)"
            " ON CONFLICT DO UPDATE SET logged = excluded.logged WHERE logged != excluded.logged"
        )
        changed = 0
        for batch in batched(days.items(), _ROWS_AT_ONCE, strict=False):
            with self._db.transaction():
                for day, logged in batch:
                    text = json.dumps(logged, sort_keys=True, ensure_ascii=False, separators=(",", ":"))
                    changed += self._db.execute(statement, app, str(day), text).rowcount
            time.sleep(0.002)  # SQLite's writers do not queue
        return changed

    def as_factors(self) -> FactorSource:
        def read(period: Period) -> Iterator[Record]:
            rows = self._db.all("SELECT app, day, logged FROM tracker_days ORDER BY app, day")
            for app, found in groupby(rows, lambda row: row[0]):
                days = {date.fromisoformat(day): json.loads(logged) for _, day, logged in found}
                marks = (mark for mark in _marks(app, days) if period.first <= mark.day <= period.last)
                yield Record(marks, measured=True)

        return FactorSource(read=read)


def _marks(app: str, days: dict[date, Logged]) -> Iterator[Mark]:
    series: defaultdict[tuple[LogKind, str], dict[date, float]] = defaultdict(dict)
    for day, logged in days.items():
        for kind, values in logged.items():
            for name, value in values.items():
                series[kind, name][day] = value
    margin, silence = timedelta(days=MAX_PAUSE_DAYS), f"Not logged in {app}"
    for (kind, name), known in series.items():
        shift = timedelta(days=kind == LogKind.LAST_NIGHT)
        yield from (Mark(day - shift, name, value, app) for day, value in known.items())
        if kind not in (LogKind.RATING, LogKind.ANSWER):
            first, last = min(known) - margin, max(known) + margin
            silent = (day for day in days if kind == LogKind.SYMPTOM or first <= day <= last)
            yield from (Mark(day - shift, name, 0, silence) for day in silent if day not in known)
