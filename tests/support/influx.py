"""A real InfluxDB 1.x on loopback, and points shaped as garmin-grafana writes them.

Import both fixtures into a conftest.py or a test module; `influx` is a new, empty database.
"""

import json
import shutil
import socket
import subprocess
import time
from base64 import b64encode
from contextlib import contextmanager
from datetime import datetime, timedelta
from itertools import count
from urllib.parse import urlencode
from urllib.request import ProxyHandler, Request, build_opener
from zoneinfo import ZoneInfo

import pytest

USER, PASSWORD = "influxdb_user", "a test pa55:word"
CONFIG = """
reporting-enabled = false
reporting-disabled = true
bind-address = "127.0.0.1:{rpc_port}"
[meta]
dir = "{folder}/meta"
[data]
dir = "{folder}/data"
wal-dir = "{folder}/wal"
query-log-enabled = false
[monitor]
store-enabled = false
[http]
bind-address = "127.0.0.1:{port}"
auth-enabled = true
log-enabled = false
max-row-limit = 1000
"""
_numbers = count()


def free_port():
    with socket.socket() as listener:
        listener.bind(("127.0.0.1", 0))
        return listener.getsockname()[1]


def _post(url, path, body=b"", **params):
    login = b64encode(f"{USER}:{PASSWORD}".encode()).decode()
    request = Request(f"{url}{path}?{urlencode(params)}", body, {"Authorization": f"Basic {login}"})
    with build_opener(ProxyHandler({})).open(request, timeout=120) as response:
        return response.read()


@contextmanager
def running_influxd(folder):
    """Yields the server's address. It asks for USER and PASSWORD."""
    program = shutil.which("influxd") or pytest.skip("influxd (InfluxDB 1.x) is not on PATH")
    port = free_port()
    config, log = folder / "influxdb.conf", folder / "influxd.log"
    config.write_text(CONFIG.format(folder=folder, port=port, rpc_port=free_port()))
    with log.open("w") as output:
        process = subprocess.Popen([program, "run", "-config", config], stdout=output, stderr=output)
    url = f"http://127.0.0.1:{port}"
    try:
        deadline = time.monotonic() + 60
        while True:
            try:
                _post(url, "/query", q=f"CREATE USER {USER} WITH PASSWORD '{PASSWORD}' WITH ALL PRIVILEGES")
                break
            except OSError:
                assert process.poll() is None and time.monotonic() < deadline, log.read_text()
                time.sleep(0.05)
        yield url
    finally:
        process.kill()
        process.wait()


class GarminDatabase:
    def __init__(self, url, zone="Europe/Warsaw"):
        self.url, self.zone, self.name = url, zone, f"GarminStats{next(_numbers)}"
        self.execute(f"CREATE DATABASE {self.name} WITH SHARD DURATION 26w")  # making a shard is slow

    @property
    def env(self):
        """The settings that point Dayward here."""
        return {
            "INFLUXDB_URL": self.url,
            "INFLUXDB_DATABASE": self.name,
            "INFLUXDB_USERNAME": USER,
            "INFLUXDB_PASSWORD": PASSWORD,
        }

    def execute(self, statement):
        [result] = json.loads(_post(self.url, "/query", q=statement, db=self.name))["results"]
        assert "error" not in result, result

    def write(self, measurement, points, device="Forerunner", **more_tags):
        """`points` are (moment, fields). A field that is None is left out."""
        lines = []
        for moment, fields in points:
            values = ",".join(
                f"{name}={json.dumps(value)}{'i' * isinstance(value, int)}"
                for name, value in fields.items()
                if value is not None
            )
            tags = f"Database_Name={self.name},Device={device}"
            tags += "".join(f",{name}={value.replace(' ', r'\ ')}" for name, value in more_tags.items())
            lines.append(f"{measurement},{tags} {values} {int(moment.timestamp())}")
        _post(self.url, "/write", "\n".join(lines).encode(), db=self.name, precision="s")

    def at(self, day, wall="00:00", zone=None):
        return datetime.fromisoformat(f"{day}T{wall}").replace(tzinfo=ZoneInfo(zone or self.zone))

    def write_night(
        self,
        day,
        *,
        woke="06:30",
        hours=7.5,
        score=82,
        hrv=48,
        resting_hr=52,
        zone=None,
        device="Forerunner",
        **fields,
    ):
        """The night that ends on `day`."""
        seconds = round(hours * 3600)
        night = {
            "sleepTimeSeconds": seconds,
            "deepSleepSeconds": seconds // 5,
            "lightSleepSeconds": seconds - 2 * (seconds // 5),
            "remSleepSeconds": seconds // 5,
            "awakeSleepSeconds": 900,
            "sleepScore": score,
            "avgOvernightHrv": None if hrv is None else float(hrv),
            "restingHeartRate": resting_hr,
        }
        self.write("SleepSummary", [(self.at(day, woke, zone), night | fields)], device)

    def write_day(
        self, day, *, steps=9000, stress=30, battery=78, hours=24, zone=None, device="Forerunner", **fields
    ):
        """The day's totals, and a stress sample every three minutes for `hours` from midnight."""
        midnight = self.at(day, zone=zone)
        stats = {"totalSteps": steps, "restingHeartRate": 53, "bodyBatteryAtWakeTime": battery}
        self.write("DailyStats", [(midnight, stats | fields)], device)
        if stress is not None:
            moments = (midnight + timedelta(minutes=minute) for minute in range(0, round(hours * 60), 3))
            self.write("StressIntraday", [(moment, {"stressLevel": stress}) for moment in moments], device)

    def write_sync(self, moment):
        """The watch uploaded at that moment. Only days that ended before an upload are whole."""
        self.write("DeviceSync", [(moment, {"Device_Name": "Forerunner"})])


@pytest.fixture(scope="session")
def influxd(tmp_path_factory):
    with running_influxd(tmp_path_factory.mktemp("influxd")) as url:
        yield url


@pytest.fixture
def influx(influxd):
    return GarminDatabase(influxd)
