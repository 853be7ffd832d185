from dataclasses import dataclass
from typing import Annotated

from pydantic import Field

from assistant.tool import Action, Effect, Outcome, Skill, Tool
from services.core import Clock, Trust
from services.experiments import wording
from services.experiments.design import USUAL_BLOCK_DAYS
from services.experiments.store import Experiments
from services.health.metrics import METRICS, MetricName, metric_named


@dataclass
class ExperimentTools:
    experiments: Experiments
    clock: Clock

    async def start_experiment(
        self,
        change: str,
        outcome: MetricName | str,
        block_days: Annotated[int, Field(description="Up to 7 if it acts slowly")] = USUAL_BLOCK_DAYS,
        smallest_effect: float | None = None,
        same_day: Annotated[
            bool, Field(description="A mood or symptom is judged that day, not the next")
        ] = False,
        *,
        action: Action,
    ) -> Outcome:
        """change: a daily rule to test; never prescribed medication."""
        metric = metric_named(outcome, await self.experiments.metrics())
        next_day = metric.name not in METRICS and not same_day
        experiment = await self.experiments.start(
            action.key, change, metric, action.trust, block_days, smallest_effect, next_day
        )
        result = f"Planned for {experiment.first_day} to {experiment.period.last}."
        return Outcome(result, receipt=wording.plan(experiment), undo=experiment.id)

    async def call_off(self, experiment_id: int) -> str:
        stopped = self.experiments.stop(experiment_id)
        return "The experiment is stopped." if stopped else "That experiment is over."

    async def experiment_status(self) -> Outcome:
        """The running self-experiment's plan and adherence, and the verdicts of earlier ones. A running one
        has no result yet: do not work one out from the health data. The owner can stop it with
        /experiment."""
        parts = list(self.experiments.verdicts())
        if running := self.experiments.running():
            progress = wording.progress(running, self.experiments.adherence(running), self.clock.today())
            parts.insert(0, (progress, running.trust))
        text = "\n\n".join(text for text, _ in parts) or "There is no running or finished experiment."
        return Outcome(text, Trust.of(*(trust for _, trust in parts)))

    def skill(self) -> Skill:
        tools = [
            Tool(
                self.start_experiment,
                Effect.CHANGE,
                "Planning an experiment",
                card={
                    "change": "> {}",
                    "outcome": "To see its effect on {}",
                    "block_days": "In blocks of {} days",
                    "smallest_effect": "The smallest effect that matters: {}",
                    "same_day": "Judged on the same day: {}",
                },
                always_loaded=True,
                rare_arguments=("block_days", "smallest_effect", "same_day"),
                keywords="test try trial habit whether helps works block days smallest effect",
                undo=self.call_off,
                resumable=True,
            ),
            Tool(
                self.experiment_status,
                Effect.READ,
                "Looking at your experiments",
                keywords="test trial progress result stop cancel",
            ),
        ]
        return Skill("experiments", tools)
