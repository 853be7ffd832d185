import asyncio
from dataclasses import dataclass, replace
from datetime import timedelta

from services.calendar.service import Calendars, has_calendars
from services.core.outbox import Outbox, Urgency
from services.core.scheduler import Daemon, Done, Job, Occurrence

ASKED_FOR = timedelta(days=30)


@dataclass
class CalendarJobs:
    calendars: Calendars
    outbox: Outbox

    async def refresh_calendars(self, occurrence: Occurrence) -> Done:
        try:
            await self.calendars.refresh()
        finally:
            names, asked = await asyncio.to_thread(self.calendars.names), self.calendars.ownership.answers()
            if new := {calendar_id: name for calendar_id, name in names.items() if calendar_id not in asked}:
                question = self.calendars.ownership.question(new, Urgency.NOTICE)
                self.outbox.put(replace(question, expires_at=occurrence.at + ASKED_FOR))
        return Done(f"Up to date with {', '.join(backend.name for backend in self.calendars.backends)}.")

    def jobs(self) -> list[Job | Daemon]:
        return [
            Job(
                "calendar_refresh",
                "Calendar refresh",
                "Keeps a dated copy of your calendars, for the statistics and for when one does not answer.",
                cron="25,55 * * * *",
                run=self.refresh_calendars,
                tell_after=timedelta(hours=6),
                when=has_calendars,
            )
        ]
