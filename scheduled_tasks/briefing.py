import asyncio
from datetime import timedelta
from typing import TYPE_CHECKING

from assistant.runner import TurnRunner
from assistant.turn import Profile, Turn
from config import Settings
from services.calendar.service import Calendars
from services.calendar.wording import for_owner
from services.charts.trends import briefing_chart
from services.core import STUB, Clock, Period, Trust, Unavailable, explain, literal
from services.core.life_context import LifeContextService
from services.core.outbox import Message, Urgency
from services.core.scheduler import Done, Job, NotYet, Occurrence
from services.core.tasks import spawn
from services.health.figures import has_last_night, morning_figures
from services.health.history import HealthHistory
from services.health.sync import HealthSync
from services.reminders.store import Reminders
from services.reminders.wording import briefing_lines
from services.vault.ai_log import AiLog
from services.work.items import WorkItems

if TYPE_CHECKING:
    from services.twin.drafts import Drafts

BRIEFING = Profile("briefing")
CONTEXT_DAYS = 7
CONTEXT_CHARACTERS = 8_000
CHECK_EVERY = timedelta(minutes=5)
USEFUL_FOR = timedelta(hours=14)


async def brief(
    occurrence: Occurrence,
    *,
    settings: Settings,
    clock: Clock,
    health: HealthHistory,
    health_sync: HealthSync,
    calendars: Calendars,
    life_context: LifeContextService,
    runner: TurnRunner,
    ai_log: AiLog,
    reminders: Reminders,
    drafts: "Drafts",
    work_items: WorkItems,
) -> Done | NotYet:
    now, today = clock.now(), clock.today()
    if now - occurrence.at > USEFUL_FOR:
        return Done("Skipped, as that day was over before I was running again.")
    remarks = []
    try:
        await health_sync.refresh(max_age=timedelta(minutes=1))
    except Unavailable as error:
        remarks.append(f"⚠️ The figures may be out of date. {literal(str(error))}")
    deadline = occurrence.at + timedelta(minutes=settings.briefing_wait_minutes)
    if (
        not occurrence.by_hand
        and health_sync.configured
        and now < deadline
        and not has_last_night(health, today)
    ):
        return NotYet("the watch to sync", min(now + CHECK_EVERY, deadline))

    drawing = spawn(briefing_chart(health, today)) if settings.briefing_chart else None
    figures = morning_figures(health, today, clock.local(), health_sync.watch_synced_at)
    turn = Turn(f"briefing:{occurrence.at.isoformat()}", occurrence.at)
    stubs = {}
    if calendars.backends:
        agenda = await calendars.agenda(Period(today, today))
        remarks.append(for_owner(agenda, "Today"))
        if agenda.trust is Trust.FOREIGN:
            stubs[remarks[-1]] = for_owner(agenda.with_stubs(), "Today")
    due, trust = briefing_lines(reminders, clock)
    if trust is Trust.FOREIGN:
        stubs[due] = f"Reminders and tasks: {STUB}"
    if work := "\n".join([*work_items.briefing_lines(), *drafts.briefing_lines()]):
        stubs[work] = f"Work: {STUB}"
    remarks += filter(None, (due, work))
    summary = "Sent with the figures alone."
    if runner.endpoints:
        context = await life_context.fetch(Period.ending(today, CONTEXT_DAYS))
        turn.read(context.trust)
        material = f"Today is {today:%A %Y-%m-%d}.\n\n{figures}\n\n{context.as_markdown(CONTEXT_CHARACTERS)}"
        try:
            remarks.append(await runner.ask(BRIEFING, turn, material))
            summary = "Sent with the figures and a reading of them."
        except Exception as error:
            remarks.append(f"_No reading today. {literal(explain(error))}_")

    parts = [f"☀️ **Morning briefing, {today:%A} {today.day} {today:%B}**", figures, *remarks]
    text, trust = "\n\n".join(parts), Trust.FOREIGN if stubs else turn.trust
    with_stubs = "\n\n".join(stubs.get(part, part) for part in parts)
    await asyncio.to_thread(ai_log.append, turn.key, "Morning_Report", text, now, trust)
    message = Message(
        text,
        trust=trust,
        clean_text=with_stubs if stubs and turn.trust is Trust.OWNER else None,
        label="morning briefing",
        urgency=Urgency.ROUTINE,
        expires_at=occurrence.at + USEFUL_FOR,
        file=await drawing if drawing else None,
    )
    return Done(summary, message)


MORNING_BRIEFING = Job(
    name="morning_briefing",
    title="Morning briefing",
    description="Last night and yesterday against your baselines, with a short reading of them.",
    cron=lambda settings: f"{settings.briefing_time.minute} {settings.briefing_time.hour} * * *",
    run=brief,
)
