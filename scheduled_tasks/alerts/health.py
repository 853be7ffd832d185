import asyncio
from datetime import timedelta

from services.alerts.rules import DAYS_READ, RULES, RuleInputs, recent_high_stress, starts_episode
from services.alerts.sending import Alert, Alerts
from services.alerts.stress import stress_hours
from services.alerts.triggers import TriggerFiles
from services.core import Clock, Period, literal
from services.core.outbox import KEPT_FOR, Message, Outbox, Urgency
from services.core.scheduler import Done, Job, Occurrence
from services.health.baseline import BASELINE_DAYS
from services.health.history import HealthHistory
from services.health.sync import HealthSync

SOURCE_ANSWERED_WITHIN = timedelta(hours=2)


def _readings(health: HealthHistory, sync: HealthSync, clock: Clock) -> RuleInputs:
    # Weeks of samples are read only when there is something to compare with them.
    hours = stress_hours(health, clock, 1)
    if recent_high_stress(hours, clock.now()):
        hours = stress_hours(health, clock, BASELINE_DAYS + 1)
    # While the source itself is out of reach, nothing is known about the watch.
    since = clock.now() - SOURCE_ANSWERED_WITHIN
    answered = all(feed.refreshed_at and feed.refreshed_at >= since for feed in sync.feeds)
    synced_at = sync.watch_synced_at if answered else None
    days = health.days(Period.ending(clock.today(), DAYS_READ))
    return RuleInputs(clock.local(), days, hours, clock.local(synced_at) if synced_at else None)


def health_alerts_job(
    alerts: Alerts,
    health: HealthHistory,
    health_sync: HealthSync,
    clock: Clock,
    trigger_files: TriggerFiles,
    outbox: Outbox,
) -> Job:
    async def check_rules(occurrence: Occurrence) -> Done:
        if alerts.must_keep_quiet(occurrence):
            return Done("Not checked, as I am keeping quiet.")
        for fault in (await asyncio.to_thread(trigger_files.read))[1]:
            notice = f"⚠️ A trigger is off until its file is mended. {literal(fault)}"
            outbox.put(Message(notice, urgency=Urgency.NOTICE, topic=f"trigger:{fault}"), cooldown=KEPT_FOR)

        readings = await asyncio.to_thread(_readings, health, health_sync, clock)
        signals = {rule: signal for rule in RULES if (signal := rule.test(readings))}
        news = [
            Alert(rule.name, rule.title, signal.priority, signal.reason)
            for rule, signal in signals.items()
            if starts_episode(signal, alerts.last_seen(rule.name)) and not alerts.is_muted(rule.name)
        ]

        def remember() -> None:
            for rule, signal in signals.items():
                alerts.set_last_seen(rule.name, max(signal.day, alerts.last_seen(rule.name) or signal.day))

        await alerts.send(news, occurrence, remember)
        titles = ", ".join(rule.title for rule in signals)
        return Done(f"Holding now: {titles}. New: {len(news)}." if signals else "Nothing stands out.")

    return Job(
        "health_alerts",
        "Health alerts",
        "Checks HRV, resting heart rate, sleep, stress and the watch by fixed rules, with no model.",
        cron="5,35 * * * *",
        run=check_rules,
        tell_after=timedelta(hours=6),
    )
