from bot.command import Command, Tap
from config import Settings
from services.alerts.rules import RULES
from services.alerts.sending import Alerts
from services.alerts.triggers import TriggerFiles
from services.core import DaywardError, literal
from services.core.outbox import Button, Message
from services.core.scheduler import Scheduler


def list_alerts(
    _: str, *, alerts: Alerts, trigger_files: TriggerFiles, scheduler: Scheduler, settings: Settings
) -> Message:
    triggers, faults = trigger_files.read()
    scheduled = {status.job.name: status.job.cron(settings) for status in scheduler.statuses()}
    buttons = []

    def line(name: str, title: str, remark: str = "") -> str:
        muted = alerts.is_muted(name)
        buttons.append(
            (Button(f"{'Unmute' if muted else 'Mute'}: {title}", "unmute" if muted else "mute", name),)
        )
        return f"- {'🔕' if muted else '🔔'} {literal(title)}{remark}"

    lines = ["**Rules**", *(line(rule.name, rule.title) for rule in RULES), "", "**Triggers**"]
    for trigger in triggers.values() if settings.llm_model else ():
        if trigger.enabled:
            waits = scheduled.get(trigger.name) != trigger.cron
            lines.append(line(trigger.name, trigger.title, " (its schedule applies after a restart)" * waits))
        else:
            lines.append(f"- 🔕 {literal(trigger.title)} (switched off in its file)")
    lines += [f"- ⚠️ {literal(fault)}" for fault in faults]
    own = f"Your own go in {literal(str(trigger_files.folder))}."
    lines += ["", own] if settings.llm_model else ["These need a model (LLM_MODEL)."]
    return Message("\n".join(lines), tuple(buttons))


def mute(name: str, *, alerts: Alerts, trigger_files: TriggerFiles) -> Message:
    text = f"🔕 Muted: {_title(name, trigger_files)}. /alerts turns it back on."
    alerts.set_muted(name, True)
    return Message(text, ((Button("Unmute", "unmute", name),),))


def unmute(name: str, *, alerts: Alerts, trigger_files: TriggerFiles) -> str:
    alerts.set_muted(name, False)
    return f"🔔 On again: {_title(name, trigger_files)}."


def _title(name: str, trigger_files: TriggerFiles) -> str:
    titles = {rule.name: rule.title for rule in RULES}
    titles |= {trigger.name: trigger.title for trigger in trigger_files.read()[0].values()}
    if name not in titles:
        raise DaywardError("That trigger's file is broken or gone. See /alerts.")
    return literal(titles[name])


ALERTS = Command(name="alerts", description="See the alerts and triggers, and mute them", run=list_alerts)
MUTE = Tap(action="mute", run=mute)
UNMUTE = Tap(action="unmute", run=unmute)
