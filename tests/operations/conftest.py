import pytest

from config import SETTING_NAMES
from services.operations.env_file import save_settings


@pytest.fixture(autouse=True)
def no_settings_in_the_environment(monkeypatch):
    for name in SETTING_NAMES:
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def env(owner):
    """The saved settings of the in-process bot."""
    save_settings(owner.app.settings, owner.values)
    return owner.app.settings.dayward_env_file
