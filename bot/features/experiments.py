from datetime import date

from bot.command import Ask, Command, Tap
from services.core import Clock, DaywardError
from services.core.outbox import Button, Message
from services.experiments import wording
from services.experiments.store import Experiments
from services.health.figures import short_date
from services.health.metrics import MAIN_METRICS


async def show_or_start(
    change: str, *, experiments: Experiments, clock: Clock, ask: Ask, update_key: str
) -> Message:
    """The experiment that runs, or else a form that starts one."""
    experiment = experiments.running()
    if not experiment:
        change = change or await ask("What do you want to test? For example: no coffee after noon.")
        metrics = {metric.label.lower(): metric for metric in MAIN_METRICS}
        labels = [metric.label for metric in MAIN_METRICS]
        answer = await ask("Which one figure should it change?", labels)
        while answer.strip().lower() not in metrics:
            answer = await ask("Please choose one of these.", labels)
        experiment = await experiments.start(update_key, change, metrics[answer.strip().lower()])
    text = wording.progress(experiment, experiments.adherence(experiment), clock.today())
    stop = Button("Stop it", "experiment_stop", str(experiment.id))
    return Message(text, ((stop,),), experiment.trust, "experiment")


def confirm_stop(experiment_id: str) -> Message:
    stop = Button("Stop without a verdict", "experiment_end", experiment_id)
    return Message("An experiment that is stopped early gives no verdict, and cannot be resumed.", ((stop,),))


def stop(experiment_id: str, *, experiments: Experiments) -> str:
    if not experiments.stop(int(experiment_id)):
        raise DaywardError("This experiment is over.")
    return "The experiment is stopped."


def record_adherence(argument: str, *, experiments: Experiments) -> str:
    experiment_id, written_day, answer = argument.split()
    day, kept = date.fromisoformat(written_day), answer == "1"
    experiments.record_adherence(int(experiment_id), day, kept)
    return f"Noted for {short_date(day)}: {'kept to the plan' if kept else 'off the plan'}."


EXPERIMENT = Command(
    name="experiment", description="Start a self-experiment, or see yours", run=show_or_start
)
CONFIRM_STOP = Tap(action="experiment_stop", run=confirm_stop)
STOP = Tap(action="experiment_end", run=stop, once=True)
ADHERENCE = Tap(action="adherence", run=record_adherence)
