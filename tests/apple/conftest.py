import pytest

from tests.support.in_process import Owner
from tests.support.mac import stand_in_mac


@pytest.fixture
def mac(tmp_path, monkeypatch):
    return stand_in_mac(tmp_path, monkeypatch)


@pytest.fixture
def owner(tmp_path, driven_time, model, mac):
    return Owner(tmp_path, driven_time, model, APPLE_CALENDAR="false")
