import asyncio
from dataclasses import dataclass, replace
from datetime import timedelta
from pathlib import PurePosixPath

from config import Settings
from services.charts.drawing import ChartDrawer
from services.charts.kinds import WithAndWithout
from services.core import Clock, Database, Period, literal
from services.core.child import in_child
from services.core.outbox import Message, Outbox, Urgency
from services.core.scheduler import Daemon, Done, Job, Occurrence
from services.experiments import statistics, wording
from services.experiments.design import MIN_PAIRS_FOR_A_RESULT, Experiment, least_step, pair_differences
from services.experiments.store import Experiments
from services.vault.files import Vault
from services.vault.git import remember_for_commit

WAIT_FOR_FIGURES, VERDICT_USEFUL_FOR = timedelta(days=7), timedelta(days=30)


def _chart(experiment: Experiment, outcomes: list[float | None], caption: str) -> WithAndWithout:
    days = list(zip(experiment.schedule, outcomes, strict=True))
    changed = [value for planned, value in days if planned and value is not None]
    usual = [value for planned, value in days if not planned and value is not None]
    return WithAndWithout(experiment.metric, f"“{experiment.change}”", changed, usual, caption)


def _write(vault: Vault, path: str, note: str) -> None:
    with vault.lock():
        if vault.read(path) is None:  # else it was written just before a kill, and is the owner's now
            vault.swap(path, None, note.encode())


@dataclass
class ExperimentJobs:
    experiments: Experiments
    drawer: ChartDrawer
    vault: Vault
    db: Database
    clock: Clock
    outbox: Outbox
    settings: Settings

    async def follow_experiment(self, occurrence: Occurrence) -> Done:
        experiment, today = self.experiments.running(), self.clock.today()
        if not experiment:
            summary = "No experiment is running."
        elif today < experiment.first_day:
            summary = "The experiment starts tomorrow."
        elif today in experiment.plan:
            with self.db.transaction():
                if self.experiments.claim_nudge(experiment, today) or occurrence.by_hand:
                    nudge = wording.nudge(experiment, self.experiments.adherence(experiment), today)
                    self.outbox.put(replace(nudge, expires_at=self.clock.start_of(today + timedelta(days=1))))
            summary = "Today's plan is sent."
        elif not await self._figures_are_in(experiment):
            summary = "Waiting for the last figures."
        else:
            await self._conclude(experiment)
            summary = "The verdict is sent."
        for path, note in self.experiments.unwritten_notes().items():
            await asyncio.to_thread(_write, self.vault, path, note)
            with self.db.transaction():
                remember_for_commit(self.db, path)
                self.experiments.mark_written(path)
        return Done(summary)

    async def _figures_are_in(self, experiment: Experiment) -> bool:
        last, today = experiment.outcome_period.last, self.clock.today()
        since = await self.experiments.daily_values(experiment.metric, Period(last, today))
        return any(value is not None for value in since) or today - last >= WAIT_FOR_FIGURES

    async def _conclude(self, experiment: Experiment) -> None:
        outcomes = await self.experiments.results(experiment)
        differences = pair_differences(experiment.schedule, outcomes, experiment.block_days)
        enough = len(differences) >= MIN_PAIRS_FOR_A_RESULT
        estimate = (
            await in_child(
                statistics.estimate, differences, least_step(experiment.metric, experiment.block_days)
            )
            if enough
            else None
        )
        chart = (
            await self.drawer.try_to_draw(
                _chart(experiment, outcomes, wording.conclusion(experiment, estimate))
            )
            if enough
            else None
        )

        adherence = self.experiments.adherence(experiment)
        verdict = wording.verdict(experiment, estimate, len(differences), adherence)
        path = str(
            PurePosixPath(self.vault.settings.memory_folder, "experiments", wording.note_name(experiment))
        )
        message = Message(
            f"{verdict}\n\nEvery day's figure is in {literal(path)}.",
            trust=experiment.trust,
            label="experiment verdict",
            urgency=Urgency.NOTICE,
            expires_at=self.clock.now() + VERDICT_USEFUL_FOR,
            file=chart,
        )
        with self.db.transaction():
            if self.experiments.finish(
                experiment, verdict, path, wording.note(experiment, verdict, outcomes, adherence)
            ):
                self.outbox.put(message)

    def jobs(self) -> list[Job | Daemon]:
        return [
            Job(
                "experiments",
                "Self-experiment",
                "Sends the day's plan while an experiment runs, and its verdict at the end.",
                cron=f"{self.settings.briefing_time.minute} {self.settings.briefing_time.hour}-23 * * *",
                run=self.follow_experiment,
                needs_true_date=True,
                tell_after=timedelta(hours=6),
            )
        ]
