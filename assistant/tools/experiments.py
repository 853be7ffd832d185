from typing import Annotated

from pydantic import Field

from assistant.tool import Action, Effect, Outcome, Tool
from services.core import Clock, Trust
from services.experiments import wording
from services.experiments.design import USUAL_BLOCK_DAYS
from services.experiments.store import Experiments
from services.health.metrics import METRICS, MetricName


async def start_experiment(
    change: str,
    outcome: MetricName,
    block_days: Annotated[int, Field(description="Up to 7 if it acts slowly")] = USUAL_BLOCK_DAYS,
    smallest_effect: float | None = None,
    *,
    experiments: Experiments,
    action: Action,
) -> Outcome:
    """Start a self-experiment. change: a daily rule; never prescribed medication."""
    experiment = await experiments.start(
        action.key, change, METRICS[outcome], action.trust, block_days, smallest_effect
    )
    result = f"Planned for {experiment.first_day} to {experiment.period.last}."
    return Outcome(result, receipt=wording.plan(experiment), undo=experiment.id)


async def call_off(experiment_id: int, *, experiments: Experiments) -> str:
    return "The experiment is stopped." if experiments.stop(experiment_id) else "That experiment is over."


async def experiment_status(*, experiments: Experiments, clock: Clock) -> Outcome:
    """The running self-experiment's plan and adherence, and the verdicts of earlier ones. A running one has
    no result yet: do not work one out from the health data. The owner can stop it with /experiment."""
    parts = list(experiments.verdicts())
    if running := experiments.running():
        parts.insert(
            0, (wording.progress(running, experiments.adherence(running), clock.today()), running.trust)
        )
    text = "\n\n".join(text for text, _ in parts) or "There is no running or finished experiment."
    return Outcome(text, Trust.of(*(trust for _, trust in parts)))


START_EXPERIMENT = Tool(
    run=start_experiment,
    effect=Effect.CHANGE,
    activity="Planning an experiment",
    card={
        "change": "> {}",
        "outcome": "To see its effect on {}",
        "block_days": "In blocks of {} days",
        "smallest_effect": "The smallest effect that matters: {}",
    },
    always_loaded=True,
    rare_arguments=("block_days", "smallest_effect"),
    keywords="test try trial habit whether helps works block days smallest effect",
    undo=call_off,
    resumable=True,
)
EXPERIMENT_STATUS = Tool(
    run=experiment_status,
    effect=Effect.READ,
    activity="Looking at your experiments",
    keywords="test trial progress result stop cancel",
)
