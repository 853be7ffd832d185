"""Open-Meteo on loopback. Replies have the recorded shape, and the pressures of a recorded week."""

from datetime import date, timedelta

from aiohttp import web

from tests.support.loopback import LoopbackServer

PRESSURES = [1013.2, 1008.0, 1000.6, 1000.7, 1010.5]
UNITS = {"pressure_msl_mean": "hPa", "temperature_2m_mean": "°C", "sunshine_duration": "s"}
ARCHIVE_LAG = timedelta(days=5)


def refusal(reason, status=400):
    return web.json_response({"error": True, "reason": reason}, status=status)


class FakeOpenMeteo(LoopbackServer):
    def __init__(self, today):
        super().__init__()
        self.today, self.requests = today, []
        self.nulls = set()
        self.instead = None

    @property
    def settings(self):
        return {"WEATHER_ARCHIVE_URL": self.origin, "WEATHER_FORECAST_URL": self.origin}

    def describe(self):
        return f"Requests: {self.requests}"

    async def handle(self, request):
        query, today = request.query, self.today()
        self.requests.append((request.path, dict(query)))
        if self.instead:
            return self.instead()
        low, high = {
            "/v1/archive": (date(1940, 1, 1), today),
            "/v1/forecast": (today - timedelta(days=92), today + timedelta(days=15)),
        }[request.path]
        first, last = (date.fromisoformat(query[name]) for name in ("start_date", "end_date"))
        latitude, longitude, names = (
            float(query["latitude"]),
            float(query["longitude"]),
            query["daily"].split(","),
        )
        if not low <= first <= last <= high:
            return refusal(f"Parameter 'end_date' is out of allowed range from {low} to {high}")
        if abs(latitude) > 90 or abs(longitude) > 180 or not set(names) <= set(UNITS):
            return refusal("Invalid value")
        is_archive = request.path == "/v1/archive"

        def value(name, day):
            if day in self.nulls or (is_archive and day > today - ARCHIVE_LAG):
                return None
            return {
                "pressure_msl_mean": PRESSURES[day.day % 5],
                "temperature_2m_mean": round(50 - latitude + is_archive, 1),
                "sunshine_duration": 5400.0 * (day.day % 3),
            }[name]

        days = [first + timedelta(days=offset) for offset in range((last - first).days + 1)]
        return web.json_response(
            {
                "latitude": latitude,
                "longitude": longitude,
                "generationtime_ms": 66.2,
                "utc_offset_seconds": 3600,
                "timezone": "Europe/Paris",
                "timezone_abbreviation": "GMT+1",
                "elevation": 46.0,
                "daily_units": {"time": "iso8601"} | {name: UNITS[name] for name in names},
                "daily": {"time": list(map(str, days))}
                | {it: [value(it, day) for day in days] for it in names},
            }
        )
