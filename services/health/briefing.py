"""Last night's figures, for which the briefing waits."""

from datetime import timedelta

from config import Settings
from services.core import Clock, Unavailable, literal
from services.core.briefing import BriefingSection, Paragraph
from services.core.scheduler import NotYet, Occurrence
from services.health.figures import has_last_night, morning_figures
from services.health.history import HealthHistory
from services.health.sync import HealthSync

CHECK_EVERY = timedelta(minutes=5)


def health_briefing(
    health: HealthHistory, sync: HealthSync, settings: Settings, clock: Clock
) -> BriefingSection:
    async def section(occurrence: Occurrence) -> Paragraph | NotYet:
        now, today, warning = clock.now(), clock.today(), ""
        try:
            await sync.refresh(max_age=timedelta(minutes=1))
        except Unavailable as error:
            warning = f"\n\n⚠️ The figures may be out of date. {literal(str(error))}"
        deadline = occurrence.at + timedelta(minutes=settings.briefing_wait_minutes)
        if (
            not occurrence.by_hand
            and sync.configured
            and now < deadline
            and not has_last_night(health, today)
        ):
            return NotYet("the watch to sync", min(now + CHECK_EVERY, deadline))
        figures = morning_figures(health, today, clock.local(), sync.watch_synced_at)
        return Paragraph(figures + warning, for_model=figures)

    return section
