from datetime import UTC, date, datetime, timedelta

import pytest

from services.health.history import Origin
from services.health.readings import Activity, Readings

TODAY = date(2027, 1, 15)


def workout(day, kind, minutes, km):
    start = datetime(2027, 1, day, 17, tzinfo=UTC)
    figures = {"distance_km": km, "calories": 10 * minutes}
    return Activity(start, start + timedelta(minutes=minutes), kind, kind, start.date(), figures)


@pytest.fixture
def life(owner):
    """1 to 15 January but the 8th. On day n: an HRV of 40 + n, n thousand steps, and wine if n is even."""
    readings = Readings()
    for n in {*range(1, 16)} - {8}:
        day = TODAY.replace(day=n)
        readings.days[day] = {"hrv": 40 + n, "steps": 1000 * n, "sleep_hours": 5 + n / 4}
        readings.factors[day] = {"wine": float(n % 2 == 0)}
    del readings.days[date(2027, 1, 3)]["hrv"]
    readings.extras[date(2027, 1, 2)] = {"weight_kg": 70.5}
    readings.activities += [
        workout(2, "run", 30, 5),
        workout(9, "run", 60, 10.5),
        workout(12, "bike", 90, 30),
    ]
    owner.app.health.store(Origin.TABLE, readings)
    return owner


@pytest.fixture
def rows(owner):
    async def query(sql):
        return (await owner.app.life_context.query(sql)).rows

    return query
