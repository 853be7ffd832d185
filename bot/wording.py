"""Wording that Telegram and the command line share."""

from datetime import datetime

from services.core import Clock
from services.core.scheduler import JobStatus


def describe_moment(moment: datetime, clock: Clock) -> str:
    local = clock.local(moment)
    near = {-1: "yesterday", 0: "today", 1: "tomorrow"}.get((local.date() - clock.today()).days)
    return f"{near or f'{local:%a} {local.day} {local:%b}'} at {local:%H:%M}"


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
