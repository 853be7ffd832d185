import json
from datetime import date

from assistant.tools.experiments import ExperimentTools
from bot.command import Command, Invocation, Purpose, Tap
from bot.core import Core
from bot.feature import Feature
from scheduled_tasks.experiments import ExperimentJobs
from services.core import DaywardError, literal, short_date
from services.core.factor_source import spoken
from services.core.outbox import Button, Message
from services.experiments import wording
from services.experiments.design import Experiment
from services.experiments.store import Experiments
from services.factors.outcomes import Outcomes
from services.health.history import HealthHistory
from services.health.metrics import METRICS, metric_named


def confirm_stop(call: Invocation) -> Message:
    stop = Button("Stop without a verdict", "experiment_end", call.text)
    return Message("An experiment that is stopped early gives no verdict, and cannot be resumed.", ((stop,),))


class ExperimentsFeature(Feature):
    def __init__(self, core: Core, health: HealthHistory, outcomes: Outcomes) -> None:
        self.clock = core.clock
        self.experiments = Experiments(core.db, core.clock, health, outcomes)
        commands: list[Command | Tap] = [
            Command(
                "experiment",
                "Start a self-experiment, or see yours",
                self.show_or_start,
                takes_text=True,
                asks=True,
            ),
            Tap("experiment_offer", self.take_offer, asks=True),
            Tap("experiment_stop", confirm_stop),
            Tap("experiment_end", self.stop, once=True),
            Tap("adherence", self.record_adherence),
        ]
        super().__init__(
            purpose=Purpose.FINDINGS,
            skills=[ExperimentTools(self.experiments, core.clock).skill()],
            commands=commands,
            jobs=ExperimentJobs(
                self.experiments,
                core.chart_drawer,
                core.vault,
                core.db,
                core.clock,
                core.outbox,
                core.settings,
            ).jobs(),
        )

    async def show_or_start(self, call: Invocation) -> Message:
        """The experiment that runs, or else a form that starts one."""
        change = call.text
        experiment = self.experiments.running()
        if not experiment:
            change = change or await call.ask("What do you want to test? For example: no coffee after noon.")
            metrics = {metric.label.lower(): metric for metric in await self.experiments.metrics()}
            labels = [metric.label for metric in metrics.values()]
            answer = await call.ask("Which one figure should it change?", labels)
            while not (metric := metrics.get(answer.strip().lower())):
                answer = await call.ask("Please choose one of these.", labels)
            next_day = (
                not (metric.name in METRICS or metric.night)
                and "next"
                in (await call.ask("When should that show?", ["The same day", "The next day"])).lower()
            )
            experiment = await self.experiments.start(call.key, change, metric, next_day=next_day)
        return self._progress(experiment)

    async def take_offer(self, call: Invocation) -> Message:
        """For a habit that the findings leave undecided."""
        factor, outcome, lag = json.loads(call.text)
        if running := self.experiments.running():
            return self._progress(running, "One experiment runs at a time, and this one is under way.\n\n")
        metric, habit = metric_named(outcome, await self.experiments.metrics()), spoken(factor)
        change = await call.ask(
            f"To test {literal(habit)}, you follow one rule on half the days, drawn by lot. Choose it, or"
            " type your own. Never change a prescribed medicine this way.",
            [f"No {habit}", habit.capitalize()],
        )
        return self._progress(await self.experiments.start(call.key, change, metric, next_day=lag > 0))

    def _progress(self, experiment: Experiment, opening: str = "") -> Message:
        text = wording.progress(experiment, self.experiments.adherence(experiment), self.clock.today())
        stop = Button("Stop it", "experiment_stop", str(experiment.id))
        return Message(opening + text, ((stop,),), experiment.trust, "experiment")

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
