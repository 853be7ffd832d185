"""The workflows, their latest runs, and each run's audit trail."""

from functools import partial
from itertools import batched

from bot.checks import Check
from bot.command import Command, Invocation, Purpose, Tap
from bot.core import Core
from bot.feature import Feature
from scheduled_tasks.workflows import WorkflowEngine
from services.core import DaywardError, Trust, instant, literal
from services.core.outbox import Button, Message
from services.core.scheduler import Daemon
from services.core.tasks import Wakeup
from services.core.wording import describe_moment
from services.workflows.runs import CAN_RETRY, Workflows

RUNS_SHOWN = 12


class WorkflowsFeature(Feature):
    def __init__(self, core: Core) -> None:
        self.clock, self.sources = core.clock, core.each(lambda it: it.event_sources)
        self.workflows = Workflows(core.settings, core.db, core.clock, core.events)
        gate = core.channel.gate
        self.workflow_engine = WorkflowEngine(
            self.workflows, gate, core.settings, core.db, core.clock, core.outbox, core.outages, self.sources
        )
        advance = partial(Wakeup().serve, self.workflow_engine.advance, idle_seconds=1)
        commands: list[Command | Tap] = [
            Command(
                "workflows",
                "Workflows, and what each run did",
                self.list_workflows,
                when=self.has_sources,
                takes_text=True,
            ),
            Tap("workflow_run", self.show_run, when=self.has_sources),
            Tap("workflow_retry", self.retry_run, once=True, when=self.has_sources),
        ]
        super().__init__(
            purpose=Purpose.AUTOMATION,
            commands=commands,
            jobs=[Daemon("workflows_runner", advance, when=self.has_sources)],
            checks=[Check("Workflows", self.workflow_engine.check, when=self.has_sources)],
        )

    def has_sources(self, _: object) -> bool:
        return bool(self.sources())

    async def list_workflows(self, call: Invocation) -> Message:
        if call.text:
            return self.show_run(call)
        loaded, runs = await self.workflow_engine.load(), self.workflows.latest(RUNS_SHOWN)
        lines = ["**Workflows**" if loaded.workflows else "No workflow is on."]
        for name, workflow in loaded.workflows.items():
            lines.append(
                f"- **{literal(name)}**, on {workflow.trigger.event}. {literal(workflow.description)}"
            )
        lines += [f"\n⚠️ {literal(fault)}" for fault in loaded.faults]
        lines.append("\n**Latest runs**" if runs else "\nNone has run yet.")
        for run in runs:
            where = "" if run["status"] in ("done", "queued", "cancelled") else f" at {run['state']}"
            about = literal(f"Run {run['id']}, {run['workflow']}: {run['status']}{where}")
            lines.append(f"- {about} ({describe_moment(instant(run['at']), self.clock)})")
        buttons = (Button(f"Run {run['id']}", "workflow_run", str(run["id"])) for run in runs)
        return Message("\n".join(lines), tuple(batched(buttons, 4, strict=False)))

    def show_run(self, call: Invocation) -> Message:
        number = call.text
        if not number.isdecimal() or len(number) > 12:
            raise DaywardError("Send /workflows alone, or with the number of a run.")
        run = self.workflows.get(int(number))
        lines = [f"**Run {run['id']}, {literal(run['workflow'])}**: {run['status']}"]
        for entry in self.workflows.trail(run["id"]):
            what = "started" if entry["outcome"] == "started" else f"{entry['state']}: {entry['outcome']}"
            detail = f". {literal(' '.join(entry['detail'].split()))}" if entry["detail"] else ""
            lines.append(
                f"- {describe_moment(instant(entry['at']), self.clock)}, **{literal(what)}**{detail}"
            )
        again = ((Button("Try again", "workflow_retry", number),),) if run["status"] in CAN_RETRY else ()
        return Message("\n".join(lines), again, Trust.FOREIGN)

    def retry_run(self, call: Invocation) -> str:
        self.workflows.retry(int(call.text))
        return f"Trying run {call.text} again."


setup = WorkflowsFeature
