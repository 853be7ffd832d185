"""Where the owner lived when, and the weather there."""

import asyncio
from collections.abc import Iterable, Iterator
from datetime import date, timedelta
from itertools import batched, groupby, pairwise

from config import Settings
from services.core import Clock, Database, DaywardError, Period
from services.core.factor_source import FactorSource, Mark, Record
from services.weather.open_meteo import fetch_days
from services.weather.places import Place

UNITS = {"air_pressure": "hPa", "pressure_fall": "hPa", "temperature_outside": "°C", "sunshine_hours": "h"}
"""By factor. A plain `pressure` or `temperature` would mix with the owner's blood pressure or fever."""
ARCHIVE_LAG = timedelta(days=10)
"""It is about five days behind, and sometimes more."""
_ROWS_AT_ONCE = 200
_DAY = timedelta(days=1)
_ALWAYS = date(1940, 1, 2)


class Weather:
    def __init__(self, settings: Settings, db: Database, clock: Clock) -> None:
        self._db, self._clock = db, clock
        self._archive = f"{settings.weather_archive_url}/v1/archive"
        self._forecast = f"{settings.weather_forecast_url}/v1/forecast"

    @property
    def place(self) -> Place | None:
        """None while the weather is off."""
        places = self._places()
        return places[-1][1] if places else None

    def move_to(self, place: Place, *, always: bool = False) -> bool:
        """From today on. True if it holds for all earlier days too, as the first place does."""
        today = str(self._clock.today())
        with self._db.transaction():
            # A second answer on the same day corrects the first.
            self._db.execute("DELETE FROM weather_places WHERE ?1 OR named_on >= ?2", always, today)
            places = self._places()
            if not places or places[-1][1] != place:
                since = today if places else str(_ALWAYS)
                self._db.execute("INSERT INTO weather_places VALUES (?, ?, ?, ?, ?)", since, *place, today)
            return len(self._places()) == 1

    def switch_off(self) -> None:
        today = str(self._clock.today())
        with self._db.transaction():
            self._db.execute("DELETE FROM weather_places WHERE since >= ?", today)
            self._db.execute("INSERT INTO weather_places (since, named_on) VALUES (?1, ?1)", today)

    def erase(self) -> None:
        with self._db.transaction():
            self._db.execute("DELETE FROM weather_places")
            self._db.execute("DELETE FROM weather_days")

    async def update(self, first: date) -> None:
        """Fetch what is missing from that day to yesterday."""
        today = self._clock.today()
        for place, period in self._stays():
            # The day before gives the first day's fall.
            start = min(max(first, period.first) - _DAY, period.last)
            wanted = Period(start, period.last).days() if period.last >= first else []
            query = "SELECT day, is_archived FROM weather_days WHERE latitude = ? AND longitude = ?"
            stored = {date.fromisoformat(day): final for day, final in self._db.all(query, *place[1:])}
            recent = [day for day in wanted if day > today - ARCHIVE_LAG]
            if any(day not in stored for day in recent):
                await self._fetch(self._forecast, place, recent)
            older = (day for day in wanted if day <= today - ARCHIVE_LAG)
            archived = {day for day in stored if stored[day]}
            for is_archived, days in groupby(older, archived.__contains__):
                if not is_archived:
                    await self._fetch(self._archive, place, list(days))

    async def check(self) -> str:
        """Fetch a day from each of the two services, and store neither."""
        if not (place := self.place):
            raise DaywardError("The weather is off. /weather TOWN switches it on.")
        for url, age in ((self._forecast, _DAY), (self._archive, ARCHIVE_LAG)):
            await fetch_days(url, place, Period.ending(self._clock.today() - age, 1))
        return f"Open-Meteo answers for {place.name}"

    def marks(self) -> list[Mark]:
        """Oldest first. An unknown value has none."""
        return [mark for place, period in self._stays() for mark in self._marks_at(place, period)]

    def factor_source(self) -> FactorSource:
        def read(period: Period) -> list[Record]:
            return [
                Record([it for it in self.marks() if period.first <= it.day <= period.last], measured=True)
            ]

        return FactorSource(read=read)

    def _places(self) -> list[tuple[date, Place | None]]:
        rows = self._db.all("SELECT since, name, latitude, longitude FROM weather_places ORDER BY since")
        return [(date.fromisoformat(since), Place(*place) if place[0] else None) for since, *place in rows]

    def _stays(self) -> list[tuple[Place, Period]]:
        """Up to yesterday, since today's figures are still a forecast."""
        today = self._clock.today()
        return [
            (place, Period(since, min(until, today) - _DAY))
            for (since, place), (until, _) in pairwise([*self._places(), (today, None)])
            if place and since < today
        ]

    async def _fetch(self, url: str, place: Place, days: list[date]) -> None:
        if not self.place:
            return  # It was switched off meanwhile.
        readings = await fetch_days(url, place, Period(days[0], days[-1]))
        rows = [(*place[1:], str(day), *values, url == self._archive) for day, *values in readings]
        for batch in batched(rows, _ROWS_AT_ONCE, strict=False):  # A message can be stored in between.
            await asyncio.to_thread(self._store, batch)

    def _store(self, rows: Iterable[tuple[object, ...]]) -> None:
        with self._db.transaction():
            if self.place:
                self._db.execute_many(
                    """INSERT INTO weather_days VALUES (?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET
                    pressure = coalesce(excluded.pressure, pressure),
                    temperature = coalesce(excluded.temperature, temperature),
                    sunshine_seconds = coalesce(excluded.sunshine_seconds, sunshine_seconds),
                    is_archived = excluded.is_archived""",
                    rows,
                )

    def _marks_at(self, place: Place, period: Period) -> Iterator[Mark]:
        pressures: dict[date, float | None] = {}
        for text, pressure, temperature, sunshine in self._db.all(
            "SELECT day, pressure, temperature, sunshine_seconds FROM weather_days"
            " WHERE latitude = ? AND longitude = ? AND day BETWEEN ? AND ? ORDER BY day",
            *(*place[1:], str(period.first - _DAY), str(period.last)),
        ):
            day = date.fromisoformat(text)
            pressures[day], before = pressure, pressures.get(day - _DAY)
            fall = None if pressure is None or before is None else before - pressure
            values = pressure, fall, temperature, None if sunshine is None else sunshine / 3600
            for (name, unit), value in zip(UNITS.items(), values, strict=True):
                if value is not None and day >= period.first:
                    yield Mark(day, name, round(value, 1), f"{unit}, from Open-Meteo")
