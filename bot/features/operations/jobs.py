from dataclasses import dataclass

from bot.command import Command, Invocation, Tap
from bot.wording import job_facts
from services.core import Clock, literal
from services.core.outbox import Button, Message
from services.core.scheduler import Scheduler
from services.core.wording import describe_moment


def run_job(name: str, scheduler: Scheduler) -> str:
    title = scheduler.job(name).title
    return f"Running: {title}…" if scheduler.request(name) else f"{title} is already running."


@dataclass
class JobCommands:
    scheduler: Scheduler
    clock: Clock

    def list_jobs(self, _: Invocation) -> Message:
        statuses = self.scheduler.statuses()
        lines = [
            f"- {status.job.title}: {describe_moment(status.next_run, self.clock)}{' ⚠️' * status.last_failed}"
            for status in statuses
        ]
        buttons = tuple((Button(status.job.title, "job", status.job.name),) for status in statuses)
        return Message("\n".join(["**Scheduled jobs**, with their next runs", *lines]), buttons)

    def show_job(self, call: Invocation) -> Message:
        status = self.scheduler.status(call.text)
        facts = [f"**{label}:** {literal(fact)}" for label, fact in job_facts(status, self.clock).items()]
        text = "\n".join([f"**{status.job.title}**", status.job.description, "", *facts])
        return Message(text, ((Button("Run now", "run_job", call.text),),))

    def commands(self) -> list[Command | Tap]:
        return [
            Command("scheduled_jobs", "See the jobs, and run one now", self.list_jobs),
            Tap("job", self.show_job),
            Tap("run_job", lambda call: run_job(call.text, self.scheduler)),
        ]
