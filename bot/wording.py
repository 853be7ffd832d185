"""Wording that Telegram and the command line share."""

from services.core import Clock
from services.core.scheduler import JobStatus
from services.core.wording import describe_moment


def job_facts(status: JobStatus, clock: Clock) -> dict[str, str]:
    waiting = f", waiting for {status.waiting_for}" if status.waiting_for else ""
    last = "not run yet"
    if status.last_run:
        verdict = ", failed" if status.last_failed else ""
        last = f"{describe_moment(status.last_run, clock)}{verdict}. {status.last_result}"
    return {
        "Schedule": status.schedule,
        "Next run": describe_moment(status.next_run, clock) + waiting,
        "Last result": last,
    }
