"""Alerts, triggers and self-experiments."""

from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

import services
from bot.checks import Check, in_thread
from bot.wiring.health import HealthWiring
from scheduled_tasks.alerts.triggers import job_for
from services.alerts.sending import Alerts
from services.alerts.triggers import TriggerFiles
from services.core.scheduler import Job
from services.core.section import Source
from services.experiments.store import Experiments
from services.plugins import discover


class AlertsWiring(HealthWiring):
    @cached_property
    def alerts(self) -> Alerts:
        return Alerts(self.settings, self.db, self.clock, self.outbox, self.history, self.ai_log)

    @cached_property
    def trigger_files(self) -> TriggerFiles:
        sources = [source.name for source in discover(services, Source, self.settings)]
        shipped = Path(services.__path__[0]) / "alerts" / "shipped"
        return TriggerFiles(shipped, self.settings.dayward_home / "triggers", sources)

    @cached_property
    def experiments(self) -> Experiments:
        return Experiments(self.db, self.clock, self.health)

    def jobs(self) -> list[Job]:
        triggers = self.trigger_files.read()[0].values() if self.settings.llm_model else []
        return super().jobs() + [job_for(trigger) for trigger in triggers if trigger.enabled]

    def checks(self) -> Iterator[Check]:
        yield from super().checks()
        yield Check("Triggers", in_thread(self.trigger_files.check))
