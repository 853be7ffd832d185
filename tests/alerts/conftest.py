from datetime import timedelta
from random import Random

import pytest

from services.health.history import Origin

USUAL = {"hrv": (55, 4), "resting_hr": (52, 1), "sleep_hours": (7.4, 0.4), "stress": (30, 3)}


@pytest.fixture
def live(owner):
    """Stores steady weeks up to `last` (today), whose final figures are those given."""

    def store(last=None, days=60, **endings):
        last, random = last or owner.app.clock.today(), Random(1)
        rows = {
            last - timedelta(age): {name: random.gauss(*usual) for name, usual in USUAL.items()}
            for age in range(days)
        }
        for name, values in endings.items():
            for age, value in enumerate(reversed(values)):
                rows[last - timedelta(age)][name] = value
        owner.app.health.save(Origin.TABLE, rows)

    return store


@pytest.fixture
def run_at(owner):
    """Moves the clock to a local time, runs one job if it is due, and returns what was delivered."""

    async def run(moment, job):
        scheduler = owner.app.scheduler
        scheduler.status(job)
        owner.time.set(f"{moment}+01:00")
        scheduler._jobs, jobs = {job: scheduler.job(job)}, scheduler._jobs
        try:
            return await owner.tick()
        finally:
            scheduler._jobs = jobs

    return run
