"""Garmin's own APIs as a live source. Figures come four weeks to a request, and samples a day at a time."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date, datetime, timedelta
from functools import partial
from typing import Any

from services.core import Clock, Database, DaywardError, Period, Unavailable, describe_span
from services.health.garmin.account import GarminAccount, Route
from services.health.garmin.clients import GarminError, Get
from services.health.garmin.days import Row, dig
from services.health.garmin.replies import Window, day_details
from services.health.history import HealthHistory, Origin
from services.health.live import FetchStep, stored_instant

BACKFILL_DAYS = 365
SAMPLE_DAYS_A_RUN = 10
"""With the year's figures, this keeps a run at about the 100 requests that Garmin allows in a minute."""
_WINDOW_DAYS = 27
"""With the day after, as many as every endpoint takes."""
_PAGE, _MAX_PAGES = 50, 20
_DAY = timedelta(days=1)
_SETTLED_AFTER = timedelta(days=3)
"""Once the watch has synced this long after a day, nothing more is added to it."""
_GIVEN_UP_AFTER = timedelta(days=60)


class GarminSource:
    name = "Garmin"

    def __init__(self, account: GarminAccount, db: Database, clock: Clock, history: HealthHistory) -> None:
        self._account, self._db, self._clock, self._history = account, db, clock, history

    @property
    def configured(self) -> bool:
        return self._account.route is not None

    @property
    def watch_synced_at(self) -> datetime | None:
        return stored_instant(self._db, "garmin.watch_synced_at")

    def plan_figures(self) -> list[FetchStep]:
        # The watch may be a day ahead of home.
        newest = self._clock.today().toordinal() + 1
        settled = self._db.get_state("garmin.settled_windows", [])
        steps = []
        for number in range(newest // _WINDOW_DAYS, (newest - 1 - BACKFILL_DAYS) // _WINDOW_DAYS - 1, -1):
            first, last = number * _WINDOW_DAYS, min((number + 1) * _WINDOW_DAYS - 1, newest)
            period = Period(date.fromordinal(first), date.fromordinal(last))
            if number not in settled:
                steps.append(FetchStep(period, partial(self._read_figures, number, period)))
        return steps

    def plan_samples(self) -> list[FetchStep]:
        read = self._db.get_state("garmin.sample_days", {})
        year = Period.ending(self._clock.today(), BACKFILL_DAYS)
        worn = self._history.days(year).keys() | self._history.partial_days(year).keys()
        due = [day for day in sorted(worn, reverse=True) if read.get(str(day)) != self._stamp(day)]
        return [
            FetchStep(Period(day, day), partial(self._read_samples, day)) for day in due[:SAMPLE_DAYS_A_RUN]
        ]

    def check(self) -> str:
        with self._session() as get:
            window = Window(_summaries(get, Period.ending(self._clock.today(), _WINDOW_DAYS)), [], [], [])
            synced_at = window.newest_moment(self._clock)
        name = f"Garmin accepts the {self._account.route}"
        if synced_at is None:
            raise DaywardError(f"{name}, but has no data of the last four weeks. Sync your watch.")
        return f"{name}; the watch synced {describe_span(self._clock.now() - synced_at)} ago"

    @contextmanager
    def _session(self) -> Iterator[Get]:
        try:
            with self._account.session() as get:
                yield get
        except (AttributeError, LookupError, TypeError, ValueError):
            raise Unavailable("Garmin answers in a form that I do not know. Upgrade Dayward.") from None

    def _read_figures(self, number: int, period: Period) -> None:
        first, last = period.first, period.last
        with self._session() as get:
            # The midnights around the window show where the watch was.
            summaries = _summaries(get, Period(first - _DAY, min(last, self._clock.today()) + _DAY))
            if self._account.route is Route.KEY:
                sleeps = get("/sleep-service/sleep/dailySleepSummariesByDate", _range(period))
            else:
                sleeps = dig(get(f"/sleep-service/stats/sleep/daily/{first}/{last}", {}), "individualStats")
            hrv = dig(_if_offered(get, f"/hrv-service/hrv/daily/{first}/{last}"), "hrvSummaries")
            window = Window(summaries, sleeps or [], hrv or [], _activities(get, period))
            synced_at = max(
                filter(None, [window.newest_moment(self._clock), self.watch_synced_at]), default=None
            )
            readings = window.readings(self._clock, synced_at)
        own = readings.within(period)
        own.factors = readings.factors  # the first night's bedtime belongs to the day before
        self._history.store(Origin.GARMIN, own)
        with self._db.transaction():
            if synced_at:
                self._db.set_state("garmin.watch_synced_at", synced_at.timestamp())
            synced_past = synced_at and synced_at.date() > last + _SETTLED_AFTER
            if synced_past or self._clock.today() > last + _GIVEN_UP_AFTER:
                settled = self._db.get_state("garmin.settled_windows", [])
                self._db.set_state("garmin.settled_windows", sorted({*settled, number}))

    def _read_samples(self, day: date) -> None:
        with self._session() as get:
            heart = _if_offered(get, "/wellness-service/wellness/dailyHeartRate", date=str(day))
            hrv, stress, journal = _if_offered(get, f"/hrv-service/hrv/{day}"), None, None
            if self._account.route is Route.LOGIN:
                stress = _if_offered(get, f"/wellness-service/wellness/dailyStress/{day}")
                journal = _if_offered(get, f"/lifestylelogging-service/dailyLog/{day}")
            readings = day_details(day, heart, hrv, stress, journal)
        self._history.store(Origin.GARMIN, readings)
        oldest = str(self._clock.today() - BACKFILL_DAYS * _DAY)
        read = self._db.get_state("garmin.sample_days", {}) | {str(day): self._stamp(day)}
        self._db.set_state("garmin.sample_days", {day: stamp for day, stamp in read.items() if day >= oldest})

    def _stamp(self, day: date) -> str:
        """Changes whenever there may be more to read for that day."""
        settled_at = self._clock.start_of(day + _SETTLED_AFTER)
        return f"{self._account.route} {min(self.watch_synced_at or settled_at, settled_at).timestamp():.0f}"


def _range(period: Period) -> dict[str, Any]:
    return {"startDate": str(period.first), "endDate": str(period.last)}


def _summaries(get: Get, period: Period) -> list[Row]:
    return list(dig(get("/usersummary-service/v2/dailysummaries", _range(period)), "data") or ())


def _activities(get: Get, period: Period) -> list[Row]:
    found: list[Row] = []
    for _ in range(_MAX_PAGES):
        query = _range(period) | {"start": len(found), "limit": _PAGE}
        found += (
            page := _if_offered(get, "/activitylist-service/activities/search/activities", **query) or []
        )
        if len(page) < _PAGE:
            break
    return found


def _if_offered(get: Get, path: str, **query: Any) -> Any:
    """Not every watch or account has every kind of data."""
    try:
        return get(path, query)
    except GarminError as failure:
        if failure.signing_in or failure.status not in (403, 404):
            raise
        return None
