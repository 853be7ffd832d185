"""The fixed health rules, and a job for each trigger file, in which the model sends a message or skips."""

import asyncio
import json
import re
from collections.abc import Collection
from dataclasses import dataclass
from datetime import date, timedelta
from functools import partial

from pydantic import BaseModel

from assistant.runner import TurnRunner
from assistant.transcript import spoken_text
from assistant.turn import Profile, Turn
from services.alerts.rules import DAYS_READ, RULES, Priority, RuleInputs, recent_high_stress, starts_episode
from services.alerts.sending import Alert, Alerts
from services.alerts.stress import stress_hours
from services.alerts.triggers import TriggerFiles
from services.core import Clock, DaywardError, Period, Unavailable, exact_date, literal, short_hash
from services.core.life_context import LifeContext, LifeContextService
from services.core.outbox import KEPT_FOR, Message, Outbox, Urgency
from services.core.scheduler import Done, Job, Occurrence
from services.health.baseline import BASELINE_DAYS
from services.health.history import HealthHistory
from services.health.sync import HealthSync

SOURCE_ANSWERED_WITHIN = timedelta(hours=2)
TRIGGER = Profile("trigger", background=True)
CONTEXT_CHARACTERS, FACT_CHARACTERS, SENT_CHARACTERS = 4_000, 800, 500
FACTS = "memory"
RECEIPTS = ("receipt", "undo", "rejection", "log entry")
"""The labels of messages that only confirm what the owner did."""
USEFUL_FOR = timedelta(hours=1)


def _readings(health: HealthHistory, sync: HealthSync, clock: Clock) -> RuleInputs:
    recent = Period.ending(clock.today(), DAYS_READ)
    # Weeks of samples are read only when there is something to compare with them.
    hours = stress_hours(health, clock, 1)
    if recent_high_stress(hours, clock.now()):
        hours = stress_hours(health, clock, BASELINE_DAYS + 1)
        changed = max(health.watch_changes(recent), default=date.min)
        hours = {end: level for end, level in hours.items() if end.date() >= changed}
    # While the source itself is out of reach, nothing is known about the watch.
    since = clock.now() - SOURCE_ANSWERED_WITHIN
    answered = all(feed.refreshed_at and feed.refreshed_at >= since for feed in sync.feeds)
    synced_at = sync.watch_synced_at if answered else None
    days = health.days_of_latest_watch(recent)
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


class TriggerDecision(BaseModel, defer_build=True):
    reason: str = ""
    send: bool
    message: str = ""
    priority: Priority = Priority.LOW


def fresh_records(context: LifeContext, sources: Collection[str]) -> set[str]:
    """A digest of each fresh record. One for the whole would change whenever an old day left the period."""
    return {
        short_hash(json.dumps([source.name, record], sort_keys=True), 16)
        for source, section in context.sections.items()
        if source.name in sources and section.status == "fresh"
        for records in section.data.values()
        if isinstance(records, list)
        for record in records
    }


def sent_today(alerts: Alerts, turn: Turn, clock: Clock) -> str:
    lines = []
    for sent in alerts.sent_today():
        if sent.label not in RECEIPTS:
            turn.read(sent.trust)
            lines.append(f"[{clock.local(sent.at):%H:%M}, {sent.label}] {_point_of(spoken_text(sent.items))}")
    return "\n".join(lines) or "Nothing."


def _point_of(message: str) -> str:
    """A long one loses its lists, and then its middle. A briefing's advice stands at its end."""
    text = re.sub(r"(?m)^- .*", "", message) if len(message) > SENT_CHARACTERS else message
    text = " ".join(text.replace("**", "").split())
    head = SENT_CHARACTERS // 5
    return text if len(text) <= SENT_CHARACTERS else f"{text[:head]} … {text[head - SENT_CHARACTERS :]}"


@dataclass
class TriggerJobs:
    trigger_files: TriggerFiles
    alerts: Alerts
    clock: Clock
    health: HealthHistory
    life_context: LifeContextService
    runner: TurnRunner

    async def run_trigger(self, name: str, occurrence: Occurrence) -> Done:
        trigger = self.trigger_files.read()[0].get(name)
        if not trigger or not trigger.enabled:
            return Done("Skipped, as its file is switched off, broken or gone. See /alerts.")
        if self.clock.now() - occurrence.at > USEFUL_FOR:
            return Done("Skipped, as its time had passed before I was running again.")
        if self.alerts.must_keep_quiet(occurrence) or (self.alerts.is_muted(name) and not occurrence.by_hand):
            return Done("Skipped, as it is muted or I am keeping quiet.")

        today = self.clock.today()
        period = Period(today - timedelta(days=trigger.days_back), today + timedelta(days=trigger.days_ahead))
        # A trigger has no tool to open a stub with, so one that is about the calendar reads all its titles.
        sources, open_foreign = trigger.looks_at + trigger.also_reads, "calendar" in trigger.looks_at
        context = await self.life_context.fetch(period, sources, open_foreign=open_foreign)
        records = fresh_records(context, trigger.looks_at)
        if not records:
            return Done("Skipped, as there is no fresh data to look at.")
        if records <= self.alerts.looked_at(name) and not occurrence.by_hand:
            return Done("Skipped, as nothing that it looks at has changed.")

        turn = Turn(f"{name}:{occurrence.at.isoformat()}", occurrence.at, trust=context.trust)
        material = [
            f"It is {exact_date(self.clock.local())}.",
            f"# The owner's instruction\n{trigger.prompt}",
            f"# Already sent today\n{sent_today(self.alerts, turn, self.clock)}",
            context.as_markdown(CONTEXT_CHARACTERS),
        ]
        if FACTS not in sources:
            facts = await self.life_context.fetch(Period(today, today), [FACTS])
            turn.read(facts.trust)
            material += [
                f"## {source.title}\n{section.render(FACT_CHARACTERS)}"
                for source, section in facts.sections.items()
                if section.data.get("facts")
            ]
        if "health" in trigger.looks_at and (
            hours := await asyncio.to_thread(stress_hours, self.health, self.clock, 1)
        ):
            levels = ", ".join(f"{end:%H:%M} {level:.0f}" for end, level in hours.items() if end.minute < 30)
            material.append(f"## Today's stress outside workouts, in the hour up to\n{levels}")
        try:
            decision = await self.runner.ask_for(TRIGGER, turn, "\n\n".join(material), TriggerDecision)
        except Unavailable:
            raise
        except DaywardError as error:
            decision = TriggerDecision(send=False, reason=str(error))

        said, reason = decision.message.strip() if decision.send else "", decision.reason.strip()
        text = f"{said}\n\n_Why: {literal(reason)}_" if reason else said
        chosen = [Alert(name, trigger.title, decision.priority, text)] if said else []
        await self.alerts.send(
            chosen, occurrence, lambda: self.alerts.set_looked_at(name, records), turn.trust, USEFUL_FOR
        )
        return Done(f"{'Wrote to you' if said else 'Stayed silent'}. {reason}".strip())

    def jobs(self) -> list[Job]:
        return [
            Job(
                trigger.name,
                trigger.title,
                f"A trigger, which may stay silent. {literal(trigger.prompt.splitlines()[0])}",
                cron=trigger.cron,
                run=partial(self.run_trigger, trigger.name),
                tell_after=timedelta(days=2),
                when=lambda settings: settings.llm_model,
            )
            for trigger in self.trigger_files.read()[0].values()
            if trigger.enabled
        ]
