from bot.command import Command, Tap
from bot.wording import describe_moment, job_facts
from services.core import Clock, literal
from services.core.outbox import Button, Message
from services.core.scheduler import Scheduler


def list_jobs(_: str, *, scheduler: Scheduler, clock: Clock) -> Message:
    statuses = scheduler.statuses()
    lines = [
        f"- {status.job.title}: {describe_moment(status.next_run, clock)}{' ⚠️' * status.last_failed}"
        for status in statuses
    ]
    buttons = tuple((Button(status.job.title, "job", status.job.name),) for status in statuses)
    return Message("\n".join(["**Scheduled jobs**, with their next runs", *lines]), buttons)


def show_job(name: str, *, scheduler: Scheduler, clock: Clock) -> Message:
    status = scheduler.status(name)
    facts = [f"**{label}:** {literal(fact)}" for label, fact in job_facts(status, clock).items()]
    text = "\n".join([f"**{status.job.title}**", status.job.description, "", *facts])
    return Message(text, ((Button("Run now", "run_job", name),),))


def run_job(name: str, *, scheduler: Scheduler) -> str:
    title = scheduler.job(name).title
    return f"Running: {title}…" if scheduler.request(name) else f"{title} is already running."


SCHEDULED_JOBS = Command(name="scheduled_jobs", description="See the jobs, and run one now", run=list_jobs)
SHOW_JOB = Tap(action="job", run=show_job)
RUN_JOB = Tap(action="run_job", run=run_job)
