import pytest

from config import build_settings
from services.health.history import HealthHistory
from services.health.sync import HealthSync
from tests.support.fake_garmin import garmin as garmin
from tests.support.in_process import Owner


@pytest.fixture
def health(db, clock):
    return HealthHistory(db, clock)


@pytest.fixture
def sync_with(db, clock, health):
    return lambda env: HealthSync(build_settings(env), db, clock, health)


@pytest.fixture
def sync(sync_with, influx):
    return sync_with(influx.env)


@pytest.fixture
def me(tmp_path, driven_time, garmin):
    """An owner with no model, whose Garmin is the stand-in."""
    return Owner(tmp_path, driven_time, GARMIN_PERSONAL_API_BASE_URL=garmin.origin)
