import asyncio
from dataclasses import replace
from datetime import timedelta

from services.calendar.service import Calendars, has_calendars
from services.core.outbox import Outbox, Urgency
from services.core.scheduler import Done, Job, Occurrence

ASKED_FOR = timedelta(days=30)


def calendar_refresh_job(calendars: Calendars, outbox: Outbox) -> Job:
    async def refresh_calendars(occurrence: Occurrence) -> Done:
        try:
            await calendars.refresh()
        finally:
            names, asked = await asyncio.to_thread(calendars.names), calendars.ownership.answers()
            if new := {calendar_id: name for calendar_id, name in names.items() if calendar_id not in asked}:
                question = calendars.ownership.question(new, Urgency.NOTICE)
                outbox.put(replace(question, expires_at=occurrence.at + ASKED_FOR))
        return Done(f"Up to date with {', '.join(backend.name for backend in calendars.backends)}.")

    return Job(
        "calendar_refresh",
        "Calendar refresh",
        "Keeps a dated copy of your calendars, for the statistics and for when one does not answer.",
        cron="25,55 * * * *",
        run=refresh_calendars,
        # Only in the bot, as a command in the terminal would have to wait for it.
        has_work=lambda: outbox.channel == "telegram" and calendars.has_unread(),
        tell_after=timedelta(hours=6),
        when=has_calendars,
    )
