"""Workouts that the watch recorded: any, each kind, and late ones."""

from services.core import Clock, Period
from services.core.factor_source import FactorSource, Mark, Record, factor_name, waking_day
from services.health.history import HealthHistory

LATE_HOUR = 20


def workout_factors(health: HealthHistory, clock: Clock) -> FactorSource:
    def read(period: Period) -> list[Record]:
        marks = []
        for activity in health.activities(period):
            start, end = clock.local(activity.start), clock.local(activity.end)
            # An activity's own name may come from someone else's course or workout, so only its kind is used.
            names = ["workout", factor_name(activity.kind)]
            if end.hour >= LATE_HOUR or waking_day(end) < end.date():
                names.append("late_workout")
            evidence = f"Recorded at {start:%H:%M}: {activity.kind}, {activity.minutes:.0f} min"
            marks += [Mark(activity.day, name, 1, evidence) for name in dict.fromkeys(names)]
        if not marks:
            return []
        worn = {day for day, figures in health.days(period).items() if figures.get("steps")}
        return [Record(marks, worn | {mark.day for mark in marks})]

    return FactorSource(read=read)
