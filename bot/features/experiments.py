from datetime import date

from assistant.tools.experiments import ExperimentTools
from bot.command import Command, Invocation, Tap
from bot.core import Core
from bot.feature import Feature
from scheduled_tasks.experiments import ExperimentJobs
from services.core import DaywardError, short_date
from services.core.outbox import Button, Message
from services.experiments import wording
from services.experiments.store import Experiments
from services.health.history import HealthHistory
from services.health.metrics import MAIN_METRICS


def confirm_stop(call: Invocation) -> Message:
    stop = Button("Stop without a verdict", "experiment_end", call.text)
    return Message("An experiment that is stopped early gives no verdict, and cannot be resumed.", ((stop,),))


class ExperimentsFeature(Feature):
    def __init__(self, core: Core, health: HealthHistory) -> None:
        self.clock = core.clock
        self.experiments = Experiments(core.db, core.clock, health)
        commands: list[Command | Tap] = [
            Command(
                "experiment",
                "Start a self-experiment, or see yours",
                self.show_or_start,
                takes_text=True,
                asks=True,
            ),
            Tap("experiment_stop", confirm_stop),
            Tap("experiment_end", self.stop, once=True),
            Tap("adherence", self.record_adherence),
        ]
        super().__init__(
            skills=[ExperimentTools(self.experiments, core.clock).skill()],
            commands=commands,
            jobs=ExperimentJobs(
                self.experiments, health, core.vault, core.db, core.clock, core.outbox, core.settings
            ).jobs(),
        )

    async def show_or_start(self, call: Invocation) -> Message:
        """The experiment that runs, or else a form that starts one."""
        change = call.text
        experiment = self.experiments.running()
        if not experiment:
            change = change or await call.ask("What do you want to test? For example: no coffee after noon.")
            metrics = {metric.label.lower(): metric for metric in MAIN_METRICS}
            labels = [metric.label for metric in MAIN_METRICS]
            answer = await call.ask("Which one figure should it change?", labels)
            while answer.strip().lower() not in metrics:
                answer = await call.ask("Please choose one of these.", labels)
            experiment = await self.experiments.start(call.key, change, metrics[answer.strip().lower()])
        text = wording.progress(experiment, self.experiments.adherence(experiment), self.clock.today())
        stop = Button("Stop it", "experiment_stop", str(experiment.id))
        return Message(text, ((stop,),), experiment.trust, "experiment")

    def stop(self, call: Invocation) -> str:
        if not self.experiments.stop(int(call.text)):
            raise DaywardError("This experiment is over.")
        return "The experiment is stopped."

    def record_adherence(self, call: Invocation) -> str:
        experiment_id, written_day, answer = call.text.split()
        day, kept = date.fromisoformat(written_day), answer == "1"
        self.experiments.record_adherence(int(experiment_id), day, kept)
        return f"Noted for {short_date(day)}: {'kept to the plan' if kept else 'off the plan'}."


setup = ExperimentsFeature
