import json
import os

import pytest

from config import build_settings
from services.vault.daily_notes import DailyNotes
from services.vault.files import Vault
from tests.support.two_clones import NO_GIT_SETTINGS


@pytest.fixture(autouse=True)
def no_git_identity(monkeypatch):
    for name in [name for name in os.environ if name.startswith("GIT_")]:
        monkeypatch.delenv(name)
    for name, value in (NO_GIT_SETTINGS | {"no_proxy": "127.0.0.1"}).items():
        monkeypatch.setenv(name, value)


@pytest.fixture
def root(tmp_path):
    (tmp_path / "My Vault").mkdir()
    return tmp_path / "My Vault"


@pytest.fixture
def vault_with(tmp_path, root):
    usual = {"DAYWARD_HOME": str(tmp_path / "home"), "VAULT_PATH": str(root), "TIMEZONE": "Europe/Warsaw"}
    return lambda **values: Vault(
        build_settings({name: str(value) for name, value in (usual | values).items() if value is not None})
    )


@pytest.fixture
def vault(vault_with):
    return vault_with()


@pytest.fixture
def notes(vault, db, clock):
    return DailyNotes(vault, db, clock)


@pytest.fixture
def now(clock):
    return clock.now()


@pytest.fixture
def today(root):
    return root / "2027-01-15.md"


@pytest.fixture
def put(root):
    def put(path, content):
        text = json.dumps(content) if isinstance(content, dict | list) else content
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_bytes(text.encode() if isinstance(text, str) else text)
        return root / path

    return put
