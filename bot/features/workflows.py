"""The workflows, their latest runs, and each run's audit trail."""

from itertools import batched
from typing import TYPE_CHECKING

from bot.command import Command, Tap
from bot.wording import describe_moment
from services.core import Clock, DaywardError, Trust, instant, literal
from services.core.outbox import Button, Message
from services.work.configured import has_events
from services.workflows.runs import CAN_RETRY, Workflows

if TYPE_CHECKING:
    from scheduled_tasks.workflows.engine import WorkflowEngine

RUNS_SHOWN = 12


async def list_workflows(
    number: str, *, workflow_engine: "WorkflowEngine", workflows: Workflows, clock: Clock
) -> Message:
    if number:
        return show_run(number, workflows=workflows, clock=clock)
    shelf, runs = await workflow_engine.shelf(), workflows.latest(RUNS_SHOWN)
    lines = ["**Workflows**" if shelf.workflows else "No workflow is on."]
    for name, workflow in shelf.workflows.items():
        lines.append(f"- **{literal(name)}**, on {workflow.trigger.event}. {literal(workflow.description)}")
    lines += [f"\n⚠️ {literal(fault)}" for fault in shelf.faults]
    lines.append("\n**Latest runs**" if runs else "\nNone has run yet.")
    for run in runs:
        where = "" if run["status"] in ("done", "queued", "cancelled") else f" at {run['state']}"
        about = literal(f"Run {run['id']}, {run['workflow']}: {run['status']}{where}")
        lines.append(f"- {about} ({describe_moment(instant(run['at']), clock)})")
    buttons = (Button(f"Run {run['id']}", "workflow_run", str(run["id"])) for run in runs)
    return Message("\n".join(lines), tuple(batched(buttons, 4, strict=False)))


def show_run(number: str, *, workflows: Workflows, clock: Clock) -> Message:
    if not number.isdecimal() or len(number) > 12:
        raise DaywardError("Send /workflows alone, or with the number of a run.")
    run = workflows.get(int(number))
    lines = [f"**Run {run['id']}, {literal(run['workflow'])}**: {run['status']}"]
    for entry in workflows.trail(run["id"]):
        what = "started" if entry["outcome"] == "started" else f"{entry['state']}: {entry['outcome']}"
        detail = f". {literal(' '.join(entry['detail'].split()))}" if entry["detail"] else ""
        lines.append(f"- {describe_moment(instant(entry['at']), clock)}, **{literal(what)}**{detail}")
    again = ((Button("Try again", "workflow_retry", number),),) if run["status"] in CAN_RETRY else ()
    return Message("\n".join(lines), again, Trust.FOREIGN)


def retry_run(number: str, *, workflows: Workflows) -> str:
    workflows.retry(int(number))
    return f"Trying run {number} again."


WORKFLOWS = Command(
    name="workflows", description="Workflows, and what each run did", run=list_workflows, when=has_events
)
SHOW_RUN = Tap(action="workflow_run", run=show_run, when=has_events)
RETRY_RUN = Tap(action="workflow_retry", run=retry_run, once=True, when=has_events)
