import pytest

from config import build_settings
from services.health.history import HealthHistory
from services.health.sync import HealthSync


@pytest.fixture
def health(db, clock):
    return HealthHistory(db, clock)


@pytest.fixture
def sync_with(db, clock, health):
    return lambda env: HealthSync(build_settings(env), db, clock, health)


@pytest.fixture
def sync(sync_with, influx):
    return sync_with(influx.env)
