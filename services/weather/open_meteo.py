"""Open-Meteo's archive, and its forecast API for the days that the archive does not have yet."""

from datetime import date

from pydantic import BaseModel, FiniteFloat

from services.core import Period, Unavailable
from services.core.http import http_client, reaching
from services.weather.places import Place

ATTRIBUTION = "Weather data by [Open-Meteo.com](https://open-meteo.com), towns by GeoNames, both CC BY 4.0."
TIMEOUT_SECONDS = 60

type Reading = tuple[date, float | None, float | None, float | None]
"""The day, and its pressure, temperature and seconds of sunshine."""


class _DailyWeather(BaseModel, defer_build=True):
    time: list[date]
    pressure_msl_mean: list[FiniteFloat | None]
    temperature_2m_mean: list[FiniteFloat | None]
    sunshine_duration: list[FiniteFloat | None]


class _WeatherReply(BaseModel, defer_build=True):
    daily: _DailyWeather


async def fetch_days(url: str, place: Place, period: Period) -> list[Reading]:
    query: dict[str, str | float] = {
        "latitude": place.latitude,
        "longitude": place.longitude,
        "start_date": str(period.first),
        "end_date": str(period.last),
        "daily": ",".join(name for name in _DailyWeather.model_fields if name != "time"),
        "timezone": "auto",
    }
    with reaching("The weather service"):
        async with http_client(TIMEOUT_SECONDS) as client:
            response = await client.get(url, params=query)
    if response.status_code != 200:
        raise Unavailable(f"The weather service refused the request (HTTP {response.status_code}).")
    try:
        daily = _WeatherReply.model_validate_json(response.content).daily
        columns = daily.pressure_msl_mean, daily.temperature_2m_mean, daily.sunshine_duration
        return list(zip(daily.time, *columns, strict=True))
    except ValueError:
        raise Unavailable("The weather service's answer holds no daily weather.") from None
