"""Alerts and triggers."""

from bot.checks import Check, in_thread
from bot.command import Command, Invocation, Purpose, Tap
from bot.core import Core
from bot.feature import Feature
from scheduled_tasks.alerts import TriggerJobs, health_alerts_job
from services.alerts.rules import RULES
from services.alerts.sending import Alerts
from services.alerts.triggers import TriggerFiles
from services.core import DaywardError, literal
from services.core.outbox import Button, Message
from services.health.history import HealthHistory
from services.health.sync import HealthSync


class AlertsFeature(Feature):
    def __init__(self, core: Core, health: HealthHistory, health_sync: HealthSync) -> None:
        self.scheduler, self.settings = core.scheduler, core.settings
        self.alerts = Alerts(core.db, core.clock, core.outbox, core.history, core.ai_log)
        self.trigger_files = TriggerFiles(core.settings.dayward_home / "triggers", core.life_context.names)
        triggers = TriggerJobs(
            self.trigger_files, self.alerts, core.clock, health, core.life_context, core.channel.runner
        )
        commands: list[Command | Tap] = [
            Command("alerts", "See the alerts and triggers, and mute them", self.list_alerts),
            Tap("mute", self.mute),
            Tap("unmute", self.unmute),
        ]
        super().__init__(
            purpose=Purpose.PLANNING,
            commands=commands,
            jobs=[
                health_alerts_job(
                    self.alerts, health, health_sync, core.clock, self.trigger_files, core.outbox
                )
            ],
            read_jobs=triggers.jobs,
            checks=[Check("Triggers", in_thread(self.trigger_files.check))],
        )

    def list_alerts(self, _: Invocation) -> Message:
        triggers, faults = self.trigger_files.read()
        scheduled = {status.job.name: status.job.cron for status in self.scheduler.statuses()}
        buttons = []

        def line(name: str, title: str, remark: str = "") -> str:
            muted = self.alerts.is_muted(name)
            buttons.append(
                (Button(f"{'Unmute' if muted else 'Mute'}: {title}", "unmute" if muted else "mute", name),)
            )
            return f"- {'🔕' if muted else '🔔'} {literal(title)}{remark}"

        lines = ["**Rules**", *(line(rule.name, rule.title) for rule in RULES), "", "**Triggers**"]
        for trigger in triggers.values() if self.settings.llm_model else ():
            if trigger.enabled:
                waits = scheduled.get(trigger.name) != trigger.cron
                lines.append(
                    line(trigger.name, trigger.title, " (its schedule applies after a restart)" * waits)
                )
            else:
                lines.append(f"- 🔕 {literal(trigger.title)} (switched off in its file)")
        lines += [f"- ⚠️ {literal(fault)}" for fault in faults]
        own = f"Your own go in {literal(str(self.trigger_files.folder))}."
        lines += ["", own] if self.settings.llm_model else ["These need a model (LLM_MODEL)."]
        return Message("\n".join(lines), tuple(buttons))

    def mute(self, call: Invocation) -> Message:
        text = f"🔕 Muted: {self._title(call.text)}. /alerts turns it back on."
        self.alerts.set_muted(call.text, True)
        return Message(text, ((Button("Unmute", "unmute", call.text),),))

    def unmute(self, call: Invocation) -> str:
        self.alerts.set_muted(call.text, False)
        return f"🔔 On again: {self._title(call.text)}."

    def _title(self, name: str) -> str:
        titles = {rule.name: rule.title for rule in RULES}
        titles |= {trigger.name: trigger.title for trigger in self.trigger_files.read()[0].values()}
        if name not in titles:
            raise DaywardError("That trigger's file is broken or gone. See /alerts.")
        return literal(titles[name])


setup = AlertsFeature
