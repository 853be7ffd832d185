import asyncio
from datetime import timedelta

from config import Settings
from services.core import Clock, Database
from services.core.outbox import Message, Outbox
from services.core.scheduler import Done, Job, NotYet, Occurrence
from services.core.wording import plural
from services.health.figures import has_last_night
from services.health.history import HealthHistory
from services.insights.service import Insights
from services.insights.wording import CAUTION, entry, unusual_text

WAIT_FOR_NIGHT = timedelta(hours=6)
CHECK_EVERY = timedelta(minutes=20)
NEWS_KEEPS = timedelta(days=14)
UNUSUAL_COOLDOWN = timedelta(days=7)
MAX_TOLD = 5


def insights_job(
    insights: Insights, health: HealthHistory, clock: Clock, db: Database, outbox: Outbox, settings: Settings
) -> Job:
    async def look_for_news(occurrence: Occurrence) -> Done | NotYet:
        now, today, deadline = clock.now(), clock.today(), occurrence.at + WAIT_FOR_NIGHT
        awaits_watch = health.latest(today) and not has_last_night(health, today)
        if awaits_watch and not occurrence.by_hand and now < deadline:
            return NotYet("last night's figures", min(now + CHECK_EVERY, deadline))

        tables = await asyncio.to_thread(insights.tables)
        if not tables.metrics:
            return Done("There is no health data yet.")
        nightly = await insights.refresh(tables)
        # One transaction, so that a kill can neither lose the news nor tell it twice.
        with db.transaction():
            if news := insights.take_news(nightly.report.findings):
                title = f"🔎 **New {plural(len(news), 'finding')}**"
                more = f"There are {len(news) - MAX_TOLD} more. " * (len(news) > MAX_TOLD)
                blocks = [
                    title,
                    *map(entry, news[:MAX_TOLD]),
                    CAUTION,
                    f"{more}/insights has the list and charts.",
                ]
                outbox.put(
                    Message(
                        "\n\n".join(blocks),
                        label="findings",
                        urgency=occurrence.urgency,
                        expires_at=now + NEWS_KEEPS,
                    )
                )
            if nightly.unusual:
                label = "unusual night"
                outbox.put(
                    Message(unusual_text(nightly), label=label, urgency=occurrence.urgency, topic=label),
                    UNUSUAL_COOLDOWN,
                )
        return Done(f"Findings: {len(nightly.report.findings)}, of which new: {len(news)}.")

    at = settings.insights_time or settings.briefing_time.replace(hour=(settings.briefing_time.hour + 1) % 24)
    return Job(
        "nightly_insights",
        "Nightly insights",
        "Tests your habits against your health and how you feel, and speaks only when something is new.",
        cron=f"{at.minute} {at.hour} * * *",
        run=look_for_news,
    )
