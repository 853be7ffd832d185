from datetime import timedelta

from services.calendar.service import Calendars, has_calendars
from services.scheduler import Done, Job, Occurrence


async def refresh_calendars(occurrence: Occurrence, *, calendars: Calendars) -> Done:
    await calendars.refresh()
    return Done(f"Up to date with {', '.join(backend.name for backend in calendars.backends)}.")


CALENDAR_REFRESH = Job(
    name="calendar_refresh",
    title="Calendar refresh",
    description="Keeps a dated copy of your calendars, for the statistics and for when one does not answer.",
    cron=lambda settings: "25,55 * * * *",
    run=refresh_calendars,
    tell_after=timedelta(hours=6),
    when=has_calendars,
)
