"""Experiments from their planning to their verdict. One runs at a time."""

import asyncio
import json
import sqlite3
from collections.abc import Callable, Sequence
from dataclasses import asdict
from datetime import date, timedelta
from itertools import batched
from random import SystemRandom
from statistics import mode

from services.core import Clock, Database, DaywardError, Period, Trust
from services.core.child import in_child
from services.experiments import statistics
from services.experiments.design import (
    MAX_BLOCK_DAYS,
    USUAL_BLOCK_DAYS,
    Experiment,
    draw_schedule,
    worth_finding,
)
from services.factors.outcomes import Outcomes
from services.health.history import Days, HealthHistory
from services.health.metrics import MAIN_METRICS, METRICS, Metric

HISTORY_DAYS, MAX_CHANGE_CHARACTERS = 120, 120
FIGURE_WITHIN_DAYS = 14


class Experiments:
    def __init__(self, db: Database, clock: Clock, health: HealthHistory, outcomes: Outcomes) -> None:
        self._db, self._clock, self._health, self._outcomes = db, clock, health, outcomes

    async def metrics(self) -> list[Metric]:
        """What an experiment can be about."""
        return [*(await asyncio.to_thread(self._outcomes.metrics)).values(), *MAIN_METRICS]

    async def daily_values(self, metric: Metric, period: Period) -> list[float | None]:
        return await self._values(metric, period, self._health.days)

    async def results(self, experiment: Experiment) -> list[float | None]:
        """A value for each day. Each pair of blocks keeps those of one watch, since no two measure alike."""
        period = experiment.outcome_period
        values = await self.daily_values(experiment.metric, period)
        watches = await asyncio.to_thread(self._health.watches, experiment.metric.name, period)
        alike = []
        for pair in batched(period.days(), 2 * experiment.block_days, strict=True):
            usual = mode([watches[day] for day in pair if day in watches] or [None])
            alike += [watches.get(day) == usual for day in pair]
        return [value if is_alike else None for value, is_alike in zip(values, alike, strict=True)]

    async def _values(
        self, metric: Metric, period: Period, of_watch: Callable[[Period], Days]
    ) -> list[float | None]:
        days = await asyncio.to_thread(of_watch if metric.name in METRICS else self._outcomes.days, period)
        return [days.get(day, {}).get(metric.name) for day in period.days()]

    async def start(
        self,
        key: str,
        change: str,
        metric: Metric,
        trust: Trust = Trust.OWNER,
        block_days: int = USUAL_BLOCK_DAYS,
        smallest_effect: float | None = None,
        next_day: bool = False,
    ) -> Experiment:
        """From tomorrow. The same key gives the same experiment again."""
        if started := self._first("key = ?", key):
            return started
        change, today = " ".join(change.split()).rstrip("."), self._clock.today()
        if not 0 < len(change) <= MAX_CHANGE_CHARACTERS:
            raise DaywardError(
                f"Name the change in at most {MAX_CHANGE_CHARACTERS} characters: no coffee after noon, say."
            )
        if not 1 <= block_days <= MAX_BLOCK_DAYS:
            raise DaywardError(f"A block can last from 1 to {MAX_BLOCK_DAYS} days.")
        history = await self._values(
            metric, Period.ending(today, HISTORY_DAYS), self._health.days_of_latest_watch
        )
        smallest = abs(smallest_effect or worth_finding(metric))
        sized = await in_child(statistics.size, history, block_days, smallest)
        if not sized or all(value is None for value in history[-FIGURE_WITHIN_DAYS - 1 :]):
            advice = "Connect your watch or import its data" if metric.name in METRICS else "Keep noting it"
            raise DaywardError(
                f"To plan this I need {2 * block_days + 9} recent days of {metric.label} figures, which show "
                f"how much they vary. {advice}, then ask again."
            )
        pairs, detectable = sized
        schedule = "".join(str(int(changed)) for changed in draw_schedule(pairs, block_days, SystemRandom()))
        with self._db.transaction():
            if running := self.running():
                raise DaywardError(
                    f"Another experiment runs until {running.period.last}. See or stop it with /experiment."
                )
            [row] = self._db.all(
                """INSERT INTO experiments (key, trust, change, metric, first_day, block_days, schedule,
                   detectable, outcome, next_day)
                   VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?) RETURNING *""",
                *(key, trust, change, metric.name, str(today + timedelta(days=1))),
                *(block_days, schedule, detectable),
                *(None if metric.name in METRICS else json.dumps(asdict(metric)), next_day),
            )
        return _experiment(row)

    def running(self) -> Experiment | None:
        return self._first("state = 'running'")

    def stop(self, experiment_id: int) -> bool:
        """There is no verdict then: stopping when the figures look good would bias it."""
        stopping = "UPDATE experiments SET state = 'stopped' WHERE id = ? AND state = 'running'"
        return self._db.execute(stopping, experiment_id).rowcount > 0

    def record_adherence(self, experiment_id: int, day: date, kept: bool) -> None:
        if not self._first("id = ? AND state = 'running'", experiment_id):
            raise DaywardError("This experiment is over.")
        self._db.execute(
            "INSERT OR REPLACE INTO experiment_days VALUES (?, ?, ?)", experiment_id, str(day), kept
        )

    def adherence(self, experiment: Experiment) -> dict[date, bool]:
        rows = self._db.all("SELECT day, kept FROM experiment_days WHERE experiment = ?", experiment.id)
        return {date.fromisoformat(day): bool(kept) for day, kept in rows}

    def claim_nudge(self, experiment: Experiment, day: date) -> bool:
        """True once for each day."""
        claiming = "UPDATE experiments SET nudged_on = ?1 WHERE id = ?2 AND nudged_on IS NOT ?1"
        return self._db.execute(claiming, str(day), experiment.id).rowcount > 0

    def finish(self, experiment: Experiment, verdict: str, note_path: str, note: str) -> bool:
        finishing = """UPDATE experiments SET state = 'finished', verdict = ?, note_path = ?,
                       unwritten_note = ? WHERE id = ? AND state = 'running'"""
        return self._db.execute(finishing, verdict, note_path, note, experiment.id).rowcount > 0

    def verdicts(self) -> Sequence[tuple[str, Trust]]:
        """The latest three."""
        rows = self._db.all(
            "SELECT verdict, trust FROM experiments WHERE state = 'finished' ORDER BY id DESC LIMIT 3"
        )
        return [(verdict, Trust(trust)) for verdict, trust in rows]

    def unwritten_notes(self) -> dict[str, str]:
        rows = self._db.all(
            "SELECT note_path, unwritten_note FROM experiments WHERE unwritten_note IS NOT NULL"
        )
        return {row["note_path"]: row["unwritten_note"] for row in rows}

    def mark_written(self, note_path: str) -> None:
        self._db.execute("UPDATE experiments SET unwritten_note = NULL WHERE note_path = ?", note_path)

    def _first(self, condition: str, *values: object) -> Experiment | None:
        row = self._db.one(f"SELECT * FROM experiments WHERE {condition}", *values)
        return _experiment(row) if row else None


def _experiment(row: sqlite3.Row) -> Experiment:
    return Experiment(
        row["id"],
        Trust(row["trust"]),
        row["change"],
        Metric(**json.loads(row["outcome"])) if row["outcome"] else METRICS[row["metric"]],
        date.fromisoformat(row["first_day"]),
        row["block_days"],
        tuple(day == "1" for day in row["schedule"]),
        row["detectable"],
        bool(row["next_day"]),
    )
