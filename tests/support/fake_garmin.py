"""Garmin on loopback: the Personal API, and the sign-in and API that garminconnect uses.

It serves recorded replies where the paths are those of the recordings. Replies to ranges are built from
days added with `add_day`, in the documented shape.
"""

import json
import re
import time
from base64 import urlsafe_b64encode
from datetime import UTC, datetime, timedelta
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo

import pytest
from aiohttp import web

from tests.support.loopback import LoopbackServer

KEY, EMAIL, PASSWORD, CODE = "k3y-0f-the-0wner-4711", "owner@example.org", "c0rrect h0rse!", "271828"
REFRESH_TOKEN = "refresh-t0ken-31415"
TOKEN_PATH = "/personalapitoken-service/personal-api/personal-api-key/token"


def _gmt(moment):
    return f"{moment.astimezone(UTC):%Y-%m-%dT%H:%M:%S}.0"


def _at(day, wall, zone):
    return datetime.fromisoformat(f"{day}T{wall}").replace(tzinfo=ZoneInfo(zone))


class FakeGarmin(LoopbackServer):
    def __init__(self, now):
        super().__init__()
        self.now = now
        self.key, self.asks_for_code = KEY, False
        self.requests, self.tokens = [], set()
        self.summaries, self.sleeps, self.hrv, self.activities = {}, {}, {}, []
        self.replies = {}
        """By path, or by path and date."""
        self.failing = lambda request: None
        """Gives a status with which to refuse the request."""

    def describe(self):
        return f"Requests: {self.requests[-10:]}"

    def add_day(self, day, *, steps=9000, stress=30, worn=22, until=None, zone="Europe/Warsaw"):
        start = _at(day, "00:00", zone)
        end = _at(day, until, zone) if until else start + timedelta(days=1)
        self.summaries[str(day)] = {
            "calendarDate": str(day),
            "source": "GARMIN",
            "wellnessChronology": {"startTimestampGmt": _gmt(start), "endTimestampGmt": _gmt(end)},
            "movement": {"steps": {"value": steps, "distanceInMeters": 7000}},
            "heartRate": {"restingValue": 52, "maxValue": 140},
            "stress": {"avgLevel": stress, "restDurationInMillis": worn * 3_600_000},
            "bodyBattery": {"maxValue": 80, "minValue": 20},
        }

    def add_night(self, day, *, woke="06:30", hours=7.5, hrv=48, zone="Europe/Warsaw"):
        end = int(_at(day, woke, zone).timestamp() * 1000)
        self.sleeps[str(day)] = {
            "calendarDate": str(day),
            "sleepTimeSeconds": round(hours * 3600),
            "sleepStartTimestampGMT": end - round(hours * 3_600_000),
            "sleepEndTimestampGMT": end,
            "sleepScores": {"overall": {"value": 82}},
        }
        self.hrv[str(day)] = {"calendarDate": str(day), "lastNightAvg": hrv}

    def load_recordings(self, folder):
        for entry in json.loads((folder / "index.json").read_text()):
            path, reply = entry["path"].rstrip("/"), json.loads((folder / entry["file"]).read_text())
            if "dailySleepData" in path:
                self.sleeps[reply["dailySleepDTO"]["calendarDate"]] = reply["dailySleepDTO"]
            elif "/hrv/daily/" in path:
                self.hrv |= {row["calendarDate"]: row for row in reply["hrvSummaries"]}
            elif entry["file"] == "activity_list_0.json":
                self.activities = reply
            elif "dailyHeartRate" in path:
                self.replies[path, reply["calendarDate"]] = reply
            elif "/hrv/" in path or "dailyStress" in path:
                self.replies.setdefault(path, reply)

    async def handle(self, request):
        self.requests.append(request.path_qs)
        if status := self.failing(request):
            # As careless as a server can be with what it was sent.
            sent = f"{request.headers.get('Authorization')} {await request.text()}"
            return web.json_response({"message": sent}, status=status)
        if request.path == TOKEN_PATH:
            accepted = request.headers["Authorization"] == f"ApiKey {self.key}"
            return web.Response(text=self._new_token()) if accepted else web.Response(status=401)
        if request.path.endswith("/oauth/token"):
            return web.json_response({"access_token": self._new_token(), "refresh_token": REFRESH_TOKEN})
        if "/sso/" in request.path:
            return web.Response(text="<title>Sign in</title>")
        if request.method == "POST":
            return self._sign_in(await request.json())
        if request.headers.get("Authorization", "").removeprefix("Bearer ") not in self.tokens:
            return web.Response(status=401)
        reply = self._data(request.path, request.query)
        return web.Response() if reply is None else web.json_response(reply)

    def _new_token(self):
        claims = {"exp": max(self.now(), time.time()) + 86_400, "n": len(self.requests)}
        token = ".".join(
            urlsafe_b64encode(json.dumps(part).encode()).decode() for part in ({}, claims, "sig")
        )
        self.tokens.add(token)
        return token

    def _sign_in(self, sent):
        if "mfaVerificationCode" in sent:
            verdict = "SUCCESSFUL" if sent["mfaVerificationCode"] == CODE else "INVALID_MFA_CODE"
        elif (sent["username"], sent["password"]) != (EMAIL, PASSWORD):
            verdict = "INVALID_USERNAME_PASSWORD"
        else:
            verdict = "MFA_REQUIRED" if self.asks_for_code else "SUCCESSFUL"
        return web.json_response({"responseStatus": {"type": verdict}, "serviceTicketId": "ST-1"})

    def _data(self, path, query):
        first, last = (
            re.findall(r"\d{4}-\d\d-\d\d", f"{path} {query.get('startDate')} {query.get('endDate')}")
            + [""] * 2
        )[:2]
        if last and (datetime.fromisoformat(last) - datetime.fromisoformat(first)).days >= (
            28 if "/stats/" in path else 31
        ):
            raise web.HTTPBadRequest

        def within(rows):
            return [row for day, row in sorted(rows.items()) if first <= day <= last]

        if path.endswith("/v2/dailysummaries"):
            return self.replies.get(path) or {"data": within(self.summaries)}
        if path.endswith("/dailySleepSummariesByDate"):
            return [*within(self.sleeps), {"calendarDate": None, "sleepTimeSeconds": None}]
        if "/stats/sleep/daily/" in path:
            return {"individualStats": list(map(_short_sleep, within(self.sleeps)))}
        if "/hrv/daily/" in path:
            return {"hrvSummaries": within(self.hrv) or None}
        if path.endswith("/search/activities"):
            rows = [row for row in self.activities if first <= row["startTimeLocal"][:10] <= last]
            return rows[int(query["start"]) :][: int(query["limit"])]
        return self.replies.get((path, query.get("date"))) or self.replies.get(path)


def _short_sleep(sleep):
    values = {
        f"{stage}Time": sleep.get(f"{stage}SleepSeconds") for stage in ("deep", "light", "rem", "awake")
    }
    values["totalSleepTimeInSeconds"] = sleep["sleepTimeSeconds"]
    values["sleepScore"] = sleep.get("sleepScores", {}).get("overall", {}).get("value")
    values["gmtSleepStartTimeInMillis"] = sleep["sleepStartTimestampGMT"]
    values["gmtSleepEndTimeInMillis"] = sleep["sleepEndTimestampGMT"]
    return {"calendarDate": sleep["calendarDate"], "values": values}


@pytest.fixture
def garmin(driven_time, monkeypatch):
    """garminconnect has fixed hosts, so its transport is replaced: every request goes to the stand-in."""
    import garminconnect.client
    from requests.adapters import HTTPAdapter

    send = HTTPAdapter.send
    with FakeGarmin(driven_time) as server:

        def to_stand_in(adapter, request, **options):
            request.url = (
                urlsplit(request.url)._replace(scheme="http", netloc=f"127.0.0.1:{server.port}").geturl()
            )
            return send(adapter, request, **options | {"proxies": {}})

        monkeypatch.setattr(HTTPAdapter, "send", to_stand_in)
        # Its other transport is libcurl, which would pass by the one above.
        monkeypatch.setattr(garminconnect.client, "HAS_CFFI", False)
        monkeypatch.setattr(garminconnect.client, "cffi_requests", None)
        for name in ("LOGIN", "MOBILE"):
            monkeypatch.setattr(garminconnect.client.sso, f"{name}_DELAY_MIN_S", 0)
            monkeypatch.setattr(garminconnect.client.sso, f"{name}_DELAY_MAX_S", 0)
        yield server
