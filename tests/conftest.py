import os
import re
import shutil
import subprocess
import time
from datetime import UTC, datetime
from pathlib import Path

import pytest
from hypothesis import settings as hypothesis_settings

from services.core import Clock, Database
from tests.support.bot_process import Installation
from tests.support.driven_time import DrivenTime
from tests.support.fake_model import FakeModel
from tests.support.fake_telegram import FakeTelegram
from tests.support.in_process import Owner
from tests.support.search_path import without_mac_programs

os.environ["PATH"] = without_mac_programs(os.environ["PATH"])

pytest_plugins = ["tests.support.influx"]

hypothesis_settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=60, database=None
)
hypothesis_settings.load_profile("seeded")


@pytest.fixture(scope="session")
def test_data():
    folder = os.environ.get("DAYWARD_TEST_DATA")
    if not folder:
        pytest.skip("DAYWARD_TEST_DATA does not name the folder of public test data")
    return Path(folder)


@pytest.fixture
def driven_time():
    """Friday 15 January 2027, 09:30 in Warsaw."""
    return DrivenTime(datetime(2027, 1, 15, 8, 30, tzinfo=UTC))


@pytest.fixture
def db(tmp_path):
    return Database(tmp_path / "home" / "dayward.db")


@pytest.fixture
def clock(db, driven_time):
    return Clock(db, "Europe/Warsaw", driven_time)


@pytest.fixture
def model():
    with FakeModel() as server:
        yield server


@pytest.fixture
def telegram():
    with FakeTelegram() as server:
        yield server


@pytest.fixture
def owner(tmp_path, driven_time, model):
    return Owner(tmp_path, driven_time, model)


@pytest.fixture
def installation(tmp_path, telegram, model):
    with Installation(tmp_path, telegram, model) as installed:
        yield installed


@pytest.fixture(scope="session")
def chromium(tmp_path_factory):
    """The address of the run's one browser. Each test has its own event loop, so it connects anew."""
    if not (program := shutil.which("chromium")):
        pytest.skip("chromium is not on PATH")
    profile = tmp_path_factory.mktemp("chromium")
    flags = ["--headless", "--remote-debugging-port=0", f"--user-data-dir={profile}", "--no-startup-window"]
    flags += ["--disable-background-networking", "--disable-component-update", "--use-mock-keychain"]
    flags += ["--hide-scrollbars", "--disable-dev-shm-usage", "--disable-back-forward-cache"]
    flags += ["--no-sandbox"] * (os.geteuid() == 0)
    with (profile / "log").open("w") as log, subprocess.Popen([program, *flags], stderr=log) as browser:
        while not (found := re.search(r"listening on (ws://\S+)\n", (profile / "log").read_text())):
            assert browser.poll() is None, (profile / "log").read_text()
            time.sleep(0.02)
        yield found[1]
        browser.terminate()
