import asyncio
from datetime import date, timedelta

from services.core import Clock, counted
from services.core.outbox import Message
from services.core.scheduler import Done, Job, Occurrence
from services.factors.service import MIN_DATE, Factors
from services.health.history import HealthHistory
from services.weather.service import UNITS, Weather

LEAD_IN = timedelta(days=3)
"""The weather may act on the days that follow."""


def weather_job(weather: Weather, health: HealthHistory, factors: Factors, clock: Clock) -> Job:
    def first_data() -> date:
        marked = (it.day for factor in factors.all().values() for it in factor.marks if it.name not in UNITS)
        return min([health.span_of_latest((clock.today() - MIN_DATE).days).first, *marked])

    async def update(occurrence: Occurrence) -> Done:
        if not weather.place:
            return Done("No town is named. /weather sets one.")
        await weather.update(max(MIN_DATE, await asyncio.to_thread(first_data)) - LEAD_IN)
        days = {mark.day for mark in await asyncio.to_thread(weather.marks)}
        summary = f"I have the weather for {counted(len(days), 'day', grouped=True)}."
        return Done(summary, Message(f"🌦 {summary}") if occurrence.by_hand else None)

    return Job(
        "weather",
        "Weather",
        "Once you have named a town, fetches the weather of the days that lack it.",
        cron="20 */3 * * *",
        run=update,
        tell_after=timedelta(days=2),
    )
